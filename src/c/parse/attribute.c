// `__attribute__`, `_Alignas` and `asm("name")`.
#include <ctype.h>

#include "base/words.h"
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

enum { DEFAULT_ALIGNMENT = 16, ALIGNMENT_LIMIT = 1 << 28, VECTOR_SIZE_LIMIT = 1 << 16 };

Attribute *attribute_new(Parser *p, AttributeKind kind, SrcLoc loc, const Attribute *next) {
    Attribute *attribute = ARENA_ARRAY_UNSET(&p->unit->arena, Attribute, 1);
    *attribute = (Attribute){.next = next, .kind = kind, .loc = loc};
    return attribute;
}

const Attribute *attributes_joined(Parser *p, const Attribute *newer, const Attribute *older) {
    if (!older)
        return newer;
    const Attribute *joined, **link = &joined;
    for (; newer; newer = newer->next) {
        Attribute *copy = arena_copy(&p->unit->arena, newer, sizeof *newer);
        *link = copy;
        link = &copy->next;
    }
    *link = older;
    return joined;
}

// ---- Arguments

static uint64_t parse_power_of_two(Parser *p, const char *what, uint64_t limit) {
    const Expr *value = parse_integer_constant(p, what);
    if (value->bits > limit || (value->bits && !is_power_of_two((uint64_t)value->bits)))
        parse_fail(p, value->loc, "%s must be a power of two, up to %lu", what, limit);
    return (uint64_t)value->bits;
}

static uint64_t parse_priority(Parser *p) {
    const Expr *value = parse_integer_constant(p, "a priority");
    if (value->bits > DEFAULT_PRIORITY)
        parse_fail(p, value->loc, "a priority must be from 0 to %d", DEFAULT_PRIORITY);
    return (uint64_t)value->bits;
}

static Entity *parse_cleanup_function(Parser *p) {
    const Expr *function = parse_assignment(p);
    if (function->kind != EXPR_GLOBAL || function->entity->kind != ENTITY_FUNCTION)
        parse_fail(p, function->loc, "'cleanup' needs the name of a function");
    return function->entity;
}

uint8_t visibility_named(Parser *p, Str name, SrcLoc loc) {
    static const char *const names[] = {
        [STV_DEFAULT] = "default", [STV_INTERNAL] = "internal", [STV_HIDDEN] = "hidden", [STV_PROTECTED] = "protected"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_equal(name, str_from(names[i])))
            return (uint8_t)i;
    parse_fail(p, loc, "the visibility must be default, hidden, protected or internal, not '%.*s'", STR_ARGS(name));
}

static TlsModel parse_tls_model(Parser *p) {
    SrcLoc loc = here(p);
    Str name = parse_string_text(p);
    if (str_equal(name, STR("local-exec")))
        return TLS_LOCAL_EXEC;
    if (str_equal(name, STR("initial-exec")))
        return TLS_INITIAL_EXEC;
    if (!str_equal(name, STR("global-dynamic")) && !str_equal(name, STR("local-dynamic")))
        parse_fail(p, loc, "unknown thread-local storage model '%.*s'", STR_ARGS(name));
    return TLS_GLOBAL_DYNAMIC;
}

