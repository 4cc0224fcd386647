// readelf -S, -t and -g: the section table, and the groups of sections.
#include "obj/elf_compressed.h"
#include "tools/readelf/readelf.h"

// ---- Types and flags

enum { FLAG_MBIND = 1 << 24, FLAG_X86_64_LARGE = 1 << 28, FLAG_POWERPC_VLE = 1 << 28, FLAG_ARM_PURE_CODE = 1 << 29 };

static const char flag_words[] = "WRITE|ALLOC|EXEC||MERGE|STRINGS|INFO LINK|LINK ORDER|OS NONCONF|GROUP|TLS|COMPRESSED"
                                 "||||||||||GNU_RETAIN|||GNU_MBIND||||||ORDERED|EXCLUDE";

static const char *type_name(const Reading *reading, Arena *arena, uint32_t type) {
    const char *name = elf_section_type_name(reading->machine, type);
    return name                 ? name
           : type >= SHT_LOUSER ? arena_format(arena, "LOUSER+%#x", type - SHT_LOUSER)
           : type >= SHT_LOPROC ? arena_format(arena, "LOPROC+%#x", type - SHT_LOPROC)
           : type >= SHT_LOOS   ? arena_format(arena, "LOOS+%#x", type - SHT_LOOS)
                                : arena_format(arena, "%08x: <unknown>", type);
}

static uint64_t flags_of_system(const Reading *reading) {
    switch (reading->file.header->e_ident[EI_OSABI]) {
    case ELFOSABI_GNU:
    case ELFOSABI_FREEBSD: return SHF_GNU_RETAIN | FLAG_MBIND;
    case ELFOSABI_NONE: return FLAG_MBIND;
    default: return 0;
    }
}

typedef struct {
    uint64_t bit;
    const char *key; // starts with its letter
} MachineFlag;

static MachineFlag flag_of_machine(const Reading *reading) {
    switch (reading->machine) {
    case EM_X86_64: return (MachineFlag){FLAG_X86_64_LARGE, "l (large), "};
    case EM_ARM: return (MachineFlag){FLAG_ARM_PURE_CODE, "y (purecode), "};
    case EM_PPC: return (MachineFlag){FLAG_POWERPC_VLE, "v (VLE), "};
    default: return (MachineFlag){0, ""};
    }
}

static void put_flag_letters(const Reading *reading, uint64_t flags) {
    char letters[65], *at = letters;
    for (; flags; flags &= flags - 1) {
        uint64_t bit = flags & -flags;
        if (bit <= SHF_COMPRESSED) {
            *at++ = "WAXxMSILOGTC"[__builtin_ctzll(bit)];
        } else if (bit == (uint32_t)SHF_EXCLUDE) {
            *at++ = 'E';
        } else if (bit & flags_of_system(reading)) {
            *at++ = bit == FLAG_MBIND ? 'D' : 'R';
        } else if (bit == flag_of_machine(reading).bit) {
            *at++ = *flag_of_machine(reading).key;
        } else { // one letter stands for all that are left of a range
            uint64_t range = bit & SHF_MASKOS ? SHF_MASKOS : bit & SHF_MASKPROC ? ~(uint64_t)0 : 0;
            *at++ = range == SHF_MASKOS ? 'o' : range ? 'p' : 'x';
            flags = (flags & ~range) | bit;
        }
    }
    *at = '\0';
    text_right(reading->out, letters, 3);
}

static void put_flag_words(const Reading *reading, uint64_t flags) {
    Text *out = reading->out;
    int digits = reading->address_digits;
    bool has_ordered = reading->machine == EM_X86_64 || reading->machine == EM_386;
    uint64_t named = 0xff7 | (uint32_t)SHF_EXCLUDE | flags_of_system(reading) | (has_ordered ? SHF_ORDERED : 0);
    const char *separator = "";
    text_format(out, "       [%0*lx]: ", digits, flags);
    for (uint64_t rest = flags & named; rest; rest &= rest - 1, separator = ", ")
        readelf_put_flags(out, rest & -rest, flag_words, separator);
    const uint64_t ranges[] = {SHF_MASKOS, SHF_MASKPROC, ~(uint64_t)(SHF_MASKOS | SHF_MASKPROC)};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        if (flags & ~named & ranges[i]) {
            text_format(out, "%s%.*s (%0*lx)", separator, STR_ARGS(readelf_word("OS|PROC|UNKNOWN", i)), digits,
                        flags & ~named & ranges[i]);
            separator = ", ";
        }
    }
    text_char(out, '\n');
}

// NULL unless the section is flagged as compressed.
static const char *compression_of(Reading *reading, uint32_t index, ElfPacking *packing) {
    if (!(reading->file.sections[index].sh_flags & SHF_COMPRESSED) ||
        !elf_section_contents(&reading->file, index).length ||
        !readelf_check(reading, elf_packing(&reading->file, index, packing)))
        return NULL;
    return packing->method == ELF_COMPRESS_ZSTD ? "ZSTD" : "ZLIB";
}

