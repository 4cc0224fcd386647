#include "cli/make_rule.h"

enum { LINE_WIDTH = 72 }; // where gcc breaks its lines

typedef enum { AS_PREREQUISITE, AS_TARGET } Role;

typedef struct {
    Arena *arena;
    Bytes text;
    size_t column;
} Rule;

static void put(Rule *rule, Str text) {
    bytes_append(rule->arena, &rule->text, text.data, text.length);
}

static const char *without_dot_slash(const char *path) {
    while (path[0] == '.' && path[1] == '/')
        path += 1 + strspn(path + 1, "/");
    return path;
}

// How many times make strips backslashes before `character`. gcc quotes only blanks and '#'. We leave '[' alone
// as it does, since make falls back on the plain name, and Ninja, which reads these rules too, would lose it.
static unsigned unquotings(char character, Role role) {
    if (character == ';')
        return 2;
    return strchr(" \t#:*?", character) || character == (role == AS_TARGET ? '%' : '|');
}

static Str quote(Arena *arena, const char *path, Role role) {
    if (strchr(path, '\n'))
        diag_error(arena->pool->diags, NO_LOC, "a rule for make cannot name '%s', which holds a line break", path);
    Rule quoted = {.arena = arena};
    size_t backslashes = 0; // just before `at`: each stripping halves them, and takes one more
    for (const char *at = without_dot_slash(path); *at; at++) {
        for (size_t i = backslashes + 1; i < (backslashes + 1) << unquotings(*at, role); i++)
            put(&quoted, STR("\\"));
        backslashes = *at == '\\' ? backslashes + 1 : 0;
        put(&quoted, *at == '$' ? STR("$$") : (Str){at, 1});
    }
    return bytes_text(&quoted.text);
}

static void put_name(Rule *rule, Str name) {
    if (rule->column && rule->column + name.length > LINE_WIDTH) {
        put(rule, STR(" \\\n "));
        rule->column = 1;
    } else if (rule->column) {
        put(rule, STR(" "));
        rule->column++;
    }
    put(rule, name);
    rule->column += name.length;
}

static void put_targets(Rule *rule, const RuleOptions *options, const char *fallback) {
    VEC_EACH(target, &options->targets)
        put_name(rule, target->needs_quoting ? quote(rule->arena, target->text, AS_TARGET) : str_from(target->text));
    if (!options->targets.count)
        put_name(rule, quote(rule->arena, fallback, AS_TARGET));
    put(rule, STR(":"));
    rule->column++;
}

static bool is_listed(const RuleOptions *options, const Dependency *dependency) {
    bool is_standard_input = strcmp(dependency->path, "-") == 0 || strcmp(dependency->path, "<stdin>") == 0;
    return !is_standard_input && !(dependency->is_system && options->skips_system_headers);
}

// With it, make carries on when the header has been deleted. A bare '=' would turn it into an assignment.
static void put_empty_rule(Rule *rule, const char *header) {
    Str name = quote(rule->arena, header, AS_TARGET);
    for (size_t i = 0; i < name.length; i++)
        put(rule, name.data[i] == '=' ? STR("$(strip =)") : (Str){name.data + i, 1});
    put(rule, STR(":\n"));
}

Str make_rule(Arena *arena, const RuleOptions *options, const char *target, const Dependencies *dependencies) {
    Rule rule = {.arena = arena};
    put_targets(&rule, options, target);
    VEC_EACH(dependency, dependencies)
        if (is_listed(options, dependency))
            put_name(&rule, quote(arena, dependency->path, AS_PREREQUISITE));
    put(&rule, STR("\n"));
    for (uint32_t i = 1; options->phony_headers && i < dependencies->count; i++)
        if (is_listed(options, &dependencies->items[i]))
            put_empty_rule(&rule, dependencies->items[i].path);
    return bytes_text(&rule.text);
}
