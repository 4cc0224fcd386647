// lib/lathe/loader: maps the program that `lathe load` asks for, links it, and becomes it.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "load/host/binding.h"
#include "load/host/dlfcn.h"
#include "load/host/lifetime.h"
#include "load/host/process.h"
#include "load/host/report.h"
#include "load/host/x64_entries.h"
#include "load/request.h"
#include "load/x64_platform.h"

Host host = {.load_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP, .list_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static const char *value_of(const char *variable, const char *prefix) {
    if (!variable || !str_starts_with(str_from(variable), str_from(prefix)))
        report_fatal(STATUS_CANNOT_RUN, "this program is started by 'lathe load PROGRAM'");
    return variable + strlen(prefix);
}

static void read_request(void) {
    size_t count = 0;
    while (host.envp[count])
        count++;
    char **request = host.envp + count - MIN(count, REQUEST_VARIABLE_COUNT);
    host.file = value_of(request[0], REQUEST_FILE);
    host.name = value_of(request[1], REQUEST_NAME);
    host.traces = *value_of(request[2], REQUEST_TRACE);
    const char *binds_now = getenv(HIDDEN_LOADER_PREFIX "BIND_NOW");
    host.binds_now = binds_now && *binds_now;
}

static void open_program(void) {
    // Most programs need no more, and touch little of it. The program may want the heap and its break to itself.
    alignas(64) static char memory[2 << 20];
    host.pool = pool_new(NULL);
    host.pool.cursor = memory;
    host.pool.limit = memory + sizeof memory;
    host.set = modules_new(&host.pool, NULL, true);

    // The program may write over its environment, as those do that set their title.
    Arena *arena = &host.set.search.arena;
    const char *library_path = getenv(HIDDEN_LOADER_PREFIX "LIBRARY_PATH");
    host.set.search.library_path = library_path ? arena_string(arena, str_from(library_path)) : NULL;
    char path[PATH_MAX];
    host.real_path = arena_string(arena, str_from(realpath(host.file, path) ? path : host.file));

    const Module *program = modules_open_program(&host.set, host.file, host.real_path);
    const Image *image = &program->image;
    if (program->problem)
        report_fatal(STATUS_CANNOT_RUN, "cannot run '%s': %s", host.file, program->problem);
    const Elf64_Phdr *code = image_segment_holding(image, image->entry, 1);
    if (!image->entry || !code || !(code->p_flags & PF_X))
        report_fatal(STATUS_CANNOT_RUN, "cannot run '%s': it has no entry point; is it a library?", host.file);
    const char *interpreter = image_interpreter(image);
    if (interpreter && strcmp(basename(interpreter), basename(PLATFORM_INTERPRETER)) != 0)
        report_fatal(STATUS_CANNOT_RUN, "cannot run '%s': it is not linked against glibc, but for the loader '%s'",
                     host.file, interpreter);
    if (faccessat(AT_FDCWD, host.file, X_OK, AT_EACCESS) != 0)
        report_fatal(STATUS_CANNOT_RUN, "cannot run '%s': %m", host.file);
}

static void stop_at(Failure failure) {
    if (failure.module)
        report_fatal(STATUS_NOT_FOUND, "%s: %s", failure.module->path, failure.reason);
}

static void load_libraries(void) {
    ModuleSet *set = &host.set;
    ModuleList preloads = modules_preload(set, getenv(HIDDEN_LOADER_PREFIX "PRELOAD"));
    modules_load_closure(set, set->program, preloads);
    modules_make_global(set, set->program->closure);
    VEC_EACH(module, &set->waiting)
        modules_append(set, *module);
    set->waiting.count = 0;

    bool is_whole = true, needs_executable_stack = false;
    EACH_MODULE(module, set->program) {
        module->is_permanent = true;
        is_whole &= !module->problem;
        if (module->problem)
            report_unloadable(module);
        else
            needs_executable_stack |= image_needs_executable_stack(&module->image);
    }
    if (!is_whole)
        _exit(STATUS_NOT_FOUND);
    search_forget_cache(&set->search);
    stop_at(lifetime_check(set->program));
    process_require(tls_place_first_modules(), needs_executable_stack);
    const char *auditors = getenv(HIDDEN_LOADER_PREFIX "AUDIT");
    if (auditors && *auditors)
        report_warning("auditing is not supported, so LD_AUDIT is ignored");
    VEC_EACH(module, &preloads)
        if ((*module)->problem)
            report_warning("'%s' cannot be preloaded, and is ignored: %s", (*module)->name, (*module)->problem);
}

static void link_program(void) {
    Module *program = host.set.program;
    binding_prepare();
    glibc_install_hooks(&dlfcn_hooks);
    lifetime_prepare_for_forks();
    glibc_tell_debugger(RT_CONSISTENT);
    stop_at(lifetime_link(program, !host.binds_now));
    glibc_follow_interposition();

    SymbolQuery query = symbol_query("__environ", USE_BY_NAME, NULL);
    Definition environment = bind_in_globals(&host.set, NULL, &query);
    host.environment = environment.module ? (char ***)definition_address(environment) : &environ;
}

int main(int argc, char **argv, char **envp) {
    host.argc = argc;
    host.argv = argv;
    host.envp = envp;
    read_request();
    open_program();
    glibc_adopt_modules();
    Module *program = host.set.program;
    bool is_dynamic = image_interpreter(&program->image) && program->dynamic.entries;
    if (is_dynamic) {
        load_libraries();
    } else {
        trace_mapping(program);
        process_require((TlsReserve){1, 1}, image_needs_executable_stack(&program->image));
    }

    // The program's stack starts inside this frame, which is never left.
    uintptr_t room[process_frame_size() + 1], *frame = (uintptr_t *)align_up((uintptr_t)room, 16);
    process_become_program(frame);
    if (is_dynamic)
        link_program();
    else
        glibc_retire();
    trace_memory_image(frame);
    errno = 0;
    if (is_dynamic)
        lifetime_start();
    enter_program(program->image.base + program->image.entry, frame, is_dynamic ? lifetime_finish : NULL);
}
