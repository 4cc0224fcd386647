#include "ir/verify.h"

#include "base/diag.h"
#include "ir/text.h"

// ---- One instruction

static IrType as_value(IrType type) {
    return ir_type_is_narrow(type) ? IR_I32 : type;
}

static bool is_label(const Func *func, Label label) {
    return label.index && label.index < func->labels.count && func->labels.items[label.index].inst;
}

static const char *check_value(const Func *func, uint32_t user, Ref ref, IrType expected) {
    if (expected == IR_VOID)
        return ref.bits ? "has an operand too many" : NULL;
    switch (ref_kind(ref)) {
    case REF_IMMEDIATE:
        return ir_type_is_float_or_vector(expected) && !ref_is_zero(ref) ? "takes an integer for a float" : NULL;
    case REF_SLOT:
        if (!ref_index(ref) || ref_index(ref) >= func->slots.count)
            return "uses a slot that does not exist";
        FALLTHROUGH;
    case REF_SYMBOL: return expected != IR_I64 ? "takes an address for something other than an i64" : NULL;
    case REF_INST: break;
    }
    if (!ref.bits)
        return "lacks an operand";
    if (ref_index(ref) >= user)
        return "uses a value before its definition";
    IrType type = ir_value_type(&func->insts.items[ref_index(ref)]);
    if (type != as_value(expected) &&
        !(func->header.is_prepared && ir_type_is_word(type) && ir_type_is_word(as_value(expected))))
        return "has an operand of the wrong type";
    uint32_t owner = func->insts.items[user].op == IR_OPERAND ? user - 1 : user;
    return func->last_uses[ref_index(ref)].at < owner ? "uses a value after its last use" : NULL;
}

static const char *check_argument(const Func *func, uint32_t index, int position) {
    const Inst *inst = &func->insts.items[index];
    Ref arg = inst->args[position];
    switch ((ArgRole)ir_op_info(inst->op).args[position]) {
    case ARG_NONE: return check_value(func, index, arg, IR_VOID);
    case ARG_TYPED: return check_value(func, index, arg, inst->type);
    case ARG_SECOND: return check_value(func, index, arg, (IrType)inst->detail);
    case ARG_I32: return check_value(func, index, arg, IR_I32);
    case ARG_I64: return check_value(func, index, arg, IR_I64);
    case ARG_LABEL: return is_label(func, ir_label_in(arg)) ? NULL : "names a label that is never placed";
    case ARG_BITS: return NULL;
    }
    UNREACHABLE();
}

static bool is_wide_integer(IrType type) {
    return type == IR_I32 || type == IR_I64 || type == IR_I128;
}

static bool has_right_types(const Inst *inst) {
    IrType type = inst->type, source = (IrType)inst->detail;
    unsigned traits = ir_op_info(inst->op).traits;
    if (((traits & OP_INTEGER) && !is_wide_integer(type)) || ((traits & OP_FLOAT) && !ir_type_is_float(type)))
        return false;
    switch (inst->op) {
    case IR_CONSTANT: return ir_type_size(type) == 4 || ir_type_size(type) == 8;
    case IR_PAIR: return ir_type_size(type) == 16;
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_BSWAP:
    case IR_ROTATE_LEFT:
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH:
    case IR_SWITCH: return type == IR_I32 || type == IR_I64;
    case IR_COMPARE: return ir_type_is_float(type) || (is_wide_integer(type) && inst->detail != COND_UNORDERED);
    case IR_PHI:
    case IR_REPLACED: return false;
    case IR_SELECT: return type == IR_I32 || type == IR_I64 || type == IR_F32 || type == IR_F64;
    case IR_FSQRT: return type == IR_F32 || type == IR_F64;
    case IR_BITCAST: return ir_type_size(source) == ir_type_size(type) && source != type && !ir_type_is_narrow(type);
    case IR_RESHAPE: return (ir_type_is_vector(type) || ir_type_is_vector(source)) && !ir_type_is_narrow(type);
    case IR_LANES: return type == IR_V128 || type == IR_V256;
    case IR_NARROW: return ir_type_is_narrow(type);
    case IR_TRUNCATE: return is_wide_integer(source) && ir_type_size(source) > ir_type_size(type);
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: return is_wide_integer(source) && ir_type_size(source) < ir_type_size(type);
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED: return is_wide_integer(source);
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: return ir_type_is_float(source);
    case IR_FCONVERT: return ir_type_is_float(source) && source != type;
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: return as_value(type) == IR_I32 || type == IR_I64;
    case IR_LOAD:
    case IR_STORE:
    case IR_LOAD_VOLATILE:
    case IR_STORE_VOLATILE:
    case IR_PARAMETER:
    case IR_ARGUMENT:
    case IR_SECOND_RESULT: return type != IR_VOID;
    case IR_ASM_INPUT:
    case IR_ASM_OUTPUT: return type != IR_VOID && !ir_type_is_narrow(type);
    default: return true;
    }
}

