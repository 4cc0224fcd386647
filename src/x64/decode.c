#include "x64/decode.h"

#include "x64/bytes.h"

enum { MOST_PREFIXES = LONGEST_INSTRUCTION - 1, READ_AHEAD = 48 };
enum { GROUP_NONE, GROUP_REX, GROUP_SEGMENT, GROUP_66, GROUP_67, GROUP_F3, GROUP_F2, GROUP_LOCK, GROUP_WAIT, GROUPS };

static const uint8_t prefix_groups[256] = {
    [REX... REX + 15] = GROUP_REX, [ES_PREFIX] = GROUP_SEGMENT, [CS_PREFIX] = GROUP_SEGMENT,
    [SS_PREFIX] = GROUP_SEGMENT,   [DS_PREFIX] = GROUP_SEGMENT, [FS_PREFIX] = GROUP_SEGMENT,
    [GS_PREFIX] = GROUP_SEGMENT,   [OPERAND_PREFIX] = GROUP_66, [ADDRESS_PREFIX] = GROUP_67,
    [REPZ_PREFIX] = GROUP_F3,      [REPNZ_PREFIX] = GROUP_F2,   [LOCK_PREFIX] = GROUP_LOCK,
    [FWAIT] = GROUP_WAIT,
};

typedef struct {
    Decoded *out;
    const uint8_t *start, *at; // READ_AHEAD bytes can be read from `start`
    const uint8_t *opcode;     // its first byte
    const uint8_t *seen;       // the end of what was looked at, if that is past `at`
    unsigned key, space;
    unsigned rex, rex_used;
    uint8_t last[GROUPS]; // the last prefix of each group: its place in `out->prefixes`, plus 1
    bool has_cs, has_ds;
    bool is_vector, is_evex, has_high_reg; // EVEX has a fifth bit for each register
    bool uses_segment, uses_address_size;
} Decoder;

// ---- Prefixes

// False if they are all that there is.
static bool read_prefixes(Decoder *d) {
    Decoded *out = d->out;
    for (unsigned group; (group = prefix_groups[*d->at]); d->at++) {
        uint8_t byte = *d->at;
        if (d->rex) { // it counts only just before an opcode
            d->seen = d->at + 1;
            return false;
        }
        if (group == GROUP_WAIT) {
            out->waits = true;
            d->last[GROUP_WAIT] = out->prefix_count;
            if (d->at == d->start)
                continue;
            d->at++;
            break;
        }
        out->prefixes[out->prefix_count++] = byte;
        d->last[group] = out->prefix_count;
        switch (group) {
        case GROUP_REX: d->rex = byte; break;
        case GROUP_66: d->key |= KEY_66; break;
        case GROUP_67: d->key |= KEY_67; break;
        case GROUP_F3: d->key = (d->key & ~KEY_F2) | KEY_F3; break;
        case GROUP_F2: d->key = (d->key & ~KEY_F3) | KEY_F2; break;
        case GROUP_SEGMENT:
            d->has_cs |= byte == CS_PREFIX;
            d->has_ds |= byte == DS_PREFIX;
            out->address.segment = byte >= FS_PREFIX ? byte : out->address.segment;
            break;
        default: break;
        }
        if (d->at + 1 - d->start == MOST_PREFIXES)
            return false;
    }
    // An fwait is a prefix only to the x87.
    if (UNLIKELY(out->waits) && (*d->at & 0xf8) != 0xd8) {
        out->prefix_count = d->last[GROUP_WAIT];
        out->prefixes[out->prefix_count++] = SHOWN_FWAIT;
        d->seen = d->at + 1;
        return false;
    }
    return true;
}

