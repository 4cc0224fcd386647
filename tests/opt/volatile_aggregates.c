// A volatile aggregate is read each time that it is copied, and written even if nothing reads it.
// run: cc -O2
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    int ready, value;
} Message;

typedef struct {
    volatile int ready;
    int value;
} Mixed;

static volatile Message message;
static Mixed mixed;
static volatile _Complex double number;
static void *page;
static volatile sig_atomic_t faults;

static void deliver(int signal) {
    message.ready = mixed.ready = 1;
    message.value = signal == SIGALRM;
    number = 3;
}

static void allow(int signal) {
    faults += signal == SIGSEGV;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
}

static void start_timer(void) {
    message.ready = mixed.ready = 0;
    number = 0;
    ualarm(5000, 0);
}

__attribute__((noipa)) static void rewrite(volatile Message *target) {
    *target = *target;
}

int main(void) {
    signal(SIGALRM, deliver);
    signal(SIGSEGV, allow);
    Message seen;
    start_timer();
    do
        seen = message;
    while (!seen.ready);
    printf("%d\n", message.value); // expect: 1

    Mixed part;
    start_timer();
    do
        part = mixed;
    while (!part.ready);

    start_timer();
    while (number == 0)
        continue;

    page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    rewrite(page);
    printf("%d\n", faults); // expect: 1
}
