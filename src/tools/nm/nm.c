// nm: its options, and the headings of files and members.
#include "tools/nm/nm.h"

#include "obj/archive.h"
#include "obj/lto_symbols.h"
#include "tools/tools.h"

enum { BYTES_PER_PIECE = 512 << 10, MOST_STATUS = 255 };

typedef struct {
    Job *job;
    NmOptions options;
    bool has_many_files;
    Json json;
    Operand operand;
    VEC(uint32_t) piece_starts; // of an archive's members, and then their number
} Nm;

// ---- Objects

static void put_heading(const Nm *nm, const NmListing *listing, Text *out) {
    const NmOptions *options = &nm->options;
    const Subject *subject = listing->subject;
    bool is_named = !options->shows_file && (subject->archive || nm->has_many_files);
    if (options->format == BSD && is_named) {
        text_char(out, '\n');
        text_put(out, subject->name);
        text_put(out, ":\n");
        return;
    }
    if (options->format != SYSTEM_V && !(options->format == POSIX && is_named))
        return;
    if (options->format == SYSTEM_V)
        text_put(out, options->chosen == ONLY_UNDEFINED ? "\n\nUndefined symbols from " : "\n\nSymbols from ");
    if (subject->archive)
        text_format(out, "%s[%s]:\n", subject->archive, subject->name);
    else
        text_format(out, "%s:\n", subject->name);
    int extra = listing->is_narrow ? 0 : 8;
    if (options->format == SYSTEM_V)
        text_format(out, "\nName                  Value   %*sClass        Type         Size     %*sLine  Section\n\n",
                    extra, "", extra, "");
}

// An archive may hold other things than objects.
static void list_subject(Nm *nm, const Subject *subject, Text *out, ThreadBudget *threads, Arena scratch) {
    NmListing listing = {&nm->options, subject, threads, .count = 0};
    const char *problem = nm_read(&scratch, &listing);
    if (problem && subject->archive && !elf_has_magic(subject->image) && !lto_has_bitcode_magic(subject->image)) {
        subject_warn(&scratch, subject, problem);
        return;
    }
    if (!subject_check(&scratch, subject, problem))
        return;
    if (!listing.has_any && !nm->options.is_quiet)
        subject_warn(&scratch, subject, nm->options.is_dynamic ? "has no dynamic symbols" : "has no symbols");
    nm_sort(&scratch, &listing);
    if (nm->options.format == JSON) {
        nm_print_json(&listing, &nm->json, scratch);
    } else {
        put_heading(nm, &listing, out);
        nm_print(&listing, out, scratch);
    }
}

// ---- Archives

static void put_index(Nm *nm, const char *path, Arena scratch) {
    Text *out = &nm->job->out;
    Archive archive;
    const char *problem = archive_open(&archive, nm->operand.image);
    Str names = archive.symbol_names;
    if (archive.symbol_count)
        text_put(out, "\nArchive index:\n");
    for (uint32_t i = 0; i < archive.symbol_count && names.length && !problem; i++) {
        Arena line = scratch;
        ArchiveMember member;
        const char *name = str_take_until(&names, '\0').data;
        if ((problem = archive_member(&archive, archive_symbol_member(&archive, i), &member)))
            break;
        text_put(out, nm->options.demangles ? demangle_symbol(&line, name, nm->options.demangling) : name);
        text_put(out, " in ");
        text_str(out, archive.is_thin ? str_from(archive_thin_path(&line, path, member.name)) : member.name);
        text_char(out, '\n');
    }
    subject_check(&scratch, &(Subject){.name = path}, problem);
}

static void list_piece(void *context, size_t piece, Text *out, Arena scratch) {
    Nm *nm = context;
    for (uint32_t i = nm->piece_starts.items[piece]; i < nm->piece_starts.items[piece + 1]; i++)
        list_subject(nm, &nm->operand.subjects.items[i], out, NULL, scratch);
}

