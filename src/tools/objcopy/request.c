#include "tools/objcopy/request.h"

#include <errno.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <strings.h>

// What has no letter. The sets of symbols have one for a name, and that plus FROM_FILE for a file of names.
enum {
    ADD_DEBUG_LINK = 128,
    ADD_SECTION,
    ADD_SYMBOL,
    CHANGE_ADDRESSES,
    CHANGE_SECTION_ADDRESS,
    CHANGE_SECTION_LMA,
    CHANGE_SECTION_VMA,
    CHANGE_START,
    COMPRESS,
    DECOMPRESS,
    DUMP_SECTION,
    EXTRACT_DWO,
    FORCE_S3,
    GAP_FILL,
    GLOBALIZE,
    IGNORED,
    KEEP_FILE_SYMBOLS,
    KEEP_SECTION,
    KEEP_SECTION_SYMBOLS,
    LOCALIZE_HIDDEN,
    ONLY_KEEP_DEBUG,
    PAD_TO,
    PREFIX_LOADED_SECTIONS,
    PREFIX_SECTIONS,
    PREFIX_SYMBOLS,
    RECORD_LENGTH,
    REDEFINE,
    REMOVE_DWO,
    REMOVE_IF_UNNEEDED,
    REMOVE_RELOCATIONS,
    REMOVE_UNNEEDED,
    RENAME_SECTION,
    SET_ALIGNMENT,
    SET_FLAGS,
    SET_START,
    UPDATE_SECTION,
    WEAKEN_ALL,
    WORD_SIZE,
    FROM_FILE = 256,
};

// clang-format off
#define FLAG(word, option) {word, no_argument, NULL, option}
#define VALUE(word, option) {word, required_argument, NULL, option}
#define SHARED_LETTERS "DF:I:K:N:O:R:SUVXghpvwx"
#define SHARED_WORDS                                                                                       \
    FLAG("disable-deterministic-archives", 'U'), FLAG("discard-all", 'x'), FLAG("discard-locals", 'X'),    \
    FLAG("enable-deterministic-archives", 'D'), VALUE("input-target", 'I'),                                \
    FLAG("keep-file-symbols", KEEP_FILE_SYMBOLS), VALUE("keep-section", KEEP_SECTION),                     \
    FLAG("keep-section-symbols", KEEP_SECTION_SYMBOLS), VALUE("keep-symbol", 'K'),                         \
    FLAG("no-merge-notes", IGNORED), FLAG("only-keep-debug", ONLY_KEEP_DEBUG), VALUE("output-target", 'O'), \
    FLAG("preserve-dates", 'p'), VALUE("remove-relocations", REMOVE_RELOCATIONS),                          \
    VALUE("remove-section", 'R'), FLAG("strip-all", 's'), FLAG("strip-debug", 'g'),                        \
    FLAG("strip-dwo", REMOVE_DWO), VALUE("strip-symbol", 'N'), FLAG("strip-unneeded", REMOVE_UNNEEDED),    \
    VALUE("target", 'F'), FLAG("verbose", 'v'), FLAG("wildcard", 'w')

static const struct option strip_words[] = {SHARED_WORDS, VALUE("output-file", 'o'), {0}};

