#include "link/gc.h"

#include "link/eh_frame.h"
#include "link/prefetch.h"
#include "link/reports.h"
#include "link/workers.h"

// The marking starts on one thread, until it has found enough places for several to go on from. One place may lead to
// most of the program, so a task stops after a while, and what it has left is shared out again.
enum { ENOUGH_STARTS = 256, STARTS_PER_TASK = 64, BATCHES_PER_TASK = 64 };
// The walk jumps from file to file, so every step misses the cache. Each is taken for a whole batch, to overlap them.
enum { SECTIONS_PER_BATCH = 32, TARGETS_PER_BATCH = 128 };

typedef struct {
    const ObjectFile *file;
    uint32_t index;
} LocalTarget;

typedef struct {
    const Linker *linker;
    Arena *arena;
    SectionList unscanned;
    const InputSection *scanned;   // NULL while the roots are marked
    const InputSection ***keepers; // for --why-live; or NULL
    LocalTarget locals[TARGETS_PER_BATCH];
    const Symbol *globals[TARGETS_PER_BATCH];
    uint32_t local_count, global_count;
} Marking;

static bool is_root(const Linker *linker, const ObjectFile *file, const InputSection *section) {
    switch (section->output) {
    case OUT_INIT:
    case OUT_FINI:
    case OUT_PREINIT_ARRAY:
    case OUT_INIT_ARRAY:
    case OUT_FINI_ARRAY:
    case OUT_INTERP: return true;
    default: {
        const OutputSection *output = link_output(linker, section->output);
        return (output->is_bracketed && !linker->options->collects_bracketed) || output->header.sh_type == SHT_NOTE ||
               section_header(file, section)->sh_flags & SHF_GNU_RETAIN;
    }
    }
}

// What is not loaded stays, and keeps nothing alive. Frame records follow their code.
static void presume_unused(Linker *linker, Worker *worker, ObjectFile *file) {
    prefetch_range(file->elf.sections, file->elf.section_count * sizeof *file->elf.sections);
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        InputSection *section = &file->sections[i];
        if (!section_is_live(section) || section->output == OUT_EH_FRAME ||
            !(link_output(linker, section->output)->header.sh_flags & SHF_ALLOC))
            continue;
        if (is_root(linker, file, section))
            VEC_PUSH(&worker->arena, &file->roots, section);
        section->kind_if_used = section->kind;
        section->kind = SECTION_UNUSED;
    }
}

// Two threads may both find a section unused. Both then store the same kind, and it is scanned twice.
static ALWAYS_INLINE void mark(Marking *marking, InputSection *section) {
    if (!section || __atomic_load_n(&section->kind, __ATOMIC_RELAXED) != SECTION_UNUSED)
        return;
    __atomic_store_n(&section->kind, section->kind_if_used, __ATOMIC_RELAXED);
    if (UNLIKELY(marking->keepers))
        marking->keepers[section->file][section_index(marking->linker->objects.items[section->file], section)] =
            marking->scanned;
    if (section->relocations || section->detail)
        VEC_PUSH(marking->arena, &marking->unscanned, section);
}

static void mark_targets(Marking *marking) {
    InputSection *sections[TARGETS_PER_BATCH];
    uint32_t count = 0;
    for (const LocalTarget *local = marking->locals; local < marking->locals + marking->local_count; local++)
        prefetch(sections[count++] = object_symbol_section(local->file, local->index));
    for (uint32_t i = 0; i < marking->global_count; i++)
        prefetch(sections[count++] = marking->globals[i]->section);
    for (uint32_t i = 0; i < count; i++)
        mark(marking, sections[i]);
    marking->local_count = marking->global_count = 0;
}

static void note_targets(Marking *marking, const ObjectFile *file, ElfRelocations relocations) {
    for (size_t i = 0; i < relocations.count; i++) {
        uint32_t index = ELF64_R_SYM(relocations.items[i].r_info);
        if (index < file->symbols.first_global) {
            prefetch(&file->symbols.items[index].st_shndx);
            marking->locals[marking->local_count++] = (LocalTarget){file, index};
        } else if (index < file->symbols.count) {
            prefetch(marking->globals[marking->global_count++] = object_global(marking->linker, file, index));
        }
        if (marking->local_count + marking->global_count == TARGETS_PER_BATCH)
            mark_targets(marking);
    }
}

static void note_frame_targets(Marking *marking, const ObjectFile *file, const InputSection *section) {
    for (uint32_t number = section->detail; number;) {
        const FrameRecord *record = &file->frames.items[number - 1];
        if (record->relocation_count > 1) // it has exception tables besides the code
            note_targets(marking, file, eh_frame_relocations(file, record));
        if (file->frames.items[record->cie].relocation_count)
            note_targets(marking, file, eh_frame_relocations(file, &file->frames.items[record->cie]));
        number = record->next;
    }
}

