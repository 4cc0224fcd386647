#include "link/dynamic_symbols.h"

#include "link/got.h"
#include "link/prefetch.h"
#include "link/sections.h"
#include "link/sort.h"
#include "link/symbols.h"
#include "link/symtab.h"
#include "link/workers.h"

enum { SYMBOLS_AHEAD = 16 };
enum { SYMBOLS_PER_RUN = 4096, SYMBOLS_PER_BUCKET = 2, BLOOM_BITS_PER_SYMBOL = 12, BLOOM_SHIFT = 26 };

// Whether other modules can find it here: so they can a copy, and a PLT entry that stands for a function's address.
static bool is_findable(const Symbol *symbol) {
    return symbol->is_exported ||
           (symbol->state == STATE_SHARED && (symbol->section || symbol->needs & NEEDS_FIXED_ADDRESS));
}

static void hash_if_findable(Linker *linker, Symbol *symbol) {
    (void)linker;
    if (is_findable(symbol))
        symbol_gnu_hash(symbol);
}

static void append(Linker *linker, Symbol *symbol) {
    VEC_PUSH(&linker->arena, &linker->dynamic_symbols, symbol);
    symbol->dynamic_index = linker->dynamic_symbols.count;
}

// `keys` hold the bucket and the hash of the last `count` symbols.
static void add_gnu_hash(Linker *linker, const uint64_t *keys, uint32_t count, uint32_t bucket_count) {
    uint32_t bloom_count = 1, first = linker->dynamic_symbols.count + 1 - count;
    while ((uint64_t)bloom_count * 64 < (uint64_t)count * BLOOM_BITS_PER_SYMBOL)
        bloom_count *= 2;
    uint32_t header[] = {bucket_count, first, bloom_count, BLOOM_SHIFT};
    size_t size = sizeof header + bloom_count * sizeof(uint64_t) + ((size_t)bucket_count + count) * sizeof(uint32_t);
    char *table = pool_alloc(linker->pool, size);
    uint64_t *bloom = mempcpy(table, header, sizeof header);
    uint32_t *buckets = (uint32_t *)(bloom + bloom_count), *chains = buckets + bucket_count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t hash = (uint32_t)keys[i], bucket = (uint32_t)(keys[i] >> 32);
        bloom[hash / 64 & (bloom_count - 1)] |= (uint64_t)1 << hash % 64 | (uint64_t)1 << (hash >> BLOOM_SHIFT) % 64;
        if (!buckets[bucket])
            buckets[bucket] = first + i;
        chains[i] = (hash & ~1U) | (i + 1 == count || keys[i + 1] >> 32 != bucket);
    }
    sections_add_bytes(linker, OUT_GNU_HASH, (Str){table, size}, sizeof *bloom);
}

static void add_sysv_hash(Linker *linker) {
    uint32_t count = linker->dynamic_symbols.count + 1, bucket_count = count / SYMBOLS_PER_BUCKET | 1;
    size_t size = (2 + (size_t)bucket_count + count) * sizeof(uint32_t);
    uint32_t *table = pool_alloc(linker->pool, size), *buckets = table + 2, *chains = buckets + bucket_count;
    table[0] = bucket_count;
    table[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *bucket =
            &buckets[elf_sysv_hash(symbol_base_name(linker->dynamic_symbols.items[i - 1])) % bucket_count];
        chains[i] = *bucket;
        *bucket = i;
    }
    sections_add_bytes(linker, OUT_HASH, (Str){(const char *)table, size}, sizeof(uint64_t));
}

// The GNU table covers only the findable symbols, which must come last and in the order of their buckets.
void dynamic_symbols_choose(Linker *linker) {
    link_for_each_symbol(linker, hash_if_findable);
    VEC(uint64_t) keys = {0};
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (is_findable(symbol))
            VEC_PUSH(&linker->arena, &keys, (uint64_t)symbol->gnu_hash << 32 | id);
        else if (symbol->is_preemptible && symbol->needs)
            append(linker, symbol);
    }
    uint32_t bucket_count = keys.count / SYMBOLS_PER_BUCKET | 1;
    VEC_EACH(key, &keys)
        *key = (uint64_t)((uint32_t)(*key >> 32) % bucket_count) << 32 | (uint32_t)*key;
    sort_by_upper_half(keys.items, keys.count, linker->arena);
    VEC_RESERVE(&linker->arena, &linker->dynamic_symbols, keys.count);
    VEC_EACH(key, &keys) {
        Symbol *symbol = link_symbol(linker, (uint32_t)*key);
        append(linker, symbol);
        *key = *key >> 32 << 32 | symbol->gnu_hash;
    }
    if (linker->options->hash_style != HASH_STYLE_SYSV)
        add_gnu_hash(linker, keys.items, keys.count, bucket_count);
    if (linker->options->hash_style != HASH_STYLE_GNU)
        add_sysv_hash(linker);
}

