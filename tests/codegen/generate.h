// Writes random functions whose behaviour is fully defined, and which fold all that they compute into a global.
#pragma once

#include "evaluate.h"
#include "ir/build.h"

// The global holds the running hash, then bytes to load and store.
enum { HASH_SIZE = 16, AREA_SIZE = 1024, GLOBAL_SIZE = HASH_SIZE + AREA_SIZE };
enum { MOST_REMEMBERED = 64, MOST_CALLS = 3, BLOCK_SIZE = 40, LARGE_BLOCK_SIZE = 300 };

typedef struct {
    Ref ref;
    IrType type;
} Typed;

typedef struct {
    SymbolId symbol;
    IrType parameters[MOST_ARGUMENTS], results[2]; // a VOID parameter is a block
    uint32_t parameter_count, block_size, block_alignment;
} Signature;

typedef struct {
    uint64_t state;
    Func *func;
    Ref global;
    const Signature *signature, *callees;
    uint32_t callee_count, calls_left;
    uint32_t types; // a bit for each that this function uses
    Typed values[MOST_REMEMBERED], variables[MOST_REMEMBERED];
    uint32_t value_count, variable_count;
} Generator;

static uint64_t random_bits(Generator *g) {
    g->state = g->state * 6364136223846793005U + 1442695040888963407U;
    return (g->state ^ g->state >> 32) * 0x9e3779b97f4a7c15;
}

static uint32_t below(Generator *g, uint32_t bound) {
    return (uint32_t)((random_bits(g) >> 32) % bound);
}

static IrType as_value(IrType type) {
    return ir_type_is_narrow(type) ? IR_I32 : type;
}

static IrType random_type(Generator *g, uint32_t choices) {
    for (;;) {
        IrType type = below(g, IR_TYPE_COUNT);
        if (g->types & choices & 1U << type)
            return type;
    }
}

enum {
    NARROW_TYPES = 1 << IR_I8 | 1 << IR_U8 | 1 << IR_I16 | 1 << IR_U16,
    WORD_TYPES = 1 << IR_I32 | 1 << IR_I64,
    INTEGER_TYPES = WORD_TYPES | 1 << IR_I128,
    SSE_TYPES = 1 << IR_F32 | 1 << IR_F64,
    FLOAT_TYPES = SSE_TYPES | 1 << IR_F80 | 1 << IR_F128,
    ALL_TYPES = NARROW_TYPES | INTEGER_TYPES | FLOAT_TYPES,
};

static void remember(Typed *list, uint32_t *count, Typed item) {
    if (*count < MOST_REMEMBERED)
        list[(*count)++] = item;
}

static const Typed *recall(Generator *g, const Typed *list, uint32_t count, IrType type) {
    for (int tries = 0; count && tries < 8; tries++) {
        const Typed *item = &list[below(g, count)];
        if (as_value(item->type) == type)
            return item;
    }
    return NULL;
}

// ---- Expressions

static Ref expression(Generator *g, IrType type, int depth);
static Ref leaf(Generator *g, IrType type);
static void statements(Generator *g, int depth);
static void block(Generator *g, int depth);

static Ref float_constant(Generator *g, IrType type, double value) {
    Datum datum = FLOAT_OF(type, value);
    return ir_float(g->func, type, as_unsigned(type, datum) & ~(Uint128)0 >> (type == IR_F80 ? 48 : 0));
}

static int64_t random_integer(Generator *g) {
    uint64_t bits = random_bits(g);
    switch (below(g, 4)) {
    case 0: return (int64_t)below(g, 12) - 2;
    case 1: return (int64_t)((1ULL << below(g, 64)) - below(g, 2));
    default: return (int64_t)bits >> below(g, 64);
    }
}

static Ref constant(Generator *g, IrType type) {
    int64_t value = random_integer(g);
    if (ir_type_is_float(type))
        return float_constant(g, type, (double)value / 8);
    if (type == IR_I128 && below(g, 2))
        return ir_int128(g->func, (Uint128)value << 64 | random_bits(g));
    return ir_int(g->func, type, value);
}

