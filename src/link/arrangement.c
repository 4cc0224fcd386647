#include "link/arrangement.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "link/inputs.h"
#include "link/sections.h"

static const char *name_of(const Linker *linker, const InputSection *section) {
    const ObjectFile *file = linker->objects.items[section->file];
    return elf_section_name(&file->elf, section_index(file, section));
}

// In the other standard outputs, such as .init and .init_array, the order has a meaning.
static bool is_free(uint32_t output) {
    return output == OUT_TEXT || output == OUT_RODATA || output == OUT_DATA_REL_RO || output == OUT_DATA ||
           output == OUT_BSS;
}

// ---- Setting apart

// Bare --unique, an empty pattern, means the sections that no standard output takes.
static bool is_unique(const Linker *linker, const InputSection *section) {
    const OutputSection *output = link_output(linker, section->output);
    if (!(output->header.sh_flags & SHF_ALLOC) || output->is_bracketed)
        return false;
    bool is_orphan = section->output >= STANDARD_OUTPUT_COUNT;
    VEC_EACH(pattern, &linker->options->unique_patterns)
        if (**pattern ? (is_orphan || is_free(section->output)) && fnmatch(*pattern, name_of(linker, section), 0) == 0
                      : is_orphan)
            return true;
    return false;
}

static uint16_t copy_output(Linker *linker, const InputSection *section, const char *name) {
    return sections_add_output(linker, str_from(name), link_output(linker, section->output)->header);
}

void arrangement_separate(Linker *linker) {
    static const char *const prefixes[] = {".text.hot",     ".text.unknown", ".text.unlikely",
                                           ".text.startup", ".text.exit",    ".text.split"};
    uint16_t outputs[COUNT_OF(prefixes)] = {0};
    VEC_EACH(file, &linker->objects) {
        for (uint32_t i = 1; i < (*file)->elf.section_count; i++) {
            InputSection *section = &(*file)->sections[i];
            if (section->kind != SECTION_PLAIN)
                continue;
            const char *name = name_of(linker, section);
            if (is_unique(linker, section))
                section->output = copy_output(linker, section, name);
            for (size_t j = 0;
                 linker->options->keeps_text_prefixes && section->output == OUT_TEXT && j < COUNT_OF(prefixes); j++) {
                size_t length = strlen(prefixes[j]);
                if (!strncmp(name, prefixes[j], length) && (!name[length] || name[length] == '.'))
                    section->output = outputs[j] = outputs[j] ? outputs[j] : copy_output(linker, section, prefixes[j]);
            }
        }
    }
}

// ---- Sorting

typedef struct {
    InputSection *section;
    uint32_t rank, alignment_log2, position;
    const char *name;
} Candidate;

static int compare(const void *left, const void *right) {
    const Candidate *one = left, *other = right;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    if (one->alignment_log2 != other->alignment_log2)
        return one->alignment_log2 > other->alignment_log2 ? -1 : 1;
    int by_name = strcmp(one->name, other->name);
    return by_name ? by_name : (one->position > other->position) - (one->position < other->position);
}

// For each object and section: the first place in the file of a name that it defines, counted from 1; or 0.
static uint32_t **rank_sections(Linker *linker) {
    const char *path = linker->options->ordering_path;
    Map names = path ? inputs_read_names(linker, path) : (Map){0};
    uint32_t **ranks = ARENA_ARRAY(&linker->arena, uint32_t *, linker->objects.count);
    VEC_EACH(item, &linker->objects) {
        const ObjectFile *file = *item;
        uint32_t *own = ranks[file->id] = ARENA_ARRAY(&linker->arena, uint32_t, file->elf.section_count + 1);
        for (uint32_t i = 1; names.count && i < file->symbols.count; i++) {
            uint32_t rank = map_get(&names, str_from(elf_symbol_name(&file->symbols, i)));
            uint32_t *least = &own[elf_symbol_section(&file->symbols, i)];
            if (rank && (!*least || rank < *least))
                *least = rank;
        }
    }
    return ranks;
}

static void sort_output(Linker *linker, uint32_t *const *ranks, SectionList *members) {
    Arena scratch = linker->arena;
    Candidate *candidates = ARENA_ARRAY(&scratch, Candidate, members->count + 1);
    for (uint32_t i = 0; i < members->count; i++) {
        InputSection *section = members->items[i];
        Candidate *candidate = &candidates[i];
        *candidate = (Candidate){section, UINT32_MAX, 0, i, ""};
        if (linker->options->section_order == SORT_BY_ALIGNMENT)
            candidate->alignment_log2 = section->alignment_log2;
        if (section->kind != SECTION_PLAIN)
            continue;
        if (linker->options->section_order == SORT_BY_NAME)
            candidate->name = name_of(linker, section);
        candidate->rank = ranks[section->file][section_index(linker->objects.items[section->file], section)] - 1;
    }
    qsort(candidates, members->count, sizeof *candidates, compare);
    for (uint32_t i = 0; i < members->count; i++)
        members->items[i] = candidates[i].section;
}

void arrangement_sort(Linker *linker) {
    uint32_t **ranks = rank_sections(linker);
    for (uint32_t i = 1; i < linker->outputs.count; i++)
        if (is_free(i) || str_starts_with(link_output(linker, i)->name, STR(".text.")))
            sort_output(linker, ranks, &link_output(linker, i)->members);
}
