#include "driver/ld_options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "driver/response_file.h"
#include "driver/version.h"
#include "obj/elf_reader.h"

// libtool, Meson and libffi all parse this shape.
// Older libtools take any number after a space for the version of binutils.
#define LD_VERSION "GNU ld (compatible; Lathe-" LATHE_VERSION ") 2.40"
#define DEFAULT_INTERPRETER "/lib64/ld-linux-x86-64.so.2"

enum { SHA1_SIZE = 20, MD5_SIZE = 16, SHA256_SIZE = 32, LARGEST_PAGE = 1 << 30 };

typedef struct {
    LinkOptions options;
    LinkInputState state;
    VEC(LinkInputState) saved_states;
    uint32_t group_depth, group_count;
    StringList unknown_keywords;
    bool wants_pie, wants_shared, wants_relocatable, shows_version, only_shows_version, shows_help;
    Arena *arena;
    Diags *diags;
    const char *spelling; // of the option at hand
} Parser;

typedef enum {
    // These take no argument.
    DO_NOTHING,
    DO_SET,      // a bool or a small enum
    DO_SET_BITS, // in a uint64_t
    DO_CLEAR_BITS,
    DO_CALL,
    DO_REFUSE,
    DO_CALL_WITH_OPTIONAL, // only as --name=ARGUMENT
    // These need one.
    DO_SKIP,
    DO_STORE,
    DO_STORE_NUMBER,
    DO_APPEND,
    DO_CALL_WITH,
    DO_REFUSE_WITH,
} Action;

typedef struct {
    const char *name;
    uint8_t action, size;
    uint16_t offset; // of a field in Parser
    uint32_t value;
    void (*call)(Parser *parser, const char *argument);
} Option;

#define FIELD(field) .offset = offsetof(Parser, field), .size = sizeof(((Parser *)0)->field)
#define SET(field, constant) DO_SET, FIELD(field), .value = (constant)
#define SET_BITS(field, bits) DO_SET_BITS, FIELD(options.field), .value = (bits)
#define CLEAR_BITS(field, bits) DO_CLEAR_BITS, FIELD(options.field), .value = (bits)
#define STORE(field) DO_STORE, .offset = offsetof(Parser, options.field)
#define STORE_NUMBER(field) DO_STORE_NUMBER, FIELD(options.field)
#define APPEND(field) DO_APPEND, FIELD(options.field)
#define CALL(function) DO_CALL, .call = (function)
#define CALL_WITH(function) DO_CALL_WITH, .call = (function)
#define CALL_WITH_OPTIONAL(function) DO_CALL_WITH_OPTIONAL, .call = (function)
#define IGNORE .action = DO_NOTHING
#define IGNORE_WITH .action = DO_SKIP
#define REFUSE .action = DO_REFUSE
#define REFUSE_WITH .action = DO_REFUSE_WITH

static void reject(const Parser *parser, const char *argument) {
    diag_error(parser->diags, NO_LOC, "'%s' is not a supported argument of '%s'", argument, parser->spelling);
}

// The place of `word` among the `choices`, which are separated by spaces. An error, and 0, if it is none of them.
static unsigned choose(const Parser *parser, const char *word, const char *choices) {
    const char *choice = choices;
    for (unsigned index = 0; *choice; index++) {
        size_t length = strcspn(choice, " ");
        if (str_equal((Str){choice, length}, str_from(word)))
            return index;
        choice += length + (choice[length] != '\0');
    }
    diag_error(parser->diags, NO_LOC, "'%s' is not a supported argument of '%.*s', which takes: %s", word,
               (int)strcspn(parser->spelling, "="), parser->spelling, choices);
    return 0;
}

static uint64_t read_number(const Parser *parser, const char *text, int base) {
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, base);
    if (errno || end == text || *end)
        diag_error(parser->diags, NO_LOC, "'%s' needs a number, not '%s'", parser->spelling, text);
    return number;
}

