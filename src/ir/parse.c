// Reads what print.c writes. Values and labels may have any names; slots are numbered in order.
// The text does not say where a slot's life ends, so that may be after any call, and before any instruction.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "base/diag.h"
#include "base/map.h"
#include "ir/build.h"
#include "ir/text.h"

typedef struct {
    Func *func;
    Object *object;
    Arena arena;
    Str rest, line; // `line` is what is left of the current one
    Str whole_line;
    Map values, labels;
    bool has_shared_slots;
} Parser;

// ---- Words

static _Noreturn void expected(const Parser *parser, const char *what) {
    diag_fatal(parser->arena.pool->diags, NO_LOC, "expected %s in this line of IR: %.*s", what,
               STR_ARGS(parser->whole_line));
}

static Str take(Str *text, size_t length) {
    Str taken = {text->data, length};
    *text = (Str){text->data + length, text->length - length};
    return taken;
}

static bool at_line_end(Parser *parser) {
    while (parser->line.length && isspace((unsigned char)*parser->line.data))
        take(&parser->line, 1);
    return !parser->line.length || str_starts_with(parser->line, STR("//"));
}

static bool next_line(Parser *parser) {
    if (!at_line_end(parser))
        expected(parser, "nothing more");
    while (at_line_end(parser) && parser->rest.length) {
        const char *end = memchr(parser->rest.data, '\n', parser->rest.length);
        parser->line = take(&parser->rest, end ? (size_t)(end - parser->rest.data) : parser->rest.length);
        parser->whole_line = parser->line;
        take(&parser->rest, end != NULL);
    }
    return !at_line_end(parser);
}

static bool accept(Parser *parser, const char *text) {
    if (at_line_end(parser) || !str_starts_with(parser->line, str_from(text)))
        return false;
    take(&parser->line, strlen(text));
    return true;
}

static void expect(Parser *parser, const char *text) {
    if (!accept(parser, text))
        expected(parser, arena_format(&parser->arena, "'%s'", text));
}

// Up to white space or one of `enders`.
static Str word_until(Parser *parser, const char *enders) {
    size_t length = 0;
    if (!at_line_end(parser))
        while (length < parser->line.length && !isspace((unsigned char)parser->line.data[length]) &&
               !strchr(enders, parser->line.data[length]))
            length++;
    if (!length)
        expected(parser, "a name or a number");
    return take(&parser->line, length);
}

static Str word(Parser *parser) {
    return word_until(parser, ",.:[]");
}

static int64_t number(Parser *parser, int64_t least, int64_t most) {
    char *end, *text = arena_string(&parser->arena, word(parser));
    errno = 0;
    int64_t value = *text == '-' ? strtoll(text, &end, 0) : (int64_t)strtoull(text, &end, 0);
    if (*end || errno || value < least || value > most)
        expected(parser, arena_format(&parser->arena, "a number from %lld to %lld", (long long)least, (long long)most));
    return value;
}

static int64_t any_number(Parser *parser) {
    return number(parser, INT64_MIN, INT64_MAX);
}

static IrOp op_named(const Parser *parser, Str name) {
    for (IrOp op = IR_NOP + 1; op < IR_OP_COUNT; op++)
        if (str_equal(name, str_from(ir_op_text(op))))
            return op;
    expected(parser, "an operation");
}

static IrType parse_type(Parser *parser) {
    Str name = word(parser);
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (str_equal(name, str_from(ir_type_text(type))))
            return type;
    expected(parser, "a type");
}

static Condition parse_condition(Parser *parser) {
    Str name = word(parser);
    for (Condition condition = 0; condition <= COND_UNORDERED; condition++)
        if (str_equal(name, str_from(ir_condition_text(condition))))
            return condition;
    expected(parser, "a condition");
}

// ---- Operands

static SymbolId parse_symbol(Parser *parser) {
    return object_named_symbol(parser->object, word_until(parser, ","));
}

static Label label_named(Parser *parser, Str name) {
    uint32_t *index = map_slot(&parser->arena, &parser->labels, name);
    if (!*index)
        *index = ir_new_label(parser->func).index;
    return (Label){*index};
}

