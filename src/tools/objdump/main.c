// objdump: its options, and the order of what it prints.
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tools/objdump/objdump.h"
#include "tools/tools.h"

static const char usage[] =
    "OPTION... [FILE...]\n"
    "What to show:\n"
    "  -a, --archive-headers     each member's header\n"
    "  -f, --file-headers        the architecture and the start address\n"
    "  -p, --private-headers     segments, the dynamic section and versions\n"
    "  -h, --section-headers     the sections\n"
    "  -x, --all-headers         all of -afphrt\n"
    "  -t, --syms                symbols; -T, --dynamic-syms: the dynamic ones\n"
    "  -r, --reloc               relocations; -R, --dynamic-reloc: the dynamic ones\n"
    "  -s, --full-contents       the bytes of each section\n"
    "  -d, --disassemble[=NAME]  the code, or that of one symbol\n"
    "  -D, --disassemble-all     every section as code\n"
    "  -S, --source              the code with its source; --source-comment[=TEXT] marks those lines\n"
    "  -W, --dwarf[=KINDS]       debugging information\n"
    "How:\n"
    "  -j, --section=NAME        only this section\n"
    "  --start-address=N, --stop-address=N, --adjust-vma=N\n"
    "  -C, --demangle            C++ and Rust names as they were written\n"
    "  -l, --line-numbers        files and lines; --inlines: and what they were inlined into\n"
    "  -I, --include=FOLDER      look for source there too\n"
    "  --prefix=FOLDER           put it before absolute paths of source, less --prefix-strip=N folders\n"
    "  -M intel, -M att          the syntax\n"
    "  -b binary -m i386:x86-64  take the file as plain bytes\n"
    "  -w, --wide                do not break lines; --insn-width=N: after so many bytes\n"
    "  -z, --disassemble-zeroes  do not skip runs of zeros\n"
    "  -F, --file-offsets        where in the file each address is\n"
    "  --[no-]show-raw-insn, --no-addresses, --prefix-addresses, --show-all-symbols, --file-start-context\n";

// ---- Options

enum {
    START = 256,
    STOP,
    ADJUST,
    WIDTH,
    SHOW_RAW,
    HIDE_RAW,
    NO_ADDRESSES,
    PREFIX_ADDRESSES,
    SOURCE_COMMENT,
    INLINES,
    DWARF,
    RECURSE_LIMIT,
    NO_RECURSE_LIMIT,
    DWARF_DEPTH,
    PREFIX,
    PREFIX_STRIP,
    FILE_START,
    ALL_SYMBOLS,
    ORNAMENT,
    IGNORED,
};

static const struct option words[] = {
    {"adjust-vma", required_argument, NULL, ADJUST},
    {"all-headers", no_argument, NULL, 'x'},
    {"architecture", required_argument, NULL, 'm'},
    {"archive-headers", no_argument, NULL, 'a'},
    {"demangle", optional_argument, NULL, 'C'},
    {"disassemble", optional_argument, NULL, 'd'},
    {"disassemble-all", no_argument, NULL, 'D'},
    {"disassemble-zeroes", no_argument, NULL, 'z'},
    {"disassembler-color", required_argument, NULL, ORNAMENT},
    {"disassembler-options", required_argument, NULL, 'M'},
    {"dwarf", optional_argument, NULL, DWARF},
    {"dwarf-depth", required_argument, NULL, DWARF_DEPTH},
    {"dynamic-reloc", no_argument, NULL, 'R'},
    {"dynamic-syms", no_argument, NULL, 'T'},
    {"endian", required_argument, NULL, 'E'},
    {"file-headers", no_argument, NULL, 'f'},
    {"file-offsets", no_argument, NULL, 'F'},
    {"file-start-context", no_argument, NULL, FILE_START},
    {"full-contents", no_argument, NULL, 's'},
    {"headers", no_argument, NULL, 'h'},
    {"include", required_argument, NULL, 'I'},
    {"inlines", no_argument, NULL, INLINES},
    {"insn-width", required_argument, NULL, WIDTH},
    {"line-numbers", no_argument, NULL, 'l'},
    {"no-addresses", no_argument, NULL, NO_ADDRESSES},
    {"no-recurse-limit", no_argument, NULL, NO_RECURSE_LIMIT},
    {"no-show-raw-insn", no_argument, NULL, HIDE_RAW},
    {"prefix", required_argument, NULL, PREFIX},
    {"prefix-addresses", no_argument, NULL, PREFIX_ADDRESSES},
    {"prefix-strip", required_argument, NULL, PREFIX_STRIP},
    {"private-headers", no_argument, NULL, 'p'},
    {"recurse-limit", no_argument, NULL, RECURSE_LIMIT},
    {"reloc", no_argument, NULL, 'r'},
    {"section", required_argument, NULL, 'j'},
    {"section-headers", no_argument, NULL, 'h'},
    {"show-all-symbols", no_argument, NULL, ALL_SYMBOLS},
    {"show-raw-insn", no_argument, NULL, SHOW_RAW},
    {"source", no_argument, NULL, 'S'},
    {"source-comment", optional_argument, NULL, SOURCE_COMMENT},
    {"special-syms", no_argument, NULL, IGNORED}, // x86-64 has none
    {"start-address", required_argument, NULL, START},
    {"stop-address", required_argument, NULL, STOP},
    {"syms", no_argument, NULL, 't'},
    {"target", required_argument, NULL, 'b'},
    {"unicode", required_argument, NULL, 'U'},
    {"visualize-jumps", optional_argument, NULL, ORNAMENT},
    {"wide", no_argument, NULL, 'w'},
    {0},
};

