// Replaces a load by the value that its place is known to hold, and removes a store of that value.
//
// Each load searches backward along the flow, for a bounded number of steps, until every path has met a source: a
// store or a load of the same bytes. Several sources meet in phis. If one way into the load's block lacks a source,
// the load moves there. A load that was replaced is still a source, so the next one's search is short.
// Keeps: the blocks and edges.
#include "opt/accesses.h"
#include "opt/bytes.h"
#include "opt/passes.h"

enum {
    MOST_STEPS = 200, // accesses and edges, in one search
    MOST_SOURCES = 8,
    MOST_COPIES = 2, // that a value is followed through
};

// What the search with this number knows of a block.
typedef struct {
    uint32_t search;
    const Access *source; // the last in the block; or NULL
    Ref at_start, at_end; // the values, once they are made
} Visit;

typedef struct {
    Graph *graph;
    Accesses accesses;
    Visit *visits; // by rank
    uint32_t search_count;
} Forwarder;

typedef struct {
    MemoryPlace place;
    IrType type;
    const Access *start;
    Block *block;        // of `start`
    const Block *origin; // where the base is defined: above that, it means another place
    int32_t steps_left;
    const Access *sources[MOST_SOURCES];
    uint32_t source_count;
} Search;

// ---- Searching

typedef enum { PASSED, FOUND, FAILED } Outcome;

// Cutting a loaded value, or moving it to other registers, is no cheaper than another load. And a load that ran ahead
// of its condition may have ignored a store of another class.
static bool can_reuse_load(const Search *search, const Access *load) {
    return load->op == IR_LOAD && load->place.offset == search->place.offset &&
           (load->type == search->type || (ir_type_is_narrow(load->type) && load->place.size == search->place.size)) &&
           (load->place.class == search->place.class || !load->place.class);
}

static bool can_reuse_write(const Search *search, const Access *write) {
    if (!place_covers(&write->place, &search->place))
        return false;
    if (write->op == IR_STORE)
        return write->type == search->type || (type_is_divisible(write->type) && type_is_divisible(search->type));
    return true;
}

static Outcome scan(Search *search, const Access *first, const Access *end, const Access **source) {
    const MemoryPlace *place = &search->place;
    for (const Access *access = end; access > first && --search->steps_left > 0;) {
        access--;
        if (access->use == READS_PLACE) {
            if (!ref_equal(access->place.base, place->base) || !can_reuse_load(search, access))
                continue;
        } else if (access->use == WRITES_PLACE) {
            if (!places_may_overlap(&access->place, place))
                continue;
            if (!can_reuse_write(search, access))
                return FAILED;
        } else if (access->use & WRITES_SHARED && place_is_shared(place)) {
            return FAILED;
        } else {
            continue;
        }
        *source = access;
        if (access != search->start) {
            if (search->source_count == MOST_SOURCES)
                return FAILED;
            search->sources[search->source_count++] = access;
        }
        return FOUND;
    }
    return search->steps_left > 0 ? PASSED : FAILED;
}

static bool can_go_above(const Search *search, const Block *block) {
    return block != search->origin && block->predecessors.count;
}

// Whether every path to the end of the block has a source. Its depth is bounded by the steps.
static bool search_block(Forwarder *f, Search *search, const Block *block) {
    Visit *visit = &f->visits[block->rank];
    if (--search->steps_left <= 0)
        return false;
    if (visit->search == f->search_count)
        return true;
    *visit = (Visit){.search = f->search_count};
    Outcome outcome =
        scan(search, accesses_start(&f->accesses, block), accesses_end(&f->accesses, block), &visit->source);
    if (outcome != PASSED)
        return outcome == FOUND;
    if (!can_go_above(search, block))
        return false;
    VEC_EACH(edge, &block->predecessors)
        if (!search_block(f, search, edge->block))
            return false;
    return true;
}

// Gives the first predecessor that lacks a source, other than `excused`; or NULL.
static Block *search_predecessors(Forwarder *f, Search *search, const Block *excused) {
    f->search_count++;
    search->source_count = 0;
    if (excused)
        f->visits[excused->rank] = (Visit){.search = f->search_count};
    VEC_EACH(edge, &search->block->predecessors)
        if (!search_block(f, search, edge->block))
            return edge->block;
    return NULL;
}

