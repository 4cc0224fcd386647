#include "load/host/lifetime.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "load/host/dlfcn.h"
#include "load/host/report.h"
#include "load/host/tls.h"

typedef void Constructor(int argc, char **argv, char **envp);
typedef void Destructor(void);

extern void *__libc_stack_end;
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *owner);

static Failure check_versions(Module *user) {
    VEC_EACH(version, &user->dynamic.needed_versions) {
        const Module *provider;
        VersionState state = modules_check_version(&host.set, version, &provider);
        if (state == VERSION_NO_INFORMATION)
            report_warning("%s: no version information available (required by %s)", provider->path, user->path);
        if (state == VERSION_MISSING && !version->is_weak)
            return (Failure){provider, arena_format(&user->arena, "version `%s' not found (required by %s)",
                                                    version->name, user->path)};
    }
    return (Failure){0};
}

Failure lifetime_check(Module *first) {
    EACH_MODULE(module, first)
        if (module->problem)
            return (Failure){module, module->problem};
    EACH_MODULE(module, first) {
        trace_mapping(module);
        if (module->is_from_host)
            continue;
        Failure failure = check_versions(module);
        if (!failure.module && (failure.reason = tls_add(module)))
            failure.module = module;
        if (failure.module)
            return failure;
    }
    return (Failure){0};
}

// A list that constructors and destructors cannot disturb. Its memory is that of a module which nobody knows.
typedef struct {
    Module *holder;
    ModuleList modules;
} Order;

static Order order_new(void) {
    return (Order){.holder = modules_new_module(&host.set, "")};
}

static Order order_of_closure(const Module *root) {
    Order order = order_new();
    order.modules = modules_sort(&host.set, &order.holder->arena, root->closure, false);
    return order;
}

static void order_free(Order order) {
    modules_release(&host.set, order.holder);
}

Failure lifetime_link(Module *root, bool is_lazy) {
    Order order = order_of_closure(root);
    Failure failure = {0};
    for (uint32_t i = 0; i < order.modules.count && !failure.module; i++) {
        Module *module = order.modules.items[i];
        if (module->is_relocated)
            continue;
        trace_relocations(module, is_lazy);
        dynamic_rebase(&module->image, &module->dynamic, &debugger_record);
        failure.reason = relocate_module(&host.set, &host_surroundings, module, is_lazy);
        failure.module = failure.reason ? module : NULL;
    }
    order_free(order);
    tls_publish(); // after a failure too, since an older module may have been placed
    return failure;
}

static void call_each(const Module *module, FunctionArray array, int argc, char **argv, char **envp) {
    for (uint64_t i = 0; i < array.count; i++)
        ((Constructor **)(module->image.base + array.address))[i](argc, argv, envp);
}

static void run_constructors(Module *module, int argc, char **argv, char **envp) {
    trace("initialize %s", module->path);
    if (module->dynamic.init)
        ((Constructor *)(module->image.base + module->dynamic.init))(argc, argv, envp);
    call_each(module, module->dynamic.init_array, argc, argv, envp);
}

// At the start the lock is not held, and a constructor may make a thread that calls dlopen.
static void initialize_closure(Module *root) {
    pthread_mutex_lock(&host.load_lock);
    Order order = order_of_closure(root);
    pthread_mutex_unlock(&host.load_lock);
    VEC_EACH(slot, &order.modules) {
        Module *module = *slot;
        if (module->is_initialized || module->is_from_host)
            continue;
        module->is_initialized = true;
        if (module != host.set.program)
            run_constructors(module, host.argc, host.argv, *host.environment);
    }
    pthread_mutex_lock(&host.load_lock);
    order_free(order);
    pthread_mutex_unlock(&host.load_lock);
}

void lifetime_start(void) {
    Module *program = host.set.program;
    call_each(program, program->dynamic.preinit_array, host.argc, host.argv, host.envp);
    initialize_closure(program);
}

void lifetime_construct_program(int argc, char **argv, char **envp) {
    run_constructors(host.set.program, argc, argv, envp);
}

