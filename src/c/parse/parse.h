// c/parse/parse.h: tokens to typed trees, one external declaration at a time.
#pragma once

#include "c/token_stream.h"
#include "c/unit.h"

typedef struct Parser Parser;

Parser *parser_new(Unit *unit, TokenStream *tokens);
// What the next external declaration defines, which may be nothing; NULL at the end of the input. The trees last
// until the next call, but for those of an inline function. After an error they are not fit to be lowered.
const Definitions *parse_next(Parser *p);

bool parse_has_builtin(Str name);
