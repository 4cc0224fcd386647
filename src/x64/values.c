// Moves values between registers and memory, and finds them room.
#include "x64/selector.h"

// A cell that is needed this far ahead is pinned, so that it does not keep all later ones from being reused.
enum { LONG_LIFE = 256 };

// ---- Moving

void x64_move(Selector *s, Width width, Register to, Operand from) {
    Encoder *code = &s->code;
    if (UNLIKELY(is_sse(to))) {
        if (is_memory(from))
            x64_sse(s, X_SSE_LOAD, width, to, from);
        else if (is_immediate(from))
            x64_sse_r_r(s, X_SSE_XOR, W128, to, to);
        else if (operand_register(from) != to)
            x64_sse(s, X_SSE_MOVE, MAX(width, W128), to, from);
    } else if (is_immediate(from)) {
        if (operand_value(from) || s->needs_flags)
            x64_load_constant(code, width, to, operand_value(from));
        else
            x64_r_r(code, X_XOR, W32, to, to);
    } else if (!operand_equal(from, in_register(to))) {
        x64_r_rm(code, is_address(from) ? X_LEA : X_LOAD, width, to, from);
    }
}

Register x64_copy_to_scratch(Selector *s, RegisterSet choices, Width width, Operand operand) {
    Register reg = scratch(s, choices);
    x64_move(s, width, reg, operand);
    return reg;
}

void x64_load(Selector *s, IrType type, Register to, Operand from) {
    static const uint8_t forms[IR_TYPE_COUNT] = {[IR_I8] = X_LOAD_I8,   [IR_U8] = X_LOAD_U8, [IR_I16] = X_LOAD_I16,
                                                 [IR_U16] = X_LOAD_U16, [IR_I32] = X_LOAD,   [IR_I64] = X_LOAD};
    if (UNLIKELY(is_sse(to)))
        x64_sse(s, X_SSE_LOAD, value_width(type), to, from);
    else
        x64_r_rm(&s->code, forms[type], value_width(type), to, from);
}

Operand x64_half(Operand value, bool high) {
    if (!high)
        return value;
    return is_immediate(value) ? immediate(operand_value(value) < 0 ? -1 : 0) : displaced(value, 8);
}

// In halves, as such values are computed: a load that spans two recent stores has to wait for both.
static NOINLINE void store_halves(Selector *s, Operand to, Operand value) {
    RegisterSet locked = s->locked;
    for (int high = 0; high < 2; high++) {
        x64_store(s, IR_I64, displaced(to, 8 * high), x64_half(value, high));
        s->locked = locked;
    }
}

static ALWAYS_INLINE void store_register(Selector *s, Width width, Operand to, Register reg) {
    if (UNLIKELY(is_sse(reg)))
        x64_sse(s, X_SSE_STORE, width, reg, to);
    else
        x64_r_rm(&s->code, X_STORE, width, reg, to);
}

void x64_store_register(Selector *s, Width width, Operand to, Register reg) {
    store_register(s, width, to, reg);
}

// From memory, or of zeros.
static NOINLINE void store_vector(Selector *s, IrType type, Operand to, Operand value) {
    Width piece = !lives_in_memory(s, type) ? memory_width(type) : s->uses_vex ? W256 : W128;
    Register carrier = scratch(s, SSE_REGISTERS);
    for (int32_t done = 0; done < (int32_t)ir_type_size(type); done += 1 << piece) {
        x64_move(s, piece, carrier, is_immediate(value) ? value : displaced(value, done));
        store_register(s, piece, displaced(to, done), carrier);
    }
    s->locked &= ~REGISTER_BIT(carrier);
}

void x64_store(Selector *s, IrType type, Operand to, Operand value) {
    Width width = memory_width(type);
    if (UNLIKELY(width >= W128) && !is_register(value)) {
        if (ir_type_is_vector(type))
            store_vector(s, type, to, value);
        else
            store_halves(s, to, value);
    } else if (is_immediate(value)) {
        x64_rm_i(&s->code, X_STORE_I, width, to, operand_value(value));
    } else {
        store_register(s, width, to, to_register(s, INTEGER_REGISTERS, MAX(width, W32), value));
    }
}

