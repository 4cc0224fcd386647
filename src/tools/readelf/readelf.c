// readelf: its options, and the order of files and views.
#include "tools/readelf/readelf.h"

#include <stdlib.h>

#include "obj/archive.h"
#include "tools/tools.h"

// ---- One ELF file

static void show_machine(Reading *reading) {
    readelf_show_attributes(reading);
    if (reading->machine == EM_MIPS)
        readelf_show_mips(reading);
}

static void show_dwarf(Reading *reading) {
    dwarf_dump(&reading->request->dwarf, DWARF_ALL_FILES, reading->subject, &reading->file, reading->out,
               reading->threads, reading->arena);
}

static const struct {
    uint32_t views;
    void (*show)(Reading *reading), (*add_json)(Reading *reading);
} views[] = {
    {VIEW_HEADER, readelf_show_header, readelf_header_json},
    {VIEW_SECTIONS, readelf_show_sections, readelf_sections_json},
    {VIEW_GROUPS, readelf_show_groups, readelf_groups_json},
    {VIEW_SEGMENTS, readelf_show_segments, readelf_segments_json},
    {VIEW_DYNAMIC, readelf_show_dynamic, readelf_dynamic_json},
    {VIEW_RELOCATIONS, readelf_show_relocations, readelf_relocations_json},
    {VIEW_UNWIND, readelf_show_unwind, NULL},
    {VIEW_SYMBOLS | VIEW_DYNAMIC_SYMBOLS, readelf_show_symbols, readelf_symbols_json},
    {VIEW_HISTOGRAM, readelf_show_histograms, readelf_histograms_json},
    {VIEW_VERSIONS, readelf_show_versions, readelf_versions_json},
    {VIEW_DUMPS, readelf_show_dumps, readelf_dumps_json},
    {VIEW_DWARF, show_dwarf, NULL},
    {VIEW_NOTES, readelf_show_notes, readelf_notes_json},
    {VIEW_MACHINE, show_machine, readelf_attributes_json},
};

typedef struct {
    Request request;
    Job *job;
    Json json;
    bool has_many_files;
    const char *path;
    Operand operand;
    ThreadBudget *threads_of_subject; // NULL while the members of an archive have the threads
} Run;

static void put_member(const Run *run, Text *out, const char *name) {
    text_format(out, run->operand.is_thin ? "%s[%s]" : "%s(%s)", run->path, name);
}

static void put_heading(const Run *run, Text *out, const Subject *subject) {
    Str image = subject->image;
    bool is_64_bit = image.length > EI_CLASS && image.data[EI_CLASS] == ELFCLASS64;
    if (image.length < (is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)))
        return;
    if (!subject->archive && !run->has_many_files)
        return;
    text_put(out, "\nFile: ");
    if (subject->archive)
        put_member(run, out, subject->name);
    else
        text_put(out, subject->name);
    text_char(out, '\n');
}

static void show_subject(void *context, size_t index, Text *out, Arena scratch) {
    const Run *run = context;
    Reading reading = {.request = &run->request,
                       .subject = &run->operand.subjects.items[index],
                       .out = out,
                       .arena = scratch,
                       .threads = run->threads_of_subject};
    put_heading(run, out, reading.subject);
    if (!readelf_open(&reading))
        return;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (views[i].views & run->request.views)
            views[i].show(&reading);
}

static void add_subject(Run *run, const Subject *subject, Arena scratch) {
    Reading reading = {&run->request, subject, run->json.out, run->json, scratch, .threads = NULL};
    if (!readelf_open(&reading))
        return;
    json_open(&reading.json, NULL, '{');
    json_string(&reading.json, "file", subject->name);
    json_string(&reading.json, "archive", subject->archive);
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (views[i].views & run->request.views && views[i].add_json)
            views[i].add_json(&reading);
    json_close(&reading.json, '}');
    run->json = reading.json;
}

// ---- The index of an archive

