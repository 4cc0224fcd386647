// What each operand can serve as, and the first form of a mnemonic that takes them all.
#include "base/vec.h"
#include "x64/unwind.h"
#include "x64/written.h"

PrefixGroup x64_prefix_group(uint8_t byte) {
    switch (byte) {
    case 0x67: return PREFIX_ADDRESS;
    case 0x66: return PREFIX_OPERAND;
    case 0xf2:
    case 0xf3: return PREFIX_REPEAT;
    case 0xf0: return PREFIX_LOCK;
    default: return (byte & 0xf0) == 0x40 ? PREFIX_REX : PREFIX_SEGMENT;
    }
}

uint8_t x64_segment_prefix(MachineRegister segment) {
    static const uint8_t prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65};
    return prefixes[segment.number];
}

// The System V ABI for AMD64, figure 3.36.
int x64_written_dwarf_register(MachineRegister reg) {
    switch (reg.kind) {
    case KIND_GPR64: return (int)x64_dwarf_register((Register)reg.number);
    case KIND_RIP: return 16;
    case KIND_XMM:
    case KIND_YMM:
    case KIND_ZMM: return reg.number < 16 ? 17 + reg.number : 67 + reg.number - 16;
    case KIND_X87: return 33 + reg.number;
    case KIND_MMX: return 41 + reg.number;
    case KIND_SEGMENT: return 50 + reg.number;
    case KIND_MASK: return 118 + reg.number;
    default: return -1;
    }
}

// ---- Operands

void x64_classify_immediate(WrittenOperand *operand) {
    // What is as wide as its operand takes any number, and the caller warns of one that is cut short.
    KindSet kinds = KIND_BIT(KIND_IMM8) | KIND_BIT(KIND_IMM16) | KIND_BIT(KIND_IMM32) | KIND_BIT(KIND_IMM64);
    int64_t number = operand->number;
    if (operand->is_symbolic) {
        operand->kinds = kinds | KIND_BIT(KIND_BYTE) | KIND_BIT(KIND_IMM32_FOR_64);
        return;
    }
    int64_t as_32 = number == (uint32_t)number ? (int32_t)number : number;
    int64_t as_16 = number == (uint16_t)number ? (int16_t)number : as_32;
    operand->kinds = kinds | (KindSet)(number == (int32_t)number) << KIND_IMM32_FOR_64 |
                     (KindSet)(number == (int8_t)number) << KIND_BYTE_FOR_64 |
                     (KindSet)(as_32 == (int8_t)as_32) << KIND_BYTE_FOR_32 |
                     (KindSet)(as_16 == (int8_t)as_16) << KIND_BYTE_FOR_16 |
                     (KindSet)(as_32 >= INT8_MIN && as_32 <= UINT8_MAX) << KIND_BYTE |
                     (KindSet)((uint64_t)number < 16) << KIND_NIBBLE | (KindSet)(number == 1) << KIND_ONE |
                     (KindSet)(number == 3) << KIND_THREE;
}

static const KindSet wide_parts = KIND_BIT(KIND_GPR64) | KIND_BIT(KIND_RIP) | KIND_BIT(KIND_RIZ);
static const KindSet narrow_parts = KIND_BIT(KIND_GPR32) | KIND_BIT(KIND_EIP) | KIND_BIT(KIND_EIZ);

const char *x64_classify_memory(WrittenOperand *operand) {
    unsigned base = operand->reg.kind, index = operand->index.kind;
    KindSet parts = KIND_BIT(base) | KIND_BIT(index);
    bool fits = operand->is_symbolic || operand->number == (int32_t)operand->number;
    operand->kinds = KIND_BIT(KIND_MEMORY) | KIND_BIT(KIND_STRING_SOURCE) | KIND_BIT(KIND_STRING_TARGET);
    if (LIKELY(base == KIND_GPR64 && !index && fits))
        return NULL;
    if (!base && !index) {
        operand->kinds = (fits ? operand->kinds : 0) | KIND_BIT(KIND_ABSOLUTE);
        return NULL;
    }
    if (base && (!(KIND_BIT(base) & (wide_parts | narrow_parts)) || base >= KIND_RIZ))
        return "the base of an address must be a general register of 64 or 32 bits, or the instruction pointer";
    if (index && base >= KIND_RIP)
        return "an address that is relative to the instruction pointer cannot have an index";
    if (index >= KIND_XMM && index <= KIND_ZMM)
        operand->kinds = KIND_BIT(KIND_XMM_INDEXED + index - KIND_XMM);
    else if (index && index != KIND_GPR64 && index != KIND_GPR32 && index < KIND_RIZ)
        return "the index of an address must be a general register of 64 or 32 bits, or a vector register";
    else if (index && index < KIND_RIZ && operand->index.number == 4)
        return "the stack pointer cannot be an index";
    if (parts & wide_parts && parts & narrow_parts)
        return "the base and the index of an address must be of one size";
    if (!fits && !(parts & narrow_parts) &&
        (operand->number > UINT32_MAX || operand->number < -(int64_t)UINT32_MAX - 1))
        return "the displacement does not fit in 32 bits";
    if (!fits && !(parts & narrow_parts))
        operand->kinds = KIND_BIT(KIND_WRAPPING);
    if (operand->number > 0) // GNU as keeps four bytes for a negative one that wraps
        operand->number = (int32_t)operand->number;
    return NULL;
}

