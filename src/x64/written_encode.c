// The bytes of an instruction whose form is chosen (Intel's manual, volume 2, chapter 2).
#include "x64/bytes.h"
#include "x64/written.h"

// The operands, sorted by where they go. Register numbers have five bits.
typedef struct {
    unsigned reg, rm, index, vvvv, in_opcode, nibbles;
    unsigned rex_demands;
    bool rm_is_register, has_nibbles;
    WrittenOperand *memory;
} Parts;

static void set_prefix(Written *written, PrefixGroup group, uint8_t byte) {
    if (written->prefixes[group] && (group == PREFIX_REPEAT || written->prefixes[group] != byte))
        written->problem = "the instruction would have two prefixes of one kind";
    written->prefixes[group] = byte;
}

static bool is_narrow_address(const WrittenOperand *memory) {
    KindSet parts = KIND_BIT(memory->reg.kind) | KIND_BIT(memory->index.kind);
    return parts & (KIND_BIT(KIND_GPR32) | KIND_BIT(KIND_EIP) | KIND_BIT(KIND_EIZ));
}

static ALWAYS_INLINE void add_address_prefixes(Written *written, const WrittenOperand *memory, unsigned kind) {
    if (UNLIKELY(is_narrow_address(memory)))
        written->prefixes[PREFIX_ADDRESS] = 0x67;
    if (LIKELY(!memory->segment_prefix))
        return;
    bool is_on_stack = kind != KIND_STRING_SOURCE && memory->reg.kind <= KIND_GPR64 &&
                       (memory->reg.number == 4 || memory->reg.number == 5);
    if (kind == KIND_STRING_TARGET) {
        if (memory->segment_prefix != ES_PREFIX)
            written->problem = "the destination of a string instruction is always in the segment es";
    } else if (memory->segment_prefix != (is_on_stack ? SS_PREFIX : DS_PREFIX)) {
        set_prefix(written, PREFIX_SEGMENT, memory->segment_prefix);
    }
}

static ALWAYS_INLINE Parts sort_operands(Written *written, const InstructionForm *form) {
    Parts parts = {0};
    for (unsigned i = 0; i < form->operand_count; i++) {
        WrittenOperand *operand = &written->operands[i];
        unsigned number = operand->reg.number, slot = form->slots[i];
        parts.rex_demands |= operand->reg.rex;
        if (slot == SLOT_REG) {
            parts.reg = number;
        } else if (kind_is_memory(form->kinds[i])) {
            add_address_prefixes(written, operand, form->kinds[i]);
            if (slot == SLOT_RM) {
                parts.memory = operand;
                parts.rm = number;
                parts.index = operand->index.number;
            }
        } else if (slot == SLOT_RM || slot == SLOT_REG_AND_RM) {
            parts.rm_is_register = true;
            parts.rm = number;
            parts.index = number >> 1 & 8; // EVEX keeps the fifth bit where the index would have its fourth
            parts.reg = slot == SLOT_RM ? parts.reg : number;
        } else if (slot == SLOT_OPCODE) {
            parts.rm = number;
            parts.in_opcode = number & 7;
        } else if (slot == SLOT_VVVV) {
            parts.vvvv = number;
        } else if (slot == SLOT_HIGH_NIBBLE || slot == SLOT_LOW_NIBBLE) {
            parts.has_nibbles = true;
            parts.nibbles |= slot == SLOT_HIGH_NIBBLE ? number << 4 : (unsigned)operand->number;
        }
    }
    return parts;
}

static ALWAYS_INLINE unsigned rex_bits(const InstructionForm *form, const Parts *parts) {
    return (form->traits & TRAIT_W ? REX_W : 0) | (parts->reg >> 1 & REX_R) | (parts->index >> 2 & REX_X) |
           (parts->rm >> 3 & REX_B);
}

static NOINLINE uint8_t *put_prefixes(Written *written, const InstructionForm *form, bool has_memory, uint8_t *at) {
    bool has_address_in_register = form->map == 2 && form->opcode == 0xf8; // movdir64b and enqcmd
    if (has_address_in_register && written->prefixes[PREFIX_ADDRESS] && !(form->traits & TRAIT_ADDRESS_32))
        written->problem = "the two addresses must be of one size";
    if (form->traits & TRAIT_WAITS)
        *at++ = FWAIT;
    if (form->traits & TRAIT_ADDRESS_32)
        written->prefixes[PREFIX_ADDRESS] = 0x67;
    if (form->traits & TRAIT_OPERAND_16)
        written->prefixes[PREFIX_OPERAND] = 0x66;
    if (form->mandatory_prefix && form->encoding == ENCODING_LEGACY)
        set_prefix(written, PREFIX_REPEAT, form->mandatory_prefix == MANDATORY_F3 ? 0xf3 : 0xf2);
    if (written->prefixes[PREFIX_LOCK] && !(form->traits & TRAIT_LOCKS && has_memory))
        written->problem = "only an instruction that reads and writes memory can be locked";
    for (PrefixGroup group = 0; group < PREFIX_REX; group++) {
        *at = written->prefixes[group];
        at += *at != 0;
    }
    return at;
}

