// Answers what the program asks about itself: whether a value is a constant, how large an object is, and how long a
// string. Operands of assembly that must be constants get their values here too.
//
// A query may be answered as soon as the answer is known, but "unknown" only once no caller can add anything.
#include "ir/trail.h"
#include "opt/passes.h"

enum { MOST_STEPS = 32, LONGEST_STRING = 4096 };

// An address as an offset into an object. Each number may have a value that is added to it.
typedef struct {
    uint64_t size, offset;
    Ref size_value, offset_value;
    bool starts_anywhere; // the object may also reach back before offset 0
} Extent;

typedef struct {
    Graph *graph;
    const Program *program;
    Ref query;
    unsigned question;
    int steps_left;
} Search;

static Ref compute(const Search *s, IrOp op, int detail, Ref left, Ref right) {
    return graph_insert(s->graph, s->query, (Node){op, IR_I64, (int16_t)detail, .args = {left, right}});
}

static uint64_t bytes_left(Extent extent) {
    return extent.offset > extent.size ? 0 : extent.size - extent.offset;
}

static bool is_fixed(Extent extent) {
    return !extent.size_value.bits && !extent.offset_value.bits &&
           !(extent.starts_anywhere && (int64_t)extent.offset < 0);
}

static bool take_size(const Search *s, Ref size, Extent *extent) {
    size = graph_resolve(s->graph, size);
    bool is_constant = graph_is_constant(s->graph, size);
    *extent = is_constant ? (Extent){.size = graph_constant_bits(s->graph, size)} : (Extent){.size_value = size};
    return is_constant || s->question & SIZE_DYNAMIC;
}

static bool find_extent(Search *s, Ref address, Extent *extent);

static bool find_extreme(Search *s, const Ref *addresses, uint32_t count, Extent *extent) {
    uint64_t best = s->question & SIZE_AT_LEAST ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!find_extent(s, addresses[i], extent) || !is_fixed(*extent))
            return false;
        best = s->question & SIZE_AT_LEAST ? MIN(best, bytes_left(*extent)) : MAX(best, bytes_left(*extent));
    }
    *extent = (Extent){.size = best, .starts_anywhere = true};
    return true;
}

static bool find_sum(Search *s, Ref base, Ref index, int scale, Extent *extent) {
    index = graph_resolve(s->graph, index);
    bool is_constant = graph_is_constant(s->graph, index);
    if ((!is_constant && !(s->question & SIZE_DYNAMIC)) || !find_extent(s, base, extent))
        return false;
    if (is_constant)
        extent->offset += graph_constant_bits(s->graph, index) * (uint64_t)scale;
    else
        extent->offset_value =
            compute(s, IR_INDEX, scale, extent->offset_value.bits ? extent->offset_value : ref_immediate(0), index);
    return true;
}

static bool find_extent(Search *s, Ref address, Extent *extent) {
    const Graph *graph = s->graph;
    address = graph_resolve(graph, address);
    *extent = (Extent){.size = ref_kind(address) == REF_SLOT ? graph->slots.items[ref_index(address)].size
                                                             : program_facts(s->program, address)->size};
    if (!ref_is_node(address) || s->steps_left-- <= 0)
        return extent->size;
    Node node = *graph_node(graph, address);
    switch (node.op) {
    case IR_ALLOCA: return take_size(s, node.args[0], extent);
    case IR_BOUND:
        return node.detail & ~s->question & SIZE_OF_MEMBER ? find_extent(s, node.args[0], extent)
                                                           : take_size(s, node.args[1], extent);
    case IR_INDEX: return find_sum(s, node.args[0], node.args[1], node.detail, extent);
    case IR_ADD:
        return find_sum(s, node.args[0], node.args[1], 1, extent) || find_sum(s, node.args[1], node.args[0], 1, extent);
    case IR_SELECT: return find_extreme(s, node.args + 1, 2, extent);
    case IR_PHI:
        return find_extreme(s, graph_phi_inputs(graph, address), graph_block_of(graph, address)->predecessors.count,
                            extent);
    default: return false;
    }
}

// NO_REF if it is unknown.
static Ref object_size(Graph *graph, const Program *program, Ref query) {
    Search s = {graph, program, query, (unsigned)graph_node(graph, query)->detail, MOST_STEPS};
    Extent extent;
    if (!find_extent(&s, graph_node(graph, query)->args[0], &extent))
        return NO_REF;
    if (is_fixed(extent))
        return graph_constant(graph, IR_I64, bytes_left(extent));
    if (extent.starts_anywhere)
        return NO_REF;
    Ref size = extent.size_value.bits ? extent.size_value : graph_constant(graph, IR_I64, extent.size);
    Ref offset = graph_constant(graph, IR_I64, extent.offset);
    offset = extent.offset_value.bits ? compute(&s, IR_ADD, 0, extent.offset_value, offset) : offset;
    Ref is_inside = compute(&s, IR_COMPARE, COND_BELOW_OR_EQUAL, offset, size);
    Ref left = compute(&s, IR_SUB, 0, size, offset);
    return graph_insert(graph, query, (Node){IR_SELECT, IR_I64, .args = {is_inside, left, ref_immediate(0)}});
}

// NO_REF if it is unknown.
static Ref string_length(Graph *graph, const Program *program, Ref call) {
    const Node *node = graph_node(graph, call), *argument = graph_node(graph, node->previous);
    if (node->type != IR_I64 || argument->op != IR_ARGUMENT || node_is_argument(graph_node(graph, argument->previous)))
        return NO_REF;
    Ref text = argument->args[0];
    const Node *sum = graph_node(graph, text);
    bool has_offset = sum->op == IR_ADD && ref_kind(sum->args[1]) == REF_IMMEDIATE;
    int64_t offset = has_offset ? ref_immediate_value(sum->args[1]) : 0;
    text = has_offset ? sum->args[0] : text;
    for (int32_t length = 0; program_facts(program, text)->is_constant && length < LONGEST_STRING; length++) {
        Ref byte = program->read_constant(program->context, graph, ref_symbol(text), offset + length, IR_U8);
        if (!byte.bits || ref_is_zero(byte))
            return byte.bits ? ref_immediate(length) : NO_REF;
    }
    return NO_REF;
}