static Search new_search(const Forwarder *f, const Access *start, Block *block, MemoryPlace place, IrType type) {
    Search search; // the sources are left unset
    search.place = place;
    search.type = type;
    search.start = start;
    search.block = block;
    search.origin = graph_block_of(f->graph, place.base);
    search.steps_left = MOST_STEPS;
    search.source_count = 0;
    return search;
}

static Outcome search_own_block(const Forwarder *f, Search *search) {
    const Access *source;
    Outcome outcome = scan(search, accesses_start(&f->accesses, search->block), search->start, &source);
    return outcome == PASSED && !can_go_above(search, search->block) ? FAILED : outcome;
}

static bool find_sources(Forwarder *f, Search *search) {
    Outcome outcome = search_own_block(f, search);
    return outcome == PASSED ? !search_predecessors(f, search, NULL) : outcome == FOUND;
}

// ---- Making the value

static Ref stored_value(const Graph *graph, const Access *source) {
    return source->op == IR_ZERO
               ? ref_immediate(0)
               : graph_resolve(graph, source->op == IR_LOAD ? source->ref : graph_node(graph, source->ref)->args[1]);
}

static Ref value_from(Graph *graph, const Search *search, const Access *source, Ref place) {
    Ref value = stored_value(graph, source);
    if (source->op == IR_ZERO || (source->op == IR_LOAD && source->type == search->type))
        return value;
    return load_from_values(graph, place, search->type, search->place.offset,
                            &(Stored){value, source->type, source->place.offset}, 1);
}

static Visit *visit_of(Forwarder *f, const Block *block) {
    Visit *visit = &f->visits[block->rank];
    if (visit->search != f->search_count)
        *visit = (Visit){.search = f->search_count};
    return visit;
}

static Ref value_at_start(Forwarder *f, const Search *search, Block *block);

static Ref value_at_end(Forwarder *f, const Search *search, Block *block) {
    Visit *visit = visit_of(f, block);
    if (!visit->at_end.bits)
        visit->at_end =
            visit->source ? value_from(f->graph, search, visit->source, block->last) : value_at_start(f, search, block);
    return graph_resolve(f->graph, visit->at_end);
}

// As in Braun and others (2013): the phi is made first, to end the cycles, and goes again if it chooses nothing.
static Ref value_at_start(Forwarder *f, const Search *search, Block *block) {
    Graph *graph = f->graph;
    Visit *visit = visit_of(f, block);
    if (visit->at_start.bits)
        return graph_resolve(graph, visit->at_start);
    if (block->predecessors.count == 1)
        return value_at_end(f, search, block_predecessor(block, 0));
    Ref phi = visit->at_start = graph_new_phi(graph, block, ir_type_is_narrow(search->type) ? IR_I32 : search->type);
    Ref only = NO_REF;
    bool chooses = false;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        Ref input = value_at_end(f, search, block_predecessor(block, i));
        graph_phi_inputs(graph, phi)[i] = input;
        if (ref_equal(input, phi))
            continue;
        chooses |= only.bits && !ref_equal(only, input);
        only = input;
    }
    if (chooses)
        return phi;
    graph_replace(graph, phi, only);
    return only;
}

static bool has_copy_among_sources(const Search *search) {
    for (uint32_t i = 0; i < search->source_count; i++)
        if (search->sources[i]->op == IR_COPY)
            return true;
    return false;
}

// A lone source dominates the start. NO_REF if the value is unknown after all.
static Ref value_found(Forwarder *f, Search *search) {
    for (int copies = 0; has_copy_among_sources(search); copies++) {
        if (search->source_count > 1 || copies == MOST_COPIES)
            return NO_REF;
        const Access *written = search->sources[0], *read = written - 1;
        MemoryPlace place = read->place;
        place.offset += search->place.offset - written->place.offset;
        place.size = search->place.size;
        *search = new_search(f, read, graph_block_of(f->graph, read->ref), place, search->type);
        if (!find_sources(f, search))
            return NO_REF;
    }
    return search->source_count == 1
               ? value_from(f->graph, search, search->sources[0], graph_group_first(f->graph, search->start->ref))
               : value_at_start(f, search, search->block);
}

// ---- Loads that are only redundant on some paths

// The load may only run earlier if it is sure to run, and should then run less often.
static bool can_move_load_to(const Forwarder *f, const Search *search, const Block *predecessor) {
    if (predecessor->successors.count != 1 || predecessor->rank >= search->block->rank ||
        search->block->predecessors.count == 1 || search->place.offset != (int16_t)search->place.offset)
        return false;
    for (const Access *access = accesses_start(&f->accesses, search->block); access < search->start; access++)
        if (access->use & READS_SHARED)
            return false;
    return true;
}

