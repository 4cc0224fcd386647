// c/pp/state.h: what the preprocessor's files share.
//
// Tokens are read from a stack of contexts. The lowest is a batch from the lexer, which never spans a directive;
// the others are macro expansions, or barriers: stretches of tokens that are expanded on their own.
// Buffers belong to a depth of nesting and are reused, so an expansion allocates nothing.
#pragma once

#include "c/pp/headers.h"
#include "c/pp/lexer.h"

// Those that steer conditional inclusion come first.
// clang-format off
#define DIRECTIVES(X)                                                                                           \
    X(IF, "if") X(IFDEF, "ifdef") X(IFNDEF, "ifndef") X(ELIF, "elif") X(ELIFDEF, "elifdef")                     \
    X(ELIFNDEF, "elifndef") X(ELSE, "else") X(ENDIF, "endif") X(DEFINE, "define") X(UNDEF, "undef")             \
    X(INCLUDE, "include") X(INCLUDE_NEXT, "include_next") X(IMPORT, "import") X(LINE, "line") X(ERROR, "error") \
    X(WARNING, "warning") X(PRAGMA, "pragma") X(IDENT, "ident") X(SCCS, "sccs") X(ASSERT, "assert")             \
    X(UNASSERT, "unassert") X(EMBED, "embed")
// clang-format on

// These are interned first, so that each one's id is its constant.
#define KNOWN_NAMES(X) \
    DIRECTIVES(X)      \
    X(DEFINED, "defined") X(VA_ARGS, "__VA_ARGS__") X(VA_OPT, "__VA_OPT__") X(TRUE, "true") X(FALSE, "false")

#define AS_NAME_ENUM(id, text) NAME_##id,
typedef enum { NAME_NONE, KNOWN_NAMES(AS_NAME_ENUM) } KnownName;
#undef AS_NAME_ENUM

typedef enum {
    MACRO_OBJECT,
    MACRO_PASTING_OBJECT, // has `##`, so its body cannot be read in place
    MACRO_FUNCTION,
    MACRO_UNREAD, // predefined or from a system header, and still only text
    MACRO_BUILTIN,
    MACRO_POISONED,
} MacroKind;

// A definition never changes once it is read, so it outlives an #undef while it is being expanded.
typedef struct {
    uint8_t kind;
    bool is_variadic;
    bool is_disabled; // its expansion is being rescanned
    uint8_t builtin;
    uint32_t parameter_count;
    SrcLoc loc;          // of its name
    uint32_t size;       // how many locations its definition spans; while unread, an index in `unread_texts`
    uint32_t body_count; // in `tokens`, where the parameters follow the body
    PpToken tokens[];
} Macro;

typedef struct {
    const PpToken *next, *end;
    uint64_t shift;     // moves a token's location into the expansion
    Macro *macro;       // NULL in the batch and in a barrier
    bool ends_in_space; // after an argument that was empty; only `#` can tell
    TokenList buffer;
} Context;

typedef struct {
    TokenSpan raw;
    uint32_t expanded_start, expanded_count; // in the call's `expanded`
    enum { ARGUMENT_PLAIN, ARGUMENT_MAY_EXPAND, ARGUMENT_EXPANDED } state;
    bool ends_in_space; // once expanded
} Argument;

// The invocation of a function-like macro.
typedef struct Call Call;
struct Call {
    Call *outer, *inner;
    uint32_t depth;
    const Macro *macro;
    uint64_t shift;
    bool omits_variadic; // not even an empty argument was given for `...`
    VEC(Argument) arguments;
    TokenList gathered; // the arguments, unless they could stay where they were
    TokenList expanded, result;
};

typedef struct {
    SrcLoc loc;
    KnownName directive; // the latest of the chain
    bool is_taken;       // some group of the chain was
    Name guard;          // set if this chain may be the file's include guard
} Conditional;

// A file being read.
typedef struct {
    Header *header; // NULL for the command line, which includes what -include names
    const char *presumed_path;
    uint32_t next_folder;
    uint32_t outer_conditionals;
    bool is_pristine;   // nothing but comments was seen
    Name guard;         // of the conditional that holds all that was seen
    LexInput suspended; // while it includes another
} OpenFile;

