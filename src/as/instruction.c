// Instructions in both syntaxes, from their text to their bytes and fixups.
#include <stdlib.h>

#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"
#include "base/words.h"

// What the encoder need not know of an operand.
typedef struct {
    Value value;
    const char *text;
    uint8_t modifier;
    bool is_starred;
} OperandValue;

// AT&T's operands are stored from the end backward, so that both syntaxes give Intel's order.
typedef struct {
    Written written;
    OperandValue *values;
    WrittenOperand operand_storage[MAX_OPERANDS];
    OperandValue value_storage[MAX_OPERANDS];
} Instruction;

// ---- Mnemonics and prefixes

static COLD _Noreturn void fail_at_mnemonic(Assembler *as, Str name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(x64_mnemonic_slots); i++) {
        const Mnemonic *mnemonic = &x64_mnemonics[x64_mnemonic_slots[i]];
        if (mnemonic->choices[as->syntax].count)
            suggestion_consider(&suggestion, str_from(mnemonic->name));
    }
    if (suggestion.best.length)
        as_fail(as, name.data, "there is no instruction called '%.*s'; did you mean '%.*s'?", STR_ARGS(name),
                STR_ARGS(suggestion.best));
    as_fail(as, name.data, "there is no instruction called '%.*s'", STR_ARGS(name));
}

static NOINLINE const Mnemonic *find_unusual_mnemonic(Assembler *as, Str name) {
    if (!name.length)
        as_fail_expecting(as, "an instruction");
    ShortName key = key_in_lower_case(name);
    char last = (char)(name.length > SHORT_NAME ? name.data[SHORT_NAME] | 0x20 : 0);
    const Mnemonic *mnemonic = name.length <= LONGEST_MNEMONIC ? x64_find_mnemonic(key.low, key.high, last) : NULL;
    if (!mnemonic)
        fail_at_mnemonic(as, name);
    if (!mnemonic->choices[as->syntax].count && mnemonic->kind != MNEMONIC_PREFIX)
        as_fail(as, name.data, "'%.*s' is an instruction only in %s syntax", STR_ARGS(name),
                as->syntax == SYNTAX_ATT ? "Intel's" : "AT&T's");
    return mnemonic;
}

static void parse_pseudo_prefix(Assembler *as, Decorations *decorations) {
    Str word = as_take_word(as);
    if (word_is(word, "vex") || word_is(word, "vex2"))
        decorations->encoding = WANTS_VEX;
    else if (word_is(word, "vex3") || word_is(word, "evex"))
        decorations->encoding = word_is(word, "vex3") ? WANTS_VEX3 : WANTS_EVEX;
    else if (word_is(word, "load") || word_is(word, "store"))
        decorations->destination_slot = word_is(word, "load") ? SLOT_REG : SLOT_RM;
    else if (word_is(word, "disp8") || word_is(word, "disp32"))
        decorations->displacement_size = word_is(word, "disp8") ? 1 : 4;
    else if (word_is(word, "rex"))
        decorations->wants_rex = true;
    else if (!word_is(word, "nooptimize"))
        as_fail(as, word.data, "there is no pseudo-prefix called '{%.*s}'", STR_ARGS(word));
    as_expect(as, '}');
}

static void add_prefix(Assembler *as, Written *written, uint8_t byte, const char *at) {
    PrefixGroup group = x64_prefix_group(byte);
    if (written->prefixes[group] && group != PREFIX_REX)
        as_fail(as, at, "the instruction already has a prefix of this kind");
    written->prefixes[group] |= byte;
}

// Leaves the mnemonic NULL if the statement holds only prefixes.
static NOINLINE void parse_prefixes_and_mnemonic(Assembler *as, Written *written, Str name) {
    for (;; name = as_take_word(as)) {
        if (!name.length && as_take(as, '{')) {
            parse_pseudo_prefix(as, &written->decorations);
            continue;
        }
        written->mnemonic = find_unusual_mnemonic(as, name);
        if (written->mnemonic->kind != MNEMONIC_PREFIX)
            return;
        add_prefix(as, written, written->mnemonic->byte, name.data);
        written->mnemonic = NULL;
        as_take(as, '/');
        if (as_at_end(as))
            return;
    }
}

// ---- Decorations

