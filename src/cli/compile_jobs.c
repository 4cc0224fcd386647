#include "cli/compile_jobs.h"

#include <sys/stat.h>

#include "base/map.h"
#include "base/path.h"
#include "c/compile.h"
#include "cli/make_rule.h"
#include "cli/report.h"
#include "driver/as_input.h"

// Headers are quick to read, so none is precompiled. Build systems still look for the file.
static const char precompiled_header[] = "Lathe reads the header itself.\n";

typedef struct {
    Input *input;
    const char *output;    // NULL: this job writes none
    const char *rule_path; // likewise
    char *messages;        // from malloc; they wait here until those of earlier jobs are out
    bool done, failed;
} Job;

// What one thread works in.
typedef struct {
    Diags diags;
    Pool scratch; // emptied for each job
    Pool objects; // lasts until the link
} Workspace;

typedef struct {
    const Command *command;
    VEC(Job) jobs;
    Workspace *workspaces;
    pthread_mutex_t printing;
    uint32_t printed; // how many jobs' messages are out
} Batch;

// ---- An output never overwrites an input

static bool is_same_file(const struct stat *status, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == status->st_dev && other.st_ino == status->st_ino;
}

static bool is_regular_file(const char *path, struct stat *status) {
    return path && strcmp(path, "-") != 0 && stat(path, status) == 0 && S_ISREG(status->st_mode);
}

static void protect(Diags *diags, const char *input, const char *output, const struct stat *output_status) {
    if (is_same_file(output_status, input))
        diag_fatal(diags, NO_LOC, "input file '%s' is the same as output file '%s'", input, output);
}

void protect_inputs(Diags *diags, const Command *command, const char *output) {
    struct stat status;
    if (!is_regular_file(output, &status))
        return;
    VEC_EACH(input, &command->inputs)
        if (input->kind != INPUT_LINKER_WORD)
            protect(diags, input->text, output, &status);
}

// Asking about each header would slow every rebuild, so only those with the output's suffix are compared.
static void protect_dependencies(Diags *diags, const Dependencies *dependencies, const char *output) {
    struct stat status;
    if (!is_regular_file(output, &status))
        return;
    const char *suffix = path_suffix(output);
    VEC_EACH(dependency, dependencies)
        if (strcmp(path_suffix(dependency->path), suffix) == 0)
            protect(diags, dependency->path, output, &status);
}

// ---- The names of outputs

static const char *output_path(Arena *arena, const Command *command, const Input *input) {
    const char *named = command->output;
    if (command->goal == GOAL_CHECK || command->goal == GOAL_MAKE_RULE)
        return NULL;
    if (command->goal == GOAL_IR_TEXT || command->goal == GOAL_PREPROCESSED ||
        (command->goal == GOAL_ASSEMBLY && input->kind == INPUT_ASSEMBLY_WITH_CPP))
        return named ? named : "-";
    if (input->kind == INPUT_HEADER) {
        bool names_program = command->goal == GOAL_PROGRAM && command->inputs.count > 1;
        return named && !names_program ? named : arena_concat(arena, input->text, ".gch");
    }
    if (command->goal == GOAL_PROGRAM)
        return NULL;
    return named ? named : path_with_suffix(arena, basename(input->text), command->goal == GOAL_ASSEMBLY ? ".s" : ".o");
}

static const char *rule_path(Arena *arena, const Command *command, const Input *input) {
    if (!command->rule.wanted || command->rule.path)
        return command->rule.path;
    if (command->goal == GOAL_MAKE_RULE)
        return command->output ? command->output : "-";
    if (command->output)
        return path_with_suffix(arena, command->output, ".d");
    const char *name = path_with_suffix(arena, basename(input->text), ".d");
    return command->goal == GOAL_PROGRAM ? arena_concat(arena, "a-", name) : name; // after a.out, as gcc does
}

static const char *rule_target(Arena *arena, const Command *command, const Input *input) {
    if (command->output && command->goal < GOAL_PREPROCESSED && !command->rule.ignores_output)
        return command->output;
    return strcmp(input->text, "-") == 0 ? "-" : path_with_suffix(arena, basename(input->text), ".o");
}

// ---- One job

typedef struct {
    const Command *command;
    Job *job;
    Pool *pool;
    Output text; // of -E, while `writes_text`
    bool writes_text;
} Work;

static const Dependencies *preprocess(Work *work, const COptions *options) {
    Preprocessor *pp = pp_new(work->pool, options, &c_features, work->job->input->text);
    if (work->job->output) {
        work->writes_text = output_open(&work->text, work->pool->diags, work->job->output, false);
        if (!work->writes_text)
            diag_abandon(work->pool->diags);
    }
    pp_write_text(pp, &work->command->text, work->writes_text ? &work->text : NULL);
    return pp_dependencies(pp);
}

static CResult translate(Work *work) {
    const Input *input = work->job->input;
    Goal goal = work->command->goal;
    COptions *options = pool_alloc(work->pool, sizeof *options);
    *options = work->command->c;
    options->preprocessed |= input->kind == INPUT_PREPROCESSED;
    options->dialect.is_assembly = input->kind == INPUT_ASSEMBLY || input->kind == INPUT_ASSEMBLY_WITH_CPP;

    if (options->dialect.is_assembly && (goal < GOAL_ASSEMBLY || goal == GOAL_CHECK))
        return as_translate(work->pool, work->command, options, input);
    if (goal >= GOAL_PREPROCESSED || options->dialect.is_assembly)
        return (CResult){.dependencies = preprocess(work, options)};
    if (goal == GOAL_IR_TEXT)
        return c_compile(work->pool, options, input->text, C_TO_IR_TEXT);
    if (goal != GOAL_CHECK && input->kind != INPUT_HEADER)
        return c_compile(work->pool, options, input->text, goal == GOAL_ASSEMBLY ? C_TO_ASSEMBLY : C_TO_OBJECT);
    CResult result = c_compile(work->pool, options, input->text, C_CHECK_ONLY);
    result.output = str_from(precompiled_header);
    return result;
}

