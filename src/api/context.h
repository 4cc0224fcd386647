// api/context.h: what a Lathe holds between calls, and what one call works with.
//
// A process may have thousands of contexts, so between calls each keeps only a few blocks from malloc. Options are
// kept as words, which each call parses anew in its workspace.
#pragma once

#include "api/messages.h"
#include "api/module.h"
#include "api/workspace.h"
#include "driver/command.h"

// A word, an object or a host's symbol.
typedef struct Item Item;
struct Item {
    Item *next;
    const char *name;    // in `bytes`, after the object
    const void *address; // of a symbol
    size_t size;         // of an object
    alignas(16) char bytes[];
};

typedef struct {
    Item *first, *last;
} Items;

struct Lathe {
    Items words, objects, symbols; // until it is linked
    Messages messages;
    Module module;
    bool is_linked;
};

typedef struct {
    Lathe *lathe;
    Workspace *space;
    Arena arena;
    Command command;
} Job;

// Sets the job's command from the context's words and then `more`. An error is fatal.
void job_parse_options(Job *job, StringList more);

typedef struct {
    Str image;
    StringList library_paths;
    Imports imports;
} Linked;

// Links the context's objects and the command's other inputs. `linked` starts zeroed.
void job_link(Job *job, Linked *linked);
