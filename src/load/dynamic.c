#include "load/dynamic.h"

typedef Elf64_Verdef VersionDefinition UNALIGNED;
typedef Elf64_Verdaux VersionName UNALIGNED;
typedef Elf64_Verneed VersionFile UNALIGNED;
typedef Elf64_Vernaux VersionNeed UNALIGNED;

enum { MOST_NEEDS = 4096 };

// The values of the entries: the generic ones by their tags, and then GNU's.
enum { GNU_HASH = DT_NUM, VERSYM, VERDEF, VERNEED, RELACOUNT, FLAGS_1, SLOT_COUNT };

typedef struct {
    Arena *arena;
    const Image *image;
    Dynamic *dynamic;
    uint64_t values[SLOT_COUNT], present;
    size_t need_count;
    bool is_corrupt;
} Reader;

static int slot_of(int64_t tag) {
    switch (tag) {
    case DT_GNU_HASH: return GNU_HASH;
    case DT_VERSYM: return VERSYM;
    case DT_VERDEF: return VERDEF;
    case DT_VERNEED: return VERNEED;
    case DT_RELACOUNT: return RELACOUNT;
    case DT_FLAGS_1: return FLAGS_1;
    default: return tag >= 0 && tag < DT_NUM ? (int)tag : DT_NULL;
    }
}

static bool is_rebased_by_glibc(int64_t tag) {
    return tag == DT_HASH || tag == DT_PLTGOT || tag == DT_STRTAB || tag == DT_SYMTAB || tag == DT_RELA ||
           tag == DT_RELR || tag == DT_JMPREL || tag == DT_VERSYM || tag == DT_GNU_HASH;
}

static bool has(const Reader *reader, int slot) {
    return reader->present >> slot & 1;
}

// NULL, with the reader marked, if the image has no such bytes.
static const void *bytes_at(Reader *reader, uint64_t address, uint64_t size) {
    Str bytes = image_bytes_at(reader->image, address);
    reader->is_corrupt |= bytes.length < size;
    return bytes.length < size ? NULL : bytes.data;
}

static const char *string_of(const Reader *reader, int slot) {
    return has(reader, slot) ? elf_string(reader->dynamic->strings, reader->values[slot]) : NULL;
}

static ElfRelocations relocations_of(Reader *reader, int table, int size) {
    return (ElfRelocations){bytes_at(reader, reader->values[table], reader->values[size]),
                            reader->values[size] / sizeof(Elf64_Rela)};
}

static FunctionArray functions_of(Reader *reader, int array, int size) {
    bytes_at(reader, reader->values[array], reader->values[size]);
    return (FunctionArray){reader->values[array], reader->values[size] / sizeof(uint64_t)};
}

static void read_gnu_hash(Reader *reader) {
    Str bytes = image_bytes_at(reader->image, reader->values[GNU_HASH]);
    const ElfWord *words = (const ElfWord *)bytes.data;
    uint64_t count = bytes.length / sizeof *words;
    uint64_t chains = count < 4 ? 4 : 4 + 2 * (uint64_t)words[2] + words[0];
    if (chains > count || !is_power_of_two(words[2]) || words[3] >= 32) {
        reader->is_corrupt = true;
        return;
    }
    reader->dynamic->first_hashed = words[1];
    reader->dynamic->hash = (ElfGnuHash){.bloom = (const ElfXword *)(words + 4),
                                         .buckets = words + chains - words[0],
                                         .chains = words + chains,
                                         .bloom_count = words[2],
                                         .bloom_shift = words[3],
                                         .bucket_count = words[0],
                                         .chain_count = (uint32_t)MIN(count - chains, UINT32_MAX)};
}

static void read_sysv_hash(Reader *reader) {
    const ElfWord *words = bytes_at(reader, reader->values[DT_HASH], 2 * sizeof *words);
    if (words && bytes_at(reader, reader->values[DT_HASH], (2 + (uint64_t)words[0] + words[1]) * sizeof *words))
        reader->dynamic->hash = (ElfGnuHash){
            .buckets = words + 2, .chains = words + 2 + words[0], .bucket_count = words[0], .chain_count = words[1]};
}

