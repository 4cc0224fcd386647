// A case that runs on into the next, with no attribute or comment to say that this is meant.
#include <strings.h>

#include "c/warn/flow.h"

// ---- Comments

static bool skip_word(Str *text, const char *word) {
    size_t length = strlen(word);
    if (text->length < length || strncasecmp(text->data, word, length) != 0)
        return false;
    *text = (Str){text->data + length, text->length - length};
    return true;
}

// What gcc takes at level 2, `falls?[ \t-]*thr(ough|u)` in any case. Its higher levels take less.
static bool says_fall_through(Str comment) {
    for (size_t i = 0; i < comment.length; i++) {
        Str rest = {comment.data + i, comment.length - i};
        if (!skip_word(&rest, "fall"))
            continue;
        skip_word(&rest, "s");
        while (skip_word(&rest, " ") || skip_word(&rest, "\t") || skip_word(&rest, "-")) {
        }
        if (skip_word(&rest, "through") || skip_word(&rest, "thru"))
            return true;
    }
    return false;
}

// The comment or directive that `text` ends in, but for blanks; or an empty one.
static Str last_comment(Str text) {
    // A line that is longer has no comment written by hand.
    enum { LONGEST_LINE = 1024 };
    while (text.length && strchr(" \t\r\n\v\f\\", text.data[text.length - 1]))
        text.length--;
    const char *end = text.data + text.length, *start = end;
    if (text.length >= strlen("/**/") && str_ends_with(text, STR("*/"))) {
        for (start -= strlen("/**/"); start > text.data && memcmp(start, "/*", 2) != 0;)
            start--;
        return (Str){start, (size_t)(end - start)};
    }
    while (start > text.data && start[-1] != '\n' && end - start < LONGEST_LINE)
        start--;
    if (start < end && start[strspn(start, " \t")] != '#')
        start = memmem(start, (size_t)(end - start), "//", 2);
    return start ? (Str){start, (size_t)(end - start)} : (Str){end, 0};
}

static bool follows_comment(const Diags *diags, SrcLoc loc) {
    Str text = source_text_before(diags->sources, loc);
    for (Str comment; (comment = last_comment(text)).length; text.length = (size_t)(comment.data - text.data))
        if (diags->levels->any_comment_falls_through || says_fall_through(comment))
            return true;
    return false;
}

static bool is_announced(const Diags *diags, const JumpTarget *label) {
    SrcLoc loc = label->loc;
    for (MacroStep step; source_macro_step(diags->sources, loc, &step); loc = step.use)
        if (follows_comment(diags, step.spelling))
            return true;
    return label->is_announced || follows_comment(diags, loc);
}

// ---- What is fallen into

typedef enum { DOES_NOTHING, ONLY_LEAVES, DOES_WORK } Start;

static Start start_of(const Stmt *stmt) {
    for (; stmt; stmt = stmt->next) {
        Start start = DOES_WORK;
        switch (stmt->kind) {
        case STMT_LABEL: start = DOES_NOTHING; break;
        case STMT_JUMP:
        case STMT_COMPUTED_JUMP: start = ONLY_LEAVES; break;
        case STMT_RETURN: start = stmt->value ? DOES_WORK : ONLY_LEAVES; break;
        case STMT_EXPRESSION: start = stmt->value->flags & EXPR_HAS_EFFECTS ? DOES_WORK : DOES_NOTHING; break;
        case STMT_BLOCK: start = start_of(stmt->block.first); break;
        // A loop that tests first starts with a jump in gcc.
        case STMT_LOOP: start = stmt->loop.tests_last ? start_of(stmt->loop.body) : ONLY_LEAVES; break;
        case STMT_IF:
            start = truth_of_condition(stmt->branch.condition) == MAY_BE_EITHER ? DOES_WORK : ONLY_LEAVES;
            break;
        default: break;
        }
        if (start != DOES_NOTHING)
            return start;
    }
    return DOES_NOTHING;
}

void check_fallthrough(Unit *unit, const Stmt *label, SrcLoc from) {
    const Stmt *first_case = NULL;
    for (const Stmt *each = label; each && each->kind == STMT_LABEL && !first_case; each = each->next) {
        if (is_announced(unit->diags, each->target))
            return;
        first_case = each->target->name.id ? NULL : each;
    }
    if (!first_case || start_of(first_case) != DOES_WORK)
        return;
    Diag *diag =
        diag_warning(unit->diags, WARN_IMPLICIT_FALLTHROUGH, from, "this statement falls through to the next case");
    diag_note(diag, first_case->loc, "the next case is here");
    diag_help(diag, "add 'break;', or '__attribute__((fallthrough));' if it is meant");
}
