// as/stream.h: adding to the current subsection, and choosing it.
#pragma once

#include "as/state.h"

Section *as_section(Assembler *as, SectionId id);
Stream *as_subsection(Assembler *as, Section *section, int64_t number);
// Subsection 0 of the section with this name, which gets the type and the flags if it is new.
Stream *as_stream_named(Assembler *as, Str name, uint32_t type, uint64_t flags);

static inline Spot as_spot(const Assembler *as) {
    return (Spot){as->stream, as->stream->fragments.count - 1, as->stream->bytes.count};
}

// Where the next bytes go, with room for `size`. They count once as_advance is called.
static inline char *as_room(Assembler *as, size_t size) {
    Bytes *bytes = &as->stream->bytes;
    VEC_RESERVE(&as->arena, bytes, size);
    return bytes->items + bytes->count;
}

static inline void as_advance(Assembler *as, size_t size) {
    as->stream->bytes.count += (uint32_t)size;
}

// The low `size` bytes of it.
static inline void as_put_number(Assembler *as, uint64_t number, unsigned size) {
    memcpy(as_room(as, sizeof number), &number, sizeof number);
    as_advance(as, size);
}

static inline void as_put_bytes(Assembler *as, Str bytes) {
    bytes_append(&as->arena, &as->stream->bytes, bytes.data, bytes.length);
}

void as_add_fixup_block(Assembler *as);

// For a field that starts `ahead` bytes after the current place, with no fragment between.
static inline void as_add_fixup(Assembler *as, int32_t ahead, Fixup fixup) {
    Stream *stream = as->stream;
    fixup.fragment = stream->fragments.count - 1;
    fixup.offset = stream->bytes.count + (uint32_t)ahead;
    if (UNLIKELY(!stream->last_fixups || stream->last_fixups->count == stream->last_fixups->capacity))
        as_add_fixup_block(as);
    stream->last_fixups->items[stream->last_fixups->count++] = fixup;
}

static inline void as_put_field(Assembler *as, Fixup fixup) {
    as_add_fixup(as, 0, fixup);
    as_put_number(as, 0, fixup.size);
}

static inline void as_add_fragment(Assembler *as, Fragment fragment) {
    Stream *stream = as->stream;
    fragment.offset = stream->bytes.count;
    fragment.region =
        VEC_LAST(&stream->fragments).region + (fragment.kind == FRAGMENT_ALIGN || fragment.kind == FRAGMENT_ORIGIN);
    stream->section->has_formulas |= fragment.kind >= FRAGMENT_LEB128 && (fragment.value.plus || fragment.value.minus);
    VEC_PUSH(&as->arena, &stream->fragments, fragment);
}

// Whether GNU as stores the number in `size` bytes without a warning.
static inline bool fits_in_bytes(int64_t number, unsigned size) {
    return size >= sizeof number || !((uint64_t)number >> 8 * size) || !((0 - (uint64_t)number) >> 8 * size);
}

// A `unit` of 0 pads with zeros, or in code with no-ops. A `limit` of 0 is none.
void as_align(Assembler *as, unsigned shift, uint32_t pattern, unsigned unit, uint64_t limit, SrcLoc loc);
void as_fill(Assembler *as, Value count, uint32_t pattern, unsigned unit, SrcLoc loc);
void as_add_origin(Assembler *as, Value address, uint8_t fill, const char *at);
// Each copy is the pattern's low bytes, and then zeros. What is too short for a copy comes first, and is skipped.
void as_repeat_pattern(char *out, uint64_t size, uint32_t pattern, unsigned unit);
