// The loop over statements, and the stack of texts that they come from.
#include <stdlib.h>

#include "as/scan.h"
#include "as/symbols.h"
#include "base/words.h"

// ---- Directives

static const Directive *const directive_tables[] = {
    as_data_directives,   as_line_directives,  as_frame_directives,     as_section_directives,
    as_symbol_directives, as_macro_directives, as_condition_directives, as_mode_directives,
};

void as_index_directives(Assembler *as) {
    for (size_t i = 0; i < COUNT_OF(directive_tables); i++) {
        for (const Directive *directive = directive_tables[i]; directive->obey; directive++) {
            ShortName key = short_name_load(directive->name, SHORT_NAME);
            uint32_t slot = x64_name_slot(key.low, key.high, DIRECTIVE_SLOT_BITS);
            while (as->directives[slot % COUNT_OF(as->directives)])
                slot++;
            as->directives[slot % COUNT_OF(as->directives)] = directive;
        }
    }
}

static ALWAYS_INLINE const Directive *find_by_key(const Assembler *as, Str name, ShortName key) {
    for (uint32_t slot = x64_name_slot(key.low, key.high, DIRECTIVE_SLOT_BITS);; slot++) {
        const Directive *directive = as->directives[slot % COUNT_OF(as->directives)];
        if (!directive)
            return NULL;
        ShortName other = short_name_load(directive->name, SHORT_NAME);
        if (LIKELY(other.low == key.low && other.high == key.high) &&
            (name.length < SHORT_NAME || word_is(name, directive->name)))
            return directive;
    }
}

static ALWAYS_INLINE const Directive *find_directive(const Assembler *as, Str name) {
    const Directive *directive = find_by_key(as, name, key_of(name));
    return LIKELY(directive) ? directive : find_by_key(as, name, key_in_lower_case(name));
}

static COLD _Noreturn void fail_at_directive(Assembler *as, Str name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(directive_tables); i++)
        for (const Directive *directive = directive_tables[i]; directive->obey; directive++)
            suggestion_consider(&suggestion, str_from(directive->name));
    if (suggestion.best.length)
        as_fail(as, name.data, "there is no directive called '%.*s'; did you mean '%.*s'?", STR_ARGS(name),
                STR_ARGS(suggestion.best));
    as_fail(as, name.data, "there is no directive called '%.*s'", STR_ARGS(name));
}

// ---- Sources

Source as_source_of_file(Assembler *as, Str contents, const char *path, SrcLoc included_from) {
    Str mark = STR("\xef\xbb\xbf");
    if (str_starts_with(contents, mark))
        contents = (Str){contents.data + mark.length, contents.length - mark.length};
    SrcLoc loc = source_add_file(as->diags->sources, contents, (Presumed){.path = path, .line = 1}, included_from);
    return (Source){.start = contents.data,
                    .end = contents.data + contents.length,
                    .loc = loc,
                    .path = path,
                    .counted = contents.data};
}

Source as_source_of_text(Assembler *as, Str text, SrcLoc loc) {
    enum { PADDING = 24 };
    char *copy = arena_alloc(&as->arena, text.length + PADDING);
    if (text.length)
        memcpy(copy, text.data, text.length);
    memset(copy + text.length, 0, PADDING);
    return (Source){.start = copy, .end = copy + text.length, .origin = copy, .loc = loc, .is_flat = true};
}

void as_fail_of_expansion(Assembler *as) {
    diag_fatal(as->diags, as_loc(as, as->statement), "macros, repetitions and includes give more than %d MB of text",
               MAX_EXPANDED_BYTES >> 20);
}

void as_push_source(Assembler *as, Source source) {
    enum { COST_OF_A_TURN = 16 };
    // These are fatal, or each level of a runaway recursion would report them again.
    if (as->outer_sources.count > MAX_SOURCE_DEPTH)
        diag_fatal(as->diags, as_loc(as, as->statement),
                   "macros, repetitions and includes are nested more than %d deep", MAX_SOURCE_DEPTH);
    uint64_t cost = (uint64_t)(source.end - source.start) + COST_OF_A_TURN;
    if (source.repeats >= (MAX_EXPANDED_BYTES - as->expanded_bytes) / cost)
        as_fail_of_expansion(as);
    as->expanded_bytes += cost * (source.repeats + 1);
    source.resume = as->at;
    source.conditions = as->conditions.count;
    VEC_PUSH(&as->arena, &as->outer_sources, as->source);
    as->source = source;
    as->at = source.start;
}

void as_pop_source(Assembler *as) {
    as->at = as->source.resume;
    as->source = as->outer_sources.items[--as->outer_sources.count];
}

// False when the outermost one has ended.
static bool go_on_after_source(Assembler *as) {
    if (as->source.repeats && !as->has_ended) {
        as->source.repeats--;
        as->at = as->source.start;
        return true;
    }
    if (as->conditions.count > as->source.conditions) {
        if (!as->has_ended)
            as_report(as, VEC_LAST(&as->conditions).loc, "this condition has no .endif");
        as->conditions.count = as->source.conditions;
    }
    if (!as->outer_sources.count)
        return false;
    as_pop_source(as);
    if (as->has_ended)
        as->at = as->source.end;
    return true;
}

