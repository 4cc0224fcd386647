#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { PIECES_PER_WRITE = 64, SMALL_OUTPUT = 256 << 10, LARGEST_COPY = 1 << 30, MOST_LINKS = 40 };

typedef struct {
    char text[PATH_MAX + 64];
} Path;

char output_zeros[OUTPUT_ZEROS];

static bool is_standard_output(const Output *output) {
    return strcmp(output->path, "-") == 0;
}

static bool fail(Output *output, int error) {
    output->failed = true;
    if (is_standard_output(output))
        diag_error(output->diags, NO_LOC, "cannot write to standard output: %s", strerror(error));
    else
        diag_error(output->diags, NO_LOC, "cannot write '%s': %s", output->path, strerror(error));
    return false;
}

// Takes the result of an `open`.
static bool adopt(Output *output, int descriptor) {
    output->descriptor = descriptor;
    return descriptor >= 0 || fail(output, errno);
}

// Returns where the name of a file in the target's folder goes.
static char *copy_folder(const Output *output, Path *path) {
    const char *slash = strrchr(output->path, '/');
    return mempcpy(path->text, output->path, slash ? (size_t)(slash + 1 - output->path) : 0);
}

static const char *temporary_path(const Output *output, Path *path) {
    snprintf(copy_folder(output, path), sizeof *path - PATH_MAX, ".lathe-%u.tmp", output->temporary);
    return path->text;
}

// Both ways of making a temporary refuse a name that is taken, so counting on from here finds a free one.
static const char *next_temporary_path(Output *output, Path *path) {
    output->temporary = output->temporary ? output->temporary + 1 : (unsigned)gettid();
    return temporary_path(output, path);
}

static int create_temporary(Output *output, mode_t mode) {
    Path path;
    int descriptor;
    do
        descriptor = open(next_temporary_path(output, &path), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        output->temporary = 0;
    return descriptor;
}

static int create_beside_target(Output *output, mode_t mode) {
    Path folder;
    memcpy(copy_folder(output, &folder), ".", sizeof ".");
    int descriptor = open(folder.text, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    bool unsupported = descriptor < 0 && (errno == EOPNOTSUPP || errno == EISDIR);
    return unsupported ? create_temporary(output, mode) : descriptor;
}

static bool must_write_in_place(const char *path, struct stat *status) {
    if (!S_ISLNK(status->st_mode))
        return !S_ISREG(status->st_mode);
    // /dev/stdout and its kin stand for a descriptor, even when that leads to a regular file.
    Str name = str_from(path);
    if (str_starts_with(name, STR("/dev/std")) || str_starts_with(name, STR("/dev/fd/")) ||
        str_starts_with(name, STR("/proc/")))
        return true;
    return stat(path, status) == 0 && !S_ISREG(status->st_mode);
}

// Fills in all but the descriptor of a temporary file.
static bool examine_target(Output *output, Diags *diags, const char *path) {
    *output = (Output){.diags = diags, .path = path, .descriptor = -1};
    if (is_standard_output(output)) {
        output->descriptor = STDOUT_FILENO;
        output->in_place = true;
        return true;
    }
    struct stat status;
    output->replaces = lstat(path, &status) == 0;
    if (!output->replaces && errno != ENOENT) // this also refuses what is longer than PATH_MAX
        return fail(output, errno);
    output->in_place = output->replaces && must_write_in_place(path, &status);
    return !output->in_place || adopt(output, open(path, O_WRONLY | O_TRUNC | O_CLOEXEC));
}

static mode_t mode_for(bool executable) {
    return executable ? 0777 : 0666;
}

bool output_open(Output *output, Diags *diags, const char *path, bool executable) {
    return examine_target(output, diags, path) &&
           (output->in_place || adopt(output, create_beside_target(output, mode_for(executable))));
}

// On ext4 the writes then take a tenth less time. Elsewhere it can cost: btrfs would not compress the file.
void output_reserve(const Output *output, uint64_t size) {
    struct statfs system;
    if (fstatfs(output->descriptor, &system) == 0 && system.f_type == EXT4_SUPER_MAGIC)
        fallocate(output->descriptor, 0, 0, (off_t)size);
}

// A write from a mapped file takes twice as long if it meets the pages one by one.
static void fault_in(Str bytes) {
    enum { PAGE = 4096, WORTH_A_CALL = 64 << 10 };
    size_t lead = (uintptr_t)bytes.data % PAGE;
    if (bytes.data && bytes.length >= WORTH_A_CALL)
        madvise((char *)bytes.data - lead, lead + bytes.length, MADV_POPULATE_READ);
}

static void write_pieces(Output *output, const Str *pieces, size_t count) {
    size_t done = 0; // bytes from the start of `pieces`
    while (!output->failed) {
        for (; count && done >= pieces->length; count--)
            done -= pieces++->length;
        if (!count)
            return;
        struct iovec batch[PIECES_PER_WRITE];
        size_t batch_size = MIN(count, COUNT_OF(batch));
        batch[0] = (struct iovec){(char *)pieces->data + done, pieces->length - done};
        for (size_t i = 1; i < batch_size; i++)
            batch[i] = (struct iovec){(char *)pieces[i].data, pieces[i].length};
        ssize_t written = writev(output->descriptor, batch, (int)batch_size);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            fail(output, errno);
    }
}

static void write_zeros(Output *output, size_t size) {
    if (output->failed)
        return;
    if (!output->in_place) {
        off_t end = lseek(output->descriptor, (off_t)size, SEEK_CUR);
        if (end < 0 || ftruncate(output->descriptor, end) != 0)
            fail(output, errno);
        return;
    }
    for (size_t done = 0; done < size && !output->failed; done += OUTPUT_ZEROS)
        write_pieces(output, &(Str){output_zeros, MIN(size - done, OUTPUT_ZEROS)}, 1);
}

static bool is_hole(Str piece) {
    return !piece.data && piece.length;
}

static void write_pieces_and_holes(Output *output, const Str *pieces, size_t count) {
    size_t first = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_hole(pieces[i]))
            continue;
        write_pieces(output, pieces + first, i - first);
        write_zeros(output, pieces[i].length);
        first = i + 1;
    }
    if (first < count)
        write_pieces(output, pieces + first, count - first);
}

