#include "link/symbols.h"

#include "base/hash.h"
#include "link/prefetch.h"

enum { FIRST_BUCKET_COUNT = 2048 }; // enough for the start files and libgcc

void symbols_init(Linker *linker) {
    linker->symbols.count = 1;
    linker->symbols.bucket_count = FIRST_BUCKET_COUNT;
    linker->symbols.buckets = pool_alloc(linker->pool, FIRST_BUCKET_COUNT * sizeof(SymbolBucket));
}

static NameKey key_of(Str name) {
    return (NameKey){.length = (uint32_t)name.length, .hash = (uint32_t)hash_text(name)};
}

NameKey symbols_key(const char *name) {
    const char *end = strchrnul(name, '@');
    bool is_versioned = *end && end[1] != '@';
    NameKey key = key_of(UNLIKELY(is_versioned) ? str_from(name) : (Str){name, (size_t)(end - name)});
    key.is_versioned = is_versioned;
    return key;
}

// The bucket that holds the name, or the free one where it belongs.
static ALWAYS_INLINE SymbolBucket *find_bucket(const Linker *linker, const char *name, NameKey key) {
    const SymbolTable *table = &linker->symbols;
    for (uint32_t i = key.hash;; i++) {
        SymbolBucket *bucket = &table->buckets[i & (table->bucket_count - 1)];
        if (!bucket->id || (bucket->hash == key.hash &&
                            str_equal(symbol_name(link_symbol(linker, bucket->id)), (Str){name, key.length})))
            return bucket;
    }
}

void symbols_reserve(Linker *linker, size_t count) {
    SymbolTable *table = &linker->symbols;
    size_t needed = (table->count + count) * 3 / 2, grown = table->bucket_count;
    if (LIKELY(needed <= grown))
        return;
    while (grown < needed)
        grown *= 4;
    if (grown > UINT32_MAX)
        diag_fatal(linker->diags, NO_LOC, "the link has more than a billion symbols");
    SymbolBucket *buckets = pool_alloc(linker->pool, grown * sizeof *buckets);
    for (const SymbolBucket *old = table->buckets; old < table->buckets + table->bucket_count; old++) {
        if (!old->id)
            continue;
        size_t i = old->hash;
        while (buckets[i & (grown - 1)].id)
            i++;
        buckets[i & (grown - 1)] = *old;
    }
    table->buckets = buckets;
    table->bucket_count = (uint32_t)grown;
}

static uint32_t intern_key(Linker *linker, const char *name, NameKey key) {
    SymbolBucket *bucket = find_bucket(linker, name, key);
    if (bucket->id)
        return bucket->id;
    SymbolTable *table = &linker->symbols;
    uint32_t id = table->count++;
    *bucket = (SymbolBucket){key.hash, id};
    if (id / SYMBOLS_PER_CHUNK == table->chunks.count)
        VEC_PUSH(&linker->arena, &table->chunks, pool_alloc(linker->pool, SYMBOLS_PER_CHUNK * sizeof(Symbol)));
    Symbol *symbol = link_symbol(linker, id);
    symbol->name = name;
    symbol->name_length = key.length;
    symbol->version = VER_NDX_GLOBAL;
    symbol->has_version_suffix = key.is_versioned;
    symbols_reserve(linker, 1);
    return id;
}

uint32_t symbols_intern(Linker *linker, const char *name) {
    return intern_key(linker, name, symbols_key(name));
}

// A look-up goes from the bucket to the symbol to its name. Each step is fetched for all before the next is taken.
void symbols_intern_batch(Linker *linker, const char *const *names, const NameKey *keys, uint32_t count,
                          uint32_t *ids) {
    assert(count <= SYMBOLS_PER_BATCH);
    const SymbolBucket *buckets = linker->symbols.buckets;
    uint32_t mask = linker->symbols.bucket_count - 1, known[SYMBOLS_PER_BATCH], known_count = 0;
    for (uint32_t i = 0; i < count; i++)
        prefetch(&buckets[keys[i].hash & mask]);
    for (uint32_t i = 0; i < count; i++) {
        SymbolBucket bucket = buckets[keys[i].hash & mask];
        ids[i] = bucket.id;
        known[known_count] = i;
        known_count += (bucket.hash == keys[i].hash) & (bucket.id != 0);
    }
    for (uint32_t i = 0; i < known_count; i++) {
        prefetch(link_symbol(linker, ids[known[i]]));
        prefetch_name(names[known[i]], keys[known[i]].length);
    }
    for (uint32_t i = 0; i < known_count; i++)
        prefetch_name(link_symbol(linker, ids[known[i]])->name, keys[known[i]].length);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = intern_key(linker, names[i], keys[i]);
}

Symbol *symbols_find(const Linker *linker, Str name) {
    uint32_t id = find_bucket(linker, name.data, key_of(name))->id;
    return id ? link_symbol(linker, id) : NULL;
}

Str symbol_base_name(const Symbol *symbol) {
    return symbol->has_version_suffix ? (Str){symbol->name, strcspn(symbol->name, "@")} : symbol_name(symbol);
}

Str symbol_version_name(const Symbol *symbol) {
    const char *suffix = symbol->name + symbol_base_name(symbol).length;
    return *suffix ? str_from(suffix + strspn(suffix, "@")) : STR("");
}

uint32_t symbol_gnu_hash(Symbol *symbol) {
    if (!symbol->gnu_hash)
        symbol->gnu_hash = elf_gnu_hash(symbol_base_name(symbol));
    return symbol->gnu_hash;
}

const ElfSymbol *symbol_entry(const Linker *linker, const Symbol *symbol) {
    if (symbol->state == STATE_UNDEFINED || !symbol->index)
        return NULL;
    if (symbol->state == STATE_SHARED)
        return &linker->libraries.items[symbol->file]->dynamic.symbols.items[symbol->index];
    return &linker->objects.items[symbol->file]->symbols.items[symbol->index];
}

uint64_t symbol_size(const Linker *linker, const Symbol *symbol) {
    const ElfSymbol *entry = symbol_entry(linker, symbol);
    return entry ? entry->st_size : 0;
}
