// Many contexts, on several threads, and with too little memory: none may leave anything behind.
#include <dirent.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "api/host.h"

static const char busy_source[] = "#include <stdlib.h>\n#warning noise\n"
                                  "static __thread int calls; static void leave(void) {}\n"
                                  "__attribute__((constructor)) static void enter(void) { atexit(leave); }\n"
                                  "int f(int x) { return x + ++calls + atoi(\"2\") + (int)0.5; }";

typedef struct {
    long mapped, resident; // in pages
    size_t allocated;
    int descriptors;
} Usage;

static Usage measure(void) {
    Usage usage = {0};
    malloc_trim(0);
    char line[100], *rest;
    FILE *file = fopen("/proc/self/statm", "r");
    assert(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    usage.mapped = strtol(line, &rest, 10);
    usage.resident = strtol(rest, &rest, 10);
    usage.resident -= strtol(rest, NULL, 10); // those of files, such as our own code
    DIR *folder = opendir("/proc/self/fd");
    assert(folder);
    while (readdir(folder))
        usage.descriptors++;
    closedir(folder);
    usage.allocated = mallinfo2().uordblks;
    return usage;
}

// The address sanitizer holds on to what is freed, and looks for leaks itself.
static void require_no_growth(Usage before) {
    Usage after = measure();
    assert(after.descriptors == before.descriptors);
#ifndef __SANITIZE_ADDRESS__
    assert(after.mapped <= before.mapped + 64 && after.resident <= before.resident + 64);
    assert(after.allocated <= before.allocated + 16384); // malloc's caches count as used
#endif
}

static void cycle(int count) {
    for (int i = 0; i < count; i++) {
        assert(evaluate("", "int f(int x) { return x + 1; }", i) == i + 1);
        if (i % 50 == 0)
            assert(evaluate(i % 100 ? "-O2 -g" : "-lm", busy_source, i) == i + 3);
        if (i % 50 != 25)
            continue;
        Lathe *lathe = compiled("", "extern int missing; int *p = &missing;");
        assert(!lathe_compile(lathe, NULL, "int f(void) { return y; }\n#include <absent.h>"));
        assert(i % 1000 != 25 || !lathe_link(lathe));
        lathe_free(lathe);
    }
}

static void test_cycles(void) {
    cycle(100);
    Usage before = measure();
    cycle(2000);
    require_no_growth(before);
}

static void *cycle_on_thread(void *unused) {
    cycle(100);
    return unused;
}

static void test_many_at_once(void) {
    static Lathe *all[300];
    for (int i = 0; i < 300; i++)
        all[i] = linked("", "int sum; int f(int x) { return sum += x; }");
    for (int i = 0; i < 300; i++) {
        assert(call(all[i], "f", i) == i);
        lathe_free(all[i]);
    }
}

#ifndef __SANITIZE_ADDRESS__
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static _Thread_local int allocations_left = -1;

static bool may_allocate(void) {
    return allocations_left < 0 || (allocations_left && allocations_left--);
}

void *malloc(size_t size) {
    return may_allocate() ? real_malloc(size) : NULL;
}

void *calloc(size_t nmemb, size_t size) {
    return may_allocate() ? real_calloc(nmemb, size) : NULL;
}

void *realloc(void *ptr, size_t size) {
    return may_allocate() ? real_realloc(ptr, size) : NULL;
}

static bool builds_or_runs_out(const char *source) {
    Lathe *lathe = lathe_new();
    bool is_built = lathe_add_options(lathe, "-DA -DB") && lathe_compile(lathe, NULL, source) && lathe_link(lathe);
    require(lathe, is_built ? call(lathe, "f", 1) == 4 : strstr(lathe_messages(lathe), " memory") != NULL);
    lathe_free(lathe);
    return is_built;
}

static void test_failing_malloc(void) {
    Usage before = measure();
    int failures = 0;
    for (allocations_left = 0; !builds_or_runs_out(busy_source);)
        allocations_left = ++failures;
    allocations_left = -1;
    assert(failures > 5);
    require_no_growth(before);
}

static void test_limited_address_space(void) {
    FILE *file = fopen("large.h", "w");
    assert(file);
    for (int i = 0; i < 10000; i++)
        fprintf(file, "int g%d(int x) { return x * %d; }\n", i, i);
    fclose(file);
    static const char source[] = "#include \"large.h\"\nchar room[4 << 20]; int f(int x) { return g4(x); }";
    assert(builds_or_runs_out(source));

    Usage before = measure();
    struct rlimit usual, limited;
    getrlimit(RLIMIT_AS, &usual);
    int failures = 0;
    for (bool is_built = false; !is_built; failures += !is_built) {
        limited = (struct rlimit){(rlim_t)before.mapped * 4096 + (rlim_t)failures * (2 << 20), usual.rlim_max};
        setrlimit(RLIMIT_AS, &limited);
        is_built = builds_or_runs_out(source);
        setrlimit(RLIMIT_AS, &usual);
    }
    assert(failures > 2);
    require_no_growth(before);
}
#endif

int main(void) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); // or the kernel might fill one in at any time
    mallopt(M_ARENA_MAX, 1);               // or a helper thread's arena would look like growth
    test_cycles();
#ifndef __SANITIZE_ADDRESS__ // it brings its own malloc, and cannot bear a limit
    test_failing_malloc();
    test_limited_address_space();
#endif
    test_many_at_once();
    run_on_threads(8, 256 << 10, cycle_on_thread, NULL);
}
