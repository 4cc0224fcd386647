// base/warnings.h: every warning that Lathe can give, under gcc's name for it, and how severe each is where.
#pragma once

#include "base/core.h"

// What turns a warning on, when no option names it. A group is a warning too, which comes before its members.
typedef enum { ON_BY_DEFAULT, ON_BY_NAME, ON_WITH_EITHER, ON_WITH_BOTH } WarningRule;

#define WARNS_BY_DEFAULT ON_BY_DEFAULT, 0, 0
#define WARNS_ON_REQUEST ON_BY_NAME, 0, 0
#define WARNS_WITH(group) WARNS_WITH_EITHER(group, group)
#define WARNS_WITH_EITHER(first, second) ON_WITH_EITHER, WARN_##first, WARN_##second
#define WARNS_WITH_BOTH(first, second) ON_WITH_BOTH, WARN_##first, WARN_##second

// A NULL name means that only -w and -Werror affect it. Two rows may share a name.
#define WARNINGS(X)                                                                         \
    X(UNNAMED, NULL, WARNS_BY_DEFAULT)                                                      \
    X(ALL, "all", WARNS_ON_REQUEST)                                                         \
    X(EXTRA, "extra", WARNS_ON_REQUEST)                                                     \
    X(PEDANTIC, "pedantic", WARNS_ON_REQUEST)                                               \
    X(FORMAT_2, "format=2", WARNS_ON_REQUEST)                                               \
    X(FORMAT, "format", WARNS_WITH_EITHER(ALL, FORMAT_2))                                   \
    X(IMPLICIT, "implicit", WARNS_WITH(ALL))                                                \
    X(UNUSED, "unused", WARNS_WITH(ALL))                                                    \
    X(ARRAY_BOUNDS, "array-bounds", WARNS_WITH(ALL))                                        \
    X(ATTRIBUTE_WARNING, "attribute-warning", WARNS_BY_DEFAULT)                             \
    X(ATTRIBUTES, "attributes", WARNS_BY_DEFAULT)                                           \
    X(BUILTIN_MACRO_REDEFINED, "builtin-macro-redefined", WARNS_BY_DEFAULT)                 \
    X(C11_IN_C99, "c99-c11-compat", WARNS_WITH(PEDANTIC))                                   \
    X(C23_IN_C11, "c11-c2x-compat", WARNS_WITH(PEDANTIC))                                   \
    X(C99_IN_C89, "c90-c99-compat", WARNS_WITH(PEDANTIC))                                   \
    X(CAST_QUAL, "cast-qual", WARNS_ON_REQUEST)                                             \
    X(CHAR_SUBSCRIPTS, "char-subscripts", WARNS_WITH(ALL))                                  \
    X(CPP, "cpp", WARNS_BY_DEFAULT)                                                         \
    X(DECLARATION_AFTER_STATEMENT, "declaration-after-statement", WARNS_WITH(C99_IN_C89))   \
    X(DEPRECATED, "deprecated", WARNS_BY_DEFAULT)                                           \
    X(DEPRECATED_DECLARATIONS, "deprecated-declarations", WARNS_BY_DEFAULT)                 \
    X(DISCARDED_QUALIFIERS, "discarded-qualifiers", WARNS_BY_DEFAULT)                       \
    X(DIV_BY_ZERO, "div-by-zero", WARNS_BY_DEFAULT)                                         \
    X(EMPTY_BODY, "empty-body", WARNS_WITH(EXTRA))                                          \
    X(ENDIF_LABELS, "endif-labels", WARNS_BY_DEFAULT)                                       \
    X(FLOAT_EQUAL, "float-equal", WARNS_ON_REQUEST)                                         \
    X(FORMAT_CONTAINS_NUL, "format-contains-nul", WARNS_WITH(FORMAT))                       \
    X(FORMAT_EXTRA_ARGS, "format-extra-args", WARNS_WITH(FORMAT))                           \
    X(FORMAT_NONLITERAL, "format-nonliteral", WARNS_WITH(FORMAT_2))                         \
    X(FORMAT_OVERFLOW, "format-overflow", WARNS_WITH(FORMAT))                               \
    X(FORMAT_SECURITY, "format-security", WARNS_WITH(FORMAT_2))                             \
    X(FORMAT_ZERO_LENGTH, "format-zero-length", WARNS_WITH(FORMAT))                         \
    X(IMPLICIT_FALLTHROUGH, "implicit-fallthrough", WARNS_WITH(EXTRA))                      \
    X(IMPLICIT_FUNCTION, "implicit-function-declaration", WARNS_WITH(IMPLICIT))             \
    X(IMPLICIT_INT, "implicit-int", WARNS_WITH(IMPLICIT))                                   \
    X(INCOMPATIBLE_POINTER_TYPES, "incompatible-pointer-types", WARNS_BY_DEFAULT)           \
    X(INT_CONVERSION, "int-conversion", WARNS_BY_DEFAULT)                                   \
    X(INT_TO_POINTER_CAST, "int-to-pointer-cast", WARNS_BY_DEFAULT)                         \
    X(LONG_LONG, "long-long", WARNS_WITH(C99_IN_C89))                                       \
    X(MISSING_DECLARATIONS, "missing-declarations", WARNS_ON_REQUEST)                       \
    X(MISSING_PARAMETER_TYPE, "missing-parameter-type", WARNS_WITH(EXTRA))                  \
    X(MISSING_PROTOTYPES, "missing-prototypes", WARNS_ON_REQUEST)                           \
    X(MISSING_RETURN, "return-type", WARNS_WITH(ALL))                                       \
    X(MULTICHAR, "multichar", WARNS_BY_DEFAULT)                                             \
    X(NESTED_EXTERNS, "nested-externs", WARNS_ON_REQUEST)                                   \
    X(NONNULL, "nonnull", WARNS_WITH_EITHER(ALL, FORMAT))                                   \
    X(OLD_STYLE_CALL, "old-style-call", WARNS_WITH(ALL))                                    \
    X(OLD_STYLE_DEFINITION, "old-style-definition", WARNS_ON_REQUEST)                       \
    X(OVERFLOW, "overflow", WARNS_BY_DEFAULT)                                               \
    X(PARENTHESES, "parentheses", WARNS_WITH(ALL))                                          \
    X(POINTER_ARITH, "pointer-arith", WARNS_WITH(PEDANTIC))                                 \
    X(POINTER_SIGN, "pointer-sign", WARNS_WITH_EITHER(ALL, PEDANTIC))                       \
    X(POINTER_TO_INT_CAST, "pointer-to-int-cast", WARNS_BY_DEFAULT)                         \
    X(PRAGMAS, "pragmas", WARNS_BY_DEFAULT)                                                 \
    X(RETURN_LOCAL_ADDR, "return-local-addr", WARNS_BY_DEFAULT)                             \
    X(RETURN_TYPE, "return-type", WARNS_BY_DEFAULT)                                         \
    X(SHADOW, "shadow", WARNS_ON_REQUEST)                                                   \
    X(SHADOW_LOCAL, "shadow=local", WARNS_ON_REQUEST)                                       \
    X(SHIFT_COUNT_NEGATIVE, "shift-count-negative", WARNS_BY_DEFAULT)                       \
    X(SHIFT_COUNT_OVERFLOW, "shift-count-overflow", WARNS_BY_DEFAULT)                       \
    X(SIGN_COMPARE, "sign-compare", WARNS_WITH(EXTRA))                                      \
    X(SIZEOF_POINTER_MEMACCESS, "sizeof-pointer-memaccess", WARNS_WITH(ALL))                \
    X(STRICT_PROTOTYPES, "strict-prototypes", WARNS_ON_REQUEST)                             \
    X(STRINGOP_OVERFLOW, "stringop-overflow", WARNS_BY_DEFAULT)                             \
    X(STRINGOP_OVERREAD, "stringop-overread", WARNS_BY_DEFAULT)                             \
    X(SWITCH, "switch", WARNS_WITH(ALL))                                                    \
    X(SWITCH_DEFAULT, "switch-default", WARNS_ON_REQUEST)                                   \
    X(SWITCH_ENUM, "switch-enum", WARNS_ON_REQUEST)                                         \
    X(TRAMPOLINES, "trampolines", WARNS_ON_REQUEST)                                         \
    X(UNDEF, "undef", WARNS_ON_REQUEST)                                                     \
    X(UNINITIALIZED, "uninitialized", WARNS_WITH_EITHER(ALL, EXTRA))                        \
    X(MAYBE_UNINITIALIZED, "maybe-uninitialized", WARNS_WITH(UNINITIALIZED))                \
    X(UNKNOWN_PRAGMAS, "unknown-pragmas", WARNS_WITH(ALL))                                  \
    X(UNUSED_BUT_SET_PARAMETER, "unused-but-set-parameter", WARNS_WITH_BOTH(UNUSED, EXTRA)) \
    X(UNUSED_BUT_SET_VARIABLE, "unused-but-set-variable", WARNS_WITH(UNUSED))               \
    X(UNUSED_FUNCTION, "unused-function", WARNS_WITH(UNUSED))                               \
    X(UNUSED_LABEL, "unused-label", WARNS_WITH(UNUSED))                                     \
    X(UNUSED_LOCAL_TYPEDEFS, "unused-local-typedefs", WARNS_WITH(UNUSED))                   \
    X(UNUSED_PARAMETER, "unused-parameter", WARNS_WITH_BOTH(UNUSED, EXTRA))                 \
    X(UNUSED_RESULT, "unused-result", WARNS_BY_DEFAULT)                                     \
    X(UNUSED_VALUE, "unused-value", WARNS_WITH(UNUSED))                                     \
    X(UNUSED_VARIABLE, "unused-variable", WARNS_WITH(UNUSED))                               \
    X(UNUSED_CONST_VARIABLE, "unused-const-variable", WARNS_WITH(UNUSED_VARIABLE))          \
    X(VLA, "vla", WARNS_WITH(C99_IN_C89))                                                   \
    X(WRITE_STRINGS, "write-strings", WARNS_ON_REQUEST)

