// base/arena.h: memory that is released all at once.
//
// A Pool owns pages, and belongs to one thread at a time; other threads draw on it through branches of their own.
// Arenas carve it up, one for each lifetime.
// An Arena is a small value: copy it to mark a point, assign the copy back to release what came after,
// or pass it by value as scratch space. Released memory is reused by the same arena.
// Allocation never returns NULL: running out is a fatal diagnostic.
#pragma once

#include <pthread.h>

#include "base/core.h"

typedef struct Diags Diags;
typedef struct Mapping Mapping;
typedef struct ArenaChunk ArenaChunk;

typedef struct Pool Pool;
struct Pool {
    char *cursor, *limit; // what is left of the newest block
    Mapping *mappings;
    Diags *diags;
    Pool *trunk; // of a branch, which has no pages of its own
    pthread_mutex_t lock;
};

typedef struct {
    char *cursor, *limit;
    ArenaChunk *chunk;
    Pool *pool;
} Arena;

static inline Pool pool_new(Diags *diags) {
    return (Pool){.diags = diags, .lock = PTHREAD_MUTEX_INITIALIZER};
}

// For another thread, which records in `diags`. What it allocates is released with `trunk`.
Pool *pool_branch(Pool *trunk, Diags *diags);

// Fresh zeroed memory, aligned to a cache line, that lasts until pool_release.
void *pool_alloc(Pool *pool, size_t size);
// Has pool_release unmap a range that the caller mapped.
void pool_adopt(Pool *pool, void *start, size_t size);
void pool_release(Pool *pool);
// The same, but for a pool that will be used again: clearing its first page is cheaper than mapping another.
void pool_reset(Pool *pool);

Arena arena_new(Pool *pool);
void *arena_alloc_slow(Arena *arena, size_t size);

enum { ARENA_ALIGNMENT = 8 };

// Not zeroed, and aligned to ARENA_ALIGNMENT.
static inline void *arena_alloc(Arena *arena, size_t size) {
    size = align_up(size, ARENA_ALIGNMENT);
    char *start = arena->cursor;
    if (UNLIKELY(size > (size_t)(arena->limit - start)))
        return arena_alloc_slow(arena, size);
    arena->cursor = start + size;
    return start;
}

static inline void *arena_alloc_aligned(Arena *arena, size_t size, size_t alignment) {
    if (alignment <= ARENA_ALIGNMENT)
        return arena_alloc(arena, size);
    char *start = arena_alloc(arena, size + alignment - ARENA_ALIGNMENT);
    return start + (-(uintptr_t)start & (alignment - 1));
}

#define ARENA_ARRAY_UNSET(arena, T, count) ((T *)arena_alloc_aligned(arena, sizeof(T) * (size_t)(count), alignof(T)))
#define ARENA_ARRAY(arena, T, count) ((T *)memset(ARENA_ARRAY_UNSET(arena, T, count), 0, sizeof(T) * (size_t)(count)))
#define ARENA_NEW(arena, T) ARENA_ARRAY(arena, T, 1)

void *arena_copy(Arena *arena, const void *data, size_t size);
// These three end their result in a NUL.
char *arena_string(Arena *arena, Str text);
char *arena_concat(Arena *arena, const char *first, const char *second);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
