// Cuts each small slot that is only accessed at constant offsets into pieces: slots of one scalar each.
// Writes decide where the cuts are, so a write covers whole pieces, and a load may take its bytes from several.
// `promote` should come next.
// Keeps: the blocks and edges.
#include "ir/trail.h"
#include "opt/alias.h"
#include "opt/bytes.h"
#include "opt/passes.h"

enum {
    LARGEST_SLOT = 256,
    MOST_PIECES = 64,
    LARGEST_COPY_OUT = 64, // all of its pieces must be kept
    SHARING_ROUNDS = 3,    // how far cuts spread against the order of the copies
};

// What is known of one byte of a slot.
typedef struct {
    uint16_t types; // a bit for each with which an access starts here
    uint8_t edges;
    uint8_t piece;
} Byte;

enum { WRITE_EDGE = 1, LOAD_EDGE = 2, INSIDE_STORE = 4 };

typedef struct {
    Ref slot;
    IrType type;
    int32_t offset;
} Piece;

typedef struct {
    Byte *bytes; // with one more for the end; NULL while it has no access
    Piece *pieces;
    bool is_refused, is_read, is_copied;
} Aggregate;

// Some bytes of a slot, or of other memory.
typedef struct {
    Aggregate *aggregate; // or NULL
    int32_t offset, size;
} Range;

typedef struct {
    Ref ref;
    Range ranges[2]; // by argument
} Access;

typedef struct {
    Graph *graph;
    Arena arena;
    Aggregate *aggregates; // by slot
    bool *is_inside_slot;  // by node; NULL while none is
    VEC(Access) accesses;
    bool copies_between_slots;
} Splitter;

static bool is_candidate(Range range) {
    return range.aggregate && !range.aggregate->is_refused;
}

// ---- How slots are used

static ALWAYS_INLINE bool points_into_slot(const Splitter *s, Ref ref) {
    return ref_kind(ref) == REF_SLOT ||
           (s->is_inside_slot && ref_kind(ref) == REF_INST && s->is_inside_slot[ref_index(ref)]);
}

static Range range_at(Splitter *s, Ref address, int32_t offset, uint64_t size) {
    if (!points_into_slot(s, address))
        return (Range){.size = (int32_t)size};
    uint32_t slot = ref_index(address_base(s->graph, address, &offset));
    Aggregate *aggregate = &s->aggregates[slot];
    uint64_t room = s->graph->slots.items[slot].size;
    aggregate->is_refused |= room > LARGEST_SLOT || offset < 0 || !size || size > room || offset + size > room;
    if (!aggregate->is_refused && !aggregate->bytes)
        aggregate->bytes = ARENA_ARRAY(&s->arena, Byte, room + 1);
    return (Range){aggregate, offset, (int32_t)size};
}

static ALWAYS_INLINE void refuse(Splitter *s, Ref ref) {
    if (UNLIKELY(points_into_slot(s, ref)))
        s->aggregates[ref_index(address_base(s->graph, ref, &(int32_t){0}))].is_refused = true;
}

static void note_range(Range range, const Node *node, bool is_read) {
    if (!is_candidate(range))
        return;
    Aggregate *aggregate = range.aggregate;
    Byte *first = &aggregate->bytes[range.offset];
    uint8_t edge = node->op == IR_LOAD ? LOAD_EDGE : WRITE_EDGE;
    first->edges |= edge;
    first[range.size].edges |= edge;
    for (int32_t i = 1; node->op == IR_STORE && i < range.size; i++)
        first[i].edges |= INSIDE_STORE;
    if (node->op == IR_LOAD || node->op == IR_STORE) {
        first->types |= (uint16_t)(1 << node->type);
    } else {
        aggregate->is_copied = true;
        aggregate->is_refused |= is_read && range.size > LARGEST_COPY_OUT;
    }
    aggregate->is_read |= is_read && node->op != IR_BLOCK_ARGUMENT;
}

static void note_access(Splitter *s, Ref ref, const Node *node) {
    bool is_scalar = node->op == IR_LOAD || node->op == IR_STORE;
    Ref count = node->args[node->op == IR_COPY ? 2 : 1];
    uint64_t size = is_scalar                            ? ir_type_size(node->type)
                    : graph_is_constant(s->graph, count) ? graph_constant_bits(s->graph, count)
                                                         : 0;
    Access access = {ref, {range_at(s, node->args[0], is_scalar ? node->detail : 0, size)}};
    if (node->op == IR_COPY)
        access.ranges[1] = range_at(s, node->args[1], 0, size);
    else
        refuse(s, node->args[1]);
    refuse(s, node->args[2]);
    note_range(access.ranges[0], node, node->op == IR_LOAD || node->op == IR_BLOCK_ARGUMENT);
    note_range(access.ranges[1], node, true);
    s->copies_between_slots |= is_candidate(access.ranges[0]) && is_candidate(access.ranges[1]);
    if (is_candidate(access.ranges[0]) || is_candidate(access.ranges[1]))
        VEC_PUSH(&s->arena, &s->accesses, access);
}

