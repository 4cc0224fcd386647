// ir/func.h: one function, stored flat, in the order in which its code will be laid out.
//
// ir_verify checks these:
//   - Instruction 0 is a NOP, so a zeroed Ref means "no value".
//   - A value is defined once, before its uses in the array, and its definition dominates them.
//   - A block starts at a LABEL or after a BRANCH. Control falls from one block into the next, unless the block
//     ends in an instruction that never falls through, as the last block does.
//   - A call's arguments stand right before it, and its second result right after. Parameters come first of all.
//   - So do the inputs and outputs of an ASM. If it has labels, its block ends after its last output.
// Variables live in slots, and so does a value that is chosen by control flow.
// Appending may move `insts`: across an append, hold a Ref, never an Inst *.
#pragma once

#include "ir/asm.h"
#include "ir/hardening.h"
#include "ir/hints.h"
#include "obj/object.h"

// The narrow types describe memory, arguments and conversions. As a value, each is an I32, extended as it says.
// A pointer is an I64. A vector is only bits: its lanes are for an operation to say.
#define IR_TYPES(X)      \
    /* type text size */ \
    X(VOID, "void", 0)   \
    X(I8, "i8", 1)       \
    X(U8, "u8", 1)       \
    X(I16, "i16", 2)     \
    X(U16, "u16", 2)     \
    X(I32, "i32", 4)     \
    X(I64, "i64", 8)     \
    X(I128, "i128", 16)  \
    X(F32, "f32", 4)     \
    X(F64, "f64", 8)     \
    X(F80, "f80", 16)    \
    X(F128, "f128", 16)  \
    X(V64, "v64", 8)     \
    X(V128, "v128", 16)  \
    X(V256, "v256", 32)  \
    X(V512, "v512", 64)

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

static inline bool ir_type_is_vector(IrType type) {
    return type == IR_V64 || type == IR_V128 || type == IR_V256 || type == IR_V512;
}

// VOID if there is none of that size.
static inline IrType ir_vector_of_size(uint64_t size) {
    return size == 8 ? IR_V64 : size == 16 ? IR_V128 : size == 32 ? IR_V256 : size == 64 ? IR_V512 : IR_VOID;
}

static inline bool ir_type_is_float_or_vector(IrType type) {
    return ir_type_is_float(type) || ir_type_is_vector(type);
}

static inline bool ir_type_is_word(IrType type) {
    return type == IR_I32 || type == IR_I64;
}

static inline bool ir_type_is_narrow(IrType type) {
    return type == IR_I8 || type == IR_U8 || type == IR_I16 || type == IR_U16;
}

// An operand. Small integers and the addresses of slots and symbols are spelt in the Ref itself, so they cost
// no instruction and are valid anywhere in the function. An immediate takes the integer type that its user expects,
// and the immediate 0 is also the positive zero of every float type, and a vector of zeros.
typedef struct {
    uint32_t bits;
} Ref;

typedef enum { REF_INST, REF_IMMEDIATE, REF_SLOT, REF_SYMBOL } RefKind;

#define NO_REF ((Ref){0})

static inline RefKind ref_kind(Ref ref) {
    return (RefKind)(ref.bits & 3);
}

static inline Ref ref_make(RefKind kind, uint32_t payload) {
    return (Ref){payload << 2 | kind};
}

// Of an instruction or a slot.
static inline uint32_t ref_index(Ref ref) {
    return ref.bits >> 2;
}

static inline bool ref_fits_immediate(int64_t value) {
    return value >= -(1 << 29) && value < 1 << 29;
}

static inline Ref ref_immediate(int32_t value) {
    return ref_make(REF_IMMEDIATE, (uint32_t)value);
}

static inline int32_t ref_immediate_value(Ref ref) {
    return (int32_t)ref.bits >> 2;
}

static inline bool ref_equal(Ref a, Ref b) {
    return a.bits == b.bits;
}

static inline bool ref_is_zero(Ref ref) {
    return ref.bits == ref_immediate(0).bits;
}

static inline SymbolId ref_symbol(Ref ref) {
    return (SymbolId){ref.bits >> 3};
}

