// Which functions of a unit are needed, and in what order they are optimized.
#include "opt/unit_parts.h"

// Larger functions are only inlined for a special reason.
enum { MOST_SMALL_INSTRUCTIONS = 100 };

static void need(OptUnit *unit, UnitFunction *function) {
    if (!function || function->is_needed)
        return;
    function->is_needed = true;
    VEC_PUSH(&unit->arena, &unit->order, function);
}

void unit_find_needed(OptUnit *unit) {
    unit->order.count = 0;
    VEC_EACH(function, &unit->functions) {
        function->is_needed = false;
        // Data may hold the addresses of its labels.
        if (!function->callee.traits->is_internal || function->flat->named_labels.count)
            need(unit, function);
    }
    VEC_EACH(mention, &unit->outside_mentions)
        need(unit, unit_function(unit, mention->symbol));
    for (uint32_t i = 0; i < unit->order.count; i++)
        VEC_EACH(mention, &unit->order.items[i]->mentions)
            need(unit, unit_function(unit, mention->symbol));
}

// `caller` is NULL for the functions outside the unit.
static void count_calls(const OptUnit *unit, const Mentions *mentions, const Func *caller) {
    VEC_EACH(mention, mentions) {
        UnitFunction *function = unit_function(unit, mention->symbol);
        if (function && mention->call && caller) {
            unit_note_arguments(function, &caller->insts.items[mention->call]);
            function->callee.call_count++;
        } else if (function) {
            function->callee.has_other_uses = true;
        }
    }
}

static bool is_likely_inlined(const UnitFunction *function) {
    const Callee *callee = &function->callee;
    return callee->traits->inlining > INLINE_USUAL ||
           (callee->traits->inlining && function->flat->insts.count <= MOST_SMALL_INSTRUCTIONS);
}

// Each cycle must be cut somewhere. What is likely to be inlined does not wait for what is not, so it is cut there.
static bool waits_for(const UnitFunction *caller, const UnitFunction *callee) {
    return is_likely_inlined(callee) || !is_likely_inlined(caller) ||
           (callee->callee.call_count == 1 && !callee->callee.has_other_uses && caller->callee.call_count <= 1);
}

typedef struct {
    UnitFunction *function;
    uint32_t next_mention;
} Visit;

enum { UNSEEN = 0, OPEN = UINT32_MAX };

// For now, `rank` gets the height: one more than that of any finished function that it names.
static void find_heights(const OptUnit *unit, UnitFunction *root, Visit *stack) {
    Visit *top = stack;
    *top = (Visit){root, 0};
    root->rank = OPEN;
    for (;;) {
        UnitFunction *function = top->function;
        if (top->next_mention < function->mentions.count) {
            UnitFunction *named = unit_function(unit, function->mentions.items[top->next_mention++].symbol);
            if (named && named->rank == UNSEEN && waits_for(function, named)) {
                named->rank = OPEN;
                *++top = (Visit){named, 0};
            }
            continue;
        }
        uint32_t height = 0;
        VEC_EACH(mention, &function->mentions) {
            const UnitFunction *named = unit_function(unit, mention->symbol);
            height = named && named->rank != OPEN ? MAX(height, named->rank) : height;
        }
        function->rank = height + 1;
        if (top-- == stack)
            return;
    }
}

// Neighbours in this order seldom need each other, so threads seldom wait.
static void sort_by_height(OptUnit *unit, Arena scratch) {
    uint32_t count = unit->order.count, *starts = ARENA_ARRAY(&scratch, uint32_t, count + 2);
    VEC_EACH(function, &unit->order)
        starts[(*function)->rank + 1]++;
    for (uint32_t height = 1; height <= count; height++)
        starts[height] += starts[height - 1];
    VEC_EACH(function, &unit->functions) {
        function->rank = function->is_needed ? starts[function->rank]++ : UINT32_MAX;
        if (function->is_needed)
            unit->order.items[function->rank] = function;
    }
}

void unit_rank_functions(OptUnit *unit) {
    count_calls(unit, &unit->outside_mentions, NULL);
    VEC_EACH(function, &unit->order) {
        const SymbolTraits *traits = (*function)->callee.traits;
        (*function)->callee.has_other_uses |= !traits->is_internal || traits->stand_in.bits;
        count_calls(unit, &(*function)->mentions, (*function)->flat);
    }
    Arena scratch = unit->arena;
    Visit *stack = ARENA_ARRAY_UNSET(&scratch, Visit, unit->order.count);
    VEC_EACH(function, &unit->functions)
        if (function->is_needed && function->rank == UNSEEN)
            find_heights(unit, function, stack);
    sort_by_height(unit, scratch);
}
