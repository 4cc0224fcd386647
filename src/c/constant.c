#include "c/constant.h"

enum { X87_BYTES = 10 };

typedef union {
    Uint128 bits;
    float single;
    double twice;
    long double extended;
    __float128 quad;
} FloatBits;

__float128 constant_to_real(const Type *type, Uint128 bits) {
    FloatBits value = {bits};
    switch (type->value_ir) {
    case IR_F32: return value.single;
    case IR_F64: return value.twice;
    case IR_F80: return value.extended;
    case IR_F128: return value.quad;
    default: return type_is(type, IS_SIGNED) ? (__float128)(Int128)bits : (__float128)bits;
    }
}

Uint128 constant_from_real(const Type *type, __float128 value) {
    FloatBits rounded = {0};
    switch (type->value_ir) {
    case IR_F32: rounded.single = (float)value; break;
    case IR_F64: rounded.twice = (double)value; break;
    case IR_F80: rounded.extended = (long double)value; break;
    default: rounded.quad = value;
    }
    Uint128 bits = 0;
    memcpy(&bits, &rounded, type->value_ir == IR_F80 ? X87_BYTES : type->size);
    return bits;
}

FloatFormat constant_float_format(const Type *type) {
    switch (type->value_ir) {
    case IR_F32: return (FloatFormat){23, 8, 0};
    case IR_F64: return (FloatFormat){52, 11, 0};
    case IR_F80: return (FloatFormat){64, 15, (Uint128)1 << 63};
    default: return (FloatFormat){112, 15, 0};
    }
}

static Uint128 sign_bit(const Type *type) {
    FloatFormat format = constant_float_format(type);
    return (Uint128)1 << (format.fraction_bits + format.exponent_bits);
}

Uint128 constant_infinity(const Type *type) {
    FloatFormat format = constant_float_format(type);
    return (sign_bit(type) - ((Uint128)1 << format.fraction_bits)) | format.integer_bit;
}

Uint128 constant_nan(const Type *type, bool is_quiet, uint64_t payload) {
    FloatFormat format = constant_float_format(type);
    Uint128 quiet_bit = (format.integer_bit ? format.integer_bit : (Uint128)1 << format.fraction_bits) >> 1;
    Uint128 fraction = payload & (quiet_bit - 1);
    // A signalling NaN with no payload would be an infinity.
    return constant_infinity(type) | (is_quiet ? quiet_bit | fraction : fraction ? fraction : quiet_bit >> 1);
}

bool constant_is_true(const Type *type, Uint128 bits) {
    return UNLIKELY(type_is(type, IS_FLOAT)) ? bits & ~sign_bit(type) : bits;
}

// Out of range it is undefined; gcc takes the nearest integer of the type, and 0 for a NaN.
static Uint128 real_to_integer(const Type *type, __float128 value) {
    unsigned value_bits = type->width - type_is(type, IS_SIGNED);
    Uint128 largest = ~(Uint128)0 >> (128 - value_bits), smallest = type_is(type, IS_SIGNED) ? ~largest : 0;
    if (value >= constant_to_real(type, largest))
        return largest;
    if (value <= constant_to_real(type, smallest))
        return smallest;
    return value > 0 ? (Uint128)value : value < 0 ? (Uint128)(Int128)value : 0;
}

// Folds the lowest bits of a huge integer into one that says whether any was set. Then it is exact as a __float128,
// and is rounded only once on its way to a smaller format.
static Uint128 with_sticky_bit(const Type *type, Uint128 bits) {
    enum { HUGE_BITS = 100, LOW_BITS = (1 << 15) - 1 };
    bool is_huge = (constant_is_negative(type, bits) ? ~bits : bits) >> HUGE_BITS;
    return is_huge && bits & LOW_BITS ? (bits & ~(Uint128)LOW_BITS) | (LOW_BITS + 1) : bits;
}

Uint128 constant_convert(const Type *to, const Type *from, Uint128 bits) {
    if (to->kind == TYPE_BOOL)
        return constant_is_true(from, bits);
    if (type_is(to, IS_FLOAT) && to->value_ir != IR_F128 && from->value_ir == IR_I128)
        bits = with_sticky_bit(from, bits);
    if (type_is(to, IS_FLOAT))
        return to->value_ir == from->value_ir ? bits : constant_from_real(to, constant_to_real(from, bits));
    if (type_is(from, IS_FLOAT))
        return real_to_integer(to, constant_to_real(from, bits));
    return constant_wrap(to, bits);
}