typedef struct {
    Name name;
    Macro *macro;
} PushedMacro;

// It stays after an #undef, since tokens with that name may still be painted.
enum { WAS_MACRO = 0x80 };
static_assert((int)TOKEN_KIND_COUNT <= WAS_MACRO, "a role holds both");

typedef struct Printer Printer;

struct Preprocessor {
    Context *context; // the top of `contexts`
    Context *contexts, *contexts_end;
    Call *call;       // the innermost, or one of depth 0 that is not used
    int64_t budget;   // what the outermost invocation may still spend
    SrcLoc outermost; // where that is

    // By name. A role is what turns an identifier's kind into a keyword's when added, or 0, with perhaps WAS_MACRO.
    uint8_t *roles;
    Macro **macros;
    uint16_t *parameter_numbers;
    uint32_t name_capacity;

    Lexer lexer;
    LexStop stop;   // what follows the batch
    TokenList line; // of the directive being run
    VEC(OpenFile) files;
    VEC(Conditional) conditionals;
    Headers headers;
    Header *main_file;
    const char *source_name, *working_folder;
    uint32_t forced_files; // how many were entered before the main file
    bool drops_text;       // of a file that -imacros names

    bool in_directive, has_poison;
    bool keeps_macro_comments;
    bool has_passed_space; // a context that ends in space was popped
    bool is_untraced;      // the source map has run out of locations for expansions
    uint32_t counter;
    unsigned expression_depth;  // of a condition, with those in its __has_embed
    VEC(LexInput) unread_texts; // those that hold a MACRO_UNREAD
    TokenList unread_line;
    VEC(PushedMacro) pushed_macros;
    FeatureSet target; // as the pragmas have left it
    VEC(FeatureSet) pushed_targets;
    StringList assertions;
    StringList marked_paths; // of the files that line markers say are including this one
    TokenList parameters;    // of the macro being defined
    TokenList passed;        // of the pragma being run
    Bytes text;              // scratch
    int64_t start_time;      // -1 until it is asked for

    Printer *printer; // NULL unless the result is text
    const COptions *options;
    const PpFeatures *features;
    Names *names;
    SourceMap *sources;
    Diags *diags;
    Arena arena;
};

static inline Str pp_spelling(const Preprocessor *pp, PpToken token) {
    const NameEntry *entry = name_entry(pp->names, (Name){token.name});
    return (Str){entry->text, entry->length};
}

static inline bool pp_is_plain_string(const Preprocessor *pp, PpToken token) {
    return token.kind == TOKEN_STRING && pp_spelling(pp, token).data[0] == '"';
}

static inline Str pp_without_delimiters(Str name) {
    return (Str){name.data + 1, name.length - 2};
}

static inline Str pp_without_underscores(Str name) {
    bool has_them = name.length > 4 && str_starts_with(name, STR("__")) && str_ends_with(name, STR("__"));
    return has_them ? (Str){name.data + 2, name.length - 4} : name;
}

static inline OpenFile *pp_file(const Preprocessor *pp) {
    return &VEC_LAST(&pp->files);
}

// pp.c

// Large sources have a new name in about so many bytes.
enum { BYTES_PER_NAME = 160 };

void pp_grow_name_tables(Preprocessor *pp);
// Due after anything that may intern a name.
static inline void pp_cover_names(Preprocessor *pp) {
    if (UNLIKELY(pp->names->count >= pp->name_capacity))
        pp_grow_name_tables(pp);
}
PpToken pp_make_token(Preprocessor *pp, unsigned kind, Str spelling, SrcLoc loc);
PpToken pp_number_token(Preprocessor *pp, uint32_t value, SrcLoc loc);
// Appends their spellings to `text`, with a space where there was one between them.
void pp_append_spellings(Preprocessor *pp, Bytes *text, TokenSpan tokens);
// Appends a string literal with that value.
void pp_append_quoted(Preprocessor *pp, Bytes *text, const char *value);
// A token for a message: its spelling in quotes, or the end of the line.
const char *pp_describe(Preprocessor *pp, PpToken token);

