#include "c/parse/vector_x64.h"

typedef enum { BYTES, WORDS, DWORDS, QWORDS, SINGLES, DOUBLES, LANE_COUNT } Lane;

// An operation that is under way.
typedef struct {
    Parser *p;
    Type *type; // of each step: the lanes that an instruction sees are its own affair
    SrcLoc loc;
    FeatureSet features;
    Lane lane;
    Expr *setup;
} Job;

static bool has(const Job *job, Feature feature) {
    return features_have(job->features, feature);
}

static bool is_float(Lane lane) {
    return lane == SINGLES || lane == DOUBLES;
}

// False if no register holds such a vector, or no instruction works on its lanes there.
static bool begin(Job *job, Parser *p, Type *type, SrcLoc loc) {
    if (!p->function || !type_is(type, IS_VECTOR_VALUE) || type->base->size > 8 || type_is(type->base, IS_BIT_PRECISE))
        return false;
    Lane lane = type_is(type->base, IS_FLOAT) ? (type->base->size == 4 ? SINGLES : DOUBLES)
                                              : (Lane)__builtin_ctzll(type->base->size);
    *job = (Job){p, type->plain, loc, p->function->body->features, lane, NULL};
    if (type_is(type->base, IS_FLOAT) && type->base->size < 4)
        return false;
    switch (type->size) {
    case 8: return has(job, FEATURE_SSE2) && !is_float(lane); // the unused lanes could raise exceptions
    case 16: return has(job, FEATURE_SSE2);
    case 32: return has(job, is_float(lane) ? FEATURE_AVX : FEATURE_AVX2);
    default: return has(job, lane < DWORDS ? FEATURE_AVX512BW : FEATURE_AVX512F);
    }
}

bool vector_halves_fit(const Parser *p, const Type *type) {
    return p->function && type->size > 16 && type->base->size <= 8;
}

// Gives `value` the type `result`.
static Expr *finish(const Job *job, Expr *value, Type *result) {
    return value ? expr_after(job->p, job->setup, expr_reinterpret(job->p, value, result)) : NULL;
}

// ---- Instructions

static Expr *run(const Job *job, const char *text, AsmOperand *operands, uint32_t input_count) {
    Expr *result = expr_temporary(job->p, job->type, job->loc);
    operands[0] = (AsmOperand){STR("=x"), .value = result};
    Asm parts = {str_from(text), operands, 1, input_count, .is_volatile = false};
    return expr_after(job->p, expr_asm(job->p, &parts, job->loc), result);
}

static const char *spelt(const Job *job, const char *mnemonic, const char *operands) {
    Arena *arena = &job->p->unit->arena;
    return arena_concat(arena, has(job, FEATURE_AVX) ? arena_concat(arena, "v", mnemonic) : mnemonic, operands);
}

// `mnemonic` may end in an immediate and a comma.
static Expr *with_one(const Job *job, const char *mnemonic, Expr *value) {
    return run(job, spelt(job, mnemonic, " %1, %0"), (AsmOperand[]){{.value = NULL}, {STR("x"), .value = value}}, 1);
}

static Expr *with_two(const Job *job, const char *mnemonic, Expr *left, Expr *right) {
    bool is_vex = has(job, FEATURE_AVX);
    AsmOperand operands[] = {{.value = NULL},
                             {is_vex ? STR("x") : STR("0"), .value = left},
                             {expr_is_constant(right) ? STR("n") : STR("x"), .value = right}};
    return run(job, spelt(job, mnemonic, is_vex ? " %2, %1, %0" : " %2, %0"), operands, 2);
}

static Expr *shared(Job *job, Expr *value) {
    return expr_share(job->p, value, &job->setup);
}

static Expr *shifted(const Job *job, const char *mnemonic, Expr *value, int count) {
    return with_two(job, mnemonic, value, expr_int(job->p, count, job->loc));
}

// ---- The same in each lane

static Expr *repeated_bits(const Job *job, Uint128 bits, uint64_t size) {
    Expr *literal = expr_empty_literal(job->p, job->type, job->loc);
    for (uint64_t done = 0; done < job->type->size; done += size)
        bytes_append(&job->p->trees, &literal->initializer->image, &bits, size);
    return literal;
}

