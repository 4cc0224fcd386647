// link/script.h: GNU ld's script language, which names inputs, versions and exports, and places sections.
// A mistake, or a command that is not supported, is fatal.
#pragma once

#include "link/linker.h"

typedef struct {
    const char *path;
    VEC(LinkInput) inputs;
    StringList placed_files; // that its rules name without wildcards
} InputScript;

typedef struct {
    const char *text;
    uint16_t version; // VER_NDX_LOCAL for what is to be hidden
    bool is_exact;
    bool is_demangled; // it stands in extern "C++"
} SymbolPattern;

typedef VEC(SymbolPattern) SymbolPatterns;

// Returns the inputs that it names. The SECTIONS of a main script, which -T gives, replace the default layout.
InputScript script_read(Linker *linker, const InputFile *file, LinkInputState state, bool is_main);
// Before the inputs, so that --defsym overrides them and pulls in what it refers to.
void script_read_definitions(Linker *linker);
// The same for -r, where nothing has an address yet.
typedef struct {
    Symbol *symbol;
    uint32_t target; // an id; or 0, and the addend is the value
    uint64_t addend;
} Alias;
typedef VEC(Alias) Aliases;
Aliases script_read_aliases(Linker *linker);
// A version script, whose versions are added to the linker's. A dynamic list has the same form.
void script_read_versions(Linker *linker, const char *path, SymbolPatterns *patterns);
SymbolPattern script_pattern(const char *text, uint16_t version);
// Those of the VERSION commands.
SymbolPatterns script_version_patterns(const Linker *linker);

// Once the inputs are in: decides Linker.has_scripted_layout, and then gives the input sections their outputs.
void script_complete(Linker *linker);
void script_print_memory_usage(Linker *linker);

// The rest are for a link that has a Linker.script, in the order of the passes.
bool script_places_or_defines(const Linker *linker);
void script_define_symbols(Linker *linker);
// Decides which of those symbols are addresses and which are absolute, for the scan of the relocations.
void script_prepare(Linker *linker);
// The whole of a scripted layout; or, after the default one, only the values of the symbols.
void script_lay_out(Linker *linker);
void script_assign(Linker *linker);
void script_print_map(Linker *linker, Bytes *text);
