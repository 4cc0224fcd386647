// xz-work FILE: packs and unpacks it, with hash chains and with binary trees.
#include "lzma.h"
#include "round-trip.h"

static size_t pack(Buffer to, Buffer from, int level) {
    size_t size = 0;
    lzma_easy_buffer_encode(level, LZMA_CHECK_CRC64, NULL, from.bytes, from.size, to.bytes, &size, to.size);
    return size;
}

static size_t unpack(Buffer to, Buffer from) {
    uint64_t memory = UINT64_MAX;
    size_t read = 0, size = 0;
    lzma_stream_buffer_decode(&memory, 0, NULL, from.bytes, &read, from.size, to.bytes, &size, to.size);
    return size;
}

int main(int argc, char **argv) {
    round_trip(argv[argc - 1], 1 << 20, pack, 1, unpack, 3);
    round_trip(argv[argc - 1], 1 << 19, pack, 6, unpack, 5);
}
