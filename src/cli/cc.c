// The driver: from a command line to objects, a program, or a running process, all in this process.
#include "cli/cc.h"

#include <sys/mman.h>

#include "cli/as.h"
#include "cli/compile_jobs.h"
#include "cli/link_step.h"
#include "cli/queries.h"
#include "cli/report.h"
#include "cli/save_temps.h"
#include "driver/as_input.h"
#include "driver/search_paths.h"

typedef struct {
    Command command;
    StringList words;
    Diags diags;
    Pool pool; // never released: the end of the process is quicker at it
    bool failed;
} Driver;

static bool has_input(const Command *command, bool (*test)(const Input *input)) {
    VEC_EACH(input, &command->inputs)
        if (test(input))
            return true;
    return false;
}

static bool is_linked(const Input *input) {
    return input->kind != INPUT_HEADER;
}

// Prints what has been recorded so far. False once anything has failed.
static bool all_is_well(Driver *driver) {
    driver->failed |= !report_diagnostics(&driver->command, &driver->diags, stderr);
    return !driver->failed;
}

// The program takes the place of this process, so signals, the terminal and the exit status are all its own.
static void execute(Arena *arena, Command *command, Str image) {
    StringList arguments = {0};
    VEC_EACH(input, &command->inputs)
        if (!arguments.count && input->kind != INPUT_LINKER_WORD)
            VEC_PUSH(arena, &arguments, input->text);
    if (!arguments.count)
        VEC_PUSH(arena, &arguments, "a.out");
    VEC_EACH(argument, &command->program_arguments)
        VEC_PUSH(arena, &arguments, *argument);
    VEC_PUSH(arena, &arguments, NULL);

    int descriptor = memfd_create("lathe-run", MFD_CLOEXEC);
    ssize_t written = descriptor;
    for (size_t done = 0; written >= 0 && done < image.length; done += (size_t)written)
        written = write(descriptor, image.data + done, image.length - done);
    if (written >= 0)
        fexecve(descriptor, (char **)arguments.items, environ);
    diag_fatal(arena->pool->diags, NO_LOC, "cannot run the program: %m");
}

static void build(Driver *driver, Arena *arena) {
    Command *command = &driver->command;
    bool links = command->goal == GOAL_PROGRAM && has_input(command, is_linked);
    protect_inputs(&driver->diags, command,
                   links && command->tool == TOOL_CC ? program_path(command) : command->output);
    protect_inputs(&driver->diags, command, command->rule.path);
    command->c.threads = thread_budget_new(0);
    if (links) // the headers and the link both ask for it
        command->own_folder = find_own_folder(arena, command);

    if (has_input(command, input_is_source)) {
        find_include_folders(arena, command);
        if (command->verbose)
            describe_include_folders(&command->c);
        command->c.on_include = command->traces_includes ? describe_include : NULL;
        if (!command->only_describes)
            driver->failed =
                (command->saved_temporaries && !save_temporaries(arena, command)) || !compile_sources(arena, command);
    }
    if (driver->failed || !links)
        return;
    command->warnings = warning_default_levels(); // -w and -Werror are not the linker's
    Str image = link_inputs(arena, command);
    if (all_is_well(driver) && command->tool == TOOL_RUN && image.length)
        execute(arena, command, image);
}

static void drive(void *context) {
    Driver *driver = context;
    Command *command = &driver->command;
    Arena arena = arena_new(&driver->pool);
    command_parse(&arena, command, driver->words);
    as_configure(&arena, command);
    as_answer_queries(&command->assembler);
    if (!all_is_well(driver))
        return;
    if (command->verbose || command->only_describes)
        describe_compiler();

    if (command->query)
        query_answer(&arena, command);
    else if (command->inputs.count)
        build(driver, &arena);
    else if (!command->verbose && !command->only_describes)
        diag_error(&driver->diags, NO_LOC, "no input files");
}

static int driver_main(DriverTool tool, const char *name, int argc, char **argv) {
    Driver driver = {
        .command = {.tool = tool, .tool_name = name, .warnings = warning_default_levels()},
        .words = {.items = (const char **)argv + 1, .count = (uint32_t)argc - 1},
    };
    driver.diags = diags_new(&driver.command.warnings);
    driver.pool = pool_new(&driver.diags);
    diag_guard(&driver.diags, drive, &driver);
    thread_budget_free(driver.command.c.threads);
    return all_is_well(&driver) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cc_main(int argc, char **argv) {
    return driver_main(TOOL_CC, "lathe-cc", argc, argv);
}

int cpp_main(int argc, char **argv) {
    return driver_main(TOOL_CPP, "lathe-cpp", argc, argv);
}

int run_main(int argc, char **argv) {
    return driver_main(TOOL_RUN, "lathe-run", argc, argv);
}
