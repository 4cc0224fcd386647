// Gives each form all its names in both syntaxes, and puts the forms of each name in GNU as's order of preference.
#include <stdarg.h>
#include <stdio.h>

#include "x64/generator/generator.h"

enum { ATT = 1 << SYNTAX_ATT, INTEL = 1 << SYNTAX_INTEL, BOTH = ATT | INTEL, SIZED = 1 << SYNTAX_COUNT };

static Spelling *spelling_of(Tables *tables, const char *name) {
    uint32_t slot = slot_of_name(name, MNEMONIC_SLOT_BITS);
    for (; tables->slots[slot]; slot = (slot + 1) % COUNT_OF(tables->slots))
        if (strcmp(tables->spellings[tables->slots[slot]].mnemonic.name, name) == 0)
            return &tables->spellings[tables->slots[slot]];
    if (tables->spelling_count == MAX_MNEMONICS || strlen(name) > LONGEST_MNEMONIC)
        give_up("there are too many mnemonics, or one is too long");
    Spelling *spelling = &tables->spellings[tables->slots[slot] = tables->spelling_count++];
    memcpy(spelling->mnemonic.name, name, strlen(name));
    return spelling;
}

// `where` holds the syntaxes, and SIZED if the name has a suffix.
static PRINTF_LIKE(4) Mnemonic *offer(Tables *tables, unsigned form, unsigned where, const char *format, ...) {
    char name[2 * LONGEST_MNEMONIC];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);

    Spelling *spelling = spelling_of(tables, name);
    for (Syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++) {
        FormChoices *choices = &spelling->mnemonic.choices[syntax];
        if (!(where >> syntax & 1))
            continue;
        if (choices->count == MAX_CHOICES)
            give_up("a mnemonic has too many forms");
        spelling->choices[syntax][choices->count++] = form;
        choices->states_size |= (where & SIZED) != 0;
    }
    return &spelling->mnemonic;
}

// Takes the next of some words that are separated by `separators`. Its length is 0 at the end.
static Str next_word(const char **words, const char *separators) {
    *words += strspn(*words, separators);
    Str word = {*words, strcspn(*words, separators)};
    *words += word.length;
    return word;
}

// ---- Suffixes

char letter_of(unsigned size) {
    return "bwlq"[__builtin_ctz(size)];
}

unsigned size_of_operand(const InstructionForm *form, unsigned index) {
    return form->kinds[index] == KIND_MEMORY ? form->memory_size : 1u << (form->kinds[index] - KIND_GPR8);
}

bool has_kind_between(const InstructionForm *form, WrittenKind first, WrittenKind last) {
    for (unsigned i = 0; i < form->operand_count; i++)
        if (form->kinds[i] >= first && form->kinds[i] <= last)
            return true;
    return false;
}

static void offer_x87_suffixes(Tables *tables, unsigned index, const char *name) {
    const InstructionForm *form = &tables->forms[index].form;
    unsigned size = form->memory_size;
    if (is_among(name, "fldenv fnstenv fstenv fnsave fsave frstor")) {
        offer(tables, index, ATT | SIZED, "%s%c", name, form->operand_size == 2 ? 's' : 'l');
        offer(tables, index, INTEL | SIZED, "%s%c", name, form->operand_size == 2 ? 'w' : 'd');
    } else if (is_among(name, "fldcw fnstcw fstcw fnstsw fstsw")) {
        offer(tables, index, ATT | SIZED, "%sw", name);
    } else if (size && name[1] == 'i') {
        offer(tables, index, ATT | SIZED, "%s%s", name, size == 2 ? "s" : size == 4 ? "l" : "ll");
        if (size == 8)
            offer(tables, index, ATT | SIZED, "%sq", name);
    } else if (size) {
        offer(tables, index, ATT | SIZED, "%s%c", name, size == 4 ? 's' : size == 8 ? 'l' : 't');
    }
}