static char hex_byte(const char *digits) {
    return (char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
}

// ---- The options that take more than storing a value

static void add_input(Parser *parser, const char *name, bool is_library) {
    uint32_t group = parser->group_depth ? parser->group_count : 0;
    VEC_PUSH(parser->arena, &parser->options.inputs,
             (LinkInput){.name = name, .is_library = is_library, .state = parser->state, .group = group});
}

static void add_library(Parser *parser, const char *name) {
    add_input(parser, name, true);
}

static void start_group(Parser *parser, const char *argument) {
    (void)argument;
    parser->group_count += !parser->group_depth++;
}

static void end_group(Parser *parser, const char *argument) {
    (void)argument;
    if (parser->group_depth)
        parser->group_depth--;
    else
        diag_error(parser->diags, NO_LOC, "'%s' has no '--start-group' before it", parser->spelling);
}

static void start_library(Parser *parser, const char *argument) {
    parser->state.is_lazy = true;
    start_group(parser, argument);
}

static void end_library(Parser *parser, const char *argument) {
    if (parser->state.is_lazy)
        end_group(parser, argument);
    else
        diag_error(parser->diags, NO_LOC, "'%s' has no '--start-lib' before it", parser->spelling);
    parser->state.is_lazy = false;
}

static void set_input_format(Parser *parser, const char *name) {
    parser->state.is_binary = choose(parser, name, "elf64-x86-64 binary default elf") == 1;
}

static void push_state(Parser *parser, const char *argument) {
    (void)argument;
    VEC_PUSH(parser->arena, &parser->saved_states, parser->state);
}

static void pop_state(Parser *parser, const char *argument) {
    (void)argument;
    if (parser->saved_states.count)
        parser->state = parser->saved_states.items[--parser->saved_states.count];
    else
        diag_error(parser->diags, NO_LOC, "'%s' has no '--push-state' before it", parser->spelling);
}

static void clear_interpreter(Parser *parser, const char *argument) {
    (void)argument;
    parser->options.interpreter = NULL;
}

static void map_to_standard_output(Parser *parser, const char *argument) {
    (void)argument;
    parser->options.map_path = "-";
}

static void check_emulation(Parser *parser, const char *name) {
    choose(parser, name, "elf_x86_64");
}

static void set_compression(Parser *parser, const char *name) {
    static const uint8_t methods[] = {COMPRESS_NOTHING, COMPRESS_ZLIB, COMPRESS_ZLIB, COMPRESS_ZLIB, COMPRESS_ZSTD};
    parser->options.debug_compression = methods[choose(parser, name, "none zlib zlib-gabi zlib-gnu zstd")];
}

static void set_colour(Parser *parser, const char *when) {
    parser->options.colour = when ? choose(parser, when, "auto always never") : LINK_DEFAULT;
}

static void set_cet_report(Parser *parser, const char *name) {
    parser->options.cet_report = choose(parser, name, "none warning error");
}

// A driver cuts -Wl, at each comma, so GNU ld lets %HH and %[comma] stand for such characters.
static void set_package_metadata(Parser *parser, const char *text) {
    static const char *const escapes[] = {",%[comma]", "{%[lbrace]", "}%[rbrace]", "\"%[quot]", " %[space]"};
    char *out = arena_string(parser->arena, str_from(text ? text : ""));
    parser->options.package_metadata = out;
    for (; text && *text; text++) {
        char character = *text;
        if (character == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2])) {
            character = hex_byte(text + 1);
            text += 2;
        }
        for (size_t i = 0; *text == '%' && i < COUNT_OF(escapes); i++) {
            if (strncmp(text, escapes[i] + 1, strlen(escapes[i] + 1)) != 0)
                continue;
            character = escapes[i][0];
            text += strlen(escapes[i] + 2);
        }
        *out++ = character;
    }
    *out = '\0';
}

static void add_unique_pattern(Parser *parser, const char *pattern) {
    VEC_PUSH(parser->arena, &parser->options.unique_patterns, pattern ? pattern : "");
}

static void set_section_order(Parser *parser, const char *name) {
    parser->options.section_order = SORT_BY_NAME + choose(parser, name, "name alignment");
}

static void list_allocators(Parser *parser, const char *argument) {
    (void)argument;
    VEC_PUSH(parser->arena, &parser->options.listed_cxx_patterns, "operator new*");
    VEC_PUSH(parser->arena, &parser->options.listed_cxx_patterns, "operator delete*");
}

static void list_type_information(Parser *parser, const char *argument) {
    (void)argument;
    VEC_PUSH(parser->arena, &parser->options.listed_cxx_patterns, "typeinfo for*");
    VEC_PUSH(parser->arena, &parser->options.listed_cxx_patterns, "typeinfo name for*");
}

static void set_bracket_visibility(Parser *parser, const char *name) {
    parser->options.bracket_visibility = (uint8_t)(1 + choose(parser, name, "default internal hidden protected"));
}

static void set_folding(Parser *parser, const char *name) {
    parser->options.folding = choose(parser, name, "none safe all");
}

static void ask_to_demangle(Parser *parser, const char *style) {
    (void)style; // each name shows its own
    parser->options.keeps_mangling = false;
}

static void set_hash_style(Parser *parser, const char *name) {
    parser->options.hash_style = (uint8_t)choose(parser, name, "gnu sysv both");
}

static void set_unresolved_policy(Parser *parser, const char *name) {
    unsigned ignored = choose(parser, name, "report-all ignore-in-object-files ignore-in-shared-libs ignore-all");
    parser->options.allow_undefined = ignored & 1 ? LINK_YES : LINK_NO;
    parser->options.allow_library_undefined = ignored & 2 ? LINK_YES : LINK_NO;
}

