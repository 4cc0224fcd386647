// Gives each form the name and the operands that GNU objdump shows, and says which bytes are read as it.
#include <stdio.h>

#include "x64/generator/generator.h"

enum { KEY_REPEATS = KEY_F3 | KEY_F2 };

#define VEX_MARK "{vex} "

// ---- Names

static void name_both(Shown *shown, const char *name) {
    for (Syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++)
        snprintf(shown->names[syntax], NAME_ROOM, "%s", name);
}

static void add_suffix(Shown *shown, Syntax syntax, const char *suffix) {
    strncat(shown->names[syntax], suffix, NAME_ROOM - 1 - strlen(shown->names[syntax]));
}

static void add_size(Shown *shown, Syntax syntax, unsigned size) {
    add_suffix(shown, syntax, syntax == SYNTAX_INTEL && size == 4 ? "d" : (char[]){letter_of(size), 0});
}

static void add_size_to_both(Shown *shown, unsigned size) {
    add_size(shown, SYNTAX_ATT, size);
    add_size(shown, SYNTAX_INTEL, size);
}

static void choose_synonym(Shown *shown, const char *name) {
    static const char renamed[][3][NAME_ROOM] = {
        {"cbw", "cbtw", "cbw"},
        {"cwde", "cwtl", "cwde"},
        {"cdqe", "cltq", "cdqe"},
        {"cwd", "cwtd", "cwd"},
        {"cdq", "cltd", "cdq"},
        {"cqo", "cqto", "cqo"},
        {"lret", "lret", "retf"},
        {"lcall", "lcall", "call"},
        {"ljmp", "ljmp", "jmp"},
        {"fneni", "fneni(8087 only)", ""},
        {"fndisi", "fndisi(8087 only)", ""},
        {"fnsetpm", "fnsetpm(287 only)", ""},
        {"frstpm", "frstpm(287 only)", ""},
        {"xstore", "xstore-rng", ""},
        {"xcryptecb", "xcrypt-ecb", ""},
        {"xcryptcbc", "xcrypt-cbc", ""},
        {"xcryptctr", "xcrypt-ctr", ""},
        {"xcryptcfb", "xcrypt-cfb", ""},
        {"xcryptofb", "xcrypt-ofb", ""},
    };
    name_both(shown, name);
    const char *stem = strncmp(name, "set", 3) == 0 ? "set" : strncmp(name, "cmov", 4) == 0 ? "cmov" : "j";
    unsigned row = shown->form.map << 4 | shown->form.opcode >> 4;
    bool is_conditional =
        shown->form.encoding == ENCODING_LEGACY && (row == 0x07 || row == 0x14 || row == 0x18 || row == 0x19);
    for (Syntax syntax = 0; syntax < SYNTAX_COUNT && is_conditional; syntax++)
        snprintf(shown->names[syntax], NAME_ROOM, "%s%s", stem, x64_condition_name(shown->form.opcode & 15));
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        for (Syntax syntax = 0; syntax < SYNTAX_COUNT && strcmp(name, renamed[i][0]) == 0; syntax++)
            memcpy(shown->names[syntax], renamed[i][renamed[i][2][0] ? 1 + syntax : 1], NAME_ROOM);
}

static void name_x87(Shown *shown, const NamedForm *named) {
    const char *name = named->name;
    unsigned size = shown->form.memory_size;
    if (is_reversed_in_att(named)) {
        bool reverses = name[4] == 'r';
        snprintf(shown->names[SYNTAX_ATT], NAME_ROOM, "%.4s%s%s", name, reverses ? "" : "r", name + 4 + reverses);
    } else if (is_among(name, "fldenv fnstenv fnsave frstor") && shown->form.operand_size == 2) {
        add_suffix(shown, SYNTAX_ATT, "s");
        add_suffix(shown, SYNTAX_INTEL, "w");
    } else if (size && !is_among(name, "fldcw fnstcw fnstsw fbld fbstp")) {
        add_suffix(shown, SYNTAX_ATT,
                   name[1] == 'i' ? (size == 2   ? "s"
                                     : size == 4 ? "l"
                                                 : "ll")
                                  : (size == 4   ? "s"
                                     : size == 8 ? "l"
                                                 : "t"));
    }
}

