// driver/warning_options.h: from -W options to the severity of each warning.
//
// As in gcc, an option that names a warning beats one that names its group, whichever comes first.
#pragma once

#include "base/diag.h"

typedef enum { CHOICE_UNSET, CHOICE_NO, CHOICE_YES } Choice;

typedef struct {
    Choice enabled, as_error;
} WarningChoice;

// A zeroed one stands for no options.
typedef struct {
    WarningChoice named[WARNING_COUNT];
    bool silent, all_are_errors, pedantic_errors, system_headers, fatal_errors, any_comment_falls_through;
    uint32_t most_errors;
} WarningChoices;

typedef enum { WARNING_OPTION_TAKEN, WARNING_OPTION_FOR_CXX, WARNING_OPTION_UNKNOWN } WarningOptionResult;

// `text` is what follows "-W".
WarningOptionResult warning_option_apply(WarningChoices *choices, const char *text);
WarningLevels warning_choices_resolve(const WarningChoices *choices, bool before_c99);
