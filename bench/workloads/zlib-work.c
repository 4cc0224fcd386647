// zlib-work FILE: deflates and inflates it, at the quickest level and at the usual one.
#include "round-trip.h"
#include "zlib.h"

static size_t pack(Buffer to, Buffer from, int level) {
    return compress2(to.bytes, &to.size, from.bytes, from.size, level) == Z_OK ? to.size : 0;
}

static size_t unpack(Buffer to, Buffer from) {
    return uncompress(to.bytes, &to.size, from.bytes, from.size) == Z_OK ? to.size : 0;
}

int main(int argc, char **argv) {
    round_trip(argv[argc - 1], 3 << 20, pack, 1, unpack, 4);
    round_trip(argv[argc - 1], 3 << 20, pack, 6, unpack, 4);
}
