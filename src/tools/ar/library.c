#include "tools/ar/library.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>

#include "base/output.h"
#include "base/path.h"

enum { CUT_NAME_LENGTH = 15 };

static void require(Library *library, const char *problem) {
    if (problem)
        diag_fatal(library->job->diags, NO_LOC, "'%s' %s", library->path, problem);
}

// ---- The ring

void member_insert(Member *after, Member *member) {
    member->previous = after;
    member->next = after->next;
    after->next = member->next->previous = member;
}

void member_remove(Member *member) {
    member->previous->next = member->next;
    member->next->previous = member->previous;
}

static Member *add_member(Library *library, Member *after, Member fields) {
    Member *member = arena_copy(&library->job->arena, &fields, sizeof fields);
    member_insert(after, member);
    return member;
}

Library *library_new(Job *job, const char *path, LibraryOptions options) {
    Library *library = ARENA_NEW(&job->arena, Library);
    *library = (Library){job, path, options, .is_thin = options.is_thin};
    library->ring.previous = library->ring.next = &library->ring;
    return library;
}

// ---- Reading

static void read_members(Library *library, Str image) {
    Arena *arena = &library->job->arena;
    Archive archive;
    require(library, archive_open(&archive, image));
    library->image = image;
    if (archive.first_member < image.length || archive.is_thin)
        library->is_thin = archive.is_thin;
    ArchiveMember stored;
    for (uint64_t offset = archive.first_member; offset < image.length; offset = stored.next) {
        require(library, archive_member(&archive, offset, &stored));
        if (str_starts_with(stored.name, STR("__.SYMDEF"))) // BSD's index
            continue;
        Member member = {.entry = {stored.name, stored.contents, archive_stamp(&archive, offset)}};
        if (archive.is_thin) {
            member.name = archive_thin_path(arena, library->path, stored.name);
            member.entry.contents = (Str){NULL, member.entry.stamp.size};
        } else {
            member.name = arena_string(arena, stored.name);
            member.entry.stamp.size = stored.contents.length;
            member.offset = (uint64_t)(stored.contents.data - image.data);
        }
        add_member(library, library->ring.previous, member);
    }
}

int library_load(Library *library) {
    File file;
    int error = file_read(&library->job->arena, library->path, &file);
    if (error)
        return error;
    library->id = file.id;
    read_members(library, file.contents);
    return 0;
}

