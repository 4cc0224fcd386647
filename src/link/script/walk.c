// One walk over the statements: it moves dot, and gives sections and symbols their addresses as GNU ld does.
#include <inttypes.h>

#include "link/script/steps.h"
#include "link/sections.h"

enum { LARGEST_FILL = 1 << 30 };

static void record(Walk *walk, Statement *statement, uint64_t result) {
    if (walk->is_trial)
        return;
    if (statement->result != result && !walk->changed)
        walk->changed = statement;
    statement->result = result;
}

static OutputSection *current_section(const Walk *walk) {
    return script_output(walk->linker, walk->output);
}

static bool is_writing(const Walk *walk) {
    return walk->is_last && current_section(walk)->header.sh_type != SHT_NOBITS;
}

static void put_bytes(Walk *walk, Str bytes) {
    sections_add_bytes(walk->linker, walk->output->index, bytes, 1)->address = walk->dot;
}

static void pad_to(Walk *walk, uint64_t address) {
    uint64_t size = address - walk->dot;
    if (size && is_writing(walk)) {
        if (size > LARGEST_FILL)
            SCRIPT_FAIL(walk->linker, walk->output->place,
                        "section '%s' would have %#" PRIx64
                        " bytes of padding; inside a section, a number is an offset from its start",
                        walk->output->name, size);
        bool is_code = current_section(walk)->header.sh_flags & SHF_EXECINSTR;
        Str pattern = walk->fill.length ? walk->fill : is_code ? STR("\x90") : STR("\0");
        char *bytes = arena_alloc(&walk->linker->arena, size);
        for (uint64_t i = 0; i < size; i++)
            bytes[i] = pattern.data[i % pattern.length];
        put_bytes(walk, (Str){bytes, size});
    }
    walk->dot = address;
}

static uint64_t alignment_of(Walk *walk, const Expression *expression, uint64_t otherwise) {
    if (!expression)
        return otherwise;
    uint64_t wanted = script_evaluate(walk, expression).offset, alignment = 1;
    while (alignment < wanted && alignment << 1)
        alignment <<= 1;
    return alignment;
}

// What stands in the output for an input: for merged strings their pool, in the place of its first source.
static InputSection *member_for(const Linker *linker, const ScriptInput *input) {
    InputSection *section = input->section;
    if (section->kind != SECTION_MERGED)
        return section->kind == SECTION_FOLDED ? NULL : section;
    InputSection *pool = input->file->merged.items[section->detail].pool;
    section->output = pool->output;
    return linker->merge_pools.items[pool->detail].sources.items[0] == section ? pool : NULL;
}

static void place_inputs(Walk *walk, Statement *statement) {
    uint64_t forced = alignment_of(walk, walk->output->member_alignment, 0);
    VEC_EACH(input, &statement->rule->inputs) {
        InputSection *member = member_for(walk->linker, input);
        if (!member)
            continue;
        pad_to(walk,
               align_up(walk->dot,
                        forced && member->kind != SECTION_EH_FRAME ? forced : (uint64_t)1 << member->alignment_log2));
        member->address = walk->dot;
        member->output = walk->output->index;
        walk->dot += member->size;
        if (walk->is_last)
            VEC_PUSH(&walk->linker->arena, &current_section(walk)->members, member);
    }
    record(walk, statement, walk->dot);
}

static void set_fill(Walk *walk, const Statement *statement) {
    walk->fill = statement->pattern;
    if (statement->expression && walk->is_last) {
        uint32_t word = __builtin_bswap32((uint32_t)script_evaluate_number(walk, statement->expression));
        walk->fill = (Str){arena_copy(&walk->linker->arena, &word, sizeof word), sizeof word};
    }
}

static void move_dot(Walk *walk, Statement *statement) {
    uint64_t address = value_address(script_evaluate_address(walk, statement->expression));
    if (!walk->output)
        walk->dot = walk->linker->script->anywhere.next = address;
    else if (address >= walk->dot)
        pad_to(walk, address);
    else if (walk->is_last)
        SCRIPT_FAIL(walk->linker, statement->place,
                    "this moves '.' backwards in section '%s', from %#" PRIx64 " to %#" PRIx64, walk->output->name,
                    walk->dot, address);
    record(walk, statement, address);
}