static void run_destructors(ModuleList order) {
    for (uint32_t i = order.count; i--;) {
        Module *module = order.items[i];
        if (!module->is_initialized)
            continue;
        module->is_initialized = false;
        trace("finalize %s", module->path);
        FunctionArray array = module->dynamic.fini_array;
        while (array.count--)
            ((Destructor **)(module->image.base + array.address))[array.count]();
        if (module->dynamic.fini)
            ((Destructor *)(module->image.base + module->dynamic.fini))();
    }
}

static void sort_for_destructors(Order *order) {
    bool has_borrowings = false;
    VEC_EACH(module, &order->modules)
        has_borrowings |= (*module)->borrowings[0] != NULL;
    order->modules = modules_sort(&host.set, &order->holder->arena, order->modules, has_borrowings);
}

void lifetime_finish(void) {
    pthread_mutex_lock(&host.load_lock);
    Order order = order_new();
    EACH_MODULE(module, host.set.program) {
        module->is_permanent = true;
        VEC_PUSH(&order.holder->arena, &order.modules, module);
    }
    sort_for_destructors(&order);
    pthread_mutex_unlock(&host.load_lock);
    run_destructors(order.modules);
}

// A reader may have picked its side just before a flip, so both sides must drain.
static void wait_for_readers(void) {
    for (int flips = 0; flips < 2; flips++) {
        unsigned side = __atomic_fetch_add(&host.epoch, 1, __ATOMIC_SEQ_CST) & 1;
        while (__atomic_load_n(&host.readers[side], __ATOMIC_SEQ_CST))
            sched_yield();
    }
}

static void unload(ModuleList modules) {
    glibc_tell_debugger(RT_DELETE);
    pthread_mutex_lock(&host.list_lock);
    VEC_EACH(module, &modules)
        modules_unlink(&host.set, *module);
    pthread_mutex_unlock(&host.list_lock);
    wait_for_readers();
    for (uint32_t i = modules.count; i--;) {
        if (modules.items[i]->image.end)
            trace("unmap %s", modules.items[i]->path);
        tls_remove(modules.items[i]);
        modules_release(&host.set, modules.items[i]);
    }
    glibc_tell_debugger(RT_CONSISTENT);
}

static void unload_from(Module *first) {
    Order order = order_new();
    EACH_MODULE(module, first)
        VEC_PUSH(&order.holder->arena, &order.modules, module);
    unload(order.modules);
    order_free(order);
}

static Failure admit(Module *root, Module *first, int mode) {
    EACH_MODULE(module, first) {
        module->root = root;
        module->binds_deep = mode & RTLD_DEEPBIND;
        if (module->dynamic.flags_1 & DF_1_NOOPEN)
            return (Failure){module, "shared object cannot be dlopen()ed"};
        if (!module->problem && image_needs_executable_stack(&module->image))
            mprotect((void *)page_below((uintptr_t)__libc_stack_end), LOAD_PAGE,
                     PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN);
    }
    Failure failure = lifetime_check(first);
    if (failure.module)
        return failure;
    glibc_tell_debugger(RT_CONSISTENT);
    return lifetime_link(root, !(mode & RTLD_NOW) && !host.binds_now);
}

static Module *open_locked(const char *name, int mode, Module *requester, bool reports) {
    ModuleSet *set = &host.set;
    Module *last_old = set->last;
    Module *root = name && *name ? modules_require(set, requester, name, mode & RTLD_NOLOAD) : set->program;
    if (!root)
        return NULL;
    // The caller's RPATH served to find it, but does not serve what it needs.
    if (root == module_next(last_old))
        root->requester.parent = &set->program->requester;
    bool is_first_opening = !root->closure.count;
    modules_load_closure(set, root, (ModuleList){0});
    Module *first = module_next(last_old);
    Failure failure = first ? admit(root, first, mode) : (Failure){0};
    if (failure.module) {
        trace("cannot open %s: %s: %s", name, failure.module->path, failure.reason);
        if (reports)
            dlfcn_fail("%s: %s", failure.module->path, failure.reason);
        unload_from(first);
        return NULL;
    }
    root->open_count++;
    root->is_permanent |= (mode & RTLD_NODELETE) != 0;
    if (mode & RTLD_GLOBAL)
        modules_make_global(set, root->closure);
    if (is_first_opening)
        initialize_closure(root);
    return root;
}

