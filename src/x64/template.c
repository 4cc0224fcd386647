#include "x64/template.h"

#include <ctype.h>

#include "base/text.h"
#include "base/words.h"

// No template holds one. The index of a symbol follows it.
enum { SYMBOL_MARK = '\0' };

typedef struct {
    Arena *arena;
    Bytes *out;
    const TemplateArguments *arguments;
} Writer;

static void put(const Writer *w, const char *text) {
    bytes_append(w->arena, w->out, text, strlen(text));
}

static void put_char(const Writer *w, char letter) {
    VEC_PUSH(w->arena, w->out, letter);
}

// Intrinsics make this too busy for printf.
static void put_number(const Writer *w, int64_t number) {
    char room[LONGEST_DECIMAL];
    Str digits = signed_decimal(room, number);
    bytes_append(w->arena, w->out, digits.data, digits.length);
}

void x64_append_goto_label(Arena *arena, Bytes *out, uint32_t serial, uint32_t label) {
    const Writer w = {arena, out, NULL};
    put(&w, ".Lgoto");
    put_number(&w, serial);
    put_char(&w, '_');
    put_number(&w, label);
}

// ---- Operands. Each function gives false if the modifier does not go with the operand.

static void put_constant(const Writer *w, const PlacedOperand *operand, int64_t number) {
    if (operand->symbol.index) {
        put_char(w, SYMBOL_MARK);
        bytes_append(w->arena, w->out, &operand->symbol, sizeof operand->symbol);
        if (number > 0)
            put_char(w, '+');
    }
    if (number || !operand->symbol.index)
        put_number(w, number);
}

static void put_address(const Writer *w, const PlacedOperand *operand, int64_t number, bool is_relative) {
    if (number || !operand->has_base)
        put_constant(w, operand, number);
    if (operand->has_base) {
        put(w, "(%");
        put(w, x64_integer_register_name((Register)operand->reg, W64));
        put_char(w, ')');
    } else if (operand->symbol.index && is_relative) {
        put(w, "(%rip)");
    }
}

static bool put_integer_register(const Writer *w, Register reg, unsigned size, char modifier) {
    static const char widths[] = "bwkq";
    if (modifier == 'h') {
        put_char(w, "acdb"[reg % 4]);
        put_char(w, 'h');
        return reg <= RBX;
    }
    const char *asked = modifier ? strchr(widths, modifier) : NULL;
    put(w, x64_integer_register_name(reg, asked ? (Width)(asked - widths) : MIN((Width)__builtin_ctz(size), W64)));
    return modifier != 'x' && modifier != 't' && modifier != 'g';
}

static bool put_register(const Writer *w, const PlacedOperand *operand, char modifier) {
    unsigned size = modifier == 'x' ? 16 : modifier == 't' ? 32 : modifier == 'g' ? 64 : operand->rule.size;
    if (modifier == 'a' || modifier == 'E') {
        put_address(w, &(PlacedOperand){.reg = operand->reg % 16, .has_base = true}, 0, false);
        return operand->rule.bank == BANK_INTEGER;
    }
    if (modifier == 'd' && features_have(w->arguments->features, FEATURE_AVX)) {
        put_register(w, operand, 0);
        put(w, ", ");
    }
    put(w, modifier == 'V' ? "" : modifier == 'A' ? "*%" : "%");
    switch (operand->rule.bank) {
    case BANK_INTEGER: return put_integer_register(w, (Register)operand->reg, operand->rule.size, modifier);
    case BANK_VECTOR: put(w, size == 64 ? "zmm" : size == 32 ? "ymm" : "xmm"); break;
    case BANK_MASK: put(w, "k"); break;
    case BANK_MMX: put(w, "mm"); break;
    default:
        put(w, "st");
        if (operand->reg || modifier == 'y')
            put(w, (char[]){'(', (char)('0' + operand->reg), ')', 0});
        return true;
    }
    put_number(w, operand->reg);
    return true;
}

static bool put_suffix(const Writer *w, const AsmRule *rule, char modifier) {
    static const char suffixes[3][W128 + 1][3] = {
        {"b", "w", "l", "q", ""}, {"", "s", "l", "q", ""}, {"", "", "s", "l", "t"}};
    if (rule->flags & ASM_FLOAT && rule->kind == ASM_REGISTER && rule->bank == BANK_X87)
        return true;
    if (!is_power_of_two(rule->size) || rule->size > 16)
        return false;
    const char *suffix = suffixes[rule->flags & ASM_FLOAT ? 2 : modifier == 'Z'][__builtin_ctz(rule->size)];
    put(w, suffix);
    return *suffix;
}

static bool put_immediate(const Writer *w, const PlacedOperand *operand, char modifier) {
    int64_t number = operand->rule.number;
    switch (modifier) {
    case 'a':
    case 'E': put_address(w, operand, number, true); return true;
    case 'n':
        put(w, operand->symbol.index ? "-" : "");
        put_constant(w, operand, (int64_t) - (uint64_t)number);
        return true;
    case 'A': put_char(w, '*'); break;
    case 'c':
    case 'l':
    case 'P':
    case 'p': break;
    default: put_char(w, '$');
    }
    put_constant(w, operand, number);
    return modifier != 'H';
}

