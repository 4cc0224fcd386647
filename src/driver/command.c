// gcc's command line. One table holds each option that does something; gcc_names.c lists the rest.
#include "driver/command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/gcc_names.h"
#include "driver/input_kind.h"
#include "driver/long_options.h"
#include "driver/machine_options.h"
#include "driver/math_options.h"
#include "driver/response_file.h"
#include "driver/search_paths.h"
#include "driver/warning_options.h"

typedef struct {
    Command command;
    Arena *arena;
    Diags *diags;
    const Language *language; // of the last -x
    WarningChoices warnings;
    MachineChoices machine;
    StringList cxx_options;        // they get a warning, once the levels are known
    StringList preprocessor_words; // from -Wp and -Xpreprocessor
    bool in_preprocessor_words;
    bool trigraphs; // -trigraphs, whatever the standard
    Choice gnu_inline, sibling_calls, strict_aliasing;
    bool signed_overflow_wraps;
    MathChoices math;
    bool has_ofast;
    const char *include_prefix; // -iprefix
    bool asynchronous_unwind_tables;
} Parser;

typedef enum {
    BARE,           // -c
    SWITCH,         // -fcommon, and -fno-common for the opposite
    JOINED,         // -std=c99
    NEGATED_JOINED, // -fno-builtin-NAME
    SEPARATE,       // -Xlinker WORD
    EITHER,         // -Idir or -I dir
    LONG,           // --sysroot=dir or --sysroot dir
} Form;

// One use of an option.
typedef struct {
    const char *word; // as the user wrote it
    const char *value;
    bool on;     // false for the "no-" form of a switch
    size_t data; // from the option's row
} Use;

typedef struct {
    const char *name;
    Form form;
    void (*apply)(Parser *parser, Use use);
    size_t data;
} Option;

// ---- What options do

#define FIELD(name) offsetof(Parser, name)

static void *field(Parser *parser, Use use) {
    return (char *)parser + use.data;
}

static void set_flag(Parser *parser, Use use) {
    *(bool *)field(parser, use) = use.on;
}

static void clear_flag(Parser *parser, Use use) {
    *(bool *)field(parser, use) = !use.on;
}

static void set_choice(Parser *parser, Use use) {
    *(Choice *)field(parser, use) = use.on ? CHOICE_YES : CHOICE_NO;
}

static void set_text(Parser *parser, Use use) {
    *(const char **)field(parser, use) = use.value;
}

static void add_text(Parser *parser, Use use) {
    StringList *list = field(parser, use);
    VEC_PUSH(parser->arena, list, use.value);
}

static void ignore(Parser *parser, Use use) {
    (void)parser, (void)use;
}

static void report_unknown(Parser *parser, const char *word) {
    diag_error(parser->diags, NO_LOC, "unrecognized command-line option '%s'", word);
}

// The place of the value among `names`, or 0 after an error.
static size_t pick(Parser *parser, Use use, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(use.value, names[i]) == 0)
            return i;
    const char *choices = names[0];
    for (size_t i = 1; i < count; i++)
        choices = arena_format(parser->arena, "%s, %s", choices, names[i]);
    diag_help(diag_error(parser->diags, NO_LOC, "unrecognized argument in option '%s'", use.word), "the choices are %s",
              choices);
    return 0;
}

static void set_goal(Parser *parser, Use use) {
    parser->command.goal = MAX(parser->command.goal, (Goal)use.data);
}

static void save_temps(Parser *parser, Use use) {
    parser->command.saved_temporaries = (SavedTemporaries)use.data;
}

static void set_query(Parser *parser, Use use) {
    if (parser->command.query)
        return; // `-dumpfullversion -dumpversion` asks for the first that the compiler knows
    parser->command.query = (Query)use.data;
    parser->command.query_subject = use.value;
}

static void set_language(Parser *parser, Use use) {
    parser->language = language_named(parser->diags, use.value);
}

static void set_standard(Parser *parser, Use use) {
    static const char *const spellings[] = {
        [C89] = "c89 c90 iso9899:1990 gnu89 gnu90 ",
        [C94] = "iso9899:199409 ",
        [C99] = "c99 c9x iso9899:1999 iso9899:199x gnu99 gnu9x ",
        [C11] = "c11 c1x iso9899:2011 gnu11 gnu1x ",
        [C17] = "c17 c18 iso9899:2017 iso9899:2018 gnu17 gnu18 ",
        [C23] = "c2x c23 gnu2x gnu23 ",
    };
    const char *name = use.value ? use.value : "c89"; // -ansi
    for (CStandard standard = C89; standard < COUNT_OF(spellings); standard++) {
        if (gcc_names_have(spellings[standard], name)) {
            parser->command.c.dialect.standard = standard;
            parser->command.c.dialect.gnu = name[0] == 'g';
            return;
        }
    }
    if (gcc_names_have("c++* gnu++* ", name))
        VEC_PUSH(parser->arena, &parser->cxx_options, use.word);
    else
        report_unknown(parser, use.word);
}

