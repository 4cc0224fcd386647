// Takes the functions of a unit through the passes, callees first.
//
// Each is cleaned up with its callees inlined, and then made known to its callers. One that they may inline waits to
// be finished until it is clear that it is still needed. Threads take functions in the order of their ranks, and one
// only ever waits for a lower rank, so neither a deadlock nor the timing can change anything.
#include "ir/build.h"
#include "opt/passes.h"
#include "opt/unit_parts.h"

enum {
    MOST_ROUNDS = 8,                // of inlining: a call through a pointer may become direct in each
    INSTRUCTIONS_FOR_THREADS = 8000 // less takes about as long as starting one
};

// An arena's chunks only suit small arrays: each pass would get fresh ones for its large arrays, and fresh pages cost
// more than the pass. So a huge function gets one chunk for all of them, in bytes for each instruction.
enum { INSTRUCTIONS_FOR_ROOM = 50000, GRAPH_ROOM = 200, SCRATCH_ROOM = 400 };

typedef struct {
    Diags diags;
    Arena graphs, scratch; // for one function
    size_t room;           // in those two, in instructions
    Arena kept;
    bool is_ready;
} Worker;

typedef struct {
    OptUnit *unit;
    const Program *program;
    const BackEnd *back_end;
    Worker *workers[MAX_WORKERS];
    pthread_mutex_t lock;
    pthread_cond_t became_known;
} Run;

typedef struct {
    Run *run;
    unsigned thread;
    UnitFunction *function;
    Program program;
} Job;

OptUnit *opt_unit_new(Pool *pool) {
    OptUnit *unit = pool_alloc(pool, sizeof *unit);
    unit->arena = arena_new(pool);
    return unit;
}

void opt_unit_add(OptUnit *unit, const Func *func) {
    unit->pending.count = 0;
    unit_scan_function(unit, func, &unit->pending);
    Mentions mentions = {arena_copy(&unit->arena, unit->pending.items, unit->pending.count * sizeof(Mention)),
                         unit->pending.count, unit->pending.count};
    VEC_PUSH(&unit->arena, &unit->functions, (UnitFunction){.flat = ir_keep(&unit->arena, func), .mentions = mentions});
    unit->instruction_count += func->insts.count;
}

void opt_unit_add_outsider(OptUnit *unit, const Func *func) {
    unit_scan_function(unit, func, &unit->outside_mentions);
}

// ---- Between callers and callees

static void make_known(Run *run, UnitFunction *function) {
    pthread_mutex_lock(&run->lock);
    atomic_store_explicit(&function->is_known, true, memory_order_release);
    pthread_mutex_unlock(&run->lock);
    pthread_cond_broadcast(&run->became_known);
}

static const Callee *find_callee(void *context, Ref address) {
    const Job *job = context;
    Run *run = job->run;
    UnitFunction *callee = ref_kind(address) == REF_SYMBOL ? unit_function(run->unit, ref_symbol(address).index) : NULL;
    if (!callee || callee->rank >= job->function->rank || !callee->callee.traits->is_final)
        return NULL;
    if (!atomic_load_explicit(&callee->is_known, memory_order_acquire)) {
        pthread_mutex_lock(&run->lock);
        while (!callee->is_known)
            pthread_cond_wait(&run->became_known, &run->lock);
        pthread_mutex_unlock(&run->lock);
    }
    return &callee->callee;
}

static bool calls_in_unit(const OptUnit *unit, const UnitFunction *function) {
    VEC_EACH(mention, &function->mentions)
        if (unit_function(unit, mention->symbol))
            return true;
    return false;
}

static void call_stand_ins(const OptUnit *unit, Graph *graph) {
    VEC_EACH(node, &graph->nodes) {
        if (node->op != IR_CALL || ref_kind(node->args[0]) != REF_SYMBOL)
            continue;
        const UnitFunction *callee = unit_function(unit, ref_symbol(node->args[0]).index);
        if (callee && callee->callee.traits->stand_in.bits)
            node->args[0] = callee->callee.traits->stand_in;
    }
}

