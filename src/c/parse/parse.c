// The translation unit.
#include "c/parse/declaration.h"
#include "c/warn/warn.h"

void parse_refill(Parser *p) {
    Token previous = p->at[-1], current = *p->at;
    TokenBatch batch = token_stream_next(p->stream);
    batch.tokens[-2] = previous;
    batch.tokens[-1] = current;
    p->at = batch.tokens - 1;
    p->last = batch.tokens + batch.count - 1;
    if (UNLIKELY(p->diags->pragmas != p->checks.pragmas))
        checks_update(p);
}

Parser *parser_new(Unit *unit, TokenStream *tokens) {
    static const Token before_input[2];
    Parser *p = ARENA_NEW(&unit->arena, Parser);
    p->unit = unit;
    p->function_count = 1;
    p->types = &unit->types;
    p->diags = unit->diags;
    p->dialect = &unit->options->dialect;
    p->stream = tokens;
    p->features = unit->options->features;
    p->trees = p->trees_start = arena_new(unit->arena.pool);
    p->images = p->images_start = arena_new(unit->arena.pool);
    checks_update(p);
    p->at = &before_input[1];
    parse_refill(p);
    take(p);
    return p;
}

static void release_trees(Parser *p) {
    if (p->keeps_trees) {
        p->trees_start = p->trees;
        p->images_start = p->images;
    }
    p->trees = p->trees_start;
    p->images = p->images_start;
    p->keeps_trees = false;
    p->size_variables = NULL;
    p->definitions = (Definitions){0};
}

// Goes on until something has been defined.
static bool parse_external_declaration(Parser *p, void *context) {
    (void)context;
    release_trees(p);
    for (p->depths.extension = 0; take_if(p, KEYWORD_EXTENSION);)
        p->depths.extension = 1;
    switch (p->at->kind) {
    case TOKEN_END: return parse_deferred_body(p);
    case TOKEN_SEMICOLON: uses_extension(p, EXTENSION_EXTRA_SEMICOLON, take(p).loc); break;
    case TOKEN_PRAGMA: parse_pragma(p); break;
    case KEYWORD_ASM: parse_asm(p); break;
    default: parse_declaration(p, NULL, NULL);
    }
    return !p->definitions.count;
}

const Definitions *parse_next(Parser *p) {
    parse_items(p, parse_external_declaration, NULL);
    if (p->definitions.count)
        return &p->definitions;
    check_unit_end(p);
    return NULL;
}
