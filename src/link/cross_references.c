#include "link/cross_references.h"

#include <stdlib.h>

#include "link/object_file.h"
#include "link/reports.h"

enum { NAME_WIDTH = 49 };

typedef struct {
    const Symbol *symbol;
    const char *file;
    uint32_t turn; // 0 for the definition
} Mention;

static int compare(const void *left, const void *right) {
    const Mention *one = left, *other = right;
    if (one->symbol != other->symbol)
        return strcmp(one->symbol->name, other->symbol->name);
    return (one->turn > other->turn) - (one->turn < other->turn);
}

void cross_references_print(Linker *linker, Bytes *text) {
    Arena *arena = &linker->arena;
    VEC(Mention) mentions = {0};
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        const Symbol *symbol = link_symbol(linker, id);
        if (symbol->state == STATE_SHARED && symbol->is_referenced)
            VEC_PUSH(arena, &mentions, (Mention){symbol, linker->libraries.items[symbol->file]->path, 0});
    }
    for (uint32_t id = 1; id < linker->objects.count; id++) {
        const ObjectFile *file = linker->objects.items[id];
        const char *name = object_file_name(arena, file);
        for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++) {
            const Symbol *symbol = object_global(linker, file, i);
            VEC_PUSH(arena, &mentions,
                     (Mention){symbol, name, symbol_is_defined(symbol) && symbol->file == id ? 0 : id});
        }
    }
    if (mentions.count)
        qsort(mentions.items, mentions.count, sizeof(Mention), compare);
    reports_print(linker, text, "\nCross Reference Table\n\n%-*s File\n", NAME_WIDTH, "Symbol");
    const Symbol *previous = NULL;
    VEC_EACH(mention, &mentions) {
        const char *name = mention->symbol == previous ? "" : link_shown_name(linker, arena, mention->symbol->name);
        reports_print(linker, text, "%-*s %s\n", NAME_WIDTH, name, mention->file);
        previous = mention->symbol;
    }
}
