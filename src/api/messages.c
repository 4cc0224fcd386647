#include "api/messages.h"

#include <stdlib.h>

#define TOOL_NAME "lathe"
#define OUT_OF_MEMORY "out of memory"

static const char last_words[] = TOOL_NAME ": error: " OUT_OF_MEMORY "\n";

// There is always room for `last_words` after the text.
static ssize_t append_text(void *context, const char *bytes, size_t size) {
    Messages *messages = context;
    char *text = realloc(messages->text, messages->length + size + sizeof last_words);
    if (!text)
        return 0;
    *(char *)mempcpy(text + messages->length, bytes, size) = '\0';
    messages->text = text;
    messages->length += size;
    return (ssize_t)size;
}

static bool add_text(Messages *messages, const Diags *diags, bool colour) {
    FILE *stream = fopencookie(messages, "w", (cookie_io_functions_t){.write = append_text});
    if (!stream)
        return false;
    Diags recorded = *diags;
    recorded.out_of_memory = false;
    diags_print(&recorded, TOOL_NAME, colour, stream);
    bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole;
}

static bool make_room(Messages *messages) {
    if (messages->count < messages->capacity)
        return true;
    size_t capacity = 2 * messages->capacity + 4;
    LatheDiagnostic *items = reallocarray(messages->items, capacity, sizeof *items);
    if (items) {
        messages->items = items;
        messages->capacity = capacity;
    }
    return items;
}

static bool add_items(Messages *messages, SourceMap *sources, const Diag *diag) {
    static const LatheSeverity severities[] = {[SEVERITY_HELP] = LATHE_HELP,
                                               [SEVERITY_NOTE] = LATHE_NOTE,
                                               [SEVERITY_WARNING] = LATHE_WARNING,
                                               [SEVERITY_ERROR] = LATHE_ERROR};
    for (; diag; diag = diag->next) {
        Place place = diag->loc.offset && sources ? source_place(sources, diag->loc) : (Place){0};
        char *message;
        if (!make_room(messages) || asprintf(&message, "%s%c%s", diag->text, '\0', place.path ? place.path : "") < 0)
            return false;
        messages->items[messages->count++] = (LatheDiagnostic){.severity = severities[diag->severity],
                                                               .file = place.path ? strchr(message, '\0') + 1 : NULL,
                                                               .line = place.line,
                                                               .column = place.line ? place.column : 0,
                                                               .message = message};
        if (!add_items(messages, sources, diag->notes))
            return false;
    }
    return true;
}

void messages_note_shortage(Messages *messages) {
    messages->out_of_memory = true;
    if (messages->text)
        memcpy(messages->text + messages->length, last_words, sizeof last_words);
}

void messages_add(Messages *messages, const Diags *diags, bool colour) {
    bool is_whole =
        !diags->first || (add_text(messages, diags, colour) && add_items(messages, diags->sources, diags->first));
    if (!is_whole || diags->out_of_memory || messages->out_of_memory)
        messages_note_shortage(messages);
}

void messages_clear(Messages *messages) {
    for (size_t i = 0; i < messages->count; i++)
        free((char *)messages->items[i].message);
    free(messages->items);
    free(messages->text);
    *messages = (Messages){0};
}

const char *messages_text(const Messages *messages) {
    return messages->text ? messages->text : messages->out_of_memory ? last_words : "";
}

const LatheDiagnostic *messages_item(const Messages *messages, size_t index) {
    static const LatheDiagnostic shortage = {.severity = LATHE_ERROR, .message = OUT_OF_MEMORY};
    if (index < messages->count)
        return &messages->items[index];
    return index == messages->count && messages->out_of_memory ? &shortage : NULL;
}