static const struct option objcopy_words[] = {
    SHARED_WORDS,
    VALUE("add-gnu-debuglink", ADD_DEBUG_LINK), VALUE("add-section", ADD_SECTION), VALUE("add-symbol", ADD_SYMBOL),
    VALUE("adjust-section-vma", CHANGE_SECTION_ADDRESS), VALUE("adjust-start", CHANGE_START),
    VALUE("adjust-vma", CHANGE_ADDRESSES), VALUE("binary-architecture", 'B'),
    VALUE("change-addresses", CHANGE_ADDRESSES), VALUE("change-section-address", CHANGE_SECTION_ADDRESS),
    VALUE("change-section-lma", CHANGE_SECTION_LMA), VALUE("change-section-vma", CHANGE_SECTION_VMA),
    VALUE("change-start", CHANGE_START), {"compress-debug-sections", optional_argument, NULL, COMPRESS},
    FLAG("decompress-debug-sections", DECOMPRESS), VALUE("dump-section", DUMP_SECTION),
    FLAG("extract-dwo", EXTRACT_DWO), VALUE("gap-fill", GAP_FILL),
    VALUE("globalize-symbol", GLOBALIZE), VALUE("globalize-symbols", GLOBALIZE + FROM_FILE),
    VALUE("keep-global-symbol", 'G'), VALUE("keep-global-symbols", 'G' + FROM_FILE),
    VALUE("keep-symbols", 'K' + FROM_FILE), FLAG("localize-hidden", LOCALIZE_HIDDEN),
    VALUE("localize-symbol", 'L'), VALUE("localize-symbols", 'L' + FROM_FILE),
    FLAG("no-adjust-warnings", IGNORED), FLAG("no-change-warnings", IGNORED), VALUE("only-section", 'j'),
    VALUE("pad-to", PAD_TO), VALUE("prefix-alloc-sections", PREFIX_LOADED_SECTIONS),
    VALUE("prefix-sections", PREFIX_SECTIONS), VALUE("prefix-symbols", PREFIX_SYMBOLS),
    VALUE("redefine-sym", REDEFINE), VALUE("redefine-syms", REDEFINE + FROM_FILE),
    VALUE("rename-section", RENAME_SECTION), VALUE("set-section-alignment", SET_ALIGNMENT),
    VALUE("set-section-flags", SET_FLAGS), VALUE("set-start", SET_START),
    FLAG("srec-forceS3", FORCE_S3), VALUE("srec-len", RECORD_LENGTH), VALUE("strip-symbols", 'N' + FROM_FILE),
    VALUE("strip-unneeded-symbol", REMOVE_IF_UNNEEDED), VALUE("strip-unneeded-symbols", REMOVE_IF_UNNEEDED + FROM_FILE),
    VALUE("update-section", UPDATE_SECTION), VALUE("verilog-data-width", WORD_SIZE),
    FLAG("weaken", WEAKEN_ALL), VALUE("weaken-symbol", 'W'), VALUE("weaken-symbols", 'W' + FROM_FILE),
    {0},
};
// clang-format on

// ---- Values

static _Noreturn void refuse(Job *job, const char *value, const char *expected) {
    diag_fatal(job->diags, NO_LOC, "'%s' is not %s", value, expected);
}

static uint64_t parse_number(Job *job, const char *text) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, 0);
    if (end == text || *end || errno)
        refuse(job, text, "a number of at most 64 bits");
    return number;
}

static uint8_t parse_byte(Job *job, const char *text, uint8_t least) {
    uint64_t number = parse_number(job, text);
    if (number < least || number > UINT8_MAX)
        refuse(job, text, arena_format(&job->arena, "between %d and 255", least));
    return (uint8_t)number;
}

typedef struct {
    const char *left, *right;
} Pair;

// `right` is NULL if there is no separator.
static Pair split(Job *job, const char *text, const char *separators) {
    size_t length = strcspn(text, separators);
    return (Pair){arena_string(&job->arena, (Str){text, length}), text[length] ? text + length + 1 : NULL};
}

static Pair parse_pair(Job *job, const char *text, const char *separators, const char *form) {
    Pair pair = split(job, text, separators);
    if (!pair.right || !*pair.left || !*pair.right)
        refuse(job, text, arena_concat(&job->arena, "of the form ", form));
    return pair;
}

