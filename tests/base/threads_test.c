#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/threads.h"

enum { LIMIT = 4, COUNT = 10000 };

static void visit(void *context, size_t index, unsigned worker) {
    assert(worker < LIMIT);
    atomic_fetch_add((atomic_int *)context + index, 1);
}

static unsigned take_all(ThreadBudget *budget) {
    unsigned taken = 0;
    while (thread_budget_take(budget))
        taken++;
    return taken;
}

static void test_each_index_is_visited_once(void) {
    static atomic_int visits[COUNT];
    ThreadBudget *budget = thread_budget_new(LIMIT);
    parallel_for(budget, COUNT, visit, visits);
    parallel_for(NULL, COUNT, visit, visits);
    for (size_t i = 0; i < COUNT; i++)
        assert(visits[i] == 2);
    unsigned left = take_all(budget);
    assert(left == LIMIT - 1);
    thread_budget_free(budget);
}

static unsigned threads_under_make(int reader, int writer) {
    char flags[64];
    snprintf(flags, sizeof flags, "-j3 --jobserver-auth=%d,%d", reader, writer);
    setenv("MAKEFLAGS", flags, true);
    ThreadBudget *budget = thread_budget_new(LIMIT);
    unsigned taken = take_all(budget);
    thread_budget_free(budget);
    return taken;
}

static void test_tokens_come_from_the_jobserver_and_go_back(void) {
    int ends[2];
    bool ready = pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "++", 2) == 2;
    unsigned taken = threads_under_make(ends[0], ends[1]);
    char tokens[LIMIT];
    ssize_t returned = read(ends[0], tokens, sizeof tokens);
    assert(ready && taken == 2 && returned == 2);

    close(ends[0]); // as make does for a recipe that is not marked as recursive
    close(ends[1]);
    taken = threads_under_make(ends[0], ends[1]);
    assert(taken == 0);
}

int main(void) {
    test_each_index_is_visited_once();
    test_tokens_come_from_the_jobserver_and_go_back();
}
