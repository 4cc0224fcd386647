#include "obj/elf_listed.h"

static uint32_t type_of(const ElfFile *file, uint32_t index) {
    return index < file->section_count ? file->sections[index].sh_type : SHT_NULL;
}

bool elf_section_is_listed(const ElfFile *file, uint32_t index) {
    const ElfSection *section = &file->sections[index];
    switch (section->sh_type) {
    case SHT_NULL:
    case SHT_SYMTAB_SHNDX: return false;
    case SHT_SYMTAB: return section->sh_flags & SHF_ALLOC;
    case SHT_STRTAB: {
        const char *name = elf_section_name(file, index);
        return elf_section_contents(file, index).data != file->section_names.data && strcmp(name, ".strtab") != 0;
    }
    case SHT_REL:
    case SHT_RELA:
        return (section->sh_flags & SHF_ALLOC && file->header->e_type != ET_REL) ||
               type_of(file, section->sh_link) != SHT_SYMTAB || type_of(file, section->sh_info) == SHT_NULL;
    default: return true;
    }
}

bool elf_names_debugging(const char *name, uint64_t flags) {
    static const char prefixes[][24] = {".debug", ".zdebug",   ".gnu.debuglto_.debug_", ".gnu.linkonce.wi.", ".line",
                                        ".stab",  ".gdb_index"};
    for (size_t i = 0; i < COUNT_OF(prefixes) && !(flags & SHF_ALLOC); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}
