// ar and ranlib: their options, and each operation.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/ar/library.h"
#include "tools/tools.h"

enum { STATUS_NO_ARCHIVE = 9 };

typedef struct {
    Job *job;
    char operation; // one of "dmpqrtx", or M for a script
    char position;  // a or b, or 0
    LibraryOptions options;
    bool wants_index, is_quiet, is_verbose, is_deterministic, only_newer, keeps_times, shows_offsets, is_counted;
    unsigned skipped;
    const char *anchor_name, *output_folder, *dependencies;
    StringList files;
    Library *library;
    Member *anchor;
} Archiver;

static void report(Archiver *ar, char action, const char *name) {
    if (ar->is_verbose)
        text_format(&ar->job->out, "%c - %s\n", action, name);
}

// ---- Changing

// The member that the next one goes after. So, as in GNU's, several that go after one member end up in reverse.
static Member *place(const Archiver *ar) {
    return !ar->anchor ? ar->library->ring.previous : ar->position == 'a' ? ar->anchor : ar->anchor->previous;
}

static void remove_member(Archiver *ar, Member *member) {
    if (member == ar->anchor)
        ar->anchor = ar->position == 'a' ? member->next : member->previous;
    member_remove(member);
}

static bool is_newer(const char *path, const Member *member) {
    struct stat status;
    return stat(path, &status) != 0 || status.st_mtime > (time_t)member->entry.stamp.modified;
}

// GNU's linker reads the libraries that an archive needs from this member, which is the second.
static void record_dependencies(Archiver *ar) {
    Library *library = ar->library;
    Member *old = library_claim(library, "__.LIBDEP", 0), *member = ARENA_NEW(&ar->job->arena, Member);
    Str text = {ar->dependencies, strlen(ar->dependencies) + 1};
    member->entry = (ArchiveEntry){STR("__.LIBDEP"), text, ARCHIVE_DETERMINISTIC_STAMP};
    member_insert(old ? old : library->ring.next, member);
    if (old)
        member_remove(old);
}

static bool add_files(Archiver *ar) {
    bool has_changed = ar->dependencies;
    VEC_EACH(path, &ar->files) {
        Member *old = ar->operation == 'r' ? library_claim(ar->library, *path, 0) : NULL;
        if (old && ar->only_newer && !is_newer(*path, old))
            continue;
        library_add_file(ar->library, old && !ar->position ? old : place(ar), *path);
        if (old)
            remove_member(ar, old);
        report(ar, old ? 'r' : 'a', *path);
        has_changed = true;
    }
    if (ar->dependencies)
        record_dependencies(ar);
    return has_changed;
}

static bool delete_members(Archiver *ar) {
    bool has_changed = false;
    VEC_EACH(name, &ar->files) {
        Member *member = library_claim(ar->library, *name, ar->skipped);
        if (member) {
            member_remove(member);
            report(ar, 'd', *name);
            has_changed = true;
        } else if (ar->is_verbose) {
            text_format(&ar->job->out, "No member named `%s'\n", *name);
        }
    }
    return has_changed;
}

static bool move_members(Archiver *ar) {
    VEC_EACH(name, &ar->files) {
        Member *member = library_claim(ar->library, *name, 0);
        member = member ? member : library_find(ar->library, *name);
        if (!member)
            diag_fatal(ar->job->diags, NO_LOC, "'%s' has no member '%s'", ar->library->path, *name);
        ar->anchor = member == ar->anchor ? NULL : ar->anchor;
        member_remove(member);
        member_insert(place(ar), member);
        report(ar, 'm', *name);
    }
    return ar->files.count;
}

static void change(Archiver *ar) {
    Library *library = ar->library;
    bool is_adding = ar->operation == 'r' || ar->operation == 'q';
    if (is_adding && library->is_thin != ar->options.is_thin && library->ring.next != &library->ring)
        diag_fatal(ar->job->diags, NO_LOC, "'%s' is %s", library->path,
                   library->is_thin ? "a thin archive, so adding to it needs --thin"
                                    : "an ordinary archive, and cannot be made thin");
    ar->anchor = ar->position ? library_find(library, ar->anchor_name) : NULL;
    bool has_changed = is_adding ? add_files(ar) : ar->operation == 'd' ? delete_members(ar) : move_members(ar);
    if (has_changed || !library->image.length || ar->wants_index)
        library_save(library);
}

// ---- Reading

