// A value that got no register for all its life may still have one for a while. A piece starts at the definition, at
// a use, or before a loop, and grows to take in the uses that its start dominates, as long as one register is free on
// every way there.
#include "codegen/allocator.h"

// In blocks. It bounds the work for each use.
enum { LARGEST_PIECE = 40, MOST_PIECES_TRIED = 2 };

typedef struct {
    const Block *block;
    uint32_t last; // the gap up to which the piece is alive there
} Reach;

typedef struct Piece Piece;
struct Piece {
    Ref value;
    Ref name; // none until it has been worth a register
    Register reg;
    bool is_definition;
    const Block *block;
    uint32_t start;
    Ref first_user; // which reads the value itself until the piece has a name; or none
    Reach *reaches;
    uint32_t reach_count;
    Piece *outer; // an earlier one of the same value, which dominates it
};

typedef struct {
    Allocator *a;
    Planner *p;
    Graph *graph;
    uint32_t node_count, most_nodes;
    Piece **pieces;         // by node: the newest
    bool *is_spilled;       // by node
    uint8_t *reach_numbers; // by block: right only if that reach of the growth in hand names the block
} Splitter;

// What a piece would cover if it grew.
typedef struct {
    Reach reaches[LARGEST_PIECE];
    uint32_t count;
    Span added[2 * LARGEST_PIECE];
    uint32_t added_count;
} Growth;

// ---- Growing

// Gives whether the block is new to the piece; the count is past the limit if there was no room for it.
static bool reach(const Splitter *s, const Piece *piece, Growth *growth, const Block *block, uint32_t gap) {
    uint8_t *number = &s->reach_numbers[block->id];
    bool is_new = *number >= growth->count || growth->reaches[*number].block != block;
    if (is_new && (*number = (uint8_t)growth->count++) == LARGEST_PIECE)
        return false;
    Reach *found = &growth->reaches[*number];
    if (is_new || found->last < gap) {
        uint32_t first = !is_new ? found->last : block == piece->block ? piece->start : s->p->blocks[block->id].entry;
        growth->added[growth->added_count++] = (Span){first, gap};
        *found = (Reach){block, gap};
    }
    return is_new;
}

static bool plan_growth(const Splitter *s, const Piece *piece, Growth *growth, const Block *block, uint32_t gap) {
    growth->count = piece->reach_count;
    growth->added_count = 0;
    for (uint32_t i = 0; i < piece->reach_count; i++) {
        growth->reaches[i] = piece->reaches[i];
        s->reach_numbers[piece->reaches[i].block->id] = (uint8_t)i;
    }
    reach(s, piece, growth, block, gap);
    for (uint32_t i = piece->reach_count; i < growth->count && growth->count <= LARGEST_PIECE; i++) {
        const Block *next = growth->reaches[i].block;
        for (uint32_t k = 0; next != piece->block && k < next->predecessors.count && growth->count <= LARGEST_PIECE;
             k++)
            reach(s, piece, growth, block_predecessor(next, k), s->p->blocks[block_predecessor(next, k)->id].exit);
    }
    return growth->count <= LARGEST_PIECE;
}

static bool is_reached_already(const Piece *piece, uint32_t gap) {
    for (uint32_t i = 0; i < piece->reach_count; i++)
        if (piece->reaches[i].last == gap)
            return true;
    return false;
}

// The registers that could hold the piece in what it would gain, for less than `gain`.
static RegisterSet affordable_registers(const Splitter *s, const Piece *piece, const Growth *growth, unsigned class,
                                        float gain, Cell *seen) {
    const Allocator *a = s->a;
    const Bank *bank = &a->banks[class];
    double crossing_cost = 0;
    Cell all = 0;
    for (const Span *span = growth->added; span < growth->added + growth->added_count; span++) {
        // Where it ended before, the register is taken by the piece itself.
        Cell first = read_gap(bank, span->first) &
                     (is_reached_already(piece, span->first) ? cell_of(~0U, CLOBBERED, 0) : ~(Cell)0);
        all |= span->first == span->last ? read_span(bank, *span)
                                         : first | read_span(bank, (Span){span->first + 1, span->last});
        crossing_cost += a->call_costs[span->last] - a->call_costs[span->first];
    }
    *seen = all;
    RegisterSet preserved = s->p->is_wrapped && all >> FRAMELESS ? 0 : s->p->saved;
    return free_registers(a, all, class) & (preserved | (crossing_cost < gain ? CALLER_SAVED_REGISTERS : 0));
}

