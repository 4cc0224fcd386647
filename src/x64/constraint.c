#include "x64/constraint.h"

#include <ctype.h>

#include "x64/instructions.h"

// ---- Registers

#define GENERAL_REGISTERS (INTEGER_REGISTERS & ~(REGISTER_BIT(RSP) | REGISTER_BIT(RBP)))
#define PAIR_STARTS                                                                                     \
    (REGISTER_BIT(RAX) | REGISTER_BIT(RCX) | REGISTER_BIT(RSI) | REGISTER_BIT(R8) | REGISTER_BIT(R10) | \
     REGISTER_BIT(R12) | REGISTER_BIT(R14))

const char *x64_integer_register_name(Register reg, Width width) {
    return x64_register_texts[KIND_GPR8 + width][reg].name;
}

// gcc's own order of the registers, which numbers also name.
static const uint8_t gcc_order[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};

Register x64_partner_register(Register low) {
    return low == RAX ? RDX : low == RDX ? RCX : low == RCX ? RBX : low == RBX ? RSI : (Register)(low + 1);
}

// Whether `name` is `prefix`, a number below `count`, and `suffix`.
static bool is_numbered(Str name, Str prefix, Str suffix, unsigned count, unsigned *number) {
    size_t around = prefix.length + suffix.length;
    if (name.length <= around || name.length > around + 2 || !str_starts_with(name, prefix) ||
        !str_ends_with(name, suffix))
        return false;
    *number = 0;
    for (size_t i = prefix.length; i < name.length - suffix.length; i++)
        *number = isdigit((unsigned char)name.data[i]) ? 10 * *number + (unsigned)(name.data[i] - '0') : count;
    return *number < count;
}

static Str bare_name(Str name) {
    return name.length && (*name.data == '%' || *name.data == '#') ? (Str){name.data + 1, name.length - 1} : name;
}

NamedRegister x64_register_named(Str name) {
    static const struct {
        char prefix[4], suffix[2];
        uint8_t bank, count;
    } families[] = {{"xmm", "", BANK_VECTOR, 32}, {"ymm", "", BANK_VECTOR, 32}, {"zmm", "", BANK_VECTOR, 32},
                    {"k", "", BANK_MASK, 8},      {"mm", "", BANK_MMX, 8},      {"st(", ")", BANK_X87, 8}};
    name = bare_name(name);
    for (Register reg = RAX; reg <= R15; reg++) {
        bool is_high_byte = reg <= RBX && str_equal(name, (Str){(char[]){"acdb"[reg], 'h'}, 2});
        for (Width width = W8; width <= W64; width++)
            if (is_high_byte || str_equal(name, str_from(x64_integer_register_name(reg, width))))
                return (NamedRegister){BANK_INTEGER, reg};
    }
    unsigned number;
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (is_numbered(name, str_from(families[i].prefix), str_from(families[i].suffix), families[i].count, &number))
            return (NamedRegister){families[i].bank, number};
    if (is_numbered(name, STR(""), STR(""), COUNT_OF(gcc_order), &number))
        return (NamedRegister){BANK_INTEGER, gcc_order[number]};
    return (NamedRegister){str_equal(name, STR("st")) ? BANK_X87 : BANK_NONE, 0};
}

bool x64_is_status_register(Str name) {
    name = bare_name(name);
    return !name.length || str_equal(name, STR("cc")) || str_equal(name, STR("flags")) || str_equal(name, STR("fpsr"));
}

// ---- One alternative of one constraint

typedef struct {
    uint32_t registers[ASM_BANK_COUNT];
    bool memory, is_early;
    bool has_constant_letter, takes_constant, takes_any_symbol;
    int tie, condition; // or -1
    unsigned cost;
} Allowed;

// As the machine numbers them, or -1.
static int condition_named(Str name) {
    static const struct {
        char name[3];
        uint8_t code;
    } conditions[] = {{"o", 0}, {"b", 2}, {"c", 2},  {"ae", 3}, {"e", 4},   {"z", 4},   {"be", 6},
                      {"a", 7}, {"s", 8}, {"p", 10}, {"l", 12}, {"ge", 13}, {"le", 14}, {"g", 15}};
    bool is_negated = name.length && *name.data == 'n';
    name = (Str){name.data + is_negated, name.length - is_negated};
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (str_equal(name, str_from(conditions[i].name)))
            return conditions[i].code ^ is_negated;
    return -1;
}

