#include "link/merge_tails.h"

#include <stdlib.h>

// A tail must be as aligned as its host, so only strings whose lengths agree in the low bits are neighbours.
static int compare_backwards(const void *left, const void *right, void *low_bits) {
    const MergePiece *a = *(MergePiece *const *)left, *b = *(MergePiece *const *)right;
    uint64_t mask = *(const uint64_t *)low_bits;
    if ((a->size ^ b->size) & mask)
        return (a->size & mask) < (b->size & mask) ? -1 : 1;
    for (uint32_t i = 1; i <= MIN(a->size, b->size); i++)
        if (a->data[a->size - i] != b->data[b->size - i])
            return (uint8_t)a->data[a->size - i] - (uint8_t)b->data[b->size - i];
    return (a->size > b->size) - (a->size < b->size);
}

uint64_t merge_tails(const Linker *linker, Arena scratch, const MergePool *pool) {
    uint32_t count = 0, room = pool->piece_count;
    MergePiece **in_order = ARENA_ARRAY(&scratch, MergePiece *, room);
    const MergePiece **hosts = ARENA_ARRAY(&scratch, const MergePiece *, room);
    VEC_EACH(source, &pool->sources) {
        const MergedSection *merged = &linker->objects.items[(*source)->file]->merged.items[(*source)->detail];
        for (const uint32_t *index = merged->shifts; index < merged->shifts + merged->piece_count; index++)
            if (!hosts[*index])
                hosts[*index] = in_order[count++] = &pool->pieces[*index];
    }

    uint64_t size = 0, mask = ((uint64_t)1 << pool->section->alignment_log2) - 1;
    MergePiece **sorted = arena_copy(&scratch, (void *)in_order, count * sizeof(MergePiece *));
    qsort_r((void *)sorted, count, sizeof(MergePiece *), compare_backwards, &mask);
    for (uint32_t i = count - 1; i--;) {
        const MergePiece *tail = sorted[i], *host = hosts[sorted[i + 1] - pool->pieces];
        if (!((host->size - tail->size) & mask) &&
            str_ends_with((Str){host->data, host->size}, (Str){tail->data, tail->size}))
            hosts[tail - pool->pieces] = host;
    }

    for (uint32_t i = 0; i < count; i++) {
        if (hosts[in_order[i] - pool->pieces] != in_order[i])
            continue;
        size = align_up(size, mask + 1);
        in_order[i]->offset = (uint32_t)size;
        size += in_order[i]->size;
    }
    for (uint32_t i = 0; i < count; i++) {
        const MergePiece *host = hosts[in_order[i] - pool->pieces];
        in_order[i]->offset = host->offset + host->size - in_order[i]->size;
    }
    return size;
}
