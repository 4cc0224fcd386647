// x64/generator: the program that writes the tables of x64/instructions.h, when Lathe is built.
//
// It asks Zydis to decode every opcode under every prefix, and notes each distinct form. Then it adds the other ways
// in which GNU as lets people write them, names them in both syntaxes, and ranks them as GNU as does. Last,
// it indexes them by opcode, with the names and operands that GNU objdump shows.
#pragma once

#include <Zydis/Zydis.h>

#include "x64/bytes.h"
#include "x64/readings.h"

enum { MAX_FORMS = 1 << 14, MAX_MNEMONICS = 1 << (MNEMONIC_SLOT_BITS - 1), MAX_CHOICES = 255 };

typedef struct {
    InstructionForm form;
    char name[LONGEST_MNEMONIC + 1]; // in Intel's syntax
    ZydisISAExt extension;
    ZydisInstructionCategory category;
    uint16_t ignored; // KEY_W and KEY_LENGTH, if they make no difference
} NamedForm;

typedef struct {
    Mnemonic mnemonic;
    uint16_t choices[SYNTAX_COUNT][MAX_CHOICES];
} Spelling;

// A form as a disassembler shows it.
typedef struct {
    InstructionForm form;
    char names[SYNTAX_COUNT][NAME_ROOM];
    uint16_t mask, value, taken, habits; // as in a Reading
    uint16_t origin;                     // the form that it was made from
    bool is_strict;                      // a prefix that it does not take makes it another instruction
    bool is_last_resort;
} Shown;

typedef struct {
    Shown shown[MAX_FORMS];
    unsigned shown_count;
    NamedForm forms[MAX_FORMS];
    Spelling spellings[MAX_MNEMONICS]; // the first is a blank
    uint16_t slots[1 << MNEMONIC_SLOT_BITS];
    unsigned form_count, spelling_count;
} Tables;

void discover_forms(Tables *tables);
// Those that Zydis does not know.
void add_newer_forms(Tables *tables);
void add_variants(Tables *tables);
// A copy without its last operand. Returns its index.
unsigned add_form_with_implied_immediate(Tables *tables, const NamedForm *named);
void spell_forms(Tables *tables);
void show_forms(Tables *tables);
// Adds the forms that only a disassembler has.
void print_readings(Tables *tables);

InstructionForm *remove_operand(InstructionForm *form, unsigned index);
InstructionForm *append_operand(InstructionForm *form, WrittenKind kind, unsigned slot);
bool has_slot(const InstructionForm *form, OperandSlot slot);
bool has_kind_between(const InstructionForm *form, WrittenKind first, WrittenKind last);
WrittenKind gpr_of_size(unsigned size);
unsigned size_of_operand(const InstructionForm *form, unsigned index);
// Its suffix in AT&T's syntax.
char letter_of(unsigned size);
bool is_named_by_vector_length(const char *name);
// KIND_NONE stands for the accumulator. False if it is no string instruction.
bool find_string_operands(const char *name, uint8_t kinds[2]);
bool is_reversed_in_att(const NamedForm *named);

_Noreturn void give_up(const char *reason);
NamedForm *add_form(Tables *tables, const NamedForm *form);
void rename_form(NamedForm *form, const char *format, ...) PRINTF_LIKE(2);
// `words` are separated by spaces.
bool is_among(const char *name, const char *words);
uint32_t slot_of_name(const char *name, unsigned bits);
