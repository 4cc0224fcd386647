// opt/fold/terms.h: the notation of the algebraic rules. A term is bytes in prefix order: IrOps, and those below.
//
// All of a term has the type of the rule's operation, I32 or I64, but for shift counts and across conversions.
#pragma once

#include "ir/func.h"

enum {
    TERM_NONE,
    // In a pattern, each of these takes any value the first time, and must be the same value after that.
    X = 0xe0,
    Y,
    Z,
    SAME = 0xe8, // as the right operand: the left one

    // Not in patterns.
    SCALE = 0xd0, // of the INDEX that was matched
    WIDTH,
    TERM_HINTED,

    // Only in conditions, where all values are numbers.
    IS_LAST = 0xc0, // Folder.is_last
    TERM_BITS,
    TERM_LEAST,
    TERM_MOST,
    TERM_EQUAL,
    TERM_BELOW,
    TERM_BOTH,

    // Like X, but for constants.
    C = 0xf0,
    D,
    E,
    ZERO,
    ONE,
    ONES,
};
static_assert((int)IR_OP_COUNT <= IS_LAST, "an operation is a term too");

enum { VARIABLE_KIND = 0xf8, CONSTANT_KIND = 0xf0 }; // the bits that X to Z share, and those that C to ONES do

#define ADD(a, b) IR_ADD, a, b
#define SUB(a, b) IR_SUB, a, b
#define MUL(a, b) IR_MUL, a, b
#define UDIV(a, b) IR_UDIV, a, b
#define UREM(a, b) IR_UREM, a, b
#define SDIV(a, b) IR_SDIV, a, b
#define SREM(a, b) IR_SREM, a, b
#define UMUL_HIGH(a, b) IR_UMUL_HIGH, a, b
#define AND(a, b) IR_AND, a, b
#define OR(a, b) IR_OR, a, b
#define XOR(a, b) IR_XOR, a, b
#define SHL(a, b) IR_SHL, a, b
#define LSHR(a, b) IR_LSHR, a, b
#define ASHR(a, b) IR_ASHR, a, b
#define ROTATE(a, b) IR_ROTATE_LEFT, a, b
#define INDEX(a, b) IR_INDEX, a, b
#define NEG(a) IR_NEG, a
#define NOT(a) IR_NOT, a
#define CTZ(a) IR_CTZ, a
#define BSWAP(a) IR_BSWAP, a
#define POPCOUNT(a) IR_POPCOUNT, a
#define TRUNCATE(a) IR_TRUNCATE, a
#define SIGN_EXTEND(a) IR_SIGN_EXTEND, a
#define ZERO_EXTEND(a) IR_ZERO_EXTEND, a

// The operation cannot overflow if none that was matched could.
#define HINTED(a) TERM_HINTED, a

// These three give a variable's Known.
#define BITS(a) TERM_BITS, a
#define LEAST(a) TERM_LEAST, a
#define MOST(a) TERM_MOST, a
#define EQUAL(a, b) TERM_EQUAL, a, b
#define BELOW(a, b) TERM_BELOW, a, b // unsigned
#define BOTH(a, b) TERM_BOTH, a, b   // only as a whole condition
#define DISJOINT(a, b) TERM_EQUAL, IR_AND, a, b, ZERO
#define IS_POWER_OF_TWO(a) TERM_EQUAL, IR_POPCOUNT, a, ONE
#define IS_NATURAL(a) TERM_BELOW, TERM_LEAST, a, IR_ROTATE_LEFT, ONE, ONES

typedef struct {
    // The tops of both operands, as far as the rule cares: most rules are ruled out by this alone.
    uint16_t shape, shape_mask;
    uint8_t left[7], right[7], result[14], condition[24];
} Rule;

#define TOP(first, ...) ((int)(first))
#define TOP_MASK(top) (((top)&VARIABLE_KIND) == X ? 0 : (top) >= C && (top) <= E ? CONSTANT_KIND : 0xff)
#define TOP_SHAPE(top) ((top)&TOP_MASK(top))

// What follows the result is a condition, if the rule has one.
#define RULE(left, right, result, ...)                                                          \
    {                                                                                           \
        TOP_SHAPE(TOP_OF(left)) | TOP_SHAPE(TOP_OF(right)) << 8,                                \
            TOP_MASK(TOP_OF(left)) | TOP_MASK(TOP_OF(right)) << 8, {left}, {right}, {result}, { \
            __VA_ARGS__                                                                         \
        }                                                                                       \
    }
#define TOP_OF(...) TOP(__VA_ARGS__, 0)
#define UNARY TERM_NONE

typedef struct {
    const Rule *items;
    uint32_t count;
} Rules;

// The first that applies is taken. For an operation that commutes, the operands are also tried the other way round.
Rules rules_for(IrOp op);
