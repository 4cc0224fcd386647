// Initializers (C17 6.7.9).
//
// A stack of levels says which subobject is next. A brace or a designator pushes a level; so does a scalar that
// meets an aggregate, which is how braces are elided. Constants go into the image as long as that cannot undo an item.
#include "base/map.h"
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

// Past this offset a constant is an item, so that a sparse array costs no memory until it is written out.
enum { IMAGE_LIMIT = 1 << 30 };

typedef struct {
    Type *type;
    uint64_t offset;
    const Member *bit_field;
} Subobject;

typedef struct {
    Type *type; // an aggregate, or a scalar in braces
    uint64_t offset;
    uint64_t next, end; // indices of its elements or members
} Level;

// `[low ... high]`: each store is made `count` times.
typedef struct {
    uint64_t count, stride;
} Range;

typedef struct {
    Parser *p;
    Initializer *result;
    bool is_static;
    VEC(Level) levels;
    VEC(Range) ranges;
    uint64_t items_end, stores_end; // the furthest that any item, and any store at all, has reached
    uint64_t length;                // of the outermost array, so far
    Map active_members;             // of the unions where that is not the first
} Builder;

static void parse_braces(Builder *b, Subobject object);

// ---- Stores

static uint64_t size_of_store(Subobject object) {
    return object.bit_field ? bit_field_size(object.bit_field) : object.type->size;
}

static void add_item(Builder *b, Subobject object, Expr *value) {
    b->result->has_overlaps |= object.offset < b->items_end;
    b->items_end = MAX(b->items_end, object.offset + size_of_store(object));
    VEC_PUSH(&b->p->trees, &b->result->items, (InitItem){object.offset, object.type, object.bit_field, value});
}

static char *image_at(Builder *b, uint64_t offset, uint64_t size) {
    Bytes *image = &b->result->image;
    if (offset + size > image->count) {
        VEC_RESERVE(&b->p->images, image, offset + size - image->count);
        memset(image->items + image->count, 0, offset + size - image->count);
        image->count = (uint32_t)(offset + size);
    }
    return image->items + offset;
}

static bool fits_image(const Builder *b, Subobject object) {
    return object.offset >= b->items_end && object.offset + object.type->size <= IMAGE_LIMIT;
}

static void clear_once(Builder *b, Subobject object) {
    const Bytes *image = &b->result->image;
    if (object.offset < b->items_end)
        add_item(b, object, NULL);
    else if (object.offset < image->count)
        memset(image->items + object.offset, 0, MIN(object.type->size, image->count - object.offset));
}

// With no value, it clears.
static void store_once(Builder *b, Subobject object, Expr *value) {
    uint64_t size = size_of_store(object);
    if (!value || value->kind == EXPR_STRING)
        clear_once(b, object);
    if (!value)
        return;
    b->stores_end = MAX(b->stores_end, object.offset + size);
    if (expr_is_constant(value) && fits_image(b, object)) {
        if (value->bits || object.offset < b->result->image.count)
            constant_store(image_at(b, object.offset, size), object.type, object.bit_field, value->bits);
    } else if (value->kind == EXPR_STRING && fits_image(b, object)) {
        size = MIN(size, value->string->bytes.length);
        if (size)
            memcpy(image_at(b, object.offset, size), value->string->bytes.data, size);
    } else {
        add_item(b, object, value);
    }
}

static void store_in_ranges(Builder *b, uint32_t depth, Subobject object, Expr *value, Expr **setup) {
    if (depth == b->ranges.count) {
        store_once(b, object, value ? expr_after(b->p, *setup, value) : NULL);
        *setup = NULL;
        return;
    }
    Range range = b->ranges.items[depth];
    for (uint64_t i = 0; i < range.count; i++, object.offset += range.stride)
        store_in_ranges(b, depth + 1, object, value, setup);
}

static void store(Builder *b, Subobject object, Expr *value) {
    if (LIKELY(!b->ranges.count)) {
        store_once(b, object, value);
        return;
    }
    bool is_zero = !value || (expr_is_constant(value) && !value->bits);
    if (is_zero && object.offset >= b->stores_end)
        return;
    Expr *setup = NULL;
    if (value && effects_of(value))
        value = expr_share(b->p, value, &setup);
    store_in_ranges(b, 0, object, value, &setup);
}

