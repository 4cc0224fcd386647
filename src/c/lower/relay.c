// Calls of `always_inline` functions from the quick path, in a unit that is optimized.
//
// Such a function may only compile once its arguments are constants, and the quick path inlines nothing. So the call
// goes to a relay: an optimized function that takes the same arguments, and makes the call with the constants.
#include "c/lower/lowerer.h"

static bool is_constant(const CallArgument *argument) {
    return argument->type != IR_VOID && ref_kind(argument->value) == REF_IMMEDIATE;
}

static bool needs_relay(const Lowerer *l, const Expr *callee, const Call *call) {
    if (callee->kind != EXPR_GLOBAL || callee->entity->kind != ENTITY_FUNCTION || !l->func->reachable ||
        !entity_has(callee->entity, ATTRIBUTE_ALWAYS_INLINE) || ref_kind(call->callee) != REF_SYMBOL ||
        call->chain.bits || call->returns_twice || l->unit->global_registers)
        return false;
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (is_constant(&call->arguments[i]))
            return true;
    return false;
}

void relay_call(Lowerer *l, const Expr *expr, Call *call) {
    if (!needs_relay(l, expr->left, call))
        return;
    Arena *arena = &l->unit->arena;
    Entity *function = expr->left->entity;
    Str name =
        str_from(arena_format(arena, "%.*s.relay.%u", STR_ARGS(entity_name(l->unit, function)), l->relays.count));
    Relay relay = {function, .call = *call};
    relay.call.arguments = arena_copy(arena, call->arguments, call->argument_count * sizeof *call->arguments);
    relay.call.on_unwind = (Label){0};
    relay.header = (FuncHeader){.symbol = object_private_symbol(l->object, name),
                                .section = l->func->header.section,
                                .features = l->func->header.features,
                                .hardening = l->func->header.hardening,
                                .is_optimized = true,
                                .loc = expr->loc,
                                .entry = expr->loc,
                                .exit = expr->loc};
    VEC_PUSH(arena, &l->relays, relay);
    call->callee = ir_symbol(relay.header.symbol, true);
}

static IrType widened(IrType type) {
    return ir_type_is_narrow(type) ? IR_I32 : type;
}

// A relay would lose the memory just as the function itself would.
static void inherit_alloca(Lowerer *l, const Relay *relay) {
    VEC_EACH(each, &l->inline_allocas) {
        if (each->function.index == ref_symbol(relay->call.callee).index) {
            InlineAlloca inherited = {relay->header.symbol, each->loc};
            VEC_PUSH(&l->unit->arena, &l->inline_allocas, inherited);
            return;
        }
    }
}

void lower_relay(Lowerer *l, Relay relay) {
    Func *func = l->func;
    Arena scratch = l->scratch;
    Call *call = &relay.call;
    object_symbol(l->object, relay.header.symbol)->type = STT_FUNC;
    inherit_alloca(l, &relay);
    ir_begin(func, &relay.header);
    func->loc = relay.header.loc;
    CallArgument *arguments = arena_copy(&scratch, call->arguments, call->argument_count * sizeof *arguments);
    for (CallArgument *each = arguments; each < arguments + call->argument_count; each++) {
        Ref taken = each->type == IR_VOID ? ir_block_parameter(func, each->size, each->alignment)
                                          : ir_parameter(func, each->type);
        each->value = is_constant(each) ? each->value : taken;
    }
    call->arguments = arguments;
    CallResults results = ir_call(func, call);
    ir_return(func, widened(call->results[0]), results.values[0], widened(call->results[1]), results.values[1]);
    FunctionBody body = {.block = &(Stmt){STMT_BLOCK, .loc = func->loc}, .loc = func->loc, .end = func->loc};
    l->sink.take(l->sink.context, func, (Definition){relay.function, .body = &body});
}
