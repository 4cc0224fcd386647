// c/token_stream.h: the preprocessor's tokens, in batches, as the parser takes them.
//
// On a large input the preprocessor runs ahead on a thread of its own. Its diagnostics travel with the batches,
// so they come out in the same order either way.
#pragma once

#include "c/pp/pp.h"

typedef struct TokenStream TokenStream;

// So many writable slots come before a batch: two for the last tokens of the one before, and one to step back to.
enum { TOKEN_BATCH_LEAD = 3 };

typedef struct {
    Token *tokens;
    size_t count; // at least 1
} TokenBatch;

// It takes what pp_new takes.
TokenStream *token_stream_open(Pool *pool, const COptions *options, const PpFeatures *features, const char *path);
// While the stream is open, only its names, and those of its source and folder, may be read.
const Preprocessor *token_stream_source(const TokenStream *stream);
// The batch before is no longer valid. After TOKEN_END, each batch is that token again.
TokenBatch token_stream_next(TokenStream *stream);
// Must be called even if the reading was abandoned.
void token_stream_close(TokenStream *stream);
