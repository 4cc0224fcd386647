// Which rule takes which input section: the first that matches it.
#include <fnmatch.h>
#include <stdlib.h>

#include "link/script/steps.h"
#include "link/sections.h"
#include "link/symbols.h"
#include "x64/relocation.h"

enum { KEPT_FLAGS = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR | SHF_TLS | X64_SECTION_LARGE, NO_PRIORITY = 65536 };

// Most patterns are a name, or a prefix and a star.
static bool glob_matches(const char *pattern, const char *name) {
    for (; !strchr("*?[\\", *pattern); pattern++, name++)
        if (*pattern != *name)
            return false;
    if (!*pattern)
        return !*name;
    return (pattern[0] == '*' && !pattern[1]) || !fnmatch(pattern, name, 0);
}

static bool file_matches(Arena scratch, const char *pattern, const ObjectFile *file) {
    if (pattern[0] == '*' && !pattern[1])
        return true;
    const char *colon = strchr(pattern, ':');
    const char *name = file->member.length ? arena_string(&scratch, file->member) : file->path;
    if (!colon)
        return glob_matches(pattern, name) || (file->member.length && glob_matches(pattern, file->path));
    if ((colon[1] && !glob_matches(colon + 1, name)) || (colon == pattern) != !file->member.length)
        return false;
    return colon == pattern ||
           glob_matches(arena_string(&scratch, (Str){pattern, (size_t)(colon - pattern)}), file->path);
}

static bool is_excluded(const Linker *linker, const StringList *patterns, const ObjectFile *file) {
    VEC_EACH(pattern, patterns)
        if (file_matches(linker->arena, *pattern, file))
            return true;
    return false;
}

static const SectionPattern *rule_matches(const Linker *linker, const InputRule *rule, const ScriptInput *input) {
    if (~input->flags & rule->required_flags || input->flags & rule->forbidden_flags)
        return NULL;
    VEC_EACH(pattern, &rule->patterns)
        if (glob_matches(pattern->text, input->name) && !is_excluded(linker, &pattern->excluded_files, input->file))
            return file_matches(linker->arena, rule->files, input->file) &&
                           !is_excluded(linker, &rule->excluded_files, input->file)
                       ? pattern
                       : NULL;
    return NULL;
}

// NULL for an orphan.
static const InputRule *offer(Linker *linker, ScriptInput input) {
    VEC_EACH(item, &linker->script->rules) {
        InputRule *rule = *item;
        if ((input.pattern = rule_matches(linker, rule, &input))) {
            if (rule->output->type != OUTPUT_DISCARDED)
                VEC_PUSH(&linker->arena, &rule->inputs, input);
            return rule;
        }
    }
    VEC_PUSH(&linker->arena, &linker->script->orphans, input);
    return NULL;
}

static ScriptInput describe(const ObjectFile *file, uint32_t index) {
    const ElfSection *header = &file->elf.sections[index];
    return (ScriptInput){&file->sections[index],
                         file,
                         elf_section_name(&file->elf, index),
                         NULL,
                         (uint64_t)file->id << 32 | index,
                         header->sh_type == SHT_X86_64_UNWIND ? SHT_PROGBITS : header->sh_type,
                         (uint32_t)header->sh_flags,
                         (uint32_t)header->sh_entsize};
}

// ---- Outputs

void script_add_output(Linker *linker, OutputStatement *output) {
    // A name may be used twice, and one section's marks such as __start_NAME go to the first.
    Str name = str_from(output->name);
    uint32_t *known = map_slot(&linker->arena, &linker->outputs_by_name, name);
    output->index = *known && output->is_orphan && !script_find_output(linker->script, output->name)
                        ? (uint16_t)*known
                        : sections_add_output(linker, name, (Elf64_Shdr){0});
    *known = *known ? *known : output->index;
    script_output(linker, output)->header = (Elf64_Shdr){0};
}

