// x64/template.h: an assembly template, with its operands put in as gcc spells them in AT&T syntax.
//
// The back end cannot see the names of symbols, so a substituted template holds a mark for each until it is spelt.
#pragma once

#include "base/diag.h"
#include "obj/object.h"
#include "x64/constraint.h"

// Where an operand is. Its rule's kind says which fields count.
typedef struct {
    AsmRule rule;
    unsigned reg;    // in the rule's bank; of memory, the base if it has one
    bool has_base;   // memory with neither this nor a symbol is at an absolute address
    SymbolId symbol; // added to `rule.number`
} PlacedOperand;

typedef struct {
    const PlacedOperand *operands;
    uint32_t operand_count, label_count;
    uint32_t serial; // unique in the unit
    FeatureSet features;
    SrcLoc loc;
} TemplateArguments;

// Appends to `out`. Errors go to the arena's diagnostics.
void x64_substitute(Arena *arena, Bytes *out, Str text, const TemplateArguments *arguments);

// Appends the name that a template knows its label by.
void x64_append_goto_label(Arena *arena, Bytes *out, uint32_t serial, uint32_t label);

// A substituted template, with each symbol as `name_of` spells it. It may be `text` itself.
Str x64_spell_template(Arena *arena, Str text, Str (*name_of)(void *context, SymbolId symbol), void *context);

// For a function with a frame pointer. Text that moves the stack pointer says so with `.cfi_adjust_cfa_offset` and the
// like, for the frames of gcc -O1, which are found from that register. Ours stay right only without those directives,
// so they become blanks, unless the text has chosen the register itself.
void x64_erase_stack_rules(char *text);
