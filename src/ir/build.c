#include "ir/build.h"

#include "base/diag.h"

enum {
    MOST_INSTRUCTIONS = 1 << 28,
    // An access in a loop counts 8 times as much as one outside it, down to this depth.
    WEIGHT_BITS_PER_LOOP = 3,
    DEEPEST_WEIGHED_LOOP = 6,
};

#define ZERO ref_immediate(0)

static NOINLINE void grow_instructions(Func *func) {
    if (func->insts.count >= MOST_INSTRUCTIONS)
        diag_fatal(func->arena.pool->diags, func->header.loc, "this function needs more than %d operations",
                   MOST_INSTRUCTIONS);
    uint32_t count = func->insts.count, capacity = func->insts.capacity;
    size_t needed = MAX((size_t)count + 1, 1024);
    func->last_uses = vec_grow(&func->arena, func->last_uses, count, &capacity, needed, sizeof(LastUse));
    VEC_RESERVE(&func->arena, &func->insts, needed - count);
}

Func *ir_func_new(Pool *pool) {
    Func *func = pool_alloc(pool, sizeof *func);
    func->arena = arena_new(pool);
    grow_instructions(func);
    func->insts.items[0] = (Inst){0};
    VEC_PUSH(&func->arena, &func->slots, (Slot){.spans_call = true});
    VEC_PUSH(&func->arena, &func->labels, (LabelInfo){0});
    return func;
}

void ir_begin(Func *func, const FuncHeader *header) {
    func->header = *header;
    func->loc = header->loc;
    func->reachable = true;
    func->insts.count = func->slots.count = func->labels.count = 1;
    func->named_labels.count = func->switches.count = func->cases.count = 0;
    func->asms.count = func->asm_rules.count = func->asm_labels.count = 0;
    func->loop_depth = func->last_assignment = func->newest_live_slot = 0;
    func->types_seen = func->parameter_count = 0;
    func->may_call = func->header.calls_returning_twice = false;
}

#define KEEP_TABLE(name) \
    kept->name.items = arena_copy(arena, func->name.items, func->name.count * sizeof *func->name.items)

const Func *ir_keep(Arena *arena, const Func *func) {
    Func *kept = arena_copy(arena, func, sizeof *func);
    kept->last_uses = NULL;
    KEEP_TABLE(insts);
    KEEP_TABLE(slots);
    KEEP_TABLE(labels);
    KEEP_TABLE(named_labels);
    KEEP_TABLE(switches);
    KEEP_TABLE(cases);
    KEEP_TABLE(asms);
    KEEP_TABLE(asm_rules);
    KEEP_TABLE(asm_labels);
    return kept;
}

// ---- Appending

// What is not an instruction marks the NOP, which costs less than a branch that cannot be predicted.
static ALWAYS_INLINE void note_value_use(Func *func, Ref ref, uint32_t user) {
    uint32_t index = ref_index(ref) & -(uint32_t)(ref_kind(ref) == REF_INST);
    func->last_uses[index] = (LastUse){user, func->last_assignment};
}

static ALWAYS_INLINE void note_use(Func *func, Ref ref, uint32_t user) {
    note_value_use(func, ref, user);
    if (UNLIKELY(ref_kind(ref) == REF_SLOT))
        func->slots.items[ref_index(ref)].accesses |= SLOT_ESCAPES;
}

static ALWAYS_INLINE bool is_full(const Func *func) {
    return func->insts.count == func->insts.capacity;
}

// Returns the index of the instruction, whose uses are yet to be noted.
static ALWAYS_INLINE uint32_t push(Func *func, IrOp op, IrType type, int detail, Ref first, Ref second) {
    assert(func->reachable && detail == (int16_t)detail);
    if (UNLIKELY(is_full(func)))
        grow_instructions(func);
    uint32_t index = func->insts.count++;
    func->types_seen |= 1U << type;
    func->last_uses[index] = (LastUse){0};
    func->insts.items[index] = (Inst){(uint8_t)op, (uint8_t)type, (int16_t)detail, {first, second}, func->loc};
    return index;
}

