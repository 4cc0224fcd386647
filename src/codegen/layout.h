// codegen/layout.h: the order of a function's blocks. In both of these the entry is first, and both need the
// frequencies.
#pragma once

#include "ir/graph.h"

// As the flow goes, but with each loop's blocks together and the cold ones last, so that lives have few holes.
Blocks order_blocks(const Graph *graph, Arena *arena);

// The order of the code, in which a block may come before its dominator. `targets` says by id where a jump to each
// block ends up, and the blocks that are passed over are left out. It sets each block's `deserves_alignment`.
Blocks lay_out_blocks(const Graph *graph, Blocks order, const Block *const *targets, Arena *arena);
