#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"

static void save(Arena *arena, const char *path, Str contents) {
    bool saved = output_save(arena->pool->diags, path, false, &contents, 1);
    assert(saved);
}

static void expect_contents(Arena *arena, const char *path, Str expected) {
    static const char padding[FILE_PADDING];
    File file;
    int error = file_read(arena, path, &file);
    assert(!error && str_equal(file.contents, expected) && (uintptr_t)file.contents.data % 16 == 0);
    assert(memcmp(file.contents.data + expected.length, padding, sizeof padding) == 0);
}

static size_t count_files(void) {
    glob_t found;
    glob("*", GLOB_PERIOD, NULL, &found);
    size_t count = found.gl_pathc - 2; // . and ..
    globfree(&found);
    return count;
}

// Small files are read and large ones mapped. At a page's edge, the padding is on the next page.
static void test_every_size_comes_back_padded(Arena *arena) {
    enum { LARGEST = 4 << 20 };
    const char *bytes = memset(arena_alloc(arena, LARGEST + 1), 'x', LARGEST + 1);
    for (size_t size = 1; size <= LARGEST; size *= 2) {
        for (size_t near = size - 1; near <= size + 1; near++) {
            save(arena, "file", (Str){bytes, near});
            expect_contents(arena, "file", (Str){bytes, near});
        }
    }
    File file;
    int folder_error = file_read(arena, ".", &file), absent_error = file_read(arena, "absent", &file);
    assert(folder_error == EISDIR && absent_error == ENOENT);
}

static void test_the_old_file_stays_until_the_commit(Arena *arena) {
    save(arena, "file", STR("old"));
    for (int commits = 0; commits <= 1; commits++) {
        Output output;
        output_open(&output, arena->pool->diags, "file", true);
        output_write(&output, STR("new"));
        expect_contents(arena, "file", STR("old"));
        if (commits)
            output_commit(&output);
        else
            output_discard(&output);
        expect_contents(arena, "file", commits ? STR("new") : STR("old"));
        assert(count_files() == 1 && (access("file", X_OK) == 0) == commits);
    }
}

static void test_a_failed_write_keeps_the_old_file(Arena *arena) {
    Diags *diags = arena->pool->diags;
    save(arena, "file", STR("old"));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool saved = output_save(diags, "file", false, &STR("more than fits"), 1);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert(!saved && diags->error_count == 1 && strstr(diags->first->text, "'file'"));
    expect_contents(arena, "file", STR("old"));
    assert(count_files() == 1);
    diags_clear(diags);
}

// Passing the limit on size raises a signal in the middle of the write. Small and large files are saved in two ways.
static void test_a_fatal_signal_leaves_nothing_behind(Arena *arena) {
    save(arena, "file", STR("old"));
    for (size_t size = 1 << 10; size <= 1 << 20; size <<= 10) {
        Str contents = {ARENA_ARRAY(arena, char, size), size};
        if (fork() == 0) {
            signal(SIGXFSZ, SIG_DFL);
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, 4});
            output_save(arena->pool->diags, "file", false, &contents, 1);
            _exit(0);
        }
        int status;
        wait(&status);
        assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ && count_files() == 1);
        expect_contents(arena, "file", STR("old"));
    }
}

static void test_a_pipe_is_written_in_place_and_read_to_its_end(Arena *arena) {
    int ends[2], error = pipe(ends);
    assert(!error);
    save(arena, arena_format(arena, "/dev/fd/%d", ends[1]), STR("through"));
    close(ends[1]);
    File file;
    error = file_read_descriptor(arena, ends[0], &file);
    assert(!error && str_equal(file.contents, STR("through")));
}

int main(void) {
    WarningLevels levels = warning_default_levels();
    Diags diags = diags_new(&levels);
    Pool pool = pool_new(&diags);
    Arena arena = arena_new(&pool);
    test_every_size_comes_back_padded(&arena);
    test_the_old_file_stays_until_the_commit(&arena);
    test_a_failed_write_keeps_the_old_file(&arena);
    test_a_fatal_signal_leaves_nothing_behind(&arena);
    test_a_pipe_is_written_in_place_and_read_to_its_end(&arena);
    pool_release(&pool);
}
