// The symbols that the options choose, each with its letter.
#include "obj/elf_foreign.h"
#include "obj/elf_listed.h"
#include "obj/lto_symbols.h"
#include "tools/nm/nm.h"
#include "tools/objdump/labels.h"

static char section_letter(const ElfFile *file, uint32_t index) {
    const ElfSection *section = &file->sections[index];
    bool is_written = section->sh_flags & SHF_WRITE;
    if (section->sh_flags & SHF_EXECINSTR)
        return 't';
    if (section->sh_type == SHT_NOBITS)
        return 'b';
    if (section->sh_flags & SHF_ALLOC)
        return is_written ? 'd' : 'r';
    return (char)(elf_section_is_debugging(file, index) ? 'N' : is_written ? '?' : 'n');
}

// `plain` is the letter that a local symbol in that place has.
static char letter_of(const NmOptions *options, const NmSymbol *symbol, char plain) {
    bool is_object = symbol->type == STT_OBJECT || symbol->type == STT_COMMON, is_weak = symbol->binding == STB_WEAK;
    bool is_global = symbol->binding == STB_GLOBAL;
    const char *own = options->ifunc_letters;
    if (symbol->place == COMMON)
        return 'C';
    if (symbol->place == UNDEFINED)
        return (char)(!is_weak ? 'U' : is_object ? 'v' : 'w');
    if (symbol->type == STT_GNU_IFUNC)
        return (char)(!own || !own[0] ? 'i' : is_global ? own[0] : own[1] ? own[1] : 'i');
    if (is_weak)
        return is_object ? 'V' : 'W';
    if (symbol->binding != STB_LOCAL && !is_global)
        return symbol->binding == STB_GNU_UNIQUE ? 'u' : '?';
    return (char)(is_global && plain >= 'a' ? plain - 'a' + 'A' : plain);
}

static bool is_chosen(const NmOptions *options, const NmSymbol *symbol) {
    if ((symbol->type == STT_SECTION || symbol->type == STT_FILE) && !options->shows_debugging)
        return false;
    if (options->order == BY_SIZE && (symbol->place == UNDEFINED || symbol->place == ABSOLUTE))
        return false;
    if (options->chosen == (symbol->place == UNDEFINED ? ONLY_DEFINED : ONLY_UNDEFINED))
        return false;
    if (options->omits_weak && symbol->binding == STB_WEAK)
        return false;
    return !options->only_external || symbol->binding != STB_LOCAL || symbol->place == UNDEFINED;
}

static void offer(Arena *arena, NmListing *listing, NmSymbol symbol, char plain) {
    if (!is_chosen(listing->options, &symbol))
        return;
    symbol.letter = letter_of(listing->options, &symbol, plain);
    VEC_PUSH(arena, &listing->symbols, symbol);
}

static void offer_from_ir(Arena *arena, NmListing *listing, const LtoSymbols *symbols) {
    listing->is_narrow = true;
    listing->has_any = symbols->count;
    listing->symbols.count = 0;
    VEC_EACH(from, symbols) {
        NmSymbol symbol = {from->name, .binding = from->is_weak ? STB_WEAK : STB_GLOBAL};
        symbol.place = from->kind == LTO_UNDEFINED ? UNDEFINED : from->kind == LTO_COMMON ? COMMON : IN_SECTION;
        offer(arena, listing, symbol, (char)(from->kind == LTO_DATA ? 'd' : from->kind == LTO_ZEROED_DATA ? 'b' : 't'));
    }
}

static void offer_from_table(Arena *arena, NmListing *listing, uint32_t index) {
    const ElfFile *file = &listing->file;
    const ElfSymbol *from = &listing->table.items[index];
    NmSymbol symbol = {elf_symbol_name(&listing->table, index),
                       from->st_value,
                       from->st_size,
                       index,
                       .type = ELF64_ST_TYPE(from->st_info),
                       .binding = ELF64_ST_BIND(from->st_info)};
    uint32_t section = elf_symbol_section(&listing->table, index);
    char plain = 'a';
    if (from->st_shndx == SHN_UNDEF) {
        symbol.place = UNDEFINED;
    } else if (elf_symbol_is_common(file, from)) {
        symbol.place = COMMON;
        symbol.value = from->st_size;
    } else if (section >= file->section_count || !elf_section_is_listed(file, section)) {
        symbol.place = ABSOLUTE;
    } else {
        symbol.section = section;
        symbol.value += file->header->e_type == ET_REL ? file->sections[section].sh_addr : 0;
        plain = section_letter(file, section);
    }
    if (symbol.type == STT_SECTION && !from->st_name && section < file->section_count)
        symbol.name = elf_section_name(file, section);
    offer(arena, listing, symbol, plain);
}

// The entries of the PLT, by the names that a disassembly gives them.
static void offer_synthetic(Arena *arena, NmListing *listing) {
    View view;
    Labels labels;
    if (listing->file.header->e_machine != EM_X86_64 || !view_open(arena, listing->subject, false, &view))
        return;
    labels_collect(arena, &view, &(Request){0}, &labels);
    VEC_EACH(label, &labels.labels) {
        if (!label->is_plt_entry)
            continue;
        const char *name = label->symbol.name;
        name = label->addend ? arena_format(arena, "%s+0x%lx", name, (uint64_t)label->addend) : name;
        bool is_weak = ELF64_ST_BIND(label->symbol.entry->st_info) == STB_WEAK;
        NmSymbol symbol = {arena_concat(arena, name, "@plt"), label->symbol.value,
                           .section = view.sections.items[label->symbol.section].index,
                           .type = label_type(label) == STT_GNU_IFUNC ? STT_GNU_IFUNC : STT_FUNC,
                           .binding = is_weak ? STB_WEAK : STB_GLOBAL};
        offer(arena, listing, symbol, 't');
    }
}

static const char *read_elf(Arena *arena, NmListing *listing) {
    const ElfFile *file = &listing->file;
    bool is_dynamic = listing->options->is_dynamic;
    uint32_t table = elf_find_section_of_type(file, is_dynamic ? SHT_DYNSYM : SHT_SYMTAB);
    const char *problem = table ? elf_open_symbols(arena, file, table, &listing->table) : NULL;
    if (!problem && is_dynamic)
        problem = elf_open_versions(arena, file, &listing->versions);
    if (problem)
        return problem;
    listing->is_narrow = elf_is_32_bit(file);
    listing->has_any = listing->table.count > 1;
    VEC_RESERVE(arena, &listing->symbols, listing->table.count);
    for (uint32_t i = 1; i < listing->table.count; i++) {
        if (UNLIKELY(lto_is_gcc_marker(&listing->table, i)) && file->header->e_type == ET_REL) {
            LtoSymbols in_ir;
            problem = lto_read_gcc_symbols(arena, file, &in_ir);
            offer_from_ir(arena, listing, &in_ir);
            return problem;
        }
        offer_from_table(arena, listing, i);
    }
    if (listing->options->shows_synthetic && listing->has_any)
        offer_synthetic(arena, listing);
    return NULL;
}

const char *nm_read(Arena *arena, NmListing *listing) {
    Str image = listing->subject->image;
    if (!lto_has_bitcode_magic(image)) {
        const char *problem = elf_open_any(arena, &listing->file, image);
        return problem ? problem : read_elf(arena, listing);
    }
    LtoSymbols in_ir = {0};
    const char *problem = listing->options->is_dynamic ? NULL : lto_read_bitcode_symbols(arena, image, &in_ir);
    offer_from_ir(arena, listing, &in_ir);
    return problem;
}