static void scan_batch(Marking *marking) {
    const InputSection *sections[SECTIONS_PER_BATCH];
    const ObjectFile *files[SECTIONS_PER_BATCH];
    ElfRelocations relocations[SECTIONS_PER_BATCH];
    uint32_t count = marking->keepers ? 1 : MIN(marking->unscanned.count, SECTIONS_PER_BATCH);
    for (uint32_t i = 0; i < count; i++) {
        const InputSection *section = sections[i] = marking->unscanned.items[--marking->unscanned.count];
        const ObjectFile *file = files[i] = marking->linker->objects.items[section->file];
        prefetch(&file->elf.sections[section->relocations].sh_type);
        prefetch(&file->elf.sections[section->relocations].sh_size);
        if (section->detail)
            prefetch(&file->frames.items[section->detail - 1]);
    }
    for (uint32_t i = 0; i < count; i++) {
        relocations[i] = section_relocations(files[i], sections[i]);
        prefetch_range(relocations[i].items, MIN(relocations[i].count, RELOCATIONS_AHEAD) * sizeof(ElfRelocation));
    }
    for (uint32_t i = 0; i < count; i++) {
        marking->scanned = sections[i];
        note_targets(marking, files[i], relocations[i]);
        note_frame_targets(marking, files[i], sections[i]);
    }
    mark_targets(marking);
}

// Leaves in the task's list what is still to be scanned.
static void mark_from(Linker *linker, Worker *worker, size_t index, void *context) {
    SectionList *list = (SectionList *)context + index;
    Marking marking = {.linker = linker, .arena = &worker->arena, .unscanned = *list};
    for (unsigned i = 0; i < BATCHES_PER_TASK && marking.unscanned.count; i++)
        scan_batch(&marking);
    *list = marking.unscanned;
}

static void share_out(Linker *linker, SectionList *unscanned) {
    uint32_t task_count = (unscanned->count + STARTS_PER_TASK - 1) / STARTS_PER_TASK;
    SectionList *lists = ARENA_ARRAY(&linker->arena, SectionList, task_count);
    for (uint32_t i = 0; i < unscanned->count; i++)
        VEC_PUSH(&linker->arena, &lists[i / STARTS_PER_TASK], unscanned->items[i]);
    link_for_each(linker, task_count, mark_from, lists);
    unscanned->count = 0;
    for (uint32_t i = 0; i < task_count; i++)
        VEC_EACH(section, &lists[i])
            VEC_PUSH(&linker->arena, unscanned, *section);
}

static void mark_reachable(Linker *linker, Marking *marking) {
    while (marking->unscanned.count) {
        if (marking->keepers || marking->unscanned.count < ENOUGH_STARTS || !link_is_large(linker))
            scan_batch(marking);
        else
            share_out(linker, &marking->unscanned);
    }
}

// A section with SHF_LINK_ORDER says something about another, and lives if that one does.
static void mark_dependent_sections(Marking *marking) {
    VEC_EACH(item, &marking->linker->objects) {
        ObjectFile *file = *item;
        for (uint32_t i = 1; file->has_linked_sections && i < file->elf.section_count; i++) {
            const ElfSection *header = &file->elf.sections[i];
            if (header->sh_flags & SHF_LINK_ORDER && header->sh_link < file->elf.section_count &&
                section_is_live(marking->scanned = &file->sections[header->sh_link]))
                mark(marking, &file->sections[i]);
        }
    }
}

void gc_sections(Linker *linker) {
    link_for_each_object(linker, presume_unused);
    Marking marking = {.linker = linker, .arena = &linker->arena};
    if (linker->options->explained_symbols.count) {
        marking.keepers = ARENA_ARRAY(&linker->arena, const InputSection **, linker->objects.count);
        VEC_EACH(file, &linker->objects)
            marking.keepers[(*file)->id] =
                ARENA_ARRAY(&linker->arena, const InputSection *, (*file)->elf.section_count);
    }
    VEC_EACH(symbol, &linker->roots)
        mark(&marking, (*symbol)->section);
    for (uint32_t id = 1; linker->is_dynamic && id < linker->symbols.count; id++)
        if (link_symbol(linker, id)->is_exported)
            mark(&marking, link_symbol(linker, id)->section);
    for (uint32_t id = 1; linker->options->keeps_exported && id < linker->symbols.count; id++)
        if (!symbol_is_hidden(link_symbol(linker, id)))
            mark(&marking, link_symbol(linker, id)->section);
    VEC_EACH(file, &linker->objects)
        VEC_EACH(root, &(*file)->roots)
            mark(&marking, *root);
    do {
        mark_reachable(linker, &marking);
        mark_dependent_sections(&marking);
    } while (marking.unscanned.count);
    if (linker->options->print_gc_sections)
        reports_unused_sections(linker);
    if (marking.keepers)
        reports_live_symbols(linker, marking.keepers);
}
