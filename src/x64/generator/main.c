// Writes the tables to standard output, as C.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "x64/generator/generator.h"

void give_up(const char *reason) {
    fprintf(stderr, "cannot make the tables of instructions: %s\n", reason);
    exit(EXIT_FAILURE);
}

NamedForm *add_form(Tables *tables, const NamedForm *form) {
    if (tables->form_count == MAX_FORMS)
        give_up("there are too many forms");
    tables->forms[tables->form_count] = *form;
    return &tables->forms[tables->form_count++];
}

void rename_form(NamedForm *form, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(form->name, sizeof form->name, format, arguments) > LONGEST_MNEMONIC)
        give_up("a mnemonic is too long");
    va_end(arguments);
}

bool is_among(const char *name, const char *words) {
    size_t length = strlen(name);
    for (const char *at = words; length && (at = strstr(at, name)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool has_slot(const InstructionForm *form, OperandSlot slot) {
    return memchr(form->slots, (int)slot, form->operand_count);
}

uint32_t slot_of_name(const char *name, unsigned bits) {
    uint64_t words[2] = {0};
    memcpy(words, name, MIN(strlen(name), sizeof words));
    return x64_name_slot(words[0], words[1], bits);
}

static void print_bytes(const uint8_t *bytes) {
    putchar('{');
    for (unsigned i = 0; i < MAX_OPERANDS; i++)
        printf("%u,", bytes[i]);
    fputs("},", stdout);
}

static void print_forms(const Tables *tables) {
    puts("const InstructionForm x64_forms[] = {");
    for (const NamedForm *named = tables->forms; named < tables->forms + tables->form_count; named++) {
        const InstructionForm *form = &named->form;
        putchar('{');
        print_bytes(form->kinds);
        print_bytes(form->slots);
        printf("%u,%u,%u,%u,%#x,%#x,%u,%u,%u,%u,%u,%u,%#x}, // %s\n", form->operand_count, form->encoding, form->map,
               form->mandatory_prefix, form->opcode, form->modrm, form->vector_length, form->memory_size,
               form->displacement_scale, form->broadcast_count, form->broadcast_size, form->operand_size, form->traits,
               named->name);
    }
    puts("};");
}

static void print_choices(Tables *tables) {
    puts("const uint16_t x64_choices[] = {");
    unsigned printed = 0;
    for (Spelling *spelling = tables->spellings; spelling < tables->spellings + tables->spelling_count; spelling++) {
        FormChoices *choices = spelling->mnemonic.choices;
        bool are_alike = memcmp(spelling->choices[0], spelling->choices[1], sizeof spelling->choices[0]) == 0 &&
                         choices[0].count == choices[1].count;
        for (Syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++) {
            choices[syntax].first = syntax && are_alike ? choices[0].first : printed;
            for (unsigned i = 0; !(syntax && are_alike) && i < choices[syntax].count; i++, printed++)
                printf("%u,", spelling->choices[syntax][i]);
        }
        putchar('\n');
    }
    if (printed > UINT16_MAX)
        give_up("there are too many choices");
    puts("};");
}

static void print_mnemonics(const Tables *tables) {
    puts("const Mnemonic x64_mnemonics[] = {");
    for (unsigned i = 0; i < tables->spelling_count; i++) {
        const Mnemonic *mnemonic = &tables->spellings[i].mnemonic;
        printf("{\"%s\",%u,%#x,{", mnemonic->name, mnemonic->kind, mnemonic->byte);
        for (const FormChoices *choices = mnemonic->choices; choices < mnemonic->choices + SYNTAX_COUNT; choices++)
            printf("{%u,%u,%u},", choices->first, choices->count, choices->states_size);
        puts("}},");
    }
    puts("};\nconst uint16_t x64_mnemonic_slots[] = {");
    for (size_t i = 0; i < COUNT_OF(tables->slots); i++)
        printf("%u,%s", tables->slots[i], i % 16 == 15 ? "\n" : "");
    puts("};");
}

typedef struct {
    bool taken[1 << REGISTER_SLOT_BITS];
    RegisterText texts[KIND_PORT][REGISTER_NUMBERS]; // the first name of each
} Registers;

static void print_register(Registers *registers, const char *name, MachineRegister reg) {
    RegisterText *text = &registers->texts[reg.kind][reg.number + (reg.rex == REGISTER_FORBIDS_REX ? HIGH_BYTES : 0)];
    if (!text->length)
        text->length = (uint8_t)snprintf(text->name, sizeof text->name, "%.5s", name);
    bool *taken = registers->taken;
    uint32_t slot = slot_of_name(name, REGISTER_SLOT_BITS);
    while (taken[slot])
        slot = (slot + 1) % (1 << REGISTER_SLOT_BITS);
    taken[slot] = true;
    printf("[%u] = {{", slot);
    for (; *name; name++)
        printf("'%c',", *name);
    printf("},{%u,%u,%u}},\n", reg.kind, reg.number, reg.rex);
}

static void print_registers(void) {
    static const struct {
        char names[40];
        WrittenKind kind;
        uint8_t first, rex;
    } named[] = {
        {"rax rcx rdx rbx rsp rbp rsi rdi", KIND_GPR64, 0, 0},
        {"eax ecx edx ebx esp ebp esi edi", KIND_GPR32, 0, 0},
        {"ax cx dx bx sp bp si di", KIND_GPR16, 0, 0},
        {"al cl dl bl", KIND_GPR8, 0, 0},
        {"ah ch dh bh", KIND_GPR8, 4, REGISTER_FORBIDS_REX},
        {"axl cxl dxl bxl spl bpl sil dil", KIND_GPR8, 0, REGISTER_NEEDS_REX},
        {"es cs ss ds fs gs", KIND_SEGMENT, 0, 0},
        {"st", KIND_X87, 0, 0},
        {"rip", KIND_RIP, 5, 0},
        {"eip", KIND_EIP, 5, 0},
        {"riz", KIND_RIZ, 4, 0},
        {"eiz", KIND_EIZ, 4, 0},
    };
    static const struct {
        char stem[4], tail[2];
        WrittenKind kind;
        uint8_t first, end;
    } numbered[] = {
        {"r", "", KIND_GPR64, 8, 16},  {"r", "d", KIND_GPR32, 8, 16},   {"r", "w", KIND_GPR16, 8, 16},
        {"r", "b", KIND_GPR8, 8, 16},  {"xmm", "", KIND_XMM, 0, 32},    {"ymm", "", KIND_YMM, 0, 32},
        {"zmm", "", KIND_ZMM, 0, 32},  {"cr", "", KIND_CONTROL, 0, 16}, {"dr", "", KIND_DEBUG, 0, 16},
        {"db", "", KIND_DEBUG, 0, 16}, {"mm", "", KIND_MMX, 0, 8},      {"k", "", KIND_MASK, 0, 8},
        {"bnd", "", KIND_BOUND, 0, 4}, {"tmm", "", KIND_TILE, 0, 8},
    };
    Registers registers = {0};
    char name[16];
    puts("const RegisterName x64_register_slots[] = {");
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        uint8_t number = named[i].first;
        int length;
        for (const char *at = named[i].names; sscanf(at, "%15s%n", name, &length) == 1; at += length)
            print_register(&registers, name, (MachineRegister){named[i].kind, number++, named[i].rex});
    }
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        for (uint8_t number = numbered[i].first; number < numbered[i].end; number++) {
            snprintf(name, sizeof name, "%.3s%u%.1s", numbered[i].stem, number, numbered[i].tail);
            print_register(&registers, name, (MachineRegister){numbered[i].kind, number, 0});
        }
    }
    puts("};\nconst RegisterText x64_register_texts[][REGISTER_NUMBERS] = {");
    for (unsigned kind = 0; kind < KIND_PORT; kind++) {
        putchar('{');
        for (const RegisterText *text = registers.texts[kind]; text < registers.texts[kind] + REGISTER_NUMBERS; text++)
            printf("{\"%s\",%u},", text->name, text->length);
        puts("},");
    }
    puts("};");
}

int main(void) {
    Tables *tables = calloc(1, sizeof *tables);
    if (!tables)
        give_up("there is no memory");
    discover_forms(tables);
    add_newer_forms(tables);
    add_variants(tables);
    spell_forms(tables);
    show_forms(tables);

    puts("// Made by src/x64/generator.\n#include \"x64/readings.h\"");
    print_readings(tables);
    print_forms(tables);
    print_choices(tables);
    print_mnemonics(tables);
    print_registers();
    free(tables);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
