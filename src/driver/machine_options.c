#include "driver/machine_options.h"

static const char *value_after(const char *word, const char *prefix) {
    return str_starts_with(str_from(word), str_from(prefix)) ? word + strlen(prefix) : NULL;
}

bool machine_option_apply(MachineChoices *choices, Diags *diags, const char *word) {
    const char *value;
    if ((value = value_after(word, "-march="))) {
        choices->architecture = value;
    } else if ((value = value_after(word, "-mtune="))) {
        choices->tuning = value;
    } else {
        value = value_after(word, "-m");
        FeatureSwitch result = value ? features_choose(&choices->features, str_from(value)) : SWITCH_UNKNOWN;
        if (result == SWITCH_UNSUPPORTED)
            diag_error(diags, NO_LOC, "Lathe does not support '%s' yet", word);
        if (features_suffice(~choices->features.off))
            choices->crippling = NULL;
        else if (!choices->crippling)
            choices->crippling = word;
        return result != SWITCH_UNKNOWN;
    }
    return true;
}

static void report_unknown_processor(Diags *diags, const char *option, const char *name) {
    Diag *diag = diag_error(diags, NO_LOC, "bad value '%s' for '%s': no x86-64 processor has that name", name, option);
    Str near = processor_suggest(str_from(name));
    if (near.length && !str_equal(near, str_from(name)))
        diag_help(diag, "did you mean '%.*s'?", STR_ARGS(near));
}

void machine_choices_resolve(const MachineChoices *choices, Diags *diags, COptions *options) {
    const char *architecture = choices->architecture, *tuning = choices->tuning;
    if (architecture && !(options->processor = processor_named(str_from(architecture))))
        report_unknown_processor(diags, "-march=", architecture);
    if (tuning && !processor_is_tunable(str_from(tuning)))
        report_unknown_processor(diags, "-mtune=", tuning);
    if (!tuning && architecture && !value_after(architecture, "x86-64"))
        tuning = architecture;
    options->tuning = tuning ? processor_named(str_from(tuning)) : NULL;

    FeatureSet base = options->processor ? processor_features(options->processor) : BASELINE_FEATURES;
    options->features = features_chosen(base, choices->features);
    if (choices->crippling)
        diag_error(diags, NO_LOC, "Lathe does not support '%s' yet: its code needs the SSE2 and x87 registers",
                   choices->crippling);
}
