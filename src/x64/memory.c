// Selects instructions for addresses, loads, stores, block moves and atomics.
#include "x64/selector.h"

// Up to this size, a block moves through an integer register: its fields were probably stored one by one just now,
// and a wider load would have to wait for those stores to retire.
enum { LARGEST_FIELDWISE_BLOCK = 32 };

static ALWAYS_INLINE void leave_for_next(Selector *s, Operand operand) {
    s->held = registers_in(operand);
    define_as(s, operand);
}

// Those that read a memory operand before they claim, spill or write any register.
static ALWAYS_INLINE bool takes_memory_operand(const Inst *user) {
    static const bool takes[IR_OP_COUNT] = {
        [IR_ADD] = true,         [IR_SUB] = true,         [IR_MUL] = true,     [IR_AND] = true,
        [IR_OR] = true,          [IR_XOR] = true,         [IR_FADD] = true,    [IR_FSUB] = true,
        [IR_FMUL] = true,        [IR_FDIV] = true,        [IR_COMPARE] = true, [IR_SIGN_EXTEND] = true,
        [IR_ZERO_EXTEND] = true, [IR_FROM_SIGNED] = true, [IR_BITCAST] = true, [IR_JUMP_INDIRECT] = true};
    return takes[user->op] && ir_type_size(user->type) <= 8;
}

static ALWAYS_INLINE bool fills_one_register(IrType type) {
    return type == IR_I32 || type == IR_I64 || type == IR_F32 || type == IR_F64;
}

// Whether the last use of a value is to be compared with zero, by the instruction after the next.
static bool is_tested_last(const Selector *s, const Inst *change) {
    uint32_t at = (uint32_t)(change - s->insts);
    const Inst *test = change + 2;
    return s->plan && at + 2 <= s->planned.step->last && s->last_uses[at].at == at + 2 && test->op == IR_COMPARE &&
           x64_is_told_by_flags(test->detail, test->args[1]) && test->type == change[1].type &&
           ref_equal(change[1].args[1], test->args[0]) && ref_equal(test->args[0], ref_make(REF_INST, at));
}

// Whether this is a LOAD whose value the next instruction changes, and the one after stores back.
static bool starts_update(const Selector *s, const Inst *load) {
    uint32_t at = (uint32_t)(load - s->insts);
    const Inst *change = load + 1, *store = load + 2;
    if (load->op != IR_LOAD || !x64_updates_memory(change->op) || store->op != IR_STORE)
        return false;
    Ref loaded = ref_make(REF_INST, at);
    return s->last_uses[at].at == at + 1 && (s->last_uses[at + 1].at == at + 2 || is_tested_last(s, change)) &&
           ref_equal(change->args[0], loaded) && !ref_equal(change->args[1], loaded) &&
           !ref_equal(change->args[1], load->args[0]) && ref_equal(store->args[0], load->args[0]) &&
           store->detail == load->detail && ir_type_size(store->type) == ir_type_size(load->type) &&
           change->type == ir_value_type(load) && change->type != IR_I128;
}

// A symbol's addend has no room for an offset on top of another.
static ALWAYS_INLINE bool takes_address(const Selector *s, const Inst *inst, Operand address) {
    const Inst *next = inst + 1;
    Ref self = ref_make(REF_INST, s->now);
    if (!ref_equal(next->args[0], self) || ref_equal(next->args[1], self) || has_special_base(address))
        return false;
    if (only_next_uses(s) && next->op == IR_ADD)
        return next->type == inst->type && ref_kind(next->args[1]) == REF_IMMEDIATE;
    return inst->type == IR_I64 &&
           (only_next_uses(s) ? ir_is_access(next->op)
                              : optimizes(s) && last_use(s) == s->now + 3 && starts_update(s, next));
}

void x64_define_address(Selector *s, const Inst *inst, Operand address) {
    if (takes_address(s, inst, address)) {
        leave_for_next(s, address);
        return;
    }
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_r_rm(&s->code, X_LEA, value_width(inst->type), result, address);
    define(s, result);
}

void x64_select_index(Selector *s, const Inst *inst) {
    Operand base = use(s, inst->args[0]), index = use(s, inst->args[1]);
    Width width = value_width(inst->type);
    if (!is_address(base) || has_special_base(base))
        base = operand_make(OPERAND_ADDRESS, to_register(s, INTEGER_REGISTERS, width, base), 0);
    x64_define_address(s, inst,
                       with_index(base, to_register(s, INTEGER_REGISTERS, width, index), __builtin_ctz(inst->detail)));
}

