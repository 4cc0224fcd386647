#include "c/target.h"

#include "base/words.h"
#include "x64/processors.h"

// They only steer the choice of instructions.
static const char tunings[] = "default cld fancy-math-387 ieee-fp inline-all-stringops inline-stringops-dynamically "
                              "align-stringops recip no-cld no-fancy-math-387 no-ieee-fp no-inline-all-stringops "
                              "no-inline-stringops-dynamically no-align-stringops no-recip ";

static bool report_unknown(Diags *diags, SrcLoc loc, const char *what, Str name, Str near) {
    Diag *diag = diag_error(diags, loc, "the target names the unknown %s '%.*s'", what, STR_ARGS(name));
    if (near.length)
        diag_help(diag, "did you mean '%.*s'?", STR_ARGS(near));
    return false;
}

static bool apply_word(Diags *diags, SrcLoc loc, Str word, FeatureSet *base, FeatureChoice *choice) {
    Str value = word, key = str_take_until(&value, '=');
    if (str_equal(key, STR("arch"))) {
        const Processor *processor = processor_named(value);
        if (processor)
            *base = processor_features(processor);
        return processor || report_unknown(diags, loc, "processor", value, processor_suggest(value));
    }
    if (str_equal(key, STR("tune")))
        return processor_is_tunable(value) || report_unknown(diags, loc, "processor", value, processor_suggest(value));
    if (str_equal(key, STR("prefer-vector-width")) || str_equal(word, STR("fpmath=sse")) ||
        word_is_among(tunings, word))
        return true;

    FeatureSwitch result = features_choose(choice, word);
    if (result == SWITCH_UNKNOWN && !str_equal(key, STR("fpmath")))
        return report_unknown(diags, loc, "instruction set", word, features_suggest(word));
    if (result == SWITCH_TAKEN && features_suffice(~choice->off))
        return true;
    diag_error(diags, loc, "Lathe does not support the target '%.*s' yet", STR_ARGS(word));
    return false;
}

bool target_apply(Diags *diags, SrcLoc loc, Str text, FeatureSet *features) {
    FeatureSet base = *features;
    FeatureChoice choice = {0};
    while (text.length) {
        Str word = str_take_until(&text, ',');
        if (word.length && !apply_word(diags, loc, word, &base, &choice))
            return false;
    }
    *features = features_chosen(base, choice);
    return true;
}