// False if it is no letter for constants.
static bool allow_constant(Allowed *allowed, char letter, const AsmRequest *request) {
    int64_t n = request->number;
    bool is_number = request->constancy == CONSTANT_NUMBER, is_symbol = request->constancy > CONSTANT_NUMBER;
    bool is_integer = is_number && request->contents == HOLDS_INTEGER, fits;
    switch (letter) {
    case 'i': fits = is_number || is_symbol; break;
    case 'n': fits = is_integer; break;
    case 's': fits = is_symbol; break;
    case 'E':
    case 'F': fits = is_number && !is_integer; break;
    case 'G':
    case 'C': fits = false; break; // x87 and SSE constants, which no instruction takes as an operand
    case 'e': fits = is_symbol || (is_integer && n == (int32_t)n); break;
    case 'Z': fits = is_symbol || (is_integer && (n == (uint32_t)n || request->size == 4)); break;
    case 'I': fits = is_integer && n >= 0 && n <= 31; break;
    case 'J': fits = is_integer && n >= 0 && n <= 63; break;
    case 'K': fits = is_integer && n == (int8_t)n; break;
    case 'L': fits = is_integer && (n == UINT8_MAX || n == UINT16_MAX || n == UINT32_MAX); break;
    case 'M': fits = is_integer && n >= 0 && n <= 3; break;
    case 'N': fits = is_integer && n >= 0 && n <= UINT8_MAX; break;
    case 'O': fits = is_integer && n >= 0 && n <= INT8_MAX; break;
    default: return false;
    }
    allowed->has_constant_letter = true;
    allowed->takes_constant |= fits;
    return true;
}

static uint32_t integer_class(char letter) {
    switch (letter) {
    case 'a': return REGISTER_BIT(RAX);
    case 'b': return REGISTER_BIT(RBX);
    case 'c': return REGISTER_BIT(RCX);
    case 'd': return REGISTER_BIT(RDX);
    case 'S': return REGISTER_BIT(RSI);
    case 'D': return REGISTER_BIT(RDI);
    case 'A': return REGISTER_BIT(RAX) | REGISTER_BIT(RDX);
    case 'Q': return REGISTER_BIT(RSP) - 1;
    case 'R': return (REGISTER_BIT(R8) - 1) & GENERAL_REGISTERS;
    case 'U': return GENERAL_REGISTERS & CALLER_SAVED_REGISTERS;
    case 'r':
    case 'q':
    case 'l':
    case 'p':
    case 'g':
    case 'X': return GENERAL_REGISTERS;
    default: return 0;
    }
}

// The second letter of a constraint that starts with Y. False if there is no such constraint.
static bool allow_y_class(Allowed *allowed, char letter) {
    switch (letter) {
    case 'z': allowed->registers[BANK_VECTOR] |= 1; return true;
    case 'k': allowed->registers[BANK_MASK] |= 0xfe; return true;
    case 'd':
    case 'r':
    case 'v':
    case 'w': allowed->registers[BANK_VECTOR] |= 0xffff; return true;
    default: return false;
    }
}

// False if there is no such constraint.
static bool allow(Allowed *allowed, char letter, const AsmRequest *request) {
    uint32_t *registers = allowed->registers;
    registers[BANK_INTEGER] |= integer_class(letter);
    switch (letter) {
    case 'x': registers[BANK_VECTOR] |= 0xffff; return true;
    case 'v': registers[BANK_VECTOR] |= UINT32_MAX; return true;
    case 'k': registers[BANK_MASK] |= 0xff; return true;
    case 'y': registers[BANK_MMX] |= 0xff; return true;
    case 'f': registers[BANK_X87] |= 0xff; return true;
    case 't': registers[BANK_X87] |= 1; return true;
    case 'u': registers[BANK_X87] |= 2; return true;
    case 'm':
    case 'o':
    case 'V': allowed->memory = true; return true;
    case 'X':
        registers[BANK_VECTOR] |= 0xffff;
        allowed->takes_any_symbol = true;
        FALLTHROUGH;
    case 'g': allowed->memory = true; return allow_constant(allowed, 'i', request);
    case 'p':
        allowed->takes_any_symbol |= request->constancy == CONSTANT_NEAR_SYMBOL;
        return allow_constant(allowed, 'i', request);
    case '&': allowed->is_early = true; return true;
    case '?':
    case '^': allowed->cost++; return true;
    case '!':
    case '$': allowed->cost += 100; return true;
    default: return integer_class(letter) || strchr("=+%*<> \t", letter) || allow_constant(allowed, letter, request);
    }
}

