#include <assert.h>
#include <complex.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    _Alignas(32) char text[64];
} Block;

typedef struct {
    long integer;
    double real;
} Mixed;

typedef struct {
    double real;
    long integer;
} Swapped;

int forward(signed char, unsigned short, int, long, long, __int128, unsigned char, signed char, long double, __float128,
            Block);
Swapped swap_halves(void);
long double complex swap_parts(void);
int format(char *, double, const char *, ...);
void format_half(char *, const char *);
int *general_dynamic(void), *initial_exec(void), *local_exec(void);
void allocate_in_loop(long, void (*)(char *));
int count_jumps(void);
int go_to(const void *, int);
extern const char label_one[], label_two[];
char *return_address(void);
long call_back(void (*)(void));
long sibling_distance(void);

_Thread_local int per_thread;

signed char receive(__float128 quad, Block block, long double extended, __int128 wide, int g, int f, long e, long d,
                    int c, int b, int a) {
    assert(quad == 0.1Q && extended == 0.2L && wide == (__int128)-3 * ((__int128)1 << 70));
    assert(strcmp(block.text, "block") == 0);
    assert(a == -1 && b == 65535 && c == -3 && d == 4 && e == 5 && f == 200 && g == -7);
    return -8;
}

Mixed make_mixed(void) {
    return (Mixed){1, 2.5};
}

long double complex make_complex(void) {
    return 1.0L + 2.0L * I;
}

static void *check_thread(void *unused) {
    assert(general_dynamic() == &per_thread && initial_exec() == &per_thread && local_exec() == &per_thread);
    return unused;
}

static void fill(char *memory) {
    assert((uintptr_t)memory % 128 == 0);
    memset(memory, 0xff, 100);
}

static int depth;

static void measure_depth(void) {
    void *frames[32];
    depth = backtrace(frames, 32);
}

int main(void) {
    assert(forward(-1, 65535, -3, 4, 5, (__int128)-3 * ((__int128)1 << 70), 200, -7, 0.2L, 0.1Q, (Block){"block"}) == -8);
    Swapped swapped = swap_halves();
    assert(swapped.integer == 1 && swapped.real == 2.5);
    assert(swap_parts() == 2.0L + 1.0L * I);

    char text[128];
    format(text, 0, "%d %d %d %d %d %Lg %g %g %g %g %g %g %g %g", 1, 2, 3, 4, 5, 6.0L, 1., 2., 3., 4., 5., 6., 7., 8.);
    assert(strcmp(text, "1 2 3 4 5 6 1 2 3 4 5 6 7 8") == 0);
    format_half(text, "%g");
    assert(strcmp(text, "0.5") == 0);

    pthread_t thread;
    check_thread(NULL);
    assert(pthread_create(&thread, NULL, check_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);

    allocate_in_loop(100, fill);
    assert(count_jumps() == 5);
    assert(go_to(label_one, 10) == 11 && go_to(label_two, 10) == 12);
    assert((uintptr_t)return_address() - (uintptr_t)main < 4096);
    assert(sibling_distance() == 0);

    measure_depth();
    int direct = depth;
    assert(call_back(measure_depth) == 7 && depth == direct + 1);
}
