// Places the values that got no register, and the slots. The first are nearest to the frame's base, where a
// displacement takes one byte.
#include <stdlib.h>

#include "codegen/frame_plan.h"
#include "codegen/planner.h"

// How many of the newest places are tried for a range.
enum { MOST_TRIED = 32 };

typedef struct {
    Operand home;
    uint32_t size, busy_until;
} Room;

static int compare_starts(const void *first, const void *second) {
    const Range *a = *(Range *const *)first, *b = *(Range *const *)second;
    uint32_t a_start = a->spans.items[0].first, b_start = b->spans.items[0].first;
    return a_start != b_start ? (a_start < b_start ? -1 : 1) : a->leader < b->leader ? -1 : 1;
}

// `end` is how much is taken: from RBP down, or from RSP up.
static Operand take_room(const Planner *p, uint64_t *end, uint64_t size) {
    uint64_t alignment = MIN(size, X64_STACK_ALIGNMENT);
    *end = align_up(*end, alignment) + size;
    return p->has_frame_pointer ? with_kind(x64_frame_address(*end), OPERAND_MEMORY)
                                : memory_at(RSP, (int32_t)(*end - size));
}

uint64_t place_homes(Planner *p) {
    uint64_t end = p->has_frame_pointer ? x64_saved_size(p->saved) : p->outgoing_size;
    VEC(Range *) spilled = {0};
    VEC_EACH(range, &p->ranges)
        if (is_memory(range->home))
            VEC_PUSH(&p->arena, &spilled, range);
    if (!spilled.count)
        return end;
    qsort(spilled.items, spilled.count, sizeof(Range *), compare_starts);
    VEC(Room) places = {0};
    VEC_EACH(each, &spilled) {
        Range *range = *each;
        uint32_t size = MAX(ir_type_size(range->type), 8), at = places.count - MIN(places.count, MOST_TRIED);
        while (at < places.count &&
               (places.items[at].size != size || places.items[at].busy_until >= range->spans.items[0].first))
            at++;
        if (at == places.count)
            VEC_PUSH(&p->arena, &places, (Room){take_room(p, &end, size), size, 0});
        places.items[at].busy_until = VEC_LAST(&range->spans).last;
        range->home = places.items[at].home;
    }
    return end;
}

FramePlan lay_out_frame(const Planner *p, const Func *func, uint64_t homes_end, Arena *arena) {
    FramePlan frame = plan_slots(func, p->has_frame_pointer ? homes_end : 0, arena);
    frame.variables = p->saved;
    if (p->has_frame_pointer)
        return frame;
    frame.size = frame.size ? align_up(homes_end + frame.size, X64_STACK_ALIGNMENT) : homes_end;
    for (uint32_t i = 1; i < func->slots.count; i++)
        frame.slots[i] =
            operand_make(OPERAND_ADDRESS, RSP, (int32_t)(frame.size + (uint64_t)operand_value(frame.slots[i])));
    return frame;
}
