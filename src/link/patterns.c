#include "link/patterns.h"

#include <fnmatch.h>

static uint32_t *affix_slot(Arena *arena, Affixes *affixes, Str text) {
    bool is_known = false;
    VEC_EACH(length, &affixes->lengths)
        is_known |= *length == text.length;
    if (!is_known)
        VEC_PUSH(arena, &affixes->lengths, (uint32_t)text.length);
    return map_slot(arena, &affixes->last, text);
}

static uint32_t *wildcard_slot(Arena *arena, PatternGroup *group, Str text) {
    size_t head = strcspn(text.data, "*?[\\"), tail = 0;
    while (tail < text.length && !strchr("*?]\\", text.data[text.length - tail - 1]))
        tail++;
    return tail > head ? affix_slot(arena, &group->suffixes, (Str){text.data + text.length - tail, tail})
                       : affix_slot(arena, &group->prefixes, (Str){text.data, head});
}

PatternIndex patterns_index(Arena *arena, const SymbolPatterns *patterns) {
    PatternIndex index = {
        .patterns = patterns->items, .previous = ARENA_ARRAY(arena, uint32_t, patterns->count), .is_empty = true};
    for (uint32_t i = 0; i < patterns->count; i++) {
        const SymbolPattern *pattern = &patterns->items[i];
        if (pattern->is_exact && !pattern->is_demangled)
            continue;
        PatternGroup *group = pattern->is_demangled ? &index.demangled : &index.mangled;
        Str text = str_from(pattern->text);
        uint32_t *slot = pattern->is_exact ? map_slot(arena, &group->exact, text) : wildcard_slot(arena, group, text);
        index.previous[i] = *slot;
        if (!pattern->is_exact || !*slot) // the first mention of a name wins
            *slot = i + 1;
        index.needs_demangling |= pattern->is_demangled;
        index.is_empty = false;
    }
    return index;
}

// As in GNU ld: a pattern beats a lone star; then global beats local, and a later one an earlier.
static bool beats(const SymbolPattern *pattern, const SymbolPattern *rival) {
    int lead = 2 * (!strcmp(rival->text, "*") - !strcmp(pattern->text, "*")) +
               ((rival->version == VER_NDX_LOCAL) - (pattern->version == VER_NDX_LOCAL));
    return lead ? lead > 0 : pattern > rival;
}

static const SymbolPattern *try_affixes(const PatternIndex *index, const Affixes *affixes, bool at_end, Str name,
                                        const SymbolPattern *best) {
    VEC_EACH(length, &affixes->lengths) {
        if (*length > name.length)
            continue;
        Str affix = {name.data + (at_end ? name.length - *length : 0), *length};
        for (uint32_t number = map_get(&affixes->last, affix); number; number = index->previous[number - 1]) {
            const SymbolPattern *pattern = &index->patterns[number - 1];
            // The usual pattern is a prefix and a star, which needs no general matcher.
            if ((!best || beats(pattern, best)) &&
                ((!at_end && !strcmp(pattern->text + *length, "*")) || fnmatch(pattern->text, name.data, 0) == 0))
                best = pattern;
        }
    }
    return best;
}

static const SymbolPattern *try_group(const PatternIndex *index, const PatternGroup *group, Str name,
                                      const SymbolPattern *best) {
    return try_affixes(index, &group->suffixes, true, name, try_affixes(index, &group->prefixes, false, name, best));
}

const SymbolPattern *patterns_best(const PatternIndex *index, Arena scratch, Str name) {
    const SymbolPattern *best = try_group(index, &index->mangled, name, NULL);
    if (!index->needs_demangling)
        return best;
    Str readable = str_from(demangle(&scratch, name.data));
    uint32_t exact = map_get(&index->demangled.exact, readable);
    return exact ? &index->patterns[exact - 1] : try_group(index, &index->demangled, readable, best);
}
