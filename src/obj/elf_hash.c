// The hash functions of dynamic symbol tables, by themselves so that the loader can link them alone.
#include "obj/elf_dynamic.h"

uint32_t elf_gnu_hash(Str name) {
    const uint8_t *at = (const uint8_t *)name.data, *end = at + name.length;
    uint32_t hash = 5381;
    for (; end - at >= 4; at += 4)
        hash = hash * (33 * 33 * 33 * 33) + at[0] * (33 * 33 * 33) + at[1] * (33 * 33) + at[2] * 33 + at[3];
    for (; at < end; at++)
        hash = hash * 33 + *at;
    return hash;
}

uint32_t elf_sysv_hash(Str name) {
    uint32_t hash = 0;
    for (size_t i = 0; i < name.length; i++) {
        hash = (hash << 4) + (uint8_t)name.data[i];
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}
