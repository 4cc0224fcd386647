// c++filt: demangles its arguments, or the symbols in its input.
#include <unistd.h>

#include "base/demangle.h"
#include "tools/tools.h"

enum { BLOCK = 1 << 20, PIECE = 32 << 10 };

typedef struct {
    Demangling how;
    bool strips_underscore;
    Str block; // of the input
} Filter;

static bool is_in_symbol(char byte) {
    return (uint8_t)((byte | 0x20) - 'a') < 26 || (uint8_t)(byte - '0') < 10 || byte == '_' || byte == '$' ||
           byte == '.';
}

// Assemblers put a dot or a dollar sign before some names.
static void put_word(const Filter *filter, Text *out, Str word, Arena scratch) {
    size_t skipped = word.length && (word.data[0] == '.' || word.data[0] == '$');
    skipped += filter->strips_underscore && skipped < word.length && word.data[skipped] == '_';
    const char *name = demangle_name(&scratch, (Str){word.data + skipped, word.length - skipped}, filter->how);
    if (name && word.data[0] == '.')
        text_char(out, '.');
    text_str(out, name ? str_from(name) : word);
}

// The first place from `offset` on that is not inside a symbol.
static const char *boundary(Str block, size_t offset) {
    const char *at = block.data + MIN(offset, block.length);
    while (offset && at < block.data + block.length && is_in_symbol(at[-1]))
        at++;
    return at;
}

static void filter_piece(void *context, size_t index, Text *out, Arena scratch) {
    const Filter *filter = context;
    const char *at = boundary(filter->block, index * PIECE), *end = boundary(filter->block, (index + 1) * PIECE);
    while (at < end) {
        const char *start = at;
        while (at < end && is_in_symbol(*at))
            at++;
        put_word(filter, out, (Str){start, (size_t)(at - start)}, scratch);
        for (; at < end && !is_in_symbol(*at); at++)
            text_char(out, *at);
    }
}

// Whatever has come is answered before more is awaited, since debuggers talk to this through pipes.
static void filter_input(Job *job, Filter *filter) {
    char *buffer = arena_alloc(&job->arena, BLOCK);
    Arena scratch = arena_new(job->arena.pool);
    for (size_t kept = 0, got = 1; got;) {
        got = job_read_some(job, STDIN_FILENO, "{standard input}", buffer + kept, BLOCK - kept);
        size_t length = kept + got, whole = length;
        while (got && whole > kept && is_in_symbol(buffer[whole - 1]))
            whole--;
        if (got && whole == kept)
            whole = length == BLOCK ? length : 0;
        filter->block = (Str){buffer, whole};
        size_t count = (whole + PIECE - 1) / PIECE;
        if (whole > BLOCK / 4)
            text_in_parallel(&job->out, job->threads, count, filter_piece, filter);
        else
            for (size_t index = 0; index < count; index++)
                filter_piece(filter, index, &job->out, scratch);
        text_flush(&job->out);
        kept = length - whole;
        memmove(buffer, buffer + whole, kept);
    }
}

static void run(Job *job) {
    static const struct option words[] = {
        {"strip-underscore", no_argument, NULL, '_'},     {"no-strip-underscore", no_argument, NULL, 'n'},
        {"no-strip-underscores", no_argument, NULL, 'n'}, {"no-params", no_argument, NULL, 'p'},
        {"no-verbose", no_argument, NULL, 'i'},           {"types", no_argument, NULL, 't'},
        {"format", required_argument, NULL, 's'},         {"recurse-limit", no_argument, NULL, 'R'},
        {"no-recurse-limit", no_argument, NULL, 'r'},     {0},
    };
    Filter filter = {.how.is_verbose = true};
    for (int option; (option = job_next_option(job, "_npits:Rrhv", words)) != -1;) {
        switch (option) {
        case '_':
        case 'n': filter.strips_underscore = option == '_'; break;
        case 'p': filter.how.omits_parameters = true; break;
        case 'i': filter.how.is_verbose = false; break;
        case 't': filter.how.takes_types = true; break;
        case 's': filter.how.style = job_demangling_style(job, optarg); break;
        case 'R':
        case 'r': filter.how.is_deep = option == 'r'; break;
        case 'v': job_show_version(job);
        default: job_show_help(job);
        }
    }
    StringList symbols = job_operands(job, NULL);
    if (!symbols.count)
        filter_input(job, &filter);
    VEC_EACH(symbol, &symbols) {
        put_word(&filter, &job->out, str_from(*symbol), job->arena);
        text_char(&job->out, '\n');
    }
}

const ObjectTool cxxfilt_tool = {"c++filt",
                                 "[OPTIONS] [SYMBOL...]\n"
                                 "Demangles the symbols, or else those in standard input.\n"
                                 "  -_, --strip-underscore     ignore an underscore before each; -n undoes it\n"
                                 "  -p, --no-params            leave out the parameters of functions\n"
                                 "  -i, --no-verbose           write std::string, and no hashes\n"
                                 "  -t, --types                demangle types too\n"
                                 "  -s, --format=STYLE         auto, gnu-v3, rust, dlang, gnat, java or none\n"
                                 "  -r, --no-recurse-limit     take names of up to 16 KB; -R undoes it\n",
                                 run};
