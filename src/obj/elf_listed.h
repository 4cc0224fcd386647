// obj/elf_listed.h: the sections and symbols of a file, as the tools that list them tell them apart.
#pragma once

#include "obj/elf_reader.h"

enum { SHN_X86_64_LARGE_COMMON = 0xff02 };

// Symbol tables, their names and an object's relocations describe the other sections, and are not listed themselves.
bool elf_section_is_listed(const ElfFile *file, uint32_t index);
bool elf_names_debugging(const char *name, uint64_t flags);

static inline bool elf_section_is_debugging(const ElfFile *file, uint32_t index) {
    return elf_names_debugging(elf_section_name(file, index), file->sections[index].sh_flags);
}

static inline bool elf_symbol_is_common(const ElfFile *file, const ElfSymbol *symbol) {
    return symbol->st_shndx == SHN_COMMON ||
           (symbol->st_shndx == SHN_X86_64_LARGE_COMMON && file->header->e_machine == EM_X86_64);
}
