#include "link/resolve.h"

#include <fnmatch.h>

#include "link/archives.h"
#include "link/explain.h"
#include "link/libraries.h"
#include "link/object_file.h"
#include "link/prefetch.h"
#include "link/reports.h"
#include "link/sections.h"
#include "link/symbols.h"
#include "x64/relocation.h"

enum { USUAL_GROUP_SIZE = 3 * sizeof(ElfWord) }; // its flags, a section and its relocations

bool resolve_allows_undefined(const Linker *linker) {
    LinkChoice choice = linker->options->allow_undefined;
    return choice == LINK_YES || (choice == LINK_DEFAULT && linker->is_shared);
}

static void seek(Linker *linker, uint32_t id) {
    VEC_PUSH(&linker->arena, &linker->unresolved, id);
    linker->seeks_versions |= link_symbol(linker, id)->has_version_suffix;
    archives_note_wanted(linker, link_symbol(linker, id));
}

void resolve_want(Linker *linker, uint32_t id) {
    Symbol *symbol = link_symbol(linker, id);
    if (!symbol->is_wanted && symbol->state == STATE_UNDEFINED)
        seek(linker, id);
    symbol->is_wanted = true;
}

static void add_root(Linker *linker, const char *name, bool is_wanted) {
    uint32_t id = symbols_intern(linker, name);
    Symbol *symbol = link_symbol(linker, id);
    VEC_PUSH(&linker->arena, &linker->roots, symbol);
    if (is_wanted)
        resolve_want(linker, id);
}

static void redirect(Linker *linker, const char *from, const char *to) {
    uint32_t target = symbols_intern(linker, to);
    link_symbol(linker, symbols_intern(linker, from))->is_redirected = true;
    *map_slot(&linker->arena, &linker->redirections, str_from(from)) = target;
}

void resolve_options(Linker *linker) {
    const LinkOptions *options = linker->options;
    VEC_EACH(name, &options->traced_symbols)
        link_symbol(linker, symbols_intern(linker, *name))->is_traced = true;
    VEC_EACH(name, &options->wrapped) {
        redirect(linker, *name, arena_format(&linker->arena, "__wrap_%s", *name));
        redirect(linker, arena_format(&linker->arena, "__real_%s", *name), *name);
    }
    add_root(linker, link_entry_name(linker), options->entry || options->kind <= LINK_PIE);
    add_root(linker, link_init_name(linker), false);
    add_root(linker, link_fini_name(linker), false);
    VEC_EACH(name, &options->undefined)
        add_root(linker, *name, true);
    VEC_EACH(name, &options->required)
        add_root(linker, *name, true);
}

void resolve_patterns(Linker *linker) {
    for (; linker->last_matched_id + 1 < linker->symbols.count; linker->last_matched_id++) {
        const char *name = link_symbol(linker, linker->last_matched_id + 1)->name;
        VEC_EACH(pattern, &linker->options->undefined_patterns)
            if (fnmatch(*pattern, name, 0) == 0)
                add_root(linker, name, true);
    }
}

static void intern_globals(Linker *linker, ObjectFile *file) {
    uint32_t first = file->symbols.first_global, count = file->symbols.count - first;
    file->ids = ARENA_ARRAY_UNSET(&linker->arena, uint32_t, count);
    symbols_reserve(linker, count);
    prefetch_range(file->keys, count * sizeof *file->keys);
    prefetch_range(file->symbols.items + first, count * sizeof *file->symbols.items);
    for (uint32_t done = 0; done < count; done += SYMBOLS_PER_BATCH) {
        uint32_t batch = MIN(count - done, SYMBOLS_PER_BATCH);
        const char *names[SYMBOLS_PER_BATCH];
        for (uint32_t i = 0; i < batch; i++)
            names[i] = elf_symbol_name(&file->symbols, first + done + i);
        symbols_intern_batch(linker, names, file->keys + done, batch, file->ids + done);
    }
}

// Signatures share the table of symbols, where most of them are already.
static Symbol *group_signature(Linker *linker, const ObjectFile *file, uint32_t index) {
    if (index >= file->symbols.first_global)
        return object_global(linker, file, index);
    const char *name = ELF64_ST_TYPE(file->symbols.items[index].st_info) == STT_SECTION
                           ? elf_section_name(&file->elf, elf_symbol_section(&file->symbols, index))
                           : elf_symbol_name(&file->symbols, index);
    return link_symbol(linker, symbols_intern(linker, name));
}

