#include "link/merge.h"
#include "link/script/steps.h"
#include "link/segments.h"
#include "x64/relocation.h"

static Value number(uint64_t value) {
    return (Value){.offset = value};
}

static Value absolute(uint64_t address) {
    return (Value){.offset = address, .kind = VALUE_ABSOLUTE};
}

static Value relative(const Walk *walk, uint16_t output, uint64_t address) {
    uint64_t base = link_output_address(walk->linker, output);
    return (Value){address - base, base, output, .kind = VALUE_RELATIVE};
}

static Value like_dot(const Walk *walk, uint64_t address) {
    if (walk->output)
        return relative(walk, walk->output->index, address);
    return (Value){.offset = address, .kind = VALUE_ABSOLUTE, .is_from_dot = true};
}

static Value made_absolute(Value value) {
    value.offset = value_address(value);
    value.base = 0;
    value.kind = VALUE_ABSOLUTE;
    return value;
}

static uint64_t round_up(uint64_t value, uint64_t multiple) {
    return multiple > 1 ? (value + multiple - 1) / multiple * multiple : value;
}

// Until the last walk a mistake may be due to values that have not settled.
#define COMPLAIN(walk, node, ...) \
    ((walk)->is_last ? SCRIPT_FAIL((walk)->linker, (node)->place, __VA_ARGS__) : (void)0, (Value){.is_unknown = true})

static Value defined_value(Walk *walk, const Expression *node, const Symbol *symbol) {
    const InputSection *section = symbol->section;
    if (symbol->state == STATE_SHARED && !section)
        return COMPLAIN(walk, node, "'%s' is in a shared library, so its address is not known", symbol->name);
    if (symbol->state == STATE_UNDEFINED)
        return COMPLAIN(walk, node, "the expression uses '%s', which is not defined", symbol->name);
    if (!section)
        return absolute(symbol->value);
    if (!section_is_live(section))
        return COMPLAIN(walk, node, "the expression uses '%s', whose section is discarded", symbol->name);
    const ObjectFile *file = walk->linker->objects.items[section->file];
    return relative(walk, section->output, walk->is_early ? 0 : section_address_of(file, section, symbol->value));
}

static bool is_assigned_yet(const Walk *walk, const ScriptSymbol *symbol) {
    return symbol->assigned_in == walk->linker->script->walk_count;
}

static Value symbol_value(Walk *walk, const Expression *node) {
    const ScriptSymbol *symbol = node->symbol;
    Value value = symbol->value;
    if (!symbol->marker)
        value = defined_value(walk, node, symbol->symbol);
    else if (!is_assigned_yet(walk, symbol) && symbol->is_inspected && symbol_is_defined(&symbol->original))
        value = defined_value(walk, node, &symbol->original);
    else if (value.is_unknown)
        return COMPLAIN(walk, node, "'%s' has no value, since its definition depends on itself or on what is undefined",
                        symbol->symbol->name);
    if (value.kind == VALUE_ABSOLUTE && walk->output)
        return (Value){.offset = value.offset, .is_unknown = value.is_unknown};
    return value;
}

static bool is_defined(const Walk *walk, const ScriptSymbol *symbol) {
    const Symbol *from_inputs = symbol->marker ? &symbol->original : symbol->symbol;
    return from_inputs->state != STATE_UNDEFINED || is_assigned_yet(walk, symbol);
}

static uint64_t compute(ScriptOperator operation, uint64_t a, uint64_t b) {
    switch (operation) {
    case OP_ADD: return a + b;
    case OP_SUBTRACT: return a - b;
    case OP_MULTIPLY: return a * b;
    case OP_DIVIDE: return b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    case OP_REMAINDER: return b == UINT64_MAX ? 0 : (uint64_t)((int64_t)a % (int64_t)b);
    case OP_SHIFT_LEFT: return a << b % 64;
    case OP_SHIFT_RIGHT: return a >> b % 64;
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_EQUAL: return a == b;
    case OP_UNEQUAL: return a != b;
    case OP_LESS: return a < b;
    case OP_GREATER: return a > b;
    case OP_AT_MOST: return a <= b;
    case OP_AT_LEAST: return a >= b;
    case OP_BOTH: return a && b;
    case OP_EITHER: return a || b;
    case OP_MIN: return MIN(a, b);
    case OP_MAX: return MAX(a, b);
    case OP_ALIGN: return round_up(a, b);
    default: UNREACHABLE();
    }
}

