// What the drivers of the compressors share: they pack the start of a file, and check that it unpacks to itself.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    unsigned char *bytes;
    size_t size;
} Buffer;

// Each gives the size of what it wrote, or 0.
typedef size_t Pack(Buffer to, Buffer from, int level);
typedef size_t Unpack(Buffer to, Buffer from);

// Unpacking is the quicker, and is done more often. Prints the packed size and a checksum.
static void round_trip(const char *path, size_t size, Pack *pack, int level, Unpack *unpack, int unpackings) {
    Buffer plain = {malloc(size), size}, packed = {malloc(2 * size), 2 * size}, again = {malloc(size), size};
    FILE *file = fopen(path, "rb");
    if (!file || fread(plain.bytes, 1, size, file) != size)
        exit(1);
    fclose(file);

    packed.size = pack(packed, plain, level);
    for (int i = 0; i < unpackings; i++)
        if (unpack(again, packed) != size)
            exit(1);
    if (memcmp(again.bytes, plain.bytes, size) != 0)
        exit(1);

    unsigned long checksum = 0;
    for (size_t i = 0; i < packed.size; i++)
        checksum = checksum * 31 + packed.bytes[i];
    printf("%d %zu %lx\n", level, packed.size, checksum);
    free(plain.bytes), free(packed.bytes), free(again.bytes);
}