// After the brace.
static void parse_decoration(Assembler *as, Decorations *decorations) {
    static const char roundings[][3] = {"rn", "rd", "ru", "rz"};
    const char *start = as_here(as);
    MachineRegister mask = as_take_register(as);
    Str word = mask.kind ? STR("") : as_take_word(as);
    unsigned rounding = 0;
    while (rounding < COUNT_OF(roundings) && !word_is(word, roundings[rounding]))
        rounding++;
    if (mask.kind) {
        if (mask.kind != KIND_MASK || !mask.number || decorations->mask)
            as_fail(as, start, "an instruction can have one mask, which is one of k1 to k7");
        decorations->mask = mask.number;
    } else if (word_is(word, "z")) {
        decorations->zeroing = true;
    } else if (word_is(word, "sae")) {
        decorations->rounding = ROUNDING_SAE;
    } else if (rounding < COUNT_OF(roundings) && as_take(as, '-') && as_take_keyword(as, "sae")) {
        decorations->rounding = (uint8_t)(ROUNDING_NEAREST + rounding);
    } else if (word_is_among("1to2 1to4 1to8 1to16 1to32 ", word)) {
        decorations->broadcast = (uint8_t)strtol(word.data + strlen("1to"), NULL, 10);
    } else {
        as_fail(as, start, "expected a mask, 'z', a broadcast such as '1to8', or a rounding such as 'rn-sae'");
    }
    as_expect(as, '}');
}

// `operand` is NULL for decorations that stand alone.
static NOINLINE void parse_decorations(Assembler *as, Written *written, const WrittenOperand *operand) {
    Decorations *decorations = &written->decorations, before = *decorations;
    const char *start = as->at;
    while (as_take(as, '{'))
        parse_decoration(as, decorations);
    bool is_destination = operand && (as->syntax == SYNTAX_ATT ? as_at_end(as) : !written->operand_count);
    if ((decorations->mask != before.mask || decorations->zeroing != before.zeroing) && !is_destination)
        as_fail(as, start, "only the destination can have a mask");
    if (decorations->zeroing && !decorations->mask)
        as_fail(as, start, "{z} needs a mask");
    if (decorations->broadcast != before.broadcast && !(operand && operand->kinds & KIND_BIT(KIND_MEMORY)))
        as_fail(as, start, "only memory can be broadcast");
}

// ---- Operands

static ALWAYS_INLINE void parse_value(Assembler *as, WrittenOperand *operand, OperandValue *value) {
    value->value = as_parse_relocatable(as, &value->modifier);
    operand->is_symbolic = !is_constant(value->value) || value->modifier;
    operand->number = operand->is_symbolic ? 0 : value->value.addend;
}

static ALWAYS_INLINE void finish_immediate(const Written *written, WrittenOperand *operand, const OperandValue *value) {
    x64_classify_immediate(operand);
    if (UNLIKELY(value->modifier) && as_modifier_needs_64_bits(value->modifier))
        operand->kinds = KIND_BIT(KIND_IMM64);
    else if (UNLIKELY(value->modifier == MODIFIER_SIZE) && strncmp(written->mnemonic->name, "mov", 3) == 0)
        operand->kinds &= ~KIND_BIT(KIND_IMM32_FOR_64);
}

static ALWAYS_INLINE void finish_memory(Assembler *as, const Written *written, WrittenOperand *operand,
                                        const OperandValue *value) {
    if (UNLIKELY(written->prefixes[PREFIX_ADDRESS]) && operand->number == (uint32_t)operand->number)
        operand->number = (int32_t)operand->number;
    const char *problem = x64_classify_memory(operand);
    if (UNLIKELY(problem))
        as_fail(as, value->text, "%s", problem);
    if (UNLIKELY(value->modifier) && as_modifier_needs_64_bits(value->modifier))
        operand->kinds &= KIND_BIT(KIND_ABSOLUTE);
}

static uint8_t shift_of_scale(Assembler *as, int64_t scale, const char *at) {
    if (scale != 1 && scale != 2 && scale != 4 && scale != 8)
        as_fail(as, at, "the scale of an index must be 1, 2, 4 or 8, not %ld", scale);
    return (uint8_t)__builtin_ctz((unsigned)scale);
}