// A narrow variable is extended here, not when it is stored, so that one that was never set is still in its range.
static void copy_variable(Selector *s, IrType type, Operand variable) {
    Register copy = result_register(s, register_class(type));
    if (ir_type_is_narrow(type))
        x64_load(s, type, copy, variable);
    else
        x64_move(s, value_width(type), copy, variable);
    define(s, copy);
}

void x64_select_load(Selector *s, const Inst *inst) {
    IrType type = inst->type;
    Operand pointer = use(s, inst->args[0]);
    if (ref_kind(inst->args[0]) == REF_SLOT && is_register(pointer)) {
        copy_variable(s, type, pointer);
        return;
    }
    if (UNLIKELY(!last_use(s)) && inst->op == IR_LOAD)
        return;

    if (UNLIKELY(lives_in_memory(s, type))) {
        Operand source = dereference(s, in_register(to_register(s, INTEGER_REGISTERS, W64, pointer)), inst->detail);
        x64_store(s, type, x64_define_in_cell(s), source);
        return;
    }
    Operand source = dereference(s, pointer, inst->detail);
    if (only_next_uses(s) && inst->op == IR_LOAD) {
        if (optimizes(s) && starts_update(s, inst)) {
            x64_select_update(s, inst, source);
            return;
        }
        if (fills_one_register(type) && takes_memory_operand(inst + 1)) {
            leave_for_next(s, source);
            return;
        }
        if (ir_type_is_narrow(type) && x64_fuse_narrow(s, type, source))
            return;
    }
    Register result = result_register(s, register_class(type));
    x64_load(s, type, result, source);
    define(s, result);
}

static bool is_frame_address(Operand pointer) {
    return is_address(pointer) && !has_special_base(pointer);
}

void x64_select_store(Selector *s, const Inst *inst) {
    Operand pointer = use(s, inst->args[0]), value = use(s, inst->args[1]);
    if (ref_kind(inst->args[0]) == REF_SLOT && is_register(pointer)) {
        if (!operand_equal(value, pointer))
            x64_move(s, value_width(inst->type), operand_register(pointer), value);
        return;
    }
    // The second half could be out of the reach of a symbol's addend.
    if (UNLIKELY(memory_width(inst->type) >= W128 && !is_register(value) && !is_frame_address(pointer)))
        pointer = in_register(to_register(s, INTEGER_REGISTERS, W64, pointer));
    x64_store(s, inst->type, dereference(s, pointer, inst->detail), value);
}

// ---- Blocks

typedef struct {
    int32_t offset;
    IrType type;
} Piece;

// The piece that follows the first `done` bytes. The last may overlap the one before, if that saves a piece.
static Piece next_piece(int32_t size, int32_t done, bool is_wide) {
    static const uint8_t types[] = {IR_U8, IR_U16, IR_I32, IR_I64, IR_F128};
    int32_t left = size - done;
    Width widest = is_wide ? W128 : W64, width = MIN((Width)(31 - __builtin_clz((unsigned)left)), widest);
    if (done && width < widest && !is_power_of_two((uint64_t)left))
        return (Piece){size - (2 << width), types[width + 1]};
    return (Piece){done, types[width]};
}

static int32_t end_of(Piece piece) {
    return piece.offset + (int32_t)ir_type_size(piece.type);
}

void x64_copy_block(Selector *s, Operand to, Operand from, Operand size) {
    int32_t bytes = operand_value(size);
    if (!is_immediate(size) || (uint32_t)bytes > LARGEST_UNROLLED_BLOCK) {
        assert(!s->busy);
        x64_move(s, W64, RDI, to);
        x64_move(s, W64, RSI, from);
        x64_move(s, W64, RCX, size);
        x64_bare(&s->code, X_REP_MOVSB);
        return;
    }
    to = dereference(s, to, 0);
    from = dereference(s, from, 0);
    RegisterSet locked = s->locked;
    for (int32_t done = 0; done < bytes; s->locked = locked) {
        Piece piece = next_piece(bytes, done, bytes > LARGEST_FIELDWISE_BLOCK || optimizes(s));
        Register carrier = scratch(s, register_class(piece.type));
        x64_load(s, piece.type, carrier, displaced(from, piece.offset));
        x64_store(s, piece.type, displaced(to, piece.offset), in_register(carrier));
        done = end_of(piece);
    }
}

void x64_select_copy(Selector *s, const Inst *inst) {
    Ref size = inst[1].args[0];
    if (!x64_is_unrolled(size))
        spill_all(s);
    Operand to = use(s, inst->args[0]), from = use(s, inst->args[1]), count = use(s, size);
    if (optimizes(s) && !x64_is_unrolled(size))
        x64_call_runtime(s, "memcpy", IR_I64, (Operand[]){to, from, count}, 3);
    else
        x64_copy_block(s, to, from, count);
}