// ---- Assembly

// Copies of a node share their rules, so it gets a statement of its own.
static void settle_operand(Graph *graph, Ref input) {
    Ref assembly = input;
    while (graph_node(graph, assembly)->op != IR_ASM)
        assembly = graph_node(graph, assembly)->next;
    IrAsm statement = graph->asms.items[ref_index(graph_node(graph, assembly)->args[0])];
    uint32_t position = (uint32_t)graph_node(graph, input)->detail, shared = statement.first_rule;
    Ref value = graph_resolve(graph, graph_node(graph, input)->args[0]);
    if (graph->asm_rules.items[shared + position].kind != ASM_IMMEDIATE || !graph_is_constant(graph, value))
        return;
    statement.first_rule = graph->asm_rules.count;
    for (uint32_t i = 0; i < statement.operand_count; i++)
        VEC_PUSH(graph->arena, &graph->asm_rules, graph->asm_rules.items[shared + i]);
    AsmRule *rule = &graph->asm_rules.items[statement.first_rule + position];
    unsigned spare = rule->size && rule->size < sizeof(uint64_t) ? 64 - 8 * rule->size : 0;
    rule->number = (int64_t)(graph_constant_bits(graph, value) << spare) >> spare;
    graph_node(graph, assembly)->args[0] = ref_number(graph->asms.count);
    VEC_PUSH(graph->arena, &graph->asms, statement);
    graph_remove(graph, input);
}

SrcLoc opt_settle_immediates(Graph *graph) {
    SrcLoc unsettled = NO_LOC;
    for (uint32_t index = 1; graph->asms.count && index < graph->nodes.count; index++)
        if (graph->nodes.items[index].op == IR_ASM_INPUT && graph->nodes.items[index].block)
            settle_operand(graph, ref_make(REF_INST, index));
    VEC_EACH(node, &graph->nodes) {
        if (node->op != IR_ASM || !node->block)
            continue;
        uint32_t first_rule = graph->asms.items[ref_index(node->args[0])].first_rule;
        for (const Node *input = node; (input = graph_node(graph, input->previous))->op == IR_ASM_INPUT;)
            if (graph->asm_rules.items[first_rule + (uint32_t)input->detail].kind == ASM_IMMEDIATE &&
                ref_kind(input->args[0]) != REF_SYMBOL)
                unsettled = graph_source(graph, node->loc);
    }
    return unsettled;
}

// ---- The passes

typedef enum { GUESS_NOTHING, GUESS_SIZES, GUESS_ALL } Guesses;

static Ref answer(Graph *graph, const Program *program, Ref query, Guesses guesses) {
    Node node = *graph_node(graph, query);
    if (node.op == IR_CALL) {
        Ref length = program->read_constant ? string_length(graph, program, query) : NO_REF;
        if (length.bits)
            graph_remove(graph, node.previous);
        return length;
    }
    if (node.op == IR_BOUND)
        return guesses == GUESS_NOTHING ? NO_REF : node.args[0];
    if (node.op == IR_IS_CONSTANT) {
        bool is_constant = graph_is_constant(graph, graph_resolve(graph, node.args[0]));
        return is_constant || guesses == GUESS_ALL ? ref_immediate(is_constant) : NO_REF;
    }
    Ref size = object_size(graph, program, query);
    return size.bits || guesses == GUESS_NOTHING ? size : ref_immediate(node.detail & SIZE_AT_LEAST ? 0 : -1);
}

// Sizes go first, since they need the bounds, and the others may ask about them.
static bool answer_all(Graph *graph, const Program *program, Guesses guesses, Arena scratch) {
    if (!graph->header.has_queries)
        return false;
    VEC(Ref) queries = {0}, rest = {0};
    for (uint32_t index = 1, count = graph->nodes.count; index < count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (node->op == IR_OBJECT_SIZE ||
            (node->op == IR_CALL && program_facts(program, node->args[0])->routine == ROUTINE_STRLEN))
            VEC_PUSH(&scratch, &queries, ref_make(REF_INST, index));
        else if (node->op == IR_IS_CONSTANT || node->op == IR_BOUND)
            VEC_PUSH(&scratch, &rest, ref_make(REF_INST, index));
    }
    VEC_EACH(query, &rest)
        VEC_PUSH(&scratch, &queries, *query);
    bool changed = false, is_any_left = graph->asms.count;
    VEC_EACH(query, &queries) {
        if (!graph_node(graph, *query)->block)
            continue;
        Ref value = answer(graph, program, *query, guesses);
        if (value.bits)
            graph_replace(graph, *query, value);
        changed |= value.bits != 0;
        is_any_left |= !value.bits && (guesses == GUESS_NOTHING || graph_node(graph, *query)->op != IR_CALL);
    }
    graph->header.has_queries = is_any_left;
    return changed;
}

bool opt_answer_known(Graph *graph, const Program *program, Arena scratch) {
    return answer_all(graph, program, GUESS_NOTHING, scratch);
}

bool opt_answer_sizes(Graph *graph, const Program *program, Arena scratch) {
    return answer_all(graph, program, GUESS_SIZES, scratch);
}

bool opt_answer_rest(Graph *graph, const Program *program, Arena scratch) {
    return answer_all(graph, program, GUESS_ALL, scratch);
}