static void choose_groups(Linker *linker, ObjectFile *file) {
    VEC_EACH(index, &file->groups) {
        Str contents = elf_section_contents(&file->elf, *index);
        const ElfWord *words = (const ElfWord *)contents.data;
        if (!(words[0] & GRP_COMDAT))
            continue;
        Symbol *signature = group_signature(linker, file, file->elf.sections[*index].sh_info);
        for (size_t i = 1; signature->is_group_taken && i < contents.length / sizeof *words; i++)
            file->sections[words[i]].kind = SECTION_DISCARDED;
        signature->is_group_taken = true;
    }
}

// Before there were groups, a section's name said that one of its kind is enough.
static void choose_link_once_sections(Linker *linker, ObjectFile *file) {
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        const char *name = elf_section_name(&file->elf, i);
        if (!section_is_live(&file->sections[i]) || !object_is_link_once(name))
            continue;
        Symbol *signature = link_symbol(linker, symbols_intern(linker, name));
        if (signature->is_group_taken)
            file->sections[i].kind = SECTION_DISCARDED;
        signature->is_group_taken = true;
    }
}

// The most restrictive visibility holds, and then no library can supply the symbol.
static void restrict_visibility(Linker *linker, uint32_t id, uint8_t visibility) {
    Symbol *symbol = link_symbol(linker, id);
    if (symbol->visibility == STV_DEFAULT || visibility < symbol->visibility)
        symbol->visibility = visibility;
    if (symbol->state != STATE_SHARED)
        return;
    symbol->state = STATE_UNDEFINED;
    if (symbol->is_wanted)
        seek(linker, id);
}

static void add_reference(Linker *linker, uint32_t id, const ElfSymbol *entry) {
    Symbol *symbol = link_symbol(linker, id);
    symbol->is_referenced = true;
    if (symbol->state == STATE_UNDEFINED && !symbol->type)
        symbol->type = ELF64_ST_TYPE(entry->st_info);
    if (ELF64_ST_BIND(entry->st_info) == STB_WEAK || symbol->is_required)
        return;
    symbol->is_required = true;
    resolve_want(linker, id);
}

static void take_definition(Linker *linker, Symbol *symbol, const ObjectFile *file, uint32_t index, SymbolState state) {
    const ElfSymbol *entry = &file->symbols.items[index];
    symbol->state = state;
    symbol->file = file->id;
    symbol->index = index;
    symbol->section = object_symbol_section(file, index);
    symbol->value = entry->st_value;
    symbol->type = ELF64_ST_TYPE(entry->st_info) == STT_COMMON ? STT_OBJECT : ELF64_ST_TYPE(entry->st_info);
    symbol->binding = ELF64_ST_BIND(entry->st_info);
    symbol->name = elf_symbol_name(&file->symbols, index);
    linker->has_versioned_names |= symbol->has_version_suffix || symbol->name[symbol->name_length];
}

static void add_common(Linker *linker, Symbol *symbol, const ObjectFile *file, uint32_t index) {
    const ElfSymbol *entry = &file->symbols.items[index];
    if (linker->options->warn_common && symbol_is_defined(symbol))
        explain_common(linker, symbol, file);
    if (symbol->state == STATE_COMMON) {
        uint64_t alignment = MAX(symbol->value, entry->st_value);
        if (entry->st_size > symbol_size(linker, symbol))
            take_definition(linker, symbol, file, index, STATE_COMMON);
        symbol->value = alignment;
    } else if (symbol->state != STATE_DEFINED || symbol->binding == STB_WEAK) {
        take_definition(linker, symbol, file, index, STATE_COMMON);
        VEC_PUSH(&linker->arena, &linker->commons, symbol);
        archives_note_wanted(linker, symbol); // a member that initializes it takes its place
    }
}

// `.symver name, name@@VERSION` makes two entries for one thing, and two objects may agree on a constant.
static bool is_same_definition(const Symbol *symbol, const ObjectFile *file, uint32_t index) {
    return symbol->section == object_symbol_section(file, index) &&
           symbol->value == file->symbols.items[index].st_value;
}

