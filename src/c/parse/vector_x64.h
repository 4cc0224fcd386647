// c/parse/vector_x64.h: GNU C's vector operations as SSE and AVX instructions, by way of inline assembly.
//
// Each function takes checked values, and gives NULL if the current function has no instructions for the job.
#pragma once

#include "c/parse/expr.h"

// Whether it is worth splitting such a vector into halves, for the functions below to take.
bool vector_halves_fit(const Parser *p, const Type *type);
// The operands are vectors like `type`, or one is a scalar. The result has the type `result`.
Expr *vector_binary_x64(Parser *p, Operator op, Type *type, Type *result, Expr *left, Expr *right, SrcLoc loc);
Expr *vector_unary_x64(Parser *p, Operator op, Expr *operand, SrcLoc loc);
Expr *vector_convert_x64(Parser *p, Expr *value, Type *type, SrcLoc loc);
// `indices` has one for each lane of `first`, and counts those of `second` after them.
Expr *vector_pick_x64(Parser *p, Expr *first, Expr *second, const uint8_t *indices, SrcLoc loc);