// files.c

// How far a reader may go for the next batch.
typedef enum { REACH_TEXT, REACH_FILE, REACH_UNIT } Reach;

// Fills the lowest context. False if there are no more tokens within reach.
bool pp_refill(Preprocessor *pp, Reach reach);
void pp_open_command_line(Preprocessor *pp);
void pp_include(Preprocessor *pp, PpToken directive);
// Reads a header's name, with its delimiters, from the expanded tokens.
// If it `may_be_written` there as <name>, what is between the brackets is no macro, even if it is `linux`.
bool pp_read_header_name(Preprocessor *pp, bool may_be_written, Str *name, SrcLoc *loc);
// Does pp_begin_line on the rest of a directive, and reads the name that it starts with.
bool pp_begin_header_line(Preprocessor *pp, Str *name, SrcLoc *loc);
FoundHeader pp_find_header(Preprocessor *pp, Str name, SrcLoc loc, bool is_next);
// Has the lexer read a padded copy of `text`, under a `label` or with no locations. Returns what it was reading.
LexInput pp_lex_aside(Preprocessor *pp, Str text, const char *label);
// Changes how the rest of the file presents itself. `flag` is that of a line marker.
void pp_presume(Preprocessor *pp, Presumed presumed, int flag);

// directive.c

// The lexer is past the `#`.
void pp_run_directive(Preprocessor *pp);
// Lexes the rest of the directive into `line`. A TOKEN_END follows its tokens.
const PpToken *pp_lex_line(Preprocessor *pp);
// The same for a line that need not be C: an apostrophe may stand alone there.
const PpToken *pp_lex_prose(Preprocessor *pp);
// Passes the end of the line, where nothing more should be.
void pp_finish_directive(Preprocessor *pp, PpToken directive);
// With escapes replaced, and a NUL at its end.
const char *pp_string_value(Preprocessor *pp, PpToken string);
void pp_expect_end(Preprocessor *pp, PpToken token, PpToken directive);
// Reports `token` unless it can be the name of a macro.
bool pp_check_macro_name(Preprocessor *pp, PpToken token, PpToken directive);

// conditional.c

bool pp_is_conditional(const Preprocessor *pp, PpToken directive);
void pp_run_conditional(Preprocessor *pp, PpToken directive, bool is_first_in_file);
// Reports those that the file leaves open.
void pp_close_conditionals(Preprocessor *pp);

// evaluate.c

// The truth of the expression in `line`.
bool pp_evaluate(Preprocessor *pp, PpToken directive);
// Reads the operand of a `parameter` of #embed, and its closing parenthesis. False after an error.
bool pp_evaluate_count(Preprocessor *pp, const char *parameter, uint64_t *count);

// embed.c

// The resource's tokens become the batch.
void pp_embed(Preprocessor *pp, PpToken directive);
// Reads the operands of __has_embed, and their closing parenthesis.
uint32_t pp_has_embed(Preprocessor *pp);

// assertions.c

void pp_run_assertion(Preprocessor *pp, PpToken directive);
// Reads what follows a `#` in a condition.
bool pp_test_assertion(Preprocessor *pp);

// define.c

void pp_define(Preprocessor *pp, PpToken directive);
void pp_undefine(Preprocessor *pp, PpToken directive);
// `line` starts with the macro's name. NULL after an error.
Macro *pp_read_definition(Preprocessor *pp, const TokenList *line);
// Defines the macro whose line in `text` starts with `name`, but leaves the reading of that line until it is needed.
void pp_define_unread(Preprocessor *pp, const LexInput *text, PpToken name);
// Replaces a MACRO_UNREAD with its definition.
Macro *pp_read_macro(Preprocessor *pp, uint32_t name);

static inline void pp_set_macro(Preprocessor *pp, uint32_t name, Macro *macro) {
    pp->macros[name] = macro;
    pp->roles[name] |= WAS_MACRO;
}

