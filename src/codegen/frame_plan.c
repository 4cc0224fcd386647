// Slots are made in the order of the code and die in nested scopes, so one scan gives out registers, taking one back
// from a lighter slot when none is free, and a second stacks the other slots on those that enclose them.
#include "codegen/frame_plan.h"

#include <limits.h>

// Below this weight, a register that has to be saved and restored costs more accesses than it spares.
enum { WEIGHT_WORTH_SAVING = 3 };

// With any of these accesses, a slot's home cannot stand for its value.
enum { NEEDS_LOAD = SLOT_ESCAPES | 1 << IR_I8 | 1 << IR_U8 | 1 << IR_I16 | 1 << IR_U16 };

typedef struct {
    const Slot *slots;
    FramePlan plan;
    VariableRegisters available;
    uint32_t homeless_types;          // a bit for each type that gets no register
    uint32_t holders[REGISTER_COUNT]; // the newest slot in each register of `plan.variables`
} Planner;

#define NOT_IN_REGISTER x64_frame_address(0)

// False if the slot is not worth one. Free registers are taken in the order of what they cost.
static bool choose_register(Planner *planner, uint32_t index, RegisterSet choices, Register *chosen) {
    uint64_t weight = planner->slots[index].weight, lightest = weight;
    for (RegisterSet taken = choices & planner->plan.variables; taken; taken &= taken - 1) {
        Register reg = first_register(taken);
        const Slot *holder = &planner->slots[planner->holders[reg]];
        if (holder->end <= index) {
            *chosen = reg;
            return true;
        }
        if (holder->weight < lightest) {
            lightest = holder->weight;
            *chosen = reg;
        }
    }
    RegisterSet untouched = choices & ~planner->plan.variables, costless = untouched & ~planner->available.need_saving;
    if (costless || (untouched && weight >= WEIGHT_WORTH_SAVING)) {
        *chosen = first_register(costless ? costless : untouched);
        return true;
    }
    if (lightest == weight)
        return false;
    planner->plan.slots[planner->holders[*chosen]] = NOT_IN_REGISTER;
    return true;
}

static void assign_registers(Planner *planner, uint32_t count) {
    for (uint32_t index = 1; index < count; index++) {
        IrType type = ir_slot_variable_type(&planner->slots[index]);
        RegisterSet choices = planner->homeless_types >> type & 1 ? 0
                              : ir_type_is_float_or_vector(type)  ? planner->available.floats
                                                                  : planner->available.integers;
        if (planner->slots[index].spans_call)
            choices &= planner->available.need_saving;
        planner->plan.slots[index] = NOT_IN_REGISTER;
        Register reg = 0;
        if (choices && choose_register(planner, index, choices, &reg)) {
            planner->plan.slots[index] = in_register(reg);
            planner->plan.variables |= REGISTER_BIT(reg);
            planner->holders[reg] = index;
        }
    }
}

static Operand value_of(const Slot *slot, Operand home) {
    if ((slot->accesses & NEEDS_LOAD) || x64_slot_is_overaligned(slot))
        return immediate(0);
    return is_register(home) ? home : with_kind(home, OPERAND_MEMORY);
}

// Places those that have one of `accesses` and no place yet, below all that have one.
static ALWAYS_INLINE void assign_stack(FramePlan *plan, const Slot *slots, uint32_t count, unsigned accesses,
                                       Arena *arena) {
    uint64_t *depths = ARENA_ARRAY_UNSET(arena, uint64_t, count);
    depths[0] = plan->size;
    for (uint32_t index = 1; index < count; index++) {
        const Slot *slot = &slots[index];
        uint64_t depth = depths[slot->parent];
        if (slot->accesses & accesses && operand_equal(plan->slots[index], NOT_IN_REGISTER)) {
            bool is_overaligned = x64_slot_is_overaligned(slot);
            // Capped just past the limit, so that no sum wraps around.
            uint64_t size = MIN(slot->size, X64_LARGEST_FRAME + 1) + (is_overaligned ? slot->alignment : 0);
            depth = align_up(depth + size, MIN(slot->alignment, X64_STACK_ALIGNMENT));
            plan->slots[index] = x64_frame_address(depth);
            plan->size = MAX(plan->size, depth);
            plan->has_overaligned_slots |= is_overaligned;
        }
        depths[index] = depth;
        plan->values[index] = value_of(slot, plan->slots[index]);
    }
}

