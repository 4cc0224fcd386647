// The builtins whose results depend on the optimizer: what is constant, how large an object is, and which way a branch
// goes. Without it, each has the answer that the tree alone gives.
#include "base/words.h"
#include "c/library.h"
#include "c/parse/builtins.h"
#include "c/parse/declaration.h"

static bool can_wait(const Parser *p, const Expr *subject) {
    return p->function && options_use_optimizer(p->unit->options) && !effects_of(subject);
}

static Expr *query(Parser *p, Primitive primitive, Type *type, Expr *const *arguments, uint32_t count) {
    Expr *expr = expr_primitive(p, primitive, type, arguments[0]->loc, arguments, count);
    expr->flags = (uint16_t)(primitive == PRIMITIVE_BOUND ? effects_of(arguments[0]) : 0);
    return expr;
}

static Expr *query_constancy(Parser *p, Expr *value) {
    return query(p, PRIMITIVE_IS_CONSTANT, basic(p, TYPE_INT), &value, 1);
}

static Expr *build_constant_p(Parser *p, const BuiltinUse *use) {
    Expr *value = use->arguments[0];
    bool is_string = value->kind == EXPR_ADDRESS && value->left->kind == EXPR_STRING;
    if (is_string || expr_is_constant(value) || (type_is(value->type, IS_IR_VALUE) && constant_is_certain(value)))
        return expr_int(p, 1, use->loc);
    bool is_number = type_is(value->type, IS_REAL) && type_is(value->type, IS_IR_VALUE) && value->type->size <= 8;
    return is_number && can_wait(p, value) ? query_constancy(p, value) : expr_int(p, 0, use->loc);
}

// ---- Sizes

static bool bytes_left_in(const Expr *object, bool in_member, int64_t offset, uint64_t *left);

bool bytes_left_at(const Expr *pointer, bool in_member, int64_t offset, uint64_t *left) {
    for (; pointer->kind != EXPR_ADDRESS; pointer = pointer->left) {
        if (pointer->kind == EXPR_PRIMITIVE && pointer->op == PRIMITIVE_BOUND)
            return bytes_left_at(pointer->arguments[0], in_member, offset, left);
        if (pointer->kind == EXPR_INDEX && expr_is_constant(pointer->right))
            offset = (int64_t)((uint64_t)offset + (uint64_t)pointer->right->bits * (uint64_t)pointer->scale);
        else if (pointer->kind != EXPR_CONVERT || !type_is(pointer->left->type, IS_POINTER))
            return false;
    }
    return bytes_left_in(pointer->left, in_member, offset, left);
}

static bool bytes_left_in(const Expr *object, bool in_member, int64_t offset, uint64_t *left) {
    const Expr *whole = object;
    uint64_t start = 0;
    for (; whole->kind == EXPR_MEMBER; whole = whole->left)
        start += whole->offset;
    if (whole->kind == EXPR_DEREFERENCE && (whole == object || !in_member))
        return bytes_left_at(whole->left, in_member, (int64_t)((uint64_t)offset + start), left);
    if (whole->kind != EXPR_LOCAL && whole->kind != EXPR_GLOBAL && whole->kind != EXPR_STRING)
        return false;
    // A flexible array member may have been initialized.
    uint64_t size = in_member || !object->type->size ? object->type->size : whole->type->size - start;
    bool is_inside = offset >= (in_member ? 0 : -(int64_t)start) && offset <= (int64_t)size;
    *left = is_inside ? size - (uint64_t)offset : 0;
    return size && !(whole->type->kind == TYPE_STRUCT &&
                     !whole->type->tag->members[whole->type->tag->member_count - 1].type->size);
}

// Through a pointer, an array at the end of a structure may be longer than it says.
static bool has_own_size(const Expr *object) {
    if (object->type->kind != TYPE_ARRAY || !object->type->size || type_has_variable_size(object->type))
        return false;
    bool is_last = true;
    for (; object->kind == EXPR_MEMBER && object->member; object = object->left) {
        const Type *record = object->left->type;
        is_last &= record->kind == TYPE_UNION || object->offset + object->type->size + record->alignment > record->size;
    }
    return !is_last || object->kind == EXPR_LOCAL || object->kind == EXPR_GLOBAL;
}

// The IR knows the slots and the variables of this unit, but not members, nor what is only declared.
void bound_pointer(Parser *p, Expr **pointer) {
    while (((*pointer)->kind == EXPR_INDEX || (*pointer)->kind == EXPR_CONVERT) &&
           type_is((*pointer)->left->type, IS_POINTER))
        pointer = &(*pointer)->left;
    const Expr *object = (*pointer)->kind == EXPR_ADDRESS ? (*pointer)->left : NULL;
    if (!object || (object->kind != EXPR_MEMBER && object->kind != EXPR_GLOBAL) || !has_own_size(object))
        return;
    Expr *arguments[] = {*pointer, expr_int(p, object->kind == EXPR_MEMBER ? SIZE_OF_MEMBER : 0, object->loc),
                         expr_size(p, object->type->size, object->loc)};
    *pointer = query(p, PRIMITIVE_BOUND, (*pointer)->type, arguments, COUNT_OF(arguments));
}

