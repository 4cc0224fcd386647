// Declares the compiler's own types and builtins when a program first names them, so start-up costs nothing.
#include "base/words.h"
#include "c/library.h"
#include "c/parse/builtins.h"
#include "c/parse/declaration.h"
#include "x64/abi.h"

static const Builtin *const tables[] = {general_builtins, query_builtins,  integer_builtins, float_builtins,
                                        atomic_builtins,  target_builtins, machine_builtins};

// The type that `suffix` picks; TYPE_VOID if the builtin has no such suffix.
static TypeKind suffix_type(Str suffix, SuffixKind kind) {
    if (kind == SUFFIX_FLOAT) {
        TypeKind real = library_strip_float_suffix(&suffix);
        return suffix.length ? TYPE_VOID : real;
    }
    bool is_unsigned = kind == SUFFIX_UNSIGNED;
    if (!suffix.length || (kind == SUFFIX_SIZE && word_is_among("_1 _2 _4 _8 _16 ", suffix)))
        return is_unsigned ? TYPE_UINT : TYPE_INT;
    if ((kind == SUFFIX_SIGNED || is_unsigned) && word_is_among("l ll imax ", suffix))
        return is_unsigned ? TYPE_ULONG : TYPE_LONG;
    return TYPE_VOID;
}

static const Builtin *find_builtin(Str name, TypeKind *type) {
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Builtin *builtin = tables[i]; builtin->name; builtin++) {
            Str stem = str_from(builtin->name);
            if (!str_starts_with(name, stem))
                continue;
            *type = suffix_type((Str){name.data + stem.length, name.length - stem.length}, builtin->suffix);
            if (*type != TYPE_VOID)
                return builtin;
        }
    }
    return NULL;
}

// Empty unless `name` is `__builtin_` and a library function's.
static Str library_name(Str name) {
    Str prefix = STR("__builtin_");
    if (!str_starts_with(name, prefix))
        return STR("");
    Str rest = {name.data + prefix.length, name.length - prefix.length};
    return library_has_function(rest) ? rest : STR("");
}

bool parse_has_builtin(Str name) {
    TypeKind type;
    const Builtin *builtin = find_builtin(name, &type);
    return (builtin && !str_ends_with(name, STR("__"))) || library_name(name).length || library_has_function(name);
}

// ---- Types

// Its one member has no name, since only the preprocessor can make names.
static Type *opaque_record(Parser *p, Type *contents) {
    Tag *tag = ARENA_NEW(&p->unit->arena, Tag);
    tag->type = type_for_tag(p->types, tag);
    tag->members = ARENA_NEW(&p->unit->arena, Member);
    tag->members->type = contents;
    tag->member_count = 1;
    type_lay_out(tag->type, (LayoutRequest){0});
    return tag->type;
}

static Type *va_list_type(Parser *p) {
    Type *word = basic(p, TYPE_ULONG);
    if (!p->va_list_type)
        p->va_list_type =
            type_array_of(p->types, opaque_record(p, type_array_of(p->types, word, VA_LIST_SIZE / word->size)), 1);
    return p->va_list_type;
}

// It lies in memory, and travels in a structure, as the binary float of its size does. NULL for another name.
static Type *decimal_type(Parser *p, Name name, Str text) {
    if (!word_is_among("_Decimal32 _Decimal64 _Decimal128 ", text))
        return NULL;
    char digit = text.data[strlen("_Decimal")];
    Type *type = opaque_record(p, basic(p, digit == '3' ? TYPE_FLOAT : digit == '6' ? TYPE_DOUBLE : TYPE_FLOAT128));
    type->traits |= IS_DECIMAL;
    type->tag->name = name;
    return type;
}

static Type *predefined_type(Parser *p, Str name) {
    if (word_is_among("__builtin_va_list __builtin_sysv_va_list ", name))
        return va_list_type(p);
    if (str_equal(name, STR("__builtin_ms_va_list")))
        return type_pointer_to(p->types, basic(p, TYPE_CHAR));
    TypeKind kind = str_equal(name, STR("__int128_t"))    ? TYPE_INT128
                    : str_equal(name, STR("__uint128_t")) ? TYPE_UINT128
                    : str_equal(name, STR("__float128"))  ? TYPE_FLOAT128
                    : str_equal(name, STR("__float80"))   ? TYPE_LDOUBLE
                                                          : TYPE_VOID;
    return kind == TYPE_VOID ? NULL : basic(p, kind);
}

