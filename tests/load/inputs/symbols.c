// A program and its library, bound to each other and to libc in every way. It ends by writing to RELRO.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern int table[3];
int interposed(void), indirect(void), report(void *function);
double sum(double a, double b, double c, double d, double e, double f, double g, double h, int i, int j, int k, int l);

#ifdef LIBRARY
int table[3] = {1, 2, 3};
static const char *const words[] = {"a", "b", "c", "d", [70] = "e"};

int interposed(void) {
    return 1;
}

__attribute__((visibility("protected"))) int guarded(void) {
    return 1;
}

static int seven(void) {
    return 7;
}

static void *choose(void) {
    return seven;
}

int indirect(void) __attribute__((ifunc("choose")));
static int inner(void) __attribute__((ifunc("choose")));
extern int absent(void) __attribute__((weak));

int report(void *function) {
    return printf("%d %d %d %d %d %d %s%s\n", table[1], interposed(), guarded(), inner(), function == report, !absent,
                  words[table[0]], words[70]);
}

double sum(double a, double b, double c, double d, double e, double f, double g, double h, int i, int j, int k, int l) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l;
}
#else
int interposed(void) {
    return 2;
}

int guarded(void) {
    return 2;
}

static int allocations;

void *malloc(size_t size) {
    allocations++;
    return ((void *(*)(size_t))dlsym(RTLD_NEXT, "malloc"))(size);
}

int main(int argc, char **argv) {
    table[1] = 20;
    report(report);
    printf("%d %g %g\n", indirect(), sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), floor(sin(argc)));
    int before = allocations;
    free(strdup(argv[0]));
    printf("libc allocated %d\n", allocations - before);
    getopt(3, (char *[]){"", "-x", "value", NULL}, "x:");
    setenv("ADDED", "1", 1);
    printf("%d %s %s\n", optind, optarg, environ[1]);
    stdout = stderr;
    puts("libc follows the copy");
    fflush(NULL);
    static void *const fixed = table;
    *(void *volatile *)&fixed = NULL;
}
#endif
