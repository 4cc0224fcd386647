#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "ir/text.h"

const char *ir_op_text(IrOp op) {
#define AS_OP_TEXT(op, text, ...) text,
    static const char *const texts[] = {IR_OPS(AS_OP_TEXT)};
    return texts[op];
}

const char *ir_type_text(IrType type) {
#define AS_TYPE_TEXT(type, text, ...) text,
    static const char *const texts[] = {IR_TYPES(AS_TYPE_TEXT)};
    return texts[type];
}

const char *ir_condition_text(Condition condition) {
    static const char *const texts[] = {[COND_EQ] = "eq",
                                        [COND_NE] = "ne",
                                        [COND_LT] = "lt",
                                        [COND_GE] = "ge",
                                        [COND_LE] = "le",
                                        [COND_GT] = "gt",
                                        [COND_BELOW] = "below",
                                        [COND_ABOVE_OR_EQUAL] = "above_or_equal",
                                        [COND_BELOW_OR_EQUAL] = "below_or_equal",
                                        [COND_ABOVE] = "above",
                                        [COND_UNORDERED] = "unordered"};
    return texts[condition];
}

const char *ir_asm_kind_text(AsmKind kind) {
    static const char texts[][10] = {[ASM_REGISTER] = "register",
                                     [ASM_TIED] = "tied",
                                     [ASM_MEMORY] = "memory",
                                     [ASM_IMMEDIATE] = "immediate",
                                     [ASM_CONDITION] = "condition"};
    return texts[kind];
}

#define AS_FLAG_TEXT(id, text) text,

const char *ir_asm_flag_text(unsigned bit) {
    static const char texts[][16] = {ASM_FLAGS(AS_FLAG_TEXT)};
    return texts[bit];
}

const char *ir_asm_operand_flag_text(unsigned bit) {
    static const char texts[][16] = {ASM_OPERAND_FLAGS(AS_FLAG_TEXT)};
    return texts[bit];
}

typedef struct {
    const Func *func;
    Object *object;
    Arena *arena;
    Bytes *text;
} Printer;

// For short pieces: names go through print_symbol.
static PRINTF_LIKE(2) void print(Printer *printer, const char *format, ...) {
    char piece[128];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    assert(length >= 0 && (size_t)length < sizeof piece);
    bytes_append(printer->arena, printer->text, piece, (size_t)length);
}

static void print_symbol(Printer *printer, SymbolId symbol) {
    Str name = object_symbol(printer->object, symbol)->name;
    if (name.length)
        bytes_append(printer->arena, printer->text, name.data, name.length);
    else
        print(printer, ".L%u", symbol.index);
}

static void print_value(Printer *printer, Ref ref) {
    switch (ref_kind(ref)) {
    case REF_INST: print(printer, "%%%u", ref_index(ref)); break;
    case REF_IMMEDIATE: print(printer, "%d", ref_immediate_value(ref)); break;
    case REF_SLOT: print(printer, "$%u", ref_index(ref)); break;
    case REF_SYMBOL:
        print(printer, ref_symbol_is_local(ref) ? "@" : "@@");
        print_symbol(printer, ref_symbol(ref));
        break;
    }
}

static void print_cases(Printer *printer, const Switch *choice) {
    print(printer, "L%u", choice->otherwise.index);
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const SwitchCase *each = &printer->func->cases.items[choice->first_case + i];
        print(printer, ", %" PRId64, (int64_t)each->low);
        if (each->high != each->low)
            print(printer, " to %" PRId64, (int64_t)each->high);
        print(printer, " L%u", each->target.index);
    }
}

static void print_flags(Printer *printer, unsigned flags, const char *(*text_of)(unsigned bit)) {
    for (; flags; flags &= flags - 1)
        print(printer, " %s", text_of((unsigned)__builtin_ctz(flags)));
}

