// base/text.h: text that is put together quickly, and either kept or drained into a descriptor.
//
// A terminal gets no control character but newlines and tabs: the others are shown as `^[`.
#pragma once

#include "base/diag.h"
#include "base/threads.h"

typedef struct {
    char *at, *limit, *start;
    Arena arena;
    int descriptor; // -1: the text is kept
    enum { TEXT_UNKNOWN, TEXT_TO_TERMINAL, TEXT_TO_FILE } destination;
    struct Writer *writers; // of text_in_parallel, whose memory serves each call
} Text;

Text text_kept(Pool *pool);
// A failure to write is a fatal diagnostic.
Text text_drained_into(Pool *pool, int descriptor);
void text_flush(Text *text);
void text_make_room(Text *text, size_t size);

// Of a text that is kept.
static inline Str text_contents(const Text *text) {
    return (Str){text->start, (size_t)(text->at - text->start)};
}

// For hot loops: write up to `size` bytes there, and then set `at` to their end.
static inline char *text_room(Text *text, size_t size) {
    if (UNLIKELY(size > (size_t)(text->limit - text->at)))
        text_make_room(text, size);
    return text->at;
}

static inline void text_char(Text *text, char character) {
    *text_room(text, 1) = character;
    text->at++;
}

void text_long_str(Text *text, Str bytes);

static inline void text_str(Text *text, Str bytes) {
    if (UNLIKELY(bytes.length >= (size_t)(text->limit - text->at)))
        text_long_str(text, bytes);
    else if (bytes.length)
        text->at = mempcpy(text->at, bytes.data, bytes.length);
}

static inline void text_put(Text *text, const char *string) {
    text_str(text, str_from(string));
}

// Nothing if `count` is not positive.
static inline void text_repeat(Text *text, char character, ptrdiff_t count) {
    if (count > 0)
        text->at = (char *)memset(text_room(text, (size_t)count), character, (size_t)count) + count;
}

// As printf's "%-*s" and "%*s".
static inline void text_left(Text *text, const char *string, int width) {
    Str bytes = str_from(string);
    text_str(text, bytes);
    text_repeat(text, ' ', width - (ptrdiff_t)bytes.length);
}

static inline void text_right(Text *text, const char *string, int width) {
    Str bytes = str_from(string);
    text_repeat(text, ' ', width - (ptrdiff_t)bytes.length);
    text_str(text, bytes);
}

enum { LONGEST_DECIMAL = 20 };

// In base 8 or 10. Writes the digits so that they stop at `end`, and gives their start.
static inline char *digits_before(char *end, uint64_t number, unsigned radix) {
    do
        *--end = (char)('0' + number % radix);
    while (number /= radix);
    return end;
}

// For text that is put together elsewhere.
static inline Str signed_decimal(char room[static LONGEST_DECIMAL], int64_t number) {
    char *end = room + LONGEST_DECIMAL;
    char *start = digits_before(end, number < 0 ? -(uint64_t)number : (uint64_t)number, 10);
    if (number < 0)
        *--start = '-';
    return (Str){start, (size_t)(end - start)};
}

// These fill up to `width` on the left: with spaces, but for the last.
void text_unsigned(Text *text, uint64_t number, int width);
void text_signed(Text *text, int64_t number, int width);
void text_hex(Text *text, uint64_t number, int width, char fill);
// In base 8, 10 or 16.
void text_number(Text *text, uint64_t number, unsigned radix, int width, char fill);
int digit_count(uint64_t number, unsigned radix);
// For what is not hot.
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);

static inline bool is_control(char byte) {
    return (uint8_t)byte < ' ' || byte == 0x7f;
}

// How many of the first bytes are from a space to `~`.
size_t printable_ascii_length(Str bytes);
// With every control character as `^[`, wherever the text goes. Gives how many bytes that took.
size_t text_escaped(Text *text, Str bytes);

// Appends the text of each piece below `count`, in order, and makes them on several threads. Memory holds one piece
// for each thread. A piece records its diagnostics in those of `scratch`, which come out in order too.
typedef void PieceMaker(void *context, size_t index, Text *text, Arena scratch);
void text_in_parallel(Text *text, ThreadBudget *threads, size_t count, PieceMaker *make, void *context);
