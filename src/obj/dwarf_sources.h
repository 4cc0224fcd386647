// obj/dwarf_sources.h: turns source locations into DWARF's files, lines and columns.
#pragma once

#include "base/map.h"
#include "base/prefix_map.h"
#include "obj/dwarf_line.h"

typedef struct {
    unsigned version;   // of DWARF
    const char *folder; // where the compiler runs
    StringList paths;   // by file number; the first two are the unit's own

    Arena arena;
    const PrefixMap *prefixes;
    SourceCursor cursor;
    Map numbers;
    const char *last_path;
    uint32_t last_number;
} DwarfSources;

// The folder and the paths are those that `prefixes` gives.
DwarfSources *dwarf_sources_new(Pool *pool, unsigned version, const PrefixMap *prefixes, const char *folder,
                                const char *unit_path);
// A row with no flags. It is quickest for a location near the one before.
LineRow dwarf_locate(DwarfSources *sources, SrcLoc loc);
