#include "link/sort.h"

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS, FEW = 64 };

static void insertion_sort(uint64_t *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t item = items[i];
        size_t place = i;
        for (; place && items[place - 1] >> 32 > item >> 32; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

static void distribute(const uint64_t *from, uint64_t *to, size_t count, unsigned shift) {
    uint32_t places[DIGIT_COUNT] = {0}, total = 0;
    for (size_t i = 0; i < count; i++)
        places[from[i] >> shift & (DIGIT_COUNT - 1)]++;
    for (size_t digit = 0; digit < DIGIT_COUNT; digit++) {
        total += places[digit];
        places[digit] = total - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i] >> shift & (DIGIT_COUNT - 1)]++] = from[i];
}

void sort_by_upper_half(uint64_t *items, size_t count, Arena scratch) {
    if (count <= FEW) {
        insertion_sort(items, count);
        return;
    }
    uint64_t *spare = arena_copy(&scratch, items, count * sizeof *items);
    distribute(spare, items, count, 32);
    distribute(items, spare, count, 32 + DIGIT_BITS);
    distribute(spare, items, count, 32 + 2 * DIGIT_BITS);
}