static void show_index_entries(Run *run, const Archive *archive, const Subject *whole, Arena scratch) {
    Text *out = &run->job->out;
    Str names = archive->symbol_names;
    const char *member_name = NULL;
    for (uint32_t i = 0; i < archive->symbol_count; i++) {
        uint64_t offset = archive_symbol_member(archive, i);
        bool is_new_member = !i || offset != archive_symbol_member(archive, i - 1);
        ArchiveMember member;
        if (is_new_member && !subject_check(&scratch, whole, archive_member(archive, offset, &member)))
            return;
        if (is_new_member)
            member_name = arena_string(&scratch, member.name);
        Str name = str_take_until(&names, '\0');
        if (run->request.is_json) {
            json_open(&run->json, NULL, '{');
            json_string(&run->json, "symbol", arena_string(&scratch, name));
            json_string(&run->json, "member", member_name);
            json_unsigned(&run->json, "offset", offset);
            json_close(&run->json, '}');
            continue;
        }
        if (is_new_member) {
            text_put(out, "Contents of binary ");
            put_member(run, out, member_name);
            text_format(out, " at offset 0x%lx\n", offset);
        }
        text_char(out, '\t');
        text_str(out, name);
        text_char(out, '\n');
    }
}

static void show_index(Run *run, Arena scratch) {
    Subject whole = {.name = run->path, .image = run->operand.image};
    Archive archive;
    if (!run->operand.is_archive) {
        subject_warn(&scratch, &whole, "is not an archive, and so has no index");
    } else if (archive_open(&archive, whole.image) || !archive.has_index) {
        if (!run->request.is_json)
            text_format(&run->job->out, "%s has no archive index\n", run->path);
    } else if (run->request.is_json) {
        json_open(&run->json, NULL, '{');
        json_string(&run->json, "file", run->path);
        json_string(&run->json, "archive", NULL);
        json_open(&run->json, "index", '[');
        show_index_entries(run, &archive, &whole, scratch);
        json_close(&run->json, ']');
        json_close(&run->json, '}');
    } else {
        text_format(&run->job->out, "Index of archive %s: (%u entries, 0x%zx bytes in the symbol table)\n", run->path,
                    archive.symbol_count, archive.symbol_names.length);
        show_index_entries(run, &archive, &whole, scratch);
    }
}

// ---- One operand

enum { SMALLEST_SHARED_ARCHIVE = 256 << 10 }; // bytes; threads cost more than they save on less

static void show_operand(Run *run, Arena scratch) {
    if (!job_read_operand(&scratch, run->path, &run->operand))
        return;
    if (run->request.views & VIEW_ARCHIVE_INDEX)
        show_index(run, scratch);
    if (run->request.views == VIEW_ARCHIVE_INDEX && run->operand.is_archive)
        return;
    size_t count = run->operand.subjects.count;
    if (!run->request.is_json && count > 1 && run->operand.image.length >= SMALLEST_SHARED_ARCHIVE) {
        run->threads_of_subject = NULL;
        text_in_parallel(&run->job->out, run->job->threads, count, show_subject, run);
        return;
    }
    run->threads_of_subject = run->job->threads;
    for (size_t i = 0; i < count; i++)
        if (run->request.is_json)
            add_subject(run, &run->operand.subjects.items[i], scratch);
        else
            show_subject(run, i, &run->job->out, scratch);
}

// ---- Options

enum { DYN_SYMS = 256, DEBUG_DUMP, DWARF_DEPTH, SYM_BASE, NO_DEMANGLE, SHALLOW, DEEP, JSON };

