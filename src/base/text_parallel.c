// Pieces of text that are made side by side, and appended in order.
#include "base/text.h"

typedef struct Printing Printing;

typedef struct Writer {
    Printing *printing;
    Diags diags;
    Pool *pool;
    Text piece;
    Arena scratch;
    size_t index;
} Writer;

struct Printing {
    Text *text;
    PieceMaker *make;
    void *context;
    Diags *diags;
    pthread_mutex_t lock;
    pthread_cond_t turn_has_come;
    size_t turn; // the piece that is appended next
    bool is_abandoned;
    Writer *writers;
};

static void make_piece(void *context) {
    Writer *writer = context;
    if (!writer->scratch.pool) {
        writer->piece = text_kept(writer->pool);
        writer->scratch = arena_new(writer->pool);
    }
    writer->printing->make(writer->printing->context, writer->index, &writer->piece, writer->scratch);
}

static void append_piece(void *context) {
    Writer *writer = context;
    text_str(writer->printing->text, text_contents(&writer->piece));
}

// The pieces are handed out in order, so whoever has the first one that is missing never waits.
static void work(void *context, size_t index, unsigned worker) {
    Printing *printing = context;
    Writer *writer = &printing->writers[worker];
    pthread_mutex_lock(&printing->lock);
    bool is_wanted = !printing->is_abandoned;
    pthread_mutex_unlock(&printing->lock);
    writer->index = index;
    writer->piece.at = writer->piece.start;
    bool is_whole = is_wanted && diag_guard(&writer->diags, make_piece, writer);

    pthread_mutex_lock(&printing->lock);
    while (printing->turn != index)
        pthread_cond_wait(&printing->turn_has_come, &printing->lock);
    is_wanted = !printing->is_abandoned;
    pthread_mutex_unlock(&printing->lock);
    if (is_wanted) {
        diags_move(printing->diags, &writer->diags);
        is_whole &= diag_guard(printing->diags, append_piece, writer);
    }
    diags_clear(&writer->diags);

    pthread_mutex_lock(&printing->lock);
    printing->is_abandoned |= !is_whole;
    printing->turn++;
    pthread_mutex_unlock(&printing->lock);
    pthread_cond_broadcast(&printing->turn_has_come);
}

void text_in_parallel(Text *text, ThreadBudget *threads, size_t count, PieceMaker *make, void *context) {
    Pool *pool = text->arena.pool;
    if (!threads || count < 2) {
        Arena scratch = arena_new(pool);
        for (size_t index = 0; index < count; index++)
            make(context, index, text, scratch);
        return;
    }
    if (!text->writers)
        text->writers = pool_alloc(pool, MAX_WORKERS * sizeof(Writer));
    Printing printing = {text,
                         make,
                         context,
                         pool->diags,
                         PTHREAD_MUTEX_INITIALIZER,
                         PTHREAD_COND_INITIALIZER,
                         .writers = text->writers};
    for (Writer *writer = text->writers; writer < text->writers + MIN(count, MAX_WORKERS); writer++) {
        writer->printing = &printing;
        if (!writer->pool) {
            writer->diags = diags_new(pool->diags->levels);
            writer->pool = pool_branch(pool, &writer->diags);
        }
    }
    parallel_for(threads, count, work, &printing);
    if (printing.is_abandoned)
        diag_abandon(pool->diags);
}
