// Where GNU as differs from Zydis: names that are spelled otherwise, operands that may be left out or added, and
// registers that may be named by another size.
#include "x64/generator/generator.h"

enum { ACCUMULATOR = SLOT_FIXED, COUNTER = SLOT_FIXED + 1, PORT = SLOT_FIXED + 2, TOP = SLOT_FIXED };

static NamedForm *add_variant(Tables *tables, const NamedForm *named) {
    NamedForm *variant = add_form(tables, named);
    variant->form.traits |= TRAIT_VARIANT;
    return variant;
}

static InstructionForm *vary(Tables *tables, const NamedForm *named) {
    return &add_variant(tables, named)->form;
}

InstructionForm *remove_operand(InstructionForm *form, unsigned index) {
    form->operand_count--;
    memmove(form->kinds + index, form->kinds + index + 1, form->operand_count - index);
    memmove(form->slots + index, form->slots + index + 1, form->operand_count - index);
    form->kinds[form->operand_count] = form->slots[form->operand_count] = 0;
    return form;
}

static InstructionForm *insert_operand(InstructionForm *form, unsigned index, WrittenKind kind, unsigned slot) {
    memmove(form->kinds + index + 1, form->kinds + index, form->operand_count - index);
    memmove(form->slots + index + 1, form->slots + index, form->operand_count - index);
    form->operand_count++;
    form->kinds[index] = kind;
    form->slots[index] = slot;
    return form;
}

InstructionForm *append_operand(InstructionForm *form, WrittenKind kind, unsigned slot) {
    return insert_operand(form, form->operand_count, kind, slot);
}

static InstructionForm *remove_operands(InstructionForm *form) {
    while (form->operand_count)
        remove_operand(form, 0);
    return form;
}

WrittenKind gpr_of_size(unsigned size) {
    return KIND_GPR8 + __builtin_ctz(size);
}

// ---- Corrections, in place

static void correct_name(NamedForm *named) {
    static const char renamed[][2][LONGEST_MNEMONIC + 1] = {
        {"fdisi8087_nop", "fndisi"},
        {"feni8087_nop", "fneni"},
        {"fsetpm287_nop", "fnsetpm"},
        {"pfcpit1", "pfrcpit1"},
        {"pfsqrt", "pfrsqrt"},
        {"xcrypt_cbc", "xcryptcbc"},
        {"xcrypt_cfb", "xcryptcfb"},
        {"xcrypt_ctr", "xcryptctr"},
        {"xcrypt_ecb", "xcryptecb"},
        {"xcrypt_ofb", "xcryptofb"},
        {"fstpnce", ""},
    };
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (strcmp(named->name, renamed[i][0]) == 0)
            rename_form(named, "%s", renamed[i][1]);
    // These get their last letter back as a suffix.
    if (named->category == ZYDIS_CATEGORY_STRINGOP || named->category == ZYDIS_CATEGORY_IOSTRINGOP ||
        is_among(named->name, "iretd iretq pushfq popfq"))
        named->name[strlen(named->name) - 1] = '\0';
}

static void correct(NamedForm *named) {
    InstructionForm *form = &named->form;
    correct_name(named);
    if (strcmp(named->name, "nop") == 0 && form->operand_count) {
        if (form->opcode == 0x1f)
            remove_operand(form, 1);
        else
            rename_form(named, "%s", "");
    }
    if (strcmp(named->name, "fucomp") == 0)
        remove_operand(form, 0);
    if (strcmp(named->name, "senduipi") == 0)
        form->kinds[0] = KIND_GPR64;
    if (strcmp(named->name, "movsxd") == 0 && form->kinds[1] == KIND_GPR16)
        form->kinds[1] = KIND_GPR32;
    // These write 16 bits and clear the rest, so a whole register needs no prefix.
    if (is_among(named->name, "sldt str movmskps movmskpd") || (form->map == 0 && form->opcode == 0x8c))
        form->traits &= ~TRAIT_W;
    if (named->category == ZYDIS_CATEGORY_PREFETCH || named->extension == ZYDIS_ISA_EXT_KEYLOCKER ||
        named->extension == ZYDIS_ISA_EXT_KEYLOCKER_WIDE || strncmp(named->name + 1, "gatherpf", 8) == 0 ||
        strncmp(named->name + 1, "scatterpf", 9) == 0 ||
        is_among(named->name, "clflush clflushopt clwb cldemote invlpg prefetchwt1 lgdt lidt sgdt sidt ldtilecfg "
                              "sttilecfg tileloadd tileloaddt1 tilestored"))
        form->memory_size = 0;
    if (is_among(named->name, "tileloadd tileloaddt1 tilestored"))
        form->traits |= TRAIT_NEEDS_SIB;
    if (is_among(named->name, "fldenv fnstenv fnsave frstor") && form->operand_size == 8)
        rename_form(named, "%s", "");
    if (strcmp(named->name, "xlat") == 0)
        form->operand_size = 1;
    if (strncmp(named->name, "loop", 4) == 0 && form->traits & TRAIT_ADDRESS_32)
        form->operand_size = 4;
}

