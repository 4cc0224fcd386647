#include "api/lathe.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/context.h"
#include "driver/as_input.h"
#include "driver/response_file.h"
#include "driver/search_paths.h"
#include "driver/version.h"

// ---- What a context keeps

static Item *add_item(Job *job, Items *items, const char *name, Str contents) {
    Item *item = malloc(sizeof *item + contents.length + strlen(name) + 1);
    if (!item)
        diag_out_of_memory(&job->space->diags);
    *item = (Item){.name = item->bytes + contents.length, .size = contents.length};
    memcpy(mempcpy(item->bytes, contents.data, contents.length), name, strlen(name) + 1);
    *(items->last ? &items->last->next : &items->first) = item;
    return items->last = item;
}

// With no `last`, all of them.
static void drop_items_after(Items *items, Item *last) {
    Item **rest = last ? &last->next : &items->first;
    while (*rest) {
        Item *item = *rest;
        *rest = item->next;
        free(item);
    }
    items->last = last;
}

static void drop_inputs(Lathe *lathe) {
    drop_items_after(&lathe->words, NULL);
    drop_items_after(&lathe->objects, NULL);
    drop_items_after(&lathe->symbols, NULL);
}

const char *lathe_version(void) {
    return LATHE_VERSION;
}

Lathe *lathe_new(void) {
    return calloc(1, sizeof(Lathe));
}

void lathe_free(Lathe *lathe) {
    if (!lathe)
        return;
    module_destruct(&lathe->module);
    module_unload(&lathe->module);
    drop_inputs(lathe);
    messages_clear(&lathe->messages);
    free(lathe);
}

// ---- One call

typedef struct Call Call;
struct Call {
    Job job;
    void (*work)(Call *call);
    void (*finish)(void *call); // if there is one, it follows on the caller's stack, where the host's code may run
    const char *name, *text;
    const void *address;
    StringList words;
    Linked linked;
};

static void start_work(void *context) {
    Call *call = context;
    if (call->job.lathe->is_linked)
        diag_fatal(&call->job.space->diags, NO_LOC, "this context has been linked, and takes nothing more");
    call->job.arena = arena_new(&call->job.space->pool);
    call->work(call);
}

static void keep_messages(void *context) {
    const Job *job = context;
    messages_add(&job->lathe->messages, &job->space->diags, job->command.colour == COLOUR_ALWAYS);
}

static bool perform(Lathe *lathe, Call *call) {
    Workspace *space = lathe ? workspace_take() : NULL;
    if (!space) {
        if (lathe)
            messages_note_shortage(&lathe->messages);
        return false;
    }
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    call->job = (Job){.lathe = lathe, .space = space};
    Item *last_word = lathe->words.last;
    bool is_done =
        workspace_run(space, start_work, call) && (!call->finish || diag_guard(&space->diags, call->finish, call));
    if (!is_done)
        drop_items_after(&lathe->words, last_word);
    if (space->diags.first || !is_done)
        workspace_run(space, keep_messages, &call->job);
    workspace_give(space);
    pthread_setcancelstate(cancellation, NULL);
    return is_done;
}

static void require(Call *call, const void *argument, const char *what) {
    if (!argument)
        diag_fatal(&call->job.space->diags, NO_LOC, "%s is a null pointer", what);
}

// ---- Options

static void add_words(Job *job, StringList words) {
    job_parse_options(job, words);
    VEC_EACH(input, &job->command.inputs)
        if (input_is_source(input))
            diag_fatal(&job->space->diags, NO_LOC, "'%s' is no option: give a source to lathe_add_file", input->text);
    VEC_EACH(word, &words)
        add_item(job, &job->lathe->words, *word, STR(""));
}

static void add_options(Call *call) {
    require(call, call->text, "the text of the options");
    StringList words = {0};
    response_file_split(&call->job.arena, &words, str_from(call->text));
    add_words(&call->job, words);
}

bool lathe_add_options(Lathe *lathe, const char *options) {
    return perform(lathe, &(Call){.work = add_options, .text = options});
}

static void add_option_words(Call *call) {
    StringList words = {0};
    for (uint32_t i = 0; i < call->words.count; i++) {
        require(call, call->words.items ? call->words.items[i] : NULL, "an option");
        response_file_expand(&call->job.arena, &words, call->words.items[i]);
    }
    add_words(&call->job, words);
}

