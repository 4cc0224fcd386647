// c/debug/describer.h: what the parts of c/debug share.
#pragma once

#include "base/map.h"
#include "c/debug/debug.h"
#include "ir/trail.h"

// What lowering has passed in the function in hand.
typedef struct {
    enum { EVENT_OPEN, EVENT_CLOSE, EVENT_LABEL } kind;
    uint32_t inst;
    uint32_t end; // of a scope that opens: the instruction at which it closes
    union {
        const Stmt *block;
        const JumpTarget *label;
    };
} ScopeEvent;

typedef struct {
    const Type *type;
    DwarfLabel label;
} WantedType;

typedef struct {
    Map labels; // by the bytes of a pointer to the type
    VEC(WantedType) unwritten;
} WantedTypes;

typedef struct {
    Ref address, slot;
} KeptAddress;

typedef struct Origin Origin;

// An optimized function, while its abstract instance is written and its trail is made.
typedef struct {
    Func *func;
    Trail *trail;
    Origin *origin;  // the innermost that is open; NULL for any other function
    uint32_t marked; // so many instructions are at points
} Outline;

struct Describer {
    Unit *unit;
    Object *object;
    Codegen *codegen;
    DwarfSources *sources;
    Dwarf *dwarf;
    Arena arena, scratch;

    VEC(ScopeEvent) events;
    bool events_are_optimized; // a function that the optimizer refuses is lowered again
    Outline outline;
    VEC(DwarfLabel) function_labels; // by symbol: of those that are optimized, or that optimized code calls
    VEC(uint32_t) open_scopes;       // indices into `events`
    VEC(const Entity *) declared;
    VEC(KeptAddress) kept;
    const Func *func; // while the back end can say where its variables are; else NULL

    // A type waits for the end of the unit, when it is as complete as it gets. One whose size is in a variable is
    // written at the end of each function that uses it.
    WantedTypes fixed_types, variable_types;
};

// ---- debug.c

// Adds nothing for no name.
void put_name(Describer *d, Name name);
void put_declaration_place(Describer *d, SrcLoc loc);
void describe_static_variable(Describer *d, const Entity *variable);
void put_linkage(Describer *d, const Entity *entity);

// ---- functions.c

// The 64 bits in an automatic variable. False if it has no place in the function in hand.
bool push_contents(const Describer *d, DwarfExpression *expression, const Entity *variable);

// Of the function that the back end took last. Gives the symbol at its start.
SymbolId put_function_code(Describer *d);

// ---- optimized.c. The first two come right before the entries, and `inst` is where the scope starts or ends.

void outline_open_scope(Describer *d, uint32_t inst);
void outline_variable(Describer *d, DwarfTag tag, const Entity *variable);
void outline_close_scope(Describer *d, uint32_t inst);
// At the end of the unit.
void declare_callees(Describer *d);

// ---- types.c

// Has the type written later. Void has no label.
DwarfLabel want_type(Describer *d, const Type *type);
void put_type(Describer *d, const Type *type);
void write_types(Describer *d, WantedTypes *types);