static Ref masked(Generator *g, IrType type, int64_t mask, int depth) {
    Ref value = expression(g, type, depth);
    return ir_binary(g->func, IR_AND, type, value, ir_int(g->func, type, mask));
}

// Leaves room for LARGE_BLOCK_SIZE bytes, and is aligned for an atomic.
static Address random_address(Generator *g, int depth) {
    Address address = {g->global, (int32_t)(HASH_SIZE + 8 * below(g, 32))};
    if (below(g, 2))
        address = ir_at(ir_address_value(g->func, address));
    if (below(g, 2))
        address.base = ir_index(g->func, address.base, masked(g, IR_I64, 24, depth - 1), 1 + below(g, 12));
    return address;
}

// Of the shapes that the machine tests in one instruction.
static Ref tested_bits(Generator *g, IrType type, int depth) {
    Func *func = g->func;
    Ref value = type == IR_I32 && below(g, 2) ? ir_load(func, IR_I8 + below(g, 5), random_address(g, depth))
                                              : expression(g, type, depth - 1);
    if (below(g, 2))
        return below(g, 2) ? value
                           : ir_binary(func, IR_AND, type, value,
                                       ir_int(func, type, (int64_t)((uint64_t)random_integer(g) << below(g, 20))));
    Ref count = masked(g, IR_I32, 8 * ir_type_size(type) - 1, depth - 1), one = ref_immediate(1);
    if (below(g, 2))
        return ir_binary(func, IR_AND, type, value, ir_binary(func, IR_SHL, type, one, count));
    return ir_binary(func, IR_AND, type, ir_binary(func, below(g, 2) ? IR_LSHR : IR_ASHR, type, value, count), one);
}

static void random_branch(Generator *g, Label target, int depth) {
    if (!below(g, 3)) {
        IrType type = random_type(g, WORD_TYPES);
        Ref bits = tested_bits(g, type, depth), bound = ref_immediate(below(g, 2) ? 0 : (int32_t)below(g, 512) - 256);
        ir_branch(g->func, below(g, below(g, 2) ? COND_LT : COND_UNORDERED), type, bits, bound, below(g, 2), target);
        return;
    }
    IrType type = random_type(g, INTEGER_TYPES | FLOAT_TYPES);
    Ref left = expression(g, type, depth - 1);
    Ref right = below(g, 3) ? expression(g, type, depth - 1) : ref_immediate(0);
    Condition condition = below(g, COND_UNORDERED + ir_type_is_float(type));
    ir_branch(g->func, condition, type, left, right, below(g, 2), target);
}

// What is computed between the two halves of a choice does not dominate what follows.
static Ref choice(Generator *g, IrType type, int depth) {
    SlotMark mark = ir_mark_slots(g->func);
    Address result = ir_at(ir_slot(g->func, ir_type_size(type), ir_type_size(type)));
    Label otherwise = ir_new_label(g->func), done = ir_new_label(g->func);
    random_branch(g, otherwise, depth);
    uint32_t value_count = g->value_count;
    ir_store(g->func, type, result, expression(g, type, depth - 1));
    g->value_count = value_count;
    ir_jump(g->func, done);
    ir_place_label(g->func, otherwise);
    ir_store(g->func, type, result, expression(g, type, depth - 1));
    g->value_count = value_count;
    ir_place_label(g->func, done);
    Ref value = ir_load(g->func, type, result);
    ir_release_slots(g->func, mark);
    return value;
}

