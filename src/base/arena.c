#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/diag.h"

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20,
    FIRST_CHUNK = 16 << 10,
    LARGEST_CHUNK = 256 << 10,
};

struct Mapping {
    Mapping *next;
    void *start;
    size_t size;
};

// Chunks stay linked after an arena is wound back, which is how it finds them again.
struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    char bytes[];
};

// One fault then clears 2 MB, ten times cheaper than 512 faults of 4 KB. The advice is only advice.
static char *map_huge_pages(Pool *pool, size_t size) {
    char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    char *start = mapped + (-(uintptr_t)mapped & (HUGE_PAGE - 1));
    madvise(start, size, MADV_HUGEPAGE);

    Mapping *record = (Mapping *)start;
    *record = (Mapping){pool->mappings, mapped, size + HUGE_PAGE};
    pool->mappings = record;
    return start;
}

// NULL if the system has no more.
static char *take_bytes(Pool *pool, size_t size) {
    size_t left = (size_t)(pool->limit - pool->cursor);
    if (size <= left) {
        pool->cursor += size;
        return pool->cursor - size;
    }
    size_t block_size = align_up(size + CACHE_LINE, HUGE_PAGE);
    char *block = map_huge_pages(pool, block_size);
    if (!block)
        return NULL;
    if (block_size - CACHE_LINE - size > left) {
        pool->cursor = block + CACHE_LINE + size;
        pool->limit = block + block_size;
    }
    return block + CACHE_LINE;
}

static Pool *owner_of_pages(Pool *pool) {
    return pool->trunk ? pool->trunk : pool;
}

void *pool_alloc(Pool *pool, size_t size) {
    Pool *owner = owner_of_pages(pool);
    pthread_mutex_lock(&owner->lock);
    char *start = size <= PTRDIFF_MAX / 2 ? take_bytes(owner, align_up(MAX(size, 1), CACHE_LINE)) : NULL;
    pthread_mutex_unlock(&owner->lock);
    if (!start)
        diag_out_of_memory(pool->diags);
    return start;
}

Pool *pool_branch(Pool *trunk, Diags *diags) {
    Pool *branch = pool_alloc(trunk, sizeof *branch);
    *branch = (Pool){.diags = diags, .trunk = owner_of_pages(trunk)};
    return branch;
}

void pool_adopt(Pool *pool, void *start, size_t size) {
    Pool *owner = owner_of_pages(pool);
    pthread_mutex_lock(&owner->lock);
    Mapping *record = (Mapping *)take_bytes(owner, CACHE_LINE);
    if (record) {
        *record = (Mapping){owner->mappings, start, size};
        owner->mappings = record;
    }
    pthread_mutex_unlock(&owner->lock);
    if (!record) {
        munmap(start, size);
        diag_out_of_memory(pool->diags);
    }
}

void pool_release(Pool *pool) {
    // Newest first: a record lives in its own mapping or in an older one.
    for (Mapping *mapping = pool->mappings; mapping;) {
        Mapping record = *mapping;
        munmap(record.start, record.size);
        mapping = record.next;
    }
    *pool = pool_new(pool->diags);
}

void pool_reset(Pool *pool) {
    Mapping *oldest = pool->mappings;
    while (oldest && oldest->next) {
        Mapping record = *oldest;
        munmap(record.start, record.size);
        oldest = record.next;
    }
    pool->mappings = oldest;
    if (!oldest || oldest->size != 2 * (size_t)HUGE_PAGE) {
        pool_release(pool);
        return;
    }
    char *start = (char *)oldest + CACHE_LINE, *limit = (char *)oldest + HUGE_PAGE;
    memset(start, 0, (size_t)((pool->limit == limit ? pool->cursor : limit) - start));
    pool->cursor = start;
    pool->limit = limit;
}

static ArenaChunk *new_chunk(Pool *pool, size_t size, ArenaChunk *next) {
    ArenaChunk *chunk = pool_alloc(pool, sizeof *chunk + size);
    chunk->next = next;
    chunk->size = size;
    return chunk;
}

static Arena arena_at(Pool *pool, ArenaChunk *chunk) {
    return (Arena){chunk->bytes, chunk->bytes + chunk->size, chunk, pool};
}

Arena arena_new(Pool *pool) {
    return arena_at(pool, new_chunk(pool, FIRST_CHUNK, NULL));
}

void *arena_alloc_slow(Arena *arena, size_t size) {
    ArenaChunk *current = arena->chunk;
    if (!current->next || current->next->size < size) {
        size_t usual = MIN(2 * current->size, LARGEST_CHUNK);
        current->next = new_chunk(arena->pool, MAX(size, usual), current->next);
    }
    *arena = arena_at(arena->pool, current->next);
    arena->cursor += size;
    return arena->chunk->bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, Str text) {
    char *copy = arena_alloc(arena, text.length + 1);
    if (text.length)
        memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *arena_concat(Arena *arena, const char *first, const char *second) {
    size_t first_length = strlen(first), second_size = strlen(second) + 1;
    char *text = arena_alloc(arena, first_length + second_size);
    memcpy(mempcpy(text, first, first_length), second, second_size);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = arena_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
