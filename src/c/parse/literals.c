// The types and values of literals (C17 6.4.4, 6.4.5, 6.5.2.5).
#include "c/literal.h"
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

static Str spelling_of(const Parser *p, Token token) {
    return name_text(p->unit->names, token_name(token));
}

// The first that holds the value, of the types that its form allows.
static Type *integer_type(Parser *p, const NumberLiteral *number) {
    static const uint8_t kinds[][2] = {{TYPE_INT, TYPE_UINT}, {TYPE_LONG, TYPE_ULONG}, {TYPE_LLONG, TYPE_ULLONG}};
    if (number->is_bit_precise) {
        unsigned width = number->is_huge ? WIDEST_INTEGER + 1 : 1; // wide_literal finds the real width
        while (width < WIDEST_INTEGER && number->integer >> width)
            width++;
        return type_bit_precise(p->types, width + !number->has_unsigned_suffix, !number->has_unsigned_suffix);
    }
    for (unsigned rank = number->long_count; rank < COUNT_OF(kinds); rank++) {
        uint64_t largest = rank ? UINT64_MAX : UINT32_MAX;
        bool may_be_unsigned =
            number->has_unsigned_suffix || !number->is_decimal || (rank && p->dialect->standard < C99);
        if (!number->has_unsigned_suffix && number->integer <= largest / 2)
            return basic(p, kinds[rank][0]);
        if (may_be_unsigned && number->integer <= largest)
            return basic(p, kinds[rank][1]);
    }
    return basic(p, TYPE_INT128);
}

Entity *read_number(Parser *p, Token token) {
    static const uint8_t float_kinds[] = {
        [FLOAT_SUFFIX_NONE] = TYPE_DOUBLE,   [FLOAT_SUFFIX_F] = TYPE_FLOAT,       [FLOAT_SUFFIX_L] = TYPE_LDOUBLE,
        [FLOAT_SUFFIX_F32] = TYPE_FLOAT32,   [FLOAT_SUFFIX_F64] = TYPE_FLOAT64,   [FLOAT_SUFFIX_F128] = TYPE_FLOAT128,
        [FLOAT_SUFFIX_F32X] = TYPE_FLOAT32X, [FLOAT_SUFFIX_F64X] = TYPE_FLOAT64X,
    };
    const Diag *last_diag = p->diags->last;
    NumberLiteral literal = literal_number(p->diags, token.loc, spelling_of(p, token));
    if (checking(p))
        check_number(p, token, &literal);
    Type *type = literal.is_float ? basic(p, float_kinds[literal.float_suffix]) : integer_type(p, &literal);
    Entity *number = entity_new(&p->unit->arena, ENTITY_ENUMERATOR, (Name){0}, token.loc,
                                literal.is_imaginary ? type_complex_of(p->types, type) : type);
    number->value = literal.is_float ? constant_from_real(type, literal.real) : literal.integer;
    if (p->diags->last == last_diag)
        binding_of(p, token_name(token))->entity = number;
    return number;
}

Expr *expr_unusual_number(Parser *p, Token token, const Entity *number) {
    Type *type = number->type;
    if (type_is(type, IS_COMPLEX))
        return complex_of_parts(p, type, expr_constant(p, type->base, 0, token.loc),
                                expr_constant(p, type->base, number->value, token.loc));
    NumberLiteral literal = literal_number(p->diags, token.loc, spelling_of(p, token));
    return wide_literal(p, &literal, token.loc);
}

static Type *character_type(Parser *p, Encoding encoding) {
    static const uint8_t kinds[] = {[ENCODING_PLAIN] = TYPE_CHAR,
                                    [ENCODING_UTF8] = TYPE_CHAR,
                                    [ENCODING_UTF16] = TYPE_USHORT,
                                    [ENCODING_UTF32] = TYPE_UINT,
                                    [ENCODING_WIDE] = TYPE_INT};
    return basic(p, encoding == ENCODING_UTF8 && p->dialect->standard >= C23 ? TYPE_UCHAR : kinds[encoding]);
}

