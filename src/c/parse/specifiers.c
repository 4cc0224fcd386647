// Declaration specifiers (C17 6.7.1 to 6.7.5).
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

// clang-format off
#define TYPE_KEYWORDS(X)                                                                                  \
    X(VOID) X(BOOL) X(CHAR) X(INT) X(INT128) X(FLOAT) X(DOUBLE) X(FLOAT32) X(FLOAT32X) X(FLOAT64)         \
    X(FLOAT64X) X(FLOAT128)
#define OTHER_TYPE_WORDS(X)                                                                               \
    X(SHORT) X(LONG) X(SIGNED) X(UNSIGNED) X(COMPLEX) X(STRUCT) X(UNION) X(ENUM) X(TYPEOF) X(AUTO_TYPE)   \
    X(CONST) X(VOLATILE) X(RESTRICT) X(ATOMIC) X(ATTRIBUTE) X(ALIGNAS) X(BIT_INT) X(TYPEOF_UNQUAL) X(FLOAT16)
#define DECLARATION_WORDS(X) \
    X(TYPEDEF) X(EXTERN) X(STATIC) X(AUTO) X(REGISTER) X(THREAD_LOCAL) X(INLINE) X(NORETURN) X(STATIC_ASSERT) \
    X(CONSTEXPR)

#define AS_TYPE_ROLE(word) [KEYWORD_##word] = STARTS_TYPE | STARTS_DECLARATION,
#define AS_DECLARATION_ROLE(word) [KEYWORD_##word] = STARTS_DECLARATION,
const uint8_t token_roles[TOKEN_KIND_COUNT] = {
    TYPE_KEYWORDS(AS_TYPE_ROLE) OTHER_TYPE_WORDS(AS_TYPE_ROLE) DECLARATION_WORDS(AS_DECLARATION_ROLE)
};
// clang-format on

// The words that together name a type, in any order.
typedef struct {
    Type *named; // by a keyword that can stand alone, a tag, a typedef or `typeof`
    bool is_by_keyword;
    bool is_auto; // in C23 it may stand beside a storage class, and then only asks for the type to be inferred
    uint8_t shorts, longs, signeds, unsigneds, complexes;
    uint16_t bit_count; // of a `_BitInt`
    unsigned qualifiers;
} TypeWords;

static bool has_modifier(const TypeWords *words) {
    return words->shorts | words->longs | words->signeds | words->unsigneds | words->complexes;
}

unsigned next_qualifier(const Parser *p) {
    switch (p->at->kind) {
    case KEYWORD_CONST: return QUALIFIER_CONST;
    case KEYWORD_VOLATILE: return QUALIFIER_VOLATILE;
    case KEYWORD_RESTRICT: return QUALIFIER_RESTRICT;
    case KEYWORD_ATOMIC: return p->at[1].kind == TOKEN_LEFT_PAREN ? 0 : QUALIFIER_ATOMIC;
    default: return 0;
    }
}

Type *apply_qualifiers(Parser *p, Type *type, unsigned qualifiers, SrcLoc loc) {
    if (qualifiers & QUALIFIER_RESTRICT &&
        (!type_is(type_element(type), IS_POINTER) || type_element(type)->base->kind == TYPE_FUNCTION))
        parse_fail(p, loc, "'restrict' needs a pointer to an object, but the type is '%s'", describe(p, type));
    if (qualifiers & QUALIFIER_ATOMIC && type_is(type, IS_DECAYING))
        parse_fail(p, loc, "an array or a function cannot be '_Atomic'");
    return type_qualified(p->types, type, qualifiers);
}

static void name_type(Parser *p, TypeWords *words, Type *type, SrcLoc loc) {
    if (UNLIKELY(words->named)) {
        Diag *diag = diag_error(p->diags, loc, "two types in one declaration: '%s' and '%s'", describe(p, words->named),
                                describe(p, type));
        if (type_is(words->named, IS_RECORD) || type_is_enum(words->named))
            diag_help(diag, "is a ';' missing after '%s'?", describe(p, words->named));
    }
    words->named = type;
}

