// Inline assembly. Each operand becomes a value of a type that its kind of register holds: its carrier.
#include "c/lower/lowerer.h"
#include "x64/constraint.h"

Ref lower_register_address(Lowerer *l, const Entity *variable) {
    return ir_pinned_slot(l->func,
                          x64_register_named(attribute_find(variable->attributes, ATTRIBUTE_ASM_NAME)->text).number);
}

// The assembly finds them where the caller put them. C code that reads one needs a frame, which the back end refuses.
void lower_naked_parameters(Lowerer *l, const FunctionBody *body) {
    l->func->header.hardening.stack_protection = 0;
    l->result_address = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
    for (uint32_t i = 0; i < body->parameter_count; i++)
        body->parameters[i]->address = new_temporary(l, body->parameters[i]->type).base;
    VEC_EACH(slot, &l->func->slots)
        slot->spans_call = true;
}

// ---- Carriers

static IrType carrier_of(const AsmRule *rule, const Type *type) {
    if (rule->bank == BANK_X87)
        return IR_F80;
    if (rule->bank == BANK_INTEGER || rule->bank == BANK_MASK)
        return rule->size <= 4 ? IR_I32 : rule->size == 8 ? IR_I64 : IR_I128;
    if (is_scalar(type) && ir_type_is_float_or_vector(type->value_ir))
        return type->value_ir;
    return rule->size <= 4 ? IR_F32 : ir_vector_of_size(rule->size);
}

static Address room_for(Lowerer *l, IrType carrier, const Type *type) {
    return ir_at(ir_slot(l->func, MAX(ir_type_size(carrier), type->size), type->alignment));
}

static Ref to_carrier(Lowerer *l, IrType carrier, const Type *type, Value value) {
    if (is_scalar(type) && type->value_ir == carrier)
        return value.base;
    if (carrier == IR_F80)
        return ir_float_to_float(l->func, carrier, type->value_ir, value.base);
    if (is_scalar(type) || type->size != ir_type_size(carrier)) {
        Address room = room_for(l, carrier, type);
        emit_store(l, (Lvalue){room, type->plain, NULL}, value);
        value = room;
    }
    return ir_load(l->func, carrier, value);
}

static Value from_carrier(Lowerer *l, const AsmRule *rule, const AsmValues *values, const Type *type) {
    IrType carrier = values->output_type;
    if (rule->kind == ASM_CONDITION)
        return ir_at(ir_resize(l->func, type->value_ir, carrier, false, values->output));
    if (is_scalar(type) && type->value_ir == carrier)
        return ir_at(values->output);
    if (carrier == IR_F80)
        return ir_at(ir_float_to_float(l->func, type->value_ir, carrier, values->output));
    Address room = room_for(l, carrier, type);
    ir_store(l->func, carrier, room, values->output);
    return emit_load(l, (Lvalue){room, type->plain, NULL});
}

// ---- Statements

typedef struct {
    const Asm *parts;
    const Expr *kept; // an output that is only wanted as a value, or NULL
    AsmRule rules[ASM_MOST_OPERANDS];
    AsmValues values[ASM_MOST_OPERANDS];
    Lvalue outputs[ASM_MOST_OPERANDS];
} Statement;

static void lower_immediate(Lowerer *l, const Expr *value, AsmValues *values) {
    LinkConstant constant;
    constant_evaluate(value, &constant);
    if (!constant.base || !l->func->reachable)
        return;
    values->input_type = IR_I64;
    values->input =
        constant.base->kind == EXPR_LABEL_ADDRESS ? lower_scalar(l, constant.base) : lower_place(l, constant.base).base;
}

static void lower_asm_operand(Lowerer *l, Statement *t, uint32_t index) {
    const Expr *value = t->parts->operands[index].value;
    AsmRule *rule = &t->rules[index];
    AsmValues *values = &t->values[index];
    *rule = t->parts->rules[index];
    *values = (AsmValues){0};
    if (UNLIKELY(t->parts->late_immediates >> index & 1) && rule->kind == ASM_IMMEDIATE) {
        l->func->header.has_queries = true;
        rule->size = (uint8_t)value->type->size;
        values->input_type = IR_I64;
        values->input = ir_resize(l->func, IR_I64, value->type->value_ir, true, lower_scalar(l, value));
    } else if (rule->kind == ASM_IMMEDIATE) {
        lower_immediate(l, value, values);
    } else if (rule->kind == ASM_MEMORY) {
        Address address =
            value->flags & EXPR_IS_BIT_FIELD ? spill(l, value->type, lower_value(l, value)) : lower_place(l, value);
        *values = (AsmValues){.input = address.base, .input_type = IR_I64};
        rule->number = address.offset;
    } else if (rule->flags & ASM_WRITTEN) {
        values->output_type = carrier_of(rule, value->type);
        t->outputs[index] =
            (Lvalue){lower_place(l, value), value->type, value->flags & EXPR_IS_BIT_FIELD ? value->member : NULL};
    } else {
        values->input_type = carrier_of(rule, value->type);
        values->input = to_carrier(l, values->input_type, value->type, lower_value(l, value));
    }
}

