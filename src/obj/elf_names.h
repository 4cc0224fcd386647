// obj/elf_names.h: the numbers of an ELF file by the names that GNU's tools print.
//
// `machine` is the header's e_machine. A number that has no name gives NULL.
#pragma once

#include <elf.h>

#include "base/arena.h"

// "Advanced Micro Devices X86-64"
const char *elf_machine_name(uint32_t machine);
// "UNIX - GNU"
const char *elf_os_abi_name(uint32_t machine, uint32_t abi);
// "GNU_STACK"
const char *elf_segment_type_name(uint32_t machine, uint32_t type);
// "PROGBITS"
const char *elf_section_type_name(uint32_t machine, uint32_t type);
// "NEEDED"
const char *elf_dynamic_tag_name(uint32_t machine, uint64_t tag);
// "R_X86_64_PC32"
const char *elf_relocation_name(uint32_t machine, uint32_t type);
// "FUNC"; for the types that mean the same on every system, and else as elf_unnamed_symbol_kind.
const char *elf_symbol_type_name(Arena *arena, unsigned type);
// "<OS specific>: 11"; for a symbol's type or binding.
const char *elf_unnamed_symbol_kind(Arena *arena, unsigned kind);