static Expr *sign_bits(const Job *job) {
    return repeated_bits(job, (Uint128)1 << (8 * job->type->base->size - 1), job->type->base->size);
}

static Expr *as_vector(const Job *job, Expr *value) {
    Parser *p = job->p;
    Type *lane = job->type->base;
    if (type_is(value->type, IS_VECTOR))
        return value;
    value = expr_convert(p, value, lane);
    if (expr_is_constant(value))
        return repeated_bits(job, value->bits, lane->size);
    if (lane->size < 4) {
        value = expr_convert(p, value, type_integer_of_size(p->types, lane->size, false));
        Expr *copies = expr_constant(p, basic(p, TYPE_UINT), lane->size == 1 ? 0x01010101 : 0x00010001, job->loc);
        value = expr_binary(p, OP_MULTIPLY, value, copies, job->loc);
    }
    bool is_wide = lane->size == 8;
    const char *text = has(job, FEATURE_AVX2) ? (is_wide ? "vpbroadcastq %x0, %0" : "vpbroadcastd %x0, %0")
                       : is_wide              ? "%vpshufd $0x44, %x0, %x0"
                                              : "%vpshufd $0, %x0, %x0";
    if (job->type->size == 32 && !has(job, FEATURE_AVX2))
        text = arena_concat(&p->unit->arena, text, "; vinsertf128 $1, %x0, %0, %0");
    if (!is_float(job->lane))
        text = arena_concat(&p->unit->arena, is_wide ? "%vmovq %1, %x0; " : "%vmovd %1, %x0; ", text);
    return run(job, text, (AsmOperand[]){{.value = NULL}, {is_float(job->lane) ? STR("0") : STR("r"), .value = value}},
               1);
}

// ---- Operators

static Expr *bitwise(const Job *job, Operator op, Expr *left, Expr *right) {
    static const char names[][3][8] = {[OP_AND] = {"pand", "andps", "pandq"},
                                       [OP_OR] = {"por", "orps", "porq"},
                                       [OP_XOR] = {"pxor", "xorps", "pxorq"}};
    return with_two(job, names[op][job->type->size == 64 ? 2 : is_float(job->lane)], left, right);
}

static Expr *complement(const Job *job, Expr *value) {
    return bitwise(job, OP_XOR, value, repeated_bits(job, UINT8_MAX, 1));
}

// The even lanes and the odd ones are multiplied apart, as the low halves of lanes that are twice as wide.
static Expr *multiply_in_pairs(Job *job, Expr *left, Expr *right) {
    bool is_bytes = job->lane == BYTES;
    const char *multiply = is_bytes ? "pmullw" : "pmuludq", *up = is_bytes ? "psllw" : "psllq",
               *down = is_bytes ? "psrlw" : "psrlq";
    int width = is_bytes ? 8 : 32;
    left = shared(job, left);
    right = shared(job, right);
    Expr *even = shifted(job, down, shifted(job, up, with_two(job, multiply, left, right), width), width);
    Expr *odd = with_two(job, multiply, shifted(job, down, left, width), shifted(job, down, right, width));
    return bitwise(job, OP_OR, even, shifted(job, up, odd, width));
}

static Expr *multiply_in_halves(Job *job, Expr *left, Expr *right) {
    left = shared(job, left);
    right = shared(job, right);
    Expr *across = with_two(job, "paddq", with_two(job, "pmuludq", shifted(job, "psrlq", left, 32), right),
                            with_two(job, "pmuludq", shifted(job, "psrlq", right, 32), left));
    return with_two(job, "paddq", shifted(job, "psllq", across, 32), with_two(job, "pmuludq", left, right));
}

