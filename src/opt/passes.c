// Which passes run, and in what order.
#include "opt/passes.h"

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
    graph_settle(graph);
    graph_verify(graph, passes[pass].name, scratch);
    return true;
}

#define RUN(pass) opt_run(PASS_##pass, graph, program, scratch)

void opt_clean_up(Graph *graph, const Program *program, Arena scratch) {
    RUN(PROMOTE);
    RUN(SPLIT_WIDE);
    RUN(SIMPLIFY);
    RUN(DEAD_CODE);
    RUN(TIDY_FLOW);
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

void opt_finish(Graph *graph, const Program *program, Arena scratch) {
    if (RUN(PROPAGATE))
        RUN(SIMPLIFY);
    if (RUN(JOIN_BYTES))
        RUN(DEAD_CODE);
    for (int round = 0; round < 2 && RUN(THREAD); round++) {
        RUN(SIMPLIFY);
        RUN(DEAD_CODE);
        RUN(TIDY_FLOW);
    }
    if (RUN(MERGE_TWINS))
        RUN(TIDY_FLOW);
    if (RUN(JOIN_TESTS))
        RUN(TIDY_FLOW);
    RUN(SELECTS);
    RUN(SIMPLIFY_LAST);
    RUN(DEAD_CODE);
    RUN(SINK);
}