static void parse_argument(Parser *p, Attribute *attribute) {
    switch (attribute->kind) {
    case ATTRIBUTE_ALIGNED: attribute->number = parse_power_of_two(p, "an alignment", ALIGNMENT_LIMIT); break;
    case ATTRIBUTE_VECTOR_SIZE: attribute->number = parse_power_of_two(p, "a vector's size", VECTOR_SIZE_LIMIT); break;
    case ATTRIBUTE_CONSTRUCTOR:
    case ATTRIBUTE_DESTRUCTOR: attribute->number = parse_priority(p); break;
    case ATTRIBUTE_CLEANUP: attribute->function = parse_cleanup_function(p); break;
    case ATTRIBUTE_VISIBILITY: attribute->number = visibility_named(p, parse_string_text(p), attribute->loc); break;
    case ATTRIBUTE_TLS_MODEL: attribute->number = parse_tls_model(p); break;
    case ATTRIBUTE_TARGET: attribute->text = parse_target_strings(p); break;
    case ATTRIBUTE_FORMAT:
    case ATTRIBUTE_FORMAT_ARG:
    case ATTRIBUTE_NONNULL: parse_call_attribute(p, attribute); break;
    case ATTRIBUTE_ALLOC_SIZE:
        attribute->factors[0] = (uint16_t)parse_integer_constant(p, "an argument's number")->bits;
        if (take_if(p, TOKEN_COMMA))
            attribute->factors[1] = (uint16_t)parse_integer_constant(p, "an argument's number")->bits;
        break;
    case ATTRIBUTE_MODE:
        attribute->text = attribute_bare_name(name_text(p->unit->names, token_name(expect(p, TOKEN_IDENTIFIER))));
        break;
    default: attribute->text = parse_string_text(p);
    }
}

// False if the attribute needs an argument.
static bool take_default_argument(Attribute *attribute) {
    switch (attribute->kind) {
    case ATTRIBUTE_ALIGNED: attribute->number = DEFAULT_ALIGNMENT; return true;
    case ATTRIBUTE_CONSTRUCTOR:
    case ATTRIBUTE_DESTRUCTOR: attribute->number = DEFAULT_PRIORITY; return true;
    case ATTRIBUTE_ALIAS:
    case ATTRIBUTE_ALLOC_SIZE:
    case ATTRIBUTE_CLEANUP:
    case ATTRIBUTE_IFUNC:
    case ATTRIBUTE_MODE:
    case ATTRIBUTE_SECTION:
    case ATTRIBUTE_SYMVER:
    case ATTRIBUTE_TARGET:
    case ATTRIBUTE_TLS_MODEL:
    case ATTRIBUTE_VECTOR_SIZE:
    case ATTRIBUTE_VISIBILITY: return false;
    default: return true;
    }
}

static void skip_arguments(Parser *p) {
    uint32_t depth = 0;
    do {
        if (next_is(p, TOKEN_END) || next_is(p, TOKEN_SEMICOLON))
            parse_fail_expecting_token(p, TOKEN_RIGHT_PAREN);
        depth += next_is(p, TOKEN_LEFT_PAREN) - next_is(p, TOKEN_RIGHT_PAREN);
        take(p);
    } while (depth);
}

// The quick path takes no liberties, so it serves for the options that forbid some.
static PathChoice choose_path(Str options, PathChoice choice) {
    while (options.length) {
        Str option = str_take_until(&options, ',');
        size_t skipped = str_starts_with(option, STR("-f")) ? 2 : str_starts_with(option, STR("-"));
        option = (Str){option.data + skipped, option.length - skipped};
        if (word_is_among("0 O0 wrapv no-strict-aliasing no-strict-overflow ", option))
            return PATH_QUICK;
        if (option.length && (option.data[0] == 'O' || isdigit((unsigned char)option.data[0])))
            choice = choice ? choice : PATH_FULL;
    }
    return choice;
}

PathChoice parse_optimize_options(Parser *p) {
    PathChoice path = PATH_UNSAID;
    static const char *const meaningful[] = {"pack-struct",
                                             "short-enums",
                                             "short-wchar",
                                             "trapv",
                                             "non-call-exceptions",
                                             "rounding-math",
                                             "single-precision-constant"};
    for (uint32_t depth = take_if(p, TOKEN_LEFT_PAREN), is_bare = !depth;
         (depth || is_bare) && !next_is(p, TOKEN_PRAGMA_END) && !next_is(p, TOKEN_END);) {
        depth += next_is(p, TOKEN_LEFT_PAREN) - next_is(p, TOKEN_RIGHT_PAREN);
        Token token = take(p);
        const char *text = token.kind == TOKEN_STRING ? spell(p, token_name(token)) : "";
        if (token.kind == TOKEN_NUMBER)
            path = choose_path(str_from(spell(p, token_name(token))), path);
        else if (*text == '"')
            path = choose_path((Str){text + 1, strlen(text) - 2}, path);
        for (size_t i = 0; i < COUNT_OF(meaningful); i++) {
            const char *found = strstr(text, meaningful[i]);
            if (found && !str_ends_with((Str){text, (size_t)(found - text)}, STR("no-")))
                diag_error(p->diags, token.loc, "'%s' changes what a program means, and is not supported in 'optimize'",
                           meaningful[i]);
        }
    }
    return path;
}