// Takes the next alternative off the front of `text`.
static ConstraintProblem read_alternative(Str *text, const AsmRequest *request, Allowed *allowed) {
    *allowed = (Allowed){.tie = -1, .condition = -1};
    const char *at = text->data, *end = at + text->length;
    if (!request->is_output && (at == end || *at == ','))
        allow(allowed, 'X', request);
    for (bool is_comment = false; at < end && *at != ','; at++) {
        is_comment |= *at == '#';
        if (is_comment)
            continue;
        if (!request->is_output && (*at == '=' || *at == '+' || *at == '&' || *at == '@'))
            return CONSTRAINT_ONLY_FOR_OUTPUTS;
        if (isdigit((unsigned char)*at)) {
            bool continues = at > text->data && isdigit((unsigned char)at[-1]);
            allowed->tie = MIN((continues ? 10 * allowed->tie : 0) + *at - '0', ASM_MOST_OPERANDS);
        } else if (*at == '@') {
            bool is_flag = *text->data == '=' && str_starts_with((Str){at, (size_t)(end - at)}, STR("@cc"));
            allowed->condition = is_flag ? condition_named((Str){at + 3, (size_t)(end - at - 3)}) : -1;
            if (allowed->condition < 0)
                return CONSTRAINT_UNKNOWN;
            at = end - 1;
        } else if (*at == 'Y' ? ++at == end || !allow_y_class(allowed, *at) : !allow(allowed, *at, request)) {
            return CONSTRAINT_UNKNOWN;
        }
    }
    at += at < end;
    *text = (Str){at, (size_t)(end - at)};
    return CONSTRAINT_OK;
}

bool x64_constraint_is_only_memory(Str constraint) {
    bool has_memory = false;
    for (size_t i = 0; i < constraint.length; i++) {
        char letter = constraint.data[i];
        if (letter == 'm' || letter == 'o' || letter == 'V')
            has_memory = true;
        else if (isalnum((unsigned char)letter) && !allow_constant(&(Allowed){0}, letter, &(AsmRequest){0}))
            return false;
    }
    return has_memory;
}

// ---- Choosing

// The most bytes that an operand in the bank may have.
static uint64_t capacity_of(Bank bank, const AsmRequest *request, FeatureSet features) {
    switch (bank) {
    case BANK_INTEGER: return 16;
    case BANK_VECTOR: return request->contents == HOLDS_X87_FLOAT ? 0 : features_vector_size(features);
    case BANK_MASK: return features_have(features, FEATURE_AVX512BW) ? 8 : 2 * features_have(features, FEATURE_AVX512F);
    case BANK_MMX: return 8;
    default: return request->contents == HOLDS_X87_FLOAT ? 16 : request->contents == HOLDS_SSE_FLOAT ? 8 : 0;
    }
}

static uint32_t usable_registers(Bank bank, uint32_t allowed, const AsmRequest *request, FeatureSet features) {
    if (!is_power_of_two(request->size) || request->size > capacity_of(bank, request, features))
        return 0;
    // No constraint stands for the stack and frame pointers, but a variable that is one of them meets "r".
    if (bank == BANK_INTEGER && allowed == GENERAL_REGISTERS && request->home.bank == BANK_INTEGER)
        allowed = INTEGER_REGISTERS;
    if (request->home.bank == bank && allowed >> request->home.number & 1)
        allowed = 1U << request->home.number;
    else if (bank == BANK_VECTOR && request->size < 64 && !features_have(features, FEATURE_AVX512VL))
        allowed &= 0xffff;
    if (bank == BANK_INTEGER && request->size == 16)
        allowed &=
            is_power_of_two(allowed) ? GENERAL_REGISTERS & ~(REGISTER_BIT(RDI) | REGISTER_BIT(R15)) : PAIR_STARTS;
    return bank == BANK_X87 && request->is_output && allowed > 2 ? 0 : allowed;
}

