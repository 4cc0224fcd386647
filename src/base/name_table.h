// base/name_table.h: the inside of Names, for a lexer that looks up every token and so needs the search inline.
//
// Only the thread that interns may use these.
#pragma once

#include <stdatomic.h>

#include "base/names.h"

enum { SHORT_NAME = 16, NAME_TAG_BITS = 8, MAX_NAMES = (1 << (32 - NAME_TAG_BITS)) - 1 };

typedef struct NameEntry NameEntry;
struct NameEntry {
    NameEntry *next;    // in its bucket; older names, which are the busier ones, come first
    uint32_t tagged_id; // the id, above a tag that belongs to the lexer and starts as 0
    uint32_t length;
    char text[]; // ends in a NUL, and is padded with more to SHORT_NAME bytes
};

typedef struct {
    NameEntry **heads;
    unsigned shift; // turns a hash into an index
} NameBuckets;

struct Names {
    NameBuckets buckets;
    uint32_t count, capacity;
    Arena arena;
    // Other threads read only this, so it has a cache line to itself. Outgrown arrays stay valid.
    alignas(64) _Atomic(NameEntry **) by_id;
};

// A name of at most SHORT_NAME bytes, padded with zeros.
typedef struct {
    uint64_t low, high;
} ShortName;

extern const ShortName short_name_masks[SHORT_NAME + 1];

// SHORT_NAME bytes must be readable at `text`.
static inline ShortName short_name_load(const char *text, size_t length) {
    ShortName name;
    memcpy(&name.low, text, sizeof name.low);
    memcpy(&name.high, text + sizeof name.low, sizeof name.high);
    return (ShortName){name.low & short_name_masks[length].low, name.high & short_name_masks[length].high};
}

static inline uint64_t short_name_hash(ShortName name) {
    return (name.low + name.high * 0x2545f491) * 0x9e3779b97f4a7c15;
}

// NULL if it is not interned.
static inline NameEntry *names_find_short(NameBuckets buckets, ShortName name, size_t length) {
    NameEntry *entry = buckets.heads[short_name_hash(name) >> buckets.shift];
    for (; LIKELY(entry); entry = entry->next) {
        ShortName other;
        memcpy(&other.low, entry->text, sizeof other.low);
        memcpy(&other.high, entry->text + sizeof other.low, sizeof other.high);
        if (LIKELY(other.low == name.low && other.high == name.high && entry->length == length))
            break;
    }
    return entry;
}

// The name must not be interned yet.
NameEntry *names_add_short(Names *names, ShortName name, size_t length);
NameEntry *names_intern_entry(Names *names, Str text);
// Sizes the table for so many names, which saves growing it in steps.
void names_reserve(Names *names, size_t count);

static inline NameEntry *name_entry(const Names *names, Name name) {
    return atomic_load_explicit(&names->by_id, memory_order_acquire)[name.id];
}
