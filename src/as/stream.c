#include "as/stream.h"

#include "as/scan.h"
#include "as/symbols.h"

Section *as_section(Assembler *as, SectionId id) {
    while (as->sections.count <= id.index)
        VEC_PUSH(&as->arena, &as->sections, NULL);
    Section **section = &as->sections.items[id.index];
    if (!*section)
        *section = arena_copy(&as->arena, &(Section){.id = id, .alignment = 1}, sizeof(Section));
    return *section;
}

Stream *as_subsection(Assembler *as, Section *section, int64_t number) {
    uint32_t index = section->streams.count;
    while (index && section->streams.items[index - 1]->number >= number)
        index--;
    if (index < section->streams.count && section->streams.items[index]->number == number)
        return section->streams.items[index];

    Stream *stream = ARENA_NEW(&as->arena, Stream);
    stream->section = section;
    stream->number = number;
    // Most streams have no other, and a C++ file has thousands of streams.
    stream->fragments.items = ARENA_NEW(&as->arena, Fragment);
    stream->fragments.count = stream->fragments.capacity = 1;
    VEC_PUSH(&as->arena, &section->streams, NULL);
    Stream **streams = section->streams.items;
    memmove(streams + index + 1, streams + index, (section->streams.count - 1 - index) * sizeof(Stream *));
    return streams[index] = stream;
}

Stream *as_stream_named(Assembler *as, Str name, uint32_t type, uint64_t flags) {
    return as_subsection(as, as_section(as, object_section(as->object, name, type, flags)), 0);
}

void as_add_fixup_block(Assembler *as) {
    enum { SMALLEST = 4, LARGEST = 256 };
    Stream *stream = as->stream;
    uint32_t capacity = stream->last_fixups ? MIN(2 * stream->last_fixups->capacity, LARGEST) : SMALLEST;
    FixupBlock *block = arena_alloc(&as->arena, sizeof *block + capacity * sizeof(Fixup));
    *block = (FixupBlock){.capacity = capacity};
    *(stream->last_fixups ? &stream->last_fixups->next : &stream->first_fixups) = block;
    stream->last_fixups = block;
}

void as_align(Assembler *as, unsigned shift, uint32_t pattern, unsigned unit, uint64_t limit, SrcLoc loc) {
    enum { NOP = 0x90 };
    if (!shift)
        return;
    Section *section = as->stream->section;
    section->alignment = MAX(section->alignment, (uint64_t)1 << shift);
    bool has_nops =
        (!unit || (unit == 1 && pattern == NOP)) && object_section_flags(as->object, section->id) & SHF_EXECINSTR;
    as_add_fragment(as, (Fragment){.kind = FRAGMENT_ALIGN,
                                   .value.addend = limit ? (int64_t)limit : INT64_MAX,
                                   .detail = (uint8_t)shift,
                                   .pattern = pattern,
                                   .unit = (uint8_t)(has_nops ? LONGEST_NOP : MAX(unit, 1)),
                                   .has_nops = has_nops,
                                   .loc = loc});
}

void as_repeat_pattern(char *out, uint64_t size, uint32_t pattern, unsigned unit) {
    uint64_t wide = pattern;
    if (unit == 1 || !pattern)
        memset(out, (int)pattern, size);
    else
        for (uint64_t done = size % unit; done < size; done += unit)
            memcpy(out + done, &wide, unit);
}

void as_fill(Assembler *as, Value count, uint32_t pattern, unsigned unit, SrcLoc loc) {
    // A fragment takes no memory until the end, when its size has been checked; and in .bss none at all.
    enum { MOST_COPIED = 256, LARGE_STREAM = 64 << 20 };
    if (!is_constant(count) || count.addend > MOST_COPIED || as->stream->bytes.count > LARGE_STREAM) {
        as_add_fragment(
            as,
            (Fragment){.kind = FRAGMENT_FILL, .value = count, .pattern = pattern, .unit = (uint8_t)unit, .loc = loc});
    } else if (count.addend > 0 && unit) {
        uint64_t size = (uint64_t)count.addend * unit;
        as_repeat_pattern(as_room(as, size), size, pattern, unit);
        as_advance(as, size);
    }
}

void as_add_origin(Assembler *as, Value address, uint8_t fill, const char *at) {
    as_add_fragment(
        as, (Fragment){.kind = FRAGMENT_ORIGIN, .value = address, .pattern = fill, .unit = 1, .loc = as_loc(as, at)});
}
