// tools/job.h: one run of an object tool, with what they all share: options, inputs and output.
//
// A tool writes to `out` and records in `diags`. Its caller prints both, and an error makes the exit status 1.
#pragma once

#include <getopt.h>

#include "base/text.h"
#include "base/vec.h"
#include "obj/elf_reader.h"

typedef struct Job Job;

typedef struct {
    const char *name;
    const char *usage; // what follows the name in --help
    void (*run)(Job *job);
} ObjectTool;

struct Job {
    const ObjectTool *tool;
    Arena arena;
    Diags *diags;
    Text out;
    ThreadBudget *threads;
    const char *version; // of Lathe
    int argc;            // with each @FILE expanded
    char **argv;
    int status; // of the exit, if a tool has its own meaning for it
};

// As getopt_long, so with `optarg` and at last `optind`; but a mistake is a fatal error that names it.
int job_next_option(Job *job, const char *letters, const struct option *words);
// The words after the options; `otherwise` if there are none and it is not NULL.
StringList job_operands(Job *job, const char *otherwise);
// The values of options that several tools have. A mistake is a fatal error.
unsigned job_radix(Job *job, const char *letter);
int job_demangling_style(Job *job, const char *name);
void job_require_plain_unicode(Job *job, const char *treatment);
// These end the job. --help and --version need no row in a tool's table.
_Noreturn void job_show_help(Job *job);
_Noreturn void job_show_version(Job *job);

// A file by itself, or a member of an archive.
typedef struct {
    const char *name;    // the file's path, or the member's name
    const char *archive; // its path; or NULL
    Str image;
    uint64_t offset; // of the member's header
} Subject;

typedef struct {
    Str image;
    bool is_archive, is_thin;
    VEC(Subject) subjects;
} Operand;

// These record a failure as an error, in the diagnostics of `arena`.
bool job_read_file(Arena *arena, const char *path, Str *image);
bool job_read_operand(Arena *arena, const char *path, Operand *operand);
// As `read`, but a failure is a fatal error about `name`.
size_t job_read_some(Job *job, int descriptor, const char *name, char *buffer, size_t size);
// Any class and byte order.
bool subject_open(Arena *arena, const Subject *subject, ElfFile *file);
// True if `problem`, which is from a reader in obj/, is NULL.
bool subject_check(Arena *arena, const Subject *subject, const char *problem);
void subject_warn(Arena *arena, const Subject *subject, const char *problem);
