#include "link/scan.h"

#include "link/eh_frame.h"
#include "link/explain.h"
#include "link/prefetch.h"
#include "link/reference.h"
#include "link/resolve.h"
#include "link/symtab.h"
#include "link/workers.h"

typedef struct {
    Linker *linker;
    Worker *worker;
    ObjectFile *file;
    const InputSection *section;
    Str contents;
    const ElfRelocation *relocation;
    const bool *is_settled; // for each symbol: a call of it, or another relative reference, needs nothing
} Scan;

static COLD void refuse(const Scan *scan, RelocationProblem problem) {
    explain_relocation(scan->linker, scan->worker, scan->file, scan->section, scan->relocation, problem);
}

static void note_place(const Scan *scan, RelocationPlaces *places) {
    uint32_t index = (uint32_t)(scan->relocation - section_relocations(scan->file, scan->section).items);
    VEC_PUSH(&scan->worker->arena, places, (RelocationPlace){section_index(scan->file, scan->section), index});
}

static Symbol *promote_local(const Scan *scan) {
    ObjectFile *file = scan->file;
    uint32_t index = ELF64_R_SYM(scan->relocation->r_info);
    if (!file->promoted)
        file->promoted = ARENA_ARRAY(&scan->worker->arena, Symbol *, file->symbols.first_global);
    Symbol *symbol = file->promoted[index] = ARENA_NEW(&scan->worker->arena, Symbol);
    symbol->name = "";
    symbol->state = STATE_DEFINED;
    symbol->file = file->id;
    symbol->index = index;
    symbol->section = object_symbol_section(file, index);
    symbol->value = file->symbols.items[index].st_value;
    symbol->type = ELF64_ST_TYPE(file->symbols.items[index].st_info);
    return symbol;
}

static void need(const Scan *scan, Referent *referent, uint8_t needs) {
    if (!referent->symbol)
        referent->symbol = promote_local(scan);
    if ((atomic_load_explicit(&referent->symbol->needs, memory_order_relaxed) & needs) != needs)
        referent->symbol->needs |= needs;
}

// Code that takes the address as a constant gets one: a copy of the variable, or the function's PLT entry.
static void need_fixed_address(const Scan *scan, Referent *referent) {
    const Symbol *symbol = referent->symbol;
    if (scan->linker->is_shared)
        refuse(scan, PROBLEM_NEEDS_PIC);
    else if (symbol->state == STATE_SHARED)
        need(scan, referent, NEEDS_FIXED_ADDRESS | (symbol->type == STT_FUNC ? NEEDS_PLT : 0));
}

static void need_dynamic_relocation(const Scan *scan, Referent *referent) {
    bool is_symbolic = referent_is_preemptible(*referent);
    if (!(link_output(scan->linker, scan->section->output)->header.sh_flags & SHF_WRITE)) {
        if (scan->section->kind == SECTION_EH_FRAME || scan->linker->options->text_relocations == LINK_NO) {
            refuse(scan, PROBLEM_READ_ONLY);
            return;
        }
        if (!scan->file->has_text_relocations && scan->linker->options->text_relocations == LINK_DEFAULT)
            refuse(scan, PROBLEM_TEXT_RELOCATION);
        scan->file->has_text_relocations = true;
    }
    if (is_symbolic)
        need(scan, referent, NEEDS_DYNAMIC_SYMBOL);
    note_place(scan, &scan->file->dynamic_relocations[is_symbolic ? CLASS_SYMBOLIC : CLASS_RELATIVE]);
}

static void scan_absolute(const Scan *scan, Referent *referent, bool is_word) {
    const Linker *linker = scan->linker;
    bool is_preemptible = referent_is_preemptible(*referent);
    bool is_writable = link_output(linker, scan->section->output)->header.sh_flags & SHF_WRITE;
    if (!is_preemptible && !(referent->section && linker->is_position_independent))
        return;
    if (is_word && (is_writable || linker->is_position_independent))
        need_dynamic_relocation(scan, referent);
    else if (linker->is_position_independent)
        refuse(scan, PROBLEM_NEEDS_PIC);
    else
        need_fixed_address(scan, referent);
}

