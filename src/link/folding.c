// Two sections are the same if their bytes are, and their relocations lead to the same things. Recursion makes that
// circular, so all with the same bytes start out alike, and each round tells apart those whose targets now differ.
// A 128-bit digest stands for all that is known of a section so far.
#include "link/folding.h"

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1 // they are errors under -Og
#include <xxhash.h>

#include "link/eh_frame.h"
#include "link/reference.h"
#include "link/reports.h"
#include "link/workers.h"

enum { CANDIDATES_PER_TASK = 256 };

typedef struct {
    InputSection *section;
    VEC(uint32_t) targets; // the candidates that it refers to, in order
    XXH128_hash_t digest, next_digest;
} Candidate;

typedef struct {
    uint32_t **numbers; // for each section of each object: 1 + its index among the candidates, or 0
    VEC(Candidate) candidates;
} Folder;

static uint32_t *number_of(const Linker *linker, const Folder *folder, const InputSection *section) {
    bool is_from_object = section && section->kind < SECTION_MARKER;
    return is_from_object
               ? &folder->numbers[section->file][section_index(linker->objects.items[section->file], section)]
               : NULL;
}

// ---- Which may be folded

// Until they are numbered, the sections whose address matters have this number.
enum { PINNED = UINT32_MAX };

static void pin(const Linker *linker, Folder *folder, const InputSection *section) {
    uint32_t *number = number_of(linker, folder, section);
    if (number && section->output != OUT_EXCEPT_TABLE)
        *number = PINNED;
}

static void pin_functions_that_escape(const Linker *linker, Folder *folder, const ObjectFile *file,
                                      const InputSection *from) {
    ElfRelocations relocations = section_relocations(file, from);
    Str bytes = elf_section_contents(&file->elf, section_index(file, from));
    bool is_code = section_header(file, from)->sh_flags & SHF_EXECINSTR;
    for (const ElfRelocation *each = relocations.items; each < relocations.items + relocations.count; each++)
        if (ELF64_R_SYM(each->r_info) < file->symbols.count &&
            !(is_code && x64_relocation_is_branch(ELF64_R_TYPE(each->r_info), bytes, each->r_offset)))
            pin(linker, folder, referent_of(linker, file, ELF64_R_SYM(each->r_info)).section);
}

// A program may compare the address of any function that it does more than call.
static void pin_significant_addresses(const Linker *linker, Folder *folder) {
    for (uint32_t id = 1; id < linker->symbols.count; id++)
        if (link_symbol(linker, id)->is_exported)
            pin(linker, folder, link_symbol(linker, id)->section);
    VEC_EACH(item, &linker->objects) {
        const ObjectFile *file = *item;
        for (uint32_t i = 1; i < file->elf.section_count; i++)
            if (file->sections[i].kind == SECTION_PLAIN && file->elf.sections[i].sh_flags & SHF_ALLOC)
                pin_functions_that_escape(linker, folder, file, &file->sections[i]);
    }
}

static bool can_fold(const ObjectFile *file, const InputSection *section) {
    return section->kind == SECTION_PLAIN && section->size &&
           (section->output == OUT_TEXT || section->output == OUT_EXCEPT_TABLE) &&
           section_header(file, section)->sh_type == SHT_PROGBITS &&
           !(section_header(file, section)->sh_flags & (SHF_WRITE | SHF_GNU_RETAIN));
}

static void find_candidates(Linker *linker, Folder *folder) {
    folder->numbers = ARENA_ARRAY(&linker->arena, uint32_t *, linker->objects.count);
    VEC_EACH(file, &linker->objects)
        folder->numbers[(*file)->id] = ARENA_ARRAY(&linker->arena, uint32_t, (*file)->elf.section_count);
    if (linker->options->folding == FOLD_SAFELY)
        pin_significant_addresses(linker, folder);
    VEC_EACH(item, &linker->objects) {
        ObjectFile *file = *item;
        uint32_t *numbers = folder->numbers[file->id];
        for (uint32_t i = 1; i < file->elf.section_count; i++) {
            bool is_candidate = numbers[i] != PINNED && can_fold(file, &file->sections[i]);
            if (is_candidate)
                VEC_PUSH(&linker->arena, &folder->candidates, (Candidate){.section = &file->sections[i]});
            numbers[i] = is_candidate ? folder->candidates.count : 0;
        }
    }
}

// ---- What never changes

typedef struct {
    const Linker *linker;
    const Folder *folder;
    Arena *arena;
    Candidate *candidate;
    const ObjectFile *file;
    XXH3_state_t state;
} Digester;

static void add_bytes(Digester *d, Str bytes) {
    XXH3_128bits_update(&d->state, &bytes.length, sizeof bytes.length);
    XXH3_128bits_update(&d->state, bytes.data, bytes.length);
}

#define ADD_WORDS(d, ...)                                       \
    do {                                                        \
        const uint64_t words[] = {__VA_ARGS__};                 \
        add_bytes(d, (Str){(const char *)words, sizeof words}); \
    } while (0)

// Equal strings and constants will be stored once, so they count as one thing wherever they come from.
static bool add_merged_piece(Digester *d, const InputSection *section, uint64_t offset) {
    const ObjectFile *file = d->linker->objects.items[section->file];
    const ElfSection *header = section_header(file, section);
    Str all = elf_section_contents(&file->elf, section_index(file, section));
    bool is_text = header->sh_flags & SHF_STRINGS;
    if (offset >= all.length || (is_text ? header->sh_entsize != 1 : offset % header->sh_entsize))
        return false;
    ADD_WORDS(d, section->output, is_text, section->alignment_log2);
    add_bytes(d,
              (Str){all.data + offset, is_text ? strnlen(all.data + offset, all.length - offset) : header->sh_entsize});
    return true;
}