static TypeKind modified_integer(const TypeWords *words) {
    TypeKind kind = words->shorts ? TYPE_SHORT : words->longs == 2 ? TYPE_LLONG : words->longs ? TYPE_LONG : TYPE_INT;
    static const uint8_t unsigned_kinds[] = {
        [TYPE_SHORT] = TYPE_USHORT, [TYPE_INT] = TYPE_UINT, [TYPE_LONG] = TYPE_ULONG, [TYPE_LLONG] = TYPE_ULLONG};
    return words->unsigneds ? unsigned_kinds[kind] : kind;
}

// TYPE_VOID if the words do not go together.
static TypeKind modified_kind(const TypeWords *words) {
    bool has_sign = words->signeds | words->unsigneds, has_size = words->shorts | words->longs;
    if (words->signeds + words->unsigneds > 1 || words->shorts + (words->longs + 1) / 2 > 1 || words->complexes > 1 ||
        (words->named && !words->is_by_keyword))
        return TYPE_VOID;
    TypeKind kind = words->named ? words->named->kind : has_sign || has_size ? TYPE_INT : TYPE_DOUBLE;
    switch (kind) {
    case TYPE_INT: return modified_integer(words);
    case TYPE_CHAR: return has_size ? TYPE_VOID : words->unsigneds ? TYPE_UCHAR : has_sign ? TYPE_SCHAR : TYPE_CHAR;
    case TYPE_INT128: return has_size ? TYPE_VOID : words->unsigneds ? TYPE_UINT128 : TYPE_INT128;
    case TYPE_DOUBLE:
        return has_sign || words->shorts || words->longs > 1 ? TYPE_VOID : words->longs ? TYPE_LDOUBLE : TYPE_DOUBLE;
    default: return has_sign || has_size || kind == TYPE_BOOL ? TYPE_VOID : kind;
    }
}

static Type *modified_type(Parser *p, const TypeWords *words, SrcLoc loc) {
    bool has_only_sign = words->signeds + words->unsigneds == 1 && !(words->shorts | words->longs | words->complexes);
    if (UNLIKELY(words->bit_count) && has_only_sign)
        return type_bit_precise(p->types, words->bit_count, words->signeds);
    TypeKind kind = modified_kind(words);
    if (kind == TYPE_VOID)
        parse_fail(p, loc, "these type specifiers do not go together");
    if (words->longs == 2 && checking(p))
        check_long_long(p, loc);
    if (words->complexes && type_is(basic(p, kind), IS_INTEGER))
        uses_extension(p, EXTENSION_COMPLEX_INTEGER, loc);
    return words->complexes ? type_complex_of(p->types, basic(p, kind)) : basic(p, kind);
}

static void count_word(Parser *p, uint8_t *count) {
    take(p);
    *count = (uint8_t)MIN(*count + 1, 3);
}

static Type *parse_bit_int(Parser *p, TypeWords *words) {
    take(p);
    expect(p, TOKEN_LEFT_PAREN);
    const Expr *width = parse_integer_constant(p, "the width of a '_BitInt'");
    if (!width->bits || width->bits > WIDEST_BIT_PRECISE)
        parse_fail(p, width->loc, "the width of a '_BitInt' must be from 1 to %d", WIDEST_BIT_PRECISE);
    expect(p, TOKEN_RIGHT_PAREN);
    words->bit_count = (uint16_t)width->bits;
    return type_bit_precise(p->types, words->bit_count, true);
}

