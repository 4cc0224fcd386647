#include "tools/objdump/source.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/map.h"
#include "obj/dwarf_read_lookup.h"

enum { LINES_OF_CONTEXT = 5 };

typedef struct {
    VEC(Str) lines;
    uint32_t last_line, furthest_line; // that were shown
} SourceFile;

struct SourceTracker {
    const Request *request;
    Text *out;
    Arena arena;
    DwarfLookup *lookup; // NULL for plain bytes
    SourcePlace shown;
    const char *original_path, *moved_path; // the last that --prefix changed
    const ShownSection *section;            // of the last relocation
    Map file_numbers;                       // from 1
    VEC(SourceFile) files;
};

SourceTracker *source_open(Dump *dump) {
    const View *view = dump->view;
    SourceTracker *tracker = ARENA_NEW(&dump->arena, SourceTracker);
    *tracker = (SourceTracker){dump->request, dump->out, .arena = arena_new(dump->arena.pool)};
    if (!view->file.header)
        return tracker;
    tracker->lookup = dwarf_lookup_open(dump->arena.pool, dump->threads, &view->file,
                                        view->subject->archive ? NULL : view->subject->name);
    dwarf_lookup_ignore_dynamic_symbols(tracker->lookup);
    return tracker;
}

// ---- Source text

// The name comes from the input, so it could be that of a device or a pipe.
static bool read_source(Arena *arena, const char *path, SourceFile *source) {
    struct stat status;
    File file;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || file_read(arena, path, &file) != 0)
        return false;
    const char *start = file.contents.data, *end = start + file.contents.length;
    for (const char *at = start; at < end; at++) {
        if (*at != '\n' && *at != '\r')
            continue;
        VEC_PUSH(arena, &source->lines, (Str){start, (size_t)(at - start)});
        at += at + 1 < end && at[1] == (*at ^ '\n' ^ '\r');
        start = at + 1;
    }
    return true;
}

static SourceFile *find_source(SourceTracker *tracker, const char *path) {
    Arena *arena = &tracker->arena;
    uint32_t *number = map_slot(arena, &tracker->file_numbers, str_from(path));
    if (!*number) {
        SourceFile source = {0};
        const char *slash = strrchr(path, '/');
        bool is_read = read_source(arena, path, &source);
        VEC_EACH(folder, &tracker->request->source_folders)
            is_read =
                is_read || read_source(arena, arena_format(arena, "%s/%s", *folder, slash ? slash + 1 : path), &source);
        VEC_PUSH(arena, &tracker->files, source);
        *number = tracker->files.count;
    }
    return &tracker->files.items[*number - 1];
}

// The line, after those of the few before it that have not been shown.
static void put_source(SourceTracker *tracker, const SourcePlace *place) {
    SourceFile *file = find_source(tracker, place->file);
    if (place->line == file->last_line)
        return;
    uint32_t first = place->line > LINES_OF_CONTEXT ? place->line - LINES_OF_CONTEXT : 1;
    if (tracker->request->shows_file_starts && !file->last_line)
        first = 1;
    else if (file->furthest_line >= first)
        first = MIN(file->furthest_line + 1ULL, place->line);
    for (uint32_t line = first; line <= MIN(place->line, file->lines.count); line++) {
        if (tracker->request->source_comment)
            text_put(tracker->out, tracker->request->source_comment);
        text_str(tracker->out, file->lines.items[line - 1]);
        text_char(tracker->out, '\n');
    }
    file->furthest_line = MAX(file->furthest_line, place->line);
    file->last_line = place->line;
}

// ---- Files and lines

static bool is_news(const char *name, const char *shown) {
    return name && name != shown && (!shown || strcmp(name, shown) != 0);
}

static void put_function(const SourceTracker *tracker, const char *name, bool may_demangle) {
    Arena scratch = tracker->arena;
    const char *written = may_demangle ? written_name(tracker->request, &scratch, name) : name;
    text_escaped(tracker->out, str_from(written));
    text_put(tracker->out, strcmp(written, name) == 0 ? "():\n" : ":\n");
}

static void put_file_and_line(Text *out, const SourcePlace *place) {
    text_escaped(out, str_from(place->file ? place->file : "???"));
    text_char(out, ':');
    text_unsigned(out, place->line, 0);
}

static void put_line(Text *out, const SourcePlace *place, bool shows_discriminator) {
    put_file_and_line(out, place);
    if (shows_discriminator)
        text_format(out, " (discriminator %u)", place->discriminator);
    text_char(out, '\n');
}

static void put_callers(SourceTracker *tracker, SourcePlace place) {
    while (dwarf_lookup_caller(tracker->lookup, &place)) {
        text_put(tracker->out, "inlined by ");
        put_file_and_line(tracker->out, &place);
        text_format(tracker->out, " (%s)\n", place.function ? place.function : "???");
    }
}

// With --prefix.
static const char *moved_path(SourceTracker *tracker, const char *path) {
    const Request *request = tracker->request;
    if (!path || path[0] != '/' || !request->source_prefix)
        return path;
    if (path != tracker->original_path) {
        const char *rest = path;
        for (uint64_t i = 0; i < request->stripped_folders && strchr(rest + 1, '/'); i++)
            rest = strchr(rest + 1, '/');
        Str prefix = str_from(request->source_prefix);
        while (str_ends_with(prefix, STR("/")))
            prefix.length--;
        tracker->original_path = path;
        tracker->moved_path = arena_format(&tracker->arena, "%.*s%s", STR_ARGS(prefix), rest);
    }
    return tracker->moved_path;
}

void source_put_context(SourceTracker *tracker, const ShownSection *section, uint64_t offset) {
    const Request *request = tracker->request;
    SourcePlace place, *shown = &tracker->shown;
    if (!tracker->lookup || !dwarf_lookup_offset(tracker->lookup, section->index, offset, &place))
        return;
    place.file = moved_path(tracker, place.file && place.file[0] ? place.file : NULL);
    place.function = place.function && place.function[0] ? place.function : NULL;
    if (request->lines) {
        if (is_news(place.function, shown->function)) {
            put_function(tracker, place.function, true);
            shown->line = 0;
        }
        if (place.line && (place.line != shown->line || place.discriminator != shown->discriminator))
            put_line(tracker->out, &place, place.discriminator);
        if (request->inlines)
            put_callers(tracker, place);
    }
    if (request->source && place.file && place.line && (place.file != shown->file || place.line != shown->line))
        put_source(tracker, &place);
    shown->function = place.function ? place.function : shown->function;
    shown->file = place.line ? place.file : shown->file;
    shown->line = place.line ? place.line : shown->line;
    shown->discriminator = place.discriminator;
}

void source_put_position(SourceTracker *tracker, const ShownSection *section, uint64_t offset) {
    SourcePlace place, *shown = &tracker->shown;
    if (section != tracker->section)
        *shown = (SourcePlace){0};
    tracker->section = section;
    if (!dwarf_lookup_offset(tracker->lookup, section->index, offset, &place))
        return;
    if (is_news(place.function, shown->function)) {
        put_function(tracker, place.function, false);
        shown->function = place.function;
    }
    if (place.line && (place.line != shown->line || place.discriminator != shown->discriminator ||
                       (shown->file && is_news(place.file, shown->file)))) {
        put_line(tracker->out, &place, !place.discriminator); // sic: GNU has it backwards
        place.function = shown->function;
        *shown = place;
    }
}