static void read_symbols(Reader *reader) {
    Dynamic *dynamic = reader->dynamic;
    if (!has(reader, DT_SYMTAB))
        return;
    Str symbols = image_bytes_at(reader->image, reader->values[DT_SYMTAB]);
    dynamic->symbols = (const ElfSymbol *)symbols.data;
    dynamic->symbol_limit = (uint32_t)MIN(symbols.length / sizeof(Elf64_Sym), UINT32_MAX);
    if (has(reader, VERSYM)) {
        Str numbers = image_bytes_at(reader->image, reader->values[VERSYM]);
        dynamic->symbol_versions = (const ElfHalf *)numbers.data;
        dynamic->symbol_limit = (uint32_t)MIN(dynamic->symbol_limit, numbers.length / sizeof(ElfHalf));
    }
    if (has(reader, GNU_HASH))
        read_gnu_hash(reader);
    else if (has(reader, DT_HASH))
        read_sysv_hash(reader);
    uint32_t room = dynamic->symbol_limit - MIN(dynamic->first_hashed, dynamic->symbol_limit);
    dynamic->hash.chain_count = MIN(dynamic->hash.chain_count, room);
}

static void set_version(Reader *reader, uint32_t number, Version version) {
    number &= ~(uint32_t)ELF_VERSION_HIDDEN;
    while (reader->dynamic->versions.count <= number)
        VEC_PUSH(reader->arena, &reader->dynamic->versions, (Version){0});
    reader->dynamic->versions.items[number] = version;
}

static void read_defined_versions(Reader *reader) {
    reader->dynamic->defines_versions = true;
    const VersionDefinition *definition;
    for (uint64_t at = reader->values[VERDEF]; (definition = bytes_at(reader, at, sizeof *definition));
         at += definition->vd_next) {
        const VersionName *name = bytes_at(reader, at + definition->vd_aux, sizeof *name);
        if (name && !(definition->vd_flags & VER_FLG_BASE))
            set_version(reader, definition->vd_ndx,
                        (Version){.name = elf_string(reader->dynamic->strings, name->vda_name)});
        if (!definition->vd_next)
            break;
    }
}

static void read_versions_needed_from(Reader *reader, const char *file, uint64_t at) {
    Dynamic *dynamic = reader->dynamic;
    for (const VersionNeed *need; (need = bytes_at(reader, at, sizeof *need)); at += need->vna_next) {
        Version version = {elf_string(dynamic->strings, need->vna_name), file, need->vna_flags & VER_FLG_WEAK,
                           need->vna_other & ELF_VERSION_HIDDEN};
        set_version(reader, need->vna_other, version);
        VEC_PUSH(reader->arena, &dynamic->needed_versions, version);
        // There are no more numbers than this, so lists that share their entries stop here.
        reader->is_corrupt |= dynamic->needed_versions.count > ELF_VERSION_HIDDEN;
        if (!need->vna_next || reader->is_corrupt)
            break;
    }
}

static void read_needed_versions(Reader *reader) {
    const VersionFile *file;
    for (uint64_t at = reader->values[VERNEED]; (file = bytes_at(reader, at, sizeof *file)); at += file->vn_next) {
        read_versions_needed_from(reader, elf_string(reader->dynamic->strings, file->vn_file), at + file->vn_aux);
        if (!file->vn_next || reader->is_corrupt)
            break;
    }
}

static void read_relocations(Reader *reader) {
    Dynamic *dynamic = reader->dynamic;
    const uint64_t *values = reader->values;
    dynamic->relocations = relocations_of(reader, DT_RELA, DT_RELASZ);
    dynamic->plt_relocations = relocations_of(reader, DT_JMPREL, DT_PLTRELSZ);
    // Some linkers count the PLT's relocations in both tables.
    if (values[DT_RELA] + values[DT_RELASZ] == values[DT_JMPREL] + values[DT_PLTRELSZ] &&
        dynamic->relocations.count >= dynamic->plt_relocations.count)
        dynamic->relocations.count -= dynamic->plt_relocations.count;
    dynamic->relative_count = MIN(values[RELACOUNT], dynamic->relocations.count);
    dynamic->packed_relocations = bytes_at(reader, values[DT_RELR], values[DT_RELRSZ]);
    dynamic->packed_count = values[DT_RELRSZ] / sizeof(uint64_t);
    dynamic->plt_got = values[DT_PLTGOT];
}

