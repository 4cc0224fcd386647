// From a template in the table's notation to a recipe, which src/c/parse/intrinsic.c reads and describes.
#include <ctype.h>

#include "intrinsic.h"

static const char all_vectors[] =
    "xmm0,xmm1,xmm2,xmm3,xmm4,xmm5,xmm6,xmm7,xmm8,xmm9,xmm10,xmm11,xmm12,xmm13,xmm14,xmm15";

static int parameter_named(const Intrinsic *intrinsic, int letter) {
    for (int i = 0; i < intrinsic->count; i++)
        if (intrinsic->parameters[i].letter == letter)
            return i;
    return -1;
}

static const char *joined(const char *list, const char *separator, const char *item) {
    return text("%s%s%s", list, *list && *item ? separator : "", item);
}

// A mnemonic alone takes the parameters from last to first, and then the result.
static const char *with_operands(const Intrinsic *intrinsic, const char *mnemonic) {
    const char *immediates = "", *others = "", *into = option(intrinsic->row, "into");
    for (int i = intrinsic->row->parameters.count - 1; i >= 0; i--) {
        Class class = intrinsic->parameters[parameter_named(intrinsic, 'A' + i)].class;
        if (class == IMMEDIATE)
            immediates = joined(immediates, ",", text("$%c.c", 'A' + i));
        else if (class != ROUNDING && !(into && *into == 'A' + i))
            others = joined(others, ",", text(class == POINTER ? "(%c)" : "%c", 'A' + i));
    }
    others = joined(others, ",", intrinsic->result.class == VOID ? "" : "R");
    return joined(mnemonic, " ", joined(immediates, ",", *others ? text("@%s", others) : ""));
}

// ---- Without AVX, an instruction overwrites its first source

static const char *two_operand_instruction(Intrinsic *intrinsic, const char *instruction, bool may_tie) {
    Words parts = split(instruction + 1, " "), operands = split(parts.items[1], ",");
    const char *mnemonic = parts.items[0], *setup = "";
    bool has_immediate = operands.items[0][0] == '$';
    bool is_shift = starts_with(mnemonic, "psll") || starts_with(mnemonic, "psr");
    int places = operands.count - (has_immediate && !is_shift);
    if (places < 3)
        return instruction + 1;
    if (places == 4) { // the selector of a blend
        setup = text("movaps %s,%%xmm0; ", operands.items[0]);
        operands.items[0] = "%xmm0";
    }
    const char *source = operands.items[operands.count - 2], *destination = operands.items[operands.count - 1];
    if (may_tie && *destination == 'R' && parameter_named(intrinsic, *source) >= 0)
        intrinsic->tied = parameter_named(intrinsic, *source);
    else if (!equal(source, destination))
        setup = text("%smovaps %s,%s; ", setup, source, destination);
    const char *list = "";
    for (int i = 0; i < operands.count - 2; i++)
        list = joined(list, ",", operands.items[i]);
    return text("%s%s %s,%s", setup, mnemonic, list, destination);
}

static Intrinsic without_avx(Intrinsic intrinsic) {
    Words instructions = split(intrinsic.template, "; ");
    intrinsic.template = "";
    for (int i = 0; i < instructions.count; i++) {
        const char *instruction = instructions.items[i];
        bool may_tie = i == instructions.count - 1 && !strchr(intrinsic.template, 'R');
        if (*instruction == 'v')
            instruction = two_operand_instruction(&intrinsic, instruction, may_tie);
        intrinsic.template = joined(intrinsic.template, "; ", instruction);
    }
    return intrinsic;
}

// ---- To the notation of `asm`

static const char *operand_text(const Intrinsic *intrinsic, char letter, char view) {
    int bits = view == 'x'   ? NARROWEST
               : view == 'y' ? 2 * NARROWEST
               : view == 'r' ? intrinsic->result.bits
               : view == 'v' ? intrinsic->width
                             : 0;
    if (letter == 'T' || letter == 'U')
        return text("%%%%%cmm%d", "xyz"[(bits ? bits : intrinsic->width) / (2 * NARROWEST)], letter == 'T' ? 14 : 15);
    if (bits)
        view = "xtg"[bits / (2 * NARROWEST)];
    int number = parameter_named(intrinsic, letter);
    if (number < 0 && letter != 'R')
        fail("no operand has that letter", intrinsic->template);
    return text("%%%.1s%d", &view, letter == 'R' ? 0 : number + (intrinsic->result.class != VOID));
}

static const char *assembly_of(const Intrinsic *intrinsic) {
    const char *assembly = "";
    for (const char *at = intrinsic->template; *at; at++) {
        size_t plain = strcspn(at, "ABCDEKRTU%{}");
        assembly = text("%s%.*s", assembly, (int)plain, at);
        if (!*(at += plain))
            break;
        if (!isupper(*at)) {
            assembly = text("%s%%%c", assembly, *at);
        } else if (at[1] == '.') {
            assembly = joined(assembly, "", operand_text(intrinsic, *at, at[2]));
            at += 2;
        } else {
            assembly = joined(assembly, "", operand_text(intrinsic, *at, 0));
        }
    }
    return assembly;
}

