// x64/forms.h: every form of instruction that the back end emits.
#pragma once

#include <stdbool.h>

#include "x64/lane_forms.h"

// The operands, destination first. R is a register, RM a register or memory, I an immediate.
typedef enum {
    SHAPE_BARE,
    SHAPE_R, // added to the opcode
    SHAPE_R_I,
    SHAPE_RM,
    SHAPE_R_RM,
    SHAPE_R_RM8,  // the source is a byte, whatever the width
    SHAPE_R_RM_R, // only with a VEX prefix, which names the last
    SHAPE_R_R_RM, // likewise, for the second
    SHAPE_R_RM_I8,
    SHAPE_R_HALF_RM, // the source is at most 128 bits
    SHAPE_HALF_R_RM, // the destination is
    SHAPE_RM_R,
    SHAPE_RM_I,
    SHAPE_RM_I8,
    SHAPE_RM_SHORT_I, // has a second opcode, for immediates that fit a byte
    SHAPE_R_RM_SHORT_I,
    SHAPE_CONDITION_RM8,
    SHAPE_TARGET, // a label or a function
    SHAPE_CONDITION_TARGET,
    SHAPE_DISTANCE, // data: from one label to another
    SHAPE_DATA,     // 32 bits
} Shape;

// How the width of the operands changes the encoding.
typedef enum {
    SIZED_FIXED,
    SIZED_INTEGER, // bytes clear the opcode's low bit, 16 bits take a prefix, and 64 bits REX.W
    SIZED_WIDE,    // only the last of those
    SIZED_SCALAR,  // a prefix chooses float or double; with none, the whole register
    SIZED_PACKED,  // a prefix chooses double
} Sizing;

