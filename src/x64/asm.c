// Selects an inline assembly statement: finds each operand a place, moves the inputs in, and takes the outputs out.
//
// A register is wanted before the statement, after it, or both, so inputs and outputs may share one. Operands choose in
// the order of how little choice they have, and only then is any code written.
// Mask, MMX and x87 registers, and XMM16 and up, never hold our values: their operands pass through cells.
#include <ctype.h>

#include "x64/selector.h"
#include "x64/template.h"

#define FRAME_REGISTERS (REGISTER_BIT(RSP) | REGISTER_BIT(RBP))

// Those of the first two banks that can hold our values.
#define OWN_REGISTERS 0xffffU

// A class of at most this many may well need a particular one.
enum { NARROW_CLASS = 7 };

// ---- What an operand wants

static bool is_pair(const AsmRule *rule) {
    return rule->kind == ASM_REGISTER && rule->bank == BANK_INTEGER && rule->size == 16;
}

static uint32_t with_partner(const AsmRule *rule, unsigned reg) {
    return 1U << reg | (is_pair(rule) ? REGISTER_BIT(x64_partner_register((Register)reg)) : 0);
}

// Leaves out those that cannot hold our values.
static RegisterSet as_register_set(Bank bank, uint32_t registers) {
    return bank == BANK_INTEGER ? registers : bank == BANK_VECTOR ? registers << XMM0 : 0;
}

static uint32_t in_bank(Bank bank, RegisterSet set) {
    return bank == BANK_INTEGER ? set & INTEGER_REGISTERS : set >> XMM0;
}

static RegisterSet clobbered_by(const IrAsm *statement) {
    return statement->clobbers[BANK_INTEGER] | as_register_set(BANK_VECTOR, statement->clobbers[BANK_VECTOR]);
}

static bool takes_register(const AsmRule *rule) {
    return rule->kind == ASM_REGISTER || rule->kind == ASM_CONDITION;
}

// ---- The whole function

static unsigned count_of(uint32_t set) {
    unsigned count = 0;
    for (; set; set &= set - 1)
        count++;
    return count;
}

// The most registers of a bank that are wanted at once. Memory may need one for its address.
static unsigned pressure_of(const AsmRule *rules, uint32_t count, Bank bank) {
    unsigned before = 0, after = 0;
    for (const AsmRule *rule = rules; rule < rules + count; rule++) {
        if (rule->kind == ASM_IMMEDIATE || (rule->kind == ASM_MEMORY ? BANK_INTEGER : rule->bank) != bank)
            continue;
        unsigned needed = is_pair(rule->kind == ASM_TIED ? &rules[rule->number] : rule) ? 2 : 1;
        before += rule->kind == ASM_MEMORY || rule->flags & (ASM_READ | ASM_EARLY) ? needed : 0;
        after += rule->flags & ASM_WRITTEN ? needed : 0;
    }
    return MAX(before, after);
}

RegisterSet x64_named_registers(const AsmRule *rule) {
    RegisterSet named = 0;
    if (takes_register(rule) && count_of(rule->registers) <= NARROW_CLASS)
        for (uint32_t left = rule->registers; left; left &= left - 1)
            named |= as_register_set(rule->bank, with_partner(rule, first_register(left)));
    return named;
}

RegisterSet x64_asm_clobbers(const IrAsm *statement, const AsmRule *rules, RegisterSet global_registers) {
    RegisterSet taken = clobbered_by(statement);
    for (uint32_t i = 0; i < statement->operand_count; i++)
        taken |= x64_named_registers(&rules[i]);
    return taken & ~(REGISTER_BIT(RSP) | global_registers);
}

RegisterSet x64_registers_for_asm(const Func *func, RegisterSet for_variables) {
    RegisterSet all = ~(FRAME_REGISTERS | func->header.global_registers), taken = 0;
    VEC_EACH(statement, &func->asms) {
        const AsmRule *rules = ir_asm_rules(func, statement);
        taken |= x64_asm_clobbers(statement, rules, func->header.global_registers);
        for (Bank bank = BANK_INTEGER; bank <= BANK_VECTOR; bank++) {
            RegisterSet usable = as_register_set(bank, OWN_REGISTERS) & all & ~clobbered_by(statement);
            unsigned needed = pressure_of(rules, statement->operand_count, bank);
            RegisterSet withheld = usable & (for_variables | CALLEE_SAVED_REGISTERS) & ~taken;
            while (withheld && count_of(usable & ~withheld) < needed) {
                RegisterSet costless = withheld & CALLER_SAVED_REGISTERS;
                RegisterSet given = REGISTER_BIT(first_register(costless ? costless : withheld));
                taken |= given;
                withheld &= ~given;
            }
        }
    }
    return taken & all;
}