static void zero_large_block(Selector *s, const Inst *inst) {
    spill_all(s);
    Operand to = use(s, inst->args[0]), count = use(s, inst->args[1]);
    if (optimizes(s)) {
        x64_call_runtime(s, "memset", IR_I64, (Operand[]){to, immediate(0), count}, 3);
        return;
    }
    x64_move(s, W64, RDI, to);
    x64_move(s, W64, RCX, count);
    x64_move(s, W32, RAX, immediate(0));
    x64_bare(&s->code, X_REP_STOSB);
}

void x64_select_zero(Selector *s, const Inst *inst) {
    if (!x64_is_unrolled(inst->args[1])) {
        zero_large_block(s, inst);
        return;
    }
    Operand to = dereference(s, use(s, inst->args[0]), 0);
    int32_t bytes = ref_immediate_value(inst->args[1]);
    Operand wide_zero = immediate(0);
    if (bytes >= 16)
        wide_zero = in_register(x64_copy_to_scratch(s, SSE_REGISTERS, W128, wide_zero));
    for (int32_t done = 0; done < bytes;) {
        Piece piece = next_piece(bytes, done, true);
        x64_store(s, piece.type, displaced(to, piece.offset), piece.type == IR_F128 ? wide_zero : immediate(0));
        done = end_of(piece);
    }
}

// ---- Threads

void x64_select_atomic(Selector *s, const Inst *inst) {
    Width width = value_width(inst->type);
    claim(s, REGISTER_BIT(RAX));
    Operand pointer = use(s, inst->args[0]), value = use(s, inst->args[1]);
    Register source = RAX;
    if (inst->op == IR_COMPARE_SWAP)
        source = to_register(s, INTEGER_REGISTERS, width, use(s, inst[1].args[0]));
    Operand target = dereference(s, pointer, 0);
    x64_move(s, width, RAX, value);
    if (inst->op != IR_ATOMIC_SWAP)
        x64_bare(&s->code, X_LOCK);
    Form form = inst->op == IR_ATOMIC_SWAP ? X_XCHG : inst->op == IR_ATOMIC_ADD ? X_XADD : X_CMPXCHG;
    x64_r_rm(&s->code, form, memory_width(inst->type), source, target);
    if (ir_type_is_narrow(inst->type))
        x64_load(s, inst->type, RAX, in_register(RAX));
    define(s, RAX);
}

void x64_select_fence(Selector *s, const Inst *inst) {
    if (!inst->detail)
        return;
    x64_bare(&s->code, X_LOCK);
    x64_rm_i(&s->code, X_OR_I, W64, memory_at(RSP, 0), 0);
}

void x64_select_prefetch(Selector *s, const Inst *inst) {
    static const uint8_t by_locality[] = {X_PREFETCH_0, X_PREFETCH_1, X_PREFETCH_2, X_PREFETCH_3};
    x64_rm(&s->code, by_locality[inst->detail], W8, dereference(s, use(s, inst->args[0]), 0));
}

// Linkers rewrite these sequences, so their bytes are fixed, padding included (ELF Handling For Thread-Local Storage).
void x64_select_thread_local(Selector *s, const Inst *inst) {
    Encoder *code = &s->code;
    int32_t symbol = (int32_t)ref_symbol(inst->args[0]).index;
    if (inst->detail == TLS_GLOBAL_DYNAMIC) {
        spill_all(s);
        x64_bare(code, X_DATA16);
        x64_r_rm(code, X_LEA, W64, RDI, memory_at(BASE_TLS_INDEX, symbol));
        x64_bare(code, X_DATA16);
        x64_bare(code, X_DATA16);
        x64_bare(code, X_REX64);
        x64_call(code, x64_runtime_function(code, "__tls_get_addr"));
        define(s, RAX);
        return;
    }
    Register result = result_register(s, INTEGER_REGISTERS);
    if (inst->detail == TLS_INITIAL_EXEC)
        x64_r_rm(code, X_LOAD, W64, result, memory_at(BASE_TLS_GOT_ENTRY, symbol));
    else
        x64_r_rm(code, X_LEA, W64, result, memory_at(BASE_TLS_OFFSET, symbol));
    x64_bare(code, X_FS);
    x64_r_rm(code, X_ADD, W64, result, memory_at(BASE_ABSOLUTE, 0));
    define(s, result);
}