// A digit is the part of the opcode that stands in the place of R.
// clang-format off
#define X64_FORMS(X)                                                        \
    /* form        mnemonic    shape          sizing   prefix opcode digit */ \
    X(LOAD,        "mov",      R_RM,          INTEGER, 0,    0x8b,   0)     \
    X(STORE,       "mov",      RM_R,          INTEGER, 0,    0x89,   0)     \
    X(STORE_I,     "mov",      RM_I,          INTEGER, 0,    0xc7,   0)     \
    X(LOAD_I,      "mov",      R_I,           WIDE,    0,    0xb8,   0)     \
    X(LOAD_I8,     "movsb",    R_RM8,         WIDE,    0,    0x0fbe, 0)     \
    X(LOAD_U8,     "movzb",    R_RM8,         WIDE,    0,    0x0fb6, 0)     \
    X(LOAD_I16,    "movsw",    R_RM,          WIDE,    0,    0x0fbf, 0)     \
    X(LOAD_U16,    "movzw",    R_RM,          WIDE,    0,    0x0fb7, 0)     \
    X(LOAD_I32,    "movsl",    R_RM,          WIDE,    0,    0x63,   0)     \
    X(LEA,         "lea",      R_RM,          WIDE,    0,    0x8d,   0)     \
    X(CMOVB,       "cmovb",    R_RM,          WIDE,    0,    0x0f42, 0)     \
    X(CMOVAE,      "cmovae",   R_RM,          WIDE,    0,    0x0f43, 0)     \
    X(CMOVE,       "cmove",    R_RM,          WIDE,    0,    0x0f44, 0)     \
    X(CMOVNE,      "cmovne",   R_RM,          WIDE,    0,    0x0f45, 0)     \
    X(CMOVBE,      "cmovbe",   R_RM,          WIDE,    0,    0x0f46, 0)     \
    X(CMOVA,       "cmova",    R_RM,          WIDE,    0,    0x0f47, 0)     \
    X(CMOVS,       "cmovs",    R_RM,          WIDE,    0,    0x0f48, 0)     \
    X(CMOVNS,      "cmovns",   R_RM,          WIDE,    0,    0x0f49, 0)     \
    X(CMOVP,       "cmovp",    R_RM,          WIDE,    0,    0x0f4a, 0)     \
    X(CMOVNP,      "cmovnp",   R_RM,          WIDE,    0,    0x0f4b, 0)     \
    X(CMOVL,       "cmovl",    R_RM,          WIDE,    0,    0x0f4c, 0)     \
    X(CMOVGE,      "cmovge",   R_RM,          WIDE,    0,    0x0f4d, 0)     \
    X(CMOVLE,      "cmovle",   R_RM,          WIDE,    0,    0x0f4e, 0)     \
    X(CMOVG,       "cmovg",    R_RM,          WIDE,    0,    0x0f4f, 0)     \
    X(SET,         "set",      CONDITION_RM8, FIXED,   0,    0x0f90, 0)     \
    X(PUSH,        "push",     R,             FIXED,   0,    0x50,   0)     \
    X(POP,         "pop",      R,             FIXED,   0,    0x58,   0)     \
    X(ADD,         "add",      R_RM,          INTEGER, 0,    0x03,   0)     \
    X(OR,          "or",       R_RM,          INTEGER, 0,    0x0b,   0)     \
    X(ADC,         "adc",      R_RM,          INTEGER, 0,    0x13,   0)     \
    X(SBB,         "sbb",      R_RM,          INTEGER, 0,    0x1b,   0)     \
    X(AND,         "and",      R_RM,          INTEGER, 0,    0x23,   0)     \
    X(SUB,         "sub",      R_RM,          INTEGER, 0,    0x2b,   0)     \
    X(XOR,         "xor",      R_RM,          INTEGER, 0,    0x33,   0)     \
    X(CMP,         "cmp",      R_RM,          INTEGER, 0,    0x3b,   0)     \
    X(ADD_TO,      "add",      RM_R,          INTEGER, 0,    0x01,   0)     \
    X(OR_TO,       "or",       RM_R,          INTEGER, 0,    0x09,   0)     \
    X(AND_TO,      "and",      RM_R,          INTEGER, 0,    0x21,   0)     \
    X(SUB_TO,      "sub",      RM_R,          INTEGER, 0,    0x29,   0)     \
    X(XOR_TO,      "xor",      RM_R,          INTEGER, 0,    0x31,   0)     \
    X(TEST,        "test",     RM_R,          INTEGER, 0,    0x85,   0)     \
    X(ADD_I,       "add",      RM_SHORT_I,    INTEGER, 0,    0x81,   0)     \
    X(OR_I,        "or",       RM_SHORT_I,    INTEGER, 0,    0x81,   1)     \
    X(ADC_I,       "adc",      RM_SHORT_I,    INTEGER, 0,    0x81,   2)     \
    X(SBB_I,       "sbb",      RM_SHORT_I,    INTEGER, 0,    0x81,   3)     \
    X(AND_I,       "and",      RM_SHORT_I,    INTEGER, 0,    0x81,   4)     \
    X(SUB_I,       "sub",      RM_SHORT_I,    INTEGER, 0,    0x81,   5)     \
    X(XOR_I,       "xor",      RM_SHORT_I,    INTEGER, 0,    0x81,   6)     \
    X(CMP_I,       "cmp",      RM_SHORT_I,    INTEGER, 0,    0x81,   7)     \
    X(TEST_I,      "test",     RM_I,          INTEGER, 0,    0xf7,   0)     \
    X(NOT,         "not",      RM,            INTEGER, 0,    0xf7,   2)     \
    X(NEG,         "neg",      RM,            INTEGER, 0,    0xf7,   3)     \
    X(MUL_WIDE,    "mul",      RM,            INTEGER, 0,    0xf7,   4)     \
    X(IMUL_WIDE,   "imul",     RM,            INTEGER, 0,    0xf7,   5)     \
    X(DIV,         "div",      RM,            INTEGER, 0,    0xf7,   6)     \
    X(IDIV,        "idiv",     RM,            INTEGER, 0,    0xf7,   7)     \
    X(IMUL,        "imul",     R_RM,          WIDE,    0,    0x0faf, 0)     \
    X(IMUL_I,      "imul",     R_RM_SHORT_I,  WIDE,    0,    0x69,   0)     \
    X(CDQ,         "cltd",     BARE,          FIXED,   0,    0x99,   0)     \
    X(CQO,         "cqto",     BARE,          FIXED,   0x48, 0x99,   0)     \
    X(SHL,         "shl",      RM,            INTEGER, 0,    0xd3,   4)     \
    X(SHR,         "shr",      RM,            INTEGER, 0,    0xd3,   5)     \
    X(SAR,         "sar",      RM,            INTEGER, 0,    0xd3,   7)     \
    X(ROL,         "rol",      RM,            INTEGER, 0,    0xd3,   0)     \
    X(ROL_I,       "rol",      RM_I8,         INTEGER, 0,    0xc1,   0)     \
    X(SHL_I,       "shl",      RM_I8,         INTEGER, 0,    0xc1,   4)     \
    X(SHR_I,       "shr",      RM_I8,         INTEGER, 0,    0xc1,   5)     \
    X(SAR_I,       "sar",      RM_I8,         INTEGER, 0,    0xc1,   7)     \
    X(SHLD,        "shld",     RM_R,          WIDE,    0,    0x0fa5, 0)     \
    X(SHRD,        "shrd",     RM_R,          WIDE,    0,    0x0fad, 0)     \
    X(SHLX,        "shlx",     R_RM_R,        WIDE,    0x66, 0x38f7, 0)     \
    X(SHRX,        "shrx",     R_RM_R,        WIDE,    0xf2, 0x38f7, 0)     \
    X(SARX,        "sarx",     R_RM_R,        WIDE,    0xf3, 0x38f7, 0)     \
    X(ANDN,        "andn",     R_R_RM,        WIDE,    0,    0x38f2, 0)     \
    X(BT,          "bt",       RM_R,          WIDE,    0,    0x0fa3, 0)     \
    X(POPCNT,      "popcnt",   R_RM,          WIDE,    0xf3, 0x0fb8, 0)     \
    X(TZCNT,       "tzcnt",    R_RM,          WIDE,    0xf3, 0x0fbc, 0)     \
    X(LZCNT,       "lzcnt",    R_RM,          WIDE,    0xf3, 0x0fbd, 0)     \
    X(BSR,         "bsr",      R_RM,          WIDE,    0,    0x0fbd, 0)     \
    X(BSWAP,       "bswap",    R,             WIDE,    0,    0x0fc8, 0)     \
    X(XCHG,        "xchg",     RM_R,          INTEGER, 0,    0x87,   0)     \
    X(XADD,        "xadd",     RM_R,          INTEGER, 0,    0x0fc1, 0)     \
    X(CMPXCHG,     "cmpxchg",  RM_R,          INTEGER, 0,    0x0fb1, 0)     \
    X(PREFETCH_0,  "prefetchnta", RM,         FIXED,   0,    0x0f18, 0)     \
    X(PREFETCH_1,  "prefetcht2", RM,          FIXED,   0,    0x0f18, 3)     \
    X(PREFETCH_2,  "prefetcht1", RM,          FIXED,   0,    0x0f18, 2)     \
    X(PREFETCH_3,  "prefetcht0", RM,          FIXED,   0,    0x0f18, 1)     \
    X(REP_MOVSB,   "rep movsb", BARE,         FIXED,   0xf3, 0xa4,   0)     \
    X(REP_STOSB,   "rep stosb", BARE,         FIXED,   0xf3, 0xaa,   0)     \
    X(CALL,        "call",     TARGET,        FIXED,   0,    0xe8,   0)     \
    X(JUMP,        "jmp",      TARGET,        FIXED,   0,    0xe9,   0)     \
    X(JUMP_IF,     "j",        CONDITION_TARGET, FIXED, 0,   0x0f80, 0)     \
    X(DISTANCE,    ".long",    DISTANCE,      FIXED,   0,    0,      0)     \
    X(DATA,        ".long",    DATA,          FIXED,   0,    0,      0)     \
    X(CALL_RM,     "call",     RM,            FIXED,   0,    0xff,   2)     \
    X(JUMP_RM,     "jmp",      RM,            FIXED,   0,    0xff,   4)     \
    X(LEAVE,       "leave",    BARE,          FIXED,   0,    0xc9,   0)     \
    X(RET,         "ret",      BARE,          FIXED,   0,    0xc3,   0)     \
    X(VZEROUPPER,  "vzeroupper", BARE,        FIXED,   0xc5, 0xf877, 0)     \
    X(ENDBR64,     "endbr64",  BARE,          FIXED,   0xf3, 0x0f1e, 0)     \
    X(NOTRACK,     "notrack",  BARE,          FIXED,   0,    0x3e,   0)     \
    X(UD2,         "ud2",      BARE,          FIXED,   0,    0x0f0b, 0)     \
    X(NOP,         "nop",      BARE,          FIXED,   0,    0x90,   0)     \
    X(ALIGN,       ".p2align 4,,10", BARE, FIXED, 0, 0x90, 0) \
    X(TEMPLATE,    "",         BARE,          FIXED,   0,    0x90,   0)     \
    X(LOCK,        "lock",     BARE,          FIXED,   0,    0xf0,   0)     \
    X(FS,          "fs",       BARE,          FIXED,   0,    0x64,   0)     \
    X(DATA16,      ".byte 0x66", BARE,        FIXED,   0,    0x66,   0)     \
    X(REX64,       "rex64",    BARE,          FIXED,   0,    0x48,   0)     \
    X(SSE_LOAD,    "mov",      R_RM,          SCALAR,  0,    0x0f10, 0)     \
    X(SSE_STORE,   "mov",      RM_R,          SCALAR,  0,    0x0f11, 0)     \
    X(SSE_MOVE,    "movaps",   R_RM,          FIXED,   0,    0x0f28, 0)     \
    X(SSE_FROM_BITS, "mov",    R_RM,          WIDE,    0x66, 0x0f6e, 0)     \
    X(SSE_TO_BITS, "mov",      RM_R,          WIDE,    0x66, 0x0f7e, 0)     \
    X(SSE_SQRT,    "sqrt",     R_RM,          SCALAR,  0,    0x0f51, 0)     \
    X(SSE_MIN,     "min",      R_RM,          SCALAR,  0,    0x0f5d, 0)     \
    X(SSE_MAX,     "max",      R_RM,          SCALAR,  0,    0x0f5f, 0)     \
    X(SSE_ADD,     "add",      R_RM,          SCALAR,  0,    0x0f58, 0)     \
    X(SSE_MUL,     "mul",      R_RM,          SCALAR,  0,    0x0f59, 0)     \
    X(SSE_SUB,     "sub",      R_RM,          SCALAR,  0,    0x0f5c, 0)     \
    X(SSE_DIV,     "div",      R_RM,          SCALAR,  0,    0x0f5e, 0)     \
    X(SSE_AND,     "andps",    R_RM,          FIXED,   0,    0x0f54, 0)     \
    X(SSE_XOR,     "xorps",    R_RM,          FIXED,   0,    0x0f57, 0)     \
    X(SSE_JOIN,    "movlhps",  R_RM,          FIXED,   0,    0x0f16, 0)     \
    X(SSE_UCOMI,   "ucomi",    R_RM,          PACKED,  0,    0x0f2e, 0)     \
    X(SSE_COMI,    "comi",     R_RM,          PACKED,  0,    0x0f2f, 0)     \
    X(CVTSI2SS,    "cvtsi2ss", R_RM,          WIDE,    0xf3, 0x0f2a, 0)     \
    X(CVTSI2SD,    "cvtsi2sd", R_RM,          WIDE,    0xf2, 0x0f2a, 0)     \
    X(CVTTSS2SI,   "cvttss2si", R_RM,         WIDE,    0xf3, 0x0f2c, 0)     \
    X(CVTTSD2SI,   "cvttsd2si", R_RM,         WIDE,    0xf2, 0x0f2c, 0)     \
    X(CVTSS2SD,    "cvtss2sd", R_RM,          FIXED,   0xf3, 0x0f5a, 0)     \
    X(CVTSD2SS,    "cvtsd2ss", R_RM,          FIXED,   0xf2, 0x0f5a, 0)     \
    X(FLD_F32,     "flds",     RM,            FIXED,   0,    0xd9,   0)     \
    X(FLD_F64,     "fldl",     RM,            FIXED,   0,    0xdd,   0)     \
    X(FLD_F80,     "fldt",     RM,            FIXED,   0,    0xdb,   5)     \
    X(FLD_I64,     "fildq",    RM,            FIXED,   0,    0xdf,   5)     \
    X(FLDZ,        "fldz",     BARE,          FIXED,   0xd9, 0xee,   0)     \
    X(FSTP_F32,    "fstps",    RM,            FIXED,   0,    0xd9,   3)     \
    X(FSTP_F64,    "fstpl",    RM,            FIXED,   0,    0xdd,   3)     \
    X(FSTP_F80,    "fstpt",    RM,            FIXED,   0,    0xdb,   7)     \
    X(FSTP_I32,    "fistpl",   RM,            FIXED,   0,    0xdb,   3)     \
    X(FSTP_I64,    "fistpq",   RM,            FIXED,   0,    0xdf,   7)     \
    X(FPOP,        "fstp %st(0)", BARE,       FIXED,   0xdd, 0xd8,   0)     \
    X(FADD_F32,    "fadds",    RM,            FIXED,   0,    0xd8,   0)     \
    X(FADDP,       "faddp",    BARE,          FIXED,   0xde, 0xc1,   0)     \
    X(FMULP,       "fmulp",    BARE,          FIXED,   0xde, 0xc9,   0)     \
    X(FSUBP,       "fsubrp",   BARE,          FIXED,   0xde, 0xe9,   0)     \
    X(FDIVP,       "fdivrp",   BARE,          FIXED,   0xde, 0xf9,   0)     \
    X(FCHS,        "fchs",     BARE,          FIXED,   0xd9, 0xe0,   0)     \
    X(FABS,        "fabs",     BARE,          FIXED,   0xd9, 0xe1,   0)     \
    X(FUCOMIP,     "fucomip",  BARE,          FIXED,   0xdf, 0xe9,   0)     \
    X(FCOMIP,      "fcomip",   BARE,          FIXED,   0xdf, 0xf1,   0)     \
    X(FLDCW,       "fldcw",    RM,            FIXED,   0,    0xd9,   5)     \
    X(FNSTCW,      "fnstcw",   RM,            FIXED,   0,    0xd9,   7)     \
    X64_LANE_FORMS(X)

