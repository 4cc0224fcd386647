#include "link/layout.h"

#include "link/got.h"
#include "link/merge.h"
#include "link/provided.h"
#include "link/script.h"
#include "link/sections.h"
#include "link/segments.h"
#include "link/sort.h"
#include "link/workers.h"
#include "x64/relocation.h"

#define ADDRESS_LIMIT ((uint64_t)1 << 47)

// ---- Order

// The standard output that another one follows.
static StandardOutput anchor_of(const OutputSection *output) {
    uint64_t flags = output->header.sh_flags;
    if (!output_is_loaded(output))
        return OUT_COMMENT;
    if (flags & SHF_TLS)
        return output_is_zeros(output) ? OUT_TBSS : OUT_TDATA;
    if (flags & X64_SECTION_LARGE || output_permissions(output) == (PF_R | PF_W | PF_X))
        return flags & X64_SECTION_LARGE ? OUT_LARGE_BSS : OUT_BSS;
    if (flags & SHF_WRITE)
        return output_is_zeros(output) ? OUT_BSS : OUT_DATA;
    if (flags & SHF_EXECINSTR)
        return OUT_TEXT;
    return output->header.sh_type == SHT_NOTE ? OUT_BUILD_ID : OUT_RODATA;
}

// All outputs that have members, the empty ones too.
static OutputList order_outputs(Linker *linker) {
    VEC(uint64_t) keys = {0};
    for (uint32_t i = 1; i < linker->outputs.count; i++) {
        const OutputSection *output = link_output(linker, i);
        uint64_t rank = sections_is_standard(linker, i) ? 2 * i : 2 * anchor_of(output) + 1;
        if (output->members.count || i == OUT_SHSTRTAB)
            VEC_PUSH(&linker->arena, &keys, rank << 32 | i);
    }
    sort_by_upper_half(keys.items, keys.count, linker->arena);
    OutputList ordered = {0};
    VEC_EACH(key, &keys)
        VEC_PUSH(&linker->arena, &ordered, link_output(linker, (uint32_t)*key));
    return ordered;
}

void layout_number(Linker *linker, const OutputList *ordered) {
    link_output(linker, OUT_SHSTRTAB)->is_present = true;
    linker->layout.count = 0;
    VEC_EACH(output, ordered) {
        if ((*output)->is_present)
            VEC_PUSH(&linker->arena, &linker->layout, *output);
        (*output)->number = (uint16_t)MAX(linker->layout.count, 1);
    }
}

static void connect_headers(Linker *linker) {
    static const struct {
        uint8_t from, to;
    } links[] = {
        {OUT_HASH, OUT_DYNSYM},     {OUT_GNU_HASH, OUT_DYNSYM}, {OUT_VERSYM, OUT_DYNSYM}, {OUT_RELA_DYN, OUT_DYNSYM},
        {OUT_RELA_PLT, OUT_DYNSYM}, {OUT_DYNSYM, OUT_DYNSTR},   {OUT_VERDEF, OUT_DYNSTR}, {OUT_VERNEED, OUT_DYNSTR},
        {OUT_DYNAMIC, OUT_DYNSTR},  {OUT_SYMTAB, OUT_STRTAB},
    };
    for (size_t i = 0; i < COUNT_OF(links); i++)
        link_output(linker, links[i].from)->header.sh_link = link_output(linker, links[i].to)->number;
    Elf64_Shdr *plt_relocations = &link_output(linker, OUT_RELA_PLT)->header;
    plt_relocations->sh_info = link_output(linker, OUT_GOT_PLT)->number;
    if (!linker->is_dynamic)
        plt_relocations->sh_link = link_output(linker, OUT_SYMTAB)->number;
}

void layout_name_and_connect(Linker *linker) {
    Bytes names = {0};
    bytes_append(&linker->arena, &names, "", 1);
    VEC_EACH(output, &linker->layout) {
        (*output)->header.sh_name = names.count;
        bytes_append(&linker->arena, &names, (*output)->name.data, (*output)->name.length);
        bytes_append(&linker->arena, &names, "", 1);
    }
    sections_add_bytes(linker, OUT_SHSTRTAB, bytes_text(&names), 1);
    connect_headers(linker);
}

static void check_address(Diags *diags, const OutputSection *output, uint64_t end) {
    if (end > ADDRESS_LIMIT)
        diag_fatal(diags, NO_LOC, "section '%.*s' does not fit into the address space", STR_ARGS(output->name));
}

