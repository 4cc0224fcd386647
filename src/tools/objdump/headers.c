// objdump -a, -f, -p and -h.
#include "obj/elf_foreign.h"
#include "obj/elf_names.h"
#include "tools/objdump/objdump.h"
#include "tools/stamp.h"

static void put_name(Text *out, const char *name) {
    text_escaped(out, str_from(name));
}

// Rounded up.
static unsigned logarithm(uint64_t number) {
    return number > 1 ? 64 - (unsigned)__builtin_clzll(number - 1) : 0;
}

void dump_archive_header(const Dump *dump, Str archive) {
    const Subject *subject = dump->view->subject;
    if (subject->archive) {
        ArchiveStamp stamp = archive_stamp(&(Archive){.image = archive}, subject->offset);
        put_stamp(dump->out, &stamp);
    }
    put_name(dump->out, subject->name);
    text_char(dump->out, '\n');
}

static const char *architecture_of(const Dump *dump) {
    const ElfFile *file = &dump->view->file;
    if (!file->header || elf_is_big_endian(file))
        return "UNKNOWN!";
    if (file->header->e_machine == EM_X86_64)
        return elf_is_32_bit(file) ? "i386:x64-32" : "i386:x86-64";
    return file->header->e_machine == EM_386 ? "i386" : "UNKNOWN!";
}

void dump_file_header(const Dump *dump) {
    const View *view = dump->view;
    const ElfHeader *header = view->file.header;
    const struct {
        const char *name;
        unsigned bit;
        bool is_set;
    } flags[] = {
        {"HAS_RELOC", 0x1, view->has_relocations},
        {"EXEC_P", 0x2, header && header->e_type == ET_EXEC},
        {"HAS_SYMS", 0x10, view->symbol_table || view->dynamic_symbol_table},
        {"DYNAMIC", 0x40, header && header->e_type == ET_DYN},
        {"D_PAGED", 0x100, view->segments.count},
    };
    unsigned bits = 0;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        bits |= flags[i].is_set ? flags[i].bit : 0;
    text_format(dump->out, "architecture: %s, flags 0x%08x:\n", architecture_of(dump), bits);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].is_set)
            text_format(dump->out, "%s%s", bits & (flags[i].bit - 1) ? ", " : "", flags[i].name);
    text_put(dump->out, "\nstart address 0x");
    put_address(dump, header ? header->e_entry : 0);
    text_char(dump->out, '\n');
}

// ---- What only ELF has

static void put_field(const Dump *dump, const char *label, uint64_t value) {
    text_put(dump->out, label);
    put_address(dump, value);
}

static void put_segments(const Dump *dump) {
    Text *out = dump->out;
    ElfSegments segments = dump->view->segments;
    text_put(out, "\nProgram Header:\n");
    for (const ElfSegment *segment = segments.items; segment < segments.items + segments.count; segment++) {
        uint32_t type = segment->p_type, flags = segment->p_flags;
        if (type <= PT_TLS)
            text_right(out, elf_segment_type_name(EM_NONE, type), 8);
        else if (type >= PT_GNU_EH_FRAME && type <= PT_GNU_RELRO)
            text_right(out, elf_segment_type_name(EM_NONE, type) + strlen("GNU_"), 8);
        else
            text_format(out, "%#8x", type);
        put_field(dump, " off    0x", segment->p_offset);
        put_field(dump, " vaddr 0x", segment->p_vaddr);
        put_field(dump, " paddr 0x", segment->p_paddr);
        text_format(out, " align 2**%u\n", logarithm(segment->p_align));
        put_field(dump, "         filesz 0x", segment->p_filesz);
        put_field(dump, " memsz 0x", segment->p_memsz);
        text_format(out, " flags %c%c%c", flags & PF_R ? 'r' : '-', flags & PF_W ? 'w' : '-', flags & PF_X ? 'x' : '-');
        if (flags & ~7U)
            text_format(out, " %x", flags & ~7U);
        text_char(out, '\n');
    }
}

static bool names_a_string(int64_t tag) {
    return tag == DT_NEEDED || tag == DT_SONAME || tag == DT_RPATH || tag == DT_RUNPATH || tag == DT_AUXILIARY ||
           tag == DT_FILTER || tag == DT_CONFIG || tag == DT_DEPAUDIT || tag == DT_AUDIT;
}