// ---- One statement

typedef struct {
    Ref input; // its own, or that of the input that is tied to it
    IrType input_type;
    uint32_t output; // the instruction, or 0
    bool is_seated;  // `PlacedOperand.reg` is a register that has been taken for it
    Operand cell;    // memory, if its value passes through some
} Transfer;

typedef struct {
    Selector *s;
    const IrAsm *statement;
    uint32_t count, serial;
    bool borrows_frame_pointer;
    uint32_t before[ASM_BANK_COUNT], after[ASM_BANK_COUNT]; // the registers that are taken then
    unsigned x87_depth;                                     // how many inputs are pushed
    PlacedOperand places[ASM_MOST_OPERANDS];
    Transfer transfers[ASM_MOST_OPERANDS];
} Statement;

// Where a value is, without counting as a use.
static Operand where_is(Selector *s, Ref ref) {
    return ref_kind(ref) == REF_INST ? s->values.items[ref_index(ref)].at : use(s, ref);
}

static bool dies_here(const Selector *s, Register reg) {
    return s->busy & REGISTER_BIT(reg) && s->values.items[s->owners[reg]].last_use <= s->now;
}

static RegisterSet seat_of(const Statement *t, uint32_t index) {
    const PlacedOperand *place = &t->places[index];
    return t->transfers[index].is_seated ? as_register_set(place->rule.bank, with_partner(&place->rule, place->reg))
                                         : 0;
}

static bool is_foreign(const Statement *t, uint32_t index) {
    return t->transfers[index].is_seated && !seat_of(t, index);
}

static void gather(Statement *t, const Inst *inst) {
    const AsmRule *rules = ir_asm_rules(t->s->func, t->statement);
    for (uint32_t i = 0; i < t->count; i++) {
        t->places[i] = (PlacedOperand){.rule = rules[i]};
        t->transfers[i] = (Transfer){0};
    }
    for (const Inst *input = inst - 1; input->op == IR_ASM_INPUT; input--) {
        const AsmRule *rule = &rules[input->detail];
        Transfer *transfer = &t->transfers[rule->kind == ASM_TIED ? rule->number : input->detail];
        transfer->input = input->args[0];
        transfer->input_type = input->type;
    }
    for (const Inst *output = inst + 1; output->op == IR_ASM_OUTPUT; output++)
        t->transfers[output->detail].output = (uint32_t)(output - t->s->insts);
    memcpy(t->before, t->statement->clobbers, sizeof t->before);
    memcpy(t->after, t->statement->clobbers, sizeof t->after);
}

// ---- Choosing registers

// The variable that the output is about to be assigned to, if no other operand reads it too late.
static RegisterSet assigned_variable(const Statement *t, uint32_t index) {
    Selector *s = t->s;
    uint32_t now = s->now;
    if (!t->transfers[index].output || t->statement->label_count)
        return 0;
    s->now = t->transfers[index].output;
    RegisterSet variable = wanted_register(s) & s->variables;
    s->now = now;
    if (s->plan && !t->transfers[index].input.bits && !(t->places[index].rule.flags & ASM_EARLY))
        return variable;
    for (uint32_t i = 0; i < t->count && variable; i++)
        if (i != index && t->transfers[i].input.bits)
            variable &= ~registers_in(where_is(s, t->transfers[i].input));
    return variable;
}

// The register that needs no move, if any.
static RegisterSet effortless_register(const Statement *t, uint32_t index) {
    Selector *s = t->s;
    const Transfer *transfer = &t->transfers[index];
    RegisterSet variable = assigned_variable(t, index);
    Operand source = transfer->input.bits ? where_is(s, transfer->input) : immediate(0);
    if (variable || !is_register(source))
        return variable;
    Register reg = operand_register(source);
    return !transfer->output || dies_here(s, reg) ? REGISTER_BIT(reg) : 0;
}

static uint32_t narrowed(uint32_t choices, uint32_t preferred) {
    return choices & preferred ? choices & preferred : choices;
}