static Ref value_with_load_in(Forwarder *f, Search *search, Block *predecessor) {
    if (!can_move_load_to(f, search, predecessor) || search_predecessors(f, search, predecessor) ||
        has_copy_among_sources(search))
        return NO_REF;
    Node load = *graph_node(f->graph, search->start->ref);
    load.args[0] = search->place.base;
    load.detail = (int16_t)search->place.offset;
    Ref moved = f->visits[predecessor->rank].at_end = graph_insert(f->graph, predecessor->last, load);
    return search->source_count ? value_at_start(f, search, search->block) : moved;
}

// ---- The pass

static bool is_loop_head(const Block *block) {
    VEC_EACH(edge, &block->predecessors)
        if (edge->block->rank >= block->rank)
            return true;
    return false;
}

static bool forward_load(Forwarder *f, Access *load, Block *block) {
    Search search = new_search(f, load, block, load->place, load->type);
    Outcome outcome = search_own_block(f, &search);
    if (outcome == FAILED)
        return false;
    Block *lacking = outcome == PASSED ? search_predecessors(f, &search, NULL) : NULL;
    Ref value = lacking ? value_with_load_in(f, &search, lacking) : value_found(f, &search);
    if (!value.bits)
        return false;
    graph_replace(f->graph, load->ref, value);
    load->is_replaced = !lacking; // otherwise it stands for the one that moved
    return true;
}

// Between two lives of a slot, another may have had its memory. And a store may give memory a new class.
static bool stores_what_is_there(Forwarder *f, const Access *store, Block *block) {
    const Graph *graph = f->graph;
    Ref value = stored_value(graph, store);
    IrOp origin = graph_node(graph, store->place.base)->op;
    if ((graph_node(graph, value)->op != IR_LOAD && !graph_is_constant(graph, value)) ||
        ref_kind(store->place.object) == REF_SLOT || origin == IR_PHI || origin == IR_SELECT)
        return false;
    Search search = new_search(f, store, block, store->place, store->type);
    search.place.class = 0;
    if (!find_sources(f, &search) || search.source_count != 1)
        return false;
    const Access *source = search.sources[0];
    return source->op != IR_COPY && ref_equal(stored_value(graph, source), value) &&
           (source->op == IR_ZERO || source->type == store->type) &&
           (!source->place.class || source->place.class == store->place.class);
}

// Its address may have been a load that is now replaced.
static void refresh(const Forwarder *f, Access *access) {
    if (graph_node(f->graph, access->place.base)->op != IR_REPLACED)
        return;
    uint32_t class = access->place.class;
    access->place = place_at(&f->accesses.aliases, access->place.base, access->place.offset, access->place.size);
    access->place.class = class;
    if (access->place.region == REGION_ANY) // a phi of what was in memory
        access->place.region = REGION_SHARED;
}

static bool forward_in_block(Forwarder *f, Block *block) {
    bool changed = false, is_head = is_loop_head(block);
    for (Access *access = accesses_start(&f->accesses, block); access < accesses_end(&f->accesses, block); access++) {
        if (!(access->use & (READS_PLACE | WRITES_PLACE)))
            continue;
        refresh(f, access);
        bool is_repeated = accesses_may_have_noted(&f->accesses, &access->place);
        if (access->op == IR_LOAD && (is_repeated || is_head)) {
            changed |= forward_load(f, access, block);
        } else if (access->op == IR_STORE && is_repeated && stores_what_is_there(f, access, block)) {
            graph_remove(f->graph, access->ref);
            access->use = 0;
            changed = true;
        }
        accesses_note(&f->accesses, &access->place);
    }
    return changed;
}

bool accesses_forward(Accesses *accesses, Graph *graph, Arena scratch) {
    Forwarder f = {graph, *accesses, ARENA_ARRAY(&scratch, Visit, graph->order.count), 0};
    bool changed = false;
    VEC_EACH(block, &graph->order)
        changed |= forward_in_block(&f, *block);
    return changed;
}

bool opt_forward_memory(Graph *graph, const Program *program, Arena scratch) {
    Accesses accesses = accesses_find(graph, program, &scratch);
    return accesses_forward(&accesses, graph, scratch);
}