static void set_hosting(Parser *parser, Use use) {
    parser->command.c.dialect.freestanding = parser->command.c.no_builtins = use.on != use.data;
}

static void set_optimization(Parser *parser, Use use) {
    parser->has_ofast = strcmp(use.value, "fast") == 0;
    parser->command.c.optimizes = !gcc_names_have("0 g ", use.value);
    const char *name = use.value;
    unsigned long number = *name ? strtoul(name, NULL, 10) : 1;
    parser->command.c.optimizer.level = *name == 'g'                   ? OPT_DEBUGGING
                                        : *name == 's' || *name == 'z' ? OPT_SIZE
                                        : *name == 'f' || number > 2   ? OPT_MOST
                                        : number == 2                  ? OPT_SPEED
                                        : number                       ? OPT_BASIC
                                                                       : OPT_NONE;
    if (use.value[strspn(use.value, "0123456789")] && !gcc_names_have("fast g s z ", use.value))
        diag_error(parser->diags, NO_LOC, "'-O' takes a number, 'g', 's', 'z' or 'fast', not '%s'", use.value);
}

// As in gcc, one that names no level does not lower -g3.
static void set_debug_level(Parser *parser, Use use) {
    uint8_t *level = &parser->command.c.debug_level;
    *level = use.data ? (uint8_t)(use.word[strlen(use.word) - 1] - '0') : MAX(*level, 2);
}

static void set_dwarf_version(Parser *parser, Use use) {
    static const char *const versions[] = {"2", "3", "4", "5"};
    parser->command.c.dwarf_version = (uint8_t)(2 + pick(parser, use, versions, COUNT_OF(versions)));
    set_debug_level(parser, use);
}

static void refuse_include_barrier(Parser *parser, Use use) {
    diag_help(diag_error(parser->diags, NO_LOC, "Lathe does not support '%s'", use.word),
              "use -iquote for the folders before it");
}

static void add_prefixed_folder(Parser *parser, Use use) {
    const char *prefix = parser->include_prefix;
    if (!prefix)
        prefix = arena_concat(parser->arena, find_own_folder(parser->arena, &parser->command), "/");
    add_text(parser, (Use){.value = arena_concat(parser->arena, prefix, use.value), .data = use.data});
}

static void add_macro(Parser *parser, Use use) {
    VEC_PUSH(parser->arena, &parser->command.c.macros, (MacroOption){use.value, .undefine = use.data});
}

enum { RULE_ONLY = 1, RULE_SKIPS_SYSTEM = 2 };

static void ask_for_rule(Parser *parser, Use use) {
    parser->command.rule.wanted = true;
    parser->command.rule.skips_system_headers = use.data & RULE_SKIPS_SYSTEM;
    if (use.value)
        parser->command.rule.path = use.value;
    parser->command.rule.ignores_output = parser->in_preprocessor_words;
    if (use.data & RULE_ONLY)
        parser->command.goal = GOAL_MAKE_RULE;
}

static void add_rule_target(Parser *parser, Use use) {
    VEC_PUSH(parser->arena, &parser->command.rule.targets, (RuleTarget){use.value, .needs_quoting = use.data});
}

static void set_code_model(Parser *parser, Use use) {
    bool is_large = use.word[strlen(use.word) - 2] == 'I'; // -fPIC, as against -fpic
    parser->command.c.code_model = use.on ? (CodeModel)use.data : CODE_FIXED;
    parser->command.c.pic_level = use.on ? 1 + is_large : 0;
}

static void set_visibility(Parser *parser, Use use) {
    static const char *const names[] = {
        [STV_DEFAULT] = "default", [STV_INTERNAL] = "internal", [STV_HIDDEN] = "hidden", [STV_PROTECTED] = "protected"};
    parser->command.c.visibility = (uint8_t)pick(parser, use, names, COUNT_OF(names));
}

static void add_prefix_rule(Parser *parser, Use use) {
    const char *equals = strrchr(use.value, '=');
    if (equals)
        VEC_PUSH(parser->arena, (PrefixMap *)field(parser, use),
                 (PrefixRule){{use.value, (size_t)(equals - use.value)}, equals + 1});
    else
        diag_error(parser->diags, NO_LOC, "'%s' needs the form OLD=NEW", use.word);
}

static void add_file_prefix_rule(Parser *parser, Use use) {
    add_prefix_rule(parser, (Use){use.word, use.value, .data = FIELD(command.c.macro_prefixes)});
    if (strchr(use.value, '='))
        add_prefix_rule(parser, (Use){use.word, use.value, .data = FIELD(command.c.debug_prefixes)});
}

static void protect_stack(Parser *parser, Use use) {
    parser->command.c.hardening.stack_protection = use.on ? (uint8_t)use.data : PROTECT_NONE;
    parser->command.c.protects_marked_functions = use.on;
}

