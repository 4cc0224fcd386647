// ir/graph.h: one function in SSA form, as blocks of linked nodes. It is what the optimizer and the allocator change.
//
// A node is an instruction of ir/func.h, and a Ref of the kind REF_INST names one. graph_verify checks these:
//   - Node 0 is a NOP. Every argument is a node, an immediate, a slot, a symbol or NO_REF, whatever its operation:
//     numbers are kept as immediates, and a third argument takes the place of an OPERAND.
//   - A CONSTANT is in no block and is valid everywhere. Equal constants are the same Ref.
//   - A block has phis first, and ends in its only terminator. Nothing leads to the entry, which has the parameters.
//   - A definition dominates its uses; a phi uses its inputs at the ends of the predecessors.
//   - A call with its arguments and second result, and an ASM with its inputs and outputs, are each a group:
//     nothing stands inside one.
//   - At most one block ends in JUMP_INDIRECT. Its successors have a `symbol`, and no other predecessor.
// Adding a node may move all of them: across that, hold a Ref, never a Node *. Blocks never move.
#pragma once

#include "ir/func.h"

// What differs from an Inst:
//   BRANCH    goes to successor 0 if args[0] is not zero, and else to successor 1.
//   SWITCH    args[1] numbers one of Graph.switches, whose labels are the numbers of successors.
//   CONSTANT  graph_constant_bits reads it.
//   PHI       graph_phi_inputs has one input for each predecessor.
//   CALL      args[1] numbers the newest slot that is alive.
//   A hint (ir/hints.h) is the third argument of what it describes.
typedef struct {
    uint8_t op, type;
    int16_t detail;
    Ref args[3];
    SrcLoc loc;
    Ref previous, next; // in its block
    uint32_t block;     // 0: it is a constant, or has been removed
} Node;
static_assert(sizeof(Node) == 32, "two nodes to a cache line");

typedef struct Block Block;
typedef struct Loop Loop;

// Two blocks may have several edges between them.
typedef struct {
    Block *block;
    uint32_t twin; // where the same edge is in the other block's list
} Edge;

struct Block {
    uint32_t id; // from 1; for side arrays
    Ref first, last;
    SymbolId symbol; // of a label whose address is taken
    VEC(Edge) predecessors, successors;
    bool is_removed;
    bool deserves_alignment; // once the blocks are laid out

    // ir/flow.h fills these in.
    uint32_t rank;                  // in Graph.order
    uint32_t visit, visited_from;   // in the preorder of the walk that found the ranks, from 1
    uint32_t tree_first, tree_size; // the blocks that it dominates, in Graph.tree_order
    float frequency;                // runs for each call of the function
    uint32_t first_probability;     // of its edges, in Graph.probabilities
    bool is_cold;                   // all ways to it go against a hint, or it ends in what should not happen
    Block *dominator;
    Loop *loop; // the innermost; or NULL
};

typedef VEC(Block *) Blocks;

// A natural loop: its header dominates all of it. Cycles that have several entries are no loops.
struct Loop {
    Block *header;
    Loop *outer;
    uint32_t id, depth;   // its place in Graph.loops; 1 for an outermost loop
    uint32_t first_inner; // the loops inside it, at any depth, are those from this id up to its own
    Block **blocks;       // with those of inner loops; the header is first, and each comes after its dominator
    uint32_t block_count;
};

// Changing an edge forgets all of these.
enum { KNOWS_ORDER = 1, KNOWS_DOMINATORS = 2, KNOWS_LOOPS = 4, KNOWS_FREQUENCIES = 8 };

