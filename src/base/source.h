// base/source.h: 32-bit locations, and the map that turns them into files, lines and macro traces.
//
// Each inclusion of a file and each macro expansion takes a range of locations. Nothing is resolved
// until it is printed. One thread adds ranges while others may look up locations that it has handed them.
#pragma once

#include "base/arena.h"

typedef struct {
    uint32_t offset;
} SrcLoc;

#define NO_LOC ((SrcLoc){0})

typedef struct SourceMap SourceMap;

typedef struct {
    const char *path;        // as `#line` presents it
    uint32_t line, column;   // from 1; the column counts bytes
    Str line_text;           // without its line ending; of a very long line, only the part around the column
    uint32_t bytes_left_out; // before that part
    SrcLoc included_from;    // NO_LOC in the main file
    bool in_system_header;
} Place;

// One step out of a macro expansion.
typedef struct {
    Str macro_name;
    SrcLoc spelling; // the token in the macro's definition
    SrcLoc use;      // the macro's name where it was invoked, perhaps in another expansion
} MacroStep;

SourceMap *source_map_new(Pool *pool);

// False if `loc` is in a file.
bool source_macro_step(SourceMap *map, SrcLoc loc, MacroStep *step);
// Where `loc` is in a file: for a token from a macro's body, that is where the outermost macro was invoked.
Place source_place(SourceMap *map, SrcLoc loc);
// Whether the token at `loc` was written in a system header, be it in a macro's body.
bool source_in_system_header(SourceMap *map, SrcLoc loc);
// Whether `a` is read before `b`. Both are in files.
bool source_is_before(SourceMap *map, SrcLoc a, SrcLoc b);
// All of its file that comes before `loc`, which is in no expansion.
Str source_text_before(SourceMap *map, SrcLoc loc);

// Finds the lines of many locations, each of which is mostly near the one before. Start with only `map` set.
typedef struct {
    SourceMap *map;
    uint32_t expansion;    // the last one that was looked at
    uint32_t presumptions; // how many `#line` directives there were when the stretch was found
    // A stretch of one file in which no `#line` takes effect, and a point in it.
    uint32_t file_start, start, end, at, line;
    const char *file_text, *path;
} SourceCursor;

typedef struct {
    const char *path;
    uint32_t line, column; // as in Place, but the column is 0 far into a long line
} SourcePoint;

SourcePoint source_seek(SourceCursor *cursor, SrcLoc loc);

// For the one thread that adds ranges.

// How a stretch of a file presents itself.
typedef struct {
    const char *path;
    uint32_t line; // 0 in text that has no lines to show, such as a command line
    bool in_system_header;
} Presumed;

// Returns the location of the first byte of `text`, which must last as long as the map. The others follow it.
SrcLoc source_add_file(SourceMap *map, Str text, Presumed start, SrcLoc included_from);
// Does what `#line` does, from the line that starts at `loc`. Within a file, calls must come in order.
void source_presume(SourceMap *map, SrcLoc loc, Presumed presumed);
// The same facts as source_place gives, without the search for the line's ends.
Presumed source_presumed(SourceMap *map, SrcLoc loc);
// Records that the macro whose definition spans `size` bytes from its name at `definition` was invoked at `use`.
// Returns what to add to the location of each token of its body. That is 0 once locations have run out.
uint32_t source_add_expansion(SourceMap *map, SrcLoc definition, uint32_t size, SrcLoc use);
// Follows `loc` out of all expansions.
SrcLoc source_outermost(SourceMap *map, SrcLoc loc);
