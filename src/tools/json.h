// tools/json.h: JSON on one line, for the tools' --json.
//
// A key is NULL inside an array, and at the top.
#pragma once

#include "base/text.h"

typedef struct {
    Text *out;
    bool follows_value;
} Json;

// The bracket is one of "{[", and then of "}]".
void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);
// A byte that is not UTF-8 becomes a lone surrogate from U+DC80 up, so that no name is lost. NULL is `null`.
void json_string(Json *json, const char *key, const char *value);
void json_unsigned(Json *json, const char *key, uint64_t value);
void json_signed(Json *json, const char *key, int64_t value);
void json_bool(Json *json, const char *key, bool value);
