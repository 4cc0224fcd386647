// The order of the work once the inputs are in, and the walks that repeat until no value changes.
#include <inttypes.h>

#include "link/layout.h"
#include "link/script/parse.h"
#include "link/script/steps.h"
#include "link/segments.h"
#include "link/symbols.h"

enum { MOST_WALKS = 100, WALKS_THAT_MAY_SHRINK_HEADERS = 4 };

// ---- Before the sections are matched

static void splice(Linker *linker, const Statements *added, uint32_t position) {
    Statements old = linker->script->statements, *all = &linker->script->statements;
    *all = (Statements){0};
    for (uint32_t i = 0; i <= old.count; i++) {
        for (uint32_t j = 0; i == position && j < added->count; j++)
            VEC_PUSH(&linker->arena, all, added->items[j]);
        if (i < old.count)
            VEC_PUSH(&linker->arena, all, old.items[i]);
    }
}

static void insert(Linker *linker, const Insertion *insertion) {
    const Statements *all = &linker->script->statements;
    uint32_t position = 0;
    while (position < all->count &&
           !(all->items[position]->output && !strcmp(all->items[position]->output->name, insertion->anchor)))
        position++;
    if (position == all->count)
        SCRIPT_FAIL(linker, insertion->place, "there is no output section '%s' to insert at", insertion->anchor);
    VEC_EACH(statement, &insertion->statements)
        if ((*statement)->output)
            (*statement)->output->is_inserted = true;
    splice(linker, &insertion->statements, position + !insertion->is_before);
}

static bool options_place_sections(const LinkOptions *options) {
    return options->section_starts.count || options->paging || options->is_raw_binary || options->orphan_handling;
}

void script_complete(Linker *linker) {
    if (!linker->script && !options_place_sections(linker->options))
        return;
    Script *script = script_of(linker);
    linker->has_scripted_layout =
        script->has_sections || script->replaces_default || options_place_sections(linker->options);
    if (linker->has_scripted_layout && !script->replaces_default) {
        Statements statements = {0};
        ScriptLexer lexer = lexer_open(linker, "the default script", script_default_text(linker));
        script_parse_sections(&lexer, &statements);
        script_announce(linker, &statements);
        splice(linker, &statements, 0);
    }
    VEC_EACH(insertion, &script->insertions)
        insert(linker, insertion);
    if (!linker->has_scripted_layout)
        return;
    const LinkOptions *options = linker->options;
    const char *unsupported = options->emits_relocations       ? "--emit-relocs"
                              : options->unique_patterns.count ? "--unique"
                              : options->ordering_path         ? "--symbol-ordering-file"
                              : options->keeps_text_prefixes   ? "-z keep-text-section-prefix"
                                                               : NULL;
    if (unsupported)
        diag_fatal(linker->diags, NO_LOC, "'%s' is not supported where a script or an option places sections",
                   unsupported);
    // Their size depends on offsets that a script may base on addresses.
    script->options.pack_relative_relocations = false;
    script_match_sections(linker);
}

// ---- Before the relocations are scanned

static const StandardOutput known_by_name[] = {OUT_TEXT, OUT_PREINIT_ARRAY, OUT_INIT_ARRAY, OUT_FINI_ARRAY};

static const OutputSection *find_namesake(const Linker *linker, StandardOutput standard) {
    const OutputStatement *output = script_find_output(linker->script, link_output(linker, standard)->name.data);
    return output ? script_output(linker, output) : NULL;
}

static uint32_t count_unknown_symbols(const Script *script) {
    uint32_t count = 0;
    VEC_EACH(symbol, &script->symbols)
        count += (*symbol)->value.is_unknown;
    return count;
}

void script_prepare(Linker *linker) {
    uint32_t unknown = UINT32_MAX;
    for (unsigned i = 0; i < MOST_WALKS && unknown != count_unknown_symbols(linker->script); i++) {
        unknown = count_unknown_symbols(linker->script);
        script_walk(&(Walk){linker, .is_early = true});
    }
    for (size_t i = 0; i < COUNT_OF(known_by_name); i++) { // .dynamic lists those that are present
        const OutputSection *namesake = find_namesake(linker, known_by_name[i]);
        link_output(linker, known_by_name[i])->is_present |= namesake && namesake->is_present;
    }
}

// ---- What the output statements leave unsaid