// ---- One function

static void finish(const Job *job, Graph *graph) {
    Worker *worker = job->run->workers[job->thread];
    const BackEnd *back_end = job->run->back_end;
    opt_answer_queries(graph, &job->program, worker->scratch);
    // Early, before passes merge statements that differ in them; and again, since unrolling may make constants.
    bool is_unsettled = UNLIKELY(graph->header.has_queries) && opt_settle_immediates(graph).offset;
    opt_finish(graph, &job->program, worker->scratch);
    if (is_unsettled)
        job->function->unsettled = opt_settle_immediates(graph);
    unit_scan_graph(job->run->unit, job->function, graph, &worker->kept);
    job->function->is_finished = true;
    if (!job->function->unsettled.offset)
        job->function->plan =
            back_end->plan(back_end->context, graph, &job->program.options, &worker->kept, worker->scratch);
}

// Most constant arguments show once the slots are promoted, so one clean-up serves the function and its callees.
static void clean_up_and_inline(Job *job, const Caller *caller, Arena scratch) {
    Graph *graph = caller->graph;
    bool has_callees = calls_in_unit(job->run->unit, job->function);
    if (has_callees) {
        opt_run(PASS_PROMOTE, graph, caller->program, scratch);
        opt_inline_calls(caller, 0, scratch);
    }
    opt_clean_up(graph, caller->program, scratch);
    for (unsigned round = 1; has_callees && round < MOST_ROUNDS && opt_inline_calls(caller, round, scratch); round++)
        opt_clean_up(graph, caller->program, scratch);
    if (opt_run(PASS_ANSWER_KNOWN, graph, caller->program, scratch))
        opt_clean_up(graph, caller->program, scratch);
    bool may_recur = caller->self->traits->is_final && caller->self->call_count && has_callees;
    if (may_recur && opt_run(PASS_TAIL_RECURSION, graph, caller->program, scratch))
        opt_clean_up(graph, caller->program, scratch);
    if (may_recur && opt_inline_recursion(caller, scratch))
        opt_clean_up(graph, caller->program, scratch);
    if (has_callees)
        call_stand_ins(job->run->unit, graph);
}

static void reserve(Arena *arena, size_t size) {
    arena->cursor = arena_alloc(arena, size);
}

static void make_room(Worker *worker, size_t instructions) {
    if (instructions <= MAX(worker->room, INSTRUCTIONS_FOR_ROOM))
        return;
    worker->room = MAX(instructions, 2 * worker->room);
    reserve(&worker->graphs, GRAPH_ROOM * worker->room);
    reserve(&worker->scratch, SCRATCH_ROOM * worker->room);
}

static void prepare(void *context) {
    Job *job = context;
    Worker *worker = job->run->workers[job->thread];
    UnitFunction *function = job->function;
    make_room(worker, function->flat->insts.count);
    Arena arena = worker->graphs, scratch = worker->scratch;
    Graph *graph = graph_read(&arena, function->flat, scratch);
    unit_use_common_arguments(function, graph);
    graph_verify(graph, "reading", scratch);
    Caller caller = {graph, &function->callee, &job->program, find_callee, job};
    clean_up_and_inline(job, &caller, scratch);
    if (function->callee.traits->is_final) {
        if (function->callee.call_count && !function->callee.traits->stand_in.bits)
            function->callee.hints = opt_infer_hints(graph, caller.program, scratch);
        inline_weigh_callee(&caller, &worker->kept, scratch);
    }
    make_known(job->run, function);
    if (function->callee.graph && function->callee.traits->is_internal)
        unit_scan_graph(job->run->unit, function, graph, &worker->kept);
    else
        finish(job, graph);
}