static void clear(Builder *b, Subobject object) {
    if (object.offset < b->stores_end)
        store(b, object, NULL);
}

// ---- Values

static void store_value(Builder *b, Subobject object, Expr *value);

// A static object takes the contents of a compound literal, as GNU C allows.
static void splice(Builder *b, Subobject object, const Initializer *literal) {
    Parser *p = b->p;
    clear(b, object);
    if (literal->image.count) {
        StringLiteral *bytes = string_literal_new(p, bytes_text(&literal->image), basic(p, TYPE_CHAR));
        Type *type = type_array_of(p->types, basic(p, TYPE_CHAR), literal->image.count);
        store(b, (Subobject){type, object.offset, NULL}, expr_string(p, bytes, NO_LOC));
    }
    VEC_EACH(item, &literal->items) {
        Subobject part = {item->type, object.offset + item->offset, item->bit_field};
        if (item->value && item->value->kind != EXPR_STRING)
            store_value(b, part, item->value);
        else
            store(b, part, item->value);
    }
}

// Of a compound literal, or of a constant structure; else NULL.
static const Initializer *contents_of(const Expr *value) {
    if (value->kind != EXPR_GLOBAL && value->kind != EXPR_COMPOUND_LITERAL)
        return NULL;
    bool is_variable =
        value->kind == EXPR_GLOBAL && value->entity->kind == ENTITY_STATIC_DATA && value->entity->name.id;
    return !is_variable                                      ? value->initializer
           : type_is(value->type, IS_IR_VALUE | IS_DECAYING) ? NULL
                                                             : value->entity->contents;
}

static void store_static_value(Builder *b, Subobject object, Expr *value) {
    Parser *p = b->p;
    if (type_is(value->type, IS_WIDE_INTEGER) && expr_is_wide_constant(wide_convert(p, value, value->type->plain))) {
        store(b, object, wide_convert(p, value, value->type->plain)->left);
        return;
    }
    while (value->kind == EXPR_REINTERPRET && !type_is(value->type, IS_IR_VALUE))
        value = value->left;
    const Expr *literal =
        value->kind == EXPR_CONVERT && value->left->type->value_ir == value->type->value_ir ? value->left : value;
    if (contents_of(literal) && !object.bit_field) {
        splice(b, object, contents_of(literal));
        return;
    }
    LinkConstant constant;
    bool is_constant = type_is(value->type, IS_IR_VALUE) && constant_evaluate(value, &constant);
    if (is_constant && !constant.base) {
        Type *type = type_is(object.type, IS_IR_VALUE) ? object.type : value->type;
        store(b, (Subobject){type, object.offset, object.bit_field}, expr_constant(p, type, constant.bits, value->loc));
    } else if (is_constant && !object.bit_field &&
               (constant.minus ? object.type->size <= sizeof(uint64_t) : object.type->size == sizeof(uint64_t))) {
        store(b, object, value);
    } else {
        diag_error(p->diags, value->loc, "the initializer of a static object must be a constant");
    }
}

// The value has been converted to the object's type.
static void store_value(Builder *b, Subobject object, Expr *value) {
    if (value->kind == EXPR_COMPLEX) {
        Type *part = object.type->base;
        store_value(b, (Subobject){part, object.offset, NULL}, value->left);
        store_value(b, (Subobject){part, object.offset + part->size, NULL}, value->right);
    } else if (b->is_static && !expr_is_constant(value)) {
        store_static_value(b, object, value);
    } else {
        store(b, object, value);
    }
}

static bool is_string_for(const Expr *value, const Type *type) {
    return value->kind == EXPR_STRING && type->kind == TYPE_ARRAY && type_is(type->base, IS_INTEGER);
}

