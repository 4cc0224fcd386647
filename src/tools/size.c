// size: how much code and data each object has.
#include "obj/elf_listed.h"
#include "tools/json.h"
#include "tools/tools.h"

typedef struct {
    uint64_t text, data, bss;
} Sizes;

typedef struct {
    Job *job;
    enum { BERKELEY, GNU, SYSTEM_V, JSON } format;
    unsigned radix;
    bool shows_totals, counts_common, has_heading;
    Sizes totals;
    Json json;
} Report;

enum { STATUS_NOT_AN_OBJECT = 3 };

static uint64_t common_size(Arena *arena, const ElfFile *file) {
    uint32_t table = elf_find_section_of_type(file, SHT_SYMTAB);
    ElfSymbols symbols;
    uint64_t size = 0;
    if (table && !elf_open_symbols(arena, file, table, &symbols))
        for (uint32_t i = 0; i < symbols.count; i++)
            size += elf_symbol_is_common(file, &symbols.items[i]) ? symbols.items[i].st_size : 0;
    return size;
}

// Berkeley's format counts constants as text, and GNU's as data.
static Sizes measure(const Report *report, const ElfFile *file, uint64_t common) {
    Sizes sizes = {.bss = common};
    for (const ElfSection *section = file->sections; section && section < file->sections + file->section_count;
         section++) {
        if (!(section->sh_flags & SHF_ALLOC) || section->sh_type == SHT_NULL)
            continue;
        if (section->sh_flags & SHF_EXECINSTR || (report->format != GNU && !(section->sh_flags & SHF_WRITE)))
            sizes.text += section->sh_size;
        else if (section->sh_type != SHT_NOBITS)
            sizes.data += section->sh_size;
        else
            sizes.bss += section->sh_size;
    }
    return sizes;
}

static int number_width(const Report *report, uint64_t number) {
    return digit_count(number, report->radix) + (report->radix == 16 ? 2 : report->radix == 8);
}

static void put_number(const Report *report, uint64_t number, int width, const char *after) {
    Text *out = &report->job->out;
    text_repeat(out, ' ', width - number_width(report, number));
    text_put(out, report->radix == 16 ? "0x" : report->radix == 8 ? "0" : "");
    text_number(out, number, report->radix, 0, ' ');
    text_put(out, after);
}

static void put_row(Report *report, Sizes sizes, const Subject *subject) {
    Text *out = &report->job->out;
    bool is_gnu = report->format == GNU;
    if (!report->has_heading && is_gnu)
        text_put(out, "      text       data        bss      total filename\n");
    else if (!report->has_heading)
        text_format(out, "   text\t   data\t    bss\t    %s\t    hex\tfilename\n", report->radix == 8 ? "oct" : "dec");
    report->has_heading = true;
    uint64_t columns[] = {sizes.text, sizes.data, sizes.bss, sizes.text + sizes.data + sizes.bss};
    for (int i = 0; i < 3 + is_gnu; i++)
        put_number(report, columns[i], is_gnu ? 10 : 7, is_gnu ? " " : "\t");
    if (!is_gnu) {
        text_number(out, columns[3], report->radix == 8 ? 8 : 10, 7, ' ');
        text_char(out, '\t');
        text_hex(out, columns[3], 7, ' ');
        text_char(out, '\t');
    }
    text_put(out, subject->name);
    if (subject->archive)
        text_format(out, " (ex %s)", subject->archive);
    text_char(out, '\n');
}

static void put_sections(const Report *report, const Subject *subject, const ElfFile *file, uint64_t common) {
    Text *out = &report->job->out;
    uint64_t total = common, highest = 0;
    int name_width = report->counts_common ? (int)strlen("*COM*") : 0;
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (!elf_section_is_listed(file, i))
            continue;
        name_width = MAX(name_width, (int)strlen(elf_section_name(file, i)));
        total += file->sections[i].sh_size;
        highest = MAX(highest, file->sections[i].sh_addr);
    }
    int size_width = MAX(number_width(report, total), 4), address_width = MAX(number_width(report, highest), 4);
    text_format(out, subject->archive ? "%s   (ex %s):\n" : "%s  :%s\n", subject->name,
                subject->archive ? subject->archive : "");
    text_format(out, "%-*s   %*s   %*s\n", name_width, "section", size_width, "size", address_width, "addr");
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (!elf_section_is_listed(file, i))
            continue;
        text_left(out, elf_section_name(file, i), name_width);
        put_number(report, file->sections[i].sh_size, size_width + 3, "");
        put_number(report, file->sections[i].sh_addr, address_width + 3, "\n");
    }
    if (report->counts_common) {
        text_left(out, "*COM*", name_width);
        put_number(report, common, size_width + 3, "");
        put_number(report, 0, address_width + 3, "\n");
    }
    text_left(out, "Total", name_width);
    put_number(report, total, size_width + 3, "\n\n\n");
}

