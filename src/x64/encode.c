// Optional bytes are always stored, and then kept or overwritten: which of them an instruction has is too
// irregular for the branch predictor.
#include "x64/encode.h"

#include <elf.h>

#include "base/diag.h"

enum {
    FIRST_BLOCK = 64 << 10,
    LARGEST_BLOCK = 512 << 10,
    LARGEST_FUNCTION = 1 << 30,
    SLACK = 32, // for one instruction, and what is stored past its end
};

enum { REX = 0x40, REX_W = 0x48, REX_R = 4, SHORT_IMMEDIATE_OPCODE = 2, MOD_REGISTER = 0xc0, RM_SIB = 4, RM_RIP = 5 };
enum { JUMP_SHORT = 0xeb, JUMP_IF_SHORT = 0x70 };

// ---- The table of encodings, by form and width

typedef struct {
    uint8_t prefix, prefix_size, rex;
    uint16_t opcode; // in the order of memory
    uint8_t opcode_size, digit;
    // Without a REX prefix, byte registers 4 to 7 would mean AH to BH.
    bool byte_r, byte_rm;
    uint8_t immediate_size;
    bool has_short_immediate;
} __attribute__((aligned(16))) Encoding;

#define IS_BYTES(sizing, width) ((sizing) == SIZED_INTEGER && (width) == W8)
#define PREFIX_OF(sizing, width, prefix)                                                                    \
    ((sizing) == SIZED_SCALAR && (width) != W128 ? ((width) == W32 ? 0xf3 : 0xf2)                           \
     : ((sizing) == SIZED_INTEGER && (width) == W16) || ((sizing) == SIZED_PACKED && (width) == W64) ? 0x66 \
                                                                                                     : (prefix))
#define IN_MEMORY_ORDER(opcode) ((opcode) > 0xff ? (opcode) >> 8 | ((opcode)&0xff) << 8 : (opcode))
#define HAS_SHORT_I(shape) ((shape) == SHAPE_RM_SHORT_I || (shape) == SHAPE_R_RM_SHORT_I)
#define ENCODING(shape, sizing, width, its_prefix, its_opcode, its_digit)                                         \
    {                                                                                                             \
        .prefix = PREFIX_OF(sizing, width, its_prefix), .prefix_size = PREFIX_OF(sizing, width, its_prefix) != 0, \
        .rex = ((sizing) == SIZED_INTEGER || (sizing) == SIZED_WIDE) && (width) == W64 ? REX_W : 0,               \
        .opcode = IN_MEMORY_ORDER((its_opcode) - (IS_BYTES(sizing, width) ? 1 : 0)),                              \
        .opcode_size = (its_opcode) > 0xff ? 2 : 1, .digit = (its_digit) << 3, .byte_r = IS_BYTES(sizing, width), \
        .byte_rm = IS_BYTES(sizing, width) || (shape) == SHAPE_R_RM8 || (shape) == SHAPE_CONDITION_RM8,           \
        .immediate_size = (shape) == SHAPE_RM_I8 ? 1 : 1 << ((width) > W32 ? W32 : (width)),                      \
        .has_short_immediate = HAS_SHORT_I(shape) && (width) != W8                                                \
    }
