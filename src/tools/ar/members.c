// Listing and extracting the members of an archive.
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "base/output.h"
#include "base/path.h"
#include "tools/ar/library.h"
#include "tools/stamp.h"

// ---- Listing

void member_list(Library *library, const Member *member, bool is_verbose, bool shows_offset) {
    Text *out = &library->job->out;
    if (is_verbose)
        put_stamp(out, &member->entry.stamp);
    text_put(out, member->name);
    if (shows_offset && member->offset)
        text_format(out, " 0x%lx", member->offset);
    text_char(out, '\n');
}

// ---- Extracting

static bool leaves_folder(const char *name) {
    for (Str rest = str_from(name); rest.length;)
        if (str_equal(str_take_until(&rest, '/'), STR("..")))
            return true;
    return name[0] == '/';
}

// Gives a descriptor of the folder that the last component of `name` goes in, or -1.
static int open_folder(Arena scratch, const char *start, const char *name) {
    int folder = start ? open(start, O_PATH | O_DIRECTORY | O_CLOEXEC) : AT_FDCWD;
    for (Str rest = {name, (size_t)(basename(name) - name)}; rest.length && folder != -1;) {
        const char *part = arena_string(&scratch, str_take_until(&rest, '/'));
        int inner = openat(folder, *part ? part : ".", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder >= 0)
            close(folder);
        folder = inner;
    }
    return folder;
}

static int create_new(int folder, const char *name) {
    return openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

// What has the name already, be it a link or a device, is replaced and never opened; and only by a whole file.
static bool write_member(const Library *library, int folder, const char *name, const ArchiveEntry *entry,
                         bool keeps_time) {
    Job *job = library->job;
    Arena scratch = job->arena;
    const char *written = name;
    int descriptor = create_new(folder, name);
    struct stat old;
    if (descriptor < 0 && errno == EEXIST && fstatat(folder, name, &old, AT_SYMLINK_NOFOLLOW) == 0 &&
        old.st_dev == library->id.device && old.st_ino == library->id.inode)
        diag_fatal(job->diags, NO_LOC, "the member '%s' would overwrite the archive; use --output", name);
    for (unsigned number = 0; descriptor < 0 && errno == EEXIST; number++) {
        written = arena_format(&scratch, ".lathe-%u.tmp", (unsigned)getpid() + number);
        descriptor = create_new(folder, written);
    }
    if (descriptor < 0)
        return false;
    Output output = {job->diags, strcmp(name, "-") == 0 ? "./-" : name, descriptor, .in_place = true};
    output_write(&output, entry->contents);
    fchmod(descriptor, entry->stamp.mode & ACCESSPERMS);
    struct timespec time = {.tv_sec = (time_t)entry->stamp.modified};
    if (keeps_time)
        futimens(descriptor, (struct timespec[]){time, time});
    bool is_whole = output_commit(&output);
    // A rename over a file makes ext4 send the new one to the disk first.
    if (is_whole &&
        (written == name || (unlinkat(folder, name, 0) == 0 && renameat(folder, written, folder, name) == 0)))
        return true;
    int error = errno;
    unlinkat(folder, written, 0);
    if (!is_whole)
        diag_abandon(job->diags);
    errno = error;
    return false;
}

const char *member_extract(Library *library, const Member *member, const char *start, bool keeps_time) {
    Job *job = library->job;
    const char *name = member->name;
    if (leaves_folder(name)) {
        name = basename(name);
        diag_warning(job->diags, WARN_UNNAMED, NO_LOC, "the member '%s' lies outside the folder, so it becomes '%s'",
                     member->name, name);
    }
    const char *path = start ? path_join(&job->arena, start, name) : name;
    int folder = open_folder(job->arena, start, name);
    if (folder == -1 || !write_member(library, folder, basename(name), &member->entry, keeps_time))
        diag_fatal(job->diags, NO_LOC, "cannot extract '%s': %s", path,
                   errno == ENOTDIR ? "a part of its path is a file or a symbolic link" : strerror(errno));
    if (folder >= 0)
        close(folder);
    return path;
}