static bool put_operand(const Writer *w, const PlacedOperand *operand, char modifier) {
    enum { HIGH_HALF = 8 };
    const AsmRule *rule = &operand->rule;
    if (modifier == 'z' || modifier == 'Z')
        return put_suffix(w, rule, modifier);
    if (modifier && strchr("BWLQST", modifier)) {
        put_char(w, (char)tolower(modifier));
        return true;
    }
    if (modifier && !strchr("bhwkqxtgcPpanlAEHVXyd", modifier))
        return false;
    if (rule->kind == ASM_IMMEDIATE)
        return put_immediate(w, operand, modifier);
    if (rule->kind == ASM_CONDITION || modifier == 'c' || modifier == 'n' || modifier == 'l')
        return false;
    if (rule->kind != ASM_MEMORY)
        return modifier != 'H' && put_register(w, operand, modifier);
    put(w, modifier == 'A' ? "*" : "");
    put_address(w, operand, rule->number + (modifier == 'H' ? HIGH_HALF : 0), modifier != 'P' && modifier != 'p');
    return true;
}

// After the operands, gcc counts a second time each one that is both read and written, and then the labels.
static bool put_numbered(const Writer *w, uint32_t number, char modifier) {
    const TemplateArguments *arguments = w->arguments;
    if (number < arguments->operand_count)
        return put_operand(w, &arguments->operands[number], modifier);
    uint32_t left = number - arguments->operand_count;
    for (uint32_t i = 0; i < arguments->operand_count; i++) {
        unsigned flags = arguments->operands[i].rule.flags;
        if (flags & ASM_READ && flags & ASM_WRITTEN && !left--)
            return put_operand(w, &arguments->operands[i], modifier);
    }
    if (left >= arguments->label_count)
        diag_error(w->arena->pool->diags, arguments->loc, "the template names operand %u, which this 'asm' lacks",
                   number);
    put(w, modifier ? "" : "$");
    x64_append_goto_label(w->arena, w->out, arguments->serial, left);
    return true;
}

// ---- Templates

static bool put_punctuation(const Writer *w, char letter) {
    FeatureSet features = w->arguments->features;
    switch (letter) {
    case '%':
    case '{':
    case '|':
    case '}':
    case '*': put_char(w, letter); return true;
    case '=': put_number(w, w->arguments->serial); return true;
    case '~': put_char(w, features_have(features, FEATURE_AVX2) ? 'i' : 'f'); return true;
    case 'v': put(w, features_have(features, FEATURE_AVX) ? "v" : ""); return true;
    case ';':
    case '^':
    case '!':
    case '+': return true;
    default: return false;
    }
}

// `at` is after a `%`. Gives the end of what it stands for.
static const char *put_escape(const Writer *w, const char *at, const char *end) {
    Diags *diags = w->arena->pool->diags;
    if (at < end && put_punctuation(w, *at))
        return at + 1;
    const char *start = at;
    char modifier = at < end && isalpha((unsigned char)*at) ? *at++ : 0;
    if (at == end || !isdigit((unsigned char)*at)) {
        while (at < end && isalnum((unsigned char)*at))
            at++;
        diag_help(
            diag_error(diags, w->arguments->loc, "'%%%.*s' in the template names no operand", (int)(at - start), start),
            "in an 'asm' with a ':', write '%%%%' for each '%%' that the assembler should see");
        return end;
    }
    uint32_t number = 0;
    for (; at < end && isdigit((unsigned char)*at); at++)
        number = MIN(10 * number + (uint32_t)(*at - '0'), UINT16_MAX);
    if (!put_numbered(w, number, modifier))
        diag_error(diags, w->arguments->loc, "operand %u of this 'asm' cannot be printed as '%%%.*s'", number,
                   (int)(at - start), start);
    return at;
}

// `at` is after the AT&T part of `{att|intel}`.
static const char *skip_other_dialects(const char *at, const char *end) {
    while (at < end && *at != '}')
        at += *at == '%' && at + 1 < end ? 2 : 1;
    return at;
}

void x64_substitute(Arena *arena, Bytes *out, Str text, const TemplateArguments *arguments) {
    const Writer w = {arena, out, arguments};
    bool is_in_braces = false;
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        char letter = *at++;
        if (letter == '%')
            at = put_escape(&w, at, end);
        else if (letter == (is_in_braces ? '}' : '{'))
            is_in_braces = !is_in_braces;
        else if (letter == '|' && is_in_braces)
            at = skip_other_dialects(at, end);
        else
            put_char(&w, letter);
    }
    if (is_in_braces)
        diag_help(diag_error(arena->pool->diags, arguments->loc, "a '{' in the template has no '}'"),
                  "braces choose between dialects; write '%%{' for one that the assembler should see");
}

Str x64_spell_template(Arena *arena, Str text, Str (*name_of)(void *context, SymbolId symbol), void *context) {
    Bytes spelt = {0};
    const char *at = text.data, *end = at + text.length;
    for (const char *mark; (mark = memchr(at, SYMBOL_MARK, (size_t)(end - at))); at = mark + 1 + sizeof(SymbolId)) {
        SymbolId symbol;
        memcpy(&symbol, mark + 1, sizeof symbol);
        Str name = name_of(context, symbol);
        bytes_append(arena, &spelt, at, (size_t)(mark - at));
        bytes_append(arena, &spelt, name.data, name.length);
    }
    if (at == text.data)
        return text;
    bytes_append(arena, &spelt, at, (size_t)(end - at));
    return bytes_text(&spelt);
}

void x64_erase_stack_rules(char *text) {
    for (char *at = text; (at = strstr(at, ".cfi_"));) {
        const char *before = at;
        while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
            before--;
        Str name = {at, strcspn(at, " \t\n;")};
        at += name.length;
        if (before > text && !strchr("\n;:", before[-1]))
            continue;
        if (word_is_among(".cfi_def_cfa .cfi_def_cfa_register .cfi_escape .cfi_startproc .cfi_endproc ", name))
            return;
        if (word_is_among(".cfi_adjust_cfa_offset .cfi_def_cfa_offset .cfi_rel_offset ", name))
            memset(at - name.length, ' ', name.length + strcspn(at, "\n;#"));
    }
}