static void set_given_build_id(Parser *parser, const char *digits) {
    Bytes bytes = {0};
    for (const char *at = digits + 2; *(at += strspn(at, "-:")); at += 2) {
        if (!isxdigit((uint8_t)at[0]) || !isxdigit((uint8_t)at[1])) {
            reject(parser, digits);
            return;
        }
        VEC_PUSH(parser->arena, &bytes, hex_byte(at));
    }
    parser->options.build_id = BUILD_ID_GIVEN;
    parser->options.build_id_bytes = bytes_text(&bytes);
}

// A style only decides the length: tools compare ids, and none computes one again.
static void set_build_id(Parser *parser, const char *style) {
    static const struct {
        uint8_t kind, length;
    } styles[] = {{BUILD_ID_HASH, SHA1_SIZE}, {BUILD_ID_HASH, MD5_SIZE},   {BUILD_ID_HASH, SHA256_SIZE},
                  {BUILD_ID_HASH, MD5_SIZE},  {BUILD_ID_RANDOM, MD5_SIZE}, {BUILD_ID_NONE, 0}};
    if (style && !strncmp(style, "0x", 2) && style[2]) {
        set_given_build_id(parser, style);
        return;
    }
    unsigned index = style ? choose(parser, style, "sha1 md5 sha256 fast uuid none") : 0;
    parser->options.build_id = styles[index].kind;
    parser->options.build_id_bytes = (Str){NULL, styles[index].length};
}

static void exclude_archives(Parser *parser, const char *names) {
    while (*(names += strspn(names, ",:"))) {
        size_t length = strcspn(names, ",:");
        VEC_PUSH(parser->arena, &parser->options.excluded_archives, arena_string(parser->arena, (Str){names, length}));
        names += length;
    }
}

static void set_threads(Parser *parser, const char *count) {
    parser->options.thread_limit = count ? read_number(parser, count, 10) : 0;
}

static void set_text_segment(Parser *parser, const char *address) {
    parser->options.image_base = read_number(parser, address, 16);
}

static void set_packing(Parser *parser, const char *name) {
    parser->options.pack_relative_relocations = choose(parser, name, "none relr");
}

static void add_script(Parser *parser, const char *path) {
    add_input(parser, path, false);
    VEC_LAST(&parser->options.inputs).is_script = true;
}

static void start_section(Parser *parser, const char *name, const char *address, bool is_segment) {
    VEC_PUSH(parser->arena, &parser->options.section_starts,
             (SectionStart){name, read_number(parser, address, 16), is_segment});
}

// -Ttext, -Tdata and -Tbss
static void start_segment(Parser *parser, const char *address) {
    const char *name = strchr(parser->spelling, 'T') + 1;
    start_section(parser, arena_format(parser->arena, ".%.*s", (int)strcspn(name, "="), name), address, true);
}

static void start_named_section(Parser *parser, const char *setting) {
    const char *equals = strchr(setting, '=');
    if (equals)
        start_section(parser, arena_string(parser->arena, (Str){setting, (size_t)(equals - setting)}), equals + 1,
                      false);
    else
        diag_error(parser->diags, NO_LOC, "'--section-start' takes SECTION=ADDRESS, not '%s'", setting);
}

static void set_output_format(Parser *parser, const char *name) {
    parser->options.is_raw_binary = choose(parser, name, "elf64-x86-64 binary default elf") == 1;
}

static void set_orphan_handling(Parser *parser, const char *name) {
    parser->options.orphan_handling = (uint8_t)choose(parser, name, "place discard warn error");
}

static void ignore(Parser *parser, const char *argument) {
    (void)parser, (void)argument;
}

static void apply_keyword(Parser *parser, const char *word);

// ---- The tables

