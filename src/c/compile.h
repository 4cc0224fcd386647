// c/compile.h: one C translation unit, from its file to an object in memory.
#pragma once

#include "c/pp/pp.h"

// For pp_new.
extern const PpFeatures c_features;

typedef enum { C_TO_OBJECT, C_TO_ASSEMBLY, C_TO_IR_TEXT, C_CHECK_ONLY } CGoal;

typedef struct {
    Str output; // the ELF object or the text, aligned to 16 bytes; meaningless after an error
    const Dependencies *dependencies;
} CResult;

// The result lives in `pool`. Errors go to the pool's diagnostics, and a fatal one abandons them.
CResult c_compile(Pool *pool, const COptions *options, const char *path, CGoal goal);
