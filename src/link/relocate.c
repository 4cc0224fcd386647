#include "link/relocate.h"

#include "link/explain.h"
#include "link/got.h"
#include "link/merge.h"
#include "link/prefetch.h"
#include "link/reference.h"
#include "link/symbols.h"
#include "link/workers.h"

static ALWAYS_INLINE uint64_t target_of(const ObjectFile *file, Referent referent, const ElfRelocation *relocation) {
    uint64_t addend = (uint64_t)relocation->r_addend;
    if (referent.symbol)
        return referent.symbol->value + addend;
    const ElfSymbol *entry = &file->symbols.items[ELF64_R_SYM(relocation->r_info)];
    if (UNLIKELY(!referent.section))
        return entry->st_value + addend;
    // In a merged section it matters which piece is meant. A section's own symbol leaves that to the addend.
    if (ELF64_ST_TYPE(entry->st_info) == STT_SECTION)
        return section_address_of(file, referent.section, entry->st_value + addend);
    return section_address_of(file, referent.section, entry->st_value) + addend;
}

// ---- Plain relocations

// In ObjectFile.addresses: this is the symbol's PLT entry, which serves only calls.
#define CALLS_ONLY ((uint64_t)1 << 63)

static uint64_t plain_local_address(const ObjectFile *file, uint32_t index) {
    const ElfSymbol *entry = &file->symbols.items[index];
    const InputSection *section = object_symbol_section(file, index);
    if (!section || !section_is_live(section) || (file->promoted && file->promoted[index]) ||
        (section->kind == SECTION_MERGED && ELF64_ST_TYPE(entry->st_info) == STT_SECTION))
        return 0;
    uint64_t address = section_address_of(file, section, entry->st_value);
    return address & CALLS_ONLY ? 0 : address;
}

// The layout has given address 0 to what is in a dropped section.
static uint64_t plain_global_address(const Linker *linker, const Symbol *symbol) {
    if (!symbol->is_preemptible)
        return symbol->section && !(symbol->value & CALLS_ONLY) ? symbol->value : 0;
    if (!(symbol->needs & NEEDS_PLT) || !symbol->slots)
        return 0;
    uint64_t entry = got_plt_entry_address(linker, linker->slots.items[symbol->slots].plt);
    return entry & CALLS_ONLY ? 0 : entry | CALLS_ONLY;
}

static void list_addresses(Linker *linker, Worker *worker, ObjectFile *file) {
    const ElfSymbols *symbols = &file->symbols;
    prefetch_symbols(linker, file);
    file->addresses = ARENA_ARRAY_UNSET(&worker->arena, uint64_t, symbols->count);
    for (uint32_t i = 0; i < symbols->first_global; i++)
        file->addresses[i] = plain_local_address(file, i);
    for (uint32_t i = symbols->first_global; i < symbols->count; i++)
        file->addresses[i] = plain_global_address(linker, object_global(linker, file, i));
}

void relocate_prepare(Linker *linker) {
    link_for_each_object(linker, list_addresses);
}

// False if it takes more than the table of addresses, or does not fit.
static ALWAYS_INLINE bool relocate_plain(const Piece *piece, const ElfRelocation *relocation, RelocationInfo info) {
    uint64_t address = piece->file->addresses[ELF64_R_SYM(relocation->r_info)];
    address &= info.formula == FORMULA_PLT ? ~CALLS_ONLY : UINT64_MAX;
    if ((int64_t)address <= 0 || info.formula < FORMULA_ABSOLUTE || info.formula > FORMULA_PLT)
        return false;
    uint64_t offset = relocation->r_offset - piece->offset;
    uint64_t base = info.formula == FORMULA_ABSOLUTE ? 0 : piece->address + offset;
    return x64_store_field(piece->out + offset, info, address + (uint64_t)relocation->r_addend - base);
}

// ---- The others

uint64_t relocate_target(const Linker *linker, const ObjectFile *file, const ElfRelocation *relocation) {
    uint64_t address = file->addresses[ELF64_R_SYM(relocation->r_info)];
    if ((int64_t)address > 0)
        return address + (uint64_t)relocation->r_addend;
    return target_of(file, referent_of(linker, file, ELF64_R_SYM(relocation->r_info)), relocation);
}

// One relocation that is being applied.
typedef struct {
    const Linker *linker;
    const Piece *piece;
    const ElfRelocation *relocation;
    Referent referent;
    uint64_t target, place; // S + A, and P
    char *field;
} Site;

static Str code_of(const Site *site) {
    const ObjectFile *file = site->piece->file;
    return elf_section_contents(&file->elf, section_index(file, site->piece->section));
}

static const Slots *slots_of(const Site *site) {
    return &site->linker->slots.items[site->referent.symbol->slots];
}

// G + A, for an entry as Slots numbers them.
static uint64_t got_target(const Site *site, uint32_t entry) {
    return got_entry_address(site->linker, entry) + (uint64_t)site->relocation->r_addend;
}

