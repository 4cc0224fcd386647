#include "load/relocate.h"

#include <sys/mman.h>

// Copying the pages of a range in one call, and not fault by fault, starts clang 5% sooner.
enum { WORTH_POPULATING = 4 * LOAD_PAGE };

typedef struct {
    const ModuleSet *set;
    const Surroundings *surroundings;
    Module *module;
    uintptr_t base;
    uint64_t window, window_size; // the segment that was last written to
    bool has_indirect;
    // Linkers sort relocations by symbol.
    uint32_t last_index;
    SymbolUse last_use;
    Definition last_definition;
    const char *problem;
} Relocator;

uintptr_t definition_address(Definition definition) {
    const ElfSymbol *symbol = definition.symbol;
    uintptr_t address = symbol->st_value + (symbol->st_shndx == SHN_ABS ? 0 : definition.module->image.base);
    bool is_indirect = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC && symbol->st_shndx != SHN_UNDEF;
    return is_indirect ? ((uintptr_t(*)(void))address)() : address;
}

static NOINLINE bool move_window(Relocator *relocator, uint64_t address, uint64_t size) {
    const Module *module = relocator->module;
    const Elf64_Phdr *segment = image_segment_holding(&module->image, address, size);
    if (!segment || !(segment->p_flags & PF_W || module->dynamic.flags & DF_TEXTREL)) {
        relocator->problem = "a relocation lies outside its writable segments";
        return false;
    }
    relocator->window = segment->p_vaddr;
    relocator->window_size = segment->p_memsz;
    return true;
}

// NULL, with a problem, if the module may not write there.
static inline void *place_at(Relocator *relocator, uint64_t address, uint64_t size) {
    uint64_t offset = address - relocator->window;
    if (UNLIKELY(offset >= relocator->window_size || size > relocator->window_size - offset) &&
        !move_window(relocator, address, size))
        return NULL;
    return (void *)(relocator->base + address);
}

static inline void store(Relocator *relocator, uint64_t address, uint64_t value) {
    ElfXword *place = place_at(relocator, address, sizeof *place);
    if (place)
        *place = value;
}

static inline void add_base(Relocator *relocator, uint64_t address) {
    ElfXword *place = place_at(relocator, address, sizeof *place);
    if (place)
        *place += relocator->base;
}

static void store_32(Relocator *relocator, uint64_t address, uint64_t value, bool fits) {
    ElfWord *place = place_at(relocator, address, sizeof *place);
    if (!fits)
        relocator->problem = "an address does not fit a 32-bit relocation; compile with -fPIC";
    else if (place)
        *place = (uint32_t)value;
}

// An even entry is an address. An odd one has a bit for each of the 63 words that follow.
static void apply_packed(Relocator *relocator, const ElfXword *entries, size_t count) {
    uint64_t next = 0;
    for (size_t i = 0; i < count; i++) {
        if (entries[i] & 1) {
            for (uint64_t bits = entries[i] >> 1; bits; bits &= bits - 1)
                add_base(relocator, next + 8 * (uint64_t)__builtin_ctzll(bits));
            next += 8 * 63;
        } else {
            add_base(relocator, entries[i]);
            next = entries[i] + 8;
        }
    }
}

static bool find_definition(Relocator *relocator, uint32_t index, SymbolUse use) {
    if (index && index == relocator->last_index && use == relocator->last_use)
        return true;
    Module *module = relocator->module;
    if (index >= module->dynamic.symbol_limit) {
        relocator->problem = "a relocation names a symbol that does not exist";
        return false;
    }
    const ElfSymbol *symbol = &module->dynamic.symbols[index];
    relocator->last_index = index;
    relocator->last_use = use;
    relocator->last_definition = bind_symbol(relocator->set, module, symbol, use);
    if (!relocator->last_definition.module && !symbol_is_weak(symbol))
        relocator->problem = bind_describe_undefined(&module->arena, module, symbol);
    return !relocator->problem;
}

static void apply_descriptor(Relocator *relocator, uint64_t address, Module *owner, uint64_t offset) {
    const Surroundings *surroundings = relocator->surroundings;
    size_t distance = owner ? surroundings->tls_distance(owner, false) : 0;
    if (owner && !distance) {
        TlsIndex *index = arena_copy(&relocator->module->arena, &(TlsIndex){owner->tls_id, offset}, sizeof *index);
        store(relocator, address, (uintptr_t)surroundings->dynamic_descriptor);
        store(relocator, address + 8, (uintptr_t)index);
    } else {
        store(relocator, address,
              (uintptr_t)(owner ? surroundings->static_descriptor : surroundings->absent_descriptor));
        store(relocator, address + 8, offset - distance);
    }
}

static void apply_tls(Relocator *relocator, const ElfRelocation *relocation, Definition definition) {
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    uint64_t address = relocation->r_offset;
    Module *owner = definition.module;
    uint64_t offset = (owner ? definition.symbol->st_value : 0) + (uint64_t)relocation->r_addend;
    if (type == R_X86_64_TLSDESC) {
        apply_descriptor(relocator, address, owner, offset);
    } else if (owner && type == R_X86_64_TPOFF64) {
        size_t distance = relocator->surroundings->tls_distance(owner, true);
        if (!distance)
            relocator->problem = "cannot allocate memory in static TLS block";
        store(relocator, address, offset - distance);
    } else if (owner) {
        store(relocator, address, type == R_X86_64_DTPMOD64 ? owner->tls_id : offset);
    }
}

