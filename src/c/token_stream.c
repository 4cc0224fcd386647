#include "c/token_stream.h"

#include "base/diag.h"

enum {
    BATCH_SIZE = 1024,
    RING_SIZE = 128,
    // A thread that waits is woken only when it has this many batches to work on, since waking takes as long as one.
    WAKING_BATCHES = 8,
    // A thread pays for itself from about this size of the main file, or after this many batches from any files.
    LARGE_FILE = 128 << 10,
    MANY_BATCHES = 96,
};

typedef struct {
    Diags diags;  // what was said while it was filled
    size_t count; // 0 after a fatal error
    Token tokens[TOKEN_BATCH_LEAD + BATCH_SIZE];
} Batch;

struct TokenStream {
    // The preprocessor's side
    Diags pp_diags;
    Preprocessor *pp;
    Batch *filling;

    // The parser's side
    alignas(64) Pool *pool;
    ThreadBudget *threads;
    Batch *only;                    // while there is no thread
    uint32_t batches_before_thread; // counts down; 0: it is too late
    Token end;
    bool has_ended;

    // Shared
    Batch *ring; // NULL unless the thread runs
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t filled, taken; // the last one that was taken is still being read
    bool is_closed;
};

// ---- Filling

static void read_tokens(void *context) {
    TokenStream *stream = context;
    stream->filling->count = pp_read(stream->pp, stream->filling->tokens + TOKEN_BATCH_LEAD, BATCH_SIZE);
}

// False if it is the last.
static bool fill(TokenStream *stream, Batch *batch) {
    stream->filling = batch;
    batch->count = 0;
    diag_guard(&stream->pp_diags, read_tokens, stream);
    diags_move(&batch->diags, &stream->pp_diags);
    return batch->count && batch->tokens[TOKEN_BATCH_LEAD + batch->count - 1].kind != TOKEN_END;
}

static uint32_t free_batches(const TokenStream *stream) {
    return RING_SIZE - 1 - (stream->filled - stream->taken);
}

static void *run_ahead(void *context) {
    TokenStream *stream = context;
    for (bool goes_on = true; goes_on;) {
        goes_on = fill(stream, &stream->ring[stream->filled % RING_SIZE]);
        pthread_mutex_lock(&stream->lock);
        stream->filled++;
        if (!goes_on || stream->filled - stream->taken == WAKING_BATCHES)
            pthread_cond_signal(&stream->changed);
        while (goes_on && !stream->is_closed && !free_batches(stream))
            pthread_cond_wait(&stream->changed, &stream->lock);
        goes_on &= !stream->is_closed;
        pthread_mutex_unlock(&stream->lock);
    }
    thread_budget_give(stream->threads);
    return NULL;
}

static void try_to_start_thread(TokenStream *stream) {
    if (!thread_budget_take(stream->threads))
        return;
    stream->ring = pool_alloc(stream->pool, RING_SIZE * sizeof(Batch));
    if (!thread_start(&stream->thread, run_ahead, stream)) {
        stream->ring = NULL;
        thread_budget_give(stream->threads);
    }
}

// ---- Taking

static Batch *wait_for_batch(TokenStream *stream) {
    pthread_mutex_lock(&stream->lock);
    while (stream->taken == stream->filled)
        pthread_cond_wait(&stream->changed, &stream->lock);
    Batch *batch = &stream->ring[stream->taken++ % RING_SIZE];
    if (free_batches(stream) == RING_SIZE / 2)
        pthread_cond_signal(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    return batch;
}

TokenBatch token_stream_next(TokenStream *stream) {
    if (stream->has_ended) {
        stream->only->tokens[TOKEN_BATCH_LEAD] = stream->end;
        return (TokenBatch){stream->only->tokens + TOKEN_BATCH_LEAD, 1};
    }
    if (stream->batches_before_thread && !--stream->batches_before_thread)
        try_to_start_thread(stream);
    Batch *batch = stream->ring ? wait_for_batch(stream) : stream->only;
    if (!stream->ring)
        fill(stream, batch);
    diags_move(stream->pool->diags, &batch->diags);
    if (!batch->count)
        diag_abandon(stream->pool->diags);

    TokenBatch tokens = {batch->tokens + TOKEN_BATCH_LEAD, batch->count};
    stream->end = tokens.tokens[tokens.count - 1];
    stream->has_ended = stream->end.kind == TOKEN_END;
    return tokens;
}

// ---- Opening and closing

typedef struct {
    TokenStream *stream;
    Pool *pool;
    const COptions *options;
    const PpFeatures *features;
    const char *path;
} Opening;

static void open_preprocessor(void *context) {
    Opening *opening = context;
    opening->stream->pp = pp_new(opening->pool, opening->options, opening->features, opening->path);
}

TokenStream *token_stream_open(Pool *pool, const COptions *options, const PpFeatures *features, const char *path) {
    TokenStream *stream = pool_alloc(pool, sizeof *stream);
    *stream = (TokenStream){.pp_diags = diags_new(pool->diags->levels),
                            .pool = pool,
                            .threads = options->threads,
                            .only = pool_alloc(pool, sizeof(Batch)),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER};
    Opening opening = {stream, pool_branch(pool, &stream->pp_diags), options, features, path};
    bool is_open = diag_guard(&stream->pp_diags, open_preprocessor, &opening);
    pool->diags->sources = stream->pp_diags.sources;
    diags_move(pool->diags, &stream->pp_diags);
    if (!is_open)
        diag_abandon(pool->diags);
    stream->batches_before_thread = pp_main_file_size(stream->pp) >= LARGE_FILE ? 1 : MANY_BATCHES;
    return stream;
}

const Preprocessor *token_stream_source(const TokenStream *stream) {
    return stream->pp;
}

void token_stream_close(TokenStream *stream) {
    if (!stream->ring)
        return;
    pthread_mutex_lock(&stream->lock);
    stream->is_closed = true;
    pthread_cond_signal(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    pthread_join(stream->thread, NULL);
    while (stream->taken != stream->filled)
        diags_clear(&stream->ring[stream->taken++ % RING_SIZE].diags);
    stream->ring = NULL;
}