static void write_rule(Work *work, const Dependencies *dependencies) {
    Diags *diags = work->pool->diags;
    Arena arena = arena_new(work->pool);
    protect_dependencies(diags, dependencies, work->job->rule_path);
    Str rule =
        make_rule(&arena, &work->command->rule, rule_target(&arena, work->command, work->job->input), dependencies);
    if (!diags->error_count)
        output_save(diags, work->job->rule_path, false, &rule, 1);
}

static void compile_and_write(void *context) {
    Work *work = context;
    Job *job = work->job;
    Diags *diags = work->pool->diags;
    CResult result = translate(work);
    if (diags->error_count)
        return;
    bool is_linked = work->command->goal == GOAL_PROGRAM && !job->output;
    protect_dependencies(diags, result.dependencies, is_linked ? work->command->output : job->output);
    if (job->rule_path)
        write_rule(work, result.dependencies);
    if (is_linked)
        job->input->object = result.output;
    else if (job->output && !work->writes_text && !diags->error_count)
        output_save(diags, job->output, false, &result.output, 1);
}

static void run_job(const Command *command, Job *job, Pool *pool) {
    Work work = {.command = command, .job = job, .pool = pool};
    diag_guard(pool->diags, compile_and_write, &work);
    if (work.writes_text && pool->diags->error_count)
        output_discard(&work.text);
    else if (work.writes_text)
        output_commit(&work.text);
}

// ---- Several jobs

typedef struct {
    Pool *pool;
    Str *object;
} Keepsake;

static void keep_object(void *context) {
    Keepsake *kept = context;
    kept->object->data = memcpy(pool_alloc(kept->pool, kept->object->length), kept->object->data, kept->object->length);
}

static void collect_messages(const Command *command, Job *job, Diags *diags) {
    if (!diags->first && !diags->error_count)
        return;
    size_t size;
    FILE *stream = open_memstream(&job->messages, &size);
    job->failed = !report_diagnostics(command, diags, stream ? stream : stderr);
    if (stream)
        fclose(stream);
}

static void print_in_order(Batch *batch, Job *finished) {
    pthread_mutex_lock(&batch->printing);
    finished->done = true;
    for (; batch->printed < batch->jobs.count && batch->jobs.items[batch->printed].done; batch->printed++) {
        char *messages = batch->jobs.items[batch->printed].messages;
        if (messages)
            fputs(messages, stderr);
        free(messages);
    }
    fflush(stderr);
    pthread_mutex_unlock(&batch->printing);
}

static void run_job_of_batch(void *context, size_t index, unsigned worker) {
    Batch *batch = context;
    Job *job = &batch->jobs.items[index];
    Workspace *space = &batch->workspaces[worker];
    space->diags = diags_new(&batch->command->warnings);
    space->scratch.diags = space->objects.diags = &space->diags;
    pool_reset(&space->scratch);

    run_job(batch->command, job, &space->scratch);
    if (job->input->object.length)
        diag_guard(&space->diags, keep_object, &(Keepsake){&space->objects, &job->input->object});
    collect_messages(batch->command, job, &space->diags);
    print_in_order(batch, job);
}

// Jobs that write to one place, such as standard output, must take turns for the result to be the same each time.
static bool share_an_output(Arena *arena, const Batch *batch) {
    Map writers = {0};
    VEC_EACH(job, &batch->jobs) {
        const char *paths[] = {job->output, job->rule_path};
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            if (paths[i] && (*map_slot(arena, &writers, str_from(paths[i])))++)
                return true;
    }
    return false;
}

static bool run_batch(Arena *arena, Batch *batch) {
    batch->workspaces = ARENA_ARRAY(arena, Workspace, MAX_WORKERS);
    ThreadBudget *threads =
        batch->command->traces_includes || share_an_output(arena, batch) ? NULL : batch->command->c.threads;
    parallel_for(threads, batch->jobs.count, run_job_of_batch, batch);
    for (size_t i = 0; batch->command->goal == GOAL_PROGRAM && i < MAX_WORKERS; i++)
        pool_release(&batch->workspaces[i].scratch);

    VEC_EACH(job, &batch->jobs)
        if (job->failed)
            return false;
    return true;
}

bool compile_sources(Arena *arena, Command *command) {
    Batch batch = {.command = command, .printing = PTHREAD_MUTEX_INITIALIZER};
    VEC_EACH(input, &command->inputs)
        if (input_is_source(input) &&
            (input->kind != INPUT_ASSEMBLY || command->goal < GOAL_ASSEMBLY || command->goal == GOAL_CHECK))
            VEC_PUSH(arena, &batch.jobs,
                     (Job){.input = input,
                           .output = output_path(arena, command, input),
                           .rule_path = rule_path(arena, command, input)});
    if (batch.jobs.count != 1)
        return run_batch(arena, &batch);

    // A pool's first page takes 0.4 ms to clear, so a lone source shares the driver's, as the linker then does.
    run_job(command, &batch.jobs.items[0], arena->pool);
    return report_diagnostics(command, arena->pool->diags, stderr);
}