// A suffix is shown only where the operands leave the size open.
static void name_form(Shown *shown, const NamedForm *named) {
    const InstructionForm *form = &shown->form;
    const char *name = named->name;
    unsigned size = form->operand_size;
    bool has_memory = has_kind_between(form, KIND_MEMORY, KIND_MEMORY);
    choose_synonym(shown, name);
    if (named->extension == ZYDIS_ISA_EXT_X87 || strcmp(name, "fisttp") == 0) {
        name_x87(shown, named);
    } else if (is_among(name, "movsx movzx") || (strcmp(name, "movsxd") == 0 && size == 8)) {
        snprintf(shown->names[SYNTAX_ATT], NAME_ROOM, "%.4s%c%c", name, letter_of(size_of_operand(form, 1)),
                 letter_of(size));
    } else if (has_kind_between(form, KIND_ABSOLUTE, KIND_ABSOLUTE) || form->kinds[1] == KIND_IMM64) {
        name_both(shown, form->traits & TRAIT_ADDRESS_32 ? "mov" : "movabs");
    } else if (is_among(name, "movs cmps ins outs") || (strncmp(name, "loop", 4) == 0 && size == 4)) {
        add_size(shown, SYNTAX_ATT, size);
    } else if (is_among(name, "sysret sysexit") || (is_among(name, "lret iret") && size != 4) ||
               (is_among(name + (name[0] == 'v'), "pcmpestri pcmpestrm") && size == 8)) {
        add_size_to_both(shown, size);
    } else if (is_among(name, "push pop pushf popf ret leave enter call jmp lcall ljmp xbegin")) {
        if (size == 2 && form->kinds[0] != KIND_GPR16)
            add_size(shown, SYNTAX_ATT, size);
        if (size == 2 && form->kinds[0] != KIND_GPR16 && !has_memory)
            add_size(shown, SYNTAX_INTEL, size);
    } else if (has_memory && is_named_by_vector_length(name) && form->traits & TRAIT_AMBIGUOUS) {
        add_suffix(shown, SYNTAX_ATT, (char[]){"xyz"[form->vector_length], 0});
        shown->habits |= HABIT_LENGTH_NAMED;
    } else if (has_memory &&
               (strstr(name, "si2s") || strcmp(name, "crc32") == 0 ||
                (!has_slot(form, SLOT_REG) &&
                 is_among(name, "add or adc sbb and sub xor cmp test not neg mul imul div idiv inc dec mov "
                                "rol ror rcl rcr shl shr sar bt bts btr btc nop ptwrite")))) {
        add_size(shown, SYNTAX_ATT, form->memory_size);
    }
    // These came to EVEX first.
    for (Syntax syntax = 0; syntax < SYNTAX_COUNT && named->extension == ZYDIS_ISA_EXT_AVX_VNNI; syntax++) {
        memmove(shown->names[syntax] + strlen(VEX_MARK), shown->names[syntax], NAME_ROOM - strlen(VEX_MARK));
        memcpy(shown->names[syntax], VEX_MARK, strlen(VEX_MARK));
    }
}

// ---- Operands

static void show_string_operands(InstructionForm *form, const char *name) {
    uint8_t kinds[2];
    if (!find_string_operands(name, kinds))
        return;
    form->memory_size = form->operand_size;
    for (unsigned i = 0; i < 2; i++) {
        if (kinds[i])
            append_operand(form, kinds[i] == KIND_GPR16 ? KIND_PORT : kinds[i], SLOT_NOWHERE);
        else if (name[0] != 'x')
            append_operand(form, gpr_of_size(form->operand_size), SLOT_FIXED);
    }
}

