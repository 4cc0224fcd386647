// ir/text.h: the IR as text.
#pragma once

#include "ir/func.h"

// Appends to `text`. The object gives the symbols their names.
void ir_print(const Func *func, Object *object, Arena *arena, Bytes *text);