// `. = ALIGN(. != 0 ? 8 : 1)` and the like are how scripts align a section without keeping it when it is empty.
static bool keeps_section(const Expression *value) {
    const Expression *first = value->operands[0], *second = value->operands[1];
    switch (value->operation) {
    case OP_NUMBER: return value->number;
    case OP_DOT: return false;
    case OP_ADD: return first->operation != OP_DOT || second->operation != OP_NUMBER || second->number;
    case OP_ALIGN: return first->operation != OP_CHOOSE;
    default: return true;
    }
}

static void settle_header(Linker *linker, OutputStatement *output) {
    bool has_data = false, moves_dot = false, starts_with_data = false, has_assignment = false;
    VEC_EACH(item, &output->body) {
        const Statement *statement = *item;
        output->has_symbols |= statement->symbol && !statement->is_idle;
        has_assignment |= statement->kind == STATEMENT_ASSIGN;
        starts_with_data |= statement->kind == STATEMENT_DATA && !has_assignment;
        has_data |= statement->kind == STATEMENT_DATA;
        moves_dot |= statement->kind == STATEMENT_ASSIGN && !statement->symbol && keeps_section(statement->expression);
    }
    output->is_kept_if_empty = moves_dot;
    OutputSection *section = script_output(linker, output);
    bool has_inputs = output->has_inputs;
    if (has_data || (moves_dot && !has_inputs)) {
        uint32_t flags = has_inputs         ? (uint32_t)section->header.sh_flags & SHF_ALLOC
                         : starts_with_data ? SHF_ALLOC
                                            : DATA_FLAGS;
        script_absorb(linker, output, &(ScriptInput){.type = has_data ? SHT_PROGBITS : SHT_NOBITS, .flags = flags});
        output->has_inputs = has_inputs;
    }
    if (linker->options->paging == PAGING_NONE_WRITABLE && !strcmp(output->name, ".text"))
        section->header.sh_flags |= SHF_WRITE;
    section->members.count = 0;
    section->is_relro = false;
}

static Region *region_by_traits(Script *script, const Elf64_Shdr *header) {
    uint8_t traits = script_traits(header->sh_type, header->sh_flags);
    if (traits & TRAIT_ALLOCATED && !(traits & (TRAIT_READ_ONLY | TRAIT_CODE)))
        traits |= TRAIT_DATA;
    VEC_EACH(region, &script->regions)
        if ((*region)->wanted_traits & traits && !((*region)->unwanted_traits & traits))
            return *region;
    return &script->anywhere;
}

static void settle_regions(Linker *linker) {
    Script *script = linker->script;
    const OutputStatement *previous = NULL;
    VEC_EACH(item, &script->outputs) {
        OutputStatement *output = *item;
        output->region = &script->anywhere;
        if (output->load_region_name)
            output->load_region = script_find_region(linker, output->place, output->load_region_name);
        if (output->region_name)
            output->region = script_find_region(linker, output->place, output->region_name);
        else if (output->load_region && !output->address)
            output->region = output->load_region;
        if (previous && previous->region == output->region && !output->load_region && !output->load_address &&
            !output->address)
            output->load_region = previous->load_region;
        previous = output;
    }
    VEC_EACH(item, &script->outputs) {
        const Elf64_Shdr *header = &script_output(linker, *item)->header;
        if ((*item)->region == &script->anywhere && !(*item)->address && header->sh_flags & SHF_ALLOC)
            (*item)->region = region_by_traits(script, header);
    }
}

static void settle_outputs(Linker *linker) {
    script_settle_inputs(linker);
    VEC_EACH(output, &linker->script->outputs) // orphans choose their neighbours by the flags
        settle_header(linker, *output);
    script_place_orphans(linker);
    VEC_EACH(start, &linker->options->section_starts) {
        OutputStatement *output = script_find_output(linker->script, start->name);
        if (output)
            output->address = script_parse_constant(linker, start->address);
    }
    VEC_EACH(output, &linker->script->outputs)
        settle_header(linker, *output);
    settle_regions(linker);
}

// ---- Walks