// The busiest functions hand these to a tail call, and so have no registers to save.
static ALWAYS_INLINE bool is_rare_case(const Func *func) {
    return UNLIKELY(!func->reachable || is_full(func));
}

// For an instruction whose operands are both values, or absent.
static ALWAYS_INLINE Ref append(Func *func, IrOp op, IrType type, int detail, Ref first, Ref second) {
    if (is_rare_case(func))
        return ir_append(func, op, type, detail, first, second);
    uint32_t index = push(func, op, type, detail, first, second);
    note_use(func, first, index);
    if (!__builtin_constant_p(second.bits) || second.bits)
        note_use(func, second, index);
    return ref_make(REF_INST, index);
}

static ALWAYS_INLINE Ref push_access(Func *func, IrOp op, IrType type, int offset, Ref base, Ref value) {
    uint32_t index = push(func, op, type, offset, base, value);
    if (op == IR_STORE)
        note_use(func, value, index);
    if (ref_kind(base) == REF_SLOT) {
        Slot *slot = &func->slots.items[ref_index(base)];
        slot->accesses |= offset ? SLOT_ESCAPES : 1U << type;
        slot->weight += 1U << WEIGHT_BITS_PER_LOOP * MIN(func->loop_depth, DEEPEST_WEIGHED_LOOP);
        if (op == IR_STORE)
            func->last_assignment = index;
    } else {
        note_value_use(func, base, index);
    }
    return ref_make(REF_INST, index);
}

// The slots around one that spans a call span it too, so the walk stops there: at the blank slot, if not before.
static ALWAYS_INLINE void note_call(Func *func) {
    func->may_call = true;
    Slot *slots = func->slots.items;
    for (Slot *slot = &slots[func->newest_live_slot]; !slot->spans_call; slot = &slots[slot->parent])
        slot->spans_call = true;
}

static void note_jump(Func *func, Label target) {
    LabelInfo *label = &func->labels.items[target.index];
    label->is_used = true;
    label->is_loop_head |= label->inst != 0;
}

static void append_label(Func *func, Label label) {
    func->reachable = true;
    uint32_t index = push(func, IR_LABEL, IR_VOID, 0, (Ref){label.index}, NO_REF);
    func->labels.items[label.index].inst = func->last_assignment = index;
}

static void note_switch_targets(Func *func, const Switch *choice) {
    note_jump(func, choice->otherwise);
    for (uint32_t i = 0; i < choice->case_count; i++)
        note_jump(func, func->cases.items[choice->first_case + i].target);
}

// All its inputs are needed until the statement itself.
static void note_asm(Func *func, uint32_t index, const IrAsm *statement) {
    for (const Inst *input = &func->insts.items[index - 1]; input->op == IR_ASM_INPUT; input--)
        note_value_use(func, input->args[0], index);
    for (uint32_t i = 0; i < statement->label_count; i++)
        note_jump(func, ir_asm_labels(func, statement)[i]);
}

NOINLINE Ref ir_append(Func *func, IrOp op, IrType type, int detail, Ref first, Ref second) {
    if (op == IR_LABEL) {
        append_label(func, ir_label_in(first));
        return NO_REF;
    }
    if (!func->reachable)
        return ZERO;
    if (op == IR_LOAD || op == IR_STORE)
        return push_access(func, op, type, detail, first, second);

    OpInfo info = ir_op_info(op);
    uint32_t index = push(func, op, type, detail, first, second);
    for (int i = 0; i < 2; i++) {
        Ref arg = i ? second : first;
        if (info.args[i] == ARG_LABEL)
            note_jump(func, ir_label_in(arg));
        else if (info.args[i] != ARG_BITS)
            note_use(func, arg, op == IR_OPERAND ? index - 1 : index);
    }
    if (info.detail == DETAIL_TYPE)
        func->types_seen |= 1U << detail;
    if (op == IR_SWITCH)
        note_switch_targets(func, &func->switches.items[second.bits]);
    if (op == IR_ASM)
        note_asm(func, index, &func->asms.items[first.bits]);
    func->parameter_count += op == IR_PARAMETER;
    if (op == IR_CALL || op == IR_POPCOUNT || (op == IR_THREAD_LOCAL && detail == TLS_GLOBAL_DYNAMIC))
        note_call(func);
    func->header.calls_returning_twice |= op == IR_CALL && (detail & CALL_RETURNS_TWICE);
    func->reachable = !(info.traits & OP_ENDS_FLOW);
    return ref_make(REF_INST, index);
}

