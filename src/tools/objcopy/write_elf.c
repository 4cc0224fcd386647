// Gives each section its place in the file, and joins the parts.
#include <stdlib.h>

#include "tools/objcopy/model.h"

typedef struct {
    uint64_t offset;
    Str bytes;
} Part;

typedef VEC(Part) Parts;

// After the segments, the sections go into the file in these turns.
typedef enum { TURN_CONTENTS, TURN_SYMBOLS, TURN_RELOCATIONS, TURN_NAMES, TURN_COUNT } Turn;

static Turn turn_of(const Section *section, bool is_last) {
    if (section->role == ROLE_TABLE)
        return is_last ? TURN_NAMES : TURN_SYMBOLS;
    return section->role == ROLE_RELOCATIONS ? TURN_RELOCATIONS : TURN_CONTENTS;
}

static void add_part(const Model *model, Parts *parts, uint64_t offset, Str bytes) {
    if (bytes.length)
        VEC_PUSH(model->arena, parts, (Part){offset, bytes});
}

static uint64_t place_section(const Model *model, Elf64_Shdr *header, uint64_t end) {
    if (header->sh_flags & SHF_ALLOC && model->segments.count)
        header->sh_offset = end + (header->sh_addr - end) % (header->sh_size ? SMALLEST_PAGE : header->sh_addralign);
    else
        header->sh_offset = align_up(end, header->sh_addralign);
    return header->sh_offset + (header->sh_type == SHT_NOBITS ? 0 : header->sh_size);
}

static int compare_parts(const void *left, const void *right) {
    const Part *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// What does not fit in the file's header goes into the null section.
static Str make_section_headers(Model *model, Indexes sections) {
    Elf64_Shdr *headers = ARENA_ARRAY_UNSET(model->arena, Elf64_Shdr, sections.count);
    uint32_t names = sections.count - 1;
    headers[0] = (Elf64_Shdr){.sh_size = sections.count >= SHN_LORESERVE ? sections.count : 0,
                              .sh_link = names >= SHN_LORESERVE ? names : 0};
    for (uint32_t i = 1; i < sections.count; i++)
        headers[i] = model_section(model, sections.items[i])->header;
    model->header.e_shnum = (uint16_t)(headers->sh_size ? 0 : sections.count);
    model->header.e_shstrndx = (uint16_t)(headers->sh_link ? SHN_XINDEX : names);
    return elf_pack_records(model->arena, &model->output, ELF_SECTION, headers, sections.count);
}

static Str make_file_header(Model *model) {
    Elf64_Ehdr *header = &model->header;
    header->e_ehsize = (uint16_t)elf_record_size(&model->output, ELF_HEADER);
    header->e_phnum = (uint16_t)model->segments.count;
    header->e_phentsize = (uint16_t)(header->e_phnum ? elf_record_size(&model->output, ELF_SEGMENT) : 0);
    header->e_shentsize = (uint16_t)elf_record_size(&model->output, ELF_SECTION);
    return elf_pack_records(model->arena, &model->output, ELF_HEADER, header, 1);
}

// Only what the class and the machine give no shape can go from one kind of file to another.
static void check_portable(const Model *model, Indexes sections) {
    VEC_EACH(index, &sections) {
        const Section *section = model_section(model, *index);
        uint32_t type = section->header.sh_type;
        if (*index && (type == SHT_REL || type == SHT_RELA || type == SHT_DYNAMIC || type == SHT_DYNSYM ||
                       section->header.sh_flags & SHF_COMPRESSED))
            model_fail(model, "cannot become %s with its section '%s'", model->request->output.name, section->name);
    }
}

Image write_elf(Model *model) {
    Indexes sections = tables_make(model);
    if (model->changes_kind)
        check_portable(model, sections);
    uint64_t end = segments_place_loaded(model);
    // The file's header comes first, but is made last.
    Parts parts = {0};
    VEC_RESERVE(model->arena, &parts, (size_t)sections.count + 2);
    parts.count = 1;
    for (Turn turn = TURN_CONTENTS; turn < TURN_COUNT; turn++) {
        for (uint32_t i = 1; i < sections.count; i++) {
            Section *section = model_section(model, sections.items[i]);
            if (turn_of(section, i + 1 == sections.count) != turn)
                continue;
            if (!section->is_placed)
                end = place_section(model, &section->header, end);
            add_part(model, &parts, section->header.sh_offset, section_contents(section));
        }
    }
    add_part(model, &parts, model->header.e_phoff, segments_finish(model));
    model->header.e_shoff = align_up(end, elf_record_size(&model->output, ELF_ADDRESS));
    add_part(model, &parts, model->header.e_shoff, make_section_headers(model, sections));
    parts.items[0] = (Part){0, make_file_header(model)};
    if (model->segments.count)
        qsort(parts.items, parts.count, sizeof(Part), compare_parts);

    Image image = {0};
    VEC_EACH(part, &parts)
        image_put(model, &image, part->offset, part->bytes);
    if (elf_is_32_bit(&model->output) && image.size > UINT32_MAX)
        model_fail(model, "would be too large for a 32-bit file");
    return image;
}
