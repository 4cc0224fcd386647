// c/debug/debug.h: describes a C unit's functions, variables and types to debuggers.
//
// Lowering reports the scopes and labels of a function as it passes them, and then the function itself, while the back
// end still knows where it put each variable. Line tables are the back end's own work.
#pragma once

#include "c/unit.h"
#include "codegen/codegen.h"

typedef struct Describer Describer;

Describer *describer_new(Unit *unit, Object *object, Codegen *codegen, DwarfSources *sources);

// Each is at the instruction that `func` will get next.
void debug_open_scope(Describer *d, const Func *func, const Stmt *block);
void debug_close_scope(Describer *d, const Func *func, const Stmt *block);
void debug_note_label(Describer *d, const Func *func, const JumpTarget *label);
// Saves in the frame an address that only a value holds: of an outer function's record, or of a parameter.
void debug_keep_address(Describer *d, Func *func, Ref address);

// Right after the back end has taken `func`.
void debug_describe_function(Describer *d, const Entity *function, const FunctionBody *body, const Func *func);
// For an optimized function, two steps take the place of that. The first gives it a trail, before the optimizer takes
// it.
void debug_outline_function(Describer *d, const Entity *function, const FunctionBody *body, Func *func);
void debug_describe_planned(Describer *d, const PlannedFunc *plan);
// Once the unit has been read, for each variable that has linkage and a symbol.
void debug_describe_global(Describer *d, const Entity *variable);
// Writes the types that all of those need, and puts everything into the object.
void debug_finish(Describer *d);
