// tools/readelf/notes.h: one note, and the kinds that have a file of their own.
#pragma once

#include "tools/readelf/readelf.h"

typedef struct {
    Str owner; // with its NUL, if it has one
    uint32_t type;
    Str description;
} Note;

// properties.c
void readelf_show_properties(Reading *reading, Str properties);
void readelf_properties_json(Reading *reading, Str properties);

// build_attributes.c: the notes in which annobin records how each range of code was compiled.
enum { NOTE_OPEN_ATTRIBUTE = 0x100, NOTE_FUNCTION_ATTRIBUTE = 0x101 };

// A zeroed one is ready for a file's first note.
typedef struct {
    struct {
        uint64_t start, end;
    } last_ranges[2]; // of each type; a note without a range has the last one
    const ElfSymbols *symbols;
    KeyedList best_symbols[2]; // of each type: by address, the index of the symbol that names it
} BuildAttributes;

static inline bool note_is_build_attribute(const Note *note) {
    return str_starts_with(note->owner, STR("GA")) &&
           (note->type == NOTE_OPEN_ATTRIBUTE || note->type == NOTE_FUNCTION_ATTRIBUTE);
}

void readelf_put_attribute_owner(Reading *reading, const Note *note);
void readelf_put_attribute_range(Reading *reading, BuildAttributes *attributes, const Note *note);