static uint64_t number_option(Job *job, const char *option) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(optarg, &end, 0);
    if (errno || end == optarg || *end)
        diag_fatal(job->diags, NO_LOC, "the option '%s' needs a number, not '%s'", option, optarg);
    return number;
}

static void choose_syntax(Job *job, Request *request) {
    for (Str rest = str_from(optarg); rest.length;) {
        Str word = str_take_until(&rest, ',');
        if (str_equal(word, STR("intel")) || str_equal(word, STR("att")))
            request->syntax = word.data[0] == 'i' ? SYNTAX_INTEL : SYNTAX_ATT;
        else if (word.length && !str_equal(word, STR("x86-64")) && !str_equal(word, STR("amd64")) &&
                 !str_equal(word, STR("intel-mnemonic")) && !str_equal(word, STR("att-mnemonic")))
            diag_fatal(job->diags, NO_LOC, "'-M %.*s' is not supported; 'att', 'intel' and 'x86-64' are",
                       STR_ARGS(word));
    }
}

static void choose_machine(Job *job, Request *request) {
    request->has_machine = true;
    if (strcmp(optarg, "i386:x86-64:intel") == 0)
        request->syntax = SYNTAX_INTEL;
    else if (strcmp(optarg, "i386:x86-64") != 0)
        diag_fatal(job->diags, NO_LOC, "cannot disassemble for '%s': only for i386:x86-64", optarg);
}

static void choose_format(Job *job, Request *request) {
    request->is_binary = strcmp(optarg, "binary") == 0;
    if (!request->is_binary && strcmp(optarg, "elf64-x86-64") != 0)
        diag_fatal(job->diags, NO_LOC, "the format '%s' is not supported; 'binary' and 'elf64-x86-64' are", optarg);
}

// False if it is not one of the options that ask for something to be shown.
static bool take_topic(Job *job, Request *request, int option) {
    switch (option) {
    case 'x':
        request->archive_header = request->file_header = request->private_headers = true;
        request->section_headers = request->symbols = request->relocations = true;
        break;
    case 'a': request->archive_header = true; break;
    case 'f': request->file_header = true; break;
    case 'p': request->private_headers = true; break;
    case 'h': request->section_headers = true; break;
    case 't': request->symbols = true; break;
    case 'T': request->dynamic_symbols = true; break;
    case 'r': request->relocations = true; break;
    case 'R': request->dynamic_relocations = true; break;
    case 's': request->contents = true; break;
    case 'd': request->code = true, request->only_symbol = optarg; break;
    case 'D': request->code = request->all_as_code = true; break;
    case SOURCE_COMMENT: request->source_comment = optarg ? optarg : "# "; FALLTHROUGH;
    case 'S': request->code = request->source = true; break;
    case 'W': dwarf_dumps_add_letters(&request->dwarf, job->diags, optarg); break;
    case DWARF_DEPTH: request->dwarf.depth = strtoull(optarg, NULL, 0); break;
    case DWARF: dwarf_dumps_add_words(&request->dwarf, job->diags, optarg); break;
    default: return false;
    }
    return true;
}

