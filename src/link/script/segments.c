// The program headers of a scripted layout: those that PHDRS lists, or else those that GNU ld would make.
#include <stdlib.h>

#include "link/script/steps.h"
#include "link/segments.h"
#include "link/symbols.h"

typedef struct {
    Elf64_Phdr header;
    OutputList outputs;
    const SegmentStatement *statement; // or NULL
    bool has_headers;
} Segment;

typedef VEC(Segment) Segments;

static uint64_t memory_size(const OutputSection *output) {
    return output_takes_addresses(output) ? output->header.sh_size : 0;
}

static int compare_load_addresses(const void *left, const void *right) {
    const OutputSection *a = *(OutputSection *const *)left, *b = *(OutputSection *const *)right;
    if (output_load_address(a) != output_load_address(b))
        return output_load_address(a) < output_load_address(b) ? -1 : 1;
    bool a_is_last = output_is_zeros(a) && memory_size(a), b_is_last = output_is_zeros(b) && memory_size(b);
    return a_is_last != b_is_last ? a_is_last - b_is_last : a->number - b->number;
}

// As by the start-up code of a static glibc.
static bool are_headers_read(const Linker *linker) {
    const Symbol *symbol = symbols_find(linker, STR("__ehdr_start"));
    return symbol && symbol->is_referenced && !symbol->file &&
           !map_get(&linker->script->symbols_by_name, symbol_name(symbol));
}

// ---- Without PHDRS

static bool starts_segment(const Linker *linker, const Segment *segment, const OutputSection *output) {
    const OutputSection *last = VEC_LAST(&segment->outputs);
    uint64_t page = layout_page_size(linker);
    uint64_t end = output_load_address(last) + memory_size(last), start = output_load_address(output);
    if (last->load_distance != output->load_distance || start < end)
        return true;
    if (!linker->options->paging && (end - 1) / page == start / page)
        return false;
    if (start - end >= align_up(end, page) - end + page)
        return true;
    if (output_is_zeros(last) && output_takes_addresses(last) && !output_is_zeros(output))
        return true;
    uint32_t has = segment->header.p_flags, needs = output_permissions(output);
    return !linker->options->paging && ((has ^ needs) & PF_X || ~has & needs & PF_W);
}

static void join(Linker *linker, Segment *segment, OutputSection *output) {
    VEC_PUSH(&linker->arena, &segment->outputs, output);
    segment->header.p_flags |= output_permissions(output);
}

static Segments group_loads(Linker *linker) {
    OutputList sorted = {0};
    VEC_EACH(output, &linker->layout)
        if (output_is_loaded(*output))
            VEC_PUSH(&linker->arena, &sorted, *output);
    Segments loads = {0};
    if (!sorted.count)
        return loads;
    qsort((void *)sorted.items, sorted.count, sizeof(OutputSection *), compare_load_addresses);
    VEC_EACH(output, &sorted) {
        if (!loads.count || starts_segment(linker, &VEC_LAST(&loads), *output))
            VEC_PUSH(&linker->arena, &loads, (Segment){.header.p_type = PT_LOAD});
        join(linker, &VEC_LAST(&loads), *output);
    }
    const Script *script = linker->script;
    uint64_t room = MIN(output_load_address(sorted.items[0]), sorted.items[0]->header.sh_addr);
    bool are_needed = are_headers_read(linker);
    bool are_wanted = are_needed || script->uses_headers_size || link_has_output(linker, OUT_INTERP);
    loads.items[0].has_headers = (are_needed || !linker->options->paging) &&
                                 (are_wanted ? room : room % layout_page_size(linker)) >= script->headers_size;
    return loads;
}

// The headers are no code, so if that comes first they get a segment of their own in the page before.
static void set_headers_apart(Linker *linker, Segment *first, Segments *all) {
    const OutputSection *code = first->outputs.items[0];
    uint64_t page = code->header.sh_addr & -layout_page_size(linker);
    if (!first->has_headers || !(code->header.sh_flags & SHF_EXECINSTR) || !page || linker->options->paging)
        return;
    first->has_headers = false;
    VEC_PUSH(&linker->arena, all,
             (Segment){{PT_LOAD, .p_vaddr = page, .p_paddr = page + code->load_distance}, .has_headers = true});
}