// `# 12 "name"`, as a preprocessor writes it.
static void obey_line_marker(Assembler *as, const char *line_end) {
    char *after;
    const char *at = as->at + 1;
    at += strncmp(at, "line", 4) == 0 ? 4 : 0;
    if (at[0] != ' ' || !char_is(at[1], CHAR_DIGIT) || line_end == as->source.end)
        return;
    unsigned long line = strtoul(at + 1, &after, 10);
    if (after[0] != ' ' || after[1] != '"' || !memchr(after + 2, '"', (size_t)(line_end - after - 2)) ||
        line > INT32_MAX)
        return;
    as->at = after;
    Presumed presumed = {.path = as_parse_string(as).data, .line = (uint32_t)line};
    SrcLoc next_line = as_loc(as, line_end + 1);
    // gcc ends inline assembly with `# 0 "" 2`, after which the lines are the text's own again.
    if (!*presumed.path || !line) {
        if (*presumed.path)
            return;
        presumed.path = as->source.path;
        for (; as->source.counted <= line_end; as->source.counted++)
            as->source.counted_lines += *as->source.counted == '\n';
        presumed.line = as->source.counted_lines + 1;
    }
    source_presume(as->diags->sources, next_line, presumed);
}

static void skip_comment(Assembler *as) {
    const char *end = as->at < as->source.end ? memchr(as->at, '\n', (size_t)(as->source.end - as->at)) : NULL;
    end = end ? end : as->source.end;
    if (as->source.path && *as->at == '#' && (as->at == as->source.start || as->at[-1] == '\n'))
        obey_line_marker(as, end);
    as->at = end;
}

// ---- Statements

const Directive *as_skip_to_directive(Assembler *as) {
    for (;;) {
        char first = as_peek(as);
        as->statement = as->at;
        if (as->at >= as->source.end)
            return NULL;
        if (first == '#' || first == '/') {
            skip_comment(as);
        } else if (char_is(first, CHAR_ENDS_STATEMENT)) {
            as->at++;
        } else {
            // In a macro's body, a label may be made of parameters.
            Str name = as_take_word(as);
            const char *after = as->at;
            while (char_is(*after, CHAR_NAME) || (*after && strchr("\\()@&", *after)))
                after++;
            const Directive *directive = first == '.' ? find_directive(as, name) : NULL;
            if (*after == ':')
                as->at = after + 1;
            else if (directive)
                return directive;
            else
                as_skip_statement(as);
        }
    }
}

static NOINLINE void obey_unusual_statement(Assembler *as, char first) {
    if (first == '#' || first == '/') {
        skip_comment(as);
    } else if (first == ';') {
        as->at++;
    } else if (first == '\0') {
        diag_fatal(as->diags, as_loc(as, as->at), "this is not assembly text: it holds a NUL byte");
    } else if (first == '{') {
        as_parse_instruction(as, (Str){as->at, 0});
    } else if (first == '"') {
        Str name = as_parse_name(as);
        if (as_take(as, '=')) {
            as_parse_assignment(as, name, ASSIGN_VARIABLE);
            as_expect_end(as);
        } else {
            as_expect(as, ':');
            as_define_label(as, name, as->statement);
        }
    } else if (char_is(first, CHAR_DIGIT)) {
        Str digits = {as->at, strspn(as->at, "0123456789")};
        as->at += digits.length;
        as_expect(as, ':');
        as_define_numbered_label(as, digits);
    } else {
        as_fail_expecting(as, "a label, a directive or an instruction");
    }
}

static ALWAYS_INLINE void obey_named_statement(Assembler *as) {
    Str name = name_at(as->at);
    as->at += name.length;
    char next = as_peek(as);
    if (next == ':') {
        as->at++;
        as_define_label(as, name, name.data);
        return;
    }
    uint32_t depth = as->outer_sources.count;
    const Directive *directive;
    if (UNLIKELY(next == '=')) {
        as->at++;
        as_parse_assignment(as, name, as_take(as, '=') ? ASSIGN_TEXT : ASSIGN_VARIABLE);
    } else if (*name.data == '.' && (directive = find_directive(as, name))) {
        directive->obey(as, directive->argument);
    } else if (UNLIKELY(as->macros.count) && as_expand_macro(as, name)) {
        return;
    } else if (UNLIKELY(*name.data == '.')) {
        fail_at_directive(as, name);
    } else {
        as_parse_instruction(as, name);
    }
    if (UNLIKELY(*as->at != '\n') && as->outer_sources.count == depth && as->at < as->source.end)
        as_expect_end(as);
}

static NOINLINE void obey_statements(Assembler *as) {
    for (;;) {
        const char *at = as->at;
        at += *at == '\n';
        at += *at == '\t';
        as->at = at;
        char first = as_peek(as);
        as->statement = as->at;
        if (UNLIKELY(as->at >= as->source.end)) {
            if (!go_on_after_source(as))
                return;
        } else if (LIKELY(starts_name(first))) {
            obey_named_statement(as);
        } else if (first != '\n') {
            obey_unusual_statement(as, first);
        }
    }
}

void as_read(Assembler *as, Source source) {
    as->source = source;
    as->at = as->has_ended ? source.end : source.start;
    if (setjmp(as->recovery)) {
        as->modifier = NULL;
        as->address = NULL;
        as->depth = 0;
        while (as->source.is_expression)
            as_pop_source(as);
        if (as->at < as->source.end)
            as_skip_statement(as);
    }
    obey_statements(as);
}
