// obj/object_parts.h: the inside of an Object, for those who write it out.
#pragma once

#include "base/map.h"
#include "obj/object.h"

typedef struct {
    uint64_t offset;
    int64_t addend;
    uint32_t type;
    SymbolId symbol;
} ObjRelocation;

typedef struct {
    uint64_t offset;
    Str bytes;
} LentBytes;

// Its contents are `owned`, then each of `lent` at its offset, with zeros between.
typedef struct {
    Str name;
    uint32_t type;
    SymbolId start; // made on demand
    uint64_t flags, size, alignment, entry_size;
    SectionId group, linked;
    SymbolId signature; // of a group, whose contents are its flags until it is written
    Bytes owned;
    VEC(LentBytes) lent;
    VEC(ObjRelocation) relocations;
} ObjSection;

typedef struct {
    SectionId section;
    unsigned size;
    uint64_t offset;
    SymbolId plus, minus;
    int64_t addend;
} Difference;

struct Object {
    Arena arena;
    VEC(ObjSection) sections; // the first of each is a blank
    VEC(ObjSymbol) symbols;
    VEC(Difference) differences;
    Map section_ids, symbol_ids;
    bool stack_is_unstated;
};

// Copies the contents to `zeroed`.
void object_copy_contents(const ObjSection *section, char *zeroed);