// At a parenthesis, which may also start an expression.
static ALWAYS_INLINE bool registers_follow(Assembler *as) {
    const char *start = as->at++;
    char next = as_peek(as);
    bool is_so = next == '%' || next == ',' || as_take_register(as).kind;
    as->at = start;
    return is_so;
}

// DISPLACEMENT(BASE, INDEX, SCALE)
static ALWAYS_INLINE void parse_att_memory(Assembler *as, const Written *written, WrittenOperand *operand,
                                           OperandValue *value) {
    if (as_peek(as) != '(' || !registers_follow(as))
        parse_value(as, operand, value);
    bool has_registers = as_take(as, '(');
    if (has_registers) {
        operand->reg = as_take_register(as);
        if (as_take(as, ',')) {
            operand->index = as_take_register(as);
            if (!operand->index.kind || (as_take(as, ',') && as_peek(as) != ')')) {
                const char *scale = as->at;
                uint8_t shift = shift_of_scale(as, as_parse_constant(as), scale);
                operand->scale_shift = operand->index.kind ? shift : 0;
            }
        } else if (!operand->reg.kind) {
            as_fail_expecting(as, "a register");
        }
        if (!as_take(as, ')'))
            as_fail_expecting(as, "')'");
    }
    // The port of `in` and `out` may be written as (%dx).
    if (UNLIKELY(operand->reg.kind == KIND_GPR16) && *value->text == '(' && operand->reg.number == 2 &&
        !operand->index.kind) {
        operand->kinds = KIND_BIT(KIND_PORT);
        return;
    }
    finish_memory(as, written, operand, value);
    if (!has_registers && !value->is_starred && !operand->segment_prefix)
        operand->kinds |= BRANCH_TARGET_KINDS;
}

static ALWAYS_INLINE void parse_att_operand(Assembler *as, const Written *written, WrittenOperand *operand,
                                            OperandValue *value) {
    if (*as->at == '$') {
        as->at++;
        parse_value(as, operand, value);
        finish_immediate(written, operand, value);
        return;
    }
    value->is_starred = as_take(as, '*');
    MachineRegister reg = as_take_register(as);
    if (UNLIKELY(reg.kind == KIND_SEGMENT) && as_take(as, ':')) {
        operand->segment_prefix = x64_segment_prefix(reg);
        value->is_starred |= as_take(as, '*');
    } else if (reg.kind) {
        operand->reg = reg;
        operand->kinds = KIND_BIT(reg.kind);
        return;
    }
    parse_att_memory(as, written, operand, value);
}

static void place_intel_registers(Assembler *as, const IntelAddress *address, WrittenOperand *operand, const char *at) {
    for (unsigned i = 0; i < address->register_count; i++) {
        MachineRegister reg = address->registers[i].reg;
        int64_t scale = address->registers[i].scale;
        bool is_vector = reg.kind >= KIND_XMM && reg.kind <= KIND_ZMM;
        if (!scale && !is_vector && reg.kind < KIND_RIZ && !operand->reg.kind) {
            operand->reg = reg;
        } else if (operand->index.kind) {
            as_fail(as, at, "an address can have only one index");
        } else if (!scale && !is_vector && reg.kind < KIND_RIZ && reg.number == 4) { // the stack pointer
            operand->index = operand->reg;
            operand->reg = reg;
        } else {
            operand->index = reg;
            operand->scale_shift = shift_of_scale(as, MAX(scale, 1), at);
        }
    }
}

// Whether it is a symbol plus a number, perhaps under other names. GNU as takes that alone for memory, and any other
// formula for an immediate, whatever it comes to.
static bool names_a_place(Value value) {
    for (unsigned depth = 0; value.plus && !value.minus && depth < MAX_EXPRESSION_DEPTH; depth++) {
        if (value.plus->kind != IS_FORMULA)
            return value.plus->kind != IS_CONSTANT;
        if (value.plus->formula->op != OP_NONE)
            break;
        value = value.plus->formula->left;
    }
    return false;
}

static bool is_call_or_jump(const Mnemonic *mnemonic) {
    return strcmp(mnemonic->name, "call") == 0 || strcmp(mnemonic->name, "jmp") == 0;
}

