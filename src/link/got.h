// link/got.h: the global offset table, the procedure linkage table, and copies of libraries' variables.
//
// An indirect function that cannot be preempted gets a PLT entry, and that entry is its address for all purposes.
#pragma once

#include "link/linker.h"
#include "x64/plt.h"

// Gives each symbol what the scan found it to need.
void got_allocate(Linker *linker);

// What a word of the GOT holds: `value`, or with a `type` what that dynamic relocation makes of it as an addend.
typedef struct {
    uint64_t value;
    uint32_t type, dynamic_symbol;
} GotWord;

// The type is known before the layout.
GotWord got_describe(const Linker *linker, GotEntry entry);

void got_write(const Linker *linker, char *out);
void got_write_plt(const Linker *linker, const InputSection *table, char *out);
void got_write_plt_slots(const Linker *linker, char *out);
void got_write_plt_relocations(const Linker *linker, char *out);

// These two take an entry as Slots numbers them.
static inline uint64_t got_entry_address(const Linker *linker, uint32_t entry) {
    assert(entry);
    return link_output_address(linker, OUT_GOT) + (entry - 1) * sizeof(uint64_t);
}

static inline uint64_t got_plt_entry_address(const Linker *linker, uint32_t entry) {
    assert(entry);
    if (UNLIKELY(linker->marks_branch_targets))
        return link_output_address(linker, OUT_SECOND_PLT) + (uint64_t)(entry - 1) * X64_PLT_ENTRY_SIZE;
    return link_output_address(linker, OUT_PLT) + x64_plt_entry_offset(entry - 1);
}

static inline bool got_is_indirect_function(const Symbol *symbol) {
    return symbol->type == STT_GNU_IFUNC && !symbol->is_preemptible && symbol->needs & NEEDS_PLT;
}
