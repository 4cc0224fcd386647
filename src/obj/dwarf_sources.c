#include "obj/dwarf_sources.h"

#include "base/diag.h"

static uint32_t number_file(DwarfSources *sources, const char *path) {
    uint32_t *number = map_slot(&sources->arena, &sources->numbers, str_from(path));
    if (!*number) {
        *number = sources->paths.count;
        VEC_PUSH(&sources->arena, &sources->paths, prefix_map_apply(&sources->arena, sources->prefixes, path));
    }
    return *number;
}

DwarfSources *dwarf_sources_new(Pool *pool, unsigned version, const PrefixMap *prefixes, const char *folder,
                                const char *unit_path) {
    DwarfSources *sources = pool_alloc(pool, sizeof *sources);
    Arena *arena = &sources->arena;
    *sources = (DwarfSources){
        .version = version, .arena = arena_new(pool), .prefixes = prefixes, .cursor = {pool->diags->sources}};
    sources->folder = prefix_map_apply(arena, prefixes, folder);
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
