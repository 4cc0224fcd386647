#include "link/reports.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdarg.h>

#include "link/cross_references.h"
#include "link/explain.h"
#include "link/object_file.h"
#include "link/script.h"
#include "link/symbols.h"

void reports_print(Linker *linker, Bytes *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    VEC_RESERVE(&linker->arena, text, length + 1);
    va_start(arguments, format);
    vsnprintf(text->items + text->count, length + 1, format, arguments);
    va_end(arguments);
    text->count += (uint32_t)length;
}

static void save(Linker *linker, const char *path, const Bytes *text) {
    Str contents = bytes_text(text);
    if (!strcmp(path, "-"))
        bytes_append(&linker->arena, &linker->report, contents.data, contents.length);
    else
        output_save(linker->diags, path, false, &contents, 1);
}

void reports_flush(Linker *linker) {
    Str text = bytes_text(&linker->report);
    if (text.length && !linker->options->host)
        output_save(linker->diags, "-", false, &text, 1);
}

static const char *name_of(Linker *linker, const ObjectFile *file) {
    return object_file_name(&linker->arena, file);
}

void reports_trace(Linker *linker, const Symbol *symbol, const char *file_name, bool defines) {
    reports_print(linker, &linker->report, "%s: %s %.*s\n", file_name, defines ? "definition of" : "reference to",
                  STR_ARGS(symbol_name(symbol)));
}

void reports_unused_sections(Linker *linker) {
    VEC_EACH(file, &linker->objects)
        for (uint32_t i = 1; i < (*file)->elf.section_count; i++)
            if ((*file)->sections[i].kind == SECTION_UNUSED && (*file)->sections[i].size)
                reports_print(linker, &linker->report, "removing unused section '%s' in file '%s'\n",
                              elf_section_name(&(*file)->elf, i), name_of(linker, *file));
}

static const char *describe_section(Linker *linker, const InputSection *section) {
    const ObjectFile *file = linker->objects.items[section->file];
    return arena_format(&linker->arena, "'%s' in file '%s'", elf_section_name(&file->elf, section_index(file, section)),
                        name_of(linker, file));
}

void reports_folded_sections(Linker *linker) {
    VEC_EACH(fold, &linker->folds)
        reports_print(linker, &linker->report, "folding section %s into %s\n", describe_section(linker, fold->section),
                      describe_section(linker, fold->kept));
}

static void print_keepers(Linker *linker, const char *name, const InputSection *section,
                          const InputSection **const *keepers) {
    bool is_asked = false;
    VEC_EACH(pattern, &linker->options->explained_symbols)
        is_asked |= !fnmatch(*pattern, name, 0) || !fnmatch(*pattern, link_shown_name(linker, &linker->arena, name), 0);
    if (!is_asked || !*name || !section || section->kind >= SECTION_MARKER)
        return;
    bool is_live = section_is_live(section);
    reports_print(linker, &linker->report, "%s is %s, in section %s\n", link_shown_name(linker, &linker->arena, name),
                  is_live ? "live" : "dropped", describe_section(linker, section));
    while (is_live && (section = keepers[section->file][section_index(linker->objects.items[section->file], section)]))
        reports_print(linker, &linker->report, "  used by section %s\n", describe_section(linker, section));
    if (is_live)
        reports_print(linker, &linker->report,
                      "  which is a root: the entry, exported, named by an option, or always kept\n");
}

void reports_live_symbols(Linker *linker, const InputSection **const *keepers) {
    for (uint32_t id = 1; id < linker->symbols.count; id++)
        print_keepers(linker, link_symbol(linker, id)->name, link_symbol(linker, id)->section, keepers);
    VEC_EACH(file, &linker->objects)
        for (uint32_t i = 1; i < (*file)->symbols.first_global; i++)
            print_keepers(linker, elf_symbol_name(&(*file)->symbols, i), object_symbol_section(*file, i), keepers);
}

static void print_extractions(Linker *linker, Bytes *text) {
    const char **referrers = explain_first_referrers(linker);
    reports_print(linker, text, "reference\textracted\tsymbol\n");
    VEC_EACH(item, &linker->objects) {
        const ObjectFile *file = *item;
        if (file->pulled_by)
            reports_print(linker, text, "%s\t%s\t%.*s\n", referrers[file->pulled_by], name_of(linker, file),
                          STR_ARGS(symbol_name(link_symbol(linker, file->pulled_by))));
    }
}

