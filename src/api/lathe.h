/* lathe.h: compile C, link it and run it, inside your own process. Build with `pkg-config --cflags --libs lathe`.
 *
 *     Lathe *lathe = lathe_new();
 *     if (lathe_compile(lathe, "twice.c", "int twice(int x) { return 2 * x; }") && lathe_link(lathe))
 *         ((int (*)(int))lathe_function(lathe, "twice"))(21);
 *     else
 *         fputs(lathe_messages(lathe), stderr);
 *     lathe_free(lathe);
 *
 * A call that returns false has added a diagnostic and changed nothing else, so the context can still be used.
 * Nothing here prints or exits. Arguments are copied. Contexts are independent, and any number of threads may each
 * use their own; the calls that take a const one may share it. */
#ifndef LATHE_H
#define LATHE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct Lathe Lathe;

/* Such as "0.1.0". */
const char *lathe_version(void);

/* NULL if there is no memory. The other calls take that too, and fail with "out of memory". */
Lathe *lathe_new(void);
/* Runs the code's atexit handlers and destructors, and unloads it. No thread may still be in it. */
void lathe_free(Lathe *lathe);

/* ---- Building */

/* Options of `cc`, for the sources that follow and for the link: "-O2 -Wall -DSIZE=8 '-Imy folder' -lm". */
bool lathe_add_options(Lathe *lathe, const char *options);
/* The same, as words that need no quoting. */
bool lathe_add_option_words(Lathe *lathe, const char *const *words, size_t count);
/* Compiles C. `name` is its path for diagnostics, __FILE__ and #include "...", or NULL. */
bool lathe_compile(Lathe *lathe, const char *name, const char *source);
/* Compiles a .c, .i, .s or .S file, or notes an object, an archive or a shared library for the link. */
bool lathe_add_file(Lathe *lathe, const char *path);

/* Cast a function to this type, and back to its own. */
typedef void (*LatheFunction)(void);

/* Let the code use a function or a variable of yours under `name`, even a static one. */
bool lathe_add_function(Lathe *lathe, const char *name, LatheFunction function);
bool lathe_add_data(Lathe *lathe, const char *name, const void *data);

/* Links all that was added, loads it and runs its constructors. Afterwards nothing more can be added. */
bool lathe_link(Lathe *lathe);

/* ---- Using */

/* What the linked code defines, or NULL. Static and hidden names are not found. Valid until lathe_free. */
LatheFunction lathe_function(const Lathe *lathe, const char *name);
void *lathe_data(const Lathe *lathe, const char *name);

/* ---- Diagnostics. They add up; what these return is valid until the next call that takes a non-const context. */

typedef enum { LATHE_HELP, LATHE_NOTE, LATHE_WARNING, LATHE_ERROR } LatheSeverity;

typedef struct {
    LatheSeverity severity; /* notes and help follow the error or warning that they explain */
    const char *file;       /* NULL if it has no place */
    unsigned line, column;  /* from 1, or else 0; the column counts bytes */
    const char *message;
} LatheDiagnostic;

/* All of them as gcc would print them, or "". */
const char *lathe_messages(const Lathe *lathe);
/* From index 0; NULL after the last. */
const LatheDiagnostic *lathe_diagnostic(const Lathe *lathe, size_t index);
void lathe_clear_diagnostics(Lathe *lathe);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