// clang-format off
static const struct option words[] = {
    {"all", 0, 0, 'a'}, {"file-header", 0, 0, 'h'}, {"program-headers", 0, 0, 'l'}, {"segments", 0, 0, 'l'},
    {"section-headers", 0, 0, 'S'}, {"sections", 0, 0, 'S'}, {"section-groups", 0, 0, 'g'},
    {"section-details", 0, 0, 't'}, {"full-section-name", 0, 0, 'N'}, {"headers", 0, 0, 'e'}, {"syms", 0, 0, 's'},
    {"symbols", 0, 0, 's'}, {"dyn-syms", 0, 0, DYN_SYMS}, {"sym-base", optional_argument, 0, SYM_BASE},
    {"demangle", optional_argument, 0, 'C'}, {"no-demangle", 0, 0, NO_DEMANGLE},
    {"recurse-limit", 0, 0, SHALLOW}, {"no-recurse-limit", 0, 0, DEEP}, {"no-recursion-limit", 0, 0, DEEP},
    {"notes", 0, 0, 'n'}, {"relocs", 0, 0, 'r'}, {"unwind", 0, 0, 'u'}, {"dynamic", 0, 0, 'd'},
    {"version-info", 0, 0, 'V'}, {"arch-specific", 0, 0, 'A'}, {"archive-index", 0, 0, 'c'},
    {"use-dynamic", 0, 0, 'D'}, {"hex-dump", required_argument, 0, 'x'}, {"string-dump", required_argument, 0, 'p'},
    {"decompress", 0, 0, 'z'}, {"debug-dump", optional_argument, 0, DEBUG_DUMP}, {"histogram", 0, 0, 'I'},
    {"dwarf-depth", required_argument, 0, DWARF_DEPTH},
    {"wide", 0, 0, 'W'}, {"silent-truncation", 0, 0, 'T'}, {"json", 0, 0, JSON}, {"help", 0, 0, 'H'},
    {"version", 0, 0, 'v'}, {"relocated-dump", required_argument, 0, 'R'},
    {"unicode", required_argument, 0, 'U'}, {0},
};
// clang-format on

static uint32_t views_of_option(int option) {
    switch (option) {
    case 'a': return VIEWS_OF_ALL;
    case 'e': return VIEW_HEADER | VIEW_SECTIONS | VIEW_SEGMENTS;
    case 'h': return VIEW_HEADER;
    case 'S':
    case 't':
    case 'N': return VIEW_SECTIONS;
    case 'g': return VIEW_GROUPS;
    case 'l': return VIEW_SEGMENTS;
    case 'd': return VIEW_DYNAMIC;
    case 'r': return VIEW_RELOCATIONS;
    case 'u': return VIEW_UNWIND;
    case 's': return VIEW_SYMBOLS;
    case DYN_SYMS: return VIEW_DYNAMIC_SYMBOLS;
    case 'I': return VIEW_HISTOGRAM;
    case 'V': return VIEW_VERSIONS;
    case 'x':
    case 'R':
    case 'p': return VIEW_DUMPS;
    case 'w':
    case DEBUG_DUMP: return VIEW_DWARF;
    case 'n': return VIEW_NOTES;
    case 'A': return VIEW_MACHINE;
    case 'c': return VIEW_ARCHIVE_INDEX;
    default: return 0;
    }
}

static unsigned parse_size_base(Job *job, const char *value) {
    char *end = NULL;
    unsigned long base = value ? strtoul(value, &end, 0) : 0;
    if ((end && *end) || (base && base != 8 && base != 10 && base != 16))
        diag_fatal(job->diags, NO_LOC, "--sym-base takes 0, 8, 10 or 16, not '%s'", value);
    return (unsigned)base;
}

