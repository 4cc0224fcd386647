// readelf -A on MIPS: the ABI flags, and the GOT, whose layout takes the place of relocations there.
#include "tools/readelf/readelf.h"

// ---- .MIPS.abiflags

const char readelf_mips_float_abis[] =
    "Hard or soft float|Hard float (double precision)|Hard float (single precision)|Soft float|"
    "Hard float (MIPS32r2 64-bit FPU 12 callee-saved)|Hard float (32-bit CPU, Any FPU)|"
    "Hard float (32-bit CPU, 64-bit FPU)|Hard float compat (32-bit CPU, 64-bit FPU)|NaN 2008 compatibility";

static void put_listed(Text *out, const char *label, const char *list, uint64_t value) {
    Str word = readelf_word(list, value);
    if (word.length)
        text_format(out, "\n%s: %.*s", label, STR_ARGS(word));
    else
        text_format(out, "\n%s: Unknown (%lu)", label, value);
}

static void put_extensions(Text *out, uint64_t bits) {
    enum { DSP_R3 = 1 << 13 };
    text_put(out, bits ? "\nASEs:" : "\nASEs:\n\tNone");
    readelf_put_flags(out, bits, "DSP ASE|DSP R2 ASE", "\n\t");
    text_put(out, bits & DSP_R3 ? "\n\tDSP R3 ASE" : "");
    bits = readelf_put_flags(out, bits & ~(uint64_t)(DSP_R3 | 3),
                             "||Enhanced VA Scheme|MCU (MicroController) ASE|MDMX ASE|MIPS-3D ASE|MT ASE|SmartMIPS ASE|"
                             "VZ ASE|MSA ASE|MIPS16 ASE|MICROMIPS ASE|XPA ASE||MIPS16e2 ASE|CRC ASE||GINV ASE|"
                             "Loongson MMI ASE|Loongson CAM ASE|Loongson EXT ASE|Loongson EXT2 ASE",
                             "\n\t");
    if (bits)
        text_format(out, "\n\tUnknown (%lx)", bits);
}

static void show_abi_flags(Reading *reading, Str rest) {
    static const char sizes[] = "0|32|64|128";
    static const char processors[] =
        "None|RMI XLR|Cavium Networks Octeon2|Cavium Networks OcteonP||Cavium Networks Octeon|Toshiba R5900|MIPS R4650|"
        "LSI R4010|NEC VR4100|Toshiba R3900|MIPS R10000|Broadcom SB-1|NEC VR4111/VR4181|NEC VR4120|NEC VR5400|"
        "NEC VR5500|ST Microelectronics Loongson 2E|ST Microelectronics Loongson 2F|Cavium Networks Octeon3|"
        "Imagination interAptiv MR2";
    Text *out = reading->out;
    if (rest.length != sizeof(Elf_MIPS_ABIFlags_v0))
        return;
    text_format(out, "\nMIPS ABI Flags Version: %lu\n", readelf_take_number(reading, &rest, 2));
    text_format(out, "\nISA: MIPS%lu", readelf_take_number(reading, &rest, 1));
    uint64_t revision = readelf_take_number(reading, &rest, 1);
    if (revision > 1)
        text_format(out, "r%lu", revision);
    put_listed(out, "GPR size", sizes, readelf_take_number(reading, &rest, 1));
    put_listed(out, "CPR1 size", sizes, readelf_take_number(reading, &rest, 1));
    put_listed(out, "CPR2 size", sizes, readelf_take_number(reading, &rest, 1));
    put_listed(out, "FP ABI", readelf_mips_float_abis, readelf_take_number(reading, &rest, 1));
    put_listed(out, "ISA Extension", processors, readelf_take_number(reading, &rest, 4));
    put_extensions(out, readelf_take_number(reading, &rest, 4));
    text_format(out, "\nFLAGS 1: %08lx", readelf_take_number(reading, &rest, 4));
    text_format(out, "\nFLAGS 2: %08lx\n", readelf_take_number(reading, &rest, 4));
}

// ---- The GOT

enum { GP_BIAS = 0x7ff0 };

typedef struct {
    Reading *reading;
    Str rest;
    uint64_t start, at;
    bool is_of_plt; // and so not reached through gp
} Got;

static uint64_t peek(const Got *got) {
    return readelf_take_number(got->reading, &(Str){got->rest.data, got->rest.length}, readelf_word_size(got->reading));
}

static void put_titles(const Got *got, const char *group, const char *value, const char *more) {
    int digits = got->reading->address_digits;
    text_format(got->reading->out, " %s:\n  %*s %s%*s%s\n", group, digits, "Address",
                got->is_of_plt ? "" : "    Access ", digits, value, more);
}

static void put_entry(Got *got, const char *after) {
    Reading *reading = got->reading;
    int digits = reading->address_digits;
    text_format(reading->out, "  %0*lx ", digits, got->at);
    if (!got->is_of_plt && got->at - got->start < 0xfff0)
        text_format(reading->out, "%6d(gp) ", (int)(got->at - got->start) - GP_BIAS);
    else if (!got->is_of_plt)
        text_repeat(reading->out, ' ', 11);
    text_format(reading->out, "%0*lx%s", digits, readelf_take_number(reading, &got->rest, readelf_word_size(reading)),
                after);
    got->at += readelf_word_size(reading);
}