static Ref parse_value(Parser *parser) {
    if (accept(parser, "%")) {
        Ref value = {map_get(&parser->values, word(parser))};
        if (!value.bits)
            expected(parser, "a value that is already defined");
        return value;
    }
    if (accept(parser, "$"))
        return ref_make(REF_SLOT, (uint32_t)number(parser, 1, parser->func->slots.count - 1));
    if (accept(parser, "@")) {
        bool is_local = !accept(parser, "@");
        return ir_symbol(parse_symbol(parser), is_local);
    }
    return ref_immediate((int32_t)number(parser, -(1 << 29), (1 << 29) - 1));
}

static Ref parse_cases(Parser *parser) {
    Func *func = parser->func;
    Switch choice = {func->cases.count, 0, label_named(parser, word(parser))};
    for (; accept(parser, ","); choice.case_count++) {
        uint64_t low = (uint64_t)any_number(parser);
        uint64_t high = accept(parser, "to ") ? (uint64_t)any_number(parser) : low;
        VEC_PUSH(&func->arena, &func->cases, (SwitchCase){low, high, label_named(parser, word(parser))});
    }
    VEC_PUSH(&func->arena, &func->switches, choice);
    return (Ref){func->switches.count - 1};
}

// With three octal digits after each backslash.
static Str parse_quoted(Parser *parser) {
    Bytes text = {0};
    expect(parser, "\"");
    while (parser->line.length && *parser->line.data != '"') {
        char byte = *take(&parser->line, 1).data;
        if (byte == '\\' && parser->line.length >= 3)
            byte = (char)strtol(arena_string(&parser->arena, take(&parser->line, 3)), NULL, 8);
        if (!byte)
            expected(parser, "text with no NUL");
        VEC_PUSH(&parser->func->arena, &text, byte);
    }
    expect(parser, "\"");
    return bytes_text(&text);
}

static uint8_t parse_flags(Parser *parser, unsigned count, const char *(*text_of)(unsigned bit)) {
    unsigned flags = 0;
    for (unsigned bit = 0; bit < count; bit++)
        flags |= (unsigned)accept(parser, text_of(bit)) << bit;
    return (uint8_t)flags;
}

static uint32_t parse_registers(Parser *parser, uint8_t *bank) {
    *bank = (uint8_t)number(parser, 0, ASM_BANK_COUNT - 1);
    expect(parser, ":");
    return (uint32_t)number(parser, 0, UINT32_MAX);
}

static AsmRule parse_rule(Parser *parser) {
    AsmRule rule = {0};
    while (!accept(parser, ir_asm_kind_text(rule.kind)))
        if (++rule.kind == ASM_KIND_COUNT)
            expected(parser, "a kind of operand");
    expect(parser, "[");
    rule.number = any_number(parser);
    expect(parser, "]");
    rule.size = (uint8_t)number(parser, 0, UINT8_MAX);
    if (accept(parser, "in "))
        rule.registers = parse_registers(parser, &rule.bank);
    rule.flags = parse_flags(parser, ASM_OPERAND_FLAG_COUNT, ir_asm_operand_flag_text);
    return rule;
}

static Ref parse_asm(Parser *parser) {
    Func *func = parser->func;
    IrAsm statement = {parse_quoted(parser), .first_rule = func->asm_rules.count,
                       .first_label = func->asm_labels.count};
    statement.flags = parse_flags(parser, ASM_FLAG_COUNT, ir_asm_flag_text);
    while (accept(parser, ",")) {
        if (accept(parser, "clobber ")) {
            uint8_t bank;
            uint32_t registers = parse_registers(parser, &bank);
            statement.clobbers[bank] |= registers;
        } else if (statement.operand_count + statement.label_count == ASM_MOST_OPERANDS) {
            expected(parser, "fewer operands");
        } else if (accept(parser, "goto ")) {
            VEC_PUSH(&func->arena, &func->asm_labels, label_named(parser, word(parser)));
            statement.label_count++;
        } else {
            VEC_PUSH(&func->arena, &func->asm_rules, parse_rule(parser));
            statement.operand_count++;
        }
    }
    VEC_PUSH(&func->arena, &func->asms, statement);
    return (Ref){func->asms.count - 1};
}

