// Tells the linker the type of each external name that is defined or used, so that it can compare them across files.
#include "obj/declarations.h"

#include "c/lower/lowerer.h"

void note_unprototyped(Lowerer *l, const Entity *function, Type *const *parameters, uint32_t count) {
    Types *types = &l->unit->types;
    Type *known = type_function_returning(types, function->type->base);
    known->parameters = arena_copy(types->arena, parameters, count * sizeof *parameters);
    known->parameter_count = count;
    known->has_prototype = true;
    *name_map_slot(types->arena, &l->unprototyped, function->name) = known;
}

void note_unprototyped_call(Lowerer *l, const Expr *call) {
    const Entity *function = call->left->entity;
    if (function->linkage != LINKAGE_EXTERNAL || !function->name.id || name_map_get(&l->unprototyped, function->name))
        return;
    Arena scratch = l->scratch;
    Type **arguments = ARENA_ARRAY_UNSET(&scratch, Type *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++)
        arguments[i] = type_promoted_argument(&l->unit->types, call->arguments[i]->type);
    note_unprototyped(l, function, arguments, call->argument_count);
}

static ValueShape value_shape(const Type *type) {
    if (type->kind == TYPE_UNION && type->tag->is_transparent)
        type = type->tag->members[0].type;
    if (type_is(type, IS_POINTER)) {
        const Type *target = type->base;
        bool is_telling = type_is(target, IS_REAL) && target->size > 1;
        return (ValueShape){SHAPE_IS_POINTER, is_telling ? 2 * target->size + type_is(target, IS_FLOAT) : 0};
    }
    if (type_is(type, IS_RECORD)) {
        uint32_t count = type->tag->member_count;
        bool is_open = count && !type->tag->members[count - 1].type->size;
        return (ValueShape){SHAPE_IS_RECORD, is_open ? 0 : type->size};
    }
    ValueKind kind = type_is(type, IS_INTEGER) ? SHAPE_IS_INTEGER
                     : type_is(type, IS_FLOAT) ? SHAPE_IS_FLOAT
                     : type->kind == TYPE_VOID ? SHAPE_IS_VOID
                                               : SHAPE_IS_OTHER;
    return (ValueShape){kind, type_is(type, IS_INCOMPLETE) ? 0 : type->size};
}

// Gives the type to show.
static const Type *describe_function(Lowerer *l, const Entity *function, Declaration *declaration) {
    const Type *type = function->type, *known = name_map_get(&l->unprototyped, function->name);
    declaration->flags |= DECLARES_FUNCTION | (type->is_variadic ? DECLARES_VARIADIC : 0);
    if (!type->has_prototype) {
        declaration->flags |= DECLARES_NO_PROTOTYPE | (known ? 0 : DECLARES_NO_PARAMETERS);
        type = known ? known : type;
    }
    declaration->value = value_shape(type->base);
    declaration->count = type->parameter_count;
    for (uint32_t i = 0; i < MIN(type->parameter_count, MOST_DESCRIBED_PARAMETERS); i++)
        declaration->parameters[i] = value_shape(type->parameters[i]);
    return type;
}

static const Type *describe_variable(const Entity *variable, Declaration *declaration) {
    const Type *type = variable->type, *element = type_element(type);
    declaration->flags |= type == element ? 0 : DECLARES_ARRAY;
    declaration->value = value_shape(element);
    declaration->count = element->size ? type->size / element->size : 0;
    return type;
}

void lower_declarations(Lowerer *l) {
    Unit *unit = l->unit;
    Bytes records = {0};
    SourceCursor cursor = {.map = unit->diags->sources};
    VEC_EACH(each, &l->named) {
        const Entity *entity = *each;
        const ObjSymbol *symbol = object_symbol(l->object, entity->symbol);
        bool is_definition = symbol->place != SYMBOL_UNDEFINED;
        // What a system header declares is in a library that some other compiler built. An alias may be meant to
        // differ.
        if (entity->linkage != LINKAGE_EXTERNAL || !entity->loc.offset || symbol->place == SYMBOL_ALIAS ||
            (!is_definition && source_in_system_header(cursor.map, entity->loc)))
            continue;
        Arena scratch = l->scratch;
        SourcePoint point = source_seek(&cursor, entity->loc);
        Declaration declaration;
        declaration.name = symbol->name;
        declaration.file = str_from(basename(point.path)); // so the object is the same wherever it is built
        declaration.line = point.line;
        declaration.flags = is_definition ? DECLARES_DEFINITION : 0;
        const Type *type = entity->kind == ENTITY_FUNCTION ? describe_function(l, entity, &declaration)
                                                           : describe_variable(entity, &declaration);
        declaration.type_text = str_from(type_text(&scratch, unit->names, type));
        declaration_append(&unit->arena, &records, &declaration);
    }
    if (records.count)
        declarations_add_section(l->object, &unit->arena, bytes_text(&records));
}
