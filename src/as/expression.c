// Expressions, with GNU as's precedence. In an operand in Intel's syntax they also hold brackets, sizes and registers;
// a register counts as 0, and is noted on the side.
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"

typedef enum { RANK_NONE, RANK_EITHER, RANK_BOTH, RANK_COMPARISON, RANK_SUM, RANK_BITS, RANK_PRODUCT } Rank;

typedef struct {
    uint8_t op, rank, length;
} Infix;

static Value parse_above(Assembler *as, Rank rank);
static Value parse_term(Assembler *as);

// ---- Numbers

// 16 or more if it is none.
static unsigned digit_value(char c) {
    static const uint8_t plus_one[256] = {
        ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['a'] = 11, 12, 13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
    };
    return plus_one[(uint8_t)c] - 1u;
}

static unsigned take_radix(const char **at) {
    const char *start = *at;
    bool is_hexadecimal = (start[1] | 0x20) == 'x', is_binary = (start[1] | 0x20) == 'b' && digit_value(start[2]) < 2;
    if (start[0] != '0')
        return 10;
    *at += is_hexadecimal || is_binary ? 2 : 0;
    return is_hexadecimal ? 16 : is_binary ? 2 : 8;
}

// False if it overflows.
static bool take_digits(const char **at, Uint128 *number) {
    unsigned radix = take_radix(at);
    bool overflows = false;
    for (*number = 0; digit_value(**at) < radix; ++*at)
        overflows |=
            __builtin_mul_overflow(*number, radix, number) | __builtin_add_overflow(*number, digit_value(**at), number);
    return !overflows;
}

static NOINLINE Value parse_unusual_number(Assembler *as) {
    Str word = name_at(as->at);
    size_t digit_count = strspn(word.data, "0123456789");
    char after = word.data[digit_count];
    if (digit_count + 1 == word.length && (after == 'b' || after == 'f')) {
        as->at += word.length;
        return (Value){.plus = as_numbered_label(as, (Str){word.data, digit_count}, after == 'f')};
    }
    Uint128 number;
    if (!take_digits(&as->at, &number) || number > UINT64_MAX)
        as_fail(as, word.data, "this number does not fit in 64 bits");
    as->at += strspn(as->at, "uUlL"); // so that constants can be shared with C
    if (char_is(*as->at, CHAR_NAME))
        as_fail(as, word.data, "'%.*s' is not a number", STR_ARGS(word));
    return (Value){.addend = (int64_t)number};
}

static ALWAYS_INLINE Value parse_number(Assembler *as) {
    enum { SAFE_LENGTH = 18 };
    const char *start = as->at, *at = start;
    uint64_t number = 0;
    if (at[0] == '0' && at[1] == 'x') {
        for (at += 2; digit_value(*at) < 16; at++)
            number = number << 4 | digit_value(*at);
    } else if (*at == '0') {
        at++;
    } else {
        for (; char_is(*at, CHAR_DIGIT); at++)
            number = number * 10 + (unsigned)(*at - '0');
    }
    if (UNLIKELY(char_is(*at, CHAR_NAME) || at - start > SAFE_LENGTH))
        return parse_unusual_number(as);
    as->at = at;
    return (Value){.addend = (int64_t)number};
}

bool as_take_wide_literal(Assembler *as, Uint128 *number) {
    const char *start = as->at;
    bool is_negative = as_take(as, '-');
    if (char_is(as_peek(as), CHAR_DIGIT) && take_digits(&as->at, number) && (as_at_end(as) || *as->at == ',')) {
        *number = is_negative ? -*number : *number;
        return true;
    }
    as->at = start;
    return false;
}

// ---- Intel's additions

static unsigned size_of_keyword(Str word) {
    static const struct {
        char name[8];
        uint8_t size;
    } sizes[] = {{"qword", 8},    {"dword", 4},  {"byte", 1},  {"word", 2},   {"xmmword", 16}, {"ymmword", 32},
                 {"zmmword", 64}, {"tbyte", 10}, {"fword", 6}, {"oword", 16}, {"mmword", 8}};
    uint64_t key =
        word.length < sizeof key ? key_of(word).low | (short_name_masks[word.length].low & 0x2020202020202020) : 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (memcmp(&key, sizes[i].name, sizeof key) == 0)
            return sizes[i].size;
    return 0;
}

