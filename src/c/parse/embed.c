// The bytes of #embed. A TOKEN_EMBED stands between two commas for a run of numbers, which is used up from its start.
#include "c/parse/expr.h"

Str embedded_bytes_left(Parser *p) {
    Str run = embedded_bytes(p->unit->names, token_name(*p->at));
    if (p->embedded_taken >= run.length) // an error left another run half taken
        p->embedded_taken = 0;
    return (Str){run.data + p->embedded_taken, run.length - p->embedded_taken};
}

void take_embedded_bytes(Parser *p, size_t count) {
    if (count < embedded_bytes_left(p).length) {
        p->embedded_taken += count;
        p->at--; // the comma before the run serves again
    } else {
        p->embedded_taken = 0;
        take(p);
    }
}

Expr *parse_embedded_byte(Parser *p) {
    Expr *byte = expr_int(p, (uint8_t)embedded_bytes_left(p).data[0], here(p));
    take_embedded_bytes(p, 1);
    return byte;
}
