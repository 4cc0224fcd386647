// Files take locations from 1 upward, a byte each. Expansions take them from FIRST_EXPANSION upward, one for each
// byte of the macro's definition, so that a token's place in an expansion is its place in the definition plus a shift.
#include "base/source.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/diag.h"
#include "base/vec.h"

#define FIRST_EXPANSION 0x80000000U
enum { LINE_BLOCK = 512, EXPANSIONS_PER_PAGE = 4096 };
// How much of its line a place holds on each side, so that many diagnostics in one huge line take linear time.
enum { LINE_REACH = 1024 };

typedef struct {
    uint32_t offset; // in the file
    Presumed presumed;
} LineMark;

typedef struct {
    uint32_t start;
    SrcLoc included_from;
    Str text;
    Presumed first;
    VEC(LineMark) marks;
    // How many lines end before each block of LINE_BLOCK bytes; counted on demand, as far as `counted_blocks`.
    uint32_t *lines_before;
    uint32_t counted_blocks;
} Inclusion;

typedef struct {
    uint32_t start;
    SrcLoc definition, use;
} Expansion;

struct SourceMap {
    Arena arena;
    pthread_mutex_t lock; // guards the inclusions; never held while allocating, which may not return
    VEC(Inclusion) inclusions;
    uint32_t next_in_file, next_in_expansion;
    _Atomic uint32_t presumptions;

    // Expansions are too many to lock for. They never move, and the count is published after them.
    VEC(Expansion *) pages;
    _Atomic(Expansion **) shared_pages;
    _Atomic uint32_t expansion_count;
};

SourceMap *source_map_new(Pool *pool) {
    SourceMap *map = pool_alloc(pool, sizeof *map);
    map->arena = arena_new(pool);
    pthread_mutex_init(&map->lock, NULL);
    map->next_in_file = 1;
    map->next_in_expansion = FIRST_EXPANSION;
    return map;
}

SrcLoc source_add_file(SourceMap *map, Str text, Presumed start, SrcLoc included_from) {
    if (text.length >= FIRST_EXPANSION - map->next_in_file)
        diag_fatal(map->arena.pool->diags, included_from,
                   "with '%s', the translation unit has more than 2 GB of source", start.path);
    Inclusion inclusion = {.start = map->next_in_file, .included_from = included_from, .text = text, .first = start};
    inclusion.lines_before = ARENA_ARRAY_UNSET(&map->arena, uint32_t, text.length / LINE_BLOCK + 1);
    inclusion.lines_before[0] = 0;
    map->next_in_file += (uint32_t)text.length + 1;

    __typeof__(map->inclusions) grown = map->inclusions;
    if (grown.count == grown.capacity) {
        grown.items = vec_grow(&map->arena, NULL, 0, &grown.capacity, (size_t)grown.count + 1, sizeof inclusion);
    }
    pthread_mutex_lock(&map->lock);
    if (grown.count && grown.items != map->inclusions.items)
        memcpy(grown.items, map->inclusions.items, grown.count * sizeof inclusion);
    grown.items[grown.count++] = inclusion;
    map->inclusions = grown;
    pthread_mutex_unlock(&map->lock);
    return (SrcLoc){inclusion.start};
}

static Inclusion *inclusion_at(SourceMap *map, SrcLoc loc) {
    uint32_t low = 0, high = map->inclusions.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(map->inclusions.items[middle].start <= loc.offset ? &low : &high) = middle;
    }
    return &map->inclusions.items[low];
}

void source_presume(SourceMap *map, SrcLoc loc, Presumed presumed) {
    Inclusion *inclusion = inclusion_at(map, loc);
    __typeof__(inclusion->marks) marks = inclusion->marks;
    VEC_PUSH(&map->arena, &marks, (LineMark){loc.offset - inclusion->start, presumed});
    pthread_mutex_lock(&map->lock);
    inclusion->marks = marks;
    map->presumptions++;
    pthread_mutex_unlock(&map->lock);
}

