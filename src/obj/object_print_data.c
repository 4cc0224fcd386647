// A section is printed as the stretches of plain bytes between its symbols, relocations and differences.
// It keeps its layout, with zeros for padding, so it needs aligning only at its start.
#include "obj/object_print_data.h"

#include <stdlib.h>

#include "obj/object_parts.h"

enum { BYTES_PER_LINE = 16, SHORTEST_STRING = 4, FEWEST_ZEROS = 8 };

// Those at one offset come in the order of their kinds.
typedef struct {
    uint32_t section;
    enum { AT_END_OF_SYMBOL, AT_SYMBOL, AT_RELOCATION, AT_DIFFERENCE } kind;
    uint64_t offset;
    uint32_t index; // among its kind
} Event;

typedef VEC(Event) Events;

static int compare_events(const void *first, const void *second) {
    const Event *a = first, *b = second;
    return a->section != b->section ? (a->section < b->section ? -1 : 1)
           : a->offset != b->offset ? (a->offset < b->offset ? -1 : 1)
           : a->kind != b->kind     ? (a->kind < b->kind ? -1 : 1)
                                    : (a->index < b->index ? -1 : 1);
}

static Events list_events(ObjectPrinter *printer) {
    const Object *object = printer->object;
    Arena *arena = &printer->arena;
    Events events = {0};
    for (uint32_t id = 1; id < object->symbols.count; id++) {
        const ObjSymbol *symbol = &object->symbols.items[id];
        if (symbol->place != SYMBOL_IN_SECTION || (id < printer->is_defined.count && printer->is_defined.items[id]))
            continue;
        VEC_PUSH(arena, &events, (Event){symbol->section.index, AT_SYMBOL, symbol->value, id});
        VEC_PUSH(arena, &events, (Event){symbol->section.index, AT_END_OF_SYMBOL, symbol->value + symbol->size, id});
    }
    for (uint32_t id = 1; id < object->sections.count; id++) {
        const ObjSection *section = &object->sections.items[id];
        for (uint32_t i = 0; i < section->relocations.count; i++)
            VEC_PUSH(arena, &events, (Event){id, AT_RELOCATION, section->relocations.items[i].offset, i});
    }
    for (uint32_t i = 0; i < object->differences.count; i++) {
        const Difference *difference = &object->differences.items[i];
        VEC_PUSH(arena, &events, (Event){difference->section.index, AT_DIFFERENCE, difference->offset, i});
    }
    VEC_PUSH(arena, &events, (Event){.section = UINT32_MAX});
    qsort(events.items, events.count, sizeof(Event), compare_events);
    return events;
}

// ---- Plain bytes

static void print_size_word(ObjectPrinter *printer, uint64_t size) {
    print_text(printer, size == 1 ? "\t.byte\t" : size == 2 ? "\t.value\t" : size == 4 ? "\t.long\t" : "\t.quad\t");
}

static void print_zeros(ObjectPrinter *printer, uint64_t count) {
    print_text(printer, "\t.zero\t");
    print_number(printer, (int64_t)count);
    print_char(printer, '\n');
}

static size_t count_zeros(const char *at, const char *end) {
    const char *start = at;
    while (at < end && !*at)
        at++;
    return (size_t)(at - start);
}

static size_t count_text(const char *at, const char *end) {
    const char *start = at;
    while (at < end && ((*at >= ' ' && *at <= '~') || *at == '\n' || *at == '\t' || *at == '\r'))
        at++;
    return (size_t)(at - start);
}

// Gives its end.
static const char *print_characters(ObjectPrinter *printer, const char *at, size_t length, const char *end) {
    bool is_terminated = at + length < end && !at[length];
    print_text(printer, is_terminated ? "\t.string\t" : "\t.ascii\t");
    print_string(printer, (Str){at, length});
    print_char(printer, '\n');
    return at + length + is_terminated;
}

static bool starts_run(const char *at, const char *end) {
    return count_text(at, at + MIN(end - at, SHORTEST_STRING)) == SHORTEST_STRING ||
           count_zeros(at, at + MIN(end - at, FEWEST_ZEROS)) == FEWEST_ZEROS;
}

// Gives its end.
static const char *print_line_of_bytes(ObjectPrinter *printer, const char *at, const char *end) {
    print_size_word(printer, 1);
    print_number(printer, (uint8_t)*at++);
    for (int count = 1; count < BYTES_PER_LINE && at < end && !starts_run(at, end); count++) {
        print_char(printer, ',');
        print_number(printer, (uint8_t)*at++);
    }
    print_char(printer, '\n');
    return at;
}