static bool is_at_home_in(Bank bank, Contents contents) {
    return bank == (contents == HOLDS_X87_FLOAT                               ? BANK_X87
                    : contents == HOLDS_VECTOR || contents == HOLDS_SSE_FLOAT ? BANK_VECTOR
                                                                              : BANK_INTEGER);
}

// BANK_NONE if none will do.
static Bank choose_bank(const Allowed *allowed, const AsmRequest *request, FeatureSet features, AsmRule *rule) {
    Bank chosen = BANK_NONE;
    for (Bank bank = 0; bank < BANK_NONE; bank++) {
        uint32_t usable =
            allowed->registers[bank] ? usable_registers(bank, allowed->registers[bank], request, features) : 0;
        bool is_better =
            bank == request->home.bank || (chosen != request->home.bank && is_at_home_in(bank, request->contents));
        if (usable && (chosen == BANK_NONE || is_better)) {
            rule->bank = chosen = bank;
            rule->registers = usable;
        }
    }
    return chosen;
}

static ConstraintProblem why_impossible(const Allowed *allowed, const AsmRequest *request, FeatureSet features) {
    AsmRule unused;
    if (choose_bank(allowed, request, features | FEATURE_BIT(AVX512F) | FEATURE_BIT(AVX512BW), &unused) != BANK_NONE)
        return CONSTRAINT_NEEDS_FEATURE;
    if (!allowed->has_constant_letter || request->is_output)
        return CONSTRAINT_IMPOSSIBLE;
    return request->constancy ? CONSTRAINT_OUT_OF_RANGE : CONSTRAINT_NEEDS_CONSTANT;
}

// Few instructions take 64 bits, and a symbol as an immediate does not link into a position-independent program.
static bool is_better_as_immediate(const Allowed *allowed, const AsmRequest *request) {
    if (request->constancy != CONSTANT_NUMBER)
        return allowed->takes_any_symbol;
    return request->contents == HOLDS_INTEGER && request->number == (int32_t)request->number;
}

// Fills in the kind and what goes with it, and adds to `allowed->cost`.
static ConstraintProblem choose_kind(Allowed *allowed, const AsmRequest *request, FeatureSet features, AsmRule *rule) {
    if (allowed->condition >= 0) {
        *rule = (AsmRule){ASM_CONDITION, rule->flags, BANK_INTEGER, 4, GENERAL_REGISTERS, allowed->condition};
        return request->contents == HOLDS_INTEGER ? CONSTRAINT_OK : CONSTRAINT_IMPOSSIBLE;
    }
    Bank bank = choose_bank(allowed, request, features, rule);
    bool has_register = bank != BANK_NONE || allowed->tie >= 0;
    bool is_away = bank != BANK_NONE && bank != request->home.bank && !is_at_home_in(bank, request->contents);
    if (allowed->takes_constant && !request->is_output && (!has_register || is_better_as_immediate(allowed, request))) {
        rule->kind = ASM_IMMEDIATE;
        rule->number = request->number;
    } else if (bank != BANK_NONE) {
        rule->kind = ASM_REGISTER;
        rule->flags |= allowed->memory && bank != request->home.bank ? ASM_OR_MEMORY : 0;
        allowed->cost += is_away ? 3 : 1;
    } else if (allowed->tie >= 0) {
        rule->kind = ASM_TIED;
        rule->number = allowed->tie;
        allowed->cost++;
    } else if (allowed->memory && (request->is_addressable || !request->is_output)) {
        rule->kind = ASM_MEMORY;
        allowed->cost += 2;
    } else {
        return why_impossible(allowed, request, features);
    }
    return CONSTRAINT_OK;
}

static bool has_tied_input(const AsmRule *rules, uint32_t count, int64_t output) {
    for (uint32_t i = 0; i < count; i++)
        if (rules[i].kind == ASM_TIED && rules[i].number == output)
            return true;
    return false;
}