Library *library_open(Job *job, const char *path, LibraryOptions options) {
    Library *library = library_new(job, path, options);
    int error = library_load(library);
    if (error)
        diag_fatal(job->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    return library;
}

static Str read_file(Library *library, const char *path) {
    Str contents;
    if (!job_read_file(&library->job->arena, path, &contents))
        diag_abandon(library->job->diags);
    return contents;
}

Str library_contents(Library *library, Member *member) {
    if (!member->entry.contents.data)
        member->entry.contents = read_file(library, member->name);
    return member->entry.contents;
}

// ---- Names

static Str name_to_match(const Library *library, const char *path) {
    Str name = str_from(library->options.keeps_paths ? path : basename(path));
    if (library->options.cuts_names)
        name.length = MIN(name.length, CUT_NAME_LENGTH);
    return name;
}

void library_index_names(Library *library) {
    Arena *arena = &library->job->arena;
    library->by_name = (Map){0};
    for (Member *member = library->ring.previous; member != &library->ring; member = member->previous) {
        uint32_t *slot = map_slot(arena, &library->by_name, name_to_match(library, member->name));
        if (!*slot) {
            VEC_PUSH(arena, &library->unclaimed, NULL);
            *slot = library->unclaimed.count;
        }
        member->same_name = library->unclaimed.items[*slot - 1];
        library->unclaimed.items[*slot - 1] = member;
    }
}

Member *library_claim(Library *library, const char *path, unsigned skipped) {
    uint32_t slot = map_get(&library->by_name, name_to_match(library, path));
    if (!slot)
        return NULL;
    Member **link = &library->unclaimed.items[slot - 1];
    for (; *link && skipped; skipped--)
        link = &(*link)->same_name;
    Member *member = *link;
    if (member)
        *link = member->same_name;
    return member;
}

// A thin archive may have many members with one last component, so the whole path is tried first.
Member *library_find(Library *library, const char *path) {
    EACH_MEMBER(member, library)
    if (strcmp(member->name, path) == 0)
        return member;
    EACH_MEMBER(member, library)
    if (str_equal(name_to_match(library, member->name), name_to_match(library, path)))
        return member;
    return NULL;
}

// With no symbolic link in it, and a slash at its end.
static const char *real_folder_of(Library *library, const char *path) {
    Arena *arena = &library->job->arena;
    char real[PATH_MAX];
    const char *folder = arena_concat(arena, arena_string(arena, (Str){path, (size_t)(basename(path) - path)}), ".");
    if (!realpath(folder, real))
        diag_fatal(library->job->diags, NO_LOC, "cannot find the folder of '%s': %m", path);
    return path_join(arena, real, "");
}

static Str path_from_archive(Library *library, const char *path) {
    if (path[0] == '/')
        return str_from(path);
    Arena *arena = &library->job->arena;
    if (!library->real_folder)
        library->real_folder = real_folder_of(library, library->path);
    const char *from = library->real_folder, *to = real_folder_of(library, path);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    const char *relative = arena_concat(arena, to + shared, basename(path));
    for (const char *slash = strchr(from + shared, '/'); slash; slash = strchr(slash + 1, '/'))
        relative = arena_concat(arena, "../", relative);
    return str_from(relative);
}

// ---- Adding and saving

static ArchiveStamp stamp_of(const Library *library, const char *path) {
    struct stat status;
    if (!library->options.keeps_stamps || stat(path, &status) != 0)
        return ARCHIVE_DETERMINISTIC_STAMP;
    return (ArchiveStamp){(uint64_t)status.st_mtime, 0, status.st_uid, status.st_gid, status.st_mode};
}

static Member *add_members_of(Library *library, Member *after, const char *path, Str image) {
    Library *inner = library_new(library->job, path, library->options);
    read_members(inner, image);
    if (inner->ring.next != &inner->ring && !inner->is_thin)
        require(inner, "is an ordinary archive, whose members a thin one cannot point to");
    EACH_MEMBER(member, inner) {
        Member copy = *member;
        copy.entry.name = path_from_archive(library, member->name);
        after = add_member(library, after, copy);
    }
    return after;
}

Member *library_add_file(Library *library, Member *after, const char *path) {
    Str contents = read_file(library, path);
    if (library->is_thin && archive_has_magic(contents))
        return add_members_of(library, after, path, contents);
    Str name = library->is_thin ? path_from_archive(library, path) : name_to_match(library, path);
    ArchiveStamp stamp = stamp_of(library, path);
    stamp.size = contents.length;
    return add_member(library, after, (Member){.name = path, .entry = {name, contents, stamp}});
}

static bool is_unchanged(const Library *library, const ArchiveLayout *layout) {
    if (layout->size != library->image.length)
        return false;
    const char *old = library->image.data;
    VEC_EACH(piece, &layout->pieces) {
        if (piece->data != old && !str_equal(*piece, (Str){old, piece->length}))
            return false;
        old += piece->length;
    }
    return true;
}

void library_save(Library *library) {
    Job *job = library->job;
    ArchivePlan plan = {.is_thin = library->is_thin,
                        .has_index = !library->options.omits_index,
                        .index_time = library->options.keeps_stamps ? (uint64_t)time(NULL) : 0};
    EACH_MEMBER(member, library) {
        if (plan.has_index)
            library_contents(library, member);
        VEC_PUSH(&job->arena, &plan.entries, member->entry);
    }
    ArchiveLayout layout;
    const char *problem = archive_lay_out(&job->arena, &plan, &layout);
    if (problem)
        diag_fatal(job->diags, NO_LOC, "'%s(%.*s)' %s", library->path, STR_ARGS(layout.culprit->name), problem);
    // ranlib after ar is the usual case. make needs the new time all the same.
    if (is_unchanged(library, &layout) && utimensat(AT_FDCWD, library->path, NULL, 0) == 0)
        return;
    if (!output_save_over(job->diags, library->path, layout.pieces.items, layout.pieces.count))
        diag_abandon(job->diags);
}