static Target parse_target(Job *job, const char *name) {
    static const Target targets[] = {
        {"elf64-x86-64", FORMAT_ELF, ELFCLASS64, EM_X86_64},
        {"elf32-x86-64", FORMAT_ELF, ELFCLASS32, EM_X86_64},
        {"elf32-i386", FORMAT_ELF, ELFCLASS32, EM_386},
        {"default", .format = FORMAT_ELF},
        {"binary", .format = FORMAT_BINARY},
        {"ihex", .format = FORMAT_INTEL_HEX},
        {"srec", .format = FORMAT_S_RECORDS},
        {"verilog", .format = FORMAT_VERILOG},
    };
    for (const Target *target = targets; target < targets + COUNT_OF(targets); target++)
        if (strcmp(name, target->name) == 0)
            return *target;
    refuse(job, name, "a supported format: elf64-x86-64, elf32-x86-64, elf32-i386, binary, ihex, srec or verilog");
}

static Str read_named_file(Job *job, const char *path) {
    Str contents;
    if (!job_read_file(&job->arena, path, &contents))
        diag_abandon(job->diags);
    return contents;
}

// ---- Sections

static uint64_t parse_section_flags(Job *job, const char *text) {
    // clang-format off
    static const struct {
        char word[9];
        uint64_t flip;
    } words[] = {
        {"alloc", SHF_ALLOC}, {"load", SECTION_LOADS}, {"contents", SECTION_HAS_CONTENTS}, {"readonly", SHF_WRITE},
        {"code", SHF_EXECINSTR}, {"exclude", SHF_EXCLUDE}, {"merge", SHF_MERGE}, {"strings", SHF_STRINGS},
        {"data", 0}, {"debug", 0}, {"noload", 0}, {"rom", 0}, {"share", 0},
    };
    // clang-format on
    uint64_t flips = 0;
    for (Pair pair = {.right = text}; pair.right;) {
        pair = split(job, pair.right, ",");
        size_t i = 0;
        while (i < COUNT_OF(words) && strncasecmp(pair.left, words[i].word, MAX(strlen(pair.left), 1)) != 0)
            i++;
        if (i == COUNT_OF(words))
            refuse(job, pair.left,
                   "a flag of a section: alloc, load, contents, readonly, code, exclude, merge, strings, data, debug, "
                   "noload, rom or share");
        flips |= words[i].flip;
    }
    return SHF_WRITE ^ flips;
}

static void add_rule(Job *job, Request *request, RuleKind kind, const char *text) {
    bool is_address = kind == RULE_ADDRESS || kind == RULE_LOAD_ADDRESS;
    const char *separators = !is_address || strchr(text, '=') ? "=" : strchr(text, '+') ? "+" : "-";
    Pair pair = parse_pair(job, text, separators, "SECTION=VALUE");
    uint64_t value = kind == RULE_FLAGS ? parse_section_flags(job, pair.right) : parse_number(job, pair.right);
    if (kind == RULE_ALIGNMENT && !is_power_of_two(value))
        refuse(job, pair.right, "a power of two, as an alignment must be");
    VEC_PUSH(&job->arena, &request->rules,
             (SectionRule){kind, pair.left, *separators == '-' ? -value : value, *separators != '='});
}

static void add_renaming(Job *job, Request *request, const char *text) {
    Pair names = parse_pair(job, text, "=", "OLD=NEW[,FLAG...]"), rest = split(job, names.right, ",");
    VEC_EACH(other, &request->renamings)
        if (strcmp(other->name, names.left) == 0)
            diag_fatal(job->diags, NO_LOC, "the section '%s' is renamed twice", names.left);
    VEC_PUSH(
        &job->arena, &request->renamings,
        (SectionRenaming){names.left, rest.left, rest.right, rest.right ? parse_section_flags(job, rest.right) : 0});
}

static void add_section_file(Job *job, SectionFiles *files, const char *text, bool is_read) {
    Pair pair = parse_pair(job, text, "=", "SECTION=FILE");
    VEC_PUSH(&job->arena, files,
             (SectionFile){pair.left, pair.right, is_read ? read_named_file(job, pair.right) : STR("")});
}

static void remove_section(Job *job, Request *request, const char *pattern) {
    name_set_add(&job->arena, &request->removed_sections, pattern);
    if (!str_starts_with(str_from(pattern), STR(".rel")))
        return;
    const char *target = pattern + strlen(".rel");
    name_set_add(&job->arena, &request->unrelocated_sections, target + (*target == 'a'));
}

