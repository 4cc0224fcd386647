// The link of a context: a shared library's, with this process in the place of the C library and the start files.
#include "api/context.h"
#include "api/own_files.h"
#include "driver/ld_options.h"
#include "driver/search_paths.h"

static bool asks_for_report(const LinkOptions *options) {
    return options->map_path || options->dependency_path || options->why_extract_path || options->trace_files ||
           options->traced_symbols.count || options->explained_symbols.count || options->cross_references ||
           options->print_gc_sections || options->print_folded_sections || options->print_memory_usage;
}

static void take_linker_words(Job *job, LinkOptions *options) {
    const Command *command = &job->command;
    if (!command->link.words.count && !command->inputs.count)
        return;
    StringList words = command->link.words;
    VEC_EACH(input, &command->inputs)
        VEC_PUSH(&job->arena, &words, input->text);
    VEC_PUSH(&job->arena, &words, "-lc"); // it insists on an input; this one is taken off again
    LdRequest request = ld_parse_options(&job->arena, words.items, words.count, options);
    if (request.answer.length || options->kind != LINK_FIXED_EXECUTABLE || asks_for_report(options))
        diag_error(&job->space->diags, NO_LOC, "the library takes no linker option that chooses an output or a report");
    if (job->space->diags.error_count)
        diag_abandon(&job->space->diags);
    options->inputs.count--;
}

// What was compiled comes first, so that it does not matter when a library was named.
static void add_objects(Job *job, LinkOptions *options) {
    LinkOptions named = *options;
    memset(&options->inputs, 0, sizeof options->inputs);
    for (const Item *object = job->lathe->objects.first; object; object = object->next)
        VEC_PUSH(&job->arena, &options->inputs,
                 (LinkInput){.name = object->name, .image = {object->bytes, object->size}});
    VEC_EACH(input, &named.inputs)
        VEC_PUSH(&job->arena, &options->inputs, *input);
}

static void add_reserves(Job *job, LinkOptions *options) {
    static const char runtime[] = CARRIED_FOLDER "/runtime.o";
    static const char *const archives[] = {":libc_nonshared.a", ":libgcc.a"};
    if (job->command.link.no_default_libraries)
        return;
    VEC_PUSH(&job->arena, &options->inputs,
             (LinkInput){.name = runtime, .image = own_file(runtime), .state.is_lazy = true, .is_reserve = true});
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        VEC_PUSH(&job->arena, &options->inputs,
                 (LinkInput){.name = archives[i], .is_library = true, .is_reserve = true});
}

static void add_folders(Job *job, LinkOptions *options) {
    StringList lists[] = {job->command.link.folders, find_library_folders(&job->arena, &job->command),
                          options->library_folders};
    options->library_folders = (StringList){0};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH(folder, &lists[i])
            VEC_PUSH(&job->arena, &options->library_folders, *folder);
    options->sysroot = options->sysroot ? options->sysroot : job->command.sysroot;
}

static bool host_defines(void *imports, const char *name) {
    return imports_find(imports, name);
}

void job_link(Job *job, Linked *linked) {
    linked->imports.arena = &job->arena;
    for (const Item *symbol = job->lathe->symbols.first; symbol; symbol = symbol->next)
        imports_add(&linked->imports, symbol->name, symbol->address);

    LinkOptions options = {0};
    take_linker_words(job, &options);
    add_objects(job, &options);
    add_reserves(job, &options);
    add_folders(job, &options);
    options.threads = job->space->threads;
    thread_budget_limit(options.threads, (unsigned)MIN(options.thread_limit, MAX_WORKERS));
    LinkHost host = {.defines = host_defines,
                     .context = &linked->imports,
                     .advice = "if it is the host's, pass it to lathe_add_function or lathe_add_data"};
    linked->image = link_for_host(&job->space->pool, &options, &host);
    linked->library_paths = host.library_paths;
}
