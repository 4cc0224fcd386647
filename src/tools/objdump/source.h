// tools/objdump/source.h: the files, lines and source text that go between instructions.
#pragma once

#include "tools/objdump/objdump.h"

// Remembers what it has shown, so it sees a file's places in order, on one thread.
typedef struct SourceTracker SourceTracker;

SourceTracker *source_open(Dump *dump);
// What -l and -S show before the instruction at `offset`.
void source_put_context(SourceTracker *tracker, const ShownSection *section, uint64_t offset);
// What -l shows before a relocation.
void source_put_position(SourceTracker *tracker, const ShownSection *section, uint64_t offset);