typedef struct {
    FuncHeader header;
    Arena *arena; // for all of it
    VEC(Node) nodes;
    Blocks blocks; // by id; the first is NULL
    Block *entry;
    VEC(Ref) phi_inputs;
    struct {
        Ref *items; // a hash table
        uint32_t count, capacity;
    } constants;
    bool has_replacements; // some argument may still name a node that was replaced
    bool has_enough_phis;  // promotion has used up its budget, and must not start on another
    uint32_t gap_count;    // nodes that were removed or replaced

    // Of a slot, only `size`, `alignment`, `parent` and `is_lasting` mean anything. Two that are alive together are
    // ancestor and descendant, and others may share their memory: so no store to a slot may be moved out of its life.
    VEC(Slot) slots;
    uint32_t spent_slots; // at least so many of them are no longer named
    VEC(Switch) switches; // these are never changed, so copies of a node may share one
    VEC(SwitchCase) cases;
    VEC(IrAsm) asms;
    VEC(AsmRule) asm_rules;
    VEC(SymbolId) label_symbols; // all that must be defined, even if their blocks are gone

    unsigned known;
    Blocks order;      // a reverse postorder
    Blocks tree_order; // a preorder of the dominator tree, with siblings by rank
    VEC(Loop *) loops; // inner ones first
    VEC(float) probabilities;
} Graph;

// ---- Whole graphs

Graph *graph_new(Arena *arena, const FuncHeader *header);
// False for what a graph cannot say: see docs/optimizer.md.
bool graph_can_read(const Func *func);
// Makes those slots escape whose later contents the second return of a call may bring back into use.
void graph_expose_revived_slots(Graph *graph, Arena scratch);
Graph *graph_read(Arena *arena, const Func *func, Arena scratch);
// Each phi becomes a slot.
void graph_write(Graph *graph, Func *func, Arena scratch);
// A copy with no gaps, whose nodes and blocks are numbered in the order of the flow.
Graph *graph_compact(Arena *arena, Graph *graph, Arena scratch);
// Settles the graph. If much of it is gaps, it also renumbers nodes and blocks, in the same order: so hold no Ref or
// id.
void graph_close_gaps(Graph *graph, Arena scratch);
// In a debug build, a broken invariant is a fatal diagnostic that names `culprit`.
void graph_verify(Graph *graph, const char *culprit, Arena scratch);

// ---- Nodes

static inline bool ref_is_node(Ref ref) {
    return ref_kind(ref) == REF_INST && ref.bits;
}

static inline Ref ref_if_node(Ref ref) {
    return (Ref){ref.bits & (uint32_t)(((int32_t)ref_kind(ref) - 1) >> 31)};
}

// For side arrays: 0, if `ref` is not a node.
static inline uint32_t graph_index(Ref ref) {
    return ref_index(ref_if_node(ref));
}

// The NOP, if `ref` is not a node: so a pattern can be matched with no test of its own. Passes do little else, so it
// has no branch and no shift: the bits of a node's Ref are four times its index.
static inline Node *graph_node(const Graph *graph, Ref ref) {
    assert(graph_index(ref) < graph->nodes.count);
    return (Node *)((char *)graph->nodes.items + (size_t)ref_if_node(ref).bits * (sizeof(Node) / 4));
}

// The same Ref, which is a node or none. Saying so spares graph_node its test.
static inline Ref ref_known_node(Ref ref) {
    assert(ref_kind(ref) == REF_INST);
    return ref_make(REF_INST, ref_index(ref));
}

// NULL for what is valid everywhere.
static inline Block *graph_block_of(const Graph *graph, Ref ref) {
    return graph->blocks.items[graph_node(graph, ref)->block];
}

