// readelf -n: the notes of sections, or of a core file's segments.
#include "tools/readelf/notes.h"

enum { NOTE_GO_BUILD_ID = 4, NOTE_PROBE = 3, NOTE_ARCHITECTURE = 2 };

// ---- Kinds

typedef enum {
    OTHER,
    OTHER_OF_GNU,
    OF_CORE,
    ABI_TAG,
    BUILD_ID,
    GOLD_VERSION,
    PROPERTIES,
    PROBE,
    PACKAGE,
    MAPPED_FILES
} Kind;

static Str up_to_nul(Str bytes) {
    return str_take_until(&bytes, '\0');
}

static bool is_owned_by(const Note *note, Str owner) {
    return str_starts_with(note->owner, owner);
}

static Kind kind_of(const Note *note) {
    if (is_owned_by(note, STR("GNU"))) {
        switch (note->type) {
        case NT_GNU_ABI_TAG: return ABI_TAG;
        case NT_GNU_BUILD_ID: return BUILD_ID;
        case NT_GNU_GOLD_VERSION: return GOLD_VERSION;
        case NT_GNU_PROPERTY_TYPE_0: return PROPERTIES;
        default: return OTHER_OF_GNU;
        }
    }
    if (is_owned_by(note, STR("CORE")))
        return note->type == NT_FILE ? MAPPED_FILES : OF_CORE;
    if (is_owned_by(note, STR("stapsdt")) && note->type == NOTE_PROBE)
        return PROBE;
    return is_owned_by(note, STR("FDO")) && note->type == NT_FDO_PACKAGING_METADATA ? PACKAGE : OTHER;
}

// clang-format off
#define NAMED(type, meaning) case type: return #type " (" meaning ")"

static const char *core_type_name(uint32_t type) {
    switch (type) {
    NAMED(NT_PRSTATUS, "prstatus structure");
    NAMED(NT_FPREGSET, "floating point registers");
    NAMED(NT_PRPSINFO, "prpsinfo structure");
    NAMED(NT_TASKSTRUCT, "task structure");
    NAMED(NT_AUXV, "auxiliary vector");
    NAMED(NT_PPC_VMX, "ppc Altivec registers");
    NAMED(NT_PPC_VSX, "ppc VSX registers");
    NAMED(NT_PPC_TAR, "ppc TAR register");
    NAMED(NT_PPC_PPR, "ppc PPR register");
    NAMED(NT_PPC_DSCR, "ppc DSCR register");
    NAMED(NT_PPC_EBB, "ppc EBB registers");
    NAMED(NT_PPC_PMU, "ppc PMU registers");
    NAMED(NT_386_TLS, "x86 TLS information");
    NAMED(NT_386_IOPERM, "x86 I/O permissions");
    NAMED(NT_X86_XSTATE, "x86 XSAVE extended state");
    case 0x203: return "NT_X86_CET (x86 CET state)";
    NAMED(NT_S390_HIGH_GPRS, "s390 upper register halves");
    NAMED(NT_S390_TIMER, "s390 timer register");
    NAMED(NT_S390_TODCMP, "s390 TOD comparator register");
    NAMED(NT_S390_TODPREG, "s390 TOD programmable register");
    NAMED(NT_S390_CTRS, "s390 control registers");
    NAMED(NT_S390_PREFIX, "s390 prefix register");
    NAMED(NT_S390_LAST_BREAK, "s390 last breaking event address");
    NAMED(NT_S390_SYSTEM_CALL, "s390 system call restart data");
    NAMED(NT_S390_TDB, "s390 transaction diagnostic block");
    NAMED(NT_S390_VXRS_LOW, "s390 vector registers 0-15 upper half");
    NAMED(NT_S390_VXRS_HIGH, "s390 vector registers 16-31");
    NAMED(NT_S390_GS_CB, "s390 guarded-storage registers");
    NAMED(NT_S390_GS_BC, "s390 guarded-storage broadcast control");
    NAMED(NT_ARM_VFP, "arm VFP registers");
    NAMED(NT_ARM_TLS, "AArch TLS registers");
    NAMED(NT_ARM_HW_BREAK, "AArch hardware breakpoint registers");
    NAMED(NT_ARM_HW_WATCH, "AArch hardware watchpoint registers");
    NAMED(NT_ARM_SYSTEM_CALL, "AArch system call number");
    NAMED(NT_ARM_SVE, "AArch SVE registers");
    NAMED(NT_ARM_PAC_MASK, "AArch pointer authentication code masks");
    NAMED(NT_ARM_PACA_KEYS, "ARM pointer authentication address keys");
    NAMED(NT_ARM_PACG_KEYS, "ARM pointer authentication generic keys");
    NAMED(NT_ARM_TAGGED_ADDR_CTRL, "AArch tagged address control");
    NAMED(NT_ARM_PAC_ENABLED_KEYS, "AArch64 pointer authentication enabled keys");
    case 0x900: return "NT_RISCV_CSR (RISC-V control and status registers)";
    NAMED(NT_PRXFPREG, "user_xfpregs structure");
    NAMED(NT_SIGINFO, "siginfo_t data");
    NAMED(NT_FILE, "mapped files");
    case 0xff000000: return "NT_GDB_TDESC (GDB XML target description)";
    default: return NULL;
    }
}