// These have a suffix for the source and one for the destination.
static void offer_extension_suffixes(Tables *tables, unsigned index, const char *name) {
    const InstructionForm *form = &tables->forms[index].form;
    char from = letter_of(size_of_operand(form, 1)), to = letter_of(form->operand_size);
    offer(tables, index, BOTH | SIZED, "%.4s%c%c", name, from, to);
    offer(tables, index, ATT | SIZED, "%.4s%c", name, from);
    offer(tables, index, ATT | SIZED, "%.5s%c", name, from);
    if (from == 'l') {
        offer(tables, index, BOTH, "movsx");
        offer(tables, index, ATT | SIZED, "movsxd%c", to);
    }
}

bool is_named_by_vector_length(const char *name) {
    return is_among(name, "vcvtpd2dq vcvtpd2ps vcvttpd2dq vcvtpd2udq vcvttpd2udq vcvtqq2ps vcvtuqq2ps vcvtneps2bf16 "
                          "vcvtdq2ph vcvtudq2ph vcvtqq2ph vcvtuqq2ph vcvtpd2ph vcvtps2phx vfpclassps vfpclasspd "
                          "vfpclassph");
}

static void offer_suffixes(Tables *tables, unsigned index, const char *name) {
    const NamedForm *named = &tables->forms[index];
    const InstructionForm *form = &named->form;
    unsigned size = form->operand_size;
    bool has_gpr = has_kind_between(form, KIND_GPR8, KIND_GPR64),
         has_vector = has_kind_between(form, KIND_MMX, KIND_TILE);
    bool is_string = named->category == ZYDIS_CATEGORY_STRINGOP || named->category == ZYDIS_CATEGORY_IOSTRINGOP;

    if (named->extension == ZYDIS_ISA_EXT_X87 || strcmp(name, "fisttp") == 0) {
        offer_x87_suffixes(tables, index, name);
    } else if (is_among(name, "movsx movzx movsxd")) {
        offer_extension_suffixes(tables, index, name);
    } else if (strcmp(name, "crc32") == 0) {
        offer(tables, index, ATT | SIZED, "%s%c", name, letter_of(size_of_operand(form, 1)));
    } else if (is_named_by_vector_length(name)) {
        offer(tables, index, BOTH | SIZED, "%s%c", name, "xyz"[form->vector_length]);
    } else if (is_string ||
               is_among(named->name, "push pop pushf popf ret lret iret leave enter sysret sysexit call jmp "
                                     "lcall ljmp lgdt lidt sgdt sidt xlat loop loope loopne xbegin in out "
                                     "pcmpestri pcmpestrm vpcmpestri vpcmpestrm")) {
        offer(tables, index, (size == 4 ? ATT : BOTH) | SIZED, "%s%c", name, letter_of(size));
        if (size == 4)
            offer(tables, index, (is_string ? BOTH : INTEL) | SIZED, "%sd", name);
    } else if (has_vector) {
        if ((has_gpr && !strstr(name, "mov")) || strstr(name, "si2s") || strstr(name, "msk"))
            offer(tables, index, ATT | SIZED, "%s%c", name,
                  form->traits & TRAIT_W || has_kind_between(form, KIND_GPR64, KIND_GPR64) ? 'q' : 'l');
        if (strstr(name, "si2s"))
            offer(tables, index, INTEL | SIZED, "%s%c", name, form->traits & TRAIT_W ? 'q' : 'd');
    } else {
        // A selector has 16 bits whatever the operand size.
        bool is_selector = size == 4 && (has_gpr ? has_kind_between(form, KIND_GPR16, KIND_GPR16) &&
                                                       !has_kind_between(form, KIND_GPR32, KIND_GPR64)
                                                 : form->memory_size == 2);
        if (is_selector)
            offer(tables, index, ATT | SIZED, "%sw", name);
        if (is_selector ? form->kinds[0] == KIND_SEGMENT || form->kinds[1] == KIND_SEGMENT
                        : has_gpr || form->memory_size == size)
            offer(tables, index, ATT | SIZED, "%s%c", name, letter_of(size));
        if (strcmp(name, "cmpxchg8b") == 0)
            offer(tables, index, ATT | SIZED, "%sq", name);
    }
}

