// obj/lto_symbols.h: the external symbols of objects that hold a compiler's IR and no code.
//
// gcc and LLVM both put a plain table beside the IR, for archivers. Failures are reported as in elf_reader.h.
#pragma once

#include "base/vec.h"
#include "obj/elf_reader.h"

typedef struct {
    const char *name;
    enum { LTO_UNDEFINED, LTO_COMMON, LTO_CODE, LTO_DATA, LTO_ZEROED_DATA } kind;
    bool is_weak;
} LtoSymbol;

typedef VEC(LtoSymbol) LtoSymbols;

// The one symbol in the ELF table of gcc's objects, unless they have code too.
static inline bool lto_is_gcc_marker(const ElfSymbols *symbols, uint32_t index) {
    return symbols->items[index].st_shndx == SHN_COMMON &&
           strcmp(elf_symbol_name(symbols, index), "__gnu_lto_slim") == 0;
}

static inline bool lto_has_bitcode_magic(Str image) {
    return str_starts_with(image, STR("BC\xc0\xde"));
}

const char *lto_read_gcc_symbols(Arena *arena, const ElfFile *file, LtoSymbols *symbols);
const char *lto_read_bitcode_symbols(Arena *arena, Str image, LtoSymbols *symbols);