// ---- Names

static void add_transfer(Splitter *s, uint32_t gap, Ref to, Ref from, bool is_first) {
    Transfer **link = &s->p->transfers[gap];
    while (!is_first && *link)
        link = &(*link)->next;
    Transfer *transfer = ARENA_ARRAY_UNSET(&s->p->arena, Transfer, 1);
    *transfer = (Transfer){to, from, *link};
    *link = transfer;
}

static void use_piece(const Splitter *s, const Piece *piece, Ref user) {
    Node *node = graph_node(s->graph, user);
    for (int i = 0; i < 3; i++) {
        if (ref_equal(node->args[i], piece->value)) {
            node->args[i] = piece->name;
            s->p->unsplit_uses[ref_index(piece->value)]--;
        }
    }
}

static void name_piece(Splitter *s, Piece *piece) {
    Planner *p = s->p;
    const Node *value = graph_node(s->graph, piece->value);
    IrType type = node_value_type(value);
    piece->name = graph_new_node(s->graph, (Node){IR_MOVE, type, .loc = value->loc});
    graph_node(s->graph, piece->name)->block = piece->block->id;
    p->range_of[ref_index(piece->name)] = p->ranges.count;
    VEC_PUSH(&p->arena, &p->ranges,
             (Range){.home = in_register(piece->reg), .leader = p->ranges.count, .value = piece->name, .type = type});
    if (piece->is_definition) {
        p->first_names[ref_index(piece->value)] = piece->name;
        add_transfer(s, piece->start, piece->value, piece->name, true);
    } else {
        add_transfer(s, piece->start, piece->name, piece->value, false);
        p->unsplit_uses[ref_index(piece->value)]++;
    }
    if (piece->first_user.bits)
        use_piece(s, piece, piece->first_user);
}

// The selector takes its scratch registers from the other end.
static Register choose_register(const Splitter *s, const Piece *piece, RegisterSet choices, RegisterSet wished,
                                bool crosses) {
    const Node *value = graph_node(s->graph, piece->value);
    RegisterSet narrower[] = {crosses ? ~CALLER_SAVED_REGISTERS : ~0U,
                              piece->is_definition && value->op == IR_CALL ? REGISTER_BIT(RAX) | REGISTER_BIT(XMM0) : 0,
                              ~wished};
    for (size_t i = 0; i < COUNT_OF(narrower); i++)
        choices = choices & narrower[i] ? choices & narrower[i] : choices;
    return last_register(choices);
}

static bool grow(Splitter *s, Piece *piece, Ref user, const Block *block, uint32_t gap) {
    Growth growth;
    Cell seen;
    unsigned class = ir_type_is_float_or_vector(node_value_type(graph_node(s->graph, piece->value)));
    if (!plan_growth(s, piece, &growth, block, gap))
        return false;
    RegisterSet choices = affordable_registers(s, piece, &growth, class, block->frequency / 2, &seen);
    if (piece->name.bits ? !(choices & REGISTER_BIT(piece->reg)) : !choices || s->graph->nodes.count == s->most_nodes)
        return false;
    if (!piece->name.bits) {
        piece->reg = choose_register(s, piece, choices, registers_at(seen, WISHED_FOR, class), growth.count > 1);
        name_piece(s, piece);
    }
    for (uint32_t i = 0; i < growth.added_count; i++)
        mark_span(&s->a->banks[class], growth.added[i], cell_of(REGISTER_BIT(piece->reg), TAKEN, class));
    if (growth.count > piece->reach_count)
        piece->reaches = ARENA_ARRAY_UNSET(&s->p->arena, Reach, growth.count);
    memcpy(piece->reaches, growth.reaches, growth.count * sizeof(Reach));
    piece->reach_count = growth.count;
    use_piece(s, piece, user);
    return true;
}