static NOINLINE void parse_intel_operand(Assembler *as, Written *written, WrittenOperand *operand,
                                         OperandValue *value) {
    MachineRegister reg = as_take_register(as);
    if (reg.kind && as_peek(as) != ':') {
        operand->reg = reg;
        operand->kinds = KIND_BIT(reg.kind);
        return;
    }
    IntelAddress address = {0};
    as->at = value->text;
    as->address = &address;
    parse_value(as, operand, value);
    as->address = NULL;

    if (!address.register_count &&
        (address.is_offset || !(address.is_memory || (!address.joins_symbols && names_a_place(value->value)) ||
                                (address.size && is_call_or_jump(written->mnemonic))))) {
        finish_immediate(written, operand, value);
        operand->kinds |= BRANCH_TARGET_KINDS;
        return;
    }
    place_intel_registers(as, &address, operand, value->text);
    operand->segment_prefix = address.segment_prefix;
    operand->size = address.is_far ? 6 : address.size;
    finish_memory(as, written, operand, value);
    if (!address.is_memory)
        operand->kinds |= BRANCH_TARGET_KINDS;
    if (address.is_broadcast)
        written->decorations.broadcast = BROADCAST_TO_FIT;
}

static NOINLINE void reverse_operands(Instruction *instruction) {
    WrittenOperand *operands = instruction->written.operands;
    for (unsigned low = 0, high = instruction->written.operand_count; low + 1 < high; low++, high--) {
        WrittenOperand operand = operands[low];
        OperandValue value = instruction->values[low];
        operands[low] = operands[high - 1];
        instruction->values[low] = instruction->values[high - 1];
        operands[high - 1] = operand;
        instruction->values[high - 1] = value;
    }
}

// `jne,pt`
static NOINLINE void parse_branch_hint(Assembler *as, Written *written) {
    const char *start = as->at++;
    bool is_taken = as_take_keyword(as, "pt");
    if (!is_taken && !as_take_keyword(as, "pn"))
        as_fail(as, start, "expected an operand before the comma");
    add_prefix(as, written, is_taken ? 0x3e : 0x2e, start);
}

static ALWAYS_INLINE void parse_operands(Assembler *as, Instruction *instruction) {
    Written *written = &instruction->written;
    bool is_att = as->syntax == SYNTAX_ATT;
    if (UNLIKELY(as_peek(as) == ','))
        parse_branch_hint(as, written);
    for (bool has_more = !as_at_end(as); has_more; has_more = as_take(as, ',')) {
        if (UNLIKELY(as_peek(as) == '{')) {
            parse_decorations(as, written, NULL);
            continue;
        }
        if (UNLIKELY(written->operand_count == MAX_OPERANDS))
            as_fail(as, as->at, "no instruction has so many operands");
        unsigned index = is_att ? MAX_OPERANDS - 1u - written->operand_count : written->operand_count;
        WrittenOperand *operand = &instruction->operand_storage[index];
        OperandValue *value = &instruction->value_storage[index];
        *operand = (WrittenOperand){0};
        *value = (OperandValue){.text = as->at};
        if (is_att)
            parse_att_operand(as, written, operand, value);
        else
            parse_intel_operand(as, written, operand, value);
        if (UNLIKELY(as_peek(as) == '{'))
            parse_decorations(as, written, operand);
        written->operand_count++;
    }
    if (UNLIKELY(!as_at_end(as)))
        as_fail_expecting(as, "a comma or the end of the statement");
    unsigned first = is_att ? MAX_OPERANDS - written->operand_count : 0;
    written->operands = instruction->operand_storage + first;
    instruction->values = instruction->value_storage + first;
    if (UNLIKELY(written->mnemonic->kind == MNEMONIC_IN_INTEL_ORDER) && is_att)
        reverse_operands(instruction);
}

// ---- Bytes and fixups

static void put_prefixes(Assembler *as, const Written *written) {
    for (PrefixGroup group = 0; group < PREFIX_GROUPS; group++)
        if (written->prefixes[group])
            as_put_number(as, written->prefixes[group], 1);
}

