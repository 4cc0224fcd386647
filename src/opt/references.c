// Finds which symbols each function names, and which of the unit's variables no pointer reaches or nothing writes.
#include "ir/trail.h"
#include "opt/unit_parts.h"

enum { FARTHEST_USE = 64, MOST_ADDRESS_STEPS = 3 };

static bool holds_value(const Inst *inst, int position) {
    ArgRole role = ir_op_info(inst->op).args[position];
    return role != ARG_LABEL && role != ARG_BITS;
}

static bool reads_through(const Inst *inst, int position) {
    return position ? inst->op == IR_COPY : inst->op == IR_LOAD || inst->op == IR_BLOCK_ARGUMENT;
}

// Whether the instruction reads through an address, or computes another that is only read through.
static bool only_reads(const Func *func, uint32_t index, int position, int steps) {
    const Inst *inst = &func->insts.items[index];
    if (inst->op != IR_ADD && inst->op != IR_INDEX)
        return reads_through(inst, position);
    uint32_t last = func->last_uses[index].at;
    if (!steps || last > index + FARTHEST_USE)
        return false;
    for (uint32_t user = index + 1; user <= last; user++)
        for (int i = 0; i < 2; i++)
            if (ref_equal(func->insts.items[user].args[i], ref_make(REF_INST, index)) &&
                holds_value(&func->insts.items[user], i) && !only_reads(func, user, i, steps - 1))
                return false;
    return true;
}

static NOINLINE void note_symbol(OptUnit *unit, const Func *func, uint32_t index, int position, Mentions *mentions) {
    const Inst *inst = &func->insts.items[index];
    if (!holds_value(inst, position))
        return;
    uint32_t symbol = ref_symbol(inst->args[position]).index;
    while (unit->uses.count <= symbol)
        VEC_PUSH(&unit->arena, &unit->uses, 0);
    if (inst->op != IR_LOAD)
        unit->uses.items[symbol] |= inst->op == IR_STORE && !position                       ? USE_STORE
                                    : only_reads(func, index, position, MOST_ADDRESS_STEPS) ? USE_INDEXED_READ
                                                                                            : USE_OTHER;
    VEC_PUSH(&unit->arena, mentions, (Mention){symbol, inst->op == IR_CALL ? index : 0});
}

void unit_scan_function(OptUnit *unit, const Func *func, Mentions *mentions) {
    const Inst *insts = func->insts.items;
    for (uint32_t index = 1, count = func->insts.count; index < count; index++) {
        if (UNLIKELY(ref_kind(insts[index].args[0]) == REF_SYMBOL))
            note_symbol(unit, func, index, 0, mentions);
        if (UNLIKELY(ref_kind(insts[index].args[1]) == REF_SYMBOL))
            note_symbol(unit, func, index, 1, mentions);
    }
}

void unit_scan_graph(const OptUnit *unit, UnitFunction *function, const Graph *graph, Arena *arena) {
    function->mentions.count = function->watched_calls.count = 0;
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        const Node *node = &graph->nodes.items[index];
        bool is_phi = node->op == IR_PHI;
        bool has_symbol = (ref_kind(node->args[0]) == REF_SYMBOL) | (ref_kind(node->args[1]) == REF_SYMBOL) |
                          (ref_kind(node->args[2]) == REF_SYMBOL);
        if (!(has_symbol || is_phi) || !node->block)
            continue;
        const Ref *args = is_phi ? graph_phi_inputs(graph, ref_make(REF_INST, index)) : node->args;
        for (uint32_t i = is_phi ? graph->blocks.items[node->block]->predecessors.count : 3; i--;) {
            if (LIKELY(ref_kind(args[i]) != REF_SYMBOL))
                continue;
            SymbolId symbol = ref_symbol(args[i]);
            if (unit_function(unit, symbol.index))
                VEC_PUSH(arena, &function->mentions, (Mention){symbol.index, 0});
            if (node->op == IR_CALL && node_hint(node) & HINT_IS_REPORTED)
                VEC_PUSH(arena, &function->watched_calls, (WatchedCall){symbol, graph_source(graph, node->loc)});
        }
    }
}

void unit_find_variable_facts(const OptUnit *unit, SymbolFacts *facts) {
    for (uint32_t symbol = 1; symbol < unit->uses.count; symbol++) {
        if (!unit->traits[symbol].is_internal || !facts[symbol].size)
            continue;
        facts[symbol].is_constant |= !(unit->uses.items[symbol] & (USE_STORE | USE_OTHER));
        facts[symbol].is_private = !(unit->uses.items[symbol] & (USE_INDEXED_READ | USE_OTHER));
    }
}
