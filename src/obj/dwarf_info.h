// obj/dwarf_info.h: writes one unit of .debug_info, for any language (DWARF 5 chapters 2 and 7).
//
// Entries are written in the order of the file, and their abbreviations follow from the attributes that they get.
// Every place in code is a symbol, so the result also holds when another assembler lays the code out.
// Names stand in the entries: a table of strings would cost a relocation for each, and a merge in every link.
#pragma once

#include "obj/dwarf.h"
#include "obj/object.h"

typedef struct Dwarf Dwarf;

// Stands for an entry, which may not have been written yet.
typedef struct {
    uint32_t index; // 0: none
} DwarfLabel;

typedef struct {
    const char *producer, *path, *folder;
    unsigned version; // from 2 to 5
    unsigned language;
} DwarfUnit;

// The entries that follow are the unit's children. Its line table must be the first in .debug_line.
Dwarf *dwarf_begin_unit(Pool *pool, Object *object, const DwarfUnit *unit);
// Counts some code as the unit's.
void dwarf_cover_code(Dwarf *dwarf, SymbolId start, SymbolId end);
// Every label that was used must have been placed, and the symbols in code must be defined.
void dwarf_end_unit(Dwarf *dwarf);

// ---- Entries

DwarfLabel dwarf_new_label(Dwarf *dwarf);
bool dwarf_is_placed(const Dwarf *dwarf, DwarfLabel label);
// At the next entry.
void dwarf_place_label(Dwarf *dwarf, DwarfLabel label);

void dwarf_begin_entry(Dwarf *dwarf, DwarfTag tag);
void dwarf_end_entry(Dwarf *dwarf);
// Ends an entry whose children follow, up to dwarf_end_children.
void dwarf_begin_children(Dwarf *dwarf);
void dwarf_end_children(Dwarf *dwarf);

// ---- Attributes

void dwarf_string(Dwarf *dwarf, DwarfAttribute attribute, Str text);
void dwarf_unsigned(Dwarf *dwarf, DwarfAttribute attribute, uint64_t value);
void dwarf_signed(Dwarf *dwarf, DwarfAttribute attribute, int64_t value);
// These two add nothing for false, and for no label.
void dwarf_flag(Dwarf *dwarf, DwarfAttribute attribute, bool value);
void dwarf_reference(Dwarf *dwarf, DwarfAttribute attribute, DwarfLabel label);
void dwarf_address(Dwarf *dwarf, DwarfAttribute attribute, SymbolId symbol);
// DW_AT_low_pc and DW_AT_high_pc.
void dwarf_code_range(Dwarf *dwarf, SymbolId start, SymbolId end);
// DW_AT_location, of a variable with static or thread storage.
void dwarf_symbol_location(Dwarf *dwarf, SymbolId symbol, bool is_thread_local);

// ---- Places in code that are not all symbols

// The offset must hold wherever the symbol ends up.
typedef struct {
    SymbolId symbol;
    uint32_t offset;
} DwarfPlace;

void dwarf_place(Dwarf *dwarf, DwarfAttribute attribute, DwarfPlace place);
// As dwarf_code_range. With no symbols, it says that the entry has no code.
void dwarf_place_range(Dwarf *dwarf, DwarfPlace start, DwarfPlace end);
// DW_AT_ranges, or DW_AT_location with an expression for each range. Ranges are of one section, in order, and not
// empty.
void dwarf_begin_list(Dwarf *dwarf, DwarfAttribute attribute);
void dwarf_add_to_list(Dwarf *dwarf, DwarfPlace start, DwarfPlace end, Str expression);
void dwarf_end_list(Dwarf *dwarf);

// ---- Expressions

// Where a back end has put a variable.
typedef struct {
    enum {
        HOME_NONE,
        HOME_REGISTER,
        HOME_FRAME,
        HOME_BEHIND_POINTER, // which is in the frame
        HOME_FRAME_ADDRESS,  // nowhere: its value is that address
        HOME_CONSTANT,       // nowhere: its value is `at`
        HOME_ARRIVAL,        // nowhere: its value is what that register held on entry
    } kind;
    int64_t at; // DWARF's number of the register, or the offset from the frame's base, which is the CFA
} DwarfHome;

// A zeroed one is empty.
typedef struct {
    uint32_t size;
    bool is_before_version_5;
    char bytes[60];
} DwarfExpression;

void dwarf_push_operation(DwarfExpression *expression, DwarfOperation operation);
void dwarf_push_with_operand(DwarfExpression *expression, DwarfOperation operation, uint64_t operand);
// Gives the variable's location.
void dwarf_push_home(DwarfExpression *expression, DwarfHome home);
// Gives the 64 bits that the variable holds.
void dwarf_push_contents(DwarfExpression *expression, DwarfHome home);
void dwarf_expression(Dwarf *dwarf, DwarfAttribute attribute, const DwarfExpression *expression);
