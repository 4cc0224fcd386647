// The options of `cc`, as they apply to code that stays in this process.
#include "api/context.h"
#include "api/own_files.h"
#include "driver/as_input.h"

static const char *find_misfit(const Command *command) {
    const LinkRequest *link = &command->link;
    const AsCommand *assembler = &command->assembler;
    if (command->goal != GOAL_PROGRAM || command->output || command->rule.wanted || command->saved_temporaries)
        return "the library writes no files, so it takes none of -c, -S, -E, -M, -o, -fsyntax-only and -save-temps";
    if (command->query || command->verbose || command->only_describes || command->traces_includes ||
        assembler->shows_help || assembler->shows_version || assembler->is_verbose)
        return "the library prints nothing, so it takes none of -v, -H, --help, --version, -print-* and -dump*";
    if (link->shared || link->is_static || link->static_pie || link->relocatable || link->other_linker)
        return "the library links into this process, so it takes none of -shared, -static, -r and -fuse-ld";
    return NULL;
}

void job_parse_options(Job *job, StringList more) {
    Diags *diags = &job->space->diags;
    Command *command = &job->command;
    StringList words = {0};
    for (const Item *word = job->lathe->words.first; word; word = word->next)
        VEC_PUSH(&job->arena, &words, word->name);
    VEC_EACH(word, &more)
        VEC_PUSH(&job->arena, &words, *word);

    *command = (Command){.tool = TOOL_CC, .own_folder = CARRIED_FOLDER, .warnings = job->space->levels};
    command_parse(&job->arena, command, words);
    as_configure(&job->arena, command);
    const char *misfit = find_misfit(command);
    if (misfit)
        diag_error(diags, NO_LOC, "%s", misfit);
    if (diags->error_count)
        diag_abandon(diags);
    if (!more.count) // what there is to say about the earlier words has been said
        diags_clear(diags);
    job->space->levels = command->warnings;

    // The host's variables may lie anywhere, and nothing can take the place of the code's own definitions.
    command->c.code_model = CODE_PIC;
    command->c.pic_level = 2;
    command->c.no_interposition = true;
    command->c.carried_file = own_file;
    command->c.threads = job->space->threads;
}