// What follows -z.
static const Option keywords[] = {
    {"now", SET_BITS(dynamic_flags_1, DF_1_NOW)},
    {"lazy", CLEAR_BITS(dynamic_flags_1, DF_1_NOW)},
    {"relro", SET(options.no_relro, false)},
    {"norelro", SET(options.no_relro, true)},
    {"execstack", SET(options.executable_stack, LINK_YES)},
    {"noexecstack", SET(options.executable_stack, LINK_NO)},
    {"defs", SET(options.allow_undefined, LINK_NO)},
    {"undefs", SET(options.allow_undefined, LINK_YES)},
    {"muldefs", SET(options.allow_multiple_definitions, true)},
    {"text", SET(options.text_relocations, LINK_NO)},
    {"notext", SET(options.text_relocations, LINK_YES)},
    {"textoff", SET(options.text_relocations, LINK_YES)},
    {"nocopyreloc", SET(options.no_copy_relocations, true)},
    {"separate-code", SET(options.separate_code, true)},
    {"noseparate-code", SET(options.separate_code, false)},
    {"pack-relative-relocs", SET(options.pack_relative_relocations, true)},
    {"nopack-relative-relocs", SET(options.pack_relative_relocations, false)},
    {"origin", SET_BITS(dynamic_flags_1, DF_1_ORIGIN)},
    {"nodelete", SET_BITS(dynamic_flags_1, DF_1_NODELETE)},
    {"nodlopen", SET_BITS(dynamic_flags_1, DF_1_NOOPEN)},
    {"nodump", SET_BITS(dynamic_flags_1, DF_1_NODUMP)},
    {"nodefaultlib", SET_BITS(dynamic_flags_1, DF_1_NODEFLIB)},
    {"initfirst", SET_BITS(dynamic_flags_1, DF_1_INITFIRST)},
    {"interpose", SET_BITS(dynamic_flags_1, DF_1_INTERPOSE)},
    {"loadfltr", SET_BITS(dynamic_flags_1, DF_1_LOADFLTR)},
    {"global", SET_BITS(dynamic_flags_1, DF_1_GLOBAL)},
    {"ibt", SET_BITS(forced_features, GNU_PROPERTY_X86_FEATURE_1_IBT)},
    {"shstk", SET_BITS(forced_features, GNU_PROPERTY_X86_FEATURE_1_SHSTK)},
    {"ibtplt", SET(options.ibt_plt, true)},
    {"cet-report", CALL_WITH(set_cet_report)},
    {"x86-64-baseline", SET_BITS(needed_levels, GNU_PROPERTY_X86_ISA_1_BASELINE)},
    {"x86-64-v2", SET_BITS(needed_levels, GNU_PROPERTY_X86_ISA_1_V2)},
    {"x86-64-v3", SET_BITS(needed_levels, GNU_PROPERTY_X86_ISA_1_V3)},
    {"x86-64-v4", SET_BITS(needed_levels, GNU_PROPERTY_X86_ISA_1_V4)},
    {"globalaudit", SET_BITS(dynamic_flags_1, DF_1_GLOBAUDIT)},
    {"dynamic-undefined-weak", SET(options.no_dynamic_weak, false)},
    {"nodynamic-undefined-weak", SET(options.no_dynamic_weak, true)},
    {"keep-text-section-prefix", SET(options.keeps_text_prefixes, true)},
    {"nokeep-text-section-prefix", SET(options.keeps_text_prefixes, false)},
    {"sectionheader", SET(options.no_section_table, false)},
    {"nosectionheader", SET(options.no_section_table, true)},
    {"start-stop-gc", SET(options.collects_bracketed, true)},
    {"nostart-stop-gc", SET(options.collects_bracketed, false)},
    {"start-stop-visibility", CALL_WITH(set_bracket_visibility)},
    {"max-page-size", STORE_NUMBER(page_size)},
    {"stack-size", STORE_NUMBER(stack_size)},
    {"common-page-size", IGNORE_WITH},
    {"combreloc", IGNORE},
    {"nocombreloc", IGNORE},
    {"noextern-protected-data", IGNORE},
    {"nounique-symbol", IGNORE},
};

