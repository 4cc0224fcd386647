// Finds the forms of instructions by decoding. Plainer encodings are tried first, so a prefix or a bit that an
// instruction ignores gives a form that is already known, and is dropped.
#include "x64/generator/generator.h"

typedef struct {
    InstructionForm form; // only how it is encoded
    bool masked, zeroing, broadcast;
} Probe;

typedef struct {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} Decoded;

typedef struct {
    Tables *tables;
    ZydisDecoder decoder;
    uint16_t newest[ZYDIS_MNEMONIC_MAX_VALUE + 1]; // chains of the forms of one mnemonic, as indices plus 1
    uint16_t older[MAX_FORMS];
} Search;

enum { SIB_WITH_INDEX_4 = 0x20 };

static uint8_t *put_legacy_start(uint8_t *at, const InstructionForm *form) {
    if (form->traits & TRAIT_ADDRESS_32)
        *at++ = 0x67;
    if (form->traits & TRAIT_OPERAND_16)
        *at++ = 0x66;
    if (form->mandatory_prefix)
        *at++ = form->mandatory_prefix == MANDATORY_F3 ? 0xf3 : 0xf2;
    if (form->traits & TRAIT_W)
        *at++ = 0x48;
    if (form->map)
        *at++ = 0x0f;
    if (form->map > 1)
        *at++ = form->map == 2 ? 0x38 : 0x3a;
    return at;
}

// A memory operand gets a displacement of 1, which shows its scale.
static bool decode(const Search *search, const Probe *probe, Decoded *out) {
    const InstructionForm *form = &probe->form;
    uint8_t bytes[2 * ZYDIS_MAX_INSTRUCTION_LENGTH] = {0}, *at = bytes;
    uint8_t last = (form->traits & TRAIT_W ? 0x80 : 0) | 0x78 | form->mandatory_prefix;
    if (form->encoding <= ENCODING_3DNOW) {
        at = put_legacy_start(at, form);
    } else if (form->encoding == ENCODING_EVEX) {
        *at++ = 0x62;
        *at++ = 0xf0 | form->map;
        *at++ = last | 4;
        *at++ = probe->zeroing << 7 | form->vector_length << 5 | probe->broadcast << 4 | 8 | probe->masked;
    } else {
        *at++ = form->encoding == ENCODING_VEX ? 0xc4 : 0x8f;
        *at++ = 0xe0 | form->map;
        *at++ = last | form->vector_length << 2;
    }
    *at++ = form->encoding == ENCODING_3DNOW ? 0x0f : form->opcode;
    *at++ = form->modrm;
    if (form->modrm < MOD_REGISTER) {
        *at++ = SIB_WITH_INDEX_4;
        *at++ = 1;
    }
    *at = form->encoding == ENCODING_3DNOW ? form->opcode : 0;
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&search->decoder, bytes, sizeof bytes, &out->instruction, out->operands));
}

static WrittenKind register_kind(ZydisRegister reg) {
    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_GPR8: return KIND_GPR8;
    case ZYDIS_REGCLASS_GPR16: return KIND_GPR16;
    case ZYDIS_REGCLASS_GPR32: return KIND_GPR32;
    case ZYDIS_REGCLASS_GPR64: return KIND_GPR64;
    case ZYDIS_REGCLASS_SEGMENT: return KIND_SEGMENT;
    case ZYDIS_REGCLASS_CONTROL: return KIND_CONTROL;
    case ZYDIS_REGCLASS_DEBUG: return KIND_DEBUG;
    case ZYDIS_REGCLASS_X87: return KIND_X87;
    case ZYDIS_REGCLASS_MMX: return KIND_MMX;
    case ZYDIS_REGCLASS_XMM: return KIND_XMM;
    case ZYDIS_REGCLASS_YMM: return KIND_YMM;
    case ZYDIS_REGCLASS_ZMM: return KIND_ZMM;
    case ZYDIS_REGCLASS_MASK: return KIND_MASK;
    case ZYDIS_REGCLASS_BOUND: return KIND_BOUND;
    case ZYDIS_REGCLASS_TMM: return KIND_TILE;
    default: give_up("an operand is a register of an unknown class");
    }
}