Expr *parse_character(Parser *p) {
    Token token = take(p);
    Str spelling = spelling_of(p, token);
    Encoding encoding = literal_encoding(p->dialect, spelling);
    Type *type = encoding == ENCODING_PLAIN  ? basic(p, TYPE_INT)
                 : encoding == ENCODING_UTF8 ? basic(p, TYPE_UCHAR)
                                             : character_type(p, encoding);
    int64_t value = literal_character(p->diags, token.loc, spelling, p->dialect);
    return expr_constant(p, type, constant_wrap(type, (Uint128)(Int128)value), token.loc);
}

StringLiteral *string_literal_new(Parser *p, Str bytes, Type *element) {
    StringLiteral *string = ARENA_NEW(&p->unit->arena, StringLiteral);
    string->bytes = bytes;
    string->type = type_array_of(p->types, element, bytes.length / element->size + 1);
    return string;
}

static StringLiteral *join_strings(Parser *p) {
    Arena scratch = p->trees;
    VEC(Token) pieces = {0};
    Encoding encoding = ENCODING_PLAIN;
    while (next_is(p, TOKEN_STRING)) {
        Encoding own = literal_encoding(p->dialect, spelling_of(p, *p->at));
        if (own != ENCODING_PLAIN && encoding != ENCODING_PLAIN && own != encoding)
            parse_fail(p, here(p), "strings with different prefixes cannot be joined");
        encoding = MAX(encoding, own);
        VEC_PUSH(&scratch, &pieces, take(p));
    }
    Bytes units = {0};
    VEC_EACH(piece, &pieces)
        literal_append_string(p->diags, piece->loc, spelling_of(p, *piece), encoding, &scratch, &units);
    Str bytes = {arena_copy(&p->unit->arena, units.items, units.count), units.count};
    Type *element = character_type(p, encoding);
    return string_literal_new(
        p, bytes, UNLIKELY(p->dialect->const_strings) ? type_qualified(p->types, element, QUALIFIER_CONST) : element);
}

StringLiteral *parse_string(Parser *p) {
    if (!next_is(p, TOKEN_STRING))
        parse_fail_expecting(p, "a string");
    if (p->at[1].kind == TOKEN_STRING)
        return join_strings(p);
    Binding *binding = binding_of(p, token_name(*p->at));
    if (binding->string)
        take(p);
    else
        binding->string = join_strings(p);
    return binding->string;
}

Str parse_string_text(Parser *p) {
    SrcLoc loc = here(p);
    const StringLiteral *string = parse_string(p);
    if (string->type->base->size != 1)
        parse_fail(p, loc, "a wide string cannot stand here");
    return (Str){string->bytes.data, strnlen(string->bytes.data, string->bytes.length)};
}

Expr *parse_compound_literal(Parser *p, Type *type, const Specifiers *storage, SrcLoc loc) {
    if (type_has_variable_size(type) || type->kind == TYPE_FUNCTION ||
        (type_is(type, IS_INCOMPLETE) && type->kind != TYPE_ARRAY))
        parse_fail(p, loc, "a compound literal cannot have the type '%s'", describe(p, type));
    bool is_constexpr = storage && storage->is_constexpr;
    bool is_static = !p->function || is_constexpr || (storage && storage->storage == STORAGE_STATIC);
    if (is_constexpr)
        type = type_qualified(p->types, type, QUALIFIER_CONST);
    Initializer *initializer = parse_initializer(p, &type, is_static);
    Expr *literal;
    if (!is_static) {
        literal = expr_temporary(p, type, loc);
        literal->kind = EXPR_COMPOUND_LITERAL;
        VEC_EACH(item, &initializer->items)
            literal->flags |= item->value ? effects_of(item->value) : 0;
    } else {
        Entity *object = entity_new(&p->unit->arena, ENTITY_STATIC_DATA, (Name){0}, loc, type);
        object->is_defined = true;
        object->is_thread_local = storage && storage->is_thread_local;
        object->is_constexpr = is_constexpr;
        object->contents = is_constexpr ? initializer : NULL;
        define(p, (Definition){.entity = object, .initializer = initializer});
        literal = expr_entity(p, object, type, loc);
    }
    literal->initializer = initializer;
    return literal;
}