static Ref selection(Generator *g, IrType type, int depth) {
    IrType compared = below(g, 2) ? type : random_type(g, INTEGER_TYPES | FLOAT_TYPES);
    Ref sides[] = {expression(g, compared, depth - 1), NO_REF}, values[2];
    sides[1] = expression(g, compared, depth - 1);
    for (int i = 0; i < 2; i++)
        values[i] = compared == type && below(g, 4) ? sides[below(g, 2)] : expression(g, type, depth - 1);
    Ref condition = below(g, 8) ? ir_compare(g->func, below(g, COND_UNORDERED + ir_type_is_float(compared)), compared,
                                             sides[0], sides[1])
                                : leaf(g, IR_I32);
    Ref value = ir_append(g->func, IR_SELECT, type, 0, condition, values[0]);
    ir_append(g->func, IR_OPERAND, type, 0, values[1], NO_REF);
    return value;
}

// There and back again, since the bits of a NaN are not defined.
static Ref copy(Generator *g, IrType type, int depth) {
    Ref value = expression(g, type, depth - 1);
    IrType other = random_type(g, INTEGER_TYPES | FLOAT_TYPES);
    if (other == type || ir_type_size(other) != ir_type_size(type) || other == IR_F80)
        return ir_append(g->func, IR_MOVE, type, 0, value, NO_REF);
    return ir_append(g->func, IR_BITCAST, type, other, ir_append(g->func, IR_BITCAST, other, type, value, NO_REF),
                     NO_REF);
}

// A float that is out of range gives 0.
static Ref from_float(Generator *g, IrType type, int depth) {
    IrType source = random_type(g, FLOAT_TYPES);
    bool is_signed = below(g, 2);
    Ref value = expression(g, source, depth - 1), size = ir_unary(g->func, IR_FABS, source, value);
    Address result = ir_at(ir_slot(g->func, ir_type_size(type), ir_type_size(type)));
    Label done = ir_new_label(g->func);
    ir_store(g->func, type, result, ref_immediate(0));
    double bound = (double)((Uint128)1 << (8 * ir_type_size(type) - 1)) * (is_signed ? 1 : 2);
    ir_branch(g->func, COND_LT, source, size, float_constant(g, source, bound), false, done);
    ir_store(g->func, type, result, ir_float_to_int(g->func, type, source, is_signed, is_signed ? value : size));
    ir_place_label(g->func, done);
    return ir_load(g->func, type, result);
}

static Ref divisor(Generator *g, IrType type, int depth) {
    int64_t value = ref_immediate_value(ref_immediate((int32_t)random_integer(g)));
    if (value && value != -1 && below(g, 3))
        return ref_immediate((int32_t)value);
    return ir_binary(g->func, IR_OR, type, masked(g, type, -2, depth - 1), ref_immediate(2));
}

static Ref integer_operation(Generator *g, IrType type, int depth) {
    static const IrOp plain[] = {IR_ADD, IR_ADD, IR_SUB, IR_MUL, IR_AND, IR_OR, IR_XOR, IR_SMUL_HIGH, IR_UMUL_HIGH};
    static const IrOp divisions[] = {IR_SDIV, IR_UDIV, IR_SREM, IR_UREM},
                      shifts[] = {IR_SHL, IR_LSHR, IR_ASHR, IR_ROTATE_LEFT};
    static const IrOp unary[] = {IR_NEG, IR_NOT, IR_BSWAP, IR_CLZ, IR_CTZ, IR_POPCOUNT};
    Func *func = g->func;
    Ref left = expression(g, type, depth - 1), right;
    unsigned bits = 8 * ir_type_size(type);
    switch (below(g, 8)) {
    case 0: {
        right = divisor(g, type, depth);
        Ref first = ir_binary(func, divisions[below(g, 4)], type, left, right);
        return below(g, 2)
                   ? first
                   : ir_binary(func, IR_XOR, type, first, ir_binary(func, divisions[below(g, 4)], type, left, right));
    }
    case 1:
        right = below(g, 2) ? ref_immediate((int32_t)below(g, bits)) : masked(g, IR_I32, bits - 1, depth - 1);
        return ir_binary(func, shifts[below(g, type == IR_I128 ? 3 : 4)], type, left, right);
    case 2:
        left = ir_binary(func, IR_OR, type, left, ref_immediate(1024));
        return ir_unary(func, unary[below(g, type == IR_I128 ? 2 : 5 + (g->calls_left != 0))], type, left);
    default:
        right = expression(g, type, depth - 1);
        return ir_binary(func, plain[below(g, type == IR_I128 ? 7 : 9)], type, left, right);
    }
}