static void note_use(Splitter *s, Ref ref, const Node *node) {
    if (node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_COPY || node->op == IR_ZERO ||
        node->op == IR_BLOCK_ARGUMENT) {
        note_access(s, ref, node);
    } else if (ref_kind(address_base(s->graph, ref, &(int32_t){0})) == REF_SLOT) {
        if (!s->is_inside_slot)
            s->is_inside_slot = ARENA_ARRAY(&s->arena, bool, s->graph->nodes.count);
        s->is_inside_slot[ref_index(ref)] = true;
    } else {
        for (int i = 0; i < 3; i++)
            refuse(s, node->args[i]);
    }
}

static void find_accesses(Splitter *s) {
    const Graph *graph = s->graph;
    VEC_EACH(block, &graph->order) {
        EACH_NODE(ref, graph, *block) {
            const Node *node = graph_node(graph, ref);
            if (points_into_slot(s, node->args[0]) || points_into_slot(s, node->args[1]) ||
                points_into_slot(s, node->args[2]))
                note_use(s, ref, node);
        }
    }
    if (s->accesses.count)
        VEC_EACH(block, &graph->order)
            EACH_PHI(phi, graph, *block) {
                for (uint32_t i = 0; i < (*block)->predecessors.count; i++)
                    refuse(s, graph_phi_inputs(graph, phi)[i]);
            }
}

// ---- Where the cuts go

// Slots that are copied to each other are best cut alike.
static void share_cuts(const Access *copy) {
    if (!is_candidate(copy->ranges[0]) || !is_candidate(copy->ranges[1]))
        return;
    Byte *to = &copy->ranges[0].aggregate->bytes[copy->ranges[0].offset];
    Byte *from = &copy->ranges[1].aggregate->bytes[copy->ranges[1].offset];
    for (int32_t i = 0; i < copy->ranges[0].size; i++) {
        to[i].types = from[i].types |= to[i].types;
        if (i)
            to[i].edges = from[i].edges |= to[i].edges;
    }
}

static bool is_cut(Byte byte) {
    return byte.edges & WRITE_EDGE || byte.edges == LOAD_EDGE;
}

// Of a piece that starts at `offset`, and has `room` up to the next cut.
static IrType choose_type(unsigned types, int32_t offset, uint32_t room) {
    for (unsigned left = types; left; left &= left - 1) { // integers come first
        IrType type = (IrType)__builtin_ctz(left);
        if (ir_type_size(type) == room)
            return type;
    }
    uint32_t size = sizeof(uint64_t);
    while (size > room || (size < room && (uint32_t)offset % size))
        size /= 2;
    return integer_of_size(size);
}

static void choose_pieces(Splitter *s, Aggregate *aggregate, int32_t size) {
    Piece pieces[MOST_PIECES];
    uint32_t count = 0;
    for (int32_t offset = 0, cut = 0; offset < size; count++) {
        while (cut <= offset || (cut < size && !is_cut(aggregate->bytes[cut])))
            cut++;
        IrType type = choose_type(aggregate->bytes[offset].types, offset, (uint32_t)(cut - offset));
        // An F80 does not hold all the bytes that a copy would move.
        if (count == MOST_PIECES || (type == IR_F80 && aggregate->is_copied)) {
            aggregate->is_refused = true;
            return;
        }
        pieces[count] = (Piece){NO_REF, type, offset};
        for (unsigned i = ir_type_size(type); i--;)
            aggregate->bytes[offset++].piece = (uint8_t)count;
    }
    aggregate->pieces = arena_copy(&s->arena, pieces, count * sizeof *pieces);
}

static Piece *first_piece(Range range) {
    return &range.aggregate->pieces[range.aggregate->bytes[range.offset].piece];
}

static Piece *last_piece(Range range) {
    return &range.aggregate->pieces[range.aggregate->bytes[range.offset + range.size - 1].piece];
}

// The part of `other` that goes with a piece of `range`.
static Range counterpart(Range other, Range range, const Piece *piece) {
    return (Range){other.aggregate, other.offset + piece->offset - range.offset, (int32_t)ir_type_size(piece->type)};
}

static bool can_access_as(Range range, IrType type) {
    const Piece *piece = first_piece(range);
    if (piece->type == type && piece->offset == range.offset)
        return true;
    while (piece <= last_piece(range) && type_is_divisible(piece->type))
        piece++;
    return piece > last_piece(range) && type_is_divisible(type);
}

static void refuse_misfit(const Splitter *s, const Access *access) {
    const Node *node = graph_node(s->graph, access->ref);
    Range range = access->ranges[0], source = access->ranges[1];
    if (!is_candidate(range))
        return;
    if (node->op == IR_LOAD || node->op == IR_STORE)
        range.aggregate->is_refused = !can_access_as(range, node->type);
    else if (is_candidate(source))
        for (const Piece *piece = first_piece(range); piece <= last_piece(range); piece++)
            source.aggregate->is_refused |= !can_access_as(counterpart(source, range, piece), piece->type);
}

