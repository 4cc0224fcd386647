// x64/processors.h: the processors that `-march=` and `-mtune=` name.
#pragma once

#include "x64/features.h"

// Each list has a space after each word.
typedef struct {
    const char *names;
    const char *macros; // `__WORD` and `__WORD__` are defined for each, and `__tune_WORD__` when it is tuned for
    const char *base;   // the processor whose features it has too, or NULL
    const char *added;  // for features_listed
} Processor;

// NULL if `-march=` does not take that name.
const Processor *processor_named(Str name);
FeatureSet processor_features(const Processor *processor);
// Whether `-mtune=` takes that name.
bool processor_is_tunable(Str name);
// The nearest name to an unknown one, or an empty text.
Str processor_suggest(Str name);
