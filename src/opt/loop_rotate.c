// Turns `while (test) body` into `if (test) do body while (test)`, by copying the test in front of the loop. A round
// then takes one jump, and the body is sure to run once the loop is entered, so more can be moved out of it.
#include "ir/hints.h"
#include "ir/repair.h"
#include "opt/loop.h"

enum { MOST_TESTS = 3, MOST_COPIED = 20, MOST_COPIED_FOR_SIZE = 3, SMALLEST_REST = 8 };

// The block of the loop that a test goes on to; NULL if the block does not choose between going on and leaving.
static Block *after_test(const Graph *graph, const Loop *loop, const Block *block) {
    if (graph_node(graph, block->last)->op != IR_BRANCH || block->loop != loop)
        return NULL;
    Block *first = block_successor(block, 0), *second = block_successor(block, 1);
    if (loop_contains(loop, first) == loop_contains(loop, second))
        return NULL;
    return loop_contains(loop, first) ? first : second;
}

static bool is_only_jump(const Graph *graph, const Block *block) {
    return graph_node(graph, block->first)->op == IR_JUMP;
}

static bool has_test_at_bottom(const Graph *graph, const Loop *loop) {
    VEC_EACH(edge, &loop->header->predecessors) {
        const Block *latch = edge->block;
        if (!loop_contains(loop, latch))
            continue;
        if (is_only_jump(graph, latch) && latch->predecessors.count == 1)
            latch = block_predecessor(latch, 0);
        if (!after_test(graph, loop, latch))
            return false;
    }
    return true;
}

// Such a loop gains nothing from the other passes, and the layout can put its test at the bottom.
static bool always_calls(const Graph *graph, const Loop *loop) {
    EACH_LOOP_BLOCK(block, loop) {
        bool is_in_each_round = true;
        VEC_EACH(edge, &loop->header->predecessors)
            is_in_each_round &= !loop_contains(loop, edge->block) || block_dominates(block, edge->block);
        for (Ref ref = block->first; is_in_each_round && ref.bits; ref = graph_node(graph, ref)->next)
            if (graph_node(graph, ref)->op == IR_CALL && !(node_hint(graph_node(graph, ref)) & HINT_READS_NOTHING))
                return true;
    }
    return false;
}

// It stops counting past `limit`.
static int size_of(const Graph *graph, const Block *block, int limit) {
    int size = 0;
    EACH_NODE(ref, graph, block) {
        IrOp op = graph_node(graph, ref)->op;
        size += op == IR_ASM ? limit : op != IR_PHI;
        if (size > limit)
            break;
    }
    return size;
}

// Whether enough comes after a further test that it pays to have it in the guard too.
static bool has_rest(const Graph *graph, const Loop *loop, const Block *rest) {
    return rest != loop->header && size_of(graph, rest, SMALLEST_REST) >= SMALLEST_REST;
}

// The header, and the other parts of a test such as `a && b`.
static uint32_t find_tests(const Graph *graph, const Loop *loop, int room, Block **tests) {
    uint32_t count = 0;
    for (Block *block = loop->header; count < MOST_TESTS && !block->symbol.index;) {
        Block *next = after_test(graph, loop, block);
        if (!next || (count && (block->predecessors.count > 1 || !has_rest(graph, loop, next))))
            break;
        room -= size_of(graph, block, room);
        if (room < 0)
            break;
        tests[count++] = block;
        block = next;
    }
    return count;
}

typedef struct {
    const Loop *loop;
    Block *tests[MOST_TESTS];
    uint32_t count;
} Rotation;

static void rotate(const Rotation *rotation, GraphCopy *copy, Repair *repair) {
    const Loop *loop = rotation->loop;
    graph_copy_blocks(copy, rotation->tests, rotation->count);
    for (uint32_t i = 0; i < rotation->count; i++)
        copy->blocks[rotation->tests[i]->id]->loop = loop->outer;
    loop_enter_through(copy->to, loop, copy->blocks[loop->header->id], *repair->arena);
    repair_add_copies(repair, copy, rotation->tests, rotation->count);
    graph_forget_copies(copy, rotation->tests, rotation->count);
}

bool opt_rotate_loops(Graph *graph, const Program *program, Arena scratch) {
    if (!graph_may_loop(graph) || !repair_is_affordable(graph, scratch))
        return false;
    graph_find_loops(graph, scratch);
    int room = program->options.level == OPT_SIZE ? MOST_COPIED_FOR_SIZE : MOST_COPIED;
    VEC(Rotation) rotations = {0};
    VEC_EACH(loop, &graph->loops) {
        Rotation rotation = {.loop = *loop};
        if ((*loop)->block_count <= LOOP_MOST_BLOCKS && !has_test_at_bottom(graph, *loop))
            rotation.count = find_tests(graph, *loop, room, rotation.tests);
        if (rotation.count && !always_calls(graph, *loop))
            VEC_PUSH(&scratch, &rotations, rotation);
    }
    if (!rotations.count)
        return false;
    GraphCopy copy = graph_begin_copy(graph, graph, 0, &scratch);
    Repair repair = repair_begin(graph, &scratch);
    VEC_EACH(rotation, &rotations)
        rotate(rotation, &copy, &repair);
    repair_finish(&repair, scratch);
    return true;
}
