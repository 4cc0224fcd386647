// Tells debugging information where the code and the variables of the last function are.
#include "x64/selector.h"
#include "x64/unwind.h"

void x64_track_offsets(Selector *s) {
    s->tracks_offsets = true;
}

const uint32_t *x64_instruction_offsets(const Selector *s) {
    assert(s->tracks_offsets);
    return s->offsets.items;
}

DwarfHome x64_home(const Selector *s, Ref address) {
    uint32_t index = ref_index(address);
    Operand at;
    if (ref_kind(address) == REF_SLOT && index < s->func->slots.count && s->func->slots.items[index].accesses)
        at = s->slots[index];
    else if (ref_kind(address) == REF_INST && index < s->func->insts.count && s->insts[index].op == IR_BLOCK_PARAMETER)
        at = s->values.items[index].at;
    else
        return (DwarfHome){HOME_NONE};
    if (is_register(at))
        return (DwarfHome){HOME_REGISTER, (int32_t)x64_dwarf_register(operand_register(at))};
    assert(operand_base(at) == RBP);
    return (DwarfHome){is_address(at) ? HOME_FRAME : HOME_BEHIND_POINTER, operand_value(at) - STACK_PARAMETERS_OFFSET};
}

// ---- Planned functions

void x64_note_parking(Selector *s) {
    Planned *p = &s->planned;
    Parkings *parkings = &p->parkings;
    if (parkings->changes.count && VEC_LAST(&parkings->changes).registers == p->parked)
        return;
    VEC_PUSH(&s->code.arena, &parkings->changes,
             (Parking){parkings->changes.count ? x64_offset(&s->code) : 0, p->parked});
    parkings->ever = p->has_cells;
    parkings->cells = p->cells;
}

const Parkings *x64_parkings(const Selector *s) {
    return &s->planned.parkings;
}

Epilogue x64_first_epilogue(const Selector *s) {
    return s->planned.epilogue;
}

uint32_t x64_call_end(const Selector *s, uint32_t number) {
    assert(number < s->planned.call_ends.count);
    return s->planned.call_ends.items[number];
}

DwarfHome x64_planned_home(const Selector *s, const Plan *plan, Operand home) {
    if (is_register(home))
        return (DwarfHome){HOME_REGISTER, x64_dwarf_register(operand_register(home))};
    return (DwarfHome){is_address(home) ? HOME_FRAME_ADDRESS : HOME_FRAME,
                       operand_value(home) - x64_planned_top(s, plan)};
}

DwarfHome x64_planned_slot(const Selector *s, const Plan *plan, uint32_t slot) {
    Operand at = s->slots[slot];
    return (DwarfHome){is_address(at) ? HOME_FRAME : HOME_BEHIND_POINTER, x64_planned_home(s, plan, at).at};
}
