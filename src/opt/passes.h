// opt/passes.h: the passes over one function. None of them knows a language or a machine.
//
// Each takes a settled graph that has no unreachable block, and says whether it changed anything. opt_run puts both
// right again afterwards. `scratch` comes by value, so returning releases what the pass took; it is never the graph's
// own arena.
#pragma once

#include "ir/flow.h"
#include "opt/program.h"

// clang-format off
#define OPT_PASSES(X)                        \
    X(PROMOTE, "promote", opt_promote_slots) \
    X(ROUTINES, "routines", opt_expand_routines) \
    X(SPLIT, "split", opt_split_slots) \
    X(FORWARD, "forward", opt_forward_memory) \
    X(DEAD_STORES, "dead_stores", opt_remove_dead_stores) \
    X(SIMPLIFY, "simplify", opt_simplify)    \
    X(SIMPLIFY_LAST, "simplify_last", opt_simplify_last) \
    X(PROPAGATE, "propagate", opt_propagate_constants) \
    X(SPLIT_WIDE, "split_wide", opt_split_wide_integers) \
    X(JOIN_BYTES, "join_bytes", opt_join_bytes) \
    X(TIDY_FLOW, "tidy_flow", opt_tidy_flow) \
    X(THREAD, "thread", opt_thread_jumps) \
    X(MERGE_TWINS, "merge_twins", opt_merge_twins) \
    X(JOIN_TESTS, "join_tests", opt_join_tests) \
    X(SELECTS, "selects", opt_make_selects) \
    X(ROTATE, "rotate", opt_rotate_loops) \
    X(PREHEADERS, "preheaders", opt_add_preheaders) \
    X(UNROLL, "unroll", opt_unroll_loops) \
    X(HOIST, "hoist", opt_hoist_invariants) \
    X(KEEP, "keep", opt_keep_in_registers) \
    X(IDIOMS, "idioms", opt_replace_idioms) \
    X(VECTORIZE, "vectorize", opt_vectorize) \
    X(PACK, "pack", opt_pack_vectors) \
    X(STRENGTH, "strength", opt_reduce_strength) \
    X(COUNTING, "counting", opt_remove_counting) \
    X(PACK_SWITCHES, "pack_switches", opt_pack_switches) \
    X(EXITS, "exits", opt_add_exits) \
    X(SINK, "sink", opt_sink) \
    X(ANSWER_KNOWN, "answer_known", opt_answer_known) \
    X(ANSWER_SIZES, "answer_sizes", opt_answer_sizes) \
    X(ANSWER_REST, "answer_rest", opt_answer_rest) \
    X(TAIL_RECURSION, "tail_recursion", opt_loop_tail_recursion) \
    X(DEAD_CODE, "dead_code", opt_remove_dead_code)
// clang-format on

#define AS_PASS_ENUM(pass, ...) PASS_##pass,
typedef enum { OPT_PASSES(AS_PASS_ENUM) PASS_COUNT } Pass;
#undef AS_PASS_ENUM

#define AS_PASS_FUNCTION(pass, text, function) bool function(Graph *graph, const Program *program, Arena scratch);
OPT_PASSES(AS_PASS_FUNCTION)
#undef AS_PASS_FUNCTION

const char *opt_pass_name(Pass pass);
// In a debug build, it also verifies the result.
bool opt_run(Pass pass, Graph *graph, const Program *program, Arena scratch);

// What is worth doing before a function is copied into its callers, and again after its callees were copied into it.
void opt_clean_up(Graph *graph, const Program *program, Arena scratch);
// For a function that no caller will see any more. It comes before opt_finish.
void opt_answer_queries(Graph *graph, const Program *program, Arena scratch);
// Puts constants into the immediates of assembly. Gives where one is still no constant, or none.
SrcLoc opt_settle_immediates(Graph *graph);
// All the rest.
void opt_finish(Graph *graph, const Program *program, Arena scratch);
