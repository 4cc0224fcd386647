#include "codegen/stream.h"

#include <stdlib.h>

#include "x64/template.h"

Stream stream_new(Pool *pool, Object *object, const AssemblerOptions *options) {
    return (Stream){.assembler = assembler_new(pool, object, options), .object = object, .arena = arena_new(pool)};
}

static Str name_for_assembler(void *context, SymbolId id) {
    Stream *stream = context;
    const ObjSymbol *symbol = object_symbol(stream->object, id);
    Str name = symbol->name.length ? symbol->name : str_from(arena_format(&stream->arena, ".Lsymbol%u", id.index));
    if (symbol->binding == STB_LOCAL)
        assembler_spell(stream->assembler, id, name);
    return name;
}

static void add_template(Stream *stream, const Template *template, SectionId section) {
    Arena scratch = stream->arena;
    assembler_add_text(stream->assembler,
                       x64_spell_template(&stream->arena, template->text, name_for_assembler, stream), template->loc);
    stream->arena = scratch;
    // Switching when there is no need would change what `.previous` means.
    if (assembler_section(stream->assembler).index != section.index)
        assembler_switch_section(stream->assembler, section);
}

static int compare_offsets(const void *left, const void *right) {
    const PlacedLabel *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// What is left of a function's code, and of the rules that unwind it.
typedef struct {
    Assembler *assembler;
    Str bytes;
    uint32_t done, next_rule;
    uint32_t frame_end; // 0 if no frame is open
    UnwindRules rules;
} Feed;

static void add_bytes_until(Feed *feed, uint32_t end) {
    if (end > feed->done)
        assembler_add_bytes(feed->assembler, (Str){feed->bytes.data + feed->done, end - feed->done});
    feed->done = end;
}

static void add_code_until(Feed *feed, uint32_t end) {
    for (; feed->next_rule < feed->rules.count && feed->rules.items[feed->next_rule].from <= end; feed->next_rule++) {
        add_bytes_until(feed, feed->rules.items[feed->next_rule].from);
        assembler_add_rule(feed->assembler, &feed->rules.items[feed->next_rule]);
    }
    if (feed->frame_end && feed->frame_end <= end) {
        add_bytes_until(feed, feed->frame_end);
        assembler_end_frame(feed->assembler);
        feed->frame_end = 0;
    }
    add_bytes_until(feed, end);
}

void stream_function(Stream *stream, SymbolId symbol, SectionId section, uint32_t alignment, Str bytes, CodeShape shape,
                     CodeMap *map, PlacedLabel *labels, uint32_t label_count) {
    Assembler *assembler = stream->assembler;
    if (label_count)
        qsort(labels, label_count, sizeof *labels, compare_offsets);
    map->stretches = ARENA_ARRAY_UNSET(&stream->arena, SymbolId, map->count + 1);
    assembler_switch_section(assembler, section);
    if (alignment)
        assembler_align(assembler, alignment);
    assembler_define(assembler, symbol);
    assembler_set_in_function(assembler, !stream->describes_frames);
    Feed feed = {.assembler = assembler, .bytes = bytes};
    if (stream->describes_frames) {
        assembler_begin_frame(assembler, stream->personality, shape.exception_table);
        x64_unwind_rules(shape, &feed.rules);
        feed.frame_end = shape.size;
    }
    for (uint32_t i = 0, label = 0; i <= map->count; i++) {
        map->stretches[i] = object_private_symbol(stream->object, STR(""));
        assembler_define(assembler, map->stretches[i]);
        uint32_t end = i < map->count ? map->templates[i].offset : (uint32_t)bytes.length;
        for (; label < label_count && labels[label].offset <= end; label++) {
            add_code_until(&feed, labels[label].offset);
            assembler_define(assembler, labels[label].symbol);
        }
        add_code_until(&feed, end);
        if (i < map->count)
            add_template(stream, &map->templates[i], section);
        feed.done += TEMPLATE_PLACEHOLDER_SIZE;
    }
    assembler_set_in_function(assembler, false);
}

uint32_t code_map_offset(const CodeMap *map, Object *object, uint32_t offset) {
    uint32_t passed = 0; // templates
    for (uint32_t high = map->count; passed < high;) {
        uint32_t middle = (passed + high) / 2;
        if (map->templates[middle].offset < offset)
            passed = middle + 1;
        else
            high = middle;
    }
    uint32_t start = passed ? map->templates[passed - 1].offset + TEMPLATE_PLACEHOLDER_SIZE : 0;
    uint64_t stretch = object_symbol(object, map->stretches[passed])->value;
    return (uint32_t)(stretch - object_symbol(object, map->stretches[0])->value) + (offset - start);
}