static ALWAYS_INLINE uint64_t call_target(const Site *site) {
    if (LIKELY(!referent_is_preemptible(site->referent)))
        return site->target;
    return got_plt_entry_address(site->linker, slots_of(site)->plt) + (uint64_t)site->relocation->r_addend;
}

static uint64_t size_of(const Linker *linker, const ObjectFile *file, Referent referent,
                        const ElfRelocation *relocation) {
    uint64_t size = referent.symbol ? symbol_size(linker, referent.symbol)
                                    : file->symbols.items[ELF64_R_SYM(relocation->r_info)].st_size;
    return size + (uint64_t)relocation->r_addend;
}

static NOINLINE uint64_t compute_unusual(const Site *site, Formula formula) {
    const Linker *linker = site->linker;
    uint64_t got = link_output_address(linker, OUT_GOT_PLT);
    switch (formula) {
    case FORMULA_GOT_RELAXABLE:
        if (can_bypass_got(linker, site->referent, site->relocation, code_of(site))) {
            x64_relax_got(site->field);
            return site->target - site->place;
        }
        FALLTHROUGH;
    case FORMULA_GOT: return got_target(site, slots_of(site)->got) - site->place;
    case FORMULA_GOT_OFFSET: return got_target(site, slots_of(site)->got) - got;
    case FORMULA_FROM_GOT: return site->target - got;
    case FORMULA_PLT_FROM_GOT: return call_target(site) - got;
    case FORMULA_GOT_BASE: return got + (uint64_t)site->relocation->r_addend - site->place;
    case FORMULA_SIZE: return size_of(linker, site->piece->file, site->referent, site->relocation);
    case FORMULA_TLS_GENERAL: return got_target(site, slots_of(site)->tls_pair) - site->place;
    case FORMULA_TLS_MODULE: return got_target(site, linker->tls_module_pair) - site->place;
    case FORMULA_TLS_IN_MODULE: return site->target - linker->tls_start;
    case FORMULA_TLS_GOT: return got_target(site, slots_of(site)->tls_offset) - site->place;
    case FORMULA_TLS_FROM_THREAD: return site->target - linker->thread_pointer;
    case FORMULA_TLS_DESCRIPTOR: return got_target(site, slots_of(site)->tls_descriptor) - site->place;
    default: return 0;
    }
}

static NOINLINE TlsAccess rewrite_tls_access(const Site *site, Formula formula) {
    const Linker *linker = site->linker;
    TlsAccess access = choose_tls_access(linker, formula, site->referent, site->relocation, code_of(site));
    if (access == TLS_AS_WRITTEN)
        return access;
    if (access == TLS_THROUGH_GOT && formula != FORMULA_TLS_DESCRIPTOR_CALL) {
        uint64_t entry = got_entry_address(linker, slots_of(site)->tls_offset);
        x64_relax_tls_to_got(formula, site->field, (int32_t)(entry - site->place));
        return access;
    }
    // The addend made up for the size of a field that was relative to its own end.
    uint64_t address = formula == FORMULA_TLS_MODULE ? linker->tls_start : site->target + sizeof(int32_t);
    x64_relax_tls_to_constant(formula, site->field, (int32_t)(address - linker->thread_pointer));
    return access;
}

void relocate_piece(const Linker *linker, Worker *worker, const Piece *piece) {
    const ObjectFile *file = piece->file;
    for (size_t i = 0; i < piece->relocations.count; i++) {
        const ElfRelocation *relocation = &piece->relocations.items[i];
        RelocationInfo info = x64_relocation_table[ELF64_R_TYPE(relocation->r_info)];
        prefetch_relocations_after(relocation);
        if (LIKELY(relocate_plain(piece, relocation, info)))
            continue;
        Referent referent = referent_of(linker, file, ELF64_R_SYM(relocation->r_info));
        if (UNLIKELY(!referent.symbol && referent_is_dropped(referent)))
            continue;
        uint64_t offset = relocation->r_offset - piece->offset, target = target_of(file, referent, relocation), value;
        uint64_t place = piece->address + offset;
        char *field = piece->out + offset;
        if (info.formula == FORMULA_RELATIVE || (info.formula == FORMULA_PLT && !referent_is_preemptible(referent))) {
            value = target - place;
        } else if (info.formula == FORMULA_ABSOLUTE) {
            value = target;
        } else {
            Site site = {linker, piece, relocation, referent, target, place, field};
            TlsAccess access =
                info.formula >= FORMULA_TLS_GENERAL ? rewrite_tls_access(&site, info.formula) : TLS_AS_WRITTEN;
            i += tls_access_drops_call(info.formula, access);
            if (access != TLS_AS_WRITTEN || !info.size || (referent.symbol && referent_is_dropped(referent)))
                continue;
            value = info.formula == FORMULA_PLT ? call_target(&site) - place : compute_unusual(&site, info.formula);
        }
        if (UNLIKELY(!x64_store_field(field, info, value)))
            explain_overflow(linker, worker, file, piece->section, relocation, value);
    }
}

// Debug information about code that was dropped gets address 0, except in the lists that a pair of zeros would end.
static uint64_t tombstone(const Linker *linker, const InputSection *section) {
    Str name = link_output(linker, section->output)->name;
    return str_equal(name, STR(".debug_ranges")) || str_equal(name, STR(".debug_loc"));
}

