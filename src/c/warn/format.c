// The format strings of printf and scanf (C17 7.21.6), with what POSIX and glibc add.
//
// As in gcc, the sign of an integer does not matter, but `long` and `long long` are different types.
#include "c/warn/flow.h"
#include "c/warn/warn.h"

typedef enum { LENGTH_NONE, LENGTH_HH, LENGTH_H, LENGTH_L, LENGTH_LL, LENGTH_BIG_L, LENGTH_SIZE, LENGTH_COUNT } Length;

typedef enum {
    TAKES_INTEGER,
    TAKES_FLOAT,
    TAKES_CHARACTER,
    TAKES_TEXT,
    TAKES_POINTER,
    TAKES_COUNTER,
    TAKES_NOTHING
} Takes;

// By length; TYPE_VOID where the length makes no sense.
static const uint8_t wanted_kinds[][LENGTH_COUNT] = {
    [TAKES_INTEGER] = {TYPE_INT, TYPE_CHAR, TYPE_SHORT, TYPE_LONG, TYPE_LLONG, TYPE_LLONG, TYPE_LONG},
    [TAKES_COUNTER] = {TYPE_INT, TYPE_CHAR, TYPE_SHORT, TYPE_LONG, TYPE_LLONG, TYPE_LLONG, TYPE_LONG},
    [TAKES_FLOAT] = {TYPE_FLOAT, [LENGTH_L] = TYPE_DOUBLE, [LENGTH_BIG_L] = TYPE_LDOUBLE},
    [TAKES_CHARACTER] = {TYPE_CHAR, [LENGTH_L] = TYPE_INT},
    [TAKES_TEXT] = {TYPE_CHAR, [LENGTH_L] = TYPE_INT},
    [TAKES_POINTER] = {TYPE_POINTER},
    [TAKES_NOTHING] = {TYPE_INT},
};

typedef struct {
    char letters[6];
    uint8_t takes;
    char print_flags[10]; // `.` is a precision; empty if only scanf has it
} Conversion;

static const Conversion conversions[] = {
    {"di", TAKES_INTEGER, "-.0 +'I"},
    {"u", TAKES_INTEGER, "-.0'I"},
    {"oxXbB", TAKES_INTEGER, "-.0#"},
    {"fFgG", TAKES_FLOAT, "-.0 +#'I"},
    {"eEaA", TAKES_FLOAT, "-.0 +#I"},
    {"cC", TAKES_CHARACTER, "-"},
    {"sS", TAKES_TEXT, "-."},
    {"p", TAKES_POINTER, "-"},
    {"n", TAKES_COUNTER, "-"},
    {"m", TAKES_NOTHING, "-.#"},
    {"[", TAKES_TEXT, ""},
};

// One call.
typedef struct {
    Parser *p;
    const Expr *call;
    bool scans;
    uint32_t first; // the index of the first argument for the format, unless they come in a `va_list`
    bool has_list;
    // A `?:` gives several formats, and a spare argument only counts if all of them spare one.
    bool may_use_all, is_unknown;
    uint32_t most_used;
} FormatCall;

// One string.
typedef struct {
    FormatCall *call;
    SrcLoc loc;
    const char *at, *end;
    const char *start; // of the directive
    uint32_t used;     // arguments
    bool has_failed;   // the rest cannot be matched with arguments
} Reader;

static bool is_next(const Reader *reader, const char *any_of) {
    return reader->at < reader->end && strchr(any_of, *reader->at);
}

static bool skip(Reader *reader, const char *any_of) {
    bool is_there = is_next(reader, any_of);
    reader->at += is_there;
    return is_there;
}

static Str directive_of(const Reader *reader) {
    return (Str){reader->start, (size_t)(reader->at - reader->start)};
}

static COLD void fail(Reader *reader, const char *problem) {
    diag_warning(reader->call->p->diags, WARN_FORMAT, reader->loc, "'%.*s' in the format %s",
                 STR_ARGS(directive_of(reader)), problem);
    reader->has_failed = true;
}

static uint32_t read_decimal(Reader *reader) {
    uint32_t number = 0;
    for (; is_next(reader, "0123456789"); reader->at++)
        number = MIN(10 * number + (uint32_t)(*reader->at - '0'), UINT16_MAX);
    return number;
}

