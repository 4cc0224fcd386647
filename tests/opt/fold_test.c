// Random functions must leave the same memory behind before and after they are simplified. Half of them are dense with
// what folds: the rules' own patterns, few leaves, edge-case constants, and tests of values that were tested before.
// With two arguments, it tries those seeds instead of the usual ones.
#include "codegen/generate.h"
#include "codegen/harness.h"
#include "ir/text.h"
#include "opt/fold/terms.h"
#include "opt/passes.h"

enum { USUAL_SEED_COUNT = 1500, INPUT_COUNT = 12, VARIABLE_COUNT = 4, BYTES_AT = 512, BYTE_COUNT = 16 };

static const IrType parameter_types[] = {IR_I32, IR_I32, IR_I64, IR_I64, IR_U8, IR_I16, IR_I128};

#define PICK(g, choices) ((choices)[below(g, COUNT_OF(choices))])

typedef struct {
    Generator *g;
    Func *func;
    Ref variables[VARIABLE_COUNT]; // I32 slots
    int32_t observed;              // bytes so far
    Ref bound[6];                  // the variables of a pattern
    int64_t last_number;
} Writer;

// ---- Expressions

static int64_t edge_number(Writer *w) {
    Generator *g = w->g;
    static const int64_t edges[] = {0,  1,  -1, 2,   3,   7,   8,     10,        24,
                                    31, 32, 63, 127, 255, 256, 65535, INT32_MAX, INT32_MIN};
    uint64_t last = (uint64_t)w->last_number;
    const uint64_t related[] = {last, last + 1, last - 1, ~last, 32 - last, 64 - last, UINT32_MAX >> (last & 31)};
    switch (below(g, 8)) {
    case 0: return w->last_number = random_integer(g);
    case 1: return w->last_number = (int64_t)(~0ULL << below(g, 64));
    case 2:
    case 3: return (int64_t)PICK(g, related);
    default: return w->last_number = PICK(g, edges);
    }
}

static Ref number(Writer *w, IrType type) {
    return ir_int(w->func, type, edge_number(w));
}

static Ref value(Writer *w, IrType type, int depth);

static Ref operation(Writer *w, IrOp op, IrType type, Ref left, Ref right) {
    if (op == IR_SDIV || op == IR_SREM || op == IR_UDIV || op == IR_UREM) { // never by 0
        const Inst *inst = &w->func->insts.items[ref_is_node(right) ? ref_index(right) : 0];
        bool is_safe = ref_kind(right) == REF_IMMEDIATE
                           ? !ref_is_zero(right)
                           : inst->op == IR_SHL && ref_equal(inst->args[0], ref_immediate(1));
        if (!is_safe)
            right = ir_int(w->func, type, (int64_t)((uint64_t)edge_number(w) << 2 | (1 + below(w->g, 2))));
    }
    return ir_append(w->func, op, type, op == IR_INDEX ? 1 << below(w->g, 4) : 0, left, right);
}

static Ref instance(Writer *w, const uint8_t **term, IrType type) {
    uint8_t top = *(*term)++;
    if (top == ZERO || top == ONE || top == ONES)
        return ref_immediate(top == ONES ? -1 : top == ONE);
    if (top >= IR_OP_COUNT) {
        Ref *bound = &w->bound[top >= C ? top - C + 3 : top - X];
        if (!bound->bits || (ref_is_node(*bound) && ir_value_type(&w->func->insts.items[ref_index(*bound)]) != type))
            *bound = top >= C ? number(w, type) : value(w, type, 1);
        return *bound;
    }
    OpInfo info = ir_op_info(top);
    if (info.detail == DETAIL_TYPE) {
        IrType source = type == IR_I32 ? IR_I64 : IR_I32;
        return ir_resize(w->func, type, source, top == IR_SIGN_EXTEND, instance(w, term, source));
    }
    Ref left = instance(w, term, type);
    Ref right = info.args[1] == ARG_NONE ? NO_REF : instance(w, term, info.args[1] == ARG_I32 ? IR_I32 : type);
    return operation(w, top == IR_INDEX && type == IR_I32 ? IR_ADD : top, type, left, right);
}

static Ref rule_instance(Writer *w, IrType type) {
    for (;;) {
        IrOp op = below(w->g, IR_OP_COUNT);
        Rules rules = rules_for(op);
        uint32_t row = below(w->g, 32);
        if (row >= rules.count)
            continue;
        const Rule *rule = &rules.items[row];
        uint8_t term[1 + sizeof rule->left + sizeof rule->right] = {op};
        size_t length = strnlen((const char *)rule->left, sizeof rule->left);
        memcpy(term + 1, rule->left, length);
        memcpy(term + 1 + length, rule->right[0] == SAME ? rule->left : rule->right, sizeof rule->right);
        memset(w->bound, 0, sizeof w->bound);
        return instance(w, &(const uint8_t *){term}, type);
    }
}

