#include "link/merge_tails.h"

#include "obj/string_tails.h"

uint64_t merge_tails(const Linker *linker, Arena scratch, const MergePool *pool) {
    uint32_t count = 0, room = pool->piece_count;
    uint32_t *in_order = ARENA_ARRAY_UNSET(&scratch, uint32_t, room);
    TableString *strings = ARENA_ARRAY_UNSET(&scratch, TableString, room);
    bool *is_seen = ARENA_ARRAY(&scratch, bool, room);
    VEC_EACH(source, &pool->sources) {
        const MergedSection *merged = &linker->objects.items[(*source)->file]->merged.items[(*source)->detail];
        for (const uint32_t *index = merged->shifts; index < merged->shifts + merged->piece_count; index++) {
            if (is_seen[*index])
                continue;
            is_seen[*index] = true;
            strings[count] = (TableString){pool->pieces[*index].data, pool->pieces[*index].size, 0};
            in_order[count++] = *index;
        }
    }
    uint64_t size = string_tails_place(scratch, strings, count, 0, 1u << MIN(pool->section->alignment_log2, 31));
    for (uint32_t i = 0; i < count; i++)
        pool->pieces[in_order[i]].offset = strings[i].offset;
    return size;
}