static Type *parse_typeof(Parser *p, Specifiers *specifiers) {
    bool drops_qualifiers = take(p).kind == KEYWORD_TYPEOF_UNQUAL;
    expect(p, TOKEN_LEFT_PAREN);
    Type *type;
    if (token_starts(p, *p->at, STARTS_TYPE)) {
        type = parse_type_name(p, &specifiers->sizes);
    } else {
        p->depths.unevaluated++;
        Expr *operand = parse_expression(p);
        p->depths.unevaluated--;
        if (operand->flags & EXPR_IS_BIT_FIELD)
            diag_error(p->diags, operand->loc, "'typeof' cannot be applied to a bit-field");
        type = operand->type;
        if (type_is(type, IS_VARIABLY_MODIFIED))
            specifiers->sizes = expr_after(p, specifiers->sizes, operand);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    return drops_qualifiers ? type_unqualified(p->types, type) : type;
}

static Type *parse_atomic_type(Parser *p, Specifiers *specifiers) {
    SrcLoc loc = take(p).loc;
    expect(p, TOKEN_LEFT_PAREN);
    Type *type = parse_type_name(p, &specifiers->sizes);
    expect(p, TOKEN_RIGHT_PAREN);
    if (type->qualifiers)
        diag_error(p->diags, loc, "'_Atomic' cannot be applied to the qualified type '%s'", describe(p, type));
    return apply_qualifiers(p, type, QUALIFIER_ATOMIC, loc);
}

static void set_storage(Parser *p, Specifiers *specifiers, Storage storage) {
    Token word = take(p);
    if (specifiers->storage)
        diag_error(p->diags, word.loc, "'%s' is a second storage class in one declaration", token_kind_text(word.kind));
    specifiers->storage = storage;
}

static NOINLINE void use_typedef_attributes(Parser *p, const Entity *entity, Specifiers *specifiers) {
    check_use_of(p, entity->name, entity->attributes, here(p));
    if (entity_has(entity, ATTRIBUTE_UNUSED))
        specifiers->attributes = attribute_new(p, ATTRIBUTE_UNUSED, here(p), specifiers->attributes);
}

// NULL if the identifier is the declarator's.
static ALWAYS_INLINE Type *parse_typedef_name(Parser *p, Specifiers *specifiers) {
    Token token = *p->at;
    Entity *entity = look_up(p, token_name(token));
    if (LIKELY(entity && entity->kind == ENTITY_TYPEDEF)) {
        entity->mentioned_in = p->function_count;
        if (UNLIKELY(entity->attributes))
            use_typedef_attributes(p, entity, specifiers);
        take(p);
        return entity->type;
    }
    bool declarator_follows = p->at[1].kind == TOKEN_IDENTIFIER || p->at[1].kind == TOKEN_STAR ||
                              (token_roles[p->at[1].kind] & STARTS_TYPE && p->at[1].kind != KEYWORD_ATTRIBUTE);
    if (declarator_follows && (!entity || entity->kind == ENTITY_FAILED))
        parse_fail_undeclared(p, token, true);
    return NULL;
}

// False if the next token is no specifier.
static bool parse_specifier(Parser *p, Specifiers *specifiers, TypeWords *words) {
    SrcLoc loc = here(p);
    Type *type;
    if (is_pedantic(p) && token_roles[p->at->kind])
        check_leading_tokens(p);
    switch (p->at->kind) {
#define AS_CASE(word) \
    case KEYWORD_##word: type = basic(p, TYPE_##word); goto keyword;
        TYPE_KEYWORDS(AS_CASE)
    keyword:
        take(p);
        words->is_by_keyword = true;
        break;
    case TOKEN_IDENTIFIER:
        type =
            words->named || has_modifier(words) || specifiers->infers_type ? NULL : parse_typedef_name(p, specifiers);
        if (!type)
            return false;
        break;
    case KEYWORD_STRUCT:
    case KEYWORD_UNION: type = parse_record(p, specifiers); break;
    case KEYWORD_ENUM: type = parse_enum(p, specifiers); break;
    case KEYWORD_TYPEOF:
    case KEYWORD_TYPEOF_UNQUAL: type = parse_typeof(p, specifiers); break;
    case KEYWORD_BIT_INT: type = parse_bit_int(p, words); break;
    case KEYWORD_FLOAT16: parse_fail(p, loc, "the type '_Float16' is not supported");
    case KEYWORD_ATOMIC:
        if (p->at[1].kind == TOKEN_LEFT_PAREN) {
            type = parse_atomic_type(p, specifiers);
            break;
        }
        FALLTHROUGH;
    case KEYWORD_CONST:
    case KEYWORD_VOLATILE:
    case KEYWORD_RESTRICT:
        words->qualifiers |= next_qualifier(p);
        take(p);
        return true;
    case KEYWORD_SHORT: count_word(p, &words->shorts); return true;
    case KEYWORD_LONG: count_word(p, &words->longs); return true;
    case KEYWORD_SIGNED: count_word(p, &words->signeds); return true;
    case KEYWORD_UNSIGNED: count_word(p, &words->unsigneds); return true;
    case KEYWORD_COMPLEX: count_word(p, &words->complexes); return true;
    case KEYWORD_TYPEDEF: set_storage(p, specifiers, STORAGE_TYPEDEF); return true;
    case KEYWORD_EXTERN: set_storage(p, specifiers, STORAGE_EXTERN); return true;
    case KEYWORD_STATIC: set_storage(p, specifiers, STORAGE_STATIC); return true;
    case KEYWORD_AUTO: words->is_auto = take_if(p, KEYWORD_AUTO); return true;
    case KEYWORD_CONSTEXPR: specifiers->is_constexpr = take_if(p, KEYWORD_CONSTEXPR); return true;
    case KEYWORD_REGISTER: set_storage(p, specifiers, STORAGE_REGISTER); return true;
    case KEYWORD_THREAD_LOCAL: specifiers->is_thread_local = take_if(p, KEYWORD_THREAD_LOCAL); return true;
    case KEYWORD_INLINE: specifiers->is_inline = take_if(p, KEYWORD_INLINE); return true;
    case KEYWORD_AUTO_TYPE: specifiers->infers_type = take_if(p, KEYWORD_AUTO_TYPE); return true;
    case KEYWORD_NORETURN:
        specifiers->attributes = attribute_new(p, ATTRIBUTE_NORETURN, take(p).loc, specifiers->attributes);
        return true;
    case TOKEN_LEFT_BRACKET:
        if (!starts_standard_attributes(p))
            return false;
        FALLTHROUGH;
    case KEYWORD_ATTRIBUTE: specifiers->attributes = parse_attribute_list(p, specifiers->attributes); return true;
    case KEYWORD_ALIGNAS: specifiers->attributes = parse_alignas(p, specifiers->attributes); return true;
    default: return false;
    }
    name_type(p, words, type, loc);
    return true;
}

static NOINLINE void settle_auto(Parser *p, Specifiers *specifiers) {
    if (!specifiers->names_type && p->dialect->standard >= C23)
        specifiers->infers_type = true;
    else if (specifiers->storage || specifiers->is_constexpr)
        diag_error(p->diags, specifiers->loc, "'auto' is a second storage class in one declaration");
    else
        specifiers->storage = STORAGE_AUTO;
}

void parse_specifiers(Parser *p, Specifiers *specifiers, bool allows_storage) {
    *specifiers = (Specifiers){.loc = here(p)};
    TypeWords words = {0};
    while (parse_specifier(p, specifiers, &words)) {
    }
    Type *type = has_modifier(&words) ? modified_type(p, &words, specifiers->loc) : words.named;
    specifiers->names_type = type;
    if (!type)
        type = basic(p, TYPE_INT);
    specifiers->type = words.qualifiers ? apply_qualifiers(p, type, words.qualifiers, specifiers->loc) : type;

    if (UNLIKELY(words.is_auto))
        settle_auto(p, specifiers);
    bool is_for_declaration =
        specifiers->storage || specifiers->is_constexpr || specifiers->is_thread_local || specifiers->is_inline;
    if (UNLIKELY(!allows_storage && (is_for_declaration || specifiers->infers_type)))
        parse_fail(p, specifiers->loc, "only a type and its qualifiers can stand here, with no storage class");
}

void report_implicit_int(Parser *p, const Declarator *declarator) {
    (p->dialect->standard >= C99 ? diag_constraint : diag_warning)(
        p->diags, WARN_IMPLICIT_INT, declarator->loc, "the type of '%s' defaults to 'int'", spell(p, declarator->name));
}