static inline bool ref_symbol_is_local(Ref ref) {
    return ref.bits & 4;
}

typedef struct {
    uint32_t index; // 0: none
} Label;

// On integers, the first six are signed. On floats, all but NE and UNORDERED are false if an operand is a NaN;
// LT to GT then raise the invalid exception, as C's operators do, and BELOW to ABOVE are their quiet forms.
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

// What an instruction's `args` and `detail` hold.
typedef enum {
    ARG_NONE,
    ARG_TYPED,  // a value of the instruction's type; none if that is VOID
    ARG_SECOND, // a value of the type in `detail`; none if that is VOID
    ARG_I32,    // a value of this type
    ARG_I64,    // likewise
    ARG_LABEL,  // a Label's index
    ARG_BITS,   // a 32-bit number, or half of a 64-bit one
} ArgRole;

typedef enum { DETAIL_NONE, DETAIL_NUMBER, DETAIL_TYPE, DETAIL_CONDITION } DetailRole;

enum {
    OP_VALUE = 1, // defines a value, unless its type is VOID
    OP_COMMUTES = 2,
    OP_EFFECT = 4,    // matters even if no one uses its value
    OP_ENDS_FLOW = 8, // never falls through
    OP_INTEGER = 16,  // its type is I32, I64 or I128
    OP_FLOAT = 32,    // its type is a float
    OP_EXTENDED = 64, // an OPERAND follows it
};

