// Interprets IR with C's own arithmetic, as the reference for generated code.
#pragma once

#include <emmintrin.h>
#include <stdlib.h>

#include "ir/func.h"

// Integers are kept sign-extended.
typedef union {
    Int128 integer;
    float f32;
    double f64;
    long double f80;
    __float128 f128;
} Datum;

typedef struct {
    Func *const *functions; // by symbol
    char *global;           // what any other symbol names
} World;

typedef struct {
    const World *world;
    const Func *func;
    Datum *values;
    char **slots;
} Activation;

static Datum integer_of(IrType type, Int128 value) {
    switch (type) {
    case IR_I8: return (Datum){(int8_t)value};
    case IR_U8: return (Datum){(uint8_t)value};
    case IR_I16: return (Datum){(int16_t)value};
    case IR_U16: return (Datum){(uint16_t)value};
    case IR_I32: return (Datum){(int32_t)value};
    case IR_I64: return (Datum){(int64_t)value};
    default: return (Datum){value};
    }
}

static Uint128 as_unsigned(IrType type, Datum datum) {
    return (Uint128)datum.integer & ~(Uint128)0 >> (128 - 8 * ir_type_size(type));
}

// Every float fits an F128 exactly.
static __float128 widened(IrType type, Datum datum) {
    return type == IR_F32 ? datum.f32 : type == IR_F64 ? datum.f64 : type == IR_F80 ? datum.f80 : datum.f128;
}

#define FLOAT_OF(type, value)                                  \
    ((type) == IR_F32   ? (Datum){.f32 = (float)(value)}       \
     : (type) == IR_F64 ? (Datum){.f64 = (double)(value)}      \
     : (type) == IR_F80 ? (Datum){.f80 = (long double)(value)} \
                        : (Datum){.f128 = (__float128)(value)})

#define FLOAT_ARITHMETIC(type, a, sign, b)                    \
    ((type) == IR_F32   ? (Datum){.f32 = (a).f32 sign(b).f32} \
     : (type) == IR_F64 ? (Datum){.f64 = (a).f64 sign(b).f64} \
     : (type) == IR_F80 ? (Datum){.f80 = (a).f80 sign(b).f80} \
                        : (Datum){.f128 = (a).f128 sign(b).f128})

static bool holds(Condition condition, IrType type, Datum a, Datum b) {
    bool less = a.integer<b.integer, greater = a.integer> b.integer, equal = a.integer == b.integer;
    if (ir_type_is_float(type)) {
        __float128 x = widened(type, a), y = widened(type, b);
        less = x < y;
        greater = x > y;
        equal = x == y;
    } else if (condition >= COND_BELOW) {
        less = (Uint128)a.integer < (Uint128)b.integer;
        greater = (Uint128)a.integer > (Uint128)b.integer;
    }
    switch (condition) {
    case COND_EQ: return equal;
    case COND_NE: return !equal;
    case COND_LT:
    case COND_BELOW: return less;
    case COND_GE:
    case COND_ABOVE_OR_EQUAL: return greater || equal;
    case COND_LE:
    case COND_BELOW_OR_EQUAL: return less || equal;
    case COND_GT:
    case COND_ABOVE: return greater;
    default: return !less && !greater && !equal;
    }
}

