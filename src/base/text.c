#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

// The first is small, since a short text should touch few pages.
enum { FIRST_CAPACITY = 8 << 10, DRAINED_CAPACITY = 64 << 10 };

Text text_drained_into(Pool *pool, int descriptor) {
    return (Text){.arena = arena_new(pool), .descriptor = descriptor};
}

Text text_kept(Pool *pool) {
    return text_drained_into(pool, -1);
}

// ---- Draining

static char *put_escape(char *at, char control) {
    return mempcpy(at, (char[]){'^', (char)(control ^ 0x40)}, 2);
}

// UTF-8 has control characters of its own, from U+0080 to U+009F.
static Str harmless_to_terminal(Arena *arena, Str bytes) {
    char *start = arena_alloc(arena, 2 * bytes.length), *at = start;
    for (const char *byte = bytes.data, *end = byte + bytes.length; byte < end; byte++) {
        if (*byte == '\xc2' && byte + 1 < end && (byte[1] & 0xe0) == 0x80)
            at = put_escape(mempcpy(at, "M-", 2), (char)(*++byte & 0x1f));
        else if (is_control(*byte) && *byte != '\n' && *byte != '\t')
            at = put_escape(at, *byte);
        else
            *at++ = *byte;
    }
    return (Str){start, (size_t)(at - start)};
}

static void drain(Text *text, Str bytes) {
    if (bytes.length && !text->destination)
        text->destination = isatty(text->descriptor) ? TEXT_TO_TERMINAL : TEXT_TO_FILE;
    Arena scratch = text->arena;
    if (text->destination == TEXT_TO_TERMINAL)
        bytes = harmless_to_terminal(&scratch, bytes);
    while (bytes.length) {
        ssize_t written = write(text->descriptor, bytes.data, bytes.length);
        if (written >= 0)
            bytes = (Str){bytes.data + written, bytes.length - (size_t)written};
        else if (errno != EINTR)
            diag_fatal(scratch.pool->diags, NO_LOC, "cannot write the output: %m");
    }
}

void text_flush(Text *text) {
    if (text->descriptor < 0)
        return;
    Str waiting = text_contents(text);
    text->at = text->start;
    drain(text, waiting);
}

void text_make_room(Text *text, size_t size) {
    size_t capacity = (size_t)(text->limit - text->start);
    if (capacity >= DRAINED_CAPACITY)
        text_flush(text);
    Str waiting = text_contents(text);
    if (size <= capacity - waiting.length)
        return;
    capacity = MAX(MAX(capacity * (capacity < DRAINED_CAPACITY ? 8 : 2), FIRST_CAPACITY), waiting.length + size);
    text->at = text->start = arena_alloc(&text->arena, capacity);
    text->limit = text->start + capacity;
    if (waiting.length)
        text->at = mempcpy(text->start, waiting.data, waiting.length);
}

void text_long_str(Text *text, Str bytes) {
    if (text->descriptor >= 0 && bytes.length >= DRAINED_CAPACITY / 2) {
        text_flush(text);
        drain(text, bytes);
    } else if (bytes.length) {
        text->at = mempcpy(text_room(text, bytes.length), bytes.data, bytes.length);
    }
}

// ---- Numbers and names

// Gives the end of the room for the digits.
static ALWAYS_INLINE char *room_for_digits(Text *text, int count, int width, char fill) {
    text_repeat(text, fill, width - count);
    return text->at = text_room(text, (size_t)count) + count;
}

static void put_decimal(Text *text, uint64_t number, bool is_negative, int width) {
    char *end = room_for_digits(text, digit_count(number, 10) + is_negative, width, ' ');
    char *at = digits_before(end, number, 10);
    if (is_negative)
        at[-1] = '-';
}

void text_unsigned(Text *text, uint64_t number, int width) {
    put_decimal(text, number, false, width);
}

void text_signed(Text *text, int64_t number, int width) {
    put_decimal(text, number < 0 ? -(uint64_t)number : (uint64_t)number, number < 0, width);
}

static const uint64_t EACH_BYTE = 0x0101010101010101;

// All eight at once: each digit is moved into a byte of its own, and those above 9 are lifted to the letters.
static ALWAYS_INLINE void put_eight_hex_digits(char *at, uint32_t number) {
    uint64_t digits = (number | (uint64_t)number << 16) & 0x0000ffff0000ffff;
    digits = (digits | digits << 8) & 0x00ff00ff00ff00ff;
    digits = (digits | digits << 4) & 15 * EACH_BYTE;
    uint64_t letters = (digits + 6 * EACH_BYTE) >> 4 & EACH_BYTE;
    digits = __builtin_bswap64(digits + '0' * EACH_BYTE + letters * ('a' - '9' - 1));
    memcpy(at, &digits, sizeof digits);
}

void text_hex(Text *text, uint64_t number, int width, char fill) {
    int count = (67 - __builtin_clzll(number | 1)) / 4;
    if (fill == '0')
        count = MAX(count, MIN(width, 16));
    text_repeat(text, fill, width - count);
    char *at = text_room(text, 16);
    number <<= 64 - 4 * count;
    put_eight_hex_digits(at, (uint32_t)(number >> 32));
    if (count > 8)
        put_eight_hex_digits(at + 8, (uint32_t)number);
    text->at = at + count;
}

int digit_count(uint64_t number, unsigned radix) {
    int bits = 64 - __builtin_clzll(number | 1), count = 1;
    if (radix != 10)
        return radix == 8 ? (bits + 2) / 3 : (bits + 3) / 4;
    for (uint64_t power = 10; count < LONGEST_DECIMAL && power <= number; power *= 10)
        count++;
    return count;
}

void text_number(Text *text, uint64_t number, unsigned radix, int width, char fill) {
    if (radix == 16) {
        text_hex(text, number, width, fill);
        return;
    }
    char *end = room_for_digits(text, digit_count(number, radix), width, fill);
    if (radix == 8) // a constant divisor is several times as quick
        digits_before(end, number, 8);
    else
        digits_before(end, number, 10);
}

void text_format(Text *text, const char *format, ...) {
    for (size_t needed = 1;;) {
        char *at = text_room(text, needed);
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(at, (size_t)(text->limit - at), format, arguments);
        va_end(arguments);
        needed = (size_t)MAX(length, 0) + 1;
        if (needed <= (size_t)(text->limit - at)) {
            text->at += needed - 1;
            return;
        }
    }
}

// Eight at a time, since names of C++ are long. A top bit comes from a byte that has one, from DEL plus one, or from a
// control character less a space.
static ALWAYS_INLINE bool are_eight_printable(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word + EACH_BYTE) | (word - ' ' * EACH_BYTE)) & 0x80 * EACH_BYTE);
}

size_t printable_ascii_length(Str bytes) {
    size_t length = 0;
    while (length + 8 <= bytes.length && are_eight_printable(bytes.data + length))
        length += 8;
    if (length && length + 8 > bytes.length && are_eight_printable(bytes.data + bytes.length - 8))
        return bytes.length;
    while (length < bytes.length && bytes.data[length] >= ' ' && bytes.data[length] <= '~')
        length++;
    return length;
}

size_t text_escaped(Text *text, Str bytes) {
    if (LIKELY(printable_ascii_length(bytes) == bytes.length)) {
        text_str(text, bytes);
        return bytes.length;
    }
    char *start = text_room(text, 2 * bytes.length);
    for (size_t i = 0; i < bytes.length; i++)
        if (is_control(bytes.data[i]))
            text->at = put_escape(text->at, bytes.data[i]);
        else
            *text->at++ = bytes.data[i];
    return (size_t)(text->at - start);
}