static bool is_parameter(const Inst *inst) {
    return inst->op == IR_PARAMETER || inst->op == IR_BLOCK_PARAMETER;
}

static bool is_argument(const Inst *inst) {
    return inst->op == IR_ARGUMENT || inst->op == IR_BLOCK_ARGUMENT || inst->op == IR_CHAIN_ARGUMENT;
}

static const char *check_position(const Inst *inst, const Inst *before) {
    unsigned traits_before = ir_op_info(before->op).traits;
    if ((traits_before & OP_ENDS_FLOW) && inst->op != IR_LABEL)
        return "cannot be reached";
    if (is_parameter(inst) && !is_parameter(before) && before->op != IR_NOP)
        return "is a parameter, but does not come first";
    if (is_argument(before) && !is_argument(inst) && inst->op != IR_CALL)
        return "stands between an argument and its call";
    if (inst->op == IR_SECOND_RESULT && before->op != IR_CALL && before->op != IR_SMUL_HIGH &&
        before->op != IR_UMUL_HIGH)
        return "does not follow a call";
    if (before->op == IR_ASM_INPUT && inst->op != IR_ASM_INPUT && inst->op != IR_ASM)
        return "stands between an input and its asm";
    if (inst->op == IR_ASM_OUTPUT && before->op != IR_ASM && before->op != IR_ASM_OUTPUT)
        return "does not follow an asm";
    if ((inst->op == IR_OPERAND) != ((traits_before & OP_EXTENDED) != 0))
        return "an operand instruction must follow exactly those that take one";
    return NULL;
}

static const char *check_switch(const Func *func, const Inst *inst) {
    const Switch *choice = &func->switches.items[inst->args[1].bits];
    uint64_t bias = inst->detail ? 1ULL << 63 : 0; // makes the signed order the unsigned one
    bool are_placed = is_label(func, choice->otherwise);
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const SwitchCase *each = &func->cases.items[choice->first_case + i];
        if ((each->low ^ bias) > (each->high ^ bias) || (i && (each[-1].high ^ bias) >= (each->low ^ bias)))
            return "has cases that are out of order";
        are_placed &= is_label(func, each->target);
    }
    return are_placed ? NULL : "names a label that is never placed";
}

static const char *check_asm(const Func *func, const Inst *inst) {
    const IrAsm *statement = &func->asms.items[inst->args[0].bits];
    uint64_t inputs = 0, outputs = 0;
    for (const Inst *input = inst - 1; input->op == IR_ASM_INPUT; input--)
        inputs |= 1ULL << MIN((uint16_t)input->detail, ASM_MOST_OPERANDS);
    for (const Inst *output = inst + 1; output->op == IR_ASM_OUTPUT; output++)
        outputs |= 1ULL << MIN((uint16_t)output->detail, ASM_MOST_OPERANDS);
    for (int i = 0; i < statement->operand_count; i++, inputs >>= 1, outputs >>= 1) {
        const AsmRule *rule = &ir_asm_rules(func, statement)[i];
        bool is_memory = rule->kind == ASM_MEMORY;
        if ((rule->kind != ASM_IMMEDIATE && (inputs & 1) != (is_memory || rule->flags & ASM_READ)) ||
            (outputs & 1) != (!is_memory && rule->flags & ASM_WRITTEN) ||
            (rule->kind == ASM_TIED && (uint64_t)rule->number >= (uint64_t)i))
            return "has an operand that does not go with its rule";
    }
    for (int i = 0; i < statement->label_count; i++)
        if (!is_label(func, ir_asm_labels(func, statement)[i]))
            return "names a label that is never placed";
    return inputs | outputs ? "has an operand with no rule" : NULL;
}