static void add_definition(Linker *linker, Symbol *symbol, const ObjectFile *file, uint32_t index) {
    uint8_t binding = ELF64_ST_BIND(file->symbols.items[index].st_info);
    if (!symbol_is_defined(symbol)) {
        take_definition(linker, symbol, file, index, STATE_DEFINED);
    } else if (binding == STB_WEAK || !symbol->index /* --defsym has the last word */) {
        return;
    } else if (symbol->state == STATE_COMMON || symbol->binding == STB_WEAK) {
        if (linker->options->warn_common && symbol->state == STATE_COMMON)
            explain_common(linker, symbol, file);
        take_definition(linker, symbol, file, index, STATE_DEFINED);
    } else if (is_same_definition(symbol, file, index)) {
        if (!symbol->name[symbol->name_length])
            take_definition(linker, symbol, file, index, STATE_DEFINED);
    } else if (!linker->options->allow_multiple_definitions &&
               (binding != STB_GNU_UNIQUE || symbol->binding != STB_GNU_UNIQUE)) {
        explain_duplicate(linker, symbol, file, index);
    }
}

static void add_global(Linker *linker, ObjectFile *file, uint32_t index) {
    const ElfSymbol *entry = &file->symbols.items[index];
    uint32_t *id = &file->ids[index - file->symbols.first_global];
    Symbol *symbol = link_symbol(linker, *id);
    if (UNLIKELY(symbol->is_traced))
        reports_trace(linker, symbol, object_file_name(&linker->arena, file), entry->st_shndx != SHN_UNDEF);
    if (UNLIKELY(symbol->is_redirected) && entry->st_shndx == SHN_UNDEF)
        *id = map_get(&linker->redirections, symbol_name(symbol));
    if (ELF64_ST_VISIBILITY(entry->st_other) != STV_DEFAULT)
        restrict_visibility(linker, *id, ELF64_ST_VISIBILITY(entry->st_other));

    const InputSection *section = object_symbol_section(file, index);
    if (entry->st_shndx == SHN_UNDEF || (section && section->kind == SECTION_DISCARDED))
        add_reference(linker, *id, entry);
    else if (entry->st_shndx == SHN_COMMON || entry->st_shndx == X64_LARGE_COMMON)
        add_common(linker, symbol, file, index);
    else
        add_definition(linker, symbol, file, index);
}

// Another thread may have parsed it.
static void prefetch_sections(const ObjectFile *file) {
    prefetch_range(file->sections, file->elf.section_count * sizeof *file->sections);
    VEC_EACH(index, &file->groups)
        prefetch_range(&file->elf.sections[*index], sizeof(ElfSection) + 1);
    if (file->groups.count) // the others follow it
        prefetch_range(elf_section_contents(&file->elf, file->groups.items[0]).data,
                       (size_t)file->groups.count * USUAL_GROUP_SIZE);
}

void resolve_object(Linker *linker, ObjectFile *file) {
    file->id = linker->objects.count;
    VEC_PUSH(&linker->arena, &linker->objects, file);
    prefetch_sections(file);
    intern_globals(linker, file);
    choose_groups(linker, file);
    if (file->has_link_once_sections)
        choose_link_once_sections(linker, file);
    for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++)
        add_global(linker, file, i);
}

static void allocate_commons(Linker *linker) {
    VEC_EACH(item, &linker->commons) {
        Symbol *symbol = *item;
        if (symbol->state != STATE_COMMON)
            continue;
        const ElfSymbol *entry = symbol_entry(linker, symbol);
        StandardOutput output = entry->st_shndx == X64_LARGE_COMMON ? OUT_LARGE_BSS : OUT_BSS;
        symbol->section = sections_add(linker, symbol->type == STT_TLS ? OUT_TBSS : output, SECTION_ZEROS,
                                       entry->st_size, symbol->value);
        symbol->state = STATE_DEFINED;
        symbol->value = 0;
    }
}

// A reference to NAME@VERSION also means a NAME@@VERSION of this link.
static void bind_to_default_versions(Linker *linker) {
    VEC_EACH(item, &linker->objects) {
        ObjectFile *file = *item;
        for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++) {
            Symbol *symbol = object_global(linker, file, i);
            if (!symbol->has_version_suffix || symbol_is_defined(symbol))
                continue;
            const Symbol *plain = symbols_find(linker, symbol_base_name(symbol));
            if (!plain || !symbol_is_defined(plain) ||
                !str_equal(symbol_version_name(plain), symbol_version_name(symbol)))
                continue;
            file->ids[i - file->symbols.first_global] = symbols_intern(linker, plain->name);
            symbol->is_referenced = symbol->is_required = false;
        }
    }
}

void resolve_finish(Linker *linker) {
    if (linker->options->undefined_patterns.count)
        resolve_patterns(linker);
    allocate_commons(linker);
    if (linker->has_versioned_names)
        bind_to_default_versions(linker);
    libraries_bind_remaining(linker);
}