static void parse_options(Job *job, Request *request) {
    for (int option; (option = job_next_option(job, "ACDHINR:STU:VWacdeghlnp:rstuvw::x:z", words)) != -1;) {
        request->views |= views_of_option(option);
        switch (option) {
        case 't':
        case 'N': request->shows_details = true; break;
        case 'x': VEC_PUSH(&job->arena, &request->dumps, (Dump){optarg, DUMP_HEX}); break;
        case 'R': VEC_PUSH(&job->arena, &request->dumps, (Dump){optarg, DUMP_RELOCATED}); break;
        case 'p': VEC_PUSH(&job->arena, &request->dumps, (Dump){optarg, DUMP_STRINGS}); break;
        case 'w': dwarf_dumps_add_letters(&request->dwarf, job->diags, optarg); break;
        case DEBUG_DUMP: dwarf_dumps_add_words(&request->dwarf, job->diags, optarg); break;
        case DWARF_DEPTH: request->dwarf.depth = strtoull(optarg, NULL, 0); break;
        case SYM_BASE: request->size_base = parse_size_base(job, optarg); break;
        case 'C':
            request->demangles = true;
            request->demangling.style = job_demangling_style(job, optarg ? optarg : "auto");
            break;
        case SHALLOW:
        case DEEP: request->demangling.is_deep = option == DEEP; break;
        case 'U': job_require_plain_unicode(job, optarg); break;
        case NO_DEMANGLE: request->demangles = false; break;
        case 'D': request->uses_dynamic = true; break;
        case 'T': request->cuts_silently = true; break;
        case 'W': request->is_wide = request->dwarf.is_wide = true; break;
        case 'z': request->decompresses = true; break;
        case JSON: request->is_json = true; break;
        case 'H': job_show_help(job);
        case 'v': job_show_version(job);
        default: break;
        }
    }
    if (!request->views)
        diag_fatal(job->diags, NO_LOC, "no view is asked for: -a shows most, and --help lists them");
    if (request->is_json && (request->views & VIEW_DWARF || request->views == VIEW_UNWIND))
        diag_fatal(job->diags, NO_LOC, "--json has no form for debugging or unwinding information");
}

static void run_readelf(Job *job) {
    Run run = {.job = job, .json = {&job->out, false}};
    parse_options(job, &run.request);
    StringList paths = job_operands(job, NULL);
    if (!paths.count)
        diag_fatal(job->diags, NO_LOC, "no file is given");
    run.has_many_files = paths.count > 1;
    if (run.request.is_json)
        json_open(&run.json, NULL, '[');
    VEC_EACH(path, &paths) {
        run.path = *path;
        show_operand(&run, job->arena);
    }
    if (run.request.is_json) {
        json_close(&run.json, ']');
        text_char(&job->out, '\n');
    }
}

const ObjectTool readelf_tool = {
    "readelf",
    "OPTION... FILE...\n"
    "  -a, --all                  -h -S -g -l -d -r -u -s -I -V -n -A\n"
    "  -e, --headers              -h -S -l\n"
    "  -h, --file-header          the ELF header\n"
    "  -S, --section-headers      the sections; -t, --section-details spells out their flags\n"
    "  -g, --section-groups       the groups of sections\n"
    "  -l, --program-headers      the segments\n"
    "  -d, --dynamic              the dynamic section\n"
    "  -r, --relocs               the relocations\n"
    "  -u, --unwind               ARM's unwind tables\n"
    "  -s, --syms                 the symbols; --dyn-syms, only the dynamic ones\n"
    "  -I, --histogram            the lengths of the hash tables' chains\n"
    "  -V, --version-info         the versions that are defined and needed\n"
    "  -n, --notes                the notes\n"
    "  -A, --arch-specific        the attributes, and what else the machine has\n"
    "  -c, --archive-index        the index of an archive\n"
    "  -x, --hex-dump=SECTION     a section, by name or number, as bytes\n"
    "  -R, --relocated-dump=SECTION  the same, with its relocations applied\n"
    "  -p, --string-dump=SECTION  a section as strings\n"
    "  -w, --debug-dump[=KINDS]   debugging information\n"
    "  -z, --decompress           dump compressed sections expanded\n"
    "  -D, --use-dynamic          find symbols and relocations through the dynamic section\n"
    "  -C, --demangle             show C++ and Rust names as they were written\n"
    "  -W, --wide                 cut no names, and use long lines\n"
    "  -T, --silent-truncation    put no [...] after a name that is cut\n"
    "      --sym-base=BASE        show symbols' sizes in base 8, 10 or 16\n"
    "      --json                 print JSON\n",
    run_readelf};
