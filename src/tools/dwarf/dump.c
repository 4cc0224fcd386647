// Which sections are dumped, from which files, and in what order.
#include "base/path.h"
#include "obj/dwarf_read_links.h"
#include "tools/dwarf/dumper.h"

// ---- Options

// clang-format off
#define KINDS(X)                          \
    X(ABBREV,        'a', "abbrev")        \
    X(ADDR,          'A', "addr")          \
    X(ARANGES,       'r', "aranges")       \
    X(CU_INDEX,      'c', "cu_index")      \
    X(DECODED_LINES, 'L', "decodedline")   \
    X(FRAMES,        'f', "frames")        \
    X(FRAME_ROWS,    'F', "frames-interp") \
    X(GDB_INDEX,     'g', "gdb_index")     \
    X(INFO,          'i', "info")          \
    X(LINKS,         'k', "links")         \
    X(LOC,           'o', "loc")           \
    X(MACRO,         'm', "macro")         \
    X(PUBNAMES,      'p', "pubnames")      \
    X(PUBTYPES,      't', "pubtypes")      \
    X(RANGES,        'R', "Ranges")        \
    X(RAW_LINES,     'l', "rawline")       \
    X(STR,           's', "str")           \
    X(STR_OFFSETS,   'O', "str-offsets")
// clang-format on

#define AS_POSITION(id, ...) POSITION_OF_##id,
#define AS_BIT(id, ...) WANTS_##id = 1 << POSITION_OF_##id,
enum { KINDS(AS_POSITION) KIND_COUNT };
enum { KINDS(AS_BIT) WANTS_LINE_STR = 1 << KIND_COUNT, WANTS_EVERYTHING = 2 << KIND_COUNT };

typedef struct {
    char letter;
    char word[24];
} Choice;

// The kinds come first, in their order.
#define AS_CHOICE(id, letter, word) {letter, word},
static const Choice choices[] = {
    KINDS(AS_CHOICE){'l', "line"},  {'r', "ranges"}, {'K', "follow-links"}, {'N', "no-follow-links"},
    {'E', "do-not-use-debuginfod"},
};

static bool add_letter(DwarfDumps *dumps, char letter) {
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (choices[i].letter != letter)
            continue;
        if (i < KIND_COUNT)
            dumps->kinds |= 1u << i;
        if (letter == 'K' || letter == 'N')
            dumps->ignores_links = letter == 'N';
        return true;
    }
    return false;
}

void dwarf_dumps_add_letters(DwarfDumps *dumps, Diags *diags, const char *letters) {
    if (!letters)
        dumps->kinds |= (WANTS_EVERYTHING | (WANTS_EVERYTHING - 1)) & ~(WANTS_DECODED_LINES | WANTS_FRAME_ROWS);
    for (; letters && *letters; letters++)
        if (!add_letter(dumps, *letters))
            diag_fatal(diags, NO_LOC, "no dump of debugging information has the letter '%c'", *letters);
}

void dwarf_dumps_add_words(DwarfDumps *dumps, Diags *diags, const char *words) {
    if (!words)
        dwarf_dumps_add_letters(dumps, diags, NULL);
    for (Str rest = str_from(words ? words : ""); rest.length;) {
        Str word = str_take_until(&rest, ',');
        const Choice *choice = choices;
        while (choice < choices + COUNT_OF(choices) && !str_equal(word, str_from(choice->word)))
            choice++;
        if (choice == choices + COUNT_OF(choices))
            diag_fatal(diags, NO_LOC, "no dump of debugging information is called '%.*s'", STR_ARGS(word));
        add_letter(dumps, choice->letter);
    }
}

// ---- For the dumps

void dump_heading(const Dumper *dumper, bool is_raw) {
    text_format(dumper->out, is_raw ? "Raw dump of debug contents of section %s" : "Contents of the %s section",
                dumper->name);
    if (dumper->has_relatives)
        text_format(dumper->out, " (loaded from %s)", dumper->subject.name);
    PUT(dumper->out, ":\n\n");
}

void dump_damage(const Dumper *dumper, Arena *arena, const char *at) {
    subject_check(arena, &dumper->subject,
                  arena_format(arena, "is corrupt: what is at offset %#lx of %s cannot be read",
                               dump_offset(dumper, at), dumper->name));
}

typedef struct {
    const Dumper *dumper;
    RunPrinter *print;
    const void *context;
    VEC(DwarfCursor) list;
} Runs;

static void print_run(void *context, size_t index, Text *out, Arena scratch) {
    const Runs *runs = context;
    runs->print(runs->dumper, runs->context, runs->list.items[index], out, scratch);
}