static void protect_control_flow(Parser *parser, Use use) {
    static const char *const names[] = {"none", "branch", "return", "full", "check"};
    size_t features = (use.value ? pick(parser, use, names, COUNT_OF(names)) : 3 * use.on) & 3;
    parser->command.c.control_flow_features = (uint8_t)features;
    parser->command.c.hardening.marks_targets = features & GNU_PROPERTY_X86_FEATURE_1_IBT;
}

static void set_colour(Parser *parser, Use use) {
    static const char *const names[] = {
        [COLOUR_ON_TERMINAL] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never"};
    parser->command.colour = use.value ? (ColourChoice)pick(parser, use, names, COUNT_OF(names))
                             : use.on  ? (ColourChoice)use.data
                                       : COLOUR_NEVER;
}

static void set_warning(Parser *parser, Use use) {
    switch (warning_option_apply(&parser->warnings, use.value)) {
    case WARNING_OPTION_TAKEN: break;
    case WARNING_OPTION_FOR_CXX: VEC_PUSH(parser->arena, &parser->cxx_options, use.word); break;
    case WARNING_OPTION_UNKNOWN: report_unknown(parser, use.word); break;
    }
}

static void set_most_errors(Parser *parser, Use use) {
    char *end;
    parser->warnings.most_errors = (uint32_t)strtoul(use.value, &end, 10);
    if (*end || *use.value < '0' || *use.value > '9')
        diag_error(parser->diags, NO_LOC, "'-fmax-errors=' needs a number, not '%s'", use.value);
}

static void set_pedantic(Parser *parser, Use use) {
    warning_option_apply(&parser->warnings, "pedantic");
    parser->warnings.pedantic_errors |= use.data;
}

static void add_linker_word(Parser *parser, Use use) {
    VEC_PUSH(parser->arena, &parser->command.inputs, (Input){.kind = INPUT_LINKER_WORD, .text = use.value});
}

static void add_library(Parser *parser, Use use) {
    add_linker_word(parser, (Use){.value = arena_concat(parser->arena, "-l", use.value)});
}

static void for_each_between_commas(Parser *parser, Use use, void (*apply)(Parser *parser, Use use)) {
    for (char *rest = arena_string(parser->arena, str_from(use.value)); (use.value = strsep(&rest, ","));)
        apply(parser, use);
}

static void add_linker_words(Parser *parser, Use use) {
    for_each_between_commas(parser, use, add_linker_word);
}

static void add_texts(Parser *parser, Use use) {
    for_each_between_commas(parser, use, add_text);
}

// For an option that the linker knows by the same letter.
static void pass_to_linker(Parser *parser, Use use) {
    StringList *words = &parser->command.link.words;
    VEC_PUSH(parser->arena, words, arena_string(parser->arena, (Str){use.word, strlen("-e")}));
    if (use.value)
        VEC_PUSH(parser->arena, words, use.value);
}

static void export_dynamic(Parser *parser, Use use) {
    (void)use;
    VEC_PUSH(parser->arena, &parser->command.link.words, "--export-dynamic");
}

static void use_no_standard_files(Parser *parser, Use use) {
    parser->command.link.no_start_files = parser->command.link.no_default_libraries = use.on;
}

static void use_threads(Parser *parser, Use use) {
    parser->command.link.pthread = use.on;
    add_macro(parser, (Use){.value = "_REENTRANT"});
}

static void set_linker(Parser *parser, Use use) {
    static const char *const names[] = {"lathe", "bfd", "gold", "lld", "mold"};
    bool is_other = pick(parser, use, names, COUNT_OF(names)) != 0;
    parser->command.link.other_linker = is_other ? arena_concat(parser->arena, "ld.", use.value) : NULL;
}

// ---- The table. Of the rows that fit a word, the first counts.

static const Option options[] = {
    // What to make
    {"-c", BARE, set_goal, GOAL_OBJECT},
    {"-S", BARE, set_goal, GOAL_ASSEMBLY},
    {"-o", EITHER, set_text, FIELD(command.output)},
    {"-E", BARE, set_goal, GOAL_PREPROCESSED},
    {"-fsyntax-only", BARE, set_goal, GOAL_CHECK},
    {"--emit-ir", BARE, set_goal, GOAL_IR_TEXT},
    {"-x", EITHER, set_language, 0},
    {"-v", BARE, set_flag, FIELD(command.verbose)},
    {"-save-temps", BARE, save_temps, TEMPORARIES_BY_OUTPUT},
    {"-save-temps=obj", BARE, save_temps, TEMPORARIES_BY_OUTPUT},
    {"-save-temps=cwd", BARE, save_temps, TEMPORARIES_HERE},
    {"-###", BARE, set_flag, FIELD(command.only_describes)},

    // Preprocessing
    {"-D", EITHER, add_macro, false},
    {"-U", EITHER, add_macro, true},
    {"-I-", BARE, refuse_include_barrier, 0},
    {"-I", EITHER, add_text, FIELD(command.user_folders)},
    {"-iquote", EITHER, add_text, FIELD(command.quote_folders)},
    {"-isystem", EITHER, add_text, FIELD(command.system_folders)},
    {"-idirafter", EITHER, add_text, FIELD(command.late_folders)},
    {"-iprefix", EITHER, set_text, FIELD(include_prefix)},
    {"-iwithprefixbefore", EITHER, add_prefixed_folder, FIELD(command.user_folders)},
    {"-iwithprefix", EITHER, add_prefixed_folder, FIELD(command.system_folders)},
    {"-imultiarch", SEPARATE, ignore, 0},
    {"-imultilib", SEPARATE, ignore, 0},
    {"-isysroot", EITHER, set_text, FIELD(command.header_sysroot)},
    {"--embed-dir", LONG, add_text, FIELD(command.c.embed_folders)},
    {"--embed-directory", LONG, add_text, FIELD(command.c.embed_folders)},
    {"-include", EITHER, add_text, FIELD(command.c.forced_includes)},
    {"-imacros", EITHER, add_text, FIELD(command.c.macro_includes)},
    {"-nostdinc", BARE, set_flag, FIELD(command.c.no_standard_includes)},
    {"-undef", BARE, set_flag, FIELD(command.c.no_system_macros)},
    {"-fpreprocessed", SWITCH, set_flag, FIELD(command.c.preprocessed)},
    {"-P", BARE, set_flag, FIELD(command.text.no_line_markers)},
    {"-C", BARE, set_flag, FIELD(command.text.keep_comments)},
    {"-fworking-directory", SWITCH, clear_flag, FIELD(command.text.no_working_folder)},
    {"-CC", BARE, set_flag, FIELD(command.text.keep_macro_comments)},
    {"-H", BARE, set_flag, FIELD(command.traces_includes)},
    {"-dI", BARE, set_flag, FIELD(command.text.with_includes)},
    {"-dN", BARE, set_flag, FIELD(command.text.with_macro_names)},
    {"-dM", BARE, set_flag, FIELD(command.text.only_macros)},
    {"-dD", BARE, set_flag, FIELD(command.text.with_macros)},
    {"-Wp,", JOINED, add_texts, FIELD(preprocessor_words)},
    {"-Xpreprocessor", SEPARATE, add_text, FIELD(preprocessor_words)},

    // Rules for make
    {"-M", BARE, ask_for_rule, RULE_ONLY},
    {"-MM", BARE, ask_for_rule, RULE_ONLY | RULE_SKIPS_SYSTEM},
    {"-MD", BARE, ask_for_rule, 0},
    {"-MMD", BARE, ask_for_rule, RULE_SKIPS_SYSTEM},
    {"-MF", EITHER, set_text, FIELD(command.rule.path)},
    {"-MT", EITHER, add_rule_target, false},
    {"-MQ", EITHER, add_rule_target, true},
    {"-MP", BARE, set_flag, FIELD(command.rule.phony_headers)},
    {"-MG", BARE, set_flag, FIELD(command.c.missing_headers_are_generated)},

    // The language
    {"-std=", JOINED, set_standard, 0},
    {"--std", LONG, set_standard, 0},
    {"-ansi", BARE, set_standard, 0},
    {"-trigraphs", BARE, set_flag, FIELD(trigraphs)},
    {"-ffreestanding", SWITCH, set_hosting, false},
    {"-fhosted", SWITCH, set_hosting, true},
    {"-fbuiltin", SWITCH, clear_flag, FIELD(command.c.no_builtins)},
    {"-fbuiltin-", NEGATED_JOINED, add_text, FIELD(command.c.disabled_builtins)},
    {"-fasm", SWITCH, clear_flag, FIELD(command.c.dialect.no_gnu_keywords)},
    {"-fshort-wchar", SWITCH, set_flag, FIELD(command.c.dialect.short_wchar)},
    {"-funsigned-char", SWITCH, set_flag, FIELD(command.c.dialect.unsigned_char)},
    {"-fsigned-char", SWITCH, clear_flag, FIELD(command.c.dialect.unsigned_char)},
    {"-fgnu89-inline", SWITCH, set_choice, FIELD(gnu_inline)},
    {"-fstrict-aliasing", SWITCH, set_choice, FIELD(strict_aliasing)},
    {"-fstrict-overflow", SWITCH, clear_flag, FIELD(signed_overflow_wraps)},
    {"-fwrapv", SWITCH, set_flag, FIELD(signed_overflow_wraps)},
    {"-fshort-enums", SWITCH, set_flag, FIELD(command.c.dialect.short_enums)},
    {"-frounding-math", SWITCH, set_flag, FIELD(command.c.dialect.rounding_math)},
    {"-fms-extensions", SWITCH, set_flag, FIELD(command.c.dialect.ms_extensions)},

    // Arithmetic
    {"-ffast-math", SWITCH, set_choice, FIELD(math.fast_math)},
    {"-funsafe-math-optimizations", SWITCH, set_choice, FIELD(math.unsafe_math_optimizations)},
    {"-ffinite-math-only", SWITCH, set_choice, FIELD(math.finite_math_only)},
    {"-fmath-errno", SWITCH, set_choice, FIELD(math.math_errno)},
    {"-fcx-limited-range", SWITCH, set_choice, FIELD(math.cx_limited_range)},
    {"-fassociative-math", SWITCH, set_choice, FIELD(math.associative_math)},
    {"-freciprocal-math", SWITCH, set_choice, FIELD(math.reciprocal_math)},
    {"-fsigned-zeros", SWITCH, set_choice, FIELD(math.signed_zeros)},
    {"-ftrapping-math", SWITCH, set_choice, FIELD(math.trapping_math)},
    {"-fsignaling-nans", SWITCH, set_flag, FIELD(command.c.signaling_nans)},

    // Code
    {"-O", JOINED, set_optimization, 0},
    {"-finline", SWITCH, clear_flag, FIELD(command.c.no_inlining)},
    {"-finline-functions", SWITCH, clear_flag, FIELD(command.c.optimizer.inlines_only_declared)},
    {"-finline-small-functions", SWITCH, clear_flag, FIELD(command.c.optimizer.inlines_only_declared)},
    {"-finline-functions-called-once", SWITCH, clear_flag, FIELD(command.c.optimizer.keeps_called_once)},
    {"-fsemantic-interposition", SWITCH, clear_flag, FIELD(command.c.no_interposition)},
    {"-fomit-frame-pointer", SWITCH, clear_flag, FIELD(command.c.optimizer.keeps_frame_pointer)},
    {"-ftree-vectorize", SWITCH, clear_flag, FIELD(command.c.optimizer.avoids_vectors)},
    {"-ftree-loop-vectorize", SWITCH, clear_flag, FIELD(command.c.optimizer.avoids_vectors)},
    {"-ftree-loop-distribute-patterns", SWITCH, clear_flag, FIELD(command.c.optimizer.avoids_library)},
    {"-foptimize-sibling-calls", SWITCH, set_choice, FIELD(sibling_calls)},
    {"-fPIC", SWITCH, set_code_model, CODE_PIC},
    {"-fpic", SWITCH, set_code_model, CODE_PIC},
    {"-fPIE", SWITCH, set_code_model, CODE_PIE},
    {"-fpie", SWITCH, set_code_model, CODE_PIE},
    {"-fvisibility=", JOINED, set_visibility, 0},
    {"-fcommon", SWITCH, set_flag, FIELD(command.c.common)},
    {"-ffunction-sections", SWITCH, set_flag, FIELD(command.c.function_sections)},
    {"-fdata-sections", SWITCH, set_flag, FIELD(command.c.data_sections)},
    {"-funwind-tables", SWITCH, set_flag, FIELD(command.c.unwind_tables)},
    {"-fasynchronous-unwind-tables", SWITCH, set_flag, FIELD(asynchronous_unwind_tables)},
    {"-ffile-prefix-map=", JOINED, add_file_prefix_rule, 0},
    {"-fmacro-prefix-map=", JOINED, add_prefix_rule, FIELD(command.c.macro_prefixes)},
    {"-g", BARE, set_debug_level, false},
    {"-g0", BARE, set_debug_level, true},
    {"-g1", BARE, set_debug_level, true},
    {"-g2", BARE, set_debug_level, true},
    {"-g3", BARE, set_debug_level, true},
    {"-ggdb", BARE, set_debug_level, false},
    {"-ggdb0", BARE, set_debug_level, true},
    {"-ggdb1", BARE, set_debug_level, true},
    {"-ggdb2", BARE, set_debug_level, true},
    {"-ggdb3", BARE, set_debug_level, true},
    {"-gdwarf", BARE, set_debug_level, false},
    {"-gdwarf-", JOINED, set_dwarf_version, false},
    {"-fdebug-prefix-map=", JOINED, add_prefix_rule, FIELD(command.c.debug_prefixes)},
    {"-fstack-protector", SWITCH, protect_stack, PROTECT_BUFFERS},
    {"-fstack-protector-strong", BARE, protect_stack, PROTECT_ADDRESSED},
    {"-fstack-protector-all", BARE, protect_stack, PROTECT_ALL},
    {"-fstack-protector-explicit", BARE, protect_stack, PROTECT_NONE},
    {"-fstack-clash-protection", SWITCH, set_flag, FIELD(command.c.hardening.probes_stack)},
    {"-fcf-protection", SWITCH, protect_control_flow, 0},
    {"-fcf-protection=", JOINED, protect_control_flow, 0},
    {"-fexceptions", SWITCH, set_flag, FIELD(command.c.exceptions)},
    {"-mstackrealign", SWITCH, set_flag, FIELD(command.c.hardening.realigns_stack)},
    {"-ftrivial-auto-var-init=zero", BARE, set_flag, FIELD(command.c.clears_locals)},
    {"-ftrivial-auto-var-init=uninitialized", BARE, clear_flag, FIELD(command.c.clears_locals)},
    {"-finstrument-functions", SWITCH, set_flag, FIELD(command.c.instruments_functions)},
    {"--param", LONG, ignore, 0},
    {"-dumpbase", SEPARATE, ignore, 0},
    {"-dumpbase-ext", SEPARATE, ignore, 0},
    {"-dumpdir", SEPARATE, ignore, 0},

    // Linking
    {"-l", EITHER, add_library, 0},
    {"-L", EITHER, add_text, FIELD(command.link.folders)},
    {"-B", EITHER, add_text, FIELD(command.prefixes)},
    {"--sysroot", LONG, set_text, FIELD(command.sysroot)},
    {"-Wa,", JOINED, add_texts, FIELD(command.assembler_words)},
    {"-Xassembler", SEPARATE, add_text, FIELD(command.assembler_words)},
    {"-Wl,", JOINED, add_linker_words, 0},
    {"-Xlinker", SEPARATE, add_linker_word, 0},
    {"-shared", BARE, set_flag, FIELD(command.link.shared)},
    {"-static", BARE, set_flag, FIELD(command.link.is_static)},
    {"-static-pie", BARE, set_flag, FIELD(command.link.static_pie)},
    {"-no-pie", BARE, set_flag, FIELD(command.link.no_pie)},
    {"-pie", BARE, clear_flag, FIELD(command.link.no_pie)},
    {"-r", BARE, set_flag, FIELD(command.link.relocatable)},
    {"-nostdlib", BARE, use_no_standard_files, 0},
    {"-nostartfiles", BARE, set_flag, FIELD(command.link.no_start_files)},
    {"-nodefaultlibs", BARE, set_flag, FIELD(command.link.no_default_libraries)},
    {"-nolibc", BARE, set_flag, FIELD(command.link.no_libc)},
    {"-static-libgcc", BARE, set_flag, FIELD(command.link.static_libgcc)},
    {"-shared-libgcc", BARE, set_flag, FIELD(command.link.shared_libgcc)},
    {"-pthread", BARE, use_threads, 0},
    {"-rdynamic", BARE, export_dynamic, 0},
    {"-export-dynamic", BARE, export_dynamic, 0},
    {"-s", BARE, pass_to_linker, 0},
    {"-e", EITHER, pass_to_linker, 0},
    {"-u", EITHER, pass_to_linker, 0},
    {"-z", EITHER, pass_to_linker, 0},
    {"-T", EITHER, pass_to_linker, 0},
    {"-fuse-ld=", JOINED, set_linker, 0},
    {"--ld-path=", JOINED, set_text, FIELD(command.link.other_linker)},

    // Messages
    {"-w", BARE, set_flag, FIELD(warnings.silent)},
    {"-W", JOINED, set_warning, 0},
    {"-pedantic", BARE, set_pedantic, false},
    {"-pedantic-errors", BARE, set_pedantic, true},
    {"-fmax-errors=", JOINED, set_most_errors, 0},
    {"-fdiagnostics-color", SWITCH, set_colour, COLOUR_ALWAYS},
    {"-fdiagnostics-color=", JOINED, set_colour, 0},
    {"-fdiagnostics-plain-output", BARE, set_colour, COLOUR_NEVER},

    // Questions
    {"--help", BARE, set_query, QUERY_HELP},
    {"--version", BARE, set_query, QUERY_VERSION},
    {"-dumpversion", BARE, set_query, QUERY_MAJOR_VERSION},
    {"-dumpfullversion", BARE, set_query, QUERY_FULL_VERSION},
    {"-dumpmachine", BARE, set_query, QUERY_MACHINE},
    {"-print-multiarch", BARE, set_query, QUERY_MACHINE},
    {"-print-search-dirs", BARE, set_query, QUERY_SEARCH_FOLDERS},
    {"-print-file-name", LONG, set_query, QUERY_FILE},
    {"-print-libgcc-file-name", BARE, set_query, QUERY_LIBGCC},
    {"-print-prog-name", LONG, set_query, QUERY_PROGRAM},
    {"-print-sysroot", BARE, set_query, QUERY_SYSROOT},
    {"-print-multi-lib", BARE, set_query, QUERY_MULTILIBS},
    {"-print-multi-directory", BARE, set_query, QUERY_MULTILIB_FOLDER},
    {"-print-multi-os-directory", BARE, set_query, QUERY_MULTILIB_OS_FOLDER},
};

const char *command_option_names(Arena *arena) {
    const char *names = "";
    for (const Option *option = options; option < options + COUNT_OF(options); option++)
        names = option->form == NEGATED_JOINED ? arena_format(arena, "%sfno-%s ", names, option->name + strlen("-f"))
                                               : arena_format(arena, "%s%s ", names, option->name + 1);
    return names;
}

// ---- Reading words

// Sets the use's value, if it is part of `word`.
static bool fits(const Option *option, const char *word, Use *use) {
    if (option->name[1] != word[1] || (option->form != SWITCH && use->on == (option->form == NEGATED_JOINED)))
        return false;
    size_t length = strlen(option->name);
    if (strncmp(word, option->name, length) != 0)
        return false;
    const char *rest = word + length;
    if (option->form == JOINED || option->form == NEGATED_JOINED || (option->form == EITHER && *rest))
        use->value = rest;
    else if (option->form == LONG && *rest == '=')
        use->value = rest + 1;
    return use->value || !*rest;
}

// `positive` is the word without the "no-" of a switch.
static void take_known_by_name(Parser *parser, const char *word, const char *positive) {
    if (gcc_names_have(gcc_harmless_options, word + 1) || gcc_names_have(gcc_harmless_switches, positive + 1))
        return;
    bool is_missing_switch = gcc_names_have(gcc_missing_switches, positive + 1);
    if (gcc_names_have(gcc_missing_options, word + 1) || (is_missing_switch && word == positive))
        diag_error(parser->diags, NO_LOC, "Lathe does not support '%s' yet", word);
    else if (gcc_names_have(gcc_cxx_switches, positive + 1))
        VEC_PUSH(parser->arena, &parser->cxx_options, word);
    else if (!is_missing_switch)
        report_unknown(parser, word);
}

static bool takes_next_word(const Parser *parser, const Option *option, Use use) {
    if (option->apply == ask_for_rule) // -Wp,-MD,FILE
        return parser->in_preprocessor_words && !(option->data & RULE_ONLY);
    return !use.value && option->form >= SEPARATE;
}

// Returns how many words it took: `next` is the one that follows, or NULL.
static uint32_t take_option(Parser *parser, const char *word, const char *next) {
    Use use = {.word = word, .on = !strchr("fgm", word[1]) || strncmp(word + 2, "no-", strlen("no-")) != 0};
    const char *name = use.on ? word : arena_format(parser->arena, "-%c%s", word[1], word + strlen("-fno-"));

    for (const Option *option = options; option < options + COUNT_OF(options); option++) {
        if (!fits(option, name, &use))
            continue;
        bool separate = takes_next_word(parser, option, use);
        if (separate && !next)
            diag_fatal(parser->diags, NO_LOC, "missing argument to '%s'", word);
        use.value = separate ? next : use.value;
        use.data = option->data;
        option->apply(parser, use);
        return 1 + separate;
    }
    if (!machine_option_apply(&parser->machine, parser->diags, word))
        take_known_by_name(parser, word, use.on ? word : name);
    return 1;
}

static bool starts_with_shebang(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) // peeking would eat from a pipe
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char start[2];
    bool found = read(descriptor, start, sizeof start) == sizeof start && start[0] == '#' && start[1] == '!';
    close(descriptor);
    return found;
}