static Ref atomic(Generator *g, IrType type, int depth) {
    Ref address = ir_address_value(g->func, random_address(g, depth));
    Ref value = expression(g, as_value(type), depth - 1);
    if (below(g, 2))
        return (below(g, 2) ? ir_atomic_add : ir_atomic_swap)(g->func, type, address, value);
    Ref expected = below(g, 2) ? ir_load(g->func, type, ir_at(address)) : expression(g, as_value(type), depth - 1);
    return ir_atomic_compare_swap(g->func, type, address, expected, value);
}

static Ref integer_expression(Generator *g, IrType type, int depth) {
    IrType stored = type == IR_I32 ? random_type(g, NARROW_TYPES | 1 << IR_I32) : type;
    IrType other = random_type(g, INTEGER_TYPES | FLOAT_TYPES);
    Ref left;
    switch (below(g, 12)) {
    case 0:
    case 1: return (below(g, 4) ? ir_load : ir_load_volatile)(g->func, stored, random_address(g, depth));
    case 2:
    case 3:
        if (ir_type_is_float(other))
            return from_float(g, type, depth);
        left = expression(g, other, depth - 1);
        return ir_resize(g->func, type, other, below(g, 2), left);
    case 4:
        left = expression(g, other, depth - 1);
        left = ir_compare(g->func, below(g, COND_ABOVE), other, left, left);
        return ir_resize(g->func, type, IR_I32, true, left);
    case 5:
        if (ir_type_is_narrow(stored))
            return ir_narrow(g->func, stored, expression(g, IR_I32, depth - 1));
        return type == IR_I128 ? constant(g, type) : atomic(g, type == IR_I32 ? IR_I8 + below(g, 5) : type, depth);
    case 6: {
        left = expression(g, other, depth - 1);
        Ref right = expression(g, other, depth - 1);
        left = ir_compare(g->func, below(g, COND_UNORDERED + ir_type_is_float(other)), other, left, right);
        return ir_resize(g->func, type, IR_I32, false, left);
    }
    default: return integer_operation(g, type, depth);
    }
}

static Ref float_expression(Generator *g, IrType type, int depth) {
    IrType source = below(g, 3) ? type : random_type(g, INTEGER_TYPES | FLOAT_TYPES);
    Ref left = expression(g, source, depth - 1);
    if (!ir_type_is_float(source))
        return ir_int_to_float(g->func, type, source, below(g, 2), left);
    if (source != type)
        return ir_float_to_float(g->func, type, source, left);
    IrOp op = IR_FADD + below(g, ir_type_size(type) <= 8 ? 7 : 6);
    if (op == IR_FNEG || op == IR_FABS || op == IR_FSQRT)
        return ir_unary(g->func, op, type, left);
    return ir_binary(g->func, op, type, left, expression(g, type, depth - 1));
}

static Ref leaf(Generator *g, IrType type) {
    const Typed *value = recall(g, g->values, g->value_count, type);
    const Typed *variable = recall(g, g->variables, g->variable_count, type);
    if (variable && below(g, 2))
        return ir_load(g->func, variable->type, ir_at(variable->ref));
    return value && below(g, 2) ? value->ref : constant(g, type);
}

