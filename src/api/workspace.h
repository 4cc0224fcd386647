// api/workspace.h: what the compiler needs to work on a thread that belongs to someone else.
//
// Our limits on nesting assume a stack of 8 MB, and constants are read and folded in the "C" locale with the default
// rounding. A host's thread promises none of that, so the work runs on a stack and in surroundings of its own.
// Clearing a new pool's first page takes longer than a small job, so a few idle workspaces are kept.
#pragma once

#include "base/diag.h"
#include "base/threads.h"

typedef struct {
    Pool pool;
    Diags diags;
    WarningLevels levels; // those of `diags`
    ThreadBudget *threads;
} Workspace;

// An empty one, or NULL if there is no memory. Thread-safe.
Workspace *workspace_take(void);
void workspace_give(Workspace *space);

// Runs `work` as diag_guard does. False if there has been an error.
bool workspace_run(Workspace *space, void (*work)(void *context), void *context);
