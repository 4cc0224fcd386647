// base/warnings.h: every warning that Lathe can give, under gcc's name for it.
#pragma once

// What turns a warning on, when no option names it.
typedef enum { WARNS_BY_DEFAULT, WARNS_WITH_ALL, WARNS_WITH_EXTRA, WARNS_WITH_PEDANTIC, WARNS_ON_REQUEST } WarningGroup;

// A NULL name means that only -w and -Werror affect it.
#define WARNINGS(X)                                                               \
    X(UNNAMED, NULL, WARNS_BY_DEFAULT)                                            \
    X(ATTRIBUTE_WARNING, "attribute-warning", WARNS_BY_DEFAULT)                   \
    X(ATTRIBUTES, "attributes", WARNS_BY_DEFAULT)                                 \
    X(BUILTIN_MACRO_REDEFINED, "builtin-macro-redefined", WARNS_BY_DEFAULT)       \
    X(CPP, "cpp", WARNS_BY_DEFAULT)                                               \
    X(DEPRECATED, "deprecated", WARNS_BY_DEFAULT)                                 \
    X(DEPRECATED_DECLARATIONS, "deprecated-declarations", WARNS_BY_DEFAULT)       \
    X(DISCARDED_QUALIFIERS, "discarded-qualifiers", WARNS_BY_DEFAULT)             \
    X(DIV_BY_ZERO, "div-by-zero", WARNS_BY_DEFAULT)                               \
    X(ENDIF_LABELS, "endif-labels", WARNS_BY_DEFAULT)                             \
    X(IMPLICIT_FUNCTION, "implicit-function-declaration", WARNS_BY_DEFAULT)       \
    X(IMPLICIT_INT, "implicit-int", WARNS_BY_DEFAULT)                             \
    X(INCOMPATIBLE_POINTER_TYPES, "incompatible-pointer-types", WARNS_BY_DEFAULT) \
    X(INT_CONVERSION, "int-conversion", WARNS_BY_DEFAULT)                         \
    X(MULTICHAR, "multichar", WARNS_BY_DEFAULT)                                   \
    X(OVERFLOW, "overflow", WARNS_BY_DEFAULT)                                     \
    X(PEDANTIC, "pedantic", WARNS_WITH_PEDANTIC)                                  \
    X(POINTER_SIGN, "pointer-sign", WARNS_WITH_ALL)                               \
    X(PRAGMAS, "pragmas", WARNS_BY_DEFAULT)                                       \
    X(RETURN_TYPE, "return-type", WARNS_BY_DEFAULT)                               \
    X(UNDEF, "undef", WARNS_ON_REQUEST)

#define AS_WARNING_ENUM(id, ...) WARN_##id,
typedef enum { WARNINGS(AS_WARNING_ENUM) WARNING_COUNT } Warning;
#undef AS_WARNING_ENUM

typedef struct {
    const char *name;
    WarningGroup group;
} WarningInfo;

extern const WarningInfo warning_info[WARNING_COUNT];
