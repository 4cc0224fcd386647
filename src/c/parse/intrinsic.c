// Calls of intrinsics. Each becomes an `asm` or a simpler tree where it stands.
//
// An intrinsic is a prototype whose `intrinsic` attribute holds a recipe: ways with `!` between them, of which the
// first that fits is taken. A way is FEATURES|CONSTRAINTS|CLOBBERS|TEXT, with commas within the first three.
// The constraints are the result's, if there is one, and then one for each parameter. Those with a `#` ask for a
// constant: `#4` one of four bits, `#s` a scale, `#r` a rounding mode, `#e` the choice to suppress exceptions, `#c`
// any. The text is an `asm` template, in which `@` is the place of the rounding mode; or `=` and a name from `forms`.
#include "c/parse/builtins.h"
#include "c/parse/declaration.h"

enum { ROUND_AS_CURRENT = 4, ROUND_QUIETLY = 8, ROUNDING_DIRECTIONS = 4 };

typedef struct {
    Str features, constraints, clobbers, text;
} Way;

typedef struct {
    Expr **arguments; // of exactly the parameters' types
    uint32_t count;
    Type *result;
    SrcLoc loc;
} IntrinsicCall;

// Only the optimizer can make an immediate of what is no constant yet.
static bool is_late_immediate(const Parser *p, Str constraint, const Expr *value) {
    const Entity *function = p->function ? p->function->entity : NULL;
    return options_use_optimizer(p->unit->options) && function &&
           (function->is_inline || function->linkage == LINKAGE_INTERNAL) && !expr_is_constant(value) &&
           constraint.length == 2 && constraint.data[0] == '#' && !strchr("cer", constraint.data[1]);
}

// ---- Forms that need no instruction of their own

static Expr *unaligned_object(Parser *p, Expr *pointer, Type *type, SrcLoc loc) {
    return expr_dereference(p, expr_convert(p, pointer, type_pointer_to(p->types, type_aligned(p->types, type, 1))),
                            loc);
}

static Expr *value_at(Parser *p, Expr *pointer, const IntrinsicCall *call) {
    return expr_reinterpret(p, unaligned_object(p, pointer, call->result, call->loc), call->result);
}

static Expr *build_load(Parser *p, const IntrinsicCall *call) {
    return value_at(p, call->arguments[0], call);
}

static Expr *build_store(Parser *p, const IntrinsicCall *call) {
    Expr *value = call->arguments[1], *place = unaligned_object(p, call->arguments[0], value->type->plain, call->loc);
    return expr_cast(p, expr_assign(p, place, value, call->loc), call->result, call->loc);
}

static Expr *build_cast(Parser *p, const IntrinsicCall *call) {
    return expr_reinterpret(p, call->arguments[0], call->result);
}

// Storing the lanes and then loading the whole would stall, so constant ones are kept as data.
static Expr *constant_vector(Parser *p, const IntrinsicCall *call) {
    uint64_t size = call->result->size, lane_size = call->arguments[0]->type->size;
    char *bytes = ARENA_ARRAY(&p->unit->arena, char, size);
    for (uint64_t lane = 0; lane < size / lane_size; lane++)
        memcpy(bytes + lane * lane_size, &call->arguments[lane % call->count]->bits, lane_size);
    StringLiteral *data = string_literal_new(p, (Str){bytes, size}, basic(p, TYPE_CHAR));
    return value_at(p, expr_value(p, expr_string(p, data, call->loc)), call);
}

// The arguments go into the lanes from the lowest up, and again until the vector is full.
static Expr *build_ascending(Parser *p, const IntrinsicCall *call) {
    bool is_constant = true;
    for (uint32_t i = 0; i < call->count; i++)
        is_constant &= expr_is_constant(call->arguments[i]);
    if (is_constant)
        return constant_vector(p, call);

    Type *lane = call->arguments[0]->type->plain;
    Type *type = type_vector_of(p->types, lane, call->result->size / lane->size);
    Expr *setup = NULL, *vector = expr_empty_literal(p, type, call->loc);
    for (uint32_t i = 0; i < call->count && call->count < type->length; i++)
        call->arguments[i] = expr_share(p, call->arguments[i], &setup);
    for (uint64_t i = 0; i < type->length; i++) {
        Expr *value = call->arguments[i % call->count];
        vector->flags |= effects_of(value);
        VEC_PUSH(&p->trees, &vector->initializer->items, (InitItem){i * lane->size, lane, NULL, value});
    }
    return expr_after(p, setup, expr_reinterpret(p, vector, call->result));
}

