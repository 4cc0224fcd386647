// Prints diagnostics in gcc's form. As there, a column is a place on the screen: tabs stop at every eighth,
// and an ideograph takes two. Bytes that a terminal might obey are shown as <1b>, <U+202E> and the like.
#include "base/diag.h"

enum {
    TAB_STOP = 8,
    WIDEST_EXCERPT = 160, // columns of a source line
    LEAD_IN = 60,         // columns before the caret, in a line that is cut
    TRACE_ENDS = 4,       // steps shown at each end of a long macro trace
};

#define BOLD "\33[1m"
#define GREEN "\33[1;32m"
#define PLAIN "\33[m"

static const struct {
    const char *name, *colour;
} severities[] = {
    [SEVERITY_HELP] = {"help", GREEN},
    [SEVERITY_NOTE] = {"note", "\33[1;36m"},
    [SEVERITY_WARNING] = {"warning", "\33[1;35m"},
    [SEVERITY_ERROR] = {"error", "\33[1;31m"},
};

typedef struct {
    const Diags *diags;
    const char *tool;
    bool colour;
    FILE *out;
    SrcLoc last_inclusion; // whose trace was printed last
} Printer;

// One character, or one byte that is not UTF-8.
typedef struct {
    unsigned size;   // in bytes
    unsigned width;  // in the columns that are counted
    char escape[12]; // what is shown in its place, if anything
} Glyph;

typedef struct {
    uint32_t first, last;
} Range;

