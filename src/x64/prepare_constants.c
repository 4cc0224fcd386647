// Offers to keep in a register, from before a loop, each constant that would take an instruction in every round.
#include "x64/preparer.h"

enum { MOST_OFFERS_PER_LOOP = 24 };

// How much more often a use must run than the place before its loop.
#define LEAST_GAIN 1.5F

static bool is_costly(const Preparer *p, const Node *user, int position) {
    Ref ref = user->args[position];
    if (ref_kind(ref) == REF_SYMBOL) {
        if (ir_is_access(user->op) && position == 0)
            return !ref_symbol_is_local(ref);
        return user->op == IR_INDEX || user->op == IR_ADD || user->op == IR_SUB || user->op == IR_COMPARE;
    }
    const Node *node = node_at(p, ref);
    if (node->op != IR_CONSTANT || user->op == IR_ARGUMENT || user->op == IR_MOVE)
        return false;
    int64_t bits = (int64_t)graph_constant_bits(p->graph, ref);
    return ir_type_is_float(node->type) || bits != (int32_t)bits;
}

const Loop *x64_loop_to_hoist_from(const Block *block) {
    const Loop *best = NULL;
    float cost = block->frequency / LEAST_GAIN;
    for (const Loop *loop = block->loop; loop && loop->header->dominator->frequency < cost; loop = loop->outer) {
        best = loop;
        cost = loop->header->dominator->frequency;
    }
    return best;
}

static Ref offer(Preparer *p, const Loop *loop, Ref constant) {
    Offers *offers = &p->offers[loop->id];
    VEC_EACH(made, offers)
        if (ref_equal(made->constant, constant))
            return made->move;
    if (offers->count == MOST_OFFERS_PER_LOOP)
        return constant;
    Ref end = loop->header->dominator->last;
    IrType type = ref_is_node(constant) ? node_at(p, constant)->type : IR_I64;
    Ref move = x64_new_node(p, (Node){IR_MOVE, type, .args = {constant}, .loc = node_at(p, end)->loc});
    graph_move_before(p->graph, move, end);
    VEC_PUSH(&p->arena, offers, (Offer){constant, move});
    return move;
}

void x64_hoist_constants(Preparer *p, const Loop *loop, Ref last) {
    for (Ref user = p->first, end = node_at(p, last)->next; !ref_equal(user, end); user = node_at(p, user)->next)
        for (int position = 0; position < 3; position++)
            if (is_costly(p, node_at(p, user), position))
                x64_set_argument(p, user, position, offer(p, loop, node_at(p, user)->args[position]));
}
