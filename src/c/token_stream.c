#include "c/token_stream.h"

enum { BATCH_SIZE = 1024 };

struct TokenStream {
    Preprocessor *pp;
    Token end; // once it has been read
    bool has_ended;
    Token tokens[TOKEN_BATCH_LEAD + BATCH_SIZE];
};

TokenStream *token_stream_new(Pool *pool, Preprocessor *pp) {
    TokenStream *stream = pool_alloc(pool, sizeof *stream);
    stream->pp = pp;
    return stream;
}

TokenBatch token_stream_next(TokenStream *stream) {
    TokenBatch batch = {stream->tokens + TOKEN_BATCH_LEAD, 1};
    if (stream->has_ended) {
        batch.tokens[0] = stream->end;
        return batch;
    }
    batch.count = pp_read(stream->pp, batch.tokens, BATCH_SIZE);
    stream->end = batch.tokens[batch.count - 1];
    stream->has_ended = stream->end.kind == TOKEN_END;
    return batch;
}