// The last goes first, so that the back end can have it made in its variable.
static Value store_outputs(Lowerer *l, const Statement *t) {
    Value kept = {0};
    for (uint32_t i = t->parts->output_count; i--;) {
        if (!t->values[i].output_type)
            continue;
        const Type *type = t->outputs[i].type;
        Value value = from_carrier(l, &t->rules[i], &t->values[i], type);
        if (t->parts->operands[i].value != t->kept)
            emit_store(l, t->outputs[i], value);
        else
            kept = ir_type_is_narrow(type->memory_ir) ? ir_at(ir_narrow(l->func, type->memory_ir, value.base)) : value;
    }
    return kept;
}

// The outputs are stored on the way to each label too.
static void lower_ways_out(Lowerer *l, const Statement *t, const Label *ways) {
    Label falls_through = ir_new_label(l->func);
    for (uint32_t i = 0; i < t->parts->label_count && ir_label_is_used(l->func, ways[i]); i++) {
        ir_jump(l->func, falls_through);
        ir_place_label(l->func, ways[i]);
        store_outputs(l, t);
        ir_jump(l->func, label_of(l, t->parts->labels[i]));
    }
    place_if_used(l, falls_through);
}

static void add_way_operand(Lowerer *l, Statement *t, IrAsm *statement) {
    uint32_t index = statement->operand_count++;
    AsmRequest request = {STR("=rm"), sizeof(uint32_t), .is_output = true, .is_addressable = true, .home = {BANK_NONE}};
    x64_choose_constraints(&request, 1, l->features, &t->rules[index]);
    t->rules[index].number = statement->label_count;
    t->values[index] = (AsmValues){.output_type = IR_I32};
    statement->label_count = 0;
    statement->flags |= ASM_REPORTS_WAY;
}

static void branch_on_way(Lowerer *l, const Asm *parts, Ref way) {
    for (uint32_t i = 0; i < parts->label_count; i++)
        ir_branch(l->func, COND_EQ, IR_I32, way, ref_immediate((int32_t)i + 1), true, label_of(l, parts->labels[i]));
}

static COLD void report_impossibility(Lowerer *l, const Asm *parts) {
    Diag *diag = diag_error(l->unit->diags, parts->impossibility.loc, "%s", parts->impossibility.text);
    if (parts->impossibility.help)
        diag_help(diag, "%s", parts->impossibility.help);
}

static Value lower_statement_keeping(Lowerer *l, const Expr *expr, const Expr *kept) {
    const Asm *parts = expr->assembly;
    if (UNLIKELY(parts->impossibility.text) && !(parts->late_immediates && l->func->header.is_optimized)) {
        if (l->func->reachable)
            report_impossibility(l, parts);
        return kept ? lower_value(l, kept) : (Value){0};
    }
    lower_note_assembly(l, parts->text);
    Statement t;
    t.parts = parts;
    t.kept = kept;
    IrAsm statement = {parts->text, .operand_count = (uint8_t)(parts->output_count + parts->input_count),
                       .label_count = (uint8_t)parts->label_count,
                       .flags = (parts->is_volatile ? ASM_VOLATILE : 0) | (parts->is_basic ? ASM_VERBATIM : 0) |
                                (parts->clobbers_memory ? ASM_CLOBBERS_MEMORY : 0)};
    memcpy(statement.clobbers, parts->clobbered, sizeof statement.clobbers);
    for (uint32_t i = 0; i < statement.operand_count; i++)
        lower_asm_operand(l, &t, i);
    for (uint32_t i = 0; i < parts->output_count; i++) {
        AsmValues *values = &t.values[i];
        if (values->output_type && t.rules[i].flags & ASM_READ) {
            values->input_type = values->output_type;
            values->input = to_carrier(l, values->input_type, t.outputs[i].type, emit_load(l, t.outputs[i]));
        }
    }
    if (UNLIKELY(parts->label_count) && l->func->header.is_optimized)
        add_way_operand(l, &t, &statement);
    Label labels[ASM_MOST_OPERANDS];
    for (uint32_t i = 0; i < statement.label_count; i++)
        labels[i] = parts->output_count ? ir_new_label(l->func) : label_of(l, parts->labels[i]);

    SrcLoc around = l->func->loc;
    l->func->loc = expr->loc;
    ir_asm(l->func, &statement, t.rules, labels, t.values);
    l->func->loc = around;
    Value result = store_outputs(l, &t);
    if (UNLIKELY(statement.flags & ASM_REPORTS_WAY))
        branch_on_way(l, parts, t.values[statement.operand_count - 1].output);
    else if (parts->label_count && parts->output_count)
        lower_ways_out(l, &t, labels);
    return result;
}

void lower_asm(Lowerer *l, const Expr *expr) {
    lower_statement_keeping(l, expr, NULL);
}

// An intrinsic's result is an unnamed variable that is read at once, and it need not be stored.
Value lower_asm_and_result(Lowerer *l, const Expr *comma) {
    const Asm *parts = comma->left->assembly;
    const Expr *result = comma->right;
    for (uint32_t i = 0; i < parts->output_count && result->kind == EXPR_LOCAL && !result->entity->name.id; i++)
        if (parts->operands[i].value == result && parts->rules[i].kind != ASM_MEMORY)
            return lower_statement_keeping(l, comma->left, result);
    lower_asm(l, comma->left);
    return lower_value(l, result);
}
