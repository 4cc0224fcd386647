// Makes one vector of like computations that are stored side by side, such as those of a point's coordinates. It starts
// from the stores, and follows their operands back to loads that lie side by side, or to values that all lanes share.
// Keeps: the blocks and edges. Leaves: the old operations, as dead code unless something else uses them.
#include "opt/fold.h"
#include "opt/vector.h"

enum {
    PACK_SIZE = 16,
    MOST_LANES = 4,
    MOST_PACKS = 32,
    FARTHEST = 128, // in nodes of a block
    LEAST_SAVING = 4,
};

typedef struct Pack {
    Ref lanes[MOST_LANES];
    struct Pack *operands[2];
    Ref vector; // once it is made
} Pack;

typedef struct {
    uint32_t position;
    uint32_t stretch; // it is the same for nodes of one block with no effect but stores between them
} Whereabouts;

typedef struct {
    Graph *graph;
    const Program *program;
    Arena *arena;

    // For the nodes that the pass began with; found when they are first needed.
    uint32_t *uses;
    Whereabouts *whereabouts;
    Aliases aliases;

    IrType type;
    int lane_count, pack_count, saving;
    Pack stores, packs[MOST_PACKS];
} Packer;

static const Node *node_of(const Packer *p, Ref ref) {
    return graph_node(p->graph, ref);
}

static bool is_plain(const Node *node) {
    return op_is_pure(node->op) || node->op == IR_LOAD || node->op == IR_STORE;
}

static void survey(Packer *p) {
    p->uses = graph_count_uses(p->graph, p->arena);
    p->whereabouts = ARENA_ARRAY(p->arena, Whereabouts, p->graph->nodes.count);
    graph_find_loops(p->graph, *p->arena);
    p->aliases = aliases_find(p->graph, p->program, p->arena);
    Whereabouts here = {0, 1};
    VEC_EACH(block, &p->graph->order) {
        EACH_NODE(ref, p->graph, *block) {
            here.position++;
            here.stretch += !is_plain(node_of(p, ref));
            p->whereabouts[ref_index(ref)] = here;
        }
    }
}

static Whereabouts whereabouts_of(const Packer *p, Ref ref) {
    return p->whereabouts[ref_is_node(ref) ? ref_index(ref) : 0];
}

// ---- Accesses. Those of a pack are all done where the last of them is

static bool is_in_lane(const Node *first, const Node *node, int lane) {
    return node->op == first->op && node->type == first->type && ref_equal(node->args[0], first->args[0]) &&
           node->detail == first->detail + lane * (int)ir_type_size(first->type);
}

static bool holds(const Packer *p, const Pack *pack, Ref ref) {
    for (int lane = 0; lane < p->lane_count; lane++)
        if (ref_equal(pack->lanes[lane], ref))
            return true;
    return false;
}

static Ref last_of(const Packer *p, const Pack *pack) {
    Ref last = pack->lanes[0];
    for (int lane = 1; lane < p->lane_count; lane++)
        if (whereabouts_of(p, pack->lanes[lane]).position > whereabouts_of(p, last).position)
            last = pack->lanes[lane];
    return last;
}

static bool can_wait_for(const Packer *p, Ref access, Ref last) {
    if (whereabouts_of(p, access).stretch != whereabouts_of(p, last).stretch ||
        whereabouts_of(p, last).position - whereabouts_of(p, access).position > FARTHEST)
        return false;
    MemoryPlace place = place_of(&p->aliases, node_of(p, access)), classless = place;
    classless.class = 0; // a later store may change the type of the memory
    for (Ref ref = access; !ref_equal(ref, last);) {
        const Node *node = node_of(p, ref = node_of(p, ref)->next);
        if (!holds(p, &p->stores, ref) && node_may_write(&p->aliases, node, &classless))
            return false;
        if (node_of(p, access)->op == IR_STORE && node_may_read(&p->aliases, node, &place))
            return false;
    }
    return true;
}

