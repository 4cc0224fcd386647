// load/dynamic.h: the tables that an image's dynamic section points to, and the search for a symbol in them.
//
// After dynamic_read every table lies inside the image. A dynamic section does not say how many symbols there are, so
// `symbol_limit` is how many its segment has room for; the indexes in relocations are for their reader to check.
#pragma once

#include "load/image.h"
#include "obj/elf_dynamic.h"

typedef struct {
    const char *name; // NULL: a number that is unused, or that stands for no version
    const char *file; // whom it is needed from; NULL if it is defined here
    bool is_weak, is_hidden;
} Version;

typedef struct {
    uint64_t address, count;
} FunctionArray;

typedef struct {
    const ElfDynamicEntry *entries;
    size_t entry_count;
    Str strings;
    const char *soname, *rpath, *runpath; // or NULL
    uint64_t flags, flags_1;              // with DT_BIND_NOW, DT_SYMBOLIC and DT_TEXTREL folded in

    const ElfSymbol *symbols;
    uint32_t symbol_limit, first_hashed;
    ElfGnuHash hash; // a System V table has no `bloom`

    const ElfHalf *symbol_versions; // or NULL
    VEC(Version) versions;          // by number
    VEC(Version) needed_versions;   // in the file's order
    bool defines_versions;

    ElfRelocations relocations, plt_relocations;
    size_t relative_count; // so many at the start of `relocations` name no symbol
    const ElfXword *packed_relocations;
    size_t packed_count;
    uint64_t plt_got, init, fini;
    FunctionArray preinit_array, init_array, fini_array;
} Dynamic;

typedef enum {
    USE_ADDRESS, // a program's PLT entry counts as a definition, so that pointers to a function are equal
    USE_CALL,    // it does not; TLS is looked up this way too
    USE_COPY,    // the program is skipped
    USE_BY_NAME, // dlsym: the default version, where a relocation without one takes the oldest
} SymbolUse;

typedef struct {
    Str name;
    uint32_t hash;
    SymbolUse use;
    const Version *version; // or NULL
} SymbolQuery;

static inline SymbolQuery symbol_query(const char *name, SymbolUse use, const Version *version) {
    Str text = str_from(name);
    return (SymbolQuery){text, elf_gnu_hash(text), use, version};
}

static inline bool dynamic_names_library(int64_t tag) {
    return tag == DT_NEEDED || tag == DT_FILTER || tag == DT_AUXILIARY;
}

// `is_rebased`: another loader has mapped the image, and may have added its base to the entries.
const char *dynamic_read(Arena *arena, const Image *image, bool is_rebased, Dynamic *dynamic);
// Does to a mapped image's entries what glibc's loader does, for the programs that read them.
void dynamic_rebase(const Image *image, const Dynamic *dynamic, const void *debugger_record);

const ElfSymbol *dynamic_search(const Dynamic *dynamic, const SymbolQuery *query);

// NULL if it is not defined here, which the Bloom filter mostly tells.
static inline const ElfSymbol *dynamic_find(const Dynamic *dynamic, const SymbolQuery *query) {
    const ElfGnuHash *table = &dynamic->hash;
    if (LIKELY(table->bloom)) {
        uint64_t word = table->bloom[query->hash / 64 & (table->bloom_count - 1)];
        if (!(word >> query->hash % 64 & word >> (query->hash >> table->bloom_shift) % 64 & 1))
            return NULL;
    }
    return dynamic_search(dynamic, query);
}

static inline const char *dynamic_symbol_name(const Dynamic *dynamic, const ElfSymbol *symbol) {
    return elf_string(dynamic->strings, symbol->st_name);
}

// NULL if it has none.
const Version *dynamic_symbol_version(const Dynamic *dynamic, const ElfSymbol *symbol);
bool dynamic_defines_version(const Dynamic *dynamic, const char *name);
// The end of the symbols that the hash table holds.
uint32_t dynamic_symbol_count(const Dynamic *dynamic);
