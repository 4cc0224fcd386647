#include "obj/elf_dynamic.h"

typedef Elf64_Dyn DynamicEntry UNALIGNED;

// h = h * 33 + c, four characters at a step so that the multiplications do not wait for one another.
static const char *read_entries(Arena *arena, const ElfFile *file, uint32_t index, ElfDynamic *dynamic) {
    Str strings, contents = elf_section_contents(file, index);
    const char *problem = elf_open_strings(file, file->sections[index].sh_link, &strings);
    if (problem)
        return problem;
    const DynamicEntry *entries = (const DynamicEntry *)contents.data;
    for (size_t i = 0; i < contents.length / sizeof *entries && entries[i].d_tag != DT_NULL; i++) {
        if (entries[i].d_tag == DT_SONAME)
            dynamic->soname = elf_string(strings, entries[i].d_un.d_val);
        else if (entries[i].d_tag == DT_NEEDED)
            VEC_PUSH(arena, &dynamic->needed, elf_string(strings, entries[i].d_un.d_val));
        else if (entries[i].d_tag == DT_RUNPATH || (entries[i].d_tag == DT_RPATH && !dynamic->run_path))
            dynamic->run_path = elf_string(strings, entries[i].d_un.d_val);
        else if (entries[i].d_tag == DT_AUDIT)
            dynamic->auditors = elf_string(strings, entries[i].d_un.d_val);
        else if (entries[i].d_tag == DT_FLAGS_1)
            dynamic->is_program = entries[i].d_un.d_val & DF_1_PIE;
    }
    return NULL;
}

static const char *read_version_names(Arena *arena, const ElfFile *file, uint32_t index, StringList *names) {
    Str strings, contents = elf_section_contents(file, index);
    const char *problem = elf_open_strings(file, file->sections[index].sh_link, &strings);
    ElfVersions versions = {0};
    problem = problem ? problem : elf_read_version_definitions(arena, file, contents, strings, &versions);
    VEC_EACH(version, &versions.by_number)
        VEC_PUSH(arena, names, version->name);
    return problem;
}

static const char *open_gnu_hash(Str contents, ElfDynamic *dynamic) {
    enum { BUCKET_COUNT, FIRST_HASHED, BLOOM_COUNT, BLOOM_SHIFT, HEADER_WORDS };
    const char *corrupt = "is corrupt: its hash table does not fit its section";
    const ElfWord *header = (const ElfWord *)contents.data;
    uint64_t words = contents.length / sizeof(ElfWord);
    if (words < HEADER_WORDS)
        return corrupt;
    uint64_t buckets = HEADER_WORDS + 2 * (uint64_t)header[BLOOM_COUNT], chains = buckets + header[BUCKET_COUNT];
    if (chains > words || !header[BUCKET_COUNT] || !is_power_of_two(header[BLOOM_COUNT]) ||
        header[FIRST_HASHED] > dynamic->symbols.count)
        return corrupt;
    uint32_t chain_count = (uint32_t)MIN(words - chains, dynamic->symbols.count - header[FIRST_HASHED]);
    // An empty table does not say where the hashed symbols would start.
    dynamic->first_hashed = chain_count ? header[FIRST_HASHED] : dynamic->symbols.count;
    dynamic->hash = (ElfGnuHash){
        .bloom = (const ElfXword *)(header + HEADER_WORDS),
        .buckets = header + buckets,
        .chains = header + chains,
        .bloom_count = header[BLOOM_COUNT],
        .bloom_shift = header[BLOOM_SHIFT] % 32,
        .bucket_count = header[BUCKET_COUNT],
        .chain_count = chain_count,
    };
    return NULL;
}

static void index_by_name(Arena *arena, ElfDynamic *dynamic) {
    dynamic->first_hashed = dynamic->symbols.count;
    dynamic->same_name = ARENA_ARRAY(arena, uint32_t, dynamic->symbols.count);
    for (uint32_t i = dynamic->symbols.first_global; i < dynamic->symbols.count; i++) {
        uint32_t *last = map_slot(arena, &dynamic->by_name, str_from(elf_symbol_name(&dynamic->symbols, i)));
        dynamic->same_name[i] = *last;
        *last = i;
    }
}

const char *elf_open_dynamic(Arena *arena, const ElfFile *file, ElfDynamic *dynamic) {
    *dynamic = (ElfDynamic){0};
    if (!file->section_count)
        return "has no section table, without which it cannot be linked against";
    Str hash = {0}, versions = {0};
    for (uint32_t i = 1; i < file->section_count; i++) {
        const char *problem = NULL;
        switch (file->sections[i].sh_type) {
        case SHT_DYNSYM: problem = elf_open_symbols(arena, file, i, &dynamic->symbols); break;
        case SHT_DYNAMIC: problem = read_entries(arena, file, i, dynamic); break;
        case SHT_GNU_verdef: problem = read_version_names(arena, file, i, &dynamic->version_names); break;
        case SHT_GNU_versym: versions = elf_section_contents(file, i); break;
        case SHT_GNU_HASH: hash = elf_section_contents(file, i); break;
        default: break;
        }
        if (problem)
            return problem;
    }
    if (versions.data && versions.length / sizeof(ElfHalf) < dynamic->symbols.count)
        return "is corrupt: it has fewer versions than symbols";
    dynamic->versions = (const ElfHalf *)versions.data;
    if (hash.data)
        return open_gnu_hash(hash, dynamic);
    index_by_name(arena, dynamic);
    return NULL;
}

static bool is_match(const ElfDynamic *dynamic, uint32_t index, Str name, Str version) {
    const ElfSymbol *symbol = &dynamic->symbols.items[index];
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        !str_equal(str_from(elf_symbol_name(&dynamic->symbols, index)), name))
        return false;
    if (!version.length)
        return !dynamic->versions ||
               (dynamic->versions[index] != VER_NDX_LOCAL && !(dynamic->versions[index] & ELF_VERSION_HIDDEN));
    const char *its_version = elf_version_name(dynamic, index);
    return its_version && str_equal(str_from(its_version), version);
}

uint32_t elf_find_dynamic(const ElfDynamic *dynamic, Str name, uint32_t gnu_hash, Str version) {
    const ElfGnuHash *table = &dynamic->hash;
    if (!table->buckets) {
        uint32_t index = map_get(&dynamic->by_name, name);
        while (index && !is_match(dynamic, index, name, version))
            index = dynamic->same_name[index];
        return index;
    }
    uint64_t bloom = table->bloom[gnu_hash / 64 & (table->bloom_count - 1)];
    if (!(bloom >> gnu_hash % 64 & bloom >> (gnu_hash >> table->bloom_shift) % 64 & 1))
        return 0;
    uint32_t first = table->buckets[gnu_hash % table->bucket_count];
    for (uint32_t link = first - dynamic->first_hashed; first && link < table->chain_count; link++) {
        if ((table->chains[link] | 1) == (gnu_hash | 1) &&
            is_match(dynamic, dynamic->first_hashed + link, name, version))
            return dynamic->first_hashed + link;
        if (table->chains[link] & 1)
            break;
    }
    return 0;
}
