// Sections that no rule takes. As in GNU ld, each joins the output of its name, or gets one after those of its kind.
#include "link/object_file.h"
#include "link/script/parse.h"
#include "link/script/steps.h"

typedef enum {
    KIND_CODE,
    KIND_CONSTANT,
    KIND_THREAD_LOCAL,
    KIND_DATA,
    KIND_ZEROS,
    KIND_NOTE,
    KIND_RELOCATIONS,
    KIND_UNLOADED,
    KIND_COUNT
} OrphanKind;

static const char *const usual_leaders[KIND_COUNT] = {".text", ".rodata", ".tdata",    ".data",
                                                      ".bss",  ".interp", ".rela.dyn", ".comment"};

typedef struct {
    Linker *linker;
    const OutputStatement *last[KIND_COUNT]; // the orphan that the next of its kind follows
    Map outputs_by_name;                     // 1 + an index into Script.outputs
} Orphanage;

static OrphanKind kind_of(const ScriptInput *input) {
    if (!(input->flags & SHF_ALLOC))
        return KIND_UNLOADED;
    if (input->type == SHT_NOTE)
        return KIND_NOTE;
    if (input->flags & SHF_TLS)
        return KIND_THREAD_LOCAL;
    if (input->type == SHT_NOBITS)
        return KIND_ZEROS;
    if (input->flags & SHF_WRITE)
        return KIND_DATA;
    return input->type == SHT_RELA ? KIND_RELOCATIONS : input->flags & SHF_EXECINSTR ? KIND_CODE : KIND_CONSTANT;
}

// The last output that has the same of these traits.
static const OutputStatement *find_alike(const Linker *linker, uint8_t traits, uint8_t mask, uint32_t type) {
    for (uint32_t i = linker->script->statements.count; i--;) {
        const OutputStatement *output = linker->script->statements.items[i]->output;
        const Elf64_Shdr *header = output && output->index ? &script_output(linker, output)->header : NULL;
        if (header && (output->has_inputs || header->sh_type == SHT_PROGBITS) &&
            (!type || (output->has_inputs && header->sh_type == type)) &&
            !((script_traits(header->sh_type, header->sh_flags) ^ traits) & mask))
            return output;
    }
    return NULL;
}

// NULL: it goes first.
static const OutputStatement *find_leader(const Linker *linker, const ScriptInput *input, OrphanKind kind) {
    const OutputStatement *leader = script_find_output(linker->script, usual_leaders[kind]);
    if (input->section->output == OUT_BUILD_ID) // a core dump has only the first page
        return leader ? leader : find_alike(linker, TRAIT_ALLOCATED, TRAIT_ALLOCATED, SHT_NOTE);
    const uint8_t loaded = TRAIT_ALLOCATED | TRAIT_CONTENTS, traits = script_traits(input->type, input->flags);
    uint8_t near = traits & TRAIT_CODE        ? loaded | TRAIT_CODE | TRAIT_THREAD_LOCAL
                   : traits & TRAIT_READ_ONLY ? loaded | TRAIT_READ_ONLY
                   : kind == KIND_ZEROS       ? TRAIT_ALLOCATED
                                              : loaded | TRAIT_THREAD_LOCAL;
    for (uint32_t round = 0; !leader && round < 2; round++) {
        uint32_t type = round ? SHT_NULL : input->type;
        leader = find_alike(linker, traits, (uint8_t)~TRAIT_DATA, type);
        if (!leader && kind == KIND_THREAD_LOCAL)
            leader = find_alike(linker, traits, TRAIT_THREAD_LOCAL, SHT_NULL);
        if (!leader)
            leader = find_alike(linker, kind == KIND_THREAD_LOCAL ? loaded : traits, near,
                                kind == KIND_THREAD_LOCAL ? SHT_NULL : type);
    }
    return leader;
}

static uint32_t position_after(const Statements *statements, const OutputStatement *output) {
    uint32_t position = output ? statements->count : 0;
    while (position && statements->items[position - 1]->output != output)
        position--;
    return position;
}