static void take_setting(Job *job, Request *request, int option) {
    switch (option) {
    case 'j': VEC_PUSH(&job->arena, &request->sections, optarg); break;
    case 'I': VEC_PUSH(&job->arena, &request->source_folders, optarg); break;
    case 'C':
        request->demangles = true;
        request->demangling.style = optarg ? job_demangling_style(job, optarg) : 0;
        break;
    case RECURSE_LIMIT:
    case NO_RECURSE_LIMIT: request->demangling.is_deep = option == NO_RECURSE_LIMIT; break;
    case 'U': job_require_plain_unicode(job, optarg); break;
    case 'l': request->lines = true; break;
    case 'w': request->is_wide = request->dwarf.is_wide = true; break;
    case 'z': request->shows_zeros = true; break;
    case 'F': request->shows_offsets = true; break;
    case 'M': choose_syntax(job, request); break;
    case 'm': choose_machine(job, request); break;
    case 'b': choose_format(job, request); break;
    case START: request->start = number_option(job, "--start-address"); break;
    case STOP: request->stop = number_option(job, "--stop-address"); break;
    case ADJUST: request->adjustment = number_option(job, "--adjust-vma"); break;
    case WIDTH:
        if (number_option(job, "--insn-width") - 1 >= MOST_BYTES_PER_LINE)
            diag_fatal(job->diags, NO_LOC, "'--insn-width' must be from 1 to %d", MOST_BYTES_PER_LINE);
        request->bytes_per_line = (unsigned)number_option(job, "--insn-width");
        break;
    case SHOW_RAW: request->raw_bytes = RAW_SHOWN; break;
    case HIDE_RAW: request->raw_bytes = RAW_HIDDEN; break;
    case NO_ADDRESSES: request->hides_addresses = true; break;
    case PREFIX_ADDRESSES: request->prefixes_addresses = true; break;
    case INLINES: request->inlines = true; break;
    case PREFIX: request->source_prefix = optarg; break;
    case PREFIX_STRIP: request->stripped_folders = number_option(job, "--prefix-strip"); break;
    case FILE_START: request->shows_file_starts = true; break;
    case ALL_SYMBOLS: request->shows_all_labels = true; break;
    case ORNAMENT:
        if (!optarg || strcmp(optarg, "off") != 0)
            diag_fatal(job->diags, NO_LOC, "colours and the drawing of jumps are not supported");
        break;
    case 'E':
        if (strcmp(optarg, "L") != 0 && strcmp(optarg, "little") != 0)
            diag_fatal(job->diags, NO_LOC, "the only byte order of x86-64 is 'little'");
        break;
    case 'H': job_show_help(job);
    case 'v':
    case 'V': job_show_version(job);
    default: break;
    }
}

static Request read_request(Job *job) {
    Request request = {.stop = UINT64_MAX, .dwarf.is_objdump = true};
    bool has_topic = false;
    for (int option; (option = job_next_option(job, "ab:CdDE:fFhHI:j:lm:M:prRsStTU:vVwW::xz", words)) != -1;) {
        if (take_topic(job, &request, option))
            has_topic = true;
        else
            take_setting(job, &request, option);
    }
    if (!has_topic) {
        job->status = 2;
        diag_fatal(job->diags, NO_LOC, "nothing is asked for: give an option such as -d, -h or -t; --help lists them");
    }
    if (request.start >= request.stop && request.start)
        diag_fatal(job->diags, NO_LOC, "the start address must lie before the stop address");
    return request;
}

// ---- Files

// So many bytes of an archive's members are one thread's work at a time.
enum { BATCH_SIZE = 128 << 10 };

typedef struct {
    const Request *request;
    atomic_bool *are_sections_seen; // for each -j
    Operand operand;
    VEC(uint32_t) batch_ends;
    ThreadBudget *threads; // for use within a file
} Batches;

static void pick_sections(const Batches *batches, View *view) {
    const StringList *names = &batches->request->sections;
    VEC_EACH(section, &view->sections) {
        section->is_picked = !names->count;
        for (uint32_t i = 0; i < names->count; i++)
            if (strcmp(section->name, names->items[i]) == 0)
                batches->are_sections_seen[i] = section->is_picked = true;
    }
}

