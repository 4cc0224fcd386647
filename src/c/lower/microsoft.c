// Functions with the `ms_abi` attribute. Each value travels as one scalar, which has either its bytes or its address.
#include "c/lower/lowerer.h"

static IrType scalar_of(const Type *type) {
    return type_is(type, IS_IR_VALUE) ? type->memory_ir : IR_VOID;
}

static IrType argument_type(const Type *type) {
    return is_lone_float(type) ? IR_VOID : abi_microsoft_argument(scalar_of(type), type->size);
}

static IrType result_type(const Type *type) {
    return abi_microsoft_result(scalar_of(type), type->size, type_is(type, IS_VECTOR) && !is_lone_float(type));
}

// An empty structure is not returned at all.
static bool returns_by_address(const Type *type) {
    return type->kind != TYPE_VOID && type->size && result_type(type) == IR_VOID;
}

static Ref to_carrier(Lowerer *l, const Type *type, IrType carrier, Value value) {
    return carrier == scalar_of(type) ? value.base : ir_load(l->func, carrier, spill(l, type, value));
}

static Value from_carrier(Lowerer *l, const Type *type, IrType carrier, Ref ref) {
    if (carrier != IR_VOID && carrier == scalar_of(type))
        return ir_at(ref);
    Address address = carrier == IR_VOID ? ir_at(ref) : new_temporary(l, type);
    if (carrier != IR_VOID)
        ir_store(l->func, carrier, address, ref);
    return emit_load(l, (Lvalue){address, type->plain, NULL});
}

Value lower_microsoft_call(Lowerer *l, const Expr *expr, Call *call, const Value *values) {
    CallArgument *arguments = ARENA_ARRAY(&l->scratch, CallArgument, expr->argument_count + 1);
    Ref result = returns_by_address(expr->type) ? new_temporary(l, expr->type).base : NO_REF;
    if (result.bits)
        arguments[call->argument_count++] = (CallArgument){.value = result, .type = IR_I64};
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        const Type *type = expr->arguments[i]->type;
        IrType carrier = argument_type(type);
        // The callee may write to what it is given the address of.
        Ref value = carrier == IR_VOID ? spill(l, type, snapshot(l, type, values[i])).base
                                       : to_carrier(l, type, carrier, values[i]);
        arguments[call->argument_count++] =
            (CallArgument){.value = value, .type = carrier == IR_VOID ? IR_I64 : carrier};
    }
    call->arguments = arguments;
    call->is_microsoft = true;
    call->results[0] = expr->type->kind == TYPE_VOID ? IR_VOID : result_type(expr->type);
    Ref returned = ir_call(l->func, call).values[0];
    if (expr->type->kind == TYPE_VOID)
        return (Value){0};
    if (!expr->type->size)
        return new_temporary(l, expr->type);
    return from_carrier(l, expr->type, call->results[0], result.bits ? result : returned);
}

Value *take_microsoft_parameters(Lowerer *l) {
    const FunctionBody *body = l->body;
    Ref result = returns_by_address(l->function->type->base) ? ir_parameter(l->func, IR_I64) : NO_REF;
    Value *values = ARENA_ARRAY_UNSET(&l->scratch, Value, body->parameter_count);
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        IrType carrier = argument_type(body->passed_as[i]);
        values[i] = ir_at(ir_parameter(l->func, carrier == IR_VOID ? IR_I64 : carrier));
    }
    for (uint32_t i = 0; i < body->parameter_count; i++)
        values[i] = from_carrier(l, body->passed_as[i], argument_type(body->passed_as[i]), values[i].base);
    l->result_address = result;
    return values;
}

void emit_microsoft_return(Lowerer *l, bool has_value, Value value) {
    const Type *type = l->function->type->base;
    IrType carrier = has_value ? result_type(type) : IR_VOID;
    if (returns_by_address(type)) {
        if (has_value)
            emit_store(l, (Lvalue){ir_at(l->result_address), type, NULL}, value);
        ir_return(l->func, IR_I64, l->result_address, IR_VOID, NO_REF);
    } else {
        Ref ref = carrier != IR_VOID ? to_carrier(l, type, carrier, value) : NO_REF;
        ir_return(l->func, ir_type_is_narrow(carrier) ? IR_I32 : carrier, ref, IR_VOID, NO_REF);
    }
}

Value lower_microsoft_va_arg(Lowerer *l, Ref list, const Type *type) {
    Ref address = ir_load(l->func, IR_I64, ir_at(list));
    ir_store(l->func, IR_I64, ir_at(list),
             ir_binary(l->func, IR_ADD, IR_I64, address, ref_immediate(sizeof(uint64_t))));
    if (argument_type(type) == IR_VOID)
        address = ir_load(l->func, IR_I64, ir_at(address));
    return emit_load(l, (Lvalue){ir_at(address), type, NULL});
}