Entity *declare_predefined(Parser *p, Name name) {
    Str text = name_text(p->unit->names, name);
    if (!str_starts_with(text, STR("__")) && !str_starts_with(text, STR("_D")))
        return NULL;
    Entity *entity = NULL;
    TypeKind kind;
    Type *type = text.data[1] == 'D' ? decimal_type(p, name, text) : predefined_type(p, text);
    const Builtin *builtin = type ? NULL : find_builtin(text, &kind);
    if (type) {
        entity = entity_new(&p->unit->arena, ENTITY_TYPEDEF, name, NO_LOC, type);
    } else if (builtin) {
        entity = entity_new(&p->unit->arena, ENTITY_BUILTIN, name, NO_LOC, basic(p, kind));
        entity->row = builtin;
    } else if ((text = library_name(text)).length) {
        entity = declare_runtime_function(p, text, library_function_type(p->types, text));
        entity->name = name;
        entity->is_classified = false;
    }
    return binding_of(p, name)->entity = entity;
}

// ---- Uses

void fail_builtin_argument(Parser *p, const BuiltinUse *use, uint32_t index, const char *wanted) {
    const Expr *argument = use->arguments[index];
    parse_fail(p, argument->loc, "argument %u of '%s' must be %s, but it is '%s'", index + 1, spell(p, use->name),
               wanted, describe(p, argument->type));
}

Expr *builtin_argument(Parser *p, const BuiltinUse *use, uint32_t index, Type *type) {
    const Entity callee = {.name = use->name};
    Expr *value = use->arguments[index];
    // Only the checks are wanted, since a coerced value could not be converted again.
    expr_assigned(p, value, type, (Purpose){FOR_ARGUMENT, index + 1, &callee});
    return type_is(type, IS_SCALAR) ? expr_convert(p, value, type->plain) : value;
}

uint64_t builtin_constant_argument(Parser *p, const BuiltinUse *use, uint32_t index) {
    const Expr *value = expr_folded(p, use->arguments[index]);
    if (!expr_is_constant(value) || !type_is(value->type, IS_INTEGER))
        parse_fail(p, value->loc, "argument %u of '%s' must be an integer constant", index + 1, spell(p, use->name));
    return (uint64_t)value->bits;
}

Expr *builtin_after_rest(Parser *p, const BuiltinUse *use, uint32_t first, Expr *result) {
    for (uint32_t i = use->count; i > first; i--)
        if (effects_of(use->arguments[i - 1]))
            result = expr_after(p, use->arguments[i - 1], result);
    return result;
}

Expr *parse_builtin(Parser *p, const Entity *entity, SrcLoc loc) {
    const Builtin *builtin = entity->row;
    BuiltinUse use = {.builtin = builtin, .type = entity->type, .loc = loc, .name = entity->name};
    if (builtin->least != READS_ITS_OWN) {
        if (!next_is(p, TOKEN_LEFT_PAREN))
            parse_fail(p, loc, "the builtin '%s' can only be called", spell(p, use.name));
        Arguments arguments = parse_arguments(p, builtin->least);
        if (arguments.count < builtin->least || (builtin->most != ANY_COUNT && arguments.count > builtin->most))
            parse_fail(p, loc, "too %s arguments to '%s'", arguments.count < builtin->least ? "few" : "many",
                       spell(p, use.name));
        VEC_EACH(argument, &arguments)
            *argument = expr_value(p, *argument);
        use.arguments = arguments.items;
        use.count = arguments.count;
    }
    nest(p);
    Expr *result = builtin->build(p, &use);
    unnest(p);
    return result;
}

// ---- Library functions that are more than a call

typedef enum {
    PLAIN_CALL,
    CALL_INTRINSIC,
    CALL_ALLOCA,
    CALL_STRLEN,
    CALL_FABS,
    CALL_ABS,
    CALL_REAL,
    CALL_IMAGINARY,
    CALL_CONJUGATE,
    CALL_CHECKED,
} CallKind;

static CallKind kind_of_call(Str name, CallKind last) {
    static const char *const names[] = {
        [CALL_ALLOCA] = "alloca ",
        [CALL_STRLEN] = "strlen ",
        [CALL_ABS] = "abs labs llabs imaxabs ",
        [CALL_FABS] = "fabs fabsf fabsl fabsf32 fabsf64 fabsf128 fabsf32x fabsf64x fabsq ",
        [CALL_REAL] = "creal crealf creall ",
        [CALL_IMAGINARY] = "cimag cimagf cimagl ",
        [CALL_CONJUGATE] = "conj conjf conjl ",
        [CALL_CHECKED] = "__memcpy_chk __memmove_chk __mempcpy_chk __memset_chk __strcpy_chk __stpcpy_chk "
                         "__strncpy_chk __stpncpy_chk __strcat_chk __strncat_chk ",
    };
    for (size_t kind = CALL_ALLOCA; kind <= last; kind++)
        if (word_is_among(names[kind], name))
            return (CallKind)kind;
    return PLAIN_CALL;
}