static Ref expression(Generator *g, IrType type, int depth) {
    if (depth > 2 && !below(g, 30))
        block(g, 2);
    Ref value = depth <= 0 || !below(g, 4)                 ? leaf(g, type)
                : !below(g, 12)                            ? choice(g, type, depth)
                : !below(g, 16)                            ? copy(g, type, depth)
                : !below(g, 12) && ir_type_size(type) <= 8 ? selection(g, type, depth)
                : ir_type_is_float(type)                   ? float_expression(g, type, depth)
                                                           : integer_expression(g, type, depth);
    if (!below(g, 8))
        remember(g->values, &g->value_count, (Typed){value, type});
    return value;
}

// ---- Statements

static void mix(Generator *g, Ref word) {
    Ref hash = ir_binary(g->func, IR_MUL, IR_I64, ir_load(g->func, IR_I64, ir_at(g->global)), ref_immediate(1000003));
    ir_store(g->func, IR_I64, ir_at(g->global), ir_binary(g->func, IR_ADD, IR_I64, hash, word));
}

// Which NaN an operation gives is not defined.
static void observe(Generator *g, IrType type, Ref value) {
    Func *func = g->func;
    if (type == IR_I32 || type == IR_I64) {
        mix(g, ir_resize(func, IR_I64, type, false, value));
        return;
    }
    SlotMark mark = ir_mark_slots(func);
    Ref bits = ir_slot(func, 16, 16);
    Label done = ir_new_label(func);
    if (type != IR_I128)
        ir_branch(func, COND_UNORDERED, type, value, value, true, done);
    ir_store(func, type, ir_at(bits), value);
    for (int32_t offset = 0; offset < (type == IR_F80 ? 10 : (int32_t)ir_type_size(type)); offset += 2)
        mix(g, ir_resize(func, IR_I64, IR_I32, false, ir_load(func, IR_U16, (Address){bits, offset})));
    ir_place_label(func, done);
    ir_release_slots(func, mark);
}

static void declare(Generator *g, IrType type, Ref value) {
    uint32_t alignment = below(g, 16) ? ir_type_size(type) : 64;
    Ref slot = ir_slot(g->func, ir_type_size(type), alignment);
    ir_store(g->func, type, ir_at(slot), value);
    remember(g->variables, &g->variable_count, (Typed){slot, type});
    if (!below(g, 8))
        mix(g, ir_binary(g->func, IR_AND, IR_I64, slot, ref_immediate((int32_t)alignment - 1)));
}

static void block(Generator *g, int depth) {
    SlotMark mark = ir_mark_slots(g->func);
    uint32_t value_count = g->value_count, variable_count = g->variable_count;
    statements(g, depth - 1);
    g->value_count = value_count;
    g->variable_count = variable_count;
    ir_release_slots(g->func, mark);
}

static void loop(Generator *g, int depth) {
    Func *func = g->func;
    Address counter = ir_at(ir_slot(func, 4, 4));
    Label head = ir_new_label(func), done = ir_new_label(func);
    ir_store(func, IR_I32, counter, ref_immediate(3));
    func->loop_depth++;
    ir_place_label(func, head);
    block(g, depth);
    Ref left = ir_binary(func, IR_SUB, IR_I32, ir_load(func, IR_I32, counter), ref_immediate(1));
    ir_store(func, IR_I32, counter, left);
    ir_branch(func, COND_GT, IR_I32, left, ref_immediate(0), false, done);
    ir_jump(func, head);
    func->loop_depth--;
    ir_place_label(func, done);
}