// ---- The table

static void put_hex_field(Text *out, const char *before, uint64_t number, int digits) {
    text_put(out, before);
    text_hex(out, number, digits, '0');
}

static void put_field(Text *out, uint64_t number, int width) {
    text_char(out, ' ');
    text_unsigned(out, number, width);
}

static void put_one_line(const Reading *reading, const ElfSection *section) {
    Text *out = reading->out;
    put_hex_field(out, " ", section->sh_addr, reading->address_digits);
    put_hex_field(out, " ", section->sh_offset, 6);
    put_hex_field(out, " ", section->sh_size, 6);
    put_hex_field(out, " ", section->sh_entsize, 2);
    text_char(out, ' ');
    if (!reading->request->shows_details)
        put_flag_letters(reading, section->sh_flags);
    put_field(out, section->sh_link, 2);
    put_field(out, section->sh_info, 3);
    put_field(out, section->sh_addralign, 2);
}

static void put_two_lines(const Reading *reading, const ElfSection *section) {
    Text *out = reading->out;
    if (reading->request->shows_details) {
        text_format(out, "  %016lx  %016lx  %u\n       %016lx %016lx  %-16u  %lu", section->sh_addr, section->sh_offset,
                    section->sh_link, section->sh_size, section->sh_entsize, section->sh_info, section->sh_addralign);
        return;
    }
    put_hex_field(out, "  ", section->sh_addr, 16);
    put_hex_field(out, "  ", section->sh_offset, 8);
    put_hex_field(out, "\n       ", section->sh_size, 16);
    put_hex_field(out, "  ", section->sh_entsize, 16);
    text_char(out, ' ');
    put_flag_letters(reading, section->sh_flags);
    text_put(out, "     ");
    put_field(out, section->sh_link, 2);
    text_put(out, "  ");
    put_field(out, section->sh_info, 3);
    text_put(out, "     ");
    text_unsigned(out, section->sh_addralign, 0);
}

static void put_details(Reading *reading, uint32_t index) {
    put_flag_words(reading, reading->file.sections[index].sh_flags);
    ElfPacking packing;
    const char *method = compression_of(reading, index, &packing);
    if (method)
        text_format(reading->out, "       %s, %0*lx, %lu\n", method, reading->address_digits, packing.size,
                    packing.alignment);
}

static void put_section(Reading *reading, uint32_t index) {
    Text *out = reading->out;
    const ElfSection *section = &reading->file.sections[index];
    text_put(out, "  [");
    text_unsigned(out, index, 2);
    text_put(out, "] ");
    if (reading->request->shows_details) {
        readelf_put_section_name(reading, index);
        text_put(out, "\n      ");
    } else {
        const char *name =
            reading->file.section_names.length ? elf_section_name(&reading->file, index) : "<no-strings>";
        readelf_put_name(reading, out, reading->arena, name, -17);
    }
    Arena scratch = reading->arena;
    Str type = str_from(type_name(reading, &scratch, section->sh_type));
    text_char(out, ' ');
    text_str(out, (Str){type.data, reading->is_wide ? type.length : MIN(type.length, 15)});
    text_repeat(out, ' ', 15 - (ptrdiff_t)type.length);
    if (reading->is_32_bit || reading->is_wide)
        put_one_line(reading, section);
    else
        put_two_lines(reading, section);
    text_char(out, '\n');
    if (reading->request->shows_details)
        put_details(reading, index);
}

static const char *column_titles(const Reading *reading) {
    if (reading->request->shows_details)
        return reading->is_32_bit ? "\n       Type            Addr     Off    Size   ES   Lk Inf Al\n       Flags\n"
               : reading->is_wide
                   ? "\n       Type            Address          Off    Size   ES   Lk Inf Al\n       Flags\n"
                   : "\n       Type              Address          Offset            Link\n"
                     "       Size              EntSize          Info              Align\n       Flags\n";
    return reading->is_32_bit ? "              Type            Addr     Off    Size   ES Flg Lk Inf Al\n"
           : reading->is_wide ? "              Type            Address          Off    Size   ES Flg Lk Inf Al\n"
                              : "              Type             Address           Offset\n"
                                "       Size              EntSize          Flags  Link  Info  Align\n";
}

static void put_key(const Reading *reading) {
    Text *out = reading->out;
    text_put(out, "Key to Flags:\n"
                  "  W (write), A (alloc), X (execute), M (merge), S (strings), I (info),\n"
                  "  L (link order), O (extra OS processing required), G (group), T (TLS),\n"
                  "  C (compressed), x (unknown), o (OS specific), E (exclude),\n  ");
    text_put(out, flags_of_system(reading) & SHF_GNU_RETAIN ? "R (retain), " : "");
    text_put(out, flags_of_system(reading) & FLAG_MBIND ? "D (mbind), " : "");
    text_put(out, flag_of_machine(reading).key);
    text_put(out, "p (processor specific)\n");
}