static void put_symbol_titles(const Got *got, const char *group) {
    Reading *reading = got->reading;
    put_titles(got, group, "Initial",
               arena_format(&reading->arena, " %*s Type    Ndx Name", reading->address_digits, "Sym.Val."));
}

static void put_symbol_entry(Got *got, const SymbolTable *table, uint64_t index) {
    Reading *reading = got->reading;
    Arena scratch = reading->arena;
    put_entry(got, " ");
    if (index < table->symbols.count) {
        const ElfSymbol *symbol = &table->symbols.items[index];
        text_format(reading->out, "%0*lx %-7s ", reading->address_digits, symbol->st_value,
                    readelf_symbol_type(reading, &scratch, symbol));
        readelf_put_symbol_section(reading, reading->out, table, (uint32_t)index, 3);
        text_char(reading->out, ' ');
        int width = (reading->is_32_bit ? 38 : 94) - (got->is_of_plt ? 0 : 11);
        readelf_put_name(reading, reading->out, scratch, elf_symbol_name(&table->symbols, (uint32_t)index), width);
    }
    text_char(reading->out, '\n');
}

// The second word is reserved too if its top bit is set.
static void put_locals(Got *got, uint64_t count, bool is_dynamic) {
    Reading *reading = got->reading;
    const char *value = is_dynamic ? "Initial" : "Value";
    uint64_t size = MIN(count, got->rest.length / readelf_word_size(reading)) * readelf_word_size(reading);
    text_format(reading->out, "\n%s GOT:\n Canonical gp value: %0*lx\n\n", is_dynamic ? "Primary" : "Static",
                reading->address_digits, got->start + GP_BIAS);
    if (size && (is_dynamic || !peek(got))) {
        put_titles(got, "Reserved entries", value, is_dynamic ? " Purpose" : "");
        put_entry(got, is_dynamic ? " Lazy resolver\n" : "\n");
        if (peek(got) >> (8 * readelf_word_size(reading) - 1))
            put_entry(got, is_dynamic ? " Module pointer (GNU extension)\n" : "\n");
        text_char(reading->out, '\n');
    }
    if (got->at - got->start >= size)
        return;
    put_titles(got, "Local entries", value, "");
    while (got->at - got->start < size)
        put_entry(got, "\n");
    text_char(reading->out, '\n');
}

static Got got_of_tag(Reading *reading, int64_t tag) {
    uint64_t start = readelf_dynamic_value(reading, tag);
    return (Got){reading, readelf_bytes_at(reading, start), start, start, tag == DT_MIPS_PLTGOT};
}

static void show_primary_got(Reading *reading) {
    Got got = got_of_tag(reading, DT_PLTGOT);
    uint64_t local_count = readelf_dynamic_value(reading, DT_MIPS_LOCAL_GOTNO);
    if (!got.rest.length || !local_count)
        return;
    put_locals(&got, local_count, true);
    uint64_t symbol = readelf_dynamic_value(reading, DT_MIPS_GOTSYM),
             end = readelf_dynamic_value(reading, DT_MIPS_SYMTABNO);
    if (symbol >= end)
        return;
    const SymbolTable *table = readelf_dynamic_symbols(reading);
    put_symbol_titles(&got, "Global entries");
    for (; symbol < end && got.rest.length; symbol++)
        put_symbol_entry(&got, table, symbol);
    text_char(reading->out, '\n');
}

static void show_plt_got(Reading *reading) {
    Got got = got_of_tag(reading, DT_MIPS_PLTGOT);
    Str rest = readelf_bytes_at(reading, readelf_dynamic_value(reading, DT_JMPREL));
    ElfRelocations slots =
        readelf_relocations(reading, readelf_take(&rest, readelf_dynamic_value(reading, DT_PLTRELSZ)),
                            readelf_dynamic_value(reading, DT_PLTREL) == DT_RELA);
    if (!got.rest.length || !slots.count)
        return;
    text_put(reading->out, "\nPLT GOT:\n\n");
    put_titles(&got, "Reserved entries", "Initial", " Purpose");
    put_entry(&got, " PLT lazy resolver\n");
    put_entry(&got, " Module pointer\n\n");
    put_symbol_titles(&got, "Entries");
    const SymbolTable *table = readelf_dynamic_symbols(reading);
    for (size_t i = 0; i < slots.count; i++)
        put_symbol_entry(&got, table, ELF64_R_SYM(slots.items[i].r_info));
    text_char(reading->out, '\n');
}

void readelf_show_mips(Reading *reading) {
    enum { SECTION_OF_ABI_FLAGS = SHT_LOPROC + 42 };
    uint32_t flags = elf_find_section_of_type(&reading->file, SECTION_OF_ABI_FLAGS);
    if (flags)
        show_abi_flags(reading, elf_section_contents(&reading->file, flags));
    uint32_t section = elf_find_section(&reading->file, ".got");
    if (reading->dynamic.count) {
        show_primary_got(reading);
        show_plt_got(reading);
    } else if (section) {
        uint64_t start = reading->file.sections[section].sh_addr;
        put_locals(&(Got){reading, elf_section_contents(&reading->file, section), start, start, false}, UINT64_MAX,
                   false);
    }
}
