// tools/objdump/labels.h: the symbols by which a disassembly names addresses, and GNU's choice among them.
#pragma once

#include "base/sort.h"
#include "tools/objdump/objdump.h"

// Keyed by address. Among labels at one address the best comes first.
typedef struct {
    Keyed *items;
    size_t count;
} LabelList;

typedef struct {
    ShownSymbol symbol; // for an entry of a PLT, the one that it leads to
    int64_t addend;     // of that entry's relocation
    bool is_plt_entry;
    bool is_borrowed; // from a separate debug file
} Label;

typedef struct {
    const View *view;
    VEC(Label) labels;
    LabelList all;
    LabelList *by_section;
    LabelList *by_section_name; // by section too: its labels, with those of its namesakes
    LabelList dynamic;          // the values are pointers to dynamic relocations
} Labels;

// For -R, `dynamic` also holds the relocations that name no symbol. For -S, a separate debug file lends its symbols.
void labels_collect(Arena *arena, const View *view, const Request *request, Labels *labels);
// NULL if there is none. `section` is that of the code, and `stays` allows no label from another.
// The answer may be the symbol of a dynamic relocation, which is then made in `spare`.
const Label *labels_find(const Labels *labels, int32_t section, uint64_t address, bool stays, Label *spare);
// The first that lies after `address`, or NULL.
const Label *labels_next(const Labels *labels, int32_t section, uint64_t address);
LabelList labels_at(const Labels *labels, int32_t section, uint64_t address);

static inline const Label *label_in(const LabelList *list, size_t index) {
    return (const Label *)list->items[index].value;
}

static inline unsigned label_type(const Label *label) {
    return ELF64_ST_TYPE(label->symbol.entry->st_info);
}
