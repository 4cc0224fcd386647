// The instructions that GNU binutils 2.40 knows and Zydis 4.0 does not, from Intel's "Instruction Set Extensions"
// and AMD's manual.
#include "x64/generator/generator.h"

enum { NP = MANDATORY_NONE, P66 = MANDATORY_66, PF3 = MANDATORY_F3, PF2 = MANDATORY_F2 };

static NamedForm new_form(const char *name, Encoding encoding, uint8_t map, uint8_t prefix, uint8_t opcode) {
    bool is_legacy_66 = encoding == ENCODING_LEGACY && prefix == P66;
    NamedForm named = {.form = {.encoding = encoding,
                                .map = map,
                                .mandatory_prefix = is_legacy_66 ? NP : prefix,
                                .opcode = opcode,
                                .displacement_scale = 1,
                                .operand_size = 4,
                                .traits = TRAIT_MODRM | (is_legacy_66 ? TRAIT_OPERAND_16 : 0)}};
    rename_form(&named, "%s", name);
    return named;
}

// A later Zydis may know it.
static void add_unless_known(Tables *tables, const NamedForm *named) {
    for (const NamedForm *known = tables->forms; known < tables->forms + tables->form_count; known++)
        if (known->form.encoding == named->form.encoding && known->form.memory_size == named->form.memory_size &&
            strcmp(known->name, named->name) == 0 && memcmp(known->form.kinds, named->form.kinds, MAX_OPERANDS) == 0)
            return;
    add_form(tables, named);
}

static void add_bare(Tables *tables, const char *name, uint8_t map, uint8_t prefix, uint8_t opcode, uint8_t modrm) {
    NamedForm named = new_form(name, ENCODING_LEGACY, map, prefix, opcode);
    named.form.modrm = modrm;
    add_unless_known(tables, &named);
}

// Memory and general registers, of 32 bits and of 64.
static void add_atomic(Tables *tables, NamedForm plain) {
    for (unsigned size = 4; size <= 8; size *= 2) {
        NamedForm named = plain;
        InstructionForm *form = append_operand(&named.form, KIND_MEMORY, SLOT_RM);
        append_operand(form, gpr_of_size(size), SLOT_REG);
        if (form->encoding == ENCODING_VEX)
            append_operand(form, gpr_of_size(size), SLOT_VVVV);
        form->operand_size = form->memory_size = size;
        form->traits |= size == 8 ? TRAIT_W : 0;
        add_unless_known(tables, &named);
    }
}

typedef struct {
    char name[LONGEST_MNEMONIC + 1];
    uint8_t prefix, opcode;
    enum { TWO_SOURCES, TWO_WIDE_SOURCES, NARROWS, LOADS, LOADS_HALF_WORD } shape;
} VectorOperation;

static void add_vector(Tables *tables, const VectorOperation *operation, unsigned length, bool has_memory) {
    NamedForm named = new_form(operation->name, ENCODING_VEX, 2, operation->prefix, operation->opcode);
    InstructionForm *form =
        append_operand(&named.form, KIND_XMM + (operation->shape == NARROWS ? 0 : length), SLOT_REG);
    if (operation->shape <= TWO_WIDE_SOURCES)
        append_operand(form, KIND_XMM + length, SLOT_VVVV);
    append_operand(form, has_memory ? KIND_MEMORY : KIND_XMM + length, SLOT_RM);
    form->vector_length = length;
    form->memory_size = !has_memory ? 0 : operation->shape == LOADS_HALF_WORD ? 2 : 16 << length;
    form->traits |= operation->shape == TWO_WIDE_SOURCES ? TRAIT_W : 0;
    // Like AVX-VNNI, these two kinds yield to their older EVEX forms.
    if (operation->shape == TWO_WIDE_SOURCES || operation->shape == NARROWS)
        named.extension = ZYDIS_ISA_EXT_AVX_VNNI;
    if (has_memory || operation->shape < LOADS)
        add_unless_known(tables, &named);
}

static void add_vector_operations(Tables *tables) {
    static const VectorOperation operations[] = {
        {"vpdpbuud", NP, 0x50, TWO_SOURCES},
        {"vpdpbuuds", NP, 0x51, TWO_SOURCES},
        {"vpdpbsud", PF3, 0x50, TWO_SOURCES},
        {"vpdpbsuds", PF3, 0x51, TWO_SOURCES},
        {"vpdpbssd", PF2, 0x50, TWO_SOURCES},
        {"vpdpbssds", PF2, 0x51, TWO_SOURCES},
        {"vpmadd52luq", P66, 0xb4, TWO_WIDE_SOURCES},
        {"vpmadd52huq", P66, 0xb5, TWO_WIDE_SOURCES},
        {"vcvtneoph2ps", NP, 0xb0, LOADS},
        {"vcvtneeph2ps", P66, 0xb0, LOADS},
        {"vcvtneebf162ps", PF3, 0xb0, LOADS},
        {"vcvtneobf162ps", PF2, 0xb0, LOADS},
        {"vbcstnesh2ps", P66, 0xb1, LOADS_HALF_WORD},
        {"vbcstnebf162ps", PF3, 0xb1, LOADS_HALF_WORD},
        {"vcvtneps2bf16", PF3, 0x72, NARROWS},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        for (unsigned variant = 0; variant < 4; variant++)
            add_vector(tables, &operations[i], variant >> 1, variant & 1);

    NamedForm tiles = new_form("tdpfp16ps", ENCODING_VEX, 2, PF2, 0x5c);
    append_operand(append_operand(append_operand(&tiles.form, KIND_TILE, SLOT_REG), KIND_TILE, SLOT_RM), KIND_TILE,
                   SLOT_VVVV);
    add_unless_known(tables, &tiles);
}

void add_newer_forms(Tables *tables) {
    static const char conditions[][4] = {"o", "no", "b", "nb", "z", "nz", "be", "nbe",
                                         "s", "ns", "p", "np", "l", "nl", "le", "nle"};
    static const char remote[][5] = {[NP] = "aadd", [P66] = "aand", [PF3] = "axor", [PF2] = "aor"};
    add_bare(tables, "frstpm", 0, NP, 0xdb, 0xe5);
    add_bare(tables, "wrmsrns", 1, NP, 0x01, 0xc6);
    add_bare(tables, "wrmsrlist", 1, PF3, 0x01, 0xc6);
    add_bare(tables, "rdmsrlist", 1, PF2, 0x01, 0xc6);
    add_bare(tables, "vmgexit", 1, PF3, 0x01, 0xd9);
    add_bare(tables, "rmpquery", 1, PF3, 0x01, 0xfd);
    for (size_t prefix = 0; prefix < COUNT_OF(remote); prefix++)
        add_atomic(tables, new_form(remote[prefix], ENCODING_LEGACY, 2, prefix, 0xfc));
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        NamedForm named = new_form("", ENCODING_VEX, 2, P66, 0xe0 + i);
        rename_form(&named, "cmp%sxadd", conditions[i]);
        add_atomic(tables, named);
    }
    for (unsigned level = 0; level < 2; level++) {
        NamedForm named = new_form(level ? "prefetchit1" : "prefetchit0", ENCODING_LEGACY, 1, NP, 0x18);
        append_operand(&named.form, KIND_MEMORY, SLOT_RM)->modrm = (7 - level) << 3;
        add_unless_known(tables, &named);
    }
    add_vector_operations(tables);
}
