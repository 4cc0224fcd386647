// obj/dwarf_read_file.h: the debugging sections of an ELF file, expanded and, in an object, relocated.
#pragma once

#include "base/threads.h"
#include "obj/dwarf_read_cursor.h"
#include "obj/elf_reader.h"

// The sections that others point into. Each name follows ".debug_" or ".zdebug_", and may end in ".dwo".
#define DWARF_SECTIONS(X)         \
    X(INFO, "info")               \
    X(ABBREV, "abbrev")           \
    X(LINE, "line")               \
    X(STR, "str")                 \
    X(LINE_STR, "line_str")       \
    X(STR_OFFSETS, "str_offsets") \
    X(ADDR, "addr")               \
    X(ARANGES, "aranges")         \
    X(RANGES, "ranges")           \
    X(RNGLISTS, "rnglists")       \
    X(LOCLISTS, "loclists")

#define AS_ENUM(id, name) DEBUG_##id,
typedef enum { DWARF_SECTIONS(AS_ENUM) DEBUG_SECTION_COUNT } DwarfSection;
#undef AS_ENUM

#define DEBUG_BIT(id) (1u << DEBUG_##id)

typedef struct DwarfFile DwarfFile;
struct DwarfFile {
    ElfFile elf;
    Arena *arena;
    const uint64_t *addresses;             // where an object's sections are taken to be; NULL puts all at 0
    const DwarfFile *supplement;           // what dwz has moved out; for the caller to set
    uint32_t indexes[DEBUG_SECTION_COUNT]; // 0 if there is none
    Str sections[DEBUG_SECTION_COUNT];     // empty until they are loaded
    uint32_t loaded;
    const char *problem; // why a section could not be loaded, as in elf_reader.h
};

// What is between ".debug_" and any ".dwo"; empty for another kind of name.
Str dwarf_section_stem(const char *name);

void dwarf_open(DwarfFile *file, Arena *arena, const ElfFile *elf);
// `set` is of DEBUG_BITs. Nothing else changes a file, so between two calls any thread may read it.
void dwarf_load(DwarfFile *file, ThreadBudget *threads, uint32_t set);
// Any section, by its index in the ELF file.
Str dwarf_load_section(DwarfFile *file, uint32_t index);
// The section that relocates section `index` of an object; or 0.
uint32_t dwarf_find_relocations(const ElfFile *elf, uint32_t index);

// From `offset` to the end. Offsets have 4 bytes, and addresses are the ELF file's.
DwarfCursor dwarf_cursor_in(const DwarfFile *file, Str section, uint64_t offset);

// `data` is NULL if no string is there. A NUL follows it.
static inline Str dwarf_string_at(const DwarfFile *file, DwarfSection section, uint64_t offset) {
    Str strings = file->sections[section];
    const char *end = offset < strings.length ? memchr(strings.data + offset, 0, strings.length - offset) : NULL;
    return end ? (Str){strings.data + offset, (size_t)(end - strings.data) - offset} : (Str){0};
}
