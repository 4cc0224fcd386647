// What the tests of the back end share: a context to build in, and a way to link and run what was built.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/output.h"
#include "codegen/codegen.h"
#include "ir/build.h"

typedef struct {
    WarningLevels levels;
    Diags diags;
    Pool pool;
    Arena arena;
    Object *object;
    Codegen *codegen;
} Workshop;

static inline void open_workshop(Workshop *shop) {
    shop->levels = warning_default_levels();
    shop->diags = diags_new(&shop->levels);
    shop->pool = pool_new(&shop->diags);
    shop->arena = arena_new(&shop->pool);
    shop->object = object_new(&shop->pool);
    shop->codegen = codegen_new(&shop->pool, &(CodegenOptions){CODE_PIC, .unwind_tables = true});
}

static inline void close_workshop(Workshop *shop) {
    diags_clear(&shop->diags);
    pool_release(&shop->pool);
}

// Ends the test if `work` gets a fatal diagnostic.
static inline void work_in(Workshop *shop, void (*work)(void *context), void *context) {
    if (!diag_guard(&shop->diags, work, context)) {
        diags_print(&shop->diags, "test", false, stderr);
        exit(1);
    }
}

static inline void save_object(Workshop *shop, const char *path) {
    codegen_finish(shop->codegen, shop->object);
    Str file = object_write_elf(shop->object, STR("test"));
    if (!output_save(&shop->diags, path, false, &file, 1))
        diag_abandon(&shop->diags);
}

static inline void run_shell(const char *command) {
    if (system(command) != 0) { // NOLINT(cert-env33-c)
        fprintf(stderr, "failed: %s\n", command);
        exit(1);
    }
}
