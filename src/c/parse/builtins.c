// The builtins that concern types, variadic functions, the stack and the compiler itself.
#include "c/parse/builtins.h"
#include "c/library.h"
#include "c/parse/declaration.h"

static Type *void_pointer(Parser *p) {
    return type_pointer_to(p->types, basic(p, TYPE_VOID));
}

// ---- Where the program is

static StringLiteral *function_name(Parser *p) {
    Type *element = type_qualified(p->types, basic(p, TYPE_CHAR), QUALIFIER_CONST);
    FunctionState *function = p->function;
    if (!function)
        return string_literal_new(p, STR(""), element);
    if (!function->name)
        function->name = string_literal_new(p, entity_name(p->unit, function->entity), element);
    return function->name;
}

static Expr *build_function_name(Parser *p, const BuiltinUse *use) {
    Expr *name = expr_string(p, function_name(p), use->loc);
    return use->builtin->least == READS_ITS_OWN ? name : expr_value(p, name);
}

static Expr *build_line(Parser *p, const BuiltinUse *use) {
    return expr_int(p, (int)source_place(p->diags->sources, use->loc).line, use->loc);
}

static Expr *build_file(Parser *p, const BuiltinUse *use) {
    const char *spelt = source_place(p->diags->sources, use->loc).path;
    Str path = str_from(prefix_map_apply(&p->unit->arena, &p->unit->options->macro_prefixes, spelt));
    Type *element = type_qualified(p->types, basic(p, TYPE_CHAR), QUALIFIER_CONST);
    return expr_value(p, expr_string(p, string_literal_new(p, path, element), use->loc));
}

// ---- Types and constants

static Expr *build_offsetof(Parser *p, const BuiltinUse *use) {
    Expr *sizes = NULL;
    expect(p, TOKEN_LEFT_PAREN);
    Type *pointer = type_pointer_to(p->types, parse_type_name(p, &sizes));
    expect(p, TOKEN_COMMA);
    Expr *place = expr_dereference(p, expr_constant(p, pointer, 0, use->loc), use->loc);
    place = expr_member(p, place, expect(p, TOKEN_IDENTIFIER), false);
    while (!take_if(p, TOKEN_RIGHT_PAREN)) {
        if (take_if(p, TOKEN_LEFT_BRACKET)) {
            place = expr_subscript(p, place, parse_expression(p), use->loc);
            expect(p, TOKEN_RIGHT_BRACKET);
        } else {
            bool is_arrow = take_if(p, TOKEN_ARROW);
            if (!is_arrow)
                expect(p, TOKEN_DOT);
            place = expr_member(p, place, expect(p, TOKEN_IDENTIFIER), is_arrow);
        }
    }
    return expr_folded(p, expr_convert(p, expr_address(p, place, use->loc), basic(p, TYPE_ULONG)));
}

static Expr *build_types_compatible(Parser *p, const BuiltinUse *use) {
    Expr *sizes = NULL;
    expect(p, TOKEN_LEFT_PAREN);
    Type *first = type_unqualified(p->types, parse_type_name(p, &sizes));
    expect(p, TOKEN_COMMA);
    Type *second = type_unqualified(p->types, parse_type_name(p, &sizes));
    expect(p, TOKEN_RIGHT_PAREN);
    return expr_int(p, types_compatible(p->types, first, second), use->loc);
}

static Expr *build_choose(Parser *p, const BuiltinUse *use) {
    p->depths.unevaluated++;
    Arguments arguments = parse_arguments(p, 3);
    p->depths.unevaluated--;
    if (arguments.count != 3)
        parse_fail(p, use->loc, "'%s' takes three arguments", spell(p, use->name));
    BuiltinUse read = {.name = use->name, .arguments = arguments.items};
    return arguments.items[builtin_constant_argument(p, &read, 0) ? 1 : 2];
}

// The numbers are gcc's, from its typeclass.h.
static Expr *build_classify_type(Parser *p, const BuiltinUse *use) {
    const Type *type = use->arguments[0]->type;
    int class = type_is(type, IS_INTEGER)   ? 1
                : type_is(type, IS_POINTER) ? 5
                : type_is(type, IS_FLOAT)   ? 8
                : type_is(type, IS_COMPLEX) ? 9
                : type->kind == TYPE_STRUCT ? 12
                : type->kind == TYPE_UNION  ? 13
                : type->kind == TYPE_VOID   ? 0
                                            : -1;
    return expr_int(p, class, use->loc);
}

