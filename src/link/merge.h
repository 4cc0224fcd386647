// link/merge.h: sections of strings or constants (SHF_MERGE), of which the output keeps each distinct piece once.
#pragma once

#include "link/linker.h"

enum { MERGE_SHORTCUT_LOG2 = 5 };

// Puts the section into the pool for its output, entry size and alignment.
void merge_add_source(Linker *linker, ObjectFile *file, InputSection *section);
// Cuts the sources into pieces, and gives each pool its contents and size.
void merge_fill_pools(Linker *linker);
void merge_write_pool(const Linker *linker, const InputSection *section, char *out);

// Where a byte of an input section ends up, after the layout.
static ALWAYS_INLINE uint64_t section_address_of(const ObjectFile *file, const InputSection *section, uint64_t offset) {
    if (LIKELY(section->kind != SECTION_MERGED))
        return section->address + offset;
    const MergedSection *merged = &file->merged.items[section->detail];
    uint64_t inside = (int64_t)offset < 0 ? 0 : MIN(offset, (uint64_t)section->size - 1);
    uint32_t piece = merged->shortcuts[inside >> MERGE_SHORTCUT_LOG2];
    while (merged->starts[piece + 1] <= inside)
        piece++;
    return merged->pool->address + merged->offsets[piece] + (offset - merged->starts[piece]);
}