void layout_measure(Linker *linker, OutputSection *output) {
    uint64_t size = 0, largest = MAX(output->header.sh_addralign, 1);
    VEC_EACH(item, &output->members) {
        InputSection *member = *item;
        uint64_t alignment = (uint64_t)1 << member->alignment_log2;
        member->address = align_up(size, alignment);
        size = member->address + member->size;
        largest = MAX(largest, alignment);
        check_address(linker->diags, output, size);
    }
    output->header.sh_size = size;
    output->header.sh_addralign = largest;
}

// ---- Segments

// The first one also holds the file's headers, so it is there even without sections.
static void add_loads(Linker *linker, Spans *spans) {
    uint32_t read_only = linker->options->no_read_only_segment && !linker->options->separate_code ? PF_R | PF_X : PF_R;
    VEC_PUSH(&linker->arena, spans, (Span){PT_LOAD, read_only, 0, 0});
    bool after_zeros = false;
    for (uint32_t i = 0; i < linker->layout.count && output_is_loaded(output_at(linker, i)); i++) {
        const OutputSection *output = output_at(linker, i);
        uint32_t flags = output_permissions(output) == PF_R ? read_only : output_permissions(output);
        if (VEC_LAST(spans).flags != flags || (after_zeros && !output_is_zeros(output)))
            VEC_PUSH(&linker->arena, spans, (Span){PT_LOAD, flags, i, i});
        VEC_LAST(spans).end = i + 1;
        after_zeros = output_is_zeros(output) && output_takes_addresses(output);
    }
}

// ---- Addresses

// Returns the address after them.
static uint64_t place_outputs(Linker *linker, uint32_t first, uint32_t end, uint64_t address) {
    uint64_t tls_end = 0;
    for (uint32_t i = first; i < end; i++) {
        OutputSection *output = output_at(linker, i);
        Elf64_Shdr *header = &output->header;
        header->sh_addr =
            align_up(output_takes_addresses(output) ? address : MAX(address, tls_end), header->sh_addralign);
        *(output_takes_addresses(output) ? &address : &tls_end) = header->sh_addr + header->sh_size;
        check_address(linker->diags, output, header->sh_addr + header->sh_size);
    }
    return address;
}

// Only whole pages can be protected, so the part that is moves up until it ends as near to a boundary as it can.
static uint64_t shift_for_relro(Linker *linker, Span relro, uint64_t address) {
    uint64_t alignment = segments_alignment(linker->layout.items, relro), start = align_up(address, alignment);
    uint64_t end = place_outputs(linker, relro.first, relro.end, start);
    return start + ((align_up(end, X64_PAGE_SIZE) - end) & ~(alignment - 1));
}

typedef struct {
    uint64_t address, offset;
} Position;

// `headers_size` is 0 for all but the first segment.
static Elf64_Phdr place_load(Linker *linker, Span span, Span relro, Position *next, uint64_t headers_size) {
    uint64_t alignment = MAX(segments_alignment(linker->layout.items, span), layout_page_size(linker));
    uint64_t start = align_up(next->address, alignment) + next->offset % alignment, bias = start - next->offset;
    uint64_t address = start + headers_size;
    uint32_t first = span.first;
    if (relro.first < relro.end && relro.first == span.first && !headers_size) {
        start = shift_for_relro(linker, relro, start);
        address = align_up(place_outputs(linker, relro.first, relro.end, start), X64_PAGE_SIZE);
        first = relro.end;
    } else if (!headers_size) {
        start = address = align_up(start, output_at(linker, first)->header.sh_addralign);
    }
    uint64_t file_end = address;
    address = place_outputs(linker, first, span.end, address);
    for (uint32_t i = span.first; i < span.end; i++) {
        OutputSection *output = output_at(linker, i);
        output->header.sh_offset = output->header.sh_addr - bias;
        if (!output_is_zeros(output))
            file_end = MAX(file_end, output->header.sh_addr + output->header.sh_size);
    }
    *next = (Position){address, file_end - bias};
    return (Elf64_Phdr){PT_LOAD, span.flags, start - bias, start, start, file_end - start, address - start, alignment};
}

