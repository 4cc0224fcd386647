// The definitions of one value are a variable. It may need a phi in each block of their iterated dominance frontier,
// but only those that a use leads to are made, and a variable that no other block uses costs nothing.
// Many variables with long chains of frontiers would take the product of the two, so past a budget they go in slots.
#include "ir/repair.h"

#include <stdlib.h>

#include "ir/flow.h"
#include "ir/trail.h"

enum { MOST_BLOCKS_UNCHECKED = 1000, STEPS_PER_BLOCK = 64, FREE_STEPS = 1 << 16 };

// A block that defines a variable, or in which its definitions meet, or both.
typedef struct Site Site;
struct Site {
    Block *block;
    Ref value; // at the end of the block, if it defines one
    Ref phi;   // once it is needed
    bool is_join;
    Site *above; // the nearest that dominates it
};

typedef struct {
    Ref original;
    uint8_t type;
    bool is_mapped; // the joins are among the sites, and all are in the order of the dominator tree
    uint32_t home;  // the id of the original's block
    Ref slot;       // if it has one instead of phis
    VEC(Site) sites;
} Variable;

typedef struct {
    Ref phi;
    Variable *variable;
} OpenPhi;

typedef struct {
    Graph *graph;
    Arena arena;
    uint32_t node_count;
    Variable **variables; // by node, for that many
    BlockList **frontiers;
    uint32_t *site_numbers; // by block: right only if that site of the variable in hand names the block
    VEC(OpenPhi) open_phis; // they still need their inputs
    int64_t steps_left;
} Mender;

bool repair_is_affordable(Graph *graph, Arena scratch) {
    graph_find_dominators(graph, scratch);
    int64_t steps_left = (int64_t)STEPS_PER_BLOCK * graph->order.count;
    if (graph->order.count > MOST_BLOCKS_UNCHECKED)
        graph_find_frontiers(graph, &steps_left, &scratch);
    return steps_left > 0;
}

void repair_add(Repair *repair, Ref original, Block *block, Ref value) {
    VEC_PUSH(repair->arena, &repair->redefinitions, (Redefinition){original, value, block});
}

void repair_add_copies(Repair *repair, const GraphCopy *copy, Block *const *blocks, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        EACH_NODE(ref, repair->graph, blocks[i])
            if (node_value_type(graph_node(repair->graph, ref)) != IR_VOID)
                repair_add(repair, ref, copy->blocks[blocks[i]->id], copy->nodes[ref_index(ref)]);
}

// ---- Sites

static void gather_variables(Mender *m, const Repair *repair) {
    VEC_EACH(each, &repair->redefinitions) {
        Variable **variable = &m->variables[ref_index(each->original)];
        if (!*variable) {
            const Node *node = graph_node(m->graph, each->original);
            *variable = ARENA_NEW(&m->arena, Variable);
            **variable = (Variable){each->original, (uint8_t)node_value_type(node), .home = node->block};
            VEC_PUSH(&m->arena, &(*variable)->sites,
                     (Site){m->graph->blocks.items[node->block], .value = each->original});
        }
        VEC_PUSH(&m->arena, &(*variable)->sites, (Site){each->block, .value = graph_resolve(m->graph, each->value)});
    }
}

static void add_joins(Mender *m, Variable *variable) {
    uint32_t kept = 0;
    VEC_EACH(site, &variable->sites) {
        if (site->block->is_removed)
            continue;
        m->site_numbers[site->block->id] = kept;
        variable->sites.items[kept++] = *site;
    }
    variable->sites.count = kept;
    for (uint32_t i = 0; i < variable->sites.count; i++) {
        for (const BlockList *join = m->frontiers[variable->sites.items[i].block->id]; join; join = join->next) {
            uint32_t *number = &m->site_numbers[join->block->id];
            m->steps_left--;
            if (*number >= variable->sites.count || variable->sites.items[*number].block != join->block) {
                *number = variable->sites.count;
                VEC_PUSH(&m->arena, &variable->sites, (Site){.block = join->block});
            }
            variable->sites.items[*number].is_join = true;
        }
    }
}

static int compare_sites(const void *a, const void *b) {
    return (int)((const Site *)a)->block->tree_first - (int)((const Site *)b)->block->tree_first;
}

static Site *site_dominating(Site *site, const Block *block) {
    while (site && !block_dominates(site->block, block))
        site = site->above;
    return site;
}

static void map_sites(Mender *m, Variable *variable) {
    if (!m->frontiers) {
        int64_t steps_left = INT64_MAX;
        m->frontiers = graph_find_frontiers(m->graph, &steps_left, &m->arena);
        m->site_numbers = ARENA_ARRAY(&m->arena, uint32_t, m->graph->blocks.count);
    }
    add_joins(m, variable);
    Site *sites = variable->sites.items;
    qsort(sites, variable->sites.count, sizeof(Site), compare_sites);
    for (uint32_t i = 1; i < variable->sites.count; i++)
        sites[i].above = site_dominating(&sites[i - 1], sites[i].block);
    variable->is_mapped = true;
}