static Expr *arithmetic(Job *job, Operator op, Expr *left, Expr *right) {
    static const char names[][LANE_COUNT][8] = {[OP_ADD] = {"paddb", "paddw", "paddd", "paddq", "addps", "addpd"},
                                                [OP_SUBTRACT] = {"psubb", "psubw", "psubd", "psubq", "subps", "subpd"},
                                                [OP_MULTIPLY] = {"", "pmullw", "pmulld", "", "mulps", "mulpd"},
                                                [OP_DIVIDE] = {[SINGLES] = "divps", "divpd"}};
    if (op == OP_DIVIDE && !is_float(job->lane))
        return NULL;
    left = as_vector(job, left);
    right = as_vector(job, right);
    if (op == OP_MULTIPLY && job->lane == QWORDS)
        return multiply_in_halves(job, left, right);
    if (op == OP_MULTIPLY && (job->lane == BYTES || (job->lane == DWORDS && !has(job, FEATURE_SSE4_1))))
        return multiply_in_pairs(job, left, right);
    return with_two(job, names[op][job->lane], left, right);
}

static Expr *shift(const Job *job, Operator op, Expr *left, Expr *right) {
    static const char names[][2][QWORDS + 1][8] = {{{"", "psllw", "pslld", "psllq"}, {"", "", "psllvd", "psllvq"}},
                                                   {{"", "psrlw", "psrld", "psrlq"}, {"", "", "psrlvd", "psrlvq"}},
                                                   {{"", "psraw", "psrad", ""}, {"", "", "psravd", ""}}};
    bool is_each = type_is(right->type, IS_VECTOR);
    const char *name = names[op == OP_SHIFT_LEFT ? 0 : 1 + type_is(job->type->base, IS_SIGNED)][is_each][job->lane];
    if (!*name || (is_each && !has(job, FEATURE_AVX2)))
        return NULL;
    if (is_each)
        return with_two(job, name, as_vector(job, left), right);
    right = expr_convert(job->p, right, basic(job->p, TYPE_UCHAR));
    if (expr_is_constant(right))
        return shifted(job, name, left, (int)right->bits);
    Job count = *job;
    count.type = type_vector_of(job->p->types, basic(job->p, TYPE_INT), 4);
    AsmOperand operands[] = {{.value = NULL}, {STR("r"), .value = right}};
    return with_two(job, name, left, run(&count, "%vmovd %k1, %0", operands, 1));
}

static Expr *compare(Job *job, Operator op, Expr *left, Expr *right) {
    static const char floats[][2][10] = {
        [OP_EQUAL] = {"cmpeqps", "cmpeqpd"},      [OP_NOT_EQUAL] = {"cmpneqps", "cmpneqpd"},
        [OP_LESS] = {"cmpltps", "cmpltpd"},       [OP_GREATER_EQUAL] = {"cmpleps", "cmplepd"},
        [OP_LESS_EQUAL] = {"cmpleps", "cmplepd"}, [OP_GREATER] = {"cmpltps", "cmpltpd"}};
    static const char integers[][QWORDS + 1][8] = {{"pcmpeqb", "pcmpeqw", "pcmpeqd", "pcmpeqq"},
                                                   {"pcmpgtb", "pcmpgtw", "pcmpgtd", "pcmpgtq"}};
    if (job->type->size == 64 || (job->lane == QWORDS && !has(job, FEATURE_SSE4_2)))
        return NULL;
    bool is_order = op != OP_EQUAL && op != OP_NOT_EQUAL;
    bool swaps = op == OP_GREATER_EQUAL || op == (is_float(job->lane) ? OP_GREATER : OP_LESS);
    Expr *first = as_vector(job, swaps ? right : left), *second = as_vector(job, swaps ? left : right);
    if (is_float(job->lane))
        return with_two(job, floats[op][job->lane == DOUBLES], first, second);
    if (is_order && !type_is(job->type->base, IS_SIGNED)) {
        Expr *bias = shared(job, sign_bits(job));
        first = bitwise(job, OP_XOR, first, bias);
        second = bitwise(job, OP_XOR, second, bias);
    }
    Expr *outcome = with_two(job, integers[is_order][job->lane], first, second);
    return op == OP_NOT_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL ? complement(job, outcome) : outcome;
}

