#include "link/frame_sections.h"

#include "link/object_file.h"

// Without the word that ends the table.
static size_t records_size(Str contents) {
    size_t size = 0;
    while (size + sizeof(ElfWord) <= contents.length && *(const ElfWord *)(contents.data + size))
        size += sizeof(ElfWord) + *(const ElfWord *)(contents.data + size);
    return MIN(size, contents.length);
}

static void append_area(Bytes *image, Arena *arena, uint64_t header_offset, const void *data, size_t size) {
    uint64_t offset = image->count;
    if (size)
        bytes_append(arena, image, data, size);
    ElfSection *header = (ElfSection *)(image->items + header_offset);
    header->sh_offset = offset;
    header->sh_size = size;
}

void frame_sections_join(Worker *worker, ObjectFile *file) {
    Arena *arena = &worker->arena;
    Bytes image = {0}, records = {0};
    VEC(Elf64_Rela) moved = {0};
    bytes_append(arena, &image, file->elf.image.data, file->elf.image.length);
    uint64_t table = file->elf.header->e_shoff;
    uint32_t first = 0, first_relocations = 0;
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        InputSection *section = &file->sections[i];
        if (section->kind != SECTION_EH_FRAME || !section->size)
            continue;
        ElfRelocations relocations = section_relocations(file, section);
        for (size_t j = 0; j < relocations.count; j++) {
            VEC_PUSH(arena, &moved, relocations.items[j]);
            VEC_LAST(&moved).r_offset += records.count;
        }
        Str contents = elf_section_contents(&file->elf, i);
        if (records_size(contents))
            bytes_append(arena, &records, contents.data, records_size(contents));
        append_area(&image, arena, table + i * sizeof(ElfSection), NULL, 0);
        first = first ? first : i;
        first_relocations = first_relocations ? first_relocations : section->relocations;
        section->size = section->relocations = 0;
    }
    append_area(&image, arena, table + first * sizeof(ElfSection), records.items, records.count);
    if (first_relocations)
        append_area(&image, arena, table + first_relocations * sizeof(ElfSection), moved.items,
                    moved.count * sizeof(Elf64_Rela));
    file->sections[first].size = records.count;
    file->sections[first].relocations = first_relocations;
    const char *problem = elf_open(&file->elf, bytes_text(&image));
    if (problem)
        object_file_refuse(worker, file, problem);
}