static void check_open_array(Builder *b, const Type *type) {
    if (type_is(type, IS_INCOMPLETE) && b->levels.count && (!b->is_static || b->levels.count > 1))
        parse_fail(b->p, here(b->p),
                   "a flexible array member can only be initialized in the outermost structure of a static object");
    if (type_is(type, IS_INCOMPLETE) && b->levels.count)
        uses_extension(b->p, EXTENSION_FLEXIBLE_INITIALIZER, here(b->p));
}

static void store_string(Builder *b, Subobject object, Expr *value) {
    Parser *p = b->p;
    const Type *string = value->type;
    if (object.type->base->size != string->base->size)
        parse_fail(p, value->loc, "a string of '%s' cannot initialize an array of '%s'", describe(p, string->base),
                   describe(p, object.type->base));
    if (type_is(object.type, IS_INCOMPLETE)) {
        b->length = string->length;
        object.type = value->type;
    } else if (string->length - 1 > object.type->length) {
        diag_constraint(p->diags, WARN_UNNAMED, value->loc, "this string has %lu characters, but its array holds %lu",
                        string->length - 1, object.type->length);
    }
    store(b, object, value);
}

// ---- Levels

static bool has_parts(const Type *type) {
    return type->kind == TYPE_ARRAY || type_is(type, IS_RECORD | IS_VECTOR);
}

static void skip_padding(Level *level) {
    if (type_is(level->type, IS_RECORD))
        while (level->next < level->end && member_is_padding(&level->type->tag->members[level->next]))
            level->next++;
}

static Level *push_level(Builder *b, Subobject object) {
    Type *type = object.type;
    Level level = {type, object.offset, 0, 1};
    if (type_is(type, IS_DECIMAL))
        fail_on_decimal(b->p, type, here(b->p));
    if (type_has_variable_size(type))
        parse_fail(b->p, here(b->p), "'%s' has a variable size, so it cannot be initialized from a list",
                   describe(b->p, type));
    if (type_is(type, IS_RECORD))
        level.end = type->tag->member_count;
    else if (has_parts(type))
        level.end = type_is(type, IS_INCOMPLETE) ? OBJECT_SIZE_LIMIT / MAX(type->base->size, 1) : type->length;
    check_open_array(b, type);
    skip_padding(&level);
    VEC_PUSH(&b->p->trees, &b->levels, level);
    return &VEC_LAST(&b->levels);
}

static void advance(Level *level) {
    level->next = level->type->kind == TYPE_UNION ? level->end : level->next + 1;
    skip_padding(level);
}

// A union forgets one member when another is initialized.
static void activate_member(Builder *b, const Level *level) {
    if (!level->next && !b->active_members.count)
        return;
    uint64_t key[] = {level->offset, (uintptr_t)level->type->plain};
    uint32_t *active =
        map_slot(&b->p->trees, &b->active_members, (Str){arena_copy(&b->p->trees, key, sizeof key), sizeof key});
    if (*active != level->next)
        clear(b, (Subobject){level->type, level->offset, NULL});
    *active = (uint32_t)level->next;
}

static Subobject enter_next(Builder *b, const Level *level) {
    Type *type = level->type;
    if (!type_is(type, IS_RECORD)) {
        if (type_is(type, IS_INCOMPLETE))
            b->length = MAX(b->length, level->next + 1);
        return (Subobject){type->base, level->offset + level->next * type->base->size, NULL};
    }
    if (type->kind == TYPE_UNION)
        activate_member(b, level);
    const Member *member = &type->tag->members[level->next];
    return (Subobject){member->type, level->offset + member->offset, member->is_bit_field ? member : NULL};
}

// Leaves the levels that are full, down to the one with the brace. False if that one is full too.
static bool find_room(Builder *b, uint32_t braced_count) {
    while (VEC_LAST(&b->levels).next >= VEC_LAST(&b->levels).end) {
        if (b->levels.count == braced_count)
            return false;
        b->levels.count--;
        advance(&VEC_LAST(&b->levels));
    }
    return true;
}

// ---- Designators

static void designate_member(Builder *b, Token name) {
    Level *level = &VEC_LAST(&b->levels);
    for (;;) {
        const Member *member = find_member(b->p, level->type, name);
        level->next = (uint64_t)((member->through ? member->through : member) - level->type->tag->members);
        if (!member->through)
            return;
        level = push_level(b, enter_next(b, level));
    }
}

