#include <stdlib.h>

#include "base/words.h"
#include "driver/as_command.h"
#include "driver/response_file.h"

// These change only a listing, or how long GNU as takes, or ask for what is so anyway. Debugging information that is
// not compressed means the same to its readers.
static const char harmless[] =
    "64 f D J Qy Qn k s O0 traditional-format reduce-memory-overheads statistics divide nocompress-debug-sections "
    "compress-debug-sections compress-debug-sections=none compress-debug-sections=zlib compress-debug-sections=zstd "
    "compress-debug-sections=zlib-gabi compress-debug-sections=zlib-gnu size-check=error elf-stt-common=no "
    "generate-missing-build-notes=no mx86-used-note=no mrelax-relocations=yes mindex-reg mamd64 mmnemonic=att "
    "msyntax=att mnaked-reg ";

typedef struct {
    Arena *arena;
    StringList words;
    uint32_t next;
    const char *name; // of the current option, without its dashes
} Cursor;

static bool is(const Cursor *cursor, const char *names) {
    return word_is_among(names, str_from(cursor->name));
}

// NULL unless the option is `name`. Its value follows it: in the next word, after `=`, or at once after one letter.
static const char *value_of(Cursor *cursor, const char *name) {
    size_t length = strlen(name);
    if (strncmp(cursor->name, name, length) != 0)
        return NULL;
    const char *rest = cursor->name + length;
    if (*rest)
        return length == 1 ? rest : *rest == '=' ? rest + 1 : NULL;
    if (cursor->next == cursor->words.count)
        diag_fatal(cursor->arena->pool->diags, NO_LOC, "'%s' needs a value", cursor->words.items[cursor->next - 1]);
    return cursor->words.items[cursor->next++];
}

static bool take_switch(const Cursor *cursor, AsCommand *command) {
    AssemblerOptions *options = &command->options;
    if (is(cursor, "g gen-debug gdwarf2 gdwarf-2 gdwarf-3 gdwarf-4 gdwarf-5 ")) {
        char last = cursor->name[strlen(cursor->name) - 1];
        options->describe_source = true;
        options->dwarf_version = last == '4' || last == '5' ? (uint8_t)(last - '0') : 3;
    } else if (is(cursor, "L keep-locals ")) {
        options->keep_local_labels = true;
    } else if (is(cursor, "msyntax=intel mmnemonic=intel ")) {
        options->intel_syntax = true;
    } else if (is(cursor, "mrelax-relocations=no ")) {
        options->plain_relocations = true;
    } else if (is(cursor, "noexecstack execstack ")) {
        command->stack = cursor->name[0] == 'n' ? STACK_NOT_EXECUTABLE : STACK_EXECUTABLE;
    } else if (is(cursor, "W no-warn warn fatal-warnings ")) {
        command->hides_warnings = is(cursor, "W no-warn ");
        command->has_fatal_warnings = is(cursor, "fatal-warnings ");
    } else if (is(cursor, "v V verbose ")) {
        command->is_verbose = true;
    } else if (is(cursor, "version ")) {
        command->shows_version = true;
    } else if (is(cursor, "help target-help ")) {
        command->shows_help = true;
    } else {
        return is(cursor, harmless);
    }
    return true;
}

static void take_option(Cursor *cursor, AsCommand *command, const char *word) {
    Diags *diags = cursor->arena->pool->diags;
    const char *value;
    if (take_switch(cursor, command))
        return;
    if (is(cursor, "32 x32 ")) {
        diag_error(diags, NO_LOC, "'%s' is not supported: Lathe makes only 64-bit objects", word);
    } else if ((value = value_of(cursor, "defsym"))) {
        if (!strchr(value, '='))
            diag_error(diags, NO_LOC, "--defsym needs NAME=VALUE, not '%s'", value);
        VEC_PUSH(cursor->arena, &command->options.definitions, value);
    } else if ((value = value_of(cursor, "MD"))) {
        command->rule_path = value;
    } else if ((value = value_of(cursor, "debug-prefix-map"))) {
        const char *equals = strchr(value, '=');
        if (!equals)
            diag_fatal(diags, NO_LOC, "--debug-prefix-map needs OLD=NEW, not '%s'", value);
        VEC_PUSH(cursor->arena, &command->options.debug_prefixes,
                 (PrefixRule){{value, (size_t)(equals - value)}, equals + 1});
    } else if (word[1] != '-' && (value = value_of(cursor, "o"))) {
        command->output = value;
    } else if ((value = value_of(cursor, "I"))) {
        VEC_PUSH(cursor->arena, &command->options.include_paths, value);
    } else if (!value_of(cursor, "march") && !value_of(cursor, "mtune") && !value_of(cursor, "hash-size")) {
        diag_error(diags, NO_LOC, "the assembler has no option '%s'", word);
    }
}

void as_parse_options(Arena *arena, AsCommand *command, StringList words) {
    Cursor cursor = {.arena = arena};
    VEC_EACH(word, &words)
        response_file_expand(arena, &cursor.words, *word);
    while (cursor.next < cursor.words.count) {
        const char *word = cursor.words.items[cursor.next++];
        cursor.name = word + strspn(word, "-");
        if (word[0] != '-' || !*cursor.name)
            VEC_PUSH(arena, &command->inputs, *cursor.name ? word : "-");
        else
            take_option(&cursor, command, word);
    }
}