static bool take_seat(Statement *t, uint32_t index) {
    Selector *s = t->s;
    PlacedOperand *place = &t->places[index];
    const AsmRule *rule = &place->rule;
    Bank bank = rule->bank;
    bool is_before = t->transfers[index].input.bits || rule->flags & ASM_EARLY, is_after = rule->flags & ASM_WRITTEN;
    uint32_t taken = (is_before ? t->before[bank] : 0) | (is_after ? t->after[bank] : 0);
    uint32_t choices = rule->registers & ~taken, effortless = 0;
    if (bank <= BANK_VECTOR && !is_power_of_two(rule->registers)) {
        RegisterSet own = effortless_register(t, index);
        bool may_be_overwritten = s->plan && own && !is_after && dies_here(s, first_register(own));
        effortless = in_bank(bank, own) & ~(may_be_overwritten ? 0 : t->after[bank]);
        choices = narrowed(choices & (in_bank(bank, s->temporaries) | effortless | ~OWN_REGISTERS), OWN_REGISTERS);
        taken |= is_pair(rule) ? ~s->temporaries : 0;
    }
    for (uint32_t left = is_pair(rule) ? choices : 0; left; left &= left - 1)
        if (with_partner(rule, first_register(left)) & taken)
            choices &= ~REGISTER_BIT(first_register(left));
    if (!choices)
        return false;
    choices = narrowed(narrowed(choices, effortless), ~(t->before[bank] | t->after[bank]));
    // Mask register 0 cannot mask.
    place->reg = first_register(narrowed(choices, bank <= BANK_VECTOR ? ~in_bank(bank, s->busy) : ~1U));
    t->transfers[index].is_seated = true;
    t->before[bank] |= is_before ? with_partner(rule, place->reg) : 0;
    t->after[bank] |= is_after ? with_partner(rule, place->reg) : 0;
    return true;
}

// Inputs lie on the x87 stack with no gaps, and a clobber there says that the statement pops one.
static bool take_x87_seat(Statement *t, uint32_t index) {
    PlacedOperand *place = &t->places[index];
    Transfer *transfer = &t->transfers[index];
    uint32_t choices = place->rule.registers;
    for (uint32_t i = 0; i < t->count; i++) {
        const Transfer *other = &t->transfers[i];
        if (other->is_seated && t->places[i].rule.bank == BANK_X87 &&
            ((other->input.bits && transfer->input.bits) || (other->output && transfer->output)))
            choices &= ~(1U << t->places[i].reg);
    }
    if (!choices)
        return false;
    place->reg = first_register(choices);
    if (transfer->input.bits)
        t->x87_depth = MAX(t->x87_depth, place->reg + 1);
    return transfer->is_seated = true;
}

// False if the address needs a register.
static bool address_directly(Statement *t, uint32_t index) {
    PlacedOperand *place = &t->places[index];
    Operand address = where_is(t->s, t->transfers[index].input);
    if (is_address(address) && has_special_base(address)) {
        place->symbol = (SymbolId){(uint32_t)operand_value(address)};
        place->rule.number += operand_addend(address);
    } else if (is_immediate(address) || (is_address(address) && !t->borrows_frame_pointer)) {
        place->has_base = is_address(address);
        place->reg = operand_base(address);
        place->rule.number += operand_value(address);
    } else {
        return false;
    }
    t->transfers[index].input = NO_REF;
    return true;
}

static void place_in_cell(PlacedOperand *place, Operand cell) {
    place->rule.kind = ASM_MEMORY;
    place->rule.number = operand_value(cell);
    place->reg = operand_base(cell);
    place->has_base = true;
}

// Those of a lower rank choose first. Negative if it needs no register.
static int rank_of(Statement *t, uint32_t index) {
    AsmRule *rule = &t->places[index].rule;
    const Transfer *transfer = &t->transfers[index];
    if (rule->kind == ASM_IMMEDIATE && transfer->input.bits)
        t->places[index].symbol = ref_symbol(transfer->input);
    if (rule->kind == ASM_MEMORY && !address_directly(t, index)) {
        t->places[index].has_base = true;
        rule->bank = BANK_INTEGER;
        rule->registers = INTEGER_REGISTERS & ~FRAME_REGISTERS;
    } else if (!takes_register(rule)) {
        return -1;
    }
    if (is_power_of_two(rule->registers) && !(rule->flags & ASM_OR_MEMORY))
        return 0;
    bool is_one_sided = !(rule->flags & ASM_WRITTEN) || !(transfer->input.bits || rule->flags & ASM_EARLY);
    return 1 + is_one_sided + 2 * (count_of(rule->registers) > NARROW_CLASS) + 4 * !!(rule->flags & ASM_OR_MEMORY);
}