static Uint128 integer_result(const Inst *inst, Datum a, Datum b) {
    IrType type = inst->type, source = (IrType)inst->detail;
    Uint128 x = as_unsigned(type, a), y = as_unsigned(type, b);
    int spare_bits = 64 - 8 * (int)ir_type_size(type);
    if (ir_op_info(inst->op).args[1] == ARG_I32)
        y %= 8 * ir_type_size(type);
    switch (inst->op) {
    case IR_ADD: return x + y;
    case IR_SUB: return x - y;
    case IR_MUL: return x * y;
    case IR_SMUL_HIGH: return (Uint128)(a.integer * b.integer >> (64 - spare_bits));
    case IR_UMUL_HIGH: return x * y >> (64 - spare_bits);
    case IR_ROTATE_LEFT: return x << y | x >> (64 - spare_bits - y);
    case IR_SDIV: return (Uint128)(a.integer / b.integer);
    case IR_SREM: return (Uint128)(a.integer % b.integer);
    case IR_UDIV: return x / y;
    case IR_UREM: return x % y;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_SHL: return x << y;
    case IR_LSHR: return x >> y;
    case IR_ASHR: return (Uint128)(a.integer >> y);
    case IR_NEG: return -x;
    case IR_NOT: return ~x;
    case IR_CLZ: return (Uint128)(__builtin_clzll((uint64_t)x) - spare_bits);
    case IR_CTZ: return (Uint128)__builtin_ctzll((uint64_t)x);
    case IR_POPCOUNT: return (Uint128)__builtin_popcountll((uint64_t)x);
    case IR_BSWAP: return __builtin_bswap64((uint64_t)x) >> spare_bits;
    case IR_INDEX: return x + y * (Uint128)inst->detail;
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND: return (Uint128)a.integer;
    case IR_ZERO_EXTEND: return as_unsigned(source, a);
    case IR_TO_SIGNED: return (Uint128)(Int128)widened(source, a);
    case IR_TO_UNSIGNED: return (Uint128)widened(source, a);
    default: abort();
    }
}

static Datum square_root(IrType type, Datum a) {
    if (type == IR_F32)
        return (Datum){.f32 = _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(a.f32)))};
    return (Datum){.f64 = _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set_sd(a.f64)))};
}

static Datum float_result(const Inst *inst, Datum a, Datum b) {
    IrType type = inst->type, source = (IrType)inst->detail;
    switch (inst->op) {
    case IR_FADD: return FLOAT_ARITHMETIC(type, a, +, b);
    case IR_FSUB: return FLOAT_ARITHMETIC(type, a, -, b);
    case IR_FMUL: return FLOAT_ARITHMETIC(type, a, *, b);
    case IR_FDIV: return FLOAT_ARITHMETIC(type, a, /, b);
    case IR_FNEG: return FLOAT_OF(type, -widened(type, a));
    case IR_FABS: return FLOAT_OF(type, __builtin_fabsf128(widened(type, a)));
    case IR_FSQRT: return square_root(type, a);
    case IR_FROM_SIGNED: return FLOAT_OF(type, a.integer);
    case IR_FROM_UNSIGNED: return FLOAT_OF(type, as_unsigned(source, a));
    case IR_FCONVERT: return FLOAT_OF(type, widened(source, a));
    default: abort();
    }
}

static Datum datum_of(const Activation *activation, Ref ref) {
    switch (ref_kind(ref)) {
    case REF_INST: return activation->values[ref_index(ref)];
    case REF_IMMEDIATE: return (Datum){ref_immediate_value(ref)};
    case REF_SLOT: return (Datum){(intptr_t)activation->slots[ref_index(ref)]};
    default: return (Datum){(intptr_t)activation->world->global};
    }
}

static char *pointer_in(Datum datum) {
    return (char *)(intptr_t)datum.integer; // NOLINT(performance-no-int-to-ptr)
}

static Datum load_datum(IrType type, const char *address) {
    Datum datum = {0};
    memcpy(&datum, address, ir_type_size(type));
    return integer_of(type, datum.integer);
}

static Label switch_target(const Func *func, const Inst *inst, Datum value) {
    const Switch *choice = &func->switches.items[inst->args[1].bits];
    uint64_t key = (uint64_t)(inst->detail ? (Uint128)value.integer : as_unsigned(inst->type, value));
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const SwitchCase *each = &func->cases.items[choice->first_case + i];
        if (key - each->low <= each->high - each->low)
            return each->target;
    }
    return choice->otherwise;
}