static const char *gnu_type_name(uint32_t type) {
    switch (type) {
    NAMED(NT_GNU_ABI_TAG, "ABI version tag");
    NAMED(NT_GNU_HWCAP, "DSO-supplied software HWCAP info");
    NAMED(NT_GNU_BUILD_ID, "unique build ID bitstring");
    NAMED(NT_GNU_GOLD_VERSION, "gold version");
    case NT_GNU_PROPERTY_TYPE_0: return "NT_GNU_PROPERTY_TYPE_0";
    default: return NULL;
    }
}
// clang-format on

static const char *type_name(const Reading *reading, const Note *note) {
    if (is_owned_by(note, STR("GNU")))
        return gnu_type_name(note->type);
    if (is_owned_by(note, STR("stapsdt")))
        return note->type == NOTE_PROBE ? "NT_STAPSDT (SystemTap probe descriptors)" : NULL;
    if (reading->file.header->e_type == ET_CORE)
        return core_type_name(note->type);
    switch (note->type) {
    case NT_VERSION: return "NT_VERSION (version)";
    case NOTE_ARCHITECTURE: return "NT_ARCH (architecture)";
    case NOTE_GO_BUILD_ID: return "GO BUILDID";
    case NOTE_OPEN_ATTRIBUTE: return "OPEN";
    case NOTE_FUNCTION_ATTRIBUTE: return "func";
    case NT_FDO_PACKAGING_METADATA: return "FDO_PACKAGING_METADATA";
    default: return NULL;
    }
}

// ---- Descriptions

static uint64_t take_address(const Reading *reading, Str *bytes) {
    return readelf_take_number(reading, bytes, readelf_word_size(reading));
}

typedef struct {
    Str system;
    const char *version;
} AbiTag;

static AbiTag read_abi_tag(Reading *reading, Str bytes) {
    uint64_t words[4];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = readelf_take_number(reading, &bytes, sizeof(ElfWord));
    Str system = readelf_word("Linux|Hurd|Solaris|FreeBSD|NetBSD|Syllable|NaCl", words[0]);
    return (AbiTag){system.length ? system : STR("Unknown"),
                    arena_format(&reading->arena, "%lu.%lu.%lu", words[1], words[2], words[3])};
}

typedef struct {
    uint64_t location, base, semaphore;
    Str provider, name, arguments;
} Probe;

static Probe read_probe(const Reading *reading, Str bytes) {
    Probe probe;
    probe.location = take_address(reading, &bytes);
    probe.base = take_address(reading, &bytes);
    probe.semaphore = take_address(reading, &bytes);
    probe.provider = str_take_until(&bytes, '\0');
    probe.name = str_take_until(&bytes, '\0');
    probe.arguments = str_take_until(&bytes, '\0');
    return probe;
}

// ---- Finding notes

typedef struct Notes Notes;
struct Notes {
    Reading *reading;
    void (*visit)(Notes *notes, const Note *note);
    uint32_t section; // 0 in a segment
    BuildAttributes attributes;
};

static bool take_note(const Reading *reading, Str *rest, uint64_t alignment, Note *note) {
    enum { HEADER_SIZE = sizeof(Elf64_Nhdr) };
    if (rest->length < HEADER_SIZE)
        return false;
    uint64_t owner_size = readelf_take_number(reading, rest, sizeof(ElfWord));
    uint64_t description_size = readelf_take_number(reading, rest, sizeof(ElfWord));
    note->type = (uint32_t)readelf_take_number(reading, rest, sizeof(ElfWord));
    note->owner = readelf_take(rest, owner_size);
    readelf_take(rest, -(HEADER_SIZE + owner_size) % alignment);
    note->description = readelf_take(rest, description_size);
    readelf_take(rest, -description_size % alignment);
    return note->owner.length == owner_size && note->description.length == description_size;
}

static void visit_notes_in(Notes *notes, Str contents, uint64_t alignment) {
    Reading *reading = notes->reading;
    bool is_whole = true;
    for (Note note; contents.length && (is_whole = take_note(reading, &contents, alignment == 8 ? 8 : 4, &note));)
        notes->visit(notes, &note);
    if (!is_whole)
        subject_warn(&reading->arena, reading->subject, "is corrupt: a note runs past its end");
}

