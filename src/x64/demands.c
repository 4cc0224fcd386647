// What each operation asks of the registers. It must agree with the file that selects the operation.
#include "ir/lanes.h"
#include "x64/prepare.h"
#include "x64/selector.h"

#define INT128_REGISTERS (ACCUMULATOR_PAIR | REGISTER_BIT(RCX) | REGISTER_BIT(RSI))

static bool has(const Graph *graph, Feature feature) {
    return features_have(graph->header.features, feature);
}

static bool counts_in_cl(const Graph *graph, const Node *shift) {
    return ref_kind(shift->args[1]) != REF_IMMEDIATE && (shift->op == IR_ROTATE_LEFT || !has(graph, FEATURE_BMI2));
}

static RegisterSet call_if(bool calls) {
    return calls ? CALLER_SAVED_REGISTERS : 0;
}

static RegisterSet conversion_clobbers(const Node *node) {
    unsigned types = 1U << node->type | 1U << node->detail;
    bool is_x87_to_unsigned = node->op == IR_TO_UNSIGNED && node->type == IR_I64 && node->detail == IR_F80;
    return call_if(types & (1U << IR_I128 | 1U << IR_F128) || is_x87_to_unsigned);
}

static const AsmRule *rules_of(const Graph *graph, const IrAsm *statement) {
    return statement->operand_count ? &graph->asm_rules.items[statement->first_rule] : NULL;
}

static const IrAsm *statement_of(const Graph *graph, const Node *node) {
    while (node->op != IR_ASM)
        node = graph_node(graph, node->op == IR_ASM_INPUT ? node->next : node->previous);
    return &graph->asms.items[ref_index(node->args[0])];
}

RegisterSet x64_clobbers(const Graph *graph, const Node *node) {
    RegisterSet if_wide = node->type == IR_I128 ? INT128_REGISTERS : 0;
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NEG:
    case IR_NOT:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: return if_wide;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_LEFT: return if_wide | (counts_in_cl(graph, node) ? REGISTER_BIT(RCX) : 0);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: return ACCUMULATOR_PAIR;
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM: return ACCUMULATOR_PAIR | call_if(if_wide);
    case IR_COMPARE: return if_wide | call_if(node->type == IR_F128);
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV: return call_if(node->type == IR_F128);
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED:
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED:
    case IR_FCONVERT: return conversion_clobbers(node);
    case IR_COPY: return call_if(!x64_is_unrolled(node->args[2]));
    case IR_ZERO: return call_if(!x64_is_unrolled(node->args[1]));
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: return REGISTER_BIT(RAX);
    case IR_THREAD_LOCAL: return call_if(node->detail == TLS_GLOBAL_DYNAMIC);
    case IR_CALL: return CALLER_SAVED_REGISTERS;
    case IR_ASM: {
        const IrAsm *statement = statement_of(graph, node);
        return x64_asm_clobbers(statement, rules_of(graph, statement), graph->header.global_registers);
    }
    default: return 0;
    }
}

// ---- Hints

static RegisterHints asm_hints(const Graph *graph, const Node *node) {
    const AsmRule *rules = rules_of(graph, statement_of(graph, node)), *rule = &rules[node->detail];
    RegisterSet named = x64_named_registers(rule->kind == ASM_TIED ? &rules[rule->number] : rule);
    if (node->op == IR_ASM_INPUT)
        return (RegisterHints){.arguments = {named}};
    RegisterHints hints = {.result = named};
    for (const Node *input = node; input->op == IR_ASM_OUTPUT || input->op == IR_ASM || input->op == IR_ASM_INPUT;
         input = graph_node(graph, input->previous)) {
        const AsmRule *own = input->op == IR_ASM_INPUT ? &rules[input->detail] : NULL;
        if (own && (own->kind == ASM_TIED ? &rules[own->number] : own) == rule)
            hints.shares[0] = input->args[0];
        if (input->op != IR_ASM_OUTPUT && graph_node(graph, input->previous)->op != IR_ASM_INPUT)
            break;
    }
    return hints;
}

static Ref if_node(Ref ref) {
    return ref_is_node(ref) ? ref : NO_REF;
}

static RegisterHints sharing(Ref first, Ref second) {
    return (RegisterHints){
        .shares = {ref_is_node(first) ? first : if_node(second), ref_is_node(first) ? if_node(second) : NO_REF}};
}

RegisterHints x64_register_hints(const Graph *graph, const Node *node) {
    const Ref *args = node->args;
    RegisterHints hints = {0};
    if (node->op == IR_ASM_INPUT || node->op == IR_ASM_OUTPUT)
        return asm_hints(graph, node);
    if (node->op == IR_LANES)
        return sharing(args[0], lanes_commute(lanes_from_detail(node->detail).operation) ? args[1] : NO_REF);
    if (node->op == IR_RESHAPE && register_class(node->type) == register_class((IrType)node->detail))
        return sharing(args[0], NO_REF);
    if (ir_type_size(node->type) > 8 && node->op != IR_MOVE)
        return hints;
    switch (node->op) {
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_FADD:
    case IR_FMUL: return sharing(args[0], args[1]);
    case IR_SELECT: return sharing(args[2], args[1]);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_LEFT: hints.arguments[1] = counts_in_cl(graph, node) ? REGISTER_BIT(RCX) : 0; FALLTHROUGH;
    case IR_MOVE:
    case IR_SUB:
    case IR_NEG:
    case IR_NOT:
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_BSWAP:
    case IR_FSUB:
    case IR_FDIV:
    case IR_FNEG:
    case IR_FABS:
    case IR_FSQRT:
    case IR_FCONVERT:
    case IR_TRUNCATE: hints.shares[0] = if_node(args[0]); return hints;
    case IR_SDIV:
    case IR_UDIV: return (RegisterHints){.arguments = {REGISTER_BIT(RAX)}, .result = REGISTER_BIT(RAX)};
    case IR_SREM:
    case IR_UREM: return (RegisterHints){.arguments = {REGISTER_BIT(RAX)}, .result = REGISTER_BIT(RDX)};
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
        hints.arguments[0] = graph_is_constant(graph, args[1]) ? 0 : REGISTER_BIT(RAX);
        hints.result = REGISTER_BIT(RDX);
        return hints;
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: return (RegisterHints){.arguments = {0, REGISTER_BIT(RAX)}, .result = REGISTER_BIT(RAX)};
    default: return hints;
    }
}
