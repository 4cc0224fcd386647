#include "tools/objdump/labels.h"

#include <stdlib.h>

#include "base/map.h"
#include "obj/dwarf_read_links.h"
#include "x64/plt.h"

// The first whose address is not less.
static size_t first_from(const LabelList *list, uint64_t address) {
    return address ? count_keyed_up_to(list->items, list->count, address - 1) : 0;
}

// ---- Collecting

static bool is_useful(const ShownSymbol *symbol) {
    unsigned type = ELF64_ST_TYPE(symbol->entry->st_info);
    if (!symbol->name[0] || (symbol->section < 0 && symbol->section != IN_ABSOLUTE))
        return false;
    return (type != STT_SECTION && type != STT_FILE) || strncmp(symbol->name, ".plt", 4) == 0 ||
           strncmp(symbol->name, ".got", 4) == 0;
}

static void add_symbols(Arena *arena, Labels *labels, const View *from, const ElfSymbols *table) {
    VEC_RESERVE(arena, &labels->labels, table->count + table->count / 4);
    for (uint32_t index = 1; index < table->count; index++) {
        Label label = {.symbol = view_symbol(from, table, index), .is_borrowed = from != labels->view};
        if (is_useful(&label.symbol))
            VEC_PUSH(arena, &labels->labels, label);
    }
}

static void borrow_symbols(Arena *arena, Labels *labels) {
    const View *view = labels->view;
    DebugFile found;
    View debug;
    if (!view->is_linked ||
        !(dwarf_find_by_build_id(arena, &view->file, &found) ||
          dwarf_find_by_link(arena, &(DebugFile){.path = view->subject->name, .elf = view->file}, &found)) ||
        !view_open(arena, &(Subject){.name = found.path, .image = found.elf.image}, false, &debug))
        return;
    add_symbols(arena, labels, &debug, &debug.symbols);
    Map numbers = {0}; // from 1
    for (uint32_t i = 0; i < view->sections.count; i++)
        *map_slot(arena, &numbers, str_from(view->sections.items[i].name)) = i + 1;
    VEC_EACH(label, &labels->labels)
        label->symbol.section =
            (int32_t)map_get(&numbers, str_from(view_section_name(&debug, label->symbol.section))) - 1;
}

static void collect_dynamic_relocations(Arena *arena, Labels *labels, bool keeps_relative) {
    const View *view = labels->view;
    VEC(Keyed) found = {0};
    for (uint32_t index = 1; view->dynamic_symbol_table && index < view->file.section_count; index++) {
        ElfRelocations table = view_relocations(arena, view, view_has_dynamic_relocations_in(view, index) ? index : 0);
        for (size_t i = 0; i < table.count; i++)
            if (keeps_relative || table.items[i].r_info != R_X86_64_RELATIVE)
                VEC_PUSH(arena, &found, (Keyed){table.items[i].r_offset, (uintptr_t)&table.items[i]});
    }
    sort_keyed(found.items, found.count, *arena);
    labels->dynamic = (LabelList){found.items, found.count};
}

static void add_plt_entries(Arena *arena, Labels *labels, const ShownSection *section) {
    const View *view = labels->view;
    unsigned size = x64_plt_entry_size(section->contents);
    for (size_t offset = 0; size && offset + size <= section->contents.length; offset += size) {
        uint64_t address = section->address + offset, slot;
        if (!x64_plt_find_slot((Str){section->contents.data + offset, size}, address, &slot))
            continue;
        size_t found = first_from(&labels->dynamic, slot);
        if (found == labels->dynamic.count || labels->dynamic.items[found].key != slot)
            continue;
        const ElfRelocation *relocation = (const ElfRelocation *)labels->dynamic.items[found].value;
        uint32_t type = ELF64_R_TYPE(relocation->r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_IRELATIVE)
            continue;
        Label label = {view_symbol(view, &view->dynamic_symbols, ELF64_R_SYM(relocation->r_info)), relocation->r_addend,
                       .is_plt_entry = true};
        label.symbol.value = address;
        label.symbol.section = (int32_t)(section - view->sections.items);
        label.symbol.version = NULL;
        VEC_PUSH(arena, &labels->labels, label);
    }
}

static bool is_plt(const char *name) {
    return strncmp(name, ".plt", 4) == 0 && (!name[4] || strcmp(name + 4, ".got") == 0 ||
                                             strcmp(name + 4, ".sec") == 0 || strcmp(name + 4, ".bnd") == 0);
}

// ---- Ordering

// Lower is better.
static unsigned rank_of(const Label *label) {
    Str name = str_from(label->symbol.name);
    unsigned type = label_type(label), binding = ELF64_ST_BIND(label->symbol.entry->st_info);
    bool is_like_a_file = name.length > 2 && (str_ends_with(name, STR(".o")) || str_ends_with(name, STR(".a")));
    bool is_global = binding == STB_GLOBAL || label->is_plt_entry;
    return is_like_a_file << 5 | (type == STT_SECTION && !label->is_plt_entry) << 4 | (type != STT_FUNC) << 3 |
           (type != STT_OBJECT) << 2 | (binding == STB_LOCAL && !label->is_plt_entry) << 1 | !is_global;
}

static int compare_labels(const void *left, const void *right) {
    const Label *a = (const Label *)((const Keyed *)left)->value, *b = (const Label *)((const Keyed *)right)->value;
    int difference = (int)rank_of(a) - (int)rank_of(b);
    uint64_t a_size = a->is_plt_entry ? 0 : a->symbol.entry->st_size,
             b_size = b->is_plt_entry ? 0 : b->symbol.entry->st_size;
    difference = difference ? difference : (a_size < b_size) - (a_size > b_size);
    difference = difference ? difference : (a->symbol.name[0] == '.') - (b->symbol.name[0] == '.');
    difference = difference ? difference : strcmp(a->symbol.name, b->symbol.name);
    return difference ? difference : (a > b) - (a < b);
}

