// Pseudo-random numbers for property tests.
#pragma once

#include <stdint.h>

// Seeded, so that a failure comes back.
static inline uint32_t random_below(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}
