// Turns a loop that only fills memory with zeros, or copies it between two objects, into one ZERO or COPY. The C
// library does those with the widest vectors that the processor has. Other fills and copies are left to be vectorized.
// Needs: preheaders, and invariants moved out. Leaves: the loop, which now only counts.
#include "opt/alias.h"
#include "opt/fold.h"
#include "opt/induction.h"

// So few are better unrolled, unless they are the bytes of one value: a wide load would wait for narrow stores.
enum { FEW_ELEMENTS = 8 };

typedef struct {
    Ref store, load; // the latter is absent from a fill
} Idiom;

static bool find_accesses(const LoopView *view, Idiom *idiom) {
    EACH_NODE(ref, view->graph, view->header) {
        IrOp op = graph_node(view->graph, ref)->op;
        Ref *access = op == IR_STORE ? &idiom->store : op == IR_LOAD ? &idiom->load : NULL;
        if (access ? access->bits : !op_is_pure(op) && op != IR_PHI && op != IR_BRANCH)
            return false;
        if (access)
            *access = ref;
    }
    const Node *store = graph_node(view->graph, idiom->store), *load = graph_node(view->graph, idiom->load);
    if (!idiom->store.bits || store->type == IR_F80)
        return false;
    return idiom->load.bits
               ? ref_equal(store->args[1], idiom->load) && ir_type_size(load->type) == ir_type_size(store->type)
               : ref_is_zero(store->args[1]);
}

// The step, if it goes from one element to the next; or 0.
static int64_t walk_of(const Induction *induction, Ref access, Sum *sum) {
    const Node *node = graph_node(induction->view->graph, access);
    int64_t step, size = ir_type_size(node->type);
    bool walks = induction_address(induction, node, sum) && sum_constant_step(sum, &step);
    return walks && (step == size || step == -size) ? step : 0;
}

static bool are_apart(const LoopView *view, const Idiom *idiom, Aliases *aliases, Arena *arena) {
    if (!aliases->graph)
        *aliases = aliases_find(view->graph, view->program, arena);
    MemoryPlace to = place_anywhere(place_of(aliases, graph_node(view->graph, idiom->store)));
    MemoryPlace from = place_of(aliases, graph_node(view->graph, idiom->load));
    to.class = 0;
    return !places_may_overlap(&to, &from);
}

static Ref emit_lowest(const LoopView *view, const Sum *sum, int64_t step, Ref size) {
    Ref place = view->preheader->last, start = sum_emit_start(view, sum);
    return step > 0 ? start
                    : emit_offset(view, place, start,
                                  emit_binary(view, place, IR_SUB, IR_I64, ref_immediate((int32_t)-step), size));
}

static bool replace_idiom(const LoopView *view, Aliases *aliases, Arena *arena) {
    Idiom idiom = {0};
    Induction induction;
    Sum to, from;
    if (!find_accesses(view, &idiom) || !induction_find(view, &induction) || !induction_is_counted(&induction))
        return false;
    int64_t step = walk_of(&induction, idiom.store, &to);
    uint64_t trips = induction_constant_trips(&induction);
    if (trips && trips <= FEW_ELEMENTS && step != 1 && step != -1)
        return false;
    if (!step || (idiom.load.bits &&
                  (walk_of(&induction, idiom.load, &from) != step || !are_apart(view, &idiom, aliases, arena))))
        return false;
    Ref place = view->preheader->last, element = ref_immediate((int32_t)(step < 0 ? -step : step));
    Ref size = emit_binary(view, place, IR_MUL, IR_I64, induction_emit_trips(&induction), element);
    Node block = {IR_ZERO, .args = {emit_lowest(view, &to, step, size), size}};
    if (idiom.load.bits)
        block = (Node){IR_COPY, .args = {block.args[0], emit_lowest(view, &from, step, size), size}};
    block.loc = graph_node(view->graph, idiom.store)->loc;
    graph_insert(view->graph, place, block);
    graph_remove(view->graph, idiom.store);
    return true;
}

bool opt_replace_idioms(Graph *graph, const Program *program, Arena scratch) {
    if (program->options.avoids_library || program->options.level < OPT_SIZE)
        return false;
    graph_find_loops(graph, scratch);
    Aliases aliases = {0};
    bool changed = false;
    EACH_LOOP(view, graph, program, OF_ONE_BLOCK)
        changed |= replace_idiom(&view, &aliases, &scratch);
    return changed;
}