// The `2$` of POSIX, or 0.
static uint32_t read_position(Reader *reader) {
    const char *start = reader->at;
    uint32_t position = read_decimal(reader);
    if (position && skip(reader, "$"))
        return position;
    reader->at = start;
    return 0;
}

static Length read_length(Reader *reader) {
    if (skip(reader, "h"))
        return skip(reader, "h") ? LENGTH_HH : LENGTH_H;
    if (skip(reader, "l"))
        return skip(reader, "l") ? LENGTH_LL : LENGTH_L;
    return skip(reader, "q")      ? LENGTH_LL
           : skip(reader, "L")    ? LENGTH_BIG_L
           : skip(reader, "zZjt") ? LENGTH_SIZE
                                  : LENGTH_NONE;
}

// ---- Arguments

static bool is_like(const Type *given, const Type *wanted) {
    if (type_is(wanted, IS_POINTER))
        return type_is(given, IS_POINTER) && (wanted->base->kind == TYPE_VOID || is_like(given->base, wanted->base));
    if (type_is(wanted, IS_FLOAT))
        return type_is(given, IS_FLOAT) && given->memory_ir == wanted->memory_ir;
    return type_is(given, IS_INTEGER) && (given->rank == wanted->rank || type_is(given, IS_BIT_PRECISE) ||
                                          (given->tag && given->size == wanted->size));
}

// What printf would take for it, or NULL.
static const char *directive_for(const Type *type) {
    static const char *const directives[BASIC_TYPE_COUNT] = {
        [TYPE_INT] = "%d",     [TYPE_UINT] = "%u",     [TYPE_LONG] = "%ld",  [TYPE_ULONG] = "%lu",
        [TYPE_LLONG] = "%lld", [TYPE_ULLONG] = "%llu", [TYPE_DOUBLE] = "%f", [TYPE_LDOUBLE] = "%Lf"};
    if (type_is(type, IS_POINTER))
        return type->base->kind == TYPE_CHAR ? "%s" : "%p";
    return type->kind < BASIC_TYPE_COUNT ? directives[type->kind] : NULL;
}

static COLD void report_mismatch(Reader *reader, uint32_t index, const Type *given, const Type *wanted) {
    const FormatCall *call = reader->call;
    Parser *p = call->p;
    Diag *diag = diag_warning(p->diags, WARN_FORMAT, reader->loc, "'%.*s' needs '%s', but argument %u is '%s'",
                              STR_ARGS(directive_of(reader)), describe(p, wanted), index + 1, describe(p, given));
    if (call->scans && is_like(call->call->arguments[index]->type, wanted->base))
        diag_help(diag, "take its address with '&'");
    else if (!call->scans && reader->at[-1] != '*' && reader->at[-1] != '$' && directive_for(given))
        diag_help(diag, "'%s' prints that", directive_for(given));
}

static void take_argument(Reader *reader, uint32_t position, const Type *wanted, bool is_written) {
    const FormatCall *call = reader->call;
    Parser *p = call->p;
    position = position ? position : reader->used + 1;
    reader->used = MAX(reader->used, position);
    uint32_t index = call->first + position - 1;
    if (call->has_list || reader->has_failed)
        return;
    if (index >= call->call->argument_count) {
        fail(reader, arena_format(&p->trees, "has no argument: it needs '%s'", describe(p, wanted)));
        return;
    }
    Type *given = call->call->arguments[index]->type->plain;
    if (type_is(given, IS_REAL) && !given->tag)
        given = type_promoted_argument(p->types, given);
    bool is_narrow_enum = type_is_enum(given) && given->size < sizeof(int);
    if (!is_like(is_narrow_enum ? basic(p, TYPE_INT) : given, wanted))
        report_mismatch(reader, index, given, wanted);
    else if (is_written && given->base->qualifiers & QUALIFIER_CONST)
        diag_warning(p->diags, WARN_FORMAT, reader->loc, "'%.*s' writes through argument %u, which is '%s'",
                     STR_ARGS(directive_of(reader)), index + 1, describe(p, given));
}

// ---- Directives

