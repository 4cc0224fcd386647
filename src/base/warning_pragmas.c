#include "base/warning_pragmas.h"

#include "base/vec.h"

// Each holds those of the next.
typedef struct {
    WarningSet named, on, errors;
} State;

typedef struct {
    PragmaPlace place;
    State state;
} Change;

typedef struct Pushed Pushed;
struct Pushed {
    State state;
    const Pushed *outer;
};

struct WarningHistory {
    VEC(Change) changes; // in the order of reading; newer histories share the items
    const Pushed *pushed;
    WarningSet turned_on;
};

static WarningHistory *successor(Arena *arena, const WarningHistory *history) {
    WarningHistory *next = ARENA_NEW(arena, WarningHistory);
    if (history)
        *next = *history;
    return next;
}

static State state_after(const WarningHistory *history, uint32_t change_count) {
    return change_count ? history->changes.items[change_count - 1].state : (State){0};
}

const WarningHistory *warning_pragma_push(Arena *arena, const WarningHistory *history) {
    WarningHistory *next = successor(arena, history);
    Pushed *pushed = ARENA_NEW(arena, Pushed);
    *pushed = (Pushed){state_after(next, next->changes.count), next->pushed};
    next->pushed = pushed;
    return next;
}

// With nothing pushed, it goes back to the command line's.
const WarningHistory *warning_pragma_pop(Arena *arena, const WarningHistory *history, PragmaPlace place) {
    WarningHistory *next = successor(arena, history);
    VEC_PUSH(arena, &next->changes, (Change){place, next->pushed ? next->pushed->state : (State){0}});
    next->pushed = next->pushed ? next->pushed->outer : NULL;
    return next;
}

static WarningSet with_members(WarningSet set, bool before_c99, bool turns_on) {
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        const WarningInfo *info = &warning_info[warning];
        WarningRule rule = warning_rule(warning, before_c99);
        bool follows = rule == ON_WITH_EITHER || (!turns_on && rule != ON_BY_NAME && info->rule >= ON_WITH_EITHER);
        if (follows && set & (warning_bit(info->first) | warning_bit(info->second)))
            set |= warning_bit(warning);
    }
    return set;
}

const WarningHistory *warning_pragma_set(Arena *arena, const WarningHistory *history, PragmaPlace place,
                                         const WarningLevels *levels, WarningSet named, Severity severity) {
    WarningHistory *next = successor(arena, history);
    State state = state_after(next, next->changes.count);
    named = with_members(named, levels->before_c99, severity != SEVERITY_IGNORED);
    state.named |= named;
    state.on = severity == SEVERITY_IGNORED ? state.on & ~named : state.on | named;
    state.errors = severity == SEVERITY_ERROR ? state.errors | named : state.errors & ~named;
    next->turned_on |= state.on;
    VEC_PUSH(arena, &next->changes, (Change){place, state});
    return next;
}

WarningSet warning_pragmas_turned_on(const WarningHistory *history) {
    return history ? history->turned_on : 0;
}

static Severity severity_in(State state, WarningSet warning, Severity otherwise) {
    return state.errors & warning  ? SEVERITY_ERROR
           : state.on & warning    ? SEVERITY_WARNING
           : state.named & warning ? SEVERITY_IGNORED
                                   : otherwise;
}

Severity warning_severity_at(const WarningHistory *history, SourceMap *sources, Warning warning, SrcLoc loc,
                             Severity otherwise) {
    const Change *changes = history->changes.items;
    loc = source_outermost(sources, loc);
    uint32_t passed = 0;
    for (uint32_t end = history->changes.count; passed < end;) {
        uint32_t middle = passed + (end - passed) / 2;
        if (source_is_before(sources, changes[middle].place.last, loc))
            passed = middle + 1;
        else
            end = middle;
    }
    Severity severity = severity_in(state_after(history, passed), warning_bit(warning), otherwise);
    for (; passed < history->changes.count && !source_is_before(sources, loc, changes[passed].place.first); passed++)
        severity = MIN(severity, severity_in(changes[passed].state, warning_bit(warning), otherwise));
    return severity;
}
