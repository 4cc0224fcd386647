// link/prefetch.h: asking for memory before it is needed.
//
// A large link is far larger than the caches, and each pass comes back to inputs that have gone cold. Misses that are
// asked for together overlap, where those behind a branch or a pointer are paid for one by one.
#pragma once

#include "link/linker.h"

enum {
    CACHE_LINE_SIZE = 64,
    LONGEST_PREFETCH = 256 << 10, // more would push its own start out of the cache
    RELOCATIONS_AHEAD = 64,
};

// gcc takes a function that only prefetches for one without effect, and drops the calls of it.
static ALWAYS_INLINE void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

static inline void prefetch_range(const void *start, size_t size) {
    for (size_t offset = 0; offset < MIN(size, LONGEST_PREFETCH); offset += CACHE_LINE_SIZE)
        prefetch((const char *)start + offset);
}

// Few names span more than these two lines.
static ALWAYS_INLINE void prefetch_name(const char *name, size_t length) {
    prefetch(name);
    prefetch(name + length);
}

// Past the end of a section's relocations usually lie those of the next.
static ALWAYS_INLINE void prefetch_relocations_after(const ElfRelocation *relocation) {
    prefetch((const char *)relocation + RELOCATIONS_AHEAD * sizeof *relocation);
}

// What a walk over the file's symbols reads.
static inline void prefetch_symbols(const Linker *linker, const ObjectFile *file) {
    const ElfSymbols *symbols = &file->symbols;
    prefetch_range(symbols->items, symbols->first_global * sizeof *symbols->items);
    prefetch_range(file->sections, file->elf.section_count * sizeof *file->sections);
    for (uint32_t i = symbols->first_global; i < symbols->count; i++)
        prefetch(object_global(linker, file, i));
}
