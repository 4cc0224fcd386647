// `lathe ld`: the linker by itself, as gcc, clang and rustc run it.
#include "cli/ld.h"

#include <stdlib.h>

#include "cli/report.h"

bool ld_take_words(Arena *arena, const char *const *words, size_t count, LinkOptions *options) {
    LdRequest request = ld_parse_options(arena, words, count, options);
    bool is_said = !request.answer.length || output_save(arena->pool->diags, "-", false, &request.answer, 1);
    return is_said && request.links;
}

typedef struct {
    int argc;
    char **argv;
    Pool pool; // never released: the end of the process is quicker at it
    LinkOptions options;
} Invocation;

static void run(void *context) {
    Invocation *invocation = context;
    LinkOptions *options = &invocation->options;
    Arena arena = arena_new(&invocation->pool);
    if (!ld_take_words(&arena, (const char *const *)invocation->argv + 1, (size_t)invocation->argc - 1, options))
        return;
    options->threads = thread_budget_new((unsigned)MIN(options->thread_limit, MAX_WORKERS));
    link_program(&invocation->pool, options);
}

int ld_main(int argc, char **argv) {
    Command command = {.tool_name = "lathe-ld", .warnings = warning_default_levels()};
    Diags diags = diags_new(&command.warnings);
    Invocation invocation = {argc, argv, pool_new(&diags), {0}};
    diag_guard(&diags, run, &invocation);
    thread_budget_free(invocation.options.threads);
    if (invocation.options.colour)
        command.colour = invocation.options.colour == LINK_YES ? COLOUR_ALWAYS : COLOUR_NEVER;
    return report_diagnostics(&command, &diags, stderr) ? EXIT_SUCCESS : EXIT_FAILURE;
}