static bool moves_with_image(Value value) {
    return value.output || value.is_from_dot;
}

static Value evaluate_binary(Walk *walk, const Expression *node) {
    ScriptOperator operation = node->operation;
    Value left = script_evaluate(walk, node->operands[0]), right = script_evaluate(walk, node->operands[1]);
    bool are_addresses = left.kind != VALUE_NUMBER && right.kind != VALUE_NUMBER;
    if (are_addresses && (left.kind != right.kind || left.output != right.output)) {
        left = made_absolute(left);
        right = made_absolute(right);
    }
    if ((operation == OP_DIVIDE || operation == OP_REMAINDER) && !right.offset)
        return COMPLAIN(walk, node, "division by zero");
    Value result = left.kind == VALUE_NUMBER || (are_addresses && !moves_with_image(left)) ? right : left;
    result.offset = compute(operation, left.offset, right.offset);
    Value plain = walk->output ? number(result.offset) : absolute(result.offset);
    if (operation >= OP_EQUAL && operation <= OP_EITHER) {
        result = node->is_literal ? plain : number(result.offset);
    } else if (operation <= OP_XOR && left.kind == right.kind) {
        bool is_distance = operation == OP_SUBTRACT && moves_with_image(right);
        result = walk->output || left.kind != VALUE_ABSOLUTE || is_distance ? plain : result;
    }
    result.is_unknown = left.is_unknown || right.is_unknown;
    return result;
}

static const OutputSection *find_section(const Linker *linker, const char *name) {
    const OutputStatement *statement = script_find_output(linker->script, name);
    if (statement)
        return script_output(linker, statement);
    for (uint32_t i = 1; !linker->has_scripted_layout && i < linker->outputs.count; i++)
        if (str_equal(link_output(linker, i)->name, str_from(name)))
            return link_output(linker, i);
    return NULL;
}

static Value evaluate_section(Walk *walk, const Expression *node) {
    const Linker *linker = walk->linker;
    const OutputSection *output = find_section(linker, node->name);
    if (!output && (node->operation == OP_SIZEOF || node->operation == OP_ALIGNOF))
        return number(0);
    if (!output && walk->is_early) // it may yet come as an orphan
        return relative(walk, OUT_TEXT, 0);
    if (!output)
        return COMPLAIN(walk, node, "there is no output section '%s'", node->name);
    switch (node->operation) {
    case OP_ADDR: return relative(walk, (uint16_t)(output - linker->outputs.items), output->header.sh_addr);
    case OP_LOADADDR: return absolute(output->header.sh_addr + output->load_distance);
    case OP_SIZEOF: return number(output->header.sh_size);
    default: return number(output->header.sh_addralign);
    }
}

static Value evaluate_constant(Walk *walk, const Expression *node) {
    if (!strcmp(node->name, "MAXPAGESIZE"))
        return number(layout_page_size(walk->linker));
    if (!strcmp(node->name, "COMMONPAGESIZE"))
        return number(X64_PAGE_SIZE);
    return COMPLAIN(walk, node, "there is no constant '%s'", node->name);
}

static Value evaluate_segment_start(Walk *walk, const Expression *node) {
    const LinkOptions *options = walk->linker->options;
    if (options->image_base && !strcmp(node->name, "text-segment"))
        return like_dot(walk, options->image_base);
    VEC_EACH(start, &options->section_starts)
        if (start->is_segment && !strcmp(start->name + 1, node->name))
            return like_dot(walk, start->address);
    return script_evaluate(walk, node->operands[0]);
}

