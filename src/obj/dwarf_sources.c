#include "obj/dwarf_sources.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/diag.h"

// As $PWD spells it, if that is true: build systems write their prefix maps from it.
static const char *current_folder(Arena *arena) {
    char *folder = get_current_dir_name();
    if (!folder)
        return ".";
    const char *copy = arena_string(arena, str_from(folder));
    free(folder);
    return copy;
}

static uint32_t number_file(DwarfSources *sources, const char *path) {
    uint32_t *number = map_slot(&sources->arena, &sources->numbers, str_from(path));
    if (!*number) {
        *number = sources->paths.count;
        VEC_PUSH(&sources->arena, &sources->paths, prefix_map_apply(&sources->arena, sources->prefixes, path));
    }
    return *number;
}

DwarfSources *dwarf_sources_new(Pool *pool, unsigned version, const PrefixMap *prefixes, const char *unit_path) {
    DwarfSources *sources = pool_alloc(pool, sizeof *sources);
    Arena *arena = &sources->arena;
    *sources = (DwarfSources){
        .version = version, .arena = arena_new(pool), .prefixes = prefixes, .cursor = {pool->diags->sources}};
    sources->folder = prefix_map_apply(arena, prefixes, current_folder(arena));
    VEC_PUSH(arena, &sources->paths, prefix_map_apply(arena, prefixes, unit_path));
    number_file(sources, unit_path);
    return sources;
}

LineRow dwarf_locate(DwarfSources *sources, SrcLoc loc) {
    SourcePoint point = source_seek(&sources->cursor, loc);
    if (UNLIKELY(point.path != sources->last_path)) {
        sources->last_path = point.path;
        sources->last_number = number_file(sources, point.path);
    }
    return (LineRow){.file = sources->last_number, .line = point.line, .column = point.column};
}
