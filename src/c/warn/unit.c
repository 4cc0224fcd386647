// When the checks run.
#include "c/warn/flow.h"
#include "c/warn/warn.h"

void checks_update(Parser *p) {
    Checks *checks = &p->checks;
    const WarningLevels *levels = p->diags->levels;
    checks->pragmas = p->diags->pragmas;
    checks->enabled = warning_pragmas_turned_on(checks->pragmas);
    WarningSet defaults = warning_bit(WARN_IMPLICIT_FUNCTION) | warning_bit(WARN_IMPLICIT_INT);
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (levels->severity[warning])
            checks->enabled |= warning_bit(warning);
        if (warning_info[warning].rule == ON_BY_DEFAULT)
            defaults |= warning_bit(warning);
    }
    checks->is_always_on = checks->enabled & ~defaults;
    checks->is_on |= checks->is_always_on;
    checks->is_pedantic = warns_of(p, WARN_PEDANTIC);
}

void check_function_end(Parser *p, Entity *function, FunctionBody *body, Scope outer) {
    if (!checking(p))
        return;
    p->checks.is_on = p->checks.is_always_on || body->outer;
    if (!has_only_warnings(p->diags))
        return;
    check_block_names(p, outer);
    check_unused_labels(p);
    body->awaits_flow_checks = function->is_inline && !body->outer;
    if (!body->awaits_flow_checks)
        check_flow(p->unit, function, body, p->trees);
}

void check_unit_end(Parser *p) {
    if (!p->checks.enabled || !has_only_warnings(p->diags))
        return;
    if (!p->at[-1].loc.offset)
        uses_extension(p, EXTENSION_EMPTY_UNIT, here(p));
    VEC_EACH(each, &p->unit->unfinished)
        if ((*each)->kind == ENTITY_FUNCTION && (*each)->body && function_is_inline_only(*each))
            check_inline_statics(p, *each);
    check_unused_in_unit(p);
}