static const char *check_details(const Func *func, const Inst *inst) {
    int detail = inst->detail;
    switch (inst->op) {
    case IR_SWITCH: return check_switch(func, inst);
    case IR_ASM: return check_asm(func, inst);
    case IR_PIN: return ref_kind(inst->args[0]) == REF_SLOT ? NULL : "needs a slot";
    case IR_INDEX: return detail == 1 || detail == 2 || detail == 4 || detail == 8 ? NULL : "has a bad scale";
    case IR_THREAD_LOCAL: return ref_kind(inst->args[0]) == REF_SYMBOL ? NULL : "needs a symbol";
    case IR_VA_START: return func->header.is_variadic ? NULL : "is in a function that is not variadic";
    default: return NULL;
    }
}

static const char *check_instruction(const Func *func, uint32_t index) {
    const Inst *inst = &func->insts.items[index];
    const char *fault = has_right_types(inst) ? check_position(inst, inst - 1) : "cannot have this type";
    for (int position = 0; position < 2 && !fault; position++)
        fault = check_argument(func, index, position);
    return fault ? fault : check_details(func, inst);
}

// ---- Dominance
//
// Blocks are numbered in reverse postorder and their dominators found by iteration (Cooper, Harvey and Kennedy, 2001).
// Indirect jumps all lead to one extra block, which leads to every named label.

typedef struct {
    VEC(uint32_t) successors, predecessors;
    uint32_t order; // in the postorder, from 1; 0: unreachable
    uint32_t dominator, next_successor;
} Block;

enum { INDIRECT_BLOCK, ENTRY_BLOCK };

typedef struct {
    const Func *func;
    Arena arena;
    uint32_t *block_of; // by instruction
    Block *blocks;
    uint32_t block_count;
    VEC(uint32_t) postorder;
} Graph;

static void add_edge(Graph *graph, uint32_t from, uint32_t to) {
    VEC_PUSH(&graph->arena, &graph->blocks[from].successors, to);
    VEC_PUSH(&graph->arena, &graph->blocks[to].predecessors, from);
}

static void add_jump(Graph *graph, uint32_t from, Label label) {
    if (is_label(graph->func, label))
        add_edge(graph, from, graph->block_of[graph->func->labels.items[label.index].inst]);
}

// The statement whose last instruction this is, or NULL.
static const IrAsm *asm_ending_at(const Func *func, const Inst *inst) {
    if ((inst->op != IR_ASM && inst->op != IR_ASM_OUTPUT) || inst[1].op == IR_ASM_OUTPUT)
        return NULL;
    while (inst->op != IR_ASM)
        inst--;
    return &func->asms.items[inst->args[0].bits];
}

static void find_blocks(Graph *graph) {
    const Func *func = graph->func;
    const Inst *insts = func->insts.items;
    graph->block_of = ARENA_ARRAY_UNSET(&graph->arena, uint32_t, func->insts.count);
    uint32_t block = graph->block_of[0] = ENTRY_BLOCK;
    for (uint32_t i = 1; i < func->insts.count; i++)
        graph->block_of[i] = block += insts[i].op == IR_LABEL || insts[i - 1].op == IR_BRANCH ||
                                      asm_ending_at(func, &insts[i - 1]) || insts[i - 1].op == IR_ON_UNWIND;
    graph->block_count = block + 1;
    graph->blocks = ARENA_ARRAY(&graph->arena, Block, graph->block_count);

    for (uint32_t i = 0; i < func->insts.count; i++) {
        const Inst *inst = &insts[i];
        uint32_t from = graph->block_of[i];
        if (!(ir_op_info(inst->op).traits & OP_ENDS_FLOW) && graph->block_of[i + 1] != from)
            add_edge(graph, from, from + 1);
        if (inst->op == IR_JUMP || inst->op == IR_BRANCH || inst->op == IR_ON_UNWIND)
            add_jump(graph, from, ir_label_in(inst->args[inst->op == IR_BRANCH]));
        const IrAsm *statement = asm_ending_at(func, inst);
        for (int k = 0; statement && k < statement->label_count; k++)
            add_jump(graph, from, ir_asm_labels(func, statement)[k]);
        if (inst->op == IR_JUMP_INDIRECT)
            add_edge(graph, from, INDIRECT_BLOCK);
        if (inst->op == IR_SWITCH) {
            const Switch *choice = &func->switches.items[inst->args[1].bits];
            add_jump(graph, from, choice->otherwise);
            for (uint32_t k = 0; k < choice->case_count; k++)
                add_jump(graph, from, func->cases.items[choice->first_case + k].target);
        }
    }
    VEC_EACH(named, &func->named_labels)
        add_jump(graph, INDIRECT_BLOCK, named->label);
}