static void scan_relative(const Scan *scan, Referent *referent) {
    if (referent_is_preemptible(*referent) && scan->linker->options->host &&
        ELF64_R_TYPE(scan->relocation->r_info) == DYNAMIC_NEAR)
        need_dynamic_relocation(scan, referent);
    else if (referent_is_preemptible(*referent))
        need_fixed_address(scan, referent);
    else if (!referent->section && referent->symbol && symbol_is_defined(referent->symbol) &&
             scan->linker->is_position_independent)
        refuse(scan, PROBLEM_ABSOLUTE_SYMBOL);
}

// True if the next relocation is to be skipped.
static bool scan_thread_local(const Scan *scan, Referent *referent, Formula formula) {
    Linker *linker = scan->linker;
    if (formula == FORMULA_TLS_IN_MODULE)
        return false;
    if (formula == FORMULA_TLS_FROM_THREAD) {
        if (linker->is_shared || (referent->symbol && referent->symbol->state == STATE_SHARED))
            refuse(scan, PROBLEM_NEEDS_PIC);
        return false;
    }
    TlsAccess access = choose_tls_access(linker, formula, *referent, scan->relocation, scan->contents);
    if (access == TLS_CONSTANT ||
        (formula == FORMULA_TLS_DESCRIPTOR_CALL && (access == TLS_THROUGH_GOT || linker->is_shared)))
        return tls_access_drops_call(formula, access);
    if (access == TLS_THROUGH_GOT || formula == FORMULA_TLS_GOT)
        need(scan, referent, NEEDS_TLS_OFFSET);
    else if (formula == FORMULA_TLS_GENERAL)
        need(scan, referent, NEEDS_TLS_PAIR);
    else if (formula == FORMULA_TLS_MODULE)
        linker->needs_tls_module_pair = true;
    else if (linker->is_shared)
        need(scan, referent, NEEDS_TLS_DESCRIPTOR);
    else // the two halves of an access through a descriptor must be rewritten together
        refuse(scan, PROBLEM_UNKNOWN_INSTRUCTION);
    return tls_access_drops_call(formula, access);
}

static bool is_missing(const Linker *linker, const Symbol *symbol) {
    // No library can be asked at run time for a hidden symbol, or for a version whose library is unknown.
    return symbol->state == STATE_UNDEFINED && symbol->is_required &&
           (symbol->visibility != STV_DEFAULT || symbol->has_version_suffix ||
            !(symbol->is_from_host || resolve_allows_undefined(linker)));
}

// What can be wrong with the symbol, whatever the formula. False if there is no point in going on.
static NOINLINE bool check_referent(const Scan *scan, Referent *referent, Formula formula, uint8_t type) {
    if (referent->symbol && is_missing(scan->linker, referent->symbol)) {
        note_place(scan, &scan->file->undefined_references);
        return scan->linker->options->warn_unresolved || formula >= FORMULA_TLS_GENERAL;
    }
    if (referent_is_dropped(*referent)) {
        // An exception table outside a group may still describe a function of the group.
        if (scan->section->output != OUT_EXCEPT_TABLE && scan->section->kind != SECTION_EH_FRAME &&
            !(section_header(scan->file, scan->section)->sh_flags & SHF_LINK_ORDER))
            refuse(scan, PROBLEM_DISCARDED);
        return false;
    }
    if (type == STT_GNU_IFUNC && !referent_is_preemptible(*referent))
        need(scan, referent, NEEDS_PLT);
    bool is_known = referent->symbol && referent->symbol->state != STATE_UNDEFINED && type != STT_SECTION;
    if (is_known && (type == STT_TLS) != (formula >= FORMULA_TLS_GENERAL) && formula != FORMULA_SIZE &&
        formula != FORMULA_TLS_MODULE) {
        refuse(scan, type == STT_TLS ? PROBLEM_IS_THREAD_LOCAL : PROBLEM_IS_NOT_THREAD_LOCAL);
        return false;
    }
    return true;
}

