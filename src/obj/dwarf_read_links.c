#include "obj/dwarf_read_links.h"

#include <libdeflate.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "obj/dwarf_read_cursor.h"
#include "obj/elf_foreign.h"

#define SYSTEM_FOLDER "/usr/lib/debug"

static DwarfCursor contents_of(const ElfFile *file, uint32_t section) {
    DwarfCursor cursor = dwarf_cursor(elf_section_contents(file, section));
    cursor.is_big_endian = elf_is_big_endian(file);
    return cursor;
}

static Str build_id_of(const ElfFile *file) {
    for (uint32_t i = 1; i < file->section_count; i++) {
        if (file->sections[i].sh_type != SHT_NOTE)
            continue;
        for (DwarfCursor notes = contents_of(file, i); dwarf_left(&notes);) {
            uint64_t owner_size = dwarf_take(&notes, 4), size = dwarf_take(&notes, 4), type = dwarf_take(&notes, 4);
            Str owner = dwarf_take_bytes(&notes, align_up(owner_size, 4)), id = dwarf_take_bytes(&notes, size);
            if (type == NT_GNU_BUILD_ID && str_equal(owner, STR("GNU\0")))
                return id;
            dwarf_take_bytes(&notes, -size & 3);
        }
    }
    return STR("");
}

bool dwarf_read_link(const ElfFile *file, uint32_t section, DebugLink *link) {
    DwarfCursor cursor = contents_of(file, section);
    const char *kind = elf_section_name(file, section);
    bool is_standard = strcmp(kind, ".debug_sup") == 0;
    dwarf_take_bytes(&cursor, is_standard ? 3 : 0); // a version and a flag
    Str name = dwarf_take_string(&cursor);
    *link = (DebugLink){.name = name.data};
    if (strcmp(kind, ".gnu_debuglink") == 0) {
        dwarf_take_bytes(&cursor, -(name.length + 1) & 3);
        link->checksum = (uint32_t)dwarf_take(&cursor, 4);
    } else {
        link->id = dwarf_take_bytes(&cursor, is_standard ? dwarf_take_uleb(&cursor) : dwarf_left(&cursor));
    }
    return !cursor.has_failed;
}

static bool find_link(const ElfFile *file, const char *name, DebugLink *link) {
    for (uint32_t i = 1; i < file->section_count; i++)
        if (!(file->sections[i].sh_flags & SHF_ALLOC) && strcmp(elf_section_name(file, i), name) == 0)
            return dwarf_read_link(file, i, link);
    return false;
}

// The path comes from a file, and a pipe or a device might never end.
bool dwarf_open_debug_file(Arena *arena, const char *path, DebugFile *found) {
    struct stat status;
    File file;
    *found = (DebugFile){.path = path};
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && !file_read_among_many(arena, path, &file) &&
           !elf_open_any(arena, &found->elf, file.contents);
}

static bool find_by_id(Arena *arena, Str id, DebugFile *found) {
    if (id.length < 2 || id.length > NAME_MAX / 2)
        return false;
    char digits[NAME_MAX + 1], *at = digits;
    for (size_t i = 0; i < id.length; i++) {
        *at++ = "0123456789abcdef"[(uint8_t)id.data[i] >> 4];
        *at++ = "0123456789abcdef"[id.data[i] & 15];
    }
    *at = '\0';
    static const char *const folders[] = {"", ".debug/", SYSTEM_FOLDER "/", SYSTEM_FOLDER "/usr/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = arena_format(arena, "%s.build-id/%.2s/%s.debug", folders[i], digits, digits + 2);
        if (dwarf_open_debug_file(arena, path, found) && str_equal(build_id_of(&found->elf), id))
            return true;
    }
    return false;
}

bool dwarf_find_by_build_id(Arena *arena, const ElfFile *file, DebugFile *found) {
    return find_by_id(arena, build_id_of(file), found);
}

// With its last slash, and with no symbolic link in it.
static const char *real_folder(Arena *arena, const char *path) {
    char real[PATH_MAX];
    path = realpath(path, real) ? real : path;
    return arena_string(arena, (Str){path, (size_t)(basename(path) - path)});
}

// Equal build ids save reading the whole file.
static bool is_match(const DebugFile *from, const DebugLink *link, const DebugFile *found) {
    Str id = build_id_of(&from->elf), image = found->elf.image;
    if (image.length == from->elf.image.length) // it may be the same file
        id.length = 0;
    return (id.length && str_equal(id, build_id_of(&found->elf))) ||
           libdeflate_crc32(0, image.data, image.length) == link->checksum;
}

bool dwarf_find_by_link(Arena *arena, const DebugFile *from, DebugFile *found) {
    DebugLink link;
    if (!find_link(&from->elf, ".gnu_debuglink", &link))
        return false;
    const char *real = real_folder(arena, from->path);
    const char *given = arena_string(arena, (Str){from->path, (size_t)(basename(from->path) - from->path)});
    const char *const folders[][2] = {
        {"", ""},
        {real, ""},
        {real, ".debug/"},
        {given, ""},
        {given, ".debug/"},
        {SYSTEM_FOLDER, real},
        {SYSTEM_FOLDER "/usr", real},
        {SYSTEM_FOLDER, "/"},
    };
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = arena_format(arena, "%s%s%s", folders[i][0], folders[i][1], link.name);
        if (dwarf_open_debug_file(arena, path, found) && is_match(from, &link, found))
            return true;
    }
    return false;
}

bool dwarf_find_supplement(Arena *arena, const DebugFile *from, DebugFile *found) {
    DebugLink link, own;
    if (!find_link(&from->elf, ".gnu_debugaltlink", &link) && !find_link(&from->elf, ".debug_sup", &link))
        return false;
    const char *const paths[] = {link.name, arena_concat(arena, real_folder(arena, from->path), link.name)};
    for (size_t i = 0; link.name[0] && i < COUNT_OF(paths); i++) {
        if (!dwarf_open_debug_file(arena, paths[i], found))
            continue;
        found->is_standard_supplement = find_link(&found->elf, ".debug_sup", &own);
        if (str_equal(link.id, found->is_standard_supplement ? own.id : build_id_of(&found->elf)))
            return true;
    }
    return find_by_id(arena, link.id, found);
}
