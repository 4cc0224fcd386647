// opt/fold/order.h: a condition on two numbers, as the set of orders in which it holds.
//
// One condition implies another if its set is inside the other's, and its negation is the complement.
#pragma once

#include "ir/func.h"

// LESS and GREATER are signed, BELOW and ABOVE unsigned.
enum {
    LESS_AND_BELOW = 1,
    LESS_AND_ABOVE = 2,
    GREATER_AND_BELOW = 4,
    GREATER_AND_ABOVE = 8,
    ORDER_EQUAL = 16,
    ORDER_LESS = LESS_AND_BELOW | LESS_AND_ABOVE,
    ORDER_GREATER = GREATER_AND_BELOW | GREATER_AND_ABOVE,
    ORDER_BELOW = LESS_AND_BELOW | GREATER_AND_BELOW,
    ORDER_ABOVE = LESS_AND_ABOVE | GREATER_AND_ABOVE,
    ORDER_UNEQUAL = ORDER_LESS | ORDER_GREATER,
    ORDER_ANY = ORDER_UNEQUAL | ORDER_EQUAL,
    ORDER_UNORDERED = 32,
    ORDER_ANY_OF_FLOATS = LESS_AND_BELOW | GREATER_AND_ABOVE | ORDER_EQUAL | ORDER_UNORDERED,
};
typedef uint8_t Orders;

static inline Orders orders_of(Condition condition) {
    static const Orders orders[] = {[COND_EQ] = ORDER_EQUAL,    [COND_NE] = ORDER_UNEQUAL,
                                    [COND_LT] = ORDER_LESS,     [COND_LE] = ORDER_LESS | ORDER_EQUAL,
                                    [COND_GT] = ORDER_GREATER,  [COND_GE] = ORDER_GREATER | ORDER_EQUAL,
                                    [COND_BELOW] = ORDER_BELOW, [COND_BELOW_OR_EQUAL] = ORDER_BELOW | ORDER_EQUAL,
                                    [COND_ABOVE] = ORDER_ABOVE, [COND_ABOVE_OR_EQUAL] = ORDER_ABOVE | ORDER_EQUAL,
                                    [COND_UNORDERED] = 0};
    return orders[condition];
}

static inline Orders orders_of_floats(Condition condition) {
    return (orders_of(condition) & ORDER_ANY_OF_FLOATS) |
           (condition == COND_NE || condition == COND_UNORDERED ? ORDER_UNORDERED : 0);
}

static inline bool condition_raises_on_nan(Condition condition) {
    return condition == COND_LT || condition == COND_LE || condition == COND_GT || condition == COND_GE;
}

// COND_UNORDERED if no condition holds in exactly these.
static inline Condition condition_of(Orders orders) {
    Condition condition = COND_EQ;
    while (condition != COND_UNORDERED && orders_of(condition) != orders)
        condition++;
    return condition;
}

static inline bool condition_is_equality(Condition condition) {
    return condition == COND_EQ || condition == COND_NE;
}

// With the operands exchanged.
static inline Orders orders_mirrored(Orders orders) {
    return (orders & (ORDER_EQUAL | ORDER_UNORDERED)) | (orders & LESS_AND_BELOW ? GREATER_AND_ABOVE : 0) |
           (orders & GREATER_AND_ABOVE ? LESS_AND_BELOW : 0) | (orders & LESS_AND_ABOVE ? GREATER_AND_BELOW : 0) |
           (orders & GREATER_AND_BELOW ? LESS_AND_ABOVE : 0);
}

// Below for less, and above for greater.
static inline Orders orders_as_unsigned(Orders orders) {
    return (orders & ORDER_EQUAL) | (orders & LESS_AND_BELOW ? ORDER_BELOW : 0) |
           (orders & GREATER_AND_ABOVE ? ORDER_ABOVE : 0);
}

static inline Condition condition_negated(Condition condition) {
    return condition_of(ORDER_ANY & ~orders_of(condition));
}

static inline Condition condition_swapped(Condition condition) {
    return condition_of(orders_mirrored(orders_of(condition)));
}

// Sign extension keeps both orders, so the width does not matter.
static inline Orders order_between(int64_t a, int64_t b) {
    if (a == b)
        return ORDER_EQUAL;
    return (a < b ? ORDER_LESS : ORDER_GREATER) & ((uint64_t)a < (uint64_t)b ? ORDER_BELOW : ORDER_ABOVE);
}
