// ir/build.h: how a front end writes a function.
//
// Anything may be appended while `func->reachable` is false: it is dropped, and its value is the immediate 0.
// A value may go unused. Operations on immediates may be folded, and so may a branch.
#pragma once

#include "ir/func.h"

Func *ir_func_new(Pool *pool);
// Forgets the last function, and reuses its memory.
void ir_begin(Func *func, const FuncHeader *header);

// A copy with what graph_read needs.
const Func *ir_keep(Arena *arena, const Func *func);

// Appends one instruction as it is, and notes what it uses. Front ends call the functions below instead.
Ref ir_append(Func *func, IrOp op, IrType type, int detail, Ref first, Ref second);

// Describes the last instruction, or call, if that takes a hint and the function will be optimized.
void ir_hint(Func *func, uint32_t hint);

// ---- Operands

// `value` is cut to the width of `type`; an I128 is sign-extended.
Ref ir_int(Func *func, IrType type, int64_t value);
Ref ir_int128(Func *func, Uint128 value);
// A float, from its bits in memory.
Ref ir_float(Func *func, IrType type, Uint128 bits);
// The address of a symbol. `is_local` promises that it is defined in the same executable or shared library, and that
// nothing overrides it. Other functions are called through the PLT, and other addresses come from the GOT.
static inline Ref ir_symbol(SymbolId symbol, bool is_local) {
    return ref_make(REF_SYMBOL, symbol.index << 1 | is_local);
}

// The address of this thread's copy of a symbol, which the front end must give the type STT_TLS.
Ref ir_thread_local(Func *func, SymbolId symbol, TlsModel model);

// ---- Slots. Those that are never alive together share stack.

typedef struct {
    uint32_t slot;
} SlotMark;

// The address of a new slot. A frame that outgrows its limit is the back end's error to report.
Ref ir_slot(Func *func, uint64_t size, uint32_t alignment);
SlotMark ir_mark_slots(Func *func);
// Ends the life of every slot made since `mark`.
void ir_release_slots(Func *func, SlotMark mark);

// ---- Memory

typedef struct {
    Ref base;
    int32_t offset;
} Address;

static inline Address ir_at(Ref base) {
    return (Address){base, 0};
}

Address ir_offset(Func *func, Address address, int64_t offset);
Ref ir_address_value(Func *func, Address address);
// base + index * scale, where `index` is an I64.
Ref ir_index(Func *func, Ref base, Ref index, int64_t scale);

Ref ir_load(Func *func, IrType type, Address address);
void ir_store(Func *func, IrType type, Address address, Ref value);
// One access, of exactly this width, even if the value is unused.
Ref ir_load_volatile(Func *func, IrType type, Address address);
void ir_store_volatile(Func *func, IrType type, Address address, Ref value);
// The two ranges are the same, or do not overlap.
void ir_copy(Func *func, Address to, Address from, uint64_t size);
void ir_zero(Func *func, Address to, uint64_t size);

// Sequentially consistent, on integers up to I64. Each returns what was in memory before.
Ref ir_atomic_swap(Func *func, IrType type, Ref address, Ref value);
Ref ir_atomic_add(Func *func, IrType type, Ref address, Ref value);
Ref ir_atomic_compare_swap(Func *func, IrType type, Ref address, Ref expected, Ref desired);
// With `for_processor` false, it only keeps the compiler from moving accesses across it.
void ir_fence(Func *func, bool for_processor);
void ir_prefetch(Func *func, Ref address, unsigned locality);

// ---- Arithmetic. A shift's count is an I32. CLZ, CTZ, POPCOUNT and BSWAP take I32 and I64;
// CLZ and CTZ of 0 are unspecified.

Ref ir_unary(Func *func, IrOp op, IrType type, Ref value);
Ref ir_binary(Func *func, IrOp op, IrType type, Ref left, Ref right);
// An I32 that is 0 or 1. `type` is that of the operands, integer or float.
Ref ir_compare(Func *func, Condition condition, IrType type, Ref left, Ref right);