void ir_hint(Func *func, uint32_t hint) {
    IrOp last = VEC_LAST(&func->insts).op;
    if (func->header.is_optimized && hint && (ir_takes_hint(last) || last == IR_SECOND_RESULT))
        ir_append(func, IR_HINT, IR_VOID, 0, (Ref){hint}, NO_REF);
}

// ---- Operands

static bool is_immediate(Ref ref) {
    return ref_kind(ref) == REF_IMMEDIATE;
}

static NOINLINE Ref append_constant(Func *func, IrType type, uint64_t bits) {
    return ir_append(func, IR_CONSTANT, type, 0, (Ref){(uint32_t)bits}, (Ref){(uint32_t)(bits >> 32)});
}

static NOINLINE Ref append_pair(Func *func, IrType type, Uint128 bits) {
    Ref low = ir_int(func, IR_I64, (int64_t)bits);
    return append(func, IR_PAIR, type, 0, low, ir_int(func, IR_I64, (int64_t)(bits >> 64)));
}

static int32_t cut_to_narrow(IrType type, int64_t value) {
    return type == IR_I8    ? (int8_t)value
           : type == IR_U8  ? (uint8_t)value
           : type == IR_I16 ? (int16_t)value
                            : (uint16_t)value;
}

Ref ir_int(Func *func, IrType type, int64_t value) {
    if (UNLIKELY(ir_type_is_narrow(type)))
        return ref_immediate(cut_to_narrow(type, value));
    value = type == IR_I32 ? (int32_t)value : value;
    if (LIKELY(ref_fits_immediate(value)))
        return ref_immediate((int32_t)value);
    return type == IR_I128 ? append_pair(func, type, (Uint128)value) : append_constant(func, type, (uint64_t)value);
}

Ref ir_int128(Func *func, Uint128 value) {
    return (Int128)value == (int64_t)value ? ir_int(func, IR_I128, (int64_t)value) : append_pair(func, IR_I128, value);
}

Ref ir_float(Func *func, IrType type, Uint128 bits) {
    if (!bits)
        return ZERO;
    return ir_type_size(type) > 8 ? append_pair(func, type, bits) : append_constant(func, type, (uint64_t)bits);
}

Ref ir_thread_local(Func *func, SymbolId symbol, TlsModel model) {
    return ir_append(func, IR_THREAD_LOCAL, IR_I64, (int)model, ir_symbol(symbol, false), NO_REF);
}

// ---- Slots

Ref ir_slot(Func *func, uint64_t size, uint32_t alignment) {
    // Nothing in such a frame is aligned by itself, so these are treated as the ones that need more.
    if (UNLIKELY(func->header.hardening.realigns_stack) && alignment == 16)
        alignment = 32;
    VEC_PUSH(&func->arena, &func->slots,
             (Slot){.size = size, .alignment = MAX(alignment, 1), .parent = func->newest_live_slot, .end = UINT32_MAX});
    func->newest_live_slot = func->slots.count - 1;
    return ref_make(REF_SLOT, func->newest_live_slot);
}

SlotMark ir_mark_slots(Func *func) {
    return (SlotMark){func->newest_live_slot};
}

void ir_release_slots(Func *func, SlotMark mark) {
    while (func->newest_live_slot > mark.slot) {
        Slot *slot = &func->slots.items[func->newest_live_slot];
        slot->end = func->slots.count;
        func->newest_live_slot = slot->parent;
        func->last_assignment = func->insts.count;
    }
}

