#include "link/workers.h"

// Starting a thread and giving it memory costs what linking about a megabyte does, and most passes start one.
enum { LARGE_LINK_BYTES = 6 << 20, SYMBOLS_PER_TASK = 16 * SYMBOLS_PER_CHUNK };

struct HelperState {
    Worker worker;
    Pool pool;
    Diags diags;
    bool is_ready;
};

typedef struct {
    Linker *linker;
    LinkTask *task;
    void *context;
    Diags *reports; // of each item
    atomic_bool was_fatal;
} Loop;

typedef struct {
    Linker *linker;
    HelperState *state;
    LinkTask *task;
    size_t index;
    void *context;
} Item;

bool link_is_large(const Linker *linker) {
    return linker->object_bytes >= LARGE_LINK_BYTES;
}

char *worker_buffer(Worker *worker, size_t size) {
    if (size >= worker->buffer_size) {
        worker->buffer_size = MAX(size + 1, 2 * worker->buffer_size);
        worker->buffer = pool_alloc(worker->arena.pool, worker->buffer_size);
    }
    return worker->buffer;
}

static void run_item(void *context) {
    Item *item = context;
    HelperState *state = item->state;
    if (!state->is_ready) {
        state->worker.arena = arena_new(&state->pool);
        state->is_ready = true;
    }
    state->worker.complaints = 0;
    item->task(item->linker, &state->worker, item->index, item->context);
}

bool link_run_apart(Linker *linker, unsigned worker, LinkTask *task, size_t index, void *context, Diags *reports) {
    HelperState *state = linker->workers[worker];
    bool is_done = diag_guard(&state->diags, run_item, &(Item){linker, state, task, index, context});
    diags_move(reports, &state->diags);
    return is_done;
}

static void run_guarded_item(void *context, size_t index, unsigned worker) {
    Loop *loop = context;
    if (!link_run_apart(loop->linker, worker, loop->task, index, loop->context, &loop->reports[index]))
        loop->was_fatal = true;
}

void link_prepare_workers(Linker *linker) {
    for (unsigned i = 0; i < MAX_WORKERS && !linker->workers[i]; i++) {
        HelperState *state = linker->workers[i] = pool_alloc(linker->pool, sizeof *state);
        state->diags = diags_new(linker->diags->levels);
        state->pool = pool_new(&state->diags);
        state->worker.diags = &state->diags;
    }
}

void link_for_each(Linker *linker, size_t count, LinkTask *task, void *context) {
    if (!link_is_large(linker) || count < 2) {
        for (size_t i = 0; i < count; i++) {
            linker->own_worker.complaints = 0;
            task(linker, &linker->own_worker, i, context);
        }
        return;
    }
    link_prepare_workers(linker);
    Arena scratch = linker->arena;
    Loop loop = {linker, task, context, ARENA_ARRAY(&scratch, Diags, count), false};
    parallel_for(linker->options->threads, count, run_guarded_item, &loop);
    for (size_t i = 0; i < count; i++)
        diags_move(linker->diags, &loop.reports[i]);
    if (loop.was_fatal)
        diag_abandon(linker->diags);
}

static void run_object_task(Linker *linker, Worker *worker, size_t index, void *context) {
    (*(ObjectTask **)context)(linker, worker, linker->objects.items[index]);
}

void link_for_each_object(Linker *linker, ObjectTask *task) {
    link_for_each(linker, linker->objects.count, run_object_task, (void *)&task);
}

static void run_symbol_task(Linker *linker, Worker *worker, size_t index, void *context) {
    (void)worker;
    SymbolTask *task = *(SymbolTask **)context;
    size_t end = MIN((index + 1) * SYMBOLS_PER_TASK, linker->symbols.count);
    for (size_t id = MAX(index * SYMBOLS_PER_TASK, 1); id < end; id++)
        task(linker, link_symbol(linker, (uint32_t)id));
}

void link_for_each_symbol(Linker *linker, SymbolTask *task) {
    link_for_each(linker, linker->symbols.count / SYMBOLS_PER_TASK + 1, run_symbol_task, (void *)&task);
}

void link_release_workers(Linker *linker) {
    for (unsigned i = 0; i < MAX_WORKERS && linker->workers[i]; i++)
        pool_release(&linker->workers[i]->pool);
}
