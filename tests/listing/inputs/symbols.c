// Each kind of symbol and section.
#include <stdio.h>

extern int missing __attribute__((weak));
static int absent(void) __attribute__((weakref("nowhere")));
__attribute__((common)) long shared[3];
__attribute__((visibility("hidden"))) short hidden = -2;
__attribute__((visibility("protected"))) char guarded = 'g';
__attribute__((weak, aligned(64))) double overridable = 1.5;
extern double same __attribute__((alias("overridable")));
__attribute__((retain, used)) static const int kept = 9;
static char zeros[100000];
int empty[0];
__thread int initial = 4;
static __thread long blank;
__thread int quick __attribute__((tls_model("initial-exec"))) = 6;

static int chosen(void) { return 11; }
static int (*choose(void))(void) { return chosen; }
int dispatched(void) __attribute__((ifunc("choose")));
int renamed(void) __attribute__((weak, alias("chosen")));
__attribute__((symver("versioned@OLD"))) int old_version(void) { return 13; }
__attribute__((section("own_code"), aligned(32))) int elsewhere(void) { return 12; }
__attribute__((constructor(200))) static void first(void) { zeros[5] = 1; }
__attribute__((destructor)) static void last(void) { puts("last"); }

static int jump(int i) {
    static void *const targets[] = {&&one, &&two};
    goto *targets[i];
one:
    return 1;
two:
    return 2;
}

int main(void) {
    blank += initial + quick;
    printf("%d %d %ld %d %c %g %d %ld\n", !&missing, !absent, shared[1], hidden, guarded, same, zeros[5], blank);
    printf("%d %d %d %d\n", dispatched(), renamed(), elsewhere(), jump(1));
}
