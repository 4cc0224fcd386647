// `lathe as`: the assembler by itself, as gcc and g++ run it.
#include "cli/as.h"

#include "base/output.h"
#include "cli/compile_jobs.h"
#include "cli/make_rule.h"
#include "cli/report.h"
#include "driver/version.h"

// Build systems look for this shape, and read the version of GNU as from it.
static const char version_line[] = "GNU assembler (compatible; Lathe " LATHE_VERSION ") 2.40\n";
// OpenSSL's scripts choose their syntax and their instruction sets by this one.
static const char verbose_line[] = "GNU assembler version 2.40 (compatible; Lathe " LATHE_VERSION ")\n";

static void print_help(void) {
    fputs("Usage: lathe as [OPTIONS] [FILE...]\n"
          "Assembles x86-64 code, as GNU as does. With no file, it reads standard input.\n\n"
          "  -o FILE                  write the object to FILE, not to a.out\n"
          "  -I FOLDER                search FOLDER for .include and .incbin\n"
          "  --defsym NAME=VALUE      define a symbol\n"
          "  -g, --gdwarf-N           describe the text's own lines, in DWARF N, unless it has .loc directives\n"
          "  -L, --keep-locals        keep .L labels in the symbol table\n"
          "  -msyntax=intel           start in Intel's syntax\n"
          "  -mrelax-relocations=no   do not let the linker rewrite loads through the GOT\n"
          "  --noexecstack            mark the stack as not executable; --execstack marks it as executable\n"
          "  --MD FILE                write a makefile rule to FILE\n"
          "  -W, --no-warn            hide warnings\n"
          "  --fatal-warnings         make warnings errors\n"
          "  -v                       print the version, and go on; --version stops after it\n"
          "  @FILE                    read more options from FILE\n",
          stdout);
}

bool as_answer_queries(const AsCommand *command) {
    if (command->shows_help)
        print_help();
    else if (command->shows_version || command->is_verbose)
        fputs(command->shows_version ? version_line : verbose_line, command->shows_version ? stdout : stderr);
    return !command->shows_help && !command->shows_version;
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
