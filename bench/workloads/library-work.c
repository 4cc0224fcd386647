// library-work COUNT FILE: so many times, makes a context, compiles the text of FILE, links it, calls f and frees it.
// It is built once for liblathe and once, with -DLIBTCC, for libtcc.
#include <stdio.h>
#include <stdlib.h>

typedef int Function(int);

#ifdef LIBTCC
#include <libtcc.h>

static int cycle(const char *source, int argument) {
    TCCState *state = tcc_new();
    tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
    if (tcc_compile_string(state, source) < 0 || tcc_relocate(state, TCC_RELOCATE_AUTO) < 0)
        exit(EXIT_FAILURE);
    int result = ((Function *)tcc_get_symbol(state, "f"))(argument);
    tcc_delete(state);
    return result;
}
#else
#include <lathe.h>

static int cycle(const char *source, int argument) {
    Lathe *lathe = lathe_new();
    if (!lathe_compile(lathe, NULL, source) || !lathe_link(lathe))
        exit(EXIT_FAILURE);
    int result = ((Function *)lathe_function(lathe, "f"))(argument);
    lathe_free(lathe);
    return result;
}
#endif

int main(int argc, char **argv) {
    static char source[1 << 20];
    FILE *file = argc == 3 ? fopen(argv[2], "r") : NULL;
    if (!file || !fread(source, 1, sizeof source - 1, file))
        return EXIT_FAILURE;
    long sum = 0;
    for (int i = (int)strtol(argv[1], NULL, 10); i > 0; i--)
        sum += cycle(source, i);
    printf("%ld\n", sum);
}