static void add_target(Digester *d, uint32_t index, uint64_t addend) {
    const Symbol *global = index >= d->file->symbols.first_global ? object_global(d->linker, d->file, index) : NULL;
    const ElfSymbol *entry = &d->file->symbols.items[index];
    const InputSection *section = referent_of(d->linker, d->file, index).section;
    const uint32_t *number = number_of(d->linker, d->folder, section);
    uint64_t value = global ? global->value : entry->st_value;
    unsigned type = global ? global->type : ELF64_ST_TYPE(entry->st_info);
    if (number && *number && !(global && global->is_preemptible) && type != STT_GNU_IFUNC) {
        VEC_PUSH(d->arena, &d->candidate->targets, *number - 1);
        ADD_WORDS(d, value + addend);
    } else if (!global && section && section->kind == SECTION_MERGED &&
               add_merged_piece(d, section, value + (type == STT_SECTION ? addend : 0))) {
        ADD_WORDS(d, 0, type == STT_SECTION ? 0 : addend);
    } else {
        ADD_WORDS(d, global ? (uintptr_t)global : (uintptr_t)section, value, addend, type);
    }
}

static void add_relocated(Digester *d, Str bytes, ElfRelocations relocations, uint64_t start) {
    add_bytes(d, bytes);
    for (const ElfRelocation *each = relocations.items; each < relocations.items + relocations.count; each++) {
        ADD_WORDS(d, each->r_offset - start, ELF64_R_TYPE(each->r_info));
        if (ELF64_R_SYM(each->r_info) < d->file->symbols.count)
            add_target(d, ELF64_R_SYM(each->r_info), (uint64_t)each->r_addend);
    }
}

// Its length and its distance to a CIE say nothing about the code.
static void add_frame_record(Digester *d, const FrameRecord *record) {
    enum { HEAD = 8 };
    Str all = elf_section_contents(&d->file->elf, section_index(d->file, d->file->eh_frame));
    Str body = {all.data + record->offset + HEAD, record->size - MIN(record->size, HEAD)};
    while (body.length && !body.data[body.length - 1]) // padding
        body.length--;
    add_relocated(d, body, eh_frame_relocations(d->file, record), record->offset);
}

static void digest_contents(Linker *linker, Worker *worker, size_t task, void *context) {
    Folder *folder = context;
    for (size_t i = task * CANDIDATES_PER_TASK; i < MIN((task + 1) * CANDIDATES_PER_TASK, folder->candidates.count);
         i++) {
        Digester d;
        d.linker = linker;
        d.folder = folder;
        d.arena = &worker->arena;
        d.candidate = &folder->candidates.items[i];
        const InputSection *section = d.candidate->section;
        const ObjectFile *file = d.file = linker->objects.items[section->file];
        XXH3_128bits_reset(&d.state);
        ADD_WORDS(&d, section->output, section->alignment_log2);
        add_relocated(&d, elf_section_contents(&file->elf, section_index(file, section)),
                      section_relocations(file, section), 0);
        for (uint32_t number = section->detail; number; number = file->frames.items[number - 1].next) {
            add_frame_record(&d, &file->frames.items[number - 1]);
            add_frame_record(&d, &file->frames.items[file->frames.items[number - 1].cie]);
        }
        d.candidate->next_digest = XXH3_128bits_digest(&d.state);
    }
}

// ---- Rounds

static void digest_targets(Linker *linker, Worker *worker, size_t task, void *context) {
    (void)linker, (void)worker;
    Folder *folder = context;
    for (size_t i = task * CANDIDATES_PER_TASK; i < MIN((task + 1) * CANDIDATES_PER_TASK, folder->candidates.count);
         i++) {
        Candidate *candidate = &folder->candidates.items[i];
        XXH128_hash_t pair[2] = {candidate->digest};
        VEC_EACH(target, &candidate->targets) {
            pair[1] = folder->candidates.items[*target].digest;
            pair[0] = XXH3_128bits(pair, sizeof pair);
        }
        candidate->next_digest = pair[0];
    }
}

// Gives how many classes there are. The first of each is the one to keep.
static uint32_t classify(Folder *folder, Arena scratch, uint32_t *firsts) {
    Map classes = {0};
    for (uint32_t i = 0; i < folder->candidates.count; i++) {
        Candidate *candidate = &folder->candidates.items[i];
        candidate->digest = candidate->next_digest;
        uint32_t *first =
            map_slot(&scratch, &classes, (Str){(const char *)&candidate->digest, sizeof candidate->digest});
        *first = *first ? *first : i + 1;
        firsts[i] = *first - 1;
    }
    return classes.count;
}

void fold_identical_code(Linker *linker) {
    Folder folder = {0};
    find_candidates(linker, &folder);
    size_t task_count = (folder.candidates.count + CANDIDATES_PER_TASK - 1) / CANDIDATES_PER_TASK;
    uint32_t *firsts = ARENA_ARRAY_UNSET(&linker->arena, uint32_t, folder.candidates.count);
    link_for_each(linker, task_count, digest_contents, &folder);
    for (uint32_t before = 0, count; (count = classify(&folder, linker->arena, firsts)) != before; before = count)
        link_for_each(linker, task_count, digest_targets, &folder);

    for (uint32_t i = 0; i < folder.candidates.count; i++) {
        if (firsts[i] == i)
            continue;
        Fold fold = {folder.candidates.items[i].section, folder.candidates.items[firsts[i]].section};
        fold.section->kind = SECTION_FOLDED;
        VEC_PUSH(&linker->arena, &linker->folds, fold);
    }
    if (linker->options->print_folded_sections)
        reports_folded_sections(linker);
}
