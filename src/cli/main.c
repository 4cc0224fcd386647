// One program holds every tool. It is picked by the name of the link that was run (`lathe-cc`, `gcc`), or else by
// the first word (`lathe cc`).
#include <stdio.h>
#include <stdlib.h>

#include "cli/as.h"
#include "cli/cc.h"
#include "cli/huge_pages.h"
#include "cli/ld.h"
#include "cli/load.h"
#include "cli/object_tool.h"
#include "driver/version.h"
#include "tools/tools.h"

typedef struct {
    const char *name;
    int (*main)(int argc, char **argv);
    const char *summary; // NULL: another name for a tool above
} Tool;

#define AS_MAIN(id, name, summary)                       \
    static int id##_main(int argc, char **argv) {        \
        return object_tool_main(&id##_tool, argc, argv); \
    }
OBJECT_TOOLS(AS_MAIN)

#define AS_ROW(id, name, summary) {name, id##_main, summary},
static const Tool tools[] = {
    {"cc", cc_main, "compile and link C, with gcc's options"},
    {"gcc", cc_main, NULL},
    {"cpp", cpp_main, "preprocess C"},
    {"as", as_main, "assemble, with GNU as's options"},
    {"ld", ld_main, "link, with GNU ld's options"},
    {"run", run_main, "build C files in memory and run them: lathe run FILE.c... [-- ARGUMENTS]"},
    {"load", load_main, "run a program with Lathe's own loader: lathe load PROGRAM [ARGUMENTS]"},
    OBJECT_TOOLS(AS_ROW)};

static const Tool *find_tool(Str name) {
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (str_equal(name, str_from(tools[i].name)))
            return &tools[i];
    return NULL;
}

// Any part between dashes or dots may name the tool: `lathe-cc`, `x86_64-linux-gnu-gcc-12`, `ld.lathe`.
// The last one counts, as `gcc-ar` is an archiver.
static const Tool *find_tool_in_program_name(const char *path) {
    const Tool *tool = NULL;
    for (const char *part = basename(path); *part;) {
        size_t length = strcspn(part, "-.");
        const Tool *named = find_tool((Str){part, length});
        tool = named ? named : tool;
        part += length + (part[length] != '\0');
    }
    return tool;
}

static void print_usage(FILE *out) {
    fputs("Usage: lathe TOOL ARGUMENTS\n\n", out);
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (tools[i].summary)
            fprintf(out, "  %-9s %s\n", tools[i].name, tools[i].summary);
    fputs("\n'lathe TOOL --help' lists a tool's options.\n", out);
}

int main(int argc, char **argv) {
    // Diagnostics are written a character at a time, and flushed when they are whole.
    static char error_buffer[BUFSIZ];
    setvbuf(stderr, error_buffer, _IOFBF, sizeof error_buffer);
    keep_program_in_huge_pages();

    const Tool *tool = argc > 0 ? find_tool_in_program_name(argv[0]) : NULL;
    if (tool)
        return tool->main(argc, argv);
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_FAILURE;
    }
    tool = find_tool(str_from(argv[1]));
    if (tool)
        return tool->main(argc - 1, argv + 1);

    if (strcmp(argv[1], "--help") == 0) {
        print_usage(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        puts("Lathe " LATHE_VERSION);
    } else {
        fprintf(stderr, "lathe: error: there is no tool called '%s'\n", argv[1]);
        print_usage(stderr);
        return EXIT_FAILURE;
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