static Expr *build_descending(Parser *p, const IntrinsicCall *call) {
    IntrinsicCall reversed = *call;
    reversed.arguments = ARENA_ARRAY_UNSET(&p->trees, Expr *, call->count);
    for (uint32_t i = 0; i < call->count; i++)
        reversed.arguments[i] = call->arguments[call->count - 1 - i];
    return build_ascending(p, &reversed);
}

static bool is_load(const IntrinsicCall *call) {
    return call->count == 1 && type_is(call->arguments[0]->type, IS_POINTER) && type_is(call->result, IS_VECTOR);
}

static bool is_store(const IntrinsicCall *call) {
    return call->count == 2 && type_is(call->arguments[0]->type, IS_POINTER) &&
           type_is(call->arguments[1]->type, IS_VECTOR);
}

static bool is_cast(const IntrinsicCall *call) {
    const Type *from = call->count == 1 ? call->arguments[0]->type : NULL;
    return from && from->traits & call->result->traits & IS_VECTOR && from->size == call->result->size;
}

static bool is_of_lanes(const IntrinsicCall *call) {
    const Type *lane = call->count ? call->arguments[0]->type : NULL;
    for (uint32_t i = 1; i < call->count; i++)
        if (call->arguments[i]->type != lane)
            return false;
    return lane && type_is(lane, IS_REAL) && type_is(call->result, IS_VECTOR) && lane->size <= call->result->size;
}

// Any program can spell the attribute, so each form checks the signature.
static const struct {
    const char *name;
    bool (*suits)(const IntrinsicCall *call);
    Expr *(*build)(Parser *p, const IntrinsicCall *call);
} forms[] = {
    {"=load", is_load, build_load},          {"=store", is_store, build_store},       {"=cast", is_cast, build_cast},
    {"=set", is_of_lanes, build_descending}, {"=setr", is_of_lanes, build_ascending},
};

// ---- Constants

// NULL if `value` meets the constraint, and else what it should have been.
static const char *unmet_demand(Parser *p, Str constraint, const Expr *value) {
    if (!str_starts_with(constraint, STR("#")) || constraint.length != 2)
        return NULL;
    int64_t n = expr_is_constant(value) ? (int64_t)value->bits : INT64_MIN;
    switch (constraint.data[1]) {
    case 'c': return expr_is_constant(value) ? NULL : "a constant";
    case 's': return n == 1 || n == 2 || n == 4 || n == 8 ? NULL : "the constant 1, 2, 4 or 8";
    case 'e':
        return n == ROUND_AS_CURRENT || n == ROUND_QUIETLY || n == (ROUND_QUIETLY | ROUND_AS_CURRENT)
                   ? NULL
                   : "_MM_FROUND_CUR_DIRECTION or _MM_FROUND_NO_EXC";
    case 'r':
        return n == ROUND_AS_CURRENT || (n >= ROUND_QUIETLY && n < ROUND_QUIETLY + ROUNDING_DIRECTIONS)
                   ? NULL
                   : "_MM_FROUND_CUR_DIRECTION, or a direction with _MM_FROUND_NO_EXC";
    default: {
        int most = (1 << (constraint.data[1] & 0xf)) - 1, least = most == UINT8_MAX ? -UINT8_MAX - 1 : 0;
        return n >= least && n <= most ? NULL : arena_format(&p->trees, "a constant from 0 to %d", most);
    }
    }
}

static Str with_rounding(Parser *p, Str text, char kind, unsigned mode) {
    static const char directions[ROUNDING_DIRECTIONS][4] = {"rn-", "rd-", "ru-", "rz-"};
    Str before = str_take_until(&text, '@');
    const char *operand =
        mode == ROUND_AS_CURRENT
            ? ""
            : arena_format(&p->trees, "%%{%ssae%%},", kind == 'r' ? directions[mode % ROUNDING_DIRECTIONS] : "");
    return str_from(arena_format(&p->unit->arena, "%.*s%s%.*s", STR_ARGS(before), operand, STR_ARGS(text)));
}

// ---- Ways