void script_absorb(Linker *linker, OutputStatement *output, const ScriptInput *input) {
    Elf64_Shdr *header = &script_output(linker, output)->header;
    const uint64_t merge_flags = SHF_MERGE | SHF_STRINGS;
    if (!output->has_inputs) {
        *header = (Elf64_Shdr){
            .sh_type = input->type, .sh_flags = input->flags & merge_flags, .sh_entsize = input->entry_size};
    } else if (header->sh_entsize != input->entry_size || (header->sh_flags ^ input->flags) & merge_flags) {
        header->sh_flags &= ~merge_flags;
        header->sh_entsize = 0;
    }
    output->has_inputs = true;
    if (header->sh_type != input->type && input->type != SHT_NOBITS)
        header->sh_type = header->sh_type == SHT_NOBITS                                            ? input->type
                          : header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY ? header->sh_type
                                                                                                   : SHT_PROGBITS;
    header->sh_flags |= input->flags & KEPT_FLAGS;
    if (output->type == OUTPUT_NOT_LOADED)
        header->sh_type = SHT_NOBITS;
    header->sh_flags &= ~(uint64_t)(output->type == OUTPUT_NOT_ALLOCATED ? SHF_ALLOC
                                    : output->type == OUTPUT_READ_ONLY   ? SHF_WRITE
                                                                         : 0);
}

static bool takes_writable_section(const Linker *linker, const OutputStatement *output) {
    VEC_EACH(file, &linker->objects) {
        for (uint32_t i = 1; i < (*file)->elf.section_count; i++) {
            if (!section_is_live(&(*file)->sections[i]) || !((*file)->elf.sections[i].sh_flags & SHF_WRITE))
                continue;
            ScriptInput input = describe(*file, i);
            VEC_EACH(statement, &output->body)
                if ((*statement)->rule && rule_matches(linker, (*statement)->rule, &input))
                    return true;
        }
    }
    return false;
}

static void list_rules(Linker *linker, bool are_inserted) {
    VEC_EACH(item, &linker->script->statements) {
        const OutputStatement *output = (*item)->output;
        if (!output || output->condition == ONLY_NEVER || output->is_inserted != are_inserted)
            continue;
        VEC_EACH(statement, &output->body)
            if ((*statement)->rule)
                VEC_PUSH(&linker->arena, &linker->script->rules, (*statement)->rule);
    }
}

static void list_outputs(Linker *linker) {
    Script *script = linker->script;
    VEC_EACH(item, &script->statements) {
        OutputStatement *output = (*item)->output;
        if (!output)
            continue;
        if (output->condition && takes_writable_section(linker, output) != (output->condition == ONLY_IF_WRITABLE)) {
            output->condition = ONLY_NEVER;
            continue;
        }
        if (output->type == OUTPUT_DISCARDED)
            continue;
        script_add_output(linker, output);
        VEC_PUSH(&linker->arena, &script->outputs, output);
    }
}

// ---- The inputs' sections

static void discard(ObjectFile *file, InputSection *section) {
    section->kind = SECTION_DISCARDED;
    if (section == file->eh_frame)
        VEC_EACH(record, &file->frames)
            record->code = 0;
}

// The passes for unwind tables and for folding know their sections by the standard outputs, which those keep for now.
static bool stays_for_now(const InputSection *section, const OutputStatement *output) {
    return section->output == OUT_EH_FRAME || section->output == OUT_EXCEPT_TABLE ||
           (section->output == OUT_TEXT && section->kind == SECTION_PLAIN && !strcmp(output->name, ".text"));
}

// No reference leads to unwind tables, so GNU ld collects them unless they are kept. An index of them asks for them
// too.
static bool is_discarded(const Linker *linker, const ObjectFile *file, const InputSection *section,
                         const InputRule *rule) {
    const LinkOptions *options = linker->options;
    if (rule ? rule->output->type == OUTPUT_DISCARDED : options->orphan_handling == ORPHANS_DISCARD)
        return true;
    return section == file->eh_frame && file->frames.count && options->gc_sections && !options->eh_frame_header &&
           !(rule && rule->keeps);
}

