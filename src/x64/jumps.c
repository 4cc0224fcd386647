// Finds which jumps of a rehearsed function can be short.
#include "x64/encode.h"

// Each round may bring more targets within reach.
enum { ROUNDS = 3 };

CodeCheckpoint x64_begin_rehearsal(Encoder *code) {
    code->is_rehearsing = code->plans_jumps = true;
    code->sites.count = 0;
    return (CodeCheckpoint){code->relocations.count, code->templates.count, code->distances.count, code->records.count};
}

// How many sites end at or before `offset`.
static uint32_t sites_before(const Encoder *code, uint32_t offset) {
    uint32_t low = 0;
    for (uint32_t high = code->sites.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (code->sites.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool shorten_jumps(Encoder *code, const uint32_t *targets, int64_t *saved) {
    JumpSite *sites = code->sites.items;
    for (uint32_t i = 0; i < code->sites.count; i++)
        saved[i + 1] = saved[i] + (sites[i].is_short ? sites[i].saving : 0);
    bool shortened = false;
    for (uint32_t i = 0; i < code->sites.count; i++) {
        if (sites[i].is_short)
            continue;
        int64_t distance =
            code->label_offsets.items[sites[i].label] - saved[targets[i]] - (sites[i].end - saved[i + 1]);
        distance += distance < 0 ? sites[i].saving : 0;
        shortened |= sites[i].is_short = distance == (int8_t)distance;
    }
    return shortened;
}

void x64_end_rehearsal(Encoder *code, CodeCheckpoint start) {
    Arena scratch = code->arena;
    uint32_t count = code->sites.count, *targets = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    int64_t *saved = ARENA_ARRAY_UNSET(&scratch, int64_t, count + 1); // by all the sites before each
    saved[0] = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!code->sites.items[i].is_short)
            targets[i] = sites_before(code, code->label_offsets.items[code->sites.items[i].label]);
    for (int round = 0; round < ROUNDS && shorten_jumps(code, targets, saved); round++)
        ;
    code->is_rehearsing = false;
    code->next_site = 0;
    code->cursor = code->start;
    code->relocations.count = start.relocations;
    code->templates.count = start.templates;
    code->distances.count = start.distances;
    code->records.count = start.records;
}