static NOINLINE void add_expansion_page(SourceMap *map) {
    VEC_PUSH(&map->arena, &map->pages, pool_alloc(map->arena.pool, EXPANSIONS_PER_PAGE * sizeof(Expansion)));
    atomic_store_explicit(&map->shared_pages, map->pages.items, memory_order_release);
}

uint32_t source_add_expansion(SourceMap *map, SrcLoc definition, uint32_t size, SrcLoc use) {
    uint32_t start = map->next_in_expansion;
    if (UNLIKELY(size > UINT32_MAX - start))
        return 0;
    map->next_in_expansion = start + size;
    uint32_t count = atomic_load_explicit(&map->expansion_count, memory_order_relaxed);
    if (UNLIKELY(count % EXPANSIONS_PER_PAGE == 0))
        add_expansion_page(map);
    VEC_LAST(&map->pages)[count % EXPANSIONS_PER_PAGE] = (Expansion){start, definition, use};
    atomic_store_explicit(&map->expansion_count, count + 1, memory_order_release);
    return start - definition.offset;
}

static const Expansion *expansion_in(Expansion **pages, uint32_t index) {
    return &pages[index / EXPANSIONS_PER_PAGE][index % EXPANSIONS_PER_PAGE];
}

// Searches outward from the index in `near`, in steps that double, and leaves there the index that it finds.
static Expansion expansion_near(SourceMap *map, SrcLoc loc, uint32_t *near) {
    uint32_t low = 0, high = atomic_load_explicit(&map->expansion_count, memory_order_acquire);
    Expansion **pages = atomic_load_explicit(&map->shared_pages, memory_order_acquire);
    uint32_t first = MIN(*near, high - 1);
    bool is_later = expansion_in(pages, first)->start <= loc.offset;
    *(is_later ? &low : &high) = first;
    for (uint32_t step = 1; high - low > 1; step = MIN(2 * step, high)) {
        uint32_t distance = MIN(step, (high - low) / 2), middle = is_later ? low + distance : high - distance;
        *(expansion_in(pages, middle)->start <= loc.offset ? &low : &high) = middle;
    }
    *near = low;
    return *expansion_in(pages, low);
}

// What is asked for is mostly recent.
static Expansion expansion_at(SourceMap *map, SrcLoc loc) {
    return expansion_near(map, loc, &(uint32_t){UINT32_MAX});
}

static SrcLoc spelling_in(Expansion expansion, SrcLoc loc) {
    return (SrcLoc){expansion.definition.offset + (loc.offset - expansion.start)};
}

SrcLoc source_outermost(SourceMap *map, SrcLoc loc) {
    while (loc.offset >= FIRST_EXPANSION)
        loc = expansion_at(map, loc).use;
    return loc;
}

static Str macro_name_at(SourceMap *map, SrcLoc loc) {
    pthread_mutex_lock(&map->lock);
    const Inclusion *inclusion = inclusion_at(map, loc);
    const char *name = inclusion->text.data + (loc.offset - inclusion->start);
    const char *end = inclusion->text.data + inclusion->text.length, *at = name;
    pthread_mutex_unlock(&map->lock);
    while (at < end && !strchr(" \t\r\n\v\f!\"#%&'()*+,-./:;<=>?[]^{|}~", *at))
        at++;
    return (Str){name, (size_t)(at - name)};
}

bool source_macro_step(SourceMap *map, SrcLoc loc, MacroStep *step) {
    if (loc.offset < FIRST_EXPANSION)
        return false;
    Expansion expansion = expansion_at(map, loc);
    *step = (MacroStep){macro_name_at(map, expansion.definition), spelling_in(expansion, loc), expansion.use};
    return true;
}

