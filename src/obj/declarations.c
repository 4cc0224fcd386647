#include "obj/declarations.h"

#include "base/leb128.h"

enum { FORMAT_VERSION = 1 };

static uint64_t described_parameters(const Declaration *declaration) {
    return declaration->flags & DECLARES_FUNCTION ? MIN(declaration->count, MOST_DESCRIBED_PARAMETERS) : 0;
}

// ---- Writing

static char *put_text(char *at, Str text) {
    return mempcpy(put_uleb128(at, text.length), text.data, text.length);
}

static char *put_shape(char *at, ValueShape shape) {
    return put_uleb128(put_uleb128(at, shape.kind), shape.size);
}

void declaration_append(Arena *arena, Bytes *records, const Declaration *declaration) {
    enum { MOST_NUMBERS = 8 + 2 * MOST_DESCRIBED_PARAMETERS };
    VEC_RESERVE(arena, records,
                declaration->name.length + declaration->type_text.length + declaration->file.length +
                    MOST_NUMBERS * LONGEST_LEB128);
    char *at = records->items + records->count;
    at = put_text(put_text(put_text(at, declaration->name), declaration->type_text), declaration->file);
    at = put_uleb128(put_uleb128(at, declaration->line), declaration->flags);
    at = put_uleb128(put_shape(at, declaration->value), declaration->count);
    for (uint64_t i = 0; i < described_parameters(declaration); i++)
        at = put_shape(at, declaration->parameters[i]);
    records->count = (uint32_t)(at - records->items);
}

Str declarations_head(Arena *arena, size_t size) {
    char *head = arena_alloc(arena, 2 * LONGEST_LEB128), *end = put_uleb128(put_uleb128(head, FORMAT_VERSION), size);
    return (Str){head, (size_t)(end - head)};
}

void declarations_add_section(Object *object, Arena *arena, Str records) {
    SectionId section = object_section(object, STR(DECLARATIONS_SECTION), SHT_PROGBITS, SHF_EXCLUDE);
    object_lend(object, section, declarations_head(arena, records.length), 1);
    object_lend(object, section, records, 1);
}

// ---- Reading. Past the end, `from->data` becomes NULL.

static uint64_t take_number(Str *from) {
    uint64_t value = 0;
    for (unsigned shift = 0; from->length && shift < 64; shift += 7) {
        uint8_t byte = (uint8_t)*from->data++;
        from->length--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    *from = (Str){0};
    return 0;
}

static Str take_text(Str *from) {
    Str text = {.length = take_number(from)};
    text.data = from->data;
    if (!text.data || text.length > from->length)
        return *from = (Str){0};
    *from = (Str){from->data + text.length, from->length - text.length};
    return text;
}

static ValueShape take_shape(Str *from) {
    uint8_t kind = (uint8_t)take_number(from);
    return (ValueShape){kind, take_number(from)};
}

bool declaration_read(DeclarationReader *reader, Declaration *declaration) {
    Str *from = &reader->records;
    while (!from->length) {
        if (!reader->rest.length)
            return false;
        uint64_t version = take_number(&reader->rest);
        Str records = take_text(&reader->rest);
        *from = version == FORMAT_VERSION ? records : (Str){0};
    }
    declaration->name = take_text(from);
    declaration->type_text = take_text(from);
    declaration->file = take_text(from);
    declaration->line = (uint32_t)take_number(from);
    declaration->flags = (uint8_t)take_number(from);
    declaration->value = take_shape(from);
    declaration->count = take_number(from);
    for (uint64_t i = 0; i < described_parameters(declaration); i++)
        declaration->parameters[i] = take_shape(from);
    return from->data;
}

// ---- Comparing. Signs, qualifiers and the names of types change nothing that the machine does.

static bool differ(ValueShape a, ValueShape b) {
    return a.kind != b.kind || (a.size && b.size && a.size != b.size);
}

static bool is_in_integer_register(ValueShape shape) {
    return shape.kind == SHAPE_IS_POINTER || (shape.kind == SHAPE_IS_INTEGER && shape.size <= sizeof(uint64_t));
}

static bool arguments_differ(ValueShape given, ValueShape taken, bool has_prototype) {
    // Old code passes 0 for a pointer, and an int for a long.
    if (!has_prototype && is_in_integer_register(given) && is_in_integer_register(taken))
        return false;
    bool are_promoted_alike =
        given.kind == SHAPE_IS_INTEGER && taken.kind == SHAPE_IS_INTEGER && MAX(given.size, taken.size) <= sizeof(int);
    return !are_promoted_alike && differ(given, taken);
}

static const char *functions_clash(const Declaration *use, const Declaration *definition) {
    bool has_prototype = !(use->flags & DECLARES_NO_PROTOTYPE);
    // With no prototype, `int` is what a program says when it does not care.
    bool ignores_result =
        use->value.kind == SHAPE_IS_VOID || (!has_prototype && definition->value.kind == SHAPE_IS_VOID);
    if (!ignores_result && !(use->flags & DECLARES_NO_PARAMETERS) && differ(use->value, definition->value))
        return "the result is of another type";
    if (use->flags & DECLARES_NO_PARAMETERS)
        return NULL;
    if (use->count < definition->count && !(use->flags & DECLARES_VARIADIC))
        return "it takes more arguments than it is given";
    for (uint64_t i = 0; i < MIN(described_parameters(use), described_parameters(definition)); i++)
        if (arguments_differ(use->parameters[i], definition->parameters[i], has_prototype))
            return "an argument is of another type";
    return NULL;
}

// `extern char blob[]` is how a program asks for only an address.
static bool is_plain_bytes(const Declaration *declaration) {
    return declaration->value.kind == SHAPE_IS_VOID ||
           (declaration->flags & DECLARES_ARRAY && declaration->value.kind == SHAPE_IS_INTEGER &&
            declaration->value.size == 1);
}

static const char *variables_clash(const Declaration *use, const Declaration *definition) {
    bool is_array = definition->flags & DECLARES_ARRAY;
    if (is_array != !!(use->flags & DECLARES_ARRAY) && (is_array ? use : definition)->value.kind == SHAPE_IS_POINTER &&
        (is_array ? definition : use)->value.kind != SHAPE_IS_POINTER)
        return "an array is not a pointer";
    if (!is_plain_bytes(use) && !is_plain_bytes(definition) && differ(use->value, definition->value))
        return use->value.kind == definition->value.kind && use->value.kind != SHAPE_IS_POINTER ? "the sizes differ"
                                                                                                : "the types differ";
    uint64_t unit = use->value.kind == SHAPE_IS_POINTER ? sizeof(uint64_t) : use->value.size;
    uint64_t own_unit = definition->value.kind == SHAPE_IS_POINTER ? sizeof(uint64_t) : definition->value.size;
    bool is_larger = own_unit && definition->count && use->count * unit > definition->count * own_unit;
    return is_larger ? "the definition is smaller" : NULL;
}

const char *declarations_clash(const Declaration *use, const Declaration *definition) {
    if (use->flags & definition->flags & DECLARES_FUNCTION)
        return functions_clash(use, definition);
    if (!((use->flags | definition->flags) & DECLARES_FUNCTION))
        return variables_clash(use, definition);
    bool only_takes_address =
        use->flags & DECLARES_FUNCTION ? use->flags & DECLARES_NO_PARAMETERS : is_plain_bytes(use);
    return only_takes_address ? NULL : "one is a function and the other is not";
}