static void list_subjects(Nm *nm, Arena scratch) {
    Job *job = nm->job;
    const Operand *operand = &nm->operand;
    nm->piece_starts.count = nm->piece_starts.capacity = 0;
    for (size_t i = 0, size = BYTES_PER_PIECE; i < operand->subjects.count; i++) {
        if (size >= BYTES_PER_PIECE) {
            VEC_PUSH(&scratch, &nm->piece_starts, (uint32_t)i);
            size = 0;
        }
        size += operand->subjects.items[i].image.length;
    }
    size_t count = nm->piece_starts.count;
    VEC_PUSH(&scratch, &nm->piece_starts, operand->subjects.count);
    if (count > 2 && nm->options.format != JSON)
        text_in_parallel(&job->out, job->threads, count, list_piece, nm);
    else
        VEC_EACH(subject, &operand->subjects)
            list_subject(nm, subject, &job->out, job->threads, scratch);
}

static void list_file(Nm *nm, const char *path, Arena scratch) {
    Job *job = nm->job;
    if (!job_read_operand(&scratch, path, &nm->operand) && !nm->operand.subjects.count)
        return;
    if (nm->operand.is_archive && nm->has_many_files && nm->options.format == BSD)
        text_format(&job->out, "\n%s:\n", path);
    if (nm->operand.is_archive && nm->options.shows_index && nm->options.format != JSON)
        put_index(nm, path, scratch);
    list_subjects(nm, scratch);
}

// ---- Options

enum {
    IGNORED = 256,
    SIZE_SORT,
    QUIET,
    NO_DEMANGLE,
    DEEP,
    SHALLOW,
    SYNTHETIC,
    IFUNC_LETTERS,
    VERSIONS,
    NO_VERSIONS,
    UNICODE,
    AS_JSON
};

static const struct option words[] = {
    {"debug-syms", no_argument, NULL, 'a'},
    {"defined-only", no_argument, NULL, 'U'},
    {"demangle", optional_argument, NULL, 'C'},
    {"dynamic", no_argument, NULL, 'D'},
    {"extern-only", no_argument, NULL, 'g'},
    {"format", required_argument, NULL, 'f'},
    {"ifunc-chars", required_argument, NULL, IFUNC_LETTERS},
    {"json", no_argument, NULL, AS_JSON},
    {"just-symbols", no_argument, NULL, 'j'},
    {"line-numbers", no_argument, NULL, 'l'},
    {"no-demangle", no_argument, NULL, NO_DEMANGLE},
    {"no-recurse-limit", no_argument, NULL, DEEP},
    {"no-sort", no_argument, NULL, 'p'},
    {"no-weak", no_argument, NULL, 'W'},
    {"numeric-sort", no_argument, NULL, 'n'},
    {"plugin", required_argument, NULL, IGNORED},
    {"portability", no_argument, NULL, 'P'},
    {"print-armap", no_argument, NULL, 's'},
    {"print-file-name", no_argument, NULL, 'A'},
    {"print-size", no_argument, NULL, 'S'},
    {"quiet", no_argument, NULL, QUIET},
    {"radix", required_argument, NULL, 't'},
    {"recurse-limit", no_argument, NULL, SHALLOW},
    {"reverse-sort", no_argument, NULL, 'r'},
    {"size-sort", no_argument, NULL, SIZE_SORT},
    {"special-syms", no_argument, NULL, IGNORED},
    {"synthetic", no_argument, NULL, SYNTHETIC},
    {"target", required_argument, NULL, IGNORED},
    {"undefined-only", no_argument, NULL, 'u'},
    {"unicode", required_argument, NULL, UNICODE},
    {"with-symbol-versions", no_argument, NULL, VERSIONS},
    {"without-symbol-versions", no_argument, NULL, NO_VERSIONS},
    {0},
};

static void take_format(Job *job, NmOptions *options, const char *name) {
    switch (name[0] | 0x20) {
    case 'b': options->format = BSD; break;
    case 'p': options->format = POSIX; break;
    case 's': options->format = SYSTEM_V; break;
    case 'j': options->format = JUST_SYMBOLS; break;
    default: diag_fatal(job->diags, NO_LOC, "the format '%s' is none of bsd, posix, sysv and just-symbols", name);
    }
}