static void run(Walk *walk, Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_ASSIGN:
        if (!statement->symbol)
            move_dot(walk, statement);
        else if (!statement->is_idle) {
            uint64_t value = script_assign_symbol(walk, statement);
            record(walk, statement, statement->symbol->value.is_unknown ? 0 : ~value ^ statement->symbol->value.kind);
        }
        break;
    case STATEMENT_CHECK: script_evaluate(walk, statement->expression); break;
    case STATEMENT_INPUTS:
        if (!walk->is_early)
            place_inputs(walk, statement);
        break;
    case STATEMENT_DATA:
        if (is_writing(walk)) {
            uint64_t value = script_evaluate_number(walk, statement->expression);
            put_bytes(walk, (Str){arena_copy(&walk->linker->arena, &value, sizeof value), statement->size});
        }
        walk->dot += statement->size;
        break;
    case STATEMENT_FILL: set_fill(walk, statement); break;
    case STATEMENT_OUTPUT: UNREACHABLE();
    }
}

// ---- Output sections

static uint64_t largest_member_alignment(Walk *walk, const OutputStatement *output) {
    uint64_t largest = 1;
    VEC_EACH(statement, &output->body)
        if ((*statement)->rule)
            VEC_EACH(input, &(*statement)->rule->inputs)
                largest = MAX(largest, (uint64_t)1 << input->section->alignment_log2);
    if (output->has_inputs && !strcmp(output->name, ".eh_frame"))
        largest = MAX(largest, sizeof(uint64_t));
    return output->has_inputs ? MAX(largest, alignment_of(walk, output->member_alignment, 1)) : 1;
}

// The thread pointer's alignment is that of the first thread-local section.
static uint64_t thread_local_alignment(Walk *walk, const OutputStatement *first) {
    uint64_t largest = 1;
    VEC_EACH(output, &walk->linker->script->outputs) {
        if (!(script_output(walk->linker, *output)->header.sh_flags & SHF_TLS))
            continue;
        if (*output == first)
            first = NULL;
        if (first)
            return 1;
        largest = MAX(largest, largest_member_alignment(walk, *output));
    }
    return largest;
}

static void advance_region(Region *region, const OutputStatement *output, uint64_t end) {
    region->next = end;
    if (!region->first_misfit && (region->next < region->origin || region->next - region->origin > region->length))
        region->first_misfit = output;
}

static uint64_t choose_load_address(Walk *walk, const OutputStatement *output, uint64_t alignment, uint64_t padding) {
    const Elf64_Shdr *header = &script_output(walk->linker, output)->header;
    if (output->load_address)
        return script_evaluate_number(walk, output->load_address);
    if (output->load_region && output->aligns_load_with_input)
        return output->load_region->next + padding;
    if (output->load_region)
        return align_up(output->load_region->next,
                        output->load_region == output->region ? alignment : alignment_of(walk, output->alignment, 1));
    if (output->overlaid) {
        const OutputSection *before = script_output(walk->linker, output->overlaid);
        return before->header.sh_addr + before->load_distance + before->header.sh_size;
    }
    if (!output->region->last || !(header->sh_flags & SHF_ALLOC))
        return header->sh_addr;
    const OutputSection *last = script_output(walk->linker, output->region->last);
    if (header->sh_size && header->sh_addr + header->sh_size <= last->header.sh_addr)
        return header->sh_addr;
    return align_up(header->sh_addr + last->load_distance, alignment);
}

static void run_body(Walk *walk, const OutputStatement *output) {
    walk->output = output;
    walk->fill = STR("");
    if (output->fill)
        set_fill(walk, output->fill);
    VEC_EACH(statement, &output->body)
        run(walk, *statement);
    walk->output = NULL;
}

