// codegen/layout.h: the order of a function's blocks in its code.
#pragma once

#include "ir/graph.h"

// The entry is first, but a block may come before its dominator. It finds the frequencies, and sets each block's
// `deserves_alignment`. A block that only jumps is placed so that little is lost whether or not it gets any moves.
Blocks lay_out_blocks(Graph *graph, Arena *arena, Arena scratch);