static void match_object(Linker *linker, ObjectFile *file) {
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        InputSection *section = &file->sections[i];
        if (!section_is_live(section))
            continue;
        if (section->kind == SECTION_MERGED && linker->options->is_raw_binary) // GNU ld merges only into ELF
            section->kind = SECTION_PLAIN;
        ScriptInput input = describe(file, i);
        const InputRule *rule = offer(linker, input);
        if (is_discarded(linker, file, section, rule))
            discard(file, section);
        if (!rule || !section_is_live(section))
            continue;
        script_absorb(linker, rule->output, &input);
        if (!stays_for_now(section, rule->output))
            section->output = rule->output->index;
        if (rule->keeps)
            VEC_PUSH(&linker->arena, &file->roots, section);
    }
}

static void match_commons(Linker *linker) {
    VEC_EACH(item, &linker->commons) {
        const Symbol *symbol = *item;
        InputSection *section = symbol->section;
        if (!section || section->kind != SECTION_ZEROS)
            continue;
        OutputSection *home = link_output(linker, section->output);
        const char *name = section->output == OUT_BSS    ? "COMMON"
                           : section->output == OUT_TBSS ? ".tcommon"
                                                         : "LARGE_COMMON";
        uint64_t order = (uint64_t)symbol->file << 32 | 1U << 31 | symbol->index;
        const InputRule *rule = offer(linker, (ScriptInput){section, linker->objects.items[symbol->file], name, NULL,
                                                            order, SHT_NOBITS, (uint32_t)home->header.sh_flags, 0});
        if (!rule)
            VEC_LAST(&linker->script->orphans).name = home->name.data;
        else if (rule->output->type == OUTPUT_DISCARDED)
            section->kind = SECTION_DISCARDED;
        home->members.count = 0;
    }
}

void script_match_sections(Linker *linker) {
    list_outputs(linker);
    list_rules(linker, true); // what INSERT adds has the first pick
    list_rules(linker, false);
    VEC_EACH(file, &linker->objects)
        match_object(linker, *file);
    match_commons(linker);
}

// ---- The linker's tables

static const char *table_name(const Linker *linker, StandardOutput table) {
    if (table == OUT_RELA_PLT && !linker->is_dynamic)
        return ".rela.iplt";
    return table == OUT_BSS ? ".dynbss" : link_output(linker, table)->name.data;
}

// Only crtend.o asks for the zero that ends the unwind tables.
static bool has_end_of_frames(const Linker *linker) {
    VEC_EACH(file, &linker->objects)
        if ((*file)->eh_frame && !(*file)->frames.count && section_header(*file, (*file)->eh_frame)->sh_size)
            return true;
    return false;
}

static void discard_table(Linker *linker, StandardOutput table, const InputRule *rule) {
    OutputSection *output = link_output(linker, table);
    bool is_for_loader = table <= OUT_RELR_DYN || table == OUT_DYNAMIC;
    bool is_optional = table <= OUT_BUILD_ID || table == OUT_EH_FRAME_HEADER || table == OUT_EH_FRAME ||
                       table == OUT_COMMENT || (table == OUT_GOT_PLT && !linker->plt.count);
    if (!is_optional && !(is_for_loader && output->header.sh_type != SHT_RELA))
        SCRIPT_FAIL(linker, rule->output->place, "the program needs '%s', which this discards", output->name.data);
    if (table == OUT_BUILD_ID)
        linker->script->options.build_id = BUILD_ID_NONE;
    output->members.count = 0;
}

