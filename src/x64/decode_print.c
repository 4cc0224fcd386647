// A decoded instruction in AT&T's or Intel's syntax. Words are copied at their full room and then cut to length.
#include "base/hex.h"
#include "x64/bytes.h"
#include "x64/decode.h"

enum { OPERAND_COLUMN = 7, STACK_POINTER = 4, SOURCE_INDEX = 6, TARGET_INDEX = 7, TABLE_BASE = 3, XLAT = 0xd7 };

#define PUT(at, literal) ((char *)memcpy(at, literal, sizeof(literal)) + sizeof(literal) - 1)

static ALWAYS_INLINE char *put_number(char *at, uint64_t number) {
    return put_hex(PUT(at, "0x"), number);
}

static ALWAYS_INLINE char *put_signed(char *at, int64_t number) {
    *at = '-';
    return put_number(at + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static ALWAYS_INLINE char *put_register(char *at, unsigned kind, unsigned number, Syntax syntax) {
    const RegisterText *text = &x64_register_texts[kind][number];
    *at = '%';
    at += syntax == SYNTAX_ATT;
    return (char *)memcpy(at, text, sizeof *text) + text->length;
}

// ---- Memory

static char *put_segment(char *at, uint8_t prefix, Syntax syntax) {
    unsigned number = prefix >= FS_PREFIX ? prefix - FS_PREFIX + 4 : prefix >> 3 & 3;
    return PUT(put_register(at, KIND_SEGMENT, number, syntax), ":");
}

static char *put_size(char *at, const Decoded *decoded) {
    static const char words[][8] = {"BYTE", "WORD", "DWORD", "QWORD", "XMMWORD", "YMMWORD", "ZMMWORD"};
    unsigned size = decoded->broadcast_size ? decoded->broadcast_size : decoded->form->memory_size;
    if (!size)
        return at;
    at = stpcpy(at, decoded->reading->habits & HABIT_OWORD ? "OWORD"
                    : size == 6                            ? "FWORD"
                    : size == 10                           ? "TBYTE"
                                                           : words[__builtin_ctz(size)]);
    return decoded->broadcast_size ? PUT(at, " BCST ") : PUT(at, " PTR ");
}

static ALWAYS_INLINE char *put_address(char *at, const DecodedAddress *address, unsigned kind, Syntax syntax) {
    unsigned width = address->is_narrow ? KIND_GPR32 : KIND_GPR64;
    bool is_intel = syntax == SYNTAX_INTEL;
    bool has_index = address->has_sib && (address->index != STACK_POINTER || kind != KIND_MEMORY);
    // An index that is always zero is shown where the address would be encoded otherwise without it.
    bool shows_index = has_index || address->scale_shift ||
                       (address->has_sib && (address->has_base ? (address->base & 7) != RM_SIB : address->is_narrow));
    int64_t displacement = address->displacement;
    if (UNLIKELY(address->is_narrow) && address->has_sib && !address->has_base && !has_index)
        displacement = (uint32_t)displacement;
    if (UNLIKELY(address->segment))
        at = put_segment(at, address->segment, syntax);
    if (UNLIKELY(!address->has_base && !address->is_relative && !shows_index))
        return put_number(is_intel && !address->segment ? PUT(at, "ds:") : at, (uint64_t)displacement);

    if (!is_intel && address->has_displacement)
        at = put_signed(at, displacement);
    *at++ = is_intel ? '[' : '(';
    if (address->has_base)
        at = put_register(at, width, address->base, syntax);
    else if (address->is_relative)
        at = put_register(at, KIND_RIP + address->is_narrow, RM_NO_BASE, syntax);
    if (shows_index) {
        if (!is_intel || address->has_base)
            *at++ = is_intel ? '+' : ',';
        unsigned index_kind = kind != KIND_MEMORY ? kind - KIND_XMM_INDEXED + KIND_XMM : width;
        at = put_register(at, has_index ? index_kind : (unsigned)KIND_RIZ + address->is_narrow, address->index, syntax);
        *at++ = is_intel ? '*' : ',';
        *at++ = "1248"[address->scale_shift];
    }
    if (is_intel && address->has_displacement)
        at = displacement < 0 && !address->is_relative ? put_signed(at, displacement)
                                                       : put_number(PUT(at, "+"), (uint64_t)displacement);
    *at++ = is_intel ? ']' : ')';
    return at;
}

static char *put_broadcast(char *at, const Decoded *decoded, Syntax syntax) {
    const InstructionForm *form = decoded->form;
    static const char counts[][3] = {"1", "2", "4", "8", "16", "32"};
    if (!decoded->broadcast_size)
        return PUT(at, "{bad}");
    if (syntax == SYNTAX_INTEL && !(form->traits & TRAIT_AMBIGUOUS))
        return at;
    return PUT(stpcpy(PUT(at, "{1to"), counts[__builtin_ctz(form->memory_size / decoded->broadcast_size)]), "}");
}

static char *put_string_operand(char *at, const Decoded *decoded, unsigned kind, Syntax syntax) {
    bool is_target = kind == KIND_STRING_TARGET;
    DecodedAddress address = {.has_base = true, .is_narrow = decoded->address.is_narrow};
    address.base = is_target ? TARGET_INDEX : decoded->form->opcode == XLAT ? TABLE_BASE : SOURCE_INDEX;
    address.segment = is_target ? ES_PREFIX : decoded->address.segment ? decoded->address.segment : DS_PREFIX;
    return put_address(syntax == SYNTAX_INTEL ? put_size(at, decoded) : at, &address, KIND_MEMORY, syntax);
}

// ---- Operands

static NOINLINE char *put_rare_register(char *at, unsigned kind, unsigned slot, unsigned number, Syntax syntax) {
    if (kind == KIND_X87) {
        at = put_register(at, kind, 0, syntax);
        return slot >= SLOT_FIXED ? at : mempcpy(at, (char[]){'(', (char)('0' + number % 8), ')'}, 3);
    }
    number &= kind == KIND_MMX || kind == KIND_SEGMENT ? 7 : kind == KIND_MASK && slot == SLOT_RM ? 15 : 31;
    if (!x64_register_texts[kind][number].length)
        return kind != KIND_SEGMENT ? PUT(at, "(bad)") : syntax == SYNTAX_ATT ? PUT(at, "%?") : PUT(at, "?");
    char *end = put_register(at, kind, number, syntax);
    if (kind == KIND_DEBUG && syntax == SYNTAX_ATT)
        at[2] = 'b';
    return end;
}

static ALWAYS_INLINE char *put_immediate(char *at, uint64_t value, unsigned kind, Syntax syntax) {
    static const uint8_t bits[] = {
        [KIND_NIBBLE] = 4,        [KIND_BYTE] = 8,         [KIND_BYTE_FOR_16] = 16, [KIND_BYTE_FOR_32] = 32,
        [KIND_IMM8] = 8,          [KIND_BYTE_FOR_64] = 64, [KIND_IMM16] = 16,       [KIND_IMM32] = 32,
        [KIND_IMM32_FOR_64] = 64, [KIND_IMM64] = 64};
    *at = '$';
    return put_number(at + (syntax == SYNTAX_ATT), value & UINT64_MAX >> (64 - bits[kind]));
}

static ALWAYS_INLINE char *put_operand(char *at, const Decoded *decoded, unsigned index, Syntax syntax) {
    const InstructionForm *form = decoded->form;
    unsigned kind = form->kinds[index], slot = form->slots[index];
    if (kind_is_register(kind)) {
        unsigned number = slot < SLOT_FIXED ? decoded->numbers[slot] : slot - SLOT_FIXED;
        if (kind <= KIND_GPR64)
            number = (number & 15) + (kind == KIND_GPR8 && !decoded->has_rex && number >= 4 ? HIGH_BYTES : 0);
        else if (kind < KIND_XMM || kind > KIND_ZMM)
            return put_rare_register(at, kind, slot, number, syntax);
        return put_register(at, kind, number, syntax);
    }
    if (slot == SLOT_RM) {
        if (UNLIKELY(kind != KIND_MEMORY) && !decoded->address.has_sib)
            return PUT(at, "(bad)");
        at = put_address(syntax == SYNTAX_INTEL ? put_size(at, decoded) : at, &decoded->address, kind, syntax);
        return UNLIKELY(decoded->broadcasts) ? put_broadcast(at, decoded, syntax) : at;
    }
    switch (kind) {
    case KIND_REL8:
    case KIND_REL16:
    case KIND_REL32: return at;
    case KIND_MISFIT: return PUT(at, "(bad)");
    case KIND_ONE: return PUT(at, "1");
    case KIND_PORT: return syntax == SYNTAX_ATT ? PUT(at, "(%dx)") : PUT(at, "dx");
    case KIND_STRING_SOURCE:
    case KIND_STRING_TARGET: return put_string_operand(at, decoded, kind, syntax);
    case KIND_NIBBLE: return put_immediate(at, decoded->numbers[slot], kind, syntax);
    case KIND_ABSOLUTE:
        if (decoded->address.segment || syntax == SYNTAX_INTEL)
            at = put_segment(at, decoded->address.segment ? decoded->address.segment : DS_PREFIX, syntax);
        return put_number(at, decoded->immediates[0] & (decoded->address.is_narrow ? UINT32_MAX : UINT64_MAX));
    default:
        return put_immediate(at, decoded->immediates[index && form->slots[index - 1] == SLOT_IMMEDIATE], kind, syntax);
    }
}

static char *put_mask(char *at, const Decoded *decoded, Syntax syntax) {
    if (decoded->mask)
        at = PUT(put_register(PUT(at, "{"), KIND_MASK, decoded->mask, syntax), "}");
    if (decoded->zeroes)
        at = PUT(at, "{z}");
    return decoded->form->traits & TRAIT_NEEDS_MASK && (!decoded->mask || decoded->zeroes) ? PUT(at, "/(bad)") : at;
}

static char *put_rounding(char *at, const Decoded *decoded) {
    if (decoded->form->traits & TRAIT_SUPPRESSES)
        return PUT(at, "{sae}");
    at = mempcpy(at, (char[]){'{', 'r', "nduz"[decoded->vector_length], '-'}, 4);
    return decoded->form->traits & TRAIT_ROUNDS ? PUT(at, "sae}") : PUT(at, "bad}");
}

// The operand that the rounding stands beside: the last register, which in AT&T's syntax must be a vector.
static unsigned rounded_operand(const InstructionForm *form, unsigned count, Syntax syntax) {
    unsigned index = count - 1;
    while (index && form->traits & (TRAIT_ROUNDS | TRAIT_SUPPRESSES) &&
           (!kind_is_register(form->kinds[index]) || (syntax == SYNTAX_ATT && form->kinds[index] <= KIND_GPR64)))
        index--;
    return index;
}

static ALWAYS_INLINE char *put_operands(char *at, const Decoded *decoded, unsigned count, Syntax syntax) {
    const InstructionForm *form = decoded->form;
    unsigned habits = decoded->reading->habits;
    unsigned rounded = UNLIKELY(decoded->rounds) ? rounded_operand(form, count, syntax) : MAX_OPERANDS;
    bool is_reversed = syntax == SYNTAX_ATT && !(habits & HABIT_IN_INTEL_ORDER);
    *at = '*';
    at += syntax == SYNTAX_ATT && habits & HABIT_INDIRECT;
    for (unsigned i = 0; i < count; i++) {
        unsigned index = is_reversed ? count - 1 - i : i;
        if (UNLIKELY(index == rounded) && syntax == SYNTAX_ATT)
            at = PUT(put_rounding(at, decoded), ",");
        at = put_operand(at, decoded, index, syntax);
        if (UNLIKELY(form->encoding == ENCODING_EVEX) && !index)
            at = put_mask(at, decoded, syntax);
        if (UNLIKELY(index == rounded) && syntax == SYNTAX_INTEL)
            at = put_rounding(form->traits & (TRAIT_ROUNDS | TRAIT_SUPPRESSES) ? at : PUT(at, ","), decoded);
        *at++ = ',';
    }
    return decoded->address.is_relative ? PUT(at - 1, "        # ") : at - 1;
}

static char *put_bad_decorations(char *at, const Decoded *decoded, const char *start, Syntax syntax) {
    at = at + 1 < start + OPERAND_COLUMN ? PUT(at, "  ") : PUT(at, " ");
    if (syntax == SYNTAX_INTEL)
        at = put_mask(at, decoded, syntax);
    else if (decoded->rounds)
        at = put_rounding(at, decoded);
    if (decoded->rounds && decoded->mask)
        *at++ = ',';
    return syntax == SYNTAX_ATT ? put_mask(at, decoded, syntax) : decoded->rounds ? put_rounding(at, decoded) : at;
}

// ---- Names

static const char *prefix_name(uint8_t prefix) {
    switch (prefix) {
    case SHOWN_REP: return "rep";
    case SHOWN_BND: return "bnd";
    case SHOWN_NOTRACK: return "notrack";
    case SHOWN_XACQUIRE: return "xacquire";
    case SHOWN_XRELEASE: return "xrelease";
    case SHOWN_FWAIT: return "fwait";
    case OPERAND_PREFIX: return "data16";
    case ADDRESS_PREFIX: return "addr32";
    case LOCK_PREFIX: return "lock";
    case REPNZ_PREFIX: return "repnz";
    case REPZ_PREFIX: return "repz";
    default: return NULL;
    }
}

// Each with a space after it.
static NOINLINE char *put_prefixes(char *at, const Decoded *decoded) {
    for (const uint8_t *prefix = decoded->prefixes; prefix < decoded->prefixes + decoded->prefix_count; prefix++) {
        if (!*prefix)
            continue;
        if (prefix_name(*prefix)) {
            at = stpcpy(at, prefix_name(*prefix));
        } else if ((*prefix & 0xf0) != REX) {
            at = put_segment(at, *prefix, SYNTAX_INTEL) - 1;
        } else {
            at = *prefix == REX ? PUT(at, "rex") : PUT(at, "rex.");
            for (unsigned bit = 0; bit < 4; bit++)
                if (*prefix & REX_W >> bit)
                    *at++ = "WRXB"[bit];
        }
        *at++ = ' ';
    }
    return at;
}

static ALWAYS_INLINE char *put_name(char *at, const Decoded *decoded, Syntax syntax) {
    unsigned habits = decoded->reading->habits;
    const char *name =
        x64_shown_names + (decoded->implied_name ? decoded->implied_name : decoded->reading->names[syntax]);
    if (UNLIKELY(decoded->is_marked_evex))
        at = PUT(at, "{evex} ");
    if (UNLIKELY(decoded->waits) && habits & HABIT_UNWAITING)
        return mempcpy(PUT(at, "f"), name + 2, (size_t)name[-1] - 2);
    at = (char *)memcpy(at, name, NAME_ROOM) + name[-1];
    if (UNLIKELY(decoded->hint))
        return decoded->hint == DS_PREFIX ? PUT(at, ",pt") : PUT(at, ",pn");
    return at - (decoded->broadcasts && habits & HABIT_LENGTH_NAMED && syntax == SYNTAX_ATT);
}

static ALWAYS_INLINE char *put_instruction(char *start, const Decoded *decoded, Syntax syntax) {
    char *at = decoded->prefix_count ? put_prefixes(start, decoded) : start;
    if (UNLIKELY(!decoded->reading))
        return at > start ? at - 1 : put_number(PUT(at, ".byte "), decoded->first_byte);
    at = put_name(at, decoded, syntax);
    const InstructionForm *form = decoded->form;
    unsigned count =
        form->operand_count - (decoded->implied_name || (syntax == SYNTAX_ATT && form->kinds[1] == KIND_ONE));
    if (UNLIKELY(decoded->is_bad_evex) && (decoded->mask || decoded->rounds))
        return put_bad_decorations(at, decoded, start, syntax);
    if (!count ||
        (syntax == SYNTAX_INTEL && decoded->reading->habits & HABIT_IN_INTEL_ORDER && kind_is_register(form->kinds[0])))
        return at;
    memset(at, ' ', OPERAND_COLUMN + 1);
    return put_operands(MAX(at + 1, start + OPERAND_COLUMN), decoded, count, syntax);
}

char *x64_print_decoded(char *at, const Decoded *decoded, Syntax syntax) {
    return syntax == SYNTAX_ATT ? put_instruction(at, decoded, SYNTAX_ATT) : put_instruction(at, decoded, SYNTAX_INTEL);
}