static void take_file(Parser *parser, const char *path) {
    Command *command = &parser->command;
    bool is_c = command->tool == TOOL_CPP || command->c.is_script;
    InputKind kind = is_c ? INPUT_C : input_kind(parser->diags, parser->language, path);
    VEC_PUSH(parser->arena, &command->inputs, (Input){.kind = kind, .text = path});
}

// Returns how many words it took. With `lathe run`, the rest are the program's.
static uint32_t take_words(Parser *parser, StringList words) {
    Command *command = &parser->command;
    uint32_t i = 0;
    while (i < words.count) {
        const char *word = words.items[i];
        if (command->tool == TOOL_RUN && strcmp(word, "--") == 0)
            return i + 1;
        if (command->c.is_script && !parser->in_preprocessor_words)
            break;
        if (word[0] == '-' && word[1]) {
            i += take_option(parser, short_spelling(parser->arena, word),
                             i + 1 < words.count ? words.items[i + 1] : NULL);
        } else {
            command->c.is_script = command->tool == TOOL_RUN && starts_with_shebang(word);
            take_file(parser, word);
            i++;
        }
    }
    return i;
}

// ---- What depends on the whole line

// `cpp [INPUT [OUTPUT]]`
static void settle_cpp_files(Parser *parser) {
    Command *command = &parser->command;
    command->goal = MAX(command->goal, GOAL_PREPROCESSED);
    if (command->inputs.count == 0)
        take_file(parser, "-");
    else if (command->inputs.count == 2 && !command->output)
        command->output = command->inputs.items[--command->inputs.count].text;
}

