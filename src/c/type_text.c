// Spells a type as a C declaration with no name: what comes before the name's place, then what comes after.
#include "c/type.h"

// Types share their parts, so the full text of one can be exponentially longer than its declaration.
enum { LONGEST_TEXT = 1000 };

typedef struct {
    Arena *arena;
    const Names *names;
    Bytes text;
} Printer;

static void print_type(Printer *printer, const Type *type);

static void put(Printer *printer, const char *text) {
    bytes_append(printer->arena, &printer->text, text, strlen(text));
}

static void put_word(Printer *printer, const char *word) {
    if (printer->text.count && !strchr("(* ", VEC_LAST(&printer->text)))
        put(printer, " ");
    put(printer, word);
}

static void print_qualifiers(Printer *printer, unsigned qualifiers) {
    static const char *const words[] = {"const", "volatile", "restrict", "_Atomic"};
    for (unsigned bit = 0; bit < COUNT_OF(words); bit++)
        if (qualifiers & 1u << bit)
            put_word(printer, words[bit]);
}

static void print_specifiers(Printer *printer, const Type *type) {
#define AS_TEXT(kind, text, ...) [TYPE_##kind] = text,
    static const char *const basic[] = {BASIC_TYPES(AS_TEXT)};
    static const char *const tag_words[] = {[TAG_STRUCT] = "struct", [TAG_UNION] = "union", [TAG_ENUM] = "enum"};

    print_qualifiers(printer, type->qualifiers);
    if (type_is(type, IS_RECORD) || type_is_enum(type)) {
        Name name = type->tag->name;
        if (!type_is(type, IS_DECIMAL))
            put_word(printer, tag_words[type->tag->kind]);
        put_word(printer, name.id ? arena_string(printer->arena, name_text(printer->names, name)) : "<anonymous>");
    } else if (type->kind == TYPE_COMPLEX || type->kind == TYPE_VECTOR) {
        bool is_complex = type->kind == TYPE_COMPLEX;
        put_word(printer, is_complex ? "_Complex" : arena_format(printer->arena, "__vector(%lu)", type->length));
        print_specifiers(printer, type->base);
    } else if (type_is(type, IS_NULL_POINTER)) {
        put_word(printer, "nullptr_t");
    } else if (type_is(type, IS_BIT_PRECISE | IS_WIDE_INTEGER)) {
        put_word(printer, arena_format(printer->arena, "%s_BitInt(%u)", type_is(type, IS_SIGNED) ? "" : "unsigned ",
                                       type_width(type)));
    } else {
        put_word(printer, basic[type->kind]);
    }
}

static void print_before(Printer *printer, const Type *type) {
    if (!type_is(type, IS_POINTER | IS_DECAYING) || type_is(type, IS_NULL_POINTER)) {
        print_specifiers(printer, type);
        return;
    }
    print_before(printer, type->base);
    if (type->kind == TYPE_POINTER) {
        put_word(printer, type_is(type->base, IS_DECAYING) ? "(*" : "*");
        print_qualifiers(printer, type->qualifiers);
    }
}

static void print_parameters(Printer *printer, const Type *function) {
    put(printer, "(");
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (i)
            put(printer, ", ");
        if (printer->text.count > LONGEST_TEXT) {
            put(printer, "<more>");
            break;
        }
        print_type(printer, function->parameters[i]);
    }
    if (function->is_variadic)
        put(printer, ", ...");
    else if (function->has_prototype && !function->parameter_count)
        put(printer, "void");
    put(printer, ")");
}

static void print_type(Printer *printer, const Type *type) {
    print_before(printer, type);
    for (; type_is(type, IS_POINTER | IS_DECAYING); type = type->base) {
        if (type->kind == TYPE_POINTER)
            put(printer, type_is(type->base, IS_DECAYING) ? ")" : "");
        else if (type->kind == TYPE_FUNCTION)
            print_parameters(printer, type);
        else if (type->size_variable || type_is(type, IS_INCOMPLETE))
            put(printer, type->size_variable ? "[*]" : "[]");
        else
            put(printer, arena_format(printer->arena, "[%lu]", type->length));
    }
}

const char *type_text(Arena *arena, const Names *names, const Type *type) {
    Printer printer = {.arena = arena, .names = names};
    print_type(&printer, type);
    return arena_string(arena, bytes_text(&printer.text));
}