// The other passes ask the standard outputs where the linker's tables are.
static void locate_table(Linker *linker, OutputSection *table) {
    const InputSection *first = NULL;
    uint64_t end = 0;
    VEC_EACH(item, &table->members) {
        const InputSection *member = *item;
        if (!first || member->address < first->address)
            first = member;
        end = MAX(end, member->address + member->size);
    }
    table->is_present = first && link_output(linker, first->output)->is_present;
    if (!first)
        return;
    const OutputSection *home = link_output(linker, first->output);
    table->header.sh_addr = first->address;
    table->header.sh_size = end - first->address;
    table->header.sh_offset = home->header.sh_offset + first->address - home->header.sh_addr;
    table->number = home->number;
}

static void locate_tables(Linker *linker) {
    for (StandardOutput table = OUT_NONE + 1; table < OUT_SYMTAB; table++)
        locate_table(linker, link_output(linker, table));
    for (size_t i = 0; i < COUNT_OF(known_by_name); i++) {
        const OutputSection *namesake = find_namesake(linker, known_by_name[i]);
        if (namesake && namesake->is_present)
            *link_output(linker, known_by_name[i]) = (OutputSection){
                link_output(linker, known_by_name[i])->name,
                namesake->header,
                {(InputSection **)namesake->members.items, namesake->members.count, namesake->members.count},
                .number = namesake->number,
                .is_present = true};
    }
}

// The loaded ones come first.
static OutputList list_outputs(Linker *linker) {
    OutputList ordered = {0};
    for (int is_loaded = 1; is_loaded >= 0; is_loaded--) {
        VEC_EACH(output, &linker->script->outputs) {
            OutputSection *section = script_output(linker, *output);
            if ((output_is_loaded(section) || !section->header.sh_type) == is_loaded)
                VEC_PUSH(&linker->arena, &ordered, section);
        }
    }
    for (uint32_t i = STANDARD_OUTPUT_COUNT; i < linker->outputs.count; i++) { // see late_sections.h
        const SectionList *members = &link_output(linker, i)->members;
        if (members->count && members->items[0]->kind == SECTION_ZEROS)
            VEC_PUSH(&linker->arena, &ordered, link_output(linker, i));
    }
    for (StandardOutput table = OUT_SYMTAB; table < STANDARD_OUTPUT_COUNT; table++)
        VEC_PUSH(&linker->arena, &ordered, link_output(linker, table));
    return ordered;
}

static bool is_in_relro(const DataSegment *data, const OutputSection *section) {
    const Elf64_Shdr *header = &section->header;
    return section->is_present && output_is_loaded(section) && header->sh_addr >= data->start &&
           header->sh_addr < data->relro_end - data->relro_offset;
}

// The data moves up so that what is read-only after relocation ends on a page boundary, or else to save a page.
static void adjust_data_segment(Linker *linker) {
    DataSegment *data = &linker->script->data_segment;
    uint64_t page = data->page_size, start = align_up(data->relro_end, page) - data->relro_offset;
    if (data->relro_end && !linker->options->no_relro)
        data->mode = DATA_ENDS_RELRO_ON_PAGE;
    for (uint32_t i = linker->script->outputs.count; i-- && data->mode == DATA_ENDS_RELRO_ON_PAGE;) {
        OutputSection *section = script_output(linker, linker->script->outputs.items[i]);
        if (!(section->is_relro = is_in_relro(data, section)))
            continue;
        start =
            (start - (output_takes_addresses(section) ? section->header.sh_size : 0)) & -section->header.sh_addralign;
    }
    uint64_t head = -data->start & (page - 1), tail = data->end & (page - 1);
    if (data->mode == DATA_ENDS_RELRO_ON_PAGE)
        data->start = start;
    else if (head && tail && data->start / page != data->end / page && head + tail <= page)
        data->mode = DATA_SAVES_PAGE;
}

// Returns the offset in the file after the loaded part.
static uint64_t walk_and_place(Linker *linker, Walk *walk, OutputList *ordered) {
    DataSegment *data = &linker->script->data_segment;
    if (data->page_size) {
        data->mode = DATA_UNADJUSTED;
        script_walk(&(Walk){linker, .is_trial = true});
        adjust_data_segment(linker);
    }
    script_walk(walk);
    layout_number(linker, ordered);
    locate_tables(linker);
    uint64_t end = script_make_segments(walk);
    locate_tables(linker);
    layout_place_dependents(linker);
    return end;
}

