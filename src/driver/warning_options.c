#include "driver/warning_options.h"

#include "driver/gcc_names.h"

static bool skip(const char **text, Str prefix) {
    bool found = str_starts_with(str_from(*text), prefix);
    *text += found ? prefix.length : 0;
    return found;
}

static void choose(WarningChoice *choice, WarningChoice change) {
    choice->enabled = change.enabled ? change.enabled : choice->enabled;
    choice->as_error = change.as_error ? change.as_error : choice->as_error;
}

// The options that are about all warnings. False if it is none of them.
static bool apply_switch(WarningChoices *choices, const char *text, bool on) {
    bool *flag = strcmp(text, "error") == 0            ? &choices->all_are_errors
                 : strcmp(text, "system-headers") == 0 ? &choices->system_headers
                 : strcmp(text, "fatal-errors") == 0   ? &choices->fatal_errors
                                                       : NULL;
    if (flag)
        *flag = on;
    return flag;
}

WarningOptionResult warning_option_apply(WarningChoices *choices, const char *text) {
    bool on = !skip(&text, STR("no-"));
    if (apply_switch(choices, text, on))
        return WARNING_OPTION_TAKEN;
    WarningChoice change = {.enabled = on ? CHOICE_YES : CHOICE_NO};
    if (skip(&text, STR("error=")) ||
        (strcmp(text, "error-implicit-function-declaration") == 0 && skip(&text, STR("error-"))))
        change = on ? (WarningChoice){CHOICE_YES, CHOICE_YES} : (WarningChoice){.as_error = CHOICE_NO};

    Str name = str_from(text);
    WarningSet named = warnings_named(name);
    bool known = (named && !strchr(text, '=')) || gcc_names_have(gcc_c_warnings, text);
    if (known && str_ends_with(name, STR("=0")))
        change.enabled = CHOICE_NO;
    if (named & warning_bit(WARN_IMPLICIT_FALLTHROUGH) && change.enabled)
        choices->any_comment_falls_through = str_ends_with(name, STR("=1"));
    for (Warning warning = 0; known && warning < WARNING_COUNT; warning++)
        if (named & warning_bit(warning))
            choose(&choices->named[warning], change);
    if (known)
        return WARNING_OPTION_TAKEN;
    if (gcc_names_have(gcc_cxx_warnings, text))
        return WARNING_OPTION_FOR_CXX;
    // Turning off a warning of some newer compiler is harmless, and gcc lets it pass.
    return change.enabled == CHOICE_NO ? WARNING_OPTION_TAKEN : WARNING_OPTION_UNKNOWN;
}

// What a warning takes from its groups, which have been resolved. Where they disagree, the milder one counts.
static WarningChoice inherited(const WarningChoice *resolved, const WarningInfo *info) {
    WarningChoice first = resolved[info->first], second = resolved[info->second], choice = first;
    choose(&choice, second);
    if (first.enabled == CHOICE_NO || (info->rule == ON_WITH_BOTH && first.enabled != second.enabled))
        choice.enabled = CHOICE_NO;
    if (first.as_error == CHOICE_NO)
        choice.as_error = CHOICE_NO;
    return choice;
}

WarningLevels warning_choices_resolve(const WarningChoices *choices, bool before_c99) {
    WarningLevels levels = {.silent = choices->silent,
                            .before_c99 = before_c99,
                            .system_headers = choices->system_headers,
                            .pedantic_errors = choices->pedantic_errors,
                            .any_comment_falls_through = choices->any_comment_falls_through,
                            .stops_at_first_error = choices->fatal_errors,
                            .most_errors = choices->most_errors};
    WarningChoice resolved[WARNING_COUNT];
    for (Warning warning = 0; warning < WARNING_COUNT && !choices->silent; warning++) {
        const WarningInfo *info = &warning_info[warning];
        WarningRule rule = warning_rule(warning, before_c99);
        WarningChoice *choice = &resolved[warning], named = choices->named[warning];
        *choice = (WarningChoice){.enabled = rule == ON_BY_DEFAULT ? CHOICE_YES : CHOICE_UNSET};
        if (info->rule >= ON_WITH_EITHER && rule != ON_BY_NAME && !named.enabled)
            choose(choice, inherited(resolved, info));
        choose(choice, named);
        bool is_error = choice->as_error ? choice->as_error == CHOICE_YES : choices->all_are_errors;
        if (choice->enabled == CHOICE_YES)
            levels.severity[warning] = is_error ? SEVERITY_ERROR : SEVERITY_WARNING;
        if (choice->as_error == CHOICE_NO)
            levels.never_errors |= warning_bit(warning);
    }
    return levels;
}
