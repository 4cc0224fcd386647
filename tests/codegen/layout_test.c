// The frequencies and the order of blocks, on small functions whose blocks are named by the number that each stores.
#include "codegen/layout.h"

#include <math.h>

#include "codegen/harness.h"
#include "ir/flow.h"
#include "ir/text.h"

typedef struct {
    Workshop shop;
    Arena graphs, scratch;
    Graph *graph;
} Job;

static void read_function(Job *job, const char *source) {
    Str text = str_from(source);
    Func *func = ir_func_new(&job->shop.pool);
    assert(ir_parse(func, job->shop.object, job->scratch, &text));
    job->graph = graph_read(&job->graphs, func, job->scratch);
    graph_find_frequencies(job->graph, job->scratch);
}

// 0 if it has none.
static int name_of(const Graph *graph, const Block *block) {
    EACH_NODE(ref, graph, block)
        if (graph_node(graph, ref)->op == IR_STORE)
            return ref_immediate_value(graph_node(graph, ref)->args[1]);
    return 0;
}

static const Block *named(const Job *job, int name) {
    Block **block = job->graph->order.items;
    while (name_of(job->graph, *block) != name)
        block++;
    return *block;
}

// The names, as the digits of a number.
static int layout_of(Job *job) {
    Blocks order = order_blocks(job->graph, &job->graphs);
    Blocks blocks = lay_out_blocks(job->graph, order, (const Block **)job->graph->blocks.items, &job->graphs);
    assert(blocks.count == job->graph->order.count && blocks.items[0] == job->graph->entry);
    int digits = 0;
    VEC_EACH(block, &blocks)
        if (name_of(job->graph, *block))
            digits = digits * 10 + name_of(job->graph, *block);
    return digits;
}

#define NAME(number) "store.i32 @name, " #number "\n"
#define FUNCTION(name, body) "function @" #name " {\n%x = parameter.i32\n" body "return\n}\n"

// clang-format off
static void test_even_choice(Job *job) {
    read_function(job, FUNCTION(choice,
        NAME(1) "branch[0] %x, other\n" NAME(2) "jump end\nother:\n" NAME(3) "end:\n" NAME(4)));
    assert(named(job, 2)->frequency == 0.5F && named(job, 4)->frequency == 1);
    assert(layout_of(job) == 1234);
}

static void test_cold_ways(Job *job) {
    read_function(job, FUNCTION(cold,
        NAME(1) "branch[0] %x, fine\nhint 2\n" NAME(2)
        "fine:\n" NAME(3) "branch[0] %x, end\n" NAME(4) "trap\nend:\n" NAME(5)));
    assert(named(job, 2)->is_cold && named(job, 4)->is_cold && !named(job, 3)->is_cold);
    assert(layout_of(job) == 13524);
}

static void test_loop(Job *job) {
    read_function(job, FUNCTION(loop,
        NAME(1) "top:\n" NAME(2) "branch[0] %x, end\n" NAME(3) "jump top\nend:\n" NAME(4)));
    assert(named(job, 2)->frequency > 4 && fabsf(named(job, 4)->frequency - 1) < 0.001F);
    assert(layout_of(job) == 1324 && named(job, 3)->deserves_alignment && !named(job, 2)->deserves_alignment);
}
// clang-format on

static void test_deep_loops(Job *job) {
    enum { DEPTH = 200 };
    Arena *arena = &job->shop.arena;
    char *body = "";
    for (int i = 0; i < DEPTH; i++)
        body = arena_format(arena, "top%d:\n" NAME(1) "%sbranch[1] %%x, top%d\n", i, body, i);
    read_function(job, arena_format(arena, "function @deep {\n%%x = parameter.i32\n%sreturn\n}\n", body));
    assert(job->graph->loops.count == DEPTH);
    VEC_EACH(block, &job->graph->order)
        assert((*block)->frequency > 0 && isfinite((*block)->frequency));
}

static void run_tests(void *context) {
    Job *job = context;
    job->graphs = arena_new(&job->shop.pool);
    job->scratch = arena_new(&job->shop.pool);
    test_even_choice(job);
    test_cold_ways(job);
    test_loop(job);
    test_deep_loops(job);
}

int main(void) {
    Job job = {0};
    open_workshop(&job.shop);
    work_in(&job.shop, run_tests, &job);
    close_workshop(&job.shop);
}
