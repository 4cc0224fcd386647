#include "tools/job.h"

#include <errno.h>
#include <unistd.h>

#include "base/demangle.h"
#include "base/file.h"
#include "obj/archive.h"

// ---- Options

void job_show_help(Job *job) {
    text_format(&job->out, "Usage: lathe %s %s", job->tool->name, job->tool->usage);
    diag_abandon(job->diags);
}

// Build systems look for this shape, and read the version of GNU binutils from it.
void job_show_version(Job *job) {
    text_format(&job->out, "GNU %s (compatible; Lathe %s) 2.40\n", job->tool->name, job->version);
    diag_abandon(job->diags);
}

int job_next_option(Job *job, const char *letters, const struct option *words) {
    Arena scratch = job->arena;
    opterr = 0;
    int option = getopt_long(job->argc, job->argv, arena_concat(&scratch, ":", letters), words, NULL);
    if (option != '?' && option != ':')
        return option;
    const char *word = job->argv[optind - 1];
    bool is_letter = optopt && !str_starts_with(str_from(word), STR("--"));
    if (!is_letter && strcmp(word, "--help") == 0)
        job_show_help(job);
    if (!is_letter && strcmp(word, "--version") == 0)
        job_show_version(job);
    word = is_letter ? arena_format(&scratch, "-%c", optopt) : word;
    if (option == ':')
        diag_fatal(job->diags, NO_LOC, "the option '%s' needs a value", word);
    diag_fatal(job->diags, NO_LOC, "the option '%s' is %s; --help lists the options", word,
               is_letter ? "unknown"
               : optopt  ? "given a value, but takes none"
                         : "unknown or ambiguous");
}

StringList job_operands(Job *job, const char *otherwise) {
    StringList operands = {0};
    for (int i = optind; i < job->argc; i++)
        VEC_PUSH(&job->arena, &operands, job->argv[i]);
    if (!operands.count && otherwise)
        VEC_PUSH(&job->arena, &operands, otherwise);
    return operands;
}

unsigned job_radix(Job *job, const char *letter) {
    if (!*letter || !strchr("odx", *letter))
        diag_fatal(job->diags, NO_LOC, "the radix '%s' is none of o, d and x", letter);
    return *letter == 'o' ? 8 : *letter == 'd' ? 10 : 16;
}

int job_demangling_style(Job *job, const char *name) {
    int style;
    if (!demangling_style(name, &style))
        diag_fatal(job->diags, NO_LOC, "the style '%s' is none of auto, gnu-v3, rust, dlang, gnat, java and none",
                   name);
    return style;
}

void job_require_plain_unicode(Job *job, const char *treatment) {
    if (strcmp(treatment, "default") != 0 && strcmp(treatment, "d") != 0)
        diag_fatal(job->diags, NO_LOC, "--unicode=%s is not supported; only 'default' is", treatment);
}

// ---- Inputs

size_t job_read_some(Job *job, int descriptor, const char *name, char *buffer, size_t size) {
    for (;;) {
        ssize_t got = read(descriptor, buffer, size);
        if (got >= 0)
            return (size_t)got;
        if (errno != EINTR)
            diag_fatal(job->diags, NO_LOC, "cannot read '%s': %m", name);
    }
}

bool job_read_file(Arena *arena, const char *path, Str *image) {
    File file = {0};
    int error = file_read_among_many(arena, path, &file);
    if (error)
        diag_error(arena->pool->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    *image = file.contents;
    return !error;
}

static const char *subject_title(Arena *arena, const Subject *subject) {
    return subject->archive ? arena_format(arena, "%s(%s)", subject->archive, subject->name) : subject->name;
}

bool subject_check(Arena *arena, const Subject *subject, const char *problem) {
    if (problem)
        diag_error(arena->pool->diags, NO_LOC, "'%s' %s", subject_title(arena, subject), problem);
    return !problem;
}

void subject_warn(Arena *arena, const Subject *subject, const char *problem) {
    diag_warning(arena->pool->diags, WARN_UNNAMED, NO_LOC, "'%s' %s", subject_title(arena, subject), problem);
}

bool subject_open(Arena *arena, const Subject *subject, ElfFile *file) {
    return subject_check(arena, subject, elf_open_any(arena, file, subject->image));
}

bool job_read_operand(Arena *arena, const char *path, Operand *operand) {
    *operand = (Operand){0};
    if (!job_read_file(arena, path, &operand->image))
        return false;
    Subject whole = {path, NULL, operand->image, 0};
    operand->is_archive = archive_has_magic(operand->image);
    if (!operand->is_archive) {
        VEC_PUSH(arena, &operand->subjects, whole);
        return true;
    }
    Archive archive;
    if (!subject_check(arena, &whole, archive_open(&archive, operand->image)))
        return false;
    operand->is_thin = archive.is_thin;
    ArchiveMember member;
    for (uint64_t offset = archive.first_member; offset < archive.image.length; offset = member.next) {
        if (!subject_check(arena, &whole, archive_member(&archive, offset, &member)))
            return false;
        const char *name =
            archive.is_thin ? archive_thin_path(arena, path, member.name) : arena_string(arena, member.name);
        if (archive.is_thin && !job_read_file(arena, name, &member.contents))
            return false;
        VEC_PUSH(arena, &operand->subjects, (Subject){name, path, member.contents, offset});
    }
    return true;
}