// ---- Forms

static ALWAYS_INLINE bool operand_fits(const InstructionForm *form, const WrittenOperand *operand, unsigned index) {
    unsigned slot = form->slots[index];
    return operand->kinds >> form->kinds[index] & 1 && (slot < SLOT_FIXED || slot - SLOT_FIXED == operand->reg.number);
}

static bool size_fits(const Written *written, const InstructionForm *form, unsigned index) {
    unsigned size = written->operands[index].size;
    if (!kind_is_memory(form->kinds[index]))
        return form->kinds[index] < KIND_REL8 || !size;
    unsigned wanted = written->decorations.broadcast ? form->broadcast_size : form->memory_size;
    return !size || !wanted || size == wanted;
}

// Those from 16 up exist only in EVEX.
static bool uses_high_register(const Written *written) {
    unsigned numbers = 0;
    for (unsigned i = 0; i < written->operand_count; i++)
        numbers |= written->operands[i].reg.number | written->operands[i].index.number;
    return numbers >= 16;
}

// What stands in the way, or NULL.
static const char *check_decorations(const Written *written, const InstructionForm *form) {
    const Decorations *wanted = &written->decorations;
    bool is_evex = form->encoding == ENCODING_EVEX;
    if (wanted->encoding && form->encoding != (wanted->encoding == WANTS_EVEX ? ENCODING_EVEX : ENCODING_VEX))
        return "has no such encoding with these operands";
    if (!is_evex && uses_high_register(written))
        return "cannot use the vector registers from 16 up";
    if (wanted->mask && !(form->traits & TRAIT_MASKS))
        return "takes no mask with these operands";
    if (!wanted->mask && form->traits & TRAIT_NEEDS_MASK)
        return "needs a mask, from k1 to k7";
    if (wanted->zeroing && !(form->traits & TRAIT_ZEROES))
        return "cannot zero this destination";
    if (wanted->broadcast && !form->broadcast_count)
        return "cannot broadcast this operand";
    if (wanted->broadcast && wanted->broadcast != BROADCAST_TO_FIT && wanted->broadcast != form->broadcast_count)
        return "needs another number of copies in its broadcast";
    if (wanted->rounding && !(form->traits & (wanted->rounding == ROUNDING_SAE ? TRAIT_SUPPRESSES : TRAIT_ROUNDS)))
        return "does not take this control of rounding with these operands";
    return NULL;
}

static ALWAYS_INLINE bool kinds_fit(const Written *written, const InstructionForm *form) {
    if (form->operand_count != written->operand_count)
        return false;
    for (unsigned i = 0; i < written->operand_count; i++)
        if (!operand_fits(form, &written->operands[i], i))
            return false;
    return true;
}

static bool sizes_fit(const Written *written, const InstructionForm *form) {
    for (unsigned i = 0; written->syntax == SYNTAX_INTEL && i < written->operand_count; i++)
        if (!size_fits(written, form, i))
            return false;
    return true;
}

// Its opcode would be the one of `nop`, which leaves the high half of %rax as it is.
static bool is_false_exchange(const Written *written, const InstructionForm *form) {
    return form->opcode == 0x90 && !form->map && form->kinds[0] == KIND_GPR32 && !written->operands[0].reg.number &&
           !written->operands[1].reg.number;
}

// A move between two registers has two opcodes. The other one allows the short VEX prefix, if only the source is high.
static bool is_shorter_as_store(const Written *written, const InstructionForm *form) {
    unsigned last = written->operand_count - 1u;
    return form->encoding == ENCODING_VEX && form->map == 1 && form->slots[0] == SLOT_REG &&
           kind_is_register(form->kinds[last]) && written->operands[last].reg.number >= 8 &&
           written->operands[0].reg.number < 8 && written->decorations.encoding != WANTS_VEX3;
}