static void random_switch(Generator *g, int depth) {
    enum { MOST_CASES = 14, TARGET_COUNT = 4 };
    Func *func = g->func;
    IrType type = random_type(g, WORD_TYPES);
    bool is_signed = below(g, 2), is_small = !below(g, 3);
    Label targets[TARGET_COUNT + 1];
    for (int i = 0; i <= TARGET_COUNT; i++)
        targets[i] = ir_new_label(func);
    // The cases straddle the point where the other signedness would wrap around.
    uint64_t start = is_small ? 2 : (is_signed ? 0 : 1ULL << (8 * ir_type_size(type) - 1)) - 20, next = start;
    SwitchCase cases[MOST_CASES];
    uint32_t count = below(g, MOST_CASES), target_count = 1 + below(g, TARGET_COUNT);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t low = next + below(g, below(g, 8) ? 3 : 200), high = low + (below(g, 4) ? 0 : below(g, 5));
        cases[i] = (SwitchCase){low, high, targets[below(g, target_count)]};
        next = high + 1;
    }
    Ref key = masked(g, type, below(g, 4) ? 31 : 255, 2);
    if (!is_small)
        key = ir_binary(func, IR_ADD, type, key, ir_int(func, type, (int64_t)start - 2));
    ir_switch(func, type, is_signed, key, cases, count, targets[below(g, TARGET_COUNT + 1)]);
    for (int i = 0; i < TARGET_COUNT; i++) {
        ir_place_label(func, targets[i]);
        mix(g, ref_immediate(i));
        block(g, MIN(depth, 2));
        if (below(g, 3))
            ir_jump(func, targets[TARGET_COUNT]);
    }
    ir_place_label(func, targets[TARGET_COUNT]);
}

static void call(Generator *g, const Signature *callee) {
    CallArgument arguments[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < callee->parameter_count; i++) {
        IrType type = callee->parameters[i];
        Ref value = type == IR_VOID ? ir_address_value(g->func, random_address(g, 1))
                                    : expression(g, as_value(type), (int)below(g, 3));
        arguments[i] = (CallArgument){value, type, callee->block_size, callee->block_alignment};
    }
    Call site = {.callee = ir_symbol(callee->symbol, true),
                 .arguments = arguments,
                 .argument_count = callee->parameter_count,
                 .results = {callee->results[0], callee->results[1]},
                 .is_variadic = below(g, 2)};
    CallResults results = ir_call(g->func, &site);
    for (int i = 0; i < 2 && callee->results[i] != IR_VOID; i++)
        observe(g, as_value(callee->results[i]), results.values[i]);
}

static void random_return(Generator *g) {
    const IrType *types = g->signature->results;
    Ref values[2] = {NO_REF, NO_REF};
    for (int i = 0; i < 2 && types[i] != IR_VOID; i++)
        values[i] = expression(g, as_value(types[i]), 2);
    ir_return(g->func, types[0], values[0], types[1], values[1]);
}

static void move_block(Generator *g) {
    uint32_t size = below(g, 4) ? below(g, 70) : LARGE_BLOCK_SIZE;
    SlotMark mark = ir_mark_slots(g->func);
    Address buffer = ir_at(ir_slot(g->func, size, 1));
    ir_zero(g->func, buffer, size);
    ir_copy(g->func, buffer, random_address(g, 2), below(g, 2) ? size : size / 2);
    ir_copy(g->func, random_address(g, 2), buffer, size);
    ir_release_slots(g->func, mark);
}

static void update(Generator *g) {
    static const IrOp ops[] = {IR_ADD, IR_SUB, IR_AND, IR_OR, IR_XOR};
    IrType type = random_type(g, NARROW_TYPES | WORD_TYPES);
    Ref change = expression(g, as_value(type), (int)below(g, 3));
    Address place = random_address(g, 2);
    Ref old = ir_load(g->func, type, place);
    Ref changed = ir_binary(g->func, ops[below(g, COUNT_OF(ops))], as_value(type), old, change);
    ir_store(g->func, type, place, changed);
    if (below(g, 2))
        return;
    Label done = ir_new_label(g->func);
    ir_branch(g->func, below(g, COND_ABOVE), as_value(type), changed, ref_immediate(0), below(g, 2), done);
    mix(g, ref_immediate(1));
    ir_place_label(g->func, done);
}

static void conditional(Generator *g, int depth) {
    Label done = ir_new_label(g->func);
    random_branch(g, done, 3);
    uint32_t value_count = g->value_count;
    block(g, depth);
    if (!below(g, 10))
        random_return(g);
    g->value_count = value_count;
    ir_place_label(g->func, done);
}

