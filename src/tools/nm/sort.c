// The order of symbols. Those that compare equal keep the order of their table, also in reverse.
//
// Names are sorted eight bytes at a time, as numbers; only those that are equal so far look at the next eight.
#include <stdlib.h>

#include "tools/nm/nm.h"

enum { KEYS_PER_PIECE = 512 };

typedef struct {
    uint32_t start, count;
    size_t depth; // how many bytes their names share
} Run;

typedef struct {
    NmListing *listing;
    Str *names;    // as they are compared, by symbol
    uint64_t flip; // all ones in reverse
    VEC(Run) runs; // that are still to be sorted by name
} Sorter;

// ---- Collation

locale_t nm_collation(void) {
    static const char *const variables[] = {"LC_ALL", "LC_COLLATE", "LANG"};
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(variables) && (!name || !*name); i++)
        name = getenv(variables[i]);
    if (!name || !*name || strcmp(name, "C") == 0 || strcmp(name, "POSIX") == 0 || strncmp(name, "C.", 2) == 0)
        return NULL;
    return newlocale(LC_COLLATE_MASK, "", NULL);
}

static Str collation_key(Arena *arena, const char *name, locale_t collation) {
    for (size_t room = 10 * strlen(name) + 16;;) {
        Arena attempt = *arena;
        char *key = arena_alloc(&attempt, room);
        size_t length = strxfrm_l(key, name, room, collation);
        if (length < room)
            return (Str){memmove(arena_alloc(arena, length), key, length), length};
        room = length + 1;
    }
}

// The keys have an arena of their own, since a piece's scratch memory is reused.
static void make_keys(void *context, size_t piece, Text *unused, Arena scratch) {
    (void)unused;
    const Sorter *sorter = context;
    const NmListing *listing = sorter->listing;
    Arena keys = arena_new(scratch.pool);
    for (size_t i = piece * KEYS_PER_PIECE; i < MIN((piece + 1) * KEYS_PER_PIECE, listing->symbols.count); i++)
        sorter->names[i] = collation_key(&keys, listing->symbols.items[i].name, listing->options->collation);
}

static void find_names(Arena *arena, Sorter *sorter) {
    const NmListing *listing = sorter->listing;
    locale_t collation = listing->options->collation;
    size_t count = listing->symbols.count;
    sorter->names = ARENA_ARRAY_UNSET(arena, Str, count);
    if (collation && listing->threads && count > KEYS_PER_PIECE) {
        Text none = text_kept(arena->pool);
        text_in_parallel(&none, listing->threads, (count + KEYS_PER_PIECE - 1) / KEYS_PER_PIECE, make_keys, sorter);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *name = listing->symbols.items[i].name;
        sorter->names[i] = collation ? collation_key(arena, name, collation) : str_from(name);
    }
}

// ---- Sorting

static uint64_t eight_bytes(Str name, size_t depth) {
    uint64_t bytes = 0;
    if (LIKELY(depth + sizeof bytes <= name.length))
        memcpy(&bytes, name.data + depth, sizeof bytes);
    else
        for (size_t i = name.length; i > depth; i--)
            bytes = bytes << 8 | (uint8_t)name.data[i - 1];
    return __builtin_bswap64(bytes);
}

// Sorts by the keys, and leaves those with equal ones to be sorted by their names from `depth` on.
static void sort_run(Arena *arena, Sorter *sorter, Run run, size_t depth) {
    Keyed *items = sorter->listing->order + run.start;
    sort_keyed(items, run.count, *arena);
    for (uint32_t start = 0, end = 1; start < run.count; start = end++) {
        while (end < run.count && items[end].key == items[start].key)
            end++;
        bool names_have_ended = depth && !(uint8_t)(items[start].key ^ sorter->flip);
        if (end - start > 1 && !names_have_ended)
            VEC_PUSH(arena, &sorter->runs, (Run){run.start + start, end - start, depth});
    }
}

static void sort_by_names(Arena *arena, Sorter *sorter) {
    while (sorter->runs.count) {
        Run run = sorter->runs.items[--sorter->runs.count];
        Keyed *items = sorter->listing->order + run.start;
        for (uint32_t i = 0; i < run.count; i++)
            items[i].key = eight_bytes(sorter->names[items[i].value], run.depth) ^ sorter->flip;
        sort_run(arena, sorter, run, run.depth + sizeof(uint64_t));
    }
}

static void sort_by_number(Arena *arena, Sorter *sorter, Run run, bool by_size) {
    const NmListing *listing = sorter->listing;
    for (Keyed *item = listing->order + run.start; item < listing->order + run.start + run.count; item++) {
        const NmSymbol *symbol = &listing->symbols.items[item->value];
        item->key = (by_size ? symbol->size : symbol->value) ^ sorter->flip;
    }
    sort_run(arena, sorter, run, 0);
}

// The undefined ones have no address, and come before the others.
static void sort_by_address(Arena *arena, Sorter *sorter) {
    const NmListing *listing = sorter->listing;
    uint32_t count = listing->symbols.count, undefined = 0;
    for (uint32_t i = 0; i < count; i++) {
        undefined += listing->symbols.items[i].place == UNDEFINED;
        listing->order[i].key = (listing->symbols.items[i].place != UNDEFINED) ^ sorter->flip;
    }
    sort_keyed(listing->order, count, *arena);
    VEC_PUSH(arena, &sorter->runs, (Run){sorter->flip ? count - undefined : 0, undefined, 0});
    sort_by_number(arena, sorter, (Run){sorter->flip ? 0 : undefined, count - undefined, 0}, false);
}

// A section's symbol reaches as far as the next symbol, or the section's end. Those without a size are dropped.
static void measure(NmListing *listing) {
    uint32_t kept = 0, count = listing->symbols.count;
    for (uint32_t i = 0; i < count; i++) {
        NmSymbol *symbol = &listing->symbols.items[listing->order[i].value];
        const NmSymbol *next = i + 1 < count ? &listing->symbols.items[listing->order[i + 1].value] : NULL;
        if (symbol->section && (symbol->type == STT_SECTION || !symbol->index)) {
            const ElfSection *section = &listing->file.sections[symbol->section];
            bool is_followed = next && next->section == symbol->section;
            symbol->size = (is_followed ? next->value : section->sh_addr + section->sh_size) - symbol->value;
        }
        if (symbol->size)
            listing->order[kept++] = listing->order[i];
    }
    listing->count = kept;
}

void nm_sort(Arena *arena, NmListing *listing) {
    const NmOptions *options = listing->options;
    Run all = {0, listing->symbols.count, 0};
    listing->count = all.count;
    listing->order = ARENA_ARRAY_UNSET(arena, Keyed, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        listing->order[i].value = i;
    if (options->order == UNSORTED || !all.count)
        return;

    Arena scratch = *arena;
    Sorter sorter = {.listing = listing};
    find_names(&scratch, &sorter);
    if (options->order == BY_SIZE) {
        sort_by_number(&scratch, &sorter, all, false);
        sort_by_names(&scratch, &sorter);
        measure(listing);
    }
    sorter.flip = options->is_reversed ? UINT64_MAX : 0;
    if (options->order == BY_SIZE)
        sort_by_number(&scratch, &sorter, (Run){0, listing->count, 0}, true);
    else if (options->order == BY_ADDRESS)
        sort_by_address(&scratch, &sorter);
    else
        VEC_PUSH(&scratch, &sorter.runs, all);
    sort_by_names(&scratch, &sorter);
}
