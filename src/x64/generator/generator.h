// x64/generator: the program that writes the tables of x64/instructions.h, when Lathe is built.
//
// It asks Zydis to decode every opcode under every prefix, and notes each distinct form. Then it adds the other ways
// in which GNU as lets people write them, names them in both syntaxes, and ranks them as GNU as does.
#pragma once

#include <Zydis/Zydis.h>

#include "x64/instructions.h"

enum { MAX_FORMS = 1 << 14, MAX_MNEMONICS = 1 << (MNEMONIC_SLOT_BITS - 1), MAX_CHOICES = 255 };

typedef struct {
    InstructionForm form;
    char name[LONGEST_MNEMONIC + 1]; // in Intel's syntax
    ZydisISAExt extension;
    ZydisInstructionCategory category;
} NamedForm;

typedef struct {
    Mnemonic mnemonic;
    uint16_t choices[SYNTAX_COUNT][MAX_CHOICES];
} Spelling;

typedef struct {
    NamedForm forms[MAX_FORMS];
    Spelling spellings[MAX_MNEMONICS]; // the first is a blank
    uint16_t slots[1 << MNEMONIC_SLOT_BITS];
    unsigned form_count, spelling_count;
} Tables;

void discover_forms(Tables *tables);
void add_variants(Tables *tables);
// A copy without its last operand. Returns its index.
unsigned add_form_with_implied_immediate(Tables *tables, const NamedForm *named);
void spell_forms(Tables *tables);

_Noreturn void give_up(const char *reason);
NamedForm *add_form(Tables *tables, const NamedForm *form);
void rename_form(NamedForm *form, const char *format, ...) PRINTF_LIKE(2);
// `words` are separated by spaces.
bool is_among(const char *name, const char *words);
uint32_t slot_of_name(const char *name, unsigned bits);
