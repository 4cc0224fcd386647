// x64/unwind.h: the rules that unwind our frames, and the tables that hold them (psABI 3.7, DWARF 5 section 6.4).
#pragma once

#include "x64/select.h"

// The CFA is what the stack pointer was before the call.
typedef enum {
    UNWIND_CFA,          // the CFA is `reg` plus `offset`
    UNWIND_CFA_REGISTER, // likewise, but the offset stays
    UNWIND_CFA_OFFSET,   // likewise, but the register stays
    UNWIND_SAVED,        // the caller's `reg` is at the CFA plus `offset`
    UNWIND_RESTORED,     // `reg` is the caller's again
} UnwindRuleKind;

typedef struct UnwindRule {
    uint32_t from; // the offset in the function of the first instruction that it holds for
    UnwindRuleKind kind;
    Register reg;
    int32_t offset;
} UnwindRule;

typedef struct {
    uint32_t count;
    const UnwindRule *items; // in the order of the code
    UnwindRule room[REGISTER_COUNT + 4];
} UnwindRules;

// The one description of a frame: the tables below encode it, and -S prints it as directives.
void x64_unwind_rules(CodeShape shape, UnwindRules *rules);
// The number that DWARF knows it by (psABI 3.6.2).
unsigned x64_dwarf_register(Register reg);

// How the tables point at an exception table, and at the personality routine.
enum { POINTERS_RELATIVE_32 = 0x1b, POINTERS_INDIRECT_32 = 0x9b };

typedef struct {
    Object *object;
    SectionId section;
    uint64_t common_entry;
    uint64_t cleanup_entry; // the one for functions with an exception table; 0 until there is one
    bool is_loaded;         // .eh_frame, and not .debug_frame
} UnwindTable;

UnwindTable x64_begin_unwind_table(Object *object, bool is_loaded);
// Before the first function with an exception table. `personality` is a word that holds the routine's address.
void x64_name_personality(UnwindTable *table, SymbolId personality);
void x64_describe_function(const UnwindTable *table, SectionId section, uint64_t offset, CodeShape shape,
                           Arena scratch);