static unsigned register_slot(const ZydisDecodedOperand *operand) {
    switch (operand->encoding) {
    case ZYDIS_OPERAND_ENCODING_MODRM_REG: return SLOT_REG;
    case ZYDIS_OPERAND_ENCODING_MODRM_RM: return SLOT_RM;
    case ZYDIS_OPERAND_ENCODING_OPCODE: return SLOT_OPCODE;
    case ZYDIS_OPERAND_ENCODING_NDSNDD: return SLOT_VVVV;
    case ZYDIS_OPERAND_ENCODING_IS4: return SLOT_HIGH_NIBBLE;
    default: return SLOT_FIXED + (unsigned)ZydisRegisterGetId(operand->reg.value);
    }
}

static WrittenKind immediate_kind(const ZydisDecodedOperand *operand, unsigned size, unsigned operand_size) {
    if (operand->imm.is_relative)
        return size == 1 ? KIND_REL8 : size == 2 ? KIND_REL16 : KIND_REL32;
    if (size == 1 && operand->imm.is_signed && operand_size > 1)
        return operand_size == 2 ? KIND_BYTE_FOR_16 : operand_size == 4 ? KIND_BYTE_FOR_32 : KIND_BYTE_FOR_64;
    if (size == 1)
        return operand->imm.is_signed ? KIND_IMM8 : KIND_BYTE;
    if (size == 4)
        return operand_size == 8 && operand->imm.is_signed ? KIND_IMM32_FOR_64 : KIND_IMM32;
    return size == 2 ? KIND_IMM16 : KIND_IMM64;
}

static void describe_memory(InstructionForm *form, const ZydisDecodedOperand *operand) {
    unsigned index = form->operand_count, size = operand->size / 8;
    bool has_modrm = operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM;
    form->kinds[index] = has_modrm ? KIND_MEMORY : KIND_ABSOLUTE;
    form->slots[index] = has_modrm ? SLOT_RM : SLOT_IMMEDIATE;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        form->kinds[index] = KIND_XMM_INDEXED + register_kind(operand->mem.index) - KIND_XMM;
    bool has_keyword = size <= 64 && (is_power_of_two(size) || size == 6 || size == 10);
    form->memory_size = has_keyword && operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN ? size : 0;
    form->displacement_scale = form->encoding == ENCODING_EVEX ? operand->mem.disp.value : 1;
}

static void describe_operands(InstructionForm *form, const Decoded *decoded) {
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    unsigned immediates = 0;
    bool has_nibble = false;
    for (unsigned i = 0; i < instruction->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        uint8_t *kind = &form->kinds[form->operand_count], *slot = &form->slots[form->operand_count];
        if (operand->encoding == ZYDIS_OPERAND_ENCODING_MASK)
            continue;
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            *kind = register_kind(operand->reg.value);
            *slot = register_slot(operand);
            has_nibble |= *slot == SLOT_HIGH_NIBBLE;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            describe_memory(form, operand);
        } else if (operand->encoding == ZYDIS_OPERAND_ENCODING_NONE) {
            *kind = KIND_ONE;
        } else if (has_nibble) {
            *kind = KIND_NIBBLE;
            *slot = SLOT_LOW_NIBBLE;
        } else {
            *kind = immediate_kind(operand, instruction->raw.imm[immediates++].size / 8, form->operand_size);
            *slot = SLOT_IMMEDIATE;
        }
        form->operand_count++;
    }
}

