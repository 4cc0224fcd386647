// tools/ar/library.h: an archive that is being changed. Nothing reaches the disk before library_save.
//
// Every failure is fatal.
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "obj/archive_write.h"
#include "tools/job.h"

typedef struct Member Member;
struct Member {
    Member *previous, *next;
    Member *same_name;  // the next one that library_claim can give
    const char *name;   // in a thin archive, the path from the current folder
    ArchiveEntry entry; // in a thin archive, the contents may not have been read
    uint64_t offset;    // of the contents, in the archive that it came from
};

typedef struct {
    bool is_thin;
    bool keeps_paths;  // P
    bool cuts_names;   // f
    bool keeps_stamps; // U
    bool omits_index;  // S
} LibraryOptions;

typedef struct {
    Job *job;
    const char *path;
    LibraryOptions options;
    Member ring; // before the first member and after the last
    Map by_name; // one more than an index into `unclaimed`
    VEC(Member *) unclaimed;
    Str image; // empty if the archive is new
    FileId id;
    bool is_thin;
    const char *real_folder; // of a thin archive, once it is needed
} Library;

#define EACH_MEMBER(member, library) \
    for (Member *member = (library)->ring.next; member != &(library)->ring; member = member->next)

Library *library_new(Job *job, const char *path, LibraryOptions options);
// 0, or the errno value if the file cannot be read.
int library_load(Library *library);
// The same, but that is fatal too.
Library *library_open(Job *job, const char *path, LibraryOptions options);
void library_save(Library *library);

// Makes the present members the ones that library_claim gives; those that are added later are not among them.
void library_index_names(Library *library);
// The first member that `path` names, after `skipped` of them, and that has not been given before; or NULL.
Member *library_claim(Library *library, const char *path, unsigned skipped);
// NULL if `path` names none.
Member *library_find(Library *library, const char *path);

Str library_contents(Library *library, Member *member);
// Adds a file after a member, or all the members of a thin archive if this one is thin too. Gives the last.
Member *library_add_file(Library *library, Member *after, const char *path);
void member_insert(Member *after, Member *member);
void member_remove(Member *member);

// ---- In members.c

void member_list(Library *library, const Member *member, bool is_verbose, bool shows_offset);
// `folder` may be NULL. Writes nothing outside it, and follows no symbolic link below it. Gives the path.
const char *member_extract(Library *library, const Member *member, const char *folder, bool keeps_time);

// ---- In script.c

// Obeys the commands on standard input.
void library_run_script(Job *job, LibraryOptions options);