static Expr *build_asm(Parser *p, const IntrinsicCall *call, Way way) {
    bool has_result = call->result->kind != TYPE_VOID;
    Asm parts = {.text = way.text, .output_count = has_result, .input_count = call->count};
    AsmOperand *operand = parts.operands = ARENA_ARRAY(&p->trees, AsmOperand, call->count + 1);
    Expr *result = has_result ? expr_temporary(p, call->result, call->loc) : NULL;
    if (has_result)
        *operand++ = (AsmOperand){.constraint = str_take_until(&way.constraints, ','), .value = result};
    for (uint32_t i = 0; i < call->count; i++, operand++) {
        *operand = (AsmOperand){.constraint = str_take_until(&way.constraints, ','), .value = call->arguments[i]};
        if (!str_starts_with(operand->constraint, STR("#")))
            continue;
        if (!expr_is_constant(operand->value)) {
            Expr *byte = expr_convert(p, operand->value, basic(p, TYPE_UCHAR));
            *operand = (AsmOperand){.constraint = STR("n"), .value = expr_convert(p, byte, basic(p, TYPE_INT))};
            continue;
        }
        uint8_t number = (uint8_t)operand->value->bits;
        if (str_equal(operand->constraint, STR("#r")) || str_equal(operand->constraint, STR("#e")))
            parts.text = with_rounding(p, parts.text, operand->constraint.data[1], number);
        *operand = (AsmOperand){.constraint = STR("n"), .value = expr_int(p, number, call->loc)};
    }

    VEC(Str) clobbers = {0};
    parts.is_volatile = str_starts_with(way.clobbers, STR("memory"));
    while (way.clobbers.length)
        VEC_PUSH(&p->unit->arena, &clobbers, str_take_until(&way.clobbers, ','));
    parts.clobbers = clobbers.items;
    parts.clobber_count = clobbers.count;
    Expr *statement = expr_asm(p, &parts, call->loc);
    return has_result ? expr_after(p, statement, result) : statement;
}

static Expr *build_way(Parser *p, const IntrinsicCall *call, Way way) {
    if (!str_starts_with(way.text, STR("=")))
        return build_asm(p, call, way);
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (str_equal(way.text, str_from(forms[i].name)) && forms[i].suits(call))
            return forms[i].build(p, call);
    parse_fail(p, call->loc, "this intrinsic's recipe '%.*s' does not suit its type", STR_ARGS(way.text));
}

static COLD const char *explain_lack(Parser *p, FeatureSet missing) {
    const char *options = "", *names = "";
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        if (!features_have(missing, feature))
            continue;
        options = arena_format(&p->trees, "%s -m%s", options, feature_option(feature));
        names = arena_format(&p->trees, "%s,%s", names, feature_option(feature));
    }
    return arena_format(&p->unit->arena,
                        "it needs the option '%s', or '__attribute__((target(\"%s\")))' on the function that calls it",
                        options + 1, names + 1);
}

// NULL if nothing keeps the call from going this way.
static const char *argument_obstacle(Parser *p, const IntrinsicCall *call, Str constraints, bool may_wait) {
    if (str_starts_with(constraints, STR("=")))
        str_take_until(&constraints, ',');
    for (uint32_t i = 0; i < call->count && constraints.length; i++) {
        Str constraint = str_take_until(&constraints, ',');
        const char *demand = unmet_demand(p, constraint, call->arguments[i]);
        if (demand && !(may_wait && is_late_immediate(p, constraint, call->arguments[i])))
            return arena_format(&p->unit->arena, "argument %u must be %s", i + 1, demand);
    }
    return NULL;
}

// As with gcc, the error comes only if the call is ever compiled: headers have unused functions for other processors.
static COLD Expr *refused_call(Parser *p, const IntrinsicCall *call, Name name, const char *reason) {
    Type *type = type_function_returning(p->types, call->result);
    Entity *function = entity_new(&p->unit->arena, ENTITY_FUNCTION, name, call->loc, type);
    Attribute *error = attribute_new(p, ATTRIBUTE_ERROR, call->loc, NULL);
    error->text = str_from(reason);
    function->attributes = error;
    function->linkage = LINKAGE_EXTERNAL;
    return expr_call(p, expr_entity(p, function, type, call->loc), (Arguments){0});
}

static Expr *follow_recipe(Parser *p, const IntrinsicCall *call, Name name, Str recipe) {
    FeatureSet features = p->function ? p->function->body->features : p->features, missing = 0;
    const char *obstacle = NULL;
    Way late = {0};
    while (recipe.length) {
        Way way = {.text = str_take_until(&recipe, '!')};
        way.features = str_take_until(&way.text, '|');
        way.constraints = str_take_until(&way.text, '|');
        way.clobbers = str_take_until(&way.text, '|');
        missing = features_listed(way.features) & ~features;
        if (!missing && !(obstacle = argument_obstacle(p, call, way.constraints, false)))
            return build_way(p, call, way);
        if (!missing && !late.text.length && !str_starts_with(way.text, STR("=")) &&
            !argument_obstacle(p, call, way.constraints, true))
            late = way;
    }
    if (late.text.length)
        return build_asm(p, call, late);
    return refused_call(p, call, name, missing ? explain_lack(p, missing) : obstacle ? obstacle : "it has no recipe");
}

void note_known_value(Entity *variable, const Expr *value) {
    Uint128 bits;
    if (!type_is(variable->type, IS_INTEGER) || !constant_evaluate_immediate(value, &bits))
        return;
    Int128 number = (Int128)constant_wrap(variable->type, bits);
    variable->known_value = (int32_t)number;
    variable->has_known_value = variable->known_value == number;
}