static void statement(Generator *g, int depth) {
    IrType type = random_type(g, ALL_TYPES);
    const Typed *variable = recall(g, g->variables, g->variable_count, as_value(type));
    switch (below(g, depth > 1 ? 16 : 11)) {
    case 0:
    case 1: declare(g, type, expression(g, as_value(type), 2)); break;
    case 2:
    case 3:
    case 4:
        if (variable)
            ir_store(g->func, variable->type, ir_at(variable->ref), expression(g, as_value(type), 2));
        break;
    case 5: {
        type = random_type(g, NARROW_TYPES | INTEGER_TYPES);
        Ref value = expression(g, as_value(type), 2);
        (below(g, 4) ? ir_store : ir_store_volatile)(g->func, type, random_address(g, 2), value);
        break;
    }
    case 6:
        if (g->calls_left && g->callee_count) {
            g->calls_left--;
            call(g, &g->callees[below(g, g->callee_count)]);
        }
        break;
    case 7: move_block(g); break;
    case 8: update(g); break;
    case 9:
    case 10: observe(g, as_value(type), expression(g, as_value(type), depth + 1)); break;
    case 11:
    case 12: conditional(g, depth); break;
    case 13: loop(g, depth); break;
    case 14: random_switch(g, depth); break;
    default: block(g, depth);
    }
}

static void statements(Generator *g, int depth) {
    for (uint32_t count = below(g, 2 * (uint32_t)depth + 2); count; count--)
        statement(g, depth);
}

// ---- Functions

// Most functions keep to a few types, as the back end treats those without wide types or calls differently.
static void choose_types(Generator *g) {
    static const uint32_t palettes[] = {WORD_TYPES, WORD_TYPES | NARROW_TYPES, WORD_TYPES | SSE_TYPES, ALL_TYPES};
    g->types = palettes[below(g, COUNT_OF(palettes))];
}

static Signature random_signature(Generator *g, SymbolId symbol) {
    Signature signature = {.symbol = symbol, .parameter_count = below(g, below(g, 2) ? 5 : MOST_ARGUMENTS)};
    signature.block_size = below(g, 4) ? BLOCK_SIZE : LARGE_BLOCK_SIZE;
    signature.block_alignment = 8U << below(g, 4);
    for (uint32_t i = 0; i < signature.parameter_count; i++)
        signature.parameters[i] = below(g, 12) ? random_type(g, ALL_TYPES) : IR_VOID;
    IrType first = signature.results[0] = below(g, 6) ? random_type(g, ALL_TYPES) : IR_VOID;
    if (first != IR_VOID && first != IR_I128 && below(g, 2))
        signature.results[1] = first == IR_F80 ? IR_F80 : random_type(g, WORD_TYPES | SSE_TYPES);
    return signature;
}

// `g->func` has been begun, and `g->global` is a symbol.
static void generate_body(Generator *g, const Signature *signature) {
    g->signature = signature;
    g->value_count = g->variable_count = 0;
    Ref parameters[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        parameters[i] = signature->parameters[i] == IR_VOID
                            ? ir_block_parameter(g->func, signature->block_size, signature->block_alignment)
                            : ir_parameter(g->func, signature->parameters[i]);
    if (below(g, 2))
        g->global = ir_binary(g->func, IR_ADD, IR_I64, g->global, ref_immediate(0));
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        IrType type = signature->parameters[i];
        if (type == IR_VOID)
            mix(g, ir_load(g->func, IR_I64, (Address){parameters[i], (int32_t)signature->block_size - 8}));
        else
            declare(g, type, parameters[i]);
    }
    for (int i = 0; i < 3; i++)
        statements(g, 3);
    for (uint32_t i = 0; i < g->variable_count; i++)
        observe(g, as_value(g->variables[i].type), ir_load(g->func, g->variables[i].type, ir_at(g->variables[i].ref)));
    random_return(g);
}
