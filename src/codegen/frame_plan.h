// codegen/frame_plan.h: where the slots of a function live on the quick path.
#pragma once

#include "x64/select.h"

// Gives registers to the busiest slots that do not escape, and stack to the others. The plan lives in `arena`.
FramePlan plan_frame(const Func *func, Arena *arena);
// Gives stack to all that are used, below the `taken` bytes at the top of the frame.
FramePlan plan_slots(const Func *func, uint64_t taken, Arena *arena);
