// base/file.h: reading a whole file.
#pragma once

#include "base/arena.h"

// So many zero bytes follow a file's contents, so that a scanner can read a vector past the end.
enum { FILE_PADDING = 128 };

// Equal for two paths to one file.
typedef struct {
    uint64_t device, inode;
} FileId;

typedef struct {
    Str contents; // read-only, aligned to 16 bytes; lasts as long as the arena's pool
    FileId id;
    int64_t modified; // seconds since the epoch
    bool is_mapped;
} File;

// These return 0 or an errno value, which is EISDIR for a folder. Pipes and devices are read to their end.
int file_read(Arena *arena, const char *path, File *file);
// Maps smaller files too, which saves memory, and leaves the page faults to the threads that read them.
int file_read_among_many(Arena *arena, const char *path, File *file);
// Only the first `limit` bytes, so an endless device will do. They have no padding.
int file_read_start(Arena *arena, const char *path, size_t limit, File *file);
int file_read_descriptor(Arena *arena, int descriptor, File *file);

// Takes the pages of a mapped file out of the process. Its contents can still be read.
void file_evict(Str contents);
