// link/reference.h: what a relocation refers to, and how its instruction will be rewritten.
// Scanning and applying relocations must agree on both, so both ask here.
#pragma once

#include "link/linker.h"
#include "x64/relocation.h"

typedef struct {
    Symbol *symbol;        // NULL for a local symbol that has not been promoted
    InputSection *section; // NULL if it is absolute, undefined or in a library
} Referent;

static ALWAYS_INLINE Referent referent_of(const Linker *linker, const ObjectFile *file, uint32_t index) {
    if (index < file->symbols.first_global)
        return (Referent){UNLIKELY(file->promoted) ? file->promoted[index] : NULL, object_symbol_section(file, index)};
    Symbol *symbol = object_global(linker, file, index);
    return (Referent){symbol, symbol->section};
}

static inline bool referent_is_preemptible(Referent referent) {
    return referent.symbol && referent.symbol->is_preemptible;
}

static inline bool referent_is_dropped(Referent referent) {
    return referent.section && !section_is_live(referent.section);
}

// Whether the relocation names a known type, a symbol and a place that exist.
static ALWAYS_INLINE bool relocation_is_sound(const ObjectFile *file, const ElfRelocation *relocation,
                                              RelocationInfo info, size_t section_size) {
    return info.formula != FORMULA_UNKNOWN && ELF64_R_SYM(relocation->r_info) < file->symbols.count &&
           relocation->r_offset <= section_size && info.size <= section_size - relocation->r_offset;
}

// In a very large image only code is sure to be within the reach of 32 bits.
static inline bool can_bypass_got(const Linker *linker, Referent referent, const ElfRelocation *relocation, Str code) {
    const InputSection *section = referent.section;
    return section && !referent_is_preemptible(referent) && relocation->r_addend == -4 && linker->relaxes_got &&
           (!linker->is_image_huge || (section->output == OUT_TEXT && section->kind != SECTION_MARKER)) &&
           x64_can_relax(FORMULA_GOT_RELAXABLE, code, relocation->r_offset);
}

// A program's own thread-local variables lie at known offsets from the thread pointer, and those of the libraries
// that it starts with at offsets that the dynamic linker can put into the GOT.
typedef enum { TLS_AS_WRITTEN, TLS_THROUGH_GOT, TLS_CONSTANT } TlsAccess;

static inline TlsAccess choose_tls_access(const Linker *linker, Formula formula, Referent referent,
                                          const ElfRelocation *relocation, Str code) {
    if (linker->is_shared || !x64_can_relax(formula, code, relocation->r_offset))
        return TLS_AS_WRITTEN;
    if (formula == FORMULA_TLS_MODULE || !referent_is_preemptible(referent))
        return TLS_CONSTANT;
    return formula == FORMULA_TLS_GOT ? TLS_AS_WRITTEN : TLS_THROUGH_GOT;
}

// Whether rewriting the access also removes the call that the next relocation is for.
static inline bool tls_access_drops_call(Formula formula, TlsAccess access) {
    return access != TLS_AS_WRITTEN && (formula == FORMULA_TLS_GENERAL || formula == FORMULA_TLS_MODULE);
}
