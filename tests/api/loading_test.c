// What linked code can reach, and how it starts and ends.
#include <execinfo.h>
#include <stdint.h>
#include <unistd.h>

#include "api/host.h"

static char events[20];

static void note(char event) {
    events[strlen(events)] = event;
}

static int triple(int x) {
    return 3 * x;
}

static void test_symbols_of_the_host(void) {
    static int in_program = 100;
    int on_stack = 20, *on_heap = malloc(sizeof *on_heap);
    *on_heap = 3;
    Lathe *lathe = compiled(
        "-fno-pic", SOURCE(
                        extern int in_program, on_stack, on_heap, absent __attribute__((weak)); extern char **environ;
                        int triple(int); int *pointers[] = {&on_stack + 1, &absent}; void *functions[] = {triple};
                        static int own; __attribute__((visibility("hidden"))) int hidden; int f(int x) {
                            on_stack++;
                            return triple(x) + in_program + on_stack + on_heap + own + !!environ;
                        }));
    require(lathe, lathe_add_data(lathe, "in_program", &in_program) && lathe_add_data(lathe, "on_stack", &on_stack) &&
                       lathe_add_data(lathe, "on_heap", on_heap));
    require_refusal(lathe, lathe_link(lathe), "undefined reference to 'triple'");
    require_refusal(lathe, lathe_link(lathe), "help: if it is the host's, pass it to lathe_add_function");
    assert(!lathe_function(lathe, "f"));
    require(lathe, lathe_add_function(lathe, "triple", (LatheFunction)triple) && lathe_link(lathe));
    assert(call(lathe, "f", 1000) == 3125 && on_stack == 21);
    int **pointers = lathe_data(lathe, "pointers");
    assert(pointers[0] == &on_stack + 1 && !pointers[1] && *(void **)lathe_data(lathe, "functions") == (void *)triple);
    assert(!lathe_data(lathe, "own") && !lathe_data(lathe, "hidden") && !lathe_data(lathe, "triple"));
    lathe_free(lathe);
    free(on_heap);
}

static void test_precedence(void) {
    assert(evaluate("-fno-builtin", "int abs(int x) { return 42; } int f(int x) { return abs(x); }", 1) == 42);
    Lathe *lathe = compiled("-fno-builtin", "int abs(int); int f(int x) { return abs(x); }");
    require(lathe, lathe_add_function(lathe, "abs", (LatheFunction)triple) && lathe_link(lathe));
    assert(call(lathe, "f", -2) == -6);
    lathe_free(lathe);

    lathe = compiled("", "int twin = 1;");
    require(lathe, lathe_compile(lathe, "second.c", "int twin = 2;"));
    require_refusal(lathe, lathe_link(lathe), "second.c");
    lathe_free(lathe);
}

static void test_run_time_support(void) {
    assert(evaluate("", "int f(int x) { __int128 wide = (__int128)x << 100; return wide / (wide >> 3); }", 5) == 8);
    assert(evaluate("", "int f(int x) { _Complex double z = x + 1.0i; return __real__(z * z); }", 3) == 8);
    assert(evaluate("", "int f(int x) { _Float128 q = x; return q / 4 * 10; }", 2) == 5);
    assert(evaluate("", "int f(int x) { _BitInt(300) n = x; n <<= 200; return n * 7 / n; }", 9) == 7);
    assert(evaluate("", "int f(int x) { __builtin_cpu_init(); return x + !!__builtin_cpu_supports(\"sse2\"); }", 1) ==
           2);
    assert(evaluate("-lm", "#include <math.h>\nint f(int x) { return lround(cbrt(x)); }", 27) == 3);
    assert(evaluate("",
                    SOURCE(
                        static int one(int x) { return x + 1; } static void *choose(void) { return one; } int g(int)
                            __attribute__((ifunc("choose")));
                        int f(int x) { return g(x); }),
                    1) == 2);
    assert(evaluate("", "_Alignas(1 << 20) char a[1 << 28]; int f(int x) { return ++a[x] + (long)a % (1 << 20); }",
                    1 << 27) == 1);
}