static NOINLINE bool scan_unusual(const Scan *scan, Referent referent, RelocationInfo info, uint8_t type) {
    if (info.formula == FORMULA_NONE || !check_referent(scan, &referent, info.formula, type))
        return false;
    if (info.formula >= FORMULA_GOT_OFFSET && info.formula <= FORMULA_GOT_BASE)
        scan->linker->needs_got_base = true;
    switch (info.formula) {
    case FORMULA_ABSOLUTE: scan_absolute(scan, &referent, info.size == sizeof(uint64_t)); break;
    case FORMULA_RELATIVE:
    case FORMULA_FROM_GOT: scan_relative(scan, &referent); break;
    case FORMULA_PLT:
    case FORMULA_PLT_FROM_GOT:
        if (referent_is_preemptible(referent))
            need(scan, &referent, NEEDS_PLT);
        break;
    case FORMULA_GOT_RELAXABLE:
        if (can_bypass_got(scan->linker, referent, scan->relocation, scan->contents))
            break;
        FALLTHROUGH;
    case FORMULA_GOT:
    case FORMULA_GOT_OFFSET: need(scan, &referent, NEEDS_GOT); break;
    case FORMULA_GOT_BASE:
    case FORMULA_SIZE: break;
    default: return scan_thread_local(scan, &referent, info.formula);
    }
    return false;
}

static void scan_run(Scan *scan, ElfRelocations relocations) {
    const ObjectFile *file = scan->file;
    for (size_t i = 0; i < relocations.count; i++) {
        const ElfRelocation *relocation = scan->relocation = &relocations.items[i];
        RelocationInfo info = x64_relocation_info(ELF64_R_TYPE(relocation->r_info));
        if (UNLIKELY(!relocation_is_sound(file, relocation, info, scan->contents.length)))
            explain_unsound_relocation(scan->worker, file, scan->section, relocation);
        prefetch_relocations_after(relocation);
        uint32_t index = ELF64_R_SYM(relocation->r_info);
        if (LIKELY((info.formula == FORMULA_RELATIVE || info.formula == FORMULA_PLT) && scan->is_settled[index]))
            continue;
        Referent referent = referent_of(scan->linker, file, index);
        uint8_t type = referent.symbol ? referent.symbol->type : ELF64_ST_TYPE(file->symbols.items[index].st_info);
        i += scan_unusual(scan, referent, info, type);
    }
}

static const bool *find_settled_symbols(const Linker *linker, Worker *worker, const ObjectFile *file) {
    bool *is_settled = (bool *)worker_buffer(worker, file->symbols.count);
    for (uint32_t i = 0; i < file->symbols.first_global; i++) {
        const InputSection *section = object_symbol_section(file, i);
        is_settled[i] = section && section_is_live(section) && ELF64_ST_TYPE(file->symbols.items[i].st_info) < STT_TLS;
    }
    for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++) {
        const Symbol *symbol = object_global(linker, file, i);
        is_settled[i] =
            !symbol->is_preemptible && symbol->section && symbol->type < STT_TLS && section_is_live(symbol->section);
    }
    return is_settled;
}

static void scan_object(Linker *linker, Worker *worker, ObjectFile *file) {
    prefetch_symbols(linker, file);
    prefetch_range(file->elf.sections, file->elf.section_count * sizeof *file->elf.sections);
    const bool *is_settled = find_settled_symbols(linker, worker, file);
    if (file->id && linker->options->strip != STRIP_ALL)
        symtab_list(linker, worker, file); // while its symbols are in the cache
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        const InputSection *section = &file->sections[i];
        if (!section->relocations || !section_is_written(section) ||
            !(link_output(linker, section->output)->header.sh_flags & SHF_ALLOC))
            continue;
        Scan scan = {linker, worker, file, section, elf_section_contents(&file->elf, i), NULL, is_settled};
        if (section->kind != SECTION_EH_FRAME) {
            scan_run(&scan, section_relocations(file, section));
            continue;
        }
        VEC_EACH(record, &file->frames)
            if (record->is_kept)
                scan_run(&scan, eh_frame_relocations(file, record));
    }
}

void scan_relocations(Linker *linker) {
    link_for_each_object(linker, scan_object);
}
