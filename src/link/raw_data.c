#include "link/raw_data.h"

#include <ctype.h>

#include "obj/object.h"

static void define(Linker *linker, Object *object, const char *path, const char *suffix, SectionId section,
                   uint64_t value) {
    char *name = arena_string(&linker->arena, str_from(arena_format(&linker->arena, "_binary_%s_%s", path, suffix)));
    for (char *at = name; *at; at++)
        if (!isalnum((uint8_t)*at))
            *at = '_';
    ObjSymbol *symbol = object_symbol(object, object_named_symbol(object, str_from(name)));
    symbol->place = section.index ? SYMBOL_IN_SECTION : SYMBOL_ABSOLUTE;
    symbol->section = section;
    symbol->value = value;
}

Str raw_data_object(Linker *linker, const char *path, Str contents) {
    Object *object = object_new(linker->pool);
    SectionId data = object_section(object, STR(".data"), SHT_PROGBITS, DATA_FLAGS);
    if (contents.length)
        object_lend(object, data, contents, 1);
    define(linker, object, path, "start", data, 0);
    define(linker, object, path, "end", data, contents.length);
    define(linker, object, path, "size", (SectionId){0}, contents.length);
    return object_write_elf(object, STR(""));
}
