// readelf -A: the build attributes of ARM, RISC-V and GNU ("Addenda to the ABI for the Arm Architecture", section 3).
#include "tools/readelf/readelf.h"

// ---- Tags

typedef enum { LISTED, NUMBER, STRING, SPECIAL } Form;

typedef struct {
    const char *name; // NULL if it is unknown
    Form form;
    const char *words;
} Tag;

enum { FOR_FILE = 1, FOR_SECTIONS, FOR_SYMBOLS };
enum { ARM_ARCHITECTURE = 6, ARM_PROFILE, ARM_ALIGNMENT_NEEDED = 24, ARM_ALIGNMENT_PRESERVED, COMPATIBILITY = 32 };
enum { ARM_NO_DEFAULTS = 64, ARM_ALSO_COMPATIBLE, RISCV_STACK_ALIGNMENT = 4, GNU_FLOAT_ABI = 4 };

// An odd tag has a string, and an even one a number.
static Tag unknown_tag(uint64_t number) {
    return number == COMPATIBILITY ? (Tag){"compatibility", SPECIAL, ""}
                                   : (Tag){NULL, number & 1 ? STRING : NUMBER, ""};
}

// clang-format off
#define TAG(number, name, form) case number: return (Tag){name, form, ""}
#define LIST(number, name, words) case number: return (Tag){name, LISTED, words}

static Tag arm_tag(uint64_t number) {
    switch (number) {
    TAG(4, "CPU_raw_name", STRING);
    TAG(5, "CPU_name", STRING);
    TAG(ARM_PROFILE, "CPU_arch_profile", SPECIAL);
    TAG(ARM_ALIGNMENT_NEEDED, "ABI_align_needed", SPECIAL);
    TAG(ARM_ALIGNMENT_PRESERVED, "ABI_align_preserved", SPECIAL);
    TAG(ARM_NO_DEFAULTS, "nodefaults", SPECIAL);
    TAG(ARM_ALSO_COMPATIBLE, "also_compatible_with", SPECIAL);
    TAG(67, "conformance", STRING);
    LIST(ARM_ARCHITECTURE, "CPU_arch", "Pre-v4|v4|v4T|v5T|v5TE|v5TEJ|v6|v6KZ|v6T2|v6K|v7|v6-M|v6S-M|v7E-M|v8|v8-R|"
         "v8-M.baseline|v8-M.mainline|v8.1-A|v8.2-A|v8.3-A|v8.1-M.mainline|v9");
    LIST(8, "ARM_ISA_use", "No|Yes");
    LIST(9, "THUMB_ISA_use", "No|Thumb-1|Thumb-2|Yes");
    LIST(10, "FP_arch", "No|VFPv1|VFPv2|VFPv3|VFPv3-D16|VFPv4|VFPv4-D16|FP for ARMv8|FPv5/FP-D16 for ARMv8");
    LIST(11, "WMMX_arch", "No|WMMXv1|WMMXv2");
    LIST(12, "Advanced_SIMD_arch", "No|NEONv1|NEONv1 with Fused-MAC|NEON for ARMv8|NEON for ARMv8.1");
    LIST(13, "PCS_config", "None|Bare platform|Linux application|Linux DSO|PalmOS 2004|PalmOS (reserved)|"
         "SymbianOS 2004|SymbianOS (reserved)");
    LIST(14, "ABI_PCS_R9_use", "V6|SB|TLS|Unused");
    LIST(15, "ABI_PCS_RW_data", "Absolute|PC-relative|SB-relative|None");
    LIST(16, "ABI_PCS_RO_data", "Absolute|PC-relative|None");
    LIST(17, "ABI_PCS_GOT_use", "None|direct|GOT-indirect");
    LIST(18, "ABI_PCS_wchar_t", "None||2||4");
    LIST(19, "ABI_FP_rounding", "Unused|Needed");
    LIST(20, "ABI_FP_denormal", "Unused|Needed|Sign only");
    LIST(21, "ABI_FP_exceptions", "Unused|Needed");
    LIST(22, "ABI_FP_user_exceptions", "Unused|Needed");
    LIST(23, "ABI_FP_number_model", "Unused|Finite|RTABI|IEEE 754");
    LIST(26, "ABI_enum_size", "Unused|small|int|forced to int");
    LIST(27, "ABI_HardFP_use", "As Tag_FP_arch|SP only|Reserved|Deprecated");
    LIST(28, "ABI_VFP_args", "AAPCS|VFP registers|custom|compatible");
    LIST(29, "ABI_WMMX_args", "AAPCS|WMMX registers|custom");
    LIST(30, "ABI_optimization_goals", "None|Prefer Speed|Aggressive Speed|Prefer Size|Aggressive Size|Prefer Debug|"
         "Aggressive Debug");
    LIST(31, "ABI_FP_optimization_goals", "None|Prefer Speed|Aggressive Speed|Prefer Size|Aggressive Size|"
         "Prefer Accuracy|Aggressive Accuracy");
    LIST(34, "CPU_unaligned_access", "None|v6");
    LIST(36, "FP_HP_extension", "Not Allowed|Allowed");
    LIST(38, "ABI_FP_16bit_format", "None|IEEE 754|Alternative Format");
    LIST(42, "MPextension_use", "Not Allowed|Allowed");
    LIST(44, "DIV_use", "Allowed in Thumb-ISA, v7-R or v7-M|Not allowed|"
         "Allowed in v7-A with integer division extension");
    LIST(46, "DSP_extension", "Follow architecture|Allowed");
    LIST(48, "MVE_arch", "No MVE|MVE Integer only|MVE Integer and FP");
    LIST(50, "PAC_extension", "No PAC/AUT instructions|PAC/AUT instructions permitted in the NOP space|"
         "PAC/AUT instructions permitted in the NOP and in the non-NOP space");
    LIST(52, "BTI_extension", "BTI instructions not permitted|BTI instructions permitted in the NOP space|"
         "BTI instructions permitted in the NOP and in the non-NOP space");
    LIST(66, "T2EE_use", "Not Allowed|Allowed");
    LIST(68, "Virtualization_use", "Not Allowed|TrustZone|Virtualization Extensions|"
         "TrustZone and Virtualization Extensions");
    LIST(70, "MPextension_use_legacy", "Not Allowed|Allowed");
    LIST(74, "BTI_use", "Compiled without branch target enforcement|Compiled with branch target enforcement");
    LIST(76, "PACRET_use", "Compiled without return address signing and authentication|"
         "Compiled with return address signing and authentication");
    default: return unknown_tag(number);
    }
}

