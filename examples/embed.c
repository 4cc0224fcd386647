// Compiles a formula from the command line, and tabulates it.
//
//     cc embed.c $(pkg-config --cflags --libs lathe) -o embed && ./embed 'scale * sqrt(x)'
#include <lathe.h>
#include <stdio.h>
#include <stdlib.h>

static const char source[] = "#include <math.h>\n"
                             "extern const double scale;\n"
                             "void report(double x, double y);\n"
                             "void tabulate(int count) {\n"
                             "    for (double x = 1; x <= count; x++)\n"
                             "        report(x, FORMULA);\n"
                             "}\n";

static const double scale = 10;

static void report(double x, double y) {
    printf("%g -> %.2f\n", x, y);
}

int main(int argc, char **argv) {
    char formula[1000];
    snprintf(formula, sizeof formula, "FORMULA=%s", argc > 1 ? argv[1] : "scale * sqrt(x)");
    const char *definition[] = {"-D", formula};

    Lathe *lathe = lathe_new();
    bool is_ready = lathe_add_options(lathe, "-O2 -Wall -lm") && lathe_add_option_words(lathe, definition, 2) &&
                    lathe_add_data(lathe, "scale", &scale) &&
                    lathe_add_function(lathe, "report", (LatheFunction)report) &&
                    lathe_compile(lathe, "table.c", source) && lathe_link(lathe);
    fputs(lathe_messages(lathe), stderr);
    if (is_ready) {
        void (*tabulate)(int) = (void (*)(int))lathe_function(lathe, "tabulate");
        tabulate(3);
    }
    lathe_free(lathe);
    return is_ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
