// c/token_stream.h: the preprocessor's tokens, in batches, as the parser takes them.
#pragma once

#include "c/pp/pp.h"

typedef struct TokenStream TokenStream;

// So many writable slots come before a batch, for the last tokens of the one before.
enum { TOKEN_BATCH_LEAD = 2 };

typedef struct {
    Token *tokens;
    size_t count; // at least 1
} TokenBatch;

TokenStream *token_stream_new(Pool *pool, Preprocessor *pp);
// The batch before is no longer valid. After TOKEN_END, each batch is that token again.
TokenBatch token_stream_next(TokenStream *stream);