// ---- Memory

Address ir_offset(Func *func, Address address, int64_t offset) {
    int64_t sum = (int64_t)((uint64_t)offset + (uint64_t)address.offset);
    if (LIKELY(sum == (int32_t)sum))
        return (Address){address.base, (int32_t)sum};
    return ir_at(ir_binary(func, IR_ADD, IR_I64, address.base, ir_int(func, IR_I64, sum)));
}

Ref ir_address_value(Func *func, Address address) {
    if (!address.offset)
        return address.base;
    return ir_binary(func, IR_ADD, IR_I64, address.base, ir_int(func, IR_I64, address.offset));
}

Ref ir_index(Func *func, Ref base, Ref index, int64_t scale) {
    if (is_immediate(index))
        return ir_address_value(
            func, ir_offset(func, ir_at(base), (int64_t)((uint64_t)ref_immediate_value(index) * (uint64_t)scale)));
    if (scale != 1 && scale != 2 && scale != 4 && scale != 8) {
        index = ir_binary(func, IR_MUL, IR_I64, index, ir_int(func, IR_I64, scale));
        scale = 1;
    }
    return append(func, IR_INDEX, IR_I64, (int)scale, base, index);
}

// An access holds a displacement of 16 bits.
static ALWAYS_INLINE bool is_near(Address address) {
    return address.offset == (int16_t)address.offset;
}

static NOINLINE Ref append_any_access(Func *func, IrOp op, IrType type, Address address, Ref value) {
    if (!is_near(address))
        address = ir_at(ir_address_value(func, address));
    return ir_append(func, op, type, address.offset, address.base, value);
}

static ALWAYS_INLINE Ref append_access(Func *func, IrOp op, IrType type, Address address, Ref value) {
    if (UNLIKELY(!is_near(address)) || is_rare_case(func))
        return append_any_access(func, op, type, address, value);
    return push_access(func, op, type, address.offset, address.base, value);
}

Ref ir_load(Func *func, IrType type, Address address) {
    return append_access(func, IR_LOAD, type, address, NO_REF);
}

void ir_store(Func *func, IrType type, Address address, Ref value) {
    append_access(func, IR_STORE, type, address, value);
}

Ref ir_load_volatile(Func *func, IrType type, Address address) {
    return append_any_access(func, IR_LOAD_VOLATILE, type, address, NO_REF);
}

void ir_store_volatile(Func *func, IrType type, Address address, Ref value) {
    append_any_access(func, IR_STORE_VOLATILE, type, address, value);
}

void ir_copy(Func *func, Address to, Address from, uint64_t size) {
    Ref target = ir_address_value(func, to), source = ir_address_value(func, from);
    Ref count = ir_int(func, IR_I64, (int64_t)size);
    ir_append(func, IR_COPY, IR_VOID, 0, target, source);
    ir_append(func, IR_OPERAND, IR_I64, 0, count, NO_REF);
}

void ir_zero(Func *func, Address to, uint64_t size) {
    Ref target = ir_address_value(func, to);
    ir_append(func, IR_ZERO, IR_VOID, 0, target, ir_int(func, IR_I64, (int64_t)size));
}

Ref ir_atomic_swap(Func *func, IrType type, Ref address, Ref value) {
    return ir_append(func, IR_ATOMIC_SWAP, type, 0, address, value);
}

Ref ir_atomic_add(Func *func, IrType type, Ref address, Ref value) {
    return ir_append(func, IR_ATOMIC_ADD, type, 0, address, value);
}

Ref ir_atomic_compare_swap(Func *func, IrType type, Ref address, Ref expected, Ref desired) {
    Ref before = ir_append(func, IR_COMPARE_SWAP, type, 0, address, expected);
    ir_append(func, IR_OPERAND, type, 0, desired, NO_REF);
    return before;
}

void ir_fence(Func *func, bool for_processor) {
    ir_append(func, IR_FENCE, IR_VOID, for_processor, NO_REF, NO_REF);
}