static void show_operands(InstructionForm *form, const char *name) {
    if (!form->operand_count)
        show_string_operands(form, name);
    if (is_among(name, "in out") && !has_slot(form, SLOT_IMMEDIATE))
        form->kinds[name[0] == 'i'] = KIND_PORT;
    if (is_among(name, "blendvps blendvpd pblendvb sha256rnds2"))
        append_operand(form, KIND_XMM, SLOT_FIXED);
    if (is_among(name, "vmrun vmload vmsave skinit invlpga invlpgb clzero pvalidate rmpadjust rmpupdate psmash"))
        while (form->operand_count)
            remove_operand(form, 0);
    if (is_among(name, "lar lsl") && form->kinds[1] != KIND_MEMORY)
        form->kinds[1] = form->kinds[0];
    if (form->kinds[0] == KIND_SEGMENT && form->kinds[1] == KIND_GPR16)
        form->kinds[1] = KIND_GPR32;
    if (is_among(name, "movsxd"))
        form->memory_size = 4;
    if (is_among(name, "lss lfs lgs"))
        form->memory_size = MIN(form->memory_size, 6);
    if (strncmp(name, "prefetch", 8) == 0 || is_among(name, "clflush clflushopt clwb cldemote invlpg"))
        form->memory_size = 1;
    if (strstr(name, "gatherpf") || strstr(name, "scatterpf"))
        form->memory_size = name[strlen(name) - 1] == 's' ? 4 : 8;
    if (strncmp(name, "bnd", 3) == 0 ||
        is_among(name, "lddqu vlddqu invpcid movdir64b enqcmd enqcmds wrssd wrssq wrussd wrussq"))
        form->memory_size = 0;
}

static uint16_t habits_of(const NamedForm *named) {
    const InstructionForm *form = &named->form;
    const char *name = named->name;
    bool is_conditional = named->category == ZYDIS_CATEGORY_COND_BR && name[0] != 'x';
    bool is_indirect = form->traits & TRAIT_BRANCHES && has_slot(form, SLOT_RM);
    bool stores = strcmp(name, "mov") == 0 && form->kinds[0] == KIND_MEMORY && form->kinds[1] != KIND_SEGMENT;
    return (is_among(name, "ins outs movs lods stos") ? HABIT_REPEATS : 0) |
           (is_among(name, "call jmp ret") || (is_conditional && form->opcode < 0xe0) ? HABIT_BOUNDS : 0) |
           (is_conditional ? HABIT_HINTED : 0) | (is_indirect ? HABIT_INDIRECT : 0) |
           (is_indirect && name[0] != 'l' ? HABIT_TRACKED : 0) | (strcmp(name, "xchg") == 0 ? HABIT_EXCHANGES : 0) |
           (stores ? HABIT_STORES : 0) |
           (is_among(name, "fnclex fninit fnsave fnstcw fnstenv fnstsw fndisi fneni fnsetpm") ? HABIT_UNWAITING : 0) |
           (is_among(name, "enter monitor monitorx mwait mwaitx") ? HABIT_IN_INTEL_ORDER : 0) |
           (is_among(name, "cmpxchg16b invept invvpid") ? HABIT_OWORD : 0) |
           (has_slot(form, SLOT_VVVV) ? HABIT_HAS_VVVV : 0) |
           (has_kind_between(form, KIND_CONTROL, KIND_DEBUG) ? HABIT_IGNORES_MOD : 0);
}

// ---- Keys

static void require(Shown *shown, uint16_t mask, uint16_t value) {
    shown->mask |= mask;
    shown->value = (shown->value & ~mask) | value;
}

static void ignore(Shown *shown, uint16_t mask) {
    shown->mask &= ~mask;
    shown->value &= ~mask;
}

static void require_prefix(Shown *shown, uint16_t prefix) {
    require(shown, prefix, prefix);
    shown->taken |= prefix;
}

