// tools/objdump/objdump.h: what the parts of objdump share.
#pragma once

#include "base/demangle.h"
#include "tools/dwarf/dump.h"
#include "tools/objdump/view.h"
#include "x64/instructions.h"

enum { MOST_BYTES_PER_LINE = 256 };

typedef struct {
    bool archive_header, file_header, private_headers, section_headers;
    bool symbols, dynamic_symbols, relocations, dynamic_relocations, contents;
    bool code, all_as_code, lines, source, inlines;
    DwarfDumps dwarf;

    StringList sections, source_folders;
    const char *only_symbol, *source_comment, *source_prefix;
    uint64_t stripped_folders;
    uint64_t start, stop, adjustment;
    Demangling demangling;
    Syntax syntax;
    unsigned bytes_per_line; // 0: the usual
    enum { RAW_BY_DEFAULT, RAW_SHOWN, RAW_HIDDEN } raw_bytes;
    bool is_binary, has_machine;
    bool is_wide, demangles, shows_zeros, shows_offsets, hides_addresses, prefixes_addresses;
    bool shows_file_starts, shows_all_labels;
} Request;

// The work on one file, or on a piece of it.
typedef struct {
    const Request *request;
    const View *view;
    Text *out;
    ThreadBudget *threads;
    Arena arena;
} Dump;

static inline void put_address(const Dump *dump, uint64_t address) {
    int digits = dump->view->address_digits;
    text_hex(dump->out, address & UINT64_MAX >> (64 - 4 * digits), digits, '0');
}

static inline const char *written_name(const Request *request, Arena *arena, const char *name) {
    return request->demangles ? demangle_symbol(arena, name, request->demangling) : name;
}

static inline char printable(uint8_t byte) {
    return byte >= ' ' && byte <= '~' ? (char)byte : '.';
}

// The part of a section between the addresses that are asked for, as offsets. False if it is empty.
static inline bool clip_section(const Request *request, const ShownSection *section, uint64_t *start, uint64_t *stop) {
    *start = request->start - MIN(request->start, section->address);
    *stop = MIN(request->stop - MIN(request->stop, section->address), section->size);
    return *start < *stop;
}

// headers.c
void dump_archive_header(const Dump *dump, Str archive);
void dump_file_header(const Dump *dump);
void dump_private_headers(const Dump *dump);
void dump_section_headers(const Dump *dump);

// tables.c
void dump_symbols(const Dump *dump, const ElfSymbols *table);
void dump_relocations(const Dump *dump);
void dump_dynamic_relocations(const Dump *dump);
void dump_contents(const Dump *dump);
void put_versioned_name(Text *out, const char *name, const ShownSymbol *symbol);
// With its sign, in at least `digits` digits. Nothing for 0.
void put_offset(Text *out, int64_t offset, int digits);

// code.c
void dump_code(const Dump *dump);