static NamedForm describe(const Probe *probe, const Decoded *decoded) {
    const ZydisDecodedInstruction *instruction = &decoded->instruction;
    NamedForm named = {probe->form, "", instruction->meta.isa_ext, instruction->meta.category, 0};
    InstructionForm *form = &named.form;
    bool is_far = instruction->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    rename_form(&named, "%s%s", is_far ? "l" : "", ZydisMnemonicGetString(instruction->mnemonic));
    form->operand_size = instruction->operand_width / 8;
    describe_operands(form, decoded);

    if (instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM)
        form->traits |= TRAIT_MODRM;
    if (instruction->attributes & ZYDIS_ATTRIB_ACCEPTS_LOCK)
        form->traits |= TRAIT_LOCKS;
    if (named.category == ZYDIS_CATEGORY_CALL || named.category == ZYDIS_CATEGORY_UNCOND_BR ||
        named.category == ZYDIS_CATEGORY_COND_BR)
        form->traits |= TRAIT_BRANCHES;
    form->modrm &=
        !(form->traits & TRAIT_MODRM) ? 0 : (has_slot(form, SLOT_REG) ? 0 : 070) | (has_slot(form, SLOT_RM) ? 0 : 0307);
    if (has_slot(form, SLOT_OPCODE))
        form->opcode &= ~7;
    return named;
}

// For most instructions the operands show the operand size, or it has no effect.
static bool size_is_unseen(const NamedForm *named) {
    return is_among(named->name, "push pop ret lret leave enter sysret sysexit pcmpestri pcmpestrm vpcmpestri "
                                 "vpcmpestrm fldenv fnstenv fnsave frstor");
}

static bool is_same_form(const NamedForm *known, const NamedForm *found) {
    const InstructionForm *a = &known->form, *b = &found->form;
    if (a->encoding != b->encoding || memcmp(a->kinds, b->kinds, sizeof a->kinds) != 0 ||
        memcmp(a->slots, b->slots, sizeof a->slots) != 0 || a->memory_size != b->memory_size ||
        strcmp(known->name, found->name) != 0)
        return false;
    if (b->traits & TRAIT_ADDRESS_32 && !(a->traits & TRAIT_ADDRESS_32))
        return strncmp(found->name, "loop", 4) != 0 || b->traits & (TRAIT_W | TRAIT_OPERAND_16);
    if (a->operand_size != b->operand_size && size_is_unseen(found))
        return false;
    // A move or a no-op may have several opcodes that are all in use.
    return a->opcode == b->opcode || !is_among(found->name, "movq vmovq nop");
}

static void probe_evex_features(const Search *search, Probe probe, InstructionForm *form) {
    Decoded decoded;
    if (probe.masked)
        form->traits |= TRAIT_NEEDS_MASK;
    probe.masked = true;
    if (decode(search, &probe, &decoded))
        form->traits |= TRAIT_MASKS;
    probe.zeroing = true;
    if (decode(search, &probe, &decoded))
        form->traits |= TRAIT_ZEROES;
    probe.zeroing = false;
    probe.masked = form->traits & TRAIT_NEEDS_MASK;
    probe.broadcast = true;
    if (!decode(search, &probe, &decoded))
        return;
    if (probe.form.modrm < MOD_REGISTER) {
        InstructionForm broadcast = probe.form;
        describe_operands(&broadcast, &decoded);
        form->broadcast_size = broadcast.memory_size;
        form->broadcast_count = form->memory_size / broadcast.memory_size;
        return;
    }
    // Rounding takes the place of the vector length, so only the form that is then meant can have it.
    InstructionForm rounded = probe.form;
    describe_operands(&rounded, &decoded);
    if (memcmp(rounded.kinds, form->kinds, sizeof form->kinds) == 0)
        form->traits |= decoded.instruction.avx.rounding.mode ? TRAIT_ROUNDS : TRAIT_SUPPRESSES;
}

// The opcode may really be a prefix, or an escape to another map.
static bool is_as_probed(const InstructionForm *form, const ZydisDecodedInstruction *instruction) {
    if (form->encoding != ENCODING_LEGACY)
        return instruction->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    uint8_t start[8];
    unsigned length = (unsigned)(put_legacy_start(start, form) - start);
    return instruction->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY && instruction->opcode_map == form->map &&
           instruction->raw.prefix_count + MIN(form->map, 2u) == length;
}

