// Follows each address back to the object that it comes from, and notes the objects whose addresses get out.
#include "opt/alias.h"

enum { LONGEST_CHAIN = 8 };

// ---- Objects

static bool is_fresh(const Node *node) {
    return node->op == IR_BLOCK_PARAMETER || node->op == IR_ALLOCA ||
           (node->op == IR_CALL && node_hint(node) & HINT_FRESH_RESULT);
}

// As in `a - (a - b) * flag`, which chooses between two addresses.
static bool scales_distance(const Graph *graph, const Node *product) {
    return !graph_is_constant(graph, product->args[1]) &&
           (graph_node(graph, product->args[0])->op == IR_SUB || graph_node(graph, product->args[1])->op == IR_SUB);
}

// Any other integer may be the distance to another object.
static bool is_small_or_scaled(const Graph *graph, Ref ref) {
    const Node *node = graph_node(graph, ref);
    IrOp op = node->op;
    return ref_kind(ref) == REF_IMMEDIATE || op == IR_SIGN_EXTEND || op == IR_ZERO_EXTEND || op == IR_SHL ||
           (op == IR_MUL && !scales_distance(graph, node));
}

// The argument into whose object the node's value points too; or -1.
static int pointer_argument(const Graph *graph, const Node *node) {
    if (node->op == IR_INDEX || node->op == IR_THREAD_LOCAL)
        return 0;
    if ((node->op != IR_ADD && node->op != IR_SUB) || node->type != IR_I64)
        return -1;
    // A pointer moves by an INDEX. Any other sum is of integers, and either may hold the address.
    bool stays =
        node->op == IR_SUB ? is_small_or_scaled(graph, node->args[1]) : ref_kind(node->args[1]) == REF_IMMEDIATE;
    return stays ? 0 : -1;
}

static ALWAYS_INLINE Ref known_object(const Aliases *a, Ref ref) {
    if (ref_kind(ref) == REF_INST)
        return a->objects[ref_index(ref)];
    if (ref_kind(ref) == REF_SYMBOL) // one spelling for each
        return ref_make(REF_SYMBOL, ref_symbol(ref).index << 1);
    return ref_kind(ref) == REF_SLOT ? ref : NO_REF;
}

static bool is_stepped_from(const Graph *graph, Ref ref, Ref phi) {
    for (int step = 0; step < LONGEST_CHAIN && !ref_equal(ref, phi); step++) {
        const Node *node = graph_node(graph, ref);
        int argument = pointer_argument(graph, node);
        if (argument < 0)
            return false;
        ref = node->args[argument];
    }
    return ref_equal(ref, phi);
}

static Ref object_of_phi(const Aliases *a, Ref phi, const Block *block) {
    const Ref *inputs = graph_phi_inputs(a->graph, phi);
    Ref object = NO_REF;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Ref each = known_object(a, inputs[i]);
        if (each.bits && (!object.bits || ref_equal(each, object)))
            object = each;
        else if (block_predecessor(block, i)->rank < block->rank || !is_stepped_from(a->graph, inputs[i], phi))
            return NO_REF;
    }
    return object;
}

static ALWAYS_INLINE void let_out(Aliases *a, Ref ref) {
    Ref object = known_object(a, ref);
    if (!object.bits)
        return;
    if (ref_kind(object) == REF_INST)
        a->node_escapes[ref_index(object)] = true;
    else if (ref_kind(object) == REF_SLOT)
        a->slot_escapes[ref_index(object)] = true;
    else
        a->private_symbol_escapes |= program_facts(a->program, object)->is_private;
}

static ALWAYS_INLINE void follow_node(Aliases *a, Ref ref, const Node *node) {
    switch (node->op) {
    case IR_LOAD:
    case IR_COMPARE:
    case IR_BRANCH:
    case IR_JUMP:
    case IR_NARROW:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND:
    case IR_BLOCK_ARGUMENT:
    case IR_PREFETCH:
    case IR_COPY:
    case IR_ZERO: return;
    case IR_STORE: let_out(a, node->args[1]); return;
    case IR_ARGUMENT: let_out(a, node->args[0]); return;
    case IR_PARAMETER: a->objects[ref_index(ref)] = ref; return;
    case IR_CALL:
        let_out(a, node->args[0]);
        a->objects[ref_index(ref)] = is_fresh(node) ? ref : NO_REF;
        return;
    case IR_ADD:
    case IR_SUB:
    case IR_AND:
    case IR_OR:
        if (node->type == IR_I32)
            return;
        break;
    default: break;
    }
    int pointer = pointer_argument(a->graph, node);
    if (pointer >= 0) {
        a->objects[ref_index(ref)] = known_object(a, node->args[pointer]);
        let_out(a, node->args[!pointer]);
        return;
    }
    for (int i = 0; i < 3; i++)
        let_out(a, node->args[i]);
    if (is_fresh(node)) {
        a->objects[ref_index(ref)] = ref;
        a->node_escapes[ref_index(ref)] = node->op == IR_ALLOCA; // so that RESTORE_STACK is a barrier to it
    }
}

Aliases aliases_find(const Graph *graph, const Program *program, Arena *arena) {
    assert(graph->known & KNOWS_ORDER && !graph->has_replacements);
    uint32_t count = graph->nodes.count;
    Aliases a = {graph,
                 program,
                 ARENA_ARRAY(arena, Ref, count),
                 ARENA_ARRAY(arena, bool, count),
                 ARENA_ARRAY(arena, bool, graph->slots.count),
                 count,
                 graph->slots.count,
                 false};
    VEC(Ref) mixed_phis = {0};
    VEC_EACH(block, &graph->order) {
        EACH_NODE(ref, graph, *block) {
            const Node *node = graph_node(graph, ref);
            if (node->op != IR_PHI)
                follow_node(&a, ref, node);
            else if (node->type == IR_I64 && !(a.objects[ref_index(ref)] = object_of_phi(&a, ref, *block)).bits)
                VEC_PUSH(arena, &mixed_phis, ref);
        }
    }
    VEC_EACH(phi, &mixed_phis)
        for (uint32_t i = graph_block_of(graph, *phi)->predecessors.count; i--;)
            let_out(&a, graph_phi_inputs(graph, *phi)[i]);
    return a;
}

