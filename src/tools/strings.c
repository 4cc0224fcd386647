// strings: the runs of printable characters in any file.
//
// The scanner looks at 64 bytes at a time, as a mask with a bit for each byte where a printable character starts.
#include <emmintrin.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "obj/elf_reader.h"
#include "tools/tools.h"

enum {
    WINDOW = 64,
    VECTOR = 16,
    BLOCK = 64 << 10,
    PIECE = 512 << 10,
    WORTH_THREADS = 2 << 20,
    LONGEST_PIECE = 16 << 20
};

typedef struct {
    Job *job;
    size_t shortest; // in characters
    unsigned width;  // of a character, in bytes
    bool is_big_endian, takes_high_bytes, takes_whitespace, shows_name, only_data;
    unsigned radix; // of offsets; 0 for none
    Str separator;
    const char *name;
} Search;

// Some bytes of an input, after which a window can be read.
typedef struct {
    const char *start, *end;
    uint64_t offset; // of `start`
    bool goes_on;    // more bytes follow
    bool is_in_run;  // the start of a string has been printed, and its end has not
} Span;

// ---- Scanning

static ALWAYS_INLINE __m128i is_between(__m128i bytes, char low, char high) {
    __m128i shifted = _mm_add_epi8(bytes, _mm_set1_epi8((char)(0x80 - low)));
    return _mm_cmplt_epi8(shifted, _mm_set1_epi8((char)(0x80 + high - low + 1)));
}

static ALWAYS_INLINE uint64_t printable_bytes(const Search *search, const char *at) {
    __m128i bytes = _mm_loadu_si128((const __m128i *)at);
    __m128i marks = _mm_or_si128(is_between(bytes, ' ', '~'), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\t')));
    if (UNLIKELY(search->takes_whitespace))
        marks = _mm_or_si128(marks, is_between(bytes, '\t', '\r'));
    if (UNLIKELY(search->takes_high_bytes))
        marks = _mm_or_si128(marks, bytes);
    return (uint64_t)_mm_movemask_epi8(marks);
}

static ALWAYS_INLINE uint64_t printable_window(const Search *search, const char *at) {
    return printable_bytes(search, at) | printable_bytes(search, at + 16) << 16 |
           printable_bytes(search, at + 32) << 32 | printable_bytes(search, at + 48) << 48;
}

static uint64_t zero_window(const char *at) {
    uint64_t mask = 0;
    for (int i = 0; i < WINDOW; i += VECTOR) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(at + i));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) << i;
    }
    return mask;
}

// Only characters that lie wholly in the window, and before `end`.
static ALWAYS_INLINE uint64_t characters_at(const Search *search, unsigned width, const char *at, const char *end) {
    uint64_t inside = LIKELY(end - at >= WINDOW) ? UINT64_MAX : ((uint64_t)1 << (end - at)) - 1;
    uint64_t printable = printable_window(search, at) & inside;
    if (width == 1)
        return printable;
    uint64_t zeros = zero_window(at) & inside;
    if (width == 4)
        zeros &= zeros >> 1 & zeros >> 2;
    return search->is_big_endian ? zeros & printable >> (width - 1) : printable & zeros >> 1;
}

static ALWAYS_INLINE const char *end_of_run(const Search *search, unsigned width, const char *at, const char *end) {
    uint64_t starts = UINT64_MAX / (((uint64_t)1 << width) - 1);
    for (;; at += WINDOW) {
        uint64_t others = ~characters_at(search, width, at, end) & starts;
        if (others)
            return at + __builtin_ctzll(others);
    }
}

static void put_heading(const Search *search, Text *out, uint64_t offset) {
    if (search->shows_name) {
        text_put(out, search->name);
        text_put(out, ": ");
    }
    if (search->radix) {
        text_number(out, offset, search->radix, 7, ' ');
        text_char(out, ' ');
    }
}

static ALWAYS_INLINE void put_run(const Search *search, unsigned width, Text *out, const char *at, const char *end) {
    size_t length = (size_t)(end - at);
    if (width == 1 && length <= VECTOR) {
        out->at = (char *)memcpy(text_room(out, VECTOR), at, VECTOR) + length;
    } else if (width == 1) {
        text_str(out, (Str){at, length});
    } else {
        for (at += search->is_big_endian ? width - 1 : 0; at < end; at += width)
            text_char(out, *at);
    }
}

