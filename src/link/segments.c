#include "link/segments.h"

#include "link/object_file.h"

static void add_single(Linker *linker, Spans *spans, uint32_t type, StandardOutput index) {
    const OutputSection *output = link_output(linker, index);
    if (output->is_present)
        VEC_PUSH(&linker->arena, spans, (Span){type, output_permissions(output), output->number - 1U, output->number});
}

// Notes of different alignments are laid out differently, so they cannot share a segment.
static void add_notes(Linker *linker, Spans *spans) {
    for (uint32_t i = 0; i < linker->layout.count && output_is_loaded(output_at(linker, i)); i++) {
        const Elf64_Shdr *header = &output_at(linker, i)->header;
        if (header->sh_type != SHT_NOTE)
            continue;
        const Span *last = &VEC_LAST(spans);
        if (last->type != PT_NOTE || last->end != i ||
            output_at(linker, i - 1)->header.sh_addralign != header->sh_addralign)
            VEC_PUSH(&linker->arena, spans, (Span){PT_NOTE, PF_R, i, i});
        VEC_LAST(spans).end = i + 1;
    }
}

static bool is_relro(const OutputSection *output) {
    return output->is_relro;
}

// The first run of outputs that pass the test; it may be empty.
static Span find_run(const Linker *linker, uint32_t type, bool (*belongs)(const OutputSection *)) {
    Span span = {type, PF_R, 0, 0};
    while (span.first < linker->layout.count && !belongs(output_at(linker, span.first)))
        span.first++;
    for (span.end = span.first; span.end < linker->layout.count && belongs(output_at(linker, span.end));)
        span.end++;
    return span;
}

Span segments_thread_locals(const Linker *linker) {
    return find_run(linker, PT_TLS, output_is_thread_local);
}

Span segments_relro(const Linker *linker) {
    return linker->options->no_relro ? (Span){0} : find_run(linker, PT_GNU_RELRO, is_relro);
}

uint64_t segments_alignment(OutputSection *const *outputs, Span span) {
    uint64_t alignment = 1;
    for (uint32_t i = span.first; i < span.end; i++)
        alignment = MAX(alignment, outputs[i]->header.sh_addralign);
    return alignment;
}

static bool needs_executable_stack(Linker *linker) {
    if (linker->options->executable_stack != LINK_DEFAULT)
        return linker->options->executable_stack == LINK_YES;
    VEC_EACH(file, &linker->objects) {
        if (!(*file)->wants_executable_stack)
            continue;
        if (!linker->options->allows_executable_stack)
            diag_help(diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "'%s' requires an executable stack",
                                   object_file_name(&linker->arena, *file)),
                      "in C, taking the address of a nested function does that; -Wtrampolines shows where");
        return true;
    }
    return false;
}

Spans segments_plan(Linker *linker, const Spans *loads) {
    Span tls = segments_thread_locals(linker), relro = segments_relro(linker);
    if (!linker->stack_flags) // it warns, so it is asked only once
        linker->stack_flags = PF_R | PF_W | (needs_executable_stack(linker) ? PF_X : 0);
    Spans spans = {0};
    if (link_has_output(linker, OUT_INTERP))
        VEC_PUSH(&linker->arena, &spans, (Span){PT_PHDR, PF_R, 0, 0});
    add_single(linker, &spans, PT_INTERP, OUT_INTERP);
    VEC_EACH(load, loads)
        VEC_PUSH(&linker->arena, &spans, *load);
    add_single(linker, &spans, PT_DYNAMIC, OUT_DYNAMIC);
    add_notes(linker, &spans);
    if (tls.first < tls.end)
        VEC_PUSH(&linker->arena, &spans, tls);
    add_single(linker, &spans, PT_GNU_PROPERTY, OUT_PROPERTIES);
    add_single(linker, &spans, PT_GNU_EH_FRAME, OUT_EH_FRAME_HEADER);
    VEC_PUSH(&linker->arena, &spans, (Span){PT_GNU_STACK, linker->stack_flags, 0, 0});
    if (relro.first < relro.end)
        VEC_PUSH(&linker->arena, &spans, relro);
    if (spans.count >= PN_XNUM)
        diag_fatal(linker->diags, NO_LOC, "the output would have more than %d segments", PN_XNUM);
    return spans;
}

Elf64_Phdr segments_describe(const Linker *linker, OutputSection *const *outputs, Span span, size_t header_count) {
    Elf64_Phdr segment = {.p_type = span.type, .p_flags = span.flags, .p_align = segments_alignment(outputs, span)};
    if (span.type == PT_GNU_STACK) {
        segment.p_memsz = linker->options->stack_size;
        segment.p_align = 16;
    } else if (span.type == PT_PHDR) {
        segment.p_offset = sizeof(Elf64_Ehdr);
        segment.p_vaddr = linker->image_base + segment.p_offset;
        segment.p_filesz = segment.p_memsz = header_count * sizeof(Elf64_Phdr);
        segment.p_align = alignof(Elf64_Phdr);
    } else if (span.first < span.end) {
        segment.p_offset = outputs[span.first]->header.sh_offset;
        segment.p_vaddr = outputs[span.first]->header.sh_addr;
    }
    for (uint32_t i = span.first; i < span.end; i++) {
        const OutputSection *output = outputs[i];
        if (span.type == PT_TLS || output_takes_addresses(output))
            segment.p_memsz = output->header.sh_addr + output->header.sh_size - segment.p_vaddr;
        if (!output_is_zeros(output))
            segment.p_filesz = segment.p_memsz;
    }
    if (span.type == PT_GNU_RELRO) {
        segment.p_filesz = segment.p_memsz =
            align_up(segment.p_vaddr + segment.p_memsz, X64_PAGE_SIZE) - segment.p_vaddr;
        segment.p_align = 1;
    }
    segment.p_paddr = segment.p_vaddr + (span.first < span.end ? outputs[span.first]->load_distance : 0);
    return segment;
}

void segments_locate_thread_locals(Linker *linker) {
    Span span = segments_thread_locals(linker);
    Elf64_Phdr segment = segments_describe(linker, linker->layout.items, span, 0);
    linker->tls_start = segment.p_vaddr;
    linker->thread_pointer = align_up(segment.p_vaddr + segment.p_memsz, segment.p_align);
}