static const Range unsafe[] = {{0x80, 0x9f}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
static const Range combining[] = {{0x300, 0x36f},   {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x200b, 0x200d},
                                  {0x20d0, 0x20ff}, {0xfe00, 0xfe0f}, {0xfe20, 0xfe2f}, {0xfeff, 0xfeff}};
static const Range wide[] = {{0x1100, 0x115f},   {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},  {0xf900, 0xfaff},
                             {0xfe30, 0xfe6f},   {0xff00, 0xff60},   {0xffe0, 0xffe6},  {0x1f300, 0x1f64f},
                             {0x1f680, 0x1f6ff}, {0x1f900, 0x1faff}, {0x20000, 0x3fffd}};

static bool is_within(uint32_t code, const Range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

// Returns the length of the sequence of two to four bytes that starts `text`, or 0 if there is none.
static unsigned decode_multibyte(Str text, uint32_t *code) {
    static const uint32_t smallest[] = {[2] = 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text.data;
    unsigned size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > text.length)
        return 0;
    *code = bytes[0] & (0x7fU >> size);
    for (unsigned i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[size] || *code > 0x10ffff || is_surrogate ? 0 : size;
}

static Glyph glyph_at(Str text, size_t offset, size_t column) {
    uint8_t byte = (uint8_t)text.data[offset];
    Glyph glyph = {.size = 1, .width = byte == '\t' ? TAB_STOP - column % TAB_STOP : 1};
    if (byte == '\t' || (byte >= ' ' && byte <= '~'))
        return glyph;
    uint32_t code;
    unsigned size = decode_multibyte((Str){text.data + offset, text.length - offset}, &code);
    if (!size) {
        snprintf(glyph.escape, sizeof glyph.escape, "<%02x>", byte);
        return glyph;
    }
    glyph.size = size;
    if (is_within(code, unsafe, COUNT_OF(unsafe)))
        snprintf(glyph.escape, sizeof glyph.escape, "<U+%04X>", code);
    else if (is_within(code, combining, COUNT_OF(combining)))
        glyph.width = 0;
    else if (is_within(code, wide, COUNT_OF(wide)))
        glyph.width = 2;
    return glyph;
}

// Returns the columns that it took.
static size_t put_glyph(Printer *printer, const char *bytes, const Glyph *glyph) {
    if (glyph->escape[0]) {
        fputs(glyph->escape, printer->out);
        return strlen(glyph->escape);
    }
    if (*bytes == '\t')
        fprintf(printer->out, "%*s", (int)glyph->width, "");
    else
        fwrite(bytes, 1, glyph->size, printer->out);
    return glyph->width;
}

static void put_text(Printer *printer, Str text) {
    for (size_t offset = 0; offset < text.length;) {
        Glyph glyph = glyph_at(text, offset, TAB_STOP - 1);
        put_glyph(printer, text.data + offset, &glyph);
        offset += glyph.size;
    }
}

static void put_colour(Printer *printer, const char *colour) {
    if (printer->colour)
        fputs(colour, printer->out);
}

// From 0, in the part of the line that the place holds.
static size_t screen_column(const Place *place) {
    size_t end = place->column ? place->column - 1 - place->bytes_left_out : 0, offset = 0, column = 0;
    while (offset < MIN(end, place->line_text.length)) {
        Glyph glyph = glyph_at(place->line_text, offset, column);
        offset += glyph.size;
        column += glyph.width;
    }
    return column + (end > offset ? end - offset : 0);
}

static void print_excerpt(Printer *printer, const Place *place, size_t caret_column, Severity severity) {
    Str line = place->line_text;
    size_t first_column = caret_column < WIDEST_EXCERPT ? 0 : caret_column - LEAD_IN;
    int margin = fprintf(printer->out, " %4u ", place->line);
    fputs(first_column ? "| ..." : "| ", printer->out);

    size_t offset = 0, indent = first_column ? strlen("...") : 0;
    for (size_t column = 0; offset < line.length && column < first_column + WIDEST_EXCERPT;) {
        Glyph glyph = glyph_at(line, offset, column);
        size_t shown = column >= first_column ? put_glyph(printer, line.data + offset, &glyph) : 0;
        indent += column < caret_column ? shown : 0;
        offset += glyph.size;
        column += glyph.width;
    }
    fprintf(printer->out, "%s\n%*s| %*s", offset < line.length ? "..." : "", margin, "", (int)indent, "");
    put_colour(printer, severities[severity].colour);
    fputc('^', printer->out);
    put_colour(printer, PLAIN);
    fputc('\n', printer->out);
}

static void print_include_trace(Printer *printer, SrcLoc inclusion) {
    if (inclusion.offset == printer->last_inclusion.offset)
        return;
    printer->last_inclusion = inclusion;
    for (const char *lead = "In file included from"; inclusion.offset; lead = "from") {
        Place place = source_place(printer->diags->sources, inclusion);
        inclusion = place.included_from;
        fprintf(printer->out, "%21s ", lead);
        put_text(printer, str_from(place.path));
        fprintf(printer->out, ":%u%s\n", place.line, inclusion.offset ? "," : ":");
    }
}

static void print_warning_option(Printer *printer, const Diag *diag) {
    const char *name = warning_info[diag->warning].name;
    if (!name && !diag->is_promoted)
        return;
    fputs(" [", printer->out);
    put_colour(printer, severities[diag->severity].colour);
    fprintf(printer->out, "-W%s%s", !diag->is_promoted ? "" : name ? "error=" : "error", name ? name : "");
    put_colour(printer, PLAIN);
    fputc(']', printer->out);
}

// What a message quotes is bold.
static void put_message_text(Printer *printer, const char *text) {
    for (const char *open = text, *close; printer->colour && (open = strchr(open, '\'')); open++) {
        if ((open > text && open[-1] != ' ' && open[-1] != '(') || !(close = strchr(open + 1, '\'')))
            continue;
        put_text(printer, (Str){text, (size_t)(open + 1 - text)});
        put_colour(printer, BOLD);
        put_text(printer, (Str){open + 1, (size_t)(close - open - 1)});
        put_colour(printer, PLAIN);
        text = open = close;
    }
    put_text(printer, str_from(text));
}

// `diag` is NULL for a note.
static void print_message(Printer *printer, Severity severity, SrcLoc loc, const char *text, const Diag *diag) {
    bool has_place = loc.offset && printer->diags->sources;
    Place place = has_place ? source_place(printer->diags->sources, loc) : (Place){.path = printer->tool};
    size_t column = screen_column(&place);
    if (has_place)
        print_include_trace(printer, place.included_from);

    if (has_place || severity > SEVERITY_NOTE) {
        put_colour(printer, BOLD);
        put_text(printer, str_from(place.path));
        if (place.line)
            fprintf(printer->out, ":%u:%zu", place.line, place.bytes_left_out + column + 1);
        fputs(": ", printer->out);
    } else {
        fputs("  ", printer->out);
    }
    put_colour(printer, severities[severity].colour);
    fprintf(printer->out, "%s: ", severities[severity].name);
    put_colour(printer, PLAIN);
    put_message_text(printer, text);
    if (diag && diag->warning >= 0)
        print_warning_option(printer, diag);
    fputc('\n', printer->out);
    if (place.line && place.line_text.length)
        print_excerpt(printer, &place, column, severity);
}

// The message stands where the outermost macro was invoked. These notes show the bodies, innermost first.
static void print_macro_trace(Printer *printer, SrcLoc loc) {
    SourceMap *sources = printer->diags->sources;
    if (!loc.offset || !sources)
        return;
    MacroStep step;
    size_t depth = 0;
    for (SrcLoc at = loc; source_macro_step(sources, at, &step); at = step.use)
        depth++;
    for (size_t i = 0; source_macro_step(sources, loc, &step); i++, loc = step.use) {
        char text[WIDEST_EXCERPT];
        if (i < TRACE_ENDS || i + TRACE_ENDS >= depth) {
            snprintf(text, sizeof text, "in expansion of macro '%.*s'", STR_ARGS(step.macro_name));
            print_message(printer, SEVERITY_NOTE, step.spelling, text, NULL);
        } else if (i == TRACE_ENDS) {
            snprintf(text, sizeof text, "expansions left out here: %zu", depth - TRACE_ENDS - TRACE_ENDS);
            print_message(printer, SEVERITY_NOTE, NO_LOC, text, NULL);
        }
    }
}

void diags_print(const Diags *diags, const char *tool, bool colour, FILE *out) {
    if (!diags->first && !diags->out_of_memory)
        return;
    Printer printer = {.diags = diags, .tool = tool, .colour = colour, .out = out};
    uint32_t most_errors = diags->levels->stops_at_first_error ? 1 : diags->levels->most_errors, error_count = 0;
    for (const Diag *diag = diags->first; diag; diag = diag->next) {
        print_message(&printer, diag->severity, diag->loc, diag->text, diag);
        print_macro_trace(&printer, diag->loc);
        for (const Diag *note = diag->notes; note; note = note->next)
            print_message(&printer, note->severity, note->loc, note->text, NULL);
        if (diag->severity != SEVERITY_ERROR || ++error_count != most_errors || !diag->loc.offset)
            continue;
        if (diags->levels->stops_at_first_error)
            fputs("compilation terminated due to -Wfatal-errors.\n", out);
        else
            fprintf(out, "compilation terminated due to -fmax-errors=%u.\n", most_errors);
        break;
    }
    if (diags->out_of_memory)
        print_message(&printer, SEVERITY_ERROR, NO_LOC, "out of memory", NULL);
    fflush(out);
}