// GNU's objdump knows fewer than its readelf.
static const char *tag_name(int64_t tag) {
    bool is_unknown = tag == DT_TLSDESC_PLT || tag == DT_TLSDESC_GOT || tag == DT_SYMTAB_SHNDX ||
                      (tag >= DT_VALRNGLO && tag <= DT_GNU_LIBLISTSZ) || tag == DT_GNU_CONFLICT ||
                      tag == DT_GNU_LIBLIST;
    return is_unknown ? NULL : elf_dynamic_tag_name(EM_NONE, (uint64_t)tag);
}

static void put_dynamic_section(const Dump *dump, const ShownSection *section) {
    const ElfFile *file = &dump->view->file;
    Text *out = dump->out;
    Arena scratch = dump->arena;
    Str strings = {0};
    size_t count;
    const ElfDynamicEntry *entries = elf_records(&scratch, file, ELF_DYNAMIC_ENTRY, section->contents, &count);
    text_put(out, "\nDynamic Section:\n");
    if (count && !subject_check(&scratch, dump->view->subject,
                                elf_open_strings(file, file->sections[section->index].sh_link, &strings)))
        return;
    for (size_t i = 0; i < count && entries[i].d_tag != DT_NULL; i++) {
        const char *name = tag_name(entries[i].d_tag);
        text_format(out, "  %-20s ", name ? name : arena_format(&scratch, "%#lx", entries[i].d_tag));
        if (names_a_string(entries[i].d_tag))
            put_name(out, elf_string(strings, entries[i].d_un.d_val));
        else
            put_field(dump, "0x", entries[i].d_un.d_val);
        text_char(out, '\n');
    }
}

static void put_versions(Text *out, const ElfVersions *versions) {
    if (versions->definitions.count)
        text_put(out, "\nVersion definitions:\n");
    VEC_EACH(definition, &versions->definitions) {
        text_format(out, "%u 0x%02x 0x%08x %s\n", definition->number, definition->flags, definition->hash,
                    definition->name);
        VEC_EACH(parent, &definition->parents)
            text_format(out, "%s%s ", parent == definition->parents.items ? "\t" : "", parent->name);
        if (definition->parents.count)
            text_char(out, '\n');
    }
    if (versions->needs.count)
        text_put(out, "\nVersion References:\n");
    VEC_EACH(need, &versions->needs) {
        text_format(out, "  required from %s:\n", need->file);
        VEC_EACH(version, &need->versions)
            text_format(out, "    0x%08x 0x%02x %02u %s\n", version->hash, version->flags, version->number,
                        version->name);
    }
}

void dump_private_headers(const Dump *dump) {
    const View *view = dump->view;
    if (view->segments.count)
        put_segments(dump);
    VEC_EACH(section, &view->sections) {
        if (strcmp(section->name, ".dynamic") == 0) {
            put_dynamic_section(dump, section);
            break;
        }
    }
    put_versions(dump->out, &view->versions);
}

// ---- Sections

static void put_section_flags(Text *out, uint32_t flags) {
#define AS_TEXT(name) #name,
    static const char names[][20] = {SECTION_FLAGS(AS_TEXT)};
    for (; flags; flags &= flags - 1) {
        text_put(out, names[__builtin_ctz(flags)]);
        text_put(out, flags & (flags - 1) ? ", " : "");
    }
}

void dump_section_headers(const Dump *dump) {
    const View *view = dump->view;
    Text *out = dump->out;
    bool is_wide = dump->request->is_wide;
    int name_width = 13, digits = view->address_digits;
    VEC_EACH(section, &view->sections)
        if (is_wide && section->is_picked)
            name_width = MAX(name_width, (int)strlen(section->name));
    text_format(out, "Sections:\nIdx %-*s Size      %-*s  %-*s  File off  Algn%s\n", name_width, "Name", digits, "VMA",
                digits, "LMA", is_wide ? "  Flags" : "");
    VEC_EACH(section, &view->sections) {
        if (!section->is_picked)
            continue;
        text_signed(out, section - view->sections.items, 3);
        text_char(out, ' ');
        text_repeat(out, ' ', name_width - (ptrdiff_t)text_escaped(out, str_from(section->name)));
        text_char(out, ' ');
        text_hex(out, section->size, 8, '0');
        put_field(dump, "  ", section->address);
        put_field(dump, "  ", view_load_address(view, section));
        text_put(out, "  ");
        text_hex(out, section->offset, 8, '0');
        text_put(out, "  2**");
        text_unsigned(out, logarithm(section->alignment & -section->alignment), 0);
        text_put(out, is_wide ? "  " : "\n                  ");
        put_section_flags(out, section->flags);
        text_char(out, '\n');
    }
}