void dump_in_runs(const Dumper *dumper, RunPrinter *print, const void *context) {
    Arena scratch = *dumper->arena;
    Runs runs = {dumper, print, context, {0}};
    for (DwarfCursor rest = dump_cursor(dumper, 0); dwarf_left(&rest);) {
        DwarfCursor run = rest;
        for (bool is_full = false; !is_full && dwarf_left(&rest);) {
            DwarfCursor table = dwarf_take_table(&rest);
            is_full = rest.at - run.at >= RUN_SIZE && dwarf_left(&table);
        }
        run.end = rest.at;
        VEC_PUSH(&scratch, &runs.list, run);
    }
    if (runs.list.count == 1)
        print_run(&runs, 0, dumper->out, scratch);
    else
        text_in_parallel(dumper->out, dumper->threads, runs.list.count, print_run, &runs);
}

// ---- Sections

void dump_unsupported(Dumper *dumper) {
    subject_check(dumper->arena, &dumper->subject,
                  arena_format(dumper->arena, "has a section %s, whose dump is not supported", dumper->name));
}

typedef struct {
    char name[20]; // whole, or the stem
    uint32_t kinds;
    SectionDump *dump;
} Row;

static const Row rows[] = {
    {"abbrev", WANTS_ABBREV, dump_abbreviations},
    {"addr", WANTS_ADDR, dump_addresses},
    {"aranges", WANTS_ARANGES, dump_address_ranges},
    {"frame", WANTS_FRAMES | WANTS_FRAME_ROWS, dump_frames},
    {"gnu_pubnames", WANTS_PUBNAMES, dump_public_names},
    {"gnu_pubtypes", WANTS_PUBTYPES, dump_public_names},
    {"info", WANTS_INFO, dump_info},
    {"line", WANTS_RAW_LINES, dump_raw_lines},
    {"line", WANTS_DECODED_LINES, dump_decoded_lines},
    {"line_str", WANTS_LINE_STR, dump_strings},
    {"loc", WANTS_LOC, dump_locations},
    {"loclists", WANTS_LOC, dump_locations},
    {"macinfo", WANTS_MACRO, dump_old_macros},
    {"macro", WANTS_MACRO, dump_macros},
    {"pubnames", WANTS_PUBNAMES, dump_public_names},
    {"pubtypes", WANTS_PUBTYPES, dump_public_names},
    {"ranges", WANTS_RANGES, dump_ranges},
    {"rnglists", WANTS_RANGES, dump_range_tables},
    {"str", WANTS_STR, dump_strings},
    {"str_offsets", WANTS_STR_OFFSETS, dump_string_offsets},
    {"types", WANTS_INFO, dump_info},
    {"names", WANTS_GDB_INDEX, dump_unsupported},
    {"cu_index", WANTS_CU_INDEX, dump_unsupported},
    {"tu_index", WANTS_CU_INDEX, dump_unsupported},
    {"sup", WANTS_LINKS, dump_link},
    {".eh_frame", WANTS_FRAMES | WANTS_FRAME_ROWS, dump_frames},
    {".gdb_index", WANTS_GDB_INDEX, dump_gdb_index},
    {".gnu_debugaltlink", WANTS_LINKS, dump_link},
    {".gnu_debuglink", WANTS_LINKS, dump_link},
};

static void dump_section(Dumper *dumper, SectionDump *dump) {
    const ElfSection *section = &dumper->file.elf.sections[dumper->index];
    bool is_objdump = dumper->request->is_objdump;
    if (!section->sh_size) {
        if (!is_objdump)
            text_format(dumper->out, "\nSection '%s' has no debugging data.\n", dumper->name);
    } else if (section->sh_type == SHT_NOBITS) {
        if (is_objdump)
            return;
        text_format(dumper->out, "section '%s' has the NOBITS type - its contents are unreliable.\n", dumper->name);
        subject_check(dumper->arena, &dumper->subject,
                      arena_format(dumper->arena, "does not hold the contents of %s", dumper->name));
    } else {
        if (dump == dump_info)
            dwarf_load(&dumper->file, dumper->threads, ~(DEBUG_BIT(LINE) | DEBUG_BIT(ARANGES) | DEBUG_BIT(RANGES)));
        dumper->contents = dwarf_load_section(&dumper->file, dumper->index);
        if (dumper->contents.length)
            (dump == dump_frames && dumper->request->kinds & WANTS_FRAME_ROWS ? dump_frame_rows : dump)(dumper);
    }
    subject_check(dumper->arena, &dumper->subject, dumper->file.problem);
    dumper->file.problem = NULL;
}

static void dump_file(Dumper *dumper) {
    const ElfFile *elf = &dumper->file.elf;
    uint32_t wanted = dumper->request->kinds;
    if (wanted & WANTS_STR)
        wanted |= dumper->request->is_objdump ? WANTS_LINE_STR : WANTS_STR_OFFSETS;
    for (dumper->index = 1; dumper->index < elf->section_count; dumper->index++) {
        dumper->name = elf_section_name(elf, dumper->index);
        Str stem = dwarf_section_stem(dumper->name), key = stem.length ? stem : str_from(dumper->name);
        bool is_known = false;
        for (const Row *row = rows; key.length < sizeof row->name && row < rows + COUNT_OF(rows); row++) {
            if (row->name[key.length] || memcmp(row->name, key.data, key.length) != 0 ||
                (row->name[0] == '.') == (stem.length > 0))
                continue;
            is_known = true;
            if (row->kinds & wanted)
                dump_section(dumper, row->dump);
        }
        if (!is_known && stem.length && wanted & WANTS_EVERYTHING && !dumper->request->is_objdump) {
            text_format(dumper->out, "Unrecognized debug section: %s\n", dumper->name);
            dump_unsupported(dumper);
        }
    }
}