static bool can_be_one_access(const Packer *p, const Pack *pack) {
    Ref last = last_of(p, pack);
    for (int lane = 0; lane < p->lane_count; lane++)
        if (!is_in_lane(node_of(p, pack->lanes[0]), node_of(p, pack->lanes[lane]), lane) ||
            !can_wait_for(p, pack->lanes[lane], last))
            return false;
    return true;
}

// ---- Planning

static bool is_shift(const Node *node) {
    return node->op == IR_SHL || node->op == IR_LSHR || node->op == IR_ASHR;
}

static bool is_packed_operation(const Node *node) {
    if (is_shift(node))
        return ref_kind(node->args[1]) == REF_IMMEDIATE && ref_index(node->args[1]) < 32;
    return lanes_operation_for(node->op) != LANE_OPERATION_COUNT;
}

static bool is_shared(const Packer *p, const Pack *pack) {
    for (int lane = 1; lane < p->lane_count; lane++)
        if (!ref_equal(pack->lanes[lane], pack->lanes[0]))
            return false;
    return true;
}

static bool resembles(const Packer *p, Ref first, Ref ref, int lane) {
    const Node *a = node_of(p, first), *b = node_of(p, ref);
    return ref_equal(first, ref) || (a->op == IR_LOAD ? is_in_lane(a, b, lane) : a->op == b->op);
}

static Pack *plan_pack(Packer *p, const Ref *lanes);

static bool plan_operands(Packer *p, Pack *pack) {
    const Node *first = node_of(p, pack->lanes[0]);
    Ref operands[2][MOST_LANES] = {0};
    for (int lane = 0; lane < p->lane_count; lane++) {
        const Node *node = node_of(p, pack->lanes[lane]);
        if (node->op != first->op || node->type != p->type || !is_packed_operation(node) ||
            whereabouts_of(p, pack->lanes[lane]).stretch != whereabouts_of(p, p->stores.lanes[0]).stretch ||
            (is_shift(node) && !ref_equal(node->args[1], first->args[1])))
            return false;
        bool swaps = node_traits(node) & OP_COMMUTES && !(resembles(p, first->args[0], node->args[0], lane) &&
                                                          resembles(p, first->args[1], node->args[1], lane));
        operands[0][lane] = node->args[swaps];
        operands[1][lane] = node->args[!swaps];
    }
    pack->operands[0] = plan_pack(p, operands[0]);
    pack->operands[1] = pack->operands[0] && !is_shift(first) ? plan_pack(p, operands[1]) : NULL;
    return pack->operands[!is_shift(first)];
}

// A wide load must wait for narrow stores to reach the cache, and those to a local are seldom long ago.
static bool plan_loads(const Packer *p, const Pack *pack) {
    const Node *load = node_of(p, pack->lanes[0]);
    return load->type == p->type && ref_kind(place_of(&p->aliases, load).object) != REF_SLOT &&
           can_be_one_access(p, pack);
}

// NULL if the values cannot be one vector.
static Pack *plan_pack(Packer *p, const Ref *lanes) {
    for (Pack *known = p->packs; known < p->packs + p->pack_count; known++)
        if (!memcmp(known->lanes, lanes, sizeof known->lanes))
            return known;
    if (p->pack_count == MOST_PACKS)
        return NULL;
    Pack *pack = &p->packs[p->pack_count++];
    *pack = (Pack){0};
    memcpy(pack->lanes, lanes, sizeof pack->lanes);
    p->saving--;
    if (is_shared(p, pack))
        return pack;
    if (!(node_of(p, lanes[0])->op == IR_LOAD ? plan_loads(p, pack) : plan_operands(p, pack)))
        return NULL;
    for (int lane = 0; lane < p->lane_count; lane++)
        p->saving += p->uses[ref_index(lanes[lane])] == 1;
    return pack;
}

// ---- Making vectors

static Ref emit_lanes(const Packer *p, Ref place, Lanes lanes, Ref a, Ref b) {
    return graph_insert(p->graph, place, (Node){IR_LANES, IR_V128, lanes_to_detail(lanes), .args = {a, b}});
}