static void settle_inputs(Parser *parser) {
    Command *command = &parser->command;
    size_t source_count = 0;
    VEC_EACH(input, &command->inputs) {
        if (input->kind == INPUT_LINKER_FILE && strcmp(input->text, "-") == 0) {
            if (command->goal < GOAL_PREPROCESSED && command->tool != TOOL_RUN)
                diag_error(parser->diags, NO_LOC, "'-E' or '-x' required when input is from standard input");
            input->kind = INPUT_C;
        }
        if (input->kind == INPUT_LINKER_FILE && command->goal != GOAL_PROGRAM) {
            if (access(input->text, F_OK) != 0)
                diag_error(parser->diags, NO_LOC, "cannot read '%s': %m", input->text);
            else
                diag_warning(parser->diags, WARN_UNNAMED, NO_LOC,
                             "%s: linker input file unused because linking not done", input->text);
        }
        source_count += input_is_source(input);
    }
    if (command->output && source_count > 1 && command->goal != GOAL_PROGRAM && command->goal != GOAL_CHECK)
        diag_error(parser->diags, NO_LOC, "cannot specify '-o' with '-c', '-S' or '-E' with multiple files");
    if (command->output && !*command->output)
        diag_error(parser->diags, NO_LOC, "the name after '-o' is empty");
    if (command->tool == TOOL_RUN && (command->output || command->link.shared || command->link.other_linker))
        diag_error(parser->diags, NO_LOC,
                   "'lathe run' links in memory: use 'lathe cc' for '-o', '-shared' and '-fuse-ld'");
}

