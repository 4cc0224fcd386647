#include "link/build_id.h"

#include <errno.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "link/sections.h"

void build_id_allocate(Linker *linker) {
    Str id = linker->options->build_id_bytes;
    Elf64_Nhdr header = {sizeof ELF_NOTE_GNU, (uint32_t)id.length, NT_GNU_BUILD_ID};
    static_assert(sizeof header + sizeof ELF_NOTE_GNU == BUILD_ID_OFFSET, "the id follows the header and the owner");
    size_t size = BUILD_ID_OFFSET + align_up(id.length, sizeof(uint32_t));
    char *note = ARENA_ARRAY(&linker->arena, char, size);
    char *contents = mempcpy(mempcpy(note, &header, sizeof header), ELF_NOTE_GNU, sizeof ELF_NOTE_GNU);
    if (linker->options->build_id == BUILD_ID_GIVEN)
        memcpy(contents, id.data, id.length);
    else if (linker->options->build_id == BUILD_ID_RANDOM && getentropy(contents, id.length) != 0)
        diag_fatal(linker->diags, NO_LOC, "cannot make a random build id: %s", strerror(errno));
    if (linker->options->build_id == BUILD_ID_RANDOM) { // version 4, variant 1 (RFC 4122, 4.4)
        contents[6] = (char)((contents[6] & 0x0f) | 0x40);
        contents[8] = (char)((contents[8] & 0x3f) | 0x80);
    }
    sections_add_bytes(linker, OUT_BUILD_ID, (Str){note, size}, sizeof(uint32_t));
}

Digest build_id_digest(Str bytes) {
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.length);
    return (Digest){hash.low64, hash.high64};
}

Str build_id_combine(Linker *linker, const Digest *parts, size_t count) {
    size_t length = linker->options->build_id_bytes.length, words = length / sizeof(Digest) + 1;
    Digest *id = ARENA_ARRAY_UNSET(&linker->arena, Digest, words);
    id[0] = build_id_digest((Str){(const char *)parts, count * sizeof *parts});
    for (size_t i = 1; i < words; i++)
        id[i] = build_id_digest((Str){(const char *)&id[i - 1], sizeof *id});
    return (Str){(const char *)id, length};
}