static Ref test(Writer *w, int depth) {
    IrType type = below(w->g, 12) ? random_type(w->g, WORD_TYPES) : IR_I128;
    Ref left = value(w, type, depth - 1), right = below(w->g, 3) ? number(w, type) : value(w, type, depth - 1);
    Ref first = ir_compare(w->func, below(w->g, COND_UNORDERED), type, left, right);
    if (below(w->g, 4))
        return first;
    Ref second = ir_compare(w->func, below(w->g, COND_UNORDERED), type, left, below(w->g, 3) ? number(w, type) : right);
    return operation(w, below(w->g, 2) ? IR_AND : IR_OR, IR_I32, first, second);
}

static Ref through_floats(Writer *w, IrType type, int depth) {
    static const IrOp ops[] = {IR_FADD, IR_FSUB, IR_FMUL, IR_FDIV};
    static const double numbers[] = {1, 2, -2, 0.25, 0.1, 3};
    Func *func = w->func;
    Ref single = ir_int_to_float(func, IR_F32, type, below(w->g, 2), value(w, type, depth - 1));
    Ref wide = ir_float_to_float(func, IR_F64, IR_F32, single),
        other = float_constant(w->g, IR_F64, PICK(w->g, numbers));
    if (!below(w->g, 3))
        return ir_resize(func, type, IR_I32, false, ir_compare(func, below(w->g, COND_UNORDERED), IR_F64, wide, other));
    wide = below(w->g, 3) ? wide : ir_unary(func, IR_FNEG, IR_F64, wide);
    wide = below(w->g, 4) ? ir_binary(func, PICK(w->g, ops), IR_F64, wide, other)
                          : ir_binary(func, ops[below(w->g, 3)], IR_F64, other, wide);
    if (type == IR_I64)
        return ir_append(func, IR_BITCAST, type, IR_F64, wide, NO_REF);
    return ir_append(func, IR_BITCAST, type, IR_F32, ir_float_to_float(func, IR_F32, IR_F64, wide), NO_REF);
}

// Bytes from memory or from a value, mostly in one of the two usual orders.
static Ref joined_bytes(Writer *w, IrType type) {
    Func *func = w->func;
    int count = 2 << below(w->g, type == IR_I32 ? 2 : 3), start = (int)below(w->g, 4);
    bool is_swapped = below(w->g, 2);
    Ref whole = ref_immediate(0), source = below(w->g, 3) ? NO_REF : value(w, type, 0);
    for (int i = 0; i < count; i++) {
        int from = below(w->g, 24) ? i : (int)below(w->g, 4);
        Address address = {w->g->global, BYTES_AT + start + from};
        Ref byte = source.bits
                       ? operation(w, IR_AND, type, operation(w, IR_LSHR, type, source, ref_immediate(8 * from)),
                                   ref_immediate(255))
                       : ir_resize(func, type, IR_I32, false, ir_load(func, below(w->g, 24) ? IR_U8 : IR_I8, address));
        byte = operation(w, IR_SHL, type, byte, ref_immediate(8 * (is_swapped ? count - 1 - i : i)));
        whole = operation(w, below(w->g, 4) ? IR_OR : IR_ADD, type, whole, byte);
        if (!below(w->g, 24))
            ir_store(func, IR_U8, address, ref_immediate(i));
    }
    return whole;
}

static Ref fresh_value(Writer *w, IrType type, int depth) {
    static const IrOp ops[] = {IR_ADD,  IR_SUB, IR_MUL, IR_AND,  IR_OR,   IR_XOR,  IR_SHL, IR_LSHR,
                               IR_ASHR, IR_NEG, IR_NOT, IR_SDIV, IR_UDIV, IR_SREM, IR_UREM};
    Generator *g = w->g;
    Func *func = w->func;
    IrType other = random_type(g, INTEGER_TYPES);
    switch (below(g, type == IR_I128 ? 6 : 14)) {
    case 0: return ir_resize(func, type, other, below(g, 2), value(w, other, depth - 1));
    case 6: return ir_resize(func, type, IR_I32, below(g, 2), test(w, depth));
    case 7:
        return ir_resize(func, type, IR_I32, below(g, 2),
                         ir_narrow(func, random_type(g, NARROW_TYPES), value(w, IR_I32, depth - 1)));
    case 8: {
        Ref condition = test(w, depth), first = value(w, type, depth - 1), second = value(w, type, depth - 1);
        Ref chosen = ir_append(func, IR_SELECT, type, 0, condition, first);
        ir_append(func, IR_OPERAND, type, 0, second, NO_REF);
        return chosen;
    }
    case 9: return below(g, 2) ? through_floats(w, type, depth) : joined_bytes(w, type);
    case 10:
    case 11:
    case 12: return depth > 1 ? rule_instance(w, type) : number(w, type);
    default: break;
    }
    IrOp op = PICK(g, ops);
    ArgRole role = ir_op_info(op).args[1];
    Ref left = value(w, type, depth - 1);
    IrType second = role == ARG_I32 ? IR_I32 : type;
    return operation(w, op, type, left,
                     role == ARG_NONE ? NO_REF
                     : below(g, 2)    ? number(w, second)
                                      : value(w, second, depth - 1));
}