// The file's name, padded to four bytes, and its checksum.
static Str make_debug_link(Job *job, const char *path) {
    Str contents = read_named_file(job, path), name = str_from(basename(path));
    uint32_t checksum = libdeflate_crc32(0, contents.data, contents.length);
    size_t padded = align_up(name.length + 1, sizeof checksum);
    char *link = memcpy(ARENA_ARRAY(&job->arena, char, padded + sizeof checksum), name.data, name.length);
    memcpy(link + padded, &checksum, sizeof checksum);
    return (Str){link, padded + sizeof checksum};
}

static void choose_compression(Job *job, Request *request, const char *method) {
    if (!method || strcmp(method, "zlib") == 0 || strcmp(method, "zlib-gabi") == 0)
        request->compression = COMPRESSION_ZLIB;
    else if (strcmp(method, "zstd") == 0)
        request->compression = COMPRESSION_ZSTD;
    else if (strcmp(method, "none") == 0)
        request->compression = COMPRESSION_NONE;
    else
        refuse(job, method, "a supported way to compress: zlib, zlib-gabi, zstd or none");
}

static bool take_section_option(Job *job, Request *request, int option) {
    // clang-format off
    switch (option) {
    case 'R':                    remove_section(job, request, optarg); break;
    case 'j':                    name_set_add(&job->arena, &request->only_sections, optarg); break;
    case KEEP_SECTION:           name_set_add(&job->arena, &request->kept_sections, optarg); break;
    case REMOVE_RELOCATIONS:     name_set_add(&job->arena, &request->unrelocated_sections, optarg); break;
    case ADD_SECTION:            add_section_file(job, &request->added_sections, optarg, true); break;
    case UPDATE_SECTION:         add_section_file(job, &request->updated_sections, optarg, true); break;
    case DUMP_SECTION:           add_section_file(job, &request->dumped_sections, optarg, false); break;
    case RENAME_SECTION:         add_renaming(job, request, optarg); break;
    case SET_FLAGS:              add_rule(job, request, RULE_FLAGS, optarg); break;
    case SET_ALIGNMENT:          add_rule(job, request, RULE_ALIGNMENT, optarg); break;
    case CHANGE_SECTION_ADDRESS: add_rule(job, request, RULE_LOAD_ADDRESS, optarg); FALLTHROUGH;
    case CHANGE_SECTION_VMA:     add_rule(job, request, RULE_ADDRESS, optarg); break;
    case CHANGE_SECTION_LMA:     add_rule(job, request, RULE_LOAD_ADDRESS, optarg); break;
    case CHANGE_ADDRESSES:       request->address_shift = request->start_shift = parse_number(job, optarg); break;
    case PREFIX_SECTIONS:        request->section_prefix = optarg; break;
    case PREFIX_LOADED_SECTIONS: request->loaded_section_prefix = optarg; break;
    case ADD_DEBUG_LINK:         request->debug_link = make_debug_link(job, optarg); break;
    case COMPRESS:               choose_compression(job, request, optarg); break;
    case DECOMPRESS:             request->compression = COMPRESSION_NONE; break;
    default:                     return false;
    }
    // clang-format on
    return true;
}

// ---- Symbols

static NameSet *symbols_of_option(Request *request, int option) {
    // clang-format off
    switch (option) {
    case 'K':                return &request->kept;
    case 'N':                return &request->stripped;
    case 'L':                return &request->localized;
    case 'G':                return &request->only_global;
    case 'W':                return &request->weakened;
    case GLOBALIZE:          return &request->globalized;
    case REMOVE_IF_UNNEEDED: return &request->stripped_if_unneeded;
    default:                 return NULL;
    }
    // clang-format on
}