void readelf_show_sections(Reading *reading) {
    Text *out = reading->out;
    uint32_t count = reading->file.section_count;
    if (!count) {
        text_put(out, reading->file.header->e_shoff ? "" : "\nThere are no sections in this file.\n");
        return;
    }
    if (!(reading->request->views & VIEW_HEADER))
        text_format(out, "There %s %u section header%s, starting at offset %#lx:\n", count == 1 ? "is" : "are", count,
                    count == 1 ? "" : "s", reading->file.header->e_shoff);
    text_put(out, count == 1 ? "\nSection Header:\n  [Nr] Name" : "\nSection Headers:\n  [Nr] Name");
    text_put(out, column_titles(reading));
    for (uint32_t i = 0; i < count; i++)
        put_section(reading, i);
    if (!reading->request->shows_details)
        put_key(reading);
}

void readelf_sections_json(Reading *reading) {
    Json *json = &reading->json;
    json_open(json, "sections", '[');
    for (uint32_t i = 0; i < reading->file.section_count; i++) {
        const ElfSection *section = &reading->file.sections[i];
        json_open(json, NULL, '{');
        json_string(json, "name", elf_section_name(&reading->file, i));
        readelf_json_name(reading, "type", elf_section_type_name(reading->machine, section->sh_type), section->sh_type);
        readelf_json_flags(reading, "flags", section->sh_flags, flag_words);
        json_unsigned(json, "address", section->sh_addr);
        json_unsigned(json, "offset", section->sh_offset);
        json_unsigned(json, "size", section->sh_size);
        json_unsigned(json, "entry_size", section->sh_entsize);
        json_unsigned(json, "link", section->sh_link);
        json_unsigned(json, "info", section->sh_info);
        json_unsigned(json, "alignment", section->sh_addralign);
        ElfPacking packing;
        const char *method = compression_of(reading, i, &packing);
        if (method) {
            json_string(json, "compression", method);
            json_unsigned(json, "expanded_size", packing.size);
        }
        json_close(json, '}');
    }
    json_close(json, ']');
}

// ---- Groups

typedef struct {
    const char *signature;
    uint32_t flags;
    const ElfWord *members;
    size_t count;
} Group;

static bool open_group(Reading *reading, uint32_t index, Group *group) {
    const ElfSection *section = &reading->file.sections[index];
    if (section->sh_type != SHT_GROUP)
        return false;
    const SymbolTable *table = readelf_symbols(reading, section->sh_link);
    size_t count;
    const ElfWord *words =
        elf_records(&reading->arena, &reading->file, ELF_WORD, elf_section_contents(&reading->file, index), &count);
    if (!count || section->sh_info >= table->symbols.count)
        return readelf_check(reading, "is corrupt: a group of sections has no flags or no signature");
    *group = (Group){readelf_symbol_name(reading, table, section->sh_info), words[0], words + 1, count - 1};
    return true;
}

static void put_group(const Reading *reading, uint32_t index, const Group *group) {
    Text *out = reading->out;
    text_put(out, group->flags == GRP_COMDAT ? "\nCOMDAT " : "\n");
    if (group->flags & ~GRP_COMDAT)
        text_format(out, "[0x%x: <unknown>]", group->flags);
    text_put(out, "group section [");
    text_unsigned(out, index, 5);
    text_put(out, "] `");
    readelf_put_section_name(reading, index);
    text_put(out, "' [");
    text_put(out, group->signature);
    text_put(out, "] contains ");
    text_unsigned(out, group->count, 0);
    text_put(out, " sections:\n   [Index]    Name\n");
    for (size_t i = 0; i < group->count; i++) {
        text_put(out, "   [");
        text_unsigned(out, group->members[i], 5);
        text_put(out, "]   ");
        readelf_put_section_name(reading, group->members[i]);
        text_char(out, '\n');
    }
}

void readelf_show_groups(Reading *reading) {
    if (!elf_find_section_of_type(&reading->file, SHT_GROUP))
        text_put(reading->out, "\nThere are no section groups in this file.\n");
    Group group = {0};
    for (uint32_t i = 1; i < reading->file.section_count; i++)
        if (open_group(reading, i, &group))
            put_group(reading, i, &group);
}

void readelf_groups_json(Reading *reading) {
    Json *json = &reading->json;
    json_open(json, "groups", '[');
    Group group = {0};
    for (uint32_t i = 1; i < reading->file.section_count; i++) {
        if (!open_group(reading, i, &group))
            continue;
        json_open(json, NULL, '{');
        json_unsigned(json, "section", i);
        json_string(json, "signature", group.signature);
        json_bool(json, "comdat", group.flags & GRP_COMDAT);
        json_open(json, "members", '[');
        for (size_t member = 0; member < group.count; member++)
            json_unsigned(json, NULL, group.members[member]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}
