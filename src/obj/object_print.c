// Words, sections and symbols. The contents of sections are in object_print_data.c.
#include "obj/object_print.h"

#include <ctype.h>

#include "base/text.h"
#include "obj/object_parts.h"
#include "obj/object_print_data.h"

ObjectPrinter *object_printer_new(Pool *pool, Object *object, Str source_name) {
    ObjectPrinter *printer = pool_alloc(pool, sizeof *printer);
    printer->object = object;
    printer->arena = arena_new(pool);
    print_text(printer, "\t.file\t");
    print_string(printer, source_name);
    print_char(printer, '\n');
    return printer;
}

// ---- Words

void print_number(ObjectPrinter *printer, int64_t number) {
    char room[LONGEST_DECIMAL];
    print_str(printer, signed_decimal(room, number));
}

void print_addend(ObjectPrinter *printer, int64_t addend) {
    if (addend > 0)
        print_char(printer, '+');
    if (addend)
        print_number(printer, addend);
}

void print_string(ObjectPrinter *printer, Str bytes) {
    print_char(printer, '"');
    for (size_t i = 0; i < bytes.length; i++) {
        uint8_t byte = (uint8_t)bytes.data[i];
        if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\t')
            print_str(printer, (Str){(char[]){'\\', (char)(byte == '\n' ? 'n' : byte == '\t' ? 't' : byte)}, 2});
        else if (byte >= ' ' && byte <= '~')
            print_char(printer, (char)byte);
        else
            print_str(
                printer,
                (Str){(char[]){'\\', (char)('0' + byte / 64), (char)('0' + byte / 8 % 8), (char)('0' + byte % 8)}, 4});
    }
    print_char(printer, '"');
}

// A leading `$` would make an immediate of it.
static bool is_plain_name(Str name) {
    for (size_t i = 0; i < name.length; i++) {
        uint8_t byte = (uint8_t)name.data[i];
        if (!isalpha(byte) && byte != '_' && byte != '.' && byte < 0x80 && !(i && (isdigit(byte) || byte == '$')))
            return false;
    }
    return true;
}

// Unlike a string, a quoted name knows no escapes but these two.
static void print_name(ObjectPrinter *printer, Str name) {
    if (LIKELY(is_plain_name(name))) {
        print_str(printer, name);
        return;
    }
    print_char(printer, '"');
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[0] == '%')
            diag_fatal(printer->arena.pool->diags, NO_LOC, "an assembler would take the symbol '%.*s' for a register",
                       STR_ARGS(name));
        if (iscntrl((uint8_t)name.data[i]))
            diag_fatal(printer->arena.pool->diags, NO_LOC,
                       "the symbol that starts with '%.*s' has a control character, which assembly text cannot spell",
                       (int)i, name.data);
        if (name.data[i] == '"' || name.data[i] == '\\')
            print_char(printer, '\\');
        print_char(printer, name.data[i]);
    }
    print_char(printer, '"');
}

static void print_by_number(ObjectPrinter *printer, SymbolId symbol) {
    print_text(printer, ".LS");
    print_number(printer, symbol.index);
}

void print_symbol(ObjectPrinter *printer, SymbolId symbol) {
    Str name = object_symbol(printer->object, symbol)->name;
    if (name.length)
        print_name(printer, name);
    else
        print_by_number(printer, symbol);
}

// GNU as splits operands at these, even inside quotes.
static bool needs_stand_in(Str name) {
    for (size_t i = 0; i < name.length; i++)
        switch (name.data[i]) {
        case '"':
        case '\\':
        case ',':
        case ';':
        case '@': return true;
        }
    return false;
}

void print_operand_symbol(ObjectPrinter *printer, SymbolId symbol) {
    (needs_stand_in(object_symbol(printer->object, symbol)->name) ? print_by_number : print_symbol)(printer, symbol);
}

// ---- Sections

static const char *type_word(uint32_t type) {
    switch (type) {
    case SHT_NOBITS: return "@nobits";
    case SHT_NOTE: return "@note";
    case SHT_INIT_ARRAY: return "@init_array";
    case SHT_FINI_ARRAY: return "@fini_array";
    case SHT_PREINIT_ARRAY: return "@preinit_array";
    default: assert(type == SHT_PROGBITS); return "@progbits";
    }
}

static bool has_own_directive(const ObjSection *section) {
    if (section->flags == (SHF_ALLOC | SHF_EXECINSTR))
        return str_equal(section->name, STR(".text"));
    return section->flags == (SHF_ALLOC | SHF_WRITE) &&
           (str_equal(section->name, STR(".data")) || str_equal(section->name, STR(".bss")));
}

static void print_section_traits(ObjectPrinter *printer, const ObjSection *section) {
    static const struct {
        uint32_t flag;
        char letter;
    } letters[] = {{SHF_ALLOC, 'a'}, {SHF_WRITE, 'w'}, {SHF_EXECINSTR, 'x'}, {SHF_TLS, 'T'}, {SHF_GNU_RETAIN, 'R'}};
    assert(!(section->flags & (SHF_MERGE | SHF_GROUP | SHF_LINK_ORDER))); // only an assembler makes those
    print_text(printer, ",\"");
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        if (section->flags & letters[i].flag)
            print_char(printer, letters[i].letter);
    print_text(printer, "\",");
    print_text(printer, type_word(section->type));
}

