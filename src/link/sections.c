#include "link/sections.h"

#include <stdlib.h>

#include "link/merge.h"
#include "link/object_file.h"
#include "link/sort.h"
#include "link/workers.h"
#include "x64/relocation.h"

enum {
    PLACEMENT_FLAGS = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | X64_SECTION_LARGE,
    LAST_PRIORITY = 65535,
    HUGE_IMAGE = 3 << 29, // short of 2 GB by what padding and tables may add
};

typedef struct {
    Str name;
    uint32_t type, flags;
    uint8_t entry_size;
    bool is_relro;
} OutputShape;

#define AS_SHAPE(id, name, type, flags, entry_size, is_relro) \
    [OUT_##id] = {{name, sizeof(name) - 1}, SHT_##type, flags, entry_size, is_relro},
static const OutputShape shapes[STANDARD_OUTPUT_COUNT] = {STANDARD_OUTPUTS(AS_SHAPE)};

// An input section goes to `output` if its name is `name`, alone or followed by a dot and more.
typedef struct {
    Str name;
    StandardOutput output;
} Rule;

#define RULE(name, output) \
    { {name, sizeof(name) - 1}, OUT_##output }
static const Rule rules[] = {
    RULE(".text", TEXT),
    RULE(".rodata", RODATA),
    RULE(".data.rel.ro", DATA_REL_RO),
    RULE(".data", DATA),
    RULE(".bss", BSS),
    RULE(".eh_frame", EH_FRAME),
    RULE(".comment", COMMENT),
    RULE(".gcc_except_table", EXCEPT_TABLE),
    RULE(".tdata", TDATA),
    RULE(".tbss", TBSS),
    RULE(".init", INIT),
    RULE(".fini", FINI),
    RULE(".init_array", INIT_ARRAY),
    RULE(".fini_array", FINI_ARRAY),
    RULE(".preinit_array", PREINIT_ARRAY),
    RULE(".ctors", INIT_ARRAY),
    RULE(".dtors", FINI_ARRAY),
    RULE(".lbss", LARGE_BSS),
    RULE(".interp", INTERP),
};

void sections_init(Linker *linker) {
    VEC_RESERVE(&linker->arena, &linker->outputs, 2 * STANDARD_OUTPUT_COUNT);
    for (const OutputShape *shape = shapes; shape < shapes + STANDARD_OUTPUT_COUNT; shape++) {
        Elf64_Shdr header = {.sh_type = shape->type, .sh_flags = shape->flags, .sh_entsize = shape->entry_size};
        VEC_PUSH(&linker->arena, &linker->outputs,
                 (OutputSection){.name = shape->name, .header = header, .is_relro = shape->is_relro});
    }
}

static bool has_stem(const char *name, Str stem) {
    for (size_t i = 0; i < stem.length; i++)
        if (name[i] != stem.data[i])
            return false;
    return !name[stem.length] || name[stem.length] == '.';
}

static StandardOutput output_by_rule(const char *name) {
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (has_stem(name, rule->name))
            return rule->output;
    return OUT_NONE;
}

uint16_t sections_standard_output(const char *name, const ElfSection *header) {
    StandardOutput output = output_by_rule(name);
    if (output == OUT_EH_FRAME) // some assemblers make it writable, though nothing writes to it
        return output;
    bool fits = !(header->sh_flags & PLACEMENT_FLAGS & ~shapes[output].flags) &&
                (header->sh_flags & (SHF_ALLOC | SHF_TLS)) == (shapes[output].flags & (SHF_ALLOC | SHF_TLS)) &&
                (shapes[output].type != SHT_NOBITS || header->sh_type == SHT_NOBITS);
    return fits ? output : OUT_NONE;
}

bool sections_is_standard(const Linker *linker, uint32_t output) {
    const Elf64_Shdr *header = &link_output(linker, output)->header;
    return output < STANDARD_OUTPUT_COUNT && header->sh_flags == shapes[output].flags &&
           header->sh_type == shapes[output].type;
}

static Str other_output_name(const char *name) {
    static const Str stems[] = {{".ldata", 6}, {".lrodata", 8}};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (has_stem(name, stems[i]))
            return stems[i];
    return str_from(name);
}

uint16_t sections_add_output(Linker *linker, Str name, Elf64_Shdr header) {
    if (linker->outputs.count == SHN_LORESERVE)
        diag_fatal(linker->diags, NO_LOC, "the output would have more than %d sections", SHN_LORESERVE);
    VEC_PUSH(&linker->arena, &linker->outputs, (OutputSection){.name = name, .header = header});
    return (uint16_t)(linker->outputs.count - 1);
}

static uint16_t find_other_output(Linker *linker, Str name, const ElfSection *header) {
    uint32_t *known = map_slot(&linker->arena, &linker->outputs_by_name, name);
    if (*known)
        return (uint16_t)*known;
    uint32_t type = header->sh_type == SHT_X86_64_UNWIND ? SHT_PROGBITS : header->sh_type;
    *known = sections_add_output(linker, name, (Elf64_Shdr){.sh_type = type});
    return (uint16_t)*known;
}

// An output has the flags of all its members together.
static void name_output(Linker *linker, const ObjectFile *file, InputSection *section) {
    const ElfSection *header = section_header(file, section);
    const char *name = elf_section_name(&file->elf, section_index(file, section));
    section->output = output_by_rule(name);
    if (!section->output || (header->sh_flags ^ shapes[section->output].flags) & (SHF_ALLOC | SHF_TLS))
        section->output = find_other_output(linker, other_output_name(name), header);

    OutputSection *output = link_output(linker, section->output);
    Elf64_Shdr *merged = &output->header;
    if (merged->sh_flags && (merged->sh_flags ^ header->sh_flags) & SHF_TLS)
        diag_fatal(linker->diags, NO_LOC, "section '%s' of '%s' is %sthread-local, unlike others of that name", name,
                   object_file_name(&linker->arena, file), header->sh_flags & SHF_TLS ? "" : "not ");
    merged->sh_flags |= header->sh_flags & PLACEMENT_FLAGS;
    if (merged->sh_type == SHT_NOBITS && (header->sh_type != SHT_NOBITS || !(merged->sh_flags & SHF_WRITE)))
        merged->sh_type = SHT_PROGBITS;
    output->is_relro = merged->sh_flags & SHF_TLS;
}

static void number_sections(Linker *linker, Worker *worker, ObjectFile *file) {
    (void)linker, (void)worker;
    for (uint32_t i = 0; i < file->elf.section_count; i++)
        file->sections[i].file = file->id;
}

void sections_name_outputs(Linker *linker) {
    link_for_each_object(linker, number_sections);
    VEC_EACH(item, &linker->objects) {
        ObjectFile *file = *item;
        for (uint32_t i = 1; file->has_other_outputs && i < file->elf.section_count; i++)
            if (section_is_live(&file->sections[i]) && !file->sections[i].output)
                name_output(linker, file, &file->sections[i]);
    }
}

// .init_array.N runs in the order of N, and before plain .init_array. The older .ctors.N counts down.
static uint32_t constructor_priority(Linker *linker, const InputSection *section) {
    if (section->kind != SECTION_PLAIN)
        return LAST_PRIORITY + 1;
    ObjectFile *file = linker->objects.items[section->file];
    const char *name = elf_section_name(&file->elf, section_index(file, section)), *dot = strchr(name + 1, '.');
    bool is_old_style = has_stem(name, STR(".ctors")) || has_stem(name, STR(".dtors"));
    if (is_old_style && section->size > sizeof(uint64_t)) // it was run from the other end
        object_file_reverse_words(linker, file, section);
    if (!dot)
        return LAST_PRIORITY + 1;
    unsigned long number = strtoul(dot + 1, NULL, 10);
    number = MIN(number, LAST_PRIORITY);
    return (uint32_t)(is_old_style ? LAST_PRIORITY - number : number);
}

static void sort_by_priority(Linker *linker, SectionList *members) {
    uint64_t *keys = ARENA_ARRAY_UNSET(&linker->arena, uint64_t, members->count);
    InputSection **before = arena_copy(&linker->arena, (void *)members->items, members->count * sizeof(InputSection *));
    for (uint32_t i = 0; i < members->count; i++)
        keys[i] = (uint64_t)constructor_priority(linker, before[i]) << 32 | i;
    sort_by_upper_half(keys, members->count, linker->arena);
    for (uint32_t i = 0; i < members->count; i++)
        members->items[i] = before[(uint32_t)keys[i]];
}

static void count_loaded(Linker *linker, const OutputSection *output, uint64_t size) {
    if (output->header.sh_flags & SHF_ALLOC)
        linker->loaded_bytes = MIN(linker->loaded_bytes + size, HUGE_IMAGE);
}

void sections_collect(Linker *linker) {
    VEC_EACH(item, &linker->objects) {
        ObjectFile *file = *item;
        for (uint32_t i = 1; i < file->elf.section_count; i++) {
            InputSection *section = &file->sections[i];
            if (section->kind == SECTION_MERGED) {
                merge_add_source(linker, file, section);
            } else if (section_is_written(section)) {
                OutputSection *output = link_output(linker, section->output);
                VEC_PUSH(&linker->arena, &output->members, section);
                count_loaded(linker, output, section->size);
                output->is_present |= section->size || output->header.sh_flags & SHF_TLS;
            }
        }
    }
    linker->is_image_huge = linker->loaded_bytes == HUGE_IMAGE;
    sort_by_priority(linker, &link_output(linker, OUT_INIT_ARRAY)->members);
    sort_by_priority(linker, &link_output(linker, OUT_FINI_ARRAY)->members);
}

InputSection *sections_add(Linker *linker, uint32_t output, SectionKind kind, uint64_t size, uint64_t alignment) {
    InputSection *section = ARENA_ARRAY_UNSET(&linker->arena, InputSection, 1);
    *section =
        (InputSection){.size = size, .alignment_log2 = __builtin_ctzll(alignment), .output = output, .kind = kind};
    VEC_PUSH(&linker->arena, &link_output(linker, output)->members, section);
    link_output(linker, output)->is_present = true;
    count_loaded(linker, link_output(linker, output), size);
    return section;
}

InputSection *sections_add_bytes(Linker *linker, uint32_t output, Str bytes, uint64_t alignment) {
    InputSection *section = sections_add(linker, output, SECTION_BYTES, bytes.length, alignment);
    section->detail = linker->blobs.count;
    VEC_PUSH(&linker->arena, &linker->blobs, bytes);
    return section;
}
