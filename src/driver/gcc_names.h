// driver/gcc_names.h: gcc 12's options that Lathe knows only by name.
//
// Build systems probe for an option by trying it, so we accept what gcc accepts and no more, unless ignoring it
// would change what a program means. Each list is of names between spaces; a `*` ends a name that is a prefix.
#pragma once

#include <stdbool.h>

// These follow "-W".
extern const char gcc_c_warnings[], gcc_cxx_warnings[];

// These follow "-". A switch, which starts with f, g or m, also stands for its "no-" form.
extern const char gcc_harmless_switches[]; // they only tune, or permit what we do not do
extern const char gcc_missing_switches[];  // they have an effect that Lathe lacks; their "no-" forms are harmless
extern const char gcc_cxx_switches[];
extern const char gcc_harmless_options[], gcc_missing_options[]; // just as they are spelt

bool gcc_names_have(const char *list, const char *name);
