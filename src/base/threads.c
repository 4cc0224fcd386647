#include "base/threads.h"

#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STACK_SIZE = 8 << 20 };

// Under `make -jN`, each thread beside the first needs a token: a byte that is read from the jobserver's pipe,
// and written back afterwards (GNU make's manual, "POSIX Jobserver Interaction").
struct ThreadBudget {
    pthread_mutex_t lock;
    unsigned limit, taken;
    bool measured; // `limit` and `jobserver` are final
    int jobserver; // -1: none
    char tokens[MAX_WORKERS];
};

ThreadBudget *thread_budget_new(unsigned limit) {
    ThreadBudget *budget = malloc(sizeof *budget);
    if (budget)
        *budget = (ThreadBudget){.lock = PTHREAD_MUTEX_INITIALIZER, .limit = limit, .jobserver = -1};
    return budget;
}

void thread_budget_free(ThreadBudget *budget) {
    if (!budget)
        return;
    while (budget->taken) // make must get its tokens back even from work that was abandoned
        thread_budget_give(budget);
    if (budget->jobserver >= 0)
        close(budget->jobserver);
    free(budget);
}

void thread_budget_limit(ThreadBudget *budget, unsigned limit) {
    if (!budget || !limit)
        return;
    if (budget->jobserver >= 0)
        close(budget->jobserver);
    *budget = (ThreadBudget){.lock = PTHREAD_MUTEX_INITIALIZER, .limit = limit, .jobserver = -1};
}

static unsigned count_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : MAX_WORKERS;
}

// "fifo:PATH" or "READER,WRITER", up to a space. Only the last one in MAKEFLAGS counts.
static const char *find_jobserver_address(void) {
    static const char option[] = "--jobserver-auth=";
    const char *address = NULL;
    for (const char *rest = getenv("MAKEFLAGS"); rest && (rest = strstr(rest, option));)
        address = rest += sizeof option - 1;
    return address;
}

static bool are_ends_of_one_pipe(int reader, int writer) {
    struct stat one, other;
    return fstat(reader, &one) == 0 && fstat(writer, &other) == 0 && S_ISFIFO(one.st_mode) &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// An inherited pipe is opened anew, since making its descriptor non-blocking would affect make too.
static int open_jobserver(const char *address) {
    char path[PATH_MAX];
    if (str_starts_with(str_from(address), STR("fifo:"))) {
        address += strlen("fifo:");
        snprintf(path, sizeof path, "%.*s", (int)strcspn(address, " "), address);
    } else {
        char *comma;
        int reader = (int)strtol(address, &comma, 10);
        if (*comma != ',' || !are_ends_of_one_pipe(reader, (int)strtol(comma + 1, NULL, 10)))
            return -1;
        snprintf(path, sizeof path, "/proc/self/fd/%d", reader);
    }
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0 || are_ends_of_one_pipe(descriptor, descriptor))
        return descriptor;
    close(descriptor);
    return -1;
}

static void measure(ThreadBudget *budget) {
    unsigned wanted = budget->limit ? budget->limit : count_processors();
    budget->limit = MIN(wanted, MAX_WORKERS);
    budget->measured = true;
    const char *address = budget->limit > 1 ? find_jobserver_address() : NULL;
    // make hides the pipe from most recipes. It is running jobs in parallel all the same, so we add none.
    if (address && (budget->jobserver = open_jobserver(address)) < 0)
        budget->limit = 1;
}

bool thread_budget_take(ThreadBudget *budget) {
    if (!budget)
        return false;
    pthread_mutex_lock(&budget->lock);
    if (!budget->measured)
        measure(budget);
    bool granted = budget->taken + 1 < budget->limit &&
                   (budget->jobserver < 0 || read(budget->jobserver, &budget->tokens[budget->taken], 1) == 1);
    budget->taken += granted;
    pthread_mutex_unlock(&budget->lock);
    return granted;
}

void thread_budget_give(ThreadBudget *budget) {
    pthread_mutex_lock(&budget->lock);
    assert(budget->taken);
    budget->taken--;
    if (budget->jobserver >= 0 && write(budget->jobserver, &budget->tokens[budget->taken], 1) != 1)
        budget->limit = 1; // take no more tokens that could be lost
    pthread_mutex_unlock(&budget->lock);
}

typedef struct {
    void *(*work)(void *context);
    void *context;
    locale_t locale;
} Start;

static void *start_thread(void *context) {
    Start start = *(Start *)context;
    free(context);
    uselocale(start.locale);
    return start.work(start.context);
}

// All but those that a thread's own actions raise.
static sigset_t outside_signals(void) {
    static const int own[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGPIPE, SIGXFSZ, SIGPROF};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        sigdelset(&signals, own[i]);
    return signals;
}

bool thread_start(pthread_t *thread, void *(*work)(void *context), void *context) {
    Start *start = malloc(sizeof *start);
    if (!start)
        return false;
    *start = (Start){work, context, uselocale(NULL)};
    sigset_t blocked = outside_signals();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_attr_setsigmask_np(&attributes, &blocked) == 0 &&
                   pthread_create(thread, &attributes, start_thread, start) == 0;
    pthread_attr_destroy(&attributes);
    if (!started)
        free(start);
    return started;
}

typedef struct {
    ThreadBudget *budget;
    void (*work)(void *context, size_t index, unsigned worker);
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
} Loop;

static void run_share(Loop *loop, unsigned worker) {
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->work(loop->context, index, worker);
}

static void *run_helper(void *context) {
    Loop *loop = context;
    run_share(loop, atomic_fetch_add(&loop->next_worker, 1));
    thread_budget_give(loop->budget); // at once: work that is still running may have a use for it
    return NULL;
}

void parallel_for(ThreadBudget *budget, size_t count, void (*work)(void *context, size_t index, unsigned worker),
                  void *context) {
    Loop loop = {budget, work, context, count, .next_worker = 1};
    pthread_t helpers[MAX_WORKERS - 1];
    size_t started = 0;
    while (started < COUNT_OF(helpers) && started + 1 < count && atomic_load(&loop.next_index) + 1 < count &&
           thread_budget_take(budget)) {
        if (!thread_start(&helpers[started], run_helper, &loop)) {
            thread_budget_give(budget);
            break;
        }
        started++;
    }
    run_share(&loop, 0);
    while (started)
        pthread_join(helpers[--started], NULL);
}
