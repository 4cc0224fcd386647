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
