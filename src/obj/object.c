#include "obj/object_parts.h"

Object *object_new(Pool *pool) {
    Object *object = pool_alloc(pool, sizeof *object);
    object->arena = arena_new(pool);
    VEC_PUSH(&object->arena, &object->sections, (ObjSection){0});
    VEC_PUSH(&object->arena, &object->symbols, (ObjSymbol){0});
    return object;
}

// ---- Sections

static ObjSection *section_of(const Object *object, SectionId section) {
    assert(section.index && section.index < object->sections.count);
    return &object->sections.items[section.index];
}

SectionId object_distinct_section(Object *object, Str name, uint32_t type, uint64_t flags) {
    name.data = arena_string(&object->arena, name);
    VEC_PUSH(&object->arena, &object->sections,
             (ObjSection){.name = name, .type = type, .flags = flags, .alignment = 1});
    return (SectionId){object->sections.count - 1};
}

SectionId object_find_section(const Object *object, Str name) {
    return (SectionId){map_get(&object->section_ids, name)};
}

SectionId object_section(Object *object, Str name, uint32_t type, uint64_t flags) {
    SectionId section = object_find_section(object, name);
    if (!section.index) {
        section = object_distinct_section(object, name, type, flags);
        *map_slot(&object->arena, &object->section_ids, object_section_name(object, section)) = section.index;
    }
    return section;
}

Str object_section_name(const Object *object, SectionId section) {
    return section_of(object, section)->name;
}

uint64_t object_section_size(const Object *object, SectionId section) {
    return section_of(object, section)->size;
}

void object_set_entry_size(Object *object, SectionId section, uint64_t size) {
    section_of(object, section)->entry_size = size;
}

void object_link_section(Object *object, SectionId section, SectionId linked) {
    section_of(object, section)->linked = linked;
}

SectionId object_group(Object *object, SymbolId signature, bool is_comdat) {
    SectionId group = object_distinct_section(object, STR(".group"), SHT_GROUP, 0);
    Elf64_Word flags = is_comdat ? GRP_COMDAT : 0;
    memcpy(object_bytes(object, group, object_reserve(object, group, sizeof flags, sizeof flags)), &flags,
           sizeof flags);
    section_of(object, group)->signature = signature;
    section_of(object, group)->entry_size = sizeof flags;
    return group;
}

void object_join_group(Object *object, SectionId section, SectionId group) {
    assert(group.index < section.index);
    section_of(object, section)->group = group;
    section_of(object, section)->flags |= SHF_GROUP;
}

void object_leave_stack_unstated(Object *object) {
    object->stack_is_unstated = true;
}

uint32_t object_section_type(const Object *object, SectionId section) {
    return section_of(object, section)->type;
}

uint64_t object_section_flags(const Object *object, SectionId section) {
    return section_of(object, section)->flags;
}

void object_add_section_flags(Object *object, SectionId section, uint64_t flags) {
    section_of(object, section)->flags |= flags;
}

static uint64_t extend(ObjSection *section, uint64_t size, uint64_t alignment) {
    section->alignment = MAX(section->alignment, alignment);
    uint64_t offset = align_up(section->size, MAX(alignment, 1));
    section->size = offset + size;
    return offset;
}

static void copy_lent_bytes(const ObjSection *section, char *contents) {
    VEC_EACH(lent, &section->lent)
        memcpy(contents + lent->offset, lent->bytes.data, lent->bytes.length);
}

void object_copy_contents(const ObjSection *section, char *zeroed) {
    if (section->owned.count)
        memcpy(zeroed, section->owned.items, section->owned.count);
    copy_lent_bytes(section, zeroed);
}

uint64_t object_reserve(Object *object, SectionId id, uint64_t size, uint64_t alignment) {
    ObjSection *section = section_of(object, id);
    uint64_t offset = extend(section, size, alignment);
    uint64_t added = section->size - section->owned.count;
    if (section->type == SHT_NOBITS || !added)
        return offset;
    VEC_RESERVE(&object->arena, &section->owned, added);
    memset(section->owned.items + section->owned.count, 0, added);
    section->owned.count = (uint32_t)section->size;
    copy_lent_bytes(section, section->owned.items);
    section->lent.count = 0;
    return offset;
}

uint64_t object_lend(Object *object, SectionId id, Str bytes, uint64_t alignment) {
    ObjSection *section = section_of(object, id);
    uint64_t offset = extend(section, bytes.length, alignment);
    VEC_PUSH(&object->arena, &section->lent, (LentBytes){offset, bytes});
    return offset;
}

char *object_bytes(Object *object, SectionId id, uint64_t offset) {
    ObjSection *section = section_of(object, id);
    assert(offset <= section->owned.count);
    return offset ? section->owned.items + offset : section->owned.items;
}

void object_relocate(Object *object, SectionId section, uint64_t offset, uint32_t type, SymbolId symbol,
                     int64_t addend) {
    VEC_PUSH(&object->arena, &section_of(object, section)->relocations, (ObjRelocation){offset, addend, type, symbol});
}

void object_expect_relocations(Object *object, SectionId section, size_t count) {
    VEC_RESERVE(&object->arena, &section_of(object, section)->relocations, count);
}

void object_store_difference(Object *object, SectionId section, uint64_t offset, unsigned size, SymbolId plus,
                             SymbolId minus, int64_t addend) {
    assert(size <= sizeof(uint64_t));
    VEC_PUSH(&object->arena, &object->differences, (Difference){section, size, offset, plus, minus, addend});
}

// ---- Symbols

static SymbolId add_symbol(Object *object, Str name, uint8_t binding) {
    VEC_PUSH(&object->arena, &object->symbols, (ObjSymbol){.name = name, .binding = binding});
    return (SymbolId){object->symbols.count - 1};
}

SymbolId object_named_symbol(Object *object, Str name) {
    uint32_t *index = map_slot(&object->arena, &object->symbol_ids, name);
    if (!*index)
        *index = add_symbol(object, name, STB_GLOBAL).index;
    return (SymbolId){*index};
}

SymbolId object_find_symbol(const Object *object, Str name) {
    return (SymbolId){map_get(&object->symbol_ids, name)};
}

SymbolId object_private_symbol(Object *object, Str name) {
    return add_symbol(object, name, STB_LOCAL);
}

SymbolId object_section_symbol(Object *object, SectionId id) {
    ObjSection *section = section_of(object, id);
    if (!section->start.index) {
        section->start = object_private_symbol(object, STR(""));
        VEC_LAST(&object->symbols).place = SYMBOL_IN_SECTION;
        VEC_LAST(&object->symbols).section = id;
        VEC_LAST(&object->symbols).type = STT_SECTION;
    }
    return section->start;
}

uint32_t object_symbol_count(const Object *object) {
    return object->symbols.count;
}

ObjSymbol *object_symbol(Object *object, SymbolId symbol) {
    assert(symbol.index && symbol.index < object->symbols.count);
    return &object->symbols.items[symbol.index];
}
