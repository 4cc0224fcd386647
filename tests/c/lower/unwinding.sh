# Under -fexceptions, cleanups run on a C++ exception, on pthread_exit and on cancellation.
cat >middle.c <<'END'
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static void say(const char **text) { printf("%s ", *text); }
#define SCOPED(name) __attribute__((cleanup(say))) const char *name = #name

void pass_through(void (*action)(void)) {
    SCOPED(outer);
    { SCOPED(ended); }
    for (int n = 1;; n++) {
        char variable[n];
        SCOPED(inner);
        if (n == 2)
            printf("%d %d %d %d %d %d %d", 1, 2, 3, 4, 5, 6, (action(), 7));
    }
}
static void leave(void) { pthread_exit(0); }
static void wait_for_end(void) { pthread_cancel(pthread_self()); pause(); }
static void *work(void *action) { return pass_through(action), NULL; }
void run_threads(void) {
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, 0, work, i ? wait_for_end : leave);
        pthread_join(thread, 0);
        puts("joined");
    }
}
END
cat >main.cc <<'END'
#include <cstdio>
extern "C" void pass_through(void (*)()), run_threads();
int main() {
    try { pass_through([] { throw 5; }); } catch (int value) { std::printf("%d\n", value); }
    run_threads();
}
END
g++ -c main.cc || exit 1
"$CC" -fexceptions -c middle.c && g++ main.o middle.o -o gnu && ./gnu >expected || exit 1
cat expected
# expect: ended inner inner outer 5
# expect: ended inner inner outer joined
# expect: ended inner inner outer joined
for options in '-fPIC -fcf-protection -ffunction-sections -Wl,--gc-sections' -static; do
    # shellcheck disable=SC2086 # a list of words
    "$CC" -fexceptions $options middle.c main.o -lstdc++ -o ours && ./ours | cmp - expected || exit 1
done