// ---- Lists

static AttributeKind kind_of(Parser *p, Name name) {
    // The map holds pointers, so each kind is a place in this array.
    static char places[UINT8_MAX];
    const char *known = name_map_get(&p->attribute_kinds, name);
    if (LIKELY(known))
        return (AttributeKind)(known - places);
    AttributeKind kind = attribute_kind(name_text(p->unit->names, name));
    *name_map_slot(&p->unit->arena, &p->attribute_kinds, name) = &places[kind];
    return kind;
}

// Those that say where a symbol comes from, or who sees it, stay with their owner.
static const Attribute *parse_copy(Parser *p, const Attribute *list) {
    expect(p, TOKEN_LEFT_PAREN);
    nest(p);
    const Expr *model = parse_assignment(p);
    unnest(p);
    expect(p, TOKEN_RIGHT_PAREN);
    model = model->kind == EXPR_ADDRESS ? model->left : model;
    if (model->kind != EXPR_GLOBAL && model->kind != EXPR_LOCAL)
        parse_fail(p, model->loc, "the attribute 'copy' is only supported with the name of a function or a variable");
    for (const Attribute *each = model->entity->attributes; each; each = each->next) {
        switch (each->kind) {
        case ATTRIBUTE_ALIAS:
        case ATTRIBUTE_ALWAYS_INLINE:
        case ATTRIBUTE_ASM_NAME:
        case ATTRIBUTE_DEPRECATED:
        case ATTRIBUTE_GNU_INLINE:
        case ATTRIBUTE_IFUNC:
        case ATTRIBUTE_SYMVER:
        case ATTRIBUTE_VISIBILITY:
        case ATTRIBUTE_WEAK:
        case ATTRIBUTE_WEAKREF: continue;
        default: break;
        }
        Attribute *copy = arena_copy(&p->unit->arena, each, sizeof *each);
        copy->next = list;
        list = copy;
    }
    return list;
}

// Its name has been read.
static const Attribute *parse_attribute(Parser *p, Token token, AttributeKind kind, const Attribute *list) {
    Name name = token_name(token);
    if (UNLIKELY(kind == ATTRIBUTE_OPTIMIZE)) {
        PathChoice path = next_is(p, TOKEN_LEFT_PAREN) ? parse_optimize_options(p) : PATH_UNSAID;
        return path ? attribute_new(p, path == PATH_QUICK ? ATTRIBUTE_OPTNONE : kind, token.loc, list) : list;
    }
    if (UNLIKELY(kind == ATTRIBUTE_COPY))
        return parse_copy(p, list);
    if (kind == ATTRIBUTE_UNKNOWN)
        diag_warning(p->diags, WARN_ATTRIBUTES, token.loc, "the unknown attribute '%s' is ignored", spell(p, name));
    else if (kind == ATTRIBUTE_UNSUPPORTED)
        diag_error(p->diags, token.loc, "the attribute '%s' is not supported", spell(p, name));
    // glibc has thousands of these, which only warnings read.
    bool is_unread = kind >= ATTRIBUTE_FORMAT && kind <= ATTRIBUTE_NONNULL && !p->checks.is_always_on;
    is_unread |= kind >= ATTRIBUTE_CONST && !options_use_optimizer(p->unit->options);
    // With arguments, it only names the function that frees the result.
    is_unread |= kind == ATTRIBUTE_MALLOC && next_is(p, TOKEN_LEFT_PAREN);
    if (kind <= ATTRIBUTE_UNSUPPORTED || is_unread) {
        if (next_is(p, TOKEN_LEFT_PAREN))
            skip_arguments(p);
        return list;
    }

    p->checks.announces_fallthrough |= kind == ATTRIBUTE_FALLTHROUGH;
    Attribute *attribute = attribute_new(p, kind, token.loc, list);
    if (take_if(p, TOKEN_LEFT_PAREN) && !take_if(p, TOKEN_RIGHT_PAREN)) {
        nest(p);
        parse_argument(p, attribute);
        unnest(p);
        expect(p, TOKEN_RIGHT_PAREN);
    } else if (!take_default_argument(attribute)) {
        parse_fail(p, token.loc, "the attribute '%s' needs an argument", spell(p, name));
    }
    return attribute;
}