static void redefine(Job *job, Request *request, Pair names) {
    uint32_t *slot = map_slot(&job->arena, &request->redefined, str_from(names.left));
    if (*slot)
        diag_fatal(job->diags, NO_LOC, "the symbol '%s' is redefined twice", names.left);
    if ((*map_slot(&job->arena, &request->taken_names, str_from(names.right)))++)
        diag_fatal(job->diags, NO_LOC, "two symbols are redefined as '%s'", names.right);
    VEC_PUSH(&job->arena, &request->new_names, names.right);
    *slot = request->new_names.count;
}

// A line has one name, or two to redefine one; `#` starts a comment.
static void read_symbol_file(Job *job, Request *request, int option, const char *path) {
    static const char blanks[] = " \t\r";
    Str rest = read_named_file(job, path), mark = STR("\xef\xbb\xbf");
    if (memchr(rest.data, '\0', rest.length))
        refuse(job, path, "a list of symbols in UTF-8: it holds a zero byte");
    if (str_starts_with(rest, mark))
        rest = (Str){rest.data + mark.length, rest.length - mark.length};
    NameSet *set = symbols_of_option(request, option);
    for (uint32_t number = 1; rest.length; number++) {
        Str line = str_take_until(&rest, '\n');
        char *state, *first = strtok_r(arena_string(&job->arena, str_take_until(&line, '#')), blanks, &state);
        if (!first)
            continue;
        const char *second = strtok_r(NULL, blanks, &state);
        if (set && second)
            diag_warning(job->diags, WARN_UNNAMED, NO_LOC, "%s:%u: what follows '%s' is ignored", path, number, first);
        if (set)
            name_set_add(&job->arena, set, first);
        else if (second && !strtok_r(NULL, blanks, &state))
            redefine(job, request, (Pair){first, second});
        else
            diag_fatal(job->diags, NO_LOC, "%s:%u: a line must have an old name and a new one", path, number);
    }
}

static void set_symbol_flag(Job *job, AddedSymbol *symbol, const char *word) {
    if (str_starts_with(str_from(word), STR("before=")))
        symbol->before = strchr(word, '=') + 1;
    else if (strcasecmp(word, "local") == 0)
        symbol->binding = STB_LOCAL;
    else if (strcasecmp(word, "global") == 0 || strcasecmp(word, "export") == 0)
        symbol->binding = symbol->binding == STB_WEAK ? STB_WEAK : STB_GLOBAL;
    else if (strcasecmp(word, "weak") == 0)
        symbol->binding = STB_WEAK;
    else if (strcasecmp(word, "unique-object") == 0)
        symbol->binding = STB_GNU_UNIQUE;
    else if (strcasecmp(word, "function") == 0)
        symbol->type = STT_FUNC;
    else if (strcasecmp(word, "object") == 0)
        symbol->type = STT_OBJECT;
    else if (strcasecmp(word, "file") == 0)
        symbol->type = STT_FILE;
    else if (strcasecmp(word, "indirect-function") == 0)
        symbol->type = STT_GNU_IFUNC;
    else if (strcasecmp(word, "debug") != 0)
        refuse(job, word,
               "a flag of a symbol: local, global, export, weak, unique-object, function, object, file, "
               "indirect-function, debug or before=SYMBOL");
}

static void add_symbol(Job *job, Request *request, const char *text) {
    Pair whole = parse_pair(job, text, "=", "NAME=[SECTION:]VALUE[,FLAG...]");
    Pair flags = split(job, whole.right, ","), place = split(job, flags.left, ":");
    AddedSymbol symbol = {.name = whole.left,
                          .section = place.right ? place.left : NULL,
                          .value = parse_number(job, place.right ? place.right : place.left),
                          .binding = flags.right ? STB_LOCAL : STB_GLOBAL};
    while (flags.right) {
        flags = split(job, flags.right, ",");
        set_symbol_flag(job, &symbol, flags.left);
    }
    VEC_PUSH(&job->arena, &request->added_symbols, symbol);
}