// Reads the length and the letter. NULL after a failure.
static const Conversion *read_conversion(Reader *reader, Type **type) {
    Parser *p = reader->call->p;
    Length length = read_length(reader);
    if (reader->at == reader->end) {
        fail(reader, "is cut short");
        return NULL;
    }
    char letter = *reader->at++;
    const Conversion *conversion = conversions;
    while (conversion < conversions + COUNT_OF(conversions) && !strchr(conversion->letters, letter))
        conversion++;
    if (letter == 'H' || letter == 'D') { // the lengths of decimal floats
        reader->has_failed = true;
        return NULL;
    }
    if (conversion == conversions + COUNT_OF(conversions) || (!reader->call->scans && letter == '[')) {
        fail(reader, "is no conversion");
        return NULL;
    }
    TypeKind kind = wanted_kinds[conversion->takes][letter == 'C' || letter == 'S' ? LENGTH_L : length];
    if (kind == TYPE_VOID) {
        fail(reader, "has a length that does not suit its conversion");
        return NULL;
    }
    *type = kind == TYPE_POINTER ? type_pointer_to(p->types, basic(p, TYPE_VOID)) : basic(p, kind);
    if (strchr("ouxXbB", letter))
        *type = kind == TYPE_LLONG ? basic(p, TYPE_ULLONG) : type_integer_of_size(p->types, (*type)->size, false);
    return conversion;
}

static void read_amount(Reader *reader) {
    if (skip(reader, "*"))
        take_argument(reader, read_position(reader), basic(reader->call->p, TYPE_INT), false);
    else
        read_decimal(reader);
}

static void check_flags(Reader *reader, const Conversion *conversion, Str flags, bool has_precision) {
    Diags *diags = reader->call->p->diags;
    for (size_t i = 0; i < flags.length; i++)
        if (!strchr(conversion->print_flags, flags.data[i]))
            diag_warning(diags, WARN_FORMAT, reader->loc, "the flag '%c' means nothing in '%.*s'", flags.data[i],
                         STR_ARGS(directive_of(reader)));
    if (has_precision && !strchr(conversion->print_flags, '.'))
        diag_warning(diags, WARN_FORMAT, reader->loc, "a precision means nothing in '%.*s'",
                     STR_ARGS(directive_of(reader)));
}

static void read_print_directive(Reader *reader) {
    Types *types = reader->call->p->types;
    uint32_t position = read_position(reader);
    Str flags = {reader->at, 0};
    while (skip(reader, "-+ #0'I"))
        flags.length++;
    read_amount(reader);
    bool has_precision = skip(reader, ".");
    if (has_precision)
        read_amount(reader);
    Type *type;
    const Conversion *conversion = read_conversion(reader, &type);
    if (!conversion)
        return;
    check_flags(reader, conversion, flags, has_precision);
    if (conversion->takes == TAKES_TEXT || conversion->takes == TAKES_COUNTER)
        take_argument(reader, position, type_pointer_to(types, type), conversion->takes == TAKES_COUNTER);
    else if (conversion->takes != TAKES_NOTHING)
        take_argument(reader, position, type_promoted_argument(types, type), false);
}

static void skip_scan_set(Reader *reader) {
    skip(reader, "^");
    skip(reader, "]");
    while (reader->at < reader->end && *reader->at != ']')
        reader->at++;
    if (!skip(reader, "]"))
        fail(reader, "has no closing ']'");
}

static void read_scan_directive(Reader *reader) {
    Parser *p = reader->call->p;
    uint32_t position = read_position(reader);
    bool assigns = true;
    while (skip(reader, "*'I"))
        assigns &= reader->at[-1] != '*';
    read_decimal(reader);
    // Before C99 made it a conversion, glibc gave `a` the meaning of `m`.
    bool has_old_allocation =
        p->dialect->standard < C99 && reader->end - reader->at > 1 && strchr("sS[", reader->at[1]);
    bool allocates = skip(reader, has_old_allocation ? "am" : "m");
    Type *type;
    if (!read_conversion(reader, &type))
        return;
    if (reader->at[-1] == '[')
        skip_scan_set(reader);
    if (assigns)
        take_argument(reader, position, type_pointer_to(p->types, allocates ? type_pointer_to(p->types, type) : type),
                      true);
}

