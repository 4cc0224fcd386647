// lz4-work FILE: packs it into frames with checksums, by the quick method and by the thorough one, and unpacks them.
#include "lz4frame.h"
#include "round-trip.h"

static size_t pack(Buffer to, Buffer from, int level) {
    LZ4F_preferences_t wishes = {.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled,
                                 .compressionLevel = level};
    size_t size = LZ4F_compressFrame(to.bytes, to.size, from.bytes, from.size, &wishes);
    return LZ4F_isError(size) ? 0 : size;
}

static size_t unpack(Buffer to, Buffer from) {
    LZ4F_dctx *context;
    LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
    size_t missing = LZ4F_decompress(context, to.bytes, &to.size, from.bytes, &from.size, NULL);
    LZ4F_freeDecompressionContext(context);
    return missing ? 0 : to.size;
}

int main(int argc, char **argv) {
    for (int level = -2; level <= 0; level++)
        round_trip(argv[argc - 1], 8 << 20, pack, level, unpack, 4);
    round_trip(argv[argc - 1], 4 << 20, pack, 6, unpack, 10);
}
