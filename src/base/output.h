// base/output.h: files that are whole or absent.
//
// The bytes go to a file beside the target, most often an unnamed one, which gets its name on commit. What is not a
// regular file (a device, a pipe) is written in place, and "-" is standard output. Failures are recorded in `diags`.
// A symbolic link to a regular file is replaced, as by GNU as and ld: resolve it first to write through it.
#pragma once

#include "base/diag.h"

typedef struct {
    Diags *diags;
    const char *path;
    int descriptor;
    bool in_place, failed;
    bool replaces;      // the target was there when this was opened
    unsigned temporary; // the number in the name that the file has for now; 0 while it has none
} Output;

bool output_open(Output *output, Diags *diags, const char *path, bool executable);
// Only advice: the file will grow to this size.
void output_reserve(const Output *output, uint64_t size);
// Appends, with no buffering. After a failure it does nothing, and output_commit returns false.
void output_write(Output *output, Str bytes);
// One of these two ends every opened output.
bool output_commit(Output *output);
void output_discard(Output *output);

// For short gaps. Nobody writes here; if it were const, it would take room in the program.
enum { OUTPUT_ZEROS = 64 << 10 };
extern char output_zeros[OUTPUT_ZEROS];

// Open, write the pieces in order, and commit. For a small file it is quicker than those steps.
// A piece without data is so many zeros, which take no room on the disk.
bool output_save(Diags *diags, const char *path, bool executable, const Str *pieces, size_t piece_count);
// The same for a file that is being changed: symbolic links are followed, and its owner, permissions and
// extended attributes stay. One that has other hard links is overwritten at the end, so that they change too, and is
// put back if that fails. A read-only one is refused.
bool output_save_over(Diags *diags, const char *path, const Str *pieces, size_t piece_count);