static inline bool pp_is_defined(const Preprocessor *pp, uint32_t name) {
    return pp->macros[name] && pp->macros[name]->kind != MACRO_POISONED;
}

static inline bool pp_is_poisoned(const Preprocessor *pp, uint32_t name) {
    return pp->macros[name] && pp->macros[name]->kind == MACRO_POISONED;
}

// predefined.c

void pp_predefine(Preprocessor *pp);

// builtin_macros.c

void pp_define_builtins(Preprocessor *pp);
// As pp_expand.
bool pp_expand_builtin(Preprocessor *pp, Macro *macro, PpToken *token);

// expand.c

// Pops what is exhausted. False if there is no token before a barrier's end, or within reach.
static inline bool pp_find_token(Preprocessor *pp, Reach reach) {
    for (Context *context = pp->context; context->next == context->end; context = --pp->context) {
        if (!context->macro)
            return context == pp->contexts && pp_refill(pp, reach);
        context->macro->is_disabled = false;
        pp->has_passed_space |= context->ends_in_space;
    }
    return true;
}

// These two give TOKEN_END at the end of a barrier or of the file.
PpToken pp_next_raw(Preprocessor *pp);
PpToken pp_next(Preprocessor *pp);
// `token` was just read, and names a macro. True if its replacement was pushed; else `token` is what to use.
bool pp_expand(Preprocessor *pp, PpToken *token);
// Makes `tokens` the next to be read.
void pp_push(Preprocessor *pp, Macro *macro, TokenSpan tokens);
// Pushes a barrier of the tokens of `line` from `first` on, which pp_end_line pops.
void pp_begin_line(Preprocessor *pp, const PpToken *first);
void pp_end_line(Preprocessor *pp);
// Whoever enters a call leaves it, by restoring `call` from its `outer`.
Call *pp_enter_call(Preprocessor *pp, const Macro *macro, SrcLoc loc);
COLD void pp_report_poison(Preprocessor *pp, PpToken token);
TokenSpan pp_expand_argument(Preprocessor *pp, Call *call, Argument *argument);
COLD _Noreturn void pp_refuse_expansion(Preprocessor *pp);

static inline void pp_spend(Preprocessor *pp, size_t cost) {
    pp->budget -= (int64_t)cost;
    if (UNLIKELY(pp->budget < 0))
        pp_refuse_expansion(pp);
}

static inline PpToken context_take(Context *context) {
    return (PpToken){.bits = context->next++->bits + context->shift};
}

// substitute.c

// Fills the call's `result`. True if space follows it.
bool pp_substitute(Preprocessor *pp, Call *call);

// pragma.c

// What the parser must see of it becomes the batch.
void pp_run_pragma_directive(Preprocessor *pp, PpToken directive);
// As pp_expand, for `_Pragma`.
bool pp_expand_pragma_operator(Preprocessor *pp, Macro *macro, PpToken name);

// target.c

// Lines like those of predefined.c.
const char *pp_target_macros(Preprocessor *pp);
// For the parser, it changes `line` into `features NUMBER`.
void pp_run_target_pragma(Preprocessor *pp, const char *name, const PpToken *operands, SrcLoc loc);

// text.c: these need a printer.

// Says where the lexer is now. `flag` is 1 on entering a file, 2 on returning to one, else 0.
void print_line_marker(Printer *printer, int flag);
// Ends the lines before a directive that includes a file.
void print_before_include(Printer *printer, SrcLoc loc);
// Shows the directive, if that was asked for.
void print_include(Printer *printer, PpToken directive, Str name);
// Shows, if that was asked for, that `name` was defined or undefined.
void print_macro_change(Printer *printer, PpToken name);
// Names a file that #embed reads, with the markers of an empty header. That is how ccache learns to watch it.
void print_resource(Printer *printer, const char *path, SrcLoc loc);
void print_unknown_directive(Printer *printer, PpToken directive, TokenSpan rest);
void print_pragma(Printer *printer, TokenSpan tokens);
void print_ident(Printer *printer, PpToken string);