static COLD void report_no_register(const Statement *t, uint32_t index) {
    const AsmRule *rule = &t->places[index].rule;
    bool is_fixed = is_power_of_two(rule->registers);
    diag_error(t->s->code.arena.pool->diags, t->s->insts[t->s->now].loc,
               !is_fixed ? "no register is left for operand %u of this 'asm'"
               : rule->registers & t->statement->clobbers[rule->bank]
                   ? "operand %u of this 'asm' needs a register that is also in its list of clobbers"
                   : "operand %u of this 'asm' needs a register that another operand has",
               index);
}

static bool choose_registers(Statement *t, bool is_last_try) {
    int ranks[ASM_MOST_OPERANDS];
    uint32_t ranks_seen = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        ranks[i] = rank_of(t, i);
        ranks_seen |= ranks[i] < 0 ? 0 : 1U << ranks[i];
    }
    for (; ranks_seen; ranks_seen &= ranks_seen - 1) {
        for (uint32_t i = 0; i < t->count; i++) {
            const AsmRule *rule = &t->places[i].rule;
            if (ranks[i] != __builtin_ctz(ranks_seen) || (rule->bank == BANK_X87 ? take_x87_seat : take_seat)(t, i))
                continue;
            if (!(rule->flags & ASM_OR_MEMORY) || t->borrows_frame_pointer) {
                if (is_last_try)
                    report_no_register(t, i);
                return false;
            }
        }
    }
    return true;
}

// ---- Text

static TemplateArguments arguments_of(const Statement *t, const PlacedOperand *places, uint32_t count) {
    const Selector *s = t->s;
    return (TemplateArguments){
        places, count, t->statement->label_count, t->serial, s->func->header.features, s->insts[s->now].loc};
}

// A statement with nothing in it is only a barrier, and needs no assembler.
static void emit_text(Selector *s, Str text) {
    size_t blanks = 0;
    while (blanks < text.length && isspace((unsigned char)text.data[blanks]))
        blanks++;
    if (blanks == text.length)
        return;
    char *copy = arena_string(&s->code.arena, text);
    if (!s->func->header.is_naked)
        x64_erase_stack_rules(copy);
    x64_template(&s->code, (Str){copy, text.length}, s->insts[s->now].loc);
}

static void emit_substituted(Selector *s, Str text, TemplateArguments arguments) {
    s->text.count = 0;
    x64_substitute(&s->code.arena, &s->text, text, &arguments);
    emit_text(s, bytes_text(&s->text));
}

// The encoder has no forms for these.
static void move_foreign(const Statement *t, uint32_t index, bool loads) {
    PlacedOperand places[2] = {t->places[index], t->places[index]};
    const AsmRule *rule = &t->places[index].rule;
    unsigned size = MAX(rule->size, ir_type_size(t->transfers[index].input_type) > 4 ? 8 : 0);
    place_in_cell(&places[!loads], t->transfers[index].cell);
    const char *text = rule->bank == BANK_MMX     ? "movq %0, %1"
                       : rule->bank == BANK_MASK  ? (size == 8   ? "kmovq %0, %1"
                                                     : size == 4 ? "kmovd %0, %1"
                                                                 : "kmovw %0, %1")
                       : size == 16 || size == 32 ? "vmovups %0, %1"
                                                  : "vmovups %g0, %g1";
    emit_substituted(t->s, str_from(text), arguments_of(t, places, 2));
}

// ---- Inputs

static unsigned cell_size(const Statement *t, uint32_t index) {
    const AsmRule *rule = &t->places[index].rule;
    bool moves_whole_register = rule->bank == BANK_VECTOR && is_foreign(t, index);
    return moves_whole_register ? 64 : MAX(MAX(rule->size, 16), ir_type_size(t->transfers[index].input_type));
}

// An output of an `asm goto` is in a cell, as any value is at a label.
static bool needs_cell(const Statement *t, uint32_t index) {
    const AsmRule *rule = &t->places[index].rule;
    if (!takes_register(rule))
        return false;
    return !seat_of(t, index) || (t->transfers[index].output && (is_pair(rule) || t->statement->label_count));
}