static void put_json(Json *json, const Subject *subject, const ElfFile *file, Sizes sizes) {
    json_open(json, NULL, '{');
    json_string(json, "file", subject->name);
    json_string(json, "archive", subject->archive);
    json_unsigned(json, "text", sizes.text);
    json_unsigned(json, "data", sizes.data);
    json_unsigned(json, "bss", sizes.bss);
    json_unsigned(json, "total", sizes.text + sizes.data + sizes.bss);
    json_open(json, "sections", '[');
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (!elf_section_is_listed(file, i))
            continue;
        json_open(json, NULL, '{');
        json_string(json, "name", elf_section_name(file, i));
        json_unsigned(json, "size", file->sections[i].sh_size);
        json_unsigned(json, "address", file->sections[i].sh_addr);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void report_subject(Report *report, const Subject *subject, Arena scratch) {
    ElfFile file;
    if (!subject_open(&scratch, subject, &file)) {
        report->job->status = subject->image.length || subject->archive ? STATUS_NOT_AN_OBJECT : 1;
        return;
    }
    uint64_t common = report->counts_common ? common_size(&scratch, &file) : 0;
    Sizes sizes = measure(report, &file, common), *totals = &report->totals;
    *totals = (Sizes){totals->text + sizes.text, totals->data + sizes.data, totals->bss + sizes.bss};
    if (report->format == JSON)
        put_json(&report->json, subject, &file, sizes);
    else if (report->format == SYSTEM_V)
        put_sections(report, subject, &file, common);
    else
        put_row(report, sizes, subject);
}

static void read_options(Job *job, Report *report) {
    enum { FORMAT = 256, RADIX, COMMON, AS_JSON };
    static const struct option words[] = {
        {"format", required_argument, NULL, FORMAT},
        {"radix", required_argument, NULL, RADIX},
        {"common", no_argument, NULL, COMMON},
        {"totals", no_argument, NULL, 't'},
        {"json", no_argument, NULL, AS_JSON},
        {"target", required_argument, NULL, 'f'},
        {0},
    };
    for (int option; (option = job_next_option(job, "ABGodxtfhHvV", words)) != -1;) {
        if (option == FORMAT) {
            int letter = optarg[0] | 0x20;
            option = letter == 'b' ? 'B' : letter == 'g' ? 'G' : letter == 's' ? 'A' : FORMAT;
        } else if (option == RADIX) {
            option = strcmp(optarg, "8") == 0    ? 'o'
                     : strcmp(optarg, "10") == 0 ? 'd'
                     : strcmp(optarg, "16") == 0 ? 'x'
                                                 : RADIX;
        }
        switch (option) {
        case FORMAT: diag_fatal(job->diags, NO_LOC, "the format '%s' is none of berkeley, gnu and sysv", optarg);
        case RADIX: diag_fatal(job->diags, NO_LOC, "the radix '%s' is none of 8, 10 and 16", optarg);
        case 'A': report->format = SYSTEM_V; break;
        case 'B': report->format = BERKELEY; break;
        case 'G': report->format = GNU; break;
        case AS_JSON: report->format = JSON; break;
        case 'o': report->radix = 8; break;
        case 'd': report->radix = 10; break;
        case 'x': report->radix = 16; break;
        case 't': report->shows_totals = true; break;
        case COMMON: report->counts_common = true; break;
        case 'f': break;
        case 'v':
        case 'V': job_show_version(job);
        default: job_show_help(job);
        }
    }
}

static void run(Job *job) {
    Report report = {job, .radix = 10, .json.out = &job->out};
    read_options(job, &report);
    StringList paths = job_operands(job, "a.out");
    if (report.format == JSON)
        json_open(&report.json, NULL, '[');
    VEC_EACH(path, &paths) {
        Arena scratch = job->arena;
        Operand operand;
        if (!job_read_operand(&scratch, *path, &operand))
            job->status = operand.is_archive ? STATUS_NOT_AN_OBJECT : 1;
        VEC_EACH(subject, &operand.subjects)
            report_subject(&report, subject, scratch);
    }
    if (report.format == JSON) {
        json_close(&report.json, ']');
        text_char(&job->out, '\n');
    } else if (report.shows_totals && report.format != SYSTEM_V) {
        report.has_heading = true;
        put_row(&report, report.totals, &(Subject){.name = "(TOTALS)"});
    }
}

const ObjectTool size_tool = {
    "size",
    "[OPTIONS] [FILE...]\n"
    "Prints the sizes of the code and the data in each object; by default in a.out.\n"
    "  -B, --format=berkeley        text, data and bss, with constants as text (the default)\n"
    "  -G, --format=gnu             the same, with constants as data\n"
    "  -A, --format=sysv            each section\n"
    "  --json                       both, as JSON\n"
    "  -o, -d, -x, --radix=8|10|16  the base of the numbers\n"
    "  -t, --totals                 add a row of totals\n"
    "  --common                     count common symbols as bss\n",
    run};