// Gives where it stopped: if more follows, what is left may be the start of a string.
static ALWAYS_INLINE const char *scan_width(const Search *search, unsigned width, Span *span, Text *out) {
    const char *at = span->start, *end = span->end;
    size_t shortest = search->shortest * width;
    // Most runs are too short, and the mask rules them out without a branch.
    unsigned second = search->shortest >= 2 ? width : 0, third = search->shortest >= 4 ? 2 * width : 0;
    for (;;) {
        if (!span->is_in_run) {
            uint64_t starts = 0;
            for (; end - at > 0; at += WINDOW - 4 * width) {
                starts = characters_at(search, width, at, end);
                starts &= starts >> second;
                starts &= starts >> third;
                if (starts || end - at <= WINDOW)
                    break;
            }
            if (!starts)
                return MAX(at, end - MIN((size_t)(end - at), 4 * (size_t)width));
            at += __builtin_ctzll(starts);
        }
        const char *stop = end_of_run(search, width, at, end);
        bool is_open = span->goes_on && end - stop < width;
        if (span->is_in_run || (size_t)(stop - at) >= shortest) {
            if (UNLIKELY(search->shows_name || search->radix) && !span->is_in_run)
                put_heading(search, out, span->offset + (uint64_t)(at - span->start));
            put_run(search, width, out, at, stop);
            span->is_in_run = is_open;
            if (is_open)
                return stop;
            if (search->separator.length == 1)
                text_char(out, search->separator.data[0]);
            else
                text_str(out, search->separator);
        } else if (is_open) {
            return at;
        }
        at = stop;
    }
}

static const char *scan(const Search *search, Span *span, Text *out) {
    return search->width == 1 ? scan_width(search, 1, span, out) : scan_width(search, search->width, span, out);
}

// ---- Inputs

typedef struct {
    const Search *search;
    VEC(Span) spans;
} Pieces;

static void scan_piece(void *context, size_t index, Text *out, Arena scratch) {
    (void)scratch;
    const Pieces *pieces = context;
    Span span = pieces->spans.items[index];
    scan(pieces->search, &span, out);
}

// A byte that no string of any width holds.
static bool is_break(const Search *search, const char *at) {
    return !(printable_bytes(search, at) & 1) && (search->width == 1 || *at);
}

// `bytes` lie in a file that was read, and so are padded.
static void scan_whole(const Search *search, Str bytes, uint64_t offset, Arena scratch) {
    Pieces pieces = {.search = search};
    bool is_even = true; // a thread keeps the text of its piece in memory
    for (const char *at = bytes.data, *end = at + bytes.length; at < end;) {
        const char *stop = at + MIN((size_t)(end - at), PIECE);
        while (stop < end && stop - at < LONGEST_PIECE && !is_break(search, stop))
            stop++;
        if (stop - at == LONGEST_PIECE) {
            stop = end;
            is_even = false;
        }
        VEC_PUSH(&scratch, &pieces.spans, (Span){at, stop, offset + (uint64_t)(at - bytes.data), false, false});
        at = stop;
    }
    Job *job = search->job;
    if (is_even && pieces.spans.count > 1)
        text_in_parallel(&job->out, job->threads, pieces.spans.count, scan_piece, &pieces);
    else
        VEC_EACH(span, &pieces.spans)
            scan(search, span, &job->out);
}

static void scan_stream(const Search *search, int descriptor, bool is_live, Arena scratch) {
    Job *job = search->job;
    size_t capacity = BLOCK, kept = 0;
    char *buffer = arena_alloc(&scratch, capacity + FILE_PADDING);
    for (Span span = {.goes_on = true}; span.goes_on;) {
        if (kept > capacity / 2) {
            capacity *= 2;
            buffer = memcpy(arena_alloc(&scratch, capacity + FILE_PADDING), buffer, kept);
        }
        size_t got = job_read_some(job, descriptor, search->name, buffer + kept, capacity - kept);
        span = (Span){buffer, buffer + kept + got, span.offset, got > 0, span.is_in_run};
        const char *stop = scan(search, &span, &job->out);
        span.offset += (uint64_t)(stop - buffer);
        kept = (size_t)(span.end - stop);
        memmove(buffer, stop, kept);
        if (is_live && got < BLOCK / 2) // the next read may wait
            text_flush(&job->out);
    }
}

// False if it is not an object that has any.
static bool scan_loaded_sections(const Search *search, Str image, Arena scratch) {
    ElfFile file;
    bool has_any = false;
    if (elf_open_any(&scratch, &file, image))
        return false;
    for (uint32_t i = 1; i < file.section_count; i++) {
        Str contents = elf_section_contents(&file, i);
        if (file.sections[i].sh_flags & SHF_ALLOC && contents.length) {
            scan_whole(search, contents, file.sections[i].sh_offset, scratch);
            has_any = true;
        }
    }
    return has_any;
}