static bool needs_canary(const Func *func) {
    enum { SMALLEST_BUFFER = 8 };
    StackProtection protection = func->header.hardening.stack_protection;
    VEC_EACH(slot, &func->slots)
        if (slot->accesses & SLOT_ESCAPES && (slot->size >= SMALLEST_BUFFER || protection == PROTECT_ADDRESSED))
            return true;
    VEC_EACH(inst, &func->insts)
        if (inst->op == IR_ALLOCA)
            return true;
    return protection == PROTECT_ALL;
}

// What a pointer can reach lies right below the canary, so an overrun hits no plain variable first.
static NOINLINE void protect_stack(FramePlan *plan, const Func *func, Arena *arena) {
    if (!needs_canary(func))
        return;
    plan->canary_depth = plan->size += sizeof(uint64_t);
    assign_stack(plan, func->slots.items, func->slots.count, SLOT_ESCAPES, arena);
}

static void leave_room_for_asm(Planner *planner, const Func *func) {
    VariableRegisters *available = &planner->available;
    planner->plan.for_asm = x64_registers_for_asm(func, available->integers | available->floats);
    available->integers &= ~(func->header.global_registers | planner->plan.for_asm);
    available->floats &= ~planner->plan.for_asm;
    if (func->header.is_naked) {
        available->integers &= CALLER_SAVED_REGISTERS;
        planner->plan.for_asm &= CALLER_SAVED_REGISTERS;
    }
}

FramePlan plan_frame(const Func *func, Arena *arena) {
    Planner planner;
    planner.slots = func->slots.items;
    planner.plan = (FramePlan){.slots = ARENA_ARRAY_UNSET(arena, Operand, func->slots.count),
                               .values = ARENA_ARRAY_UNSET(arena, Operand, func->slots.count)};
    planner.available = x64_variable_registers(func);
    planner.homeless_types = x64_memory_types(func->header.features) | 1U << IR_VOID | 1U << IR_F128;
    if (UNLIKELY(func->asms.count || func->header.global_registers))
        leave_room_for_asm(&planner, func);
    assign_registers(&planner, func->slots.count);
    // The functions that a long jump skips have not put these back.
    if (UNLIKELY(func->header.is_reentered))
        planner.plan.variables |= CALLEE_SAVED_REGISTERS;
    planner.plan.size = x64_saved_size(planner.plan.variables | planner.plan.for_asm);
    if (UNLIKELY(func->header.hardening.stack_protection))
        protect_stack(&planner.plan, func, arena);
    assign_stack(&planner.plan, func->slots.items, func->slots.count, UINT_MAX, arena);
    return planner.plan;
}

FramePlan plan_slots(const Func *func, uint64_t taken, Arena *arena) {
    FramePlan plan = {.slots = ARENA_ARRAY_UNSET(arena, Operand, func->slots.count),
                      .values = ARENA_ARRAY_UNSET(arena, Operand, func->slots.count),
                      .size = taken};
    for (uint32_t index = 0; index < func->slots.count; index++) {
        const Slot *slot = &func->slots.items[index];
        bool is_apart = slot->is_lasting && slot->accesses;
        plan.size = is_apart ? align_up(plan.size + slot->size, MIN(slot->alignment, X64_STACK_ALIGNMENT)) : plan.size;
        plan.slots[index] = is_apart ? x64_frame_address(plan.size) : NOT_IN_REGISTER;
    }
    if (func->header.hardening.stack_protection)
        protect_stack(&plan, func, arena);
    assign_stack(&plan, func->slots.items, func->slots.count, UINT_MAX, arena);
    return plan;
}
