// ir/func.h: one function, stored flat, in the order in which its code will be laid out.
//
// ir_verify checks these:
//   - Instruction 0 is a NOP, so a zeroed Ref means "no value".
//   - A value is defined once, before its uses in the array, and its definition dominates them.
//   - A block starts at a LABEL or after a BRANCH. Control falls from one block into the next, unless the block
//     ends in an instruction that never falls through, as the last block does.
// Variables live in slots, and so does a value that is chosen by control flow.
// Appending may move `insts`: across an append, hold a Ref, never an Inst *.
#pragma once

#include "obj/object.h"

// The narrow types describe memory, arguments and conversions. As a value, each is an I32, extended as it says.
// A pointer is an I64.
#define IR_TYPES(X)     \
    /* type text size */ \
    X(VOID, "void", 0)  \
    X(I8, "i8", 1)      \
    X(U8, "u8", 1)      \
    X(I16, "i16", 2)    \
    X(U16, "u16", 2)    \
    X(I32, "i32", 4)    \
    X(I64, "i64", 8)    \
    X(I128, "i128", 16) \
    X(F32, "f32", 4)    \
    X(F64, "f64", 8)    \
    X(F80, "f80", 16)   \
    X(F128, "f128", 16)

#define AS_TYPE_ENUM(type, ...) IR_##type,
typedef enum { IR_TYPES(AS_TYPE_ENUM) IR_TYPE_COUNT } IrType;
#undef AS_TYPE_ENUM

static inline unsigned ir_type_size(IrType type) {
#define AS_TYPE_SIZE(type, text, size) size,
    static const uint8_t sizes[] = {IR_TYPES(AS_TYPE_SIZE)};
#undef AS_TYPE_SIZE
    return sizes[type];
}

static inline bool ir_type_is_float(IrType type) {
    return type == IR_F32 || type == IR_F64 || type == IR_F80 || type == IR_F128;
}

// An operand. Small integers and the addresses of slots and symbols are spelt in the Ref itself, so they cost
// no instruction and are valid anywhere in the function. An immediate takes the integer type that its user expects.
typedef struct {
    uint32_t bits;
} Ref;

typedef enum { REF_INST, REF_IMMEDIATE, REF_SLOT, REF_SYMBOL } RefKind;

#define NO_REF ((Ref){0})

static inline RefKind ref_kind(Ref ref) {
    return (RefKind)(ref.bits & 3);
}

static inline int32_t ref_immediate_value(Ref ref) {
    return (int32_t)ref.bits >> 2;
}

typedef struct {
    uint32_t index; // 0: none
} Label;

// On integers, the first six are signed. On floats, all but NE and UNORDERED are false if an operand is a NaN.
typedef enum {
    COND_EQ,
    COND_NE,
    COND_LT,
    COND_GE,
    COND_LE,
    COND_GT,
    COND_BELOW,
    COND_ABOVE_OR_EQUAL,
    COND_BELOW_OR_EQUAL,
    COND_ABOVE,
    COND_UNORDERED,
} Condition;

// A shift's count is an I32. Shifts, and divisions that overflow or are by zero, do what the machine does.
#define IR_OPS(X)                                                                                          \
    X(NOP) X(ADD) X(SUB) X(MUL) X(SDIV) X(UDIV) X(SREM) X(UREM) X(AND) X(OR) X(XOR) X(SHL) X(LSHR) X(ASHR) \
    X(NEG) X(NOT) X(CLZ) X(CTZ) X(POPCOUNT) X(BSWAP) X(FADD) X(FSUB) X(FMUL) X(FDIV) X(FNEG) X(FABS)

#define AS_OP_ENUM(op, ...) IR_##op,
typedef enum { IR_OPS(AS_OP_ENUM) IR_OP_COUNT } IrOp;
#undef AS_OP_ENUM

typedef struct {
    uint8_t op, type;
    uint16_t detail; // a displacement, a condition, a scale or a second type, as the operation says
    Ref args[2];
    SrcLoc loc;
} Inst;
static_assert(sizeof(Inst) == 16, "four instructions to a cache line");

typedef struct {
    SymbolId symbol;    // the back end gives it its place and size
    SectionId section;
    uint32_t alignment; // of the code; 0 if it does not matter
    bool is_variadic;
    SrcLoc loc;
} FuncHeader;

typedef struct {
    FuncHeader header;
    SrcLoc loc;          // given to each instruction that is appended
    uint32_t loop_depth; // how many loops enclose what is being appended: a hint
    bool reachable;      // false after what never falls through, until the next label

    VEC(Inst) insts;
    Arena arena;
} Func;