static uint64_t parse_index(Builder *b, const Level *level) {
    const Expr *index = parse_integer_constant(b->p, "the index in a designator");
    if (index->bits >= level->end)
        parse_fail(b->p, index->loc, "this index is outside of the array '%s'", describe(b->p, level->type));
    return (uint64_t)index->bits;
}

// With a range, the stores are made from its first element on, and the level goes on after its last.
static uint64_t designate_element(Builder *b) {
    Parser *p = b->p;
    Level *level = &VEC_LAST(&b->levels);
    SrcLoc loc = take(p).loc;
    if (level->type->kind != TYPE_ARRAY)
        parse_fail(p, loc, "'%s' is not an array, so it has no index to designate", describe(p, level->type));
    uint64_t low = parse_index(b, level), high = take_if(p, TOKEN_ELLIPSIS) ? parse_index(b, level) : low;
    expect(p, TOKEN_RIGHT_BRACKET);
    if (high != low)
        uses_extension(p, EXTENSION_DESIGNATOR_RANGE, loc);
    if (high < low)
        parse_fail(p, loc, "this range of indices is empty");
    if (high > low && level->type->base->size)
        VEC_PUSH(&p->trees, &b->ranges, (Range){high - low + 1, level->type->base->size});
    level->next = high;
    return (high - low) * level->type->base->size;
}

static bool starts_designator(const Parser *p) {
    return next_is(p, TOKEN_DOT) || next_is(p, TOKEN_LEFT_BRACKET) ||
           (next_is(p, TOKEN_IDENTIFIER) && p->at[1].kind == TOKEN_COLON);
}

// Gives how far before the levels' place the first store goes.
static uint64_t parse_designators(Builder *b) {
    Parser *p = b->p;
    uses_extension(p, next_is(p, TOKEN_IDENTIFIER) ? EXTENSION_OLD_DESIGNATOR : EXTENSION_DESIGNATOR, here(p));
    if (next_is(p, TOKEN_IDENTIFIER)) {
        designate_member(b, take(p));
        take(p);
        return 0;
    }
    for (uint64_t rewind = 0;;) {
        if (take_if(p, TOKEN_DOT))
            designate_member(b, expect(p, TOKEN_IDENTIFIER));
        else
            rewind += designate_element(b);
        if (!next_is(p, TOKEN_DOT) && !next_is(p, TOKEN_LEFT_BRACKET)) {
            if (!take_if(p, TOKEN_ASSIGN))
                uses_extension(p, EXTENSION_OLD_DESIGNATOR, here(p));
            return rewind;
        }
        Subobject inner = enter_next(b, &VEC_LAST(&b->levels));
        if (!has_parts(inner.type))
            parse_fail(p, here(p), "'%s' has no parts to designate", describe(p, inner.type));
        push_level(b, inner);
    }
}

// ---- Lists

static void initialize(Builder *b, Subobject object, Expr *value) {
    if (is_string_for(value, object.type)) {
        if (!b->is_static)
            check_open_array(b, object.type);
        store_string(b, object, value);
    } else {
        store_value(b, object, expr_assigned(b->p, value, object.type, (Purpose){.kind = FOR_INITIALIZER}));
    }
}

static bool is_whole_value_for(const Expr *value, const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return is_string_for(value, type);
    return !has_parts(type) || value->type->plain == type->plain || type->traits & value->type->traits & IS_VECTOR;
}

static void skip_excess(Builder *b, bool *has_warned, SrcLoc loc) {
    Parser *p = b->p;
    if (!*has_warned)
        diag_constraint(p->diags, WARN_UNNAMED, loc, "excess elements in the initializer of '%s'",
                        describe(p, VEC_LAST(&b->levels).type));
    *has_warned = true;
}

