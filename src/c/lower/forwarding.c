// Inline functions that pass on their variable arguments, by __builtin_va_arg_pack.
//
// Each call of one gets a private copy that takes those arguments as parameters, so the calling convention is applied
// to each list as it really is. The copy is then inlined like any other function.
#include "c/lower/lowerer.h"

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

Ref forwarding_copy_for(Lowerer *l, const Expr *call) {
    Entity *function = call->left->entity;
    uint32_t depth = l->forwarding ? l->forwarding->depth + 1 : 0, named = function->type->parameter_count;
    if (!function->body || !function->body->forwards_arguments || function == l->function || !l->func->reachable ||
        depth > MOST_NESTED_COPIES || call->argument_count < named)
        return NO_REF;
    Arena *arena = &l->unit->arena;
    Str name =
        str_from(arena_format(arena, "%.*s.inline.%u", STR_ARGS(entity_name(l->unit, function)), l->forwardings.count));
    Forwarding copy = {function, function->body, object_private_symbol(l->object, name), .depth = depth,
                       .count = call->argument_count - named};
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
    copy.body->awaits_flow_checks = false;
    copy.body->statics.count = 0;
}
