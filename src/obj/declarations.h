// obj/declarations.h: the section in which an object says what type it takes each external name to have.
//
// docs/object-format.md gives its bytes. Objects are kept for years, so a reader takes every version up to its own,
// and passes over later ones. Nothing in it refers to another part of the object, so tools may renumber those.
#pragma once

#include "obj/object.h"

#define DECLARATIONS_SECTION ".lathe.declarations"

typedef enum {
    SHAPE_IS_VOID,
    SHAPE_IS_INTEGER,
    SHAPE_IS_FLOAT,
    SHAPE_IS_POINTER,
    SHAPE_IS_RECORD,
    SHAPE_IS_OTHER
} ValueKind;

// What the machine sees of a type, in any language.
typedef struct {
    uint8_t kind;  // a ValueKind
    uint64_t size; // 0 if it is not known; for a pointer, the same for a number that it points to, or else 0
} ValueShape;

typedef enum {
    DECLARES_DEFINITION = 1 << 0,
    DECLARES_FUNCTION = 1 << 1,
    DECLARES_ARRAY = 1 << 2,
    DECLARES_VARIADIC = 1 << 3,
    DECLARES_NO_PROTOTYPE = 1 << 4,  // the parameters are those of the first call, or of the definition
    DECLARES_NO_PARAMETERS = 1 << 5, // and there is neither
} DeclarationFlags;

enum { MOST_DESCRIBED_PARAMETERS = 32 };

typedef struct {
    Str name, type_text, file;
    uint32_t line;
    uint8_t flags;
    ValueShape value; // of a variable, of an array's innermost element, or of a function's result
    uint64_t count;   // of those elements, or 0 if it is not known; or of parameters
    ValueShape parameters[MOST_DESCRIBED_PARAMETERS];
} Declaration;

void declaration_append(Arena *arena, Bytes *records, const Declaration *declaration);
// What comes before so many bytes of records, to make a unit of them.
Str declarations_head(Arena *arena, size_t size);
// `records` must last as long as the object.
void declarations_add_section(Object *object, Arena *arena, Str records);

// Start with only `rest` set, to the section's contents.
typedef struct {
    Str rest, records;
} DeclarationReader;

// False at the end, or where the section is damaged.
bool declaration_read(DeclarationReader *reader, Declaration *declaration);

// Why a program that uses a name as `use` says goes wrong with `definition`; or NULL if it works.
const char *declarations_clash(const Declaration *use, const Declaration *definition);