// See adjust_data_segment in image.c.
static Value evaluate_data_segment(Walk *walk, const Expression *node) {
    DataSegment *data = &walk->linker->script->data_segment;
    uint64_t first = script_evaluate_number(walk, node->operands[0]);
    if (node->operation == OP_DATA_SEGMENT_END)
        return like_dot(walk, data->end = first);
    uint64_t second = script_evaluate_number(walk, node->operands[1]);
    if (node->operation == OP_DATA_SEGMENT_RELRO_END) {
        data->relro_offset = first;
        data->relro_end = round_up(second + first, data->mode == DATA_ENDS_RELRO_ON_PAGE ? data->page_size : 1);
        return like_dot(walk, data->relro_end - first);
    }
    data->page_size = MAX(second, 1);
    if (data->mode == DATA_UNADJUSTED)
        data->start = round_up(walk->dot, first) + (walk->linker->options->no_relro ? walk->dot & (first - 1) : 0);
    else if (data->mode == DATA_SAVES_PAGE)
        data->start = round_up(walk->dot, first) + (second < first ? (walk->dot + second - 1) & (first - second) : 0);
    return like_dot(walk, data->start);
}

static Value evaluate_unary(Walk *walk, const Expression *node) {
    Value value = script_evaluate(walk, node->operands[0]), result = value;
    switch (node->operation) {
    case OP_NEGATE: result.offset = -value.offset; break;
    case OP_NOT: result.offset = !value.offset; break;
    case OP_COMPLEMENT: result.offset = ~value.offset; break;
    case OP_ABSOLUTE: result = absolute(value_address(value)); break;
    case OP_ALIGN: result = like_dot(walk, round_up(walk->dot, value.offset)); break;
    case OP_LOG2CEIL:
        result = number(value_address(value) > 1 ? 64 - (uint64_t)__builtin_clzll(value_address(value) - 1) : 0);
        break;
    case OP_CHOOSE: result = script_evaluate(walk, node->operands[value.offset ? 1 : 2]); break;
    case OP_ASSERT:
        if (walk->is_last && !value.offset)
            script_error(walk->linker, node->place, "%s", node->name);
        break;
    default: UNREACHABLE();
    }
    result.is_unknown |= value.is_unknown;
    return result;
}

Value script_evaluate(Walk *walk, const Expression *node) {
    switch (node->operation) {
    case OP_NUMBER: return walk->output ? number(node->number) : absolute(node->number);
    case OP_DOT: return like_dot(walk, walk->dot);
    case OP_SYMBOL: return symbol_value(walk, node);
    case OP_DEFINED: return number(is_defined(walk, node->symbol));
    case OP_ADDR:
    case OP_LOADADDR:
    case OP_SIZEOF:
    case OP_ALIGNOF: return evaluate_section(walk, node);
    case OP_ORIGIN: return like_dot(walk, script_find_region(walk->linker, node->place, node->name)->origin);
    case OP_LENGTH: return number(script_find_region(walk->linker, node->place, node->name)->length);
    case OP_SIZEOF_HEADERS: return number(walk->linker->script->headers_size);
    case OP_CONSTANT: return evaluate_constant(walk, node);
    case OP_SEGMENT_START: return evaluate_segment_start(walk, node);
    case OP_DATA_SEGMENT_ALIGN:
    case OP_DATA_SEGMENT_RELRO_END:
    case OP_DATA_SEGMENT_END: return evaluate_data_segment(walk, node);
    case OP_CHOOSE: return evaluate_unary(walk, node);
    default: return node->operands[1] ? evaluate_binary(walk, node) : evaluate_unary(walk, node);
    }
}

Value script_evaluate_address(Walk *walk, const Expression *node) {
    Value value = script_evaluate(walk, node);
    if (value.kind != VALUE_NUMBER)
        return value;
    if (!walk->output)
        return made_absolute(value);
    value.kind = VALUE_RELATIVE;
    value.output = walk->output->index;
    value.base = link_output_address(walk->linker, value.output);
    return value;
}