static void place_output(Walk *walk, Statement *statement) {
    OutputStatement *output = statement->output;
    OutputSection *section = script_output(walk->linker, output);
    Elf64_Shdr *header = &section->header;
    Region *region = output->region;
    bool is_allocated = header->sh_flags & SHF_ALLOC;
    uint64_t alignment = alignment_of(walk, output->alignment, 1);
    header->sh_addralign = MAX(alignment, header->sh_flags & SHF_TLS ? thread_local_alignment(walk, output) : 1);
    header->sh_addralign = MAX(header->sh_addralign, largest_member_alignment(walk, output));
    alignment = output->address ? alignment : header->sh_addralign;
    uint64_t dot_before = walk->dot, start = is_allocated || !output->has_inputs || output->type ? region->next : 0;
    if (output->address)
        start = script_evaluate_number(walk, output->address);
    if (output->overlaid) {
        start = link_output_address(walk->linker, output->overlaid->index);
        alignment = 1;
    }
    walk->dot = header->sh_addr = align_up(start, alignment);
    run_body(walk, output);
    header->sh_size = walk->dot - header->sh_addr;
    section->is_present = header->sh_size || (output->is_kept_if_empty && output->has_inputs);

    uint64_t load_address = choose_load_address(walk, output, alignment, header->sh_addr - start);
    section->load_distance = load_address - header->sh_addr;
    record(walk, statement, header->sh_addr + 3 * header->sh_size + 5 * section->load_distance);
    uint64_t size = header->sh_type == SHT_NOBITS && header->sh_flags & SHF_TLS ? 0 : header->sh_size;
    if (is_allocated && !output->load_region &&
        (size || (region->last ? header->sh_addr >= script_output(walk->linker, region->last)->header.sh_addr
                               : section->load_distance != 0)))
        region->last = output;
    bool takes_place = section->is_present
                           ? is_allocated
                           : (output->has_symbols || output->is_kept_if_empty) && (is_allocated || !output->has_inputs);
    uint64_t end = MAX(header->sh_addr + size, output->overlaid ? dot_before : 0);
    walk->dot = takes_place ? end : dot_before;
    if (!takes_place || !is_allocated)
        return;
    walk->neighbour = section->is_present ? output->index : walk->neighbour;
    advance_region(region, output, end);
    if (output->load_region && output->load_region != region &&
        (header->sh_type != SHT_NOBITS || output->aligns_load_with_input))
        advance_region(output->load_region, output, load_address + size);
}

// Once dot has been moved, a symbol that is set to it starts the next section rather than ends the last.
static void look_ahead_for_neighbour(Walk *walk, uint32_t position) {
    const Statements *statements = &walk->linker->script->statements;
    for (; position < statements->count; position++) {
        const OutputStatement *output = statements->items[position]->output;
        const OutputSection *section = output ? script_output(walk->linker, output) : NULL;
        if (section && section->is_present && section->header.sh_flags & SHF_ALLOC) {
            walk->neighbour = output->index;
            return;
        }
    }
}

static void reset_region(Walk *walk, Region *region) {
    if (region->origin_expression) {
        region->origin = script_evaluate_number(walk, region->origin_expression);
        region->length = script_evaluate_number(walk, region->length_expression);
    }
    region->next = region->origin;
    region->last = region->first_misfit = NULL;
}

void script_walk(Walk *walk) {
    Script *script = walk->linker->script;
    VEC_EACH(region, &script->regions)
        reset_region(walk, *region);
    reset_region(walk, &script->anywhere);
    script->walk_count++;
    look_ahead_for_neighbour(walk, 0);
    for (uint32_t i = 0; i < script->statements.count; i++) {
        Statement *statement = script->statements.items[i];
        if (!statement->output)
            run(walk, statement);
        else if (statement->output->index && walk->is_early)
            run_body(walk, statement->output);
        else if (statement->output->index)
            place_output(walk, statement);
        if (statement->kind == STATEMENT_ASSIGN && !statement->symbol)
            look_ahead_for_neighbour(walk, i);
    }
}
