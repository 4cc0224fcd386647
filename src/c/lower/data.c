// Objects with static storage: their bytes, and the relocations in them.
#include "c/lower/lowerer.h"

uint32_t variable_alignment(const Entity *variable) {
    const Type *type = variable->type;
    if (LIKELY(type->kind != TYPE_ARRAY && !variable->attributes))
        return type->alignment;
    // Entries that a program gathers in a section of its own must lie with no gaps.
    bool is_free = !requested_alignment(variable->attributes) && !entity_has(variable, ATTRIBUTE_SECTION);
    bool is_large_array = type->kind == TYPE_ARRAY && type->size >= ABI_LARGE_ARRAY;
    return is_free && is_large_array ? MAX(type->alignment, ABI_LARGE_ARRAY) : entity_alignment(variable);
}

static uint64_t place_symbol(Lowerer *l, SymbolId id, SectionId section, uint64_t size, uint32_t alignment) {
    uint64_t offset = object_reserve(l->object, section, size, alignment);
    ObjSymbol *symbol = object_symbol(l->object, id);
    symbol->place = SYMBOL_IN_SECTION;
    symbol->section = section;
    symbol->value = offset;
    symbol->size = size;
    return offset;
}

static void put_bytes(Lowerer *l, SectionId section, uint64_t offset, Str bytes) {
    if (bytes.length)
        memcpy(object_bytes(l->object, section, offset), bytes.data, bytes.length);
}

SymbolId constant_symbol(Lowerer *l, Str bytes, uint64_t padding, uint32_t alignment) {
    SymbolId symbol = object_private_symbol(l->object, STR(""));
    SectionId section = section_for(l, NULL, IN_CONSTANTS);
    put_bytes(l, section, place_symbol(l, symbol, section, bytes.length + padding, alignment), bytes);
    if (UNLIKELY(l->optimizes))
        note_data(l, symbol, NULL);
    return symbol;
}

SymbolId string_symbol(Lowerer *l, StringLiteral *string) {
    if (!string->symbol.index)
        string->symbol = constant_symbol(l, string->bytes, string->type->base->size, string->type->alignment);
    return string->symbol;
}

// ---- Items

static SymbolId place_of(Lowerer *l, const Expr *place) {
    return place->kind == EXPR_GLOBAL   ? symbol_of(l, place->entity)
           : place->kind == EXPR_STRING ? string_symbol(l, place->string)
                                        : label_symbol(l, place->target);
}

static bool holds_address(const InitItem *item) {
    return item->value && item->value->kind != EXPR_CONSTANT && item->value->kind != EXPR_STRING;
}

static void put_item_bytes(Lowerer *l, SectionId section, uint64_t start, const InitItem *item) {
    if (!item->type->size)
        return;
    char *at = object_bytes(l->object, section, start + item->offset);
    if (item->value && expr_is_constant(item->value)) {
        constant_store(at, item->type, item->bit_field, item->value->bits);
        return;
    }
    memset(at, 0, item->type->size);
    if (item->value && item->value->kind == EXPR_STRING) {
        Str bytes = item->value->string->bytes;
        put_bytes(l, section, start + item->offset, (Str){bytes.data, MIN(bytes.length, item->type->size)});
    }
}

static void put_address(Lowerer *l, SymbolId holder, SectionId section, uint64_t start, const InitItem *item) {
    LinkConstant address;
    constant_evaluate(item->value, &address);
    SymbolId base = place_of(l, address.base);
    if (UNLIKELY(l->optimizes))
        note_pointer(l, holder,
                     (DataPointer){item->offset, base, (uint8_t)item->type->size, !address.minus && !address.bits});
    if (address.minus)
        object_store_difference(l->object, section, start + item->offset, (unsigned)item->type->size, base,
                                place_of(l, address.minus), (int64_t)address.bits);
    else
        object_relocate(l->object, section, start + item->offset, ABI_POINTER_RELOCATION, base, (int64_t)address.bits);
}