static void fill_cells(Statement *t) {
    Selector *s = t->s;
    for (uint32_t i = 0; i < t->count; i++) {
        Transfer *transfer = &t->transfers[i];
        if (!needs_cell(t, i))
            continue;
        transfer->cell = x64_new_cell(s, cell_size(t, i), transfer->output ? s->last_uses[transfer->output].at : 0);
        if (transfer->input.bits && !seat_of(t, i))
            x64_store(s, transfer->input_type, transfer->cell, where_is(s, transfer->input));
        s->locked = 0;
        if (!transfer->is_seated)
            place_in_cell(&t->places[i], transfer->cell);
    }
}

static void push_x87_inputs(const Statement *t) {
    for (unsigned position = t->x87_depth; position--;) {
        Operand value = immediate(0);
        for (uint32_t i = 0; i < t->count; i++)
            if (is_foreign(t, i) && t->places[i].rule.bank == BANK_X87 && t->places[i].reg == position &&
                t->transfers[i].input.bits)
                value = t->transfers[i].cell;
        x64_push_x87(t->s, value);
    }
}

// Afterwards no input is in a register that another is moved to, so the moves can be in any order.
static void vacate_registers(const Statement *t) {
    Selector *s = t->s;
    RegisterSet taken = clobbered_by(t->statement), written = taken, settled = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        const Transfer *transfer = &t->transfers[i];
        RegisterSet seat = seat_of(t, i);
        bool is_there = seat && transfer->input.bits &&
                        operand_equal(where_is(s, transfer->input), in_register(first_register(seat)));
        taken |= seat;
        written |= is_there && !transfer->output ? 0 : seat;
        settled |= is_there && dies_here(s, first_register(seat)) ? seat : 0;
    }
    s->locked = taken;
    claim(s, written & ~settled);
}

static void move_inputs(const Statement *t) {
    Selector *s = t->s;
    for (uint32_t i = 0; i < t->count; i++) {
        const Transfer *transfer = &t->transfers[i];
        const PlacedOperand *place = &t->places[i];
        if (!transfer->is_seated || !transfer->input.bits || place->rule.bank == BANK_X87)
            continue;
        if (is_foreign(t, i)) {
            move_foreign(t, i, true);
            continue;
        }
        Register reg = first_register(as_register_set(place->rule.bank, 1U << place->reg));
        Operand value = where_is(s, transfer->input);
        bool is_split = transfer->input_type == IR_I128;
        x64_move(s, is_split ? W64 : value_width(transfer->input_type), reg, value);
        if (is_split)
            x64_move(s, W64, x64_partner_register(reg), x64_half(value, true));
    }
    push_x87_inputs(t);
}

// ---- Outputs

// The outputs are on top, and below them the inputs that were not popped.
static void pop_x87_stack(const Statement *t) {
    uint32_t left = ((1U << t->x87_depth) - 1) & ~t->statement->clobbers[BANK_X87];
    for (unsigned position = 0; position < 2; position++) {
        for (uint32_t i = 0; i < t->count; i++) {
            const Transfer *transfer = &t->transfers[i];
            if (!is_foreign(t, i) || t->places[i].rule.bank != BANK_X87 || t->places[i].reg != position ||
                !transfer->output)
                continue;
            x64_rm(&t->s->code, X_FSTP_F80, W128, transfer->cell);
            left &= transfer->input.bits ? ~(1U << position) : UINT32_MAX;
        }
    }
    for (; left; left &= left - 1)
        x64_bare(&t->s->code, X_FPOP);
}

// What is done on each way out of the statement. It keeps the flags.
static void leave_statement(const Statement *t) {
    Selector *s = t->s;
    for (int pops = t->borrows_frame_pointer ? 2 : 0; pops; pops--)
        x64_r(&s->code, X_POP, W64, RBP);
    for (uint32_t i = 0; i < t->count; i++) {
        const Transfer *transfer = &t->transfers[i];
        const PlacedOperand *place = &t->places[i];
        if (!transfer->output || !transfer->is_seated || place->rule.bank == BANK_X87)
            continue;
        if (is_foreign(t, i)) {
            move_foreign(t, i, false);
            continue;
        }
        Register reg = first_register(as_register_set(place->rule.bank, 1U << place->reg));
        if (place->rule.kind == ASM_CONDITION) {
            x64_set(&s->code, (ConditionCode)place->rule.number, reg);
            x64_load(s, IR_U8, reg, in_register(reg));
        }
        if (is_pair(&place->rule))
            x64_store(s, IR_I64, x64_half(transfer->cell, true), in_register(x64_partner_register(reg)));
        if (is_memory(transfer->cell))
            x64_store(s, is_pair(&place->rule) ? IR_I64 : s->insts[transfer->output].type, transfer->cell,
                      in_register(reg));
    }
    pop_x87_stack(t);
}