// ---- Variants

bool find_string_operands(const char *name, uint8_t kinds[2]) {
    static const struct {
        char name[5];
        uint8_t first, second;
    } operations[] = {
        {"movs", KIND_STRING_TARGET, KIND_STRING_SOURCE}, {"cmps", KIND_STRING_SOURCE, KIND_STRING_TARGET},
        {"stos", KIND_STRING_TARGET, KIND_NONE},          {"lods", KIND_NONE, KIND_STRING_SOURCE},
        {"scas", KIND_NONE, KIND_STRING_TARGET},          {"ins", KIND_STRING_TARGET, KIND_GPR16},
        {"outs", KIND_GPR16, KIND_STRING_SOURCE},         {"xlat", KIND_NONE, KIND_STRING_SOURCE},
    };
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        kinds[0] = operations[i].first;
        kinds[1] = operations[i].second;
        if (strcmp(name, operations[i].name) == 0)
            return true;
    }
    return false;
}

// The accumulator may be left out.
static void vary_string_operation(Tables *tables, const NamedForm *named) {
    uint8_t kinds[2];
    if (!find_string_operands(named->name, kinds))
        return;
    for (unsigned with_accumulator = 0; with_accumulator <= (!kinds[0] || !kinds[1]); with_accumulator++) {
        InstructionForm *form = vary(tables, named);
        form->memory_size = form->operand_size;
        for (unsigned j = 0; j < 2; j++) {
            if (kinds[j])
                append_operand(form, kinds[j], kinds[j] == KIND_GPR16 ? PORT : SLOT_NOWHERE);
            else if (with_accumulator)
                append_operand(form, gpr_of_size(form->operand_size), ACCUMULATOR);
        }
    }
}

static void vary_x87(Tables *tables, const NamedForm *named) {
    const InstructionForm *form = &named->form;
    if (is_among(named->name, "fnclex fninit fnsave fnstcw fnstenv fnstsw fndisi fneni fnsetpm")) {
        NamedForm *waiting = add_variant(tables, named);
        rename_form(waiting, "f%s", named->name + 2);
        waiting->form.traits |= TRAIT_WAITS;
        if (form->kinds[0] == KIND_GPR16) {
            remove_operands(vary(tables, waiting));
            remove_operands(vary(tables, named));
        }
    }
    if (form->kinds[0] != KIND_X87)
        return;
    bool pops = form->opcode == 0xde;
    if (form->operand_count == 2 && (form->slots[0] == TOP || pops))
        remove_operand(vary(tables, named), pops);
    if (is_among(named->name, "faddp fmulp")) {
        InstructionForm *swapped = vary(tables, named);
        swapped->slots[0] = TOP;
        swapped->slots[1] = SLOT_RM;
    }
    // With no operands, they work on the two at the top. Arithmetic then pops, even without its `p`.
    if (pops || is_among(named->name, "fxch fcom fcomp fucom fucomp fcomi fcomip fucomi fucomip")) {
        NamedForm *bare = add_variant(tables, named);
        remove_operands(&bare->form)->modrm |= 0301;
        if (pops)
            add_variant(tables, bare)->name[strlen(named->name) - 1] = '\0';
    }
}

