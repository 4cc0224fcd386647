#include "obj/raw_data.h"

#include <ctype.h>

#include "obj/object.h"

static void define(Arena *arena, Object *object, const char *path, const char *suffix, SectionId section,
                   uint64_t value) {
    char *name = arena_string(arena, str_from(arena_format(arena, "_binary_%s_%s", path, suffix)));
    for (char *at = name; *at; at++)
        if (!isalnum((uint8_t)*at))
            *at = '_';
    ObjSymbol *symbol = object_symbol(object, object_named_symbol(object, str_from(name)));
    symbol->place = section.index ? SYMBOL_IN_SECTION : SYMBOL_ABSOLUTE;
    symbol->section = section;
    symbol->value = value;
}

Str raw_data_object(Arena *arena, const char *path, Str contents) {
    Object *object = object_new(arena->pool);
    SectionId data = object_section(object, STR(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    if (contents.length)
        object_lend(object, data, contents, 1);
    define(arena, object, path, "start", data, 0);
    define(arena, object, path, "end", data, contents.length);
    define(arena, object, path, "size", (SectionId){0}, contents.length);
    return object_write_elf(object, STR(""));
}