static void take_option(Job *job, NmOptions *options, int option) {
    switch (option) {
    case 'a': options->shows_debugging = true; break;
    case 'A':
    case 'o': options->shows_file = true; break;
    case 'B': options->format = BSD; break;
    case 'P': options->format = POSIX; break;
    case 'j': options->format = JUST_SYMBOLS; break;
    case 'f': take_format(job, options, optarg); break;
    case AS_JSON: options->format = JSON; break;
    case 'C':
        options->demangles = true;
        if (optarg)
            options->demangling.style = job_demangling_style(job, optarg);
        break;
    case NO_DEMANGLE: options->demangles = false; break;
    case DEEP:
    case SHALLOW: options->demangling.is_deep = option == DEEP; break;
    case 'D': options->is_dynamic = true; break;
    case 'g': options->only_external = true; break;
    case 'l': options->shows_lines = true; break;
    case 'n':
    case 'v': options->order = BY_ADDRESS; break;
    case 'p': options->order = UNSORTED; break;
    case SIZE_SORT: options->order = BY_SIZE; break;
    case 'r': options->is_reversed = true; break;
    case 's': options->shows_index = true; break;
    case 'S': options->shows_size = true; break;
    case 't': options->radix = job_radix(job, optarg); break;
    case 'u': options->chosen = ONLY_UNDEFINED; break;
    case 'U': options->chosen = ONLY_DEFINED; break;
    case 'W': options->omits_weak = true; break;
    case QUIET: options->is_quiet = true; break;
    case SYNTHETIC: options->shows_synthetic = true; break;
    case IFUNC_LETTERS: options->ifunc_letters = optarg; break;
    case VERSIONS:
    case NO_VERSIONS: options->omits_versions = option == NO_VERSIONS; break;
    case UNICODE: job_require_plain_unicode(job, optarg); break;
    case 'h':
    case 'H': job_show_help(job);
    case 'V': job_show_version(job);
    default: break;
    }
}

static void run(Job *job) {
    Nm nm = {job, {.radix = 16}, .json.out = &job->out};
    for (int option; (option = job_next_option(job, "aABCDef:ghHjlnopPrsSt:uUvVWX:", words)) != -1;)
        take_option(job, &nm.options, option);
    StringList paths = job_operands(job, "a.out");
    nm.has_many_files = paths.count > 1;
    nm.options.collation = nm.options.order == UNSORTED ? NULL : nm_collation();
    if (nm.options.format == JSON)
        json_open(&nm.json, NULL, '[');
    VEC_EACH(path, &paths) {
        uint32_t errors = job->diags->error_count;
        list_file(&nm, *path, job->arena);
        job->status += job->diags->error_count > errors && job->status < MOST_STATUS; // it counts the files that failed
    }
    if (nm.options.format == JSON) {
        json_close(&nm.json, ']');
        text_char(&job->out, '\n');
    }
    if (nm.options.collation)
        freelocale(nm.options.collation);
}

// libtool looks for "@FILE" in here.
const ObjectTool nm_tool = {"nm",
                            "[OPTIONS] [FILE...]\n"
                            "Lists the symbols of each object; by default of a.out.\n"
                            "Which:\n"
                            "  -D, --dynamic           the dynamic ones\n"
                            "  -g, --extern-only       only external ones\n"
                            "  -u, --undefined-only    only undefined ones\n"
                            "  -U, --defined-only      only defined ones\n"
                            "  -W, --no-weak           no weak ones\n"
                            "  -a, --debug-syms        those of files and sections too\n"
                            "  --synthetic             the entries of the PLT too\n"
                            "  -s, --print-armap       an archive's index too\n"
                            "In what order, if not by name:\n"
                            "  -n, --numeric-sort      by address\n"
                            "  --size-sort             by size\n"
                            "  -p, --no-sort           as in the file\n"
                            "  -r, --reverse-sort      backwards\n"
                            "How:\n"
                            "  -f, --format=FORMAT     bsd (-B), posix (-P), sysv or just-symbols (-j)\n"
                            "  --json                  as JSON\n"
                            "  -A, --print-file-name   with the file's name\n"
                            "  -S, --print-size        with sizes\n"
                            "  -l, --line-numbers      with places in the source\n"
                            "  -C, --demangle[=STYLE]  with C++ and Rust names as their authors wrote them\n"
                            "  -t, --radix=o|d|x       with numbers in this base\n"
                            "  --ifunc-chars=LETTERS   with these for global and local indirect functions\n"
                            "  --without-symbol-versions\n"
                            "  --quiet                 with no warning about a file that has none\n"
                            "  @FILE                   read more words from the file\n",
                            run};