// False if it is not a jump that has a short form too.
static bool put_jump(Assembler *as, const Instruction *instruction, const InstructionForm *form) {
    const OperandValue *target = &instruction->values[0];
    bool is_conditional = form->map == 1;
    if ((!is_conditional && form->opcode != 0xe9) || instruction->written.decorations.displacement_size == 4 ||
        !target->value.plus || target->modifier > MODIFIER_PLT || instruction->written.prefixes[PREFIX_OPERAND])
        return false;
    put_prefixes(as, &instruction->written);
    as_add_fragment(as, (Fragment){.kind = FRAGMENT_BRANCH,
                                   .value = target->value,
                                   .detail = is_conditional ? form->opcode & 15 : JUMP_ALWAYS,
                                   .goes_by_plt = target->modifier,
                                   .loc = as_loc(as, target->text)});
    return true;
}

// The instructions that a linker can turn from a load through the GOT into a direct use (the ABI's section B.2).
static uint8_t relaxable_type(const Assembler *as, const Written *written, const InstructionForm *form) {
    bool is_rewritable = form->opcode == 0x8b || form->opcode == 0x85 || (form->opcode & ~0x38) == 0x03 ||
                         (form->opcode == 0xff && (form->modrm == 020 || form->modrm == 040));
    if (as->options.plain_relocations || form->encoding || form->map || written->prefixes[PREFIX_OPERAND] ||
        !is_rewritable)
        return 0;
    return written->has_rex ? R_X86_64_REX_GOTPCRELX : R_X86_64_GOTPCRELX;
}

static bool is_known_to_be_local(const Symbol *symbol) {
    return symbol && symbol->kind == IS_LABEL && symbol->binding <= BINDS_LOCALLY && !symbol->is_compiled &&
           symbol->type != STT_GNU_IFUNC;
}

static NOINLINE void add_fixup(Assembler *as, const Instruction *instruction, const InstructionForm *form,
                               unsigned index, unsigned length) {
    const Written *written = &instruction->written;
    const WrittenOperand *operand = &written->operands[index];
    const OperandValue *value = &instruction->values[index];
    unsigned kind = form->kinds[index];
    Fixup fixup = {.value = value->value,
                   .loc = as_loc(as, value->text),
                   .size = operand->field_size,
                   .modifier = value->modifier};
    if (kind >= KIND_REL8 || (kind == KIND_MEMORY && operand->reg.kind >= KIND_RIP)) {
        fixup.use = kind >= KIND_REL8 && (value->modifier || !is_known_to_be_local(value->value.plus)) ? FIELD_BRANCH
                                                                                                       : FIELD_RELATIVE;
        fixup.value.addend = (int64_t)((uint64_t)fixup.value.addend - (length - operand->field_offset));
        if (value->modifier == MODIFIER_GOTPCREL)
            fixup.detail = relaxable_type(as, written, form);
    } else if (kind == KIND_IMM32_FOR_64 || (form->slots[index] == SLOT_RM && !written->prefixes[PREFIX_ADDRESS] &&
                                             (form->opcode != 0x8d || form->map || form->operand_size == 8))) {
        fixup.use = FIELD_SIGNED;
    }
    // By itself, this name means the distance from the instruction to the table.
    if (kind >= KIND_ONE && kind < KIND_REL8 && fixup.value.plus && !fixup.value.minus && !fixup.modifier &&
        str_equal(symbol_name(fixup.value.plus), GOT_NAME))
        fixup.value.minus = as_label_at(as, as_spot(as));
    if (fixup.size)
        as_add_fixup(as, operand->field_offset, fixup);
}

// `call *x@TLSCALL(%rax)` has no displacement: its relocation marks the instruction.
static NOINLINE void mark_descriptor_call(Assembler *as, WrittenOperand *operand, const OperandValue *value) {
    operand->is_symbolic = false;
    as_add_fixup(as, 0, (Fixup){.value = value->value, .loc = as_loc(as, value->text), .modifier = MODIFIER_TLSCALL});
}

// A register without its `%` was read as a symbol.
static void question_bare_registers(Assembler *as, const Instruction *instruction) {
    const Written *written = &instruction->written;
    for (unsigned i = 0; i < written->operand_count; i++) {
        const OperandValue *value = &instruction->values[as->syntax == SYNTAX_ATT ? written->operand_count - 1 - i : i];
        Str name = name_at(value->text + strspn(value->text, "*[( \t"));
        if (!value->value.plus || !name.length || name.length > LONGEST_REGISTER_NAME ||
            !x64_find_register(key_in_lower_case(name).low).kind)
            continue;
        as_fail(as, name.data, "here '%.*s' is a symbol: write '%%%.*s' for the register, or %s", STR_ARGS(name),
                STR_ARGS(name),
                as->syntax == SYNTAX_ATT ? "put '.intel_syntax noprefix' before text in Intel's syntax"
                                         : "add 'noprefix' to '.intel_syntax'");
    }
}