// Returns the offset in the file after the loaded part.
static uint64_t place_segments(Linker *linker) {
    const LinkOptions *options = linker->options;
    Span tls = segments_thread_locals(linker), relro = segments_relro(linker);
    if (tls.first < tls.end)
        output_at(linker, tls.first)->header.sh_addralign = segments_alignment(linker->layout.items, tls);
    Spans loads = {0};
    add_loads(linker, &loads);
    Spans spans = segments_plan(linker, &loads);
    VEC_RESERVE(&linker->arena, &linker->segments, spans.count);
    linker->segments.count = spans.count;

    uint64_t headers_size = sizeof(Elf64_Ehdr) + spans.count * sizeof(Elf64_Phdr);
    Position next = {options->image_base || linker->is_position_independent ? options->image_base : X64_FIXED_BASE, 0};
    for (uint32_t i = 0; i < spans.count; i++) {
        Span span = spans.items[i];
        if (span.type != PT_LOAD)
            continue;
        bool is_padded = options->separate_code && span.flags & PF_X;
        next.offset = align_up(next.offset, is_padded ? layout_page_size(linker) : 1);
        linker->segments.items[i] = place_load(linker, span, relro, &next, headers_size);
        next.offset = align_up(next.offset, is_padded ? layout_page_size(linker) : 1);
        if (headers_size)
            linker->image_base = linker->segments.items[i].p_vaddr;
        headers_size = 0;
    }
    for (uint32_t i = 0; i < spans.count; i++) {
        Elf64_Phdr *segment = &linker->segments.items[i];
        if (spans.items[i].type != PT_LOAD)
            *segment = segments_describe(linker, linker->layout.items, spans.items[i], spans.count);
    }
    segments_locate_thread_locals(linker);
    return next.offset;
}

void layout_place_unloaded(Linker *linker, uint64_t offset) {
    VEC_EACH(output, &linker->layout) {
        Elf64_Shdr *header = &(*output)->header;
        if (output_is_loaded(*output))
            continue;
        header->sh_offset = align_up(offset, header->sh_addralign);
        offset = header->sh_offset + (output_is_zeros(*output) ? 0 : header->sh_size);
    }
    linker->section_table_offset = align_up(offset, alignof(Elf64_Shdr));
    linker->file_size = linker->section_table_offset + (linker->layout.count + 1) * sizeof(Elf64_Shdr);
}

// An empty output is left out, but its symbols still need an address: the end of the one before.
static void place_members(Linker *linker, const OutputList *ordered) {
    uint64_t end = linker->image_base;
    VEC_EACH(item, ordered) {
        OutputSection *output = *item;
        if (!output_is_loaded(output))
            return;
        if (!output->is_present)
            output->header.sh_addr = end;
        else if (output_takes_addresses(output))
            end = output->header.sh_addr + output->header.sh_size;
        VEC_EACH(member, &output->members)
            (*member)->address += output->header.sh_addr;
    }
}

static void place_symbol(Linker *linker, Symbol *symbol) {
    const InputSection *section = symbol->section;
    if (section)
        symbol->value = section_is_live(section)
                            ? section_address_of(linker->objects.items[section->file], section, symbol->value)
                            : 0;
    if (!symbol->slots)
        return;
    Slots *slots = &linker->slots.items[symbol->slots];
    if (got_is_indirect_function(symbol) || (slots->plt && symbol->needs & NEEDS_FIXED_ADDRESS)) {
        slots->resolver = symbol->value;
        symbol->value = got_plt_entry_address(linker, slots->plt);
    }
}

void layout_place_dependents(Linker *linker) {
    VEC_EACH(fold, &linker->folds) {
        fold->section->address = fold->kept->address;
        fold->section->output = fold->kept->output;
    }
    provided_place(linker);
}

static void lay_out_by_default(Linker *linker) {
    OutputList ordered = order_outputs(linker);
    layout_number(linker, &ordered);
    layout_name_and_connect(linker);
    VEC_EACH(output, &ordered)
        layout_measure(linker, *output);
    layout_place_unloaded(linker, place_segments(linker));
    place_members(linker, &ordered);
    layout_place_dependents(linker);
    if (linker->script)
        script_assign(linker);
}

void layout_image(Linker *linker) {
    if (linker->has_scripted_layout)
        script_lay_out(linker);
    else
        lay_out_by_default(linker);
    link_for_each_symbol(linker, place_symbol);
    VEC_EACH(symbol, &linker->promoted)
        place_symbol(linker, *symbol);
}
