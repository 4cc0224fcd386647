// base/hash.h: a quick hash for names, which are mostly short.
#pragma once

#include "base/core.h"

static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
    Uint128 product = (Uint128)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_load(const char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

// Reads no byte outside `text`.
static inline uint64_t hash_text(Str text) {
    const char *at = text.data;
    size_t left = text.length;
    uint64_t state = left;
    for (; left > 16; at += 16, left -= 16)
        state = hash_mix(hash_load(at, 8), hash_load(at + 8, 8) + state);
    if (left >= 8)
        return hash_mix(hash_load(at, 8), hash_load(at + left - 8, 8) + state);
    if (left >= 4)
        return hash_mix(hash_load(at, 4) | hash_load(at + left - 4, 4) << 32, state);
    if (left)
        return hash_mix(hash_load(at, 1) | hash_load(at + left / 2, 1) << 8 | hash_load(at + left - 1, 1) << 16, state);
    return state;
}