static NOINLINE const InstructionForm *choose_carefully(const Written *written, const uint16_t *choice,
                                                        const uint16_t *end) {
    const InstructionForm *first = NULL;
    unsigned wanted_slot = written->decorations.destination_slot;
    for (; choice < end; choice++) {
        const InstructionForm *form = &x64_forms[*choice];
        if (!kinds_fit(written, form) || !sizes_fit(written, form) || check_decorations(written, form) ||
            is_false_exchange(written, form))
            continue;
        if (!first) {
            first = form;
            if (!wanted_slot && is_shorter_as_store(written, form))
                wanted_slot = SLOT_RM;
        }
        if (!wanted_slot || (form->slots[0] == wanted_slot && form->encoding == first->encoding))
            return form;
    }
    return first;
}

const InstructionForm *x64_choose_form(const Written *written) {
    FormChoices choices = written->mnemonic->choices[written->syntax];
    for (const uint16_t *choice = x64_choices + choices.first, *end = choice + choices.count; choice < end; choice++) {
        const InstructionForm *form = &x64_forms[*choice];
        if (!kinds_fit(written, form))
            continue;
        bool is_plain = !form->encoding && !form->map && form->opcode != 0x90 &&
                        memcmp(&written->decorations, &(Decorations){0}, sizeof(Decorations)) == 0;
        if (!is_plain)
            return choose_carefully(written, choice, end);
        if (sizes_fit(written, form))
            return form;
    }
    return NULL;
}

// ---- Why none fits

static const char *describe_kind(unsigned kind) {
    static const char descriptions[][32] = {
        [KIND_GPR8] = "an 8-bit register",
        [KIND_GPR16] = "a 16-bit register",
        [KIND_GPR32] = "a 32-bit register",
        [KIND_GPR64] = "a 64-bit register",
        [KIND_SEGMENT] = "a segment register",
        [KIND_CONTROL] = "a control register",
        [KIND_DEBUG] = "a debug register",
        [KIND_X87] = "an x87 register",
        [KIND_MMX] = "an mm register",
        [KIND_XMM] = "an xmm register",
        [KIND_YMM] = "a ymm register",
        [KIND_ZMM] = "a zmm register",
        [KIND_MASK] = "a mask register",
        [KIND_BOUND] = "a bounds register",
        [KIND_TILE] = "a tile register",
        [KIND_MEMORY] = "memory",
        [KIND_XMM_INDEXED] = "memory indexed by xmm",
        [KIND_YMM_INDEXED] = "memory indexed by ymm",
        [KIND_ZMM_INDEXED] = "memory indexed by zmm",
        [KIND_ABSOLUTE] = "an absolute address",
        [KIND_STRING_SOURCE] = "memory",
        [KIND_STRING_TARGET] = "memory",
        [KIND_NIBBLE] = "a 4-bit immediate",
        [KIND_BYTE] = "an 8-bit immediate",
        [KIND_IMM8] = "an immediate",
        [KIND_IMM16] = "an immediate",
        [KIND_IMM32] = "an immediate",
        [KIND_IMM32_FOR_64] = "a signed 32-bit immediate",
        [KIND_IMM64] = "an immediate",
        [KIND_REL8] = "a label",
        [KIND_REL16] = "a label",
        [KIND_REL32] = "a label",
    };
    return descriptions[kind];
}

static const char *describe_fixed_register(Arena *arena, unsigned kind, unsigned number) {
    const RegisterName *best = NULL;
    for (const RegisterName *entry = x64_register_slots; entry < x64_register_slots + COUNT_OF(x64_register_slots);
         entry++)
        if (entry->reg.kind == kind && entry->reg.number == number && !entry->reg.rex)
            best = entry;
    return best ? arena_format(arena, "%.*s", LONGEST_REGISTER_NAME, best->name) : "";
}

static const char *describe_operand(Arena *arena, const InstructionForm *form, unsigned index, bool with_size) {
    unsigned kind = form->kinds[index];
    if (form->slots[index] >= SLOT_FIXED)
        return describe_fixed_register(arena, kind, form->slots[index] - SLOT_FIXED);
    if (with_size && kind_is_memory(kind) && form->memory_size)
        return arena_format(arena, "%s of %u byte%s", describe_kind(kind), form->memory_size,
                            form->memory_size > 1 ? "s" : "");
    return describe_kind(kind);
}

