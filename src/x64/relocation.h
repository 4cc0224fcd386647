// x64/relocation.h: what each relocation computes, and the instruction sequences that a linker may shorten.
// The reference is the System V x86-64 psABI, chapters 4.4, 11 and 12.
#pragma once

#include <elf.h>

#include "base/core.h"

// S: the symbol. A: the addend. P: the place. L: the symbol's PLT entry, or S. G: its GOT entry. GOT: the table's base.
typedef enum {
    FORMULA_UNKNOWN,
    FORMULA_NONE,
    FORMULA_ABSOLUTE,      // S + A
    FORMULA_RELATIVE,      // S + A - P
    FORMULA_PLT,           // L + A - P
    FORMULA_GOT,           // G + A - P
    FORMULA_GOT_RELAXABLE, // the same, in an instruction that may take S + A - P instead
    FORMULA_GOT_OFFSET,    // G + A - GOT
    FORMULA_FROM_GOT,      // S + A - GOT
    FORMULA_PLT_FROM_GOT,  // L + A - GOT
    FORMULA_GOT_BASE,      // GOT + A - P
    FORMULA_SIZE,          // the symbol's size + A
    // The rest are for thread-local symbols.
    FORMULA_TLS_GENERAL,     // the GOT's pair of module and offset, from P
    FORMULA_TLS_MODULE,      // the GOT's pair for this module, from P
    FORMULA_TLS_IN_MODULE,   // S + A from the start of the module's block
    FORMULA_TLS_GOT,         // the GOT's entry with the offset from the thread pointer, from P
    FORMULA_TLS_FROM_THREAD, // S + A from the thread pointer
    FORMULA_TLS_DESCRIPTOR,  // the GOT's descriptor, from P
    FORMULA_TLS_DESCRIPTOR_CALL,
} Formula;

typedef enum { FITS_EITHER, FITS_SIGNED, FITS_UNSIGNED } FieldRange;

#define X64_RELOCATIONS(X)                        \
    /* type, formula, bytes, range */             \
    X(NONE, NONE, 0, EITHER)                      \
    X(64, ABSOLUTE, 8, EITHER)                    \
    X(32, ABSOLUTE, 4, UNSIGNED)                  \
    X(32S, ABSOLUTE, 4, SIGNED)                   \
    X(16, ABSOLUTE, 2, EITHER)                    \
    X(8, ABSOLUTE, 1, EITHER)                     \
    X(PC64, RELATIVE, 8, EITHER)                  \
    X(PC32, RELATIVE, 4, SIGNED)                  \
    X(PC16, RELATIVE, 2, EITHER)                  \
    X(PC8, RELATIVE, 1, SIGNED)                   \
    X(PLT32, PLT, 4, SIGNED)                      \
    X(GOTPCREL, GOT, 4, SIGNED)                   \
    X(GOTPCREL64, GOT, 8, EITHER)                 \
    X(GOTPCRELX, GOT_RELAXABLE, 4, SIGNED)        \
    X(REX_GOTPCRELX, GOT_RELAXABLE, 4, SIGNED)    \
    X(GOT32, GOT_OFFSET, 4, SIGNED)               \
    X(GOT64, GOT_OFFSET, 8, EITHER)               \
    X(GOTPLT64, GOT_OFFSET, 8, EITHER)            \
    X(GOTOFF64, FROM_GOT, 8, EITHER)              \
    X(PLTOFF64, PLT_FROM_GOT, 8, EITHER)          \
    X(GOTPC32, GOT_BASE, 4, SIGNED)               \
    X(GOTPC64, GOT_BASE, 8, EITHER)               \
    X(SIZE32, SIZE, 4, UNSIGNED)                  \
    X(SIZE64, SIZE, 8, EITHER)                    \
    X(TLSGD, TLS_GENERAL, 4, SIGNED)              \
    X(TLSLD, TLS_MODULE, 4, SIGNED)               \
    X(DTPOFF32, TLS_IN_MODULE, 4, SIGNED)         \
    X(DTPOFF64, TLS_IN_MODULE, 8, EITHER)         \
    X(GOTTPOFF, TLS_GOT, 4, SIGNED)               \
    X(TPOFF32, TLS_FROM_THREAD, 4, SIGNED)        \
    X(TPOFF64, TLS_FROM_THREAD, 8, EITHER)        \
    X(GOTPC32_TLSDESC, TLS_DESCRIPTOR, 4, SIGNED) \
    X(TLSDESC_CALL, TLS_DESCRIPTOR_CALL, 0, EITHER)