static bool next_is_word(const Parser *p) {
    return next_is(p, TOKEN_IDENTIFIER) || token_is_keyword(*p->at);
}

static const Attribute *parse_gnu_attribute(Parser *p, const Attribute *list) {
    Token token = take(p);
    return parse_attribute(p, token, kind_of(p, token_name(token)), list);
}

static const Attribute *parse_standard_attribute(Parser *p, const Attribute *list) {
    Token token = take(p);
    Str name = name_text(p->unit->names, token_name(token));
    if (!take_if(p, TOKEN_COLON))
        return parse_attribute(p, token, attribute_standard_kind(name), list);
    expect(p, TOKEN_COLON);
    if (!next_is_word(p))
        parse_fail_expecting(p, "the name of an attribute");
    if (str_equal(attribute_bare_name(name), STR("gnu")))
        return parse_gnu_attribute(p, list);
    return parse_attribute(p, take(p), ATTRIBUTE_UNKNOWN, list);
}

const Attribute *parse_attribute_list(Parser *p, const Attribute *list) {
    while (starts_attributes(p)) {
        bool is_gnu = take_if(p, KEYWORD_ATTRIBUTE);
        TokenKind opening = is_gnu ? TOKEN_LEFT_PAREN : TOKEN_LEFT_BRACKET;
        TokenKind closing = is_gnu ? TOKEN_RIGHT_PAREN : TOKEN_RIGHT_BRACKET;
        if (!is_gnu)
            uses_extension(p, EXTENSION_ATTRIBUTE_BRACKETS, here(p));
        expect(p, opening);
        expect(p, opening);
        do {
            if (next_is_word(p))
                list = is_gnu ? parse_gnu_attribute(p, list) : parse_standard_attribute(p, list);
        } while (take_if(p, TOKEN_COMMA));
        expect(p, closing);
        expect(p, closing);
    }
    return list;
}

const Attribute *parse_alignas(Parser *p, const Attribute *list) {
    Attribute *attribute = attribute_new(p, ATTRIBUTE_ALIGNAS, take(p).loc, list);
    Expr *sizes = NULL;
    expect(p, TOKEN_LEFT_PAREN);
    attribute->number = token_starts(p, *p->at, STARTS_TYPE) ? parse_type_name(p, &sizes)->alignment
                                                             : parse_power_of_two(p, "an alignment", ALIGNMENT_LIMIT);
    expect(p, TOKEN_RIGHT_PAREN);
    return attribute;
}

