// readelf -V: the versions that a file defines and needs, and that of each dynamic symbol.
#include "tools/readelf/readelf.h"

static const char flag_words[] = "BASE|WEAK|INFO";

static void put_flags(Text *out, uint64_t flags) {
    text_put(out, flags ? "" : "none");
    const char *separator = "";
    for (uint64_t known = flags & 7; known; known &= known - 1, separator = " | ")
        readelf_put_flags(out, known & -known, flag_words, separator);
    if (flags > 7)
        text_format(out, "%s<unknown>", separator);
}

static void put_title(Reading *reading, const char *kind, uint32_t index, size_t count) {
    const ElfSection *section = &reading->file.sections[index];
    readelf_put_table_title(reading, kind, index, false, count);
    text_format(reading->out, " Addr: 0x%016lx  Offset: 0x%08lx  Link: %u (", section->sh_addr, section->sh_offset,
                section->sh_link);
    readelf_put_section_name(reading, section->sh_link);
    text_put(reading->out, ")\n");
}

static void put_definitions(Text *out, const ElfVersions *versions) {
    VEC_EACH(definition, &versions->definitions) {
        text_format(out, "  %#06lx: Rev: %u  Flags: ", definition->offset, definition->revision);
        put_flags(out, definition->flags);
        text_format(out, "  Index: %u  Cnt: %u  Name: %s\n", definition->number, definition->parents.count + 1,
                    definition->name);
        VEC_EACH(parent, &definition->parents)
            text_format(out, "  %#06lx: Parent %td: %s\n", parent->offset, parent - definition->parents.items + 1,
                        parent->name);
    }
}

static void put_needs(Text *out, const ElfVersions *versions) {
    VEC_EACH(need, &versions->needs) {
        text_format(out, "  %#06lx: Version: %u  File: %s  Cnt: %u\n", need->offset, need->revision, need->file,
                    need->versions.count);
        VEC_EACH(version, &need->versions) {
            text_format(out, "  %#06lx:   Name: %s  Flags: ", version->offset, version->name);
            put_flags(out, version->flags);
            text_format(out, "  Version: %u\n", version->number);
        }
    }
}

static void put_entry(Text *out, const ElfVersions *versions, uint16_t entry) {
    if (entry <= VER_NDX_GLOBAL) {
        text_str(out, entry ? STR("   1 (*global*)   ") : STR("   0 (*local*)    "));
        return;
    }
    text_hex(out, entry & ~ELF_VERSION_HIDDEN, 4, ' ');
    text_char(out, entry & ELF_VERSION_HIDDEN ? 'h' : ' ');
    const char *name = elf_version_of_entry(versions, entry).name;
    if (!name) {
        text_repeat(out, ' ', 13);
        return;
    }
    ptrdiff_t spare = 12 - (ptrdiff_t)strlen(name);
    text_char(out, '(');
    text_put(out, name);
    text_left(out, ")", (int)(spare < 0 ? -spare : spare)); // as GNU's does, a long name is padded by its excess
}

static void put_symbol_versions(Text *out, const ElfVersions *versions) {
    for (size_t i = 0; i < versions->symbol_count; i++) {
        if (i % 4 == 0) {
            text_str(out, STR("  "));
            text_hex(out, i, 3, '0');
            text_char(out, ':');
        }
        put_entry(out, versions, versions->of_symbols[i]);
        if (i % 4 == 3 || i + 1 == versions->symbol_count)
            text_char(out, '\n');
    }
}

void readelf_show_versions(Reading *reading) {
    uint32_t shown = 0; // a file has one section of each kind
    for (uint32_t i = 1; i < reading->file.section_count; i++) {
        const ElfSection *section = &reading->file.sections[i];
        uint32_t kind = section->sh_type - SHT_GNU_verdef;
        if (kind > SHT_GNU_versym - SHT_GNU_verdef || shown >> kind & 1)
            continue;
        shown |= 1u << kind;
        const ElfVersions *versions = readelf_versions(reading);
        if (section->sh_type == SHT_GNU_verdef) {
            put_title(reading, "Version definition section", i, section->sh_info);
            put_definitions(reading->out, versions);
        } else if (section->sh_type == SHT_GNU_verneed) {
            put_title(reading, "Version needs section", i, section->sh_info);
            put_needs(reading->out, versions);
        } else {
            put_title(reading, "Version symbols section", i, versions->symbol_count);
            put_symbol_versions(reading->out, versions);
        }
    }
    if (!shown)
        text_put(reading->out, "\nNo version information found in this file.\n");
}

static void open_version(Reading *reading, const char *name, uint16_t number, uint16_t flags) {
    json_open(&reading->json, NULL, '{');
    json_string(&reading->json, "name", name);
    json_unsigned(&reading->json, "number", number);
    readelf_json_flags(reading, "flags", flags, flag_words);
}

void readelf_versions_json(Reading *reading) {
    Json *json = &reading->json;
    const ElfVersions *versions = readelf_versions(reading);
    json_open(json, "version_definitions", '[');
    VEC_EACH(definition, &versions->definitions) {
        open_version(reading, definition->name, definition->number, definition->flags);
        json_open(json, "parents", '[');
        VEC_EACH(parent, &definition->parents)
            json_string(json, NULL, parent->name);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "version_needs", '[');
    VEC_EACH(need, &versions->needs) {
        VEC_EACH(version, &need->versions) {
            open_version(reading, version->name, version->number, version->flags);
            json_string(json, "file", need->file);
            json_close(json, '}');
        }
    }
    json_close(json, ']');
}