static void skip_element(Parser *p) {
    if (!next_is(p, TOKEN_LEFT_BRACE)) {
        parse_assignment(p);
        return;
    }
    uint32_t outside = p->depths.open_braces;
    do {
        if (next_is(p, TOKEN_LEFT_BRACE))
            open_brace(p);
        else if (next_is(p, TOKEN_RIGHT_BRACE) || next_is(p, TOKEN_END))
            close_brace(p);
        else
            take(p);
    } while (p->depths.open_braces > outside);
}

// False if there was no room for it.
static bool parse_element(Builder *b, uint32_t braced_count, uint64_t rewind, Expr *value) {
    Parser *p = b->p;
    if (!value && !next_is(p, TOKEN_LEFT_BRACE))
        value = parse_assignment(p);
    for (;;) {
        Subobject object = enter_next(b, &VEC_LAST(&b->levels));
        if (!value || is_whole_value_for(value, object.type)) {
            object.offset -= rewind;
            if (value)
                initialize(b, object, value);
            else
                parse_braces(b, object);
            advance(&VEC_LAST(&b->levels));
            return true;
        }
        if (!push_level(b, object)->end)
            return false;
        if (!find_room(b, braced_count))
            return false;
    }
}

// Takes as many as fit in `room` elements, and gives how many.
static uint64_t store_embedded_bytes(Builder *b, const Type *element, uint64_t offset, uint64_t room) {
    Str bytes = embedded_bytes_left(b->p);
    uint64_t count = MIN(bytes.length, room);
    // With room for the last byte and a suffix, so that they do not have the whole image copied.
    VEC_RESERVE(&b->p->images, &b->result->image, count * element->size + 4096);
    char *image = image_at(b, offset, count * element->size);
    if (element->size == 1)
        memcpy(image, bytes.data, count);
    for (uint64_t i = 0; element->size > 1 && i < count; i++)
        constant_store(image + i * element->size, element, NULL, (uint8_t)bytes.data[i]);
    take_embedded_bytes(b->p, count);
    take(b->p);
    return count;
}

// Tables of plain numbers are the largest initializers by far, and need no trees.
static void parse_run_of_numbers(Builder *b, Level *level) {
    Parser *p = b->p;
    const Type *element = level->type->base;
    uint64_t size = element->size, offset = level->offset + level->next * size;
    if (!type_is(element, IS_INTEGER) || element->kind == TYPE_BOOL || b->ranges.count || offset < b->items_end)
        return;
    uint64_t largest = UINT64_MAX >> (64 - MIN(element->width, 64)); // more earns a warning
    for (; next_is(p, TOKEN_NUMBER) && p->at[1].kind == TOKEN_COMMA && level->next < level->end && offset < IMAGE_LIMIT;
         level->next++, offset += size) {
        const Entity *number = binding_of(p, token_name(*p->at))->entity;
        if (!number || !type_is(number->type, IS_INTEGER) || (uint64_t)number->value > largest)
            break;
        constant_store(image_at(b, offset, size), element, NULL, number->value);
        take(p);
        take(p);
    }
    if (next_is(p, TOKEN_EMBED) && level->next < level->end && offset + size <= IMAGE_LIMIT) {
        uint64_t count =
            store_embedded_bytes(b, element, offset, MIN(level->end - level->next, (IMAGE_LIMIT - offset) / size));
        level->next += count;
        offset += count * size;
    }
    b->stores_end = MAX(b->stores_end, offset);
    if (type_is(level->type, IS_INCOMPLETE))
        b->length = MAX(b->length, level->next);
}