static Segments choose_segments(Linker *linker) {
    Segments loads = group_loads(linker), all = {0};
    Spans spans = segments_plan(linker, &(Spans){&(Span){.type = PT_LOAD}, 1, 1});
    VEC_EACH(span, &spans) {
        OutputList outputs = {linker->layout.items + span->first, span->end - span->first, 0};
        if (span->type == PT_LOAD) {
            if (loads.count)
                set_headers_apart(linker, loads.items, &all);
            VEC_EACH(load, &loads)
                VEC_PUSH(&linker->arena, &all, *load);
        } else if (span->type != PT_PHDR || (loads.count && loads.items[0].has_headers)) {
            VEC_PUSH(&linker->arena, &all,
                     (Segment){{.p_type = span->type, .p_flags = span->flags}, .outputs = outputs});
        }
    }
    return all;
}

// ---- With PHDRS

static void join_named(Linker *linker, Segments *segments, const OutputStatement *output, const char *name) {
    bool is_known = !strcmp(name, "NONE");
    OutputSection *section = script_output(linker, output);
    VEC_EACH(segment, segments) {
        if (strcmp(segment->statement->name, name) != 0)
            continue;
        is_known = true;
        if (section->is_present && output_is_loaded(section) &&
            !(output->is_orphan && segment->header.p_type == PT_INTERP))
            join(linker, segment, section);
    }
    if (!is_known)
        SCRIPT_FAIL(linker, output->place, "section '%s' is assigned to '%s', which PHDRS does not list", output->name,
                    name);
}

// A section that names no segment is in those of the one before; the first ones are in those of the next.
static Segments list_segments(Linker *linker) {
    const Script *script = linker->script;
    Segments segments = {0};
    VEC_EACH(statement, &script->segments)
        VEC_PUSH(&linker->arena, &segments,
                 (Segment){{.p_type = statement->type},
                           .statement = statement,
                           .has_headers = statement->has_file_header || statement->has_program_headers});
    StringList names = {0};
    VEC_EACH(output, &script->outputs)
        names = names.count ? names : (*output)->segment_names;
    VEC_EACH(output, &script->outputs) {
        names = (*output)->segment_names.count ? (*output)->segment_names : names;
        VEC_EACH(name, &names)
            join_named(linker, &segments, *output, *name);
    }
    VEC_EACH(segment, &segments)
        if (segment->outputs.count && segment->header.p_type != PT_LOAD)
            qsort((void *)segment->outputs.items, segment->outputs.count, sizeof(OutputSection *),
                  compare_load_addresses);
    return segments;
}

// ---- Offsets

static COLD _Noreturn void refuse(Linker *linker, const Segment *segment, const OutputSection *output,
                                  const char *problem) {
    SCRIPT_FAIL(linker, segment->statement ? segment->statement->place : (ScriptPlace){0}, "section '%.*s' %s",
                STR_ARGS(output->name), problem);
}

