#include "load/host/glibc.h"

#include <gnu/libc-version.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/rseq.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "load/host/report.h"
#include "load/host/tls.h"
#include "load/request.h"

struct r_debug_extended debugger_record;

static _Noreturn void refuse_this_glibc(const char *what) {
    report_fatal(STATUS_NOT_FOUND, "glibc %s is not supported: %s is not as expected", gnu_get_libc_version(), what);
}

static int adopt_module(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size, (void)context;
    ModuleSet *set = &host.set;
    Image image = image_in_memory(info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
    Module *module = modules_adopt(set, info->dlpi_name, image);
    if (!host.own) {
        host.own = module;
    } else if (image.start == getauxval(AT_SYSINFO_EHDR)) {
        module->rule = RULE_KERNEL;
        modules_append(set, module);
    } else {
        if (image.base == getauxval(AT_BASE))
            host.interpreter = module;
        if (module->dynamic.soname && strcmp(module->dynamic.soname, "libc.so.6") == 0)
            host.libc = module;
        struct stat status;
        if (stat(module->path, &status) == 0)
            module->image.id = (FileId){status.st_dev, status.st_ino};
        if (info->dlpi_tls_data)
            tls_adopt(module, (size_t)(thread_pointer() - (char *)info->dlpi_tls_data));
        VEC_PUSH(&set->program->arena, &set->waiting, module);
    }
    return 0;
}

void glibc_adopt_modules(void) {
    dl_iterate_phdr(adopt_module, NULL);
    if (!host.libc || !host.interpreter)
        refuse_this_glibc("the list of loaded libraries");
}

static Str object_in(Module *module, const char *name) {
    SymbolQuery query = symbol_query(name, USE_BY_NAME, NULL);
    const ElfSymbol *symbol = dynamic_find(&module->dynamic, &query);
    if (!symbol)
        refuse_this_glibc(name);
    return (Str){(const char *)definition_address((Definition){module, symbol}), symbol->st_size};
}

static char *prove_hook(void) {
    return (char *)&host;
}

// The hook is the last field of _rtld_global_ro but two. A probe makes sure of that.
void glibc_install_hooks(const LoaderHooks *hooks) {
    static const LoaderHooks probe = {.error = prove_hook};
    Str globals = object_in(host.interpreter, "_rtld_global_ro");
    const LoaderHooks *volatile *hook = (const LoaderHooks **)(globals.data + globals.length) - 3;
    if (*hook || !image_protect_relro(&host.interpreter->image, true))
        refuse_this_glibc("the hook for dlopen");
    *hook = &probe;
    if (dlerror() != prove_hook())
        refuse_this_glibc("the hook for dlopen");
    *hook = hooks;
    image_protect_relro(&host.interpreter->image, false);
}

static void follow_in_table(Module *module, ElfRelocations table, bool *is_unprotected) {
    for (const ElfRelocation *at = table.items; at < table.items + table.count; at++) {
        uint32_t type = ELF64_R_TYPE(at->r_info);
        if (type != R_X86_64_GLOB_DAT && type != R_X86_64_JUMP_SLOT && type != R_X86_64_64)
            continue;
        const ElfSymbol *symbol = &module->dynamic.symbols[ELF64_R_SYM(at->r_info)];
        Definition found = bind_symbol(&host.set, module, symbol, bind_use_of(type));
        if (!found.module || found.module->is_from_host)
            continue;
        if (!*is_unprotected)
            *is_unprotected = image_protect_relro(&module->image, true);
        *(uintptr_t *)(module->image.base + at->r_offset) =
            host_surroundings.address_of(module, found) + (uint64_t)at->r_addend;
    }
}

void glibc_follow_interposition(void) {
    bool is_unprotected = false;
    follow_in_table(host.libc, host.libc->dynamic.relocations, &is_unprotected);
    follow_in_table(host.libc, host.libc->dynamic.plt_relocations, &is_unprotected);
    if (is_unprotected)
        image_protect_relro(&host.libc->image, false);
}

typedef struct Link Link;
struct Link {
    Link *next, *previous;
};

typedef struct {
    Link with_own_stacks, with_given_stacks, spare_stacks;
    size_t spare_size;
    uintptr_t in_flight;
    int lock; // 0, 1 if it is held, 2 if someone waits too
} ThreadLists;

// libc describes these fields for debuggers: bits, count and offset.
static uint32_t offset_of_field(const char *description) {
    return ((const uint32_t *)object_in(host.libc, description).data)[2];
}

void glibc_each_thread(void (*visit)(char *thread, void *context), void *context) {
    uint32_t start = offset_of_field("_thread_db_rtld_global__dl_stack_used");
    uint32_t link_offset = offset_of_field("_thread_db_pthread_list");
    Str globals = object_in(host.interpreter, "_rtld_global");
    if (offset_of_field("_thread_db_rtld_global__dl_stack_user") != start + sizeof(Link) ||
        start + sizeof(ThreadLists) > globals.length)
        refuse_this_glibc("the list of threads");
    ThreadLists *lists = (ThreadLists *)(globals.data + start);

    while (__atomic_exchange_n(&lists->lock, 2, __ATOMIC_ACQUIRE))
        syscall(SYS_futex, &lists->lock, FUTEX_WAIT_PRIVATE, 2, NULL);
    Link *heads[] = {&lists->with_own_stacks, &lists->with_given_stacks};
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        for (Link *link = heads[i]->next; link != heads[i]; link = link->next)
            visit((char *)link - link_offset, context);
    __atomic_store_n(&lists->lock, 0, __ATOMIC_RELEASE);
    syscall(SYS_futex, &lists->lock, FUTEX_WAKE_PRIVATE, 1);
}

void glibc_retire(void) {
    enum { SMALLEST_RSEQ_AREA = 32 };
    if (__rseq_size)
        syscall(SYS_rseq, thread_pointer() + __rseq_offset, MAX(__rseq_size, SMALLEST_RSEQ_AREA), RSEQ_FLAG_UNREGISTER,
                RSEQ_SIG);
}

// A debugger that started the host sees our modules as two more namespaces. One holds only the program, under its path.
static void introduce_to_debugger(void) {
    static struct link_map named_program;
    static struct r_debug_extended first;
    struct r_debug_extended *glibc_record = (struct r_debug_extended *)object_in(host.interpreter, "_r_debug").data;
    struct link_map *program = &host.set.program->link;
    named_program = (struct link_map){program->l_addr, (char *)host.real_path, .l_ld = program->l_ld};
    glibc_record->base.r_version = 2;
    first = debugger_record = *glibc_record;
    first.base.r_map = &named_program;
    first.r_next = &debugger_record;
    debugger_record.base.r_map = program;
    glibc_record->r_next = &first;
}

void glibc_tell_debugger(int state) {
    if (!debugger_record.base.r_map)
        introduce_to_debugger();
    debugger_record.base.r_state = state;
    ((void (*)(void))debugger_record.base.r_brk)();
}
