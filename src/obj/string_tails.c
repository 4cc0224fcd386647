// Sorted by their bytes from the last to the first, each tail comes just before a string that ends in it.
#include "obj/string_tails.h"

#include "base/hash.h"
#include "base/vec.h"

enum { KEY_BYTES = 7, GOES_ON = KEY_BYTES + 1, FEW = 40, BUCKETS = 256 };

// A key is the next seven bytes, going backwards, above their number or GOES_ON.
typedef struct {
    uint64_t key;
    uint32_t index;
} Entry;

// Entries that are in place among the others, but not yet among themselves.
typedef struct {
    uint32_t start, count;
    uint32_t depth; // bytes that the keys, and those before them, have covered
} Run;

typedef struct {
    Arena arena;
    const TableString *strings;
    Entry *entries, *spare;
    VEC(Run) runs;
} Sorter;

static inline uint64_t key_at(const TableString *string, uint32_t depth) {
    uint32_t left = string->size - depth;
    if (left > KEY_BYTES)
        return (hash_load(string->data + left - 8, 8) & ~(uint64_t)0xff) | GOES_ON;
    uint64_t key = 0;
    for (uint32_t i = 0; i < left; i++)
        key = key >> 8 | (uint64_t)(uint8_t)string->data[i] << 56;
    return key | left;
}

// The keys of the run are equal.
static void look_deeper(Sorter *sorter, Run run) {
    Entry *entries = sorter->entries + run.start;
    if (run.count < 2 || (uint8_t)entries->key != GOES_ON)
        return;
    for (Entry *entry = entries; entry < entries + run.count; entry++)
        entry->key = key_at(&sorter->strings[entry->index], run.depth);
    run.depth += KEY_BYTES;
    VEC_PUSH(&sorter->arena, &sorter->runs, run);
}

static void sort_few(Sorter *sorter, Run run) {
    Entry *entries = sorter->entries + run.start;
    for (uint32_t i = 1; i < run.count; i++) {
        Entry entry = entries[i], *place = entries + i;
        for (; place > entries && place[-1].key > entry.key; place--)
            *place = place[-1];
        *place = entry;
    }
    for (uint32_t first = 0, end = 1; end <= run.count; end++) {
        if (end < run.count && entries[end].key == entries[first].key)
            continue;
        if (end - first > 1)
            look_deeper(sorter, (Run){run.start + first, end - first, run.depth});
        first = end;
    }
}

// By the highest eight bits in which the keys differ.
static void sort_many(Sorter *sorter, Run run) {
    Entry *entries = sorter->entries + run.start;
    uint64_t differences = 0;
    for (uint32_t i = 1; i < run.count; i++)
        differences |= entries[i].key ^ entries->key;
    if (!differences) {
        look_deeper(sorter, run);
        return;
    }
    int shift = 56 - __builtin_clzll(differences | (BUCKETS - 1));
    uint32_t places[BUCKETS] = {0}, total = 0;
    for (uint32_t i = 0; i < run.count; i++)
        places[(uint8_t)(entries[i].key >> shift)]++;
    for (uint32_t *place = places; total < run.count; place++) {
        uint32_t count = *place;
        if (count > 1)
            VEC_PUSH(&sorter->arena, &sorter->runs, (Run){run.start + total, count, run.depth});
        *place = total;
        total += count;
    }
    for (uint32_t i = 0; i < run.count; i++)
        sorter->spare[places[(uint8_t)(entries[i].key >> shift)]++] = entries[i];
    memcpy(entries, sorter->spare, run.count * sizeof *entries);
}

// A tail must be as aligned as its host, so the low bits of the size come first. The sort is stable, and starts with
// the strings reversed, so the first of equal ones comes last.
static const Entry *sort_backwards(Arena *arena, const TableString *strings, uint32_t count, uint32_t low_bits) {
    Entry *entries = ARENA_ARRAY_UNSET(arena, Entry, 2 * (size_t)count);
    Sorter sorter = {*arena, strings, entries, entries + count, {0}};
    for (uint32_t i = 0; i < count; i++)
        entries[count - 1 - i] = (Entry){(uint64_t)(strings[i].size & low_bits) << 8 | GOES_ON, i};
    VEC_PUSH(&sorter.arena, &sorter.runs, (Run){0, count, 0});
    while (sorter.runs.count) {
        Run run = sorter.runs.items[--sorter.runs.count];
        if (run.count <= FEW)
            sort_few(&sorter, run);
        else
            sort_many(&sorter, run);
    }
    return entries;
}

uint64_t string_tails_place(Arena scratch, TableString *strings, uint32_t count, uint64_t start, uint32_t alignment) {
    if (!count)
        return start;
    const Entry *sorted = sort_backwards(&scratch, strings, count, alignment - 1);
    uint32_t *hosts = ARENA_ARRAY_UNSET(&scratch, uint32_t, count), last_host = sorted[count - 1].index;
    for (uint32_t i = count; i--;) {
        const TableString *tail = &strings[sorted[i].index], *host = &strings[last_host];
        if ((host->size - tail->size) & (alignment - 1) ||
            !str_ends_with((Str){host->data, host->size}, (Str){tail->data, tail->size}))
            last_host = sorted[i].index;
        hosts[sorted[i].index] = last_host;
    }
    uint64_t end = start;
    for (uint32_t i = 0; i < count; i++) {
        if (hosts[i] != i)
            continue;
        end = align_up(end, alignment);
        strings[i].offset = (uint32_t)end;
        end += strings[i].size;
    }
    for (uint32_t i = 0; i < count; i++)
        strings[i].offset = strings[hosts[i]].offset + strings[hosts[i]].size - strings[i].size;
    return end;
}
