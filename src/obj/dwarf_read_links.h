// obj/dwarf_read_links.h: debugging information that is kept in another file, found on this machine as gdb finds it.
#pragma once

#include "obj/elf_reader.h"

typedef struct {
    const char *path;
    ElfFile elf;
    bool is_standard_supplement; // by .debug_sup
} DebugFile;

// What a section .gnu_debuglink, .gnu_debugaltlink or .debug_sup says.
typedef struct {
    const char *name;
    uint32_t checksum; // only the first has it
    Str id;            // only the others
} DebugLink;

bool dwarf_read_link(const ElfFile *file, uint32_t section, DebugLink *link);

// A file with another build id or checksum is passed over.
bool dwarf_find_by_build_id(Arena *arena, const ElfFile *file, DebugFile *found);
bool dwarf_find_by_link(Arena *arena, const DebugFile *from, DebugFile *found);
// What dwz has moved out of several files.
bool dwarf_find_supplement(Arena *arena, const DebugFile *from, DebugFile *found);
// False if it is not a regular ELF file.
bool dwarf_open_debug_file(Arena *arena, const char *path, DebugFile *found);