// A long name may follow one dash or two. Those that every link has come first.
static const Option options_table[] = {
    {"L", APPEND(library_folders)},
    {"l", CALL_WITH(add_library)},
    {"o", STORE(output_path)},
    {"m", CALL_WITH(check_emulation)},
    {"z", CALL_WITH(apply_keyword)},
    {"as-needed", SET(state.as_needed, true)},
    {"no-as-needed", SET(state.as_needed, false)},
    {"push-state", CALL(push_state)},
    {"pop-state", CALL(pop_state)},
    {"pie", SET(wants_pie, true)},
    {"build-id", CALL_WITH_OPTIONAL(set_build_id)},
    {"eh-frame-hdr", SET(options.eh_frame_header, true)},
    {"hash-style", CALL_WITH(set_hash_style)},
    {"dynamic-linker", STORE(interpreter)},
    {"plugin", IGNORE_WITH},
    {"plugin-opt", IGNORE_WITH},

    // Inputs
    {"library", CALL_WITH(add_library)},
    {"library-path", APPEND(library_folders)},
    {"sysroot", STORE(sysroot)},
    {"nostdlib", SET(options.no_default_folders, true)},
    {"whole-archive", SET(state.whole_archive, true)},
    {"no-whole-archive", SET(state.whole_archive, false)},
    {"static", SET(state.static_only, true)},
    {"Bstatic", SET(state.static_only, true)},
    {"dn", SET(state.static_only, true)},
    {"non_shared", SET(state.static_only, true)},
    {"Bdynamic", SET(state.static_only, false)},
    {"dy", SET(state.static_only, false)},
    {"call_shared", SET(state.static_only, false)},
    {"copy-dt-needed-entries", SET(state.copies_needed, true)},
    {"no-copy-dt-needed-entries", SET(state.copies_needed, false)},
    {"add-needed", SET(state.copies_needed, true)},
    {"no-add-needed", SET(state.copies_needed, false)},
    {"start-group", CALL(start_group)},
    {"(", CALL(start_group)},
    {"end-group", CALL(end_group)},
    {")", CALL(end_group)},
    {"T", CALL_WITH(add_script)},
    {"script", CALL_WITH(add_script)},
    {"b", CALL_WITH(set_input_format)},
    {"format", CALL_WITH(set_input_format)},
    {"start-lib", CALL(start_library)},
    {"end-lib", CALL(end_library)},

    // The kind of output
    {"output", STORE(output_path)},
    {"oformat", CALL_WITH(set_output_format)},
    {"pic-executable", SET(wants_pie, true)},
    {"no-pie", SET(wants_pie, false)},
    {"shared", SET(wants_shared, true)},
    {"Bshareable", SET(wants_shared, true)},
    {"r", SET(wants_relocatable, true)},
    {"i", SET(wants_relocatable, true)},
    {"relocatable", SET(wants_relocatable, true)},
    {"I", STORE(interpreter)},
    {"no-dynamic-linker", CALL(clear_interpreter)},

    // Resolution
    {"e", STORE(entry)},
    {"entry", STORE(entry)},
    {"init", STORE(init_function)},
    {"fini", STORE(fini_function)},
    {"u", APPEND(undefined)},
    {"undefined", APPEND(undefined)},
    {"undefined-glob", APPEND(undefined_patterns)},
    {"require-defined", APPEND(required)},
    {"wrap", APPEND(wrapped)},
    {"defsym", APPEND(definitions)},
    {"no-undefined", SET(options.allow_undefined, LINK_NO)},
    {"allow-shlib-undefined", SET(options.allow_library_undefined, LINK_YES)},
    {"no-allow-shlib-undefined", SET(options.allow_library_undefined, LINK_NO)},
    {"unresolved-symbols", CALL_WITH(set_unresolved_policy)},
    {"warn-unresolved-symbols", SET(options.warn_unresolved, true)},
    {"error-unresolved-symbols", SET(options.warn_unresolved, false)},
    {"allow-multiple-definition", SET(options.allow_multiple_definitions, true)},

    // The dynamic interface
    {"h", STORE(soname)},
    {"soname", STORE(soname)},
    {"rpath", APPEND(run_paths)},
    {"rpath-link", APPEND(dependency_folders)},
    {"R", APPEND(run_paths)},
    {"enable-new-dtags", SET(options.old_run_path_tag, false)},
    {"disable-new-dtags", SET(options.old_run_path_tag, true)},
    {"F", APPEND(filters)},
    {"filter", APPEND(filters)},
    {"f", APPEND(auxiliary_filters)},
    {"auxiliary", APPEND(auxiliary_filters)},
    {"E", SET(options.export_all, true)},
    {"export-dynamic", SET(options.export_all, true)},
    {"no-export-dynamic", SET(options.export_all, false)},
    {"export-dynamic-symbol", APPEND(exported_patterns)},
    {"export-dynamic-symbol-list", APPEND(export_lists)},
    {"dynamic-list", APPEND(dynamic_lists)},
    {"version-script", APPEND(version_scripts)},
    {"undefined-version", SET(options.no_undefined_version, false)},
    {"no-undefined-version", SET(options.no_undefined_version, true)},
    {"exclude-libs", CALL_WITH(exclude_archives)},
    {"Bsymbolic", SET(options.symbolic, SYMBOLIC_ALL)},
    {"Bsymbolic-functions", SET(options.symbolic, SYMBOLIC_FUNCTIONS)},
    {"Bsymbolic-non-weak", SET(options.symbolic, SYMBOLIC_STRONG)},
    {"Bsymbolic-non-weak-functions", SET(options.symbolic, SYMBOLIC_STRONG_FUNCTIONS)},
    {"dynamic-list-data", SET(options.lists_data, true)},
    {"dynamic-list-cpp-new", CALL(list_allocators)},
    {"dynamic-list-cpp-typeinfo", CALL(list_type_information)},
    {"spare-dynamic-tags", STORE_NUMBER(spare_dynamic_tags)},
    {"default-symver", SET(options.default_version, true)},
    {"audit", APPEND(auditors)},
    {"P", APPEND(dependency_auditors)},
    {"depaudit", APPEND(dependency_auditors)},
    {"Bno-symbolic", SET(options.symbolic, SYMBOLIC_NONE)},
    {"pack-dyn-relocs", CALL_WITH(set_packing)},

    // Contents
    {"gc-sections", SET(options.gc_sections, true)},
    {"no-gc-sections", SET(options.gc_sections, false)},
    {"no-eh-frame-hdr", SET(options.eh_frame_header, false)},
    {"no-build-id", SET(options.build_id, BUILD_ID_NONE)},
    {"relax", SET(options.no_relax, false)},
    {"no-relax", SET(options.no_relax, true)},
    {"s", SET(options.strip, STRIP_ALL)},
    {"strip-all", SET(options.strip, STRIP_ALL)},
    {"S", SET(options.strip, STRIP_DEBUG)},
    {"strip-debug", SET(options.strip, STRIP_DEBUG)},
    {"x", SET(options.discard, DISCARD_LOCALS)},
    {"discard-all", SET(options.discard, DISCARD_LOCALS)},
    {"X", SET(options.discard, DISCARD_LABELS)},
    {"discard-locals", SET(options.discard, DISCARD_LABELS)},
    {"discard-none", SET(options.discard, DISCARD_NONE)},
    {"retain-symbols-file", STORE(retained_symbols_path)},
    {"package-metadata", CALL_WITH_OPTIONAL(set_package_metadata)},
    {"compress-debug-sections", CALL_WITH(set_compression)},
    {"q", SET(options.emits_relocations, true)},
    {"emit-relocs", SET(options.emits_relocations, true)},
    {"gdb-index", SET(options.gdb_index, true)},
    {"no-gdb-index", SET(options.gdb_index, false)},
    {"unique", CALL_WITH_OPTIONAL(add_unique_pattern)},
    {"sort-section", CALL_WITH(set_section_order)},
    {"symbol-ordering-file", STORE(ordering_path)},
    {"force-group-allocation", SET(options.dissolves_groups, true)},
    {"rosegment", SET(options.no_read_only_segment, false)},
    {"no-rosegment", SET(options.no_read_only_segment, true)},
    {"gc-keep-exported", SET(options.keeps_exported, true)},
    {"image-base", STORE_NUMBER(image_base)},
    {"Ttext-segment", CALL_WITH(set_text_segment)},
    {"Ttext", CALL_WITH(start_segment)},
    {"Tdata", CALL_WITH(start_segment)},
    {"Tbss", CALL_WITH(start_segment)},
    {"section-start", CALL_WITH(start_named_section)},
    {"n", SET(options.paging, PAGING_NONE)},
    {"nmagic", SET(options.paging, PAGING_NONE)},
    {"N", SET(options.paging, PAGING_NONE_WRITABLE)},
    {"omagic", SET(options.paging, PAGING_NONE_WRITABLE)},
    {"no-omagic", SET(options.paging, PAGING_USUAL)},
    {"orphan-handling", CALL_WITH(set_orphan_handling)},
    {"check-sections", SET(options.allows_overlaps, false)},
    {"no-check-sections", SET(options.allows_overlaps, true)},
    {"print-memory-usage", SET(options.print_memory_usage, true)},

    // Reports
    {"v", SET(shows_version, true)},
    {"V", SET(shows_version, true)},
    {"version", SET(only_shows_version, true)},
    {"help", SET(shows_help, true)},
    {"w", SET(options.no_warnings, true)},
    {"no-warnings", SET(options.no_warnings, true)},
    {"fatal-warnings", SET(options.fatal_warnings, true)},
    {"no-fatal-warnings", SET(options.fatal_warnings, false)},
    {"warn-backrefs", SET(options.warn_backrefs, true)},
    {"warn-common", SET(options.warn_common, true)},
    {"no-warn-common", SET(options.warn_common, false)},
    {"print-gc-sections", SET(options.print_gc_sections, true)},
    {"no-print-gc-sections", SET(options.print_gc_sections, false)},
    {"t", SET(options.trace_files, true)},
    {"verbose", SET(options.trace_files, true)},
    {"trace", SET(options.trace_files, true)},
    {"y", APPEND(traced_symbols)},
    {"trace-symbol", APPEND(traced_symbols)},
    {"Map", STORE(map_path)},
    {"M", CALL(map_to_standard_output)},
    {"print-map", CALL(map_to_standard_output)},
    {"cref", SET(options.cross_references, true)},
    {"why-live", APPEND(explained_symbols)},
    {"why-extract", STORE(why_extract_path)},
    {"dependency-file", STORE(dependency_path)},
    {"color-diagnostics", CALL_WITH_OPTIONAL(set_colour)},
    {"no-color-diagnostics", SET(options.colour, LINK_NO)},
    {"threads", CALL_WITH_OPTIONAL(set_threads)},
    {"thread-count", CALL_WITH(set_threads)},
    {"no-threads", SET(options.thread_limit, 1)},

    // These tune another linker, or ask for what we do anyway.
    {"O", IGNORE_WITH},
    {"warn-execstack", SET(options.allows_executable_stack, false)},
    {"icf", CALL_WITH(set_folding)},
    {"print-icf-sections", SET(options.print_folded_sections, true)},
    {"no-print-icf-sections", SET(options.print_folded_sections, false)},
    {"g", IGNORE},
    {"EL", IGNORE},
    {"sort-common", CALL_WITH_OPTIONAL(ignore)},
    {"demangle", CALL_WITH_OPTIONAL(ask_to_demangle)},
    {"no-demangle", SET(options.keeps_mangling, true)},
    {"Qy", IGNORE},
    {"flto", CALL_WITH_OPTIONAL(ignore)},
    {"flto-partition", IGNORE_WITH},
    {"check-sections", IGNORE},
    {"no-warn-search-mismatch", IGNORE},
    {"no-keep-memory", IGNORE},
    {"reduce-memory-overheads", IGNORE},
    {"hash-size", IGNORE_WITH},
    {"warn-once", IGNORE},
    {"warn-textrel", IGNORE},
    {"warn-shared-textrel", IGNORE},
    {"no-warn-mismatch", SET(options.allows_mismatch, true)},
    {"no-warn-execstack", SET(options.allows_executable_stack, true)},
    {"no-warn-rwx-segments", IGNORE},
    {"no-ld-generated-unwind-info", IGNORE},
    {"no-fork", IGNORE},
    {"fuse-ld", IGNORE_WITH},

    // Known, so that the error can say that they are missing rather than misspelt.
    {"noinhibit-exec", REFUSE},
    {"just-symbols", REFUSE_WITH},
};