// Most instructions put up with a prefix that means nothing to them, but for these it chooses another instruction.
static bool is_strict(const NamedForm *named) {
    const InstructionForm *form = &named->form;
    return form->encoding != ENCODING_3DNOW &&
           (form->map > 1 || (has_kind_between(form, KIND_MMX, KIND_TILE) && strcmp(named->name, "pmovmskb") != 0) ||
            is_among(named->name, "emms wrmsrns lfence xsave xsave64 rdpru cldemote movnti clflush clflushopt clwb "
                                  "xsaveopt xsaveopt64 xrstor xrstor64 rdrand rdseed "
                                  "mfence vmptrld vmclear vmread vmwrite serialize rdpkru wrpkru monitorx mwaitx "
                                  "invlpgb tlbsync encls vmmcall wbinvd bsf bsr"));
}

static void find_key(Shown *shown, const NamedForm *named) {
    static const uint16_t prefixes[] = {0, KEY_66, KEY_F3, KEY_F2};
    const InstructionForm *form = &shown->form;
    if (form->traits & TRAIT_MODRM) {
        bool is_memory = has_kind_between(form, KIND_MEMORY, KIND_ZMM_INDEXED);
        require(shown, (has_slot(form, SLOT_REG) ? 0 : KEY_REG) | (has_slot(form, SLOT_RM) ? 0 : KEY_RM),
                form->modrm & 077);
        if (!(shown->habits & HABIT_IGNORES_MOD))
            require(shown, KEY_NO_MEMORY, is_memory ? 0 : KEY_NO_MEMORY);
    }
    if (form->encoding > ENCODING_3DNOW) {
        require(shown, KEY_66 | KEY_REPEATS | KEY_W | KEY_LENGTH,
                prefixes[form->mandatory_prefix] | (form->traits & TRAIT_W ? KEY_W : 0) |
                    form->vector_length << KEY_LENGTH_SHIFT);
        ignore(shown, named->ignored);
        return;
    }
    if (is_strict(named))
        require(shown, form->mandatory_prefix || form->traits & TRAIT_W ? KEY_REPEATS : KEY_REPEATS | KEY_66, 0);
    if (is_strict(named) && has_kind_between(form, KIND_MMX, KIND_XMM) && !form->mandatory_prefix)
        require(shown, KEY_66, 0);
    require_prefix(shown, prefixes[form->mandatory_prefix] | (form->traits & TRAIT_W ? KEY_W : 0) |
                              (form->traits & TRAIT_OPERAND_16 ? KEY_66 : 0) |
                              (form->traits & TRAIT_ADDRESS_32 ? KEY_67 : 0));
    // W undoes an operand-size prefix.
    if (form->operand_size == 2 && named->extension != ZYDIS_ISA_EXT_X87)
        require(shown, KEY_W, 0);
}

// ---- Readings that the assembler has no use for

static Shown *add_shown(Tables *tables, const Shown *shown) {
    if (tables->shown_count == MAX_FORMS)
        give_up("there are too many readings");
    tables->shown[tables->shown_count] = *shown;
    return &tables->shown[tables->shown_count++];
}

static Shown *show_form(Tables *tables, const NamedForm *named, unsigned origin) {
    Shown *shown = add_shown(tables, &(Shown){.form = named->form, .habits = habits_of(named), .origin = origin});
    show_operands(&shown->form, named->name);
    name_form(shown, named);
    find_key(shown, named);
    shown->is_strict = named->form.encoding > ENCODING_3DNOW || (is_strict(named) && !(shown->mask & KEY_REG));
    return shown;
}

// With each general register of 32 bits or more at `size` bytes.
static NamedForm resized(const NamedForm *named, unsigned size) {
    NamedForm copy = *named;
    InstructionForm *form = &copy.form;
    form->traits |= size == 2 ? TRAIT_OPERAND_16 : TRAIT_W;
    form->operand_size = size;
    form->memory_size = form->memory_size ? size : 0;
    copy.ignored &= ~KEY_W;
    for (unsigned i = 0; i < form->operand_count; i++)
        if (form->kinds[i] == KIND_GPR32 || form->kinds[i] == KIND_GPR64)
            form->kinds[i] = gpr_of_size(size);
    return copy;
}

