#include "driver/response_file.h"

#include <ctype.h>
#include <errno.h>

#include "base/diag.h"
#include "base/file.h"

enum { MOST_FILES = 2000 }; // for one word, so that files that name each other come to an end

typedef struct {
    Arena *arena;
    StringList *words;
    unsigned files_read;
} Expansion;

// Copies the word at `at` to `*out`, without its quotes and backslashes. Returns where it ends.
static const char *unquote_word(const char *at, const char *end, char **out) {
    char quote = 0;
    for (; at < end && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == '\\' && at + 1 < end)
            *(*out)++ = *++at;
        else if (quote && *at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else
            *(*out)++ = *at;
    }
    *(*out)++ = '\0';
    return at;
}

static void expand(Expansion *expansion, const char *word);

static void split(Expansion *expansion, Str text) {
    const char *at = text.data, *end = at + text.length;
    for (char *out = arena_alloc(expansion->arena, text.length + 1); at < end;) {
        if (isspace((unsigned char)*at)) {
            at++;
            continue;
        }
        const char *word = out;
        at = unquote_word(at, end, &out);
        expand(expansion, word);
    }
}

static void expand(Expansion *expansion, const char *word) {
    Arena *arena = expansion->arena;
    Diags *diags = arena->pool->diags;
    File file;
    int error = word[0] == '@' ? file_read(arena, word + 1, &file) : ENOENT;
    if (error == ENOENT) {
        VEC_PUSH(arena, expansion->words, word);
        return;
    }
    if (error)
        diag_fatal(diags, NO_LOC, "cannot read the response file '%s': %s", word + 1, strerror(error));
    if (++expansion->files_read > MOST_FILES)
        diag_fatal(diags, NO_LOC, "more than %d response files: does '%s' name itself?", MOST_FILES, word + 1);
    if (memchr(file.contents.data, '\0', file.contents.length))
        diag_fatal(diags, NO_LOC, "the response file '%s' holds NUL bytes; if it is UTF-16, save it as UTF-8",
                   word + 1);

    const Str byte_order_mark = STR("\xef\xbb\xbf");
    size_t skipped = str_starts_with(file.contents, byte_order_mark) ? byte_order_mark.length : 0;
    split(expansion, (Str){file.contents.data + skipped, file.contents.length - skipped});
}

void response_file_expand(Arena *arena, StringList *words, const char *word) {
    expand(&(Expansion){.arena = arena, .words = words}, word);
}

void response_file_split(Arena *arena, StringList *words, Str text) {
    split(&(Expansion){.arena = arena, .words = words}, text);
}