// False if no other ModRM byte can give anything new.
static bool try_encoding(Search *search, Probe probe) {
    Decoded decoded;
    if (!decode(search, &probe, &decoded)) {
        probe.masked = true;
        if (probe.form.encoding != ENCODING_EVEX || !decode(search, &probe, &decoded))
            return true;
    }
    if (!is_as_probed(&probe.form, &decoded.instruction))
        return true;
    NamedForm found = describe(&probe, &decoded);
    bool has_modrm = found.form.traits & TRAIT_MODRM;
    uint16_t *newest = &search->newest[decoded.instruction.mnemonic];
    for (unsigned i = *newest; i; i = search->older[i - 1]) {
        NamedForm *known = &search->tables->forms[i - 1];
        if (is_same_form(known, &found)) {
            known->ignored |= (known->form.vector_length != found.form.vector_length ? KEY_LENGTH : 0) |
                              ((known->form.traits ^ found.form.traits) & TRAIT_W ? KEY_W : 0);
            return has_modrm;
        }
    }
    if (found.form.encoding == ENCODING_EVEX)
        probe_evex_features(search, probe, &found.form);
    search->older[search->tables->form_count] = *newest;
    add_form(search->tables, &found);
    *newest = search->tables->form_count;
    return has_modrm;
}

static void try_opcodes(Search *search, InstructionForm form) {
    for (unsigned opcode = 0; opcode < 256; opcode++) {
        form.opcode = opcode;
        // Only these keep a whole instruction in the rm field. The rest may need their registers to differ.
        bool tries_each_rm = form.encoding == ENCODING_LEGACY
                                 ? form.map != 2 && !(form.traits & TRAIT_ADDRESS_32)
                                 : form.encoding == ENCODING_VEX && form.map == 2 && opcode == 0x49;
        bool goes_on = true;
        for (unsigned reg = 0; goes_on && reg < 8; reg++) {
            for (unsigned rm = 0; goes_on && rm < (tries_each_rm ? 8 : 1); rm++) {
                form.modrm = MOD_REGISTER | reg << 3 | (tries_each_rm ? rm : 2);
                goes_on = try_encoding(search, (Probe){.form = form});
            }
            form.modrm = MOD_DISPLACEMENT_8 | reg << 3 | RM_SIB;
            goes_on = goes_on && try_encoding(search, (Probe){.form = form});
        }
    }
}

static void try_legacy(Search *search) {
    static const uint16_t sizes[] = {0, TRAIT_W, TRAIT_OPERAND_16, TRAIT_OPERAND_16 | TRAIT_W};
    static const uint8_t prefixes[] = {MANDATORY_NONE, MANDATORY_F3, MANDATORY_F2};
    for (unsigned address = 0; address <= TRAIT_ADDRESS_32; address += TRAIT_ADDRESS_32)
        for (uint8_t map = 0; map < 4; map++)
            for (unsigned prefix = 0; prefix < COUNT_OF(prefixes); prefix++)
                for (unsigned size = 0; size < COUNT_OF(sizes); size++)
                    try_opcodes(search, (InstructionForm){.map = map,
                                                          .mandatory_prefix = prefixes[prefix],
                                                          .traits = sizes[size] | address});
    try_opcodes(search, (InstructionForm){.encoding = ENCODING_3DNOW, .map = 1});
}

static void try_vector(Search *search, Encoding encoding, const char *maps) {
    for (; *maps; maps++)
        for (int length = 0; length < (encoding == ENCODING_EVEX ? 3 : 2); length++)
            for (unsigned w = 0; w <= TRAIT_W; w++)
                for (int prefix = 0; prefix < (encoding == ENCODING_XOP ? 1 : 4); prefix++)
                    try_opcodes(search, (InstructionForm){.encoding = encoding,
                                                          .map = (uint8_t)*maps,
                                                          .mandatory_prefix = prefix,
                                                          .vector_length = length,
                                                          .traits = w});
}

void discover_forms(Tables *tables) {
    Search search = {.tables = tables};
    ZydisDecoderInit(&search.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&search.decoder, ZYDIS_DECODER_MODE_AMD_BRANCHES, true);
    try_legacy(&search);
    try_vector(&search, ENCODING_VEX, "\1\2\3");
    try_vector(&search, ENCODING_XOP, "\10\11\12");
    try_vector(&search, ENCODING_EVEX, "\1\2\3\5\6");
}
