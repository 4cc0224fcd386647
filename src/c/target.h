// c/target.h: the text of a `target` attribute or pragma, such as "arch=haswell,no-bmi2".
#pragma once

#include "base/diag.h"
#include "x64/features.h"

// Changes `features` as `text` says. After an error, which is reported, it leaves them alone and gives false.
bool target_apply(Diags *diags, SrcLoc loc, Str text, FeatureSet *features);
