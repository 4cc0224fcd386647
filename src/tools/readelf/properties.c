// The program properties of a NT_GNU_PROPERTY_TYPE_0 note (Linux extensions to the gABI, section 2.1.8).
#include "tools/readelf/notes.h"

typedef struct {
    uint32_t type;
    Str data;
} Property;

// What a property that is a set of flags is called.
typedef struct {
    const char *label, *words, *when_empty;
} FlagSet;

static FlagSet x86_flag_set(uint32_t type) {
    static const char levels[] = "x86-64-baseline|x86-64-v2|x86-64-v3|x86-64-v4";
    static const char features[] = "x86|x87|MMX|XMM|YMM|ZMM|FXSR|XSAVE|XSAVEOPT|XSAVEC|TMM|MASK";
    // Before the levels, the psABI listed extensions in two ways, and old binaries still have both.
    static const char first_list[] =
        "i486|586|686|SSE|SSE2|SSE3|SSSE3|SSE4_1|SSE4_2|AVX|AVX2|AVX512F|AVX512CD|AVX512ER|"
        "AVX512PF|AVX512VL|AVX512DQ|AVX512BW";
    static const char second_list[] = "CMOV|SSE|SSE2|SSE3|SSSE3|SSE4_1|SSE4_2|AVX|AVX2|FMA|AVX512F|AVX512CD|AVX512ER|"
                                      "AVX512PF|AVX512VL|AVX512DQ|AVX512BW|AVX512_4FMAPS|AVX512_4VNNIW|AVX512_BITALG|"
                                      "AVX512_IFMA|AVX512_VBMI|AVX512_VBMI2|AVX512_VNNI|AVX512_BF16";
    switch (type) {
    case GNU_PROPERTY_X86_FEATURE_1_AND: return (FlagSet){"x86 feature", "IBT|SHSTK|LAM_U48|LAM_U57", "<None>"};
    case GNU_PROPERTY_X86_ISA_1_NEEDED: return (FlagSet){"x86 ISA needed", levels, ""};
    case GNU_PROPERTY_X86_ISA_1_USED: return (FlagSet){"x86 ISA used", levels, ""};
    case 0xc0008001: return (FlagSet){"x86 feature needed", features, "<None>"};
    case 0xc0010001: return (FlagSet){"x86 feature used", features, "<None>"};
    case 0xc0000000: return (FlagSet){"x86 ISA used", first_list, ""};
    case 0xc0000001: return (FlagSet){"x86 ISA needed", first_list, ""};
    case 0xc0008000: return (FlagSet){"x86 ISA needed", second_list, "<None>"};
    case 0xc0010000: return (FlagSet){"x86 ISA used", second_list, "<None>"};
    default: return (FlagSet){0};
    }
}

static FlagSet flag_set(const Reading *reading, uint32_t type) {
    if (type == GNU_PROPERTY_1_NEEDED)
        return (FlagSet){"1_needed", "indirect external access", ""};
    if (reading->machine == EM_AARCH64 && type == GNU_PROPERTY_AARCH64_FEATURE_1_AND)
        return (FlagSet){"AArch64 feature", "BTI|PAC", ""};
    bool is_x86 = reading->machine == EM_X86_64 || reading->machine == EM_386 || reading->machine == EM_IAMCU;
    return is_x86 ? x86_flag_set(type) : (FlagSet){0};
}

static bool take_property(const Reading *reading, Str *rest, Property *property) {
    if (rest->length < 2 * sizeof(ElfWord))
        return false;
    property->type = (uint32_t)readelf_take_number(reading, rest, sizeof(ElfWord));
    uint64_t size = readelf_take_number(reading, rest, sizeof(ElfWord));
    property->data = readelf_take(rest, size);
    readelf_take(rest, -size % readelf_word_size(reading));
    return property->data.length == size;
}

static bool take_value(const Reading *reading, Str data, size_t size, uint64_t *value) {
    if (data.length != size)
        text_format(reading->out, "<corrupt length: %#zx> ", data.length);
    else
        *value = elf_number(&reading->file, data.data, size);
    return data.length == size;
}

static void put_flag_set(const Reading *reading, FlagSet set, Str data) {
    Text *out = reading->out;
    uint64_t bits;
    text_format(out, "%s: ", set.label);
    if (!take_value(reading, data, sizeof(ElfWord), &bits))
        return;
    text_put(out, bits ? "" : set.when_empty);
    for (const char *separator = ""; bits; bits &= bits - 1, separator = ", ")
        if (readelf_put_flags(out, bits & -bits, set.words, separator))
            text_format(out, "%s<unknown: %lx>", separator, bits & -bits);
}

static void put_property(const Reading *reading, Property property) {
    Text *out = reading->out;
    uint32_t type = property.type;
    FlagSet set = flag_set(reading, type);
    uint64_t value;
    if (set.label) {
        put_flag_set(reading, set, property.data);
    } else if (type == GNU_PROPERTY_STACK_SIZE) {
        text_put(out, "stack size: ");
        if (take_value(reading, property.data, readelf_word_size(reading), &value))
            text_format(out, "%#lx", value);
    } else if (type == GNU_PROPERTY_NO_COPY_ON_PROTECTED) {
        text_put(out, "no copy on protected ");
        take_value(reading, property.data, 0, &value);
    } else if (type >= GNU_PROPERTY_UINT32_AND_LO && type <= GNU_PROPERTY_UINT32_OR_HI) {
        text_format(out, "UINT32_%s (%#x): ", type <= GNU_PROPERTY_UINT32_AND_HI ? "AND" : "OR", type);
        if (take_value(reading, property.data, sizeof(ElfWord), &value))
            text_format(out, "%#lx", value);
    } else {
        text_format(out, "<%s type %#x data: ",
                    type < GNU_PROPERTY_LOPROC   ? "unknown"
                    : type < GNU_PROPERTY_LOUSER ? "processor-specific"
                                                 : "application-specific",
                    type);
        readelf_put_bytes(out, property.data, " ");
        text_char(out, '>');
    }
}

void readelf_show_properties(Reading *reading, Str properties) {
    Text *out = reading->out;
    text_put(out, "      Properties: ");
    if (properties.length < 2 * sizeof(ElfWord) || properties.length % readelf_word_size(reading)) {
        text_format(out, "<corrupt GNU_PROPERTY_TYPE, size = %#zx>\n", properties.length);
        return;
    }
    for (Property property; take_property(reading, &properties, &property);) {
        put_property(reading, property);
        if (properties.length)
            text_put(out, reading->is_wide ? ", " : "\n\t");
    }
    text_char(out, '\n');
}

void readelf_properties_json(Reading *reading, Str properties) {
    Json *json = &reading->json;
    json_open(json, "properties", '[');
    for (Property property; take_property(reading, &properties, &property);) {
        FlagSet set = flag_set(reading, property.type);
        json_open(json, NULL, '{');
        readelf_json_name(reading, "type", set.label, property.type);
        readelf_json_bytes(reading, "data", property.data);
        if (set.label)
            readelf_json_flags(reading, "flags", readelf_take_number(reading, &property.data, sizeof(ElfWord)),
                               set.words);
        json_close(json, '}');
    }
    json_close(json, ']');
}