void print_section(ObjectPrinter *printer, SectionId id) {
    if (printer->section.index == id.index)
        return;
    printer->section = id;
    const ObjSection *section = &printer->object->sections.items[id.index];
    if (has_own_directive(section)) {
        print_text(printer, "\n\t");
        print_str(printer, section->name);
    } else {
        print_text(printer, "\n\t.section\t");
        // Build scripts look for that one as it is.
        bool is_plain =
            (section->name.length && is_plain_name(section->name)) || str_equal(section->name, STR(".note.GNU-stack"));
        (is_plain ? print_str : print_string)(printer, section->name);
        print_section_traits(printer, section);
    }
    print_char(printer, '\n');
}

void print_alignment(ObjectPrinter *printer, uint64_t alignment) {
    if (alignment <= 1)
        return;
    print_text(printer, "\t.balign\t");
    print_number(printer, (int64_t)alignment);
    print_char(printer, '\n');
}

void print_verbatim(ObjectPrinter *printer, Str text) {
    print_text(printer, "#APP\n\t");
    print_str(printer, text);
    print_text(printer, "\n#NO_APP\n");
    printer->section = (SectionId){0}; // it may have chosen another
}

// ---- Symbols

void print_directive_on(ObjectPrinter *printer, const char *directive, SymbolId symbol) {
    print_char(printer, '\t');
    print_text(printer, directive);
    print_char(printer, '\t');
    print_symbol(printer, symbol);
}

static void print_line_on(ObjectPrinter *printer, const char *directive, SymbolId symbol, const char *rest) {
    print_directive_on(printer, directive, symbol);
    print_text(printer, rest);
    print_char(printer, '\n');
}

static void print_traits(ObjectPrinter *printer, SymbolId id) {
    static const char visibilities[][12] = {
        [STV_INTERNAL] = ".internal", [STV_HIDDEN] = ".hidden", [STV_PROTECTED] = ".protected"};
    const ObjSymbol *symbol = object_symbol(printer->object, id);
    bool is_here = symbol->place == SYMBOL_IN_SECTION || symbol->place == SYMBOL_ALIAS;
    if (symbol->binding == STB_WEAK)
        print_line_on(printer, ".weak", id, "");
    else if (symbol->binding == STB_GLOBAL && is_here)
        print_line_on(printer, ".globl", id, "");
    if (symbol->visibility != STV_DEFAULT)
        print_line_on(printer, visibilities[symbol->visibility], id, "");
    if (symbol->type != STT_NOTYPE && symbol->name.length && is_here)
        print_line_on(printer, ".type", id,
                      symbol->type == STT_FUNC        ? ", @function"
                      : symbol->type == STT_GNU_IFUNC ? ", @gnu_indirect_function"
                                                      : ", @object");
}

void print_definition(ObjectPrinter *printer, SymbolId symbol) {
    while (printer->is_defined.count <= symbol.index)
        VEC_PUSH(&printer->arena, &printer->is_defined, false);
    printer->is_defined.items[symbol.index] = true;
    print_traits(printer, symbol);
    print_symbol(printer, symbol);
    print_text(printer, ":\n");
}

static bool is_version(const ObjSymbol *symbol) {
    return symbol->place == SYMBOL_ALIAS && memchr(symbol->name.data, '@', symbol->name.length);
}

static void print_alias(ObjectPrinter *printer, SymbolId id) {
    const ObjSymbol *alias = object_symbol(printer->object, id);
    if (is_version(alias)) {
        print_directive_on(printer, ".symver", alias->target);
        print_text(printer, ", ");
        print_symbol(printer, id);
    } else {
        print_traits(printer, id);
        print_directive_on(printer, ".set", id);
        print_text(printer, ", ");
        print_symbol(printer, alias->target);
    }
    print_char(printer, '\n');
}

// Of the ways to give a symbol a second name, only this one leaves no trace in relocations.
static void print_stand_in(ObjectPrinter *printer, SymbolId id) {
    const ObjSymbol *symbol = object_symbol(printer->object, id);
    print_text(printer, "\t.weakref\t");
    print_by_number(printer, id);
    print_text(printer, ", ");
    print_symbol(printer, id);
    print_char(printer, '\n');
    if (symbol->place == SYMBOL_UNDEFINED && symbol->binding == STB_GLOBAL)
        print_line_on(printer, ".globl", id, "");
}

static void print_symbols_outside_sections(ObjectPrinter *printer) {
    for (SymbolId id = {1}; id.index < printer->object->symbols.count; id.index++) {
        const ObjSymbol *symbol = object_symbol(printer->object, id);
        if (needs_stand_in(symbol->name) && !is_version(symbol))
            print_stand_in(printer, id);
        if (symbol->place == SYMBOL_ALIAS)
            print_alias(printer, id);
        else if (symbol->place != SYMBOL_IN_SECTION)
            print_traits(printer, id);
        if (symbol->place == SYMBOL_COMMON)
            print_line_on(printer, ".comm", id, arena_format(&printer->arena, ",%lu,%lu", symbol->size, symbol->value));
    }
}

Str object_print_rest(ObjectPrinter *printer) {
    object_section(printer->object, STR(".note.GNU-stack"), SHT_PROGBITS, 0);
    print_symbols_outside_sections(printer);
    print_section_contents(printer);
    return bytes_text(&printer->text);
}