static Tag riscv_tag(uint64_t number) {
    switch (number) {
    TAG(RISCV_STACK_ALIGNMENT, "RISCV_stack_align", SPECIAL);
    TAG(5, "RISCV_arch", STRING);
    LIST(6, "RISCV_unaligned_access", "No unaligned access|Unaligned access");
    TAG(8, "RISCV_priv_spec", NUMBER);
    TAG(10, "RISCV_priv_spec_minor", NUMBER);
    TAG(12, "RISCV_priv_spec_revision", NUMBER);
    default: return unknown_tag(number);
    }
}

static Tag gnu_tag(uint32_t machine, uint64_t number) {
    switch (number > UINT8_MAX ? 0 : (machine == EM_PPC64 ? EM_PPC : machine) << 8 | number) {
    TAG(EM_PPC << 8 | GNU_FLOAT_ABI, "GNU_Power_ABI_FP", SPECIAL);
    LIST(EM_PPC << 8 | 8, "GNU_Power_ABI_Vector", "unspecified|generic|AltiVec|SPE");
    LIST(EM_PPC << 8 | 12, "GNU_Power_ABI_Struct_Return", "unspecified|r3/r4|memory");
    LIST(EM_S390 << 8 | 8, "GNU_S390_ABI_Vector", "any|software|hardware");
    LIST(EM_MIPS << 8 | GNU_FLOAT_ABI, "GNU_MIPS_ABI_FP", readelf_mips_float_abis);
    LIST(EM_MIPS << 8 | 8, "GNU_MIPS_ABI_MSA", "Any MSA or not|128-bit MSA");
    default: return unknown_tag(number);
    }
}
// clang-format on

// ---- Values

static const char *listed_value(Arena *arena, const char *words, uint64_t value) {
    Str word = readelf_word(words, value);
    return word.length ? arena_string(arena, word) : arena_format(arena, "??? (%lu)", value);
}

static const char *arm_profile(Arena *arena, uint64_t value) {
    switch (value) {
    case 'A': return "Application";
    case 'R': return "Realtime";
    case 'M': return "Microcontroller";
    case 'S': return "Application or Realtime";
    default: return listed_value(arena, "None", value);
    }
}

static const char *take_special_value(Reading *reading, uint64_t tag, Str *rest) {
    Arena *arena = &reading->arena;
    uint64_t value = readelf_take_uleb128(rest);
    switch (tag) {
    case COMPATIBILITY: {
        Str vendor = str_take_until(rest, '\0');
        return arena_format(arena, "flag = %lu, vendor = %.*s", value, STR_ARGS(vendor));
    }
    case ARM_PROFILE: return arm_profile(arena, value);
    case ARM_ALIGNMENT_NEEDED:
    case ARM_ALIGNMENT_PRESERVED:
        if (value >= 4 && value <= 12)
            return arena_format(arena, "8-byte and up to %u-byte extended", 1u << value);
        return listed_value(
            arena, tag == ARM_ALIGNMENT_NEEDED ? "None|8-byte|4-byte" : "None|8-byte, except leaf SP|8-byte", value);
    case ARM_NO_DEFAULTS: return "True";
    case ARM_ALSO_COMPATIBLE: {
        Str inner = str_take_until(rest, '\0');
        return value == ARM_ARCHITECTURE ? listed_value(arena, arm_tag(value).words, readelf_take_uleb128(&inner))
                                         : "???";
    }
    default:
        if (reading->machine == EM_RISCV)
            return arena_format(arena, "%lu-bytes", value);
        return arena_format(
            arena, "%s, %s long double",
            listed_value(arena, "unspecified hard/soft float|hard float|soft float|single-precision hard float",
                         value & 3),
            listed_value(arena, "unspecified|128-bit IBM|64-bit|128-bit IEEE", value >> 2 & 3));
    }
}