// ---- Reading the words

static void apply(Parser *parser, const Option *option, const char *argument) {
    void *field = (char *)parser + option->offset;
    uint64_t value = option->value;
    switch ((Action)option->action) {
    case DO_NOTHING:
    case DO_SKIP: break;
    case DO_SET: memcpy(field, &value, option->size); break; // its low bytes
    case DO_SET_BITS: *(uint64_t *)field |= value; break;
    case DO_CLEAR_BITS: *(uint64_t *)field &= ~value; break;
    case DO_STORE: *(const char **)field = argument; break;
    case DO_STORE_NUMBER: *(uint64_t *)field = read_number(parser, argument, 0); break;
    case DO_APPEND: VEC_PUSH(parser->arena, (StringList *)field, argument); break;
    case DO_CALL:
    case DO_CALL_WITH:
    case DO_CALL_WITH_OPTIONAL: option->call(parser, argument); break;
    case DO_REFUSE:
    case DO_REFUSE_WITH: diag_error(parser->diags, NO_LOC, "the option '%s' is not supported", parser->spelling); break;
    }
}

static bool needs_argument(const Option *option) {
    return option->action >= DO_SKIP;
}

static const Option *find(const Option *table, size_t count, Str name) {
    for (const Option *option = table; name.length && option < table + count; option++)
        if (option->name[0] == name.data[0] && !strncmp(option->name, name.data, name.length) &&
            !option->name[name.length])
            return option;
    return NULL;
}