void output_write(Output *output, Str bytes) {
    write_pieces(output, &bytes, 1);
}

// The steps of a commit return 0 or an errno value.

static int link_descriptor(int descriptor, const char *path) {
    if (linkat(descriptor, "", AT_FDCWD, path, AT_EMPTY_PATH) == 0)
        return 0;
    if (errno == EEXIST)
        return errno;
    // Before Linux 6.10, only the privileged may link a bare descriptor.
    char through_proc[32];
    snprintf(through_proc, sizeof through_proc, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, through_proc, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

static int copy_contents(int from, int to) {
    ssize_t copied = 1;
    for (off_t offset = 0; copied > 0;)
        copied = sendfile(to, from, &offset, LARGEST_COPY);
    return copied < 0 ? errno : 0;
}

// For a system that cannot link an unnamed file, such as a chroot without /proc.
static int copy_to_temporary(Output *output) {
    int unnamed = output->descriptor;
    struct stat status;
    output->temporary = 0;
    output->descriptor = fstat(unnamed, &status) == 0 ? create_temporary(output, status.st_mode & 0777) : -1;
    int error = output->descriptor < 0 ? errno : copy_contents(unnamed, output->descriptor);
    close(unnamed);
    return error;
}

static int link_to_temporary(Output *output) {
    Path path;
    int error;
    do
        error = link_descriptor(output->descriptor, next_temporary_path(output, &path));
    while (error == EEXIST);
    return error ? copy_to_temporary(output) : 0;
}

static int close_descriptor(Output *output) {
    int descriptor = output->descriptor;
    output->descriptor = -1;
    return descriptor < 0 || is_standard_output(output) || close(descriptor) == 0 ? 0 : errno;
}

// When a rename replaces a file, ext4 and btrfs first send the new one to the disk. An exchange is as atomic,
// and does not wait.
static int move_temporary_into_place(Output *output) {
    Path path;
    temporary_path(output, &path);
    if (output->replaces && renameat2(AT_FDCWD, path.text, AT_FDCWD, output->path, RENAME_EXCHANGE) == 0)
        unlink(path.text);
    else if (rename(path.text, output->path) != 0)
        return errno;
    output->temporary = 0;
    return 0;
}

static int finish(Output *output) {
    bool unnamed = !output->in_place && !output->temporary;
    if (unnamed && (output->replaces || link_descriptor(output->descriptor, output->path) != 0)) {
        int error = link_to_temporary(output);
        if (error)
            return error;
    }
    int error = close_descriptor(output); // a network file system reports a full disk only now
    return error || !output->temporary ? error : move_temporary_into_place(output);
}

bool output_commit(Output *output) {
    int error = output->failed ? 0 : finish(output);
    output_discard(output);
    return error ? fail(output, error) : !output->failed;
}

void output_discard(Output *output) {
    close_descriptor(output);
    if (output->temporary) {
        Path path;
        unlink(temporary_path(output, &path));
        output->temporary = 0;
    }
}

// Access lists and labels, as far as is allowed. Capabilities end when a file is written, so they are not passed on.
static NOINLINE void inherit_attributes(const Output *output) {
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    ssize_t length = listxattr(output->path, names, sizeof names);
    for (const char *name = names; name - names < length; name += strlen(name) + 1) {
        ssize_t size = getxattr(output->path, name, value, sizeof value);
        if (size >= 0 && strcmp(name, "security.capability") != 0)
            fsetxattr(output->descriptor, name, value, (size_t)size, 0);
    }
}

// Only the privileged may give a file away. One that has changed hands must not run with its new owner's rights.
static void inherit(Output *output, const struct stat *old) {
    if (!old || output->failed || output->in_place)
        return;
    bool has_owner = fchown(output->descriptor, old->st_uid, old->st_gid) == 0;
    bool has_group = has_owner || fchown(output->descriptor, (uid_t)-1, old->st_gid) == 0;
    fchmod(output->descriptor, old->st_mode & ALLPERMS & ~(has_owner ? 0 : S_ISUID) & ~(has_group ? 0 : S_ISGID));
    if (listxattr(output->path, NULL, 0) > 0)
        inherit_attributes(output);
}

static void block_signals(sigset_t *before) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, before);
}

