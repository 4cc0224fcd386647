// base/words.h: questions about spellings.
#pragma once

#include "base/core.h"

// `list` is words with one space after each.
bool word_is_among(const char *list, Str word);

// Finds the likeliest intended spelling of a word that is not known. Start with `{.typed = word}`.
typedef struct {
    Str typed;
    Str best; // empty until a candidate is near enough
    unsigned distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, Str candidate);
