// Reads and writes that go past an object, by amounts that are constant.
#include "c/constant.h"
#include "c/parse/builtins.h"
#include "c/warn/flow.h"

// clang-format off
const KnownFunction known_functions[] = {
    // name, parameters, movement, target, source, count, format
    {"memcpy",    3, MOVES_COUNT,     1, 2, 3, {0}},
    {"memmove",   3, MOVES_COUNT,     1, 2, 3, {0}},
    {"mempcpy",   3, MOVES_COUNT,     1, 2, 3, {0}},
    {"memset",    3, MOVES_COUNT,     1, 0, 3, {0}},
    {"bzero",     2, MOVES_COUNT,     1, 0, 2, {0}},
    {"memcmp",    3, MOVES_NOTHING,   1, 2, 3, {0}},
    {"strncmp",   3, MOVES_NOTHING,   1, 2, 3, {0}},
    {"strncpy",   3, MOVES_PADDED,    1, 2, 3, {0}},
    {"stpncpy",   3, MOVES_PADDED,    1, 2, 3, {0}},
    {"strncat",   3, MOVES_NOTHING,   1, 2, 3, {0}},
    {"strcpy",    2, MOVES_STRING,    1, 2, 0, {0}},
    {"stpcpy",    2, MOVES_STRING,    1, 2, 0, {0}},
    {"strcat",    2, MOVES_STRING,    1, 2, 0, {0}},
    {"printf",    1, MOVES_NOTHING,   0, 0, 0, {FORMAT_PRINTF, 1, 2}},
    {"fprintf",   2, MOVES_NOTHING,   0, 0, 0, {FORMAT_PRINTF, 2, 3}},
    {"sprintf",   2, MOVES_FORMATTED, 1, 2, 0, {FORMAT_PRINTF, 2, 3}},
    {"snprintf",  3, MOVES_NOTHING,   1, 0, 2, {FORMAT_PRINTF, 3, 4}},
    {"vprintf",   2, MOVES_NOTHING,   0, 0, 0, {FORMAT_PRINTF, 1, 0}},
    {"vfprintf",  3, MOVES_NOTHING,   0, 0, 0, {FORMAT_PRINTF, 2, 0}},
    {"vsprintf",  3, MOVES_NOTHING,   0, 0, 0, {FORMAT_PRINTF, 2, 0}},
    {"vsnprintf", 4, MOVES_NOTHING,   1, 0, 2, {FORMAT_PRINTF, 3, 0}},
    {"scanf",     1, MOVES_NOTHING,   0, 0, 0, {FORMAT_SCANF, 1, 2}},
    {"fscanf",    2, MOVES_NOTHING,   0, 0, 0, {FORMAT_SCANF, 2, 3}},
    {"sscanf",    2, MOVES_NOTHING,   0, 0, 0, {FORMAT_SCANF, 2, 3}},
    {"vscanf",    2, MOVES_NOTHING,   0, 0, 0, {FORMAT_SCANF, 1, 0}},
    {"vfscanf",   3, MOVES_NOTHING,   0, 0, 0, {FORMAT_SCANF, 2, 0}},
    {"vsscanf",   3, MOVES_NOTHING,   0, 0, 0, {FORMAT_SCANF, 2, 0}},
    {"", 0, 0, 0, 0, 0, {0}},
};
// clang-format on

// ---- Objects

const Expr *object_pointed_into(const Expr *pointer) {
    for (;;) {
        while (pointer->kind == EXPR_INDEX ||
               (pointer->kind == EXPR_CONVERT && type_is(pointer->left->type, IS_POINTER)))
            pointer = pointer->left;
        if (pointer->kind != EXPR_ADDRESS)
            return NULL;
        const Expr *object = pointer->left;
        while (object->kind == EXPR_MEMBER)
            object = object->left;
        if (object->kind != EXPR_DEREFERENCE)
            return object->kind == EXPR_LOCAL || object->kind == EXPR_GLOBAL || object->kind == EXPR_STRING ? object
                                                                                                            : NULL;
        pointer = object->left;
    }
}

bool literal_pointed_into(const Expr *pointer, Str *text) {
    const Expr *object = object_pointed_into(pointer);
    LinkConstant address;
    if (!object || object->kind != EXPR_STRING || object->type->base->size != 1 ||
        !constant_evaluate(pointer, &address) || address.bits > object->string->bytes.length)
        return false;
    *text = (Str){object->string->bytes.data + address.bits, object->string->bytes.length - (size_t)address.bits};
    return true;
}

