// link/link.h: objects, archives and shared libraries into a program or a shared library.
#pragma once

#include "base/diag.h"
#include "base/threads.h"
#include "base/vec.h"

typedef enum { LINK_FIXED_EXECUTABLE, LINK_PIE, LINK_SHARED, LINK_RELOCATABLE } LinkOutputKind;

// The options whose effect depends on their place among the inputs.
typedef struct {
    bool as_needed, whole_archive, static_only;
    bool is_lazy;       // after --start-lib, an object counts as an archive's member
    bool copies_needed; // a library's own dependencies may supply names
    bool is_binary;     // after -b binary
} LinkInputState;

typedef struct {
    const char *name;        // a path, what follows -l, or what messages call `image`
    Str image;               // an object that is already in memory, aligned to 16 bytes; or empty
    bool is_library;         // -l
    bool is_script;          // -T
    bool is_brought_forward; // by a script that places its sections
    bool is_reserve;         // it waits until the others are in, and is not even opened unless a name is missing then
    LinkInputState state;
    uint32_t group; // the same non-zero number for all inputs between --start-group and --end-group
} LinkInput;

// For a setting whose default depends on the kind of output.
typedef enum { LINK_DEFAULT, LINK_YES, LINK_NO } LinkChoice;

typedef enum { BUILD_ID_NONE, BUILD_ID_HASH, BUILD_ID_RANDOM, BUILD_ID_GIVEN } BuildIdKind;
typedef enum { HASH_STYLE_GNU, HASH_STYLE_SYSV, HASH_STYLE_BOTH } HashStyle;
// Which definitions of a library bind to themselves.
typedef enum {
    SYMBOLIC_NONE,
    SYMBOLIC_STRONG_FUNCTIONS = 1,
    SYMBOLIC_FUNCTIONS = SYMBOLIC_STRONG_FUNCTIONS | 2,
    SYMBOLIC_STRONG = SYMBOLIC_STRONG_FUNCTIONS | 4,
    SYMBOLIC_ALL = 15,
} Symbolic;
typedef enum { STRIP_NONE, STRIP_DEBUG, STRIP_ALL } Strip;
typedef enum { DISCARD_MERGED_LABELS, DISCARD_LABELS, DISCARD_NONE, DISCARD_LOCALS } Discard;

typedef enum { PAGING_USUAL, PAGING_NONE, PAGING_NONE_WRITABLE } Paging; // -n and -N
typedef enum { ORPHANS_PLACE, ORPHANS_DISCARD, ORPHANS_WARN, ORPHANS_ERROR } OrphanHandling;

typedef struct {
    const char *name;
    uint64_t address;
    bool is_segment; // -Ttext, -Tdata and -Tbss also set what SEGMENT_START gives
} SectionStart;

// The process that is going to load the output into itself.
typedef struct {
    bool (*defines)(void *context, const char *name);
    void *context;
    const char *advice;       // about a name that is undefined
    StringList library_paths; // the link fills these in, with the shared libraries that it needs
} LinkHost;

// Zero is the default of every field.
typedef struct {
    LinkOutputKind kind;
    const char *output_path; // NULL: only return the image
    VEC(LinkInput) inputs;
    StringList library_folders, dependency_folders; // -L, -rpath-link
    const char *sysroot;
    const char *interpreter; // NULL: none
    LinkHost *host;          // set by link_for_host
    ThreadBudget *threads;
    uint64_t thread_limit; // what --threads asked for, for the caller to obey

    // Resolution
    const char *entry, *init_function, *fini_function;
    StringList undefined, required, wrapped; // -u, --require-defined, --wrap
    StringList undefined_patterns;           // --undefined-glob
    StringList definitions;                  // --defsym's NAME=EXPRESSION
    LinkChoice allow_undefined, allow_library_undefined;
    bool warn_unresolved, allow_multiple_definitions, no_default_folders;

    // The dynamic interface
    const char *soname;
    StringList run_paths, filters, auxiliary_filters, auditors, dependency_auditors;
    StringList version_scripts, dynamic_lists, export_lists, exported_patterns, excluded_archives;
    bool lists_data, default_version,
        no_dynamic_weak;            // --dynamic-list-data, --default-symver, -z nodynamic-undefined-weak
    StringList listed_cxx_patterns; // --dynamic-list-cpp-new and its kin
    uint64_t spare_dynamic_tags;
    bool export_all, old_run_path_tag, no_undefined_version;
    uint8_t symbolic;            // a Symbolic
    uint8_t hash_style;          // a HashStyle
    uint64_t dynamic_flags_1;    // DF_1_ bits, which imply the older DF_ ones
    LinkChoice text_relocations; // by default they draw a warning
    bool no_copy_relocations, pack_relative_relocations;

    // Contents and layout
    bool gc_sections, eh_frame_header, no_relro, separate_code, no_relax;
    bool allows_mismatch;                                 // of the types that two files give a name
    enum { FOLD_NOTHING, FOLD_SAFELY, FOLD_ALL } folding; // --icf
    bool print_folded_sections;
    bool keeps_mangling;
    StringList explained_symbols; // --why-live
    LinkChoice executable_stack;
    bool allows_executable_stack;     // with no warning
    uint8_t strip, discard, build_id; // a Strip, a Discard, a BuildIdKind
    Str build_id_bytes;               // only the length counts, unless it is given
    uint64_t page_size, stack_size, image_base;

    StringList unique_patterns; // --unique
    bool collects_bracketed, keeps_exported,
        no_read_only_segment;   // -z start-stop-gc, --gc-keep-exported, --no-rosegment
    uint8_t bracket_visibility; // 1 + the STV_ value of __start_NAME and __stop_NAME
    bool keeps_text_prefixes, no_section_table, dissolves_groups;
    enum { SORT_NOTHING, SORT_BY_NAME, SORT_BY_ALIGNMENT } section_order;
    const char *ordering_path; // --symbol-ordering-file

    // Notes and tables for other tools
    uint64_t forced_features, needed_levels; // GNU_PROPERTY_X86_FEATURE_1_ and GNU_PROPERTY_X86_ISA_1_ bits
    bool ibt_plt;
    enum { CET_SILENT, CET_WARNING, CET_ERROR } cet_report;
    const char *package_metadata;
    const char *retained_symbols_path;
    enum { COMPRESS_NOTHING, COMPRESS_ZLIB, COMPRESS_ZSTD } debug_compression;
    bool gdb_index, emits_relocations;
    VEC(SectionStart) section_starts;
    uint8_t paging, orphan_handling; // a Paging, an OrphanHandling
    bool is_raw_binary, allows_overlaps;

    // Reports
    bool print_memory_usage;
    bool cross_references, no_warnings, fatal_warnings, warn_backrefs, warn_common, print_gc_sections, trace_files;
    LinkChoice colour; // for the caller to obey
    StringList traced_symbols;
    const char *map_path, *why_extract_path, *dependency_path; // "-" is standard output
} LinkOptions;

// Links, and writes `options->output_path`. Returns the image, which lives in `pool`; after an error, it is empty.
// A large file is written piece by piece and is never whole in memory: then only the length is set.
Str link_program(Pool *pool, const LinkOptions *options);
// The image of a shared library that binds to itself, and to the host for the names that no input defines.
// It may have relocations in its code, also of 32 bits. Reserves that are not installed are left out.
Str link_for_host(Pool *pool, const LinkOptions *options, LinkHost *host);