static ALWAYS_INLINE uint8_t *put_rex_and_escape(Written *written, const InstructionForm *form, const Parts *parts,
                                                 uint8_t *at) {
    unsigned rex = rex_bits(form, parts) | written->prefixes[PREFIX_REX];
    // Exchanging %rax with itself is the plain `nop`.
    if (UNLIKELY(form->opcode == 0x90) && !form->map && !parts->rm)
        rex = written->prefixes[PREFIX_REX];
    written->has_rex = rex || parts->rex_demands & REGISTER_NEEDS_REX;
    if (UNLIKELY(parts->rex_demands & REGISTER_FORBIDS_REX)) {
        if (written->has_rex)
            written->problem = "ah, bh, ch and dh cannot be used in an instruction that needs a REX prefix";
    } else {
        written->has_rex |= written->decorations.wants_rex;
    }
    *at = (uint8_t)(REX | rex);
    at += written->has_rex;
    if (form->map) {
        *at++ = 0x0f;
        *at = form->map == 2 ? 0x38 : 0x3a;
        at += form->map > 1;
    }
    return at;
}

static uint8_t *put_vector_prefix(Written *written, const InstructionForm *form, const Parts *parts, uint8_t *at) {
    const Decorations *decorations = &written->decorations;
    if (written->prefixes[PREFIX_OPERAND] | written->prefixes[PREFIX_REPEAT] | written->prefixes[PREFIX_REX])
        written->problem = "an instruction with a VEX or EVEX prefix cannot have this prefix too";
    if (form->traits & TRAIT_NEEDS_SIB && parts->memory->reg.kind >= KIND_RIP)
        written->problem = "a tile cannot be addressed from the instruction pointer";
    unsigned rex = rex_bits(form, parts), inverted = (~rex & 7) << 5;
    unsigned last = (rex & REX_W) << 4 | (~parts->vvvv & 15) << 3 | form->mandatory_prefix;
    if (form->encoding == ENCODING_EVEX) {
        unsigned rounding = decorations->rounding;
        unsigned length = !rounding ? form->vector_length : rounding == ROUNDING_SAE ? 0 : rounding - ROUNDING_NEAREST;
        *at++ = 0x62;
        *at++ = (uint8_t)(inverted | (~parts->reg & 16) | form->map);
        *at++ = (uint8_t)(last | 4);
        *at++ = (uint8_t)(decorations->zeroing << 7 | length << 5 | (rounding || decorations->broadcast) << 4 |
                          (~(parts->vvvv | parts->index) & 16) >> 1 | decorations->mask);
    } else if (form->map == 1 && !(rex & ~REX_R) && decorations->encoding != WANTS_VEX3) {
        *at++ = 0xc5;
        *at++ = (uint8_t)((inverted & 0x80) | last | form->vector_length << 2);
    } else {
        *at++ = form->encoding == ENCODING_VEX ? 0xc4 : 0x8f;
        *at++ = (uint8_t)(inverted | form->map);
        *at++ = (uint8_t)(last | form->vector_length << 2);
    }
    return at;
}

static ALWAYS_INLINE uint8_t *put_field(WrittenOperand *operand, int64_t number, unsigned size, const uint8_t *start,
                                        uint8_t *at) {
    operand->field_offset = (uint8_t)(at - start);
    operand->field_size = (uint8_t)size;
    memcpy(at, &number, sizeof number);
    return at + size;
}

static ALWAYS_INLINE uint8_t *put_address(const Written *written, const InstructionForm *form, unsigned modrm,
                                          WrittenOperand *memory, const uint8_t *start, uint8_t *at) {
    unsigned base = memory->reg.number & 7, size = 4, wanted_size = written->decorations.displacement_size;
    int64_t displacement = memory->number;
    if (memory->reg.kind >= KIND_RIP) {
        *at++ = (uint8_t)(modrm | RM_NO_BASE);
        return put_field(memory, displacement, size, start, at);
    }
    if (UNLIKELY(!memory->reg.kind)) {
        base = RM_NO_BASE;
    } else {
        int64_t scaled = displacement;
        if (form->encoding == ENCODING_EVEX) {
            int scale = written->decorations.broadcast ? form->broadcast_size : form->displacement_scale;
            scaled = displacement % scale ? INT32_MAX : displacement / scale;
        }
        if (!memory->is_symbolic && wanted_size != 4 && scaled == (int8_t)scaled) {
            size = displacement || base == RM_NO_BASE || wanted_size;
            displacement = scaled;
        }
        modrm |= size == 4 ? MOD_DISPLACEMENT_32 : size * MOD_DISPLACEMENT_8;
    }
    if (memory->index.kind || base == RM_SIB || !memory->reg.kind || form->traits & TRAIT_NEEDS_SIB) {
        *at++ = (uint8_t)(modrm | RM_SIB);
        *at++ =
            (uint8_t)(memory->scale_shift << 6 | (memory->index.kind ? memory->index.number & 7 : RM_SIB) << 3 | base);
    } else {
        *at++ = (uint8_t)(modrm | base);
    }
    return put_field(memory, displacement, size, start, at);
}