static void apply_keyword(Parser *parser, const char *word) {
    size_t length = strcspn(word, "=");
    const Option *keyword = find(keywords, COUNT_OF(keywords), (Str){word, length});
    if (keyword && needs_argument(keyword) == (word[length] == '='))
        apply(parser, keyword, word + length + 1);
    else
        VEC_PUSH(parser->arena, &parser->unknown_keywords, word);
}

// A whole long name wins over a letter with its argument attached, except that -omagic names an output.
static const Option *recognize(const char *word, const char **argument) {
    bool has_two_dashes = word[1] == '-';
    const char *name = word + 1 + has_two_dashes;
    size_t length = strcspn(name, "=");
    const Option *option = length > 1 && (has_two_dashes || (name[0] != 'o' && name[0] != 'L'))
                               ? find(options_table, COUNT_OF(options_table), (Str){name, length})
                               : NULL;
    if (option) {
        *argument = name[length] ? name + length + 1 : NULL;
    } else if (!has_two_dashes) {
        option = find(options_table, COUNT_OF(options_table), (Str){name, 1});
        *argument = name[1] ? name + 1 : NULL;
    }
    return option && (!*argument || option->action >= DO_CALL_WITH_OPTIONAL) ? option : NULL;
}

static void read_words(Parser *parser, StringList words) {
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = parser->spelling = words.items[i], *argument = NULL;
        const Option *option = NULL;
        if (word[0] != '-' || !word[1])
            add_input(parser, word, false);
        else if (!(option = recognize(word, &argument)))
            diag_error(parser->diags, NO_LOC, "unrecognized linker option '%s'", word);
        else if (argument || !needs_argument(option))
            apply(parser, option, argument);
        else if (++i < words.count)
            apply(parser, option, words.items[i]);
        else
            diag_error(parser->diags, NO_LOC, "the option '%s' needs an argument", word);
    }
}

