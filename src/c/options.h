// c/options.h: what the command line says about one translation unit.
#pragma once

#include <elf.h>

#include "as/assembler.h"
#include "base/prefix_map.h"
#include "base/threads.h"
#include "base/vec.h"
#include "ir/hardening.h"
#include "obj/code_model.h"
#include "opt/program.h"
#include "x64/processors.h"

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
    bool const_strings; // -Wwrite-strings
    bool short_wchar;
    bool is_assembly;     // a .S file: `$` is no letter, and what is not C is passed on
    bool no_gnu_keywords; // -fno-asm: `asm`, `typeof` and before C99 `inline` are plain names
} CDialect;

// What the optimizer may take a program never to do.
typedef struct {
    bool no_type_punning, no_signed_overflow;
} Assumptions;

// What -ffast-math and its parts allow.
typedef struct {
    bool finite_only, no_errno, no_signed_zeros, no_traps, reciprocal, associative, limited_complex;
    bool breaks_ieee, is_fast; // any that matters to IEC 60559; all of them
} MathLiberties;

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

// Stands for PREFIX/lib/lathe in the paths of files that the program holds within itself.
#define CARRIED_FOLDER "<lathe>"

typedef struct {
    CDialect dialect;
    MathLiberties math;
    bool signaling_nans;
    bool no_builtins;             // the C library's functions mean nothing special, but as __builtin_NAME
    StringList disabled_builtins; // the same for single ones

    // Preprocessing
    Str source;                            // if it has data, it is read in the place of the main file
    Str (*carried_file)(const char *path); // reads below CARRIED_FOLDER; may be NULL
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
    void (*on_include)(const char *path, unsigned depth); // -H; may be NULL
    PrefixMap macro_prefixes;                             // for __FILE__ and __builtin_FILE

    // Code
    const Processor *processor, *tuning; // NULL for none in particular
    FeatureSet features;                 // -march= and -mFEATURE
    CodeModel code_model;
    uint8_t visibility; // STV_ value for definitions
    bool common;        // -fcommon
    bool function_sections, data_sections;
    bool unwind_tables;
    Hardening hardening;
    bool protects_marked_functions; // some -fstack-protector option is on
    uint8_t control_flow_features;  // GNU_PROPERTY_X86_FEATURE_1_ bits
    bool exceptions;                // cleanups run when the stack is unwound
    bool clears_locals;
    bool instruments_functions;
    OptOptions optimizer;
    Assumptions assumptions;
    bool no_inlining;      // but for always_inline
    bool no_interposition; // a definition that overrides one of these does the same
    bool optimizes;        // -O1 and up, but not -Og
    uint8_t debug_level;   // of -g: 1 for lines and functions, 2 for variables and types too
    uint8_t dwarf_version;
    PrefixMap debug_prefixes;   // for the paths in debugging information
    AssemblerOptions assembler; // for inline assembly

    ThreadBudget *threads;
} COptions;

static inline bool options_use_optimizer(const COptions *options) {
    return options->optimizer.level;
}

static inline bool options_allow_builtin(const COptions *options, Str name) {
    VEC_EACH(disabled, &options->disabled_builtins)
        if (str_equal(name, str_from(*disabled)))
            return false;
    return !options->no_builtins;
}
