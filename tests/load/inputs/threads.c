// Thread-local data in a program, in a library, and in the libraries that it opens while a thread is running.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#ifdef LIBRARY
__thread int shared = 5;
static __thread _Alignas(32) long own[4] = {100};
static __thread long zero;

long step(void) {
    return (long)own % 32 + own[0]++ + zero++ + 1000 * shared++;
}
#else
extern __thread int shared;
long step(void);
__thread _Alignas(ALIGNMENT) char big[SIZE] = {9};
static long (*opened)(void);
static pthread_barrier_t barrier;

static void *use(void *name) {
    long first = opened(), second = opened(), third = step();
    printf("%s: %ld %ld %ld %d %d %d %ld\n", (char *)name, first, second, third, shared, big[0]++, big[SIZE - 1]++,
           (long)big % ALIGNMENT);
    return NULL;
}

static void *wait_and_use(void *unused) {
    for (;;) {
        pthread_barrier_wait(&barrier);
        use("old thread");
        pthread_barrier_wait(&barrier);
    }
}

int main(int argc, char **argv) {
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, wait_and_use, NULL);
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_LAZY | RTLD_DEEPBIND);
        opened = dlsym(library, "step");
        use("main");
        printf("by name: %d\n", *(int *)dlsym(library, "shared"));
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        for (int j = 0; j < 3; j++) {
            pthread_create(&thread, NULL, use, "new thread");
            pthread_join(thread, NULL);
        }
        dlclose(library);
    }
}
#endif
