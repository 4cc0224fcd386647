#include "link/errands.h"

#include <sched.h>

#include "link/workers.h"

enum {
    MOST_RUNNERS = 4,          // one thread resolves about as fast as two or three parse
    YIELDS_BEFORE_SLEEP = 500, // an errand takes microseconds, which is less than waking a thread does
};

enum { ERRAND_NEW, ERRAND_POSTED, ERRAND_RUNNING, ERRAND_DONE, ERRAND_FAILED };

struct ErrandQueue {
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    Errand *first, *last;   // all that were ever posted
    _Atomic(Errand *) next; // the first that nobody has looked at
    atomic_bool is_closed;
    atomic_uint runners_numbered;
    unsigned runner_count;
    pthread_t runners[MOST_RUNNERS];
};

static bool claim(Errand *errand) {
    uint8_t state = errand->state;
    return state <= ERRAND_POSTED && atomic_compare_exchange_strong(&errand->state, &state, ERRAND_RUNNING);
}

static void run_task(Linker *linker, Worker *worker, size_t index, void *context) {
    (void)index;
    const Errand *errand = context;
    errand->task(linker, worker, errand->subject);
}

// False if there was none.
static bool run_next(Linker *linker, unsigned worker) {
    ErrandQueue *queue = linker->errands;
    if (!queue->next)
        return false;
    pthread_mutex_lock(&queue->lock);
    Errand *errand = queue->next;
    if (errand)
        queue->next = errand->next;
    pthread_mutex_unlock(&queue->lock);
    if (errand && claim(errand)) {
        bool is_done = link_run_apart(linker, worker, run_task, 0, errand, &errand->reports);
        errand->state = is_done ? ERRAND_DONE : ERRAND_FAILED;
    }
    return errand;
}

static void wait_for_news(ErrandQueue *queue) {
    for (unsigned i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (queue->next || queue->is_closed)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&queue->lock);
    while (!queue->next && !queue->is_closed)
        pthread_cond_wait(&queue->has_news, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

static void *run_errands(void *context) {
    Linker *linker = context;
    ErrandQueue *queue = linker->errands;
    unsigned worker = ++queue->runners_numbered;
    while (!queue->is_closed)
        if (!run_next(linker, worker))
            wait_for_news(queue);
    return NULL;
}

static void start_runners(Linker *linker) {
    link_prepare_workers(linker);
    ErrandQueue *queue = pool_alloc(linker->pool, sizeof *queue);
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->has_news, NULL);
    linker->errands = queue;
    for (; queue->runner_count < MOST_RUNNERS && thread_budget_take(linker->options->threads); queue->runner_count++) {
        if (!thread_start(&queue->runners[queue->runner_count], run_errands, linker)) {
            thread_budget_give(linker->options->threads);
            return;
        }
    }
}

static bool has_runners(Linker *linker) {
    if (!linker->errands && link_is_large(linker))
        start_runners(linker);
    return linker->errands && linker->errands->runner_count;
}

void errands_post(Linker *linker, Errand *errand) {
    if (errand->state != ERRAND_NEW || !has_runners(linker))
        return;
    errand->state = ERRAND_POSTED;
    ErrandQueue *queue = linker->errands;
    pthread_mutex_lock(&queue->lock);
    *(queue->last ? &queue->last->next : &queue->first) = errand;
    queue->last = errand;
    if (!queue->next)
        queue->next = errand;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_signal(&queue->has_news);
}

void errands_await(Linker *linker, Errand *errand) {
    if (claim(errand)) {
        errand->task(linker, &linker->own_worker, errand->subject);
        errand->state = ERRAND_DONE;
        return;
    }
    while (errand->state == ERRAND_RUNNING)
        if (!run_next(linker, 0))
            sched_yield();
    diags_move(linker->diags, &errand->reports);
    if (errand->state == ERRAND_FAILED)
        diag_abandon(linker->diags);
}

void errands_stop(Linker *linker) {
    ErrandQueue *queue = linker->errands;
    if (!queue)
        return;
    pthread_mutex_lock(&queue->lock);
    queue->is_closed = true;
    pthread_mutex_unlock(&queue->lock);
    pthread_cond_broadcast(&queue->has_news);
    while (queue->runner_count) {
        pthread_join(queue->runners[--queue->runner_count], NULL);
        thread_budget_give(linker->options->threads);
    }
}

void errands_release(Linker *linker) {
    errands_stop(linker);
    for (Errand *errand = linker->errands ? linker->errands->first : NULL; errand; errand = errand->next)
        diags_clear(&errand->reports);
}