static const char column_titles[] = "\n  Owner                Data size \tDescription\n";

// Probes and build attributes hold addresses, which an object leaves to its relocations.
static void visit_section(Notes *notes, uint32_t index) {
    Reading *reading = notes->reading;
    Str contents = readelf_relocated_section(reading, index);
    if (!readelf_check(reading, contents.length ? NULL : "has a section of notes that is empty"))
        return;
    if (!reading->request->is_json) {
        text_put(reading->out, "\nDisplaying notes found in: ");
        readelf_put_section_name(reading, index);
        text_put(reading->out, column_titles);
    }
    notes->section = index;
    visit_notes_in(notes, contents, reading->file.sections[index].sh_addralign);
}

static void visit_segment(Notes *notes, const ElfSegment *segment) {
    Reading *reading = notes->reading;
    Str contents = readelf_segment_contents(reading, segment);
    if (!readelf_check(reading, contents.length ? NULL : "has a segment of notes that is empty or not in the file"))
        return;
    if (!reading->request->is_json)
        text_format(reading->out, "\nDisplaying notes found at file offset 0x%08lx with length 0x%08lx:%s",
                    segment->p_offset, segment->p_filesz, column_titles);
    visit_notes_in(notes, contents, segment->p_align);
}

static void visit_notes(Notes notes) {
    const Reading *reading = notes.reading;
    if (reading->file.header->e_type != ET_CORE && elf_find_section_of_type(&reading->file, SHT_NOTE)) {
        for (uint32_t i = 1; i < reading->file.section_count; i++)
            if (reading->file.sections[i].sh_type == SHT_NOTE)
                visit_section(&notes, i);
    } else {
        for (size_t i = 0; i < reading->segments.count; i++)
            if (reading->segments.items[i].p_type == PT_NOTE)
                visit_segment(&notes, &reading->segments.items[i]);
    }
}

// ---- Text

static void put_probe(const Reading *reading, Probe probe) {
    int digits = reading->address_digits;
    text_format(reading->out,
                "    Provider: %.*s\n    Name: %.*s\n    Location: 0x%0*lx, Base: 0x%0*lx, Semaphore: 0x%0*lx\n"
                "    Arguments: %.*s\n",
                STR_ARGS(probe.provider), STR_ARGS(probe.name), digits, probe.location, digits, probe.base, digits,
                probe.semaphore, STR_ARGS(probe.arguments));
}

typedef struct {
    Str ranges, paths;
    uint64_t page_size;
} MappedFiles;

typedef struct {
    uint64_t start, end, page;
    Str path;
} MappedFile;

static MappedFiles open_mapped_files(const Reading *reading, Str bytes) {
    uint64_t count = take_address(reading, &bytes);
    count = MIN(count, bytes.length);
    MappedFiles files = {.page_size = take_address(reading, &bytes)};
    files.ranges = readelf_take(&bytes, 3 * count * readelf_word_size(reading));
    files.paths = bytes;
    return files;
}

static MappedFile take_mapped_file(const Reading *reading, MappedFiles *files) {
    MappedFile file = {.start = take_address(reading, &files->ranges)};
    file.end = take_address(reading, &files->ranges);
    file.page = take_address(reading, &files->ranges);
    file.path = str_take_until(&files->paths, '\0');
    return file;
}

static void put_mapped_files(const Reading *reading, Str bytes) {
    if (!reading->is_32_bit) { // all that GNU's 2.40 says; the JSON has the files
        text_put(reading->out, "    Cannot decode 64-bit note in 32-bit build\n");
        return;
    }
    MappedFiles files = open_mapped_files(reading, bytes);
    text_format(reading->out, "    Page size: %lu\n    %10s%12s%12s\n", files.page_size, "Start", "End", "Page Offset");
    while (files.ranges.length) {
        MappedFile file = take_mapped_file(reading, &files);
        text_format(reading->out, "    0x%08lx  0x%08lx  0x%08lx\n        %.*s\n", file.start, file.end, file.page,
                    STR_ARGS(file.path));
    }
}

static void put_data(Text *out, const char *label, Str bytes, const char *after_each) {
    text_put(out, label);
    readelf_put_bytes(out, bytes, after_each);
    text_char(out, '\n');
}