static Ref value(Writer *w, IrType type, int depth) {
    Generator *g = w->g;
    if (depth > 0 && below(g, 5)) {
        Ref fresh = fresh_value(w, type, depth);
        remember(g->values, &g->value_count, (Typed){fresh, type});
        return fresh;
    }
    if (type == IR_I32 && !below(g, 4))
        return ir_load(w->func, type, ir_at(PICK(g, w->variables)));
    const Typed *old = recall(g, g->values, below(g, 2) ? g->value_count : COUNT_OF(parameter_types), type);
    return old && below(g, 8) ? old->ref : number(w, type);
}

// ---- Statements

static void store_bytes(Writer *w) {
    int count = 2 << below(w->g, 3), start = (int)below(w->g, 4);
    IrType type = count == 8 ? IR_I64 : random_type(w->g, WORD_TYPES);
    bool is_swapped = below(w->g, 2);
    Ref whole = value(w, type, 1);
    for (int i = 0; i < count; i++) {
        int from = !below(w->g, 24) ? (int)below(w->g, 4) : is_swapped ? count - 1 - i : i;
        Ref byte = operation(w, below(w->g, 2) ? IR_LSHR : IR_ASHR, type, whole, ref_immediate(8 * from));
        ir_store(w->func, IR_U8, (Address){w->g->global, BYTES_AT + start + i},
                 ir_resize(w->func, IR_I32, type, false, byte));
        if (!below(w->g, 24))
            ir_store(w->func, IR_I32, ir_at(w->variables[0]),
                     ir_load(w->func, IR_I32, (Address){w->g->global, BYTES_AT}));
    }
}

static void write_statements(Writer *w, int depth);

static void write_arms(Writer *w, const Label *labels, int count, int depth) {
    Label end = ir_new_label(w->func);
    for (int i = 0; i < count; i++) {
        ir_place_label(w->func, labels[i]);
        write_statements(w, depth - 1);
        if (below(w->g, 4))
            ir_jump(w->func, end);
    }
    ir_place_label(w->func, end);
}

static void write_loop(Writer *w, int depth) {
    Func *func = w->func;
    Ref counter = ir_slot(func, 4, 4);
    Label again = ir_new_label(func);
    ir_store(func, IR_I32, ir_at(counter), ref_immediate(0));
    ir_place_label(func, again);
    write_statements(w, depth - 1);
    Ref next = operation(w, IR_ADD, IR_I32, ir_load(func, IR_I32, ir_at(counter)), ref_immediate(1));
    ir_store(func, IR_I32, ir_at(counter), next);
    ir_branch(func, COND_LT, IR_I32, next, ref_immediate(3), true, again);
}

static void write_statement(Writer *w, int depth) {
    Generator *g = w->g;
    Func *func = w->func;
    Label labels[] = {ir_new_label(func), ir_new_label(func), ir_new_label(func)};
    IrType type = random_type(g, below(g, 4) ? WORD_TYPES : INTEGER_TYPES | NARROW_TYPES);
    switch (below(g, depth ? 12 : 7)) {
    case 0:
    case 1: ir_store(func, IR_I32, ir_at(PICK(g, w->variables)), value(w, IR_I32, (int)below(g, 2))); break;
    case 2: store_bytes(w); break;
    case 7: write_loop(w, depth); break;
    case 8: {
        uint64_t low = below(g, 3), next = low + 2 + below(g, 2);
        SwitchCase cases[] = {{low, low + below(g, 2), labels[0]},
                              {next, next + 250ULL * below(g, 2), labels[below(g, 3)]}};
        type = random_type(g, WORD_TYPES);
        ir_switch(func, type, below(g, 2), value(w, type, 1), cases, COUNT_OF(cases), labels[2]);
        write_arms(w, labels, 3, depth);
        break;
    }
    case 9:
    case 10:
    case 11:
        ir_branch(func, COND_NE, IR_I32, test(w, 1 + (int)below(g, 2)), ref_immediate(0), below(g, 2), labels[1]);
        write_arms(w, labels, 2, depth);
        break;
    default:
        ir_store(func, type, (Address){g->global, w->observed}, value(w, as_value(type), 3));
        w->observed = (w->observed + (int32_t)ir_type_size(type)) % (BYTES_AT - 16);
    }
}