static void test_start_and_end(void) {
    Lathe *lathe = compiled("", SOURCE(
                                    void note(char); int atexit(void (*)(void)); static void leave(void) { note('x'); }
                                    __attribute__((constructor)) static void second(void) {
                                        note('b');
                                        atexit(leave);
                                    } __attribute__((constructor(200))) static void first(void) { note('a'); }
                                    __attribute__((destructor(200))) static void last(void) { note('z'); }
                                    __attribute__((destructor)) static void earlier(void) { note('y'); }));
    require(lathe, lathe_add_function(lathe, "note", (LatheFunction)note) && lathe_link(lathe));
    assert(strcmp(events, "ab") == 0);
    lathe_free(lathe);
    assert(strcmp(events, "abxyz") == 0);
}

static void check_permissions(const void *address, const char *expected) {
    FILE *maps = fopen("/proc/self/maps", "r");
    bool is_found = false;
    for (char line[1000], *rest; fgets(line, sizeof line, maps);) {
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, &rest, 16);
        assert(strncmp(rest, " rwx", 4) != 0);
        is_found |= start <= (uintptr_t)address && (uintptr_t)address < end && strncmp(rest + 1, expected, 3) == 0;
    }
    fclose(maps);
    assert(is_found);
}

static void test_protection(void) {
    Lathe *lathe = linked("", "int variable; int *const constant = &variable; void f(void) {}");
    check_permissions(lathe_data(lathe, "f"), "r-x");
    check_permissions(lathe_data(lathe, "constant"), "r--");
    check_permissions(lathe_data(lathe, "variable"), "rw-");
    lathe_free(lathe);

    const char *const refused[][3] = {
        {"", "asm(\".section both, \\\"awx\\\"; ret\");", "a section that is both writable and executable"},
        {"", "void *kept; void f(int x) { int g(void) { return x; } kept = g; }", "a stack that is both"},
        {"", "extern __thread int errno; int f(void) { return errno; }", "thread-local variable that is not its own"},
        {"", "__thread int n __attribute__((tls_model(\"initial-exec\"))); int f(void) { return n; }", "tls_model"},
        {"-Wl,-Ttext=0x10000", "int n;", "cannot choose its layout"},
        {"-Wl,-M", "int n;", "a report"},
        {"-lnowhere", "int n;", "cannot find -lnowhere"},
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        lathe = compiled(refused[i][0], refused[i][1]);
        require_refusal(lathe, lathe_link(lathe), refused[i][2]);
        lathe_free(lathe);
    }
}

static int count_frames(int unused) {
    void *frames[100];
    return backtrace(frames, 100) + unused;
}

static void test_unwinding(void) {
    Lathe *lathe = compiled("", "int count(int); int f(int x) { return x ? f(x - 1) : count(0); }");
    require(lathe, lathe_add_function(lathe, "count", (LatheFunction)count_frames) && lathe_link(lathe));
    assert(call(lathe, "f", 5) == call(lathe, "f", 0) + 5 && call(lathe, "f", 0) > count_frames(0));
    lathe_free(lathe);
}

static void *count_in_own_variables(void *lathe) {
    for (int i = 1; i <= 1000; i++)
        assert(call(lathe, "f", 0) == 40 + 2 * i);
    assert(*(int *)lathe_data(lathe, "counter") == 1040);
    return NULL;
}

static void test_thread_local_data(void) {
    static const char source[] = SOURCE(
        static int forty = 40; __thread int counter = 40, *pointer = &forty; static __thread _Alignas(256) int zero;
        int f(int x) { return ++counter + ++zero + *pointer - 40 + (long)&zero % 256 + x; });
    for (int level = 0; level < 2; level++) {
        Lathe *lathe = linked(level ? "-O2" : "", source);
        count_in_own_variables(lathe);
        run_on_threads(4, 1 << 20, count_in_own_variables, lathe);
        lathe_free(lathe);
    }
}

int main(void) {
    test_symbols_of_the_host();
    test_precedence();
    test_run_time_support();
    test_start_and_end();
    test_protection();
    test_unwinding();
    test_thread_local_data();
}