static void parse_elements(Builder *b, Subobject object) {
    Parser *p = b->p;
    push_level(b, object);
    uint32_t braced_count = b->levels.count, range_count = b->ranges.count;
    bool has_warned = false;
    Expr *value = NULL;
    // `char s[] = {"text"}`
    if (object.type->kind == TYPE_ARRAY && type_is(object.type->base, IS_INTEGER) && !next_is(p, TOKEN_LEFT_BRACE) &&
        !next_is(p, TOKEN_RIGHT_BRACE) && !starts_designator(p) &&
        is_string_for(value = parse_assignment(p), object.type)) {
        store_string(b, object, value);
        VEC_LAST(&b->levels).next = VEC_LAST(&b->levels).end;
        value = NULL;
        take_if(p, TOKEN_COMMA);
    }
    while (value || !next_is(p, TOKEN_RIGHT_BRACE)) {
        SrcLoc loc = here(p);
        uint64_t rewind = 0;
        if (!value && starts_designator(p)) {
            b->levels.count = braced_count;
            rewind = parse_designators(b);
        }
        if (!find_room(b, braced_count)) {
            skip_excess(b, &has_warned, loc);
            if (!value)
                skip_element(p);
        } else if (!parse_element(b, braced_count, rewind, value)) {
            skip_excess(b, &has_warned, loc);
        }
        value = NULL;
        b->ranges.count = range_count;
        if (!take_if(p, TOKEN_COMMA))
            break;
        if ((next_is(p, TOKEN_NUMBER) || next_is(p, TOKEN_EMBED)) && VEC_LAST(&b->levels).type->kind == TYPE_ARRAY)
            parse_run_of_numbers(b, &VEC_LAST(&b->levels));
    }
    b->levels.count = braced_count - 1;
}

static void parse_braced_scalar(Builder *b, Subobject object) {
    Parser *p = b->p;
    if (next_is(p, TOKEN_LEFT_BRACE))
        parse_braces(b, object);
    else
        initialize(b, object, next_is(p, TOKEN_RIGHT_BRACE) ? expr_int(p, 0, here(p)) : parse_assignment(p));
    while (take_if(p, TOKEN_COMMA) && !next_is(p, TOKEN_RIGHT_BRACE)) {
        diag_constraint(p->diags, WARN_UNNAMED, here(p), "excess elements in the initializer of '%s'",
                        describe(p, object.type));
        skip_element(p);
    }
}

static void parse_braces(Builder *b, Subobject object) {
    open_brace(b->p);
    if (next_is(b->p, TOKEN_RIGHT_BRACE))
        uses_extension(b->p, EXTENSION_EMPTY_INITIALIZER, b->p->at[-1].loc);
    if (!has_parts(object.type)) {
        parse_braced_scalar(b, object);
    } else {
        clear(b, object);
        parse_elements(b, object);
    }
    close_brace(b->p);
}

static Initializer *finish(Builder *b, Type **type) {
    Type *whole = *type;
    if (type_is(whole, IS_INCOMPLETE))
        whole = *type = type_array_of(b->p->types, whole->base, b->length);
    b->result->size = MAX(whole->size, b->stores_end);
    const Type *last =
        whole->kind == TYPE_STRUCT && b->length ? whole->tag->members[whole->tag->member_count - 1].type : NULL;
    if (last && last->kind == TYPE_ARRAY)
        b->result->size = MAX(b->result->size, whole->size + b->length * last->base->size);
    return b->result;
}

Initializer *parse_initializer(Parser *p, Type **type, bool is_static) {
    Builder builder = {.p = p, .result = ARENA_NEW(&p->trees, Initializer), .is_static = is_static};
    Subobject whole = {*type, 0, NULL};
    if (next_is(p, TOKEN_LEFT_BRACE)) {
        parse_braces(&builder, whole);
        return finish(&builder, type);
    }
    Expr *value = parse_assignment(p);
    if (whole.type->kind != TYPE_ARRAY || is_string_for(value, whole.type)) {
        initialize(&builder, whole, value);
    } else if (is_static && contents_of(value) &&
               types_compatible(p->types, type_unqualified(p->types, whole.type),
                                type_unqualified(p->types, value->type))) {
        builder.length = value->type->length;
        splice(&builder, (Subobject){value->type, 0, NULL}, value->initializer);
    } else {
        parse_fail(p, value->loc, "an array must be initialized with a list in braces, or with a string");
    }
    return finish(&builder, type);
}

Initializer *initializer_of_value(Parser *p, Type *type, Expr *value, bool is_static) {
    Builder builder = {.p = p, .result = ARENA_NEW(&p->trees, Initializer), .is_static = is_static};
    store_value(&builder, (Subobject){type, 0, NULL}, value);
    return finish(&builder, &type);
}