typedef struct {
    uint8_t formula, size, range, unused;
} RelocationInfo;

enum { X64_RELOCATION_LIMIT = R_X86_64_REX_GOTPCRELX + 1 };
extern const RelocationInfo x64_relocation_table[X64_RELOCATION_LIMIT];

static inline RelocationInfo x64_relocation_info(uint32_t type) {
    return type < X64_RELOCATION_LIMIT ? x64_relocation_table[type] : (RelocationInfo){0};
}

// Of a type whose formula is known.
const char *x64_relocation_name(uint32_t type);

// What a dynamic linker is asked to do, and the other facts that a linker needs about the machine.
enum {
    DYNAMIC_WORD = R_X86_64_64,
    DYNAMIC_NEAR = R_X86_64_PC32, // only for link_for_host
    DYNAMIC_RELATIVE = R_X86_64_RELATIVE,
    DYNAMIC_GOT = R_X86_64_GLOB_DAT,
    DYNAMIC_PLT = R_X86_64_JUMP_SLOT,
    DYNAMIC_COPY = R_X86_64_COPY,
    DYNAMIC_INDIRECT = R_X86_64_IRELATIVE,
    DYNAMIC_TLS_MODULE = R_X86_64_DTPMOD64,
    DYNAMIC_TLS_IN_MODULE = R_X86_64_DTPOFF64,
    DYNAMIC_TLS_FROM_THREAD = R_X86_64_TPOFF64,
    DYNAMIC_TLS_DESCRIPTOR = R_X86_64_TLSDESC,

    X64_PAGE_SIZE = 0x1000,
    X64_FIXED_BASE = 0x400000,
    X64_CODE_FILL = 0x90,           // a no-op, since the pieces of .init run on into one another
    X64_SECTION_LARGE = 0x10000000, // SHF_X86_64_LARGE
    X64_LARGE_COMMON = 0xff02,      // SHN_X86_64_LCOMMON
};

// Writes the low bytes of `value`. False if it does not fit.
static ALWAYS_INLINE bool x64_store_field(char *field, RelocationInfo info, uint64_t value) {
    if (LIKELY(info.size == 4)) {
        memcpy(field, &value, 4);
        return !((value + (info.range == FITS_SIGNED ? 1U << 31 : 0)) >> 32);
    }
    if (LIKELY(info.size == 8)) {
        memcpy(field, &value, 8);
        return true;
    }
    memcpy(field, &value, info.size);
    uint64_t limit = (uint64_t)1 << 8 * info.size;
    return value + limit / 2 < limit || (info.range == FITS_EITHER && value < limit);
}

// Whether the code around the field at `offset` is a sequence that the functions below can rewrite.
bool x64_can_relax(Formula formula, Str code, uint64_t offset);

// These take the field's place in a copy of that code. The general and module forms end in a call to
// __tls_get_addr, whose relocation must be skipped afterwards.

// The instruction reaches the symbol itself rather than its GOT entry; the field stays relative to its own end.
void x64_relax_got(char *field);
// Computes the address, or for TLS_GOT and TLS_DESCRIPTOR the offset, from a constant offset from the thread pointer.
void x64_relax_tls_to_constant(Formula formula, char *field, int32_t from_thread);
// The same from the offset in a GOT entry, which lies `distance` bytes after the field.
void x64_relax_tls_to_got(Formula formula, char *field, int32_t distance);

// Whether it is the operand of a direct call or jump in `code`, and so takes no address that a program could see.
static inline bool x64_relocation_is_branch(uint32_t type, Str code, uint64_t at) {
    if ((type != R_X86_64_PLT32 && type != R_X86_64_PC32) || at < 1 || at > code.length)
        return false;
    uint8_t opcode = (uint8_t)code.data[at - 1];
    return opcode == 0xe8 || opcode == 0xe9 || (opcode >> 4 == 8 && at >= 2 && code.data[at - 2] == 0x0f);
}