// A variable that is defined elsewhere may be a linker's mark, or larger than its declaration says.
static bool has_trusted_size(const Expr *object) {
    if (object->kind != EXPR_GLOBAL)
        return true;
    const Entity *entity = object->entity;
    return entity->kind == ENTITY_STATIC_DATA && (entity->is_defined || entity->is_tentative) && !entity->attributes;
}

// Old code makes the last member of a structure an array of one, and allocates more.
static bool has_exact_length(const Expr *array) {
    if (!array->type->length || !array->type->size)
        return false;
    if (array->kind == EXPR_MEMBER) {
        const Type *record = array->left->type;
        return array->member && !array->member->through && record->kind == TYPE_STRUCT &&
               array->member != &record->tag->members[record->tag->member_count - 1];
    }
    return (array->kind == EXPR_LOCAL || array->kind == EXPR_GLOBAL || array->kind == EXPR_STRING) &&
           has_trusted_size(array);
}

// Only the whole variable counts, since programs move bytes across the members of a structure on purpose.
static bool room_at(const Expr *pointer, uint64_t *room) {
    const Expr *object = object_pointed_into(pointer);
    return object && has_trusted_size(object) && bytes_left_at(pointer, false, 0, room);
}

static void note_object(Unit *unit, Diag *diag, const Expr *object) {
    if (object && object->kind == EXPR_MEMBER)
        diag_note(diag, object->member->loc, "'%.*s' is declared here",
                  STR_ARGS(name_text(unit->names, object->member->name)));
    else if (object && object->kind != EXPR_STRING)
        diag_note(diag, object->entity->loc, "'%.*s' is declared here", STR_ARGS(entity_name(unit, object->entity)));
}

void check_array_index(Unit *unit, const Expr *array, const Expr *element) {
    const Expr *index = element->right;
    if (!expr_is_constant(index) || (uint64_t)index->bits < array->type->length || !has_exact_length(array))
        return;
    note_object(unit,
                diag_warning(unit->diags, WARN_ARRAY_BOUNDS, element->loc,
                             "the index %lld is outside of this array of %llu", (long long)index->bits,
                             (unsigned long long)array->type->length),
                array);
}

// ---- Calls

// The least that sprintf writes for a format, but for the terminator.
static uint64_t least_formatted_length(const Expr *call, Str format) {
    uint64_t length = 0;
    uint32_t next = 2;
    for (size_t i = 0; i < format.length && format.data[i]; i++, length++) {
        if (format.data[i] != '%')
            continue;
        char letter = ++i < format.length ? format.data[i] : '?';
        Str text = {0};
        if (!strchr("%sdiuxc", letter) || (letter != '%' && next++ >= call->argument_count))
            break;
        if (letter == 's')
            length +=
                (literal_pointed_into(call->arguments[next - 1], &text) ? strnlen(text.data, text.length) : 0) - 1;
    }
    return length;
}

// 0 if that is not known.
static uint64_t bytes_written(const Expr *call, const KnownFunction *known) {
    Str text;
    if (known->count)
        return expr_is_constant(call->arguments[known->count - 1]) ? (uint64_t)call->arguments[known->count - 1]->bits
                                                                   : 0;
    if (!literal_pointed_into(call->arguments[known->source - 1], &text))
        return 0;
    return (known->movement == MOVES_STRING ? strnlen(text.data, text.length) : least_formatted_length(call, text)) + 1;
}

bool check_buffer_call(Unit *unit, const Expr *call) {
    const KnownFunction *known = known_callee(call);
    uint64_t size = known && known->movement ? bytes_written(call, known) : 0, room;
    if (!size)
        return false;
    const Expr *pointer = call->arguments[known->target - 1];
    bool overflows = room_at(pointer, &room) && size > room;
    if (!overflows) {
        if (known->movement != MOVES_COUNT || !known->source)
            return false;
        pointer = call->arguments[known->source - 1];
        if (!room_at(pointer, &room) || size <= room)
            return false;
    }
    if (!unit)
        return true;
    Warning warning = !overflows                           ? WARN_STRINGOP_OVERREAD
                      : known->movement == MOVES_FORMATTED ? WARN_FORMAT_OVERFLOW
                                                           : WARN_STRINGOP_OVERFLOW;
    Diag *diag =
        diag_warning(unit->diags, warning, call->loc, "'%s' %s %s%llu bytes, but there are only %llu", known->name,
                     overflows ? "writes" : "reads", known->movement == MOVES_FORMATTED ? "at least " : "",
                     (unsigned long long)size, (unsigned long long)room);
    note_object(unit, diag, object_pointed_into(pointer));
    return true;
}
