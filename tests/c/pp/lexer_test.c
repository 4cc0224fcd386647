// On random text, the batched lexer agrees with the careful one at each vector width, skipping finds the
// same directives and line endings as lexing, and the output of -E is read back as the same tokens.
#include "base/random.h"
#include "c/pp/state.h"

enum { ROUNDS = 1500, MOST_PIECES = 120 };

typedef struct {
    const char *const *items;
    uint32_t count;
} Pieces;

// clang-format off
#define C_PIECES \
    " ", " ", " ", "\n", "\t", "a", "e", "p", "L", "u8", "_x1", "exactly_16_bytes", "a_name_of_more_than_16_bytes", \
    "0", "1", "0x1", "1e", ".", "...", "+", "-", "=", "<", ">", "&", "|", "!", "^", "%", ":", ";", "?", "~", "[", "}", \
    "$", "\"s\\\"\"", "'c'", "/* c */", "\xc3\xa9", "                                                            "
static const char *const any_pieces[] = {C_PIECES, "(", ")", ",", "/", "*", "#", "\n#", "\n %:", "\"", "'", "\\", "\\\n",
    "\\\r\n", "\r\n", "//", "/*", "*/", "/*\n*/", "\\u00e9", "@", "\xff", "\x01", "\f"};
static const char *const macro_pieces[] = {C_PIECES, "/ ", " *", " E ", " I(+)", " I(.)", " I(1)", " I(L)", " I(<)",
    " I(/)I(*)", " I(%)", " I(:)", " I(-)I()I(>)", " I(1e)", " S(a \"b\")", " P"};
// clang-format on
static const char MACROS[] = "#define E\n#define I(x) x\n#define S(x) #x\n#define P +\n;";

static const CDialect DIALECT = {.standard = C17, .gnu = true};

static Str random_text(Arena *arena, uint64_t *state, const char *start, Pieces pieces) {
    Bytes text = {0};
    bytes_append(arena, &text, start, strlen(start));
    for (uint32_t count = 1 + random_below(state, MOST_PIECES); count; count--) {
        const char *piece = pieces.items[random_below(state, pieces.count)];
        bytes_append(arena, &text, piece, strlen(piece));
    }
    static const char padding[FILE_PADDING];
    bytes_append(arena, &text, padding, sizeof padding);
    return (Str){text.items, text.count - sizeof padding};
}

// The next token, or TOKEN_END. `is_first` tells whether it starts a line.
static PpToken lex_carefully(Lexer *lexer, bool *is_first) {
    *is_first = lexer->input.at == lexer->input.start;
    for (lex_skip_space(lexer, false); *lexer->input.at == '\n'; lex_skip_space(lexer, false)) {
        lexer->input.at++;
        *is_first = lexer->input.has_space = true;
    }
    return lexer->input.at == lexer->input.end ? (PpToken){0} : lex_token(lexer);
}

static void check_batches(Lexer batched, bool by_line) {
    Lexer careful = batched, skipping = batched;
    TokenList batch = {0};
    bool is_first;
    for (LexStop stop = LEX_MORE; stop != LEX_END;) {
        stop = lex_batch(&batched, &batch, by_line);
        VEC_EACH(token, &batch) {
            PpToken expected = lex_carefully(&careful, &is_first);
            assert(token->bits == expected.bits && !(is_first && expected.kind == TOKEN_HASH));
        }
        if (stop == LEX_DIRECTIVE) {
            PpToken hash = lex_carefully(&careful, &is_first);
            bool was_found = lex_skip_to_directive(&skipping);
            assert(hash.kind == TOKEN_HASH && is_first && careful.input.at == batched.input.at);
            assert(was_found && skipping.input.at == batched.input.at);
            batched.input.has_space = false;
        }
    }
    PpToken last = lex_carefully(&careful, &is_first);
    bool has_more_directives = lex_skip_to_directive(&skipping);
    assert(last.kind == TOKEN_END && !has_more_directives);
}

// From each place in the text, as if a `#define` came before it.
static void check_skipped_definitions(Lexer lexer) {
    TokenList line = {0};
    for (; lexer.input.at < lexer.input.end; lexer.input.at++) {
        Lexer skipping = lexer, reading = lexer;
        PpToken name = lex_skip_definition(&skipping);
        if (name.name) {
            lex_line(&reading, &line);
            assert(name.bits == with_space(line.items[0], 0).bits);
        }
        assert(skipping.input.at == reading.input.at);
    }
}

static void test_lexers_agree(Pool *pool, uint64_t *state) {
    Arena arena = arena_new(pool);
    Lexer lexer;
    lexer_init(&lexer, names_new(pool), &arena, DIALECT);
    lexer.quiet = true;
    lexer.input = lex_input(random_text(&arena, state, " ", (Pieces){any_pieces, COUNT_OF(any_pieces)}), (SrcLoc){1});
    check_batches(lexer, false);
    check_batches(lexer, true);
    check_skipped_definitions(lexer);
    lexer.has_wide_vectors = false;
    check_batches(lexer, false);
    check_skipped_definitions(lexer);
}

static Preprocessor *open_source(Pool *pool, const char *path) {
    static const COptions options = {
        .dialect = {.standard = C17, .gnu = true}, .no_standard_includes = true, .no_system_macros = true};
    static const PpFeatures features;
    return pp_new(pool, &options, &features, path);
}

static void test_text_is_read_back(Pool *pool, uint64_t *state) {
    Arena arena = arena_new(pool);
    Str random = random_text(&arena, state, MACROS, (Pieces){macro_pieces, COUNT_OF(macro_pieces)});
    Output output;
    bool is_ready =
        output_save(pool->diags, "source.c", false, &random, 1) && output_open(&output, pool->diags, "text.c", false);
    assert(is_ready);
    pp_write_text(open_source(pool, "source.c"), &(PpTextOptions){.no_line_markers = random_below(state, 2)}, &output);
    output_commit(&output);

    Preprocessor *source = open_source(pool, "source.c"), *text = open_source(pool, "text.c");
    Token expected, found;
    do {
        pp_read(source, &expected, 1);
        pp_read(text, &found, 1);
        assert(found.kind == expected.kind);
        assert(str_equal(name_text(text->names, token_name(found)), name_text(source->names, token_name(expected))));
    } while (expected.kind != TOKEN_END);
}

int main(void) {
    WarningLevels levels = warning_default_levels();
    Diags diags = diags_new(&levels);
    Pool pool = pool_new(&diags);
    uint64_t state = 1;
    for (int round = 0; round < ROUNDS; round++) {
        test_lexers_agree(&pool, &state);
        if (round % 4 == 0)
            test_text_is_read_back(&pool, &state);
        assert(!diags.error_count);
        diags_clear(&diags);
        pool_reset(&pool);
    }
    pool_release(&pool);
}
