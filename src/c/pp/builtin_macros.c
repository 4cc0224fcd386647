// Macros whose replacement is computed: __LINE__, __has_include and their kin.
#include <stdlib.h>
#include <time.h>

#include "base/words.h"
#include "c/pp/state.h"

// clang-format off
#define BUILTIN_MACROS(X)                                                                                         \
    X(FILE, "__FILE__") X(FILE_NAME, "__FILE_NAME__") X(BASE_FILE, "__BASE_FILE__") X(LINE, "__LINE__")           \
    X(INCLUDE_LEVEL, "__INCLUDE_LEVEL__") X(COUNTER, "__COUNTER__") X(DATE, "__DATE__") X(TIME, "__TIME__")       \
    X(TIMESTAMP, "__TIMESTAMP__") X(PRAGMA, "_Pragma") X(HAS_INCLUDE, "__has_include")                            \
    X(HAS_INCLUDE_NEXT, "__has_include_next") X(HAS_BUILTIN, "__has_builtin") X(HAS_ATTRIBUTE, "__has_attribute") \
    X(HAS_C_ATTRIBUTE, "__has_c_attribute") X(HAS_CPP_ATTRIBUTE, "__has_cpp_attribute") X(HAS_EMBED, "__has_embed")
// clang-format on

#define AS_ENUM(id, text) BUILTIN_##id,
typedef enum { BUILTIN_MACROS(AS_ENUM) BUILTIN_COUNT } Builtin;

#define AS_TEXT(id, text) text,
static const char *const builtin_names[BUILTIN_COUNT] = {BUILTIN_MACROS(AS_TEXT)};

void pp_define_builtins(Preprocessor *pp) {
    for (int i = 0; i < BUILTIN_COUNT; i++) {
        Macro *macro = ARENA_NEW(&pp->arena, Macro);
        *macro = (Macro){.kind = MACRO_BUILTIN, .builtin = (uint8_t)i};
        pp_set_macro(pp, pp_make_token(pp, TOKEN_IDENTIFIER, str_from(builtin_names[i]), NO_LOC).name, macro);
    }
}

static PpToken string_token(Preprocessor *pp, const char *value, SrcLoc loc) {
    pp->text.count = 0;
    pp_append_quoted(pp, &pp->text, value);
    return pp_make_token(pp, TOKEN_STRING, bytes_text(&pp->text), loc);
}

static PpToken path_token(Preprocessor *pp, const char *path, SrcLoc loc) {
    return string_token(pp, prefix_map_apply(&pp->arena, &pp->options->macro_prefixes, path), loc);
}

// Time

static struct tm start_time(Preprocessor *pp, SrcLoc loc) {
    const long long end_of_year_9999 = 253402300799;
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    if (pp->start_time < 0) {
        char *end = NULL;
        pp->start_time = epoch ? strtoll(epoch, &end, 10) : time(NULL);
        if (epoch && (end == epoch || *end || pp->start_time < 0 || pp->start_time > end_of_year_9999)) {
            diag_error(pp->diags, loc,
                       "the environment variable SOURCE_DATE_EPOCH must be a whole number from 0 to %lld",
                       end_of_year_9999);
            pp->start_time = 0;
        }
    }
    struct tm parts = {0};
    time_t seconds = pp->start_time;
    (epoch ? gmtime_r : localtime_r)(&seconds, &parts);
    return parts;
}