static void check_string(FormatCall *call, Str text, SrcLoc loc) {
    Diags *diags = call->p->diags;
    size_t length = strnlen(text.data, text.length);
    Reader reader = {.call = call, .loc = loc, .at = text.data, .end = text.data + length};
    if (length < text.length)
        diag_warning(diags, WARN_FORMAT_CONTAINS_NUL, loc, "the format ends early, at a '\\0'");
    while (!reader.has_failed && (reader.start = memchr(reader.at, '%', (size_t)(reader.end - reader.at)))) {
        reader.at = reader.start + 1;
        if (!skip(&reader, "%"))
            (call->scans ? read_scan_directive : read_print_directive)(&reader);
    }
    call->most_used = MAX(call->most_used, reader.used);
    call->may_use_all |= reader.has_failed;
}

// ---- Finding the strings

static void check_strings_of(FormatCall *call, const Expr *format, unsigned depth) {
    enum { DEEPEST = 64 };
    while (format->kind == EXPR_CONVERT)
        format = format->left;
    Str text;
    const Expr *object = object_pointed_into(format);
    const Entity *callee = format->kind == EXPR_CALL && format->left->kind == EXPR_GLOBAL ? format->left->entity : NULL;
    if (literal_pointed_into(format, &text)) {
        // A call in a system header stays quiet, wherever its format was written.
        bool is_users = diag_is_enabled_at(call->p->diags, WARN_FORMAT, call->call->loc);
        check_string(call, text, is_users ? object->loc : call->call->loc);
    } else if (format->kind == EXPR_CHOICE && depth < DEEPEST) {
        check_strings_of(call, format->left, depth + 1);
        check_strings_of(call, format->right, depth + 1);
    } else if (callee && entity_has(callee, ATTRIBUTE_FORMAT_ARG) && depth < DEEPEST) {
        for (const Attribute *each = callee->attributes; each; each = each->next)
            if (each->kind == ATTRIBUTE_FORMAT_ARG && each->number - 1 < format->argument_count)
                check_strings_of(call, format->arguments[each->number - 1], depth + 1);
    } else {
        // gcc reads constants, and so takes them for literals.
        const Type *type = type_element(object ? object->type : format->type);
        call->is_unknown |= !expr_is_constant(format) && !(type->qualifiers & QUALIFIER_CONST) && depth < DEEPEST &&
                            format->kind != EXPR_COMMA && format->kind != EXPR_STATEMENTS;
        call->may_use_all = true;
    }
}

void check_format(Parser *p, const Expr *call, FormatAttribute format) {
    uint32_t count = call->argument_count;
    if (!format.string || format.string > count || (format.first && format.first <= format.string) ||
        format.first > count + 1)
        return;
    const Expr *string = call->arguments[format.string - 1], *last = call->arguments[count - 1];
    bool is_forwarded = last->kind == EXPR_PRIMITIVE && last->op == PRIMITIVE_VA_ARG_PACK;
    FormatCall state = {.p = p,
                        .call = call,
                        .scans = format.kind == FORMAT_SCANF,
                        .first = format.first - 1U,
                        .has_list = !format.first || is_forwarded};
    check_strings_of(&state, string, 0);

    Str text;
    uint32_t given = state.has_list ? 0 : count - state.first;
    if (literal_pointed_into(string, &text) && !text.length)
        diag_warning(p->diags, WARN_FORMAT_ZERO_LENGTH, call->loc, "the format is empty");
    else if (!state.may_use_all && given > state.most_used)
        diag_warning(p->diags, WARN_FORMAT_EXTRA_ARGS, call->loc, "the format uses %u of its %u arguments",
                     state.most_used, given);
    if (!state.is_unknown || state.has_list)
        return;
    if (!given && warns_of(p, WARN_FORMAT_SECURITY))
        diag_help(diag_warning(p->diags, WARN_FORMAT_SECURITY, call->loc,
                               "the format is not a literal and has no arguments, so a '%%' in it would go wrong"),
                  "to print a string, put \"%%s\" before it");
    else
        diag_warning(p->diags, WARN_FORMAT_NONLITERAL, call->loc,
                     "the format is not a literal, so it cannot be checked");
}
