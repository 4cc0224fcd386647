// tools/objcopy/request.h: what the options of strip or objcopy ask for.
#pragma once

#include "tools/job.h"
#include "tools/objcopy/name_set.h"

typedef enum {
    STRIP_NOTHING,
    STRIP_DEBUG,
    STRIP_UNNEEDED,
    STRIP_ALL,
    STRIP_ALL_BUT_DEBUG,
    STRIP_DWO,
    STRIP_ALL_BUT_DWO,
} Stripping;

typedef enum { FORMAT_ELF, FORMAT_BINARY, FORMAT_INTEL_HEX, FORMAT_S_RECORDS, FORMAT_VERILOG } Format;

typedef struct {
    const char *name; // NULL for that of the input
    Format format;
    uint8_t class;
    uint16_t machine;
} Target;

// The words of --set-section-flags, as the flags of a section header with these above them.
#define SECTION_LOADS ((uint64_t)1 << 32)
#define SECTION_HAS_CONTENTS ((uint64_t)1 << 33)

typedef enum { RULE_FLAGS, RULE_ALIGNMENT, RULE_ADDRESS, RULE_LOAD_ADDRESS } RuleKind;

typedef struct {
    RuleKind kind;
    const char *pattern;
    uint64_t value;
    bool is_relative;
} SectionRule;

typedef struct {
    const char *name, *new_name;
    bool sets_flags;
    uint64_t flags;
} SectionRenaming;

typedef struct {
    const char *name, *path;
    Str contents; // unless it is to be written
} SectionFile;

typedef VEC(SectionFile) SectionFiles;

typedef struct {
    const char *name, *section, *before; // the last two may be NULL
    uint64_t value;
    uint8_t binding, type;
} AddedSymbol;

typedef struct {
    Target input, output;
    const char *output_path; // NULL: the input is replaced
    bool keeps_dates, keeps_member_stamps, is_verbose;

    Stripping stripping;
    NameSet removed_sections, only_sections, kept_sections, unrelocated_sections;
    VEC(SectionRule) rules;
    VEC(SectionRenaming) renamings;
    SectionFiles added_sections, updated_sections, dumped_sections;
    const char *section_prefix, *loaded_section_prefix;
    Str debug_link; // the contents of its section
    enum { COMPRESSION_STAYS, COMPRESSION_NONE, COMPRESSION_ZLIB, COMPRESSION_ZSTD } compression;

    enum { DISCARD_NOTHING, DISCARD_LABELS, DISCARD_LOCALS } discarding;
    bool has_wildcards, keeps_file_symbols, keeps_section_symbols, localizes_hidden, weakens_all;
    NameSet kept, stripped, stripped_if_unneeded, localized, only_global, globalized, weakened;
    Map redefined; // to 1 + an index into `new_names`
    StringList new_names;
    Map taken_names; // the same, as a set
    const char *symbol_prefix;
    VEC(AddedSymbol) added_symbols;

    bool sets_start, fills_gaps, forces_s3;
    uint64_t start, start_shift, address_shift, pad_to;
    uint8_t gap_fill, record_length, word_size;
} Request;

// The operands are left for job_operands.
Request request_from_options(Job *job, bool is_strip);

static inline bool request_names_symbol(const Request *request, const NameSet *set, const char *name) {
    return name_set_has(set, name, request->has_wildcards);
}
