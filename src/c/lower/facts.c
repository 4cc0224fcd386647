// What the optimizer is told about the unit's symbols, and how it reads constant data.
#include <ctype.h>
#include <stdlib.h>

#include "c/lower/lowerer.h"
#include "x64/select.h"

// ---- While the unit is lowered. What has no linkage may be gone by the end, so it is noted at once.

static SymbolNote *note_of(Lowerer *l, SymbolId symbol) {
    while (l->notes.count <= symbol.index)
        VEC_PUSH(&l->unit->arena, &l->notes, (SymbolNote){0});
    return &l->notes.items[symbol.index];
}

// Something that no tree shows may name it.
static bool is_pinned(const Entity *entity) {
    for (const Attribute *attribute = entity->attributes; attribute; attribute = attribute->next) {
        switch (attribute->kind) {
        case ATTRIBUTE_USED:
        case ATTRIBUTE_RETAIN:
        case ATTRIBUTE_CONSTRUCTOR:
        case ATTRIBUTE_DESTRUCTOR:
        case ATTRIBUTE_SYMVER: return true;
        case ATTRIBUTE_SECTION:
            if (entity->kind != ENTITY_FUNCTION)
                return true;
        default: break;
        }
    }
    return false;
}

void note_data(Lowerer *l, SymbolId symbol, const Entity *variable) {
    SymbolNote *note = note_of(l, symbol);
    unsigned qualifiers = variable ? type_element(variable->type)->qualifiers : QUALIFIER_CONST;
    note->is_defined = true;
    note->is_literal = !variable || !variable->name.id;
    note->is_constant = (qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)) == QUALIFIER_CONST;
    note->is_pinned |= variable && (is_pinned(variable) || variable->is_thread_local);
    note->first_pointer = l->pointers.count;
}

void note_pointer(Lowerer *l, SymbolId holder, DataPointer pointer) {
    note_of(l, pointer.target)->is_pinned = true;
    note_of(l, holder)->pointer_count++;
    VEC_PUSH(&l->unit->arena, &l->pointers, pointer);
}

void lower_note_assembly(Lowerer *l, Str text) {
    if (l->optimizes)
        VEC_PUSH(&l->unit->arena, &l->assembly_texts, text);
}

static Inlining inlining_of(const Lowerer *l, const Entity *function) {
    if (entity_has(function, ATTRIBUTE_NOINLINE) || entity_has(function, ATTRIBUTE_NOIPA))
        return INLINE_NEVER;
    if (entity_has(function, ATTRIBUTE_ALWAYS_INLINE))
        return INLINE_ALWAYS;
    return l->options->no_inlining ? INLINE_NEVER : function->is_inline ? INLINE_WANTED : INLINE_USUAL;
}

static SymbolTraits function_traits(const Lowerer *l, const Entity *function) {
    return (SymbolTraits){.is_final = !entity_has(function, ATTRIBUTE_NOIPA),
                          .inlining = inlining_of(l, function),
                          .flattens = entity_has(function, ATTRIBUTE_FLATTEN) && !l->options->no_inlining,
                          .is_artificial = entity_has(function, ATTRIBUTE_ARTIFICIAL),
                          .is_cold = entity_has(function, ATTRIBUTE_COLD),
                          .is_hot = entity_has(function, ATTRIBUTE_HOT)};
}

void note_function(Lowerer *l, SymbolId symbol, Entity *function) {
    bool is_copy = symbol.index != function->symbol.index;
    SymbolTraits traits = function_traits(l, function);
    if (is_copy && traits.inlining != INLINE_ALWAYS && !l->body->forwards_arguments)
        traits.stand_in = ir_symbol(symbol_of(l, function), binds_locally(l, function));
    SymbolNote *note = note_of(l, symbol);
    note->is_defined = true;
    note->is_pinned |= !is_copy && is_pinned(function);
    note->is_inline = function->is_inline;
    note->traits = traits;
}

// ---- At the end

// Whether no other definition can take the place of this unit's.
static bool is_final(const Lowerer *l, const Entity *entity) {
    if (entity_has(entity, ATTRIBUTE_WEAK) || alias_target(entity))
        return false;
    return binds_locally(l, entity) || visibility_of(l, entity) == STV_PROTECTED || l->options->no_interposition ||
           (entity->kind == ENTITY_FUNCTION && entity->is_inline);
}

static Routine routine_of(const Lowerer *l, const Entity *function, Str name) {
    static const char names[ROUTINE_COUNT][8] = {[ROUTINE_MEMCPY] = "memcpy",
                                                 [ROUTINE_MEMMOVE] = "memmove",
                                                 [ROUTINE_MEMSET] = "memset",
                                                 [ROUTINE_MEMCMP] = "memcmp",
                                                 [ROUTINE_STRLEN] = "strlen"};
    for (Routine routine = ROUTINE_NONE + 1; routine < ROUTINE_COUNT; routine++)
        if (str_equal(name, str_from(names[routine])))
            return !function->loc.offset || options_allow_builtin(l->options, name) ? routine : ROUTINE_NONE;
    return ROUTINE_NONE;
}

static void share_memory(Lowerer *l, SymbolId symbol) {
    if (symbol.index)
        note_of(l, symbol)->is_pinned = note_of(l, symbol)->is_shared = true;
}

