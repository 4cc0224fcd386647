// obj/string_tails.h: lays out a table of strings, in which one that ends another is stored as its tail.
//
// The result is that of GNU's tools: the others keep their order, and of equal strings the first is stored.
#pragma once

#include "base/arena.h"

typedef struct {
    const char *data;
    uint32_t size; // with its terminator
    uint32_t offset;
} TableString;

// Gives each string an offset from `start` on that is a multiple of `alignment`, and returns where the table ends.
uint64_t string_tails_place(Arena scratch, TableString *strings, uint32_t count, uint64_t start, uint32_t alignment);
