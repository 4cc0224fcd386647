// Finds which jumps of a finished function can be short, and closes up the code.
#include "x64/encode.h"
#include "x64/written.h"

// Each round may bring more targets within reach.
enum { ROUNDS = 3 };

enum { JUMP_SHORT = 0xeb, JUMP_IF_SHORT = 0x70, SHORT_SIZE = 2, JUMP_SIZE = 5, LOOP_ALIGNMENT = 16 };

// How many sites end at or before `offset`.
static uint32_t sites_before(const Encoder *code, uint32_t offset) {
    const CodeSite *first = code->sites.items;
    uint32_t count = code->sites.count;
    for (; count > 1; count -= count / 2)
        first += first[count / 2].end <= offset ? count / 2 : 0;
    return (uint32_t)(first - code->sites.items) + (count && first->end <= offset);
}

uint32_t x64_closed_up_offset(const Encoder *code, uint32_t offset) {
    uint32_t before = sites_before(code, offset);
    return before ? offset - code->sites.items[before - 1].saved : offset;
}

// Padding counts at its longest, and a template as too long for any short jump.
static bool shorten_jumps(Encoder *code, const uint32_t *targets, int64_t *saved) {
    CodeSite *sites = code->sites.items;
    for (uint32_t i = 0; i < code->sites.count; i++)
        saved[i + 1] = saved[i] + (sites[i].kind == SITE_SHORT_JUMP ? sites[i].size - SHORT_SIZE
                                   : sites[i].kind == SITE_TEMPLATE ? INT16_MIN
                                                                    : 0);
    bool shortened = false;
    for (uint32_t i = 0; i < code->sites.count; i++) {
        if (sites[i].kind != SITE_JUMP)
            continue;
        int64_t distance =
            code->label_offsets.items[sites[i].label] - saved[targets[i]] - (sites[i].end - saved[i + 1]);
        distance += distance < 0 ? sites[i].size - SHORT_SIZE : 0;
        if (distance == (int8_t)distance) {
            sites[i].kind = SITE_SHORT_JUMP;
            shortened = true;
        }
    }
    return shortened;
}

static void choose_sizes(Encoder *code) {
    Arena scratch = code->arena;
    uint32_t count = code->sites.count, *targets = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    int64_t *saved = ARENA_ARRAY_UNSET(&scratch, int64_t, count + 1); // by all the sites before each
    saved[0] = 0;
    for (uint32_t i = 0; i < count; i++)
        if (code->sites.items[i].kind == SITE_JUMP)
            targets[i] = sites_before(code, code->label_offsets.items[code->sites.items[i].label]);
    for (int round = 0; round < ROUNDS && shorten_jumps(code, targets, saved); round++)
        ;
}

static uint8_t *put_padding(const Encoder *code, uint8_t *at) {
    size_t size = (size_t)(code->start - at) % LOOP_ALIGNMENT;
    if (size > X64_MOST_PADDING)
        return at;
    x64_fill_with_nops((char *)at, size, X64_MOST_PADDING);
    return at + size;
}

static void move_bytes(Encoder *code) {
    uint8_t *to = code->start;
    const uint8_t *from = code->start;
    VEC_EACH(site, &code->sites) {
        const uint8_t *end = code->start + site->end, *start = end - site->size;
        if (site->kind == SITE_SHORT_JUMP || site->kind == SITE_PADDING) {
            uint8_t opcode = site->size == JUMP_SIZE ? JUMP_SHORT : JUMP_IF_SHORT | (start[1] & 0xf);
            to = (uint8_t *)memmove(to, from, (size_t)(start - from)) + (start - from);
            *to = opcode;
            to = site->kind == SITE_PADDING ? put_padding(code, to) : to + SHORT_SIZE;
            from = end;
        }
        site->saved = (uint32_t)(from - to);
    }
    code->cursor = (uint8_t *)memmove(to, from, (size_t)(code->cursor - from)) + (code->cursor - from);
}

void x64_close_up(Encoder *code, CodeCheckpoint start) {
    code->notes_sites = false;
    choose_sizes(code);
    move_bytes(code);
    VEC_EACH(offset, &code->label_offsets)
        *offset = *offset == X64_UNPLACED ? *offset : x64_closed_up_offset(code, *offset);
    VEC_EACH(use, &code->label_uses)
        use->end = x64_closed_up_offset(code, use->end);
    for (uint32_t i = start.relocations; i < code->relocations.count; i++)
        code->relocations.items[i].offset = x64_closed_up_offset(code, code->relocations.items[i].offset);
    for (uint32_t i = start.templates; i < code->templates.count; i++)
        code->templates.items[i].offset = x64_closed_up_offset(code, code->templates.items[i].offset);
    for (uint32_t i = start.records; i < code->records.count; i++)
        code->records.items[i].offset = x64_closed_up_offset(code, code->records.items[i].offset);
    code->templates_end = x64_closed_up_offset(code, code->templates_end);
    VEC_EACH(site, &code->sites) {
        uint32_t end = site->end - site->saved;
        if (site->kind == SITE_SHORT_JUMP)
            code->start[end - 1] = (uint8_t)(code->label_offsets.items[site->label] - end);
        else if (site->kind == SITE_JUMP)
            VEC_PUSH(&code->arena, &code->label_uses, (LabelUse){end, site->label});
    }
}

CodeCheckpoint x64_note_sites(Encoder *code) {
    code->notes_sites = true;
    code->sites.count = 0;
    return (CodeCheckpoint){code->relocations.count, code->templates.count, code->records.count};
}

void x64_take_back(Encoder *code, CodeCheckpoint start) {
    code->cursor = code->start;
    code->sites.count = 0;
    code->relocations.count = start.relocations;
    code->templates.count = start.templates;
    code->records.count = start.records;
}