static void print_mixed_bytes(ObjectPrinter *printer, const char *at, const char *end) {
    while (at < end) {
        size_t zeros = count_zeros(at, end), text = count_text(at, end);
        if (zeros >= FEWEST_ZEROS || at + zeros == end) {
            print_zeros(printer, zeros);
            at += zeros;
        } else {
            at = text >= SHORTEST_STRING ? print_characters(printer, at, text, end)
                                         : print_line_of_bytes(printer, at, end);
        }
    }
}

// The object has no types, so the form of a variable's value is a guess.
static void print_bytes(ObjectPrinter *printer, const char *at, size_t size, const ObjSymbol *whole) {
    size_t length = strnlen(at, size);
    bool is_literal = whole && !whole->name.length;
    if (whole && length + 1 == size && (is_literal || (length > 1 && count_text(at, at + size) == length))) {
        print_characters(printer, at, length, at + size);
    } else if (whole && !is_literal && is_power_of_two(size) && size <= sizeof(int64_t)) {
        uint64_t bits = 0, unused = 8 * (sizeof bits - size);
        memcpy(&bits, at, size);
        print_size_word(printer, size);
        print_number(printer, (int64_t)(bits << unused) >> unused);
        print_char(printer, '\n');
    } else {
        print_mixed_bytes(printer, at, at + size);
    }
}

// ---- Fields. Each function gives the size of its field.

static unsigned print_relocation(ObjectPrinter *printer, const ObjRelocation *relocation) {
    uint32_t type = relocation->type;
    assert(type == R_X86_64_64 || type == R_X86_64_32 || type == R_X86_64_PC32 || type == R_X86_64_DTPOFF64);
    unsigned size = type == R_X86_64_32 || type == R_X86_64_PC32 ? 4 : 8;
    print_size_word(printer, size);
    print_symbol(printer, relocation->symbol);
    print_text(printer, type == R_X86_64_PC32 ? "-." : type == R_X86_64_DTPOFF64 ? "@dtpoff" : "");
    print_addend(printer, relocation->addend);
    print_char(printer, '\n');
    return size;
}

static unsigned print_difference(ObjectPrinter *printer, const Difference *difference) {
    assert(is_power_of_two(difference->size));
    print_size_word(printer, difference->size);
    print_symbol(printer, difference->plus);
    print_char(printer, '-');
    print_symbol(printer, difference->minus);
    print_addend(printer, difference->addend);
    print_char(printer, '\n');
    return difference->size;
}

// ---- Sections

typedef struct {
    ObjectPrinter *printer;
    const char *contents; // NULL if it has only zeros
    uint64_t printed;
    const ObjSymbol *last_symbol;
} Walk;

static void print_up_to(Walk *walk, uint64_t offset) {
    if (offset <= walk->printed)
        return;
    const ObjSymbol *last = walk->last_symbol;
    uint64_t size = offset - walk->printed;
    bool is_whole = last && last->value == walk->printed && last->size == size;
    if (walk->contents)
        print_bytes(walk->printer, walk->contents + walk->printed, size, is_whole ? last : NULL);
    else
        print_zeros(walk->printer, size);
    walk->printed = offset;
}

static void print_data_symbol(Walk *walk, SymbolId id) {
    ObjectPrinter *printer = walk->printer;
    walk->last_symbol = object_symbol(printer->object, id);
    if (walk->last_symbol->name.length) {
        print_directive_on(printer, ".size", id);
        print_text(printer, ", ");
        print_number(printer, (int64_t)walk->last_symbol->size);
        print_char(printer, '\n');
    }
    print_definition(printer, id);
}

// Gives the first event of a later section.
static const Event *print_one_section(ObjectPrinter *printer, SectionId id, const Event *event) {
    const Object *object = printer->object;
    const ObjSection *section = &object->sections.items[id.index];
    if (!section->size && event->section != id.index && section->flags & SHF_ALLOC)
        return event;
    Walk walk = {.printer = printer};
    if (section->type != SHT_NOBITS && section->size) {
        char *contents = pool_alloc(printer->arena.pool, section->size);
        object_copy_contents(section, contents);
        walk.contents = contents;
    }
    print_section(printer, id);
    print_alignment(printer, section->alignment);
    for (; event->section == id.index; event++) {
        print_up_to(&walk, event->offset);
        if (event->kind == AT_SYMBOL)
            print_data_symbol(&walk, (SymbolId){event->index});
        else if (event->kind == AT_RELOCATION)
            walk.printed += print_relocation(printer, &section->relocations.items[event->index]);
        else if (event->kind == AT_DIFFERENCE)
            walk.printed += print_difference(printer, &object->differences.items[event->index]);
    }
    print_up_to(&walk, section->size);
    return event;
}

void print_section_contents(ObjectPrinter *printer) {
    const Event *event = list_events(printer).items;
    for (SectionId id = {1}; id.index < printer->object->sections.count; id.index++)
        event = print_one_section(printer, id, event);
}