static ALWAYS_INLINE uint8_t *put_immediates(Written *written, const InstructionForm *form, const uint8_t *start,
                                             uint8_t *at) {
    for (unsigned i = 0; i < form->operand_count; i++) {
        if (form->slots[i] != SLOT_IMMEDIATE)
            continue;
        unsigned size = kind_immediate_size(form->kinds[i]);
        if (UNLIKELY(form->kinds[i] == KIND_ABSOLUTE))
            size = written->prefixes[PREFIX_ADDRESS] ? 4 : 8;
        else if (UNLIKELY(written->prefixes[PREFIX_OPERAND]) &&
                 (form->kinds[i] == KIND_IMM32 || form->kinds[i] == KIND_REL32) && !(form->traits & TRAIT_W) &&
                 !(written->prefixes[PREFIX_REX] & REX_W))
            size = 2;
        at = put_field(&written->operands[i], written->operands[i].number, size, start, at);
    }
    return at;
}

unsigned x64_encode_written(Written *written, const InstructionForm *form, uint8_t *out) {
    uint8_t *at = out;
    Parts parts = sort_operands(written, form);
    if (form->traits & (TRAIT_WAITS | TRAIT_ADDRESS_32 | TRAIT_OPERAND_16) || form->mandatory_prefix ||
        memcmp(written->prefixes, (uint8_t[PREFIX_GROUPS]){0}, PREFIX_GROUPS) != 0)
        at = put_prefixes(written, form, parts.memory, at);
    if (form->encoding <= ENCODING_3DNOW)
        at = put_rex_and_escape(written, form, &parts, at);
    else
        at = put_vector_prefix(written, form, &parts, at);
    *at++ = form->encoding == ENCODING_3DNOW ? 0x0f : (uint8_t)(form->opcode | parts.in_opcode);

    unsigned modrm = form->modrm | (parts.reg & 7) << 3;
    if (parts.memory)
        at = put_address(written, form, modrm, parts.memory, out, at);
    else if (form->traits & TRAIT_MODRM)
        *at++ = (uint8_t)(modrm | (parts.rm_is_register ? MOD_REGISTER | (parts.rm & 7) : 0));
    if (UNLIKELY(parts.has_nibbles))
        *at++ = (uint8_t)parts.nibbles;
    at = put_immediates(written, form, out, at);
    if (UNLIKELY(form->traits & TRAIT_IMPLIED || form->encoding == ENCODING_3DNOW))
        *at++ = form->traits & TRAIT_IMPLIED ? written->mnemonic->byte : form->opcode;
    if (UNLIKELY(at - out > LONGEST_INSTRUCTION + !!(form->traits & TRAIT_WAITS)))
        written->problem = "the instruction is longer than the 15 bytes that a processor allows";
    return (unsigned)(at - out);
}

void x64_fill_with_nops(char *out, uint64_t size, unsigned longest) {
    enum { MOST_NOPS = 7, SHORT_JUMP = 0xeb, NEAR_JUMP = 0xe9 };
    static const uint8_t nops[LONGEST_NOP + 1][LONGEST_NOP] = {
        {0},
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40},
        {0x0f, 0x1f, 0x44},
        {0x66, 0x0f, 0x1f, 0x44},
        {0x0f, 0x1f, 0x80},
        {0x0f, 0x1f, 0x84},
        {0x66, 0x0f, 0x1f, 0x84},
        {0x66, 0x2e, 0x0f, 0x1f, 0x84},
        {0x66, 0x66, 0x2e, 0x0f, 0x1f, 0x84},
    };
    if (size / longest > MOST_NOPS) {
        unsigned length = size - 2 <= INT8_MAX ? 2 : 5;
        size -= length;
        *out = (char)(length == 2 ? SHORT_JUMP : NEAR_JUMP);
        memcpy(out + 1, &size, length - 1);
        out += length;
    }
    for (uint64_t length; size; size -= length, out += length) {
        length = MIN(size, longest);
        memcpy(out, nops[length], length);
    }
}
