// cli/make_rule.h: the rule that -M writes, which tells make what an object depends on.
#pragma once

#include "driver/command.h"

// `target` is used if the options name none. A name that make cannot read back is an error.
Str make_rule(Arena *arena, const RuleOptions *options, const char *target, const Dependencies *dependencies);
