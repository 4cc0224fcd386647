// obj/elf_reader.h: a checked view of an ELF file. Nothing is copied from a 64-bit little-endian one.
//
// A function that can fail returns NULL, or the reason as a phrase that follows the file's name.
// Once elf_open has succeeded, every section's contents and name lie inside the image.
// An arena holds the converted tables of any other file (elf_foreign.h), and may be NULL after elf_open.
#pragma once

#include <elf.h>

#include "base/arena.h"

// The members of an archive are aligned to only two bytes.
#define UNALIGNED __attribute__((aligned(1)))
typedef Elf64_Ehdr ElfHeader UNALIGNED;
typedef Elf64_Shdr ElfSection UNALIGNED;
typedef Elf64_Phdr ElfSegment UNALIGNED;
typedef Elf64_Dyn ElfDynamicEntry UNALIGNED;
typedef Elf64_Sym ElfSymbol UNALIGNED;
typedef Elf64_Rela ElfRelocation UNALIGNED;
typedef Elf64_Half ElfHalf UNALIGNED;
typedef Elf64_Word ElfWord UNALIGNED;
typedef Elf64_Xword ElfXword UNALIGNED;

typedef struct {
    Str image;
    const ElfHeader *header;
    const ElfSection *sections;
    uint32_t section_count;
    Str section_names;
} ElfFile;

typedef struct {
    const ElfSymbol *items;
    uint32_t count, first_global;
    Str names;
    const ElfWord *large_indexes; // SHT_SYMTAB_SHNDX, or NULL
} ElfSymbols;

typedef struct {
    const ElfRelocation *items;
    size_t count;
} ElfRelocations;

typedef struct {
    const ElfSegment *items;
    size_t count;
} ElfSegments;

static inline bool elf_has_magic(Str image) {
    return str_starts_with(image, STR(ELFMAG));
}

// Refuses all but 64-bit little-endian files.
const char *elf_open(ElfFile *file, Str image);
const char *elf_open_any(Arena *arena, ElfFile *file, Str image);
// What each segment covers is for the caller to check.
const char *elf_open_segments(Arena *arena, const ElfFile *file, ElfSegments *segments);
// The table that `index` names. It ends in a NUL, or is empty.
const char *elf_open_strings(const ElfFile *file, uint32_t index, Str *strings);
// `index` is that of an SHT_SYMTAB or SHT_DYNSYM section. The entries are not looked at.
const char *elf_open_symbols(Arena *arena, const ElfFile *file, uint32_t index, ElfSymbols *symbols);
// Whether each entry names a string and a section that exist.
const char *elf_check_symbols(const ElfFile *file, const ElfSymbols *symbols);

// The first; or 0.
uint32_t elf_find_section(const ElfFile *file, const char *name);
uint32_t elf_find_section_of_type(const ElfFile *file, uint32_t type);

// Empty for an offset outside the table.
static inline const char *elf_string(Str strings, uint64_t offset) {
    return offset < strings.length ? strings.data + offset : "";
}

static inline const char *elf_section_name(const ElfFile *file, uint32_t index) {
    return elf_string(file->section_names, file->sections[index].sh_name);
}

static inline Str elf_section_contents(const ElfFile *file, uint32_t index) {
    const ElfSection *section = &file->sections[index];
    if (section->sh_type == SHT_NOBITS || section->sh_type == SHT_NULL)
        return STR("");
    return (Str){file->image.data + section->sh_offset, section->sh_size};
}

// Of a native file. The symbol and the offset of each entry are for the caller to check.
static inline ElfRelocations elf_relocations(const ElfFile *file, uint32_t index) {
    Str contents = elf_section_contents(file, index);
    return (ElfRelocations){(const ElfRelocation *)contents.data, contents.length / sizeof(ElfRelocation)};
}

static inline const char *elf_symbol_name(const ElfSymbols *symbols, uint32_t index) {
    return elf_string(symbols->names, symbols->items[index].st_name);
}

// 0 for a symbol that is undefined, absolute or common.
static ALWAYS_INLINE uint32_t elf_symbol_section(const ElfSymbols *symbols, uint32_t index) {
    uint32_t section = symbols->items[index].st_shndx;
    if (LIKELY(section < SHN_LORESERVE))
        return section;
    return section == SHN_XINDEX && symbols->large_indexes ? symbols->large_indexes[index] : 0;
}
