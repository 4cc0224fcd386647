#include "ir/flow.h"

// ---- Order

typedef struct {
    Block *block;
    uint32_t left; // its successors that are still to be tried
} Visit;

// A depth-first walk, which gives the postorder. It takes the last successor first, so that the first comes first in
// the reverse.
static Blocks walk_blocks(const Graph *graph, bool *is_reached, Arena *arena) {
    Blocks postorder = {ARENA_ARRAY_UNSET(arena, Block *, graph->blocks.count), 0, 0};
    Visit *stack = ARENA_ARRAY_UNSET(arena, Visit, graph->blocks.count), *top = stack;
    Visit at = {graph->entry, graph->entry->successors.count};
    uint32_t visits = 1;
    is_reached[at.block->id] = true;
    at.block->visit = visits;
    at.block->visited_from = 0;
    for (;;) {
        while (at.left) {
            Block *next = block_successor(at.block, --at.left);
            if (is_reached[next->id])
                continue;
            is_reached[next->id] = true;
            next->visit = ++visits;
            next->visited_from = at.block->visit;
            *top++ = at;
            at = (Visit){next, next->successors.count};
        }
        postorder.items[postorder.count++] = at.block;
        if (top == stack)
            return postorder;
        at = *--top;
    }
}

static void remove_unreached(Graph *graph, const bool *is_reached) {
    const bool *end = is_reached + graph->blocks.count;
    for (const bool *at = is_reached + 1; (at = memchr(at, false, (size_t)(end - at))); at++) {
        Block *block = graph->blocks.items[at - is_reached];
        if (block->is_removed)
            continue;
        graph_remove_successors(graph, block);
        EACH_NODE(ref, graph, block)
            graph_remove(graph, ref);
        block->is_removed = true;
    }
}

void graph_find_order(Graph *graph, Arena scratch) {
    if (graph->known & KNOWS_ORDER)
        return;
    bool *is_reached = ARENA_ARRAY(&scratch, bool, graph->blocks.count);
    Blocks postorder = walk_blocks(graph, is_reached, &scratch);
    remove_unreached(graph, is_reached);
    graph->order.count = 0;
    VEC_RESERVE(graph->arena, &graph->order, postorder.count);
    graph->order.count = postorder.count;
    Block **order = graph->order.items;
    for (uint32_t rank = 0; rank < postorder.count; rank++) {
        order[rank] = postorder.items[postorder.count - 1 - rank];
        order[rank]->rank = rank;
    }
    graph->known = KNOWS_ORDER;
}

// ---- Dominators, by way of semidominators (Georgiadis, 2005). Blocks go by their numbers in the preorder.

typedef struct {
    uint32_t ancestor; // in the forest of finished blocks, whose paths are shortened as they are followed
    uint32_t least;    // the least semidominator on the way there
    uint32_t semidominator;
} Candidate;

// Among the ancestors of `number` that come after `limit`.
static uint32_t least_semidominator(Candidate *all, uint32_t number, uint32_t limit, uint32_t *path) {
    uint32_t depth = 0;
    for (uint32_t at = number; all[at].ancestor > limit; at = all[at].ancestor)
        path[depth++] = at;
    while (depth--) {
        Candidate *below = &all[path[depth]];
        const Candidate *above = &all[below->ancestor];
        below->least = MIN(below->least, above->least);
        below->ancestor = above->ancestor;
    }
    return all[number].least;
}

static void find_immediate_dominators(const Graph *graph, Arena scratch) {
    uint32_t count = graph->order.count;
    Block **preorder = ARENA_ARRAY_UNSET(&scratch, Block *, count + 1);
    Candidate *all = ARENA_ARRAY_UNSET(&scratch, Candidate, count + 1);
    uint32_t *path = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    VEC_EACH(block, &graph->order)
        preorder[(*block)->visit] = *block;
    for (uint32_t number = count; number > 1; number--) {
        const Block *block = preorder[number];
        uint32_t least = block->visited_from;
        for (uint32_t i = 0; block->predecessors.count > 1 && i < block->predecessors.count; i++) {
            uint32_t from = block_predecessor(block, i)->visit;
            from = from <= number ? from : least_semidominator(all, from, number, path);
            least = MIN(least, from);
        }
        all[number] = (Candidate){block->visited_from, least, least};
    }
    graph->entry->dominator = NULL;
    graph->entry->tree_size = 1;
    for (uint32_t number = 2; number <= count; number++) {
        Block *block = preorder[number], *above = preorder[block->visited_from];
        while (above->visit > all[number].semidominator)
            above = above->dominator;
        block->dominator = above;
        block->tree_size = 1;
    }
}

// A block comes after its dominator in the order, so sizes add up backwards and places are handed out forwards.
static void number_tree(Graph *graph, Arena scratch) {
    uint32_t count = graph->order.count, *next_place = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    Block **order = graph->order.items;
    for (uint32_t rank = count; --rank;)
        order[rank]->dominator->tree_size += order[rank]->tree_size;
    graph->tree_order.count = 0;
    VEC_RESERVE(graph->arena, &graph->tree_order, count);
    graph->tree_order.count = count;
    for (uint32_t rank = 0; rank < count; rank++) {
        Block *block = order[rank];
        block->tree_first = rank ? next_place[block->dominator->rank] : 0;
        if (rank)
            next_place[block->dominator->rank] += block->tree_size;
        next_place[rank] = block->tree_first + 1;
        graph->tree_order.items[block->tree_first] = block;
    }
}