Expr *vector_binary_x64(Parser *p, Operator op, Type *type, Type *result, Expr *left, Expr *right, SrcLoc loc) {
    Job job;
    if (!begin(&job, p, type, loc))
        return NULL;
    Expr *value = NULL;
    if (op <= OP_DIVIDE)
        value = arithmetic(&job, op, left, right);
    else if (op >= OP_EQUAL && op <= OP_GREATER)
        value = compare(&job, op, left, right);
    else if (op >= OP_AND && op <= OP_XOR && !is_float(job.lane))
        value = bitwise(&job, op, as_vector(&job, left), as_vector(&job, right));
    else if ((op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && !is_float(job.lane))
        value = shift(&job, op, left, right);
    return finish(&job, value, result);
}

Expr *vector_unary_x64(Parser *p, Operator op, Expr *operand, SrcLoc loc) {
    Job job;
    if (!begin(&job, p, operand->type, loc) || (op == OP_COMPLEMENT && is_float(job.lane)))
        return NULL;
    Expr *value = op == OP_ADD          ? operand
                  : op == OP_COMPLEMENT ? complement(&job, operand)
                  : is_float(job.lane)  ? bitwise(&job, OP_XOR, operand, sign_bits(&job))
                                        : arithmetic(&job, OP_SUBTRACT, expr_int(p, 0, loc), operand);
    return finish(&job, value, job.type);
}

Expr *vector_convert_x64(Parser *p, Expr *value, Type *type, SrcLoc loc) {
    Job job;
    TypeKind from = value->type->base->kind, to = type->base->kind;
    bool to_float = from == TYPE_INT && to == TYPE_FLOAT;
    if ((!to_float && (from != TYPE_FLOAT || to != TYPE_INT)) || !begin(&job, p, to_float ? type : value->type, loc))
        return NULL;
    return finish(&job, with_one(&job, to_float ? "cvtdq2ps" : "cvttps2dq", value), type);
}

// ---- Shuffles

// Two bits for each 32 bits of the result. A wider lane is a pair of them.
static int selector_of(const Job *job, const uint8_t *indices) {
    int selector = 0;
    for (int i = 0; i < 4; i++)
        selector |= (job->type->length == 4 ? indices[i] % 4 : indices[i / 2] % 2 * 2 + i % 2) << 2 * i;
    return selector;
}

// The bytes that come from one of the two vectors, and zeros.
static Expr *bytes_from(const Job *job, Expr *source, bool is_second, const uint8_t *indices) {
    enum { ZERO = 0x80 };
    uint64_t size = job->type->base->size, length = job->type->length;
    Expr *mask = expr_empty_literal(job->p, job->type, job->loc);
    for (uint64_t i = 0; i < job->type->size; i++)
        VEC_PUSH(
            &job->p->trees, &mask->initializer->image,
            (char)((indices[i / size] >= length) == is_second ? indices[i / size] % length * size + i % size : ZERO));
    return with_two(job, "pshufb", source, mask);
}

Expr *vector_pick_x64(Parser *p, Expr *first, Expr *second, const uint8_t *indices, SrcLoc loc) {
    Job job;
    if (!begin(&job, p, first->type, loc) || job.type->size != 16)
        return NULL;
    uint64_t length = job.type->length;
    unsigned from_second = 0, low_half = (1U << length / 2) - 1, high_half = low_half << length / 2;
    for (uint64_t i = 0; i < length; i++)
        from_second |= (unsigned)(indices[i] >= length) << i;
    bool is_by_halves = length <= 4 && (!from_second || from_second == low_half || from_second == high_half);
    if (!is_by_halves && !has(&job, FEATURE_SSSE3))
        return NULL;
    first = shared(&job, first);
    second = second ? shared(&job, second) : first;
    if (is_by_halves) {
        const char *mnemonic = arena_format(&p->trees, "shufps $%d,", selector_of(&job, indices));
        return finish(
            &job,
            with_two(&job, mnemonic, from_second & low_half ? second : first, from_second & high_half ? second : first),
            job.type);
    }
    Expr *value = bytes_from(&job, first, false, indices);
    return finish(&job, from_second ? bitwise(&job, OP_OR, value, bytes_from(&job, second, true, indices)) : value,
                  job.type);
}