// Several entities may have one symbol, so each can only take promises away.
static void note_linked(Lowerer *l, const Entity *entity) {
    const Attribute *target = alias_target(entity);
    if (target) {
        share_memory(l, entity->symbol);
        share_memory(l, object_find_symbol(l->object, target->text));
    }
    SymbolNote *note = note_of(l, entity->symbol);
    const ObjSymbol *symbol = object_symbol(l->object, entity->symbol);
    note->is_pinned |= entity->linkage == LINKAGE_EXTERNAL || is_pinned(entity);
    note->may_be_replaced |= !is_final(l, entity) || symbol->place == SYMBOL_COMMON;
    note->may_be_absent |= entity_has(entity, ATTRIBUTE_WEAK) || entity_has(entity, ATTRIBUTE_WEAKREF);
    note->is_far |= !binds_locally(l, entity);
    if (entity->kind != ENTITY_FUNCTION)
        return;
    if (note->is_defined && entity->is_defined)
        note->traits = function_traits(l, entity);
    note->routine = note->is_defined || target ? ROUTINE_NONE : routine_of(l, entity, symbol->name);
    note->is_no_routine |= !note->routine;
}

// An inline function is often named like the instruction that it holds, and may only work when inlined.
static void pin_names_in(Lowerer *l, Str text) {
    for (size_t start = 0, end; start < text.length; start = end + 1) {
        for (end = start; end < text.length && (isalnum((unsigned char)text.data[end]) || text.data[end] == '_');)
            end++;
        SymbolId symbol =
            end > start ? object_find_symbol(l->object, (Str){text.data + start, end - start}) : (SymbolId){0};
        if (symbol.index && !note_of(l, symbol)->is_inline)
            note_of(l, symbol)->is_pinned = true;
    }
}

static int compare_pointers(const void *a, const void *b) {
    uint64_t left = ((const DataPointer *)a)->offset, right = ((const DataPointer *)b)->offset;
    return (left > right) - (left < right);
}

// The first that ends after `offset`; or NULL.
static const DataPointer *find_pointer(const Lowerer *l, const SymbolNote *note, uint64_t offset) {
    uint32_t low = note->first_pointer, high = low + note->pointer_count, end = high;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (l->pointers.items[middle].offset + l->pointers.items[middle].size > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low < end ? &l->pointers.items[low] : NULL;
}

static Ref read_constant(const void *context, Graph *graph, SymbolId id, int64_t offset, IrType type) {
    const Lowerer *l = context;
    const SymbolNote *note = &l->notes.items[id.index];
    const ObjSymbol *symbol = object_symbol(l->object, id);
    uint64_t size = ir_type_size(type), start = (uint64_t)offset, bits = 0;
    if (id.index >= l->notes.count || !l->facts[id.index].is_constant || start > l->facts[id.index].size ||
        size > l->facts[id.index].size - start || size > sizeof bits)
        return NO_REF;
    const DataPointer *pointer = find_pointer(l, note, start);
    if (pointer && pointer->offset < start + size)
        return pointer->is_plain && pointer->offset == start && type == IR_I64
                   ? ir_symbol(pointer->target, !l->notes.items[pointer->target.index].is_far)
                   : NO_REF;
    if (object_section_type(l->object, symbol->section) != SHT_NOBITS)
        memcpy(&bits, object_bytes(l->object, symbol->section, symbol->value + start), size);
    bits = type == IR_I8 ? (uint64_t)(int8_t)bits : type == IR_I16 ? (uint64_t)(int16_t)bits : bits;
    return graph_constant(graph, ir_type_is_narrow(type) ? IR_I32 : type, bits);
}

static SymbolFacts facts_of(const SymbolNote *note, const ObjSymbol *symbol) {
    bool is_known = note->is_defined && !note->may_be_replaced;
    bool is_data =
        is_known && symbol->place == SYMBOL_IN_SECTION && symbol->type != STT_FUNC && symbol->type != STT_TLS;
    return (SymbolFacts){.is_distinct = is_known && !note->is_shared && !note->is_literal,
                         .is_present = !note->may_be_absent,
                         .is_constant = is_data && note->is_constant,
                         .routine = note->is_no_routine ? ROUTINE_NONE : note->routine,
                         .size = is_data ? symbol->size : 0};
}

// A loop in the program's own memset must not call it.
static bool is_from_library(const Lowerer *l, Str name) {
    SymbolId symbol = object_find_symbol(l->object, name);
    return options_allow_builtin(l->options, name) &&
           !(symbol.index && (l->notes.items[symbol.index].is_defined || l->notes.items[symbol.index].is_shared));
}

UnitFacts lower_facts(Lowerer *l) {
    Arena *arena = &l->unit->arena;
    VEC_EACH(entity, &l->named)
        note_linked(l, *entity);
    VEC_EACH(text, &l->assembly_texts)
        pin_names_in(l, *text);
    note_of(l, (SymbolId){object_symbol_count(l->object) - 1});
    uint32_t count = l->notes.count;
    l->facts = ARENA_ARRAY(arena, SymbolFacts, count);
    SymbolTraits *traits = ARENA_ARRAY(arena, SymbolTraits, count);
    OptOptions options = l->options->optimizer;
    options.avoids_library |= !is_from_library(l, STR("memset")) || !is_from_library(l, STR("memcpy"));
    for (uint32_t i = 1; i < count; i++) {
        const SymbolNote *note = &l->notes.items[i];
        l->facts[i] = facts_of(note, object_symbol(l->object, (SymbolId){i}));
        traits[i] = note->traits;
        traits[i].is_internal = note->is_defined && !note->is_pinned;
        traits[i].is_final &= !note->may_be_replaced;
        options.has_flattening |= traits[i].flattens;
        if (note->pointer_count > 1)
            qsort(l->pointers.items + note->first_pointer, note->pointer_count, sizeof(DataPointer), compare_pointers);
    }
    return (UnitFacts){{options, l->facts, count, read_constant, l, x64_lanes_size}, l->facts, traits};
}
