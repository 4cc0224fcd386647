// tools/readelf/readelf.h: one ELF file as readelf reads it, and the views of it.
//
// A view is a pair of functions: one prints GNU's text, and the other adds members to the file's JSON object.
// Damage is recorded as an error, and the view goes on with whatever is whole.
#pragma once

#include "base/demangle.h"
#include "base/sort.h"
#include "obj/elf_foreign.h"
#include "obj/elf_names.h"
#include "obj/elf_versions.h"
#include "tools/dwarf/dump.h"
#include "tools/json.h"

typedef enum {
    VIEW_HEADER = 1 << 0,
    VIEW_SECTIONS = 1 << 1,
    VIEW_GROUPS = 1 << 2,
    VIEW_SEGMENTS = 1 << 3,
    VIEW_DYNAMIC = 1 << 4,
    VIEW_RELOCATIONS = 1 << 5,
    VIEW_UNWIND = 1 << 6,
    VIEW_SYMBOLS = 1 << 7,
    VIEW_HISTOGRAM = 1 << 8,
    VIEW_VERSIONS = 1 << 9,
    VIEW_NOTES = 1 << 10,
    VIEW_MACHINE = 1 << 11,
    VIEWS_OF_ALL = (VIEW_MACHINE << 1) - 1, // -a
    VIEW_DYNAMIC_SYMBOLS = 1 << 12,
    VIEW_DUMPS = 1 << 13,
    VIEW_DWARF = 1 << 14,
    VIEW_ARCHIVE_INDEX = 1 << 15,
} View;

typedef enum { DUMP_HEX = 1, DUMP_RELOCATED = 2, DUMP_STRINGS = 4 } DumpKind;

typedef struct {
    const char *section; // a name or a number
    DumpKind kind;
} Dump;

typedef struct {
    uint32_t views;
    VEC(Dump) dumps;
    DwarfDumps dwarf;
    Demangling demangling;
    unsigned size_base; // of symbols: 8, 10, 16, or 0 for whichever fits
    bool is_wide, is_json, shows_details, demangles, cuts_silently, uses_dynamic, decompresses;
} Request;

typedef struct {
    const ElfDynamicEntry *entries; // up to and with the first DT_NULL
    size_t count;
    uint64_t offset;
    Str strings;
} DynamicSection;

typedef struct {
    ElfSymbols symbols;
    const ElfVersions *versions; // NULL unless the symbols are the dynamic ones
    uint32_t section;
} SymbolTable;

typedef struct {
    const Request *request;
    const Subject *subject;
    Text *out;
    Json json;
    Arena arena;
    ThreadBudget *threads;

    ElfFile file;
    ElfSegments segments;
    DynamicSection dynamic;
    uint16_t machine;
    bool is_32_bit, is_wide;
    int address_digits;

    // Read at their first use.
    const uint32_t *relocation_tables;
    const ElfVersions *versions;
    const SymbolTable *last_symbols[2]; // the ordinary ones, and the dynamic ones
} Reading;

// ---- reading.c: finding things in the file

// False if there is not even a header. A file whose section table is damaged is left without sections.
bool readelf_open(Reading *reading);
// Records `problem`, a phrase that follows the file's name. True if it is NULL.
bool readelf_check(Reading *reading, const char *problem);

static inline size_t readelf_word_size(const Reading *reading) {
    return elf_record_size(&reading->file, ELF_ADDRESS);
}

// The section that holds the relocations of this one, or 0.
uint32_t readelf_relocation_table(Reading *reading, uint32_t section);
// In an object, with those relocations applied that give a plain address or distance.
Str readelf_relocated_section(Reading *reading, uint32_t section);
// Empty unless it is all in the file.
Str readelf_segment_contents(const Reading *reading, const ElfSegment *segment);
// From `address` to the end of what its segment has in the file.
Str readelf_bytes_at(const Reading *reading, uint64_t address);
// NULL if there is none.
const char *readelf_interpreter(Reading *reading);
// 0 if the tag is missing.
uint64_t readelf_dynamic_value(const Reading *reading, int64_t tag);
const ElfVersions *readelf_versions(Reading *reading);
// These two give an empty table if there is none.
const SymbolTable *readelf_symbols(Reading *reading, uint32_t section);
const SymbolTable *readelf_dynamic_symbols(Reading *reading);

