// as/symbols.h: the assembler's own table of names, and the values of expressions.
#pragma once

#include "as/state.h"

// Sizes the table for so many more, which saves growing it in steps.
void as_reserve_symbols(Assembler *as, size_t count);
// The name must last, and 16 bytes must be readable at its start. The first gives NULL for one that is new, and the
// second an undefined symbol.
Symbol *as_find_symbol(const Assembler *as, Str name);
Symbol *as_symbol(Assembler *as, Str name);
// Makes the name mean a fresh symbol, with the attributes of the one that it meant.
Symbol *as_renew_symbol(Assembler *as, Symbol *old);
Symbol *as_nameless_symbol(Assembler *as);
// Has it considered for the object's symbol table, even if its name is temporary.
void as_list_symbol(Assembler *as, Symbol *symbol);

static inline Str symbol_name(const Symbol *symbol) {
    const SymbolName *name = &symbol->name;
    return (Str){name->length <= sizeof name->text ? name->text : name->elsewhere, name->length};
}

static inline bool is_constant(Value value) {
    return !value.plus && !value.minus;
}

static inline bool has_address(const Symbol *symbol) {
    return symbol->kind == IS_LABEL || symbol->kind == IS_PLACED;
}

static inline uint64_t spot_address(Spot spot) {
    return spot.offset + spot.stream->fragments.items[spot.fragment].shift;
}

// These two are for a symbol that has an address.
static inline Section *symbol_section(const Symbol *symbol) {
    return symbol->kind == IS_LABEL ? symbol->spot.stream->section : symbol->placed.section;
}

static inline uint64_t symbol_address(const Symbol *symbol) {
    return symbol->kind == IS_LABEL ? spot_address(symbol->spot) : symbol->placed.address;
}

Symbol *as_label_at(Assembler *as, Spot spot);
// `at` is where the name is in the text.
void as_define_label(Assembler *as, Str name, const char *at);
void as_define_numbered_label(Assembler *as, Str digits);
// `1b` or `1f`.
Symbol *as_numbered_label(Assembler *as, Str digits, bool is_ahead);
// The last is read again wherever the name is used.
typedef enum { ASSIGN_VARIABLE, ASSIGN_ONCE, ASSIGN_TEXT } Assignment;
// `NAME = VALUE`. The value is read here.
void as_parse_assignment(Assembler *as, Str name, Assignment assignment);
// The symbol that a new definition of the name goes to. It fails if there can be none.
Symbol *as_symbol_to_define(Assembler *as, Str name, const char *at);
void as_equate(Assembler *as, Symbol *symbol, Value value, SrcLoc loc);

// ---- value.c

// The result may be a nameless formula.
Value as_apply(Assembler *as, Operator op, Value left, Value right, SrcLoc loc);
// Replaces formulas by their results, and differences by numbers, as far as that can be done in this phase.
Value as_settle(Assembler *as, Value value);
// The same, but it soon gives up: for while text is read, when the value can wait.
Value as_try_to_settle(Assembler *as, Value value);
// Why the value is not a number, for a message.
const char *as_explain_unknown(Assembler *as, Value value);

// ---- expression.c

// These three are read from the text. The second also takes a modifier, such as @PLT.
Value as_parse_expression(Assembler *as);
Value as_parse_relocatable(Assembler *as, uint8_t *modifier);
int64_t as_parse_constant(Assembler *as);
// It fails outside the range. `what` names it.
int64_t as_parse_bounded(Assembler *as, const char *what, int64_t least, int64_t most);
// A literal of up to 128 bits, if one is next and is the whole expression.
bool as_take_wide_literal(Assembler *as, Uint128 *number);

// What an operand in Intel's syntax holds besides a value.
struct IntelAddress {
    struct {
        MachineRegister reg;
        int64_t scale; // 0: none was written
    } registers[2];
    unsigned register_count, open_brackets;
    uint8_t size, segment_prefix;
    bool is_memory, is_offset, is_broadcast, is_far;
    bool joins_symbols; // an operation had one on each side, and did not give a number
};