// Cuts an I32 to a narrow type, and extends it again as that type says.
Ref ir_narrow(Func *func, IrType narrow, Ref value);
// Between I32, I64 and I128, either way; `is_signed` matters when widening.
Ref ir_resize(Func *func, IrType to, IrType from, bool is_signed, Ref value);
// The integer side is an I32, I64 or I128.
Ref ir_int_to_float(Func *func, IrType to, IrType from, bool is_signed, Ref value);
Ref ir_float_to_int(Func *func, IrType to, IrType from, bool is_signed, Ref value);
Ref ir_float_to_float(Func *func, IrType to, IrType from, Ref value);

// ---- Control

Label ir_new_label(Func *func);
// Makes the code reachable.
void ir_place_label(Func *func, Label label);
// Whether reachable code so far has jumped to it.
bool ir_label_is_used(const Func *func, Label label);
// Has the back end define `symbol` at `label`, which makes it a possible target of ir_jump_indirect.
void ir_name_label(Func *func, Label label, SymbolId symbol);

void ir_jump(Func *func, Label target);
// Jumps if the comparison gives `sense`, and falls through if not.
void ir_branch(Func *func, Condition condition, IrType type, Ref left, Ref right, bool sense, Label target);
void ir_jump_indirect(Func *func, Ref address);
// Into a function that is still running. `place` points at its frame address, a named label and a stack pointer.
void ir_long_jump(Func *func, Ref place);

// On an I32 or I64. The cases are in ascending order and do not overlap; they are copied.
void ir_switch(Func *func, IrType type, bool is_signed, Ref value, const SwitchCase *cases, uint32_t count,
               Label otherwise);
void ir_trap(Func *func);

// For a statement that may leave no code of its own, such as a jump: gives a debugger an instruction to stop at.
static inline void ir_stop_point(Func *func) {
    if (UNLIKELY(func->header.is_debugged))
        ir_append(func, IR_STOP_POINT, IR_VOID, 0, NO_REF, NO_REF);
}

void ir_unreachable(Func *func);

// ---- Calls. Each argument goes where the calling convention puts a scalar of its type, in order.

typedef struct {
    Ref value;
    IrType type; // VOID: `value` is the address of a block of memory that is passed by copying
    uint32_t size, alignment;
} CallArgument;

typedef struct {
    Ref callee;
    const CallArgument *arguments; // copied
    uint32_t argument_count;
    IrType results[2]; // VOID where there is none; a narrow one is extended after the call
    bool is_variadic;  // or may be
    bool returns_twice;
    bool is_microsoft; // then no value is wider than 64 bits, but for an F128 result
    Label on_unwind;   // where control goes if the stack is unwound through the call; or none
    Ref chain;         // for a nested function; or none
} Call;

typedef struct {
    Ref values[2];
} CallResults;

CallResults ir_call(Func *func, const Call *call);

// What is being thrown. It comes first after a label that only unwinding leads to.
Ref ir_exception(Func *func);

// All parameters are taken before anything else is appended. A narrow one is extended on entry.
Ref ir_parameter(Func *func, IrType type);
// The address of a block that was passed by copying.
Ref ir_block_parameter(Func *func, uint32_t size, uint32_t alignment);
// What the caller gave as `chain`. It comes right after the parameters.
Ref ir_chain_parameter(Func *func);
// A type is VOID where there is no value.
void ir_return(Func *func, IrType first_type, Ref first, IrType second_type, Ref second);
void ir_va_start(Func *func, Ref list);

// ---- Inline assembly

// An operand's input, and the type of its output. Either type is VOID where there is none; neither is narrow, and the
// bits of an output beyond its rule's size are unspecified.
typedef struct {
    Ref input, output;
    IrType input_type, output_type;
} AsmValues;

// Copies all but the text, and fills in each `output`. Those are also valid at the labels.
void ir_asm(Func *func, const IrAsm *statement, const AsmRule *rules, const Label *labels, AsmValues *values);
// A slot that is the machine's register of this number. It may only be loaded and stored.
Ref ir_pinned_slot(Func *func, unsigned reg);

// ---- The stack

// `size` is an I64. The memory lasts until the function returns, or until an earlier stack pointer is restored.
Ref ir_alloca(Func *func, Ref size, uint32_t alignment);
Ref ir_save_stack(Func *func);
void ir_restore_stack(Func *func, Ref saved);
// Points at the caller's frame address, which is followed by the return address.
Ref ir_frame_address(Func *func);