static void sort_labels(Arena *arena, Labels *labels) {
    size_t count = labels->labels.count;
    Keyed *items = ARENA_ARRAY_UNSET(arena, Keyed, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (Keyed){labels->labels.items[i].symbol.value, (uintptr_t)&labels->labels.items[i]};
    sort_keyed(items, count, *arena);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && items[end].key == items[first].key;)
            end++;
        if (end - first > 1)
            qsort(items + first, end - first, sizeof *items, compare_labels);
    }
    labels->all = (LabelList){items, count};
}

// A list for each section. Sections with one leader share theirs; without `leaders`, each leads itself.
static LabelList *deal_out(Arena *arena, const Labels *labels, const uint32_t *leaders) {
    uint32_t section_count = labels->view->sections.count;
    LabelList *lists = ARENA_ARRAY(arena, LabelList, section_count);
    VEC_EACH(label, &labels->labels)
        if (label->symbol.section >= 0)
            lists[leaders ? leaders[label->symbol.section] : (uint32_t)label->symbol.section].count++;
    for (LabelList *list = lists; list < lists + section_count; list++)
        *list = (LabelList){ARENA_ARRAY_UNSET(arena, Keyed, list->count), 0};
    for (size_t i = 0; i < labels->all.count; i++) {
        int32_t section = label_in(&labels->all, i)->symbol.section;
        if (section >= 0) {
            LabelList *list = &lists[leaders ? leaders[section] : (uint32_t)section];
            list->items[list->count++] = labels->all.items[i];
        }
    }
    for (uint32_t section = 0; leaders && section < section_count; section++)
        lists[section] = lists[leaders[section]];
    return lists;
}

static void group_by_section(Arena *arena, Labels *labels) {
    const View *view = labels->view;
    uint32_t *leaders = ARENA_ARRAY_UNSET(arena, uint32_t, view->sections.count);
    bool has_namesakes = false;
    Map firsts = {0};
    for (uint32_t i = 0; i < view->sections.count; i++) {
        leaders[i] = i;
        if (view->is_linked || view->sections.items[i].flags & SHOWN_AS(GROUP))
            continue;
        uint32_t *first = map_slot(arena, &firsts, str_from(view->sections.items[i].name));
        has_namesakes |= *first != 0;
        *first = *first ? *first : i + 1;
        leaders[i] = *first - 1;
    }
    labels->by_section = deal_out(arena, labels, NULL);
    labels->by_section_name = has_namesakes ? deal_out(arena, labels, leaders) : labels->by_section;
}

void labels_collect(Arena *arena, const View *view, const Request *request, Labels *labels) {
    *labels = (Labels){.view = view};
    collect_dynamic_relocations(arena, labels, request->dynamic_relocations);
    if (request->source)
        borrow_symbols(arena, labels);
    add_symbols(arena, labels, view,
                view->symbols.count > 1 || labels->labels.count ? &view->symbols : &view->dynamic_symbols);
    VEC_EACH(section, &view->sections)
        if (view->dynamic_symbols.count > 1 && is_plt(section->name))
            add_plt_entries(arena, labels, section);
    sort_labels(arena, labels);
    group_by_section(arena, labels);
}

// ---- Finding

// The best of those that are nearest below; or else the first of all.
static const Label *nearest_in(const LabelList *list, uint64_t address) {
    size_t index = count_keyed_up_to(list->items, list->count, address);
    if (index > 1 && list->items[index - 2].key == list->items[index - 1].key)
        return label_in(list, first_from(list, list->items[index - 1].key));
    return list->count ? label_in(list, index ? index - 1 : 0) : NULL;
}

const Label *labels_find(const Labels *labels, int32_t section, uint64_t address, bool stays, Label *spare) {
    const View *view = labels->view;
    const ShownSection *home = &view->sections.items[section];
    if (stays || (view->has_relocations && address - home->address < home->size))
        return nearest_in(&labels->by_section[section], address);
    const Label *nearest = nearest_in(&labels->all, address);
    if (!nearest || nearest->symbol.section == section)
        return nearest;
    const Label *own = nearest_in(&labels->by_section[section], address);
    if (own && own->symbol.value == nearest->symbol.value)
        return own;
    // A slot that the dynamic linker fills is better known by what goes into it.
    const LabelList *dynamic = &labels->dynamic;
    size_t index = nearest->is_plt_entry ? dynamic->count : first_from(dynamic, address);
    for (; index < dynamic->count && dynamic->items[index].key == address; index++) {
        const ElfRelocation *relocation = (const ElfRelocation *)dynamic->items[index].value;
        *spare = (Label){.symbol = view_symbol(view, &view->dynamic_symbols, ELF64_R_SYM(relocation->r_info))};
        if (spare->symbol.section != IN_ABSOLUTE)
            return spare;
    }
    return nearest;
}

const Label *labels_next(const Labels *labels, int32_t section, uint64_t address) {
    const LabelList *list = &labels->by_section_name[section];
    size_t index = count_keyed_up_to(list->items, list->count, address);
    return index < list->count ? label_in(list, index) : NULL;
}

LabelList labels_at(const Labels *labels, int32_t section, uint64_t address) {
    const LabelList *list = &labels->by_section_name[section];
    size_t first = first_from(list, address);
    return (LabelList){list->items + first, count_keyed_up_to(list->items, list->count, address) - first};
}
