// c/pp/pp.h: translation phases 1 to 4, from a file to tokens or to text.
//
// The preprocessor asks nothing of the parser, so it can run ahead of it on another thread. It allocates from
// the pool that it was made with, reports to that pool's diagnostics, and is the only writer of its names
// and its source map.
#pragma once

#include "base/output.h"
#include "c/options.h"
#include "c/token.h"

typedef struct Preprocessor Preprocessor;

// What the rest of the compiler supports. These are pure functions of a spelling.
typedef struct {
    bool (*has_builtin)(Str name);
    bool (*has_attribute)(Str name); // the name has no underscores around it
    bool has_bracket_attributes;     // [[deprecated]] and [[gnu::packed]]
} PpFeatures;

// Opens `path`, which is "-" for standard input. Sets the `sources` of the pool's diagnostics.
Preprocessor *pp_new(Pool *pool, const COptions *options, const PpFeatures *features, const char *path);
const Names *pp_names(const Preprocessor *pp);
// The source's name, and the folder that the compiler runs in. Preprocessed text says both in its first lines.
const char *pp_source_name(const Preprocessor *pp);
const char *pp_working_folder(const Preprocessor *pp); // NULL unless -g is given
// The size in bytes of the file that was opened.
size_t pp_main_file_size(const Preprocessor *pp);

// Fills `tokens` with at least one and at most `capacity` tokens, and returns how many. The last batch ends in
// TOKEN_END. Of the pragmas, it passes on `pack`, `weak`, `redefine_extname`, `GCC visibility`, and those that would
// change the meaning of a program if they were dropped.
size_t pp_read(Preprocessor *pp, Token *tokens, size_t capacity);

typedef struct {
    bool no_working_folder;   // -fno-working-directory
    bool no_line_markers;     // -P
    bool only_macros;         // -dM
    bool with_macros;         // -dD
    bool with_macro_names;    // -dN
    bool with_includes;       // -dI
    bool keep_comments;       // -C
    bool keep_macro_comments; // -CC
} PpTextOptions;

// Preprocesses the whole input as -E does. With no `output`, the text is dropped.
void pp_write_text(Preprocessor *pp, const PpTextOptions *options, Output *output);
// The same text in the pool, padded as file_read pads a file.
Str pp_text(Preprocessor *pp);

typedef struct {
    const char *path;
    bool is_system;
} Dependency;

typedef VEC(Dependency) Dependencies;

// Each file that was read, once, in the order of first reading; the main file comes first.
const Dependencies *pp_dependencies(const Preprocessor *pp);