bool lathe_add_option_words(Lathe *lathe, const char *const *words, size_t count) {
    return perform(lathe, &(Call){.work = add_option_words, .words = {(const char **)words, (uint32_t)count, 0}});
}

// ---- Sources and files

static void compile(Job *job, const Input *input, const char *name) {
    Pool *pool = &job->space->pool;
    COptions *options = &job->command.c;
    find_include_folders(&job->arena, &job->command);
    options->preprocessed |= input->kind == INPUT_PREPROCESSED;
    options->dialect.is_assembly = input->kind == INPUT_ASSEMBLY || input->kind == INPUT_ASSEMBLY_WITH_CPP;
    CResult result = options->dialect.is_assembly ? as_translate(pool, &job->command, options, input)
                                                  : c_compile(pool, options, input->text, C_TO_OBJECT);
    if (!pool->diags->error_count)
        add_item(job, &job->lathe->objects, name, result.output);
}

static void compile_text(Call *call) {
    require(call, call->text, "the source");
    job_parse_options(&call->job, (StringList){0});
    call->job.command.c.source = str_from(call->text);
    compile(&call->job, &(Input){.kind = INPUT_C, .text = call->name}, call->name);
}

bool lathe_compile(Lathe *lathe, const char *name, const char *source) {
    return perform(lathe, &(Call){.work = compile_text, .name = name ? name : "<string>", .text = source});
}

static void add_file(Call *call) {
    Job *job = &call->job;
    require(call, call->name, "the path");
    if (access(call->name, R_OK) != 0)
        diag_fatal(&job->space->diags, NO_LOC, "cannot read '%s': %s", call->name, strerror(errno));
    const char *path = strchr("-@", call->name[0]) ? arena_concat(&job->arena, "./", call->name) : call->name;
    job_parse_options(job, (StringList){&path, 1, 1});
    diags_clear(&job->space->diags); // they are about the earlier words
    const Input *input = &VEC_LAST(&job->command.inputs);
    if (input_is_source(input))
        compile(job, input, call->name);
    else
        add_item(job, &job->lathe->words, path, STR(""));
}

bool lathe_add_file(Lathe *lathe, const char *path) {
    return perform(lathe, &(Call){.work = add_file, .name = path});
}

// ---- Linking

static void add_symbol(Call *call) {
    require(call, call->name, "the name");
    require(call, call->address, "the address");
    add_item(&call->job, &call->job.lathe->symbols, call->name, STR(""))->address = call->address;
}

bool lathe_add_data(Lathe *lathe, const char *name, const void *data) {
    return perform(lathe, &(Call){.work = add_symbol, .name = name, .address = data});
}

bool lathe_add_function(Lathe *lathe, const char *name, LatheFunction function) {
    return lathe_add_data(lathe, name, (const void *)function);
}

static void link_inputs(Call *call) {
    job_parse_options(&call->job, (StringList){0});
    job_link(&call->job, &call->linked);
}

static void load(void *context) {
    Call *call = context;
    module_load(&call->job.lathe->module, call->linked.image, call->linked.library_paths, &call->linked.imports);
}

bool lathe_link(Lathe *lathe) {
    if (!perform(lathe, &(Call){.work = link_inputs, .finish = load})) {
        if (lathe && !lathe->is_linked)
            module_unload(&lathe->module);
        return false;
    }
    lathe->is_linked = true;
    drop_inputs(lathe);
    module_construct(&lathe->module);
    return true;
}

void *lathe_data(const Lathe *lathe, const char *name) {
    return lathe && name ? module_find(&lathe->module, name) : NULL;
}

LatheFunction lathe_function(const Lathe *lathe, const char *name) {
    return (LatheFunction)lathe_data(lathe, name);
}

// ---- Diagnostics

static const Messages *messages_of(const Lathe *lathe) {
    static const Messages no_context = {.out_of_memory = true};
    return lathe ? &lathe->messages : &no_context;
}

const char *lathe_messages(const Lathe *lathe) {
    return messages_text(messages_of(lathe));
}

const LatheDiagnostic *lathe_diagnostic(const Lathe *lathe, size_t index) {
    return messages_item(messages_of(lathe), index);
}

void lathe_clear_diagnostics(Lathe *lathe) {
    if (lathe)
        messages_clear(&lathe->messages);
}
