// obj/archive.h: a checked view of an `ar` archive in GNU's format, ordinary or thin.
//
// A function that can fail returns NULL, or the reason as a phrase that follows the archive's name.
#pragma once

#include "base/arena.h"

#define ARCHIVE_THIN_MAGIC "!<thin>\n"

typedef struct {
    Str image;
    bool is_thin; // its members are other files, named relative to its folder
    bool has_index;
    uint8_t offset_size; // of an entry of `symbol_offsets`: 4 or 8
    uint32_t symbol_count;
    const char *symbol_offsets;
    Str symbol_names; // one after another, each with its NUL; if the archive is corrupt, too few
    Str long_names;
    uint64_t first_member; // the members end where the image does
} Archive;

typedef struct {
    Str name;
    Str contents; // empty in a thin archive
    uint64_t next;
} ArchiveMember;

// What a member's header says of the file that it was.
typedef struct {
    uint64_t modified, size;
    uint32_t owner, group, mode;
} ArchiveStamp;

bool archive_has_magic(Str image);
const char *archive_open(Archive *archive, Str image);
const char *archive_member(const Archive *archive, uint64_t offset, ArchiveMember *member);
// Of the member at `offset`, which archive_member has accepted.
ArchiveStamp archive_stamp(const Archive *archive, uint64_t offset);
// Where a member of a thin archive is.
const char *archive_thin_path(Arena *arena, const char *archive_path, Str member_name);
// The offset of the member that defines a symbol of the index.
uint64_t archive_symbol_member(const Archive *archive, uint32_t symbol);
