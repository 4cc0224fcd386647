#include "link/dynamic_relocations.h"

#include "link/got.h"
#include "link/relocate.h"
#include "link/sections.h"
#include "x64/relocation.h"

static bool is_of_class(GotWord word, RelocationClass class) {
    return word.type && (word.type == DYNAMIC_RELATIVE) == (class == CLASS_RELATIVE);
}

static void add_run(Linker *linker, SectionKind kind, RelocationClass class, uint32_t file, uint64_t count) {
    if (!count)
        return;
    InputSection *run = sections_add(linker, OUT_RELA_DYN, kind, count * sizeof(Elf64_Rela), alignof(Elf64_Rela));
    run->detail = class;
    run->file = file;
    linker->relative_count += class == CLASS_RELATIVE ? count : 0;
}

void dynamic_relocations_allocate(Linker *linker) {
    for (RelocationClass class = 0; class < CLASS_COUNT; class ++) {
        uint64_t count = class == CLASS_SYMBOLIC ? linker->copies.count : 0;
        VEC_EACH(entry, &linker->got)
            count += is_of_class(got_describe(linker, *entry), class);
        add_run(linker, SECTION_GOT_RELOCATIONS, class, 0, count);
        VEC_EACH(file, &linker->objects) {
            add_run(linker, SECTION_OBJECT_RELOCATIONS, class, (*file)->id, (*file)->dynamic_relocations[class].count);
            linker->has_text_relocations |= (*file)->has_text_relocations;
        }
    }
}

void dynamic_relocations_write_for_got(const Linker *linker, RelocationClass class, char *out) {
    ElfRelocation *next = (ElfRelocation *)out;
    for (uint32_t i = 0; i < linker->got.count; i++) {
        GotWord word = got_describe(linker, linker->got.items[i]);
        if (is_of_class(word, class))
            *next++ = (Elf64_Rela){got_entry_address(linker, i + 1), ELF64_R_INFO(word.dynamic_symbol, word.type),
                                   (int64_t)word.value};
    }
    if (class == CLASS_SYMBOLIC)
        VEC_EACH(symbol, &linker->copies)
            *next++ = (Elf64_Rela){(*symbol)->value, ELF64_R_INFO((*symbol)->dynamic_index, DYNAMIC_COPY), 0};
}

void dynamic_relocations_write_for_object(const Linker *linker, const ObjectFile *file, RelocationClass class,
                                          char *out) {
    ElfRelocation *next = (ElfRelocation *)out;
    VEC_EACH(place, &file->dynamic_relocations[class]) {
        const InputSection *section = &file->sections[place->section];
        const ElfRelocation *original = &elf_relocations(&file->elf, section->relocations).items[place->index];
        uint64_t address = section->address + original->r_offset;
        if (class == CLASS_RELATIVE) {
            *next++ = (Elf64_Rela){address, DYNAMIC_RELATIVE, (int64_t)relocate_target(linker, file, original)};
        } else {
            const Symbol *symbol = object_global(linker, file, ELF64_R_SYM(original->r_info));
            *next++ = (Elf64_Rela){address, ELF64_R_INFO(symbol->dynamic_index, DYNAMIC_WORD), original->r_addend};
        }
    }
}
