// obj/object.h: a relocatable object while it is being built. It belongs to one thread.
#pragma once

#include <elf.h>

#include "base/source.h"
#include "base/vec.h"

typedef struct {
    uint32_t index; // 0: none
} SectionId;

typedef struct {
    uint32_t index; // 0: none
} SymbolId;

typedef enum {
    SYMBOL_UNDEFINED,
    SYMBOL_IN_SECTION, // at `value` in `section`
    SYMBOL_COMMON,     // `value` is its alignment
    SYMBOL_ALIAS,      // at the same place as `target`, which gives it a size too
    SYMBOL_ABSOLUTE,
} SymbolPlace;

typedef struct {
    Str name; // empty: a label that stays out of the symbol table, and is reached through its section
    uint64_t value, size;
    SectionId section;
    SymbolId target;
    uint8_t place;                     // a SymbolPlace
    uint8_t binding, type, visibility; // STB_, STT_ and STV_ values
    bool is_declared;                  // it is written even if it is undefined, and nothing refers to it
} ObjSymbol;

typedef struct Object Object;

Object *object_new(Pool *pool);

// Finds the section called `name`, or makes it with this SHT_ type and these SHF_ flags. Keeps a copy of the name.
SectionId object_section(Object *object, Str name, uint32_t type, uint64_t flags);
// Always makes one, which is not found by name.
SectionId object_distinct_section(Object *object, Str name, uint32_t type, uint64_t flags);
// None if there is none.
SectionId object_find_section(const Object *object, Str name);
Str object_section_name(const Object *object, SectionId section);
uint64_t object_section_size(const Object *object, SectionId section);
// Without this, that of a section with SHF_MERGE is its alignment.
void object_set_entry_size(Object *object, SectionId section, uint64_t size);
// For SHF_LINK_ORDER.
void object_link_section(Object *object, SectionId section, SectionId linked);
// A group is a section too, and must be made before its members.
SectionId object_group(Object *object, SymbolId signature, bool is_comdat);
void object_join_group(Object *object, SectionId section, SectionId group);
uint32_t object_section_type(const Object *object, SectionId section);
uint64_t object_section_flags(const Object *object, SectionId section);
void object_add_section_flags(Object *object, SectionId section, uint64_t flags);
// Adds `size` zero bytes at a multiple of `alignment`, and returns their offset. In SHT_NOBITS they take no memory.
uint64_t object_reserve(Object *object, SectionId section, uint64_t size, uint64_t alignment);
// Like object_reserve, but the bytes are the caller's: they are not copied, and may change until the object is written.
uint64_t object_lend(Object *object, SectionId section, Str bytes, uint64_t alignment);
// Of bytes that were reserved. Valid until the section grows.
char *object_bytes(Object *object, SectionId section, uint64_t offset);
// `type` is the machine's ELF relocation type.
void object_relocate(Object *object, SectionId section, uint64_t offset, uint32_t type, SymbolId symbol,
                     int64_t addend);
// Makes room for so many more at once.
void object_expect_relocations(Object *object, SectionId section, size_t count);
// Has the `size` bytes at `offset` hold `plus - minus + addend`, once both are defined in one section.
void object_store_difference(Object *object, SectionId section, uint64_t offset, unsigned size, SymbolId plus,
                             SymbolId minus, int64_t addend);

// The name must last as long as the object. The first finds or makes a symbol, which starts global and undefined.
// The second always makes one, which starts local and is not found by name.
SymbolId object_named_symbol(Object *object, Str name);
SymbolId object_private_symbol(Object *object, Str name);
// None if there is none.
SymbolId object_find_symbol(const Object *object, Str name);
// A label at the start of the section.
SymbolId object_section_symbol(Object *object, SectionId section);
// One more than the highest index.
uint32_t object_symbol_count(const Object *object);
// Valid until a symbol is added.
ObjSymbol *object_symbol(Object *object, SymbolId symbol);

// Keeps object_write_elf from adding .note.GNU-stack.
void object_leave_stack_unstated(Object *object);
// The ELF file, aligned to 16 bytes, in the object's pool. It leaves out undefined symbols that nothing refers to.
// `source_name` may be empty.
Str object_write_elf(Object *object, Str source_name);