// ---- Hints

static Expr *build_same_pointer(Parser *p, const BuiltinUse *use) {
    Type *any = type_pointer_to(p->types, type_qualified(p->types, basic(p, TYPE_VOID), QUALIFIER_CONST));
    return builtin_after_rest(p, use, 1, expr_convert(p, builtin_argument(p, use, 0, any), void_pointer(p)));
}

static Expr *build_same_value(Parser *p, const BuiltinUse *use) {
    return builtin_after_rest(p, use, 1, expr_cast(p, use->arguments[0], use->arguments[0]->type, use->loc));
}

static Expr *build_nothing(Parser *p, const BuiltinUse *use) {
    return builtin_after_rest(p, use, 0, expr_nothing(p, use->loc));
}

static Expr *build_prefetch(Parser *p, const BuiltinUse *use) {
    enum { HIGHEST_LOCALITY = 3 };
    Type *any =
        type_pointer_to(p->types, type_qualified(p->types, basic(p, TYPE_VOID), QUALIFIER_CONST | QUALIFIER_VOLATILE));
    uint64_t locality = use->count > 2 ? builtin_constant_argument(p, use, 2) : HIGHEST_LOCALITY;
    Expr *arguments[] = {builtin_argument(p, use, 0, any), expr_size(p, MIN(locality, HIGHEST_LOCALITY), use->loc)};
    return expr_primitive(p, PRIMITIVE_PREFETCH, basic(p, TYPE_VOID), use->loc, arguments, 2);
}

static Expr *build_plain_primitive(Parser *p, const BuiltinUse *use) {
    return expr_primitive(p, use->builtin->detail, basic(p, TYPE_VOID), use->loc, NULL, 0);
}

// ---- Variadic functions

// That of `ms_abi` is a plain pointer.
static bool is_microsoft_list(const Expr *list) {
    return list->flags & EXPR_IS_LVALUE && type_is(list->type, IS_POINTER) && list->type->base->kind == TYPE_CHAR;
}

// Gives its address.
static Expr *list_argument(Parser *p, const BuiltinUse *use, uint32_t index) {
    Expr *list = use->arguments[index];
    if (is_microsoft_list(list))
        return expr_address(p, list, list->loc);
    if (!p->va_list_type || !type_is(list->type, IS_POINTER) || list->type->base->plain != p->va_list_type->base)
        fail_builtin_argument(p, use, index, "a 'va_list'");
    return list;
}

static Expr *build_va_start(Parser *p, const BuiltinUse *use) {
    Expr *list = list_argument(p, use, 0);
    if (!p->function || !p->function->entity->type->is_variadic)
        parse_fail(p, use->loc, "'va_start' needs a function whose parameters end in '...'");
    if (is_microsoft_list(use->arguments[0]) != p->function->entity->type->is_microsoft)
        fail_builtin_argument(p, use, 0, "the kind of 'va_list' that suits this function's calling convention");
    return expr_primitive(p, PRIMITIVE_VA_START, basic(p, TYPE_VOID), use->loc, &list, 1);
}

static Expr *build_va_copy(Parser *p, const BuiltinUse *use) {
    Expr *to = expr_dereference(p, list_argument(p, use, 0), use->loc);
    Expr *from = expr_dereference(p, list_argument(p, use, 1), use->loc);
    return expr_cast(p, expr_assign(p, to, from, use->loc), basic(p, TYPE_VOID), use->loc);
}

// `(expression, type)`
static Type *parse_value_and_type(Parser *p, Expr **value, Expr **sizes) {
    expect(p, TOKEN_LEFT_PAREN);
    *value = expr_value(p, parse_assignment(p));
    expect(p, TOKEN_COMMA);
    Type *type = parse_type_name(p, sizes);
    expect(p, TOKEN_RIGHT_PAREN);
    return type;
}