Uint128 constant_unary(Operator op, const Type *type, Uint128 operand) {
    uint64_t word = (uint64_t)operand;
    unsigned width = 8 * (unsigned)type->size;
    switch (op) {
    case OP_NEGATE: return type_is(type, IS_FLOAT) ? operand ^ sign_bit(type) : constant_wrap(type, -operand);
    case OP_COMPLEMENT: return constant_wrap(type, ~operand);
    case OP_ABSOLUTE: return operand & ~sign_bit(type);
    case OP_LEADING_ZEROS: return word ? (unsigned)__builtin_clzll(word) - (64 - width) : width;
    case OP_TRAILING_ZEROS: return word ? (unsigned)__builtin_ctzll(word) : width;
    case OP_POPULATION: return (unsigned)__builtin_popcountll(word);
    case OP_BYTE_SWAP: return __builtin_bswap64(word) >> (64 - width);
    default: UNREACHABLE();
    }
}

#define APPLY(op, a, b) \
    ((op) == OP_ADD ? (a) + (b) : (op) == OP_SUBTRACT ? (a) - (b) : (op) == OP_MULTIPLY ? (a) * (b) : (a) / (b))

static Uint128 float_binary(Operator op, const Type *type, Uint128 left, Uint128 right) {
    __float128 a = constant_to_real(type, left), b = constant_to_real(type, right);
    // Rounding twice is harmless when the first format is over twice as precise as the second; for x87's it is not.
    __float128 result = type->value_ir == IR_F80 ? APPLY(op, (long double)a, (long double)b) : APPLY(op, a, b);
    // The processor's own NaN is negative; gcc's is positive.
    bool made_nan = __builtin_isnan(result) && !__builtin_isunordered(a, b);
    return made_nan ? constant_nan(type, true, 0) : constant_from_real(type, result);
}

static Uint128 divide(Operator op, const Type *type, Uint128 left, Uint128 right) {
    if (!type_is(type, IS_SIGNED))
        return op == OP_DIVIDE ? left / right : left % right;
    if ((Int128)right == -1)
        return op == OP_DIVIDE ? -left : 0;
    return (Uint128)(op == OP_DIVIDE ? (Int128)left / (Int128)right : (Int128)left % (Int128)right);
}

static Uint128 shift(Operator op, const Type *type, Uint128 value, unsigned count) {
    bool fills_with_ones = op == OP_SHIFT_RIGHT && constant_is_negative(type, value);
    if (count >= type->width)
        return fills_with_ones ? ~(Uint128)0 : 0;
    return op == OP_SHIFT_LEFT ? value << count : fills_with_ones ? ~(~value >> count) : value >> count;
}

bool constant_binary(Operator op, const Type *type, Uint128 left, Uint128 right, Uint128 *result) {
    if (type_is(type, IS_FLOAT)) {
        *result = float_binary(op, type, left, right);
        return true;
    }
    Uint128 value;
    switch (op) {
    case OP_ADD: value = left + right; break;
    case OP_SUBTRACT: value = left - right; break;
    case OP_MULTIPLY: value = left * right; break;
    case OP_AND: value = left & right; break;
    case OP_OR: value = left | right; break;
    case OP_XOR: value = left ^ right; break;
    case OP_DIVIDE:
    case OP_REMAINDER:
        if (!right)
            return false;
        value = divide(op, type, left, right);
        break;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        if ((int32_t)right < 0)
            return false;
        value = shift(op, type, left, (unsigned)right);
        break;
    default: UNREACHABLE();
    }
    *result = constant_wrap(type, value);
    return true;
}

bool constant_compare(Operator op, const Type *type, Uint128 left, Uint128 right) {
    bool less, equal;
    if (type_is(type, IS_FLOAT)) {
        __float128 a = constant_to_real(type, left), b = constant_to_real(type, right);
        if (__builtin_isunordered(a, b))
            return op == OP_NOT_EQUAL || op == OP_UNORDERED;
        less = a < b;
        equal = a == b;
    } else {
        less = type_is(type, IS_SIGNED) ? (Int128)left < (Int128)right : left < right;
        equal = left == right;
    }
    switch (op) {
    case OP_EQUAL: return equal;
    case OP_NOT_EQUAL: return !equal;
    case OP_LESS: return less;
    case OP_GREATER_EQUAL: return !less;
    case OP_LESS_EQUAL: return less || equal;
    case OP_GREATER: return !less && !equal;
    default: return false;
    }
}

void constant_store_bit_field(char *at, const Member *field, Uint128 bits) {
    for (unsigned done = 0, offset = field->bit_offset; done < field->bit_width; offset = 0, at++) {
        unsigned count = MIN(8 - offset, field->bit_width - done), mask = ((1U << count) - 1) << offset;
        *at = (char)(((unsigned char)*at & ~mask) | ((unsigned)(bits >> done) << offset & mask));
        done += count;
    }
}
