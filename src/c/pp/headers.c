#include "c/pp/headers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"

// A failed `open` costs about a quarter of what listing a small folder does.
enum { MISSES_BEFORE_LISTING = 4, LISTING_BYTES = 8 << 10, FILTER_BITS = 4096 };
#define ABSENT UINT32_MAX

struct Folder {
    Str path;
    FileId id;
    IncludeKind kind;
    uint32_t misses;
    uint8_t *filter; // has the bit of each name in the folder; NULL until it is listed
};

// The search path

static bool same_folder(const Folder *a, const Folder *b) {
    return a->id.device == b->id.device && a->id.inode == b->id.inode;
}

// As in gcc, a folder is searched once, and a system folder keeps its place and its nature even if -I names it too.
static bool is_redundant(const Folder *all, size_t count, size_t index) {
    const Folder *folder = &all[index];
    for (size_t i = 0; i < count; i++) {
        bool outranks = all[i].kind == folder->kind
                            ? i < index
                            : all[i].kind == INCLUDE_SYSTEM || (folder->kind == INCLUDE_QUOTE && i == index + 1);
        if (outranks && same_folder(&all[i], folder))
            return true;
    }
    return false;
}

static bool is_carried(const COptions *options, const char *path) {
    return options->carried_file && str_starts_with(str_from(path), STR(CARRIED_FOLDER "/"));
}

void headers_init(Headers *headers, Arena *arena, const COptions *options) {
    *headers = (Headers){.arena = arena, .options = options};
    VEC_PUSH(arena, &headers->list, NULL);

    Folder *existing = ARENA_ARRAY_UNSET(arena, Folder, options->include_folders.count);
    size_t count = 0;
    VEC_EACH(folder, &options->include_folders) {
        struct stat status = {0};
        if (is_carried(options, folder->path) || (stat(folder->path, &status) == 0 && S_ISDIR(status.st_mode)))
            existing[count++] =
                (Folder){.path = str_from(folder->path), .id = {status.st_dev, status.st_ino}, .kind = folder->kind};
    }
    for (size_t i = 0; i < count; i++) {
        if (is_redundant(existing, count, i))
            continue;
        VEC_PUSH(arena, &headers->folders, existing[i]);
        headers->first_angled += existing[i].kind == INCLUDE_QUOTE;
    }
}

// Blind to case and to all but ASCII, since the file system may be.
static size_t filter_bit(Str name) {
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length && name.data[i] != '/'; i++) {
        if (name.data[i] & 0x80)
            return 0;
        hash = hash * 31 + (uint8_t)(name.data[i] | 0x20);
    }
    return hash_mix(hash, 0) % FILTER_BITS;
}

// A large folder is left alone: reading it would cost more than it saves.
static void list_folder(Headers *headers, Folder *folder) {
    uint8_t *filter = ARENA_ARRAY(headers->arena, uint8_t, FILTER_BITS / 8);
    int descriptor = open(folder->path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    alignas(struct dirent64) char entries[LISTING_BYTES + sizeof(struct dirent64)];
    ssize_t size = 0, got = -1;
    while (size < LISTING_BYTES && (got = getdents64(descriptor, entries + size, sizeof entries - (size_t)size)) > 0)
        size += got;
    close(descriptor);
    if (got != 0)
        return;
    filter[0] = 1;
    for (const char *at = entries; at < entries + size; at += ((const struct dirent64 *)at)->d_reclen) {
        size_t bit = filter_bit(str_from(at + offsetof(struct dirent64, d_name)));
        filter[bit / 8] |= 1 << bit % 8;
    }
    folder->filter = filter;
}

// Translation phase 1

static void refuse_wide_encodings(Headers *headers, const char *path, Str text, SrcLoc loc) {
    const char *encoding = NULL, *bytes = text.data;
    if (str_starts_with(text, STR("\xff\xfe\0\0")) || str_starts_with(text, STR("\0\0\xfe\xff")))
        encoding = "UTF-32";
    else if (str_starts_with(text, STR("\xff\xfe")) || str_starts_with(text, STR("\xfe\xff")))
        encoding = "UTF-16";
    else if (text.length >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1])
        encoding = bytes[0] ? "UTF-16LE" : "UTF-16BE";
    if (!encoding)
        return;
    Diags *diags = headers->arena->pool->diags;
    diag_help(diag_error(diags, loc, "'%s' is encoded in %s, but source must be UTF-8", path, encoding),
              "save it as UTF-8, or convert it with 'iconv -f %s -t UTF-8'", encoding);
    diag_abandon(diags);
}

