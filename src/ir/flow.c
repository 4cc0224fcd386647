#include "ir/flow.h"

// ---- Order

typedef struct {
    Block *block;
    uint32_t left; // its successors that are still to be tried
} Visit;

// A depth-first walk. It takes the last successor first, so that the first comes first in a reverse postorder.
typedef struct {
    uint32_t count;
    uint32_t *numbers; // by id: in the preorder, from 1
    uint32_t *parents; // by number
    Block **preorder;  // by number
    Block **postorder; // from 0
} Walk;

static Walk walk_blocks(const Graph *graph, Arena *arena) {
    uint32_t size = graph->blocks.count, depth = 0, finished = 0;
    Walk walk = {1, ARENA_ARRAY(arena, uint32_t, size), ARENA_ARRAY_UNSET(arena, uint32_t, size),
                 ARENA_ARRAY_UNSET(arena, Block *, size), ARENA_ARRAY_UNSET(arena, Block *, size)};
    Visit *stack = ARENA_ARRAY_UNSET(arena, Visit, size);
    walk.numbers[graph->entry->id] = 1;
    walk.parents[1] = 0;
    walk.preorder[1] = graph->entry;
    stack[depth++] = (Visit){graph->entry, graph->entry->successors.count};
    while (depth) {
        Visit *top = &stack[depth - 1];
        if (!top->left) {
            walk.postorder[finished++] = top->block;
            depth--;
            continue;
        }
        Block *next = block_successor(top->block, --top->left);
        if (walk.numbers[next->id])
            continue;
        walk.numbers[next->id] = ++walk.count;
        walk.parents[walk.count] = walk.numbers[top->block->id];
        walk.preorder[walk.count] = next;
        stack[depth++] = (Visit){next, next->successors.count};
    }
    return walk;
}

static void remove_unreached(Graph *graph, const Walk *walk) {
    for (uint32_t id = 1; id < graph->blocks.count; id++) {
        Block *block = graph->blocks.items[id];
        if (walk->numbers[id] || block->is_removed)
            continue;
        graph_remove_successors(graph, block);
        EACH_NODE(ref, graph, block)
            graph_remove(graph, ref);
        block->is_removed = true;
    }
}

static void take_order(Graph *graph, const Walk *walk) {
    remove_unreached(graph, walk);
    graph->order.count = 0;
    VEC_RESERVE(graph->arena, &graph->order, walk->count);
    for (uint32_t i = walk->count; i--;) {
        walk->postorder[i]->rank = graph->order.count;
        graph->order.items[graph->order.count++] = walk->postorder[i];
    }
    graph->known = KNOWS_ORDER;
}

void graph_find_order(Graph *graph, Arena scratch) {
    if (graph->known & KNOWS_ORDER)
        return;
    Walk walk = walk_blocks(graph, &scratch);
    take_order(graph, &walk);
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

static void find_immediate_dominators(Walk *walk, Arena scratch) {
    Candidate *all = ARENA_ARRAY_UNSET(&scratch, Candidate, walk->count + 1);
    uint32_t *path = ARENA_ARRAY_UNSET(&scratch, uint32_t, walk->count), *dominators = walk->parents;
    for (uint32_t number = walk->count; number > 1; number--) {
        uint32_t least = walk->parents[number];
        VEC_EACH(edge, &walk->preorder[number]->predecessors) {
            uint32_t from = walk->numbers[edge->block->id];
            from = from <= number ? from : least_semidominator(all, from, number, path);
            least = MIN(least, from);
        }
        all[number] = (Candidate){walk->parents[number], least, least};
    }
    walk->preorder[1]->dominator = NULL;
    for (uint32_t number = 2; number <= walk->count; number++) {
        while (dominators[number] > all[number].semidominator)
            dominators[number] = dominators[dominators[number]];
        walk->preorder[number]->dominator = walk->preorder[dominators[number]];
    }
}

// A block comes after its dominator in the order, so sizes add up backwards and places are handed out forwards.
static void number_tree(Graph *graph, Arena scratch) {
    uint32_t count = graph->order.count, *next_place = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    Block **order = graph->order.items;
    for (uint32_t rank = 0; rank < count; rank++)
        order[rank]->tree_size = 1;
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
    Walk walk = walk_blocks(graph, &scratch);
    take_order(graph, &walk);
    find_immediate_dominators(&walk, scratch);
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
    VEC_EACH(block, &graph->order)
        (*block)->loop = NULL;
    for (uint32_t rank = graph->order.count; rank--;) {
        Block *block = graph->order.items[rank];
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
