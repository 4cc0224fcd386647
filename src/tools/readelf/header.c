// readelf -h: the ELF header, with the flags of each machine.
#include "tools/readelf/readelf.h"

// ---- Flags

static void put_flag_word(Text *out, const char *list, uint32_t index, const char *otherwise) {
    Str word = readelf_word(list, index);
    if (word.length || otherwise) {
        text_put(out, ", ");
        text_str(out, word.length ? word : str_from(otherwise));
    }
}

static void put_arm_flags(Text *out, uint32_t flags) {
    static const char before_eabi[] = "||interworking enabled|uses APCS/26|uses APCS/float||8 bit structure alignment|"
                                      "uses new ABI|uses old ABI|software FP|VFP|Maverick FP";
    uint32_t version = flags >> 24;
    uint64_t rest =
        readelf_put_flags(out, flags & ~EF_ARM_EABIMASK, "relocatable executable|||||position independent", ", ");
    put_flag_word(out, "GNU EABI|Version1 EABI|Version2 EABI|Version3 EABI|Version4 EABI|Version5 EABI", version,
                  "<unrecognized EABI>");
    if (version == 0)
        rest = readelf_put_flags(out, rest, before_eabi, ", ");
    if (version == 5)
        rest = readelf_put_flags(out, rest, "|||||||||soft-float ABI|hard-float ABI", ", ");
    if (version == 4 || version == 5)
        rest = (rest & (EF_ARM_LE8 - 1)) | readelf_put_flags(out, rest / EF_ARM_LE8, "LE8|BE8", ", ");
    if (rest)
        text_put(out, ", <unknown>");
}

static const char *mips_processor(uint32_t number) {
    switch (number) {
    case 0x8b: return "octeon";
    case 0x8d: return "octeon2";
    case 0x8e: return "octeon3";
    case 0xa0: return "loongson-2e";
    case 0xa1: return "loongson-2f";
    case 0xa2: return "gs464";
    default: return "unknown CPU";
    }
}

static void put_mips_flags(Text *out, uint32_t flags) {
    uint32_t processor = flags >> 16 & 0xff, abi = flags >> 12 & 15;
    readelf_put_flags(out, flags, "noreorder|pic|cpic||ugen_reserved|abi2||odk first|32bitmode", ", ");
    text_put(out, flags & EF_MIPS_NAN2008 ? ", nan2008" : "");
    text_put(out, flags & EF_MIPS_FP64 ? ", fp64" : "");
    if (processor)
        text_format(out, ", %s", mips_processor(processor));
    if (abi)
        put_flag_word(out, "|o32|o64|eabi32|eabi64", abi, "unknown ABI");
    text_put(out, flags & 1 << 27 ? ", mdmx" : "");
    text_put(out, flags & 1 << 26 ? ", mips16" : "");
    text_put(out, flags & 1 << 25 ? ", micromips" : "");
    put_flag_word(out, "mips1|mips2|mips3|mips4|mips5|mips32|mips64|mips32r2|mips64r2|mips32r6|mips64r6", flags >> 28,
                  "unknown ISA");
}

static void put_machine_flags(Text *out, uint32_t machine, uint32_t flags) {
    switch (machine) {
    case EM_ARM: put_arm_flags(out, flags); break;
    case EM_MIPS: put_mips_flags(out, flags); break;
    case EM_RISCV:
        readelf_put_flags(out, flags, "RVC|||RVE|TSO", ", ");
        put_flag_word(out, "soft-float ABI|single-float ABI|double-float ABI|quad-float ABI", flags >> 1 & 3, NULL);
        break;
    case EM_PPC:
        text_put(out, flags & EF_PPC_EMB ? ", emb" : "");
        text_put(out, flags & EF_PPC_RELOCATABLE ? ", relocatable" : "");
        text_put(out, flags & EF_PPC_RELOCATABLE_LIB ? ", relocatable-lib" : "");
        break;
    case EM_PPC64: put_flag_word(out, "|abiv1|abiv2|abiv3", flags & EF_PPC64_ABI, NULL); break;
    case EM_S390: readelf_put_flags(out, flags, "highgprs", ", "); break;
    case EM_LOONGARCH:
        put_flag_word(out, "|SOFT-FLOAT|SINGLE-FLOAT|DOUBLE-FLOAT", flags & 7, NULL);
        put_flag_word(out, "OBJ-v0|OBJ-v1", flags >> 6 & 3, NULL);
        break;
    default: break;
    }
}

// ---- The header

static bool is_pie(const Reading *reading) {
    return reading->file.header->e_type == ET_DYN && readelf_dynamic_value(reading, DT_FLAGS_1) & DF_1_PIE;
}

const char *readelf_file_type(Reading *reading) {
    uint16_t type = reading->file.header->e_type;
    switch (type) {
    case ET_NONE: return "NONE (None)";
    case ET_REL: return "REL (Relocatable file)";
    case ET_EXEC: return "EXEC (Executable file)";
    case ET_DYN: return is_pie(reading) ? "DYN (Position-Independent Executable file)" : "DYN (Shared object file)";
    case ET_CORE: return "CORE (Core file)";
    default:
        return arena_format(&reading->arena,
                            type >= ET_LOPROC ? "Processor Specific: (%x)"
                            : type >= ET_LOOS ? "OS Specific: (%x)"
                                              : "<unknown>: %x",
                            type);
    }
}