#define AS_WARNING_ENUM(id, ...) WARN_##id,
typedef enum { WARNINGS(AS_WARNING_ENUM) WARNING_COUNT } Warning;
#undef AS_WARNING_ENUM

typedef struct {
    const char *name;
    uint8_t rule;          // a WarningRule
    uint8_t first, second; // its groups
} WarningInfo;

extern const WarningInfo warning_info[WARNING_COUNT];

typedef Uint128 WarningSet;
static_assert(WARNING_COUNT <= 128, "a set has a bit for each");

static inline WarningSet warning_bit(Warning warning) {
    return (WarningSet)1 << warning;
}

// `name` is what follows "-W", and may end in a level, as `array-bounds=2` does.
WarningSet warnings_named(Str name);
// The rule of a warning depends on the standard: C89 allows what is implicit, and lacks what C99 added.
WarningRule warning_rule(Warning warning, bool before_c99);

typedef enum { SEVERITY_IGNORED, SEVERITY_HELP, SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

// What the command line asks for.
typedef struct {
    uint8_t severity[WARNING_COUNT]; // with all options taken into account
    bool silent;                     // -w, which no pragma undoes
    bool before_c99;
    bool system_headers;            // warn there too
    bool pedantic_errors;           // what diag_constraint reports is an error,
    WarningSet never_errors;        // but for those of -Wno-error=
    bool any_comment_falls_through; // -Wimplicit-fallthrough=1
    bool stops_at_first_error;      // -Wfatal-errors
    uint32_t most_errors;           // -fmax-errors=, or 0
} WarningLevels;

WarningLevels warning_default_levels(void);