static void show_other_sizes(Tables *tables, const Shown *shown) {
    NamedForm named = tables->forms[shown->origin], copy;
    const InstructionForm *form = &shown->form;
    const char *name = named.name, *without_v = name + (name[0] == 'v');
    bool has_gpr32 = has_kind_between(form, KIND_GPR32, KIND_GPR32), is_ud = is_among(name, "ud0 ud1");
    bool has_selector = is_among(name, "sldt str") || has_kind_between(form, KIND_SEGMENT, KIND_SEGMENT);
    named.form = *form;
    if (is_ud || (has_gpr32 && (has_selector || is_among(without_v, "movmskps movmskpd pmovmskb tpause umwait")))) {
        copy = resized(&named, 8);
        show_form(tables, &copy, shown->origin);
    }
    bool is_near = is_among(name, "ret call jmp") && form->kinds[0] < KIND_REL8;
    if (is_ud || is_near || (has_gpr32 && form->kinds[0] == KIND_SEGMENT)) {
        copy = resized(&named, 2);
        Shown *narrow = show_form(tables, &copy, shown->origin);
        if (form->kinds[0] == KIND_SEGMENT)
            narrow->form.kinds[1] = KIND_GPR16;
    }
    if (has_kind_between(form, KIND_ABSOLUTE, KIND_ABSOLUTE)) {
        named.form.traits |= TRAIT_ADDRESS_32;
        show_form(tables, &named, shown->origin)->taken &= ~KEY_67;
    }
}

// Processors take some unused values of the reg field, and some unused opcodes, for their neighbours.
static void show_aliases(Tables *tables, Shown *shown, const char *name) {
    InstructionForm *form = &shown->form;
    bool is_nop = strcmp(name, "nop") == 0;
    if (strcmp(name, "shl") == 0 || (strcmp(name, "test") == 0 && form->opcode >= 0xf6))
        require(add_shown(tables, shown), KEY_REG, name[0] == 's' ? 6 << 3 : 1 << 3);
    if ((form->map == 1 && form->encoding == ENCODING_LEGACY && form->opcode >> 4 == 9) || (is_nop && form->map))
        ignore(shown, KEY_REG);
    if (strcmp(name, "prefetch") == 0)
        ignore(shown, KEY_REG);
    if (is_among(name, "prefetchit0 prefetchit1"))
        require(shown, KEY_RELATIVE | KEY_66 | KEY_REPEATS, KEY_RELATIVE);
    if (strcmp(name, "vmload") == 0)
        shown->taken &= ~KEY_67;
    if (is_among(name, "xsaveopt64 movdiri movnti"))
        require(shown, KEY_66, 0);
    if (strcmp(name, "lfence") == 0)
        ignore(shown, KEY_RM);
    if (is_among(name, "vzeroupper vzeroall vldmxcsr vstmxcsr"))
        ignore(shown, KEY_66 | KEY_REPEATS);
    // The operand-size prefix counts as used even where W overrides it.
    if (form->traits & TRAIT_W && (is_among(name, "bsf bsr movbe movsxd rdrand rdseed")))
        shown->taken |= KEY_66;
    for (unsigned opcode = 0x18; is_nop && form->map && opcode < 0x1f; opcode++) {
        Shown *hint = add_shown(tables, shown);
        hint->form.opcode = opcode;
        hint->is_last_resort = true;
    }
    if (is_nop && !form->map)
        require(shown, KEY_REX_B | KEY_66, 0);
    if (strcmp(name, "xchg") == 0 && form->opcode == 0x90)
        shown->is_last_resort = true;
    if (is_among(name, "montmul xsha1 xsha256") || strncmp(name, "xcrypt", 6) == 0) {
        ignore(shown, KEY_REPEATS);
        shown->taken = 0;
    }
}

