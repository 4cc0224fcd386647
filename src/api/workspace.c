#include "api/workspace.h"

#include <fenv.h>
#include <locale.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "api/x64_stack.h"

// One mapping holds a guard, the stack, and above that the Workspace.
enum { GUARD_SIZE = 1 << 20, STACK_SIZE = 8 << 20, MAPPING_SIZE = GUARD_SIZE + STACK_SIZE + sizeof(Workspace) };
enum { MOST_IDLE = 16 };

// There is no lock, so that a child of fork cannot inherit one that is held.
static _Atomic(Workspace *) idle[MOST_IDLE];

static char *stack_bottom(Workspace *space) {
    return (char *)space - STACK_SIZE;
}

static Workspace *map_workspace(void) {
    char *start = mmap(NULL, MAPPING_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (mprotect(start + GUARD_SIZE, MAPPING_SIZE - GUARD_SIZE, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, MAPPING_SIZE);
        return NULL;
    }
    Workspace *space = (Workspace *)(start + GUARD_SIZE + STACK_SIZE);
    space->pool = pool_new(&space->diags);
    return space;
}

static void unmap_workspace(Workspace *space) {
    pool_release(&space->pool);
    munmap(stack_bottom(space) - GUARD_SIZE, MAPPING_SIZE);
}

Workspace *workspace_take(void) {
    Workspace *space = NULL;
    for (size_t i = 0; !space && i < MOST_IDLE; i++)
        space = idle[i] ? atomic_exchange(&idle[i], NULL) : NULL;
    if (!space && !(space = map_workspace()))
        return NULL;
    space->levels = warning_default_levels();
    space->diags = diags_new(&space->levels);
    space->threads = thread_budget_new(0);
    return space;
}

void workspace_give(Workspace *space) {
    thread_budget_free(space->threads);
    diags_clear(&space->diags);
    pool_reset(&space->pool);
    for (size_t i = 0; i < MOST_IDLE; i++) {
        Workspace *none = NULL;
        if (atomic_compare_exchange_strong(&idle[i], &none, space))
            return;
    }
    unmap_workspace(space);
}

// For a host that unloads the library.
__attribute__((destructor)) static void unmap_idle_workspaces(void) {
    for (size_t i = 0; i < MOST_IDLE; i++) {
        Workspace *space = atomic_exchange(&idle[i], NULL);
        if (space)
            unmap_workspace(space);
    }
}

// The address sanitizer must be told of another stack, also when only the host was built with it.
void announce_switch(void **frames, const void *bottom, size_t size) __asm__("__sanitizer_start_switch_fiber")
    __attribute__((weak));
void confirm_switch(void *frames, const void **bottom, size_t *size) __asm__("__sanitizer_finish_switch_fiber")
    __attribute__((weak));

typedef struct {
    Diags *diags;
    void (*work)(void *context);
    void *context;
} Visit;

static void work_on_own_stack(void *context) {
    const Visit *visit = context;
    const void *callers_bottom = NULL;
    size_t callers_size = 0;
    if (confirm_switch)
        confirm_switch(NULL, &callers_bottom, &callers_size);
    diag_guard(visit->diags, visit->work, visit->context);
    if (announce_switch)
        announce_switch(NULL, callers_bottom, callers_size);
}

bool workspace_run(Workspace *space, void (*work)(void *context), void *context) {
    fenv_t callers_arithmetic;
    fegetenv(&callers_arithmetic);
    fesetenv(FE_DFL_ENV);
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), callers_locale = uselocale(plain);

    void *frames = NULL;
    if (announce_switch)
        announce_switch(&frames, stack_bottom(space), STACK_SIZE);
    x64_call_on_stack(&(Visit){&space->diags, work, context}, work_on_own_stack, space);
    if (confirm_switch)
        confirm_switch(frames, NULL, NULL);

    uselocale(callers_locale);
    freelocale(plain);
    fesetenv(&callers_arithmetic);
    return !space->diags.error_count;
}