static void plan(Splitter *s) {
    for (int round = 0; s->copies_between_slots && round < SHARING_ROUNDS; round++)
        for (uint32_t i = 0, count = s->accesses.count; i < count; i++)
            share_cuts(&s->accesses.items[round % 2 ? count - 1 - i : i]);
    for (uint32_t slot = 1; slot < s->graph->slots.count; slot++) {
        Aggregate *aggregate = &s->aggregates[slot];
        aggregate->is_refused |= !aggregate->is_read;
        if (!aggregate->is_refused)
            choose_pieces(s, aggregate, (int32_t)s->graph->slots.items[slot].size);
    }
    VEC_EACH(access, &s->accesses)
        refuse_misfit(s, access);
}

// ---- Rewriting

static void make_pieces(Graph *graph, Aggregate *aggregate, uint32_t slot) {
    Range all = {aggregate, 0, (int32_t)graph->slots.items[slot].size};
    for (Piece *piece = first_piece(all); piece <= last_piece(all); piece++) {
        piece->slot = graph_new_variable(graph, piece->type);
        trail_note_piece(graph, piece->slot, ref_make(REF_SLOT, slot), (uint32_t)piece->offset);
    }
}

static Ref load(Graph *graph, Ref place, IrType type, Ref address, int32_t offset) {
    return graph_insert(graph, place, (Node){IR_LOAD, type, (int16_t)offset, .args = {address}});
}

static void store(Graph *graph, Ref place, IrType type, Ref address, int32_t offset, Ref value) {
    graph_insert(graph, place, (Node){IR_STORE, type, (int16_t)offset, .args = {address, value}});
}

static Ref load_range(Graph *graph, Ref place, Range range, IrType type) {
    Stored parts[sizeof(uint64_t)] = {0};
    uint32_t count = 0;
    for (Piece *piece = first_piece(range); piece <= last_piece(range); piece++)
        parts[count++] = (Stored){load(graph, place, piece->type, piece->slot, 0), piece->type, piece->offset};
    bool is_whole = parts->type == type && parts->offset == range.offset;
    return is_whole ? parts->value : load_from_values(graph, place, type, range.offset, parts, count);
}

static Ref value_written(Graph *graph, const Access *access, const Piece *piece) {
    Node node = *graph_node(graph, access->ref);
    Range range = access->ranges[0], source = access->ranges[1];
    if (node.op == IR_ZERO)
        return ref_immediate(0);
    if (node.op == IR_STORE)
        return load_from_values(graph, access->ref, piece->type, piece->offset,
                                &(Stored){node.args[1], node.type, range.offset}, 1);
    return is_candidate(source) ? load_range(graph, access->ref, counterpart(source, range, piece), piece->type)
                                : load(graph, access->ref, piece->type, node.args[1], piece->offset - range.offset);
}

static void write_pieces(Graph *graph, const Access *access) {
    Range range = access->ranges[0];
    for (Piece *piece = first_piece(range); piece <= last_piece(range); piece++)
        store(graph, access->ref, piece->type, piece->slot, 0, value_written(graph, access, piece));
}

static void copy_out(Graph *graph, Ref place, Ref address, Range range) {
    for (Piece *piece = first_piece(range); piece <= last_piece(range); piece++)
        store(graph, place, piece->type, address, piece->offset - range.offset,
              load(graph, place, piece->type, piece->slot, 0));
}

static bool rewrite(Graph *graph, const Access *access) {
    Ref ref = access->ref;
    Node node = *graph_node(graph, ref);
    if (!is_candidate(access->ranges[0])) {
        if (!is_candidate(access->ranges[1]))
            return false;
        copy_out(graph, ref, node.args[0], access->ranges[1]);
        graph_remove(graph, ref);
    } else if (node.op == IR_LOAD) {
        graph_replace(graph, ref, load_range(graph, ref, access->ranges[0], node.type));
    } else if (node.op == IR_BLOCK_ARGUMENT) { // the old slot is only filled to be passed
        copy_out(graph, graph_group_first(graph, ref), node.args[0], access->ranges[0]);
    } else {
        write_pieces(graph, access);
        graph_remove(graph, ref);
    }
    return true;
}

bool opt_split_slots(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    if (!graph_may_use_slots(graph))
        return false;
    graph_find_order(graph, scratch);
    Splitter s = {.graph = graph, .arena = scratch};
    s.aggregates = ARENA_ARRAY(&s.arena, Aggregate, graph->slots.count);
    find_accesses(&s);
    if (!s.accesses.count)
        return false;
    plan(&s);
    for (uint32_t slot = 1, count = graph->slots.count; slot < count; slot++)
        if (!s.aggregates[slot].is_refused)
            make_pieces(graph, &s.aggregates[slot], slot);
    bool changed = false;
    VEC_EACH(access, &s.accesses)
        changed |= rewrite(graph, access);
    return changed;
}
