// c/options.h: what the command line says about one translation unit.
#pragma once

#include <elf.h>

#include "base/prefix_map.h"
#include "base/threads.h"
#include "base/vec.h"
#include "obj/code_model.h"
#include "x64/features.h"

typedef enum { C89, C94, C99, C11, C17, C23 } CStandard;

typedef struct {
    CStandard standard;
    bool gnu; // gnu17 rather than c17
    bool trigraphs;
    bool freestanding;
    bool unsigned_char;
    bool gnu_inline; // -fgnu89-inline, or a standard before C99
    bool short_enums;
    bool ms_extensions;
    bool rounding_math;
} CDialect;

typedef struct {
    const char *text; // what follows -D or -U
    bool undefine;
} MacroOption;

// In the order of search.
typedef enum { INCLUDE_QUOTE, INCLUDE_USER, INCLUDE_SYSTEM } IncludeKind;

typedef struct {
    const char *path;
    IncludeKind kind;
} IncludeFolder;

typedef struct {
    CDialect dialect;

    // Preprocessing
    VEC(MacroOption) macros;
    VEC(IncludeFolder) include_folders; // sorted by kind; may hold duplicates and folders that do not exist
    StringList embed_folders;           // --embed-dir
    StringList forced_includes;         // -include
    StringList macro_includes;          // -imacros
    bool no_standard_includes;          // -nostdinc: <stdc-predef.h> is not read
    bool no_system_macros;              // -undef
    bool preprocessed;                  // a .i file: only line markers and pragmas are directives
    bool is_script;                     // a first line that starts with #! is skipped
    bool missing_headers_are_generated; // -MG
    int pic_level;                      // the value of __PIC__: 1 for -fpic and -fpie, 2 for -fPIC and -fPIE
    PrefixMap macro_prefixes;           // for __FILE__ and __builtin_FILE

    // Code
    FeatureSet features; // -march= and -mFEATURE
    CodeModel code_model;
    uint8_t visibility; // STV_ value for definitions
    bool common;        // -fcommon
    bool function_sections, data_sections;
    bool unwind_tables;
    PrefixMap debug_prefixes; // for the paths in debugging information

    ThreadBudget *threads;
} COptions;
