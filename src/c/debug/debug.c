// The unit, and its variables with static storage.
#include "c/debug/describer.h"

static unsigned language_of(const COptions *options) {
    CStandard standard = options->dialect.standard;
    return standard < C99 ? DW_LANG_C89 : standard == C99 || options->dwarf_version < 5 ? DW_LANG_C99 : DW_LANG_C11;
}

Describer *describer_new(Unit *unit, Object *object, Codegen *codegen, DwarfSources *sources) {
    Pool *pool = unit->arena.pool;
    Describer *d = ARENA_NEW(&unit->arena, Describer);
    *d = (Describer){.unit = unit, .object = object, .codegen = codegen, .sources = sources, .arena = arena_new(pool)};
    d->scratch = arena_new(pool);
    d->dwarf = dwarf_begin_unit(pool, object,
                                &(DwarfUnit){.producer = "Lathe C",
                                             .path = sources->paths.items[0],
                                             .folder = sources->folder,
                                             .version = sources->version,
                                             .language = language_of(unit->options)});
    return d;
}

void put_name(Describer *d, Name name) {
    if (name.id)
        dwarf_string(d->dwarf, DW_AT_name, name_text(d->unit->names, name));
}

void put_declaration_place(Describer *d, SrcLoc loc) {
    if (!loc.offset)
        return;
    LineRow place = dwarf_locate(d->sources, loc);
    dwarf_unsigned(d->dwarf, DW_AT_decl_file, place.file);
    dwarf_unsigned(d->dwarf, DW_AT_decl_line, place.line);
}

void put_linkage(Describer *d, const Entity *entity) {
    dwarf_flag(d->dwarf, DW_AT_external, entity->linkage == LINKAGE_EXTERNAL);
    const Attribute *renamed = attribute_find(entity->attributes, ATTRIBUTE_ASM_NAME);
    if (renamed)
        dwarf_string(d->dwarf, DW_AT_linkage_name, renamed->text);
}

void describe_static_variable(Describer *d, const Entity *variable) {
    dwarf_begin_entry(d->dwarf, DW_TAG_variable);
    put_name(d, variable->name);
    put_declaration_place(d, variable->loc);
    put_type(d, variable->type);
    put_linkage(d, variable);
    if (variable->symbol.index && object_symbol(d->object, variable->symbol)->place != SYMBOL_UNDEFINED)
        dwarf_symbol_location(d->dwarf, variable->symbol, variable->is_thread_local);
    else
        dwarf_flag(d->dwarf, DW_AT_declaration, true);
    dwarf_end_entry(d->dwarf);
}

void debug_describe_global(Describer *d, const Entity *variable) {
    if (d->unit->describes_types)
        describe_static_variable(d, variable);
}

static bool has_used_enumerator(const Tag *tag) {
    for (uint32_t i = 0; i < tag->member_count; i++)
        if (tag->enumerators[i]->mentioned_in)
            return true;
    return false;
}

void debug_finish(Describer *d) {
    VEC_EACH(type, &d->unit->cast_types)
        if (!type_is(*type, IS_VARIABLY_MODIFIED))
            want_type(d, *type);
    VEC_EACH(tag, &d->unit->enumerations)
        if (has_used_enumerator(*tag))
            want_type(d, (*tag)->type);
    while (d->fixed_types.unwritten.count || d->variable_types.unwritten.count) {
        write_types(d, &d->fixed_types);
        write_types(d, &d->variable_types);
    }
    declare_callees(d);
    dwarf_end_unit(d->dwarf);
}
