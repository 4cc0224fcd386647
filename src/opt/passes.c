// Which passes run, and in what order.
#include "opt/passes.h"

#include "opt/loop.h"

static const struct {
    const char *name;
    bool (*run)(Graph *graph, const Program *program, Arena scratch);
} passes[] = {
#define AS_PASS_ROW(pass, text, function) {text, function},
    OPT_PASSES(AS_PASS_ROW)
#undef AS_PASS_ROW
};

const char *opt_pass_name(Pass pass) {
    return passes[pass].name;
}

bool opt_run(Pass pass, Graph *graph, const Program *program, Arena scratch) {
    if (!passes[pass].run(graph, program, scratch))
        return false;
    graph_find_order(graph, scratch);
    graph_close_gaps(graph, scratch);
    graph_verify(graph, passes[pass].name, scratch);
    return true;
}

#define RUN(pass) opt_run(PASS_##pass, graph, program, scratch)

// A pointer in one aggregate may be all that keeps another in memory.
static bool split_aggregates(Graph *graph, const Program *program, Arena scratch) {
    bool changed = RUN(ROUTINES);
    if (changed)
        RUN(PROMOTE);
    for (int round = 0; round < 3 && RUN(SPLIT); round++)
        changed |= RUN(PROMOTE);
    return changed;
}

void opt_clean_up(Graph *graph, const Program *program, Arena scratch) {
    RUN(PROMOTE);
    split_aggregates(graph, program, scratch);
    RUN(SPLIT_WIDE);
    RUN(SIMPLIFY);
    RUN(DEAD_CODE);
    RUN(TIDY_FLOW);
    if (RUN(JOIN_TESTS)) // before threading takes ranges apart
        RUN(DEAD_CODE);
}

// Each answer may let another be known.
void opt_answer_queries(Graph *graph, const Program *program, Arena scratch) {
    if (RUN(ANSWER_SIZES))
        opt_clean_up(graph, program, scratch);
    for (int round = 0; round < 4 && RUN(ANSWER_KNOWN); round++)
        opt_clean_up(graph, program, scratch);
    if (RUN(ANSWER_REST))
        opt_clean_up(graph, program, scratch);
}

static bool replace_idioms(Graph *graph, const Program *program, Arena scratch) {
    if (!RUN(IDIOMS))
        return false;
    RUN(DEAD_CODE);
    RUN(COUNTING);
    return true;
}

static void improve_loops(Graph *graph, const Program *program, Arena scratch) {
    RUN(PREHEADERS);
    for (int depth = 0; depth < 4 && ((!depth && replace_idioms(graph, program, scratch)) || RUN(UNROLL)); depth++) {
        RUN(TIDY_FLOW);
        opt_clean_up(graph, program, scratch);
        bool is_split = split_aggregates(graph, program, scratch); // the indexes have only now been folded
        if (RUN(DEAD_STORES) || is_split)
            opt_clean_up(graph, program, scratch);
        RUN(PREHEADERS);
    }
    if (RUN(PACK)) // before only some of the lanes are moved out
        RUN(DEAD_CODE);
    RUN(HOIST);
    if (RUN(KEEP))
        RUN(PROMOTE);
    replace_idioms(graph, program, scratch);
    RUN(VECTORIZE);
    if (RUN(STRENGTH))
        RUN(DEAD_CODE);
    RUN(COUNTING);
}

void opt_finish(Graph *graph, const Program *program, Arena scratch) {
    if (split_aggregates(graph, program, scratch)) // folding has made more sizes and indexes constant
        opt_clean_up(graph, program, scratch);
    if (RUN(PROPAGATE))
        RUN(SIMPLIFY);
    if (RUN(JOIN_BYTES))
        RUN(DEAD_CODE);
    bool is_rotated = RUN(ROTATE) && RUN(TIDY_FLOW);
    bool is_forwarded = RUN(DEAD_STORES);
    if (RUN(THREAD) || is_rotated || is_forwarded) {
        RUN(SIMPLIFY);
        if (is_forwarded && graph_may_loop(graph)) // equal loads have made equal addresses
            RUN(FORWARD);
        RUN(DEAD_CODE);
        RUN(TIDY_FLOW);
    }
    if (RUN(MERGE_TWINS))
        RUN(TIDY_FLOW);
    if (RUN(JOIN_TESTS))
        RUN(TIDY_FLOW);
    if (RUN(PACK_SWITCHES))
        RUN(TIDY_FLOW);
    RUN(SELECTS);
    bool has_loops = graph_may_loop(graph);
    if (has_loops)
        improve_loops(graph, program, scratch);
    RUN(SIMPLIFY_LAST);
    RUN(DEAD_CODE);
    if (RUN(PACK))
        RUN(DEAD_CODE);
    if (has_loops) {
        RUN(TIDY_FLOW);
        RUN(EXITS);
    }
    RUN(SINK);
}
