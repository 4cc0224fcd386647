// Arithmetic on values that may hold symbols. What cannot be done yet becomes a formula, and is tried again later.
#include "as/scan.h"
#include "as/symbols.h"

// While text is read, only filling of a known size may lie between.
static bool fixed_distance(Spot to, Spot from, int64_t *distance) {
    enum { MOST_FRAGMENTS = 64 };
    uint32_t low = MIN(to.fragment, from.fragment), high = MAX(to.fragment, from.fragment);
    if (to.stream != from.stream || high - low > MOST_FRAGMENTS)
        return false;
    int64_t filled = 0;
    for (const Fragment *fragment = to.stream->fragments.items + high; high > low; high--, fragment--) {
        if (fragment->kind != FRAGMENT_FILL || !is_constant(fragment->value))
            return false;
        filled += fragment->value.addend * (fragment->has_nops ? 1 : fragment->unit);
    }
    *distance = (int64_t)to.offset - from.offset + (to.fragment > from.fragment ? filled : -filled);
    return true;
}

static ALWAYS_INLINE bool find_distance(Assembler *as, const Symbol *to, const Symbol *from, int64_t *distance) {
    *distance = 0;
    if (to == from)
        return true;
    if (as->phase == PHASE_READING)
        return to->kind == IS_LABEL && from->kind == IS_LABEL && fixed_distance(to->spot, from->spot, distance);
    if (!has_address(to) || !has_address(from) || symbol_section(to) != symbol_section(from))
        return false;
    as->read_moving_address |= !symbol_section(to)->is_settled;
    *distance = (int64_t)(symbol_address(to) - symbol_address(from));
    return true;
}

static ALWAYS_INLINE void cancel(Assembler *as, Symbol **plus, Symbol **minus, int64_t *addend) {
    int64_t distance;
    if (*plus && *minus && find_distance(as, *plus, *minus, &distance)) {
        *plus = *minus = NULL;
        *addend = (int64_t)((uint64_t)*addend + (uint64_t)distance);
    }
}

static Value negated(Value value) {
    return (Value){value.minus, value.plus, (int64_t)(0 - (uint64_t)value.addend)};
}

static ALWAYS_INLINE bool add(Assembler *as, Value left, Value right, Value *sum) {
    int64_t addend = (int64_t)((uint64_t)left.addend + (uint64_t)right.addend);
    cancel(as, &left.plus, &right.minus, &addend);
    cancel(as, &right.plus, &left.minus, &addend);
    *sum = (Value){left.plus ? left.plus : right.plus, left.minus ? left.minus : right.minus, addend};
    return !(left.plus && right.plus) && !(left.minus && right.minus);
}

// As in GNU as, a true comparison is -1, and a shift to the right brings in zeros.
static int64_t calculate(Operator op, int64_t a, int64_t b) {
    switch (op) {
    case OP_MULTIPLY: return (int64_t)((uint64_t)a * (uint64_t)b);
    case OP_DIVIDE: return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    case OP_REMAINDER: return b == -1 ? 0 : a % b;
    case OP_SHIFT_LEFT: return (uint64_t)b < 64 ? (int64_t)((uint64_t)a << b) : 0;
    case OP_SHIFT_RIGHT: return (uint64_t)b < 64 ? (int64_t)((uint64_t)a >> b) : 0;
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_OR_NOT: return a | ~b;
    case OP_BOTH: return a && b;
    case OP_EITHER: return a || b;
    case OP_EQUAL: return -(a == b);
    case OP_UNEQUAL: return -(a != b);
    case OP_LESS: return -(a < b);
    case OP_AT_MOST: return -(a <= b);
    case OP_GREATER: return -(a > b);
    case OP_AT_LEAST: return -(a >= b);
    default: UNREACHABLE();
    }
}

static bool divides_by_zero(Operator op, Value right) {
    return (op == OP_DIVIDE || op == OP_REMAINDER) && is_constant(right) && !right.addend;
}

static bool combine(Assembler *as, Operator op, Value left, Value right, Value *result) {
    if (op <= OP_SUBTRACT)
        return add(as, left, op == OP_SUBTRACT ? negated(right) : right, result);
    if (op >= OP_EQUAL && !(is_constant(left) && is_constant(right))) {
        if (!add(as, left, negated(right), &left))
            return false;
        right = (Value){0};
    }
    if (op == OP_MULTIPLY && is_constant(right) && right.addend == 1) {
        *result = left;
        return true;
    }
    if (!is_constant(left) || !is_constant(right) || divides_by_zero(op, right))
        return false;
    *result = (Value){.addend = calculate(op, left.addend, right.addend)};
    return true;
}

static Value settle(Assembler *as, Value value);

static COLD Value reject(Assembler *as, Symbol *symbol, const char *problem) {
    if (as->phase != PHASE_FINAL)
        return (Value){.plus = symbol};
    as_report(as, symbol->formula->loc, "%s", problem);
    symbol->kind = IS_CONSTANT;
    symbol->constant = 0;
    return (Value){0};
}