// Not strftime, whose names of months follow the locale.
static PpToken time_token(Preprocessor *pp, Builtin builtin, SrcLoc loc) {
    struct tm parts = {0};
    time_t modified = pp_file(pp)->header->stamp.modified;
    if (builtin == BUILTIN_TIMESTAMP)
        localtime_r(&modified, &parts);
    else
        parts = start_time(pp, loc);
    const char *day = &"SunMonTueWedThuFriSat"[3L * parts.tm_wday],
               *month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[3L * parts.tm_mon];
    const char *clock = arena_format(&pp->arena, "%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
    int year = parts.tm_year + 1900;
    if (builtin == BUILTIN_DATE)
        return string_token(pp, arena_format(&pp->arena, "%.3s %2d %4d", month, parts.tm_mday, year), loc);
    if (builtin == BUILTIN_TIME)
        return string_token(pp, clock, loc);
    return string_token(pp, arena_format(&pp->arena, "%.3s %.3s %2d %s %d", day, month, parts.tm_mday, clock, year),
                        loc);
}

// Questions

static bool expect_after(Preprocessor *pp, PpToken question, PpToken found, bool is_right, const char *what) {
    if (!is_right)
        diag_error(pp->diags, found.loc, "'%s' needs %s here, found %s", pp_spelling(pp, question).data, what,
                   pp_describe(pp, found));
    return is_right;
}

static bool expect_parenthesis(Preprocessor *pp, PpToken question, PpToken found, TokenKind kind) {
    return expect_after(pp, question, found, found.kind == kind, kind == TOKEN_LEFT_PAREN ? "'('" : "')'");
}

static uint32_t has_file(Preprocessor *pp, PpToken question, Builtin builtin) {
    if (!pp->in_directive)
        diag_error(pp->diags, question.loc, "'%s' may only be used in a preprocessing directive",
                   pp_spelling(pp, question).data);
    if (builtin == BUILTIN_HAS_EMBED)
        return pp_has_embed(pp);
    Str name;
    SrcLoc loc;
    return pp_read_header_name(pp, true, &name, &loc) &&
           expect_parenthesis(pp, question, pp_next(pp), TOKEN_RIGHT_PAREN) &&
           pp_find_header(pp, name, loc, builtin == BUILTIN_HAS_INCLUDE_NEXT).header;
}

// The date of the standard that has it, or 0.
static uint32_t standard_attribute_date(Str name) {
    const char *c23 = "deprecated fallthrough maybe_unused nodiscard noreturn _Noreturn reproducible unsequenced ";
    return word_is_among(c23, name) ? 202311 : 0;
}

static uint32_t has_feature(Preprocessor *pp, PpToken question, Builtin builtin) {
    PpToken name = pp_next(pp), scope = {0};
    if (!expect_after(pp, question, name, is_identifier(name), "an identifier"))
        return 0;
    PpToken next = pp_next(pp);
    if (builtin != BUILTIN_HAS_BUILTIN && next.kind == TOKEN_COLON && (next = pp_next(pp)).kind == TOKEN_COLON) {
        scope = name;
        name = pp_next(pp);
        if (!expect_after(pp, question, name, is_identifier(name), "an identifier"))
            return 0;
        next = pp_next(pp);
    }
    if (!expect_parenthesis(pp, question, next, TOKEN_RIGHT_PAREN))
        return 0;
    if (builtin == BUILTIN_HAS_BUILTIN)
        return pp->features->has_builtin(pp_spelling(pp, name));

    Str attribute = pp_without_underscores(pp_spelling(pp, name));
    bool has_brackets = pp->features->has_bracket_attributes;
    if (scope.name)
        return has_brackets && str_equal(pp_without_underscores(pp_spelling(pp, scope)), STR("gnu")) &&
               pp->features->has_attribute(attribute);
    if (has_brackets && standard_attribute_date(attribute))
        return standard_attribute_date(attribute);
    return builtin != BUILTIN_HAS_C_ATTRIBUTE && pp->features->has_attribute(attribute);
}

static uint32_t answer(Preprocessor *pp, PpToken question, Builtin builtin) {
    pp_enter_call(pp, NULL, question.loc); // an operand may hold another question
    uint32_t value = 0;
    if (expect_parenthesis(pp, question, pp_next(pp), TOKEN_LEFT_PAREN))
        value = builtin == BUILTIN_HAS_INCLUDE || builtin == BUILTIN_HAS_INCLUDE_NEXT || builtin == BUILTIN_HAS_EMBED
                    ? has_file(pp, question, builtin)
                    : has_feature(pp, question, builtin);
    pp->call = pp->call->outer;
    return value;
}

static PpToken builtin_value(Preprocessor *pp, Builtin builtin, PpToken name) {
    const char *path = pp_file(pp)->presumed_path;
    switch (builtin) {
    case BUILTIN_FILE: return path_token(pp, path, name.loc);
    case BUILTIN_FILE_NAME: return string_token(pp, basename(path), name.loc);
    case BUILTIN_BASE_FILE: return path_token(pp, pp->main_file->path, name.loc);
    case BUILTIN_LINE:
        return pp_number_token(pp, source_presumed(pp->sources, pp->is_untraced ? pp->outermost : name.loc).line,
                               name.loc);
    case BUILTIN_INCLUDE_LEVEL: return pp_number_token(pp, pp->files.count - 1, name.loc);
    case BUILTIN_COUNTER: return pp_number_token(pp, pp->counter++, name.loc);
    case BUILTIN_DATE:
    case BUILTIN_TIME:
    case BUILTIN_TIMESTAMP: return time_token(pp, builtin, name.loc);
    default: return pp_number_token(pp, answer(pp, name, builtin), name.loc);
    }
}

bool pp_expand_builtin(Preprocessor *pp, Macro *macro, PpToken *token) {
    if (macro->builtin == BUILTIN_PRAGMA)
        return pp_expand_pragma_operator(pp, macro, *token);
    *token = with_space(builtin_value(pp, macro->builtin, *token), space_of(*token));
    return false;
}