static COLD _Noreturn void fail_to_match(Assembler *as, const Instruction *instruction) {
    question_bare_registers(as, instruction);
    int index;
    const char *problem = x64_explain_mismatch(&as->arena, &instruction->written, &index);
    as_fail(as, index < 0 ? as->statement : instruction->values[index].text, "%s", problem);
}

static NOINLINE void question_size(Assembler *as, const Instruction *instruction, const InstructionForm *form) {
    const Written *written = &instruction->written;
    unsigned index = 0;
    while (!kind_is_memory(form->kinds[index]))
        index++;
    if (written->operands[index].size ? written->decorations.broadcast != BROADCAST_TO_FIT
                                      : written->decorations.broadcast)
        return;
    if (written->prefixes[PREFIX_OPERAND] || written->prefixes[PREFIX_REX] & 8)
        return;
    if (as->syntax == SYNTAX_INTEL)
        as_fail(as, instruction->values[index].text, "'%s' needs the size of this operand, as in 'DWORD PTR'",
                written->mnemonic->name);
    if (form->kinds[0] >= KIND_XMM && form->kinds[0] <= KIND_MASK && form->memory_size >= 16)
        as_fail(as, as->statement, "'%s' needs a suffix, x, y or z, for the size of its memory",
                written->mnemonic->name);
    as_warn(as, as->statement, "'%s' has no suffix and no register to give its size, so it works on %u bits",
            written->mnemonic->name, 8 * form->memory_size);
}

static ALWAYS_INLINE void put_instruction(Assembler *as, Instruction *instruction) {
    Written *written = &instruction->written;
    const InstructionForm *form = x64_choose_form(written);
    if (UNLIKELY(!form))
        fail_to_match(as, instruction);
    if (UNLIKELY(form->traits & TRAIT_AMBIGUOUS && !written->mnemonic->choices[written->syntax].states_size))
        question_size(as, instruction, form);
    if (form->kinds[0] >= KIND_REL8) {
        if (form->kinds[0] == KIND_REL32 && put_jump(as, instruction, form))
            return;
        written->operands[0].is_symbolic = true;
        written->operands[0].number = 0;
    } else if (UNLIKELY(form->operand_count == 1 && instruction->values[0].modifier == MODIFIER_TLSCALL)) {
        mark_descriptor_call(as, &written->operands[0], &instruction->values[0]);
    }

    unsigned length = x64_encode_written(written, form, (uint8_t *)as_room(as, ENCODING_ROOM));
    if (UNLIKELY(written->problem))
        as_fail(as, as->statement, "%s", written->problem);
    for (unsigned i = form->operand_count; i-- > 0;) {
        const WrittenOperand *operand = &written->operands[i];
        if (UNLIKELY(instruction->values[i].is_starred) && !(form->traits & TRAIT_BRANCHES))
            as_fail(as, instruction->values[i].text, "only a jump or a call can have '*'");
        if (operand->is_symbolic)
            add_fixup(as, instruction, form, i, length);
        else if (UNLIKELY(form->kinds[i] >= KIND_IMM8) && !fits_in_bytes(operand->number, operand->field_size))
            as_warn(as, instruction->values[i].text, "%#lx is cut to %u bits", operand->number,
                    8 * operand->field_size);
    }
    as_advance(as, length);
}

void as_parse_instruction(Assembler *as, Str name) {
    Instruction instruction;
    Written *written = &instruction.written;
    ShortName key = key_of(name);
    *written = (Written){.mnemonic = x64_find_mnemonic(key.low, key.high, 0), .syntax = as->syntax};
    if (UNLIKELY(!written->mnemonic || !written->mnemonic->choices[as->syntax].count || name.length > SHORT_NAME))
        parse_prefixes_and_mnemonic(as, written, name);
    if (as->row_is_pending)
        as_add_pending_row(as);
    if (UNLIKELY(!written->mnemonic)) {
        put_prefixes(as, written);
        return;
    }
    parse_operands(as, &instruction);
    put_instruction(as, &instruction);
}