// Opening a file is a point of cancellation, and dlopen is none.
Module *lifetime_open(const char *name, int mode, const void *caller, bool reports) {
    int cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    pthread_mutex_lock(&host.load_lock);
    Module *requester = module_holding(caller);
    Module *root = open_locked(name, mode, requester ? requester : host.set.program, reports);
    search_forget_cache(&host.set.search);
    pthread_mutex_unlock(&host.load_lock);
    pthread_setcancelstate(cancellation, NULL);
    return root;
}

static void mark_in_use(Module *module) {
    if (!module || module->mark == host.set.mark)
        return;
    module->mark = host.set.mark;
    VEC_EACH(need, &module->needs)
        mark_in_use(need->module);
    for (size_t i = 0; i < MOST_BORROWINGS; i++)
        mark_in_use(module->borrowings[i]);
}

static Order find_unused(void) {
    host.set.mark++;
    EACH_MODULE(module, host.set.program)
        if (module->is_permanent || module->open_count || __atomic_load_n(&module->hold_count, __ATOMIC_ACQUIRE))
            mark_in_use(module);
    Order unused = order_new();
    EACH_MODULE(module, host.set.program)
        if (module->mark != host.set.mark) {
            module->is_closing = true;
            VEC_PUSH(&unused.holder->arena, &unused.modules, module);
        }
    return unused;
}

// A library that outlives the one that brought it in looks symbols up in its own closure.
static void rehome_survivors(void) {
    EACH_MODULE(module, host.set.program)
        if (!module->is_closing && module->root && module->root->is_closing) {
            modules_load_closure(&host.set, module, (ModuleList){0});
            __atomic_store_n(&module->root, module, __ATOMIC_RELEASE);
        }
}

// A destructor may close more, which is left to another round here.
static void unload_unused(void) {
    if (host.pending_closes++)
        return;
    for (unsigned handled = 0; handled < host.pending_closes;) {
        handled = host.pending_closes;
        Order unused = find_unused();
        if (unused.modules.count) {
            rehome_survivors();
            sort_for_destructors(&unused);
            run_destructors(unused.modules);
            unload(unused.modules);
        }
        order_free(unused);
    }
    host.pending_closes = 0;
}

bool lifetime_close(Module *module) {
    pthread_mutex_lock(&host.load_lock);
    bool is_open = false;
    EACH_MODULE(listed, host.set.program)
        is_open |= listed == module && module->open_count;
    if (is_open && !--module->open_count)
        unload_unused();
    pthread_mutex_unlock(&host.load_lock);
    return is_open;
}

typedef struct {
    void (*destroy)(void *);
    void *object;
    Module *module;
} ThreadDestructor;

static void run_thread_destructor(void *context) {
    ThreadDestructor destructor = *(ThreadDestructor *)context;
    free(context);
    destructor.destroy(destructor.object);
    __atomic_fetch_sub(&destructor.module->hold_count, 1, __ATOMIC_RELEASE);
}

int lifetime_at_thread_exit(void (*destroy)(void *), void *object, void *owner) {
    unsigned side = reading_begin();
    Module *module = module_holding(owner);
    reading_end(side);
    if (!module || module->is_permanent)
        return __cxa_thread_atexit_impl(destroy, object, &host);
    ThreadDestructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return -1;
    *destructor = (ThreadDestructor){destroy, object, module};
    __atomic_fetch_add(&module->hold_count, 1, __ATOMIC_RELAXED);
    return __cxa_thread_atexit_impl(run_thread_destructor, destructor, &host);
}

// The threads that held these are not in the child.
static void reset_after_fork(void) {
    host.load_lock = host.list_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    host.pool.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    host.readers[0] = host.readers[1] = 0;
    tls_unlock();
}

void lifetime_prepare_for_forks(void) {
    pthread_atfork(tls_lock, tls_unlock, reset_after_fork);
}