static const char *take_value(Reading *reading, Tag tag, uint64_t number, Str *rest) {
    if (tag.form == SPECIAL)
        return take_special_value(reading, number, rest);
    if (tag.form == STRING)
        return arena_string(&reading->arena, str_take_until(rest, '\0'));
    uint64_t value = readelf_take_uleb128(rest);
    if (tag.form == LISTED)
        return listed_value(&reading->arena, tag.words, value);
    return arena_format(&reading->arena, tag.name ? "%lu" : "%lu (0x%lx)", value, value);
}

// ---- Walking. The text and the JSON differ so little that one walk makes either.

static const char *public_vendor(const Reading *reading) {
    return reading->machine == EM_ARM ? "aeabi" : reading->machine == EM_RISCV ? "riscv" : NULL;
}

static void show_attribute(Reading *reading, const char *vendor, Str *rest) {
    uint64_t number = readelf_take_uleb128(rest);
    Tag tag = strcmp(vendor, "gnu") == 0   ? gnu_tag(reading->machine, number)
              : reading->machine == EM_ARM ? arm_tag(number)
                                           : riscv_tag(number);
    const char *name = tag.name ? tag.name : arena_format(&reading->arena, "unknown_%lu", number);
    const char *value = take_value(reading, tag, number, rest);
    if (!reading->request->is_json) {
        text_format(reading->out, tag.form == STRING ? "  Tag_%s: \"%s\"\n" : "  Tag_%s: %s\n", name, value);
        return;
    }
    json_open(&reading->json, NULL, '{');
    json_string(&reading->json, "vendor", vendor);
    json_string(&reading->json, "tag", name);
    json_string(&reading->json, "value", value);
    json_close(&reading->json, '}');
}

// A length counts itself, and the `taken` bytes before it.
static bool take_block(Reading *reading, Str *rest, size_t taken, Str *block) {
    uint64_t length = readelf_take_number(reading, rest, sizeof(ElfWord)) - sizeof(ElfWord) - taken;
    *block = readelf_take(rest, length);
    return readelf_check(reading, block->length == length ? NULL : "is corrupt: its attributes run past their section");
}

static void show_scope(Reading *reading, uint64_t scope, Str *block) {
    Text *out = reading->request->is_json ? NULL : reading->out;
    if (out)
        text_put(out, scope == FOR_FILE       ? "File Attributes"
                      : scope == FOR_SECTIONS ? "Section Attributes:"
                                              : "Symbol Attributes:");
    for (uint64_t index; scope != FOR_FILE && (index = readelf_take_uleb128(block));)
        if (out)
            text_format(out, " %lu", index);
    if (out)
        text_char(out, '\n');
}

static void show_vendor(Reading *reading, Str rest) {
    const char *vendor = arena_string(&reading->arena, str_take_until(&rest, '\0'));
    bool is_known =
        strcmp(vendor, "gnu") == 0 || (public_vendor(reading) && strcmp(vendor, public_vendor(reading)) == 0);
    if (!reading->request->is_json)
        text_format(reading->out, "Attribute Section: %s\n", vendor);
    for (Str block; rest.length;) {
        uint64_t scope = readelf_take_number(reading, &rest, 1);
        if (!take_block(reading, &rest, 1, &block))
            return;
        show_scope(reading, scope, &block);
        while (is_known && block.length)
            show_attribute(reading, vendor, &block);
        if (block.length && !reading->request->is_json) {
            text_put(reading->out, "  Unknown attribute:\n");
            readelf_put_hex_dump(reading, block, 0);
        }
    }
}

void readelf_show_attributes(Reading *reading) {
    for (uint32_t i = 1; i < reading->file.section_count; i++) {
        uint32_t type = reading->file.sections[i].sh_type;
        bool is_public = type == SHT_ARM_ATTRIBUTES && public_vendor(reading); // RISC-V uses the same number
        if (type != SHT_GNU_ATTRIBUTES && !is_public)
            continue;
        Str rest = elf_section_contents(&reading->file, i);
        if (rest.length && readelf_take_number(reading, &rest, 1) != 'A') {
            readelf_check(reading, "has attributes in a format that is unknown");
            continue;
        }
        for (Str block; rest.length && take_block(reading, &rest, 0, &block);)
            show_vendor(reading, block);
    }
}

void readelf_attributes_json(Reading *reading) {
    json_open(&reading->json, "attributes", '[');
    readelf_show_attributes(reading);
    json_close(&reading->json, ']');
}
