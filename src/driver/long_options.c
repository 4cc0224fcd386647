#include "driver/long_options.h"

// clang-format off
static const struct {
    char long_name[28], short_name[20];
} spellings[] = {
    {"all-warnings", "-Wall"},               {"ansi", "-ansi"},
    {"assemble", "-S"},                      {"comments", "-C"},
    {"comments-in-macros", "-CC"},           {"compile", "-c"},
    {"debug", "-g"},                         {"define-macro", "-D"},
    {"dependencies", "-M"},                  {"entry", "-e"},
    {"extra-warnings", "-Wextra"},           {"force-link", "-u"},
    {"imacros", "-imacros"},                 {"include", "-include"},
    {"include-directory", "-I"},             {"include-directory-after", "-idirafter"},
    {"include-prefix", "-iprefix"},          {"include-with-prefix", "-iwithprefix"},
    {"include-with-prefix-after", "-iwithprefix"}, {"include-with-prefix-before", "-iwithprefixbefore"},
    {"language", "-x"},                      {"library-directory", "-L"},
    {"no-line-commands", "-P"},              {"no-standard-includes", "-nostdinc"},
    {"no-standard-libraries", "-nostdlib"},  {"no-warnings", "-w"},
    {"optimize", "-O"},                      {"output", "-o"},
    {"pedantic", "-pedantic"},               {"pedantic-errors", "-pedantic-errors"},
    {"pie", "-pie"},                         {"pipe", "-pipe"},
    {"prefix", "-B"},                        {"preprocess", "-E"},
    {"save-temps", "-save-temps"},           {"shared", "-shared"},
    {"static", "-static"},                   {"static-pie", "-static-pie"},
    {"trace-includes", "-H"},                {"trigraphs", "-trigraphs"},
    {"undefine-macro", "-U"},                {"user-dependencies", "-MM"},
    {"verbose", "-v"},                       {"write-dependencies", "-MD"},
    {"write-user-dependencies", "-MMD"},
};
// clang-format on

const char *short_spelling(Arena *arena, const char *word) {
    if (word[1] != '-')
        return word;
    if (str_starts_with(str_from(word), STR("--print-")))
        return word + 1;
    const char *end = strchrnul(word, '=');
    Str name = {word + strlen("--"), (size_t)(end - word) - strlen("--")};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (str_equal(name, str_from(spellings[i].long_name)) && (!*end || end[1]))
            return arena_concat(arena, spellings[i].short_name, *end ? end + 1 : "");
    return word;
}
