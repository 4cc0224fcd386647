// obj/archive_write.h: lays out an `ar` archive in GNU's format, with its index and its table of long names.
#pragma once

#include "base/vec.h"
#include "obj/archive.h"

typedef struct {
    Str name;           // in a thin archive, the path from its folder
    Str contents;       // a thin archive needs them too, for the size and the symbols
    ArchiveStamp stamp; // its size is not used
} ArchiveEntry;

// What each member has in an archive that is the same whoever makes it, and whenever.
#define ARCHIVE_DETERMINISTIC_STAMP ((ArchiveStamp){.mode = 0644})

typedef struct {
    VEC(ArchiveEntry) entries;
    bool is_thin;
    bool has_index; // if any member is an object
    uint64_t index_time;
} ArchivePlan;

typedef struct {
    VEC(Str) pieces; // in order; the contents of members are not copied
    uint64_t size;
    const ArchiveEntry *culprit; // of a failure
} ArchiveLayout;

// NULL, or the reason as a phrase that follows the name of `layout->culprit`. An object whose symbols cannot be read is
// such a failure, since an index without them would break links.
const char *archive_lay_out(Arena *arena, const ArchivePlan *plan, ArchiveLayout *layout);
