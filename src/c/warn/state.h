// c/warn/state.h: what the checks keep in the parser.
#pragma once

#include "base/warning_pragmas.h"
#include "c/tree.h"

typedef struct {
    // Whether the parser calls the checks. That is so if a warning beyond the default ones is on, and for the rest of
    // a function in which one of the default ones has something to look for.
    bool is_on;
    bool is_always_on;
    bool is_pedantic;
    bool announces_fallthrough;    // the attribute has been seen, and no case since
    WarningSet enabled;            // at some place in what has been read
    const WarningHistory *pragmas; // that `enabled` takes into account

    struct {
        const Expr *operand; // NULL if it was a type
        const Type *type;
        SrcLoc loc;
    } last_sizeof;
    VEC(Entity *) internal_names;
    NameMap old_style_functions;
} Checks;
