// Removes the conversions between I32 and I64 that take no instruction, and joins others to their loads.
#include "x64/preparer.h"

static bool converts_words(const Node *node, IrOp op) {
    return node->op == op && is_word(node->type) && is_word((IrType)node->detail);
}

// The load is extended where it stands, and its other users take the low half of that.
static void extend_at_source(Graph *graph, Ref extension) {
    Ref source = graph_resolve(graph, graph_node(graph, extension)->args[0]);
    Node old = *graph_node(graph, source);
    if (old.op == IR_NARROW || (old.op == IR_LOAD && node_value_type(&old) == IR_I32)) {
        Ref moved = graph_insert(graph, source, old);
        Node *node = graph_node(graph, source);
        node->op = IR_SIGN_EXTEND;
        node->type = IR_I64;
        node->detail = IR_I32;
        node->args[0] = moved;
        node->args[1] = node->args[2] = NO_REF;
    } else if (!converts_words(&old, IR_SIGN_EXTEND)) {
        return;
    }
    graph_replace(graph, extension, source);
}

void x64_drop_conversions(Graph *graph, Arena scratch) {
    (void)scratch;
    for (uint32_t index = 1, count = graph->nodes.count; index < count; index++) {
        const Node *node = &graph->nodes.items[index];
        Ref ref = ref_make(REF_INST, index);
        if (!node->block)
            continue;
        if (converts_words(node, IR_TRUNCATE) && graph_block_of(graph, graph_resolve(graph, node->args[0])))
            graph_replace(graph, ref, node->args[0]);
        else if (converts_words(node, IR_SIGN_EXTEND))
            extend_at_source(graph, ref);
    }
    graph_settle(graph);
}
