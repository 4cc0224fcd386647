// The algebra of I32 and I64. A row has an operation's two operands, what it is then equal to, and maybe a condition.
//
// Nothing here knows how many users a value has. So most results have one operation, besides those on constants, and
// the rest are for idioms whose parts are seldom shared. No rule adds to a pointer in another order than the program
// does, since the sum on the way might be all that a conservative collector could see.
// Constant shift counts are below the width.
#include "opt/fold/terms.h"

// clang-format off
static const Rule add_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(ADD(X, C),     D,             HINTED(ADD(X, ADD(C, D)))),
    RULE(SUB(C, X),     D,             SUB(ADD(C, D), X)),
    RULE(NOT(X),        C,             SUB(ADD(C, ONES), X)),
    RULE(NEG(X),        Y,             SUB(Y, X)),
    RULE(SUB(X, Y),     Y,             X),
    RULE(MUL(X, C),     X,             MUL(X, ADD(C, ONE))),
    RULE(MUL(X, C),     MUL(X, D),     MUL(X, ADD(C, D))),
    RULE(MUL(ADD(X, C), D), E,         ADD(MUL(X, D), ADD(MUL(C, D), E))),
    RULE(SHL(ADD(X, C), D), E,         ADD(SHL(X, D), ADD(SHL(C, D), E))),
    RULE(SHL(X, C),     LSHR(X, D),    ROTATE(X, C),          EQUAL(ADD(C, D), WIDTH)),
};

static const Rule sub_rules[] = {
    RULE(X,             C,             HINTED(ADD(X, NEG(C)))),
    RULE(X,             SAME,          ZERO),
    RULE(ZERO,          X,             NEG(X)),
    RULE(ONES,          X,             NOT(X)),
    RULE(X,             NEG(Y),        ADD(X, Y)),
    RULE(C,             ADD(X, D),     SUB(SUB(C, D), X)),
    RULE(C,             SUB(D, X),     ADD(X, SUB(C, D))),
    RULE(ADD(X, Y),     X,             Y),
    RULE(ADD(X, Y),     Y,             X),
    RULE(ADD(X, Y),     ADD(X, Z),     SUB(Y, Z)),
    RULE(ADD(Y, X),     ADD(Z, X),     SUB(Y, Z)),
    RULE(X,             ADD(X, Y),     NEG(Y)),
    RULE(X,             SUB(X, Y),     Y),
    RULE(SUB(X, Y),     X,             NEG(Y)),
    RULE(INDEX(X, Y),   X,             MUL(Y, SCALE)),
    RULE(X,             AND(X, C),     AND(X, NOT(C))),
};

static const Rule mul_rules[] = {
    RULE(X,             ZERO,          ZERO),
    RULE(X,             ONE,           X),
    RULE(X,             ONES,          NEG(X)),
    RULE(MUL(X, C),     D,             MUL(X, MUL(C, D))),
    RULE(SHL(X, C),     D,             MUL(X, SHL(D, C))),
    RULE(NEG(X),        C,             MUL(X, NEG(C))),
    RULE(X,             C,             HINTED(SHL(X, CTZ(C))), IS_POWER_OF_TWO(C)),
    RULE(NEG(X),        NEG(Y),        MUL(X, Y)),
};

static const Rule high_product_rules[] = {
    RULE(X,             ZERO,          ZERO),
};

static const Rule udiv_rules[] = {
    RULE(X,             C,             LSHR(X, CTZ(C)),       IS_POWER_OF_TWO(C)),
    RULE(X,             SHL(ONE, Y),   LSHR(X, Y)),
    RULE(UDIV(X, C),    D,             UDIV(X, MUL(C, D)),    EQUAL(UMUL_HIGH(C, D), ZERO)),
};

static const Rule urem_rules[] = {
    RULE(X,             C,             AND(X, ADD(C, ONES)),  IS_POWER_OF_TWO(C)),
    RULE(X,             SHL(ONE, Y),   AND(X, ADD(SHL(ONE, Y), ONES))),
};

// As with gcc, a division by the constant -1 wraps where the machine's would trap.
static const Rule sdiv_rules[] = {
    RULE(X,             ONE,           X),
    RULE(X,             ONES,          NEG(X)),
};

static const Rule srem_rules[] = {
    RULE(X,             ONE,           ZERO),
    RULE(X,             ONES,          ZERO),
};