// ---- The walk

static void push_piece(Splitter *s, Piece piece) {
    Piece **newest = &s->pieces[ref_index(piece.value)];
    piece.outer = *newest;
    *newest = arena_copy(&s->p->arena, &piece, sizeof piece);
}

static bool grow_from_before_loop(Splitter *s, Ref value, Ref user, const Block *block, uint32_t gap) {
    const Loop *loop = block->loop;
    const Piece *newest = s->pieces[ref_index(value)];
    if (!loop || loop->block_count >= LARGEST_PIECE || loop_contains(loop, graph_block_of(s->graph, value)) ||
        (newest && newest->name.bits && loop_contains(loop, newest->block)))
        return false;
    const Block *before = loop->header->dominator;
    Piece piece = {value, .block = before, .start = s->p->blocks[before->id].exit - 1};
    if (before->frequency >= block->frequency || !grow(s, &piece, user, block, gap))
        return false;
    push_piece(s, piece);
    return true;
}

static void split_at_use(Splitter *s, Ref value, Ref user, const Block *block, uint32_t gap) {
    Piece **newest = &s->pieces[ref_index(value)];
    while (*newest && !block_dominates((*newest)->block, block))
        *newest = (*newest)->outer;
    Piece *piece = *newest;
    for (int tried = 0; piece && tried < MOST_PIECES_TRIED; piece = piece->outer, tried++)
        if (grow(s, piece, user, block, gap))
            return;
    if (!grow_from_before_loop(s, value, user, block, gap))
        push_piece(s, (Piece){value, .block = block, .start = gap, .first_user = user});
}

static void find_spilled(const Splitter *s) {
    for (uint32_t index = 1; index < s->node_count; index++) {
        Ref ref = ref_make(REF_INST, index);
        s->is_spilled[index] = is_memory(home_of(s->p, ref)) &&
                               !s->p->ranges.items[s->p->range_of[index]].is_unmapped &&
                               !(s->a->memory_types >> node_value_type(graph_node(s->graph, ref)) & 1);
    }
}

static void split_in_block(Splitter *s, const Block *block) {
    const BlockPlan *plan = &s->p->blocks[block->id];
    for (uint32_t gap = plan->entry; gap < plan->exit; gap++) {
        Stride stride = s->p->strides.items[gap];
        if (graph_node(s->graph, stride.last)->op == IR_REPLACED)
            continue;
        EACH_IN_STRIDE(ref, s->graph, stride) {
            for (int i = 0; i < 3; i++) {
                Ref value = graph_node(s->graph, ref)->args[i];
                if (LIKELY(!s->is_spilled[graph_index(value)]))
                    continue;
                bool is_repeated = (i && ref_equal(value, graph_node(s->graph, ref)->args[0])) ||
                                   (i == 2 && ref_equal(value, graph_node(s->graph, ref)->args[1]));
                if (!is_repeated)
                    split_at_use(s, value, ref, block, gap);
            }
            if (s->is_spilled[ref_index(ref)])
                push_piece(s, (Piece){ref, .is_definition = true, .block = block, .start = gap + 1});
        }
    }
}

void split_ranges(Allocator *a) {
    Planner *p = a->p;
    Graph *graph = p->graph;
    uint32_t count = graph->nodes.count;
    Splitter s = {a,
                  p,
                  graph,
                  count,
                  count + count / 2,
                  ARENA_ARRAY(&p->arena, Piece *, count),
                  ARENA_ARRAY(&p->arena, bool, count + count / 2),
                  ARENA_ARRAY(&p->arena, uint8_t, graph->blocks.count)};
    p->range_of = memcpy(ARENA_ARRAY_UNSET(&p->arena, uint32_t, s.most_nodes), p->range_of, count * sizeof(uint32_t));
    p->unsplit_uses = graph_count_uses(graph, &p->arena);
    p->first_names = ARENA_ARRAY(&p->arena, Ref, count);
    p->transfers = ARENA_ARRAY(&p->arena, Transfer *, p->strides.count);
    find_spilled(&s);
    VEC_EACH(block, &graph->tree_order)
        split_in_block(&s, *block);
}
