// base/warning_pragmas.h: what `#pragma GCC diagnostic` has made of each warning, at each place in a unit.
//
// The preprocessor makes a new history for each pragma and never changes an old one, so a thread that lags behind it
// can keep the history that came with its tokens.
#pragma once

#include "base/source.h"
#include "base/warnings.h"

typedef struct WarningHistory WarningHistory;

// The stretch of a file that holds a pragma: the directive, or the outermost macro invocation that it comes from.
typedef struct {
    SrcLoc first, last;
} PragmaPlace;

// Each takes the history so far, or NULL. `named` may hold groups.
const WarningHistory *warning_pragma_push(Arena *arena, const WarningHistory *history);
const WarningHistory *warning_pragma_pop(Arena *arena, const WarningHistory *history, PragmaPlace place);
const WarningHistory *warning_pragma_set(Arena *arena, const WarningHistory *history, PragmaPlace place,
                                         const WarningLevels *levels, WarningSet named, Severity severity);

// Those that some pragma has turned on.
WarningSet warning_pragmas_turned_on(const WarningHistory *history);

// `otherwise` is the severity where no pragma has named the warning. The tokens of one macro invocation have no order
// among their locations, so all get the mildest of the severities that its pragmas go through.
Severity warning_severity_at(const WarningHistory *history, SourceMap *sources, Warning warning, SrcLoc loc,
                             Severity otherwise);
