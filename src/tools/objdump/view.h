// tools/objdump/view.h: a file as objdump presents it, which is not quite as ELF has it.
//
// Symbol tables, their strings and an object's relocations are not sections here, and the rest are numbered afresh.
#pragma once

#include "obj/elf_versions.h"
#include "tools/job.h"

// In the order in which they are listed.
#define SECTION_FLAGS(X) \
    X(CONTENTS)          \
    X(ALLOC)             \
    X(LOAD)              \
    X(RELOC) X(READONLY) X(CODE) X(DATA) X(DEBUGGING) X(EXCLUDE) X(OCTETS) X(THREAD_LOCAL) X(GROUP) X(LINK_ONCE_DISCARD)

#define AS_BIT(name) BIT_OF_##name,
enum { SECTION_FLAGS(AS_BIT) SECTION_FLAG_COUNT };
#undef AS_BIT
#define SHOWN_AS(name) (1U << BIT_OF_##name)

typedef struct {
    const char *name;
    Str contents; // as in the file, so perhaps compressed
    uint64_t address, size, offset, alignment;
    uint32_t flags;
    uint32_t index;       // in the file
    uint32_t relocations; // the index of their table, or 0
    bool is_picked;       // by -j, or for lack of it
} ShownSection;

// What a symbol has in place of the number of a ShownSection.
enum { IN_NO_SECTION = -4, IN_LARGE_COMMON = IN_NO_SECTION, IN_COMMON, IN_UNDEFINED, IN_ABSOLUTE };

typedef struct {
    const char *name;
    const char *version; // NULL if the file has none
    uint64_t value;      // an address; or the size of a common block
    const ElfSymbol *entry;
    int32_t section;
    bool is_version_hidden;
} ShownSymbol;

typedef struct {
    const Subject *subject;
    ElfFile file; // has no header if the file is taken as plain bytes
    const char *format;
    VEC(ShownSection) sections;
    int32_t *section_numbers; // by index in the file; IN_ABSOLUTE for one that is not shown
    ElfSegments segments;
    ElfSymbols symbols, dynamic_symbols;
    uint32_t symbol_table, dynamic_symbol_table; // their indexes, or 0
    ElfVersions versions;
    uint64_t adjustment;
    int address_digits;
    bool has_relocations;
    bool is_linked; // a program or a library
} View;

// Records a failure as an error. With `expands`, a compressed section has the size of what it holds.
bool view_open(Arena *arena, const Subject *subject, bool expands, View *view);
void view_open_bytes(Arena *arena, const Subject *subject, View *view);
// Moves the sections, and in an object their symbols with them.
void view_adjust(View *view, uint64_t distance);

// An index of 0, or one outside the table, gives `*ABS*`.
ShownSymbol view_symbol(const View *view, const ElfSymbols *table, uint32_t index);
const char *view_section_name(const View *view, int32_t section);
uint64_t view_load_address(const View *view, const ShownSection *section);

// The offset of each is an address if the file is linked.
ElfRelocations view_relocations(Arena *arena, const View *view, uint32_t table);
bool view_has_dynamic_relocations_in(const View *view, uint32_t table);
const char *view_relocation_name(const View *view, const ElfRelocation *relocation);