// The character that the trigraph at `at` stands for, or 0.
static char trigraph_at(const char *at) {
    static const char meanings[128] = {['='] = '#', ['('] = '[', ['/'] = '\\', [')'] = ']', ['\''] = '^',
                                       ['<'] = '{', ['!'] = '|', ['>'] = '}',  ['-'] = '~'};
    return at[0] == '?' && at[1] == '?' && !(at[2] & 0x80) ? meanings[(uint8_t)at[2]] : '\0';
}

static bool has_trigraph(Str text) {
    const char *end = text.data + text.length;
    for (const char *at = text.data; (at = memchr(at, '?', (size_t)(end - at))); at++)
        if (trigraph_at(at))
            return true;
    return false;
}

static bool ends_lines_in_carriage_returns(Str text) {
    const char *newline = memchr(text.data, '\n', text.length);
    const char *found = memchr(text.data, '\r', newline ? (size_t)(newline - text.data) : text.length);
    return found && found[1] != '\n';
}

// Both are so rare that the lexer does not know them: the file is rewritten instead.
static Str replace_rarities(Headers *headers, Str text) {
    bool trigraphs = headers->options->dialect.trigraphs && !headers->options->preprocessed;
    if (!ends_lines_in_carriage_returns(text) && !(trigraphs && has_trigraph(text)))
        return text;
    char *copy = pool_alloc(headers->arena->pool, text.length + FILE_PADDING), *out = copy;
    for (const char *at = text.data; at < text.data + text.length; at++) {
        if (trigraphs && trigraph_at(at)) {
            *out++ = trigraph_at(at);
            at += 2;
        } else {
            *out++ = *at == '\r' && at[1] != '\n' ? '\n' : *at;
        }
    }
    return (Str){copy, (size_t)(out - copy)};
}

static uint32_t add_header(Headers *headers, const char *path, File file, SrcLoc loc) {
    Str text = file.contents, mark = STR("\xef\xbb\xbf");
    refuse_wide_encodings(headers, path, text, loc);
    if (str_starts_with(text, mark))
        text = (Str){text.data + mark.length, text.length - mark.length};
    Header *header = ARENA_NEW(headers->arena, Header);
    *header =
        (Header){.path = path, .text = replace_rarities(headers, text), .stamp = {file.modified, file.contents.length}};
    VEC_PUSH(headers->arena, &headers->list, header);
    return headers->list.count - 1;
}

// Finding

static int read_header(Headers *headers, const char *path, File *file) {
    if (!is_carried(headers->options, path))
        return file_read(headers->arena, path, file);
    *file = (File){.contents = headers->options->carried_file(path)};
    return file->contents.data ? 0 : ENOENT;
}

Header *headers_read_main(Headers *headers, const char *path) {
    Str source = headers->options->source;
    if (source.data) {
        source.data =
            memcpy(pool_alloc(headers->arena->pool, source.length + FILE_PADDING), source.data, source.length);
        uint32_t index = add_header(headers, path, (File){.contents = source}, NO_LOC);
        return headers->list.items[index];
    }
    bool is_standard_input = strcmp(path, "-") == 0;
    File file;
    int error = is_standard_input ? file_read_descriptor(headers->arena, STDIN_FILENO, &file)
                                  : file_read(headers->arena, path, &file);
    if (error)
        diag_fatal(headers->arena->pool->diags, NO_LOC, "%s: %s", path, strerror(error));
    uint32_t index = add_header(headers, is_standard_input ? "<stdin>" : path, file, NO_LOC);
    if (!is_standard_input)
        *map_slot(headers->arena, &headers->by_path, str_from(path)) = index;
    return headers->list.items[index];
}

