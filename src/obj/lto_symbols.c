#include "obj/lto_symbols.h"

// ---- gcc

// After a symbol's name and the name of its group: its kind, visibility, size and slot.
enum { GCC_FIXED_PART = 1 + 1 + 8 + 4 };
enum { GCC_DEFINED, GCC_WEAK_DEFINED, GCC_UNDEFINED, GCC_WEAK_UNDEFINED, GCC_COMMON };
enum { GCC_IS_VARIABLE = 2, GCC_IS_IN_BSS = 1 };

// `types` is a version byte, and then a type and a kind of section for each symbol. Before gcc 10 it is empty.
static const char *read_gcc_table(Arena *arena, Str table, Str types, LtoSymbols *symbols) {
    for (size_t type = 1; table.length; type += 2) {
        LtoSymbol symbol = {str_take_until(&table, '\0').data, LTO_CODE, false};
        str_take_until(&table, '\0');
        if (table.length < GCC_FIXED_PART)
            return "is corrupt: its table of symbols for link-time optimization is cut short";
        char kind = table.data[0];
        symbol.is_weak = kind == GCC_WEAK_DEFINED || kind == GCC_WEAK_UNDEFINED;
        if (kind == GCC_UNDEFINED || kind == GCC_WEAK_UNDEFINED)
            symbol.kind = LTO_UNDEFINED;
        else if (kind == GCC_COMMON)
            symbol.kind = LTO_COMMON;
        else if (type + 1 < types.length && types.data[type] == GCC_IS_VARIABLE)
            symbol.kind = types.data[type + 1] == GCC_IS_IN_BSS ? LTO_ZEROED_DATA : LTO_DATA;
        VEC_PUSH(arena, symbols, symbol);
        table = (Str){table.data + GCC_FIXED_PART, table.length - GCC_FIXED_PART};
    }
    return NULL;
}

static bool has_prefix(const ElfFile *file, uint32_t section, Str prefix) {
    return section < file->section_count && str_starts_with(str_from(elf_section_name(file, section)), prefix);
}

// `ld -r` leaves a table for each of its inputs.
const char *lto_read_gcc_symbols(Arena *arena, const ElfFile *file, LtoSymbols *symbols) {
    *symbols = (LtoSymbols){0};
    const char *problem = NULL;
    for (uint32_t i = 1; i < file->section_count && !problem; i++) {
        if (!has_prefix(file, i, STR(".gnu.lto_.symtab")))
            continue;
        bool has_types = has_prefix(file, i + 1, STR(".gnu.lto_.ext_symtab"));
        Str types = has_types ? elf_section_contents(file, i + 1) : STR("");
        problem = read_gcc_table(arena, elf_section_contents(file, i), types, symbols);
    }
    return problem;
}

// ---- LLVM

typedef struct {
    ElfWord offset, count;
} Range;

typedef struct {
    ElfWord version;
    Range producer, modules, groups, symbols;
} BitcodeTable;

typedef struct {
    Range name, name_in_ir;
    ElfWord group, flags;
} BitcodeSymbol;

enum { STRINGS_BLOCK = 23, SYMBOLS_BLOCK = 25 };
enum { IS_UNDEFINED = 1 << 3, IS_WEAK = 1 << 4, IS_COMMON = 1 << 5, IS_GLOBAL = 1 << 10, IS_LLVMS_OWN = 1 << 11 };

// Such a block defines one abbreviation and uses it, in 24 bits. The length follows, five bits at a time with a sixth
// that says if there are more, and then the bytes from the next word on.
static Str blob_of_block(Str block) {
    uint64_t bits = 0, length = 0;
    memcpy(&bits, block.data, MIN(block.length, sizeof bits));
    unsigned at = 24;
    for (bool has_more = true; has_more && at + 6 <= 64; at += 6) {
        length |= (bits >> at & 31) << (at - 24) / 6 * 5;
        has_more = bits >> at & 32;
    }
    size_t start = align_up(at, 32) / 8;
    return start + length <= block.length ? (Str){block.data + start, length} : STR("");
}

// At the top level, each block starts with a word that holds its kind and one that holds its length.
static Str find_blob(Str image, uint32_t wanted) {
    for (size_t at = sizeof(ElfWord); at + sizeof(Range) <= image.length;) {
        const ElfWord *words = (const ElfWord *)(image.data + at);
        at += sizeof(Range);
        size_t length = MIN(words[1] * sizeof(ElfWord), image.length - at);
        if ((words[0] >> 2 & 0xff) == wanted)
            return blob_of_block((Str){image.data + at, length});
        at += length;
    }
    return STR("");
}

const char *lto_read_bitcode_symbols(Arena *arena, Str image, LtoSymbols *symbols) {
    const char *corrupt = "is corrupt: its table of symbols runs past its end";
    *symbols = (LtoSymbols){0};
    Str table = find_blob(image, SYMBOLS_BLOCK), strings = find_blob(image, STRINGS_BLOCK);
    if (table.length < sizeof(BitcodeTable))
        return "is LLVM bitcode without a table of symbols, which only LLVM's own tools can read";
    Range range = ((const BitcodeTable *)table.data)->symbols;
    if (range.offset + range.count * sizeof(BitcodeSymbol) > table.length)
        return corrupt;
    const BitcodeSymbol *symbol = (const BitcodeSymbol *)(table.data + range.offset);
    for (uint32_t i = 0; i < range.count; i++, symbol++) {
        if ((uint64_t)symbol->name.offset + symbol->name.count > strings.length)
            return corrupt;
        if (!(symbol->flags & IS_GLOBAL) || symbol->flags & IS_LLVMS_OWN)
            continue;
        const char *name = arena_string(arena, (Str){strings.data + symbol->name.offset, symbol->name.count});
        int kind = symbol->flags & IS_UNDEFINED ? LTO_UNDEFINED : symbol->flags & IS_COMMON ? LTO_COMMON : LTO_CODE;
        VEC_PUSH(arena, symbols, (LtoSymbol){name, kind, symbol->flags & IS_WEAK});
    }
    return NULL;
}
