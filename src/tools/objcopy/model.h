// tools/objcopy/model.h: an ELF file taken apart, and the passes that edit it and put it together again.
//
// Sections and symbols keep the indexes that they had in the input, and new ones go after those, so each reference
// stays true while the file is edited. They get their numbers in the output only when it is written.
// Contents are borrowed from the input, never changed in place. A failure is recorded, and abandons the file.
#pragma once

#include "obj/elf_foreign.h"
#include "tools/objcopy/request.h"

enum { SMALLEST_PAGE = 4096 };

typedef enum {
    ROLE_CONTENTS,    // what options can name
    ROLE_RELOCATIONS, // of one such section, by the symbol table; they share its fate
    ROLE_TABLE,       // of symbols or of names: it is not copied, but made anew
} Role;

typedef struct {
    Elf64_Shdr header;
    const char *name;
    const char *contents; // sh_size bytes; NULL for zeros
    uint64_t load_address;
    uint64_t fill_size; // of the gap after it, in a flat output
    uint32_t relocations, group;
    uint32_t number; // in the output; 0 if it is not there
    Role role;
    bool is_removed;
    bool is_loaded;    // it is in the image of the program, as .bss is not
    bool has_contents; // as .bss has not
    bool is_placed;
} Section;

typedef struct {
    Elf64_Sym entry; // its value has moved with its section, but st_name and st_shndx are those of the input
    const char *name;
    uint32_t section; // 0: st_shndx says where it is
    uint32_t number;  // in the output; 0 if it is not there
    bool is_needed;   // by a relocation or a group
} Symbol;

typedef struct Segment Segment;
typedef VEC(uint32_t) Indexes;

typedef struct {
    Arena *arena;
    const Request *request;
    const Subject *subject;
    ThreadBudget *threads;
    ElfFile input;
    ElfSegments input_segments;
    ElfSymbols input_symbols;
    uint32_t symbol_table; // its index in the input, or 0
    ElfFile output;        // only its class is known, for elf_pack_records
    bool changes_kind;     // the output has another class or machine
    bool has_relocations;  // by that table, in the input

    Elf64_Ehdr header;
    bool drops_sectionless; // symbols, when only some sections are copied
    VEC(Section) sections;
    Indexes section_order; // those with ROLE_CONTENTS, removed or not
    VEC(Symbol) symbols;   // empty if none can survive
    Indexes symbol_order;  // those that survive
    VEC(Segment) segments;
} Model;

// The pieces of a file, in order, as output_save takes them.
typedef struct {
    VEC(Str) pieces;
    uint64_t size;
} Image;

static inline Section *model_section(const Model *model, uint32_t index) {
    assert(index < model->sections.count);
    return &model->sections.items[index];
}

static inline Str section_contents(const Section *section) {
    return (Str){section->contents, section->header.sh_type == SHT_NOBITS ? 0 : section->header.sh_size};
}

// Where the first word is the flags, and the others are sections.
static inline const ElfWord *group_words(const Section *group, size_t *count) {
    *count = group->header.sh_size / sizeof(ElfWord);
    return (const ElfWord *)group->contents;
}

// model.c
// The text follows the file's name.
_Noreturn void model_fail(const Model *model, const char *format, ...) PRINTF_LIKE(2);
// Of the output, or of a part of it.
void model_check_size(const Model *model, uint64_t size);
void model_read(Model *model);
// Moves the sections.
Section *model_add_section(Model *model, const char *name, Role role, Elf64_Shdr header);
// 0 if no section that survives has the name.
uint32_t model_find_section(const Model *model, const char *name);
// With an addend of 0 where they have none. Their symbols are for the caller to check.
ElfRelocations model_relocations(const Model *model, const Section *table);
// If `bytes.data` is NULL, they are zeros. What lies before `offset` is zeros too.
void image_put(const Model *model, Image *image, uint64_t offset, Str bytes);

// The passes, in order. Each has a file of its name.
// Finds where each section is loaded.
void segments_read(Model *model);
void sections_edit(Model *model);
// Those that a flat output holds, by their load addresses.
Indexes sections_in_image(Model *model);
void symbols_edit(Model *model);
void compression_apply(Model *model);
// Places the sections that segments hold, and gives where they end.
uint64_t segments_place_loaded(Model *model);
// Gives the program headers, once the other sections are placed too.
Str segments_finish(Model *model);
// Numbers what stays, and makes the tables. Gives the sections of the output, from the null one on.
Indexes tables_make(Model *model);
Image write_elf(Model *model);
// `title` is the name of the output, which S-records hold.
Image write_flat(Model *model, const char *title);