static void show_misfit(Tables *tables, const Shown *shown, const char *name) {
    const InstructionForm *form = &shown->form;
    bool is_padlock = form->map == 1 && (form->opcode & ~1) == 0xa6 && form->encoding == ENCODING_LEGACY;
    if (!is_padlock &&
        !(form->map == 1 && (form->opcode == 0x0d || (form->opcode == 0xc5 && form->kinds[1] == KIND_MMX))) &&
        !is_among(name, "cmpxchg8b cmpxchg16b movbe movntq maskmovq maskmovdqu movq2dq movdq2q invept invvpid invpcid "
                        "extrq insertq aadd aand aor axor"))
        return;
    Shown *misfit = add_shown(tables, shown);
    misfit->is_last_resort = true;
    misfit->form.traits &= ~TRAIT_MODRM;
    ignore(misfit, KEY_NO_MEMORY | KEY_RM);
    if (is_padlock)
        append_operand(&misfit->form, KIND_NONE, SLOT_RM);
    for (unsigned i = 0; i < misfit->form.operand_count; i++) {
        if (misfit->form.slots[i] == SLOT_RM) {
            misfit->form.kinds[i] = KIND_MISFIT;
            misfit->form.slots[i] = SLOT_NOWHERE;
        }
    }
}

static void show_fixed_registers(Tables *tables, Shown *shown, const char *name) {
    if (!is_among(name, "monitor monitorx mwait mwaitx"))
        return;
    append_operand(&shown->form, name[1] == 'o' ? KIND_GPR64 : KIND_GPR32, SLOT_FIXED);
    append_operand(&shown->form, KIND_GPR32, SLOT_FIXED + 1);
    if (strcmp(name, "mwait") != 0)
        append_operand(&shown->form, KIND_GPR32, SLOT_FIXED + (name[1] == 'o' ? 2 : 3));
    if (name[1] == 'o') {
        Shown *narrow = add_shown(tables, shown);
        narrow->form.kinds[0] = KIND_GPR32;
        require_prefix(narrow, KEY_67);
    }
}

// The marks are GNU's, which has none on the shifts by a vector of counts, and one on every vpermpd.
static void mark_vex_twins(Tables *tables) {
    for (const Shown *vex = tables->shown; vex < tables->shown + tables->shown_count; vex++) {
        if (vex->form.encoding != ENCODING_VEX || vex->names[SYNTAX_ATT][0] == '{' ||
            is_among(vex->names[SYNTAX_ATT], "vpsrlvd vpsrlvq vpsravd vpsllvd vpsllvq"))
            continue;
        bool is_vpermpd = strcmp(vex->names[SYNTAX_ATT], "vpermpd") == 0;
        for (Shown *evex = tables->shown + tables->shown_count; evex-- > tables->shown;)
            if (evex->form.encoding == ENCODING_EVEX && (evex->form.opcode == vex->form.opcode || is_vpermpd) &&
                (evex->form.kinds[0] == KIND_MASK) == (vex->form.kinds[0] == KIND_MASK) &&
                strcmp(evex->names[SYNTAX_INTEL], vex->names[SYNTAX_INTEL]) == 0)
                evex->habits |= HABIT_HAS_VEX_TWIN;
    }
}

static bool is_read(const NamedForm *named) {
    const InstructionForm *form = &named->form;
    bool is_xeon_phi = named->extension == ZYDIS_ISA_EXT_KNC || named->extension == ZYDIS_ISA_EXT_KNCE ||
                       named->extension == ZYDIS_ISA_EXT_KNCV;
    return named->name[0] && !(form->traits & TRAIT_VARIANT) && !is_xeon_phi &&
           !(form->traits & TRAIT_W && is_among(named->name, "lcall ljmp")) &&
           !(form->traits & TRAIT_OPERAND_16 && is_among(named->name, "sysret sysexit"));
}

void show_forms(Tables *tables) {
    for (unsigned index = 0; index < tables->form_count; index++) {
        const NamedForm *named = &tables->forms[index];
        const char *name = named->name;
        if (!is_read(named))
            continue;
        Shown *shown = show_form(tables, named, index);
        show_fixed_registers(tables, shown, name);
        show_other_sizes(tables, shown);
        show_aliases(tables, shown, name);
        show_misfit(tables, shown, name);
    }
    mark_vex_twins(tables);
}
