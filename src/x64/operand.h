// x64/operand.h: registers, and the operands of instructions.
#pragma once

#include "base/core.h"

// The low four bits are the number that instructions hold.
// clang-format off
typedef enum {
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM8 = XMM0 + 8,
    REGISTER_COUNT = XMM0 + 16,
} Register;
// clang-format on

typedef uint32_t RegisterSet;

#define REGISTER_BIT(reg) ((RegisterSet)1 << (reg))
#define INTEGER_REGISTERS ((RegisterSet)0xffff)
#define SSE_REGISTERS (~INTEGER_REGISTERS)
#define CALLEE_SAVED_REGISTERS \
    (REGISTER_BIT(RBX) | REGISTER_BIT(R12) | REGISTER_BIT(R13) | REGISTER_BIT(R14) | REGISTER_BIT(R15))
#define CALLER_SAVED_REGISTERS (~(CALLEE_SAVED_REGISTERS | REGISTER_BIT(RSP) | REGISTER_BIT(RBP)))

static inline Register first_register(RegisterSet set) {
    return (Register)__builtin_ctz(set);
}

static inline Register last_register(RegisterSet set) {
    return (Register)(31 - __builtin_clz(set));
}

static inline bool is_sse(Register reg) {
    return reg >= XMM0;
}

// The base-2 logarithm of a size in bytes. Only x64_vex takes the last two.
typedef enum { W8, W16, W32, W64, W128, WIDTH_COUNT, W256 = WIDTH_COUNT, W512 } Width;

// What an address can be based on in place of a register. The displacement then says which one.
typedef enum {
    BASE_SYMBOL = REGISTER_COUNT,
    BASE_GOT_ENTRY,     // the entry that holds a symbol's address
    BASE_TLS_INDEX,     // the entry that __tls_get_addr takes
    BASE_TLS_GOT_ENTRY, // the entry that holds a symbol's offset from the thread pointer
    BASE_TLS_OFFSET,    // that offset itself
    BASE_RUNTIME,       // a function of libgcc or libc
    BASE_LABEL,
    BASE_ABSOLUTE,
} SpecialBase;

typedef enum {
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_IMMEDIATE, // of 32 bits, sign-extended
    OPERAND_ADDRESS,   // of a memory operand, as LEA would compute it
} OperandKind;

// One word, so that it travels in a register. From the low end:
//   8 bits   the kind
//   8 bits   the register, or the base
//   16 bits  the index and scale, with 0 for none; or the addend to a special base
//   32 bits  the displacement, or the immediate
typedef struct {
    uint64_t bits;
} Operand;

static inline Operand operand_make(OperandKind kind, unsigned base, int32_t value) {
    return (Operand){kind | base << 8 | (uint64_t)(uint32_t)value << 32};
}

static inline Operand in_register(Register reg) {
    return operand_make(OPERAND_REGISTER, reg, 0);
}

static inline Operand immediate(int32_t value) {
    return operand_make(OPERAND_IMMEDIATE, 0, value);
}

static inline Operand memory_at(unsigned base, int32_t displacement) {
    return operand_make(OPERAND_MEMORY, base, displacement);
}

static inline OperandKind operand_kind(Operand operand) {
    return (OperandKind)(uint8_t)operand.bits;
}

static inline bool is_register(Operand operand) {
    return operand_kind(operand) == OPERAND_REGISTER;
}

static inline bool is_memory(Operand operand) {
    return operand_kind(operand) == OPERAND_MEMORY;
}

static inline bool is_immediate(Operand operand) {
    return operand_kind(operand) == OPERAND_IMMEDIATE;
}

static inline bool is_address(Operand operand) {
    return operand_kind(operand) == OPERAND_ADDRESS;
}

static inline bool operand_equal(Operand a, Operand b) {
    return a.bits == b.bits;
}

static inline unsigned operand_base(Operand operand) {
    return (uint8_t)(operand.bits >> 8);
}

static inline Register operand_register(Operand operand) {
    return (Register)operand_base(operand);
}

static inline bool has_special_base(Operand operand) {
    return operand_base(operand) >= REGISTER_COUNT;
}

// One register, and no index.
static inline bool has_plain_base(Operand operand) {
    return (uint32_t)operand.bits < REGISTER_COUNT << 8;
}

static inline int32_t operand_value(Operand operand) {
    return (int32_t)(operand.bits >> 32);
}

static inline int16_t operand_addend(Operand operand) {
    return (int16_t)(operand.bits >> 16);
}

// As in the encoding, RSP means that there is none.
static inline Register operand_index(Operand operand) {
    return (Register)((uint8_t)(operand.bits >> 16) ^ RSP);
}

static inline Width operand_scale(Operand operand) {
    return (Width)(uint8_t)(operand.bits >> 24);
}

static inline Operand with_kind(Operand operand, OperandKind kind) {
    return (Operand){(operand.bits & ~(uint64_t)0xff) | kind};
}

static inline Operand with_index(Operand operand, Register index, Width scale) {
    return (Operand){operand.bits | (uint64_t)(index ^ RSP) << 16 | (uint64_t)scale << 24};
}

static inline Operand displaced(Operand operand, int32_t offset) {
    if (LIKELY(!has_special_base(operand)))
        return (Operand){operand.bits + ((uint64_t)(uint32_t)offset << 32)};
    int32_t addend = operand_addend(operand) + offset;
    assert(addend == (int16_t)addend);
    return (Operand){(operand.bits & ~(uint64_t)0xffff0000) | (uint64_t)(uint16_t)addend << 16};
}

static inline RegisterSet registers_in(Operand operand) {
    if (is_immediate(operand) || has_special_base(operand))
        return 0;
    return REGISTER_BIT(operand_base(operand)) | REGISTER_BIT(operand_index(operand));
}