// The template jumps to a label of its own for each target, from where the statement is left as on any other way.
static void emit_ways_out(const Statement *t) {
    Selector *s = t->s;
    uint32_t falls_through = x64_new_label(&s->code);
    x64_jump(&s->code, falls_through);
    for (uint32_t i = 0; i < t->statement->label_count; i++) {
        s->text.count = 0;
        x64_append_goto_label(&s->code.arena, &s->text, t->serial, i);
        VEC_PUSH(&s->code.arena, &s->text, ':');
        emit_text(s, bytes_text(&s->text));
        leave_statement(t);
        x64_jump(&s->code, ir_asm_labels(s->func, t->statement)[i].index);
    }
    x64_place_label(&s->code, falls_through);
}

// The moves keep the flags, which may be outputs too.
static void emit_reporting_way(const Statement *t) {
    Selector *s = t->s;
    Arena *arena = &s->code.arena;
    const PlacedOperand *way = &t->places[t->count - 1];
    TemplateArguments arguments = arguments_of(t, t->places, t->count - 1);
    uint32_t count = arguments.label_count = (uint32_t)ir_asm_rules(s->func, t->statement)[t->count - 1].number;
    emit_substituted(s, t->statement->text, arguments);
    // Operand 0 is the way, and 1 the first label. One more label is the end.
    arguments = arguments_of(t, way, 1);
    arguments.label_count = count + 1;
    Bytes text = {0};
    for (uint32_t i = 0; i <= count; i++) {
        Str step =
            str_from(i < count ? arena_format(arena, "movl $%u, %%k0\n\tjmp %%l%u\n%%l%u:\t", i, count + 1, i + 1)
                               : arena_format(arena, "movl $%u, %%k0\n%%l%u:", i, count + 1));
        bytes_append(arena, &text, step.data, step.length);
    }
    emit_substituted(s, bytes_text(&text), arguments);
}

static void define_outputs(const Statement *t, const Inst *inst) {
    Selector *s = t->s;
    for (const Inst *input = inst - 1; input->op == IR_ASM_INPUT; input--)
        use(s, input->args[0]);
    for (const Inst *output = inst + 1; output->op == IR_ASM_OUTPUT; output++) {
        uint32_t index = (uint32_t)output->detail;
        s->now++;
        if (is_memory(t->transfers[index].cell))
            define_as(s, t->transfers[index].cell);
        else if (seat_of(t, index))
            define(s, first_register(seat_of(t, index)));
        else // after an error
            define_as(s, immediate(0));
    }
}

static void emit_statement(Statement *t) {
    Selector *s = t->s;
    fill_cells(t);
    vacate_registers(t);
    move_inputs(t);
    // Twice, so that the stack stays aligned.
    for (int pushes = t->borrows_frame_pointer ? 2 : 0; pushes; pushes--)
        x64_r(&s->code, X_PUSH, W64, RBP);
    for (uint32_t i = 0; i < t->count; i++)
        if (t->places[i].rule.kind == ASM_TIED)
            t->places[i].reg = t->places[t->places[i].rule.number].reg;
    if (t->statement->flags & ASM_VERBATIM)
        emit_text(s, t->statement->text);
    else if (UNLIKELY(t->statement->flags & ASM_REPORTS_WAY))
        emit_reporting_way(t);
    else
        emit_substituted(s, t->statement->text, arguments_of(t, t->places, t->count));
    if (t->statement->label_count)
        emit_ways_out(t);
    leave_statement(t);
}

void x64_select_asm(Selector *s, const Inst *inst) {
    Statement t;
    t.s = s;
    t.statement = &s->func->asms.items[inst->args[0].bits];
    t.count = t.statement->operand_count;
    t.serial = ++s->asm_count;
    t.borrows_frame_pointer = t.statement->clobbers[BANK_INTEGER] & REGISTER_BIT(RBP);
    t.x87_depth = 0;
    gather(&t, inst);
    if (t.statement->label_count)
        spill_all(s);
    bool is_seated = choose_registers(&t, !s->plan);
    if (!is_seated && s->plan) {
        x64_free_all_registers(s);
        t.x87_depth = 0;
        gather(&t, inst);
        is_seated = choose_registers(&t, true);
    }
    if (is_seated)
        emit_statement(&t);
    else
        memset(t.transfers, 0, sizeof t.transfers);
    define_outputs(&t, inst);
}
