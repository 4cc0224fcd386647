// readelf -d: the dynamic section.
#include <time.h>

#include "tools/readelf/readelf.h"

enum { TAG_GNU_FLAGS_1 = 0x6ffffdf4, LAST_SYSTEM_TAG = 0x6ffff000 };

// NULL unless the tag's value is a string.
static const char *string_label(int64_t tag) {
    switch (tag) {
    case DT_NEEDED: return "Shared library";
    case DT_SONAME: return "Library soname";
    case DT_RPATH: return "Library rpath";
    case DT_RUNPATH: return "Library runpath";
    case DT_AUXILIARY: return "Auxiliary library";
    case DT_FILTER: return "Filter library";
    case DT_CONFIG: return "Configuration file";
    case DT_DEPAUDIT: return "Dependency audit library";
    case DT_AUDIT: return "Audit library";
    default: return NULL;
    }
}

// NULL unless the tag's value is a set of flags.
static const char *flag_words(const Reading *reading, int64_t tag) {
    switch (tag) {
    case DT_FLAGS: return "ORIGIN|SYMBOLIC|TEXTREL|BIND_NOW|STATIC_TLS";
    case DT_FLAGS_1:
        return "NOW|GLOBAL|GROUP|NODELETE|LOADFLTR|INITFIRST|NOOPEN|ORIGIN|DIRECT|TRANS|INTERPOSE|NODEFLIB|NODUMP|"
               "CONFALT|ENDFILTEE|DISPRELDNE|DISPRELPND|NODIRECT|IGNMULDEF|NOKSYMS|NOHDR|EDITED|NORELOC|SYMINTPOSE|"
               "GLOBAUDIT|SINGLETON|STUB|PIE|KMOD|WEAKFILTER|NOCOMMON";
    case DT_FEATURE_1: return "PARINIT|CONFEXP";
    case DT_POSFLAG_1: return "LAZYLOAD|GROUPPERM";
    case TAG_GNU_FLAGS_1: return "UNIQUE";
    case DT_MIPS_FLAGS:
        return reading->machine == EM_MIPS ? "QUICKSTART|NOTPOT|NO_LIBRARY_REPLACEMENT|NO_MOVE|SGI_ONLY|GUARANTEE_INIT|"
                                             "DELTA_C_PLUS_PLUS|GUARANTEE_START_INIT|PIXIE|DEFAULT_DELAY_LOAD|"
                                             "REQUICKSTART|REQUICKSTARTED|CORD|NO_UNRES_UNDEF|RLD_ORDER_SAFE"
                                           : NULL;
    default: return NULL;
    }
}

typedef enum { AS_ADDRESS, AS_SIZE, AS_COUNT, AS_TAG, AS_TIME, AS_NOTHING } Shape;

static Shape shape_of(const Reading *reading, int64_t tag) {
    // clang-format off
    switch (tag) {
    case DT_PLTRELSZ: case DT_RELASZ: case DT_RELAENT: case DT_STRSZ: case DT_SYMENT: case DT_RELSZ: case DT_RELENT:
    case DT_RELRSZ: case DT_RELRENT: case DT_INIT_ARRAYSZ: case DT_FINI_ARRAYSZ: case DT_PREINIT_ARRAYSZ:
    case DT_GNU_CONFLICTSZ: case DT_GNU_LIBLISTSZ: case DT_PLTPADSZ: case DT_MOVEENT: case DT_MOVESZ:
        return AS_SIZE;
    case DT_RELACOUNT: case DT_RELCOUNT: case DT_VERDEFNUM: case DT_VERNEEDNUM: return AS_COUNT;
    case DT_PLTREL: return AS_TAG;
    case DT_GNU_PRELINKED: return AS_TIME;
    case DT_BIND_NOW: return AS_NOTHING;
    default: break;
    }
    if (reading->machine == EM_AARCH64 && (tag == DT_AARCH64_BTI_PLT || tag == DT_AARCH64_PAC_PLT))
        return AS_NOTHING;
    switch (reading->machine == EM_MIPS ? tag : DT_NULL) {
    case DT_MIPS_RLD_VERSION: case DT_MIPS_LOCAL_GOTNO: case DT_MIPS_SYMTABNO: case DT_MIPS_UNREFEXTNO:
    case DT_MIPS_HIPAGENO:
        return AS_COUNT;
    default: return AS_ADDRESS;
    }
    // clang-format on
}

