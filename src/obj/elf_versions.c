#include "obj/elf_versions.h"

#include "obj/elf_foreign.h"

// The records are the same in both classes.
#define FIELD(reader, offset, type, member) \
    elf_number((reader)->file, (reader)->table.data + (offset) + offsetof(type, member), sizeof(((type *)0)->member))

typedef struct {
    const ElfFile *file;
    Str table;
    size_t records_left; // chains may share records, and must not make the work quadratic
} Reader;

static Reader reader_of(const ElfFile *file, Str table) {
    return (Reader){file, table, table.length / sizeof(Elf64_Word)};
}

static bool take_record(Reader *reader, uint64_t offset, size_t size) {
    return offset + size <= reader->table.length && reader->records_left-- > 0;
}

static void number_version(Arena *arena, ElfVersions *versions, uint16_t number, ElfVersion version) {
    number &= ~ELF_VERSION_HIDDEN;
    while (versions->by_number.count <= number)
        VEC_PUSH(arena, &versions->by_number, (ElfVersion){0});
    versions->by_number.items[number] = version;
}

const char *elf_read_version_definitions(Arena *arena, const ElfFile *file, Str table, Str strings,
                                         ElfVersions *versions) {
    const char *corrupt = "is corrupt: its version definitions run past their section";
    Reader reader = reader_of(file, table);
    for (uint64_t offset = 0, step = table.length; step; offset += step) {
        if (!take_record(&reader, offset, sizeof(Elf64_Verdef)))
            return corrupt;
        ElfVersionDefinition definition = {
            .offset = offset,
            .hash = (uint32_t)FIELD(&reader, offset, Elf64_Verdef, vd_hash),
            .revision = (uint16_t)FIELD(&reader, offset, Elf64_Verdef, vd_version),
            .flags = (uint16_t)FIELD(&reader, offset, Elf64_Verdef, vd_flags),
            .number = (uint16_t)FIELD(&reader, offset, Elf64_Verdef, vd_ndx),
        };
        uint64_t at = offset + FIELD(&reader, offset, Elf64_Verdef, vd_aux);
        uint64_t name_count = MAX(FIELD(&reader, offset, Elf64_Verdef, vd_cnt), 1);
        for (uint64_t i = 0; i < name_count; i++, at += FIELD(&reader, at, Elf64_Verdaux, vda_next)) {
            if (!take_record(&reader, at, sizeof(Elf64_Verdaux)))
                return corrupt;
            const char *name = elf_string(strings, FIELD(&reader, at, Elf64_Verdaux, vda_name));
            if (i)
                VEC_PUSH(arena, &definition.parents, (ElfVersionParent){name, at});
            else
                definition.name = name;
        }
        VEC_PUSH(arena, &versions->definitions, definition);
        number_version(arena, versions, definition.number, (ElfVersion){definition.name, NULL});
        step = FIELD(&reader, offset, Elf64_Verdef, vd_next);
    }
    return NULL;
}

const char *elf_read_version_needs(Arena *arena, const ElfFile *file, Str table, Str strings, ElfVersions *versions) {
    const char *corrupt = "is corrupt: the versions that it needs run past their section";
    Reader reader = reader_of(file, table);
    for (uint64_t offset = 0, step = table.length; step; offset += step) {
        if (!take_record(&reader, offset, sizeof(Elf64_Verneed)))
            return corrupt;
        ElfVersionNeed need = {
            .file = elf_string(strings, FIELD(&reader, offset, Elf64_Verneed, vn_file)),
            .offset = offset,
            .revision = (uint16_t)FIELD(&reader, offset, Elf64_Verneed, vn_version),
        };
        uint64_t at = offset + FIELD(&reader, offset, Elf64_Verneed, vn_aux);
        uint64_t count = FIELD(&reader, offset, Elf64_Verneed, vn_cnt);
        for (uint64_t i = 0; i < count; i++, at += FIELD(&reader, at, Elf64_Vernaux, vna_next)) {
            if (!take_record(&reader, at, sizeof(Elf64_Vernaux)))
                return corrupt;
            ElfNeededVersion version = {
                .name = elf_string(strings, FIELD(&reader, at, Elf64_Vernaux, vna_name)),
                .offset = at,
                .hash = (uint32_t)FIELD(&reader, at, Elf64_Vernaux, vna_hash),
                .flags = (uint16_t)FIELD(&reader, at, Elf64_Vernaux, vna_flags),
                .number = (uint16_t)FIELD(&reader, at, Elf64_Vernaux, vna_other),
            };
            VEC_PUSH(arena, &need.versions, version);
            number_version(arena, versions, version.number, (ElfVersion){version.name, need.file});
        }
        VEC_PUSH(arena, &versions->needs, need);
        step = FIELD(&reader, offset, Elf64_Verneed, vn_next);
    }
    return NULL;
}

const char *elf_open_versions(Arena *arena, const ElfFile *file, ElfVersions *versions) {
    *versions = (ElfVersions){0};
    const char *problem = NULL;
    for (uint32_t i = 1; i < file->section_count && !problem; i++) {
        uint32_t type = file->sections[i].sh_type;
        Str contents = elf_section_contents(file, i), strings;
        if (type == SHT_GNU_versym && !versions->of_symbols) {
            versions->of_symbols = elf_records(arena, file, ELF_HALF, contents, &versions->symbol_count);
        } else if (type == SHT_GNU_verdef && !versions->definitions.count) {
            problem = elf_open_strings(file, file->sections[i].sh_link, &strings);
            problem = problem ? problem : elf_read_version_definitions(arena, file, contents, strings, versions);
        } else if (type == SHT_GNU_verneed && !versions->needs.count) {
            problem = elf_open_strings(file, file->sections[i].sh_link, &strings);
            problem = problem ? problem : elf_read_version_needs(arena, file, contents, strings, versions);
        }
    }
    return problem;
}