// VEX, XOP or EVEX. False if it has no meaning.
static bool read_vector_prefix(Decoder *d) {
    static const uint16_t implied[] = {0, KEY_66, KEY_F3, KEY_F2};
    Decoded *out = d->out;
    const uint8_t *bytes = d->at;
    bool is_short = bytes[0] == 0xc5;
    unsigned map = is_short ? 1 : bytes[1] & 31, last = is_short ? bytes[1] & 0x7f : bytes[2];
    unsigned length = last >> 2 & 1;
    d->is_vector = true;
    d->is_evex = bytes[0] == 0x62;
    d->seen = bytes + (d->is_evex ? 5 : is_short ? 2 : 3);
    d->rex = ~bytes[1] >> 5 & (is_short ? REX_R : REX_R | REX_X | REX_B);
    d->at++;
    map &= d->is_evex ? 15 : 31;
    if (!((d->is_evex ? 0x6eU : bytes[0] == 0x8f ? 0x700U : 0xeU) >> map & 1))
        return false;
    d->at++;
    d->rex |= last >> 4 & REX_W;
    out->numbers[SLOT_VVVV] = ~last >> 3 & 15;
    d->space = map + (d->is_evex ? SPACE_EVEX : bytes[0] == 0x8f ? SPACE_XOP : SPACE_VEX);
    if (d->is_evex) {
        if (!length) // a bit that must be set
            return false;
        bool has_memory = bytes[5] < MOD_REGISTER;
        d->has_high_reg = !(bytes[1] & 16);
        out->numbers[SLOT_VVVV] |= (~bytes[3] & 8) << 1;
        out->mask = bytes[3] & 7;
        out->zeroes = bytes[3] >> 7;
        out->vector_length = bytes[3] >> 5 & 3;
        out->broadcasts = bytes[3] & 16 && has_memory;
        out->rounds = bytes[3] & 16 && !has_memory;
        length = out->rounds ? 2 : out->vector_length;
    }
    d->at = bytes + (d->is_evex ? 4 : is_short ? 2 : 3);
    d->key = (d->key & KEY_67) | implied[last & 3] | length << KEY_LENGTH_SHIFT;
    return true;
}

static void rename_prefix(Decoder *d, unsigned group, uint8_t shown) {
    if (d->last[group])
        d->out->prefixes[d->last[group] - 1] = shown;
}

// Leaves only the prefixes that the rest of the text does not stand for.
static NOINLINE void settle_prefixes(Decoder *d, bool has_memory, Syntax syntax) {
    Decoded *out = d->out;
    unsigned habits = out->reading->habits, taken = d->is_vector ? 0 : out->reading->taken & d->key;
    if (habits & HABIT_REPEATS)
        rename_prefix(d, GROUP_F3, SHOWN_REP);
    if (habits & HABIT_BOUNDS)
        rename_prefix(d, GROUP_F2, SHOWN_BND);
    bool locks = habits & HABIT_EXCHANGES || (d->last[GROUP_LOCK] && out->form->traits & TRAIT_LOCKS);
    if (has_memory && locks)
        rename_prefix(d, GROUP_F2, SHOWN_XACQUIRE);
    if (has_memory && (locks || (habits & HABIT_STORES && d->key & KEY_F3)))
        rename_prefix(d, GROUP_F3, SHOWN_XRELEASE);
    if (habits & HABIT_HINTED && d->has_cs != d->has_ds && syntax == SYNTAX_ATT) {
        out->hint = d->has_cs ? CS_PREFIX : DS_PREFIX;
        rename_prefix(d, GROUP_SEGMENT, 0);
    } else if (habits & HABIT_TRACKED && d->has_ds && !(d->key & KEY_66)) {
        out->address.segment = 0;
        rename_prefix(d, GROUP_SEGMENT, SHOWN_NOTRACK);
    } else if (d->uses_segment) {
        rename_prefix(d, GROUP_SEGMENT, 0);
    }
    if (taken & (KEY_F3 | KEY_F2))
        rename_prefix(d, taken & KEY_F3 ? GROUP_F3 : GROUP_F2, 0);
    if (taken & KEY_66 && !(habits & HABIT_BAD && taken & (KEY_F3 | KEY_F2)))
        rename_prefix(d, GROUP_66, 0);
    bool is_loop = habits & HABIT_HINTED && x64_shown_names[out->reading->names[syntax]] == 'l';
    if ((taken & KEY_67 && !(is_loop && syntax == SYNTAX_INTEL)) || d->uses_address_size)
        rename_prefix(d, GROUP_67, 0);
}