// ---- Files

typedef struct {
    Dumper first;
    VEC(Dumper *) relatives; // in the order that they are found
    Text *notices;           // NULL: say nothing of what is found
} Family;

static Dumper *add_relative(Family *family, const DebugFile *file) {
    Dumper *first = &family->first, *dumper = ARENA_NEW(first->arena, Dumper);
    *dumper = (Dumper){.request = first->request,
                       .subject = {.name = file->path, .image = file->elf.image},
                       .has_relatives = true,
                       .out = first->out,
                       .threads = first->threads,
                       .arena = first->arena};
    dwarf_open(&dumper->file, first->arena, &file->elf);
    VEC_PUSH(first->arena, &family->relatives, dumper);
    first->has_relatives = true;
    return dumper;
}

static void notice_link(const Family *family, const DebugFile *from, const DebugFile *found) {
    if (family->notices && family->first.request->kinds & WANTS_LINKS)
        text_format(family->notices, "\n%s: Found separate debug info file: %s\n", from->path, found->path);
}

static void add_supplement(Family *family, Dumper *owner) {
    DebugFile found, from = {.path = owner->subject.name, .elf = owner->file.elf};
    if (!dwarf_find_supplement(owner->arena, &from, &found))
        return;
    if (!found.is_standard_supplement)
        notice_link(family, &from, &found);
    else if (family->notices)
        text_format(family->notices, "%s: Found supplementary debug file: %s\n\n", from.path, found.path);
    DwarfFile *supplement = &add_relative(family, &found)->file;
    dwarf_load(supplement, NULL, owner->request->kinds & WANTS_INFO ? DEBUG_BIT(STR) : 0);
    owner->file.supplement = supplement;
}

// What -gsplit-dwarf has left in a .dwo file. Its addresses stay in the skeleton's.
static void add_split_file(Family *family, DwarfUnit skeleton) {
    Dumper *owner = &family->first;
    DwarfEntry root;
    if (!dwarf_take_root(&skeleton, &root) || !dwarf_fact(&root, FACT_SPLIT_NAME))
        return;
    dwarf_load(&owner->file, NULL, DEBUG_BIT(STR) | DEBUG_BIT(STR_OFFSETS) | DEBUG_BIT(LINE_STR));
    const char *name = dwarf_string_of(&skeleton, dwarf_fact(&root, FACT_SPLIT_NAME)).data;
    const char *folder = dwarf_string_of(&skeleton, dwarf_fact(&root, FACT_FOLDER)).data;
    DebugFile found;
    if (!name || !dwarf_open_debug_file(owner->arena,
                                        folder && *name != '/' ? path_join(owner->arena, folder, name) : name, &found))
        return;
    if (family->notices)
        text_format(family->notices, "%s: Found separate debug object file: %s\n\n", owner->subject.name, found.path);
    uint64_t header_size = skeleton.version >= 5 ? 2 * skeleton.entries.offset_size : 0;
    DwarfCursor addresses =
        dwarf_cursor_in(&owner->file, owner->file.sections[DEBUG_ADDR], skeleton.addr_base - header_size);
    add_relative(family, &found)->file.sections[DEBUG_ADDR] = (Str){addresses.at, dwarf_left(&addresses)};
}

static void find_relatives(Family *family) {
    Dumper *first = &family->first;
    if (first->request->ignores_links)
        return;
    if (first->file.indexes[DEBUG_ADDR]) {
        const Units *units = dump_units(first);
        for (uint32_t i = units->list.count; i--;)
            add_split_file(family, units->list.items[i]);
    }
    add_supplement(family, first);
    DebugFile found, from = {.path = first->subject.name, .elf = first->file.elf};
    if (dwarf_find_by_link(first->arena, &from, &found))
        notice_link(family, &from, &found);
    else if (!dwarf_find_by_build_id(first->arena, &from.elf, &found) ||
             found.elf.image.length == from.elf.image.length)
        return;
    add_supplement(family, add_relative(family, &found));
}

void dwarf_dump(const DwarfDumps *dumps, DwarfFiles which, const Subject *subject, const ElfFile *file, Text *out,
                ThreadBudget *threads, Arena scratch) {
    Family family = {{dumps, *subject, false, out, threads, .arena = &scratch},
                     .notices = which & DWARF_LINKED_FILES ? out : NULL};
    dwarf_open(&family.first.file, &scratch, file);
    find_relatives(&family);
    if (which & DWARF_OWN_FILE)
        dump_file(&family.first);
    for (uint32_t i = family.relatives.count; which & DWARF_LINKED_FILES && i--;)
        dump_file(family.relatives.items[i]);
}