static uint8_t math_function_named(Str name) {
    uint8_t math = constant_math_named(name);
    library_strip_float_suffix(&name);
    return math ? math : constant_math_named(name);
}

static uint8_t hints_of_library_function(const Parser *p, Str name, bool is_math) {
    if (!is_math)
        return library_hints(name);
    bool is_const = p->unit->options->math.no_errno && !p->dialect->rounding_math;
    return (word_is_among("sqrt sqrtf ", name) ? HINT_IS_SQUARE_ROOT : 0) |
           (is_const ? HINT_READS_NOTHING | HINT_WRITES_NOTHING : 0);
}

void classify_library_function(Parser *p, Entity *function) {
    function->is_classified = true;
    function->returns_twice = entity_has(function, ATTRIBUTE_RETURNS_TWICE);
    if (function->linkage != LINKAGE_EXTERNAL || function->is_defined)
        return;
    if (entity_has(function, ATTRIBUTE_INTRINSIC)) {
        function->builtin = CALL_INTRINSIC;
        return;
    }
    Str name = entity_name(p->unit, function);
    function->returns_twice |= library_returns_twice(name);
    bool is_spelt_builtin = !function->loc.offset;
    if (is_spelt_builtin)
        name = attribute_find(function->attributes, ATTRIBUTE_ASM_NAME)->text;
    bool optimizes = options_use_optimizer(p->unit->options);
    CallKind kind = kind_of_call(name, optimizes && is_spelt_builtin ? CALL_CHECKED : CALL_CONJUGATE);
    uint8_t math = type_is(function->type->base, IS_FLOAT) ? math_function_named(name) : 0;
    uint8_t hints = optimizes ? hints_of_library_function(p, name, math) : 0;
    if ((kind || math || hints) &&
        (is_spelt_builtin || options_allow_builtin(p->unit->options, name) || kind == CALL_ALLOCA) &&
        function->type->has_prototype &&
        types_compatible(p->types, function->type, library_function_type(p->types, name))) {
        function->builtin = kind;
        function->math = math;
        function->hints = hints;
    }
}

static Expr *absolute_integer(Parser *p, Expr *value, SrcLoc loc) {
    Expr *setup = NULL;
    value = expr_share(p, value, &setup);
    Expr *is_negative = expr_binary(p, OP_LESS, value, expr_int(p, 0, loc), loc);
    return expr_after(p, setup, expr_choice(p, is_negative, expr_unary(p, OP_NEGATE, value, loc), value, loc));
}

Expr *simplify_library_call(Parser *p, Expr *call) {
    if (call->left->entity->builtin == CALL_INTRINSIC)
        return expand_intrinsic(p, call);
    Expr *argument = call->arguments[0];
    Type *parameter = call->left->entity->type->parameters[0];
    LinkConstant address;
    switch ((CallKind)call->left->entity->builtin) {
    case CALL_ALLOCA: return expr_alloca(p, argument, alignof(max_align_t), call->loc);
    case CALL_CHECKED:
        return skip_needless_check(p, call, attribute_find(call->left->entity->attributes, ATTRIBUTE_ASM_NAME)->text);
    case CALL_FABS: return expr_compute_unary(p, OP_ABSOLUTE, call->type, argument, call->loc);
    case CALL_ABS: return absolute_integer(p, expr_convert(p, argument, parameter), call->loc);
    case CALL_REAL: return expr_convert(p, complex_part(p, argument, false, call->loc), call->type);
    case CALL_IMAGINARY: return expr_convert(p, complex_part(p, argument, true, call->loc), call->type);
    case CALL_CONJUGATE: return complex_unary(p, OP_COMPLEMENT, argument, call->loc);
    default:
        if (!constant_evaluate(argument, &address) || !address.base || address.base->kind != EXPR_STRING)
            return call;
        Str text = address.base->string->bytes;
        return address.bits > text.length
                   ? call
                   : expr_size(p, strnlen(text.data + address.bits, text.length - (size_t)address.bits), call->loc);
    }
}