// ---- Places

static ALWAYS_INLINE Region region_of(const Aliases *a, Ref object) {
    if (!object.bits)
        return REGION_SHARED;
    if (ref_kind(object) == REF_SLOT)
        return ref_index(object) >= a->slot_count   ? REGION_ANY
               : a->slot_escapes[ref_index(object)] ? REGION_ESCAPED
                                                    : REGION_HIDDEN;
    if (ref_kind(object) == REF_INST) {
        const Node *node = graph_node(a->graph, object);
        if (node->op == IR_PARAMETER && node->detail != PARAMETER_RESTRICTED)
            return REGION_INCOMING;
        if (a->node_escapes[ref_index(object)])
            return REGION_ESCAPED;
        return node->op == IR_PARAMETER ? REGION_PRIVATE : REGION_HIDDEN; // a call may stand for another thread
    }
    const SymbolFacts *facts = program_facts(a->program, object);
    if (facts->is_constant)
        return REGION_CONSTANT;
    if (facts->is_private && !a->private_symbol_escapes)
        return REGION_PRIVATE;
    return facts->is_distinct ? REGION_GLOBAL : REGION_NAMED;
}

static ALWAYS_INLINE MemoryPlace locate(const Aliases *aliases, Ref address, int32_t offset, uint64_t size) {
    const Graph *graph = aliases->graph;
    MemoryPlace place = {.offset = offset, .size = (int32_t)MIN(size, PLACE_UNBOUNDED)};
    Ref older = place.base = address_base(graph, address, &place.offset);
    for (int step = 0; UNLIKELY(ref_kind(older) == REF_INST && ref_index(older) >= aliases->node_count); step++) {
        int argument = pointer_argument(graph, graph_node(graph, older));
        if (argument < 0 || step == LONGEST_CHAIN)
            return place;
        older = graph_resolve(graph, graph_node(graph, older)->args[argument]);
    }
    place.object = known_object(aliases, older);
    place.region = region_of(aliases, place.object);
    return place;
}

MemoryPlace place_at(const Aliases *aliases, Ref address, int32_t offset, uint64_t size) {
    return locate(aliases, address, offset, size);
}

static uint64_t size_in(const Graph *graph, Ref size) {
    size = graph_resolve(graph, size);
    return graph_is_constant(graph, size) ? graph_constant_bits(graph, size) : PLACE_UNBOUNDED;
}

MemoryPlace place_of(const Aliases *aliases, const Node *node) {
    if (node->op != IR_LOAD && node->op != IR_STORE)
        return place_at(aliases, node->args[0], 0, size_in(aliases->graph, node->args[node->op == IR_COPY ? 2 : 1]));
    MemoryPlace place = locate(aliases, node->args[0], node->detail, ir_type_size(node->type));
    place.class = node_hint(node);
    return place;
}

MemoryPlace place_copied_by(const Aliases *aliases, const Node *copy) {
    return place_at(aliases, copy->args[1], 0, size_in(aliases->graph, copy->args[2]));
}

bool place_is_readable(const Aliases *aliases, const MemoryPlace *place) {
    uint64_t size = ref_kind(place->base) == REF_SLOT ? aliases->graph->slots.items[ref_index(place->base)].size
                                                      : program_facts(aliases->program, place->base)->size;
    return place->offset >= 0 && place->size != PLACE_UNBOUNDED &&
           (uint64_t)place->offset + (uint64_t)place->size <= size;
}

// ---- Nodes

unsigned node_unusual_memory_use(const Graph *graph, const Node *node) {
    if (node->op == IR_CALL)
        return node_hint(node) & HINT_NEVER_RETURNS    ? READS_SHARED | WRITES_SHARED
               : node_hint(node) & HINT_READS_NOTHING  ? 0
               : node_hint(node) & HINT_WRITES_NOTHING ? READS_SHARED
                                                       : READS_SHARED | WRITES_SHARED;
    const IrAsm *statement = &graph->asms.items[ref_index(node->args[0])];
    unsigned use = statement->flags & (ASM_VOLATILE | ASM_CLOBBERS_MEMORY) ? READS_SHARED | WRITES_SHARED : 0;
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const AsmRule *rule = &graph->asm_rules.items[statement->first_rule + i];
        if (rule->kind == ASM_MEMORY)
            use |= rule->flags & ASM_WRITTEN ? READS_SHARED | WRITES_SHARED : READS_SHARED;
    }
    return use;
}

bool node_may_read(const Aliases *aliases, const Node *node, const MemoryPlace *place) {
    unsigned use = node_memory_use(aliases->graph, node);
    if (!(use & READS_PLACE))
        return use & READS_SHARED && place_is_shared(place);
    MemoryPlace read = node->op == IR_COPY ? place_copied_by(aliases, node) : place_of(aliases, node);
    return places_may_overlap(&read, place);
}

bool node_may_write(const Aliases *aliases, const Node *node, const MemoryPlace *place) {
    unsigned use = node_memory_use(aliases->graph, node);
    if (!(use & WRITES_PLACE))
        return use & WRITES_SHARED && place_is_shared(place);
    MemoryPlace written = place_of(aliases, node);
    return places_may_overlap(&written, place);
}