void graph_find_dominators(Graph *graph, Arena scratch) {
    if (graph->known & KNOWS_DOMINATORS)
        return;
    graph_find_order(graph, scratch);
    find_immediate_dominators(graph, scratch);
    number_tree(graph, scratch);
    graph->known |= KNOWS_DOMINATORS;
}

Block *block_common_dominator(Block *a, const Block *b) {
    while (!block_dominates(a, b))
        a = a->dominator;
    return a;
}

BlockList **graph_find_frontiers(const Graph *graph, int64_t *steps_left, Arena *arena) {
    BlockList **frontiers = ARENA_ARRAY(arena, BlockList *, graph->blocks.count);
    VEC_EACH(join, &graph->order) {
        VEC_EACH(edge, &(*join)->predecessors) {
            for (Block *block = edge->block; block != (*join)->dominator && --*steps_left > 0;
                 block = block->dominator) {
                BlockList **frontier = &frontiers[block->id];
                if (*frontier && (*frontier)->block == *join)
                    break;
                block_list_prepend(arena, frontier, *join);
            }
        }
    }
    return frontiers;
}

// ---- Loops. Headers are tried from the last to the first, so a loop finds those inside it already made.

typedef struct {
    Graph *graph;
    Arena arena;
    Blocks pending;
    VEC(Loop *) found;
    VEC(Loop *) outermost; // by the order of finding: a loop around it, on the way to the outermost so far
} LoopFinder;

static Loop *outermost_loop(LoopFinder *finder, Loop *loop) {
    Loop **above = finder->outermost.items;
    while (above[loop->id] != loop)
        loop = above[loop->id] = above[above[loop->id]->id];
    return loop;
}

static void gather_loop(LoopFinder *finder, Block *header) {
    Loop *loop = header->loop = ARENA_NEW(finder->graph->arena, Loop);
    *loop = (Loop){header, .id = finder->found.count, .block_count = 1};
    VEC_PUSH(&finder->arena, &finder->found, loop);
    VEC_PUSH(&finder->arena, &finder->outermost, loop);
    while (finder->pending.count) {
        Block *block = finder->pending.items[--finder->pending.count];
        Loop *inner = block->loop ? outermost_loop(finder, block->loop) : NULL;
        if (inner == loop)
            continue;
        if (inner) {
            inner->outer = finder->outermost.items[inner->id] = loop;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        loop->block_count += inner ? inner->block_count : 1;
        loop->first_inner += inner ? inner->first_inner + 1 : 0; // for now, how many are inside
        VEC_EACH(edge, &block->predecessors)
            VEC_PUSH(&finder->arena, &finder->pending, edge->block);
    }
}

// Each loop takes a stretch of ids, and one of blocks, out of those of the loop around it.
static void lay_out_loops(LoopFinder *finder) {
    Graph *graph = finder->graph;
    uint32_t count = finder->found.count, top_id = 0;
    uint32_t *next_id = ARENA_ARRAY_UNSET(&finder->arena, uint32_t, count);
    Block ***next_block = ARENA_ARRAY_UNSET(&finder->arena, Block **, count);
    VEC_RESERVE(graph->arena, &graph->loops, count);
    graph->loops.count = count;
    VEC_EACH(each, &graph->order) {
        Loop *loop = (*each)->loop, *outer = loop ? loop->outer : NULL;
        if (loop && loop->header == *each) {
            uint32_t *ids = outer ? &next_id[outer->id] : &top_id, inner_count = loop->first_inner;
            loop->first_inner = *ids;
            loop->id = *ids + inner_count;
            *ids = loop->id + 1;
            loop->depth = outer ? outer->depth + 1 : 1;
            loop->blocks = outer ? next_block[outer->id] : ARENA_ARRAY_UNSET(graph->arena, Block *, loop->block_count);
            if (outer)
                next_block[outer->id] += loop->block_count;
            graph->loops.items[loop->id] = loop;
            next_id[loop->id] = loop->first_inner;
            next_block[loop->id] = loop->blocks;
        }
        if (loop)
            *next_block[loop->id]++ = *each;
    }
}

void graph_find_loops(Graph *graph, Arena scratch) {
    if (graph->known & KNOWS_LOOPS)
        return;
    graph_find_dominators(graph, scratch);
    LoopFinder finder = {graph, .arena = scratch};
    for (uint32_t rank = graph->order.count; rank--;) {
        Block *block = graph->order.items[rank];
        block->loop = NULL;
        if (block->predecessors.count < 2)
            continue;
        VEC_EACH(edge, &block->predecessors)
            if (block_dominates(block, edge->block))
                VEC_PUSH(&finder.arena, &finder.pending, edge->block);
        if (finder.pending.count)
            gather_loop(&finder, block);
    }
    graph->loops.count = 0;
    if (finder.found.count)
        lay_out_loops(&finder);
    graph->known |= KNOWS_LOOPS;
}
