// base/threads.h: helper threads, as many as the machine and GNU make's jobserver allow.
#pragma once

#include <pthread.h>

#include "base/core.h"

// The right to run threads beside the caller's. Shared by everything that one command does; thread-safe.
// Wherever one is taken, NULL means that no thread may start.
typedef struct ThreadBudget ThreadBudget;

// `limit` counts the caller's thread; 0 means one for each processor that the process may use.
// It costs no system call until a thread is asked for.
ThreadBudget *thread_budget_new(unsigned limit);
void thread_budget_free(ThreadBudget *budget);
// Changes the limit, unless `limit` is 0. No thread may be out.
void thread_budget_limit(ThreadBudget *budget, unsigned limit);
// Never waits. Each `true` is paid back with thread_budget_give.
bool thread_budget_take(ThreadBudget *budget);
void thread_budget_give(ThreadBudget *budget);

// Starts a thread with a stack as large as the main thread's usually is. False if the system refuses.
// It has the caller's locale, and leaves signals to other threads: both matter inside a library's host.
bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context);

// Calls work(context, index, worker) once for each index below `count`, on the caller's thread and on as many
// others as the budget gives. `worker` is below MAX_WORKERS, is 0 for the caller, and tells the threads apart.
// `work` must return: it may not abandon the caller's diagnostics.
enum { MAX_WORKERS = 64 };
void parallel_for(ThreadBudget *budget, size_t count, void (*work)(void *context, size_t index, unsigned worker),
                  void *context);
