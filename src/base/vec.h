// base/vec.h: growable arrays in an arena. A zeroed one is empty.
//
// Growing moves the items: across a push, hold an index, never a pointer. The old storage stays
// readable for as long as its arena. The macros evaluate `vec` more than once.
#pragma once

#include "base/arena.h"

#define VEC(T)                    \
    struct {                      \
        T *items;                 \
        uint32_t count, capacity; \
    }

typedef VEC(const char *) StringList;
typedef VEC(char) Bytes;

// Returns storage for at least `needed` items that starts with the `count` old ones, and updates `capacity`.
void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed, size_t item_size);

// Makes room for `extra` more items.
#define VEC_RESERVE(arena, vec, extra)                                                                        \
    (UNLIKELY((size_t)(vec)->count + (extra) > (vec)->capacity)                                               \
         ? (void)((vec)->items = vec_grow(arena, (vec)->items, (vec)->count, &(vec)->capacity,                \
                                          (size_t)(vec)->count + (extra), sizeof(__typeof__(*(vec)->items)))) \
         : (void)0)

// The item is evaluated first, so it may itself push to `vec`.
#define VEC_PUSH(arena, vec, ...)                        \
    do {                                                 \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__; \
        VEC_RESERVE(arena, vec, 1);                      \
        (vec)->items[(vec)->count++] = pushed_;          \
    } while (0)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

#define VEC_EACH(item, vec) \
    for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

static inline void bytes_append(Arena *arena, Bytes *bytes, const void *data, size_t size) {
    if (!size)
        return;
    VEC_RESERVE(arena, bytes, size);
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += (uint32_t)size;
}

static inline Str bytes_text(const Bytes *bytes) {
    return (Str){bytes->items, bytes->count};
}
