// Missing returns, uninitialized variables and cases that fall through. gcc 12 warns on the same lines.
// run: cc -fsyntax-only -Wall -Wextra
#include <assert.h>
#include <stdlib.h>

int call(int);
void fill(int *);
_Noreturn void stop(void);
struct handlers {
    void (*fail)(void) __attribute__((noreturn));
};

int half(int x) { if (x) return 1; } // warning: 'half' can reach its end without returning a value
int breaks(int x) { for (;;) if (call(x)) break; } // warning: [-Wreturn-type]
int misses(int x) { switch (x) { case 0: return 1; } } // warning: [-Wreturn-type]
int jumps(int x) { if (x) goto out; return 1; out: call(x); } // warning: [-Wreturn-type]
static inline int used(int x) { if (x) return 1; } // warning: 'used' can reach its end
static inline int never_compiled(int x) { if (x) return 1; }
int stops(int x) { if (x) return used(x); stop(); }
int exits(int x) { x ? abort() : exit(1); }
int asserts(int x) { if (x) return 1; assert(!"reached"); }
int fails(struct handlers *h) { do h->fail(); while (0); }
int loops(int x) { while (1) if (call(x)) return 1; }
int covers(int x) { switch (x) { case 0: return 1; default: return 2; } }
int dead_jump(int x) { if (0) goto out; return x; out:; }
int main(void) {}

int uninitialized(int x) {
    int never, filled, later, chosen, itself = itself;
    struct { int a; } record;
    call(never);    // warning: 'never' is read before anything has given it a value [-Wuninitialized]
    call(record.a); // warning: 'record' is read
    fill(&filled);
    (void)later;
    for (int i = 0; i < x; i++) {
        if (i)
            call(later);
        later = i;
    }
    __asm__("" : "=r"(chosen));
    int unset;
    if (x)
        call(unset); // warning: [-Wmaybe-uninitialized]
    return filled + chosen + itself;
}

int cases(int x) {
    switch (x) {
    case 0:
    case 1: call(1); // warning: to the next case
    case 2: call(2);
        /* FALLTHROUGH */
    case 3: call(3); // fall through
    case 4: call(4); __attribute__((fallthrough));
    case 5: call(5); [[fallthrough]];
    case 6: stop();
    case 7: if (call(7)) break; // warning: to the next case
        /* some other remark */
    case 8: if (call(8)) return 1; else break;
    case 9: call(9);
    default: break;
    }
    return 0;
}