static Ref emit_shared(const Packer *p, Ref place, Ref value) {
    const Loop *loop = graph_block_of(p->graph, place)->loop;
    const Block *source = graph_block_of(p->graph, value);
    if (loop && !(source && loop_contains(loop, source)))
        place = loop->header->dominator->last;
    Ref first = graph_insert(p->graph, place, (Node){IR_RESHAPE, IR_V128, (int16_t)p->type, .args = {value}});
    return emit_lanes(p, place, (Lanes){LANE_SPLAT, .lane = p->type}, first, ref_immediate(0));
}

static Ref emit_access(const Packer *p, const Pack *pack, Ref value) {
    const Node *first = node_of(p, pack->lanes[0]);
    Ref hint = first->args[2];
    for (int lane = 1; lane < p->lane_count; lane++)
        hint = ref_equal(node_of(p, pack->lanes[lane])->args[2], hint) ? hint : NO_REF;
    return graph_insert(p->graph, last_of(p, pack),
                        (Node){first->op, IR_V128, first->detail, .args = {first->args[0], value, hint}});
}

static Ref emit_pack(const Packer *p, Ref place, Pack *pack) {
    Node node = *node_of(p, pack->lanes[0]);
    if (pack->vector.bits)
        return pack->vector;
    if (!pack->operands[0])
        return pack->vector = is_shared(p, pack) ? emit_shared(p, place, pack->lanes[0]) : emit_access(p, pack, NO_REF);
    Lanes lanes = {lanes_operation_for(node.op), p->type, is_shift(&node) ? ref_index(node.args[1]) : 0};
    Ref a = emit_pack(p, place, pack->operands[0]);
    Ref b = is_shift(&node) ? ref_immediate(0) : emit_pack(p, place, pack->operands[1]);
    return pack->vector = emit_lanes(p, place, lanes, a, b);
}

// ---- The walk

// The first store is the lowest.
static bool find_stores(Packer *p, Ref ref) {
    const Node *first = node_of(p, ref);
    p->type = first->type;
    p->lane_count = PACK_SIZE / (int)ir_type_size(p->type);
    p->stores = (Pack){.lanes = {ref}};
    int count = 1;
    for (int steps = 0; steps < FARTHEST && count < p->lane_count && is_plain(node_of(p, ref)); steps++)
        if (is_in_lane(first, node_of(p, ref = node_of(p, ref)->next), count))
            p->stores.lanes[count++] = ref;
    return count == p->lane_count;
}

static bool pack_stores(Packer *p) {
    Ref values[MOST_LANES] = {0};
    for (int lane = 0; lane < p->lane_count; lane++) {
        values[lane] = node_of(p, p->stores.lanes[lane])->args[1];
        if (node_of(p, values[lane])->op != node_of(p, values[0])->op)
            return false;
    }
    if (!p->uses)
        survey(p);
    p->pack_count = 0;
    p->saving = p->lane_count - 1;
    Pack *root = plan_pack(p, values);
    if (!root || p->saving < LEAST_SAVING || !can_be_one_access(p, &p->stores))
        return false;
    emit_access(p, &p->stores, emit_pack(p, last_of(p, &p->stores), root));
    for (int lane = 0; lane < p->lane_count; lane++)
        graph_remove(p->graph, p->stores.lanes[lane]);
    return true;
}

bool opt_pack_vectors(Graph *graph, const Program *program, Arena scratch) {
    if (!vector_size_for(graph, program))
        return false;
    Packer *p = ARENA_ARRAY_UNSET(&scratch, Packer, 1);
    p->graph = graph, p->program = program, p->arena = &scratch, p->uses = NULL;
    bool changed = false;
    for (uint32_t index = 1, count = graph->nodes.count; index < count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (node->op == IR_STORE && node->block &&
            (node->type == IR_F32 || node->type == IR_F64 || node->type == IR_I32) &&
            is_packed_operation(graph_node(graph, node->args[1])) && find_stores(p, ref_make(REF_INST, index)))
            changed |= pack_stores(p);
    }
    return changed;
}
