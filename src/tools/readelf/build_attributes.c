// The notes of Fedora's Watermark specification. The owner is "GA", the kind of a value, a name, and the value; the
// description is the range of code that it applies to.
#include "tools/readelf/notes.h"

// ---- The owner

enum { STACK_PROTECTOR = 2, PIC = 7 };

static void put_number(Reading *reading, uint8_t attribute, Str bytes, int columns) {
    uint64_t value = 0;
    memcpy(&value, bytes.data, MIN(bytes.length, sizeof value));
    Str word = readelf_word(attribute == PIC               ? "static|pic|PIC|pie|PIE"
                            : attribute == STACK_PROTECTOR ? "off|on|all|strong|explicit"
                                                           : "",
                            value);
    Arena scratch = reading->arena;
    if (word.length)
        readelf_put_name(reading, reading->out, scratch, arena_string(&scratch, word), -columns);
    else if (reading->is_wide)
        text_format(reading->out, "0x%-*lx", columns - 2, value);
    else
        text_format(reading->out, "0x%.*lx", columns, value);
}

// Gives the columns taken.
static int put_attribute_name(const Reading *reading, Str *rest, int columns) {
    Str word = readelf_word("|<version>|<stack prot>|<relro>|<stack size>|<tool>|<ABI>|<PIC>|<short enum>",
                            (uint8_t)*rest->data);
    if (word.length) {
        readelf_take(rest, 1);
        text_str(reading->out, word);
        return (int)word.length;
    }
    Str name = str_take_until(rest, '\0');
    int length = (int)MIN(name.length + 1, reading->is_wide ? UINT16_MAX : (size_t)columns);
    text_format(reading->out, "%.*s:", MIN(length, (int)name.length), name.data);
    return length;
}

void readelf_put_attribute_owner(Reading *reading, const Note *note) {
    Str rest = note->owner, prefix = readelf_take(&rest, strlen("GA*"));
    Arena scratch = reading->arena;
    if (!rest.length) {
        text_left(reading->out, "  <corrupt name>", 20);
        return;
    }
    text_str(reading->out, prefix);
    uint8_t attribute = (uint8_t)*rest.data;
    int columns = (reading->is_wide ? 28 : 20) - (int)prefix.length;
    columns -= put_attribute_name(reading, &rest, columns);
    char kind = prefix.data[2];
    if (kind == '*')
        put_number(reading, attribute, rest, columns);
    else
        readelf_put_name(reading, reading->out, scratch,
                         kind == '+'   ? "true"
                         : kind == '!' ? "false"
                                       : arena_string(&scratch, rest),
                         -columns);
}

// ---- The range

// A function's note goes by the first function there. An open one goes by a file or an object, or else a global.
static bool is_better(bool is_function, const ElfSymbol *symbol, const ElfSymbol *best) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info), best_type = best ? ELF64_ST_TYPE(best->st_info) : STT_NOTYPE;
    if (is_function || type == STT_FUNC)
        return is_function && type == STT_FUNC && !best;
    if (best && best->st_size && (best_type == STT_FILE || best_type == STT_OBJECT))
        return false;
    if (type == STT_FILE || type == STT_OBJECT)
        return true;
    unsigned binding = ELF64_ST_BIND(symbol->st_info);
    return binding == STB_GLOBAL ? best_type != STT_OBJECT : binding == STB_LOCAL && !best;
}

static void name_addresses(Reading *reading, BuildAttributes *attributes) {
    const ElfSymbols *symbols =
        &readelf_symbols(reading, elf_find_section_of_type(&reading->file, SHT_SYMTAB))->symbols;
    attributes->symbols = symbols;
    KeyedList named = {0};
    for (uint32_t i = 0; i < symbols->count; i++)
        if (*elf_symbol_name(symbols, i) && *elf_symbol_name(symbols, i) != '$')
            VEC_PUSH(&reading->arena, &named, (Keyed){symbols->items[i].st_value, i});
    sort_keyed(named.items, named.count, reading->arena);
    for (int is_function = 0; is_function < 2; is_function++) {
        KeyedList *best = &attributes->best_symbols[is_function];
        VEC_EACH(symbol, &named) {
            bool has_rival = best->count && VEC_LAST(best).key == symbol->key;
            if (!is_better(is_function, &symbols->items[symbol->value],
                           has_rival ? &symbols->items[VEC_LAST(best).value] : NULL))
                continue;
            best->count -= has_rival;
            VEC_PUSH(&reading->arena, best, *symbol);
        }
    }
}

void readelf_put_attribute_range(Reading *reading, BuildAttributes *attributes, const Note *note) {
    Text *out = reading->out;
    bool is_function = note->type == NOTE_FUNCTION_ATTRIBUTE;
    uint64_t *start = &attributes->last_ranges[is_function].start, *end = &attributes->last_ranges[is_function].end;
    uint32_t symbol = 0;
    Str bytes = note->description;
    if (bytes.length) {
        if (!attributes->symbols)
            name_addresses(reading, attributes);
        size_t size = bytes.length >= 2 * sizeof(uint64_t) ? sizeof(uint64_t) : sizeof(uint32_t);
        *start = readelf_take_number(reading, &bytes, size);
        *end = readelf_take_number(reading, &bytes, size);
        symbol = readelf_value_at(&attributes->best_symbols[is_function], *start);
        if (!symbol && !is_function) // annobin sets a file's symbol two bytes past that of its first function
            symbol = readelf_value_at(&attributes->best_symbols[is_function], *start + 2);
        if (symbol && !*end && attributes->symbols->items[symbol].st_size)
            *end = *start + attributes->symbols->items[symbol].st_size;
    }
    text_format(out, "    Applies to region from %#lx", *start);
    if (note->description.length ? *end != 0 : *end > *start)
        text_format(out, " to %#lx", *end);
    if (symbol)
        text_format(out, " (%s)", elf_symbol_name(attributes->symbols, symbol));
    text_char(out, '\n');
}