static void visit(Archiver *ar, Member *member) {
    if (ar->operation == 't') {
        member_list(ar->library, member, ar->is_verbose, ar->shows_offsets);
    } else if (ar->operation == 'p') {
        if (ar->is_verbose)
            text_format(&ar->job->out, "\n<%s>\n\n", member->name);
        text_str(&ar->job->out, library_contents(ar->library, member));
    } else {
        report(ar, 'x', member_extract(ar->library, member, ar->output_folder, ar->keeps_times));
    }
}

static void visit_members(Archiver *ar) {
    if (ar->operation == 'x' && ar->library->is_thin)
        diag_fatal(ar->job->diags, NO_LOC, "'%s' is thin, so its members are files already", ar->library->path);
    if (!ar->files.count)
        EACH_MEMBER(member, ar->library)
    visit(ar, member);
    VEC_EACH(name, &ar->files) {
        Member *member = library_claim(ar->library, *name, ar->skipped);
        if (member)
            visit(ar, member);
        else
            diag_warning(ar->job->diags, WARN_UNNAMED, NO_LOC, "'%s' has no member '%s'", ar->library->path, *name);
    }
}

// ---- Options

enum { PLUGIN = 256, TARGET, OUTPUT };

static void take_letter(Archiver *ar, int letter) {
    Job *job = ar->job;
    switch (letter) {
    case 'd':
    case 'm':
    case 'p':
    case 'q':
    case 'r':
    case 't':
    case 'x':
    case 'M':
        if (ar->operation && ar->operation != letter)
            diag_fatal(job->diags, NO_LOC, "'%c' and '%c' are both operations; give one", ar->operation, letter);
        ar->operation = (char)letter;
        break;
    case 'a': ar->position = 'a'; break;
    case 'b':
    case 'i': ar->position = 'b'; break;
    case 'c': ar->is_quiet = true; break;
    case 'D':
    case 'U':
        ar->is_deterministic = letter == 'D';
        ar->options.keeps_stamps = letter == 'U';
        break;
    case 'f': ar->options.cuts_names = true; break;
    case 'l': ar->dependencies = optarg; break;
    case 'N': ar->is_counted = true; break;
    case 'o': ar->keeps_times = true; break;
    case 'O': ar->shows_offsets = true; break;
    case 'P': ar->options.keeps_paths = true; break;
    case 's':
    case 'S':
        ar->wants_index = letter == 's';
        ar->options.omits_index = letter == 'S';
        break;
    case 'T': ar->options.is_thin = true; break;
    case 'u': ar->only_newer = true; break;
    case 'v': ar->is_verbose = true; break;
    case 'h': job_show_help(job);
    case 'V': job_show_version(job);
    case OUTPUT: ar->output_folder = optarg; break;
    case PLUGIN:
    case TARGET:
    case '-': break;
    default: diag_fatal(job->diags, NO_LOC, "the letter '%c' is unknown; --help lists the letters", letter);
    }
}

static const char *take_operand(Archiver *ar, const char *what) {
    if (!ar->files.count)
        diag_fatal(ar->job->diags, NO_LOC, "%s is missing; --help lists the options", what);
    ar->files.count--;
    return *ar->files.items++;
}

// The letters may come with dashes, or as the first word without one.
static void read_options(Archiver *ar) {
    static const struct option words[] = {
        {"plugin", required_argument, NULL, PLUGIN},
        {"target", required_argument, NULL, TARGET},
        {"output", required_argument, NULL, OUTPUT},
        {"record-libdeps", required_argument, NULL, 'l'},
        {"thin", no_argument, NULL, 'T'},
        {0},
    };
    Job *job = ar->job;
    bool starts_with_letters = job->argc > 1 && job->argv[1][0] != '-';
    for (int option; (option = job_next_option(job, "dmpqrtxMabicDUfl:NoOPsSTuvhV", words)) != -1;)
        take_letter(ar, option);
    ar->files = job_operands(job, NULL);
    if (starts_with_letters || (!ar->operation && !ar->wants_index)) {
        for (const char *letter = take_operand(ar, "the operation"); *letter; letter++) {
            // Inside the word, as in old makefiles' `ar clq`, it means nothing.
            if (*letter == 'l' && !letter[1])
                ar->dependencies = take_operand(ar, "the list of dependencies");
            else if (*letter != 'l')
                take_letter(ar, *letter);
        }
    }
    if (!ar->operation && !ar->wants_index)
        diag_fatal(job->diags, NO_LOC, "the operation is missing: it is one of d, m, p, q, r, s, t and x");
    if (ar->only_newer && (ar->operation != 'r' || ar->is_deterministic))
        diag_fatal(job->diags, NO_LOC, "'u' goes only with 'r', and not with 'D', which keeps no times");
    if (ar->is_counted && ar->operation != 'x' && ar->operation != 'd')
        diag_fatal(job->diags, NO_LOC, "'N' goes only with 'x' and 'd'");
    if (ar->position)
        ar->anchor_name = take_operand(ar, "the member that gives the position");
    if (ar->is_counted) {
        const char *count = take_operand(ar, "the count");
        long number = strtol(count, NULL, 10);
        if (number < 1)
            diag_fatal(job->diags, NO_LOC, "the count '%s' is not a positive number", count);
        ar->skipped = (unsigned)MIN(number - 1, INT32_MAX);
    }
}