// The low bit negates one. The last two are not the machine's: they take two tests of the flags.
typedef enum {
    CC_B = 2, CC_AE, CC_E, CC_NE, CC_BE, CC_A, CC_S, CC_NS, CC_P, CC_NP, CC_L, CC_GE, CC_LE, CC_G,
    CC_FLOAT_E, CC_FLOAT_NE,
} ConditionCode;
// clang-format on

#define AS_FORM_ENUM(form, ...) X_##form,
typedef enum { X64_FORMS(AS_FORM_ENUM) FORM_COUNT } Form;
#undef AS_FORM_ENUM

static inline Form x64_move_if(ConditionCode condition) {
    _Static_assert(X_CMOVG - X_CMOVB == CC_G - CC_B, "they are in the order of the conditions");
    return (Form)(X_CMOVB + (condition - CC_B));
}

// Of an SSE form: its AVX form takes no third operand.
static inline bool x64_has_one_source(Form form) {
    return form == X_SSE_LOAD || form == X_SSE_STORE || form == X_SSE_MOVE || form == X_SSE_FROM_BITS ||
           form == X_SSE_TO_BITS || form == X_SSE_UCOMI || form == X_SSE_COMI || form == X_CVTTSS2SI ||
           form == X_CVTTSD2SI || form >= X_PSHUFD;
}
