// driver/response_file.h: @FILE on a command line.
#pragma once

#include "base/vec.h"

// Appends `word` to `words`; or if it is @FILE, the words in that file, expanded in turn. As in gcc, a word
// that names no file stays as it is.
void response_file_expand(Arena *arena, StringList *words, const char *word);
// Does that for each word of `text`, which is quoted as such a file is.
void response_file_split(Arena *arena, StringList *words, Str text);