#define AS_ENCODINGS(form, mnemonic, shape, sizing, ...)        \
    {ENCODING(SHAPE_##shape, SIZED_##sizing, W8, __VA_ARGS__),  \
     ENCODING(SHAPE_##shape, SIZED_##sizing, W16, __VA_ARGS__), \
     ENCODING(SHAPE_##shape, SIZED_##sizing, W32, __VA_ARGS__), \
     ENCODING(SHAPE_##shape, SIZED_##sizing, W64, __VA_ARGS__), \
     ENCODING(SHAPE_##shape, SIZED_##sizing, W128, __VA_ARGS__)},

static const Encoding encodings[FORM_COUNT][WIDTH_COUNT] = {X64_FORMS(AS_ENCODINGS)};

// ---- The table of register and memory operands. Looking one up is quicker than working it out.

typedef enum { MODE_REGISTER, MODE_BASE, MODE_BASE_PLUS_8, MODE_BASE_PLUS_32, MODE_COUNT } Mode;

typedef struct {
    uint8_t modrm;
    uint8_t rex[2];                // by whether the operand is a byte
    uint8_t displacement_at, size; // from the ModRM byte
} __attribute__((aligned(8))) Addressing;

// clang-format off
#define ADDRESSING(base, mod, has_sib) \
    {(mod) << 6 | ((has_sib) ? RM_SIB : (base) % 8), {(base) / 8, (base) / 8}, 1 + (has_sib), 1 + (has_sib) + (mod) * (mod)}
// RBP and R13 cannot go without a displacement, nor RSP and R12 without a SIB byte.
#define MODES(base, has_sib)                                                                \
    {{MOD_REGISTER | (base) % 8, {(base) / 8, (base) / 8 | ((base) >= RSP ? REX : 0)}, 1, 1}, \
     ADDRESSING(base, (base) % 8 == RBP, has_sib), ADDRESSING(base, 1, has_sib), ADDRESSING(base, 2, has_sib)}
#define UNINDEXED(base) MODES(base, (base) % 8 == RSP)
#define INDEXED(base) MODES(base, true)
#define EACH_BASE(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
// clang-format on

static const Addressing unindexed[REGISTER_COUNT][MODE_COUNT] = {EACH_BASE(UNINDEXED), EACH_BASE(UNINDEXED)};
static const Addressing indexed[XMM0][MODE_COUNT] = {EACH_BASE(INDEXED)};

// ---- Room

static NOINLINE uint8_t *move_to_new_block(Encoder *code) {
    size_t used = x64_offset(code);
    if (used > LARGEST_FUNCTION)
        diag_fatal(code->arena.pool->diags, NO_LOC, "a function needs more than %d bytes of code", LARGEST_FUNCTION);
    size_t size = MAX(2 * used, LARGEST_BLOCK);
    code->start = memcpy(pool_alloc(code->arena.pool, size), code->start, used);
    code->limit = code->start + size - SLACK;
    code->fast_limit = code->is_recording ? NULL : code->limit;
    return code->start + used;
}

static ALWAYS_INLINE bool is_on_fast_path(const Encoder *code) {
    return LIKELY((uintptr_t)code->cursor <= (uintptr_t)code->fast_limit);
}

static NOINLINE COLD uint8_t *room_slowly(Encoder *code, const Encoding *encoding, uint32_t reg, Operand rm) {
    if (code->is_recording) {
        size_t index = (size_t)((const char *)encoding - (const char *)encodings) / sizeof *encoding;
        VEC_PUSH(&code->arena, &code->records,
                 (InstructionRecord){x64_offset(code), (uint16_t)(index / WIDTH_COUNT), index % WIDTH_COUNT, .reg = reg,
                                     .rm = rm});
    }
    return code->cursor <= code->limit ? code->cursor : move_to_new_block(code);
}

// Where the next instruction goes. Each one asks exactly once, with the fields of its record.
static ALWAYS_INLINE uint8_t *room(Encoder *code, const Encoding *encoding, uint32_t reg, Operand rm) {
    return is_on_fast_path(code) ? code->cursor : room_slowly(code, encoding, reg, rm);
}

Encoder x64_encoder_new(Pool *pool) {
    uint8_t *block = pool_alloc(pool, FIRST_BLOCK);
    uint8_t *limit = block + FIRST_BLOCK - SLACK;
    return (Encoder){.start = block, .cursor = block, .limit = limit, .fast_limit = limit, .arena = arena_new(pool)};
}

void x64_start_recording(Encoder *code) {
    code->is_recording = true;
    code->fast_limit = NULL;
}

static ALWAYS_INLINE Operand label_operand(uint32_t label) {
    return memory_at(BASE_LABEL, (int32_t)label);
}

static COLD void resolve_recorded_labels(Encoder *code) {
    const uint32_t *offsets = code->label_offsets.items;
    for (; code->ended_records < code->records.count; code->ended_records++) {
        InstructionRecord *record = &code->records.items[code->ended_records];
        if (operand_base(record->rm) == BASE_LABEL)
            record->rm = label_operand(offsets[operand_value(record->rm)]);
        if (record->form == X_DISTANCE)
            record->reg = offsets[record->reg];
    }
}

void x64_begin_code(Encoder *code, uint32_t label_count) {
    code->start = code->cursor;
    code->templates_end = code->label_uses.count = code->label_offsets.count = 0;
    VEC_RESERVE(&code->arena, &code->label_offsets, MAX(label_count, 1));
    memset(code->label_offsets.items, 0xff, label_count * sizeof(uint32_t));
    code->label_offsets.count = label_count;
}

void x64_end_code(Encoder *code) {
    if (UNLIKELY(code->templates_end))
        VEC_EACH(use, &code->label_uses)
            VEC_PUSH(&code->arena, &code->distances,
                     (Distance){use->end - 4, use->end, code->label_offsets.items[use->label]});
    VEC_EACH(use, &code->label_uses) {
        assert(code->label_offsets.items[use->label] != X64_UNPLACED);
        x64_patch(code, use->end, (int32_t)(code->label_offsets.items[use->label] - use->end));
    }
    if (UNLIKELY(code->is_recording))
        resolve_recorded_labels(code);
}

static ALWAYS_INLINE void put16(uint8_t *at, uint16_t value) {
    memcpy(at, &value, sizeof value);
}

static ALWAYS_INLINE void put32(uint8_t *at, int32_t value) {
    memcpy(at, &value, sizeof value);
}

// ---- References

bool x64_relocation_is_relative(uint32_t type) {
    return type == R_X86_64_PC32 || type == R_X86_64_PLT32;
}

static ALWAYS_INLINE uint8_t *put_relocated(Encoder *code, uint8_t *at, uint8_t type, Operand target, int addend) {
    VEC_PUSH(&code->arena, &code->relocations,
             (CodeRelocation){(uint32_t)(at - code->start), (uint32_t)operand_value(target), addend, type,
                              operand_base(target) == BASE_RUNTIME});
    put32(at, 0);
    return at + 4;
}

static ALWAYS_INLINE uint8_t *put_label_distance(Encoder *code, uint8_t *at, uint32_t label) {
    VEC_PUSH(&code->arena, &code->label_uses, (LabelUse){(uint32_t)(at + 4 - code->start), label});
    return at + 4;
}

// ---- The parts of an instruction

static ALWAYS_INLINE uint8_t *put_opcode(uint8_t *at, const Encoding *encoding, unsigned rex, unsigned opcode) {
    *at = encoding->prefix;
    at += encoding->prefix_size;
    rex |= encoding->rex;
    *at = (uint8_t)(rex | REX);
    at += rex != 0;
    put16(at, (uint16_t)opcode);
    return at + encoding->opcode_size;
}

static ALWAYS_INLINE unsigned rex_of(const Encoding *encoding, Register reg) {
    enum { HIGH = REX | REX_R };
    static const uint8_t bits[2][REGISTER_COUNT] = {
        {[R8... R15] = HIGH, [XMM8... REGISTER_COUNT - 1] = HIGH},
        {[RSP... RDI] = REX, [R8... R15] = HIGH},
    };
    return bits[encoding->byte_r][reg];
}

static ALWAYS_INLINE unsigned middle_of(const Encoding *encoding, Register reg) {
    return (reg & 7) << 3 | encoding->digit;
}

static uint8_t *put_with_special_base(Encoder *code, uint8_t *at, const Encoding *encoding, unsigned opcode,
                                      Register reg, Operand rm, int immediate_size) {
    at = put_opcode(at, encoding, rex_of(encoding, reg), opcode);
    unsigned middle = middle_of(encoding, reg);
    SpecialBase base = operand_base(rm);
    if (base == BASE_ABSOLUTE || base == BASE_TLS_OFFSET) {
        *at++ = (uint8_t)(middle | RM_SIB);
        *at++ = RSP << 3 | RBP; // no index, no base
        if (base == BASE_TLS_OFFSET)
            return put_relocated(code, at, R_X86_64_TPOFF32, rm, 0);
        put32(at, operand_value(rm));
        return at + 4;
    }
    *at++ = (uint8_t)(middle | RM_RIP);
    if (base == BASE_LABEL)
        return put_label_distance(code, at, (uint32_t)operand_value(rm));
    uint8_t type = base == BASE_SYMBOL                   ? R_X86_64_PC32
                   : base == BASE_TLS_INDEX              ? R_X86_64_TLSGD
                   : base == BASE_TLS_GOT_ENTRY          ? R_X86_64_GOTTPOFF
                   : encoding == &encodings[X_LOAD][W64] ? R_X86_64_REX_GOTPCRELX
                                                         : R_X86_64_GOTPCREL;
    return put_relocated(code, at, type, rm, operand_addend(rm) - 4 - immediate_size);
}

static ALWAYS_INLINE uint8_t *put_with_base(uint8_t *at, const Encoding *encoding, unsigned opcode, Register reg,
                                            Operand rm, bool is_indexed) {
    int32_t displacement = operand_value(rm);
    Mode mode = !is_register(rm) + (displacement != 0) + (displacement != (int8_t)displacement);
    unsigned base = operand_base(rm), index = is_indexed ? operand_index(rm) : RSP;
    const Addressing *addressing = is_indexed ? &indexed[base][mode] : &unindexed[base][mode];
    unsigned rex = rex_of(encoding, reg) | addressing->rex[encoding->byte_rm] | (index & 8) >> 2;
    at = put_opcode(at, encoding, rex, opcode);
    at[0] = (uint8_t)(addressing->modrm | middle_of(encoding, reg));
    at[1] = (uint8_t)(is_indexed ? operand_scale(rm) << 6 | (index & 7) << 3 | (base & 7) : RSP << 3 | RSP);
    put32(at + addressing->displacement_at, displacement);
    return at + addressing->size;
}

static ALWAYS_INLINE uint8_t *put_with_any_base(Encoder *code, uint8_t *at, const Encoding *encoding, unsigned opcode,
                                                Register reg, Operand rm, int immediate_size) {
    return has_special_base(rm) ? put_with_special_base(code, at, encoding, opcode, reg, rm, immediate_size)
                                : put_with_base(at, encoding, opcode, reg, rm, operand_index(rm) != RSP);
}

static NOINLINE void put_unusual(Encoder *code, const Encoding *encoding, unsigned opcode, Register reg, Operand rm,
                                 int immediate_size) {
    uint8_t *at = room(code, encoding, reg, rm);
    if (UNLIKELY(code->is_recording))
        VEC_LAST(&code->records).immediate_size = (uint8_t)immediate_size;
    code->cursor = put_with_any_base(code, at, encoding, opcode, reg, rm, immediate_size);
}

// All but the immediate.
static ALWAYS_INLINE void put_with_rm(Encoder *code, const Encoding *encoding, unsigned opcode, Register reg,
                                      Operand rm, int immediate_size) {
    assert(!is_immediate(rm));
    if (LIKELY(has_plain_base(rm)) && is_on_fast_path(code))
        code->cursor = put_with_base(code->cursor, encoding, opcode, reg, rm, false);
    else
        put_unusual(code, encoding, opcode, reg, rm, immediate_size);
}

static ALWAYS_INLINE unsigned opcode_plus(const Encoding *encoding, unsigned addend) {
    return encoding->opcode + (addend << 8 * (encoding->opcode_size - 1));
}

// ---- Instructions

void x64_bare(Encoder *code, Form form) {
    const Encoding *encoding = &encodings[form][W32];
    code->cursor = put_opcode(room(code, encoding, 0, immediate(0)), encoding, 0, encoding->opcode);
    if (form == X_ENDBR64) // the one opcode with a third byte
        *code->cursor++ = 0xfa;
}

void x64_r(Encoder *code, Form form, Width width, Register reg) {
    const Encoding *encoding = &encodings[form][width];
    uint8_t *at = room(code, encoding, reg, immediate(0));
    code->cursor = put_opcode(at, encoding, (reg & 8) >> 3, opcode_plus(encoding, reg & 7));
}

void x64_r_rm(Encoder *code, Form form, Width width, Register reg, Operand rm) {
    const Encoding *encoding = &encodings[form][width];
    put_with_rm(code, encoding, encoding->opcode, reg, rm, 0);
}

void x64_r_rm_i(Encoder *code, Form form, Width width, Register reg, Operand rm, int32_t value) {
    const Encoding *encoding = &encodings[form][width];
    bool is_short = encoding->has_short_immediate & (value == (int8_t)value);
    int size = is_short ? 1 : encoding->immediate_size;
    put_with_rm(code, encoding, encoding->opcode | is_short * SHORT_IMMEDIATE_OPCODE, reg, rm, size);
    put32(code->cursor, value);
    code->cursor += size;
}

// The operands are encoded as ever, after a REX prefix that then becomes the last byte of the VEX or EVEX prefix.
void x64_vex_from(Encoder *code, Form form, Width width, Register reg, Register source, Operand rm) {
    enum { VEX = 0xc4, SHORT_VEX = 0xc5, VEX_256 = 4, MAP_0F = 1, MAP_0F38 = 2, MAP_0F3A = 3 };
    enum { EVEX = 0x62, EVEX_FIXED = 4, EVEX_512 = 0x48, EVEX_LOW_REG = 0x10 };
    const RegisterSet high_registers = 0xff00ff00;
    const Encoding *legacy = &encodings[form][MIN(width, W128)];
    Encoding encoding = {
        .rex = legacy->rex | REX, .opcode = legacy->opcode >> 8, .opcode_size = 1, .digit = legacy->digit};
    uint8_t *at = room(code, legacy, reg, rm);
    if (UNLIKELY(code->is_recording)) {
        VEC_LAST(&code->records).width = (uint8_t)width;
        VEC_LAST(&code->records).is_vex = true;
        VEC_LAST(&code->records).source = (uint8_t)source;
    }
    unsigned map = (uint8_t)legacy->opcode == 0x0f ? MAP_0F : (uint8_t)legacy->opcode == 0x38 ? MAP_0F38 : MAP_0F3A;
    bool is_short = width != W512 && map == MAP_0F && !legacy->rex && !(registers_in(rm) & high_registers);
    unsigned rex_at = width == W512 ? 3 : is_short ? 1 : 2;
    // EVEX would scale a short displacement.
    bool is_long = width == W512 && !is_register(rm) && !has_special_base(rm);
    code->cursor = put_with_any_base(code, at + rex_at, &encoding, encoding.opcode, reg,
                                     is_long ? displaced((Operand){(uint32_t)rm.bits}, INT32_MAX) : rm, 0);
    if (is_long)
        x64_patch(code, x64_offset(code), operand_value(rm));

    unsigned rex = at[rex_at], named = x64_has_one_source(form) ? 0 : source;
    unsigned prefix = legacy->prefix == 0x66 ? 1 : legacy->prefix == 0xf3 ? 2 : legacy->prefix == 0xf2 ? 3 : 0;
    unsigned last = (~named & 15) << 3 | prefix | (width == W256 ? VEX_256 : 0);
    if (is_short) {
        at[0] = SHORT_VEX;
        at[1] = (uint8_t)((~rex & REX_R) << 5 | last);
        return;
    }
    at[0] = width == W512 ? EVEX : VEX;
    at[1] = (uint8_t)((~rex & 7) << 5 | map | (width == W512 ? EVEX_LOW_REG : 0));
    at[2] = (uint8_t)((rex & 8) << 4 | last);
    if (width == W512) {
        at[2] |= EVEX_FIXED;
        at[3] = EVEX_512;
    }
}

void x64_vex(Encoder *code, Form form, Width width, Register reg, Operand rm) {
    x64_vex_from(code, form, width, reg, reg, rm);
}

void x64_end_with_byte(Encoder *code, uint8_t value) {
    if (UNLIKELY(code->is_recording))
        VEC_LAST(&code->records).immediate_size = 1;
    *code->cursor++ = value;
}

void x64_set(Encoder *code, ConditionCode condition, Register reg) {
    const Encoding *encoding = &encodings[X_SET][W8];
    uint8_t *at = room(code, encoding, condition, in_register(reg));
    code->cursor = put_with_base(at, encoding, opcode_plus(encoding, condition), 0, in_register(reg), false);
}

void x64_load_constant(Encoder *code, Width width, Register reg, int64_t value) {
    if (LIKELY(width != W64 || value == (uint32_t)value)) {
        x64_r(code, X_LOAD_I, W32, reg);
        put32(code->cursor, (int32_t)value);
        code->cursor += 4;
    } else if (value == (int32_t)value) {
        x64_r_i(code, X_STORE_I, W64, reg, (int32_t)value);
    } else {
        x64_r(code, X_LOAD_I, W64, reg);
        memcpy(code->cursor, &value, sizeof value);
        code->cursor += sizeof value;
    }
}

// ---- Labels and calls

uint32_t x64_new_label(Encoder *code) {
    VEC_PUSH(&code->arena, &code->label_offsets, X64_UNPLACED);
    return code->label_offsets.count - 1;
}

static NOINLINE void note_site(Encoder *code, uint8_t *start, uint8_t size, uint8_t kind, uint32_t label) {
    code->cursor = start + size;
    VEC_PUSH(&code->arena, &code->sites, (CodeSite){x64_offset(code), label, 0, size, kind});
}

// Only a jump backwards can be known to be short in one pass.
static ALWAYS_INLINE void put_jump(Encoder *code, Form form, unsigned condition, unsigned short_opcode,
                                   uint32_t label) {
    const Encoding *encoding = &encodings[form][W32];
    uint8_t *at = room(code, encoding, condition, label_operand(label));
    if (UNLIKELY(code->notes_sites)) {
        put16(at, (uint16_t)opcode_plus(encoding, condition));
        note_site(code, at, encoding->opcode_size + 4, SITE_JUMP, label);
        return;
    }
    int64_t distance = (int64_t)code->label_offsets.items[label] - (at + 2 - code->start);
    if (distance == (int8_t)distance && code->label_offsets.items[label] >= code->templates_end) {
        put16(at, (uint16_t)(short_opcode | condition | (uint8_t)distance << 8));
        code->cursor = at + 2;
    } else {
        put16(at, (uint16_t)opcode_plus(encoding, condition));
        code->cursor = put_label_distance(code, at + encoding->opcode_size, label);
    }
}

void x64_jump(Encoder *code, uint32_t label) {
    put_jump(code, X_JUMP, 0, JUMP_SHORT, label);
}

void x64_jump_if(Encoder *code, ConditionCode condition, uint32_t label) {
    assert(condition <= CC_G);
    put_jump(code, X_JUMP_IF, condition, JUMP_IF_SHORT, label);
}

static ALWAYS_INLINE void put_transfer(Encoder *code, Form form, Operand function) {
    const Encoding *encoding = &encodings[form][W32];
    uint8_t *at = room(code, encoding, 0, function);
    *at = (uint8_t)encoding->opcode;
    code->cursor = put_relocated(code, at + 1, R_X86_64_PLT32, function, -4);
}

void x64_call(Encoder *code, Operand function) {
    put_transfer(code, X_CALL, function);
}

void x64_tail_call(Encoder *code, Operand function) {
    put_transfer(code, X_JUMP, function);
}

// After a template, offsets are not known.
void x64_align_code(Encoder *code) {
    if (x64_offset(code) && !code->templates_end)
        note_site(code, room(code, &encodings[X_ALIGN][W32], 0, immediate(0)), X64_MOST_PADDING, SITE_PADDING, 0);
}

Operand x64_runtime_function(Encoder *code, const char *name) {
    uint32_t index = 0;
    while (index < code->runtime_names.count && code->runtime_names.items[index] != name)
        index++;
    if (index == code->runtime_names.count)
        VEC_PUSH(&code->arena, &code->runtime_names, name);
    return operand_make(OPERAND_ADDRESS, BASE_RUNTIME, (int32_t)index);
}

// ---- Assembly text

void x64_template(Encoder *code, Str text, SrcLoc loc) {
    const Encoding *encoding = &encodings[X_TEMPLATE][W32];
    uint8_t *at = room(code, encoding, code->templates.count, immediate(0));
    VEC_PUSH(&code->arena, &code->templates, (Template){text, (uint32_t)(at - code->start), loc});
    code->cursor = put_opcode(at, encoding, 0, encoding->opcode);
    code->templates_end = x64_offset(code);
    if (code->notes_sites)
        note_site(code, at, TEMPLATE_PLACEHOLDER_SIZE, SITE_TEMPLATE, 0);
}

// ---- Data

void x64_distance(Encoder *code, uint32_t from, uint32_t to) {
    uint8_t *at = room(code, &encodings[X_DISTANCE][W32], from, label_operand(to));
    Distance distance = {(uint32_t)(at - code->start), code->label_offsets.items[from], code->label_offsets.items[to]};
    put32(at, (int32_t)(distance.to - distance.from));
    if (UNLIKELY(code->templates_end))
        VEC_PUSH(&code->arena, &code->distances, distance);
    code->cursor = at + 4;
}

void x64_data(Encoder *code, uint32_t bits) {
    uint8_t *at = room(code, &encodings[X_DATA][W32], 0, immediate(0));
    put32(at, (int32_t)bits);
    code->cursor = at + 4;
}

void x64_patch(Encoder *code, uint32_t end, int32_t value) {
    put32(code->start + end - 4, value);
}
