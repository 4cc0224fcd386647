// The macros that tell of the processor, and the pragmas that change its instruction sets.
//
// The preprocessor runs ahead of the parser, so it keeps the stack of sets, and tells the parser each new one.
#include "c/target.h"

#include "c/pp/state.h"

static void append_macro(Preprocessor *pp, const char *before, Str stem, const char *after) {
    bytes_append(&pp->arena, &pp->text, before, strlen(before));
    bytes_append(&pp->arena, &pp->text, stem.data, stem.length);
    bytes_append(&pp->arena, &pp->text, after, strlen(after));
}

const char *pp_target_macros(Preprocessor *pp) {
    const COptions *options = pp->options;
    pp->text.count = 0;
    for (Str stems = str_from(options->processor ? options->processor->macros : "k8 "); stems.length;) {
        Str stem = str_take_until(&stems, ' ');
        append_macro(pp, "__", stem, " 1\n");
        append_macro(pp, "__", stem, "__ 1\n");
    }
    for (Str stems = str_from(options->tuning ? options->tuning->macros : ""); stems.length;)
        append_macro(pp, "__tune_", str_take_until(&stems, ' '), "__ 1\n");
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (features_have(options->features, feature) && *feature_macro(feature))
            append_macro(pp, "__", str_from(feature_macro(feature)), "__ 1\n");
    uint32_t size = features_vector_size(options->features);
    append_macro(pp, "__BIGGEST_ALIGNMENT__ ", str_from(size == 64 ? "64" : size == 32 ? "32" : "16"), "\n");
    return arena_string(&pp->arena, bytes_text(&pp->text));
}

static void set_flag_macro(Preprocessor *pp, const char *stem, bool is_defined, SrcLoc loc) {
    PpToken name = pp_make_token(pp, TOKEN_IDENTIFIER, str_from(arena_format(&pp->arena, "__%s__", stem)), loc);
    PpToken words[] = {name, with_space(pp_make_token(pp, TOKEN_NUMBER, STR("1"), loc), PP_SPACE_BIT),
                       pp_token(TOKEN_END, 0, loc)};
    pp_set_macro(pp, name.name, is_defined ? pp_read_definition(pp, &(TokenList){words, 2, 3}) : NULL);
}

static void change_target(Preprocessor *pp, FeatureSet features, SrcLoc loc) {
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (features_have(features ^ pp->target, feature) && *feature_macro(feature))
            set_flag_macro(pp, feature_macro(feature), features_have(features, feature), loc);
    pp->target = features;
}

// Strings with commas between them, perhaps in brackets.
static FeatureSet read_target(Preprocessor *pp, const PpToken *at, SrcLoc loc) {
    const char *text = "";
    bool has_brackets = at->kind == TOKEN_LEFT_PAREN;
    for (at += has_brackets; pp_is_plain_string(pp, *at); at += 1 + (at[1].kind == TOKEN_COMMA))
        text = arena_format(&pp->arena, "%s,%s", text, pp_string_value(pp, *at));
    FeatureSet features = pp->target;
    if (!*text || at->kind != (has_brackets ? TOKEN_RIGHT_PAREN : TOKEN_END))
        diag_error(pp->diags, at->loc, "#pragma GCC target needs strings, found %s", pp_describe(pp, *at));
    else
        target_apply(pp->diags, loc, str_from(text), &features);
    return features;
}

void pp_run_target_pragma(Preprocessor *pp, const char *name, const PpToken *operands, SrcLoc loc) {
    if (strcmp(name, "target") == 0)
        change_target(pp, read_target(pp, operands, loc), loc);
    else if (strcmp(name, "push_options") == 0)
        VEC_PUSH(&pp->arena, &pp->pushed_targets, pp->target);
    else if (strcmp(name, "reset_options") == 0)
        change_target(pp, pp->options->features, loc);
    else if (pp->pushed_targets.count)
        change_target(pp, pp->pushed_targets.items[--pp->pushed_targets.count], loc);
    else
        diag_warning(pp->diags, WARN_PRAGMAS, loc, "#pragma GCC pop_options has no push_options before it");
    if (pp->printer)
        return;

    // The pragma has at least two words and an end, and these take their place.
    pp->line.items[0] = pp_make_token(pp, TOKEN_IDENTIFIER, str_from(name), loc);
    pp->line.items[1] = pp_make_token(pp, TOKEN_NUMBER, str_from(arena_format(&pp->arena, "%#lx", pp->target)), loc);
    pp->line.items[pp->line.count = 2] = pp_token(TOKEN_END, 0, loc);
}