static Site *nearest_site(Mender *m, Variable *variable, const Block *block) {
    if (!variable->is_mapped)
        map_sites(m, variable);
    uint32_t low = 0, high = variable->sites.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (variable->sites.items[middle].block->tree_first <= block->tree_first)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? site_dominating(&variable->sites.items[low - 1], block) : NULL;
}

// ---- Uses

static bool is_past_budget(const Mender *m, const Variable *variable) {
    return !variable->is_mapped && m->steps_left < 0;
}

static Ref load_variable(Graph *graph, Variable *variable, const Block *block, bool at_end) {
    if (!variable->slot.bits) {
        variable->slot = graph_new_variable(graph, variable->type);
        VEC_EACH(site, &variable->sites)
            if (!site->block->is_removed)
                graph_insert(graph, site->block->last,
                             (Node){IR_STORE, variable->type, .args = {variable->slot, site->value}});
    }
    return graph_insert(graph, at_end ? block->last : graph_after_phis(graph, block),
                        (Node){IR_LOAD, variable->type, .args = {variable->slot}});
}

// What the variable is at the top of a block, or at its end. Where nothing defines it, that is 0.
static Ref value_in(Mender *m, Variable *variable, const Block *block, bool at_end) {
    if (is_past_budget(m, variable))
        return load_variable(m->graph, variable, block, at_end);
    Site *site = nearest_site(m, variable, block);
    bool is_before_site = site && site->block == block && !at_end;
    if (is_before_site && !site->is_join) {
        site = site->above;
        is_before_site = false;
    }
    if (!site)
        return ref_immediate(0);
    if (site->value.bits && !is_before_site)
        return site->value;
    if (!site->phi.bits) {
        site->phi = graph_new_phi(m->graph, site->block, variable->type);
        VEC_PUSH(&m->arena, &m->open_phis, (OpenPhi){site->phi, variable});
    }
    return site->phi;
}

static ALWAYS_INLINE Variable *variable_of(const Mender *m, Ref ref) {
    return ref_kind(ref) == REF_INST ? m->variables[ref_index(ref)] : NULL;
}

// With no variable, each input says which it is.
static void mend_phi(Mender *m, Ref phi, Variable *only) {
    const Block *block = graph_block_of(m->graph, phi);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Variable *variable = only ? only : variable_of(m, graph_phi_inputs(m->graph, phi)[i]);
        if (!variable)
            continue;
        const Block *from = block_predecessor(block, i);
        Ref value = from->id == variable->home ? variable->original : value_in(m, variable, from, true);
        graph_phi_inputs(m->graph, phi)[i] = value;
    }
}

static void mend_uses(Mender *m) {
    Graph *graph = m->graph;
    for (uint32_t index = 1; index < m->node_count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (!node->block)
            continue;
        if (node->op == IR_PHI) {
            mend_phi(m, ref_make(REF_INST, index), NULL);
            continue;
        }
        for (int i = 0; i < 3; i++) {
            Variable *variable = variable_of(m, node->args[i]);
            if (LIKELY(!variable) || variable->home == node->block)
                continue;
            Ref value = value_in(m, variable, graph->blocks.items[node->block], false);
            graph->nodes.items[index].args[i] = value;
            node = &graph->nodes.items[index];
        }
    }
    while (m->open_phis.count) {
        OpenPhi open = m->open_phis.items[--m->open_phis.count];
        mend_phi(m, open.phi, open.variable);
    }
}

// ---- Uses by the trail, which make no phi

static bool is_variable(void *context, Ref value) {
    const Mender *m = context;
    return ref_index(value) < m->node_count && variable_of(m, value);
}

static Ref value_seen_by(void *context, Ref value, Ref user) {
    Mender *m = context;
    Variable *variable = variable_of(m, value);
    const Block *block = graph_block_of(m->graph, user);
    if (variable->home == block->id)
        return value;
    const Site *site = is_past_budget(m, variable) ? NULL : nearest_site(m, variable, block);
    if (site && site->block == block && site->value.bits) // a copy's nodes are numbered in their order
        return graph_block_of(m->graph, site->value) == block && site->value.bits < user.bits ? site->value : site->phi;
    return !site ? NO_REF : site->value.bits ? site->value : site->phi;
}

void repair_finish(Repair *repair, Arena scratch) {
    Graph *graph = repair->graph;
    Mender m = {graph, scratch, .node_count = graph->nodes.count,
                .steps_left = FREE_STEPS + (int64_t)STEPS_PER_BLOCK * graph->blocks.count / 4};
    graph_settle(graph);
    m.variables = ARENA_ARRAY(&m.arena, Variable *, m.node_count);
    gather_variables(&m, repair); // while originals that cannot be reached are still there
    graph_find_dominators(graph, m.arena);
    if (repair->redefinitions.count) {
        mend_uses(&m);
        trail_rename(graph, &(Renamer){is_variable, value_seen_by, &m});
    }
    repair->redefinitions.count = 0;
}
