// codegen/stream.h: assembly text, and the functions that hold some, on their way through the assembler.
//
// Only bytes, templates, labels and unwind rules go in. Once the templates have their sizes, the caller fills in what
// depends on them.
#pragma once

#include "as/assembler.h"
#include "x64/unwind.h"

typedef struct {
    SymbolId symbol;
    uint32_t offset;
} PlacedLabel;

// A function's templates, and a symbol for each stretch of code around them.
typedef struct {
    const Template *templates;
    uint32_t count;
    SymbolId *stretches; // one more than `count`
} CodeMap;

typedef struct {
    Assembler *assembler;
    Object *object;
    Arena arena;
    bool describes_frames;
    SymbolId personality;
} Stream;

Stream stream_new(Pool *pool, Object *object, const AssemblerOptions *options);
// Defines `symbol` and the labels, whose order it may change, and fills in `map->stretches`.
void stream_function(Stream *stream, SymbolId symbol, SectionId section, uint32_t alignment, Str bytes, CodeShape shape,
                     CodeMap *map, PlacedLabel *labels, uint32_t label_count);

// After assembler_finish: the offset in the function of the byte that was encoded at `offset`.
uint32_t code_map_offset(const CodeMap *map, Object *object, uint32_t offset);
