// Names, values and results that nothing uses. gcc 12 warns on the same lines.
// run: cc -fsyntax-only -Wall -Wextra
#include <assert.h>
#include <stdarg.h>
#include <stdatomic.h>

static int lonely;                  // warning: the static variable 'lonely' is unused
static const int constant = 1;      // warning: [-Wunused-const-variable]
static void idle(void) {}           // warning: the static function 'idle' is unused
static void promised(void);         // warning: never defined
static inline void may_be_idle(void) {}
__attribute__((constructor)) static void starts(void) {}
static void target(void) {}
void other_name(void) __attribute__((alias("target")));
static int referred;
static int reference __attribute__((weakref("referred")));
void old_style(x) int x __attribute__((unused)); {}
typedef int __attribute__((unused)) Spare;
void release(int *);
int call(int);
int must_use(void) __attribute__((warn_unused_result));
[[nodiscard]] int keep(void);

int names(int ignored,                  // warning: the parameter 'ignored' is unused
          int overwritten,              // warning: [-Wunused-but-set-parameter]
          [[maybe_unused]] int excused, int cast) {
    int plain = 1;         // warning: the variable 'plain' is unused
    int written[2];        // warning: 'written' is set, but never used
    struct { int a; } pair; // warning: 'pair' is set, but never used
    typedef int Idle;      // warning: the typedef 'Idle' is unused
    int measured, counted = 0, chained, *pointer = 0;
    int cleaned __attribute__((cleanup(release)));
    Spare spare;
    overwritten = 1;
    written[0] = 1;
    pair.a = 1;
    pointer[0] = 1;
    counted++;
    (void)cast;
    for (int i = 0;;) // warning: 'i' is unused
        break;
never: // warning: the label 'never' is unused
spare: __attribute__((unused));
    return sizeof measured + ({ chained = 1; });
}

void values(int x, int *p, volatile int *port, atomic_int *count, va_list list) {
    x == 1;          // warning: has no effect // help: did you mean '='?
    call;            // warning: has no effect // help: add '()'
    *p++;            // warning: computed, but not used
    x = (1, call(x)); // warning: has no effect
    must_use();       // warning: the result of 'must_use' is ignored
    (void)must_use(); // warning: [-Wunused-result]
    keep();           // warning: 'nodiscard'
    (void)keep();
    *port;
    x ? call(1) : 0;
    ({ call(1); 0; });
    assert(x);
    atomic_fetch_add(count, 1);
    __sync_add_and_fetch(p, 1);
    va_arg(list, int);
}

// Those that are given at the end of a function, or of the unit, obey the pragmas at their own places.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-variable"
static void hidden(void) {
    int quiet;
#pragma GCC diagnostic pop
    int loud; // warning: 'loud' is unused
}