// A mask that known bits make needless has gone already.
static const Rule and_rules[] = {
    RULE(X,             SAME,          X),
    RULE(AND(X, C),     D,             AND(X, AND(C, D))),
    RULE(OR(X, C),      D,             D,                     EQUAL(AND(C, D), D)),
    RULE(OR(X, Y),      C,             AND(Y, C),             DISJOINT(BITS(X), C)),
    RULE(OR(X, Y),      C,             AND(X, C),             DISJOINT(BITS(Y), C)),
    RULE(ASHR(X, C),    D,             LSHR(X, C),            EQUAL(LSHR(ONES, C), D)),
    RULE(ZERO_EXTEND(X), C,            ZERO_EXTEND(AND(X, TRUNCATE(C)))),
    RULE(SIGN_EXTEND(X), C,            ZERO_EXTEND(AND(X, TRUNCATE(C))), EQUAL(ZERO_EXTEND(C), C)),
    RULE(NOT(X),        X,             ZERO),
    RULE(OR(X, Y),      X,             X),
    RULE(OR(Y, X),      X,             X),
    RULE(AND(X, Y),     X,             AND(X, Y)),
    RULE(AND(Y, X),     X,             AND(Y, X)),
};

static const Rule or_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(X,             SAME,          X),
    RULE(X,             ONES,          ONES),
    RULE(AND(X, C),     D,             D,                     DISJOINT(C, NOT(D))),
    RULE(OR(X, C),      D,             OR(X, OR(C, D))),
    RULE(AND(X, C),     D,             OR(X, D),              EQUAL(OR(C, D), ONES)),
    RULE(NOT(X),        X,             ONES),
    RULE(AND(X, Y),     X,             X),
    RULE(AND(Y, X),     X,             X),
    RULE(SHL(X, C),     LSHR(X, D),    ROTATE(X, C),          EQUAL(ADD(C, D), WIDTH)),
    RULE(SHL(X, Y),     LSHR(X, NEG(Y)), ROTATE(X, Y)),
    RULE(SHL(X, NEG(Y)), LSHR(X, Y),   ROTATE(X, NEG(Y))),
    RULE(AND(X, Y),     AND(X, Z),     AND(X, OR(Y, Z))),
    RULE(AND(X, Y),     AND(NOT(X), Z), XOR(AND(XOR(Y, Z), X), Z)),
    RULE(AND(Y, X),     AND(Z, NOT(X)), XOR(AND(XOR(Y, Z), X), Z)),
};

static const Rule xor_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(X,             ONES,          NOT(X)),
    RULE(X,             SAME,          ZERO),
    RULE(XOR(X, C),     D,             XOR(X, XOR(C, D))),
    RULE(NOT(X),        C,             XOR(X, NOT(C))),
    RULE(XOR(X, Y),     X,             Y),
    RULE(XOR(X, Y),     Y,             X),
    RULE(NOT(X),        NOT(Y),        XOR(X, Y)),
    RULE(AND(X, Y),     AND(X, Z),     AND(X, XOR(Y, Z))),
    RULE(AND(X, Y),     AND(NOT(X), Z), XOR(AND(XOR(Y, Z), X), Z)),
    RULE(SHL(X, C),     LSHR(X, D),    ROTATE(X, C),          EQUAL(ADD(C, D), WIDTH)),
};

static const Rule shl_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(ZERO,          X,             ZERO),
    RULE(SHL(X, C),     D,             SHL(X, ADD(C, D)),     BELOW(ADD(C, D), WIDTH)),
    RULE(SHL(X, C),     D,             ZERO),
    RULE(MUL(X, C),     D,             MUL(X, SHL(C, D))),
    RULE(LSHR(X, C),    C,             AND(X, SHL(ONES, C))),
    RULE(ASHR(X, C),    C,             AND(X, SHL(ONES, C))),
};

static const Rule lshr_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(ZERO,          X,             ZERO),
    RULE(X,             C,             ZERO,                  DISJOINT(BITS(X), SHL(ONES, C))),
    RULE(LSHR(X, C),    D,             LSHR(X, ADD(C, D)),    BELOW(ADD(C, D), WIDTH)),
    RULE(ZERO_EXTEND(X), C,            ZERO_EXTEND(LSHR(X, C)), BELOW(ADD(C, C), WIDTH)),
    RULE(SHL(X, C),     C,             AND(X, LSHR(ONES, C))),
    RULE(ASHR(X, Y),    C,             LSHR(X, C),            EQUAL(ADD(C, ONE), WIDTH)),
    RULE(OR(X, Y),      C,             LSHR(X, C),            DISJOINT(BITS(Y), SHL(ONES, C))),
    RULE(OR(X, Y),      C,             LSHR(Y, C),            DISJOINT(BITS(X), SHL(ONES, C))),
};

static const Rule ashr_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(ONES,          X,             ONES),
    RULE(X,             Y,             LSHR(X, Y),            IS_NATURAL(X)),
    RULE(ASHR(X, C),    D,             ASHR(X, ADD(C, D)),    BELOW(ADD(C, D), WIDTH)),
    RULE(SHL(X, C),     C,             X,                     BOTH(EQUAL(ASHR(SHL(LEAST(X), C), C), LEAST(X)),
                                                                   EQUAL(ASHR(SHL(MOST(X), C), C), MOST(X)))),
};