void ir_prefetch(Func *func, Ref address, unsigned locality) {
    ir_append(func, IR_PREFETCH, IR_VOID, (int)MIN(locality, 3), address, NO_REF);
}

// ---- Arithmetic

Ref ir_unary(Func *func, IrOp op, IrType type, Ref value) {
    return ir_append(func, op, type, 0, value, NO_REF);
}

Ref ir_binary(Func *func, IrOp op, IrType type, Ref left, Ref right) {
    // Programs turn features off with a mask of 0, and count on the calls behind the test to vanish.
    if (op == IR_AND && UNLIKELY(ref_is_zero(left) || ref_is_zero(right)))
        return ZERO;
    return append(func, op, type, 0, left, right);
}

// Sign extension keeps the unsigned order too, so the width does not matter.
static bool compare_immediates(Condition condition, int32_t left, int32_t right) {
    switch (condition) {
    case COND_EQ: return left == right;
    case COND_NE: return left != right;
    case COND_LT: return left < right;
    case COND_GE: return left >= right;
    case COND_LE: return left <= right;
    case COND_GT: return left > right;
    case COND_BELOW: return (uint32_t)left < (uint32_t)right;
    case COND_ABOVE_OR_EQUAL: return (uint32_t)left >= (uint32_t)right;
    case COND_BELOW_OR_EQUAL: return (uint32_t)left <= (uint32_t)right;
    case COND_ABOVE: return (uint32_t)left > (uint32_t)right;
    case COND_UNORDERED: return false;
    }
    UNREACHABLE();
}

Ref ir_compare(Func *func, Condition condition, IrType type, Ref left, Ref right) {
    if (UNLIKELY(is_immediate(left)) && is_immediate(right))
        return ref_immediate(compare_immediates(condition, ref_immediate_value(left), ref_immediate_value(right)));
    bool is_against_least = (condition == COND_BELOW || condition == COND_ABOVE_OR_EQUAL) && ref_is_zero(right);
    if (UNLIKELY(is_against_least) && !ir_type_is_float(type))
        return ref_immediate(condition == COND_ABOVE_OR_EQUAL);
    return append(func, IR_COMPARE, ir_type_is_narrow(type) ? IR_I32 : type, (int)condition, left, right);
}

Ref ir_narrow(Func *func, IrType narrow, Ref value) {
    if (is_immediate(value))
        return ref_immediate(cut_to_narrow(narrow, ref_immediate_value(value)));
    return append(func, IR_NARROW, narrow, 0, value, NO_REF);
}

Ref ir_resize(Func *func, IrType to, IrType from, bool is_signed, Ref value) {
    if (to == from)
        return value;
    IrOp op = ir_type_size(to) < ir_type_size(from) ? IR_TRUNCATE : is_signed ? IR_SIGN_EXTEND : IR_ZERO_EXTEND;
    if (is_immediate(value) && (op != IR_ZERO_EXTEND || ref_immediate_value(value) >= 0))
        return value;
    return append(func, op, to, (int)from, value, NO_REF);
}

Ref ir_int_to_float(Func *func, IrType to, IrType from, bool is_signed, Ref value) {
    return ir_append(func, is_signed ? IR_FROM_SIGNED : IR_FROM_UNSIGNED, to, (int)from, value, NO_REF);
}

Ref ir_float_to_int(Func *func, IrType to, IrType from, bool is_signed, Ref value) {
    return ir_append(func, is_signed ? IR_TO_SIGNED : IR_TO_UNSIGNED, to, (int)from, value, NO_REF);
}

Ref ir_float_to_float(Func *func, IrType to, IrType from, Ref value) {
    return to == from ? value : ir_append(func, IR_FCONVERT, to, (int)from, value, NO_REF);
}

// ---- Control

Label ir_new_label(Func *func) {
    VEC_PUSH(&func->arena, &func->labels, (LabelInfo){0});
    return (Label){func->labels.count - 1};
}

