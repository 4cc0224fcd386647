// x64/plt.h: the procedure linkage table, in the psABI's form for lazy binding.
//
// An entry jumps through its slot in .got.plt. Until the function is bound, the slot leads back into the entry,
// which pushes its number and goes by way of the header to the dynamic linker.
// Under IBT both of those places start with endbr64, so the jumps move to a second table, which has no header.
#pragma once

#include "base/core.h"

enum {
    X64_PLT_HEADER_SIZE = 16,
    X64_PLT_ENTRY_SIZE = 16,
    X64_PLT_UNBOUND_OFFSET = 6, // where in its entry a slot leads at first
    X64_PLT_RESERVED_SLOTS = 3, // the address of _DYNAMIC, and two for the dynamic linker
};

static inline uint64_t x64_plt_entry_offset(uint32_t number) {
    return X64_PLT_HEADER_SIZE + (uint64_t)number * X64_PLT_ENTRY_SIZE;
}

static inline uint64_t x64_plt_slot_offset(uint32_t number) {
    return (X64_PLT_RESERVED_SLOTS + (uint64_t)number) * sizeof(uint64_t);
}

// Writes the header and `count` entries of a table at `address`, whose slots are at `slots`.
void x64_write_plt(char *out, uint64_t address, uint64_t slots, uint32_t count, bool has_second);
void x64_write_second_plt(char *out, uint64_t address, uint64_t slots, uint32_t count);

// For reading any linker's table: the size of its entries, or 0 if its shape is none of the psABI's.
unsigned x64_plt_entry_size(Str table);
// The address of the slot that an entry at `address` jumps through. False if it does not start by doing so.
bool x64_plt_find_slot(Str entry, uint64_t address, uint64_t *slot);