static Expr *build_va_arg(Parser *p, const BuiltinUse *use) {
    Expr *list, *sizes = NULL;
    Type *type = parse_value_and_type(p, &list, &sizes)->plain;
    Primitive primitive = is_microsoft_list(list) ? PRIMITIVE_MICROSOFT_VA_ARG : PRIMITIVE_VA_ARG;
    list = list_argument(p, &(BuiltinUse){.name = use->name, .arguments = &list}, 0);
    if (type_is(type, IS_INCOMPLETE | IS_DECAYING))
        parse_fail(p, use->loc, "no argument can have the type '%s'", describe(p, type));
    if (type_has_variable_size(type))
        return expr_after(
            p, sizes,
            expr_dereference(p, expr_primitive(p, primitive, type_pointer_to(p->types, type), use->loc, &list, 1),
                             use->loc));
    Type *passed = type_promoted_argument(p->types, type);
    if (passed->size != type->size)
        diag_warning(p->diags, WARN_UNNAMED, use->loc, "'%s' is promoted to '%s' when it is passed through '...'",
                     describe(p, type), describe(p, passed));
    Expr *value = expr_primitive(p, primitive, passed, use->loc, &list, 1);
    return expr_after(p, sizes, passed == type ? value : expr_convert(p, value, type));
}

static Expr *build_va_arg_pack(Parser *p, const BuiltinUse *use) {
    if (!p->function || !p->function->entity->is_inline)
        parse_fail(p, use->loc, "'%s' can only stand in an inline function", spell(p, use->name));
    p->function->body->forwards_arguments = true;
    return expr_primitive(p, use->builtin->detail, basic(p, TYPE_INT), use->loc, NULL, 0);
}

// ---- The stack

Expr *expr_alloca(Parser *p, Expr *size, uint64_t alignment, SrcLoc loc) {
    for (Guard *guard = p->around.guard; guard && !guard->keeps_stack; guard = guard->outer)
        guard->keeps_stack = true;
    Expr *arguments[] = {size, expr_size(p, alignment, loc)};
    return expr_primitive(p, PRIMITIVE_ALLOCA, void_pointer(p), loc, arguments, 2);
}

static Expr *build_aligned_alloca(Parser *p, const BuiltinUse *use) {
    uint64_t bits = builtin_constant_argument(p, use, 1);
    if (!is_power_of_two(bits) || bits < 8 || bits > INT32_MAX)
        parse_fail(p, use->arguments[1]->loc, "an alignment in bits must be a power of two, from 8 up");
    return expr_alloca(p, builtin_argument(p, use, 0, basic(p, TYPE_ULONG)), bits / 8, use->loc);
}

static Expr *build_jump(Parser *p, const BuiltinUse *use) {
    Expr *buffer = builtin_argument(p, use, 0, void_pointer(p));
    bool sets = use->builtin->detail == PRIMITIVE_SET_JUMP;
    if (!sets && builtin_constant_argument(p, use, 1) != 1)
        fail_builtin_argument(p, use, 1, "the constant 1");
    if (sets && p->function)
        p->function->body->is_reentered = true;
    return expr_primitive(p, use->builtin->detail, basic(p, sets ? TYPE_INT : TYPE_VOID), use->loc, &buffer, 1);
}

// For a conservative collector: the registers that calls preserve are put where it will find them.
static Expr *build_unwind_init(Parser *p, const BuiltinUse *use) {
    if (p->function)
        p->function->body->is_reentered = true;
    return expr_nothing(p, use->loc);
}

// What the stack pointer was before the call of this function.
static Expr *build_call_frame_address(Parser *p, const BuiltinUse *use) {
    Expr *frame = expr_primitive(p, PRIMITIVE_FRAME_ADDRESS, void_pointer(p), use->loc, NULL, 0);
    return expr_offset_pointer(p, frame, expr_size(p, 2 * void_pointer(p)->size, use->loc), false, use->loc);
}

// A frame starts with its caller's frame address, which the return address follows.
static Expr *build_frame_word(Parser *p, const BuiltinUse *use) {
    enum { DEEPEST = 1024 };
    Type *words = type_pointer_to(p->types, void_pointer(p));
    Expr *frame = expr_primitive(p, PRIMITIVE_FRAME_ADDRESS, void_pointer(p), use->loc, NULL, 0);
    uint64_t depth = builtin_constant_argument(p, use, 0);
    if (depth > DEEPEST)
        parse_fail(p, use->loc, "'%s' can go up by at most %d frames", spell(p, use->name), DEEPEST);
    for (; depth; depth--)
        frame = expr_dereference(p, expr_convert(p, frame, words), use->loc);
    if (use->builtin->detail)
        frame = expr_subscript(p, expr_convert(p, frame, words), expr_int(p, 1, use->loc), use->loc);
    return expr_convert(p, frame, void_pointer(p));
}