// Input `index` has asked for the place of an output.
static ConstraintProblem tie(const AsmRequest *requests, uint32_t index, FeatureSet features, AsmRule *rules) {
    AsmRule *input = &rules[index];
    if (requests[index].is_output || input->number >= index || !requests[input->number].is_output)
        return CONSTRAINT_BAD_TIE;
    AsmRule *output = &rules[input->number];
    if (output->kind == ASM_MEMORY) {
        *input = (AsmRule){ASM_MEMORY, input->flags, .size = input->size};
        return CONSTRAINT_OK;
    }
    if (output->kind != ASM_REGISTER || output->flags & ASM_READ || has_tied_input(rules, index, input->number) ||
        !is_power_of_two(input->size) || input->size > capacity_of(output->bank, &requests[index], features) ||
        (output->bank == BANK_INTEGER && input->size == 16 && output->size != 16))
        return CONSTRAINT_IMPOSSIBLE;
    output->flags &= (uint8_t)~ASM_OR_MEMORY;
    input->bank = output->bank;
    return CONSTRAINT_OK;
}

static uint8_t flags_of(const AsmRequest *request, const Allowed *allowed) {
    bool is_read = !request->is_output || memchr(request->constraint.data, '+', request->constraint.length);
    bool is_float = request->contents == HOLDS_SSE_FLOAT || request->contents == HOLDS_X87_FLOAT;
    return (is_read ? ASM_READ : 0) | (request->is_output ? ASM_WRITTEN : 0) | (allowed->is_early ? ASM_EARLY : 0) |
           (is_float ? ASM_FLOAT : 0);
}

// Takes the next alternative off each of `texts`.
static ConstraintFault try_alternative(const AsmRequest *requests, uint32_t count, FeatureSet features, Str *texts,
                                       AsmRule *rules, unsigned *cost) {
    ConstraintFault fault = {0}, gap = {0};
    bool writes_x87_top = false;
    for (uint32_t i = 0; i < count; i++) {
        const AsmRequest *request = &requests[i];
        Allowed allowed;
        ConstraintProblem problem = read_alternative(&texts[i], request, &allowed);
        if (problem)
            return (ConstraintFault){problem, i};
        rules[i] =
            (AsmRule){.flags = flags_of(request, &allowed), .size = request->size > 64 ? 0 : (uint8_t)request->size};
        problem = choose_kind(&allowed, request, features, &rules[i]);
        if (!problem && rules[i].kind == ASM_TIED)
            problem = tie(requests, i, features, rules);
        if (problem && !fault.problem)
            fault = (ConstraintFault){problem, i};
        *cost += allowed.cost;
        if (request->is_output && rules[i].kind == ASM_REGISTER && rules[i].bank == BANK_X87) {
            writes_x87_top |= rules[i].registers == 1;
            gap = (ConstraintFault){CONSTRAINT_X87_GAP, i};
        }
    }
    return fault.problem || writes_x87_top ? fault : gap;
}

static uint32_t count_alternatives(Str constraint) {
    uint32_t count = 1;
    for (size_t i = 0; i < constraint.length; i++)
        count += constraint.data[i] == ',';
    return count;
}

ConstraintFault x64_choose_constraints(const AsmRequest *requests, uint32_t count, FeatureSet features,
                                       AsmRule *rules) {
    Str texts[ASM_MOST_OPERANDS];
    uint32_t alternatives = count ? count_alternatives(requests[0].constraint) : 1;
    for (uint32_t i = 0; i < count; i++) {
        Str text = texts[i] = requests[i].constraint;
        if (requests[i].is_output && !memchr(text.data, '=', text.length) && !memchr(text.data, '+', text.length))
            return (ConstraintFault){CONSTRAINT_LACKS_EQUALS, i};
        if (count_alternatives(text) != alternatives)
            return (ConstraintFault){CONSTRAINT_UNEVEN_ALTERNATIVES, i};
    }
    unsigned least = 0;
    ConstraintFault best = try_alternative(requests, count, features, texts, rules, &least);
    for (uint32_t i = 1; i < alternatives && (!best.problem || best.problem >= CONSTRAINT_NEEDS_CONSTANT); i++) {
        AsmRule others[ASM_MOST_OPERANDS];
        unsigned cost = 0;
        ConstraintFault fault = try_alternative(requests, count, features, texts, others, &cost);
        if (fault.problem && fault.problem < CONSTRAINT_NEEDS_CONSTANT)
            return fault;
        if (!fault.problem && (best.problem || cost < least)) {
            memcpy(rules, others, count * sizeof *rules);
            best = fault;
            least = cost;
        }
    }
    return best;
}
