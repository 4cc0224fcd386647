// ir/text.h: the IR as text, in the form that docs/ir.md describes.
#pragma once

#include "ir/func.h"

const char *ir_op_text(IrOp op);
const char *ir_type_text(IrType type);
const char *ir_condition_text(Condition condition);
const char *ir_asm_kind_text(AsmKind kind);
const char *ir_asm_flag_text(unsigned bit);
const char *ir_asm_operand_flag_text(unsigned bit);

// Appends to `text`. The object gives the symbols their names.
void ir_print(const Func *func, Object *object, Arena *arena, Bytes *text);

// Reads the next function into `func` and advances `text` past it, or returns false at the end. Symbols are made in
// `object`, with names that point into the text. Text that does not parse is a fatal diagnostic.
bool ir_parse(Func *func, Object *object, Arena scratch, Str *text);
