// A file with several hard links is written in place. Wherever that fails, every name keeps the old contents.
#include <errno.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utime.h>

#include "base/file.h"
#include "base/output.h"

static size_t room; // on the disk

ssize_t sendfile(int out_fd, int in_fd, off_t *offset, size_t count) {
    if (!room) {
        errno = ENOSPC;
        return -1;
    }
    ssize_t copied = syscall(SYS_sendfile, out_fd, in_fd, offset, MIN(count, room));
    room -= (size_t)MAX(copied, 0);
    return copied;
}

static bool holds(Arena *arena, const char *path, Str contents) {
    File file;
    return file_read(arena, path, &file) == 0 && str_equal(file.contents, contents);
}

static void check_change(Str old, Str new) {
    for (size_t limit = 0; limit <= new.length + 1; limit++) {
        Diags diags = diags_new(NULL);
        Pool pool = pool_new(&diags);
        Arena arena = arena_new(&pool);
        assert(output_save(&diags, "first", false, &old, 1) && link("first", "second") == 0);
        utime("first", &(struct utimbuf){0, 1});
        room = limit;
        bool fits = limit > new.length;
        assert(output_save_over(&diags, "first", &new, 1) == fits);
        assert(holds(&arena, "first", fits ? new : old) && holds(&arena, "second", fits ? new : old));
        struct stat status;
        assert(stat("second", &status) == 0 && (status.st_mtime != 1) == fits);
        assert(unlink("first") == 0 && unlink("second") == 0);
        pool_release(&pool);
        diags_clear(&diags);
    }
}

int main(void) {
    check_change(STR("the old contents"), STR("SHORTER"));
    check_change(STR("the old contents"), STR("NEW CONTENTS THAT ARE LONGER"));
}