// A flag for each item that a later one overwrites, in whole or in part.
static bool *find_overwritten(Arena *scratch, const Initializer *initializer) {
    bool *overwritten = ARENA_ARRAY(scratch, bool, initializer->items.count);
    bool *is_written = ARENA_ARRAY(scratch, bool, initializer->size + sizeof(Uint128));
    for (uint32_t i = initializer->items.count; i--;) {
        const InitItem *item = &initializer->items.items[i];
        uint64_t size = item->bit_field ? bit_field_size(item->bit_field) : item->type->size;
        overwritten[i] = memchr(is_written + item->offset, true, size);
        memset(is_written + item->offset, true, size);
    }
    return overwritten;
}

static void put_initializer(Lowerer *l, SymbolId holder, SectionId section, uint64_t start,
                            const Initializer *initializer) {
    Arena scratch = l->scratch;
    const bool *overwritten = initializer->has_overlaps ? find_overwritten(&scratch, initializer) : NULL;
    put_bytes(l, section, start, bytes_text(&initializer->image));
    for (uint32_t i = 0; i < initializer->items.count; i++) {
        const InitItem *item = &initializer->items.items[i];
        put_item_bytes(l, section, start, item);
        if (holds_address(item) && !(overwritten && overwritten[i]))
            put_address(l, holder, section, start, item);
    }
}

// ---- Variables

static bool is_all_zeros(const Initializer *initializer) {
    if (!initializer)
        return true;
    const Bytes *image = &initializer->image;
    for (uint32_t i = 0; i < image->count; i++)
        if (image->items[i])
            return false;
    return !initializer->items.count;
}

static UsualSection usual_section(const Lowerer *l, const Entity *variable, const Initializer *initializer,
                                  bool is_zero) {
    if (variable->is_thread_local)
        return is_zero ? IN_THREAD_ZEROS : IN_THREAD_DATA;
    if ((type_element(variable->type)->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)) != QUALIFIER_CONST)
        return is_zero ? IN_ZEROS : IN_DATA;
    if (initializer && l->options->code_model != CODE_FIXED)
        VEC_EACH(item, &initializer->items)
            if (holds_address(item))
                return IN_RELOCATED_CONSTANTS;
    return IN_CONSTANTS;
}

static bool is_common(const Lowerer *l, const Entity *variable) {
    if (variable->is_defined || variable->linkage != LINKAGE_EXTERNAL || variable->is_thread_local ||
        entity_has(variable, ATTRIBUTE_SECTION) || entity_has(variable, ATTRIBUTE_WEAK) ||
        entity_has(variable, ATTRIBUTE_NOCOMMON))
        return false;
    return l->options->common || entity_has(variable, ATTRIBUTE_COMMON);
}

void lower_data(Lowerer *l, Entity *variable, const Initializer *initializer) {
    SymbolId id = symbol_of(l, variable);
    ObjSymbol *symbol = object_symbol(l->object, id);
    uint64_t size = initializer ? initializer->size : variable->type->size;
    if (UNLIKELY(symbol->place != SYMBOL_UNDEFINED || symbol->type == STT_FUNC))
        report_symbol_clash(l, variable, id);
    symbol->type = variable->is_thread_local ? STT_TLS : STT_OBJECT;
    if (is_common(l, variable)) {
        symbol->place = SYMBOL_COMMON;
        symbol->value = variable_alignment(variable);
        symbol->size = size;
        return;
    }
    bool is_zero = is_all_zeros(initializer);
    if (!is_zero && size > INT32_MAX)
        diag_fatal(l->unit->diags, variable->loc,
                   "'%.*s' has %lu bytes, but an initialized object may have at most 2 GB",
                   STR_ARGS(entity_name(l->unit, variable)), size);
    SectionId section = section_for(l, variable, usual_section(l, variable, initializer, is_zero));
    if (!is_zero && object_section_type(l->object, section) == SHT_NOBITS)
        diag_fatal(l->unit->diags, variable->loc, "'%.*s' has a value, but its section holds only zeros",
                   STR_ARGS(entity_name(l->unit, variable)));
    uint64_t start = place_symbol(l, id, section, size, variable_alignment(variable));
    if (UNLIKELY(l->optimizes))
        note_data(l, id, variable);
    if (!is_zero)
        put_initializer(l, id, section, start, initializer);
}