static const char *tag_name(Reading *reading, uint64_t tag) {
    const char *name = elf_dynamic_tag_name(reading->machine, tag);
    return name ? name
                : arena_format(&reading->arena,
                               tag >= DT_LOPROC && tag <= DT_HIPROC       ? "Processor Specific: %lx"
                               : tag >= DT_LOOS && tag <= LAST_SYSTEM_TAG ? "Operating System specific: %lx"
                                                                          : "<unknown>: %lx",
                               tag);
}

static void put_flags(Text *out, int64_t tag, uint64_t bits, const char *words) {
    if (tag != DT_FLAGS && tag != DT_MIPS_FLAGS) {
        text_put(out, bits ? "Flags:" : "Flags: None");
        bits = readelf_put_flags(out, bits, words, " ");
        if (bits)
            text_format(out, " %lx", bits);
        return;
    }
    text_put(out, !bits && tag == DT_MIPS_FLAGS ? "NONE" : "");
    for (const char *separator = ""; bits; bits &= bits - 1, separator = " ")
        if (readelf_put_flags(out, bits & -bits, words, separator))
            text_format(out, "%sunknown", separator);
}

static void put_time(Text *out, time_t seconds) {
    struct tm parts;
    char text[64];
    if (gmtime_r(&seconds, &parts))
        text_str(out, (Str){text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts)});
}

static void put_value(Reading *reading, int64_t tag, uint64_t value, const char *interpreter) {
    Text *out = reading->out;
    const char *label = string_label(tag), *words = flag_words(reading, tag);
    if (label && value < reading->dynamic.strings.length) {
        const char *string = elf_string(reading->dynamic.strings, value);
        bool is_interpreter = tag == DT_NEEDED && interpreter && strcmp(string, interpreter) == 0;
        text_format(out, "%s: [%s]%s", label, string, is_interpreter ? " program interpreter" : "");
    } else if (words) {
        put_flags(out, tag, value, words);
    } else {
        switch (shape_of(reading, tag)) {
        case AS_ADDRESS: text_format(out, "0x%lx", value); break;
        case AS_SIZE: text_format(out, "%lu (bytes)", value); break;
        case AS_COUNT: text_unsigned(out, value, 0); break;
        case AS_TAG: text_put(out, tag_name(reading, value)); break;
        case AS_TIME: put_time(out, (time_t)value); break;
        case AS_NOTHING: break;
        }
    }
}

void readelf_show_dynamic(Reading *reading) {
    Text *out = reading->out;
    const DynamicSection *dynamic = &reading->dynamic;
    if (!dynamic->count) {
        text_put(out, "\nThere is no dynamic section in this file.\n");
        return;
    }
    text_format(out, "\nDynamic section at offset %#lx contains %zu %s:\n", dynamic->offset, dynamic->count,
                dynamic->count == 1 ? "entry" : "entries");
    text_put(out, "  Tag        Type                         Name/Value\n");
    const char *interpreter = readelf_interpreter(reading);
    for (const ElfDynamicEntry *entry = dynamic->entries; entry < dynamic->entries + dynamic->count; entry++) {
        const char *name = tag_name(reading, (uint64_t)entry->d_tag);
        text_format(out, " 0x%0*lx (%s)%*s", reading->address_digits, (uint64_t)entry->d_tag, name,
                    35 - reading->address_digits - (int)strlen(name), " ");
        put_value(reading, entry->d_tag, entry->d_un.d_val, interpreter);
        text_char(out, '\n');
    }
}

void readelf_dynamic_json(Reading *reading) {
    Json *json = &reading->json;
    const DynamicSection *dynamic = &reading->dynamic;
    json_open(json, "dynamic", '[');
    for (size_t i = 0; i < dynamic->count; i++) {
        int64_t tag = dynamic->entries[i].d_tag;
        uint64_t value = dynamic->entries[i].d_un.d_val;
        json_open(json, NULL, '{');
        readelf_json_name(reading, "tag", elf_dynamic_tag_name(reading->machine, (uint64_t)tag), (uint64_t)tag);
        json_unsigned(json, "value", value);
        if (string_label(tag))
            json_string(json, "string", elf_string(dynamic->strings, value));
        if (flag_words(reading, tag))
            readelf_json_flags(reading, "flags", value, flag_words(reading, tag));
        json_close(json, '}');
    }
    json_close(json, ']');
}
