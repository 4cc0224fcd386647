#include "driver/as_input.h"

void as_configure(Arena *arena, Command *command) {
    AsCommand *assembler = &command->assembler;
    AssemblerOptions *options = &assembler->options;
    VEC_EACH(folder, &command->user_folders)
        VEC_PUSH(arena, &options->include_paths, *folder);
    VEC_EACH(rule, &command->c.debug_prefixes)
        VEC_PUSH(arena, &options->debug_prefixes, *rule);
    options->describe_source = command->c.debug_level;
    options->dwarf_version = command->c.debug_level ? command->c.dwarf_version : 0;
    assembler->hides_warnings = command->warnings.silent;

    as_parse_options(arena, assembler, command->assembler_words);
    if (assembler->inputs.count || assembler->output || assembler->rule_path)
        diag_error(arena->pool->diags, NO_LOC, "-Wa cannot name the assembler's files: give them to cc itself");
    command->c.assembler = *options;
    command->c.assembler.describe_source = false;
}

CResult as_translate(Pool *pool, const Command *command, const COptions *options, const Input *input) {
    Arena arena = arena_new(pool);
    Dependencies *dependencies = ARENA_NEW(&arena, Dependencies);
    AsInput text = {.path = input->text};
    if (input->kind == INPUT_ASSEMBLY_WITH_CPP) {
        Preprocessor *pp = pp_new(pool, options, &c_features, input->text);
        text.contents = pp_text(pp);
        VEC_EACH(dependency, pp_dependencies(pp))
            VEC_PUSH(&arena, dependencies, *dependency);
    } else if (strcmp(input->text, "-") != 0) {
        VEC_PUSH(&arena, dependencies, (Dependency){.path = input->text});
    }
    if (pool->diags->error_count)
        return (CResult){.dependencies = dependencies};
    AsResult result = as_assemble(pool, &command->assembler, &text, 1);
    VEC_EACH(path, &result.included)
        VEC_PUSH(&arena, dependencies, (Dependency){.path = *path});
    return (CResult){.output = result.object, .dependencies = dependencies};
}