// docs/ir.md says what each one means.
// A shift's count is taken modulo the width. Divisions that overflow or are by zero do what the machine does.
// clang-format off
#define IR_OPS(X)                                                                                        \
    /* op               text               args            detail     traits */                          \
    X(NOP,              "nop",             NONE,   NONE,   NONE,      0)                                 \
    X(OPERAND,          "operand",         TYPED,  NONE,   NONE,      0)                                 \
    X(HINT,             "hint",            BITS,   NONE,   NONE,      0)                                 \
    X(PHI,              "phi",             NONE,   NONE,   NONE,      OP_VALUE)                          \
    X(REPLACED,         "replaced",        NONE,   NONE,   NONE,      0)                                 \
    X(MOVE,             "move",            TYPED,  NONE,   NONE,      OP_VALUE)                          \
    X(SELECT,           "select",          I32,    TYPED,  NONE,      OP_VALUE | OP_EXTENDED)            \
    X(CONSTANT,         "constant",        BITS,   BITS,   NONE,      OP_VALUE)                          \
    X(PAIR,             "pair",            I64,    I64,    NONE,      OP_VALUE)                          \
    X(THREAD_LOCAL,     "thread_local",    I64,    NONE,   NUMBER,    OP_VALUE)                          \
    X(ADD,              "add",             TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(SUB,              "sub",             TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER)             \
    X(MUL,              "mul",             TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(SMUL_HIGH,        "smul_high",       TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(UMUL_HIGH,        "umul_high",       TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(SDIV,             "sdiv",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER)             \
    X(UDIV,             "udiv",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER)             \
    X(SREM,             "srem",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER)             \
    X(UREM,             "urem",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER)             \
    X(AND,              "and",             TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(OR,               "or",              TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(XOR,              "xor",             TYPED,  TYPED,  NONE,      OP_VALUE | OP_INTEGER | OP_COMMUTES) \
    X(SHL,              "shl",             TYPED,  I32,    NONE,      OP_VALUE | OP_INTEGER)             \
    X(LSHR,             "lshr",            TYPED,  I32,    NONE,      OP_VALUE | OP_INTEGER)             \
    X(ASHR,             "ashr",            TYPED,  I32,    NONE,      OP_VALUE | OP_INTEGER)             \
    X(ROTATE_LEFT,      "rotate_left",     TYPED,  I32,    NONE,      OP_VALUE | OP_INTEGER)             \
    X(NEG,              "neg",             TYPED,  NONE,   NONE,      OP_VALUE | OP_INTEGER)             \
    X(NOT,              "not",             TYPED,  NONE,   NONE,      OP_VALUE | OP_INTEGER)             \
    X(CLZ,              "clz",             TYPED,  NONE,   NONE,      OP_VALUE | OP_INTEGER)             \
    X(CTZ,              "ctz",             TYPED,  NONE,   NONE,      OP_VALUE | OP_INTEGER)             \
    X(POPCOUNT,         "popcount",        TYPED,  NONE,   NONE,      OP_VALUE | OP_INTEGER)             \
    X(BSWAP,            "bswap",           TYPED,  NONE,   NONE,      OP_VALUE | OP_INTEGER)             \
    X(INDEX,            "index",           I64,    I64,    NUMBER,    OP_VALUE | OP_INTEGER)             \
    X(FADD,             "fadd",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_FLOAT | OP_COMMUTES) \
    X(FSUB,             "fsub",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_FLOAT)               \
    X(FMUL,             "fmul",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_FLOAT | OP_COMMUTES) \
    X(FDIV,             "fdiv",            TYPED,  TYPED,  NONE,      OP_VALUE | OP_FLOAT)               \
    X(FNEG,             "fneg",            TYPED,  NONE,   NONE,      OP_VALUE | OP_FLOAT)               \
    X(FABS,             "fabs",            TYPED,  NONE,   NONE,      OP_VALUE | OP_FLOAT)               \
    X(FSQRT,            "fsqrt",           TYPED,  NONE,   NONE,      OP_VALUE | OP_FLOAT)               \
    X(COMPARE,          "compare",         TYPED,  TYPED,  CONDITION, OP_VALUE)                          \
    X(NARROW,           "narrow",          I32,    NONE,   NONE,      OP_VALUE)                          \
    X(TRUNCATE,         "truncate",        SECOND, NONE,   TYPE,      OP_VALUE | OP_INTEGER)             \
    X(SIGN_EXTEND,      "sign_extend",     SECOND, NONE,   TYPE,      OP_VALUE | OP_INTEGER)             \
    X(ZERO_EXTEND,      "zero_extend",     SECOND, NONE,   TYPE,      OP_VALUE | OP_INTEGER)             \
    X(FROM_SIGNED,      "from_signed",     SECOND, NONE,   TYPE,      OP_VALUE | OP_FLOAT)               \
    X(FROM_UNSIGNED,    "from_unsigned",   SECOND, NONE,   TYPE,      OP_VALUE | OP_FLOAT)               \
    X(TO_SIGNED,        "to_signed",       SECOND, NONE,   TYPE,      OP_VALUE | OP_INTEGER)             \
    X(TO_UNSIGNED,      "to_unsigned",     SECOND, NONE,   TYPE,      OP_VALUE | OP_INTEGER)             \
    X(FCONVERT,         "fconvert",        SECOND, NONE,   TYPE,      OP_VALUE | OP_FLOAT)               \
    X(BITCAST,          "bitcast",         SECOND, NONE,   TYPE,      OP_VALUE)                          \
    X(IS_CONSTANT,      "is_constant",     SECOND, NONE,   TYPE,      OP_VALUE)                          \
    X(OBJECT_SIZE,      "object_size",     I64,    NONE,   NUMBER,    OP_VALUE)                          \
    X(BOUND,            "bound",           I64,    I64,    NUMBER,    OP_VALUE)                          \
    X(RESHAPE,          "reshape",         SECOND, NONE,   TYPE,      OP_VALUE)                          \
    X(LANES,            "lanes",           TYPED,  TYPED,  NUMBER,    OP_VALUE)                          \
    X(LOAD,             "load",            I64,    NONE,   NUMBER,    OP_VALUE)                          \
    X(STORE,            "store",           I64,    TYPED,  NUMBER,    OP_EFFECT)                         \
    X(LOAD_VOLATILE,    "load_volatile",   I64,    NONE,   NUMBER,    OP_VALUE | OP_EFFECT)              \
    X(STORE_VOLATILE,   "store_volatile",  I64,    TYPED,  NUMBER,    OP_EFFECT)                         \
    X(COPY,             "copy",            I64,    I64,    NONE,      OP_EFFECT | OP_EXTENDED)           \
    X(ZERO,             "zero",            I64,    I64,    NONE,      OP_EFFECT)                         \
    X(ATOMIC_SWAP,      "atomic_swap",     I64,    TYPED,  NONE,      OP_VALUE | OP_EFFECT)              \
    X(ATOMIC_ADD,       "atomic_add",      I64,    TYPED,  NONE,      OP_VALUE | OP_EFFECT)              \
    X(COMPARE_SWAP,     "compare_swap",    I64,    TYPED,  NONE,      OP_VALUE | OP_EFFECT | OP_EXTENDED) \
    X(FENCE,            "fence",           NONE,   NONE,   NUMBER,    OP_EFFECT)                         \
    X(STOP_POINT,       "stop_point",      NONE,   NONE,   NONE,      OP_EFFECT)                         \
    X(PREFETCH,         "prefetch",        I64,    NONE,   NUMBER,    OP_EFFECT)                         \
    X(PIN,              "pin",             I64,    NONE,   NUMBER,    OP_EFFECT)                         \
    X(ASM_INPUT,        "asm_input",       TYPED,  NONE,   NUMBER,    0)                                 \
    X(ASM,              "asm",             BITS,   NONE,   NONE,      0)                                 \
    X(ASM_OUTPUT,       "asm_output",      NONE,   NONE,   NUMBER,    OP_VALUE)                          \
    X(LABEL,            "label",           LABEL,  NONE,   NONE,      OP_EFFECT)                         \
    X(JUMP,             "jump",            LABEL,  NONE,   NONE,      OP_EFFECT | OP_ENDS_FLOW)          \
    X(BRANCH,           "branch",          I32,    LABEL,  NUMBER,    OP_EFFECT)                         \
    X(JUMP_INDIRECT,    "jump_indirect",   I64,    NONE,   NONE,      OP_EFFECT | OP_ENDS_FLOW)          \
    X(LONG_JUMP,        "long_jump",       I64,    NONE,   NONE,      OP_EFFECT | OP_ENDS_FLOW)          \
    X(SWITCH,           "switch",          TYPED,  BITS,   NUMBER,    OP_EFFECT | OP_ENDS_FLOW)          \
    X(TRAP,             "trap",            NONE,   NONE,   NONE,      OP_EFFECT | OP_ENDS_FLOW)          \
    X(UNREACHABLE,      "unreachable",     NONE,   NONE,   NONE,      OP_EFFECT | OP_ENDS_FLOW)          \
    X(PARAMETER,        "parameter",       NONE,   NONE,   NUMBER,    OP_VALUE | OP_EFFECT)              \
    X(BLOCK_PARAMETER,  "block_parameter", NONE,   BITS,   NUMBER,    OP_VALUE | OP_EFFECT)              \
    X(CHAIN_PARAMETER,  "chain_parameter", NONE,   NONE,   NONE,      OP_VALUE | OP_EFFECT)              \
    X(ARGUMENT,         "argument",        TYPED,  NONE,   NUMBER,    OP_EFFECT)                         \
    X(BLOCK_ARGUMENT,   "block_argument",  I64,    BITS,   NUMBER,    OP_EFFECT)                         \
    X(CHAIN_ARGUMENT,   "chain_argument",  I64,    NONE,   NONE,      OP_EFFECT)                         \
    X(CALL,             "call",            I64,    BITS,   NUMBER,    OP_VALUE | OP_EFFECT)              \
    X(SECOND_RESULT,    "second_result",   NONE,   NONE,   NONE,      OP_VALUE | OP_EFFECT)              \
    X(ON_UNWIND,        "on_unwind",       LABEL,  NONE,   NONE,      OP_EFFECT)                         \
    X(EXCEPTION,        "exception",       NONE,   NONE,   NONE,      OP_VALUE | OP_EFFECT)              \
    X(RETURN,           "return",          TYPED,  SECOND, TYPE,      OP_EFFECT | OP_ENDS_FLOW)          \
    X(VA_START,         "va_start",        I64,    NONE,   NONE,      OP_EFFECT)                         \
    X(ALLOCA,           "alloca",          I64,    NONE,   NUMBER,    OP_VALUE | OP_EFFECT)              \
    X(SAVE_STACK,       "save_stack",      NONE,   NONE,   NONE,      OP_VALUE)                          \
    X(RESTORE_STACK,    "restore_stack",   I64,    NONE,   NONE,      OP_EFFECT)                         \
    X(FRAME_ADDRESS,    "frame_address",   NONE,   NONE,   NONE,      OP_VALUE)
// clang-format on

#define AS_OP_ENUM(op, ...) IR_##op,
typedef enum { IR_OPS(AS_OP_ENUM) IR_OP_COUNT } IrOp;
#undef AS_OP_ENUM

typedef struct {
    uint8_t args[2]; // ArgRoles
    uint8_t detail;  // a DetailRole
    uint8_t traits;
} OpInfo;

static inline OpInfo ir_op_info(IrOp op) {
#define AS_OP_INFO(op, text, first, second, detail, traits) {{ARG_##first, ARG_##second}, DETAIL_##detail, traits},
    static const OpInfo info[] = {IR_OPS(AS_OP_INFO)};
#undef AS_OP_INFO
    return info[op];
}

static inline bool ir_is_access(IrOp op) {
    return op == IR_LOAD || op == IR_STORE || op == IR_LOAD_VOLATILE || op == IR_STORE_VOLATILE;
}

static inline bool ir_is_value_role(ArgRole role) {
    return role != ARG_LABEL && role != ARG_BITS;
}

static inline bool ir_takes_hint(IrOp op) {
    return op == IR_LOAD || op == IR_STORE || op == IR_CALL || op == IR_BRANCH || op == IR_ADD || op == IR_SUB ||
           op == IR_MUL || op == IR_SHL;
}

// Of the OPERAND that follows an extended operation.
static inline IrType ir_third_type(IrOp op, IrType type) {
    return op == IR_COPY ? IR_I64 : type;
}

// The `detail` of a CALL.
enum { CALL_VARIADIC = 1, CALL_RETURNS_TWICE = 2, CALL_MICROSOFT = 4, CALL_TAIL = 8 }; // the last: only in a plan

// That of a PARAMETER: during the call, memory that is written is reached either from this pointer alone or not from
// it.
enum { PARAMETER_RESTRICTED = 1 };

// That of an OBJECT_SIZE; a BOUND may have the first.
enum { SIZE_OF_MEMBER = 1, SIZE_AT_LEAST = 2, SIZE_DYNAMIC = 4 };

typedef enum { TLS_GLOBAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC } TlsModel;

typedef struct {
    uint8_t op, type;
    int16_t detail; // a displacement, a condition, a scale or a second type, as the operation says
    Ref args[2];
    SrcLoc loc;
} Inst;
static_assert(sizeof(Inst) == 16, "four instructions to a cache line");

typedef struct {
    SymbolId symbol; // the back end gives it its place and size
    SectionId section;
    uint32_t alignment; // of the code; 0 if it does not matter
    bool is_variadic;
    bool is_microsoft; // it has the calling convention of Windows
    bool is_reentered; // a LONG_JUMP may come to one of its named labels
    Hardening hardening;
    bool calls_returning_twice; // the builder sets it
    bool is_naked;              // it has no frame, and returns only by its own assembly
    uint32_t global_registers;  // those of the first bank that hold a variable of the whole program
    uint64_t features;          // the extensions of the instruction set that it may use, as the machine numbers them
    bool is_debugged;           // each slot stays in the frame, and stop points count
    bool is_optimized;          // hints are kept, and each call numbers the newest slot that is alive
    bool is_prepared;           // for the machine, to which an I32 is the low half of an I64
    bool has_queries;           // or immediates of assembly that are still values: see opt/queries.c
    struct Trail *trail;        // or NULL; with one, each location in the code is a point of ir/trail.h
    SrcLoc loc;
    SrcLoc entry, exit; // of the prologue and the epilogue; the prologue lasts while instructions are at `entry`
} FuncHeader;

// The last use of a value, in the order of the array.
typedef struct {
    uint32_t at;              // 0: it is never used
    uint32_t last_assignment; // Func.last_assignment as it was then
} LastUse;

typedef struct {
    uint64_t size;
    uint64_t weight; // its loads and stores, with those in loops counted many times
    uint32_t alignment;
    uint32_t parent; // the newest slot that was alive when this one was made; 0: none
    uint32_t end;    // the first slot that was made after this one's life ended; UINT32_MAX: none
    // A bit for each type with which it is loaded or stored from its start, and SLOT_ESCAPES for any other use.
    uint16_t accesses;
    bool spans_call; // it is alive at a call, or at an operation that often needs one
    bool is_lasting; // in a graph: it is alive throughout, whatever its parent
} Slot;

enum { SLOT_ESCAPES = 1 << IR_VOID };
static_assert(IR_TYPE_COUNT <= 16, "Slot.accesses has a bit for each");

typedef struct {
    uint32_t inst; // 0 until it is placed
    bool is_used;
    bool is_named;
    bool is_loop_head; // control may come here from further down
} LabelInfo;

typedef struct {
    Label label;
    SymbolId symbol;
} NamedLabel;

// Bounds are inclusive, and extended to 64 bits as the switch's signedness says.
typedef struct {
    uint64_t low, high;
    Label target;
} SwitchCase;

typedef struct {
    uint32_t first_case, case_count; // in Func.cases
    Label otherwise;
} Switch;

// The builder notes uses as it appends, which saves the quick path a pass of its own.
typedef struct {
    FuncHeader header;
    SrcLoc loc;          // given to each instruction that is appended
    uint32_t loop_depth; // how many loops enclose what is being appended: a hint
    bool reachable;      // false after what never falls through, until the next label

    VEC(Inst) insts;
    LastUse *last_uses; // one for each of `insts`
    // The last instruction that may have changed a slot that does not escape: a store to one, a label, or what
    // follows the end of a slot's life.
    uint32_t last_assignment;
    uint32_t newest_live_slot;

    uint32_t types_seen; // a bit for each
    uint32_t parameter_count;
    bool may_call; // as for Slot.spans_call

    VEC(Slot) slots; // the first of these two is a blank
    VEC(LabelInfo) labels;
    VEC(NamedLabel) named_labels;
    VEC(Switch) switches;
    VEC(SwitchCase) cases;
    VEC(IrAsm) asms;
    VEC(AsmRule) asm_rules;
    VEC(Label) asm_labels;
    Arena arena;
} Func;

static inline bool ir_has_wide_vectors(const Func *func) {
    return func->types_seen & (1U << IR_V256 | 1U << IR_V512);
}

// Whether its code differs with `header.features`.
static inline bool ir_depends_on_features(const Func *func) {
    return ir_has_wide_vectors(func) || func->asms.count;
}

static inline const AsmRule *ir_asm_rules(const Func *func, const IrAsm *statement) {
    return statement->operand_count ? &func->asm_rules.items[statement->first_rule] : NULL;
}

static inline const Label *ir_asm_labels(const Func *func, const IrAsm *statement) {
    return statement->label_count ? &func->asm_labels.items[statement->first_label] : NULL;
}

// VOID if it defines none.
static inline IrType ir_value_type(const Inst *inst) {
    if (!(ir_op_info(inst->op).traits & OP_VALUE))
        return IR_VOID;
    return inst->op == IR_COMPARE || ir_type_is_narrow(inst->type) ? IR_I32 : inst->type;
}

// The instruction that needs the operands of this one.
static inline uint32_t ir_user_of(const Inst *insts, uint32_t index) {
    while (UNLIKELY(insts[index].op == IR_ASM_INPUT))
        index++;
    return index - (insts[index].op == IR_OPERAND);
}

static inline uint64_t ir_constant_bits(const Inst *inst) {
    return inst->args[0].bits | (uint64_t)inst->args[1].bits << 32;
}

static inline Label ir_label_in(Ref arg) {
    return (Label){arg.bits};
}

// The one type with which a slot is used if it does not escape, so that a register could stand for it; or VOID.
static inline IrType ir_slot_variable_type(const Slot *slot) {
    return is_power_of_two(slot->accesses) ? (IrType)__builtin_ctz(slot->accesses) : IR_VOID;
}
