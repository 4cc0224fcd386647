// driver/input_kind.h: which language a file on the command line is in.
#pragma once

#include "driver/command.h"

typedef struct Language Language;

// The argument of -x. NULL stands for "none", and follows an error.
const Language *language_named(Diags *diags, const char *name);
// With no `language`, the suffix decides. A language that Lathe does not compile is an error.
InputKind input_kind(Diags *diags, const Language *language, const char *path);
