// GNU ld must link what the object builder writes, with more sections than the ELF header can count.
#include "codegen/harness.h"

enum { SECTION_COUNT = 70000 };

static SymbolId place(Object *object, SymbolId id, SectionId section, uint64_t offset) {
    ObjSymbol *symbol = object_symbol(object, id);
    symbol->place = SYMBOL_IN_SECTION;
    symbol->section = section;
    symbol->value = offset;
    return id;
}

static uint64_t define(Object *object, const char *name, SectionId section, uint64_t size, uint64_t alignment) {
    uint64_t offset = object_reserve(object, section, size, alignment);
    place(object, object_named_symbol(object, str_from(name)), section, offset);
    return offset;
}

static SymbolId alias(Object *object, SymbolId id, SymbolId target) {
    object_symbol(object, id)->place = SYMBOL_ALIAS;
    object_symbol(object, id)->target = target;
    return id;
}

static void add_many_sections(Workshop *shop) {
    Object *object = shop->object;
    for (int i = 0; i < SECTION_COUNT; i++) {
        Str name = str_from(arena_format(&shop->arena, ".rodata.%d", i));
        SectionId section = object_section(object, name, SHT_PROGBITS, SHF_ALLOC);
        memcpy(object_bytes(object, section, object_reserve(object, section, sizeof i, sizeof i)), &i, sizeof i);
        place(object, object_named_symbol(object, i ? STR("last") : STR("first")), section, 0);
    }
    alias(object, object_named_symbol(object, STR("last_alias")), object_named_symbol(object, STR("last")));
}

static void build(void *context) {
    Workshop *shop = context;
    Object *object = shop->object;
    add_many_sections(shop);
    SectionId data = object_section(object, STR(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE);
    SymbolId start = object_section_symbol(object, data);

    uint64_t pointer = define(object, "text_pointer", data, 8, 8);
    uint64_t lent = object_lend(object, data, (Str){"lent", 5}, 1);
    SymbolId label = place(object, object_private_symbol(object, STR("")), data, lent);
    object_relocate(object, data, pointer, R_X86_64_64, label, 0);
    object_store_difference(object, data, define(object, "distance", data, 4, 4), 4, label, start, 1);

    SymbolId missing = object_named_symbol(object, STR("missing"));
    object_symbol(object, missing)->binding = STB_WEAK;
    object_relocate(object, data, define(object, "missing_pointer", data, 8, 8), R_X86_64_64,
                    alias(object, object_private_symbol(object, STR("weak_reference")), missing), 0);
    object_named_symbol(object, STR("never_used"));

    ObjSymbol *common = object_symbol(object, object_named_symbol(object, STR("common")));
    common->place = SYMBOL_COMMON;
    common->size = common->value = 64;
    define(object, "zeros", object_section(object, STR(".bss"), SHT_NOBITS, SHF_ALLOC | SHF_WRITE), 1 << 20, 256);
    save_object(shop, "object.o");
}

int main(void) {
    Workshop shop;
    open_workshop(&shop);
    work_in(&shop, build, &shop);
    close_workshop(&shop);
    run_shell("gcc -Wl,--fatal-warnings \"$HERE/inputs/object_main.c\" object.o -o object && ./object");
    run_shell("! grep -q -e never_used -e weak_reference object.o");
    return 0;
}