// ---- Other names

// AT&T's names for these are swapped when the destination is not the top of the stack.
bool is_reversed_in_att(const NamedForm *named) {
    const InstructionForm *form = &named->form;
    return is_among(named->name, "fsub fsubr fsubp fsubrp fdiv fdivr fdivp fdivrp") && form->opcode != 0xd8 &&
           form->kinds[0] != KIND_MEMORY;
}

static void offer_as(Tables *tables, unsigned index, const char *name) {
    offer(tables, index, BOTH, "%s", name);
    offer_suffixes(tables, index, name);
}

static void offer_synonyms(Tables *tables, unsigned index, Str stem, const char *rest, const char *groups) {
    for (Str group; (group = next_word(&groups, ",")).length;) {
        char words[64], name[LONGEST_MNEMONIC + 1];
        snprintf(words, sizeof words, "%.*s", STR_ARGS(group));
        const char *at = words;
        for (Str word; is_among(rest, words) && (word = next_word(&at, " ")).length;) {
            snprintf(name, sizeof name, "%.*s%.*s", STR_ARGS(stem), STR_ARGS(word));
            if (!str_equal(word, str_from(rest)))
                offer_as(tables, index, name);
        }
    }
}

static void offer_other_names(Tables *tables, unsigned index) {
    static const char conditions[] = "b c nae,nb nc ae,z e,nz ne,be na,nbe a,p pe,np po,l nge,nl ge,le ng,nle g";
    static const char synonyms[] =
        "shl sal,cbw cbtw,cwde cwtl,cdqe cltq,cwd cwtd,cdq cltd,cqo cqto,fwait wait,loope loopz,loopne loopnz,"
        "lret retf,ud2 ud2a,ud1 ud2b,int1 icebp,fcomip fcompi,fucomip fucompi,xstore xstorerng,fcmovb fcmovnae,"
        "fcmovbe fcmovna,fcmovnb fcmovae,fcmovnbe fcmova,movs smov,cmps scmp,lods slod,stos ssto,scas ssca";
    const NamedForm *named = &tables->forms[index];
    const InstructionForm *form = &named->form;
    const char *name = named->name, *stems = "j set cmov";
    for (Str stem; (stem = next_word(&stems, " ")).length;)
        if (str_starts_with(str_from(name), stem))
            offer_synonyms(tables, index, stem, name + stem.length, conditions);
    offer_synonyms(tables, index, STR(""), name, synonyms);

    if (has_kind_between(form, KIND_ABSOLUTE, KIND_ABSOLUTE) || form->kinds[1] == KIND_IMM64)
        offer_as(tables, index, "movabs");
    if (is_among(name, "lcall ljmp") && form->operand_size != 8)
        offer(tables, index, INTEL, "%s", name + 1);
    if (is_among(name, "fxsave64 fxrstor64 xsave64 xrstor64 xsaveopt64 xsavec64 xsaves64 xrstors64"))
        offer(tables, index, BOTH, "%.*sq", (int)strlen(name) - 2, name);
}

// ---- Names that stand for an immediate

// Each word of `names` goes after the first `split` letters. The words are numbered from 0; those joined by a slash are
// synonyms, and `-` is a number with no name.
static void offer_predicates(Tables *tables, unsigned index, int split, const char *names) {
    unsigned implied = add_form_with_implied_immediate(tables, &tables->forms[index]);
    const char *name = tables->forms[index].name;
    for (unsigned value = 0; *names; value += *names == ' ') {
        Str word = next_word(&names, " /");
        if (word.data[0] != '-')
            offer(tables, implied, BOTH, "%.*s%.*s%s", split, name, STR_ARGS(word), name + split)->byte = value;
    }
}

