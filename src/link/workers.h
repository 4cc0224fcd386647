// link/workers.h: runs the items of a pass on several threads, if the link is large enough to gain from it.
#pragma once

#include "link/linker.h"

// An item allocates from its worker and reports to it, and may be fatal. Reports end up in the order of the items.
typedef void LinkTask(Linker *linker, Worker *worker, size_t index, void *context);
void link_for_each(Linker *linker, size_t count, LinkTask *task, void *context);

typedef void ObjectTask(Linker *linker, Worker *worker, ObjectFile *file);
void link_for_each_object(Linker *linker, ObjectTask *task);

typedef void SymbolTask(Linker *linker, Symbol *symbol);
void link_for_each_symbol(Linker *linker, SymbolTask *task);

// For a thread that is started elsewhere: runs one item as the given worker, once those are prepared. False if fatal.
void link_prepare_workers(Linker *linker);
bool link_run_apart(Linker *linker, unsigned worker, LinkTask *task, size_t index, void *context, Diags *reports);

// Room that lasts until the worker is next asked for it. It is not zeroed.
char *worker_buffer(Worker *worker, size_t size);

bool link_is_large(const Linker *linker);
void link_release_workers(Linker *linker);
