// usage: generate TABLE FOLDER
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "intrinsic.h"

enum { LONGEST_LINE = 1024, MOST_HEADERS = 16, TEXT_SPACE = 1 << 24 };

typedef struct {
    char features[LONGEST_LINE]; // with a space on each side of each
    FILE *file;
} Header;

static struct {
    const char *path, *folder;
    int line;
    char needs[LONGEST_LINE];
    Header headers[MOST_HEADERS]; // the first takes what no other does
    int header_count;
    size_t used;
    char texts[TEXT_SPACE];
} table;

void fail(const char *problem, const char *subject) {
    fprintf(stderr, "%s:%d: error: %s: %s\n", table.path, table.line, problem, subject);
    exit(1);
}

// ---- Texts

const char *text(const char *format, ...) {
    char *start = table.texts + table.used;
    va_list arguments;
    va_start(arguments, format);
    table.used += (size_t)vsnprintf(start, TEXT_SPACE - table.used, format, arguments) + 1;
    va_end(arguments);
    if (table.used >= TEXT_SPACE)
        fail("this row makes too much text", format);
    return start;
}

const char *replaced(const char *whole, const char *old, const char *new) {
    const char *found = strstr(whole, old);
    return found ? text("%.*s%s%s", (int)(found - whole), whole, new, replaced(found + strlen(old), old, new)) : whole;
}

Words split(const char *whole, const char *separator) {
    Words words = {0};
    for (const char *found = *whole ? whole : NULL; found; whole = found ? found + strlen(separator) : whole) {
        if (words.count == MOST_WORDS)
            fail("too many items", whole);
        found = strstr(whole, separator);
        words.items[words.count++] = found ? text("%.*s", (int)(found - whole), whole) : whole;
    }
    return words;
}

// Takes what comes before `end`, and the spaces after it.
static const char *take_until(const char **rest, char end) {
    const char *start = *rest, *found = strchrnul(start, end);
    *rest = found + (*found != 0);
    *rest += strspn(*rest, " ");
    return text("%.*s", (int)(found - start), start);
}

const char *option(const Row *row, const char *name) {
    for (int i = 0; i < row->options.count; i++) {
        const char *value = row->options.items[i];
        if (equal(take_until(&value, '='), name))
            return value;
    }
    return NULL;
}

// ---- Headers

static void open_header(const char *line) {
    const char *path = text("%s/%s.h", table.folder, take_until(&line, ' '));
    if (table.header_count == MOST_HEADERS)
        fail("too many headers", path);
    Header *header = &table.headers[table.header_count++];
    snprintf(header->features, sizeof header->features, " %s ", line);
    if (!(header->file = fopen(path, "w")))
        fail("cannot write", path);
    fputs("/* Generated from Lathe's table of intrinsics. Include the header of this name in the folder above. */\n",
          header->file);
}

void declare(const Intrinsic *intrinsic, const char *recipe) {
    const Header *header = &table.headers[table.header_count - 1];
    while (header > table.headers && !strstr(header->features, text(" %s ", intrinsic->features)))
        header--;
    fprintf(header->file, "%s %s(%s", intrinsic->result.spelling, intrinsic->name, intrinsic->count ? "" : "void");
    for (int i = 0; i < intrinsic->count; i++)
        fprintf(header->file, "%s%s", i ? ", " : "", intrinsic->parameters[i].spelling);
    fprintf(header->file, ") __attribute__((__intrinsic__(\"%s\")));\n", recipe);
}

// ---- Rows

static void read_row(const char *line) {
    Row row = {.needs = {"-", "-", "-"}};
    Words needs = split(take_until(&line, ':'), " ");
    for (int i = 0; i < needs.count && i < WIDTH_COUNT; i++)
        row.needs[i] = needs.items[i];
    row.name = take_until(&line, ' ');
    row.result = take_until(&line, '(');
    row.parameters = split(take_until(&line, ')'), ",");
    if (*line == '[') {
        line++;
        row.options = split(take_until(&line, ']'), " ");
    }
    row.template = option(&row, "op") ? replaced(line, "~", option(&row, "op")) : line;
    declare_variants(&row);
}

// Replaces each list in `brackets` with its item at `index`. Gives the length that they all have, or 1 for none.
static int pick_items(const char **line, const char *brackets, int index) {
    int count = 0;
    const char *done = "", *rest = *line;
    while (strchr(rest, brackets[0])) {
        const char *open = strchr(rest, brackets[0]), *close = strchr(open, brackets[1]);
        if (!close)
            fail("this list has no end", open);
        Words items = split(text("%.*s", (int)(close - open - 1), open + 1), "|");
        if (items.count > 1 && count && items.count != count)
            fail("this list's length differs from the others'", open);
        count = items.count > 1 ? items.count : count;
        done = items.count > 1 ? text("%s%.*s%s", done, (int)(open - rest), rest, items.items[index])
                               : text("%s%.*s", done, (int)(close + 1 - rest), rest);
        rest = close + 1;
    }
    *line = text("%s%s", done, rest);
    return count ? count : 1;
}

// `brackets` has a pair for each kind of list that is left.
static void spell_out(const char *line, const char *brackets) {
    if (!*brackets) {
        read_row(line);
        return;
    }
    for (int i = 0, count = 1; i < count; i++) {
        const char *picked = line;
        count = pick_items(&picked, brackets, i);
        spell_out(picked, brackets + 2);
    }
}

static void read_entry(const char *line) {
    const char *rest = line, *word = take_until(&rest, ' ');
    if (equal(word, "header"))
        open_header(rest);
    else if (equal(word, "needs"))
        snprintf(table.needs, sizeof table.needs, "%s", rest);
    else if (*word && !starts_with(word, "//"))
        spell_out(text("%s:%s", table.needs, line), "{}<>");
}

// An indented line goes on with the one before.
static const char *next_entry(FILE *file) {
    const char *entry = NULL;
    char line[LONGEST_LINE];
    while ((!entry || ungetc(getc(file), file) == ' ') && fgets(line, sizeof line, file)) {
        table.line++;
        line[strcspn(line, "\r\n")] = 0;
        entry = entry ? text("%s %s", entry, line + strspn(line, " ")) : text("%s", line);
    }
    return entry;
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: generate TABLE FOLDER\n", stderr);
        return 2;
    }
    table.path = words[1];
    table.folder = words[2];
    FILE *file = fopen(table.path, "r");
    if (!file)
        fail("cannot read", table.path);
    for (const char *entry; (entry = next_entry(file)); table.used = 0)
        read_entry(entry);
    fclose(file);
    for (int i = 0; i < table.header_count; i++)
        if (ferror(table.headers[i].file) || fclose(table.headers[i].file))
            fail("cannot write in", table.folder);
    return 0;
}
