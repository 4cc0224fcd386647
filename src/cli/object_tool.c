#include "cli/object_tool.h"

#include "cli/report.h"
#include "driver/response_file.h"
#include "driver/version.h"

typedef struct {
    Job job;
    Pool pool; // never released: the end of the process is quicker at it
} Invocation;

static void run(void *context) {
    Invocation *invocation = context;
    Job *job = &invocation->job;
    job->arena = arena_new(&invocation->pool);
    job->out = text_drained_into(&invocation->pool, STDOUT_FILENO);
    StringList words = {0};
    VEC_PUSH(&job->arena, &words, job->argv[0]);
    for (int i = 1; i < job->argc; i++)
        response_file_expand(&job->arena, &words, job->argv[i]);
    job->argc = (int)words.count;
    VEC_PUSH(&job->arena, &words, NULL);
    job->argv = (char **)words.items;
    job->tool->run(job);
}

static void flush(void *text) {
    text_flush(text);
}

int object_tool_main(const ObjectTool *tool, int argc, char **argv) {
    char name[32] = "lathe-";
    Command command = {.tool_name = strncat(name, tool->name, sizeof name - sizeof "lathe-"),
                       .warnings = warning_default_levels()};
    Diags diags = diags_new(&command.warnings);
    Invocation invocation = {
        {tool, .diags = &diags, .threads = thread_budget_new(0), .version = LATHE_VERSION, .argc = argc, .argv = argv},
        pool_new(&diags)};
    // A small file needs a few pages, and clearing a huge one would take longer than the whole job.
    alignas(64) static char first_memory[192 << 10];
    invocation.pool.cursor = first_memory;
    invocation.pool.limit = first_memory + sizeof first_memory;
    Job *job = &invocation.job;
    diag_guard(&diags, run, &invocation);
    diag_guard(&diags, flush, &job->out);
    thread_budget_free(job->threads);
    bool is_clean = report_diagnostics(&command, &diags, stderr);
    return job->status ? job->status : is_clean ? EXIT_SUCCESS : EXIT_FAILURE;
}
