#include "cli/warning_options.h"

#include "cli/gcc_names.h"

static const struct {
    const char *name;
    WarningGroup group;
} groups[] = {
    {"all", WARNS_WITH_ALL}, {"extra", WARNS_WITH_EXTRA}, {"", WARNS_WITH_EXTRA}, {"pedantic", WARNS_WITH_PEDANTIC}};

static bool skip(const char **text, Str prefix) {
    bool found = str_starts_with(str_from(*text), prefix);
    *text += found ? prefix.length : 0;
    return found;
}

static void choose(WarningChoice *choice, WarningChoice change) {
    choice->enabled = change.enabled ? change.enabled : choice->enabled;
    choice->as_error = change.as_error ? change.as_error : choice->as_error;
}

// False if Lathe has no warning or group of that name.
static bool choose_by_name(WarningChoices *choices, Str name, WarningChoice change) {
    if (str_equal(name, STR("implicit"))) {
        choose(&choices->named[WARN_IMPLICIT_INT], change);
        choose(&choices->named[WARN_IMPLICIT_FUNCTION], change);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (str_equal(name, str_from(groups[i].name))) {
            choose(&choices->groups[groups[i].group], change);
            return true;
        }
    }
    for (int i = 0; i < WARNING_COUNT; i++) {
        if (warning_info[i].name && str_equal(name, str_from(warning_info[i].name))) {
            choose(&choices->named[i], change);
            return true;
        }
    }
    return false;
}

WarningOptionResult warning_option_apply(WarningChoices *choices, const char *text) {
    bool on = !skip(&text, STR("no-"));
    if (strcmp(text, "error") == 0) {
        choices->all_are_errors = on;
        return WARNING_OPTION_TAKEN;
    }
    if (strcmp(text, "system-headers") == 0) {
        choices->system_headers = on;
        return WARNING_OPTION_TAKEN;
    }
    WarningChoice change = {.enabled = on ? CHOICE_YES : CHOICE_NO};
    if (skip(&text, STR("error=")) ||
        (strcmp(text, "error-implicit-function-declaration") == 0 && skip(&text, STR("error-"))))
        change = on ? (WarningChoice){CHOICE_YES, CHOICE_YES} : (WarningChoice){.as_error = CHOICE_NO};

    bool known = gcc_names_have(gcc_c_warnings, text);
    Str name = {text, known ? strcspn(text, "=") : strlen(text)};
    if (strcmp(text + name.length, "=0") == 0) // a level, as in -Wformat=0
        change.enabled = CHOICE_NO;
    if (choose_by_name(choices, name, change) || known)
        return WARNING_OPTION_TAKEN;
    if (gcc_names_have(gcc_cxx_warnings, text))
        return WARNING_OPTION_FOR_CXX;
    // Turning off a warning of some newer compiler is harmless, and gcc lets it pass.
    return change.enabled == CHOICE_NO ? WARNING_OPTION_TAKEN : WARNING_OPTION_UNKNOWN;
}

static WarningGroup group_of(Warning warning, bool before_c99) {
    bool allowed_by_c89 = warning == WARN_IMPLICIT_INT || warning == WARN_IMPLICIT_FUNCTION;
    return before_c99 && allowed_by_c89 ? WARNS_WITH_ALL : warning_info[warning].group;
}

WarningLevels warning_choices_resolve(const WarningChoices *choices, bool before_c99) {
    WarningLevels levels = {.system_headers = choices->system_headers, .pedantic_errors = choices->pedantic_errors};
    for (Warning warning = 0; warning < WARNING_COUNT && !choices->silent; warning++) {
        WarningGroup group = group_of(warning, before_c99);
        WarningChoice choice = {group == WARNS_BY_DEFAULT ? CHOICE_YES : CHOICE_NO,
                                choices->all_are_errors ? CHOICE_YES : CHOICE_NO};
        choose(&choice, choices->groups[group]);
        choose(&choice, choices->named[warning]);
        if (choice.enabled == CHOICE_YES)
            levels.severity[warning] = choice.as_error == CHOICE_YES ? SEVERITY_ERROR : SEVERITY_WARNING;
    }
    return levels;
}
