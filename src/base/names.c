#include "base/diag.h"
#include "base/hash.h"
#include "base/name_table.h"

// There is one bucket for each name that fits. More would shorten the chains, but lose more to cache misses.
enum { FIRST_CAPACITY = 256, LARGEST_PREFETCHED = 16 << 10, BUCKETS_PER_LINE = 8 };

#define LOW_BYTES(count) ((1ULL << 8 * (count)) - 1)
#define MASKS_AT(count) [count] = {LOW_BYTES(count), 0}, [8 + (count)] = {~0ULL, LOW_BYTES(count)}
const ShortName short_name_masks[SHORT_NAME + 1] = {
    MASKS_AT(0), MASKS_AT(1), MASKS_AT(2),
    MASKS_AT(3), MASKS_AT(4), MASKS_AT(5),
    MASKS_AT(6), MASKS_AT(7), [SHORT_NAME] = {~0ULL, ~0ULL},
};

static uint64_t entry_hash(const NameEntry *entry) {
    if (entry->length <= SHORT_NAME)
        return short_name_hash(short_name_load(entry->text, SHORT_NAME));
    return hash_text((Str){entry->text, entry->length});
}

static void link_last(NameBuckets buckets, NameEntry *entry, uint64_t hash) {
    NameEntry **link = &buckets.heads[hash >> buckets.shift];
    while (*link)
        link = &(*link)->next;
    *link = entry;
    entry->next = NULL;
}

void names_reserve(Names *names, size_t count) {
    if (count <= names->capacity)
        return;
    unsigned bits = 64 - (unsigned)__builtin_clzll(MIN(count, (size_t)MAX_NAMES + 1) - 1);
    names->capacity = 1U << bits;
    Pool *pool = names->arena.pool;
    names->buckets.heads = pool_alloc(pool, sizeof(NameEntry *) * names->capacity);
    names->buckets.shift = 64 - bits;
    // Fetched at random, one by one, the lines of a fresh table took 3% of a small compile.
    for (size_t i = 0; names->capacity <= LARGEST_PREFETCHED && i < names->capacity; i += BUCKETS_PER_LINE)
        __builtin_prefetch(&names->buckets.heads[i], 1);

    NameEntry **old = names->by_id, **by_id = pool_alloc(pool, sizeof(NameEntry *) * names->capacity);
    by_id[0] = old ? old[0] : pool_alloc(pool, sizeof(NameEntry) + SHORT_NAME);
    for (uint32_t id = names->count; old && id > 0; id--) {
        NameEntry *entry = by_id[id] = old[id];
        NameEntry **head = &names->buckets.heads[entry_hash(entry) >> names->buckets.shift];
        entry->next = *head;
        *head = entry;
    }
    atomic_store_explicit(&names->by_id, by_id, memory_order_release);
}

Names *names_new(Pool *pool) {
    Names *names = pool_alloc(pool, sizeof *names);
    names->arena = arena_new(pool);
    names_reserve(names, FIRST_CAPACITY);
    return names;
}

static COLD NOINLINE void grow(Names *names) {
    if (names->count == MAX_NAMES)
        diag_fatal(names->arena.pool->diags, NO_LOC,
                   "more than %d different names and literals in one translation unit", MAX_NAMES);
    names_reserve(names, 4 * (size_t)names->capacity);
}

// The caller writes the text, but for the zeros in its last word.
static inline NameEntry *add_entry(Names *names, size_t length, uint64_t hash) {
    if (UNLIKELY(names->count + 1 == names->capacity))
        grow(names);
    size_t room = MAX(align_up(length + 1, sizeof(uint64_t)), SHORT_NAME);
    NameEntry *entry = arena_alloc(&names->arena, sizeof *entry + room);
    memset(entry->text + room - sizeof(uint64_t), 0, sizeof(uint64_t));
    entry->tagged_id = ++names->count << NAME_TAG_BITS;
    entry->length = (uint32_t)length;
    link_last(names->buckets, entry, hash);
    atomic_load_explicit(&names->by_id, memory_order_relaxed)[names->count] = entry;
    return entry;
}

NameEntry *names_add_short(Names *names, ShortName name, size_t length) {
    NameEntry *entry = add_entry(names, length, short_name_hash(name));
    memcpy(entry->text, &name.low, sizeof name.low);
    memcpy(entry->text + sizeof name.low, &name.high, sizeof name.high);
    return entry;
}

// Reads no byte outside `text`.
static ShortName short_name_from(Str text) {
    const char *at = text.data;
    size_t length = text.length;
    if (length > 8)
        return (ShortName){hash_load(at, 8), hash_load(at + length - 8, 8) >> 8 * (SHORT_NAME - length)};
    if (length >= 4)
        return (ShortName){hash_load(at, 4) | hash_load(at + length - 4, 4) << 8 * (length - 4), 0};
    ShortName name = {0};
    for (size_t i = 0; i < length; i++)
        name.low |= hash_load(at + i, 1) << 8 * i;
    return name;
}

NameEntry *names_intern_entry(Names *names, Str text) {
    if (text.length <= SHORT_NAME) {
        ShortName name = short_name_from(text);
        NameEntry *entry = names_find_short(names->buckets, name, text.length);
        return entry ? entry : names_add_short(names, name, text.length);
    }
    uint64_t hash = hash_text(text);
    for (NameEntry *entry = names->buckets.heads[hash >> names->buckets.shift]; entry; entry = entry->next)
        if (str_equal((Str){entry->text, entry->length}, text))
            return entry;
    NameEntry *entry = add_entry(names, text.length, hash);
    memcpy(entry->text, text.data, text.length);
    return entry;
}

Str name_text(const Names *names, Name name) {
    const NameEntry *entry = name_entry(names, name);
    return (Str){entry->text, entry->length};
}
