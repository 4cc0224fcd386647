// obj/elf_versions.h: the versions that a file defines and needs, for any class and byte order.
//
// Failures are reported as in elf_reader.h; what was read before one is kept. Every name ends in a NUL.
#pragma once

#include "base/vec.h"
#include "obj/elf_reader.h"

enum { ELF_VERSION_HIDDEN = 0x8000 }; // in .gnu.version: not the default version of its name

// Each `offset` is that of the record, from the start of its table.
typedef struct {
    const char *name;
    uint64_t offset;
} ElfVersionParent;

typedef struct {
    const char *name;
    uint64_t offset;
    uint32_t hash;
    uint16_t revision, flags, number;
    VEC(ElfVersionParent) parents;
} ElfVersionDefinition;

typedef struct {
    const char *name;
    uint64_t offset;
    uint32_t hash;
    uint16_t flags, number;
} ElfNeededVersion;

typedef struct {
    const char *file;
    uint64_t offset;
    uint16_t revision;
    VEC(ElfNeededVersion) versions;
} ElfVersionNeed;

typedef struct {
    const char *name; // NULL if there is no such version
    const char *file; // that it is needed from; NULL for a definition
} ElfVersion;

typedef struct {
    VEC(ElfVersionDefinition) definitions;
    VEC(ElfVersionNeed) needs;
    VEC(ElfVersion) by_number;
    const ElfHalf *of_symbols; // .gnu.version, with ELF_VERSION_HIDDEN; or NULL
    size_t symbol_count;
} ElfVersions;

// From the section table.
const char *elf_open_versions(Arena *arena, const ElfFile *file, ElfVersions *versions);

// These add one table, for a file that is read through its dynamic segment. `table` may run on past the last record.
const char *elf_read_version_definitions(Arena *arena, const ElfFile *file, Str table, Str strings,
                                         ElfVersions *versions);
const char *elf_read_version_needs(Arena *arena, const ElfFile *file, Str table, Str strings, ElfVersions *versions);

// With ELF_VERSION_HIDDEN. VER_NDX_GLOBAL if the file has no versions.
static inline uint16_t elf_symbol_version_entry(const ElfVersions *versions, uint32_t symbol) {
    return symbol < versions->symbol_count ? versions->of_symbols[symbol] : VER_NDX_GLOBAL;
}

// VER_NDX_LOCAL and VER_NDX_GLOBAL have no name.
static inline ElfVersion elf_version_of_entry(const ElfVersions *versions, uint16_t entry) {
    uint32_t number = entry & ~ELF_VERSION_HIDDEN;
    return number > VER_NDX_GLOBAL && number < versions->by_number.count ? versions->by_number.items[number]
                                                                         : (ElfVersion){0};
}
