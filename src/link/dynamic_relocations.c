#include "link/dynamic_relocations.h"

#include "link/got.h"
#include "link/layout.h"
#include "link/relocate.h"
#include "link/sections.h"
#include "link/sort.h"
#include "x64/relocation.h"

// ---- Packed relative relocations (SHT_RELR)
//
// An even word is the address of a word to relocate. An odd one is a bitmap of the 63 words that come next.
// Each output is encoded by itself, so the size is known before the addresses are.

enum { WORD = sizeof(uint64_t), WORDS_PER_BITMAP = 63 };

typedef VEC(uint64_t) Words;

static bool pack(Linker *linker, Words *by_output, uint32_t output, uint64_t offset) {
    if (offset % WORD || offset / WORD > UINT32_MAX || link_output(linker, output)->header.sh_addralign < WORD)
        return false;
    VEC_PUSH(&linker->arena, &by_output[output], offset / WORD << 32);
    return true;
}

// Leaves in the object's list only those that cannot be packed.
static void pack_object(Linker *linker, Words *by_output, ObjectFile *file) {
    RelocationPlaces *places = &file->dynamic_relocations[CLASS_RELATIVE];
    uint32_t kept = 0;
    VEC_EACH(place, places) {
        const InputSection *section = &file->sections[place->section];
        if (!pack(linker, by_output, section->output, section->address + object_relocation(file, *place)->r_offset))
            places->items[kept++] = *place;
    }
    places->count = kept;
}

static void encode(Linker *linker, uint32_t output, Words *places) {
    sort_by_upper_half(places->items, places->count, linker->arena);
    uint32_t first = linker->packed_relocations.count;
    for (uint32_t i = 0; i < places->count;) {
        uint64_t next = places->items[i++] >> 32;
        VEC_PUSH(&linker->arena, &linker->packed_relocations, next++ * WORD);
        for (;; next += WORDS_PER_BITMAP) {
            uint64_t bitmap = 0;
            for (; i < places->count && (places->items[i] >> 32) - next < WORDS_PER_BITMAP; i++)
                bitmap |= (uint64_t)1 << ((places->items[i] >> 32) - next);
            if (!bitmap)
                break;
            VEC_PUSH(&linker->arena, &linker->packed_relocations, bitmap << 1 | 1);
        }
    }
    uint64_t size = (uint64_t)(linker->packed_relocations.count - first) * WORD;
    InputSection *run = sections_add(linker, OUT_RELR_DYN, SECTION_PACKED_RELOCATIONS, size, WORD);
    run->detail = first;
    run->relocations = output;
}

static void allocate_packed(Linker *linker) {
    for (uint32_t i = 1; i < linker->outputs.count; i++)
        if (link_output(linker, i)->header.sh_flags & SHF_WRITE)
            layout_measure(linker, link_output(linker, i));
    Words *by_output = ARENA_ARRAY(&linker->arena, Words, linker->outputs.count);
    for (uint32_t i = 0; i < linker->got.count; i++)
        if (got_describe(linker, linker->got.items[i]).type == DYNAMIC_RELATIVE)
            pack(linker, by_output, OUT_GOT, (uint64_t)i * WORD);
    VEC_EACH(file, &linker->objects)
        if (!(*file)->has_text_relocations)
            pack_object(linker, by_output, *file);
    for (uint32_t i = 1; i < linker->outputs.count; i++)
        if (by_output[i].count)
            encode(linker, i, &by_output[i]);
}

void dynamic_relocations_write_packed(const Linker *linker, const InputSection *run, char *out) {
    for (uint32_t i = 0; i < run->size / WORD; i++) {
        uint64_t word = linker->packed_relocations.items[run->detail + i];
        ((ElfXword *)out)[i] = word & 1 ? word : word + link_output_address(linker, run->relocations);
    }
}

// ---- The others

static bool is_of_class(const Linker *linker, GotWord word, RelocationClass class) {
    if (word.type == DYNAMIC_RELATIVE)
        return class == CLASS_RELATIVE && !linker->options->pack_relative_relocations;
    return word.type && class == CLASS_SYMBOLIC;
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
    if (linker->options->pack_relative_relocations)
        allocate_packed(linker);
    for (RelocationClass class = 0; class < CLASS_COUNT; class ++) {
        uint64_t count = class == CLASS_SYMBOLIC ? linker->copies.count : 0;
        VEC_EACH(entry, &linker->got)
            count += is_of_class(linker, got_describe(linker, *entry), class);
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
        if (is_of_class(linker, word, class))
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
        const ElfRelocation *original = object_relocation(file, *place);
        uint64_t address = section->address + original->r_offset;
        if (class == CLASS_RELATIVE) {
            *next++ = (Elf64_Rela){address, DYNAMIC_RELATIVE, (int64_t)relocate_target(linker, file, original)};
        } else {
            const Symbol *symbol = object_global(linker, file, ELF64_R_SYM(original->r_info));
            uint32_t type = ELF64_R_TYPE(original->r_info) == DYNAMIC_NEAR ? DYNAMIC_NEAR : DYNAMIC_WORD;
            *next++ = (Elf64_Rela){address, ELF64_R_INFO(symbol->dynamic_index, type), original->r_addend};
        }
    }
}
