// driver/machine_options.h: `-march=`, `-mtune=`, and the `-m` options that switch an instruction set.
#pragma once

#include "base/diag.h"
#include "c/options.h"

typedef struct {
    const char *architecture, *tuning; // NULL unless given
    FeatureChoice features;
    const char *crippling; // the option that took away registers which the back end needs
} MachineChoices;

// False if `word` is none of these options.
bool machine_option_apply(MachineChoices *choices, Diags *diags, const char *word);
// Due once, after the last option.
void machine_choices_resolve(const MachineChoices *choices, Diags *diags, COptions *options);
