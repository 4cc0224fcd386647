// tools/dwarf/meanings.h: the words for the values of attributes such as DW_AT_encoding.
#pragma once

#include "base/text.h"

// A tab and the words in parentheses; nothing if the attribute has none.
void print_meaning(Text *out, uint32_t attribute, uint64_t value);