static Expr *build_object_size(Parser *p, const BuiltinUse *use) {
    uint64_t question = builtin_constant_argument(p, use, 1) & (SIZE_OF_MEMBER | SIZE_AT_LEAST), left;
    Expr *pointer = use->arguments[0];
    if (bytes_left_at(pointer, question & SIZE_OF_MEMBER, 0, &left))
        return expr_size(p, left, use->loc);
    // A lower bound of a member's size cannot fall back on the whole object's.
    if (!can_wait(p, pointer) || !type_is(pointer->type, IS_POINTER) || question == (SIZE_OF_MEMBER | SIZE_AT_LEAST))
        return expr_size(p, question & SIZE_AT_LEAST ? 0 : UINT64_MAX, use->loc);
    p->unit->asks_for_sizes = true;
    bound_pointer(p, &pointer);
    Expr *arguments[] = {pointer, expr_int(p, (int)question | use->builtin->detail, use->loc)};
    return query(p, PRIMITIVE_OBJECT_SIZE, basic(p, TYPE_ULONG), arguments, COUNT_OF(arguments));
}

// ---- Checked calls

static Expr *is_surely(Parser *p, Expr *condition) {
    return expr_logical(p, OP_LOGICAL_AND, query_constancy(p, condition), condition, condition->loc);
}

static Expr *library_call(Parser *p, Str name, SrcLoc loc, Expr *const *arguments) {
    Expr *call = expr_runtime_call(p, arena_string(&p->unit->arena, name), library_function_type(p->types, name), loc,
                                   arguments);
    call->left->entity->hints = library_hints(name);
    return call;
}

Expr *skip_needless_check(Parser *p, Expr *call, Str checked) {
    Str name = {checked.data + strlen("__"), checked.length - strlen("___chk")};
    SrcLoc loc = call->loc;
    Expr *setup = NULL, **arguments = call->arguments;
    for (uint32_t i = call->argument_count; i--;)
        arguments[i] = expr_share(p, expr_convert(p, arguments[i], call->left->type->parameters[i]), &setup);
    Expr *room = arguments[call->argument_count - 1];
    Expr *is_safe = is_surely(p, expr_binary(p, OP_EQUAL, room, expr_size(p, UINT64_MAX, loc), loc));
    if (!word_is_among("strcat strncat ", name)) {
        Expr *fits = call->argument_count == 4
                         ? expr_binary(p, OP_LESS_EQUAL, arguments[2], room, loc)
                         : expr_binary(p, OP_LESS, library_call(p, STR("strlen"), loc, &arguments[1]), room, loc);
        is_safe = expr_logical(p, OP_LOGICAL_OR, is_safe, is_surely(p, fits), loc);
    }
    return expr_after(p, setup, expr_choice(p, is_safe, library_call(p, name, loc, arguments), call, loc));
}

// ---- Branches

static Expr *build_expect(Parser *p, const BuiltinUse *use) {
    Type *type = basic(p, TYPE_LONG);
    Expr *value = builtin_argument(p, use, 0, type);
    Uint128 expected, odds;
    if (options_use_optimizer(p->unit->options) && !expr_is_constant(value) &&
        type_is(use->arguments[1]->type, IS_INTEGER) && constant_evaluate_number(use->arguments[1], &expected)) {
        const Expr *probability = use->count > 2 ? use->arguments[2] : NULL;
        bool is_unlikely = probability && type_is(probability->type, IS_FLOAT) &&
                           constant_evaluate_number(probability, &odds) &&
                           (double)constant_to_real(probability->type, odds) < 0.5;
        value = expr_wrap(p, EXPR_CONVERT, type, value->loc, value);
        value->flags |= (expected != 0) != is_unlikely ? EXPR_USUALLY_TRUE : EXPR_USUALLY_FALSE;
    }
    return builtin_after_rest(p, use, 1, value);
}

const Builtin query_builtins[] = {
    {"__builtin_constant_p", build_constant_p, 1, 1, SUFFIX_NONE, 0},
    {"__builtin_object_size", build_object_size, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_dynamic_object_size", build_object_size, 2, 2, SUFFIX_NONE, SIZE_DYNAMIC},
    {"__builtin_expect", build_expect, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_expect_with_probability", build_expect, 3, 3, SUFFIX_NONE, 0},
    {0},
};