static void run_ar(Job *job) {
    Archiver ar = {.job = job};
    read_options(&ar);
    if (ar.operation == 'M') {
        library_run_script(job, ar.options);
        return;
    }
    const char *path = take_operand(&ar, "the archive");
    if (!ar.operation || (ar.operation == 't' && ar.wants_index)) {
        library_save(library_open(job, path, ar.options));
        return;
    }
    ar.library = library_new(job, path, ar.options);
    bool is_changing = strchr("dmqr", ar.operation);
    int error = library_load(ar.library);
    if (error && (error != ENOENT || !is_changing)) {
        job->status = error == ENOENT ? STATUS_NO_ARCHIVE : EXIT_FAILURE;
        diag_fatal(job->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    }
    if (error && !ar.is_quiet)
        diag_warning(job->diags, WARN_UNNAMED, NO_LOC, "creating '%s'; 'c' silences this", path);
    if (ar.files.count || ar.dependencies)
        library_index_names(ar.library);
    if (is_changing)
        change(&ar);
    else
        visit_members(&ar);
}

static void write_index(void *library) {
    Library *named = library;
    library_save(library_open(named->job, named->path, named->options));
}

static void run_ranlib(Job *job) {
    static const struct option words[] = {{"plugin", required_argument, NULL, PLUGIN}, {0}};
    LibraryOptions options = {0};
    for (int option; (option = job_next_option(job, "DUthHvV", words)) != -1;) {
        if (option == 'h' || option == 'H')
            job_show_help(job);
        if (option == 'v' || option == 'V')
            job_show_version(job);
        if (option == 'D' || option == 'U')
            options.keeps_stamps = option == 'U';
    }
    StringList paths = job_operands(job, NULL);
    if (!paths.count)
        diag_fatal(job->diags, NO_LOC, "the archive is missing; --help lists the options");
    VEC_EACH(path, &paths)
        diag_guard(job->diags, write_index, library_new(job, *path, options));
}

// Meson looks for "[D]", "[T]" and "@<" in here.
const ObjectTool ar_tool = {"ar",
                            "[-]OPERATION[MODIFIERS] [MEMBER] [COUNT] ARCHIVE [FILE...]\n"
                            "       lathe ar -M <SCRIPT\n"
                            "Operations:\n"
                            "  r  add files, replacing members of their names    q  append files\n"
                            "  d  delete members                                 m  move members\n"
                            "  t  list members                                   p  print members\n"
                            "  x  extract members                                s  write the index\n"
                            "Modifiers:\n"
                            "  [a] [b] [i]  put them after MEMBER, or before it\n"
                            "  [c]          create the archive without a warning\n"
                            "  [D] [U]      store no times and owners (the default), or the real ones\n"
                            "  [f]          cut names to 15 characters\n"
                            "  [N]          take the COUNTth member of a name\n"
                            "  [o]          give extracted files their stored times\n"
                            "  [O]          list offsets too\n"
                            "  [P]          store and match whole paths\n"
                            "  [s] [S]      write an index (the default), or none\n"
                            "  [T] --thin   store the paths of files, and not their contents\n"
                            "  [u]          replace only members that are older than their files\n"
                            "  [v]          say more\n"
                            "  --output=FOLDER        extract into it\n"
                            "  --record-libdeps=TEXT  store the libraries that this one needs\n"
                            "  --plugin=FILE, --target=NAME  accepted, and not needed\n"
                            "  @<file>                read more words from the file\n",
                            run_ar};

const ObjectTool ranlib_tool = {"ranlib",
                                "[OPTIONS] ARCHIVE...\n"
                                "Writes the index of each archive.\n"
                                "  -D, -U             give the index no time (the default), or the present one\n"
                                "  -t, --plugin=FILE  accepted, and not needed\n",
                                run_ranlib};
