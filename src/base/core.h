// base/core.h: the few words that every file uses.
#pragma once

#include <assert.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define FALLTHROUGH __attribute__((fallthrough))
#define UNREACHABLE() (assert(!"unreachable"), __builtin_unreachable())

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef __int128 Int128;
typedef unsigned __int128 Uint128;

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

// Modulo 2^64, by Newton's method: each step doubles the bits that are right.
static inline uint64_t inverse_of_odd(uint64_t odd) {
    uint64_t inverse = odd;
    while (odd * inverse != 1)
        inverse *= 2 - odd * inverse;
    return inverse;
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

// Bytes that someone else owns. They need not end in a NUL.
typedef struct {
    const char *data;
    size_t length;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s".
#define STR_ARGS(text) (int)(text).length, (text).data

static inline Str str_from(const char *text) {
    return (Str){text, strlen(text)};
}

static inline bool str_equal(Str a, Str b) {
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool str_starts_with(Str text, Str prefix) {
    return text.length >= prefix.length && str_equal((Str){text.data, prefix.length}, prefix);
}

static inline bool str_ends_with(Str text, Str suffix) {
    return text.length >= suffix.length &&
           str_equal((Str){text.data + text.length - suffix.length, suffix.length}, suffix);
}

// Gives what comes before the first `separator`, or all if there is none, and leaves what comes after it.
static inline Str str_take_until(Str *text, char separator) {
    const char *found = memchr(text->data, separator, text->length);
    Str head = {text->data, found ? (size_t)(found - text->data) : text->length};
    size_t taken = head.length + (found != NULL);
    *text = (Str){text->data + taken, text->length - taken};
    return head;
}