// `if (c) goto x;` and an empty `else` both leave a jump that the label after it makes needless.
static void drop_jump_before(Func *func, Label label) {
    Inst *jump = &VEC_LAST(&func->insts);
    if (jump->op != IR_JUMP)
        return;
    Inst *branch = jump - 1;
    if (branch->op == IR_BRANCH && ir_label_in(branch->args[1]).index == label.index) {
        branch->args[1] = jump->args[0];
        branch->detail = !branch->detail;
        func->insts.count--;
    } else if (ir_label_in(jump->args[0]).index == label.index) {
        func->insts.count--;
    }
}

void ir_place_label(Func *func, Label label) {
    assert(!func->labels.items[label.index].inst);
    if (!func->reachable)
        drop_jump_before(func, label);
    append_label(func, label);
}

bool ir_label_is_used(const Func *func, Label label) {
    return func->labels.items[label.index].is_used;
}

void ir_name_label(Func *func, Label label, SymbolId symbol) {
    func->labels.items[label.index].is_used = func->labels.items[label.index].is_loop_head = true;
    func->labels.items[label.index].is_named = true;
    VEC_PUSH(&func->arena, &func->named_labels, (NamedLabel){label, symbol});
}

void ir_jump(Func *func, Label target) {
    if (!func->reachable)
        return;
    push(func, IR_JUMP, IR_VOID, 0, (Ref){target.index}, NO_REF);
    note_jump(func, target);
    func->reachable = false;
}

void ir_branch(Func *func, Condition condition, IrType type, Ref left, Ref right, bool sense, Label target) {
    Ref outcome = ir_compare(func, condition, type, left, right);
    if (UNLIKELY(is_immediate(outcome))) {
        if (ref_immediate_value(outcome) == sense)
            ir_jump(func, target);
        return;
    }
    note_value_use(func, outcome, push(func, IR_BRANCH, IR_VOID, sense, outcome, (Ref){target.index}));
    note_jump(func, target);
}

void ir_jump_indirect(Func *func, Ref address) {
    ir_append(func, IR_JUMP_INDIRECT, IR_VOID, 0, address, NO_REF);
}

void ir_long_jump(Func *func, Ref place) {
    ir_append(func, IR_LONG_JUMP, IR_VOID, 0, place, NO_REF);
}

void ir_switch(Func *func, IrType type, bool is_signed, Ref value, const SwitchCase *cases, uint32_t count,
               Label otherwise) {
    VEC_PUSH(&func->arena, &func->switches, (Switch){func->cases.count, count, otherwise});
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(&func->arena, &func->cases, cases[i]);
    ir_append(func, IR_SWITCH, type, is_signed, value, (Ref){func->switches.count - 1});
}

void ir_trap(Func *func) {
    ir_append(func, IR_TRAP, IR_VOID, 0, NO_REF, NO_REF);
}

void ir_unreachable(Func *func) {
    ir_append(func, IR_UNREACHABLE, IR_VOID, 0, NO_REF, NO_REF);
}

// ---- Calls

static int log2_of(uint32_t alignment) {
    return __builtin_ctz(MAX(alignment, 1));
}

CallResults ir_call(Func *func, const Call *call) {
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const CallArgument *argument = &call->arguments[i];
        if (LIKELY(argument->type != IR_VOID))
            append(func, IR_ARGUMENT, argument->type, (int)MIN(i, INT16_MAX), argument->value, NO_REF);
        else
            ir_append(func, IR_BLOCK_ARGUMENT, IR_VOID, log2_of(argument->alignment), argument->value,
                      (Ref){argument->size});
    }
    if (UNLIKELY(call->chain.bits))
        ir_append(func, IR_CHAIN_ARGUMENT, IR_VOID, 0, call->chain, NO_REF);
    note_call(func);
    func->header.calls_returning_twice |= call->returns_twice;
    int flags = (call->is_variadic ? CALL_VARIADIC : 0) | (call->returns_twice ? CALL_RETURNS_TWICE : 0) |
                (call->is_microsoft ? CALL_MICROSOFT : 0);
    CallResults results = {{append(func, IR_CALL, call->results[0], flags, call->callee, NO_REF)}};
    if (UNLIKELY(func->header.is_optimized) && func->reachable)
        VEC_LAST(&func->insts).args[1].bits = func->newest_live_slot;
    if (call->results[1] != IR_VOID)
        results.values[1] = ir_append(func, IR_SECOND_RESULT, call->results[1], 0, NO_REF, NO_REF);
    if (UNLIKELY(call->on_unwind.index))
        ir_append(func, IR_ON_UNWIND, IR_VOID, 0, (Ref){call->on_unwind.index}, NO_REF);
    return results;
}

