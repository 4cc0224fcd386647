// driver/long_options.h: gcc's long spellings of its options, such as --define-macro=X for -DX.
#pragma once

#include "base/arena.h"

// The usual spelling, or `word` itself.
const char *short_spelling(Arena *arena, const char *word);