// ---- Operands

// Little-endian, and extended by its sign.
static ALWAYS_INLINE int64_t read_signed(Decoder *d, unsigned size) {
    uint64_t bits;
    memcpy(&bits, d->at, sizeof bits);
    d->at += size;
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

// Any whole vector is shown as broadcast, even if the processor would refuse.
static void find_broadcast(const Decoder *d) {
    Decoded *out = d->out;
    bool is_whole = out->form->memory_size == 16 << out->vector_length;
    out->broadcast_size = out->form->broadcast_size ? out->form->broadcast_size
                          : !is_whole               ? 0
                          : d->rex & REX_W          ? 8
                                                    : 4;
}

static ALWAYS_INLINE void read_address(Decoder *d, unsigned modrm) {
    Decoded *out = d->out;
    DecodedAddress *address = &out->address;
    unsigned base = modrm & 7, mod = modrm & MOD_REGISTER;
    address->has_sib = base == RM_SIB;
    if (address->has_sib) {
        unsigned sib = *d->at++;
        base = sib & 7;
        address->index = (sib >> 3 & 7) | (d->rex & REX_X) << 2;
        address->scale_shift = sib >> 6;
        d->rex_used |= REX_X;
    }
    address->base = base | (d->rex & REX_B) << 3;
    address->has_base = mod || base != RM_NO_BASE;
    address->has_displacement = mod || !address->has_base;
    address->is_relative = !address->has_base && !address->has_sib;
    if (address->has_displacement)
        address->displacement = read_signed(d, mod == MOD_DISPLACEMENT_8 ? 1 : 4);
    if (d->is_evex && mod == MOD_DISPLACEMENT_8)
        address->displacement *= out->broadcast_size ? out->broadcast_size : out->form->displacement_scale;
    d->uses_segment = address->segment;
    d->uses_address_size = true;
}

static ALWAYS_INLINE void read_operands(Decoder *d, uint64_t address) {
    Decoded *out = d->out;
    const InstructionForm *form = out->form;
    uint64_t *immediate = out->immediates;
    for (unsigned i = 0; i < form->operand_count; i++) {
        unsigned kind = form->kinds[i], slot = form->slots[i];
        if (slot == SLOT_IMMEDIATE) {
            unsigned size = kind != KIND_ABSOLUTE ? kind_immediate_size(kind) : out->address.is_narrow ? 4 : 8;
            *immediate = (uint64_t)read_signed(d, size);
            if (kind >= KIND_REL8) {
                out->has_target = true;
                out->target = (address + (uint64_t)(d->at - d->start) + *immediate) & (size == 2 ? 0xffff : UINT64_MAX);
            }
            d->uses_segment |= kind == KIND_ABSOLUTE && out->address.segment;
            immediate++;
        } else if (kind == KIND_GPR8) {
            d->rex_used |= slot < SLOT_FIXED && out->numbers[slot] & 4 ? REX : 0;
        } else if (UNLIKELY(slot == SLOT_HIGH_NIBBLE)) {
            out->numbers[SLOT_HIGH_NIBBLE] = *d->at >> 4;
            out->numbers[SLOT_LOW_NIBBLE] = *d->at++ & 15;
        } else if (UNLIKELY(kind == KIND_MISFIT)) {
            d->seen = d->at + 1;
            d->at = d->opcode + 1;
        } else if (UNLIKELY(kind == KIND_STRING_SOURCE || kind == KIND_STRING_TARGET)) {
            d->uses_segment |= kind == KIND_STRING_SOURCE;
            d->uses_address_size = true;
        }
    }
    if (out->address.is_relative) {
        out->has_target = true;
        out->target = address + (uint64_t)(d->at - d->start) + (uint64_t)out->address.displacement;
    }
    if (UNLIKELY(out->reading->implied) && out->immediates[0] < IMPLIED_VALUES)
        out->implied_name = x64_implied_names[out->reading->implied][out->immediates[0]];
}

// ---- Instructions

static ALWAYS_INLINE void choose_reading(Decoded *out, unsigned space, unsigned opcode, unsigned key) {
    unsigned run = x64_runs[space << 8 | opcode];
    if (run & RUNS_BY_REG)
        run = x64_runs[run - RUNS_BY_REG + (key >> 3 & 7)];
    const Reading *reading = &x64_readings[run];
    while ((key & reading->mask) != reading->value)
        reading++;
    out->reading = reading;
    out->form = &x64_forms[reading->form];
}

// The instruction is `(bad)`, and ends at `end`.
static COLD void reject(Decoder *d, const uint8_t *end, bool shows_prefixes) {
    Decoded *out = d->out;
    d->seen = MAX(d->seen, d->at);
    d->at = end;
    out->reading = &x64_readings[0];
    out->form = &x64_forms[out->reading->form];
    out->prefix_count *= shows_prefixes;
    out->has_target = out->is_marked_evex = false;
    out->implied_name = out->hint = 0;
}

// Its opcode comes last.
static NOINLINE void read_3dnow(Decoder *d) {
    const uint8_t *operands = d->at;
    unsigned modrm = *d->at++;
    if (modrm < MOD_REGISTER)
        read_address(d, modrm);
    choose_reading(d->out, SPACE_3DNOW, *d->at, d->key);
    if (d->out->reading->habits & HABIT_BAD) {
        d->seen = d->at + 1;
        operands = d->opcode + 1;
    }
    d->at = operands;
}

static bool has_sound_vector_prefix(const Decoded *out) {
    return (out->reading->habits & HABIT_HAS_VVVV || !(out->numbers[SLOT_VVVV] & 15)) && (!out->zeroes || out->mask);
}

static NOINLINE bool settle_vector(Decoder *d, bool has_memory) {
    Decoded *out = d->out;
    unsigned habits = out->reading->habits, vvvv = out->numbers[SLOT_VVVV];
    if (d->is_evex) {
        bool has_high_rm = !has_memory && d->rex & REX_X;
        out->numbers[SLOT_REG] |= d->has_high_reg << 4;
        out->numbers[SLOT_RM] |= has_high_rm << 4;
        out->is_marked_evex = habits & HABIT_HAS_VEX_TWIN && !d->has_high_reg && !has_high_rm && vvvv < 16 &&
                              !out->mask && !out->broadcasts && !out->rounds && out->vector_length < 2;
        if (out->form->traits & TRAIT_NEEDS_MASK)
            out->address.index |= vvvv & 16;
    }
    return has_sound_vector_prefix(out) && (out->vector_length < 3 || out->rounds);
}

static ALWAYS_INLINE void read_instruction(Decoder *d, uint64_t address, Syntax syntax) {
    Decoded *out = d->out;
    const uint8_t *escape = d->opcode = d->at;
    if (*escape == 0x0f) {
        d->space = escape[1] == 0x38 ? 2 : escape[1] == 0x3a ? 3 : 1;
        d->at += d->space > 1 ? 2 : 1;
    } else if (UNLIKELY((*escape & 0xfe) == 0xc4 || *escape == 0x62 || (*escape == 0x8f && (escape[1] & 030) == 010))) {
        if (!read_vector_prefix(d)) {
            // A REX prefix before it is shown only if it has such bits itself.
            rename_prefix(d, d->rex ? GROUP_NONE : GROUP_REX, 0);
            reject(d, d->at, true);
            return;
        }
    }
    unsigned opcode = *d->at++, modrm = *d->at, rex = d->rex;
    const uint8_t *opcode_end = d->at;
    bool has_memory = modrm < MOD_REGISTER, is_3dnow = d->space == 1 && opcode == 0x0f;
    d->key |=
        (modrm & 077) | (has_memory ? 0 : KEY_NO_MEMORY) | (rex & REX_B ? KEY_REX_B : 0) | (rex & REX_W ? KEY_W : 0);
    d->key |= (modrm & ~KEY_REG) == RM_NO_BASE ? KEY_RELATIVE : 0;
    out->address.is_narrow = d->key & KEY_67;
    if (UNLIKELY(is_3dnow))
        read_3dnow(d);
    else
        choose_reading(out, d->space, opcode, d->key);

    unsigned habits = out->reading->habits;
    has_memory &= out->form->traits & TRAIT_MODRM && !(habits & HABIT_IGNORES_MOD);
    if (UNLIKELY(habits & HABIT_BAD)) {
        if (out->form->traits & TRAIT_MODRM || d->is_vector || d->space > 1)
            d->seen = d->at + 1 + (modrm < MOD_REGISTER && (modrm & 7) == RM_SIB);
        settle_prefixes(d, false, syntax);
        bool is_bare = habits & HABIT_BARE || !has_sound_vector_prefix(out);
        bool is_decorated = d->is_evex && !is_bare;
        reject(d, d->at, !is_bare);
        out->is_bad_evex = is_decorated;
        return;
    }
    out->numbers[SLOT_REG] = (modrm >> 3 & 7) | (rex & REX_R) << 1;
    out->numbers[SLOT_RM] = (modrm & 7) | (rex & REX_B) << 3;
    out->numbers[SLOT_OPCODE] = (opcode & 7) | (rex & REX_B) << 3;
    d->at += (out->form->traits & TRAIT_MODRM) != 0;
    if (UNLIKELY(out->broadcasts))
        find_broadcast(d);
    if (has_memory)
        read_address(d, modrm);
    d->at += is_3dnow;
    read_operands(d, address);

    out->has_rex = rex;
    if (UNLIKELY(d->is_vector)) {
        if (!settle_vector(d, has_memory)) {
            reject(d, opcode_end, false);
            return;
        }
    } else if (rex) {
        unsigned used = (d->rex_used | out->reading->rex_used) & rex;
        out->prefix_count -= used && (used | REX) == rex;
    }
    if (out->prefix_count)
        settle_prefixes(d, has_memory, syntax);
    if (UNLIKELY(d->at - d->start > LONGEST_INSTRUCTION))
        reject(d, d->start + LONGEST_INSTRUCTION, true);
}

void x64_decode(Decoded *decoded, Str code, uint64_t address, Syntax syntax) {
    uint8_t padded[READ_AHEAD];
    const uint8_t *start = (const uint8_t *)code.data;
    if (UNLIKELY(code.length < READ_AHEAD))
        start = memcpy(memset(padded, 0, sizeof padded), code.data, code.length);
    *decoded = (Decoded){.first_byte = *start};
    Decoder d = {.out = decoded, .start = start, .at = start, .seen = start};
    if (LIKELY(read_prefixes(&d))) {
        read_instruction(&d, address, syntax);
        decoded->length = (uint8_t)(d.at - start);
    } else {
        decoded->length = decoded->prefix_count;
    }
    // What is cut short gives way to its first byte.
    if (UNLIKELY((size_t)(MAX(d.at, d.seen) - start) > code.length)) {
        *decoded = (Decoded){.first_byte = *start, .length = 1, .prefix_count = prefix_groups[*start] != GROUP_NONE};
        decoded->prefixes[0] = *start == FWAIT ? SHOWN_FWAIT : *start;
    }
}