static bool take_symbol_option(Job *job, Request *request, int option) {
    NameSet *set = symbols_of_option(request, option);
    // clang-format off
    switch (option) {
    case 'w':                  request->has_wildcards = true; break;
    case 'x':                  request->discarding = DISCARD_LOCALS; break;
    case 'X':                  request->discarding = DISCARD_LABELS; break;
    case KEEP_FILE_SYMBOLS:    request->keeps_file_symbols = true; break;
    case KEEP_SECTION_SYMBOLS: request->keeps_section_symbols = true; break;
    case LOCALIZE_HIDDEN:      request->localizes_hidden = true; break;
    case WEAKEN_ALL:           request->weakens_all = true; break;
    case PREFIX_SYMBOLS:       request->symbol_prefix = optarg; break;
    case REDEFINE:             redefine(job, request, parse_pair(job, optarg, "=", "OLD=NEW")); break;
    case ADD_SYMBOL:           add_symbol(job, request, optarg); break;
    default:
        if (set)
            name_set_add(&job->arena, set, optarg);
        else if (option >= FROM_FILE)
            read_symbol_file(job, request, option - FROM_FILE, optarg);
        else
            return false;
    }
    // clang-format on
    return true;
}

// ---- The whole

static void take_other_option(Job *job, Request *request, int option) {
    // clang-format off
    switch (option) {
    case 's':             request->stripping = STRIP_ALL; break;
    case 'g':             request->stripping = STRIP_DEBUG; break;
    case REMOVE_UNNEEDED: request->stripping = STRIP_UNNEEDED; break;
    case ONLY_KEEP_DEBUG: request->stripping = STRIP_ALL_BUT_DEBUG; break;
    case REMOVE_DWO:      request->stripping = STRIP_DWO; break;
    case EXTRACT_DWO:     request->stripping = STRIP_ALL_BUT_DWO; break;
    case 'I':             request->input = parse_target(job, optarg); break;
    case 'O':             request->output = parse_target(job, optarg); break;
    case 'F':             request->input = request->output = parse_target(job, optarg); break;
    case 'o':             request->output_path = optarg; break;
    case 'p':             request->keeps_dates = true; break;
    case 'D': case 'U':   request->keeps_member_stamps = option == 'U'; break;
    case 'v':             request->is_verbose = true; break;
    case SET_START:       request->sets_start = true; request->start = parse_number(job, optarg); break;
    case CHANGE_START:    request->start_shift = parse_number(job, optarg); break;
    case GAP_FILL:        request->fills_gaps = true; request->gap_fill = parse_byte(job, optarg, 0); break;
    case PAD_TO:          request->pad_to = parse_number(job, optarg); break;
    case FORCE_S3:        request->forces_s3 = true; break;
    case RECORD_LENGTH:   request->record_length = parse_byte(job, optarg, 1); break;
    case WORD_SIZE:       request->word_size = parse_byte(job, optarg, 1); break;
    case 'h':             job_show_help(job);
    case 'V':             job_show_version(job);
    default:              break; // -B says nothing that -O does not
    }
    // clang-format on
}

Request request_from_options(Job *job, bool is_strip) {
    Request request = {.record_length = 16, .word_size = 1};
    const char *letters = is_strip ? SHARED_LETTERS "do:s" : SHARED_LETTERS "B:G:L:W:j:";
    for (int option; (option = job_next_option(job, letters, is_strip ? strip_words : objcopy_words)) != -1;) {
        if (option == 'S' || option == 'd')
            option = is_strip ? 'g' : 's';
        if (!take_section_option(job, &request, option) && !take_symbol_option(job, &request, option))
            take_other_option(job, &request, option);
    }
    if (is_strip && !request.stripping && !request.discarding && name_set_is_empty(&request.stripped))
        request.stripping = STRIP_ALL;
    if (request.input.format > FORMAT_BINARY)
        refuse(job, request.input.name, "a format that can be read: only ELF files and binary ones are");
    if (!request.output.name)
        request.output = request.input;
    if (!is_power_of_two(request.word_size) || request.word_size > 16)
        diag_fatal(job->diags, NO_LOC, "--verilog-data-width takes 1, 2, 4, 8 or 16");
    return request;
}