static void give_up(Linker *linker, const Statement *changed) {
    SCRIPT_FAIL(linker, changed ? changed->place : (ScriptPlace){0},
                "the addresses never settle: '%s' depends on its own result",
                !changed          ? "SIZEOF_HEADERS"
                : changed->output ? changed->output->name
                : changed->symbol ? changed->symbol->symbol->name
                                  : ".");
}

static void pass_links_on(Linker *linker) {
    for (StandardOutput index = OUT_NONE + 1; index < OUT_SYMTAB; index++) {
        const OutputSection *table = link_output(linker, index);
        Elf64_Shdr *home = table->is_present ? &linker->layout.items[table->number - 1]->header : NULL;
        if (home && home->sh_type == table->header.sh_type && table->header.sh_link) {
            home->sh_link = table->header.sh_link;
            home->sh_info = table->header.sh_info;
            home->sh_flags |= table->header.sh_flags & SHF_INFO_LINK;
        }
    }
}

// A raw image starts with the lowest load address.
static void lay_out_raw_binary(Linker *linker) {
    uint64_t start = UINT64_MAX;
    uint32_t count = 0;
    VEC_EACH(item, &linker->layout) {
        OutputSection *output = *item;
        if (!output_is_loaded(output) || output_is_zeros(output) || !output->header.sh_size)
            continue;
        linker->layout.items[count++] = output;
        start = MIN(start, output_load_address(output));
    }
    linker->layout.count = count;
    linker->file_size = 0;
    VEC_EACH(output, &linker->layout) {
        (*output)->header.sh_offset = output_load_address(*output) - start;
        if ((*output)->header.sh_offset >> 32)
            diag_fatal(linker->diags, NO_LOC,
                       "section '%.*s' is loaded more than 4 GB after the start of the raw image",
                       STR_ARGS((*output)->name));
        linker->file_size = MAX(linker->file_size, (*output)->header.sh_offset + (*output)->header.sh_size);
    }
    locate_tables(linker);
}

// It is GNU ld's default script that names _start, so a script without ENTRY starts elsewhere.
static void choose_entry(Linker *linker) {
    const Symbol *start = symbols_find(linker, STR("start"));
    const OutputSection *text = find_namesake(linker, OUT_TEXT);
    const char *address = arena_format(&linker->arena, "%" PRIu64, text ? text->header.sh_addr : 0);
    linker->script->options.entry = start && symbol_is_defined(start) ? "start" : address;
}

void script_lay_out(Linker *linker) {
    Script *script = linker->script;
    settle_outputs(linker);
    OutputList ordered = list_outputs(linker);
    for (unsigned count = 0, calm = 0; calm < 2; count++) {
        Walk walk = {.linker = linker};
        walk_and_place(linker, &walk, &ordered);
        uint64_t size = sizeof(Elf64_Ehdr) + linker->segments.count * sizeof(Elf64_Phdr);
        size = count < WALKS_THAT_MAY_SHRINK_HEADERS ? size : MAX(size, script->headers_size);
        calm = walk.changed || size != script->headers_size ? 0 : calm + 1;
        script->headers_size = size;
        if (!calm && count >= MOST_WALKS)
            give_up(linker, walk.changed);
    }
    uint64_t end = walk_and_place(linker, &(Walk){linker, .is_last = true}, &ordered);
    script_check_layout(linker);
    layout_name_and_connect(linker);
    pass_links_on(linker);
    for (uint32_t i = script->outputs.count; i < ordered.count; i++)
        layout_measure(linker, ordered.items[i]);
    layout_place_unloaded(linker, end);
    if (script->replaces_default && !linker->options->entry && !linker->is_shared)
        choose_entry(linker);
    if (linker->options->is_raw_binary)
        lay_out_raw_binary(linker);
}

void script_assign(Linker *linker) {
    for (unsigned count = 0, calm = 0; calm < 2; count++) {
        Walk walk = {.linker = linker};
        script_walk(&walk);
        calm = walk.changed ? 0 : calm + 1;
        if (!calm && count >= MOST_WALKS)
            give_up(linker, walk.changed);
    }
    script_walk(&(Walk){linker, .is_last = true});
}

SymbolPatterns script_version_patterns(const Linker *linker) {
    return linker->script ? linker->script->version_patterns : (SymbolPatterns){0};
}

bool script_places_or_defines(const Linker *linker) {
    return linker->script->statements.count || linker->script->insertions.count;
}
