#include "cli/save_temps.h"

#include "base/path.h"
#include "cli/compile_jobs.h"

// As gcc names them: after the output, and when that is a program, after the source too.
static const char *temporary_stem(Arena *arena, const Command *command, const Input *input) {
    const char *source = path_with_suffix(arena, basename(input->text), ""), *output = command->output;
    if (output && command->saved_temporaries == TEMPORARIES_HERE)
        output = basename(output);
    if (command->goal != GOAL_PROGRAM)
        return output && strcmp(output, "-") != 0 ? path_with_suffix(arena, output, "") : source;
    if (output && strcmp(basename(output), source) == 0)
        return output;
    return arena_format(arena, "%s-%s", output ? output : "a", source);
}

static bool save_stage(Arena *arena, const Command *command, Input input, Goal goal, const char *suffix) {
    Command stage = *command;
    stage.goal = goal;
    stage.output = arena_concat(arena, temporary_stem(arena, command, &input), suffix);
    stage.inputs.items = &input;
    stage.inputs.count = 1;
    stage.rule = (RuleOptions){0};
    stage.c.on_include = NULL;
    protect_inputs(arena->pool->diags, command, stage.output);

    Diags *diags = arena->pool->diags;
    const WarningLevels *levels = diags->levels;
    WarningLevels *silence = ARENA_NEW(arena, WarningLevels);
    silence->silent = true;
    diags->levels = silence;
    bool is_saved = compile_sources(arena, &stage);
    diags->levels = levels;
    return is_saved;
}

bool save_temporaries(Arena *arena, const Command *command) {
    VEC_EACH(input, &command->inputs) {
        // Standard input can be read only once.
        if ((input->kind != INPUT_C && input->kind != INPUT_PREPROCESSED) || strcmp(input->text, "-") == 0)
            continue;
        Goal goal = command->goal;
        if ((goal < GOAL_PREPROCESSED && input->kind == INPUT_C &&
             !save_stage(arena, command, *input, GOAL_PREPROCESSED, ".i")) ||
            (goal < GOAL_ASSEMBLY && !save_stage(arena, command, *input, GOAL_ASSEMBLY, ".s")) ||
            (goal < GOAL_OBJECT && !save_stage(arena, command, *input, GOAL_OBJECT, ".o")))
            return false;
    }
    return true;
}
