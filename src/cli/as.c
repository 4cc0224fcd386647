// `lathe as`: the assembler by itself, as gcc and g++ run it.
#include "cli/as.h"

#include "base/file.h"
#include "base/output.h"
#include "cli/compile_jobs.h"
#include "cli/make_rule.h"
#include "cli/report.h"
#include "cli/version.h"

// Build systems look for this shape, and read the version of GNU as from it.
static const char version_line[] = "GNU assembler (compatible; Lathe " LATHE_VERSION ") 2.40\n";
// OpenSSL's scripts choose their syntax and their instruction sets by this one.
static const char verbose_line[] = "GNU assembler version 2.40 (compatible; Lathe " LATHE_VERSION ")\n";

bool as_answer_queries(const AsCommand *command) {
    if (command->shows_help)
        as_print_help();
    else if (command->shows_version || command->is_verbose)
        fputs(command->shows_version ? version_line : verbose_line, command->shows_version ? stdout : stderr);
    return !command->shows_help && !command->shows_version;
}

static Str read_input(Arena *arena, const char *path) {
    File file;
    int error =
        strcmp(path, "-") == 0 ? file_read_descriptor(arena, STDIN_FILENO, &file) : file_read(arena, path, &file);
    if (error)
        diag_fatal(arena->pool->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    return file.contents;
}

static void state_stack(Object *object, StackChoice stack) {
    object_leave_stack_unstated(object);
    if (stack == STACK_AS_IN_TEXT)
        return;
    SectionId note = object_section(object, STR(".note.GNU-stack"), SHT_PROGBITS, 0);
    object_add_section_flags(object, note, stack == STACK_EXECUTABLE ? SHF_EXECINSTR : 0);
}

AsResult as_assemble(Pool *pool, const AsCommand *command, const AsInput *inputs, size_t input_count) {
    Diags *diags = pool->diags;
    Arena arena = arena_new(pool);
    diags->sources = diags->sources ? diags->sources : source_map_new(pool);
    const WarningLevels *outer_levels = diags->levels;
    WarningLevels *levels = ARENA_NEW(&arena, WarningLevels);
    levels->severity[WARN_UNNAMED] = command->hides_warnings       ? SEVERITY_IGNORED
                                     : command->has_fatal_warnings ? SEVERITY_ERROR
                                                                   : SEVERITY_WARNING;
    diags->levels = levels;

    // Every object from GNU as has these three, and scripts that copy or measure sections count on it.
    Object *object = object_new(pool);
    object_section(object, STR(".text"), SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
    object_section(object, STR(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    object_section(object, STR(".bss"), SHT_NOBITS, SHF_ALLOC | SHF_WRITE);

    Assembler *as = assembler_new(pool, object, &command->options);
    for (const AsInput *input = inputs; input < inputs + input_count; input++)
        assembler_add_file(as, input->contents.data ? input->contents : read_input(&arena, input->path),
                           strcmp(input->path, "-") == 0 ? "<stdin>" : input->path);
    assembler_finish(as);
    diags->levels = outer_levels;
    AsResult result = {.included = assembler_files_read(as)};
    state_stack(object, command->stack);
    if (!diags->error_count)
        result.object = object_write_elf(object, assembler_source_name(as));
    return result;
}

typedef struct {
    StringList words;
    Pool pool; // never released: the end of the process is quicker at it
} Invocation;

static void write_outputs(Arena *arena, const AsCommand *command, AsResult result) {
    Diags *diags = arena->pool->diags;
    Command sources = {0};
    Dependencies dependencies = {0};
    const StringList *lists[] = {&command->inputs, &result.included};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VEC_EACH(path, lists[i]) {
            VEC_PUSH(arena, &sources.inputs, (Input){.text = *path});
            VEC_PUSH(arena, &dependencies, (Dependency){.path = *path});
        }
    }
    protect_inputs(diags, &sources, command->output);
    protect_inputs(diags, &sources, command->rule_path);
    if (output_save(diags, command->output, false, &result.object, 1) && command->rule_path) {
        Str rule = make_rule(arena, &sources.rule, command->output, &dependencies);
        output_save(diags, command->rule_path, false, &rule, 1);
    }
}

static void run(void *context) {
    Invocation *invocation = context;
    Arena arena = arena_new(&invocation->pool);
    AsCommand command = {.output = "a.out"};
    as_parse_options(&arena, &command, invocation->words);
    if (!as_answer_queries(&command) || invocation->pool.diags->error_count)
        return;

    if (!command.inputs.count)
        VEC_PUSH(&arena, &command.inputs, "-");
    VEC(AsInput) inputs = {0};
    VEC_EACH(path, &command.inputs)
        VEC_PUSH(&arena, &inputs, (AsInput){.path = *path});
    AsResult result = as_assemble(&invocation->pool, &command, inputs.items, inputs.count);
    if (!invocation->pool.diags->error_count)
        write_outputs(&arena, &command, result);
}

int as_main(int argc, char **argv) {
    Command command = {.tool_name = "lathe-as", .warnings = warning_default_levels()};
    Diags diags = diags_new(&command.warnings);
    Invocation invocation = {{.items = (const char **)argv + 1, .count = (uint32_t)argc - 1}, pool_new(&diags)};
    diag_guard(&diags, run, &invocation);
    return report_diagnostics(&command, &diags, stderr) ? EXIT_SUCCESS : EXIT_FAILURE;
}
