// obj/object_print.h: an Object as text for GNU as.
//
// Code is the caller's to print, with the pieces below, and its bytes must not be in the object. All the rest is
// printed from the object alone, so a table that refers to code only by symbols and their differences needs no printer.
#pragma once

#include "obj/object.h"

typedef struct {
    Object *object;
    Arena arena;
    Bytes text;
    SectionId section;    // the current one, if it is known
    VEC(bool) is_defined; // in the text, by SymbolId
} ObjectPrinter;

ObjectPrinter *object_printer_new(Pool *pool, Object *object, Str source_name);
// Adds the data, and each symbol that has not been defined yet. Gives the whole text.
Str object_print_rest(ObjectPrinter *printer);

// ---- Words

static inline void print_str(ObjectPrinter *printer, Str text) {
    bytes_append(&printer->arena, &printer->text, text.data, text.length);
}

static inline void print_text(ObjectPrinter *printer, const char *text) {
    print_str(printer, str_from(text));
}

static inline void print_char(ObjectPrinter *printer, char character) {
    VEC_PUSH(&printer->arena, &printer->text, character);
}

void print_number(ObjectPrinter *printer, int64_t number);
// Nothing for 0, and otherwise with its sign.
void print_addend(ObjectPrinter *printer, int64_t addend);
// In quotes, with escapes.
void print_string(ObjectPrinter *printer, Str bytes);
// In quotes if it needs them. A name that no assembler could read is a fatal error.
void print_symbol(ObjectPrinter *printer, SymbolId symbol);
// The same, for an instruction's operand, where GNU as takes fewer names.
void print_operand_symbol(ObjectPrinter *printer, SymbolId symbol);

// ---- Lines

// Nothing if it is the current one.
void print_section(ObjectPrinter *printer, SectionId section);
void print_alignment(ObjectPrinter *printer, uint64_t alignment);
// A tab, the directive and a tab, then the symbol.
void print_directive_on(ObjectPrinter *printer, const char *directive, SymbolId symbol);
// Its binding, visibility and type, then its label.
void print_definition(ObjectPrinter *printer, SymbolId symbol);
// What a user wrote in an `asm`.
void print_verbatim(ObjectPrinter *printer, Str text);