// Returns the offset after it. `lowest` is the lowest address of any section, which headers alone in a segment come
// before.
static uint64_t place_load(const Walk *walk, Segment *segment, uint64_t offset, uint64_t lowest) {
    Linker *linker = walk->linker;
    Elf64_Phdr *header = &segment->header;
    uint64_t page = linker->options->paging ? 1 : layout_page_size(linker),
             start = header->p_vaddr ? header->p_vaddr : lowest;
    uint64_t distance = header->p_paddr - header->p_vaddr;
    header->p_align = page;
    VEC_EACH(output, &segment->outputs) {
        header->p_align = MAX(header->p_align, (*output)->header.sh_addralign);
        if (output == segment->outputs.items || (*output)->header.sh_addr < start) {
            start = (*output)->header.sh_addr;
            distance = (*output)->load_distance;
        }
    }
    if (segment->has_headers) {
        if (start < offset && walk->is_last && segment->outputs.count)
            refuse(linker, segment, segment->outputs.items[0], "leaves no room before it for the program headers");
        linker->image_base = (start - offset) & -page;
        header->p_offset = segment->statement && !segment->statement->has_file_header ? sizeof(Elf64_Ehdr) : 0;
        header->p_vaddr = linker->image_base + header->p_offset;
        header->p_filesz = header->p_memsz = offset - header->p_offset;
        header->p_align = linker->image_base % header->p_align ? page : header->p_align;
    } else if (segment->outputs.count) {
        header->p_vaddr = start;
        header->p_offset = offset + ((start - offset) & (header->p_align - 1));
    }
    header->p_paddr = header->p_vaddr + distance;
    VEC_EACH(item, &segment->outputs) {
        OutputSection *output = *item;
        uint64_t inside = output->header.sh_addr - header->p_vaddr;
        output->header.sh_offset = header->p_offset + inside;
        header->p_memsz = MAX(header->p_memsz, output_takes_addresses(output) ? inside + output->header.sh_size : 0);
        if (!output_is_zeros(output))
            header->p_filesz = MAX(header->p_filesz, inside + output->header.sh_size);
        if (walk->is_last && output->load_distance != distance && !output_is_zeros(output) && output->header.sh_size)
            refuse(linker, segment, output,
                   "is not loaded at the same distance from its address as the rest of its segment");
        if (walk->is_last && header->p_filesz >> 40)
            refuse(linker, segment, output, "ends more than 1 TB after the start of its segment");
    }
    return header->p_filesz ? MAX(offset, header->p_offset + header->p_filesz) : offset;
}

// A loaded section that is in no segment still needs a place in the file.
static uint64_t place_strays(Linker *linker, uint64_t offset) {
    VEC_EACH(item, &linker->layout) {
        Elf64_Shdr *header = &(*item)->header;
        if (!output_is_loaded(*item) || header->sh_offset)
            continue;
        header->sh_offset = align_up(offset, MIN(header->sh_addralign, layout_page_size(linker)));
        offset = header->sh_offset + (output_is_zeros(*item) ? 0 : header->sh_size);
    }
    return offset;
}

uint64_t script_make_segments(Walk *walk) {
    Linker *linker = walk->linker;
    Segments segments = linker->script->segments.count ? list_segments(linker) : choose_segments(linker);
    uint64_t offset = sizeof(Elf64_Ehdr) + segments.count * sizeof(Elf64_Phdr), lowest = UINT64_MAX;
    VEC_EACH(output, &linker->layout) {
        (*output)->header.sh_offset = 0;
        lowest = MIN(lowest, output_is_loaded(*output) ? (*output)->header.sh_addr : UINT64_MAX);
    }
    linker->image_base = lowest;
    uint64_t headers_end = offset;
    VEC_EACH(segment, &segments) {
        if (segment->header.p_type != PT_LOAD)
            continue;
        if (segment->has_headers && offset != headers_end)
            SCRIPT_FAIL(linker, segment->statement->place, "only the first PT_LOAD can hold the headers");
        offset = place_load(walk, segment, offset, lowest);
    }
    bool has_headers = false;
    VEC_EACH(segment, &segments)
        has_headers |= segment->has_headers && segment->header.p_type == PT_LOAD;
    if (walk->is_last && !has_headers && are_headers_read(linker))
        diag_error(linker->diags, NO_LOC,
                   "the program uses '__ehdr_start', but the layout does not load the file's headers");
    offset = place_strays(linker, offset);
    linker->segments.count = 0;
    VEC_EACH(segment, &segments) {
        Elf64_Phdr header = segment->header;
        header.p_flags |= segment->has_headers ? PF_R : 0;
        if (header.p_type != PT_LOAD)
            header =
                segments_describe(linker, segment->outputs.items,
                                  (Span){header.p_type, header.p_flags, 0, segment->outputs.count}, segments.count);
        if (segment->statement && segment->statement->flags)
            header.p_flags = (uint32_t)script_evaluate_number(walk, segment->statement->flags);
        if (segment->statement && segment->statement->load_address)
            header.p_paddr = script_evaluate_number(walk, segment->statement->load_address);
        VEC_PUSH(&linker->arena, &linker->segments, header);
    }
    segments_locate_thread_locals(linker);
    return offset;
}
