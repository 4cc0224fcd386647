#include "load/cache.h"

#include "load/x64_platform.h"

#define MAGIC "glibc-ld.so.cache1.1"
#define OLD_MAGIC "ld.so-1.7.0" // that table may come before the other

// Strings and extensions are given by their offsets from the header.
typedef struct {
    char magic[sizeof MAGIC - 1];
    uint32_t entry_count, strings_size, flags, extensions, unused[3];
} Header;

typedef struct {
    uint32_t flags, name, path, unused, level, capabilities;
} Entry;

enum { OLD_HEADER_SIZE = 16, OLD_ENTRY_SIZE = 12, HAS_LEVEL = 1 << 30, LEVEL_NAMES_TAG = 1, EXTENSION_SIZE = 16 };

static uint32_t word_at(Str cache, uint64_t offset) {
    uint32_t word = 0;
    if (offset + sizeof word <= cache.length)
        memcpy(&word, cache.data + offset, sizeof word);
    return word;
}

static const char *string_at(Str cache, uint32_t offset) {
    return offset < cache.length && memchr(cache.data + offset, '\0', cache.length - offset) ? cache.data + offset : "";
}

static uint64_t take_number(const char **text) {
    uint64_t number = 0;
    for (; is_digit(**text); ++*text)
        number = 10 * number + (uint64_t)(**text - '0');
    return number;
}

// ldconfig's order, which the table descends in: numbers compare by value, and come after all else.
static int compare_names(const char *a, const char *b) {
    while (*a || *b) {
        if (is_digit(*a) != is_digit(*b))
            return is_digit(*a) ? 1 : -1;
        if (is_digit(*a)) {
            uint64_t left = take_number(&a), right = take_number(&b);
            if (left != right)
                return left < right ? -1 : 1;
        } else if (*a++ != *b++) {
            return a[-1] - b[-1];
        }
    }
    return 0;
}

static const char *level_name(Str cache, const Header *header, uint32_t level) {
    uint32_t count = word_at(cache, (uint64_t)header->extensions + 4);
    for (uint64_t at = (uint64_t)header->extensions + 8; count-- && at < cache.length; at += EXTENSION_SIZE)
        if (word_at(cache, at) == LEVEL_NAMES_TAG && level < word_at(cache, at + 12) / 4)
            return string_at(cache, word_at(cache, word_at(cache, at + 8) + 4 * (uint64_t)level));
    return "";
}

// Higher is better; 0 cannot be used.
static int rank_of(Str cache, const Header *header, const Entry *entry) {
    if (entry->flags != PLATFORM_CACHE_FLAGS)
        return 0;
    if (!(entry->capabilities & HAS_LEVEL))
        return !entry->capabilities && !entry->level;
    const char *name = level_name(cache, header, entry->level);
    int rank = 0;
    for (const char *const *level = platform_levels(); *level; level++)
        rank += rank ? 1 : 2 * (strcmp(*level, name) == 0);
    return rank;
}

const char *cache_find(Str cache, const char *name) {
    if (str_starts_with(cache, STR(OLD_MAGIC))) {
        uint64_t end = OLD_HEADER_SIZE + (uint64_t)word_at(cache, OLD_HEADER_SIZE - 4) * OLD_ENTRY_SIZE;
        end = MIN(align_up(end, 8), cache.length);
        cache = (Str){cache.data + end, cache.length - end};
    }
    if (cache.length < sizeof(Header) || !str_starts_with(cache, STR(MAGIC)))
        return NULL;
    const Header *header = (const Header *)cache.data;
    const Entry *entries = (const Entry *)(header + 1);
    size_t count = MIN(header->entry_count, (cache.length - sizeof *header) / sizeof *entries), low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_names(string_at(cache, entries[middle].name), name) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    const char *best = NULL;
    for (int best_rank = 0; low < count && compare_names(string_at(cache, entries[low].name), name) == 0; low++) {
        int rank = rank_of(cache, header, &entries[low]);
        if (rank > best_rank) {
            best = string_at(cache, entries[low].path);
            best_rank = rank;
        }
    }
    return best;
}
