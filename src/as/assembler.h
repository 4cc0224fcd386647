// as/assembler.h: assembly text, and compiled code between its pieces, into an Object.
//
// Everything goes to one stream for each section, which starts after what the section holds at assembler_finish.
// Branches, padding and LEB128 numbers get their sizes then, so no offset is known sooner: places are symbols.
// Until then the Object's owner may still add sections, symbols and data of its own.
// Text refers to the Object's named symbols and sections by their names, whenever they were or will be made.
// Errors go to the pool's diagnostics; after one, the Object is not worth writing.
#pragma once

#include "base/diag.h"
#include "base/prefix_map.h"
#include "obj/object.h"

typedef struct Assembler Assembler;
typedef struct UnwindRule UnwindRule;

// A part of the text that was added at `text`, and is written at a place of its own.
typedef struct {
    SrcLoc text, loc;
    uint32_t line; // in the text, from 0, of its first word
} TextPiece;
typedef VEC(TextPiece) TextPieces;

typedef struct {
    StringList include_paths; // for .include and .incbin, after the current folder
    StringList definitions;   // NAME=VALUE
    bool intel_syntax;        // to begin with, and without register prefixes
    bool keep_local_labels;   // those that start with .L are in the symbol table
    bool plain_relocations;   // none that let the linker rewrite an instruction
    bool describe_source;     // unless the text has .loc directives, add a line table for the text itself
    uint8_t dwarf_version;    // 0: 5 if the text has `.file 0`, or else 3
    PrefixMap debug_prefixes;
    const TextPieces *pieces; // for errors; may be NULL
} AssemblerOptions;

// The stream starts in .text. The pool's diagnostics must have a source map.
Assembler *assembler_new(Pool *pool, Object *object, const AssemblerOptions *options);

// Whole statements, all reported at `loc`. The text is copied. The section and the syntax that it leaves stay in force.
void assembler_add_text(Assembler *as, Str text, SrcLoc loc);
// A file's contents, as file_read gives them. Errors name its lines, and obey `# 12 "name"` markers.
void assembler_add_file(Assembler *as, Str contents, const char *path);

// ---- Compiled code

void assembler_switch_section(Assembler *as, SectionId section);
SectionId assembler_section(const Assembler *as);
// Pads code with no-ops, and data with zeros.
void assembler_align(Assembler *as, uint64_t alignment);
void assembler_add_bytes(Assembler *as, Str bytes);
// Defines the symbol at the current place.
void assembler_define(Assembler *as, SymbolId symbol);
// From now on `spelling`, which is copied, means `symbol` in text. That may be a private or a nameless one.
void assembler_spell(Assembler *as, SymbolId symbol, Str spelling);

// These four do what `.cfi_sections .debug_frame` and the other .cfi_ directives do, so text can add to the rules.
void assembler_use_debug_frame(Assembler *as);
// Without an exception table, the personality is not used.
void assembler_begin_frame(Assembler *as, SymbolId personality, SymbolId exception_table);
void assembler_add_rule(Assembler *as, const UnwindRule *rule);
void assembler_end_frame(Assembler *as);
// For a function that has no frame description. While this is on, .cfi_ directives outside a .cfi_startproc of the
// text's own are accepted, and have no effect.
void assembler_set_in_function(Assembler *as, bool in_function);

// Sizes everything, and appends the streams to the Object's sections. Symbols then have their final values.
void assembler_finish(Assembler *as);
// The name in the text's `.file`, for the symbol table. Empty if there was none.
Str assembler_source_name(const Assembler *as);
// By .include and .incbin.
StringList assembler_files_read(const Assembler *as);