static const Rule rotate_rules[] = {
    RULE(X,             ZERO,          X),
    RULE(ROTATE(X, C),  D,             ROTATE(X, ADD(C, D))),
};

static const Rule index_rules[] = {
    RULE(X,             C,             ADD(X, MUL(C, SCALE))),
    RULE(C,             X,             ADD(MUL(X, SCALE), C)),
    RULE(X,             NEG(Y),        SUB(X, Y),             EQUAL(SCALE, ONE)),
    RULE(X,             SUB(Y, X),     Y,                     EQUAL(SCALE, ONE)),
};

static const Rule neg_rules[] = {
    RULE(NEG(X),        UNARY,         X),
    RULE(SUB(X, Y),     UNARY,         SUB(Y, X)),
    RULE(NOT(X),        UNARY,         ADD(X, ONE)),
    RULE(MUL(X, C),     UNARY,         MUL(X, NEG(C))),
};

static const Rule not_rules[] = {
    RULE(NOT(X),        UNARY,         X),
    RULE(NEG(X),        UNARY,         ADD(X, ONES)),
    RULE(XOR(X, C),     UNARY,         XOR(X, NOT(C))),
    RULE(ADD(X, ONES),  UNARY,         NEG(X)),
};

static const Rule bswap_rules[] = {
    RULE(BSWAP(X),      UNARY,         X),
};

static const Rule truncate_rules[] = {
    RULE(SIGN_EXTEND(X),          UNARY, X),
    RULE(ZERO_EXTEND(X),          UNARY, X),
    RULE(ADD(SIGN_EXTEND(X), Y),  UNARY, ADD(X, TRUNCATE(Y))),
    RULE(ADD(ZERO_EXTEND(X), Y),  UNARY, ADD(X, TRUNCATE(Y))),
    RULE(SUB(SIGN_EXTEND(X), Y),  UNARY, SUB(X, TRUNCATE(Y))),
    RULE(SUB(ZERO_EXTEND(X), Y),  UNARY, SUB(X, TRUNCATE(Y))),
    RULE(AND(SIGN_EXTEND(X), Y),  UNARY, AND(X, TRUNCATE(Y))),
    RULE(AND(ZERO_EXTEND(X), Y),  UNARY, AND(X, TRUNCATE(Y))),
    RULE(MUL(SIGN_EXTEND(X), C),  UNARY, MUL(X, TRUNCATE(C))),
    RULE(SHL(SIGN_EXTEND(X), C),  UNARY, SHL(X, C),           BELOW(C, WIDTH)),
};

// Loops are easier to follow while their counters are still extended by sign.
static const Rule sign_extend_rules[] = {
    RULE(TRUNCATE(X),   UNARY,         X,                     BOTH(EQUAL(TRUNCATE(LEAST(X)), LEAST(X)),
                                                                   EQUAL(TRUNCATE(MOST(X)), MOST(X)))),
    RULE(X,             UNARY,         ZERO_EXTEND(X),        BOTH(IS_LAST, IS_NATURAL(X))),
};

static const Rule zero_extend_rules[] = {
    RULE(TRUNCATE(X),   UNARY,         X,                     EQUAL(ZERO_EXTEND(BITS(X)), BITS(X))),
};
// clang-format on

#define RULES(table) ((Rules){table, COUNT_OF(table)})

Rules rules_for(IrOp op) {
    switch (op) {
    case IR_ADD: return RULES(add_rules);
    case IR_SUB: return RULES(sub_rules);
    case IR_MUL: return RULES(mul_rules);
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: return RULES(high_product_rules);
    case IR_UDIV: return RULES(udiv_rules);
    case IR_UREM: return RULES(urem_rules);
    case IR_SDIV: return RULES(sdiv_rules);
    case IR_SREM: return RULES(srem_rules);
    case IR_AND: return RULES(and_rules);
    case IR_OR: return RULES(or_rules);
    case IR_XOR: return RULES(xor_rules);
    case IR_SHL: return RULES(shl_rules);
    case IR_LSHR: return RULES(lshr_rules);
    case IR_ASHR: return RULES(ashr_rules);
    case IR_ROTATE_LEFT: return RULES(rotate_rules);
    case IR_INDEX: return RULES(index_rules);
    case IR_NEG: return RULES(neg_rules);
    case IR_NOT: return RULES(not_rules);
    case IR_BSWAP: return RULES(bswap_rules);
    case IR_TRUNCATE: return RULES(truncate_rules);
    case IR_SIGN_EXTEND: return RULES(sign_extend_rules);
    case IR_ZERO_EXTEND: return RULES(zero_extend_rules);
    default: return (Rules){0};
    }
}