static void dump_file(const Dump *dump, const Operand *operand) {
    const Request *request = dump->request;
    const View *view = dump->view;
    Arena scratch = dump->arena;
    if (request->dwarf.kinds && !request->is_binary)
        dwarf_dump(&request->dwarf, DWARF_LINKED_FILES, view->subject, &view->file, dump->out, dump->threads, scratch);
    text_char(dump->out, '\n');
    text_escaped(dump->out, str_from(view->subject->name));
    text_format(dump->out, ":     file format %s\n", view->format);
    if (request->archive_header)
        dump_archive_header(dump, operand->image);
    if (request->file_header)
        dump_file_header(dump);
    if (request->private_headers && !request->is_binary)
        dump_private_headers(dump);
    text_char(dump->out, '\n');
    if (request->section_headers)
        dump_section_headers(dump);
    bool lacks_dynamic = (request->dynamic_symbols || request->dynamic_relocations) && !view->dynamic_symbol_table;
    if (lacks_dynamic)
        subject_check(&scratch, view->subject, "has no dynamic symbols");
    if (lacks_dynamic && view->file.header && view->file.header->e_type == ET_DYN)
        diag_abandon(scratch.pool->diags);
    if (request->symbols)
        dump_symbols(dump, &view->symbols);
    if (request->dynamic_symbols)
        dump_symbols(dump, &view->dynamic_symbols);
    if (request->dwarf.kinds && !request->is_binary)
        dwarf_dump(&request->dwarf, DWARF_OWN_FILE, view->subject, &view->file, dump->out, dump->threads, scratch);
    if (request->relocations && !request->code)
        dump_relocations(dump);
    if (request->dynamic_relocations && lacks_dynamic)
        diag_abandon(scratch.pool->diags);
    if (request->dynamic_relocations && !request->code)
        dump_dynamic_relocations(dump);
    if (request->contents)
        dump_contents(dump);
    if (request->code)
        dump_code(dump);
}

static void dump_batch(void *context, size_t batch, Text *out, Arena scratch) {
    const Batches *batches = context;
    const Request *request = batches->request;
    for (uint32_t i = batch ? batches->batch_ends.items[batch - 1] : 0; i < batches->batch_ends.items[batch]; i++) {
        const Subject *subject = &batches->operand.subjects.items[i];
        View view;
        Dump dump = {request, &view, out, batches->threads, scratch};
        if (request->is_binary)
            view_open_bytes(&dump.arena, subject, &view);
        else if (!view_open(&dump.arena, subject, !request->contents, &view))
            continue;
        view_adjust(&view, request->adjustment);
        pick_sections(batches, &view);
        dump_file(&dump, &batches->operand);
    }
}

static void dump_operand(Job *job, Batches batches, const char *path) {
    Arena arena = job->arena;
    Operand *operand = &batches.operand;
    if (!batches.request->is_binary) {
        if (!job_read_operand(&arena, path, operand))
            return;
    } else if (job_read_file(&arena, path, &operand->image)) {
        Subject whole = {.name = path, .image = operand->image};
        if (subject_check(&arena, &whole, whole.image.length ? NULL : "is empty"))
            VEC_PUSH(&arena, &operand->subjects, whole);
    }
    if (operand->is_archive)
        text_format(&job->out, "In archive %s:\n", path);
    size_t size = 0;
    for (uint32_t i = 0; i < operand->subjects.count; i++) {
        size += operand->subjects.items[i].image.length;
        if (size >= BATCH_SIZE || i + 1 == operand->subjects.count) {
            VEC_PUSH(&arena, &batches.batch_ends, i + 1);
            size = 0;
        }
    }
    batches.threads = batches.batch_ends.count > 1 ? NULL : job->threads;
    if (batches.batch_ends.count == 1)
        dump_batch(&batches, 0, &job->out, arena);
    else
        text_in_parallel(&job->out, job->threads, batches.batch_ends.count, dump_batch, &batches);
}

static void run(Job *job) {
    Request request = read_request(job);
    Batches batches = {&request, ARENA_ARRAY(&job->arena, atomic_bool, request.sections.count + 1), .threads = NULL};
    StringList paths = job_operands(job, "a.out");
    VEC_EACH(path, &paths)
        dump_operand(job, batches, *path);
    bool is_any_seen = !request.sections.count;
    for (uint32_t i = 0; i < request.sections.count; i++)
        is_any_seen |= batches.are_sections_seen[i];
    for (uint32_t i = 0; i < request.sections.count && !is_any_seen; i++)
        diag_error(job->diags, NO_LOC, "no input has a section '%s'", request.sections.items[i]);
}

const ObjectTool objdump_tool = {"objdump", usage, run};
