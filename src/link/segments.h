// link/segments.h: the program headers other than PT_LOAD, which the default layout and scripts make alike.
#pragma once

#include "link/linker.h"
#include "x64/relocation.h"

// A program header that covers the outputs from `first` to before `end` of Linker.layout.
typedef struct {
    uint32_t type, flags;
    uint32_t first, end;
} Span;

typedef VEC(Span) Spans;

static inline bool output_is_loaded(const OutputSection *output) {
    return output->header.sh_flags & SHF_ALLOC;
}

static inline bool output_is_thread_local(const OutputSection *output) {
    return output_is_loaded(output) && output->header.sh_flags & SHF_TLS;
}

static inline bool output_is_zeros(const OutputSection *output) {
    return output->header.sh_type == SHT_NOBITS;
}

// .tbss is only a size: each thread has the memory, and the image has none for it.
static inline bool output_takes_addresses(const OutputSection *output) {
    return !(output_is_zeros(output) && output_is_thread_local(output));
}

static inline uint32_t output_permissions(const OutputSection *output) {
    uint64_t flags = output->header.sh_flags;
    return PF_R | (flags & SHF_WRITE || flags & SHF_TLS ? PF_W : 0) | (flags & SHF_EXECINSTR ? PF_X : 0);
}

static inline uint64_t layout_page_size(const Linker *linker) {
    return MAX(linker->options->page_size, X64_PAGE_SIZE);
}

static inline uint64_t output_load_address(const OutputSection *output) {
    return output->header.sh_addr + output->load_distance;
}

static inline OutputSection *output_at(const Linker *linker, uint32_t index) {
    return linker->layout.items[index];
}

// These two may be empty.
Span segments_thread_locals(const Linker *linker);
Span segments_relro(const Linker *linker);
// All of them in order, with `loads` in their place.
Spans segments_plan(Linker *linker, const Spans *loads);
// These two count the span in `outputs`.
uint64_t segments_alignment(OutputSection *const *outputs, Span span);
Elf64_Phdr segments_describe(const Linker *linker, OutputSection *const *outputs, Span span, size_t header_count);
// Once their addresses are known.
void segments_locate_thread_locals(Linker *linker);