typedef VEC(Keyed) KeyedList;
// In a sorted list of indexes; 0 if the key is missing.
uint32_t readelf_value_at(const KeyedList *list, uint64_t key);

// These take from the front of `bytes`. What runs past the end reads as zero or as empty, and leaves nothing.
Str readelf_take(Str *bytes, uint64_t size);
uint64_t readelf_take_number(const Reading *reading, Str *bytes, size_t size);
uint64_t readelf_take_uleb128(Str *bytes);

// ---- words.c: names, flags and rows as text

// Cut to `width` unless the output is wide, and padded too if `width` is negative. Gives the columns taken.
size_t readelf_put_name(const Reading *reading, Text *out, Arena scratch, const char *name, int width);
void readelf_put_section_name(const Reading *reading, uint32_t section);
// "'NAME' contains 2 entries:", with " at offset 0x40" if asked.
void readelf_put_table_title(const Reading *reading, const char *kind, uint32_t section, bool has_offset, size_t count);
void readelf_put_bytes(Text *out, Str bytes, const char *after_each);

// A list is words with `|` between them. Past its end, a word is empty.
Str readelf_word(const char *list, uint64_t index);
// Puts the word of each bit that is set, with `before` in front. Gives the bits that have none.
uint64_t readelf_put_flags(Text *out, uint64_t bits, const char *list, const char *before);
// `name`, or else the number, as a JSON string.
void readelf_json_name(Reading *reading, const char *key, const char *name, uint64_t number);
void readelf_json_flags(Reading *reading, const char *key, uint64_t bits, const char *list);
void readelf_json_bytes(Reading *reading, const char *key, Str bytes);
void readelf_json_text(Reading *reading, const char *key, Str text);
// With -C, adds "demangled" too.
void readelf_json_symbol_name(Reading *reading, const char *key, const char *name);

// Prints the rows from `first` up to `end`. It may run on any thread, and so changes nothing but `out`.
typedef void RowPrinter(const void *table, size_t first, size_t end, Text *out, Arena scratch);
void readelf_put_rows(Reading *reading, size_t count, RowPrinter *print, const void *table);

// ---- The views, and what each lends to the others

void readelf_show_header(Reading *reading), readelf_header_json(Reading *reading);
const char *readelf_file_type(Reading *reading);

void readelf_show_sections(Reading *reading), readelf_sections_json(Reading *reading);
void readelf_show_groups(Reading *reading), readelf_groups_json(Reading *reading);
void readelf_show_segments(Reading *reading), readelf_segments_json(Reading *reading);
void readelf_show_dynamic(Reading *reading), readelf_dynamic_json(Reading *reading);

void readelf_show_relocations(Reading *reading), readelf_relocations_json(Reading *reading);
ElfRelocations readelf_relocations(Reading *reading, Str contents, bool has_addends);

void readelf_show_symbols(Reading *reading), readelf_symbols_json(Reading *reading);
typedef struct {
    const char *name; // NULL if none is shown
    uint16_t number;
    bool is_needed, is_default;
} SymbolVersion;
SymbolVersion readelf_symbol_version(const SymbolTable *table, uint32_t symbol);
void readelf_put_version(Text *out, SymbolVersion version);
// A section's symbol goes by the name of its section.
const char *readelf_symbol_name(const Reading *reading, const SymbolTable *table, uint32_t symbol);
const char *readelf_symbol_type(const Reading *reading, Arena *arena, const ElfSymbol *symbol);
void readelf_put_symbol_section(const Reading *reading, Text *out, const SymbolTable *table, uint32_t symbol,
                                int width);

void readelf_show_histograms(Reading *reading), readelf_histograms_json(Reading *reading);
// How many dynamic symbols the hash tables tell of.
size_t readelf_hashed_symbol_count(Reading *reading);

void readelf_show_versions(Reading *reading), readelf_versions_json(Reading *reading);
void readelf_show_dumps(Reading *reading), readelf_dumps_json(Reading *reading);
void readelf_put_hex_dump(Reading *reading, Str bytes, uint64_t address);

void readelf_show_notes(Reading *reading), readelf_notes_json(Reading *reading);
void readelf_show_unwind(Reading *reading);

void readelf_show_attributes(Reading *reading), readelf_attributes_json(Reading *reading);
extern const char readelf_mips_float_abis[];
void readelf_show_mips(Reading *reading);