static uint32_t run_end(const Linker *linker, uint32_t first) {
    return MIN(first + SYMBOLS_PER_RUN, linker->dynamic_symbols.count);
}

void dynamic_symbols_allocate(Linker *linker) {
    sections_add_bytes(linker, OUT_DYNSTR, bytes_text(&linker->dynamic_strings), 1);
    sections_add(linker, OUT_DYNSYM, SECTION_ZEROS, sizeof(Elf64_Sym), alignof(Elf64_Sym));
    link_output(linker, OUT_DYNSYM)->header.sh_info = 1;
    linker->dynamic_name_offsets = ARENA_ARRAY_UNSET(&linker->arena, uint32_t, linker->dynamic_symbols.count);
    uint64_t offset = linker->dynamic_strings.count;
    for (uint32_t first = 0; first < linker->dynamic_symbols.count; first += SYMBOLS_PER_RUN) {
        uint64_t start = offset;
        uint32_t end = run_end(linker, first);
        for (uint32_t i = first; i < end; i++) {
            linker->dynamic_name_offsets[i] = (uint32_t)offset;
            offset += symbol_base_name(linker->dynamic_symbols.items[i]).length + 1;
        }
        sections_add(linker, OUT_DYNSYM, SECTION_DYNAMIC_SYMBOLS, (end - first) * sizeof(Elf64_Sym), 1)->detail = first;
        sections_add(linker, OUT_DYNSTR, SECTION_DYNAMIC_NAMES, offset - start, 1)->detail = first;
    }
    if (offset > UINT32_MAX)
        diag_fatal(linker->diags, NO_LOC, "the names of the dynamic symbols take more than 4 GB");
}

// The order of the hash table scatters them over all the inputs, so each is fetched some turns ahead.
static const Symbol *symbol_ahead(const Linker *linker, uint32_t index, uint32_t distance) {
    return linker->dynamic_symbols.items[MIN(index + distance, linker->dynamic_symbols.count - 1)];
}

void dynamic_symbols_write(const Linker *linker, const InputSection *run, char *out) {
    ElfSymbol *next = (ElfSymbol *)out;
    for (uint32_t i = run->detail; i < run_end(linker, run->detail); i++) {
        const Symbol *symbol = linker->dynamic_symbols.items[i];
        prefetch(symbol_ahead(linker, i, 2 * SYMBOLS_AHEAD));
        prefetch(symbol_ahead(linker, i, SYMBOLS_AHEAD)->section);
        prefetch(symbol_entry(linker, symbol_ahead(linker, i, SYMBOLS_AHEAD)));
        Elf64_Sym entry = symtab_describe(linker, symbol);
        entry.st_name = linker->dynamic_name_offsets[i];
        if (got_is_indirect_function(symbol)) { // other modules must see the address that this one uses
            entry.st_info = ELF64_ST_INFO(ELF64_ST_BIND(entry.st_info), STT_FUNC);
            entry.st_shndx = link_output(linker, linker->marks_branch_targets ? OUT_SECOND_PLT : OUT_PLT)->number;
            entry.st_value = symbol->value;
            entry.st_size = 0;
        }
        *next++ = entry;
    }
}

void dynamic_symbols_write_names(const Linker *linker, const InputSection *run, char *out) {
    for (uint32_t i = run->detail; i < run_end(linker, run->detail); i++) {
        prefetch(symbol_ahead(linker, i, 2 * SYMBOLS_AHEAD));
        const Symbol *later = symbol_ahead(linker, i, SYMBOLS_AHEAD);
        prefetch_name(later->name, later->name_length);
        Str name = symbol_base_name(linker->dynamic_symbols.items[i]);
        out = mempcpy(out, name.data, name.length);
        *out++ = '\0';
    }
}