static int read_start(int descriptor, char *buffer, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, buffer + done, size - done, (off_t)done);
        if (got <= 0)
            return got < 0 ? errno : EIO;
        done += (size_t)got;
    }
    return 0;
}

// Only the bytes that were written are written again, since those have their room on every file system.
static bool restore(int target, Str old_start, const struct stat *old) {
    size_t written = MIN((size_t)lseek(target, 0, SEEK_CUR), old_start.length);
    for (size_t done = 0; done < written;) {
        ssize_t put = pwrite(target, old_start.data + done, written - done, (off_t)done);
        if (put <= 0)
            return false;
        done += (size_t)put;
    }
    if (ftruncate(target, old->st_size) != 0)
        return false;
    futimens(target, (struct timespec[]){old->st_atim, old->st_mtim}); // or make would take it for up to date
    return true;
}

// Cuts the file last, as that cannot be undone.
static int overwrite(int source, int target, size_t size) {
    if (size && fallocate(target, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) != 0 && errno != EOPNOTSUPP)
        return errno;
    int error = copy_contents(source, target);
    if (error)
        return error;
    int twin = dup(target); // a network file system reports a full disk at each close
    return twin < 0 || close(twin) != 0 || ftruncate(target, (off_t)size) != 0 ? errno : 0;
}

