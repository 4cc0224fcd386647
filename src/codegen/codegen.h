// codegen/codegen.h: IR to machine code and unwind tables.
//
// Until codegen_finish, the back end touches nothing but its own pool and the function in hand, so it can run on
// another thread than the front end that owns the object.
#pragma once

#include "as/assembler.h"
#include "ir/graph.h"
#include "obj/code_model.h"
#include "obj/dwarf_info.h"
#include "obj/dwarf_sources.h"
#include "obj/object_print.h"

typedef struct {
    CodeModel code_model;
    bool unwind_tables;
    DwarfSources *sources;      // for line tables; NULL: no debugging information
    AssemblerOptions assembler; // for inline assembly
} CodegenOptions;

typedef struct Codegen Codegen;

Codegen *codegen_new(Pool *pool, const CodegenOptions *options);
// `func` may be changed, and is free for reuse afterwards.
void codegen_function(Codegen *codegen, Func *func);
// The full path has two steps. The first may run on any thread; it spoils the graph, and its result is in `arena`.
typedef struct Plan PlannedFunc;
typedef struct {
    bool keeps_frame_pointer;
    bool keeps_calls; // none becomes a jump
    bool prefers_size;
} PlanOptions;
PlannedFunc *codegen_plan(Graph *graph, const PlanOptions *options, Arena *arena, Arena scratch);
void codegen_planned_function(Codegen *codegen, PlannedFunc *planned);
// Assembly that stands between the functions. The text must last until codegen_finish.
void codegen_assembly(Codegen *codegen, Str text, SrcLoc loc);
// Puts all the code into `object`, and defines the symbols of the functions and of their named labels.
// The back end's pool must last until the object is written.
void codegen_finish(Codegen *codegen, Object *object);

// ---- With `sources`. All but the last are about the last function, which must be as it was left.

#define END_OF_CODE UINT32_MAX

// Has `symbol` defined where an instruction's code starts: 0 is the prologue, and their count the epilogue.
void codegen_name_place(Codegen *codegen, SymbolId symbol, uint32_t inst);
void codegen_name_offset(Codegen *codegen, SymbolId symbol, uint32_t offset);
// For codegen/whereabouts.h.
struct Selected codegen_selected(const Codegen *codegen, const PlannedFunc *planned);
// `address` is a slot, or a block parameter.
DwarfHome codegen_home(const Codegen *codegen, Ref address);
// After codegen_finish, and once nothing more will name a source file.
void codegen_write_lines(Codegen *codegen, Object *object);

// ---- Assembly text, in place of codegen_finish and codegen_write_lines

// Before the first function.
void codegen_keep_instructions(Codegen *codegen);
// Defines the symbols as codegen_finish does, but leaves the code out of the object.
void codegen_finish_symbols(Codegen *codegen, Object *object);
// Once the symbols have their bindings.
void codegen_print(Codegen *codegen, ObjectPrinter *out);
