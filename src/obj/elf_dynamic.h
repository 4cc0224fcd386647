// obj/elf_dynamic.h: what a shared library offers and needs, read in place.
//
// Opening touches no symbol, and a look-up goes through the library's own hash table, so the cost does not
// depend on the library's size. Failures are reported as in elf_reader.h.
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "obj/elf_versions.h"

typedef struct {
    const ElfXword *bloom;
    const ElfWord *buckets, *chains;
    uint32_t bloom_count, bloom_shift, bucket_count, chain_count;
} ElfGnuHash;

typedef struct {
    ElfSymbols symbols;
    const char *soname, *run_path, *auditors; // or NULL
    StringList needed;
    const ElfHalf *versions;  // one for each symbol, or NULL
    StringList version_names; // of the versions that it defines, by number; NULL for the others
    uint32_t first_hashed;    // the undefined symbols come before this one, if there is a GNU hash table
    ElfGnuHash hash;
    Map by_name;         // without a GNU hash table: the last symbol of each name
    uint32_t *same_name; // and the one before each
    bool is_program;     // a PIE, which has the type of a library but cannot be loaded as one
} ElfDynamic;

const char *elf_open_dynamic(Arena *arena, const ElfFile *file, ElfDynamic *dynamic);

// The index of the definition of `name`, or 0. An empty `version` asks for the default one.
uint32_t elf_find_dynamic(const ElfDynamic *dynamic, Str name, uint32_t gnu_hash, Str version);

// VER_NDX_GLOBAL for a symbol without a version.
static inline uint32_t elf_version_number(const ElfDynamic *dynamic, uint32_t symbol) {
    return dynamic->versions ? dynamic->versions[symbol] & ~ELF_VERSION_HIDDEN : VER_NDX_GLOBAL;
}

// Of a defined symbol; NULL if it has none.
static inline const char *elf_version_name(const ElfDynamic *dynamic, uint32_t symbol) {
    uint32_t number = elf_version_number(dynamic, symbol);
    return number > VER_NDX_GLOBAL && number < dynamic->version_names.count ? dynamic->version_names.items[number]
                                                                            : NULL;
}

uint32_t elf_gnu_hash(Str name);
uint32_t elf_sysv_hash(Str name);