// An instruction that touches no more than memory.
static Datum execute(const Activation *activation, const Inst *inst, Datum a, Datum b) {
    IrType type = inst->type;
    unsigned traits = ir_op_info(inst->op).traits;
    if (traits & OP_INTEGER)
        return integer_of(type, (Int128)integer_result(inst, a, b));
    if (traits & OP_FLOAT)
        return float_result(inst, a, b);
    Datum third = traits & OP_EXTENDED ? datum_of(activation, inst[1].args[0]) : (Datum){0}, result = {0};
    switch (inst->op) {
    case IR_CONSTANT: return integer_of(type, ir_constant_bits(inst));
    case IR_PAIR: return (Datum){(Int128)(as_unsigned(IR_I64, a) | (Uint128)b.integer << 64)};
    case IR_COMPARE: return (Datum){holds((Condition)inst->detail, type, a, b)};
    case IR_MOVE: return a;
    case IR_SELECT: return a.integer ? b : third;
    case IR_BITCAST:
    case IR_NARROW: return integer_of(type, a.integer);
    case IR_LOAD:
    case IR_LOAD_VOLATILE: return load_datum(type, pointer_in(a) + inst->detail);
    case IR_STORE:
    case IR_STORE_VOLATILE: memcpy(pointer_in(a) + inst->detail, &b, ir_type_size(type)); break;
    case IR_COPY: memmove(pointer_in(a), pointer_in(b), (size_t)third.integer); break;
    case IR_ZERO: memset(pointer_in(a), 0, (size_t)b.integer); break;
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP:
        result = load_datum(type, pointer_in(a));
        if (inst->op == IR_ATOMIC_ADD)
            b.integer += result.integer;
        if (inst->op == IR_COMPARE_SWAP)
            b = integer_of(type, b.integer).integer == result.integer ? third : result;
        memcpy(pointer_in(a), &b, ir_type_size(type));
        break;
    case IR_OPERAND:
    case IR_LABEL: break;
    default: abort();
    }
    return result;
}

enum { MOST_ARGUMENTS = 16 };

static void evaluate(const World *world, const Func *func, const Datum *parameters, Datum results[2], Arena scratch) {
    Activation activation = {world, func, ARENA_ARRAY(&scratch, Datum, func->insts.count),
                             ARENA_ARRAY(&scratch, char *, func->slots.count)};
    for (uint32_t i = 1; i < func->slots.count; i++)
        activation.slots[i] = arena_alloc_aligned(&scratch, func->slots.items[i].size, func->slots.items[i].alignment);
    Datum arguments[MOST_ARGUMENTS], returned[2] = {0};
    unsigned argument_count = 0;
    for (uint32_t at = 1;; at++) {
        const Inst *inst = &func->insts.items[at];
        Datum args[2] = {0}, *value = &activation.values[at];
        for (int i = 0; i < 2; i++)
            if (ir_op_info(inst->op).args[i] != ARG_LABEL && ir_op_info(inst->op).args[i] != ARG_BITS)
                args[i] = datum_of(&activation, inst->args[i]);
        Label target = {0};
        switch (inst->op) {
        case IR_JUMP: target = ir_label_in(inst->args[0]); break;
        case IR_BRANCH: target = args[0].integer == inst->detail ? ir_label_in(inst->args[1]) : target; break;
        case IR_SWITCH: target = switch_target(func, inst, args[0]); break;
        case IR_PARAMETER:
        case IR_BLOCK_PARAMETER: *value = integer_of(inst->type, parameters++->integer); break;
        case IR_ARGUMENT: arguments[argument_count++] = args[0]; break;
        case IR_BLOCK_ARGUMENT:
            arguments[argument_count++].integer =
                (intptr_t)arena_copy(&scratch, pointer_in(args[0]), inst->args[1].bits);
            break;
        case IR_CALL:
            evaluate(world, world->functions[ref_symbol(inst->args[0]).index], arguments, returned, scratch);
            *value = integer_of(inst->type, returned[0].integer);
            argument_count = 0;
            break;
        case IR_SECOND_RESULT: *value = integer_of(inst->type, returned[1].integer); break;
        case IR_RETURN: memcpy(results, args, sizeof args); return;
        default: *value = execute(&activation, inst, args[0], args[1]);
        }
        if (target.index)
            at = func->labels.items[target.index].inst;
    }
}
