// Where all calls of a private function pass the same constant, its body gets that constant. The calls stay as they
// are.
#include "opt/unit_parts.h"

static bool is_fixed(Ref value) {
    return ref_kind(value) == REF_IMMEDIATE || ref_kind(value) == REF_SYMBOL;
}

void unit_note_arguments(UnitFunction *callee, const Inst *call) {
    const Inst *argument = call;
    while (argument[-1].op == IR_ARGUMENT || argument[-1].op == IR_BLOCK_ARGUMENT ||
           argument[-1].op == IR_CHAIN_ARGUMENT)
        argument--;
    const Inst *parameter = &callee->flat->insts.items[1];
    bool agrees = true;
    for (unsigned i = 0; i < MOST_COMMON_ARGUMENTS; i++) {
        agrees = agrees && parameter->op == IR_PARAMETER && argument->op == IR_ARGUMENT &&
                 ir_value_type(parameter) == argument->type;
        Ref value = agrees && is_fixed(argument->args[0]) ? argument->args[0] : NO_REF;
        Ref *common = &callee->common_arguments[i];
        *common = !callee->callee.call_count || ref_equal(*common, value) ? value : NO_REF;
        parameter += agrees;
        argument += agrees;
    }
}

void unit_use_common_arguments(const UnitFunction *function, Graph *graph) {
    if (function->callee.has_other_uses || !function->callee.traits->is_final)
        return;
    Ref ref = graph->entry->first, rest = graph_after_phis(graph, graph->entry);
    for (unsigned i = 0; i < MOST_COMMON_ARGUMENTS && graph_node(graph, ref)->op == IR_PARAMETER; i++) {
        Node parameter = *graph_node(graph, ref);
        Ref value = function->common_arguments[i];
        if (value.bits) {
            if (ir_type_is_narrow(parameter.type))
                value = graph_insert(graph, rest, (Node){IR_NARROW, parameter.type, .args = {value}});
            graph_insert(graph, ref, parameter);
            graph_replace(graph, ref, value);
        }
        ref = parameter.next;
    }
    graph_settle(graph);
}