// A symbol that stands for the start of a live section, as nearly all do in debug information.
typedef struct {
    uint64_t address;            // of the section, or of its pool
    uint64_t size;               // 0: the symbol is of another kind
    const MergedSection *merged; // or NULL
} Anchor;

static Anchor find_anchor(const ObjectFile *file, uint32_t index) {
    const InputSection *section = index < file->symbols.first_global ? object_symbol_section(file, index) : NULL;
    if (!section || !section_is_live(section) || file->symbols.items[index].st_value ||
        ELF64_ST_TYPE(file->symbols.items[index].st_info) != STT_SECTION)
        return (Anchor){0};
    const MergedSection *merged = section->kind == SECTION_MERGED ? &file->merged.items[section->detail] : NULL;
    return (Anchor){(merged ? merged->pool : section)->address, section->size, merged};
}

enum { REMEMBERED_ANCHORS = 16 };

typedef struct {
    uint32_t indexes[REMEMBERED_ANCHORS]; // zeroed entries are right for the null symbol
    Anchor anchors[REMEMBERED_ANCHORS];
} AnchorCache;

// Applies relocations for as long as they are plain words that point into a section. Returns the first that is not.
static const ElfRelocation *relocate_words(const ObjectFile *file, AnchorCache *cache, const ElfRelocation *next,
                                           const ElfRelocation *end, char *out, size_t size) {
    for (; next < end; next++) {
        prefetch_relocations_after(next);
        uint32_t index = ELF64_R_SYM(next->r_info), slot = index % REMEMBERED_ANCHORS;
        if (UNLIKELY(cache->indexes[slot] != index)) {
            cache->indexes[slot] = index;
            cache->anchors[slot] = find_anchor(file, index);
        }
        const Anchor *anchor = &cache->anchors[slot];
        RelocationInfo info = x64_relocation_info(ELF64_R_TYPE(next->r_info));
        uint64_t offset = (uint64_t)next->r_addend;
        if (UNLIKELY(info.formula != FORMULA_ABSOLUTE || offset >= anchor->size || next->r_offset > size ||
                     info.size > size - next->r_offset))
            break;
        if (anchor->merged)
            offset = merge_offset_of(anchor->merged, (uint32_t)offset);
        if (UNLIKELY(!x64_store_field(out + next->r_offset, info, anchor->address + offset)))
            break;
    }
    return next;
}

static void relocate_unloaded(const Linker *linker, Worker *worker, const ObjectFile *file, const InputSection *section,
                              char *out, size_t size) {
    ElfRelocations relocations = section_relocations(file, section);
    merge_prefetch(file, 2 * relocations.count);
    AnchorCache cache = {0};
    const ElfRelocation *relocation = relocations.items, *end = relocation + relocations.count;
    for (; (relocation = relocate_words(file, &cache, relocation, end, out, size)) < end; relocation++) {
        RelocationInfo info = x64_relocation_info(ELF64_R_TYPE(relocation->r_info));
        if (UNLIKELY(!relocation_is_sound(file, relocation, info, size)))
            explain_unsound_relocation(worker, file, section, relocation);
        Referent referent = referent_of(linker, file, ELF64_R_SYM(relocation->r_info));
        uint64_t value;
        if (UNLIKELY(referent_is_dropped(referent))) {
            value = tombstone(linker, section);
        } else {
            value = target_of(file, referent, relocation);
            switch (info.formula) {
            case FORMULA_ABSOLUTE: break;
            case FORMULA_NONE: continue;
            case FORMULA_TLS_IN_MODULE: value = referent.section ? value - linker->tls_start : 0; break;
            case FORMULA_RELATIVE: value -= section->address + relocation->r_offset; break;
            case FORMULA_FROM_GOT: value -= link_output_address(linker, OUT_GOT_PLT); break;
            case FORMULA_GOT_BASE:
                value = link_output_address(linker, OUT_GOT_PLT) + (uint64_t)relocation->r_addend;
                break;
            case FORMULA_SIZE: value = size_of(linker, file, referent, relocation); break;
            default: explain_relocation(linker, worker, file, section, relocation, PROBLEM_NOT_LOADED); return;
            }
        }
        if (UNLIKELY(!x64_store_field(out + relocation->r_offset, info, value)))
            explain_overflow(linker, worker, file, section, relocation, value);
    }
}

void relocate_section(const Linker *linker, Worker *worker, const InputSection *section, char *out) {
    const ObjectFile *file = linker->objects.items[section->file];
    Str contents = elf_section_contents(&file->elf, section_index(file, section));
    if (contents.length == section->size)
        memcpy(out, contents.data, contents.length);
    else
        memset(out, 0, section->size);
    if (!section->relocations)
        return;
    if (link_output(linker, section->output)->header.sh_flags & SHF_ALLOC)
        relocate_piece(linker, worker,
                       &(Piece){file, section, section_relocations(file, section), 0, section->address, out});
    else
        relocate_unloaded(linker, worker, file, section, out, contents.length);
}