static void offer_implied_immediates(Tables *tables, unsigned index) {
    const char *name = tables->forms[index].name;
    if (is_among(name, "cmpps cmppd cmpss cmpsd")) {
        offer_predicates(tables, index, 3, "eq lt le unord neq nlt nle ord");
    } else if (is_among(name, "vcmpps vcmppd vcmpss vcmpsd vcmpph vcmpsh")) {
        offer_predicates(tables, index, 4,
                         "eq/eq_oq lt/lt_os le/le_os unord/unord_q neq/neq_uq nlt/nlt_us nle/nle_us ord/ord_q eq_uq "
                         "nge/nge_us ngt/ngt_us false/false_oq neq_oq ge/ge_os gt/gt_os true/true_uq eq_os lt_oq le_oq "
                         "unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us");
    } else if (is_among(name, "vpcmpb vpcmpw vpcmpd vpcmpq vpcmpub vpcmpuw vpcmpud vpcmpuq")) {
        offer_predicates(tables, index, 5, "eq lt le - neq nlt nle");
    } else if (is_among(name, "vpcomb vpcomw vpcomd vpcomq vpcomub vpcomuw vpcomud vpcomuq")) {
        offer_predicates(tables, index, 5, "lt le gt ge eq neq false true");
    } else if (is_among(name, "pclmulqdq vpclmulqdq")) {
        unsigned implied = add_form_with_implied_immediate(tables, &tables->forms[index]);
        for (unsigned halves = 0; halves < 4; halves++)
            offer(tables, implied, BOTH, "%.*s%cq%cqdq", (int)strlen(name) - 3, name, "lh"[halves & 1],
                  "lh"[halves >> 1])
                ->byte = (halves & 1) | (halves >> 1) << 4;
    }
}

static void add_prefix(Tables *tables, const char *name, uint8_t byte) {
    Mnemonic *prefix = &spelling_of(tables, name)->mnemonic;
    prefix->kind = MNEMONIC_PREFIX;
    prefix->byte = byte;
}

