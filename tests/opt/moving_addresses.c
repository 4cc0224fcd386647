// Addresses that are not what they seem: those that integers make, and a thread-local one after a change of thread.
// run: cc -O2 -pthread
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <ucontext.h>

__attribute__((noipa)) static int choose(uintptr_t flag) {
    int a = 1, b = 2;
    *(int *)((uintptr_t)&a + ((uintptr_t)&b - (uintptr_t)&a) * flag) = 7;
    return a * 10 + b;
}

__attribute__((noipa)) static int decompress(uintptr_t base) {
    _Alignas(16) int x = 1;
    volatile uintptr_t compressed = ((uintptr_t)&x - base) >> 4;
    int *pointer = (int *)(base + (compressed << 4));
    x = 2;
    *pointer = 5;
    return x;
}

static _Thread_local int own;
static ucontext_t host, coroutine;

static void run(void) {
    own = 1;
    swapcontext(&coroutine, &host);
    printf("%d\n", own); // expect: 2
}

static void *resume(void *unused) {
    own = 2;
    swapcontext(&host, &coroutine);
    return unused;
}

int main(void) {
    static char stack[1 << 16];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &host;
    makecontext(&coroutine, run, 0);
    swapcontext(&host, &coroutine);
    pthread_t thread;
    pthread_create(&thread, NULL, resume, NULL);
    pthread_join(thread, NULL);
    printf("%d %d\n", choose(0), choose(1)); // expect: 72 17
    printf("%d\n", decompress(0));           // expect: 5
}
