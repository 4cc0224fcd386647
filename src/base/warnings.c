#include "base/warnings.h"

#define AS_INFO(id, name, ...) [WARN_##id] = {name, __VA_ARGS__},
const WarningInfo warning_info[WARNING_COUNT] = {WARNINGS(AS_INFO)};

static WarningSet named_exactly(Str name) {
    WarningSet set = 0;
    for (Warning warning = WARN_UNNAMED + 1; warning < WARNING_COUNT; warning++) {
        const char *own = warning_info[warning].name;
        if (own[0] == name.data[0] && str_equal(name, str_from(own)))
            set |= warning_bit(warning);
    }
    return set;
}

WarningSet warnings_named(Str name) {
    if (!name.length)
        return warning_bit(WARN_EXTRA);
    if (str_equal(name, STR("shadow=global")))
        return warning_bit(WARN_SHADOW);
    WarningSet set = named_exactly(name);
    char last = name.data[name.length - 1];
    size_t level_length = last == '=' ? 1 : last >= '0' && last <= '9' ? 2 : 0;
    bool has_level = level_length && name.length > level_length && name.data[name.length - level_length] == '=';
    return set || !has_level ? set : named_exactly((Str){name.data, name.length - level_length});
}

WarningRule warning_rule(Warning warning, bool before_c99) {
    if (before_c99)
        return warning_info[warning].rule;
    switch (warning) {
    case WARN_IMPLICIT_FUNCTION:
    case WARN_IMPLICIT_INT: return ON_BY_DEFAULT;
    case WARN_DECLARATION_AFTER_STATEMENT:
    case WARN_LONG_LONG:
    case WARN_VLA: return ON_BY_NAME;
    default: return warning_info[warning].rule;
    }
}

WarningLevels warning_default_levels(void) {
    WarningLevels levels = {0};
    for (Warning warning = 0; warning < WARNING_COUNT; warning++)
        levels.severity[warning] = warning_rule(warning, false) == ON_BY_DEFAULT ? SEVERITY_WARNING : SEVERITY_IGNORED;
    return levels;
}