// The body may remove or move the node in hand, and add nodes anywhere. Those that it adds right after are skipped.
#define EACH_NODE(ref, graph, block)                                                                                \
    for (Ref ref = ref_known_node((block)->first), ref##_next; ref##_next = graph_node(graph, ref)->next, ref.bits; \
         ref = ref_known_node(ref##_next))

#define EACH_NODE_BACKWARD(ref, graph, block)                                                                          \
    for (Ref ref = ref_known_node((block)->last), ref##_next; ref##_next = graph_node(graph, ref)->previous, ref.bits; \
         ref = ref_known_node(ref##_next))

#define EACH_PHI(ref, graph, block)                                                       \
    for (Ref ref = ref_known_node((block)->first), ref##_next;                            \
         ref##_next = graph_node(graph, ref)->next, graph_node(graph, ref)->op == IR_PHI; \
         ref = ref_known_node(ref##_next))

// A number that is no value, as an argument.
static inline Ref ref_number(uint32_t number) {
    return ref_make(REF_IMMEDIATE, number);
}

static inline uint32_t node_hint(const Node *node) {
    return ref_index(node->args[2]);
}

static inline unsigned node_traits(const Node *node) {
    return ir_op_info(node->op).traits;
}

// VOID if it defines no value.
static inline IrType node_value_type(const Node *node) {
    return ir_value_type(&(Inst){.op = node->op, .type = node->type});
}

static inline bool node_is_argument(const Node *node) {
    return node->op == IR_ARGUMENT || node->op == IR_BLOCK_ARGUMENT || node->op == IR_CHAIN_ARGUMENT;
}

static inline bool node_returns_twice(const Node *node) {
    return node->op == IR_CALL && node->detail & CALL_RETURNS_TWICE;
}

static inline bool node_is_parameter(const Node *node) {
    return node->op == IR_PARAMETER || node->op == IR_BLOCK_PARAMETER || node->op == IR_CHAIN_PARAMETER;
}

// False if an ASM only reads, and gives its outputs.
bool graph_asm_has_effect(const Graph *graph, const Node *node);

// The ends of the group that a node is in; itself, if it is in none. The parameters are a group too.
Ref graph_group_first(const Graph *graph, Ref ref);
Ref graph_group_last(const Graph *graph, Ref ref);
// The first node before which another may go.
Ref graph_after_phis(const Graph *graph, const Block *block);

// Only `op`, `type`, `detail`, `args` and `loc` of the node count. It is in no block yet.
Ref graph_new_node(Graph *graph, Node node);
// Each takes the node out of its block first, if it is in one.
void graph_move_before(Graph *graph, Ref ref, Ref place);
void graph_move_to_end(Graph *graph, Ref ref, Block *block);
// If `node` has no location, it gets that of `place`.
Ref graph_insert(Graph *graph, Ref place, Node node);
void graph_grow_nodes(Graph *graph);

static ALWAYS_INLINE Ref graph_append(Graph *graph, Block *block, Node node) {
    if (UNLIKELY(graph->nodes.count == graph->nodes.capacity))
        graph_grow_nodes(graph);
    Ref ref = ref_make(REF_INST, graph->nodes.count++), last = ref_known_node(block->last);
    *(last.bits ? &graph_node(graph, last)->next : &block->first) = block->last = ref;
    *graph_node(graph, ref) = (Node){node.op,  node.type, node.detail, {node.args[0], node.args[1], node.args[2]},
                                     node.loc, last,      NO_REF,      block->id};
    return ref;
}

// Nothing may still use it.
void graph_remove(Graph *graph, Ref ref);

// Removes a node, and has `value` stand for it. Its users go on naming it until graph_settle; until then, pass what is
// read from a node through graph_resolve.
void graph_replace(Graph *graph, Ref ref, Ref value);
void graph_settle(Graph *graph);
Ref graph_follow_replacements(const Graph *graph, Ref ref);

static inline Ref graph_resolve(const Graph *graph, Ref ref) {
    return UNLIKELY(graph_node(graph, ref)->op == IR_REPLACED) ? graph_follow_replacements(graph, ref) : ref;
}

// Resolves all the arguments of a node that is no phi.
static inline void graph_resolve_arguments(const Graph *graph, Node *node) {
    for (int i = 0; i < 3; i++)
        node->args[i] = graph_resolve(graph, node->args[i]);
}

// How many arguments and phi inputs name each node. The graph must be settled.
uint32_t *graph_count_uses(const Graph *graph, Arena *arena);

// ---- Constants, of up to 64 bits

// An immediate if it can be one. An integer is cut to its type's width.
Ref graph_constant(Graph *graph, IrType type, uint64_t bits);

static inline bool graph_is_constant(const Graph *graph, Ref ref) {
    return ref_kind(ref) == REF_IMMEDIATE || graph_node(graph, ref)->op == IR_CONSTANT;
}

// An I32 is sign-extended.
static inline uint64_t graph_constant_bits(const Graph *graph, Ref ref) {
    if (ref_kind(ref) == REF_IMMEDIATE)
        return (uint64_t)(int64_t)ref_immediate_value(ref);
    const Node *node = graph_node(graph, ref);
    assert(node->op == IR_CONSTANT);
    return ref_index(node->args[0]) | (uint64_t)ref_index(node->args[1]) << 30 |
           (uint64_t)ref_index(node->args[2]) << 60;
}

// ---- Phis

// Its inputs are NO_REF.
Ref graph_new_phi(Graph *graph, Block *block, IrType type);

// They move when a phi or an edge is added.
static inline Ref *graph_phi_inputs(const Graph *graph, Ref phi) {
    assert(graph_node(graph, phi)->op == IR_PHI);
    return &graph->phi_inputs.items[ref_index(graph_node(graph, phi)->args[0])];
}

// ---- Slots

static inline bool graph_may_use_slots(const Graph *graph) {
    return graph->slots.count - 1 > graph->spent_slots;
}

Ref graph_new_slot(Graph *graph, uint64_t size, uint32_t alignment, uint32_t parent);
// One that is only loaded and stored, and is meant to be promoted. If it is not, it shares its memory with no other.
Ref graph_new_variable(Graph *graph, IrType type);

// ---- Blocks and edges

Block *graph_new_block(Graph *graph);

static inline Block *block_successor(const Block *block, uint32_t number) {
    assert(number < block->successors.count);
    return block->successors.items[number].block;
}

static inline Block *block_predecessor(const Block *block, uint32_t number) {
    assert(number < block->predecessors.count);
    return block->predecessors.items[number].block;
}

// These two give the number of the new predecessor of `to`, for which the caller must fill in the phis' inputs.
uint32_t graph_add_edge(Graph *graph, Block *from, Block *to);
uint32_t graph_redirect_edge(Graph *graph, Block *from, uint32_t successor, Block *to);
// Adds an edge that leads where `model`, a successor of some block, does, and gives the phis there the same inputs.
void graph_add_edge_like(Graph *graph, Block *from, Edge model);
// Whether two successors lead to one block, and give its phis the same inputs.
bool graph_edges_agree(const Graph *graph, Edge a, Edge b);
// The last successor takes its number.
void graph_remove_edge(Graph *graph, Block *block, uint32_t successor);
// The block then needs another terminator. Where an edge is lost, the last predecessor takes its number.
void graph_remove_successors(Graph *graph, Block *block);
// Makes the terminator a JUMP along one of its edges.
void graph_keep_only_edge(Graph *graph, Block *block, uint32_t successor);
// Puts a block that only jumps on the edge. It keeps its numbers at both ends.
Block *graph_split_edge(Graph *graph, Block *from, uint32_t successor);
// Moves `first` and all after it into a new block, with the successors. The old one is left with no terminator.
Block *graph_split_block(Graph *graph, Ref first);
// Moves the successor's nodes and edges into a block that ends in a JUMP, and that is its only predecessor.
void graph_absorb_successor(Graph *graph, Block *block);

// Afterwards each predecessor of a block with phis ends in a JUMP.
void graph_split_edges_to_phis(Graph *graph, Arena scratch);

// ---- Copying

// What each node and block of `from` is in `to`, which may be the same graph.
typedef struct {
    const Graph *from;
    Graph *to;
    Ref *nodes;                                   // by index; NO_REF: the node stands for itself
    Block **blocks;                               // by id; NULL: likewise
    uint32_t node_count, block_count;             // of those two; what was made since stands for itself
    uint32_t slot_shift, switch_shift, asm_shift; // what is added to the numbers of these
    uint32_t live_slot;
} GraphCopy;

// Between two graphs, this also copies the tables, and makes the outermost slots children of `live_slot`.
GraphCopy graph_begin_copy(Graph *to, const Graph *from, uint32_t live_slot, Arena *arena);
Ref graph_copied(GraphCopy *copy, Ref ref);
// Copies blocks, each of which comes after those of them that dominate it, and the edges that leave them. Edges to
// other blocks lead to the originals, whose phis get an input. Nothing from outside leads to the copies yet.
// A node that the caller has already given a meaning is left out.
void graph_copy_blocks(GraphCopy *copy, Block *const *blocks, uint32_t count);
// So that the same blocks can be copied again.
void graph_forget_copies(GraphCopy *copy, Block *const *blocks, uint32_t count);