static Value parse_bracketed(Assembler *as) {
    IntelAddress *address = as->address;
    address->open_brackets++;
    Value value = parse_above(as, RANK_NONE);
    as_expect(as, ']');
    address->open_brackets--;
    address->is_memory = true;
    return value;
}

static Value parse_register_term(Assembler *as, MachineRegister reg, const char *start) {
    IntelAddress *address = as->address;
    if (reg.kind == KIND_SEGMENT && as_take(as, ':')) {
        address->segment_prefix = address->segment_prefix ? address->segment_prefix : x64_segment_prefix(reg);
        address->is_memory = true;
        return parse_term(as);
    }
    if (!address->open_brackets)
        as_fail(as, start, "a register that is part of an address must be in brackets");
    if (address->register_count == COUNT_OF(address->registers))
        as_fail(as, start, "an address can have only two registers");
    address->registers[address->register_count++].reg = reg;
    return (Value){0};
}

// False if the next word is only a symbol's name.
static bool take_intel_term(Assembler *as, Value *value) {
    IntelAddress *address = as->address;
    const char *start = as->at;
    Str word = name_at(start);
    unsigned size = size_of_keyword(word);
    MachineRegister reg = address && !size ? as_take_register(as) : (MachineRegister){0};
    if (reg.kind) {
        *value = parse_register_term(as, reg, start);
        return true;
    }
    as->at = start + word.length;
    if (size) {
        bool is_broadcast = false;
        if (!address || !(as_take_keyword(as, "ptr") || (is_broadcast = as_take_keyword(as, "bcst")))) {
            *value = (Value){.addend = size};
            return true;
        }
        address->size = address->size ? address->size : (uint8_t)size;
        address->is_broadcast |= is_broadcast;
    } else if (word_is(word, "not")) {
        *value = as_apply(as, OP_XOR, parse_term(as), (Value){.addend = -1}, as_loc(as, start));
        return true;
    } else if (address && word_is(word, "offset")) {
        address->is_offset = true;
    } else if (address && (word_is(word, "near") || word_is(word, "far")) && as_take_keyword(as, "ptr")) {
        address->is_far = word_is(word, "far");
    } else if (!address || !(word_is(word, "short") || (word_is(word, "flat") && as_take(as, ':')))) {
        as->at = start;
        return false;
    }
    *value = parse_term(as);
    return true;
}