static void print_asm(Printer *printer, const IrAsm *statement) {
    print(printer, "\"");
    for (size_t i = 0; i < statement->text.length; i++) {
        unsigned char byte = (unsigned char)statement->text.data[i];
        print(printer, byte < ' ' || byte == '"' || byte == '\\' ? "\\%03o" : "%c", byte);
    }
    print(printer, "\"");
    print_flags(printer, statement->flags, ir_asm_flag_text);
    for (int i = 0; i < statement->operand_count; i++) {
        const AsmRule *rule = &ir_asm_rules(printer->func, statement)[i];
        print(printer, ", %s[%" PRId64 "] %u", ir_asm_kind_text(rule->kind), rule->number, rule->size);
        if (rule->bank || rule->registers)
            print(printer, " in %u:0x%x", rule->bank, rule->registers);
        print_flags(printer, rule->flags, ir_asm_operand_flag_text);
    }
    for (int bank = 0; bank < ASM_BANK_COUNT; bank++)
        if (statement->clobbers[bank])
            print(printer, ", clobber %d:0x%x", bank, statement->clobbers[bank]);
    for (int i = 0; i < statement->label_count; i++)
        print(printer, ", goto L%u", ir_asm_labels(printer->func, statement)[i].index);
}

static void print_arguments(Printer *printer, const Inst *inst) {
    if (inst->op == IR_CONSTANT) {
        print(printer, " 0x%" PRIx64, ir_constant_bits(inst));
        return;
    }
    const char *separator = " ";
    for (int position = 0; position < 2; position++) {
        ArgRole role = ir_op_info(inst->op).args[position];
        Ref arg = inst->args[position];
        if ((role != ARG_BITS || inst->op == IR_CALL) && !arg.bits)
            continue;
        print(printer, "%s", separator);
        separator = ", ";
        if (role == ARG_LABEL)
            print(printer, "L%u", arg.bits);
        else if (role != ARG_BITS)
            print_value(printer, arg);
        else if (inst->op == IR_SWITCH)
            print_cases(printer, &printer->func->switches.items[arg.bits]);
        else if (inst->op == IR_ASM)
            print_asm(printer, &printer->func->asms.items[arg.bits]);
        else
            print(printer, "%u", arg.bits);
    }
}

static void print_instruction(Printer *printer, uint32_t index) {
    const Inst *inst = &printer->func->insts.items[index];
    if (inst->op == IR_LABEL) {
        print(printer, "L%u:\n", ir_label_in(inst->args[0]).index);
        return;
    }
    print(printer, "    ");
    if (ir_value_type(inst) != IR_VOID)
        print(printer, "%%%u = ", index);
    print(printer, "%s", ir_op_text(inst->op));
    if (inst->type != IR_VOID)
        print(printer, ".%s", ir_type_text(inst->type));
    DetailRole role = ir_op_info(inst->op).detail;
    if (role == DETAIL_CONDITION)
        print(printer, "[%s]", ir_condition_text((Condition)inst->detail));
    else if (role == DETAIL_TYPE && inst->detail)
        print(printer, "[%s]", ir_type_text((IrType)inst->detail));
    else if (inst->detail)
        print(printer, "[%d]", inst->detail);
    print_arguments(printer, inst);
    print(printer, "\n");
}

void ir_print(const Func *func, Object *object, Arena *arena, Bytes *text) {
    Printer printer = {func, object, arena, text};
    print(&printer, "function @");
    print_symbol(&printer, func->header.symbol);
    print(&printer, "%s%s%s", func->header.is_variadic ? " variadic" : "",
          func->header.is_microsoft ? " microsoft" : "", func->header.is_reentered ? " reentered" : "");
    if (func->header.is_naked)
        print(&printer, " naked");
    if (func->header.global_registers)
        print(&printer, " global_registers 0x%x", func->header.global_registers);
    if (ir_depends_on_features(func))
        print(&printer, " features 0x%" PRIx64, func->header.features);
    print(&printer, " {\n");
    for (uint32_t i = 1; i < func->slots.count; i++) {
        const Slot *slot = &func->slots.items[i];
        print(&printer, "    slot $%u %" PRIu64 ", %u", i, slot->size, slot->alignment);
        if (slot->parent != i - 1)
            print(&printer, " after $%u", slot->parent);
        print(&printer, "\n");
    }
    VEC_EACH(named, &func->named_labels) {
        print(&printer, "    name L%u @", named->label.index);
        print_symbol(&printer, named->symbol);
        print(&printer, "\n");
    }
    for (uint32_t i = 1; i < func->insts.count; i++)
        print_instruction(&printer, i);
    print(&printer, "}\n");
}