static void add_prefixes(Tables *tables) {
    static const struct {
        char name[9];
        uint8_t byte;
    } prefixes[] = {
        {"lock", 0xf0}, {"rep", 0xf3},      {"repe", 0xf3},     {"repz", 0xf3},   {"repne", 0xf2},  {"repnz", 0xf2},
        {"bnd", 0xf2},  {"xacquire", 0xf2}, {"xrelease", 0xf3}, {"data16", 0x66}, {"addr32", 0x67}, {"cs", 0x2e},
        {"ds", 0x3e},   {"es", 0x26},       {"ss", 0x36},       {"fs", 0x64},     {"gs", 0x65},     {"ht", 0x3e},
        {"hnt", 0x2e},  {"word", 0x66},     {"notrack", 0x3e},  {"rex64", 0x48},  {"adword", 0x67},
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        add_prefix(tables, prefixes[i].name, prefixes[i].byte);
    for (unsigned bits = 0; bits < 16; bits++) {
        char name[LONGEST_MNEMONIC + 1];
        snprintf(name, sizeof name, "rex%s%s%s%s%s", bits ? "." : "", bits & 8 ? "w" : "", bits & 4 ? "r" : "",
                 bits & 2 ? "x" : "", bits & 1 ? "b" : "");
        add_prefix(tables, name, 0x40 | bits);
    }
}

// ---- Ranking

static unsigned bytes_of_operands(const InstructionForm *form) {
    unsigned bytes = 0;
    for (unsigned i = 0; i < form->operand_count; i++)
        bytes += form->kinds[i] == KIND_ABSOLUTE ? 9 : kind_immediate_size(form->kinds[i]);
    // The assembler shortens a jump by itself.
    return form->kinds[0] >= KIND_REL16 ? 0 : form->kinds[0] == KIND_REL8 ? 9 : bytes;
}

// Where nothing states a size, the first is the default.
static unsigned rank_of_size(const NamedForm *named) {
    const InstructionForm *form = &named->form;
    if (named->extension == ZYDIS_ISA_EXT_X87 || strcmp(named->name, "fisttp") == 0)
        return form->memory_size + (form->operand_size == 2);
    if (is_among(named->name, "movsx movzx movsxd"))
        return size_of_operand(form, 1);
    if (strcmp(named->name, "crc32") == 0)
        return size_of_operand(form, 1) < 4;
    if (is_among(named->name, "lcall ljmp"))
        return form->operand_size == 4 ? 4 : 5;
    if (strncmp(named->name, "loop", 4) == 0)
        return form->operand_size == 4;
    return form->operand_size == 4 ? 0 : form->operand_size == 8 ? 1 : form->operand_size == 2 ? 2 : 3;
}

// Lower is better. Among equals the lower opcode wins, since it was found first.
static uint32_t rank_of(const NamedForm *named) {
    const InstructionForm *form = &named->form;
    bool has_vector = has_kind_between(form, KIND_MMX, KIND_TILE);
    unsigned encoding = named->extension == ZYDIS_ISA_EXT_AVX_VNNI ? ENCODING_EVEX + 1 : form->encoding;
    bool is_rare = has_kind_between(form, KIND_SEGMENT, KIND_DEBUG) || form->traits & TRAIT_IMPLIED;
    // Two opcodes move 64 bits to or from memory, and W chooses which operand of a four-operand form may be memory.
    if (is_among(named->name, "movq vmovq") && has_kind_between(form, KIND_MEMORY, KIND_MEMORY))
        is_rare = (form->opcode == 0x6e || (form->opcode == 0x7e && form->mandatory_prefix != MANDATORY_F3)) !=
                  (form->encoding == ENCODING_EVEX);
    else if (is_among(named->name, "movq vmovq"))
        is_rare = form->opcode == 0xd6;
    if (named->extension == ZYDIS_ISA_EXT_FMA4)
        is_rare = !(form->traits & TRAIT_W);
    return has_vector << 24 | encoding << 20 | is_rare << 16 | (has_vector ? 0 : rank_of_size(named)) << 8 |
           bytes_of_operands(form) << 1 | ((form->traits & TRAIT_MODRM) != 0);
}

static void rank_choices(const uint32_t *ranks, uint16_t *choices, unsigned count) {
    for (unsigned i = 1; i < count; i++) {
        uint16_t moved = choices[i];
        unsigned at = i;
        for (; at && ranks[choices[at - 1]] > ranks[moved]; at--)
            choices[at] = choices[at - 1];
        choices[at] = moved;
    }
}

void spell_forms(Tables *tables) {
    tables->spelling_count = 1;
    for (unsigned index = 0, count = tables->form_count; index < count; index++) {
        const NamedForm *named = &tables->forms[index];
        const char *name = named->name;
        if (!name[0])
            continue;
        if (is_reversed_in_att(named)) {
            bool reverses = name[4] == 'r';
            offer(tables, index, INTEL, "%s", name);
            offer(tables, index, ATT, "%.4s%s%s", name, reverses ? "" : "r", name + 4 + reverses);
            continue;
        }
        offer_as(tables, index, name);
        offer_other_names(tables, index);
        offer_implied_immediates(tables, index);
    }
    const char *unreversed =
        "enter enterw enterq monitor monitorx mwait mwaitx invlpga invlpgb pvalidate rmpadjust rmpupdate tpause umwait";
    for (Spelling *spelling = tables->spellings; spelling < tables->spellings + tables->spelling_count; spelling++)
        if (is_among(spelling->mnemonic.name, unreversed))
            spelling->mnemonic.kind = MNEMONIC_IN_INTEL_ORDER;
    add_prefixes(tables);

    uint32_t ranks[MAX_FORMS];
    for (unsigned index = 0; index < tables->form_count; index++)
        ranks[index] = rank_of(&tables->forms[index]);
    for (Spelling *spelling = tables->spellings; spelling < tables->spellings + tables->spelling_count; spelling++)
        for (Syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++)
            rank_choices(ranks, spelling->choices[syntax], spelling->mnemonic.choices[syntax].count);
}