static Value evaluate(Assembler *as, Symbol *symbol) {
    SymbolFormula *formula = symbol->formula;
    if (!as->effort--) {
        as->effort = 0;
        return (Value){.plus = symbol};
    }
    if (formula->is_visited)
        return reject(as, symbol, "this value depends on itself");
    if (as->depth >= MAX_EXPRESSION_DEPTH)
        return reject(as, symbol, "this value depends on a chain of more than 2,000 others");
    as->depth++;
    formula->is_visited = true;
    Value left = settle(as, formula->left), right = settle(as, formula->right), result;
    formula->is_visited = false;
    as->depth--;
    if (symbol->kind != IS_FORMULA)
        return (Value){0};
    if (combine(as, formula->op, left, right, &result))
        return result;
    if (as->phase != PHASE_FINAL)
        return (Value){.plus = symbol};
    return reject(as, symbol,
                  divides_by_zero(formula->op, right)
                      ? "division by zero"
                      : arena_concat(&as->arena, "this operation needs numbers, but ",
                                     as_explain_unknown(as, is_constant(left) ? right : left)));
}

static NOINLINE Value result_of(Assembler *as, Symbol *symbol) {
    SymbolFormula *formula = symbol->formula;
    as->read_moving_address = true; // a result from the cache may have
    if (formula->epoch != as->epoch) {
        formula->result = evaluate(as, symbol);
        formula->epoch = as->epoch;
    }
    // In the end, a name for a place is a label in its own right, with its own binding.
    Value result = formula->result;
    if (as->phase != PHASE_FINAL || !symbol->name.length || symbol->is_weak_reference || !result.plus || result.minus ||
        !has_address(result.plus))
        return result;
    symbol->placed.address = symbol_address(result.plus) + (uint64_t)result.addend;
    symbol->placed.section = symbol_section(result.plus);
    symbol->kind = IS_PLACED;
    return (Value){.plus = symbol};
}

static ALWAYS_INLINE Value expand(Assembler *as, Symbol *symbol) {
    if (symbol && symbol->kind == IS_CONSTANT)
        return (Value){.addend = symbol->constant};
    return symbol && symbol->kind == IS_FORMULA ? result_of(as, symbol) : (Value){.plus = symbol};
}

static Value settle(Assembler *as, Value value) {
    Value plus = expand(as, value.plus), result;
    plus.addend = (int64_t)((uint64_t)plus.addend + (uint64_t)value.addend);
    if (!value.minus)
        return plus;
    return add(as, plus, negated(expand(as, value.minus)), &result) ? result : value;
}

static Value settle_within(Assembler *as, Value value, uint64_t effort) {
    as->epoch += as->phase == PHASE_READING;
    as->effort = effort;
    return settle(as, value);
}

Value as_settle(Assembler *as, Value value) {
    return settle_within(as, value, UINT64_MAX);
}

Value as_try_to_settle(Assembler *as, Value value) {
    enum { MOST_FORMULAS = 16 };
    return settle_within(as, value, MOST_FORMULAS);
}

Value as_apply(Assembler *as, Operator op, Value left, Value right, SrcLoc loc) {
    Value result;
    if (combine(as, op, left, right, &result))
        return result;
    if (combine(as, op, as_try_to_settle(as, left), as_try_to_settle(as, right), &result) && is_constant(result))
        return result;
    if (divides_by_zero(op, right)) {
        as_report(as, loc, "division by zero");
        return (Value){0};
    }
    Symbol *symbol = as_nameless_symbol(as);
    symbol->kind = IS_FORMULA;
    symbol->formula = arena_copy(&as->arena, &(SymbolFormula){.left = left, .right = right, .loc = loc, .op = op},
                                 sizeof(SymbolFormula));
    return (Value){.plus = symbol};
}

static const char *describe_symbol(Assembler *as, const Symbol *symbol) {
    return symbol->name.length ? arena_format(&as->arena, "'%.*s'", STR_ARGS(symbol_name(symbol))) : "a place";
}

const char *as_explain_unknown(Assembler *as, Value value) {
    Arena *arena = &as->arena;
    Symbol *symbols[] = {value.plus, value.minus};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (symbols[i] && symbols[i]->kind == IS_FORMULA)
            return "a part of it is not known here";
        if (symbols[i] && !has_address(symbols[i]))
            return arena_format(arena, "%s is not defined%s", describe_symbol(as, symbols[i]),
                                as->phase == PHASE_READING ? " before this" : " in this file");
    }
    if (!value.plus || !value.minus)
        return arena_format(arena, "only the linker knows the address of %s",
                            describe_symbol(as, value.plus ? value.plus : value.minus));
    return arena_format(arena,
                        symbol_section(value.plus) != symbol_section(value.minus)
                            ? "%s and %s are in different sections"
                            : "what lies between %s and %s has no size yet",
                        describe_symbol(as, value.plus), describe_symbol(as, value.minus));
}