static const char *list_alternatives(Arena *arena, const StringList *list) {
    const char *text = "";
    for (uint32_t i = 0; i < list->count; i++)
        text = arena_format(arena, "%s%s%s", text, !i ? "" : i + 1 < list->count ? ", " : " or ", list->items[i]);
    return text;
}

static void add_alternative(Arena *arena, StringList *list, const char *text) {
    VEC_EACH(known, list)
        if (strcmp(*known, text) == 0)
            return;
    if (*text)
        VEC_PUSH(arena, list, text);
}

// The only operand that does not fit the form; -1 if all do, and -2 if several do not.
static int lone_misfit(const Written *written, const InstructionForm *form) {
    int misfit = -1;
    for (unsigned i = 0; i < written->operand_count; i++)
        if (!operand_fits(form, &written->operands[i], i) || !size_fits(written, form, i))
            misfit = misfit == -1 ? (int)i : -2;
    return misfit;
}

static bool differ_only_in_size(unsigned a, unsigned b) {
    unsigned low = MIN(a, b), high = MAX(a, b);
    return low != high && ((low >= KIND_GPR8 && high <= KIND_GPR64) || (low >= KIND_XMM && high <= KIND_ZMM));
}

// If the form only wants this register to be as large as another one.
static const char *compare_sizes(Arena *arena, const Written *written, const InstructionForm *form, unsigned misfit) {
    const WrittenOperand *operand = &written->operands[misfit];
    if (operand->kinds != KIND_BIT(operand->reg.kind) || form->slots[misfit] >= SLOT_FIXED ||
        !differ_only_in_size(operand->reg.kind, form->kinds[misfit]))
        return NULL;
    for (unsigned i = 0; i < written->operand_count; i++)
        if (i != misfit && form->kinds[i] == form->kinds[misfit])
            return arena_format(arena, "the operands of '%s' differ in size: this is %s, and another is %s",
                                written->mnemonic->name, describe_kind(operand->reg.kind),
                                describe_kind(form->kinds[i]));
    return NULL;
}

const char *x64_explain_mismatch(Arena *arena, const Written *written, int *operand) {
    FormChoices choices = written->mnemonic->choices[written->syntax];
    const char *name = written->mnemonic->name, *obstacle = NULL, *unequal[MAX_OPERANDS] = {0};
    StringList wanted[MAX_OPERANDS] = {0}, counts = {0};
    unsigned count_set = 0;
    for (*operand = 0; *operand < written->operand_count; ++*operand)
        if (written->operands[*operand].kinds == KIND_BIT(KIND_WRAPPING))
            return "the displacement does not fit in 32 bits with a sign";
    for (unsigned i = 0; i < choices.count; i++) {
        const InstructionForm *form = &x64_forms[x64_choices[choices.first + i]];
        count_set |= 1u << form->operand_count;
        int misfit = form->operand_count == written->operand_count ? lone_misfit(written, form) : -2;
        if (misfit == -1)
            obstacle = check_decorations(written, form);
        else if (misfit >= 0)
            add_alternative(arena, &wanted[misfit],
                            describe_operand(arena, form, (unsigned)misfit, written->operands[misfit].size));
        if (misfit >= 0 && !unequal[misfit])
            unequal[misfit] = compare_sizes(arena, written, form, (unsigned)misfit);
    }
    *operand = -1;
    if (obstacle)
        return arena_format(arena, "'%s' %s", name, obstacle);
    if (!(count_set >> written->operand_count & 1)) {
        for (unsigned count = 0; count <= MAX_OPERANDS; count++)
            if (count_set >> count & 1)
                add_alternative(arena, &counts, arena_format(arena, "%u", count));
        return arena_format(arena, "'%s' takes %s operand%s, not %u", name, list_alternatives(arena, &counts),
                            count_set == 2 ? "" : "s", written->operand_count);
    }
    // A source is more often wrong than a destination.
    for (*operand = written->operand_count - 1; *operand >= 0; --*operand)
        if (unequal[*operand])
            return unequal[*operand];
    for (*operand = written->operand_count - 1; *operand >= 0; --*operand)
        if (wanted[*operand].count)
            return arena_format(arena, "here '%s' needs %s", name, list_alternatives(arena, &wanted[*operand]));
    return arena_format(arena, "no form of '%s' takes these operands", name);
}
