// api/messages.h: a context's diagnostics, in a form that outlasts the sources that they point into.
#pragma once

#include "api/lathe.h"
#include "base/diag.h"

// A zeroed one is empty. All of it is from malloc.
typedef struct {
    char *text;
    size_t length;
    LatheDiagnostic *items; // each message shares its block with the name of the file
    size_t count, capacity;
    bool out_of_memory; // an error that comes last, and takes no memory to record
} Messages;

// Appends `diags`, whose source map is still alive.
void messages_add(Messages *messages, const Diags *diags, bool colour);
void messages_note_shortage(Messages *messages);
void messages_clear(Messages *messages);

const char *messages_text(const Messages *messages);
const LatheDiagnostic *messages_item(const Messages *messages, size_t index);