// `dominator` holds the way back during the walk, which also makes it a first guess.
static void order_blocks(Graph *graph) {
    Block *blocks = graph->blocks;
    for (uint32_t current = ENTRY_BLOCK;;) {
        Block *block = &blocks[current];
        block->order = UINT32_MAX;
        if (block->next_successor < block->successors.count) {
            uint32_t next = block->successors.items[block->next_successor++];
            if (!blocks[next].order) {
                blocks[next].dominator = current;
                current = next;
            }
            continue;
        }
        VEC_PUSH(&graph->arena, &graph->postorder, current);
        block->order = graph->postorder.count;
        if (current == ENTRY_BLOCK)
            return;
        current = block->dominator;
    }
}

static uint32_t common_dominator(const Block *blocks, uint32_t a, uint32_t b) {
    while (a != b) {
        if (blocks[a].order < blocks[b].order)
            a = blocks[a].dominator;
        else
            b = blocks[b].dominator;
    }
    return a;
}

static void find_dominators(Graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = graph->postorder.count - 1; i-- > 0;) {
            Block *block = &graph->blocks[graph->postorder.items[i]];
            uint32_t dominator = block->dominator;
            VEC_EACH(predecessor, &block->predecessors)
                if (graph->blocks[*predecessor].order)
                    dominator = common_dominator(graph->blocks, dominator, *predecessor);
            changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

static IrFault check_dominance(const Func *func, Arena scratch) {
    Graph graph = {.func = func, .arena = scratch};
    find_blocks(&graph);
    order_blocks(&graph);
    find_dominators(&graph);
    for (uint32_t i = 1; i < func->insts.count; i++) {
        const Inst *inst = &func->insts.items[i];
        uint32_t user = graph.block_of[i];
        for (int position = 0; position < 2 && graph.blocks[user].order; position++) {
            ArgRole role = ir_op_info(inst->op).args[position];
            Ref arg = inst->args[position];
            if (role == ARG_LABEL || role == ARG_BITS || ref_kind(arg) != REF_INST || !arg.bits)
                continue;
            uint32_t definer = graph.block_of[ref_index(arg)];
            if (!graph.blocks[definer].order || common_dominator(graph.blocks, definer, user) != definer)
                return (IrFault){"uses a value that is not defined on every path to it", i};
        }
    }
    return (IrFault){0};
}

IrFault ir_verify_instructions(const Func *func) {
    uint32_t last = func->insts.count - 1;
    if (!(ir_op_info(func->insts.items[last].op).traits & OP_ENDS_FLOW))
        return (IrFault){"is the last, but falls through", last};
    for (uint32_t i = 1; i <= last; i++) {
        const char *fault = check_instruction(func, i);
        if (fault)
            return (IrFault){fault, i};
    }
    return (IrFault){0};
}

IrFault ir_verify(const Func *func, Arena scratch) {
    IrFault fault = ir_verify_instructions(func);
    return fault.text ? fault : check_dominance(func, scratch);
}

void ir_assert_valid(const Func *func, Arena scratch) {
#ifdef NDEBUG
    (void)func;
    (void)scratch;
#else
    IrFault fault = ir_verify(func, scratch);
    if (fault.text) {
        const Inst *inst = &func->insts.items[fault.inst];
        diag_fatal(scratch.pool->diags, inst->loc, "internal error: instruction %%%u (%s) %s", fault.inst,
                   ir_op_text(inst->op), fault.text);
    }
#endif
}