static Infix intel_infix(Str word) {
    static const struct {
        char name[4];
        uint8_t op, rank;
    } words[] = {
        {"mod", OP_REMAINDER, RANK_PRODUCT},
        {"shl", OP_SHIFT_LEFT, RANK_PRODUCT},
        {"shr", OP_SHIFT_RIGHT, RANK_PRODUCT},
        {"and", OP_AND, RANK_BITS},
        {"or", OP_OR, RANK_BITS},
        {"xor", OP_XOR, RANK_BITS},
        {"eq", OP_EQUAL, RANK_COMPARISON},
        {"ne", OP_UNEQUAL, RANK_COMPARISON},
        {"lt", OP_LESS, RANK_COMPARISON},
        {"le", OP_AT_MOST, RANK_COMPARISON},
        {"gt", OP_GREATER, RANK_COMPARISON},
        {"ge", OP_AT_LEAST, RANK_COMPARISON},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (word_is(word, words[i].name))
            return (Infix){words[i].op, words[i].rank, (uint8_t)word.length};
    return (Infix){0};
}

// The registers from `first` came with the left operand, and those from `middle` with the right.
static void scale_registers(Assembler *as, Operator op, const Value operands[2], unsigned first, unsigned middle,
                            const char *at) {
    IntelAddress *address = as->address;
    bool in_left = middle > first, in_right = address->register_count > middle;
    if ((!in_left && !in_right) || op == OP_ADD || (op == OP_SUBTRACT && !in_right))
        return;
    Value factor = operands[in_left];
    if (op != OP_MULTIPLY || (in_left && in_right) || !is_constant(factor) || factor.addend < 1 || factor.addend > 8)
        as_fail(as, at, "a register in an address can only be added, or multiplied by 1, 2, 4 or 8");
    for (unsigned i = first; i < address->register_count; i++)
        address->registers[i].scale = MIN(MAX(address->registers[i].scale, 1) * factor.addend, INT8_MAX);
}

// ---- Terms

static NOINLINE Value read_again(Assembler *as, Str name) {
    const char *text = as->texts.items[map_get(&as->text_numbers, name)], *statement = as->statement;
    as_push_source(as, (Source){.start = text,
                                .end = text + strlen(text),
                                .loc = as_loc(as, as->at),
                                .is_flat = true,
                                .is_expression = true});
    as->statement = text;
    Value value = parse_above(as, RANK_NONE);
    as_pop_source(as);
    as->statement = statement;
    return value;
}

static ALWAYS_INLINE Value value_of_name(Assembler *as, Str name) {
    if (UNLIKELY(name.length == 1) && (*name.data == '.' || (*name.data == '$' && as->syntax == SYNTAX_INTEL)))
        return (Value){.plus = as_label_at(as, as_spot(as))};
    Symbol *symbol = as_symbol(as, name);
    if (UNLIKELY(symbol->has_text))
        return read_again(as, name);
    if (symbol->kind == IS_CONSTANT)
        return (Value){.addend = symbol->constant};
    if (UNLIKELY(symbol->kind == IS_REGISTER))
        as_fail(as, as->at, "'%.*s' stands for a register, which cannot be part of an expression", STR_ARGS(name));
    symbol->is_used = true;
    return (Value){.plus = symbol};
}

static Value parse_prefixed(Assembler *as) {
    const char *sign = as->at++;
    unsigned register_count = as->address ? as->address->register_count : 0;
    Value operand = parse_term(as);
    if (*sign != '+' && as->address && as->address->register_count != register_count)
        as_fail(as, sign, "a register in an address can only be added");
    SrcLoc loc = as_loc(as, sign);
    switch (*sign) {
    case '-': return as_apply(as, OP_SUBTRACT, (Value){0}, operand, loc);
    case '~': return as_apply(as, OP_XOR, operand, (Value){.addend = -1}, loc);
    case '!': return as_apply(as, OP_AND, as_apply(as, OP_EQUAL, operand, (Value){0}, loc), (Value){.addend = 1}, loc);
    default: return operand;
    }
}

static Value parse_primary(Assembler *as) {
    char first = as_peek(as);
    Value value;
    if (char_is(first, CHAR_DIGIT))
        return parse_number(as);
    if (as->syntax == SYNTAX_INTEL && (starts_name(first) || first == '%') && take_intel_term(as, &value))
        return value;
    if (starts_name(first) || first == '"')
        return value_of_name(as, as_parse_name(as));
    if (first == '-' || first == '~' || first == '!' || first == '+')
        return parse_prefixed(as);
    if (as_take(as, '\''))
        return (Value){.addend = as_parse_character(as)};
    if (first != '(' && first != '[')
        as_fail_expecting(as, "a value");
    as->at++;
    if (first == '[' && as->address)
        return parse_bracketed(as);
    value = parse_above(as, RANK_NONE);
    as_expect(as, first == '(' ? ')' : ']');
    return value;
}

static void parse_modifier(Assembler *as) {
    const char *start = as->at++;
    Str name = as_take_word(as);
    if (*as->modifier)
        as_fail(as, start, "a value can have only one modifier");
    *as->modifier = as_find_modifier(name);
    if (!*as->modifier)
        as_fail(as, start, "there is no kind of relocation called '@%.*s'", STR_ARGS(name));
}

static Value parse_term(Assembler *as) {
    if (++as->depth > MAX_EXPRESSION_DEPTH)
        as_fail(as, as->at, "this expression is nested more than %d deep", MAX_EXPRESSION_DEPTH);
    Value value = parse_primary(as);
    if (as_peek(as) == '@' && as->modifier)
        parse_modifier(as);
    as->depth--;
    return value;
}

// ---- Operators

static Infix peek_infix(Assembler *as) {
    char first = as_peek(as), second = as->at[1];
    switch (first) {
    case '+': return (Infix){OP_ADD, RANK_SUM, 1};
    case '-': return (Infix){OP_SUBTRACT, RANK_SUM, 1};
    case '*': return (Infix){OP_MULTIPLY, RANK_PRODUCT, 1};
    case '/': return (Infix){OP_DIVIDE, RANK_PRODUCT, 1};
    case '%': return (Infix){OP_REMAINDER, RANK_PRODUCT, 1};
    case '^': return (Infix){OP_XOR, RANK_BITS, 1};
    case '&': return second == '&' ? (Infix){OP_BOTH, RANK_BOTH, 2} : (Infix){OP_AND, RANK_BITS, 1};
    case '|': return second == '|' ? (Infix){OP_EITHER, RANK_EITHER, 2} : (Infix){OP_OR, RANK_BITS, 1};
    case '!':
        return second == '=' ? (Infix){OP_UNEQUAL, RANK_COMPARISON, 2}
                             : (Infix){second == '!' ? OP_XOR : OP_OR_NOT, RANK_BITS, 1 + (second == '!')};
    case '=': return second == '=' ? (Infix){OP_EQUAL, RANK_COMPARISON, 2} : (Infix){0};
    case '<':
        if (second == '<')
            return (Infix){OP_SHIFT_LEFT, RANK_PRODUCT, 2};
        return (Infix){second == '='   ? OP_AT_MOST
                       : second == '>' ? OP_UNEQUAL
                                       : OP_LESS,
                       RANK_COMPARISON, 1 + (second == '=' || second == '>')};
    case '>':
        if (second == '>')
            return (Infix){OP_SHIFT_RIGHT, RANK_PRODUCT, 2};
        return (Infix){second == '=' ? OP_AT_LEAST : OP_GREATER, RANK_COMPARISON, 1 + (second == '=')};
    case '[': return as->address ? (Infix){OP_ADD, RANK_SUM, 0} : (Infix){0};
    default: return as->syntax == SYNTAX_INTEL && starts_name(first) ? intel_infix(name_at(as->at)) : (Infix){0};
    }
}

// `first_register` is how many the address had before `left`.
static Value parse_operations(Assembler *as, Value left, Rank rank, unsigned first_register) {
    for (Infix infix; (infix = peek_infix(as)).rank > rank;) {
        const char *at = as->at;
        unsigned middle = as->address ? as->address->register_count : 0;
        as->at += infix.length;
        Value right = parse_above(as, infix.rank);
        if (as->address)
            scale_registers(as, infix.op, (Value[]){left, right}, first_register, middle, at);
        bool joins_symbols = !is_constant(left) && !is_constant(right);
        left = as_apply(as, infix.op, left, right, as_loc(as, at));
        if (as->address && joins_symbols && !is_constant(left))
            as->address->joins_symbols = true;
    }
    return left;
}

static Value parse_above(Assembler *as, Rank rank) {
    unsigned first_register = as->address ? as->address->register_count : 0;
    return parse_operations(as, parse_term(as), rank, first_register);
}

static NOINLINE Value parse_rest(Assembler *as, Value first) {
    if (as_peek(as) == '@' && as->modifier)
        parse_modifier(as);
    Value value = parse_operations(as, first, RANK_NONE, 0);
    if (!value.minus && !(value.plus && value.plus->kind == IS_FORMULA))
        return value;
    Value settled = as_try_to_settle(as, value);
    return is_constant(settled) ? settled : value;
}

// Nearly every expression is one number or one name.
Value as_parse_expression(Assembler *as) {
    char first = as_peek(as);
    Value value;
    if (char_is(first, CHAR_DIGIT)) {
        value = parse_number(as);
    } else if (char_is(first, CHAR_NAME) && (as->syntax == SYNTAX_ATT || first == '.')) {
        value = value_of_name(as, as_take_word(as));
        if (UNLIKELY(value.plus && value.plus->kind == IS_FORMULA))
            return parse_rest(as, value);
    } else if (first == '-' && char_is(as->at[1], CHAR_DIGIT)) {
        as->at++;
        Value magnitude = parse_number(as);
        value = (Value){.minus = magnitude.plus, .addend = (int64_t)(0 - (uint64_t)magnitude.addend)};
    } else {
        return parse_rest(as, parse_term(as));
    }
    return LIKELY(char_is(*as->at, CHAR_ENDS_EXPRESSION)) ? value : parse_rest(as, value);
}

Value as_parse_relocatable(Assembler *as, uint8_t *modifier) {
    *modifier = 0;
    as->modifier = modifier;
    Value value = as_parse_expression(as);
    as->modifier = NULL;
    return value;
}

int64_t as_parse_constant(Assembler *as) {
    const char *start = as_here(as);
    Value value = as_parse_expression(as);
    value = is_constant(value) ? value : as_settle(as, value);
    if (!is_constant(value))
        as_fail(as, start, "this must be a number that is known here, but %s", as_explain_unknown(as, value));
    return value.addend;
}

int64_t as_parse_bounded(Assembler *as, const char *what, int64_t least, int64_t most) {
    const char *start = as_here(as);
    int64_t number = as_parse_constant(as);
    if (number < least || number > most)
        as_fail(as, start, "%s must be from %ld to %ld, not %ld", what, least, most, number);
    return number;
}