// A number that does not fit the header is in section 0.
static uint32_t names_section(const ElfFile *file) {
    return file->header->e_shstrndx == SHN_XINDEX && file->sections ? file->sections[0].sh_link
                                                                    : file->header->e_shstrndx;
}

static void put_label(Text *out, const char *label) {
    text_put(out, "\n  ");
    text_left(out, label, 35);
}

static void put_words(Text *out, const char *label, const char *words) {
    put_label(out, label);
    text_put(out, words);
}

static void put_number(Text *out, const char *label, uint64_t number, const char *unit) {
    put_label(out, label);
    text_unsigned(out, number, 0);
    text_put(out, unit);
}

static void put_hex(Text *out, const char *label, uint64_t number) {
    put_words(out, label, "0x");
    text_hex(out, number, 0, '0');
}

static void put_count(Text *out, const char *label, uint16_t in_header, bool is_elsewhere, uint64_t whole) {
    put_number(out, label, in_header, "");
    if (is_elsewhere)
        text_format(out, " (%lu)", whole);
}

void readelf_show_header(Reading *reading) {
    Text *out = reading->out;
    const ElfFile *file = &reading->file;
    const ElfHeader *header = file->header;
    uint8_t version = header->e_ident[EI_VERSION], abi = header->e_ident[EI_OSABI];
    const char *abi_name = elf_os_abi_name(reading->machine, abi), *machine = elf_machine_name(reading->machine);
    text_put(out, "ELF Header:\n  Magic:   ");
    readelf_put_bytes(out, (Str){file->image.data, EI_NIDENT}, " ");
    put_words(out, "Class:", reading->is_32_bit ? "ELF32" : "ELF64");
    put_words(out, "Data:", elf_is_big_endian(file) ? "2's complement, big endian" : "2's complement, little endian");
    put_number(out, "Version:", version, version == EV_CURRENT ? " (current)" : version ? " <unknown>" : "");
    put_words(out, "OS/ABI:", abi_name ? abi_name : arena_format(&reading->arena, "<unknown: %x>", abi));
    put_number(out, "ABI Version:", header->e_ident[EI_ABIVERSION], "");
    put_words(out, "Type:", readelf_file_type(reading));
    put_words(out, "Machine:", machine ? machine : arena_format(&reading->arena, "<unknown>: 0x%x", reading->machine));
    put_hex(out, "Version:", header->e_version);
    put_hex(out, "Entry point address:", header->e_entry);
    put_number(out, "Start of program headers:", header->e_phoff, " (bytes into file)");
    put_number(out, "Start of section headers:", header->e_shoff, " (bytes into file)");
    put_hex(out, "Flags:", header->e_flags);
    if (header->e_flags)
        put_machine_flags(out, reading->machine, header->e_flags);
    put_number(out, "Size of this header:", header->e_ehsize, " (bytes)");
    put_number(out, "Size of program headers:", header->e_phentsize, " (bytes)");
    put_count(out, "Number of program headers:", header->e_phnum, file->sections && header->e_phnum == PN_XNUM,
              reading->segments.count);
    put_number(out, "Size of section headers:", header->e_shentsize, " (bytes)");
    put_count(out, "Number of section headers:", header->e_shnum, file->sections && !header->e_shnum,
              file->section_count);
    put_count(out, "Section header string table index:", header->e_shstrndx,
              file->sections && header->e_shstrndx == SHN_XINDEX, names_section(file));
    text_char(out, '\n');
}

void readelf_header_json(Reading *reading) {
    Json *json = &reading->json;
    const ElfHeader *header = reading->file.header;
    uint8_t abi = header->e_ident[EI_OSABI];
    Str type = str_from(readelf_file_type(reading));
    json_open(json, "header", '{');
    json_unsigned(json, "class", reading->is_32_bit ? 32 : 64);
    json_string(json, "byte_order", elf_is_big_endian(&reading->file) ? "big" : "little");
    readelf_json_name(reading, "os_abi", elf_os_abi_name(reading->machine, abi), abi);
    json_unsigned(json, "abi_version", header->e_ident[EI_ABIVERSION]);
    if (header->e_type <= ET_CORE)
        readelf_json_text(reading, "type", str_take_until(&type, ' '));
    else
        readelf_json_name(reading, "type", NULL, header->e_type);
    json_bool(json, "pie", is_pie(reading));
    readelf_json_name(reading, "machine", elf_machine_name(reading->machine), reading->machine);
    json_unsigned(json, "machine_number", reading->machine);
    json_unsigned(json, "entry", header->e_entry);
    json_unsigned(json, "flags", header->e_flags);
    json_unsigned(json, "segments_offset", header->e_phoff);
    json_unsigned(json, "segment_count", reading->segments.count);
    json_unsigned(json, "sections_offset", header->e_shoff);
    json_unsigned(json, "section_count", reading->file.section_count);
    json_unsigned(json, "names_section", names_section(&reading->file));
    json_close(json, '}');
}
