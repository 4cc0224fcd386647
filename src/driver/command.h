// driver/command.h: what a gcc command line asks for.
#pragma once

#include "c/pp/pp.h"
#include "driver/as_command.h"

typedef enum { TOOL_CC, TOOL_CPP, TOOL_RUN } DriverTool;

// Where the work stops. Of several that are asked for, the one that stops soonest counts, which is the last here.
typedef enum {
    GOAL_PROGRAM,
    GOAL_OBJECT,
    GOAL_ASSEMBLY,
    GOAL_IR_TEXT,
    GOAL_CHECK,
    GOAL_PREPROCESSED,
    GOAL_MAKE_RULE
} Goal;

typedef enum {
    INPUT_C,
    INPUT_PREPROCESSED,
    INPUT_ASSEMBLY,
    INPUT_ASSEMBLY_WITH_CPP,
    INPUT_HEADER,
    INPUT_LINKER_FILE,
    INPUT_LINKER_WORD, // -l and -Wl, whose place among the files matters
} InputKind;

typedef struct {
    InputKind kind;
    const char *text; // a path, or a word for the linker
    Str object;       // what a source was compiled to, when it is to be linked
} Input;

static inline bool input_is_source(const Input *input) {
    return input->kind <= INPUT_HEADER;
}

typedef struct {
    const char *text;
    bool needs_quoting; // -MQ rather than -MT
} RuleTarget;

// The -M family.
typedef struct {
    bool wanted;
    bool skips_system_headers;
    bool phony_headers;
    bool ignores_output; // -Wp,-MD: gcc's preprocessor, to which that goes, never sees -o
    const char *path;
    VEC(RuleTarget) targets;
} RuleOptions;

typedef struct {
    bool shared, is_static, static_pie, no_pie, relocatable;
    bool no_start_files, no_default_libraries, no_libc;
    bool static_libgcc, shared_libgcc, pthread;
    const char *other_linker; // the program that -fuse-ld= or --ld-path= names
    StringList folders;       // -L
    StringList words;         // those whose place does not matter
} LinkRequest;

typedef enum {
    QUERY_NONE,
    QUERY_HELP,
    QUERY_VERSION,
    QUERY_MAJOR_VERSION,
    QUERY_FULL_VERSION,
    QUERY_MACHINE,
    QUERY_SEARCH_FOLDERS,
    QUERY_FILE,
    QUERY_LIBGCC,
    QUERY_PROGRAM,
    QUERY_SYSROOT,
    QUERY_MULTILIBS,
    QUERY_MULTILIB_FOLDER,
    QUERY_MULTILIB_OS_FOLDER,
} Query;

typedef enum { TEMPORARIES_NONE, TEMPORARIES_BY_OUTPUT, TEMPORARIES_HERE } SavedTemporaries;

typedef enum { COLOUR_ON_TERMINAL, COLOUR_ALWAYS, COLOUR_NEVER } ColourChoice;

typedef struct {
    DriverTool tool;
    const char *tool_name;  // heads the diagnostics that have no place
    const char *own_folder; // NULL: it is found from the executable
    Goal goal;
    VEC(Input) inputs;
    const char *output; // NULL: named after the input
    SavedTemporaries saved_temporaries;

    COptions c; // without its include folders, which search_paths.h puts together from these:
    StringList quote_folders, user_folders, system_folders, late_folders;
    StringList prefixes; // -B
    const char *sysroot, *header_sysroot;

    StringList assembler_words; // -Wa
    AsCommand assembler;
    PpTextOptions text;
    RuleOptions rule;
    LinkRequest link;
    WarningLevels warnings;
    ColourChoice colour;
    bool verbose;
    bool only_describes;  // -###
    bool traces_includes; // -H

    Query query; // answered in place of any other work
    const char *query_subject;
    StringList program_arguments; // for `lathe run`
} Command;

// Those of the table of options, in the form of gcc_names.h's lists.
const char *command_option_names(Arena *arena);

// Fills in `command`, whose `tool` and `warnings` are already set. `words` excludes the tool's name.
// Errors go to the diagnostics of the arena's pool.
void command_parse(Arena *arena, Command *command, StringList words);