// Each register that a template names is its own to overwrite.
static const char *clobbers_of(const Intrinsic *intrinsic) {
    static const struct {
        const char *clobber, *mentions;
    } registers[] = {{"rax", "%rax %eax %ax %al"},
                     {"rcx", "%rcx %ecx %cl"},
                     {"rdx", "%rdx %edx"},
                     {"rdi", "%rdi"},
                     {"k1", "%k1"},
                     {"xmm0", "%xmm0"},
                     {"xmm14", "T"},
                     {"xmm15", "U"}};
    bool wipes = option(intrinsic->row, "wipes"), touches_memory = wipes || option(intrinsic->row, "volatile");
    for (int i = 0; i < intrinsic->count; i++)
        touches_memory |= intrinsic->parameters[i].class == POINTER;
    const char *clobbers = joined(touches_memory ? "memory" : "", ",", wipes ? all_vectors : "");
    for (size_t i = 0; i < sizeof registers / sizeof *registers; i++) {
        Words mentions = split(registers[i].mentions, " ");
        while (mentions.count && !strstr(intrinsic->template, mentions.items[mentions.count - 1]))
            mentions.count--;
        clobbers = joined(clobbers, ",", mentions.count ? registers[i].clobber : "");
    }
    return clobbers;
}

// `last` replaces the constraint of the last parameter, unless it is NULL.
static const char *constraints_of(const Intrinsic *intrinsic, const char *last) {
    const char *first_write = strchr(intrinsic->template, 'R');
    bool is_early = first_write && strpbrk(strchrnul(first_write, ';'), "ABCDEK");
    const char *constraints =
        intrinsic->result.class == VOID ? "" : text("=%s%s", is_early ? "&" : "", intrinsic->result.constraint);
    for (int i = 0; i < intrinsic->count; i++) {
        const char *own = last && i == intrinsic->count - 1 ? last : intrinsic->parameters[i].constraint;
        constraints = joined(constraints, ",", i == intrinsic->tied ? "0" : own);
    }
    return constraints;
}

static bool is_wide_mask(const Operand *operand) {
    return operand->class == MASK && operand->bits > 16;
}

static const char *way_of(const Intrinsic *intrinsic, const char *features, const char *last) {
    bool has_wide_mask = is_wide_mask(&intrinsic->result);
    for (int i = 0; i < intrinsic->count; i++)
        has_wide_mask |= is_wide_mask(&intrinsic->parameters[i]);
    if (has_wide_mask && !strstr(features, "avx512bw"))
        features = text("%s,avx512bw", features);
    return text("%s|%s|%s|%s", equal(features, "any") ? "" : features, constraints_of(intrinsic, last),
                clobbers_of(intrinsic), assembly_of(intrinsic));
}

// The ways to compile one template: with AVX, and without if its features allow that.
static const char *ways_of(Intrinsic intrinsic, const char *last) {
    const char *features = intrinsic.features, *vex = option(intrinsic.row, "vex");
    if (*intrinsic.template == '=')
        return text("%s|%s||%s", features, last ? "=x,#c" : "", intrinsic.template);
    if (!strchr(intrinsic.template, ' '))
        intrinsic.template = with_operands(&intrinsic, intrinsic.template);
    if (!intrinsic.count || intrinsic.parameters[intrinsic.count - 1].class != ROUNDING)
        intrinsic.template = replaced(intrinsic.template, "@", "");
    if (intrinsic.masking)
        intrinsic.template = text("%s{K}%s", intrinsic.template, intrinsic.masking == ZEROING ? "{z}" : "");

    if (vex && !intrinsic.masking && intrinsic.width < WIDEST) {
        const char *evex = way_of(&intrinsic, features, last);
        intrinsic.template = text("{vex} %s", intrinsic.template);
        return text("%s!%s", way_of(&intrinsic, vex, last), evex);
    }
    bool implies_avx = strstr(features, "avx") || equal(features, "fma") || equal(features, "f16c");
    if (implies_avx || (*intrinsic.template != 'v' && !strstr(intrinsic.template, "; v")))
        return way_of(&intrinsic, features, last);
    Intrinsic legacy = without_avx(intrinsic);
    const char *with_avx = starts_with(features, "ss") ? "avx" : text("%s,avx", features);
    return text("%s!%s", way_of(&intrinsic, with_avx, last), way_of(&legacy, features, last));
}

const char *recipe_of(const Intrinsic *intrinsic) {
    Words templates = split(intrinsic->template, " or ");
    const char *recipe = "";
    for (int i = 0; i < templates.count; i++) {
        Intrinsic one = *intrinsic;
        one.template = templates.items[i];
        recipe = joined(recipe, "!", ways_of(one, i < templates.count - 1 ? "#8" : NULL));
    }
    return recipe;
}