void reports_extractions(Linker *linker) {
    if (linker->options->trace_files) {
        for (uint32_t i = 1; i < linker->objects.count; i++)
            reports_print(linker, &linker->report, "%s\n", name_of(linker, linker->objects.items[i]));
        VEC_EACH(library, &linker->needed_libraries)
            reports_print(linker, &linker->report, "%s\n", (*library)->path);
    }
    if (linker->options->why_extract_path) {
        Bytes text = {0};
        print_extractions(linker, &text);
        save(linker, linker->options->why_extract_path, &text);
    }
}

// ---- The map

static Str key_of(const InputSection *const *section) {
    return (Str){(const char *)section, sizeof(const InputSection *)};
}

static void print_member(Linker *linker, Bytes *text, const InputSection *member) {
    const ObjectFile *file = linker->objects.items[member->file];
    bool is_input = member->kind == SECTION_PLAIN || member->kind == SECTION_EH_FRAME;
    if (is_input || member->kind == SECTION_MERGE_POOL || member->kind == SECTION_ZEROS)
        reports_print(linker, text, " %-15s 0x%016" PRIx64 " %#10" PRIx64 " %s\n",
                      is_input                        ? elf_section_name(&file->elf, section_index(file, member))
                      : member->kind == SECTION_ZEROS ? "*zeros*"
                                                      : "*merged*",
                      member->address, (uint64_t)member->size, is_input ? name_of(linker, file) : "");
}

// In the shape of GNU ld's "memory map".
static void print_map(Linker *linker, Bytes *text) {
    Map first_symbols = {0}; // by section; `next_symbols` chains the others
    uint32_t *next_symbols = ARENA_ARRAY(&linker->arena, uint32_t, linker->symbols.count);
    for (uint32_t id = linker->symbols.count - 1; id; id--) {
        const Symbol *symbol = link_symbol(linker, id);
        if (!symbol->section)
            continue;
        uint32_t *first =
            map_slot(&linker->arena, &first_symbols, key_of((const InputSection *const *)&symbol->section));
        next_symbols[id] = *first;
        *first = id;
    }
    reports_print(linker, text, "Archive members included to satisfy references\n\n");
    print_extractions(linker, text);
    if (linker->script)
        script_print_map(linker, text);
    reports_print(linker, text, "\nLinker script and memory map\n");
    VEC_EACH(item, &linker->layout) {
        const OutputSection *output = *item;
        reports_print(linker, text, "\n%-16.*s 0x%016" PRIx64 " %#10" PRIx64, STR_ARGS(output->name),
                      output->header.sh_addr, output->header.sh_size);
        if (output->load_distance)
            reports_print(linker, text, " load address 0x%016" PRIx64, output->header.sh_addr + output->load_distance);
        reports_print(linker, text, "\n");
        VEC_EACH(member, &output->members) {
            if ((*member)->size)
                print_member(linker, text, *member);
            for (uint32_t id = map_get(&first_symbols, key_of((const InputSection *const *)member)); id;
                 id = next_symbols[id])
                reports_print(linker, text, "%16s 0x%016" PRIx64 " %15s%s\n", "", link_symbol(linker, id)->value, "",
                              link_symbol(linker, id)->name);
        }
    }
}

// ---- Dependencies, as a makefile

static void print_make_word(Linker *linker, Bytes *text, const char *path) {
    for (; *path; path++) {
        if (strchr(" \t#:$", *path))
            VEC_PUSH(&linker->arena, text, *path == '$' ? '$' : '\\');
        VEC_PUSH(&linker->arena, text, *path);
    }
}

static void print_dependencies(Linker *linker, Bytes *text) {
    print_make_word(linker, text, linker->options->output_path ? linker->options->output_path : "");
    reports_print(linker, text, ":");
    VEC_EACH(file, &linker->files) {
        reports_print(linker, text, " \\\n  ");
        print_make_word(linker, text, (*file)->path);
    }
    reports_print(linker, text, "\n");
    VEC_EACH(file, &linker->files) {
        reports_print(linker, text, "\n");
        print_make_word(linker, text, (*file)->path);
        reports_print(linker, text, ":\n");
    }
}

void reports_layout(Linker *linker) {
    if (linker->options->print_memory_usage)
        script_print_memory_usage(linker);
    if (linker->options->map_path) {
        Bytes text = {0};
        print_map(linker, &text);
        if (linker->options->cross_references)
            cross_references_print(linker, &text);
        save(linker, linker->options->map_path, &text);
    } else if (linker->options->cross_references) {
        cross_references_print(linker, &linker->report);
    }
    if (linker->options->dependency_path) {
        Bytes text = {0};
        print_dependencies(linker, &text);
        save(linker, linker->options->dependency_path, &text);
    }
}
