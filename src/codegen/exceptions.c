#include "codegen/exceptions.h"

#include "base/leb128.h"
#include "x64/aggregate.h"

enum { OMITTED = 0xff, FOUR_BYTES = 0x03, FIELD_SIZE = 4, SITE_SIZE = 3 * FIELD_SIZE + 1 };

static SymbolId reserve_named(Object *object, SectionId section, uint64_t size, uint64_t alignment) {
    SymbolId id = object_private_symbol(object, STR(""));
    uint64_t offset = object_reserve(object, section, size, alignment);
    ObjSymbol *symbol = object_symbol(object, id);
    symbol->place = SYMBOL_IN_SECTION;
    symbol->section = section;
    symbol->value = offset;
    return id;
}

// A site is a start, a length, a pad and no action. The routine looks for the last byte of the call.
SymbolId write_exception_table(Object *object, SymbolId function, const LandingSite *sites, uint32_t count) {
    char head[16] = {(char)OMITTED, (char)OMITTED, FOUR_BYTES}; // no base for the pads, and no types
    size_t head_size = (size_t)(put_uleb128(head + 3, (uint64_t)count * SITE_SIZE) - head);
    SectionId section = object_section(object, STR(".gcc_except_table"), SHT_PROGBITS, SHF_ALLOC);
    SymbolId table = reserve_named(object, section, head_size + (uint64_t)count * SITE_SIZE, 1);
    uint64_t at = object_symbol(object, table)->value;
    memcpy(object_bytes(object, section, at), head, head_size);
    at += head_size;
    for (const LandingSite *site = sites; site < sites + count; site++, at += SITE_SIZE) {
        object_store_difference(object, section, at, FIELD_SIZE, site->return_address, function, -1);
        *object_bytes(object, section, at + FIELD_SIZE) = 1;
        object_store_difference(object, section, at + 2 * FIELD_SIZE, FIELD_SIZE, site->pad, function, 0);
    }
    return table;
}

SymbolId write_personality_pointer(Object *object) {
    SectionId section = object_section(object, STR(".data.rel.ro"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    SymbolId pointer = reserve_named(object, section, sizeof(uint64_t), sizeof(uint64_t));
    SymbolId routine = object_named_symbol(object, STR("__gcc_personality_v0"));
    object_relocate(object, section, object_symbol(object, pointer)->value, ABI_POINTER_RELOCATION, routine, 0);
    return pointer;
}
