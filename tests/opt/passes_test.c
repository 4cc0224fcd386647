// Runs the files NAME.ir beside this one. Each names its passes in a `// passes:` line, and what they make of its
// functions must print as its `// expect:` lines. Given a file, this prints what they make of it.
#include "opt/passes.h"

#include <glob.h>

#include "base/file.h"
#include "codegen/harness.h"
#include "ir/text.h"

typedef struct {
    Workshop shop;
    const char *path;
    Bytes printed, expected;
} Job;

// What follows `mark` in each line that has it.
static Bytes marked_lines(Arena *arena, Str text, Str mark) {
    Bytes lines = {0};
    while (text.length) {
        Str line = str_take_until(&text, '\n');
        if (!str_starts_with(line, mark))
            continue;
        bytes_append(arena, &lines, line.data + mark.length, line.length - mark.length);
        VEC_PUSH(arena, &lines, '\n');
    }
    return lines;
}

static Pass pass_named(Str name) {
    Pass pass = 0;
    while (!str_equal(name, str_from(opt_pass_name(pass)))) {
        pass++;
        assert(pass < PASS_COUNT);
    }
    return pass;
}

static void run_passes(void *context) {
    Job *job = context;
    Workshop *shop = &job->shop;
    Arena graphs = arena_new(&shop->pool), scratch = arena_new(&shop->pool);
    File file;
    assert(!file_read(&shop->arena, job->path, &file));
    job->expected = marked_lines(&shop->arena, file.contents, STR("// expect: "));
    Bytes names = marked_lines(&shop->arena, file.contents, STR("// passes: "));
    Program program = {.options.level = OPT_SPEED};
    Func *func = ir_func_new(&shop->pool);
    for (Str text = file.contents; ir_parse(func, shop->object, scratch, &text);) {
        func->header.is_optimized = true;
        Graph *graph = graph_read(&graphs, func, scratch);
        for (Str left = {names.items, names.count - 1}; left.length;)
            opt_run(pass_named(str_take_until(&left, ' ')), graph, &program, scratch);
        graph_write(graph, func, scratch);
        ir_print(func, shop->object, &shop->arena, &job->printed);
    }
}

static bool passes(const char *path, bool always_prints) {
    Job job = {.path = path};
    open_workshop(&job.shop);
    work_in(&job.shop, run_passes, &job);
    bool is_right = job.printed.count && str_equal(bytes_text(&job.printed), bytes_text(&job.expected));
    if (!is_right && !always_prints)
        printf("%s gave:\n", path);
    if (!is_right || always_prints)
        printf("%.*s", STR_ARGS(bytes_text(&job.printed)));
    close_workshop(&job.shop);
    return is_right;
}

int main(int argc, char **argv) {
    if (argc > 1)
        return !passes(argv[1], true);
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*.ir", getenv("HERE"));
    glob_t found;
    assert(glob(pattern, 0, NULL, &found) == 0);
    bool all_pass = true;
    for (size_t i = 0; i < found.gl_pathc; i++)
        all_pass &= passes(found.gl_pathv[i], false);
    globfree(&found);
    return !all_pass;
}
