// `asm` statements. Only those with no instructions and no outputs are supported: they are barriers.
#include "c/parse/declaration.h"
#include "c/parse/expr.h"

static bool is_blank(Str text) {
    for (size_t i = 0; i < text.length; i++)
        if (!strchr(" \t\n", text.data[i]))
            return false;
    return true;
}

Stmt *parse_asm(Parser *p) {
    SrcLoc loc = take(p).loc;
    while (take_if(p, KEYWORD_VOLATILE) || take_if(p, KEYWORD_INLINE) || take_if(p, KEYWORD_GOTO)) {
    }
    expect(p, TOKEN_LEFT_PAREN);
    bool is_barrier = is_blank(parse_string_text(p));
    int colons = 0;
    while (colons < 3 && take_if(p, TOKEN_COLON))
        colons++;
    while (colons == 3 && (next_is(p, TOKEN_STRING) || next_is(p, TOKEN_COMMA)))
        take(p);
    if (!is_barrier || !take_if(p, TOKEN_RIGHT_PAREN))
        parse_fail(p, loc, "inline assembly is not supported");
    expect(p, TOKEN_SEMICOLON);
    return p->function ? stmt_new(p, STMT_BARRIER, loc) : NULL;
}
