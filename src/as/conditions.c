// .if and its kin. Only the branch that is taken is ever open: the others are skipped as soon as they are met.
#include "as/scan.h"
#include "as/symbols.h"

typedef enum {
    IF_NONZERO,
    IF_ZERO,
    IF_NEGATIVE,
    IF_NOT_NEGATIVE,
    IF_POSITIVE,
    IF_NOT_POSITIVE,
    IF_DEFINED,
    IF_UNDEFINED,
    IF_BLANK,
    IF_NOT_BLANK,
    IF_SAME_TEXT,
    IF_OTHER_TEXT,
    IF_SAME_STRING,
    IF_OTHER_STRING,
} Test; // each odd one is the opposite of the one before

typedef enum { BRANCH_ELSEIF, BRANCH_ELSE, BRANCH_END } Branch;

static void open_condition(Assembler *as, int test);
static void end_branch(Assembler *as, int branch);

// Up to a comma or the statement's end, without its blanks; or between single quotes.
static Str parse_loose_text(Assembler *as, bool ends_at_comma) {
    Bytes text = {0};
    if (as_peek(as) == '\'' && as->at[1 + strcspn(as->at + 1, "'\n")] == '\'') {
        Str quoted = {as->at + 1, strcspn(as->at + 1, "'")};
        as->at += quoted.length + 2;
        return quoted;
    }
    for (bool in_string = false;
         in_string ? *as->at && *as->at != '\n' : !as_at_end(as) && !(ends_at_comma && *as->at == ',');) {
        in_string ^= *as->at == '"';
        VEC_PUSH(&as->arena, &text, *as->at++);
    }
    return bytes_text(&text);
}

static bool is_defined(Assembler *as, Str name) {
    const Symbol *symbol = as_find_symbol(as, name);
    return symbol && symbol->kind != IS_UNDEFINED && symbol->kind != IS_REGISTER;
}

static bool passes(Assembler *as, Test test) {
    Str first;
    switch (test & ~1u) {
    case IF_NONZERO: return as_parse_constant(as) != 0;
    case IF_NEGATIVE: return as_parse_constant(as) < 0;
    case IF_POSITIVE: return as_parse_constant(as) > 0;
    case IF_DEFINED: return is_defined(as, as_parse_name(as));
    case IF_BLANK: return !parse_loose_text(as, false).length;
    case IF_SAME_TEXT:
        first = parse_loose_text(as, true);
        as_expect(as, ',');
        return str_equal(first, parse_loose_text(as, false));
    default:
        first = as_parse_string(as);
        as_expect(as, ',');
        return str_equal(first, as_parse_string(as));
    }
}

static void note_branch(Assembler *as, Branch branch) {
    if (as->conditions.count <= as->source.conditions)
        as_fail(as, as->statement, "there is no .if for this to belong to");
    OpenCondition *condition = &VEC_LAST(&as->conditions);
    if (branch != BRANCH_END && condition->has_else)
        as_fail(as, as->statement, "this condition has had its .else");
    condition->has_else |= branch == BRANCH_ELSE;
    as->conditions.count -= branch == BRANCH_END;
}

// Stops after .endif, or if `may_take`, at the first branch that holds.
static void skip_branches(Assembler *as, bool may_take) {
    size_t depth = 0;
    as_expect_end(as);
    for (const Directive *directive; (directive = as_skip_to_directive(as)); as_skip_statement(as)) {
        depth += directive->obey == open_condition;
        if (directive->obey != end_branch)
            continue;
        if (depth) {
            depth -= directive->argument == BRANCH_END;
            continue;
        }
        note_branch(as, directive->argument);
        if (directive->argument == BRANCH_END ||
            (may_take && (directive->argument == BRANCH_ELSE || passes(as, IF_NONZERO))))
            return;
    }
}

static void open_condition(Assembler *as, int test) {
    VEC_PUSH(&as->arena, &as->conditions, (OpenCondition){.loc = as_loc(as, as->statement)});
    if (passes(as, test) == (test & 1))
        skip_branches(as, true);
}

static void end_branch(Assembler *as, int branch) {
    note_branch(as, branch);
    if (branch == BRANCH_ELSEIF)
        as_skip_statement(as);
    if (branch != BRANCH_END)
        skip_branches(as, false);
}

const Directive as_condition_directives[] = {
    {".if", open_condition, IF_NONZERO},        {".ifne", open_condition, IF_NONZERO},
    {".ifeq", open_condition, IF_ZERO},         {".iflt", open_condition, IF_NEGATIVE},
    {".ifge", open_condition, IF_NOT_NEGATIVE}, {".ifgt", open_condition, IF_POSITIVE},
    {".ifle", open_condition, IF_NOT_POSITIVE}, {".ifdef", open_condition, IF_DEFINED},
    {".ifndef", open_condition, IF_UNDEFINED},  {".ifnotdef", open_condition, IF_UNDEFINED},
    {".ifb", open_condition, IF_BLANK},         {".ifnb", open_condition, IF_NOT_BLANK},
    {".ifc", open_condition, IF_SAME_TEXT},     {".ifnc", open_condition, IF_OTHER_TEXT},
    {".ifeqs", open_condition, IF_SAME_STRING}, {".ifnes", open_condition, IF_OTHER_STRING},
    {".elseif", end_branch, BRANCH_ELSEIF},     {".else", end_branch, BRANCH_ELSE},
    {".endif", end_branch, BRANCH_END},         {"", NULL, 0},
};
