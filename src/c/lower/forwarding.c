// Private copies of inline functions, each for one call.
//
// One that passes on its variable arguments, by __builtin_va_arg_pack, takes them as parameters in the copy, so the
// calling convention is applied to each list as it really is. The copy is then inlined like any other function.
// The quick path inlines nothing. So an `always_inline` function that it calls gets a copy with the call's constants
// and object sizes written in, which is optimized and answers __builtin_constant_p and its kin as if it were inlined.
#include "c/lower/lowerer.h"
#include "c/parse/builtins.h"

enum { MOST_NESTED_COPIES = 8 };

static bool is_pack(const Expr *argument) {
    return argument->kind == EXPR_PRIMITIVE && argument->op == PRIMITIVE_VA_ARG_PACK;
}

const Expr *expand_argument_pack(Lowerer *l, const Expr *call) {
    if (!call->argument_count || !is_pack(call->arguments[call->argument_count - 1]))
        return call;
    const Forwarding *copy = l->forwarding;
    uint32_t kept = call->argument_count - 1;
    Expr *expanded = arena_copy(&l->scratch, call, sizeof *call);
    expanded->argument_count = kept + copy->count;
    expanded->arguments = ARENA_ARRAY_UNSET(&l->scratch, Expr *, expanded->argument_count);
    for (uint32_t i = 0; i < expanded->argument_count; i++)
        expanded->arguments[i] = i < kept ? call->arguments[i] : &copy->rest[i - kept];
    return expanded;
}

static Ref bytes_known_left(const Expr *pointer, bool in_member) {
    uint64_t left;
    bool is_known = type_is(pointer->type, IS_POINTER) && bytes_left_at(pointer, in_member, 0, &left);
    return is_known && ref_fits_immediate((int64_t)left) ? ref_immediate((int32_t)left) : NO_REF;
}

// NULL if there are none. The caller's tree will be gone when they are read.
static KnownArgument *known_arguments(Lowerer *l, const Expr *call, const FunctionBody *body) {
    KnownArgument *known = ARENA_ARRAY(&l->unit->arena, KnownArgument, body->parameter_count);
    bool is_any_known = false;
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Expr *argument = call->arguments[i];
        if (expr_is_constant(argument) && type_is(argument->type, IS_IR_VALUE) &&
            argument->type->memory_ir == body->passed_as[i]->memory_ir)
            known[i].constant = arena_copy(&l->unit->arena, argument, sizeof *argument);
        if (l->unit->asks_for_sizes) {
            known[i].object_size = bytes_known_left(argument, false);
            known[i].member_size = bytes_known_left(argument, true);
        }
        is_any_known |= known[i].constant || known[i].object_size.bits || known[i].member_size.bits;
    }
    return is_any_known ? known : NULL;
}

Ref lower_known_argument(Lowerer *l, const KnownArgument *known, Ref parameter) {
    if (known->constant)
        return lower_scalar(l, known->constant);
    return bound_address(l, bound_address(l, parameter, 0, known->object_size), SIZE_OF_MEMBER, known->member_size);
}

// A nested function, and a label whose address is taken, has a symbol that can only be defined once.
static bool should_specialize(const Lowerer *l, const Entity *function) {
    const FunctionBody *body = function->body;
    return !l->func->header.is_optimized && entity_has(function, ATTRIBUTE_ALWAYS_INLINE) &&
           function->type->has_prototype && body->parameter_count == function->type->parameter_count &&
           !body->nested.count && !body->takes_label_address;
}

Ref forwarding_copy_for(Lowerer *l, const Expr *call) {
    Entity *function = call->left->entity;
    uint32_t depth = l->forwarding ? l->forwarding->depth + 1 : 0, named = function->type->parameter_count;
    if (!function->body || function == l->function || !l->func->reachable || depth > MOST_NESTED_COPIES ||
        call->argument_count < named)
        return NO_REF;
    bool forwards = function->body->forwards_arguments;
    KnownArgument *known = should_specialize(l, function) ? known_arguments(l, call, function->body) : NULL;
    if (!forwards && !known)
        return NO_REF;
    Arena *arena = &l->unit->arena;
    Str name =
        str_from(arena_format(arena, "%.*s.inline.%u", STR_ARGS(entity_name(l->unit, function)), l->forwardings.count));
    Forwarding copy = {function, function->body, object_private_symbol(l->object, name),
                       known,    .depth = depth, .count = forwards ? call->argument_count - named : 0};
    copy.rest = ARENA_ARRAY(arena, Expr, copy.count);
    for (uint32_t i = 0; i < copy.count; i++)
        copy.rest[i] = (Expr){EXPR_SAVED, .loc = call->loc, .type = call->arguments[named + i]->type};
    VEC_PUSH(arena, &l->forwardings, copy);
    return ir_symbol(copy.symbol, true);
}

void lower_forwarding_copy(Lowerer *l, Forwarding copy) {
    l->forwarding = &copy;
    lower_function(l, copy.function, copy.body, copy.symbol);
    l->forwarding = NULL;
}