static void settle_rule(Parser *parser) {
    const Command *command = &parser->command;
    const RuleOptions *rule = &command->rule;
    if (command->c.missing_headers_are_generated && command->goal != GOAL_MAKE_RULE)
        diag_error(parser->diags, NO_LOC, "'-MG' may only be used with '-M' or '-MM'");
    else if (!rule->wanted && (rule->path || rule->targets.count || rule->phony_headers))
        diag_error(parser->diags, NO_LOC, "'-MF', '-MT', '-MQ' and '-MP' need one of '-M', '-MM', '-MD' and '-MMD'");
}

static void settle_dialect(Parser *parser) {
    COptions *c = &parser->command.c;
    bool before_c99 = c->dialect.standard < C99;
    c->dialect.trigraphs = parser->trigraphs || !c->dialect.gnu;
    c->dialect.gnu_inline = before_c99 || parser->gnu_inline == CHOICE_YES;
    if (before_c99 && parser->gnu_inline == CHOICE_NO)
        diag_error(parser->diags, NO_LOC, "'-fno-gnu89-inline' needs C99 or later");
    c->math = math_choices_resolve(&parser->math, parser->has_ofast);
    c->optimizer.rounding_is_dynamic = c->dialect.rounding_math;
    c->optimizer.floats_never_trap = c->math.no_traps;
    c->optimizer.may_reassociate = c->math.associative;
    c->optimizer.keeps_calls =
        parser->sibling_calls ? parser->sibling_calls == CHOICE_NO : c->optimizer.level < OPT_SIZE;
    c->assumptions = (Assumptions){chosen_or(parser->strict_aliasing, c->optimizer.level >= OPT_SIZE),
                                   !parser->signed_overflow_wraps};
    c->unwind_tables |= parser->asynchronous_unwind_tables || c->exceptions;

    parser->warnings.silent |= parser->command.goal == GOAL_MAKE_RULE;
    c->dialect.const_strings = parser->warnings.named[WARN_WRITE_STRINGS].enabled == CHOICE_YES;
    parser->command.warnings = warning_choices_resolve(&parser->warnings, before_c99);
}

