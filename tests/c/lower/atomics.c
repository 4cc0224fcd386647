// No update is lost between threads, and each has its own thread-local data.
// run: cc -pthread
// run: cc -pthread -fPIC
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { THREADS = 4, TRIPS = 20000 };
static _Atomic long counter;
static _Atomic double real;
static short legacy;
static unsigned mask;
_Thread_local int own = 5;

static void *work(void *result) {
    for (int i = 0; i < TRIPS; i++) {
        counter += 2;
        real += 1;
        __sync_fetch_and_add(&legacy, 1);
        __atomic_fetch_xor(&mask, 1u << i % 7, __ATOMIC_SEQ_CST);
        own++;
    }
    *(int *)result = own;
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    int results[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &results[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%ld %g %d %u %d %d\n", counter, real, legacy, mask, results[2], own); // expect: 160000 80000 14464 0 20005 5
    long expected = 1;
    printf("%d ", atomic_compare_exchange_strong(&counter, &expected, 9));
    printf("%ld\n", expected); // expect: 0 160000
}
