// codegen/codegen.h: IR to machine code and unwind tables.
//
// Until codegen_finish, the back end touches nothing but its own pool and the function in hand, so it can run on
// another thread than the front end that owns the object.
#pragma once

#include "ir/func.h"
#include "obj/code_model.h"

typedef struct {
    CodeModel code_model;
    bool unwind_tables;
} CodegenOptions;

typedef struct Codegen Codegen;

Codegen *codegen_new(Pool *pool, const CodegenOptions *options);
// `func` may be changed, and is free for reuse afterwards.
void codegen_function(Codegen *codegen, Func *func);
// Puts all the code into `object`, and defines the symbols of the functions and of their named labels.
// The back end's pool must last until the object is written.
void codegen_finish(Codegen *codegen, Object *object);