static uint32_t *path_slot(Headers *headers, Str folder, Str name, const char **kept_path) {
    Bytes *path = &headers->path;
    path->count = 0;
    bytes_append(headers->arena, path, folder.data, folder.length);
    bytes_append(headers->arena, path, "/", folder.length && folder.data[folder.length - 1] != '/');
    bytes_append(headers->arena, path, name.data, name.length);
    *kept_path = map_get(&headers->by_path, bytes_text(path)) ? NULL : arena_string(headers->arena, bytes_text(path));
    return map_slot(headers->arena, &headers->by_path, (Str){*kept_path ? *kept_path : path->items, path->count});
}

static Header *try_path(Headers *headers, Str folder, HeaderQuery query) {
    const char *path;
    uint32_t *slot = path_slot(headers, folder, query.name, &path);
    if (!*slot) {
        File file;
        int error = read_header(headers, path, &file);
        if (error && error != ENOENT && error != ENOTDIR && error != EISDIR)
            diag_fatal(headers->arena->pool->diags, query.loc, "%s: %s", path, strerror(error));
        *slot = error ? ABSENT : add_header(headers, path, file, query.loc);
    }
    return *slot == ABSENT ? NULL : headers->list.items[*slot];
}

FoundHeader headers_find(Headers *headers, HeaderQuery query) {
    if (str_starts_with(query.name, STR("/")))
        return (FoundHeader){.header = try_path(headers, STR(""), query), .next_folder = NO_FOLDER};
    if (query.beside) {
        const char *slash = strrchr(query.beside, '/');
        Header *header = try_path(headers, (Str){query.beside, slash ? (size_t)(slash + 1 - query.beside) : 0}, query);
        if (header)
            return (FoundHeader){.header = header};
    }
    size_t bit = filter_bit(query.name);
    for (uint32_t i = query.first_folder; i < headers->folders.count; i++) {
        Folder *folder = &headers->folders.items[i];
        if (folder->filter && !(folder->filter[bit / 8] >> bit % 8 & 1))
            continue;
        Header *header = try_path(headers, folder->path, query);
        if (header)
            return (FoundHeader){header, i + 1, folder->kind == INCLUDE_SYSTEM};
        if (++folder->misses == MISSES_BEFORE_LISTING && !is_carried(headers->options, folder->path.data))
            list_folder(headers, folder);
    }
    return (FoundHeader){0};
}

void headers_add_dependency(Headers *headers, Header *header, bool is_system) {
    if (!header->is_dependency)
        VEC_PUSH(headers->arena, &headers->dependencies, (Dependency){header->path, is_system});
    header->is_dependency = true;
}

void headers_add_path(Headers *headers, Str name, bool is_system) {
    VEC_EACH(dependency, &headers->dependencies)
        if (str_equal(str_from(dependency->path), name))
            return;
    VEC_PUSH(headers->arena, &headers->dependencies, (Dependency){arena_string(headers->arena, name), is_system});
}

// #pragma once. As in gcc, two paths name one file if time and contents agree, so an installed copy counts too.

static Str stamp_key(const Header *header) {
    return (Str){(const char *)&header->stamp, sizeof header->stamp};
}

void headers_mark_once(Headers *headers, Header *header) {
    if (header->is_once)
        return;
    header->is_once = true;
    uint32_t *slot = map_slot(headers->arena, &headers->once_by_stamp, stamp_key(header));
    header->next_once = headers->list.items[*slot];
    *slot = headers->list.count;
    VEC_PUSH(headers->arena, &headers->list, header);
}

bool headers_is_once(Headers *headers, Header *header) {
    const Header *other = headers->list.items[map_get(&headers->once_by_stamp, stamp_key(header))];
    for (; other && !header->is_once; other = other->next_once)
        header->is_once = str_equal(header->text, other->text);
    return header->is_once;
}
