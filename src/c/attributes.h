// c/attributes.h: GNU attributes, by what they do to a program.
#pragma once

#include "base/source.h"

// Those that change what a program means, or what is said about it.
// clang-format off
#define ATTRIBUTES(X)                                                                                  \
    X(ALIAS, "alias") X(ALIGNED, "aligned") X(ALWAYS_INLINE, "always_inline") X(CLEANUP, "cleanup")    \
    X(COMMON, "common") X(CONSTRUCTOR, "constructor") X(DESTRUCTOR, "destructor")                      \
    X(GNU_INLINE, "gnu_inline") X(IFUNC, "ifunc") X(MODE, "mode") X(NOCOMMON, "nocommon")              \
    X(PACKED, "packed") X(RETAIN, "retain") X(RETURNS_TWICE, "returns_twice") X(SECTION, "section")    \
    X(SYMVER, "symver") X(TLS_MODEL, "tls_model") X(TRANSPARENT_UNION, "transparent_union")            \
    X(USED, "used") X(VECTOR_SIZE, "vector_size") X(VISIBILITY, "visibility") X(WEAK, "weak")          \
    X(WEAKREF, "weakref") X(DEPRECATED, "deprecated") X(UNAVAILABLE, "unavailable")                    \
    X(ERROR, "error") X(WARNING, "warning") X(TARGET, "target") X(INTRINSIC, "intrinsic") X(COPY, "copy") X(MS_ABI, "ms_abi") X(MS_STRUCT, "ms_struct")  \
    X(STACK_PROTECT, "stack_protect") X(NO_STACK_PROTECTOR, "no_stack_protector")                      \
    X(NO_INSTRUMENT_FUNCTION, "no_instrument_function") X(UNUSED, "unused") X(NORETURN, "noreturn")    \
    X(MAY_ALIAS, "may_alias") X(NAKED, "naked") X(WARN_UNUSED_RESULT, "warn_unused_result") X(FALLTHROUGH, "fallthrough") \
    X(OPTIMIZE, "optimize") X(FORCE_ALIGN_ARG_POINTER, "force_align_arg_pointer")                     \
    X(FORMAT, "format") X(FORMAT_ARG, "format_arg") X(NONNULL, "nonnull")                              \
    /* Only the optimizer reads the rest. */                                                           \
    X(CONST, "const") X(PURE, "pure") X(MALLOC, "malloc") X(COLD, "cold") X(HOT, "hot")                \
    X(NOINLINE, "noinline") X(NOIPA, "noipa") X(FLATTEN, "flatten") X(ARTIFICIAL, "artificial") \
    X(ALLOC_SIZE, "alloc_size") X(OPTNONE, "optnone")
// clang-format on

#define AS_ATTRIBUTE_KIND(id, ...) ATTRIBUTE_##id,
typedef enum {
    ATTRIBUTE_UNKNOWN,
    ATTRIBUTE_HINT,        // safe to ignore
    ATTRIBUTE_UNSUPPORTED, // not safe to ignore
    ATTRIBUTE_ASM_NAME,    // `asm("name")` after a declarator
    ATTRIBUTE_ALIGNAS,
    ATTRIBUTE_NODISCARD,
    ATTRIBUTES(AS_ATTRIBUTE_KIND)
} AttributeKind;
#undef AS_ATTRIBUTE_KIND

typedef enum { FORMAT_UNKNOWN, FORMAT_PRINTF, FORMAT_SCANF } FormatKind;

// Arguments count from 1. There is no `first` if they come in a `va_list`.
typedef struct {
    uint8_t kind; // a FormatKind
    uint16_t string, first;
} FormatAttribute;

// Lists share their tails, and are never changed.
typedef struct Attribute Attribute;
struct Attribute {
    const Attribute *next;
    AttributeKind kind;
    SrcLoc loc;
    union {
        uint64_t number;
        Str text;
        FormatAttribute format;
        uint16_t factors[2]; // the arguments whose product is a size, from 1; or 0
        struct Entity *function;
    };
};

// A constructor or destructor with no priority of its own.
enum { DEFAULT_PRIORITY = 65535 };

// `name` may have two underscores on each side.
Str attribute_bare_name(Str name);
AttributeKind attribute_kind(Str name);
// Of a name that stands between double brackets with no prefix.
AttributeKind attribute_standard_kind(Str name);
bool attribute_is_supported(Str name);

static inline const Attribute *attribute_find(const Attribute *list, AttributeKind kind) {
    while (list && list->kind != kind)
        list = list->next;
    return list;
}
