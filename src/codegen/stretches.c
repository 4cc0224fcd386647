// Turns whereabouts, which count in steps, into offsets in the code that was selected.
#include "codegen/whereabouts.h"

static uint32_t step_offset(const Selected *selected, uint32_t step) {
    const Plan *plan = selected->plan;
    uint32_t inst = step < plan->step_count ? plan->steps[step].first : plan->func.insts.count;
    return x64_instruction_offsets(selected->selector)[inst];
}

void note_planned_marks(Arena *arena, CodeMarks *marks, const Selected *selected) {
    const Plan *plan = selected->plan;
    const FuncHeader *header = &plan->func.header;
    const StepLine *line = plan->whereabouts->lines, *end = line + plan->whereabouts->line_count;
    bool is_in_prologue = true;
    VEC_PUSH(arena, marks, (CodeMark){.loc = header->entry.offset ? header->entry : header->loc});
    for (; line < end; line++) {
        uint32_t offset = step_offset(selected, line->step);
        bool is_statement = line->is_statement || is_in_prologue;
        if (offset == step_offset(selected, line + 1 < end ? line[1].step : plan->step_count))
            continue;
        VEC_PUSH(arena, marks,
                 (CodeMark){offset, .ends_prologue = is_in_prologue, .is_aside = !is_statement, .loc = line->loc});
        is_in_prologue = false;
    }
}

static CodeSpot spot_of(const Selected *selected, uint32_t moment) {
    uint32_t offset = step_offset(selected, moment / 2);
    if (moment % 2 == 0 || offset == step_offset(selected, moment / 2 + 1))
        return 2 * offset;
    return selected->may_move ? 2 * offset + 1 : 2 * (offset + 1);
}

static void add_stretch(Arena *arena, Stretches *stretches, uint32_t first, Stretch stretch) {
    Stretch *last = stretches->count > first ? &VEC_LAST(stretches) : NULL;
    if (stretch.start >= stretch.end)
        return;
    if (last && last->end == stretch.start && last->home.kind == stretch.home.kind && last->home.at == stretch.home.at)
        last->end = stretch.end;
    else
        VEC_PUSH(arena, stretches, stretch);
}

// The last that is at or before `spot`.
static const Parking *parking_at(const Parkings *parkings, CodeSpot spot) {
    const Parking *parking = parkings->changes.items;
    for (uint32_t count = parkings->changes.count; count > 1; count -= count / 2)
        parking += 2 * parking[count / 2].from <= spot ? count / 2 : 0;
    return parking;
}

static DwarfHome usual_home(const Selected *selected, const Stay *stay) {
    if (stay->kind == STAY_CONSTANT)
        return (DwarfHome){HOME_CONSTANT, stay->constant};
    DwarfHome home = x64_planned_home(selected->selector, selected->plan, stay->home);
    return stay->kind == STAY_ARRIVAL ? (DwarfHome){HOME_ARRIVAL, home.at} : home;
}

DwarfHome home_before(const Selected *selected, const Stay *stay, CodeSpot spot) {
    const Parkings *parkings = x64_parkings(selected->selector);
    DwarfHome home = usual_home(selected, stay);
    if (home.kind != HOME_REGISTER ||
        !(parking_at(parkings, spot - 1)->registers & REGISTER_BIT(operand_register(stay->home))))
        return home;
    return x64_planned_home(selected->selector, selected->plan, parkings->cells[operand_register(stay->home)]);
}

void find_stretches(const Selected *selected, uint32_t first_stay, Arena *arena, Stretches *stretches) {
    const Selector *selector = selected->selector;
    const Stay *stays = selected->plan->whereabouts->stays;
    const Parkings *parkings = x64_parkings(selector);
    uint32_t first = stretches->count;
    for (const Stay *stay = &stays[first_stay]; stay != stays; stay = &stays[stay->next]) {
        CodeSpot start = spot_of(selected, stay->from), end = spot_of(selected, stay->to);
        DwarfHome home = usual_home(selected, stay);
        if (home.kind != HOME_REGISTER || !(parkings->ever & REGISTER_BIT(operand_register(stay->home)))) {
            add_stretch(arena, stretches, first, (Stretch){start, end, home});
            continue;
        }
        Register reg = operand_register(stay->home);
        DwarfHome cell = x64_planned_home(selector, selected->plan, parkings->cells[reg]);
        for (const Parking *parking = parking_at(parkings, start); start < end; parking++) {
            CodeSpot until = parking == &VEC_LAST(&parkings->changes) ? end : MIN(end, 2 * parking[1].from);
            add_stretch(arena, stretches, first,
                        (Stretch){start, until, parking->registers & REGISTER_BIT(reg) ? cell : home});
            start = until;
        }
    }
}