static void say(Arena *arena, Bytes *text, const char *words) {
    bytes_append(arena, text, words, strlen(words));
}

static void list_names(Arena *arena, Bytes *text, const Option *table, size_t count, bool are_keywords) {
    for (const Option *option = table; option < table + count; option++) {
        const char *dashes = are_keywords ? "-z " : option->name[1] ? "--" : "-";
        const char *value = !needs_argument(option) ? "" : are_keywords || option->name[1] ? "=VALUE" : " VALUE";
        if (option->action != DO_REFUSE && option->action != DO_REFUSE_WITH)
            say(arena, text, arena_format(arena, "  %s%s%s\n", dashes, option->name, value));
    }
}

// libtool builds no shared libraries unless it sees the line about targets.
static Str help_text(Arena *arena) {
    Bytes text = {0};
    say(arena, &text, "Usage: ld [options] file...\nThe options mean what they do to GNU ld:\n");
    list_names(arena, &text, options_table, COUNT_OF(options_table), false);
    list_names(arena, &text, keywords, COUNT_OF(keywords), true);
    say(arena, &text, "  @FILE\nld: supported targets: elf64-x86-64\nld: supported emulations: elf_x86_64\n");
    return bytes_text(&text);
}

static void finish(Parser *parser) {
    LinkOptions *options = &parser->options;
    options->kind = parser->wants_relocatable ? LINK_RELOCATABLE
                    : parser->wants_shared    ? LINK_SHARED
                    : parser->wants_pie       ? LINK_PIE
                                              : LINK_FIXED_EXECUTABLE;
    if (parser->wants_relocatable && (parser->wants_shared || parser->wants_pie))
        diag_error(parser->diags, NO_LOC, "-r cannot be combined with -shared or -pie");
    if (options->no_section_table && parser->wants_relocatable)
        diag_error(parser->diags, NO_LOC, "-r cannot do without a section table");
    else if (options->no_section_table)
        options->strip = STRIP_ALL;
    if (options->spare_dynamic_tags > UINT16_MAX)
        diag_error(parser->diags, NO_LOC, "there can be at most %d spare dynamic tags", UINT16_MAX);
    if (options->emits_relocations && options->strip == STRIP_ALL)
        diag_error(parser->diags, NO_LOC, "--emit-relocs needs the symbols that -s removes");
    if (!parser->wants_shared && (options->filters.count || options->auxiliary_filters.count))
        diag_error(parser->diags, NO_LOC, "%s may not be used without -shared",
                   options->filters.count ? "--filter" : "--auxiliary");
    VEC_EACH(input, &options->inputs)
        input->state.static_only |= parser->wants_relocatable && input->is_library;
    if (options->page_size && (!is_power_of_two(options->page_size) || options->page_size > LARGEST_PAGE))
        diag_error(parser->diags, NO_LOC, "the page size must be a power of two, up to 1 GB");
    if (options->no_warnings)
        return;
    VEC_EACH(word, &parser->unknown_keywords) {
        if (options->fatal_warnings)
            diag_error(parser->diags, NO_LOC, "-z %s is not supported", *word);
        else
            diag_warning(parser->diags, WARN_UNNAMED, NO_LOC, "-z %s ignored", *word);
    }
}

LdRequest ld_parse_options(Arena *arena, const char *const *words, size_t count, LinkOptions *options) {
    Diags *diags = arena->pool->diags;
    uint32_t earlier_errors = diags->error_count;
    Parser parser = {
        .options = {.output_path = "a.out", .interpreter = DEFAULT_INTERPRETER}, .arena = arena, .diags = diags};
    StringList expanded = {0};
    VEC_RESERVE(arena, &expanded, count);
    for (size_t i = 0; i < count; i++)
        response_file_expand(arena, &expanded, words[i]);
    read_words(&parser, expanded);
    finish(&parser);
    *options = parser.options;
    if (diags->error_count > earlier_errors)
        return (LdRequest){0};

    if (parser.shows_help)
        return (LdRequest){.answer = help_text(arena)};
    bool shows_version = parser.shows_version || parser.only_shows_version;
    if (!shows_version && !options->inputs.count)
        diag_error(diags, NO_LOC, "no input files");
    return (LdRequest){shows_version ? STR(LD_VERSION "\n") : STR(""),
                       options->inputs.count && !parser.only_shows_version};
}