const Attribute *parse_asm_name(Parser *p, const Attribute *list) {
    Attribute *attribute = attribute_new(p, ATTRIBUTE_ASM_NAME, take(p).loc, list);
    expect(p, TOKEN_LEFT_PAREN);
    attribute->text = parse_string_text(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return attribute;
}

// ---- What they do to types and to uses

static Type *vector_type(Parser *p, Type *element, uint64_t size, SrcLoc loc) {
    if (!type_is(element, IS_REAL) || element->kind == TYPE_BOOL)
        parse_fail(p, loc, "a vector cannot hold '%s'", describe(p, element));
    if (size < element->size)
        parse_fail(p, loc, "a vector of %lu bytes cannot hold a '%s'", size, describe(p, element));
    return type_vector_of(p->types, element, size / element->size);
}

// NULL if there is no such scalar mode.
static Type *scalar_of_mode(Parser *p, Str mode, bool is_signed) {
    static const struct {
        const char *name;
        uint8_t integer_size, float_kind;
        bool is_complex;
    } modes[] = {
        {"QI", 1, 0, false},
        {"HI", 2, 0, false},
        {"SI", 4, 0, false},
        {"DI", 8, 0, false},
        {"TI", 16, 0, false},
        {"byte", 1, 0, false},
        {"word", 8, 0, false},
        {"pointer", 8, 0, false},
        {"unwind_word", 8, 0, false},
        {"SF", 0, TYPE_FLOAT, false},
        {"DF", 0, TYPE_DOUBLE, false},
        {"XF", 0, TYPE_LDOUBLE, false},
        {"TF", 0, TYPE_FLOAT128, false},
        {"SC", 0, TYPE_FLOAT, true},
        {"DC", 0, TYPE_DOUBLE, true},
        {"XC", 0, TYPE_LDOUBLE, true},
        {"TC", 0, TYPE_FLOAT128, true},
    };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!str_equal(mode, str_from(modes[i].name)))
            continue;
        if (modes[i].integer_size)
            return type_integer_of_size(p->types, modes[i].integer_size, is_signed);
        Type *real = basic(p, modes[i].float_kind);
        return modes[i].is_complex ? type_complex_of(p->types, real) : real;
    }
    return NULL;
}

static Type *type_of_mode(Parser *p, const Type *type, const Attribute *attribute) {
    Str mode = attribute->text;
    uint64_t lanes = 0;
    if (mode.data[0] == 'V')
        for (mode = (Str){mode.data + 1, mode.length - 1}; mode.length > 2 && lanes < 64; mode.data++, mode.length--)
            lanes = 10 * lanes + (uint8_t)(mode.data[0] - '0');
    Type *scalar = scalar_of_mode(p, mode, type_is(type, IS_SIGNED));
    if (!scalar || (lanes && !is_power_of_two(lanes)))
        parse_fail(p, attribute->loc, "the mode '%.*s' is not supported", STR_ARGS(attribute->text));
    if (!(scalar->traits & type->traits & IS_ARITHMETIC))
        parse_fail(p, attribute->loc, "the mode '%.*s' does not suit '%s'", STR_ARGS(attribute->text),
                   describe(p, type));
    return lanes ? vector_type(p, scalar, lanes * scalar->size, attribute->loc) : scalar;
}

Type *apply_type_attributes(Parser *p, Type *type, const Attribute *list) {
    unsigned qualifiers = type->qualifiers;
    const Attribute *mode = attribute_find(list, ATTRIBUTE_MODE), *vector = attribute_find(list, ATTRIBUTE_VECTOR_SIZE);
    if (mode)
        type = type_of_mode(p, type, mode);
    if (vector)
        type = vector_type(p, type, vector->number, vector->loc);
    if (attribute_find(list, ATTRIBUTE_MAY_ALIAS))
        type = type_aliasing_all(p->types, type);
    return type_qualified(p->types, type, qualifiers);
}

void check_use_of(Parser *p, Name name, const Attribute *list, SrcLoc loc) {
    const Attribute *mark = attribute_find(list, ATTRIBUTE_UNAVAILABLE);
    if (!mark && !(mark = attribute_find(list, ATTRIBUTE_DEPRECATED)))
        return;
    const char *reason = mark->text.length ? arena_format(&p->trees, ": %.*s", STR_ARGS(mark->text)) : "";
    if (mark->kind == ATTRIBUTE_UNAVAILABLE)
        diag_error(p->diags, loc, "'%s' is unavailable%s", spell(p, name), reason);
    else if (!p->function || !entity_has(p->function->entity, ATTRIBUTE_DEPRECATED))
        diag_warning(p->diags, WARN_DEPRECATED_DECLARATIONS, loc, "'%s' is deprecated%s", spell(p, name), reason);
}
