// Types whose size is only known at run time: variable-length arrays, and GNU C's structures that hold them.
// Hidden variables keep the sizes and offsets.
#include "c/library.h"
#include "c/parse/builtins.h"
#include "c/parse/declaration.h"

Entity *new_size_variable(Parser *p, Expr *value, SrcLoc loc, Expr **sizes) {
    Type *type = basic(p, TYPE_ULONG);
    // It lasts as long as the type, which may be part of a prototype.
    Entity *variable = entity_new(&p->unit->arena, ENTITY_LOCAL, (Name){0}, loc, type);
    variable->next_local = p->size_variables;
    p->size_variables = variable;
    if (value)
        *sizes = expr_after(p, *sizes, expr_assign(p, expr_entity(p, variable, type, loc), value, loc));
    return variable;
}

static Expr *value_of(Parser *p, Entity *variable) {
    return expr_entity(p, variable, variable->type, variable->loc);
}

static Expr *plus(Parser *p, Expr *left, Expr *right) {
    return expr_binary(p, OP_ADD, left, right, left->loc);
}

static Expr *aligned(Parser *p, Expr *offset, uint64_t alignment) {
    SrcLoc loc = offset->loc;
    return expr_binary(p, OP_AND, plus(p, offset, expr_size(p, alignment - 1, loc)), expr_size(p, -alignment, loc),
                       loc);
}

static Expr *end_of(Parser *p, const Member *member) {
    Expr *size = member->is_bit_field ? expr_size(p, bit_field_size(member), member->loc)
                                      : expr_size_of(p, member->type, member->loc);
    Expr *end = plus(p, size, expr_size(p, member->offset, member->loc));
    return member->offset_variable ? plus(p, value_of(p, member->offset_variable), end) : end;
}

// The members have been placed as if those of variable size were empty. After one, gcc packs bit-fields.
static Expr *move_members(Parser *p, Tag *tag, Expr **sizes) {
    for (Member *before = tag->members, *member = before + 1; member < tag->members + tag->member_count;
         before = member++) {
        if (!before->offset_variable && !type_has_variable_size(before->type))
            continue;
        uint64_t position = 0;
        if (before->bit_width && member->bit_width) {
            member->offset_variable = before->offset_variable;
            position = 8 * before->offset + before->bit_offset + before->bit_width;
        } else {
            Expr *start = aligned(p, end_of(p, before), member->bit_width ? 1 : member->alignment);
            member->offset_variable = new_size_variable(p, start, member->loc, sizes);
        }
        member->offset = position / 8;
        member->bit_offset = position % 8;
    }
    return end_of(p, &tag->members[tag->member_count - 1]);
}

static Expr *largest_member(Parser *p, const Tag *tag, Expr **sizes) {
    Expr *largest = expr_size(p, 0, tag->loc);
    for (const Member *member = tag->members; member < tag->members + tag->member_count; member++) {
        Expr *size = expr_share(p, end_of(p, member), sizes);
        largest = expr_share(
            p, expr_choice(p, expr_binary(p, OP_GREATER, size, largest, tag->loc), size, largest, tag->loc), sizes);
    }
    return largest;
}

void lay_out_at_run_time(Parser *p, Tag *tag, Expr **sizes) {
    bool has_variable_size = false;
    for (uint32_t i = 0; i < tag->member_count; i++)
        has_variable_size |= type_has_variable_size(tag->members[i].type);
    if (!has_variable_size)
        return;
    Type *type = tag->type;
    Expr *end = tag->kind == TAG_UNION ? largest_member(p, tag, sizes) : move_members(p, tag, sizes);
    type->size_variable = new_size_variable(p, aligned(p, end, type->alignment), tag->loc, sizes);
    type->size = 0;
    type_complete(type);
}

// ---- Uses

static Expr *bytes_of(Parser *p, Expr *object) {
    return expr_wrap(p, EXPR_ADDRESS, type_pointer_to(p->types, basic(p, TYPE_CHAR)), object->loc, object);
}

static Expr *object_at(Parser *p, Expr *address, Type *type) {
    return expr_dereference(p, expr_convert(p, address, type_pointer_to(p->types, type)), address->loc);
}

Expr *expr_shifted_for(Parser *p, Expr *record, const Member *member) {
    return object_at(p, plus(p, bytes_of(p, record), value_of(p, member->offset_variable)), record->type);
}

static Expr *copy_to(Parser *p, Expr *address, Expr *value) {
    Expr *arguments[] = {address, bytes_of(p, value), expr_size_of(p, value->type, value->loc)};
    return expr_runtime_call(p, "memmove", library_function_type(p->types, STR("memmove")), value->loc, arguments);
}

Expr *expr_assign_variable_size(Parser *p, Expr *target, Expr *value) {
    return object_at(p, copy_to(p, bytes_of(p, target), value), target->type->plain);
}

Expr *expr_address_of_copy(Parser *p, Expr *value) {
    Expr *setup = NULL, *source = expr_share(p, bytes_of(p, value), &setup);
    Expr *room = expr_alloca(p, expr_size_of(p, value->type, value->loc), value->type->alignment, value->loc);
    return expr_after(p, setup, copy_to(p, room, object_at(p, source, value->type)));
}

Expr *expr_clear_variable_size(Parser *p, Expr *object) {
    Expr *arguments[] = {bytes_of(p, object), expr_int(p, 0, object->loc), expr_size_of(p, object->type, object->loc)};
    return expr_runtime_call(p, "memset", library_function_type(p->types, STR("memset")), object->loc, arguments);
}