// No one reads the copy any more, so it can change where it is.
static void finish_kept(void *context) {
    Job *job = context;
    Worker *worker = job->run->workers[job->thread];
    Arena arena = worker->graphs;
    Graph *graph = job->function->callee.graph;
    graph->arena = &arena;
    graph_find_order(graph, worker->scratch);
    finish(job, graph);
}

// ---- Threads

static void set_up_worker(void *context) {
    Worker *worker = context;
    Pool *pool = worker->kept.pool;
    worker->graphs = arena_new(pool);
    worker->scratch = arena_new(pool);
    worker->kept = arena_new(pool);
    worker->is_ready = true;
}

static void run_job(Run *run, UnitFunction *function, unsigned thread, void (*work)(void *context)) {
    Worker *worker = run->workers[thread];
    Job job = {run, thread, function, *run->program};
    if (function->callee.traits->is_cold && job.program.options.level > OPT_SIZE)
        job.program.options.level = OPT_SIZE;
    if ((worker->is_ready || diag_guard(&worker->diags, set_up_worker, worker)) &&
        diag_guard(&worker->diags, work, &job))
        return;
    diags_move(&function->diags, &worker->diags);
    make_known(run, function);
}

static void prepare_one(void *context, size_t index, unsigned thread) {
    Run *run = context;
    run_job(run, run->unit->order.items[index], thread, prepare);
}

static void finish_one(void *context, size_t index, unsigned thread) {
    Run *run = context;
    if (!run->unit->order.items[index]->is_finished)
        run_job(run, run->unit->order.items[index], thread, finish_kept);
}

// Passes only report what is fatal.
static void run_all(Run *run, ThreadBudget *threads, void (*work)(void *context, size_t index, unsigned thread)) {
    OptUnit *unit = run->unit;
    Diags *diags = unit->arena.pool->diags;
    parallel_for(threads, unit->order.count, work, run);
    VEC_EACH(function, &unit->functions)
        if (function->diags.first || function->diags.out_of_memory)
            diags_move(diags, &function->diags);
    if (diags->error_count || diags->out_of_memory)
        diag_abandon(diags);
    unit_find_needed(unit);
}

static void make_workers(Run *run, unsigned count) {
    Pool *pool = run->unit->arena.pool;
    for (unsigned i = 0; i < count; i++) {
        Worker *worker = run->workers[i] = pool_alloc(pool, sizeof *worker);
        worker->diags = diags_new(pool->diags->levels);
        worker->kept.pool = pool_branch(pool, &worker->diags);
    }
}

void opt_unit_run(OptUnit *unit, const Program *program, SymbolFacts *facts, const SymbolTraits *traits,
                  const BackEnd *back_end, ThreadBudget *threads) {
    unit->traits = traits;
    unit->symbol_count = program->symbol_count;
    unit->by_symbol = ARENA_ARRAY(&unit->arena, UnitFunction *, unit->symbol_count);
    VEC_EACH(function, &unit->functions) {
        unit->by_symbol[function->flat->header.symbol.index] = function;
        function->callee.traits = &traits[function->flat->header.symbol.index];
    }
    unit_find_variable_facts(unit, facts);
    unit_find_needed(unit);
    unit_rank_functions(unit);

    Run run = {unit, program, back_end, .lock = PTHREAD_MUTEX_INITIALIZER, .became_known = PTHREAD_COND_INITIALIZER};
    threads = unit->instruction_count >= INSTRUCTIONS_FOR_THREADS ? threads : NULL;
    make_workers(&run, threads ? MAX_WORKERS : 1);
    run_all(&run, threads, prepare_one);
    run_all(&run, threads, finish_one);
    VEC_EACH(function, &unit->functions) {
        if (!function->is_needed)
            continue;
        VEC_EACH(call, &function->watched_calls)
            back_end->report_call(back_end->context, call->callee, call->loc);
        if (function->unsettled.offset)
            diag_error(unit->arena.pool->diags, function->unsettled,
                       "an operand here must be a constant, but is none even after inlining");
        else
            back_end->generate(back_end->context, function->plan);
    }
}
