// Keeps a place that a loop both loads and stores in a register. It gives the place a slot, for `promote` to finish.
//
// The loads may go if no other store overlaps. The stores move to the exits only if nothing else touches the place,
// and if one of them was sure to run: another thread could tell if a store were invented.
// Needs: preheaders.
#include "opt/alias.h"
#include "opt/loop.h"

enum { MOST_ACCESSES = 64, MOST_KEPT = 6, MOST_EXITS = 4 };

typedef struct {
    Ref ref;
    MemoryPlace place;
    bool is_judged;
} Access;

typedef struct {
    Graph *graph;
    const Program *program;
    Arena *arena;
    Aliases aliases;
    const LoopView *view;
    Access accesses[MOST_ACCESSES];
    int count;
    VEC(struct LateStore {
        const Loop *loop;
        Node store;
        Ref slot;
    })
    late_stores;
} Keeper;

static bool has_fixed_address(const LoopView *view, const Node *node) {
    int32_t offset = 0;
    return !loop_defines(view, address_base(view->graph, node->args[0], &offset));
}

static bool is_candidate(const Keeper *k, const Node *node) {
    return node->op == IR_STORE && has_fixed_address(k->view, node) && node->type != IR_F80;
}

// False if there is nothing to keep, or something other than plain loads and stores.
static bool list_accesses(Keeper *k) {
    bool has_candidate = false;
    k->count = 0;
    EACH_LOOP_BLOCK(block, k->view->loop) {
        EACH_NODE(ref, k->graph, block) {
            const Node *node = graph_node(k->graph, ref);
            if (node->op != IR_CALL && !node_memory_use(k->graph, node))
                continue;
            if ((node->op != IR_LOAD && node->op != IR_STORE) || k->count == MOST_ACCESSES)
                return false;
            k->accesses[k->count++] = (Access){.ref = ref};
            has_candidate |= is_candidate(k, node);
        }
    }
    if (!has_candidate)
        return false;
    if (!k->aliases.graph)
        k->aliases = aliases_find(k->graph, k->program, k->arena);
    for (int i = 0; i < k->count; i++)
        k->accesses[i].place = place_of(&k->aliases, graph_node(k->graph, k->accesses[i].ref));
    return true;
}

static bool is_same_place(const Keeper *k, const Access *a, const Access *b) {
    IrType first = graph_node(k->graph, a->ref)->type, second = graph_node(k->graph, b->ref)->type;
    return places_share_base(&a->place, &b->place) && a->place.offset == b->place.offset &&
           a->place.size == b->place.size && (first == second || ir_type_is_narrow(first));
}

// A slot may be born and die within a round, and share its memory outside that time.
static bool outlasts_loop(const MemoryPlace *place) {
    return ref_kind(place->object) != REF_SLOT;
}

typedef struct {
    bool is_loaded, is_touched_surely, is_stored_surely, is_shared, is_clobbered;
    uint32_t class;
} Verdict;

static Verdict judge(Keeper *k, const Access *store) {
    Verdict verdict = {.class = store->place.class};
    for (int i = 0; i < k->count; i++) {
        Access *other = &k->accesses[i];
        if (!is_same_place(k, store, other))
            continue;
        bool is_store = graph_node(k->graph, other->ref)->op == IR_STORE;
        bool is_sure = block_dominates(graph_block_of(k->graph, other->ref), k->view->before_any_end);
        other->is_judged = true;
        verdict.is_loaded |= !is_store;
        verdict.is_touched_surely |= is_sure;
        verdict.is_stored_surely |= is_sure && is_store;
        verdict.class = other->place.class == verdict.class ? verdict.class : 0;
    }
    MemoryPlace classed = store->place, unclassed = store->place;
    classed.class = verdict.class, unclassed.class = 0;
    for (int i = 0; i < k->count; i++) {
        const Access *other = &k->accesses[i];
        if (is_same_place(k, store, other))
            continue;
        bool is_store = graph_node(k->graph, other->ref)->op == IR_STORE;
        verdict.is_clobbered |= is_store && places_may_overlap(&classed, &other->place);
        verdict.is_shared |= places_may_overlap(is_store ? &unclassed : &classed, &other->place);
    }
    return verdict;
}

static void keep(Keeper *k, const Access *store, Verdict verdict, bool stores_late) {
    Graph *graph = k->graph;
    Node model = *graph_node(graph, store->ref);
    Ref slot = graph_new_variable(graph, model.type);
    Ref entry = k->view->preheader->last;
    model.args[0] = graph_insert(
        graph, entry,
        (Node){IR_ADD, IR_I64,
               .args = {store->place.base, graph_constant(graph, IR_I64, (uint64_t)(int64_t)store->place.offset)}});
    model.args[2] = verdict.class ? ref_number(verdict.class) : NO_REF;
    model.detail = 0;
    if (verdict.is_loaded) {
        Ref first =
            graph_insert(graph, entry, (Node){IR_LOAD, model.type, .args = {model.args[0], NO_REF, model.args[2]}});
        graph_insert(graph, entry, (Node){IR_STORE, model.type, .args = {slot, first}});
    }
    if (stores_late)
        VEC_PUSH(k->arena, &k->late_stores, (struct LateStore){k->view->loop, model, slot});
    for (int i = 0; i < k->count; i++) {
        Ref ref = k->accesses[i].ref;
        if (!is_same_place(k, store, &k->accesses[i]))
            continue;
        if (graph_node(graph, ref)->op == IR_STORE && !stores_late)
            ref = graph_insert(graph, ref, *graph_node(graph, ref));
        Node *node = graph_node(graph, ref);
        node->args[0] = slot, node->args[2] = NO_REF, node->detail = 0;
    }
}

static bool keep_places(Keeper *k) {
    int kept = 0;
    for (int i = 0; i < k->count && kept < MOST_KEPT; i++) {
        const Access *store = &k->accesses[i];
        if (store->is_judged || !is_candidate(k, graph_node(k->graph, store->ref)))
            continue;
        Verdict verdict = judge(k, store);
        bool may_load = verdict.is_touched_surely || place_is_readable(&k->aliases, &store->place);
        bool stores_late = verdict.is_stored_surely && !verdict.is_shared && k->view->exit_count &&
                           k->view->exit_count <= MOST_EXITS && outlasts_loop(&store->place);
        if (verdict.is_clobbered || !may_load || !(verdict.is_loaded || stores_late))
            continue;
        keep(k, store, verdict, stores_late);
        kept++;
    }
    return kept;
}

static void store_at_exits(Graph *graph, const struct LateStore *late) {
    EACH_LOOP_BLOCK(block, late->loop) {
        for (uint32_t i = 0; i < block->successors.count; i++) {
            if (loop_contains(late->loop, block_successor(block, i)))
                continue;
            Ref end = loop_split_exit(graph, block, i)->last;
            Node store = late->store;
            store.args[1] = graph_insert(graph, end, (Node){IR_LOAD, store.type, .args = {late->slot}});
            graph_insert(graph, end, store);
        }
    }
}

bool opt_keep_in_registers(Graph *graph, const Program *program, Arena scratch) {
    graph_find_loops(graph, scratch);
    Keeper k = {graph, program, .arena = &scratch};
    bool changed = false;
    EACH_LOOP(view, graph, program, INNERMOST) {
        k.view = &view;
        if (list_accesses(&k))
            changed |= keep_places(&k);
    }
    VEC_EACH(late, &k.late_stores)
        store_at_exits(graph, late);
    return changed;
}
