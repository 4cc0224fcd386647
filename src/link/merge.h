// link/merge.h: sections of strings or constants (SHF_MERGE), of which the output keeps each distinct piece once.
#pragma once

#include "link/linker.h"

// Puts the section into the pool for its output, entry size and alignment.
void merge_add_source(Linker *linker, ObjectFile *file, InputSection *section);
// Cuts the sources into pieces, and gives each pool its contents and size.
void merge_fill_pools(Linker *linker);
// Fetches those of the file's tables that so many calls of merge_offset_of could read much of.
void merge_prefetch(const ObjectFile *file, size_t lookups);
// An output that is one pool and not loaded, such as .debug_str, says so in its flags.
void merge_mark_outputs(Linker *linker);
void merge_write_pool(const Linker *linker, const InputSection *section, char *out);

// Not every x86-64 has an instruction for it, and the compiler's stand-in is a call.
static inline uint32_t merge_count_bits(uint32_t bits) {
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

// The place in its pool of a byte that lies inside the section.
static ALWAYS_INLINE uint32_t merge_offset_of(const MergedSection *merged, uint32_t offset) {
    MergeBlock block = merged->blocks[offset / MERGE_BLOCK];
    uint32_t ends_before = block.ends & ((1U << offset % MERGE_BLOCK) - 1);
    return offset + merged->shifts[block.earlier_ends + merge_count_bits(ends_before)];
}

// Where a byte of an input section ends up, after the layout.
static ALWAYS_INLINE uint64_t section_address_of(const ObjectFile *file, const InputSection *section, uint64_t offset) {
    if (LIKELY(section->kind != SECTION_MERGED))
        return section->address + offset;
    const MergedSection *merged = &file->merged.items[section->detail];
    uint64_t inside = (int64_t)offset < 0 ? 0 : MIN(offset, (uint64_t)section->size - 1);
    return merged->pool->address + merge_offset_of(merged, (uint32_t)inside) + (offset - inside);
}