Ref ir_exception(Func *func) {
    return ir_append(func, IR_EXCEPTION, IR_I64, 0, NO_REF, NO_REF);
}

Ref ir_parameter(Func *func, IrType type) {
    func->parameter_count++;
    return ref_make(REF_INST, push(func, IR_PARAMETER, type, 0, NO_REF, NO_REF));
}

Ref ir_block_parameter(Func *func, uint32_t size, uint32_t alignment) {
    return ir_append(func, IR_BLOCK_PARAMETER, IR_I64, log2_of(alignment), NO_REF, (Ref){size});
}

Ref ir_chain_parameter(Func *func) {
    return ir_append(func, IR_CHAIN_PARAMETER, IR_I64, 0, NO_REF, NO_REF);
}

void ir_return(Func *func, IrType first_type, Ref first, IrType second_type, Ref second) {
    append(func, IR_RETURN, first_type, (int)second_type, first_type == IR_VOID ? NO_REF : first,
           second_type == IR_VOID ? NO_REF : second);
    func->reachable = false;
}

void ir_va_start(Func *func, Ref list) {
    ir_append(func, IR_VA_START, IR_VOID, 0, list, NO_REF);
}

// ---- Inline assembly

void ir_asm(Func *func, const IrAsm *statement, const AsmRule *rules, const Label *labels, AsmValues *values) {
    if (func->reachable) {
        VEC_PUSH(&func->arena, &func->asms, *statement);
        VEC_LAST(&func->asms).first_rule = func->asm_rules.count;
        VEC_LAST(&func->asms).first_label = func->asm_labels.count;
        for (int i = 0; i < statement->label_count; i++)
            VEC_PUSH(&func->arena, &func->asm_labels, labels[i]);
        for (int i = 0; i < statement->operand_count; i++) {
            VEC_PUSH(&func->arena, &func->asm_rules, rules[i]);
            if (values[i].input_type != IR_VOID)
                append(func, IR_ASM_INPUT, values[i].input_type, i, values[i].input, NO_REF);
        }
        ir_append(func, IR_ASM, IR_VOID, 0, (Ref){func->asms.count - 1}, NO_REF);
    }
    for (int i = 0; i < statement->operand_count; i++)
        if (values[i].output_type != IR_VOID)
            values[i].output = append(func, IR_ASM_OUTPUT, values[i].output_type, i, NO_REF, NO_REF);
}

Ref ir_pinned_slot(Func *func, unsigned reg) {
    Ref slot = ir_slot(func, 0, 1);
    ir_append(func, IR_PIN, IR_VOID, (int)reg, slot, NO_REF);
    return slot;
}

// ---- The stack

Ref ir_alloca(Func *func, Ref size, uint32_t alignment) {
    return ir_append(func, IR_ALLOCA, IR_I64, log2_of(alignment), size, NO_REF);
}

Ref ir_save_stack(Func *func) {
    return ir_append(func, IR_SAVE_STACK, IR_I64, 0, NO_REF, NO_REF);
}

void ir_restore_stack(Func *func, Ref saved) {
    ir_append(func, IR_RESTORE_STACK, IR_VOID, 0, saved, NO_REF);
}

Ref ir_frame_address(Func *func) {
    return ir_append(func, IR_FRAME_ADDRESS, IR_I64, 0, NO_REF, NO_REF);
}
