// Numbers against printf, and the order of pieces that are made in parallel.
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ROUNDS = 20000, PIECES = 300 };

static void check_numbers(Pool *pool) {
    Text ours = text_kept(pool), reference = text_kept(pool);
    uint64_t state = 1;
    for (int i = 0; i < ROUNDS; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        uint64_t number = i < 2 ? (uint64_t)i << 63 : state >> i % 64;
        int width = i % 23;
        text_unsigned(&ours, number, width);
        text_signed(&ours, (int64_t)-number, width);
        text_hex(&ours, number, width, '0');
        text_format(&reference, "%*" PRIu64 "%*" PRId64 "%0*" PRIx64, width, number, width, (int64_t)-number, width,
                    number);
    }
    assert(str_equal(text_contents(&ours), text_contents(&reference)));
}

static void make_piece(void *context, size_t index, Text *text, Arena scratch) {
    (void)context;
    text_repeat(text, (char)('a' + index % 26), (ptrdiff_t)(index * index % 5000));
    if (index % 100 == 1)
        diag_error(scratch.pool->diags, NO_LOC, "%zu", index);
}

static void check_order(Pool *pool) {
    Text serial = text_kept(pool), parallel = text_kept(pool);
    text_in_parallel(&serial, NULL, PIECES, make_piece, NULL);
    diags_clear(pool->diags);
    ThreadBudget *threads = thread_budget_new(4);
    text_in_parallel(&parallel, threads, PIECES, make_piece, NULL);
    thread_budget_free(threads);
    assert(str_equal(text_contents(&serial), text_contents(&parallel)));
    const Diag *first = pool->diags->first;
    assert(!strcmp(first->text, "1") && !strcmp(first->next->text, "101") && !strcmp(first->next->next->text, "201"));
    diags_clear(pool->diags);
}

int main(void) {
    WarningLevels levels = warning_default_levels();
    Diags diags = diags_new(&levels);
    Pool pool = pool_new(&diags);
    check_numbers(&pool);
    check_order(&pool);
    Text text = text_kept(&pool);
    assert(text_escaped(&text, STR("a\033\n\177")) == 7 && str_equal(text_contents(&text), STR("a^[^J^?")));
    pool_release(&pool);
    return EXIT_SUCCESS;
}