static void read_entries(Reader *reader, Str bytes, bool is_rebased) {
    Dynamic *dynamic = reader->dynamic;
    dynamic->entries = (const ElfDynamicEntry *)bytes.data;
    for (; dynamic->entry_count < bytes.length / sizeof(Elf64_Dyn); dynamic->entry_count++) {
        const ElfDynamicEntry *entry = &dynamic->entries[dynamic->entry_count];
        if (entry->d_tag == DT_NULL)
            return;
        uint64_t value = entry->d_un.d_val, base = reader->image->base;
        int slot = slot_of(entry->d_tag);
        reader->values[slot] = is_rebased && is_rebased_by_glibc(entry->d_tag) && value >= base ? value - base : value;
        reader->need_count += dynamic_names_library(entry->d_tag);
        reader->present |= (uint64_t)1 << slot;
    }
    reader->is_corrupt = true;
}

const char *dynamic_read(Arena *arena, const Image *image, bool is_rebased, Dynamic *dynamic) {
    *dynamic = (Dynamic){0};
    const Elf64_Phdr *segment = image_segment(image, PT_DYNAMIC);
    if (!segment || !segment->p_filesz)
        return "object file has no dynamic section";
    Reader reader = {arena, image, dynamic, .is_corrupt = false};
    const uint64_t *values = reader.values;
    read_entries(&reader, image_bytes_at(image, segment->p_vaddr), is_rebased);

    const char *strings = bytes_at(&reader, values[DT_STRTAB], values[DT_STRSZ]);
    if (reader.is_corrupt || (values[DT_STRSZ] && strings[values[DT_STRSZ] - 1]))
        return "its dynamic section is corrupt";
    if (reader.need_count > MOST_NEEDS)
        return "it needs more than 4,096 libraries";
    if (values[DT_RELSZ])
        return "it has relocations without addends, which x86-64 does not use";
    dynamic->strings = (Str){strings, values[DT_STRSZ]};
    dynamic->soname = string_of(&reader, DT_SONAME);
    dynamic->runpath = string_of(&reader, DT_RUNPATH);
    dynamic->rpath = dynamic->runpath ? NULL : string_of(&reader, DT_RPATH);
    dynamic->flags_1 = values[FLAGS_1];
    dynamic->flags = values[DT_FLAGS] | (has(&reader, DT_BIND_NOW) || values[FLAGS_1] & DF_1_NOW ? DF_BIND_NOW : 0) |
                     (has(&reader, DT_SYMBOLIC) ? DF_SYMBOLIC : 0) | (has(&reader, DT_TEXTREL) ? DF_TEXTREL : 0);
    dynamic->init = values[DT_INIT];
    dynamic->fini = values[DT_FINI];
    dynamic->preinit_array = functions_of(&reader, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
    dynamic->init_array = functions_of(&reader, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    dynamic->fini_array = functions_of(&reader, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    read_symbols(&reader);
    read_relocations(&reader);
    if (has(&reader, VERDEF))
        read_defined_versions(&reader);
    if (has(&reader, VERNEED))
        read_needed_versions(&reader);
    return reader.is_corrupt ? "a table that its dynamic section names is corrupt" : NULL;
}

void dynamic_rebase(const Image *image, const Dynamic *dynamic, const void *debugger_record) {
    const Elf64_Phdr *holder = image_segment_holding(image, (uintptr_t)dynamic->entries - image->base, 1);
    if (!(holder->p_flags & PF_W))
        return;
    ElfDynamicEntry *entries = (ElfDynamicEntry *)dynamic->entries;
    for (size_t i = 0; i < dynamic->entry_count; i++)
        if (is_rebased_by_glibc(entries[i].d_tag))
            entries[i].d_un.d_ptr += image->base;
        else if (entries[i].d_tag == DT_DEBUG)
            entries[i].d_un.d_ptr = (uintptr_t)debugger_record;
}

const Version *dynamic_symbol_version(const Dynamic *dynamic, const ElfSymbol *symbol) {
    if (!dynamic->symbol_versions)
        return NULL;
    uint32_t number = dynamic->symbol_versions[symbol - dynamic->symbols] & ~ELF_VERSION_HIDDEN;
    return number < dynamic->versions.count && dynamic->versions.items[number].name ? &dynamic->versions.items[number]
                                                                                    : NULL;
}

bool dynamic_defines_version(const Dynamic *dynamic, const char *name) {
    VEC_EACH(version, &dynamic->versions)
        if (version->name && !version->file && strcmp(version->name, name) == 0)
            return true;
    return false;
}

static bool is_definition(const ElfSymbol *symbol, SymbolUse use) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info), visibility = ELF64_ST_VISIBILITY(symbol->st_other);
    if (type == STT_SECTION || type == STT_FILE || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        visibility == STV_HIDDEN || visibility == STV_INTERNAL)
        return false;
    if (symbol->st_shndx == SHN_UNDEF)
        return use != USE_CALL && symbol->st_value;
    return symbol->st_value || symbol->st_shndx == SHN_ABS || type == STT_TLS;
}

// True if the symbol is the answer. One that will do if none is goes into `default_version`.
static bool answers(const Dynamic *dynamic, uint32_t index, const SymbolQuery *query,
                    const ElfSymbol **default_version) {
    const ElfSymbol *symbol = &dynamic->symbols[index];
    const char *name = dynamic_symbol_name(dynamic, symbol);
    if (!is_definition(symbol, query->use) || (name != query->name.data && strcmp(name, query->name.data) != 0))
        return false;
    if (!dynamic->symbol_versions)
        return true;
    uint32_t number = dynamic->symbol_versions[index] & ~ELF_VERSION_HIDDEN;
    bool is_hidden = dynamic->symbol_versions[index] & ELF_VERSION_HIDDEN;
    if (query->version) {
        const Version *version = dynamic_symbol_version(dynamic, symbol);
        return version ? strcmp(version->name, query->version->name) == 0 : !is_hidden && !query->version->is_hidden;
    }
    // A file that was linked before the library had versions means the first of them.
    if (number <= VER_NDX_GLOBAL + (query->use != USE_BY_NAME))
        return true;
    if (!is_hidden)
        *default_version = symbol;
    return false;
}

const ElfSymbol *dynamic_search(const Dynamic *dynamic, const SymbolQuery *query) {
    const ElfGnuHash *table = &dynamic->hash;
    const ElfSymbol *default_version = NULL;
    if (!table->bucket_count)
        return NULL;
    if (table->bloom) {
        uint32_t first = table->buckets[query->hash % table->bucket_count];
        for (uint32_t link = first - dynamic->first_hashed; first && link < table->chain_count; link++) {
            if ((table->chains[link] ^ query->hash) <= 1 &&
                answers(dynamic, dynamic->first_hashed + link, query, &default_version))
                return &dynamic->symbols[dynamic->first_hashed + link];
            if (table->chains[link] & 1)
                break;
        }
        return default_version;
    }
    uint32_t index = table->buckets[elf_sysv_hash(query->name) % table->bucket_count];
    for (uint32_t steps = 0; index && index < table->chain_count && steps < table->chain_count; steps++) {
        if (answers(dynamic, index, query, &default_version))
            return &dynamic->symbols[index];
        index = table->chains[index];
    }
    return default_version;
}

uint32_t dynamic_symbol_count(const Dynamic *dynamic) {
    const ElfGnuHash *table = &dynamic->hash;
    if (!table->bloom)
        return table->chain_count;
    uint32_t last = 0;
    for (uint32_t i = 0; i < table->bucket_count; i++)
        last = MAX(last, table->buckets[i]);
    for (uint32_t link = last - dynamic->first_hashed; last && link < table->chain_count; link++)
        if (table->chains[link] & 1)
            return dynamic->first_hashed + link + 1;
    return 0;
}
