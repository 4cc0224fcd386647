#include "tools/json.h"

#include "base/utf8.h"

enum { FIRST_SURROGATE_FOR_BYTES = 0xdc00 };

static void put_string(Text *out, const char *text) {
    text_char(out, '"');
    while (*text) {
        uint32_t code;
        size_t length = utf8_decode(text, &code);
        code = length ? code : (uint8_t)*text;
        if (!length || code < ' ' || (code >= 0x7f && code < 0xa0)) {
            text_put(out, "\\u");
            text_hex(out, length ? code : FIRST_SURROGATE_FOR_BYTES + code, 4, '0');
        } else if (code == '"' || code == '\\') {
            text_str(out, (Str){(char[]){'\\', *text}, 2});
        } else if (length == 1) {
            text_char(out, *text);
        } else {
            text_str(out, (Str){text, length});
        }
        text += MAX(length, 1);
    }
    text_char(out, '"');
}

static Text *start_value(Json *json, const char *key) {
    if (json->follows_value)
        text_char(json->out, ',');
    json->follows_value = true;
    if (key) {
        put_string(json->out, key);
        text_char(json->out, ':');
    }
    return json->out;
}

void json_open(Json *json, const char *key, char bracket) {
    text_char(start_value(json, key), bracket);
    json->follows_value = false;
}

void json_close(Json *json, char bracket) {
    text_char(json->out, bracket);
    json->follows_value = true;
}

void json_string(Json *json, const char *key, const char *value) {
    if (value)
        put_string(start_value(json, key), value);
    else
        text_put(start_value(json, key), "null");
}

void json_unsigned(Json *json, const char *key, uint64_t value) {
    text_unsigned(start_value(json, key), value, 0);
}

void json_signed(Json *json, const char *key, int64_t value) {
    text_signed(start_value(json, key), value, 0);
}

void json_bool(Json *json, const char *key, bool value) {
    text_put(start_value(json, key), value ? "true" : "false");
}