// The assignments that follow a section belong to it, up to one that moves dot for the next.
static uint32_t position_after_trailers(const Linker *linker, const OutputStatement *leader) {
    const Statements *statements = &linker->script->statements;
    uint32_t position = position_after(statements, leader), first_move = UINT32_MAX;
    for (bool sets_start = !leader; position < statements->count; position++) {
        const Statement *statement = statements->items[position];
        const OutputStatement *next = statement->output;
        if (next) {
            bool is_unloaded = next->has_inputs && !(script_output(linker, next)->header.sh_flags & SHF_ALLOC);
            return is_unloaded ? position : MIN(first_move, position);
        }
        if (statement->kind == STATEMENT_ASSIGN && !statement->symbol) {
            first_move = sets_start ? first_move : MIN(first_move, position);
            sets_start = false;
        }
    }
    return position;
}

static bool has_given_address(const Linker *linker, const char *name) {
    VEC_EACH(start, &linker->options->section_starts)
        if (!start->is_segment && !strcmp(start->name, name))
            return true;
    return false;
}

static OutputStatement *add_output(Orphanage *orphanage, const ScriptInput *input) {
    Linker *linker = orphanage->linker;
    Statements *statements = &linker->script->statements;
    OrphanKind kind = kind_of(input);
    Statement *statement = script_statement(linker, STATEMENT_OUTPUT, (ScriptPlace){0});
    OutputStatement *output = statement->output = ARENA_NEW(&linker->arena, OutputStatement);
    *output = (OutputStatement){.name = input->name, .is_orphan = true};
    script_add_output(linker, output);
    uint32_t position = statements->count;
    if (kind != KIND_UNLOADED && !has_given_address(linker, input->name)) {
        const OutputStatement *last = orphanage->last[kind], *leader = last ? last : find_leader(linker, input, kind);
        position = last ? position_after(statements, last) : position_after_trailers(linker, leader);
        if (leader) {
            output->region_name = leader->region_name;
            output->load_region_name = leader->load_region_name;
            output->segment_names = leader->segment_names;
        }
        orphanage->last[kind] = output;
    }
    VEC_PUSH(&linker->arena, statements, statement);
    memmove((void *)&statements->items[position + 1], (void *)&statements->items[position],
            (statements->count - 1 - position) * sizeof(Statement *));
    statements->items[position] = statement;
    VEC_PUSH(&linker->arena, &linker->script->outputs, output);
    return output;
}

static void report(Linker *linker, const ScriptInput *input) {
    const char *message = arena_format(&linker->arena, "the script has no place for section '%s' of '%s'", input->name,
                                       object_file_name(&linker->arena, input->file));
    if (linker->options->orphan_handling == ORPHANS_ERROR)
        diag_error(linker->diags, NO_LOC, "%s", message);
    else
        diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "%s", message);
}

static void adopt(Orphanage *orphanage, const ScriptInput *input) {
    Linker *linker = orphanage->linker;
    if (linker->options->orphan_handling >= ORPHANS_WARN && (input->file->id || input->section->size))
        report(linker, input);
    uint32_t *number = map_slot(&linker->arena, &orphanage->outputs_by_name, str_from(input->name));
    if (!*number) {
        add_output(orphanage, input);
        *number = linker->script->outputs.count;
    }
    OutputStatement *output = linker->script->outputs.items[*number - 1];
    if (!output->orphans) {
        Statement *statement = script_statement(linker, STATEMENT_INPUTS, output->place);
        output->orphans = statement->rule = ARENA_NEW(&linker->arena, InputRule);
        output->orphans->output = output;
        VEC_PUSH(&linker->arena, &output->body, statement);
        VEC_PUSH(&linker->arena, &linker->script->rules, output->orphans);
    }
    VEC_PUSH(&linker->arena, &output->orphans->inputs, *input);
    script_absorb(linker, output, input);
}

void script_place_orphans(Linker *linker) {
    Script *script = linker->script;
    Orphanage orphanage = {.linker = linker};
    for (uint32_t i = script->outputs.count; i--;)
        *map_slot(&linker->arena, &orphanage.outputs_by_name, str_from(script->outputs.items[i]->name)) = i + 1;
    VEC_EACH(input, &script->orphans)
        adopt(&orphanage, input);
    script->outputs.count = 0;
    VEC_EACH(statement, &script->statements)
        if ((*statement)->output && (*statement)->output->index)
            VEC_PUSH(&linker->arena, &script->outputs, (*statement)->output);
}