void x64_leave_wide_vectors(Selector *s, const Inst *first, const Inst *last) {
    bool clears = ir_has_wide_vectors(s->func);
    for (const Inst *inst = first; inst <= last; inst++)
        clears &= inst->op == IR_CALL || ir_type_size(inst->type) <= 16;
    if (clears)
        x64_bare(&s->code, X_VZEROUPPER);
}

// ---- Making room

void x64_pin_cells(Selector *s) {
    if (s->cells_needed_until >= s->now)
        s->cell_floor = s->cell_top;
    s->cells_needed_until = 0;
}

Operand x64_new_cell(Selector *s, unsigned size, uint32_t until) {
    // A second return from a call can revive any cell that was in use at the first.
    if (s->cells_needed_until < s->now && !s->func->header.calls_returning_twice)
        s->cell_top = s->cell_floor;
    s->cell_top = align_up(s->cell_top + size, MIN(size, X64_STACK_ALIGNMENT));
    s->frame_size = MAX(s->frame_size, s->cell_top);
    s->cells_needed_until = MAX(s->cells_needed_until, MAX(until, s->now));
    if (s->cells_needed_until - s->now > LONG_LIFE)
        x64_pin_cells(s);
    if (UNLIKELY(s->plan)) {
        s->planned.needs_frame_first |= !s->planned.is_framed;
        if (!s->plan->has_frame_pointer)
            return memory_at(RSP, (int32_t)(s->cell_top - size));
    }
    return with_kind(x64_frame_address(s->cell_top), OPERAND_MEMORY);
}

Operand x64_define_in_cell(Selector *s) {
    Operand cell = s->plan && is_memory(s->planned.homes[s->now])
                       ? s->planned.homes[s->now]
                       : x64_new_cell(s, MAX(ir_type_size(s->insts[s->now].type), 16), last_use(s));
    define_as(s, cell);
    return cell;
}

// How much of a temporary holds its value.
static Width held_width(const Selector *s, Register reg) {
    return is_sse(reg) ? MAX(memory_width(s->insts[s->owners[reg]].type), W64) : W64;
}

void x64_spill(Selector *s, RegisterSet registers) {
    s->busy &= ~registers;
    for (; registers; registers &= registers - 1) {
        Register reg = first_register(registers);
        Value *value = &s->values.items[s->owners[reg]];
        Width width = held_width(s, reg);
        Operand cell = x64_new_cell(s, 1U << width, value->last_use);
        store_register(s, width, cell, reg);
        *value = (Value){.at = cell};
    }
}

Register x64_spill_one(Selector *s, RegisterSet choices) {
    if (s->plan && !(choices & s->busy & ~s->locked))
        return x64_borrow_register(s, choices);
    choices &= s->busy & ~s->locked;
    assert(choices);
    Register furthest = first_register(choices);
    for (; choices; choices &= choices - 1) {
        Register reg = first_register(choices);
        if (s->values.items[s->owners[reg]].last_use > s->values.items[s->owners[furthest]].last_use)
            furthest = reg;
    }
    x64_spill(s, REGISTER_BIT(furthest));
    return furthest;
}

void x64_evict(Selector *s, Register reg, uint32_t horizon) {
    Value *value = &s->values.items[s->owners[reg]];
    RegisterSet free = s->temporaries & (is_sse(reg) ? SSE_REGISTERS : INTEGER_REGISTERS) & ~(s->busy | s->locked);
    if (!free || value->last_use > horizon) {
        x64_spill(s, REGISTER_BIT(reg));
        return;
    }
    // The last ones are the least likely to be claimed in turn.
    Register refuge = last_register(free);
    x64_move(s, held_width(s, reg), refuge, value->at);
    *value = (Value){in_register(refuge), REGISTER_BIT(refuge), value->last_use};
    s->owners[refuge] = s->owners[reg];
    s->busy ^= REGISTER_BIT(reg) | REGISTER_BIT(refuge);
}