static Expr *exact_argument(Parser *p, Expr *argument, Type *type) {
    Uint128 bits;
    if (constant_evaluate_immediate(argument, &bits))
        argument = expr_constant(p, argument->type->plain, bits, argument->loc);
    if (type_is(type, IS_SCALAR))
        return expr_folded(p, expr_convert(p, argument, type->plain));
    return argument->type->plain == type->plain ? argument : expr_reinterpret(p, argument, type->plain);
}

Expr *expand_intrinsic(Parser *p, Expr *call) {
    const Entity *function = call->left->entity;
    for (uint32_t i = 0; i < function->type->parameter_count; i++)
        call->arguments[i] = exact_argument(p, call->arguments[i], function->type->parameters[i]);
    return follow_recipe(
        p, &(IntrinsicCall){call->arguments, function->type->parameter_count, call->type->plain, call->loc},
        function->name, attribute_find(function->attributes, ATTRIBUTE_INTRINSIC)->text);
}

void refuse_intrinsic_address(Parser *p, const Expr *function) {
    if (function->kind != EXPR_GLOBAL || !entity_has(function->entity, ATTRIBUTE_INTRINSIC))
        return;
    Diag *diag =
        diag_error(p->diags, function->loc, "the intrinsic '%s' has no address", spell(p, function->entity->name));
    diag_help(diag, "write a function that calls it, and take that function's address");
}

// ---- gcc's own builtins, as far as programs call them with no header

// The name, the result and the parameters, the recipe.
#define CRC32(name, sum, part, suffix) X(name, sum, sum, part, "crc32|=r,0,r||crc32" suffix " %2,%0")
#define PLAIN(name) X(name, VOID, VOID, VOID, "||memory|" #name)
// clang-format off
#define MACHINE_BUILTINS                                                                                        \
    PLAIN(pause) PLAIN(lfence) PLAIN(mfence) PLAIN(sfence) PLAIN(emms)                                          \
    CRC32(crc32qi, UINT, UCHAR, "b") CRC32(crc32hi, UINT, USHORT, "w") CRC32(crc32si, UINT, UINT, "l")          \
    CRC32(crc32di, ULLONG, ULLONG, "q")                                                                         \
    X(rdtsc, ULLONG, VOID, VOID, "|=a|memory,rdx|rdtsc; shl $32,%%rdx; or %%rdx,%0")                            \
    X(rdtscp, ULLONG, POINTER, VOID, "|=&a,r|memory,rcx,rdx|rdtscp; mov %%ecx,(%1); shl $32,%%rdx; or %%rdx,%0") \
    X(xgetbv, ULLONG, INT, VOID, "xsave|=a,c|memory,rdx|xgetbv; shl $32,%%rdx; or %%rdx,%0")                    \
    X(clflush, VOID, POINTER, VOID, "|r|memory|clflush (%0)")                                                   \
    X(bsrsi, INT, INT, VOID, "|=r,r||bsr %1,%0") X(bsrdi, LLONG, LLONG, VOID, "|=r,r||bsr %1,%0")
// clang-format on

#define X(name, ...) MACHINE_##name,
enum { MACHINE_BUILTINS };
#undef X

#define X(name, result, first, second, recipe) {TYPE_##result, {TYPE_##first, TYPE_##second}, recipe},
static const struct {
    uint8_t result, parameters[2];
    const char *recipe;
} signatures[] = {MACHINE_BUILTINS};
#undef X

static Expr *build_machine_builtin(Parser *p, const BuiltinUse *use) {
    uint8_t row = use->builtin->detail;
    Type *any_pointer = type_pointer_to(p->types, type_qualified(p->types, basic(p, TYPE_VOID), QUALIFIER_CONST));
    for (uint32_t i = 0; i < use->count; i++) {
        TypeKind kind = signatures[row].parameters[i];
        use->arguments[i] = builtin_argument(p, use, i, kind == TYPE_POINTER ? any_pointer : basic(p, kind));
    }
    return follow_recipe(p, &(IntrinsicCall){use->arguments, use->count, basic(p, signatures[row].result), use->loc},
                         use->name, str_from(signatures[row].recipe));
}

#define COUNT(first, second) ((TYPE_##first != TYPE_VOID) + (TYPE_##second != TYPE_VOID))
#define X(name, result, first, second, recipe)                             \
    {"__builtin_ia32_" #name, build_machine_builtin, COUNT(first, second), \
     COUNT(first, second),    SUFFIX_NONE,           MACHINE_##name},
const Builtin machine_builtins[] = {MACHINE_BUILTINS{0}};
