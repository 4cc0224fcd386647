#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/diag.h"

// Copying into a page that is already there beats mapping: mapping from 96 KB up slowed a small link by 5%.
enum { WORTH_MAPPING = 256 << 10, WORTH_MAPPING_AMONG_MANY = 32 << 10 };
enum { ALIGNMENT = 16, SMALLEST_PAGE = 4096, FIRST_STREAM_BUFFER = 64 << 10 };
// An endless device must be refused, not read until memory runs out.
#define LONGEST_STREAM ((size_t)1 << 30)

static int map_contents(Pool *pool, int descriptor, size_t size, Str *contents) {
    // The rest of the last page reads as zeros. If that is too little, the file goes over a longer anonymous mapping.
    char *start = NULL;
    if (-size % SMALLEST_PAGE < FILE_PADDING) {
        start = mmap(NULL, size + FILE_PADDING, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (start == MAP_FAILED)
            return errno;
        pool_adopt(pool, start, size + FILE_PADDING);
    }
    bool is_overlaid = start;
    start = mmap(start, size, PROT_READ, MAP_PRIVATE | (is_overlaid ? MAP_FIXED : 0), descriptor, 0);
    if (start == MAP_FAILED)
        return errno;
    if (!is_overlaid)
        pool_adopt(pool, start, size);
    *contents = (Str){start, size};
    return 0;
}

// `known_size` is 0 for what must be read until it ends.
static int read_contents(Arena *arena, int descriptor, size_t known_size, size_t limit, Str *contents) {
    size_t capacity = known_size ? known_size : FIRST_STREAM_BUFFER, size = 0;
    char *buffer = arena_alloc_aligned(arena, capacity + FILE_PADDING, ALIGNMENT);
    while (size < limit && (!known_size || size < known_size)) {
        if (size == capacity) {
            if (size >= LONGEST_STREAM)
                return EFBIG;
            capacity *= 2;
            buffer = memcpy(arena_alloc_aligned(arena, capacity + FILE_PADDING, ALIGNMENT), buffer, size);
        }
        ssize_t got = read(descriptor, buffer + size, MIN(capacity, limit) - size);
        if (got == 0)
            break;
        if (got > 0)
            size += (size_t)got;
        else if (errno != EINTR)
            return errno;
    }
    memset(buffer + size, 0, FILE_PADDING);
    *contents = (Str){buffer, size};
    return 0;
}

static int read_descriptor(Arena *arena, int descriptor, size_t limit, size_t worth_mapping, File *file) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    *file = (File){.id = {status.st_dev, status.st_ino}, .modified = status.st_mtime};
    size_t size = S_ISREG(status.st_mode) ? MIN((size_t)status.st_size, limit) : 0;
    file->is_mapped = size >= worth_mapping;
    if (file->is_mapped)
        return map_contents(arena->pool, descriptor, size, &file->contents);
    return read_contents(arena, descriptor, size, limit, &file->contents);
}

int file_read_descriptor(Arena *arena, int descriptor, File *file) {
    return read_descriptor(arena, descriptor, SIZE_MAX, WORTH_MAPPING, file);
}

typedef struct {
    Arena *arena;
    size_t limit, worth_mapping;
    File *file;
    int descriptor, error;
} Reading;

static void read_opened(void *context) {
    Reading *reading = context;
    reading->error =
        read_descriptor(reading->arena, reading->descriptor, reading->limit, reading->worth_mapping, reading->file);
}

// The descriptor is closed even if memory runs out.
static int read_path(Arena *arena, const char *path, size_t limit, size_t worth_mapping, File *file) {
    Reading reading = {arena, limit, worth_mapping, file, .descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (reading.descriptor < 0)
        return errno;
    bool is_whole = diag_guard(arena->pool->diags, read_opened, &reading);
    close(reading.descriptor);
    if (!is_whole)
        diag_abandon(arena->pool->diags);
    return reading.error;
}

int file_read_start(Arena *arena, const char *path, size_t limit, File *file) {
    return read_path(arena, path, limit, WORTH_MAPPING, file);
}

int file_read(Arena *arena, const char *path, File *file) {
    return read_path(arena, path, SIZE_MAX, WORTH_MAPPING, file);
}

int file_read_among_many(Arena *arena, const char *path, File *file) {
    return read_path(arena, path, SIZE_MAX, WORTH_MAPPING_AMONG_MANY, file);
}

void file_evict(Str contents) {
    madvise((void *)contents.data, contents.length, MADV_DONTNEED);
}