// Some instructions work on fixed registers, which may be written or not. An address may be in %eax.
static void vary_fixed_registers(Tables *tables, const NamedForm *named) {
    static const struct {
        char name[10], registers[4]; // A for the address, and then register numbers
    } instructions[] = {
        {"monitor", "A12"}, {"monitorx", "A12"},  {"mwait", "01"},      {"mwaitx", "013"},   {"clzero", "A"},
        {"invlpga", "A1"},  {"invlpgb", "A12"},   {"vmload", "A"},      {"vmsave", "A"},     {"vmrun", "A"},
        {"skinit", "0"},    {"pvalidate", "A12"}, {"rmpadjust", "A12"}, {"rmpupdate", "A1"}, {"psmash", "A"},
    };
    for (size_t i = 0; i < COUNT_OF(instructions); i++) {
        if (strcmp(named->name, instructions[i].name) != 0 || named->form.traits & TRAIT_ADDRESS_32)
            continue;
        remove_operands(vary(tables, named));
        for (unsigned sizes = 0; sizes < 4; sizes++) {
            InstructionForm *form = remove_operands(vary(tables, named));
            for (const char *reg = instructions[i].registers; *reg; reg++) {
                bool is_short = sizes & (*reg == 'A' ? 1 : 2);
                append_operand(form, is_short ? KIND_GPR32 : KIND_GPR64, SLOT_FIXED + (*reg == 'A' ? 0 : *reg - '0'));
                if (*reg == 'A' && is_short)
                    form->traits |= TRAIT_ADDRESS_32;
            }
        }
    }
}

static void vary_register_size(Tables *tables, const NamedForm *named) {
    const InstructionForm *form = &named->form;
    const char *without_v = named->name + (named->name[0] == 'v');
    if (is_among(without_v, "pextrb pextrw pinsrb pinsrw extractps movmskps movmskpd pmovmskb tpause umwait"))
        for (unsigned i = 0; i < form->operand_count; i++)
            if (form->kinds[i] == KIND_GPR32)
                vary(tables, named)->kinds[i] = KIND_GPR64;
    if (is_among(named->name, "tpause umwait"))
        append_operand(append_operand(vary(tables, named), KIND_GPR32, PORT), KIND_GPR32, ACCUMULATOR);
    if (is_among(named->name, "lar lsl") && form->kinds[1] != KIND_MEMORY)
        for (WrittenKind kind = KIND_GPR16; kind <= KIND_GPR64; kind++)
            vary(tables, named)->kinds[1] = kind;
    if (form->kinds[0] == KIND_SEGMENT && form->kinds[1] == KIND_GPR16) {
        for (unsigned size = 4; size <= 8; size += 4) {
            InstructionForm *wider = vary(tables, named);
            wider->kinds[1] = gpr_of_size(size);
            wider->operand_size = size;
        }
    }
    bool has_gpr64 = form->kinds[0] == KIND_GPR64 || form->kinds[1] == KIND_GPR64;
    if (strcmp(without_v, "movq") == 0 && (has_gpr64 || (form->traits & TRAIT_W && form->encoding == ENCODING_LEGACY)))
        rename_form(add_variant(tables, named), "%smovd", without_v == named->name ? "" : "v");
    if (is_among(named->name, "ud0 ud1")) {
        for (unsigned size = 2; size <= 8; size += 6) {
            InstructionForm *sized = vary(tables, named);
            sized->kinds[0] = gpr_of_size(size);
            sized->kinds[1] = form->kinds[1] == KIND_MEMORY ? KIND_MEMORY : gpr_of_size(size);
            sized->operand_size = sized->memory_size = size;
            sized->traits |= size == 2 ? TRAIT_OPERAND_16 : TRAIT_W;
        }
    }
}