void command_parse(Arena *arena, Command *command, StringList words) {
    Parser parser = {*command, arena, arena->pool->diags, .asynchronous_unwind_tables = true};
    parser.command.c = (COptions){.dialect = {.standard = C17, .gnu = true}, .code_model = CODE_PIE, .pic_level = 2};
    parser.command.c.dwarf_version = 5;

    // The arguments of a program that is run are not ours to expand.
    StringList expanded = command->tool == TOOL_RUN ? words : (StringList){0};
    for (uint32_t i = 0; command->tool != TOOL_RUN && i < words.count; i++)
        response_file_expand(arena, &expanded, words.items[i]);
    for (uint32_t i = take_words(&parser, expanded); i < expanded.count; i++)
        VEC_PUSH(arena, &parser.command.program_arguments, expanded.items[i]);
    parser.in_preprocessor_words = true;
    take_words(&parser, parser.preprocessor_words);

    if (command->tool == TOOL_CPP)
        settle_cpp_files(&parser);
    settle_inputs(&parser);
    settle_rule(&parser);
    settle_dialect(&parser);
    machine_choices_resolve(&parser.machine, parser.diags, &parser.command.c);
    *command = parser.command;
    // Only from here on do -w and -Werror apply. Meson looks for these words.
    VEC_EACH(word, &parser.cxx_options)
        diag_warning(parser.diags, WARN_UNNAMED, NO_LOC,
                     "command-line option '%s' is valid for C++/ObjC++ but not for C", *word);
}