static void match_tables(Linker *linker) {
    uint32_t count = 0;
    for (StandardOutput table = OUT_NONE + 1; table < OUT_SYMTAB; table++) {
        OutputSection *output = link_output(linker, table);
        const Elf64_Shdr *header = &output->header;
        if (table == OUT_EH_FRAME && output->members.count && !has_end_of_frames(linker))
            VEC_LAST(&output->members)->size = 0;
        VEC_EACH(member, &output->members) {
            if ((*member)->kind <= SECTION_MARKER || (*member)->kind == SECTION_MERGE_POOL)
                continue;
            // They count as the last sections of the first object, but for the zero that ends the unwind tables.
            uint64_t order = (uint64_t)(table == OUT_EH_FRAME ? linker->objects.count : 1) << 32 | 3U << 30 | count++;
            const InputRule *rule =
                offer(linker, (ScriptInput){*member, linker->objects.items[0], table_name(linker, table), NULL, order,
                                            header->sh_type, (uint32_t)header->sh_flags, (uint32_t)header->sh_entsize});
            if (!rule && table == OUT_BSS)
                VEC_LAST(&linker->script->orphans).name = ".bss";
            else if (rule && rule->output->type == OUTPUT_DISCARDED)
                discard_table(linker, table, rule);
        }
    }
}

// ---- Order within a rule

static long priority_of(const char *name) {
    const char *dot = strrchr(name, '.');
    char *end = NULL;
    long number = dot ? strtol(dot + 1, &end, 10) : 0;
    if (!dot || end == dot + 1 || *end || number < 0)
        return NO_PRIORITY;
    return !strncmp(name, ".ctors.", 7) || !strncmp(name, ".dtors.", 7) ? NO_PRIORITY - 1 - number : number;
}

static int compare_by(SortKey key, const ScriptInput *a, const ScriptInput *b) {
    if (key == SORT_ALIGNMENT)
        return (int)b->section->alignment_log2 - (int)a->section->alignment_log2;
    if (key == SORT_PRIORITY && priority_of(a->name) != priority_of(b->name))
        return priority_of(a->name) < priority_of(b->name) ? -1 : 1;
    return key == SORT_NOT ? 0 : strcmp(a->name, b->name);
}

static int compare_files(const ObjectFile *a, const ObjectFile *b) {
    int order = strcmp(a->path, b->path);
    size_t shared = MIN(a->member.length, b->member.length);
    if (!order && shared)
        order = memcmp(a->member.data, b->member.data, shared);
    return order ? order : (int)a->member.length - (int)b->member.length;
}

static int compare_places(const void *left, const void *right) {
    const ScriptInput *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

static int compare_inputs(const void *left, const void *right, void *context) {
    const ScriptInput *a = left, *b = right;
    int order = ((const InputRule *)context)->sorts_files ? compare_files(a->file, b->file) : 0;
    if (!order) // patterns that are sorted in different ways do not mix
        order = memcmp(b->pattern->sort, a->pattern->sort, sizeof a->pattern->sort);
    for (size_t i = 0; !order && i < COUNT_OF(a->pattern->sort); i++)
        order = compare_by(a->pattern->sort[i], a, b);
    return order ? order : compare_places(a, b);
}

static void remove_dropped(ScriptInputs *inputs) {
    uint32_t count = 0;
    VEC_EACH(input, inputs)
        if (section_is_live(input->section))
            inputs->items[count++] = *input;
    inputs->count = count;
}

void script_settle_inputs(Linker *linker) {
    Script *script = linker->script;
    match_tables(linker);
    remove_dropped(&script->orphans);
    if (script->orphans.count)
        qsort(script->orphans.items, script->orphans.count, sizeof(ScriptInput), compare_places);
    VEC_EACH(output, &script->outputs) {
        (*output)->has_inputs = false;
        script_output(linker, *output)->header = (Elf64_Shdr){0};
    }
    VEC_EACH(item, &script->rules) {
        InputRule *rule = *item;
        remove_dropped(&rule->inputs);
        if (rule->inputs.count)
            qsort_r(rule->inputs.items, rule->inputs.count, sizeof(ScriptInput), compare_inputs, rule);
        VEC_EACH(input, &rule->inputs)
            script_absorb(linker, rule->output, input);
    }
}