static void put_description(Reading *reading, const Note *note) {
    Text *out = reading->out;
    Str bytes = note->description;
    Kind kind = kind_of(note);
    if (kind == OTHER && !bytes.length)
        kind = OF_CORE;
    switch (kind) {
    case ABI_TAG: {
        AbiTag tag = read_abi_tag(reading, bytes);
        if (bytes.length < 4 * sizeof(ElfWord))
            text_put(out, "    <corrupt GNU_ABI_TAG>\n");
        else
            text_format(out, "    OS: %.*s, ABI: %s\n", STR_ARGS(tag.system), tag.version);
        break;
    }
    case BUILD_ID: put_data(out, "    Build ID: ", bytes, ""); break;
    case GOLD_VERSION: text_format(out, "    Version: %.*s\n", STR_ARGS(bytes)); break;
    case PACKAGE: text_format(out, "    Packaging Metadata: %.*s\n", STR_ARGS(bytes)); break;
    case PROPERTIES: readelf_show_properties(reading, bytes); break;
    case PROBE: put_probe(reading, read_probe(reading, bytes)); break;
    case MAPPED_FILES: put_mapped_files(reading, bytes); break;
    case OTHER_OF_GNU: put_data(out, "    Description data: ", bytes, " "); break;
    case OTHER: put_data(out, "   description data: ", bytes, " "); break;
    case OF_CORE: text_put(out, reading->is_wide ? "\n" : ""); break;
    }
}

static void show_note(Notes *notes, const Note *note) {
    Reading *reading = notes->reading;
    Text *out = reading->out;
    Arena scratch = reading->arena;
    text_put(out, "  ");
    if (note_is_build_attribute(note))
        readelf_put_attribute_owner(reading, note);
    else
        readelf_put_name(reading, out, scratch, note->owner.length ? arena_string(&scratch, note->owner) : "(NONE)",
                         -20);
    const char *type = type_name(reading, note);
    text_format(out, " 0x%08zx\t%s%c", note->description.length,
                type ? type : arena_format(&scratch, "Unknown note type: (0x%08x)", note->type),
                reading->is_wide ? '\t' : '\n');
    if (note_is_build_attribute(note))
        readelf_put_attribute_range(reading, &notes->attributes, note);
    else
        put_description(reading, note);
}

void readelf_show_notes(Reading *reading) {
    if (reading->file.header->e_type == ET_CORE && !reading->segments.count)
        text_put(reading->out, "No note segments present in the core file.\n");
    visit_notes((Notes){reading, .visit = show_note});
}

// ---- JSON

static void add_probe(Reading *reading, Probe probe) {
    readelf_json_text(reading, "provider", probe.provider);
    readelf_json_text(reading, "probe", probe.name);
    readelf_json_text(reading, "arguments", probe.arguments);
    json_unsigned(&reading->json, "location", probe.location);
    json_unsigned(&reading->json, "base", probe.base);
    json_unsigned(&reading->json, "semaphore", probe.semaphore);
}

static void add_mapped_files(Reading *reading, MappedFiles files) {
    Json *json = &reading->json;
    json_open(json, "files", '[');
    while (files.ranges.length) {
        MappedFile file = take_mapped_file(reading, &files);
        json_open(json, NULL, '{');
        readelf_json_text(reading, "path", file.path);
        json_unsigned(json, "start", file.start);
        json_unsigned(json, "end", file.end);
        json_unsigned(json, "offset", file.page * files.page_size);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void add_note(Notes *notes, const Note *note) {
    Reading *reading = notes->reading;
    Json *json = &reading->json;
    Str bytes = note->description;
    const char *type = type_name(reading, note);
    json_open(json, NULL, '{');
    json_string(json, "section", notes->section ? elf_section_name(&reading->file, notes->section) : NULL);
    readelf_json_text(reading, "owner", up_to_nul(note->owner));
    if (type && strchr(type, '('))
        readelf_json_text(reading, "type", (Str){type, strcspn(type, " ")});
    else
        readelf_json_name(reading, "type", type, note->type);
    json_unsigned(json, "type_number", note->type);
    readelf_json_bytes(reading, "data", bytes);
    switch (kind_of(note)) {
    case ABI_TAG: {
        AbiTag tag = read_abi_tag(reading, bytes);
        readelf_json_text(reading, "os", tag.system);
        json_string(json, "abi", tag.version);
        break;
    }
    case BUILD_ID: readelf_json_bytes(reading, "build_id", bytes); break;
    case GOLD_VERSION:
    case PACKAGE: readelf_json_text(reading, "text", up_to_nul(bytes)); break;
    case PROPERTIES: readelf_properties_json(reading, bytes); break;
    case PROBE: add_probe(reading, read_probe(reading, bytes)); break;
    case MAPPED_FILES: add_mapped_files(reading, open_mapped_files(reading, bytes)); break;
    default: break;
    }
    json_close(json, '}');
}

void readelf_notes_json(Reading *reading) {
    json_open(&reading->json, "notes", '[');
    visit_notes((Notes){reading, .visit = add_note});
    json_close(&reading->json, ']');
}
