#include "tools/objcopy/model.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/output.h"
#include "obj/raw_data.h"

enum { SHT_COMPACT_RELOCATIONS = 0x40000014 };

void model_fail(const Model *model, const char *format, ...) {
    char problem[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    subject_check(model->arena, model->subject, problem);
    diag_abandon(model->arena->pool->diags);
}

// Past this, an address or an alignment is surely a mistake.
void model_check_size(const Model *model, uint64_t size) {
    if (size > model->input.image.length + ((uint64_t)8 << 30))
        model_fail(model, "would grow by more than 8 GB: its sections lie too far apart");
}

static void require(const Model *model, const char *problem) {
    if (problem)
        model_fail(model, "%s", problem);
}

Section *model_add_section(Model *model, const char *name, Role role, Elf64_Shdr header) {
    if (role == ROLE_CONTENTS)
        VEC_PUSH(model->arena, &model->section_order, model->sections.count);
    VEC_PUSH(model->arena, &model->sections, (Section){header, name, .role = role, .has_contents = true});
    return &VEC_LAST(&model->sections);
}

uint32_t model_find_section(const Model *model, const char *name) {
    VEC_EACH(index, &model->section_order)
        if (!model_section(model, *index)->is_removed && strcmp(model_section(model, *index)->name, name) == 0)
            return *index;
    return 0;
}

ElfRelocations model_relocations(const Model *model, const Section *table) {
    ElfRelocations relocations;
    relocations.items = elf_records(model->arena, &model->input, table->header.sh_type == SHT_REL ? ELF_REL : ELF_RELA,
                                    section_contents(table), &relocations.count);
    return relocations;
}

// ---- Images

static void append(const Model *model, Image *image, Str bytes) {
    if (!bytes.length)
        return;
    model_check_size(model, image->size + MIN(bytes.length, INT64_MAX));
    image->size += bytes.length;
    if (!bytes.data && bytes.length <= OUTPUT_ZEROS)
        bytes.data = output_zeros;
    Str *last = image->pieces.count ? &VEC_LAST(&image->pieces) : NULL;
    if (last && last->data && last->data + last->length == bytes.data)
        last->length += bytes.length;
    else
        VEC_PUSH(model->arena, &image->pieces, bytes);
}

void image_put(const Model *model, Image *image, uint64_t offset, Str bytes) {
    if (!bytes.length)
        return;
    if (offset < image->size)
        model_fail(model, "cannot be laid out: two of its parts would overlap at offset 0x%lx", offset);
    append(model, image, (Str){NULL, offset - image->size});
    append(model, image, bytes);
}

// ---- Reading

static bool is_of_kind(const Elf64_Ehdr *header, const Target *target) {
    return header->e_ident[EI_CLASS] == target->class && header->e_machine == target->machine;
}

static void open_input(Model *model) {
    const Request *request = model->request;
    Str image = model->subject->image;
    bool is_raw = request->input.format == FORMAT_BINARY;
    if (!image.length)
        model_fail(model, "is empty");
    if (is_raw)
        image = raw_data_object(model->arena, model->subject->name, image);
    require(model, elf_open_any(model->arena, &model->input, image));
    require(model, elf_open_segments(model->arena, &model->input, &model->input_segments));
    Elf64_Ehdr *header = memcpy(&model->header, model->input.header, sizeof model->header);
    if ((header->e_machine != EM_X86_64 && header->e_machine != EM_386) || elf_is_big_endian(&model->input))
        model_fail(model, "is for another machine: only x86-64 and i386 files can be changed");
    if (header->e_type == ET_CORE)
        model_fail(model, "is a core dump, which cannot be changed");
    if (model->input.section_count < 2)
        model_fail(model, "has no sections");

    if (request->input.class && !is_of_kind(header, &request->input))
        model_fail(model, "is not in the format %s", request->input.name);
    model->changes_kind = request->output.class && !is_of_kind(header, &request->output);
    if (model->changes_kind) {
        header->e_ident[EI_CLASS] = request->output.class;
        header->e_machine = request->output.machine;
    }
    model->output.image = (Str){(const char *)header->e_ident, EI_NIDENT};
}

static void read_section(Model *model, uint32_t index) {
    const ElfSection *header = &model->input.sections[index];
    bool has_contents = header->sh_type != SHT_NOBITS;
    Section *section = model_section(model, index);
    *section = (Section){.header = *header,
                         .name = elf_section_name(&model->input, index),
                         .contents = has_contents ? elf_section_contents(&model->input, index).data : NULL,
                         .load_address = header->sh_addr,
                         .role = header->sh_type == SHT_NULL ? ROLE_TABLE : ROLE_CONTENTS,
                         .is_loaded = has_contents && header->sh_flags & SHF_ALLOC,
                         .has_contents = has_contents};
    section->header.sh_addralign = MAX(header->sh_addralign & -header->sh_addralign, 1);
    if (header->sh_type == SHT_COMPACT_RELOCATIONS && !(header->sh_flags & SHF_ALLOC))
        model_fail(model, "has compact relocations (CREL), which are not supported");
    // A file of data says nothing about the stack, and scripts add that note themselves.
    if (model->request->input.format == FORMAT_BINARY && strcmp(section->name, ".note.GNU-stack") == 0)
        section->role = ROLE_TABLE;
    if (header->sh_type == SHT_SYMTAB && !model->symbol_table)
        model->symbol_table = index;
    if (header->sh_type == SHT_SYMTAB || header->sh_type == SHT_SYMTAB_SHNDX ||
        (header->sh_type == SHT_STRTAB && section->contents == model->input.section_names.data))
        section->role = ROLE_TABLE;
}

// The others, such as the dynamic linker's, are copied as they are.
static void attach_relocations(Model *model, uint32_t index) {
    Section *table = model_section(model, index);
    const Elf64_Shdr *header = &table->header;
    if ((header->sh_flags & SHF_ALLOC && model->header.e_type != ET_REL) || !model->symbol_table ||
        header->sh_link != model->symbol_table || !header->sh_info || header->sh_info >= model->sections.count)
        return;
    Section *target = model_section(model, header->sh_info);
    if (target->role != ROLE_CONTENTS || target->relocations || target->header.sh_type == SHT_RELA ||
        target->header.sh_type == SHT_REL)
        model_fail(model, "has relocations in '%s' for a section that can take no more", table->name);
    table->role = ROLE_RELOCATIONS;
    table->is_removed = !header->sh_size;
    target->relocations = index;
    model->has_relocations = true;
}

static void join_group(Model *model, uint32_t index) {
    const Section *group = model_section(model, index);
    size_t count;
    const ElfWord *words = group_words(group, &count);
    if (!count || group->header.sh_link != model->symbol_table || group->header.sh_info >= model->input_symbols.count)
        model_fail(model, "is corrupt: the group '%s' has no name", group->name);
    for (size_t i = 1; i < count; i++) {
        if (!words[i] || words[i] >= model->sections.count || model_section(model, words[i])->group)
            model_fail(model, "is corrupt: the group '%s' has an impossible member", group->name);
        model_section(model, words[i])->group = index;
    }
}

static void take_in_order(Model *model, bool *is_taken, uint32_t index) {
    if (!is_taken[index] && model_section(model, index)->role == ROLE_CONTENTS)
        VEC_PUSH(model->arena, &model->section_order, index);
    is_taken[index] = true;
}

// As GNU's tools meet them: relocations bring their section forward, and the first member of a group all the groups.
static void order_sections(Model *model) {
    bool *is_taken = ARENA_ARRAY(model->arena, bool, model->sections.count), has_groups = false;
    VEC_RESERVE(model->arena, &model->section_order, model->sections.count);
    for (uint32_t i = 1; i < model->sections.count; i++) {
        const Section *section = model_section(model, i);
        take_in_order(model, is_taken, section->role == ROLE_RELOCATIONS ? section->header.sh_info : i);
        for (uint32_t other = 1; section->group && !has_groups && other < model->sections.count; other++)
            if (model_section(model, other)->header.sh_type == SHT_GROUP)
                take_in_order(model, is_taken, other);
        has_groups |= section->group != 0;
    }
}

void model_read(Model *model) {
    open_input(model);
    uint32_t count = model->input.section_count;
    enum { USUAL_ADDITIONS = 6 };
    VEC_RESERVE(model->arena, &model->sections, (size_t)count + USUAL_ADDITIONS);
    model->sections.count = count;
    for (uint32_t i = 0; i < count; i++)
        read_section(model, i);
    if (model->symbol_table) {
        require(model, elf_open_symbols(model->arena, &model->input, model->symbol_table, &model->input_symbols));
        Section *names = model_section(model, model->input.sections[model->symbol_table].sh_link);
        names->role = names->is_loaded ? names->role : ROLE_TABLE;
    }
    for (uint32_t i = 1; i < count; i++) {
        uint32_t type = model->input.sections[i].sh_type;
        if (type == SHT_RELA || type == SHT_REL)
            attach_relocations(model, i);
        else if (type == SHT_GROUP)
            join_group(model, i);
    }
    order_sections(model);
    segments_read(model);
}
