#include "obj/dwarf_read_file.h"

#include "obj/elf_compressed.h"
#include "obj/elf_foreign.h"

enum { LEAST_FOR_THREADS = 256 << 10 }; // expanded bytes

// ---- Relocation

typedef enum { SET, SET_RELATIVE, ADD, SUBTRACT } Action;

typedef struct {
    uint16_t machine, type;
    uint8_t bits, action;
} RelocationRule;

// What compilers put in debugging sections and .eh_frame.
static const RelocationRule rules[] = {
    {EM_X86_64, R_X86_64_32, 32, SET},
    {EM_X86_64, R_X86_64_64, 64, SET},
    {EM_X86_64, R_X86_64_PC32, 32, SET_RELATIVE},
    {EM_X86_64, R_X86_64_PC64, 64, SET_RELATIVE},
    {EM_386, R_386_32, 32, SET},
    {EM_386, R_386_PC32, 32, SET_RELATIVE},
    {EM_AARCH64, R_AARCH64_ABS32, 32, SET},
    {EM_AARCH64, R_AARCH64_ABS64, 64, SET},
    {EM_AARCH64, R_AARCH64_PREL32, 32, SET_RELATIVE},
    {EM_AARCH64, R_AARCH64_PREL64, 64, SET_RELATIVE},
    {EM_ARM, R_ARM_ABS32, 32, SET},
    {EM_ARM, R_ARM_REL32, 32, SET_RELATIVE},
    {EM_PPC, R_PPC_ADDR32, 32, SET},
    {EM_PPC, R_PPC_REL32, 32, SET_RELATIVE},
    {EM_PPC64, R_PPC64_ADDR32, 32, SET},
    {EM_PPC64, R_PPC64_ADDR64, 64, SET},
    {EM_PPC64, R_PPC64_REL32, 32, SET_RELATIVE},
    {EM_S390, R_390_32, 32, SET},
    {EM_S390, R_390_64, 64, SET},
    {EM_S390, R_390_PC32, 32, SET_RELATIVE},
    {EM_RISCV, R_RISCV_32, 32, SET},
    {EM_RISCV, R_RISCV_64, 64, SET},
    {EM_RISCV, R_RISCV_32_PCREL, 32, SET_RELATIVE},
    {EM_RISCV, R_RISCV_SET6, 6, SET},
    {EM_RISCV, R_RISCV_SET8, 8, SET},
    {EM_RISCV, R_RISCV_SET16, 16, SET},
    {EM_RISCV, R_RISCV_ADD8, 8, ADD},
    {EM_RISCV, R_RISCV_ADD16, 16, ADD},
    {EM_RISCV, R_RISCV_ADD32, 32, ADD},
    {EM_RISCV, R_RISCV_ADD64, 64, ADD},
    {EM_RISCV, R_RISCV_SUB6, 6, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB8, 8, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB16, 16, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB32, 32, SUBTRACT},
    {EM_RISCV, R_RISCV_SUB64, 64, SUBTRACT},
};