// All names of a file change only if it is itself written. The new contents are whole in the temporary file by now.
// What they cover waits in memory, to be put back after a failure, and signals wait too.
static bool commit_by_overwriting(Output *output, const struct stat *old, size_t size) {
    size_t covered = MIN(size, (size_t)old->st_size);
    int target = open(output->path, O_RDWR | O_CLOEXEC);
    char *kept = target < 0 ? NULL : malloc(covered + 1);
    int error = kept ? read_start(target, kept, covered) : errno;
    bool is_whole = true;
    sigset_t before;
    block_signals(&before);
    if (kept && !error) {
        error = overwrite(output->descriptor, target, size);
        is_whole = !error || restore(target, (Str){kept, covered}, old);
        fchmod(target, old->st_mode & ALLPERMS); // a write clears set-user-ID
    }
    free(kept);
    if (target >= 0)
        close(target);
    if (error)
        fail(output, error);
    if (!is_whole && finish(output) == 0)
        diag_error(output->diags, NO_LOC, "'%s' has its new contents, but its other hard links are damaged",
                   output->path);
    else if (!is_whole)
        diag_error(output->diags, NO_LOC, "'%s' is damaged: its old contents could not be put back", output->path);
    output_discard(output);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error;
}

// `like` is the file whose owner and permissions the output takes, or NULL.
// On ext4 an unnamed file costs 50 us more than a named one, which is a fifteenth of a small job. A small output has
// its temporary name only for a moment, and signals wait until it is gone.
static bool save(Output *output, mode_t mode, const struct stat *like, const Str *pieces, size_t count) {
    size_t size = 0;
    bool has_holes = false;
    for (size_t i = 0; i < count; i++) {
        size += pieces[i].length;
        has_holes |= is_hole(pieces[i]);
    }
    bool is_named = !output->in_place && size <= SMALL_OUTPUT;
    sigset_t before;
    if (is_named) {
        block_signals(&before);
        adopt(output, create_temporary(output, mode));
    } else if (!output->in_place && adopt(output, create_beside_target(output, mode)) && !has_holes) {
        output_reserve(output, size);
    }
    for (size_t i = 0; !is_named && i < count; i++)
        fault_in(pieces[i]);
    write_pieces_and_holes(output, pieces, count);
    inherit(output, like);
    bool has_other_names = like && like->st_nlink > 1 && !output->in_place && !output->failed;
    bool is_saved = has_other_names ? commit_by_overwriting(output, like, size) : output_commit(output);
    if (is_named)
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_saved;
}

bool output_save(Diags *diags, const char *path, bool executable, const Str *pieces, size_t piece_count) {
    Output output;
    return examine_target(&output, diags, path) && save(&output, mode_for(executable), NULL, pieces, piece_count);
}

// Even to a file that is not there yet. Gives 0 or an errno value.
static int follow_links(Path *path, struct stat *status) {
    for (int links = 0; links < MOST_LINKS; links++) {
        if (lstat(path->text, status) != 0)
            return errno;
        if (!S_ISLNK(status->st_mode))
            return 0;
        char target[PATH_MAX];
        ssize_t length = readlink(path->text, target, sizeof target);
        if (length <= 0)
            return errno;
        char *name = target[0] == '/' ? path->text : basename(path->text);
        if (name + length >= path->text + PATH_MAX)
            return ENAMETOOLONG;
        *(char *)mempcpy(name, target, (size_t)length) = '\0';
    }
    return ELOOP;
}

bool output_save_over(Diags *diags, const char *path, const Str *pieces, size_t piece_count) {
    Output output = {.diags = diags, .path = strcmp(path, "-") == 0 ? "./-" : path};
    Path real;
    struct stat old = {0};
    if (strlen(path) >= PATH_MAX)
        return fail(&output, ENAMETOOLONG);
    memcpy(real.text, output.path, strlen(output.path) + 1);
    int error = follow_links(&real, &old);
    if (error && error != ENOENT)
        return fail(&output, error);
    // Replacing it would need only the folder's permission.
    if (!error && faccessat(AT_FDCWD, real.text, W_OK, AT_EACCESS) != 0 && errno == EACCES)
        return fail(&output, EACCES);
    return examine_target(&output, diags, real.text) &&
           save(&output, error ? mode_for(false) : S_IRUSR | S_IWUSR, error ? NULL : &old, pieces, piece_count);
}