static void write_statements(Writer *w, int depth) {
    uint32_t value_count = w->g->value_count;
    for (int i = 0; i < 3; i++)
        write_statement(w, depth);
    w->g->value_count = value_count;
}

static void write_dense_function(Generator *g, Signature *signature) {
    Writer w = {g, .func = g->func};
    g->types = ALL_TYPES;
    signature->parameter_count = COUNT_OF(parameter_types);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        IrType type = signature->parameters[i] = parameter_types[i];
        remember(g->values, &g->value_count, (Typed){ir_parameter(g->func, type), as_value(type)});
    }
    for (int i = 0; i < VARIABLE_COUNT; i++)
        ir_store(g->func, IR_I32, ir_at(w.variables[i] = ir_slot(g->func, 4, 4)), number(&w, IR_I32));
    write_statements(&w, 3);
    ir_return(g->func, IR_VOID, NO_REF, IR_VOID, NO_REF);
}

// ---- Trials

typedef struct {
    Workshop shop;
    uint64_t seed;
    bool passes;
} Trial;

static bool behave_alike(Generator *g, const Signature *signature, Func *const funcs[2], Arena scratch) {
    alignas(16) char memory[2][GLOBAL_SIZE] = {0}, block[LARGE_BLOCK_SIZE] = {0};
    Datum arguments[MOST_ARGUMENTS], results[2];
    Writer w = {.g = g};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        IrType type = signature->parameters[i];
        Int128 integer = (Int128)((Uint128)edge_number(&w) << 64 ^ (Uint128)edge_number(&w));
        arguments[i] = type == IR_VOID          ? (Datum){(intptr_t)block}
                       : ir_type_is_float(type) ? FLOAT_OF(type, (int64_t)integer)
                                                : (Datum){integer};
    }
    for (int i = 0; i < BYTE_COUNT; i++)
        memory[0][BYTES_AT + i] = memory[1][BYTES_AT + i] = (char)below(g, 256);
    for (int i = 0; i < 2; i++)
        evaluate(&(World){NULL, memory[i]}, funcs[i], arguments, results, scratch);
    return !memcmp(memory[0], memory[1], GLOBAL_SIZE);
}

static void run_trial(void *context) {
    static const Pass passes[] = {PASS_PROMOTE,    PASS_SIMPLIFY,      PASS_SPLIT_WIDE, PASS_PROPAGATE,
                                  PASS_JOIN_BYTES, PASS_SIMPLIFY_LAST, PASS_DEAD_CODE};
    Trial *trial = context;
    Workshop *shop = &trial->shop;
    Arena graphs = arena_new(&shop->pool), scratch = arena_new(&shop->pool);
    Func *funcs[] = {ir_func_new(&shop->pool), ir_func_new(&shop->pool)};
    SymbolId symbol = object_named_symbol(shop->object, STR("f"));
    Generator g = {.state = trial->seed,
                   .func = funcs[0],
                   .global = ir_symbol(object_named_symbol(shop->object, STR("global")), true)};
    ir_begin(g.func, &(FuncHeader){.symbol = symbol, .is_optimized = true});
    choose_types(&g);
    Signature signature = random_signature(&g, symbol);
    if (trial->seed % 2)
        write_dense_function(&g, &signature);
    else
        generate_body(&g, &signature);

    Graph *graph = graph_read(&graphs, funcs[0], scratch);
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        opt_run(passes[i], graph, &(Program){.options.level = OPT_SPEED}, scratch);
    graph_write(graph, funcs[1], scratch);
    trial->passes = true;
    for (int i = 0; i < INPUT_COUNT; i++)
        trial->passes &= behave_alike(&g, &signature, funcs, scratch);

    Bytes text = {0};
    for (int i = 0; i < 2 && !trial->passes; i++)
        ir_print(funcs[i], shop->object, &shop->arena, &text);
    printf("%.*s", STR_ARGS(bytes_text(&text)));
}

int main(int count, char **arguments) {
    uint64_t first = count == 3 ? strtoull(arguments[1], NULL, 10) : 1;
    uint64_t last = count == 3 ? strtoull(arguments[2], NULL, 10) : USUAL_SEED_COUNT;
    for (uint64_t seed = first; seed <= last; seed++) {
        Trial trial = {.seed = seed};
        open_workshop(&trial.shop);
        work_in(&trial.shop, run_trial, &trial);
        close_workshop(&trial.shop);
        if (!trial.passes) {
            fprintf(stderr, "seed %llu: the two functions differ\n", (unsigned long long)seed);
            return 1;
        }
    }
    return 0;
}