// Gives 0 or an errno value.
static int scan_descriptor(const Search *search, int descriptor, Arena scratch) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return errno;
    bool is_regular = S_ISREG(status.st_mode);
    if (is_regular ? status.st_size < WORTH_THREADS && !search->only_data : !S_ISDIR(status.st_mode)) {
        scan_stream(search, descriptor, !is_regular, scratch);
        return 0;
    }
    File file;
    int error = file_read_descriptor(&scratch, descriptor, &file);
    if (error)
        return error;
    if (!search->only_data || !scan_loaded_sections(search, file.contents, scratch))
        scan_whole(search, file.contents, 0, scratch);
    if (file.is_mapped)
        file_evict(file.contents);
    return 0;
}

static void scan_file(Search *search, const char *path) {
    search->name = path;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int error = descriptor < 0 ? errno : scan_descriptor(search, descriptor, search->job->arena);
    if (error)
        diag_error(search->job->diags, NO_LOC, "cannot read '%s': %s", path, strerror(error));
    if (descriptor >= 0)
        close(descriptor);
}

// ---- Options

static size_t read_length(Job *job, const char *text) {
    char *end;
    long long length = strtoll(text, &end, 0);
    if (*end || length < 1 || length > INT32_MAX)
        diag_fatal(job->diags, NO_LOC, "the least length '%s' is not a positive number below 2^31", text);
    return (size_t)length;
}

static void read_encoding(Search *search, const char *text) {
    if (strlen(text) != 1 || !strchr("sSblBL", *text))
        diag_fatal(search->job->diags, NO_LOC, "the encoding '%s' is none of s, S, b, l, B and L", text);
    search->width = strchr("sS", *text) ? 1 : strchr("bl", *text) ? 2 : 4;
    search->is_big_endian = strchr("bB", *text);
    search->takes_high_bytes = *text == 'S';
}

static void read_options(Job *job, Search *search) {
    static const struct option words[] = {
        {"all", no_argument, NULL, 'a'},
        {"data", no_argument, NULL, 'd'},
        {"print-file-name", no_argument, NULL, 'f'},
        {"bytes", required_argument, NULL, 'n'},
        {"radix", required_argument, NULL, 't'},
        {"include-all-whitespace", no_argument, NULL, 'w'},
        {"encoding", required_argument, NULL, 'e'},
        {"output-separator", required_argument, NULL, 's'},
        {"target", required_argument, NULL, 'T'},
        {"unicode", required_argument, NULL, 'U'},
        {0},
    };
    // In `-12`, the rest of the number is the value of the option `-1`.
    const char *letters = "adfn:t:owe:s:T:U:hHvV0::1::2::3::4::5::6::7::8::9::";
    for (int option; (option = job_next_option(job, letters, words)) != -1;) {
        switch (option) {
        case 'a':
        case 'd': search->only_data = option == 'd'; break;
        case 'f': search->shows_name = true; break;
        case 'n': search->shortest = read_length(job, optarg); break;
        case 't': search->radix = job_radix(job, optarg); break;
        case 'o': search->radix = 8; break;
        case 'w': search->takes_whitespace = true; break;
        case 'e': read_encoding(search, optarg); break;
        case 's': search->separator = str_from(optarg); break;
        case 'T': break;
        case 'U': job_require_plain_unicode(job, optarg); break;
        case 'h':
        case 'H': job_show_help(job);
        case 'v':
        case 'V': job_show_version(job);
        default: search->shortest = read_length(job, arena_format(&job->arena, "%c%s", option, optarg ? optarg : ""));
        }
    }
}

static void run(Job *job) {
    Search search = {job, .shortest = 4, .width = 1, .separator = STR("\n")};
    read_options(job, &search);
    StringList paths = job_operands(job, NULL);
    VEC_EACH(path, &paths) {
        if (strcmp(*path, "-") == 0) // an old spelling of -a
            search.only_data = false;
        else
            scan_file(&search, *path);
    }
    if (!search.name) {
        search.name = "{standard input}";
        scan_stream(&search, STDIN_FILENO, true, job->arena);
    }
}

const ObjectTool strings_tool = {"strings",
                                 "[OPTIONS] [FILE...]\n"
                                 "Prints the runs of printable characters in each file, or in standard input.\n"
                                 "  -a, --all                     scan the whole file (the default)\n"
                                 "  -d, --data                    scan only the loaded sections of an object\n"
                                 "  -n, --bytes=N, -N             the least length; by default 4\n"
                                 "  -f, --print-file-name         put the file's name before each\n"
                                 "  -t, --radix=o|d|x             put the offset before each; -o is -t o\n"
                                 "  -w, --include-all-whitespace  take line ends as printable\n"
                                 "  -e, --encoding=s|S|b|l|B|L    7 or 8 bits; 16 or 32, big- or little-endian\n"
                                 "  -s, --output-separator=TEXT   put this after each, and no line end\n",
                                 run};