static void parse_arguments(Parser *parser, IrOp op, Ref args[2]) {
    if (op == IR_CONSTANT) {
        uint64_t bits = (uint64_t)any_number(parser);
        args[0].bits = (uint32_t)bits;
        args[1].bits = (uint32_t)(bits >> 32);
        return;
    }
    OpInfo info = ir_op_info(op);
    for (int position = 0; position < 2; position++) {
        ArgRole role = info.args[position];
        if (role == ARG_NONE || ((op == IR_RETURN || (op == IR_CALL && position)) && at_line_end(parser)))
            continue;
        if (position && info.args[0] != ARG_NONE)
            expect(parser, ",");
        args[position] = role == ARG_LABEL  ? (Ref){label_named(parser, word(parser)).index}
                         : role != ARG_BITS ? parse_value(parser)
                         : op == IR_SWITCH  ? parse_cases(parser)
                         : op == IR_ASM     ? parse_asm(parser)
                                            : (Ref){(uint32_t)number(parser, 0, UINT32_MAX)};
    }
}

// ---- Lines

static void parse_instruction(Parser *parser, Str result, IrOp op) {
    IrType type = accept(parser, ".") ? parse_type(parser) : IR_VOID;
    DetailRole role = ir_op_info(op).detail;
    int detail = 0;
    if (role != DETAIL_NONE && accept(parser, "[")) {
        detail = role == DETAIL_TYPE        ? (int)parse_type(parser)
                 : role == DETAIL_CONDITION ? (int)parse_condition(parser)
                                            : (int)number(parser, INT16_MIN, INT16_MAX);
        expect(parser, "]");
    }
    Ref args[2] = {NO_REF, NO_REF};
    parse_arguments(parser, op, args);
    if (op == IR_THREAD_LOCAL && ref_kind(args[0]) == REF_SYMBOL)
        object_symbol(parser->object, ref_symbol(args[0]))->type = STT_TLS;
    if (parser->has_shared_slots)
        parser->func->last_assignment = parser->func->insts.count;
    Ref value = ir_append(parser->func, op, type, detail, args[0], args[1]);
    if (result.length)
        *map_slot(&parser->arena, &parser->values, result) = value.bits;
}

static void parse_slot(Parser *parser) {
    Func *func = parser->func;
    expect(parser, "$");
    number(parser, func->slots.count, func->slots.count);
    uint64_t size = (uint64_t)number(parser, 0, INT64_MAX);
    expect(parser, ",");
    uint32_t alignment = (uint32_t)number(parser, 1, INT32_MAX);
    if (!is_power_of_two(alignment))
        expected(parser, "an alignment that is a power of two");
    if (accept(parser, "after $")) {
        ir_release_slots(func, (SlotMark){(uint32_t)number(parser, 0, func->newest_live_slot)});
        parser->has_shared_slots = true;
    }
    ir_slot(func, size, alignment);
    VEC_LAST(&func->slots).spans_call = true;
}

static void parse_line(Parser *parser) {
    if (accept(parser, "%")) {
        Str result = word(parser);
        expect(parser, "=");
        parse_instruction(parser, result, op_named(parser, word(parser)));
        return;
    }
    Str first = word(parser);
    if (accept(parser, ":")) {
        Label label = label_named(parser, first);
        if (parser->func->labels.items[label.index].inst)
            expected(parser, "a label that is not yet placed");
        ir_append(parser->func, IR_LABEL, IR_VOID, 0, (Ref){label.index}, NO_REF);
    } else if (str_equal(first, STR("slot"))) {
        parse_slot(parser);
    } else if (str_equal(first, STR("name"))) {
        Label label = label_named(parser, word(parser));
        expect(parser, "@");
        ir_name_label(parser->func, label, parse_symbol(parser));
    } else {
        parse_instruction(parser, (Str){0}, op_named(parser, first));
    }
}

bool ir_parse(Func *func, Object *object, Arena scratch, Str *text) {
    Parser parser = {.func = func, .object = object, .arena = scratch, .rest = *text};
    if (!next_line(&parser))
        return false;
    expect(&parser, "function @");
    FuncHeader header = {.symbol = parse_symbol(&parser),
                         .section = object_section(object, STR(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR)};
    header.is_variadic = accept(&parser, "variadic");
    header.is_microsoft = accept(&parser, "microsoft");
    header.is_reentered = accept(&parser, "reentered");
    header.is_naked = accept(&parser, "naked");
    if (accept(&parser, "global_registers"))
        header.global_registers = (uint32_t)number(&parser, 0, UINT32_MAX);
    if (accept(&parser, "features"))
        header.features = (uint64_t)any_number(&parser);
    expect(&parser, "{");
    ir_begin(func, &header);
    for (;;) {
        if (!next_line(&parser))
            expected(&parser, "'}' after the end");
        if (accept(&parser, "}"))
            break;
        parse_line(&parser);
    }
    *text = parser.rest;
    return true;
}