// ---- Vectors

static Expr *build_shuffle(Parser *p, const BuiltinUse *use) {
    return vector_shuffle(p, use->arguments[0], use->count == 3 ? use->arguments[1] : NULL,
                          use->arguments[use->count - 1], use->loc);
}

static Expr *build_shuffle_vector(Parser *p, const BuiltinUse *use) {
    return vector_pick(p, use->arguments, use->count, use->loc);
}

static Expr *build_convert_vector(Parser *p, const BuiltinUse *use) {
    Expr *value, *sizes = NULL;
    Type *type = parse_value_and_type(p, &value, &sizes);
    return vector_convert(p, value, type, use->loc);
}

const Builtin general_builtins[] = {
    {"__func__", build_function_name, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__FUNCTION__", build_function_name, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__PRETTY_FUNCTION__", build_function_name, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__builtin_FUNCTION", build_function_name, 0, 0, SUFFIX_NONE, 0},
    {"__builtin_LINE", build_line, 0, 0, SUFFIX_NONE, 0},
    {"__builtin_FILE", build_file, 0, 0, SUFFIX_NONE, 0},
    {"__builtin_offsetof", build_offsetof, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__builtin_types_compatible_p", build_types_compatible, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__builtin_choose_expr", build_choose, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__builtin_classify_type", build_classify_type, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_assume_aligned", build_same_pointer, 2, 3, SUFFIX_NONE, 0},
    {"__builtin_extract_return_addr", build_same_pointer, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_frob_return_addr", build_same_pointer, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_assoc_barrier", build_same_value, 1, 1, SUFFIX_NONE, 0},
    {"__builtin___clear_cache", build_nothing, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_prefetch", build_prefetch, 1, 3, SUFFIX_NONE, 0},
    {"__builtin_trap", build_plain_primitive, 0, 0, SUFFIX_NONE, PRIMITIVE_TRAP},
    {"__builtin_unreachable", build_plain_primitive, 0, 0, SUFFIX_NONE, PRIMITIVE_UNREACHABLE},
    {"__builtin_va_start", build_va_start, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_va_end", build_nothing, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_va_copy", build_va_copy, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_sysv_va_start", build_va_start, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_sysv_va_end", build_nothing, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_sysv_va_copy", build_va_copy, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_ms_va_start", build_va_start, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_ms_va_end", build_nothing, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_ms_va_copy", build_va_copy, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_va_arg", build_va_arg, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {"__builtin_va_arg_pack", build_va_arg_pack, 0, 0, SUFFIX_NONE, PRIMITIVE_VA_ARG_PACK},
    {"__builtin_va_arg_pack_len", build_va_arg_pack, 0, 0, SUFFIX_NONE, PRIMITIVE_VA_ARG_COUNT},
    {"__builtin_alloca_with_align", build_aligned_alloca, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_setjmp", build_jump, 1, 1, SUFFIX_NONE, PRIMITIVE_SET_JUMP},
    {"__builtin_longjmp", build_jump, 2, 2, SUFFIX_NONE, PRIMITIVE_LONG_JUMP},
    {"__builtin_unwind_init", build_unwind_init, 0, 0, SUFFIX_NONE, 0},
    {"__builtin_dwarf_cfa", build_call_frame_address, 0, 0, SUFFIX_NONE, 0},
    {"__builtin_alloca_with_align_and_max", build_aligned_alloca, 3, 3, SUFFIX_NONE, 0},
    {"__builtin_frame_address", build_frame_word, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_return_address", build_frame_word, 1, 1, SUFFIX_NONE, 1},
    {"__builtin_shuffle", build_shuffle, 2, 3, SUFFIX_NONE, 0},
    {"__builtin_shufflevector", build_shuffle_vector, 3, ANY_COUNT, SUFFIX_NONE, 0},
    {"__builtin_convertvector", build_convert_vector, READS_ITS_OWN, 0, SUFFIX_NONE, 0},
    {0},
};