static void vary_general(Tables *tables, const NamedForm *named) {
    const InstructionForm *form = &named->form;
    const char *name = named->name;
    if (form->kinds[1] == KIND_ONE)
        remove_operand(vary(tables, named), 1);
    if (is_among(name, "shld shrd") && form->slots[2] == COUNTER)
        remove_operand(vary(tables, named), 2);
    if (strcmp(name, "imul") == 0 && form->operand_count == 3 && form->kinds[1] != KIND_MEMORY)
        remove_operand(vary(tables, named), 1)->slots[0] = SLOT_REG_AND_RM;
    if (strcmp(name, "xor") == 0 && form->opcode <= 0x31 && form->kinds[0] != KIND_MEMORY) {
        NamedForm *clearing = add_variant(tables, named);
        rename_form(clearing, "clr");
        remove_operand(&clearing->form, 1)->slots[0] = SLOT_REG_AND_RM;
    }
    if (strcmp(name, "lea") == 0 && form->operand_size < 8)
        vary(tables, named)->kinds[1] = KIND_WRAPPING;
    if (is_among(name, "div idiv"))
        insert_operand(vary(tables, named), 0, gpr_of_size(form->operand_size), ACCUMULATOR);
    if (is_among(name, "in out"))
        remove_operand(vary(tables, named), name[0] == 'o');
    if (is_among(name, "test xchg") && kind_is_register(form->kinds[1])) {
        InstructionForm *swapped = remove_operand(vary(tables, named), 0);
        append_operand(swapped, form->kinds[0], form->slots[0]);
    }
    if (strcmp(name, "int3") == 0) {
        NamedForm *general = add_variant(tables, named);
        rename_form(general, "int");
        append_operand(&general->form, KIND_THREE, SLOT_NOWHERE);
    }
    if (is_among(name, "blendvps blendvpd pblendvb sha256rnds2"))
        append_operand(vary(tables, named), KIND_XMM, SLOT_FIXED);
    // On AMD's processors these can have 16 bits too.
    if (is_among(name, "ret call jmp") && form->operand_size == 8 && form->kinds[0] < KIND_REL8) {
        InstructionForm *narrow = vary(tables, named);
        narrow->traits |= TRAIT_OPERAND_16;
        narrow->operand_size = 2;
        narrow->memory_size /= 4;
        if (narrow->kinds[0] == KIND_GPR64)
            narrow->kinds[0] = KIND_GPR16;
    }
    // Zydis decodes this one as `wbinvd`.
    if (strcmp(name, "wbinvd") == 0) {
        NamedForm *without_invalidating = add_form(tables, named);
        rename_form(without_invalidating, "wbnoinvd");
        without_invalidating->form.mandatory_prefix = MANDATORY_F3;
    }
}

// ---- Forms that only the size of their memory tells apart

static bool has_memory(const InstructionForm *form) {
    for (unsigned i = 0; i < form->operand_count; i++)
        if (kind_is_memory(form->kinds[i]))
            return true;
    return false;
}

static bool look_alike(const InstructionForm *a, const InstructionForm *b) {
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        if (a->kinds[i] != b->kinds[i] && (a->kinds[i] < KIND_ONE || b->kinds[i] < KIND_ONE))
            return false;
    return a->memory_size != b->memory_size;
}

static void mark_ambiguous_forms(Tables *tables) {
    for (NamedForm *a = tables->forms; a < tables->forms + tables->form_count; a++) {
        if (!has_memory(&a->form) || is_among(a->name, "push pop call jmp lcall ljmp movd vmovd"))
            continue;
        for (const NamedForm *b = tables->forms; b < tables->forms + tables->form_count; b++)
            if (a->form.kinds[0] == b->form.kinds[0] && strcmp(a->name, b->name) == 0 && look_alike(&a->form, &b->form))
                a->form.traits |= TRAIT_AMBIGUOUS;
    }
}

void add_variants(Tables *tables) {
    for (unsigned i = 0, count = tables->form_count; i < count; i++) {
        NamedForm *named = &tables->forms[i];
        correct(named);
        if (!named->name[0])
            continue;
        if (named->extension == ZYDIS_ISA_EXT_X87)
            vary_x87(tables, named);
        vary_string_operation(tables, named);
        vary_fixed_registers(tables, named);
        vary_register_size(tables, named);
        vary_general(tables, named);
    }
    for (unsigned i = 0, count = tables->form_count; i < count; i++)
        for (unsigned j = 0; j < 2; j++)
            if (tables->forms[i].form.kinds[j] == KIND_GPR16 && tables->forms[i].form.slots[j] == PORT)
                vary(tables, &tables->forms[i])->kinds[j] = KIND_PORT;
    mark_ambiguous_forms(tables);
}

unsigned add_form_with_implied_immediate(Tables *tables, const NamedForm *named) {
    remove_operand(vary(tables, named), named->form.operand_count - 1u)->traits |= TRAIT_IMPLIED;
    return tables->form_count - 1;
}