static void apply_copy(Relocator *relocator, const ElfRelocation *relocation, Definition definition, uintptr_t source) {
    uint64_t room = relocator->module->dynamic.symbols[ELF64_R_SYM(relocation->r_info)].st_size;
    uint64_t size = definition.module ? MIN(room, definition.symbol->st_size) : 0;
    void *place = size ? place_at(relocator, relocation->r_offset, size) : NULL;
    if (place && image_segment_holding(&definition.module->image, definition.symbol->st_value, size))
        memcpy(place, (const void *)source, size);
    else if (place)
        relocator->problem = "a copy relocation reads outside its library";
}

static void apply_symbolic(Relocator *relocator, const ElfRelocation *relocation) {
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    SymbolUse use = bind_use_of(type);
    if (!find_definition(relocator, ELF64_R_SYM(relocation->r_info), use))
        return;
    Definition definition = relocator->last_definition;
    if (use == USE_CALL && type != R_X86_64_JUMP_SLOT) {
        apply_tls(relocator, relocation, definition);
        return;
    }
    uint64_t target = definition.module ? relocator->surroundings->address_of(relocator->module, definition) : 0;
    uint64_t address = relocation->r_offset, addend = (uint64_t)relocation->r_addend, value = target + addend;
    uint64_t size = (definition.module ? definition.symbol->st_size : 0) + addend;
    int64_t distance = (int64_t)(value - relocator->base - address);
    switch (type) {
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT: store(relocator, address, target); break;
    case R_X86_64_64: store(relocator, address, value); break;
    case R_X86_64_PC64: store(relocator, address, (uint64_t)distance); break;
    case R_X86_64_SIZE64: store(relocator, address, size); break;
    case R_X86_64_32: store_32(relocator, address, value, value <= UINT32_MAX); break;
    case R_X86_64_PC32: store_32(relocator, address, (uint64_t)distance, distance == (int32_t)distance); break;
    case R_X86_64_SIZE32: store_32(relocator, address, size, size <= UINT32_MAX); break;
    case R_X86_64_COPY: apply_copy(relocator, relocation, definition, target); break;
    default: relocator->problem = arena_format(&relocator->module->arena, "unexpected reloc type 0x%02x", type);
    }
}

static void apply_table(Relocator *relocator, ElfRelocations table, bool is_lazy) {
    for (const ElfRelocation *at = table.items; at < table.items + table.count && !relocator->problem; at++) {
        uint32_t type = ELF64_R_TYPE(at->r_info);
        if (LIKELY(type == R_X86_64_RELATIVE))
            store(relocator, at->r_offset, relocator->base + (uint64_t)at->r_addend);
        else if (type == R_X86_64_JUMP_SLOT && is_lazy &&
                 ELF64_R_SYM(at->r_info) < relocator->module->dynamic.symbol_limit)
            add_base(relocator, at->r_offset);
        else if (type == R_X86_64_IRELATIVE)
            relocator->has_indirect = true;
        else if (type != R_X86_64_NONE)
            apply_symbolic(relocator, at);
    }
}

// These come last, since the functions that they call may use any of the others.
static void apply_indirect(Relocator *relocator, ElfRelocations table) {
    for (const ElfRelocation *at = table.items; at < table.items + table.count && !relocator->problem; at++)
        if (ELF64_R_TYPE(at->r_info) == R_X86_64_IRELATIVE)
            store(relocator, at->r_offset, ((uintptr_t(*)(void))(relocator->base + (uint64_t)at->r_addend))());
}

// Nearly every page of RELRO is written to. An old kernel refuses, and then they are faulted in.
static void populate_relro(const Image *image) {
    const Elf64_Phdr *relro = image_segment(image, PT_GNU_RELRO);
    if (image->base && relro && relro->p_memsz >= WORTH_POPULATING &&
        image_segment_holding(image, relro->p_vaddr, relro->p_filesz))
        madvise((void *)page_below(image->base + relro->p_vaddr), relro->p_filesz, MADV_POPULATE_WRITE);
}

const char *relocate_module(const ModuleSet *set, const Surroundings *surroundings, Module *module, bool is_lazy) {
    const Dynamic *dynamic = &module->dynamic;
    Relocator relocator = {set, surroundings, module, .base = module->image.base};
    bool writes_text = dynamic->flags & DF_TEXTREL;
    if (writes_text && !image_protect_text(&module->image, true))
        return "cannot make segment writable for relocation";
    populate_relro(&module->image);

    is_lazy &= !(dynamic->flags & DF_BIND_NOW) && dynamic->plt_got && dynamic->plt_relocations.count;
    if (is_lazy) {
        store(&relocator, dynamic->plt_got + 8, (uintptr_t)module);
        store(&relocator, dynamic->plt_got + 16, (uintptr_t)surroundings->lazy_entry);
    }
    apply_packed(&relocator, dynamic->packed_relocations, dynamic->packed_count);
    apply_table(&relocator, dynamic->relocations, false);
    apply_table(&relocator, dynamic->plt_relocations, is_lazy);
    if (relocator.has_indirect) {
        apply_indirect(&relocator, dynamic->relocations);
        apply_indirect(&relocator, dynamic->plt_relocations);
    }
    if (relocator.problem)
        return relocator.problem;
    if ((writes_text && !image_protect_text(&module->image, false)) || !image_protect_relro(&module->image, false))
        return "cannot apply additional memory protection after relocation";
    module->is_relocated = true;
    return NULL;
}
