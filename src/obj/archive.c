#include "obj/archive.h"

#include <ar.h>

typedef struct ar_hdr MemberHeader;

bool archive_has_magic(Str image) {
    return str_starts_with(image, STR(ARMAG)) || str_starts_with(image, STR(ARCHIVE_THIN_MAGIC));
}

static uint64_t read_big_endian(const char *bytes, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static uint64_t read_number(const char *field, size_t width, unsigned base) {
    uint64_t value = 0;
    for (size_t i = 0; i < width && is_digit(field[i]); i++)
        value = value * base + (uint64_t)(field[i] - '0');
    return value;
}

#define READ_FIELD(field, base) read_number(field, sizeof(field), base)

// The index and the table of long names, which even a thin archive holds itself.
static bool is_special(Str name) {
    return name.length && name.data[0] == '/' && (name.length == 1 || !is_digit(name.data[1]));
}

// Leaves the name as the header has it, without its padding.
static const char *read_header(const Archive *archive, uint64_t offset, ArchiveMember *member) {
    if (offset > archive->image.length || archive->image.length - offset < sizeof(MemberHeader))
        return "is truncated: it ends before a member";
    const MemberHeader *header = (const MemberHeader *)(archive->image.data + offset);
    if (memcmp(header->ar_fmag, ARFMAG, sizeof header->ar_fmag) != 0 || !is_digit(header->ar_size[0]))
        return "is corrupt: a member has a malformed header";
    Str name = {header->ar_name, sizeof header->ar_name};
    while (name.length && name.data[name.length - 1] == ' ')
        name.length--;
    uint64_t start = offset + sizeof *header;
    uint64_t size = archive->is_thin && !is_special(name) ? 0 : READ_FIELD(header->ar_size, 10);
    if (size > archive->image.length - start)
        return "is truncated: it ends inside a member";
    *member = (ArchiveMember){name, {archive->image.data + start, size}, align_up(start + size, 2)};
    return NULL;
}

static const char *open_index(Archive *archive, Str contents, uint8_t offset_size) {
    uint64_t room = contents.length / offset_size;
    uint64_t count = room ? read_big_endian(contents.data, offset_size) : 0;
    if (count >= room || count > UINT32_MAX)
        return "is corrupt: its index is shorter than it claims";
    size_t names_start = (count + 1) * offset_size;
    Str names = {contents.data + names_start, contents.length - names_start};
    while (names.length && names.data[names.length - 1])
        names.length--;
    archive->has_index = true;
    archive->offset_size = offset_size;
    archive->symbol_count = (uint32_t)count;
    archive->symbol_offsets = contents.data + offset_size;
    archive->symbol_names = names;
    return NULL;
}

const char *archive_open(Archive *archive, Str image) {
    *archive =
        (Archive){.image = image, .is_thin = str_starts_with(image, STR(ARCHIVE_THIN_MAGIC)), .first_member = SARMAG};
    if (!archive_has_magic(image))
        return "is not an archive";
    while (archive->first_member < image.length) {
        ArchiveMember member;
        const char *problem = read_header(archive, archive->first_member, &member);
        if (problem || !is_special(member.name))
            return problem;
        if (str_equal(member.name, STR("//")))
            archive->long_names = member.contents;
        else if (str_equal(member.name, STR("/")))
            problem = open_index(archive, member.contents, 4);
        else if (str_equal(member.name, STR("/SYM64/")))
            problem = open_index(archive, member.contents, 8);
        if (problem)
            return problem;
        archive->first_member = member.next;
    }
    return NULL;
}

// BSD's format keeps a long name at the start of the contents.
static const char *take_bsd_name(ArchiveMember *member) {
    uint64_t length = read_number(member->name.data + 3, member->name.length - 3, 10);
    if (length > member->contents.length)
        return "is corrupt: a member's name is longer than the member";
    member->name = (Str){member->contents.data, strnlen(member->contents.data, length)};
    member->contents = (Str){member->contents.data + length, member->contents.length - length};
    return NULL;
}

const char *archive_member(const Archive *archive, uint64_t offset, ArchiveMember *member) {
    const char *problem = read_header(archive, offset, member);
    if (problem)
        return problem;
    Str *name = &member->name;
    if (str_starts_with(*name, STR("/")) && !is_special(*name)) {
        Str table = archive->long_names;
        uint64_t start = read_number(name->data + 1, name->length - 1, 10);
        if (archive->is_thin && memchr(name->data, ':', name->length))
            return "is a thin archive that points into an ordinary one, which is not supported";
        const char *end = start < table.length ? memchr(table.data + start, '\n', table.length - start) : NULL;
        if (!end)
            return "is corrupt: a member's name lies outside the table of names";
        *name = (Str){table.data + start, (size_t)(end - table.data) - start};
    } else if (str_starts_with(*name, STR("#1/")) && name->length > 3 && is_digit(name->data[3])) {
        return take_bsd_name(member);
    }
    name->length -= str_ends_with(*name, STR("/"));
    return NULL;
}

ArchiveStamp archive_stamp(const Archive *archive, uint64_t offset) {
    const MemberHeader *header = (const MemberHeader *)(archive->image.data + offset);
    return (ArchiveStamp){READ_FIELD(header->ar_date, 10), READ_FIELD(header->ar_size, 10),
                          (uint32_t)READ_FIELD(header->ar_uid, 10), (uint32_t)READ_FIELD(header->ar_gid, 10),
                          (uint32_t)READ_FIELD(header->ar_mode, 8)};
}

const char *archive_thin_path(Arena *arena, const char *archive_path, Str member_name) {
    const char *slash = strrchr(archive_path, '/');
    int folder_length = slash && !str_starts_with(member_name, STR("/")) ? (int)(slash + 1 - archive_path) : 0;
    return arena_format(arena, "%.*s%.*s", folder_length, archive_path, STR_ARGS(member_name));
}

uint64_t archive_symbol_member(const Archive *archive, uint32_t symbol) {
    assert(symbol < archive->symbol_count);
    return read_big_endian(archive->symbol_offsets + (size_t)symbol * archive->offset_size, archive->offset_size);
}