// The length is fixed, and a byte can count it, so the compiler turns this into vector code.
static ALWAYS_INLINE uint8_t count_few_newlines(const char *text, int length) {
    uint8_t count = 0;
#pragma GCC unroll 8
    for (int i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

static uint32_t count_newlines(const char *text, size_t length) {
    enum { LONG_STRIDE = 128, SHORT_STRIDE = 16 };
    uint32_t count = 0;
    size_t i = 0;
    for (; i + LONG_STRIDE <= length; i += LONG_STRIDE)
        count += count_few_newlines(text + i, LONG_STRIDE);
    for (; i + SHORT_STRIDE <= length; i += SHORT_STRIDE)
        count += count_few_newlines(text + i, SHORT_STRIDE);
    for (; i < length; i++)
        count += text[i] == '\n';
    return count;
}

static uint32_t lines_before(Inclusion *inclusion, uint32_t offset) {
    const char *text = inclusion->text.data;
    size_t block = offset / LINE_BLOCK;
    for (size_t i = inclusion->counted_blocks; i < block; i = ++inclusion->counted_blocks)
        inclusion->lines_before[i + 1] = inclusion->lines_before[i] + count_newlines(text + i * LINE_BLOCK, LINE_BLOCK);
    return inclusion->lines_before[block] + count_newlines(text + block * LINE_BLOCK, offset % LINE_BLOCK);
}

static uint32_t count_marks_up_to(const Inclusion *inclusion, uint32_t offset) {
    uint32_t low = 0, high = inclusion->marks.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (inclusion->marks.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static LineMark mark_before(const Inclusion *inclusion, uint32_t offset) {
    uint32_t count = count_marks_up_to(inclusion, offset);
    return count ? inclusion->marks.items[count - 1] : (LineMark){0, inclusion->first};
}

static Presumed presumed_at(Inclusion *inclusion, uint32_t offset) {
    LineMark mark = mark_before(inclusion, offset);
    if (inclusion->first.line)
        mark.presumed.line += lines_before(inclusion, offset) - lines_before(inclusion, mark.offset);
    return mark.presumed;
}

Presumed source_presumed(SourceMap *map, SrcLoc loc) {
    loc = source_outermost(map, loc);
    pthread_mutex_lock(&map->lock);
    Inclusion *inclusion = inclusion_at(map, loc);
    Presumed presumed = presumed_at(inclusion, loc.offset - inclusion->start);
    pthread_mutex_unlock(&map->lock);
    return presumed;
}

static NOINLINE void jump_to(SourceCursor *cursor, SrcLoc loc) {
    SourceMap *map = cursor->map;
    pthread_mutex_lock(&map->lock);
    Inclusion *inclusion = inclusion_at(map, loc);
    uint32_t offset = loc.offset - inclusion->start, marks = count_marks_up_to(inclusion, offset);
    Presumed presumed = presumed_at(inclusion, offset);
    cursor->presumptions = map->presumptions;
    cursor->file_start = inclusion->start;
    cursor->start = inclusion->start + (marks ? inclusion->marks.items[marks - 1].offset : 0);
    cursor->end = inclusion->start + (marks < inclusion->marks.count ? inclusion->marks.items[marks].offset
                                                                     : (uint32_t)inclusion->text.length);
    if (!inclusion->first.line) // it has no lines to count
        cursor->end = cursor->start;
    cursor->line = presumed.line;
    cursor->file_text = inclusion->text.data;
    cursor->path = presumed.path;
    pthread_mutex_unlock(&map->lock);
}

SourcePoint source_seek(SourceCursor *cursor, SrcLoc loc) {
    enum { NEAR = 2 * LINE_BLOCK, LAST_COLUMN = 4096 };
    while (loc.offset >= FIRST_EXPANSION)
        loc = expansion_near(cursor->map, loc, &cursor->expansion).use;
    uint32_t from = MIN(cursor->at, loc.offset), distance = MAX(cursor->at, loc.offset) - from;
    if (distance <= NEAR && loc.offset >= cursor->start && loc.offset < cursor->end &&
        cursor->presumptions == atomic_load_explicit(&cursor->map->presumptions, memory_order_relaxed)) {
        uint32_t lines = count_newlines(cursor->file_text + (from - cursor->file_start), distance);
        cursor->line += from == cursor->at ? lines : -lines;
    } else {
        jump_to(cursor, loc);
    }
    cursor->at = loc.offset;

    uint32_t offset = loc.offset - cursor->file_start, reach = MIN(offset, LAST_COLUMN);
    const char *at = cursor->file_text + offset, *newline = memrchr(at - reach, '\n', reach);
    return (SourcePoint){cursor->path, cursor->line,
                         newline               ? (uint32_t)(at - newline)
                         : reach < LAST_COLUMN ? offset + 1
                                               : 0};
}

// The lines before `offset` have been counted, and the counts find the block where a long line starts.
static uint32_t line_start(const Inclusion *inclusion, uint32_t offset) {
    const char *text = inclusion->text.data;
    uint32_t low = 0, block = offset / LINE_BLOCK;
    const char *newline = memrchr(text + block * LINE_BLOCK, '\n', offset % LINE_BLOCK);
    if (!newline && inclusion->lines_before[block]) {
        for (uint32_t high = block; high - low > 1;) {
            uint32_t middle = low + (high - low) / 2;
            *(inclusion->lines_before[middle] < inclusion->lines_before[block] ? &low : &high) = middle;
        }
        newline = memrchr(text + low * LINE_BLOCK, '\n', LINE_BLOCK);
    }
    return newline ? (uint32_t)(newline + 1 - text) : 0;
}

Place source_place(SourceMap *map, SrcLoc loc) {
    loc = source_outermost(map, loc);
    Presumed presumed = source_presumed(map, loc);
    pthread_mutex_lock(&map->lock);
    Inclusion *inclusion = inclusion_at(map, loc);
    Str text = inclusion->text;
    SrcLoc included_from = inclusion->included_from;
    uint32_t offset = loc.offset - inclusion->start;
    lines_before(inclusion, offset);
    uint32_t column = offset - line_start(inclusion, offset);
    pthread_mutex_unlock(&map->lock);

    size_t rest = MIN(text.length - offset, LINE_REACH);
    const char *at = text.data + offset, *start = at - MIN(column, LINE_REACH), *end = memchr(at, '\n', rest);
    end = end ? end : at + rest;
    end -= end > start && end[-1] == '\r';
    return (Place){
        .path = presumed.path,
        .line = presumed.line,
        .column = column + 1,
        .line_text = {start, (size_t)(end - start)},
        .bytes_left_out = column - MIN(column, LINE_REACH),
        .included_from = included_from,
        .in_system_header = presumed.in_system_header,
    };
}

bool source_is_before(SourceMap *map, SrcLoc a, SrcLoc b) {
    pthread_mutex_lock(&map->lock);
    bool b_was_included = false;
    // Of two files, the one that was entered later gives way to its #include, until both places are in one file.
    for (const Inclusion *of_a, *of_b; (of_a = inclusion_at(map, a)) != (of_b = inclusion_at(map, b));) {
        const Inclusion *later = MAX(of_a, of_b);
        if (!later->included_from.offset)
            break;
        b_was_included = later == of_b;
        *(b_was_included ? &b : &a) = source_outermost(map, later->included_from);
    }
    pthread_mutex_unlock(&map->lock);
    return a.offset == b.offset ? b_was_included : a.offset < b.offset;
}

Str source_text_before(SourceMap *map, SrcLoc loc) {
    pthread_mutex_lock(&map->lock);
    const Inclusion *inclusion = inclusion_at(map, loc);
    Str text = {inclusion->text.data, loc.offset - inclusion->start};
    pthread_mutex_unlock(&map->lock);
    return text;
}

bool source_in_system_header(SourceMap *map, SrcLoc loc) {
    for (;;) {
        Expansion expansion = loc.offset >= FIRST_EXPANSION ? expansion_at(map, loc) : (Expansion){0};
        SrcLoc spelling = spelling_in(expansion, loc);
        pthread_mutex_lock(&map->lock);
        const Inclusion *inclusion = inclusion_at(map, spelling);
        Presumed presumed = mark_before(inclusion, spelling.offset - inclusion->start).presumed;
        pthread_mutex_unlock(&map->lock);
        // A predefined macro belongs to the code that uses it.
        if (presumed.line || !expansion.start)
            return presumed.in_system_header;
        loc = expansion.use;
    }
}