static const RelocationRule *first_rule(uint16_t machine) {
    for (const RelocationRule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (rule->machine == machine)
            return rule;
    return NULL;
}

static const RelocationRule *find_rule(const RelocationRule *first, uint32_t type) {
    for (const RelocationRule *rule = first; rule < rules + COUNT_OF(rules) && rule->machine == first->machine; rule++)
        if (rule->type == type)
            return rule;
    return NULL;
}

static void apply(const ElfFile *elf, const RelocationRule *rule, bool has_addend, char *field, uint64_t value) {
    size_t size = (rule->bits + 7u) / 8;
    if (UNLIKELY(!has_addend || rule->action >= ADD || rule->bits < 8)) {
        uint64_t old = elf_number(elf, field, size), mask = UINT64_MAX >> (64 - rule->bits);
        value = rule->action == SUBTRACT ? old - value : rule->action == ADD || !has_addend ? old + value : value;
        value = (old & ~mask) | (value & mask);
    }
    if (UNLIKELY(elf_is_big_endian(elf)))
        value = __builtin_bswap64(value) >> (64 - 8 * size);
    if (size == 4)
        memcpy(field, &value, 4);
    else
        memcpy(field, &value, size);
}

// The other types give the places of thread-local variables, which stay as they are.
static const char *relocate(const DwarfFile *file, uint32_t table, char *bytes, size_t size) {
    const ElfFile *elf = &file->elf;
    const RelocationRule *first = first_rule(elf->header->e_machine);
    if (!first)
        return "is an object for a machine whose debugging information cannot be relocated";
    Arena scratch = *file->arena;
    ElfSymbols symbols;
    uint32_t link = elf->sections[table].sh_link;
    if (link >= elf->section_count || elf->sections[link].sh_type != SHT_SYMTAB ||
        elf_open_symbols(&scratch, elf, link, &symbols))
        return "is corrupt: the relocations of a debugging section have no symbols";
    bool has_addend = elf->sections[table].sh_type == SHT_RELA;
    size_t count;
    const ElfRelocation *items =
        elf_records(&scratch, elf, has_addend ? ELF_RELA : ELF_REL, elf_section_contents(elf, table), &count);
    for (size_t i = 0; i < count; i++) {
        const RelocationRule *rule = find_rule(first, ELF64_R_TYPE(items[i].r_info));
        if (!rule)
            continue;
        uint64_t offset = items[i].r_offset, symbol = ELF64_R_SYM(items[i].r_info);
        if (symbol >= symbols.count || offset >= size || size - offset < rule->bits / 8)
            return "is corrupt: a relocation of a debugging section is out of bounds";
        uint64_t value = symbols.items[symbol].st_value + (uint64_t)items[i].r_addend;
        uint32_t section = file->addresses ? elf_symbol_section(&symbols, (uint32_t)symbol) : 0;
        if (section && section < elf->section_count)
            value += file->addresses[section];
        apply(elf, rule, has_addend, bytes + offset, rule->action == SET_RELATIVE ? value - offset : value);
    }
    return NULL;
}

// Most often it is the next section.
uint32_t dwarf_find_relocations(const ElfFile *elf, uint32_t index) {
    for (uint32_t step = 1; elf->header->e_type == ET_REL && step < elf->section_count; step++) {
        uint32_t i = index + step - (index + step < elf->section_count ? 0 : elf->section_count);
        const ElfSection *section = &elf->sections[i];
        if (section->sh_info == index && (section->sh_type == SHT_RELA || section->sh_type == SHT_REL))
            return i;
    }
    return 0;
}

// ---- Loading

typedef struct {
    uint32_t index;
    ElfPacking packing;
    char *expanded;
    const char *problem;
} Load;

static Load start_load(DwarfFile *file, uint32_t index) {
    Load load = {.index = index};
    load.problem = elf_packing(&file->elf, index, &load.packing);
    if (!load.problem && load.packing.method)
        load.expanded = arena_alloc(file->arena, load.packing.size + 1);
    return load;
}

static void expand(void *loads, size_t index, unsigned worker) {
    (void)worker;
    Load *load = (Load *)loads + index;
    if (load->expanded)
        load->problem = elf_expand(&load->packing, load->expanded);
}

static Str finish_load(DwarfFile *file, Load *load) {
    char *copy = load->expanded;
    Str contents = copy ? (Str){copy, load->packing.size} : elf_section_contents(&file->elf, load->index);
    uint32_t table = load->problem || !contents.length ? 0 : dwarf_find_relocations(&file->elf, load->index);
    if (table) {
        contents.data = copy = copy ? copy : arena_copy(file->arena, contents.data, contents.length);
        load->problem = relocate(file, table, copy, contents.length);
    }
    if (!load->problem)
        return contents;
    file->problem = load->problem;
    return STR("");
}

void dwarf_load(DwarfFile *file, ThreadBudget *threads, uint32_t set) {
    Load loads[DEBUG_SECTION_COUNT];
    size_t count = 0, total = 0, largest = 0;
    set &= ~file->loaded & (DEBUG_BIT(SECTION_COUNT) - 1);
    file->loaded |= set;
    for (uint32_t rest = set; rest; rest &= rest - 1) {
        Load *load = &loads[count++];
        *load = start_load(file, file->indexes[__builtin_ctz(rest)]);
        total += load->expanded ? load->packing.size : 0;
        largest = MAX(largest, load->expanded ? load->packing.size : 0);
    }
    parallel_for(total - largest >= LEAST_FOR_THREADS ? threads : NULL, count, expand, loads);
    for (Load *load = loads; set; set &= set - 1)
        file->sections[__builtin_ctz(set)] = finish_load(file, load++);
}

Str dwarf_load_section(DwarfFile *file, uint32_t index) {
    for (unsigned id = 0; id < DEBUG_SECTION_COUNT; id++) {
        if (file->indexes[id] == index) {
            dwarf_load(file, NULL, 1u << id);
            return file->sections[id];
        }
    }
    Load load = start_load(file, index);
    expand(&load, 0, 0);
    return finish_load(file, &load);
}

// ---- Finding

Str dwarf_section_stem(const char *name) {
    if (name[0] != '.')
        return STR("");
    name += name[1] == 'z' ? 2 : 1;
    if (name[0] != 'd' || strncmp(name, "debug_", STR("debug_").length) != 0)
        return STR("");
    Str stem = str_from(name + STR("debug_").length);
    stem.length -= str_ends_with(stem, STR(".dwo")) ? STR(".dwo").length : 0;
    return stem;
}

void dwarf_open(DwarfFile *file, Arena *arena, const ElfFile *elf) {
#define AS_STEM(id, name) {name, sizeof(name) - 1},
    static const Str stems[] = {DWARF_SECTIONS(AS_STEM)};
    *file = (DwarfFile){.elf = *elf, .arena = arena};
    for (uint32_t i = 1; i < elf->section_count; i++) {
        const ElfSection *section = &elf->sections[i];
        // The groups of an object hold type units, which nothing finds by their offsets.
        if (section->sh_flags & (SHF_ALLOC | SHF_GROUP) || section->sh_type == SHT_NOBITS)
            continue;
        Str stem = dwarf_section_stem(elf_section_name(elf, i));
        for (unsigned id = 0; stem.length && id < DEBUG_SECTION_COUNT; id++)
            if (!file->indexes[id] && str_equal(stem, stems[id]))
                file->indexes[id] = i;
    }
    for (unsigned id = 0; id < DEBUG_SECTION_COUNT; id++) {
        file->sections[id] = STR("");
        file->loaded |= file->indexes[id] ? 0 : 1u << id;
    }
}

DwarfCursor dwarf_cursor_in(const DwarfFile *file, Str section, uint64_t offset) {
    DwarfCursor cursor = dwarf_cursor(section);
    cursor.is_big_endian = elf_is_big_endian(&file->elf);
    cursor.offset_size = 4;
    cursor.address_size = elf_is_32_bit(&file->elf) ? 4 : 8;
    dwarf_take_bytes(&cursor, offset);
    return cursor;
}
