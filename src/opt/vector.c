// Puts a loop of vectors in front of each simple counted loop for which opt/vector.h finds a plan:
//
//     if (there are enough rounds, and the arrays are far enough apart) {
//         do the rounds that fill whole vectors;
//         if (that was all) leave;
//     }
//     the loop as it was, from wherever its counters now are;
//
// Needs: preheaders, and invariants moved out.
#include "opt/vector.h"

enum { MOST_SPLATS = 16 };

typedef struct {
    VectorPlan *plan;
    const LoopView *view;
    Graph *graph;
    IrType type; // of each vector
    Block *before, *body, *after;
    Ref place; // where new vectors go
    Ref done;  // how many rounds came before this vector's; negative if the loop goes backward
    struct Splat {
        Ref value, vector;
        IrType lane;
    } splats[MOST_SPLATS];
    int splat_count;
} Vectorizer;

// ---- Operations

static Ref lanes_at(Vectorizer *v, Ref place, Lanes lanes, Ref a, Ref b) {
    return graph_insert(v->graph, place, (Node){IR_LANES, (uint8_t)v->type, lanes_to_detail(lanes), .args = {a, b}});
}

static Ref binary(Vectorizer *v, LaneOperation operation, IrType lane, Ref a, Ref b) {
    return lanes_at(v, v->place, (Lanes){operation, .lane = lane}, a, b);
}

static Ref unary(Vectorizer *v, LaneOperation operation, IrType lane, Ref a, unsigned count) {
    return lanes_at(v, v->place, (Lanes){operation, lane, count}, a, ref_immediate(0));
}

static Ref reshaped(Vectorizer *v, Ref place, IrType to, IrType from, Ref value) {
    return to == from ? value
                      : graph_insert(v->graph, place, (Node){IR_RESHAPE, (uint8_t)to, (int16_t)from, .args = {value}});
}

// `type` is the value's own.
static Ref splat(Vectorizer *v, Ref value, IrType type, IrType lane) {
    if (ref_is_zero(value))
        return value;
    for (const struct Splat *known = v->splats; known < v->splats + v->splat_count; known++)
        if (ref_equal(known->value, value) && known->lane == lane)
            return known->vector;
    Ref first = reshaped(v, v->before->last, v->type, type, value);
    Ref vector = lanes_at(v, v->before->last, (Lanes){LANE_SPLAT, .lane = lane}, first, ref_immediate(0));
    if (v->splat_count < MOST_SPLATS)
        v->splats[v->splat_count++] = (struct Splat){value, vector, lane};
    return vector;
}

static Ref splat_bits(Vectorizer *v, uint64_t bits, unsigned width) {
    IrType type = width == 8 ? IR_I64 : IR_I32;
    return splat(v, graph_constant(v->graph, type, bits), type, integer_lane(width));
}

static uint64_t sign_bit(unsigned width) {
    return 1ULL << (8 * width - 1);
}

static Ref inverted(Vectorizer *v, Ref vector) {
    return binary(v, LANE_XOR, IR_I32, vector, splat_bits(v, UINT64_MAX, 4));
}

static Ref blend(Vectorizer *v, Ref mask, Ref chosen, Ref otherwise) {
    if (ref_is_zero(otherwise))
        return binary(v, LANE_AND, IR_I32, mask, chosen);
    Ref difference = ref_is_zero(chosen) ? otherwise : binary(v, LANE_XOR, IR_I32, chosen, otherwise);
    return binary(v, LANE_XOR, IR_I32, binary(v, LANE_AND, IR_I32, difference, mask), otherwise);
}

// All ones in the lanes where it holds.
static Ref mask_of(Vectorizer *v, Condition condition, IrType lane, Ref a, Ref b) {
    if (condition >= COND_BELOW) {
        Ref sign = splat_bits(v, sign_bit(ir_type_size(lane)), ir_type_size(lane));
        a = binary(v, LANE_XOR, lane, a, sign), b = binary(v, LANE_XOR, lane, b, sign);
        condition -= COND_BELOW - COND_LT;
    }
    bool is_swapped = condition == COND_LT || condition == COND_LE;
    Ref high = is_swapped ? b : a, low = is_swapped ? a : b;
    switch (condition) {
    case COND_EQ: return binary(v, LANE_EQUAL, lane, a, b);
    case COND_NE: return inverted(v, binary(v, LANE_EQUAL, lane, a, b));
    case COND_LT:
    case COND_GT: return binary(v, LANE_GREATER, lane, high, low);
    default:
        return ir_type_is_float(lane) ? binary(v, LANE_NOT_LESS, lane, high, low)
                                      : inverted(v, binary(v, LANE_GREATER, lane, low, high));
    }
}

// ---- Values

static Ref in_width(Vectorizer *v, LaneValue *value, unsigned width) {
    Ref *vector = &value->vectors[__builtin_ctz(width)];
    if (vector->bits)
        return *vector;
    assert(width != value->width);
    if (width < value->width)
        return *vector = unary(v, LANE_HALVE, integer_lane(2 * width), in_width(v, value, 2 * width), 0);
    bool is_mask = graph_node(v->graph, value->ref)->op == IR_COMPARE;
    bool has_zeros = value->extends_zeros || (value->range.is_natural && !is_mask);
    return *vector = unary(v, has_zeros ? LANE_ZERO_EXTEND : LANE_SIGN_EXTEND, integer_lane(width / 2),
                           in_width(v, value, width / 2), 0);
}

// The vector for an argument of that type. A comparison is kept as a mask, which is minus its value.
static Ref operand(Vectorizer *v, Ref ref, IrType type, unsigned width) {
    LaneValue *value = vector_value(v->plan, ref);
    IrType lane = ir_type_is_float(type) ? type : integer_lane(width);
    if (!value)
        return splat(v, ref, ir_type_is_narrow(type) ? IR_I32 : type, lane);
    Ref vector = in_width(v, value, width);
    return graph_node(v->graph, ref)->op == IR_COMPARE ? binary(v, LANE_SUB, lane, ref_immediate(0), vector) : vector;
}

static Ref product(Vectorizer *v, const Node *node, IrType lane, Ref a, Ref b) {
    if (lane != IR_I32 || !vector_multiplies_shorts(v->plan, node))
        return binary(v, LANE_MUL, lane, a, b);
    // With zeros in the upper halves of one factor, the second product of each pair drops out.
    int side = vector_value(v->plan, node->args[0]) != NULL;
    Ref factors[] = {a, b}, place = vector_value(v->plan, node->args[side]) ? v->place : v->before->last;
    if (!vector_range(v->plan, node->args[0], node->type).is_natural &&
        !vector_range(v->plan, node->args[1], node->type).is_natural)
        factors[side] =
            lanes_at(v, place, (Lanes){LANE_AND, .lane = lane}, factors[side], splat_bits(v, UINT16_MAX, 4));
    return binary(v, LANE_MUL_PAIRS, IR_I16, factors[0], factors[1]);
}

static Ref emit_operation(Vectorizer *v, const LaneValue *value, const Node *node) {
    unsigned width = value->width, count = ref_index(node->args[1]);
    IrType lane = ir_type_is_float(node->type) ? node->type : integer_lane(width), from = (IrType)node->detail;
    switch (node->op) {
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: return operand(v, node->args[0], from, width);
    case IR_FROM_SIGNED: return unary(v, LANE_FROM_SIGNED, lane, operand(v, node->args[0], from, 4), 0);
    case IR_TO_SIGNED:
    case IR_FCONVERT:
        return unary(v, node->op == IR_FCONVERT ? LANE_FCONVERT : LANE_TO_SIGNED, from,
                     operand(v, node->args[0], from, ir_type_size(from)), 0);
    case IR_SELECT: {
        Ref mask = in_width(v, vector_value(v->plan, node->args[0]), width);
        Ref chosen = operand(v, node->args[1], node->type, width);
        return blend(v, mask, chosen, operand(v, node->args[2], node->type, width));
    }
    default: break;
    }
    Ref a = operand(v, node->args[0], node->type, width);
    switch (node->op) {
    case IR_NARROW: return a;
    case IR_NEG: return binary(v, LANE_SUB, lane, ref_immediate(0), a);
    case IR_NOT: return inverted(v, a);
    case IR_FNEG: return binary(v, LANE_XOR, lane, a, splat_bits(v, sign_bit(width), width));
    case IR_FABS: return binary(v, LANE_AND, lane, a, splat_bits(v, sign_bit(width) - 1, width));
    case IR_FSQRT: return unary(v, LANE_SQRT, lane, a, 0);
    case IR_SHL: return unary(v, LANE_SHL, lane, a, count);
    case IR_LSHR:
    case IR_ASHR:
        return unary(v, node->op == IR_LSHR || value->range.is_natural ? LANE_LSHR : LANE_ASHR, lane, a, count);
    default: break;
    }
    Ref b = operand(v, node->args[1], node->type, width);
    return node->op == IR_COMPARE ? mask_of(v, node->detail, lane, a, b)
           : node->op == IR_MUL   ? product(v, node, lane, a, b)
                                  : binary(v, lanes_operation_for(node->op), lane, a, b);
}

// Its place in the body, with a start.
static Ref new_phi(Vectorizer *v, IrType type, Ref start) {
    Ref phi = graph_new_phi(v->graph, v->body, type);
    graph_phi_inputs(v->graph, phi)[0] = start;
    return phi;
}

// Lane by lane, a counter's values in the rounds of one vector.
static Ref emit_counting(Vectorizer *v, const LaneValue *value, const Counter *counter) {
    uint64_t steps = 0, step = (uint64_t)counter->step, first = ref_equal(value->ref, counter->next);
    for (unsigned i = 0; i < v->plan->lane_count; i++)
        steps |= (uint64_t)(uint8_t)(i * step) << 8 * i;
    IrType lane = integer_lane(value->width);
    Ref end = v->before->last, zero = ref_immediate(0);
    Ref offsets = reshaped(v, end, v->type, IR_I64, graph_constant(v->graph, IR_I64, steps));
    for (unsigned width = 1; width < value->width; width *= 2)
        offsets = lanes_at(v, end, (Lanes){LANE_SIGN_EXTEND, .lane = integer_lane(width)}, offsets, zero);
    Ref start = emit_binary(v->view, end, IR_ADD, counter->type, counter->start,
                            graph_constant(v->graph, counter->type, first * step));
    Ref phi = new_phi(v, v->type,
                      lanes_at(v, end, (Lanes){LANE_ADD, .lane = lane}, offsets, splat(v, start, counter->type, lane)));
    Ref next = binary(v, LANE_ADD, lane, phi, splat_bits(v, step * v->plan->lane_count, value->width));
    graph_phi_inputs(v->graph, phi)[1] = next;
    return phi;
}

// ---- Memory

// It moves that many bytes into a vector register, or out of one.
static IrType carrier(unsigned size) {
    return size == 2 ? IR_U16 : size == 4 ? IR_F32 : size == 8 ? IR_F64 : ir_vector_of_size(size);
}

static Ref emit_access(Vectorizer *v, const LaneAccess *access, Node node) {
    unsigned size = ir_type_size(node.type);
    IrType lane = ir_type_is_float(node.type) ? node.type : integer_lane(size);
    if (access->is_fixed) {
        node.args[0] = access->start, node.detail = 0;
        return splat(v, graph_insert(v->graph, v->before->last, node), node_value_type(&node), lane);
    }
    if (node.op == IR_STORE)
        node.args[1] = operand(v, node.args[1], node.type, size);
    node.args[0] =
        graph_insert(v->graph, v->place, (Node){IR_INDEX, IR_I64, (int16_t)size, .args = {access->start, v->done}});
    node.detail = (int16_t)(v->plan->is_backward ? -(int)((v->plan->lane_count - 1) * size) : 0);
    node.type = (uint8_t)carrier(size * v->plan->lane_count);
    IrType held = node.type == IR_U16 ? IR_I32 : node.type;
    if (node.op == IR_STORE)
        node.args[1] = reshaped(v, v->place, held, v->type, node.args[1]);
    Ref made = graph_insert(v->graph, v->place, node);
    return node.op == IR_STORE ? made : reshaped(v, v->place, v->type, held, made);
}

static Ref at_entry(const Vectorizer *v, IrOp op, Ref a, Ref b) {
    return emit_binary(v->view, v->view->preheader->last, op, IR_I64, a, b);
}

// The bytes that it touches in all rounds: gives how many, and sets where they start.
static Ref emit_extent(const Vectorizer *v, const LaneAccess *access, Ref trips, Ref *lowest) {
    Ref size = ref_immediate((int32_t)ir_type_size(graph_node(v->graph, access->ref)->type));
    Ref length = access->is_fixed ? size : at_entry(v, IR_MUL, trips, size);
    *lowest =
        v->plan->is_backward ? at_entry(v, IR_SUB, access->start, at_entry(v, IR_SUB, length, size)) : access->start;
    return length;
}

// Whether they are too near. Two that move in step must only be a vector apart, and only if the later is ahead. Others
// must not meet at all.
static Ref emit_check(const Vectorizer *v, const LaneAccess *earlier, const LaneAccess *later, Ref trips) {
    unsigned size = ir_type_size(graph_node(v->graph, earlier->ref)->type);
    Ref one = ref_immediate(1), distance, limit;
    if (!earlier->is_fixed && !later->is_fixed && size == ir_type_size(graph_node(v->graph, later->ref)->type)) {
        distance = v->plan->is_backward ? at_entry(v, IR_SUB, earlier->start, later->start)
                                        : at_entry(v, IR_SUB, later->start, earlier->start);
        limit = ref_immediate((int32_t)(size * v->plan->lane_count));
    } else {
        Ref a, b, a_length = emit_extent(v, earlier, trips, &a), b_length = emit_extent(v, later, trips, &b);
        distance = at_entry(v, IR_ADD, at_entry(v, IR_SUB, b, a), b_length);
        limit = at_entry(v, IR_ADD, a_length, b_length);
    }
    distance = at_entry(v, IR_SUB, distance, one), limit = at_entry(v, IR_SUB, limit, one);
    return emit_compare(v->view, v->view->preheader->last, COND_BELOW, IR_I64, distance, limit);
}

// ---- Reductions

static Ref combined(Vectorizer *v, const Reduction *reduction, IrType lane, Ref a, Ref b) {
    if (reduction->op == IR_SELECT)
        return blend(v, mask_of(v, reduction->condition, lane, a, b), a, b);
    return binary(v, lanes_operation_for(reduction->op), lane, a, b);
}

static Ref emit_gathering(Vectorizer *v, const Reduction *reduction) {
    IrType type = graph_node(v->graph, reduction->phi)->type;
    unsigned width = reduction->gathered_width;
    Ref a = operand(v, reduction->gathered[0], reduction->gathered_type, width);
    Ref b = operand(v, reduction->gathered[1], reduction->gathered_type, width);
    Ref sums = binary(v, width == 1 ? LANE_DISTANCES : LANE_MUL_PAIRS, integer_lane(width), a, b);
    return binary(v, LANE_ADD, type, in_width(v, vector_value(v->plan, reduction->phi), ir_type_size(type)), sums);
}

// Whether it does no harm to take the start in once for each lane.
static bool is_idempotent(const Reduction *reduction) {
    return reduction->op == IR_SELECT || reduction->op == IR_AND || reduction->op == IR_OR;
}

static void begin_reduction(Vectorizer *v, const Reduction *reduction) {
    IrType type = graph_node(v->graph, reduction->phi)->type;
    Ref start =
        is_idempotent(reduction) ? splat(v, loop_start_of(v->view, reduction->phi), type, type) : ref_immediate(0);
    // It goes round whole, however little of it the body reads.
    LaneValue *value = vector_value(v->plan, reduction->phi);
    value->width = (uint8_t)ir_type_size(type);
    value->vectors[__builtin_ctz(value->width)] = new_phi(v, v->type, start);
}

static Ref finish_reduction(Vectorizer *v, const Reduction *reduction) {
    IrType type = graph_node(v->graph, reduction->phi)->type;
    unsigned size = ir_type_size(type);
    v->place = v->body->last;
    Ref vector = in_width(v, vector_value(v->plan, reduction->next), size);
    graph_phi_inputs(v->graph, in_width(v, vector_value(v->plan, reduction->phi), size))[1] = vector;
    v->place = v->after->last;
    unsigned width = reduction->gathered_width ? reduction->gathered_width : size;
    for (unsigned half = v->plan->lane_count * width / 2; half >= size; half /= 2)
        vector = combined(v, reduction, type, unary(v, LANE_SLIDE, IR_I8, vector, half), vector);
    Ref result = reshaped(v, v->place, type, v->type, vector);
    return is_idempotent(reduction)
               ? result
               : emit_binary(v->view, v->place, reduction->op, type, result, loop_start_of(v->view, reduction->phi));
}

// ---- The loop

static void emit_body(Vectorizer *v) {
    VectorPlan *plan = v->plan;
    const LaneAccess *access = plan->accesses;
    v->place = v->body->last;
    for (int i = 0; i < plan->reduction_count; i++)
        begin_reduction(v, &plan->reductions[i]);
    for (LaneValue *value = plan->values; value < plan->values + plan->value_count; value++) {
        Node node = *graph_node(v->graph, value->ref);
        const LaneAccess *its_access = node.op == IR_LOAD || node.op == IR_STORE ? access++ : NULL;
        const Counter *counter = induction_counter(&plan->induction, value->ref);
        if (!value->width || (node.op == IR_PHI && !counter))
            continue;
        graph_node(v->graph, v->place)->loc = node.loc; // for the nodes that go before it
        const Reduction *gathering = vector_gathering(plan, value->ref);
        value->vectors[__builtin_ctz(value->width)] = counter      ? emit_counting(v, value, counter)
                                                      : gathering  ? emit_gathering(v, gathering)
                                                      : its_access ? emit_access(v, its_access, node)
                                                                   : emit_operation(v, value, &node);
    }
}

static Block *new_block(const Vectorizer *v, IrOp end) {
    Block *block = graph_new_block(v->graph);
    graph_append(v->graph, block, (Node){(uint8_t)end, .loc = graph_node(v->graph, v->view->header->last)->loc});
    return block;
}

static void branch_on(Graph *graph, const Block *block, Ref condition) {
    Node *end = graph_node(graph, block->last);
    end->op = IR_BRANCH, end->args[0] = condition;
}

// Gives the block from which the old loop is now entered. Its last predecessor is `after`.
static Block *emit_blocks(Vectorizer *v, Ref trips) {
    const VectorPlan *plan = v->plan;
    Block *preheader = v->view->preheader;
    Ref conditions[VECTOR_MOST_CHECKS + 1];
    conditions[0] =
        emit_compare(v->view, preheader->last, COND_BELOW, IR_I64, trips, ref_immediate((int32_t)plan->lane_count));
    for (int i = 0; i < plan->check_count; i++)
        conditions[i + 1] =
            emit_check(v, &plan->accesses[plan->checks[i].earlier], &plan->accesses[plan->checks[i].later], trips);

    Block *rest = graph_split_edge(v->graph, preheader, 0), *from = preheader;
    for (int i = 0; i <= plan->check_count; i++) {
        Block *next = new_block(v, IR_JUMP);
        if (i)
            graph_add_edge(v->graph, from, rest);
        graph_add_edge(v->graph, from, next);
        branch_on(v->graph, from, conditions[i]);
        graph_node(v->graph, from->last)->args[2] = ref_number(HINT_USUALLY_FALSE);
        from = next;
    }
    v->before = from, v->body = new_block(v, IR_BRANCH), v->after = new_block(v, IR_BRANCH);
    graph_add_edge(v->graph, v->before, v->body);
    graph_add_edge(v->graph, v->body, v->body);
    graph_add_edge(v->graph, v->body, v->after);
    graph_add_edge(v->graph, v->after, rest);

    Edge exit = v->view->header->successors.items[v->view->exit.twin];
    uint32_t number = graph_add_edge(v->graph, v->after, exit.block);
    EACH_PHI(phi, v->graph, exit.block)
        graph_phi_inputs(v->graph, phi)[number] = graph_phi_inputs(v->graph, phi)[exit.twin];
    return rest;
}

static void resume(const Vectorizer *v, Block *rest, Ref phi, Ref value) {
    Ref start = graph_new_phi(v->graph, rest, graph_node(v->graph, phi)->type);
    for (uint32_t i = 0; i < rest->predecessors.count; i++)
        graph_phi_inputs(v->graph, start)[i] =
            block_predecessor(rest, i) == v->after ? value : loop_start_of(v->view, phi);
    graph_phi_inputs(v->graph, phi)[v->view->entry] = start;
}

// In the exit's phis, `value` stands for `original` on the way from the vectors.
static void give_result(const Vectorizer *v, Ref original, Ref value) {
    Edge exit = v->after->successors.items[1];
    uint32_t from_loop = v->view->header->successors.items[v->view->exit.twin].twin;
    EACH_PHI(phi, v->graph, exit.block)
        if (ref_equal(graph_phi_inputs(v->graph, phi)[from_loop], original))
            graph_phi_inputs(v->graph, phi)[exit.twin] = value;
}

static void hand_over(Vectorizer *v, Block *rest, Ref rounds) {
    const VectorPlan *plan = v->plan;
    for (const Reduction *each = plan->reductions; each < plan->reductions + plan->reduction_count; each++) {
        Ref result = finish_reduction(v, each);
        resume(v, rest, each->phi, result);
        give_result(v, each->next, result);
    }
    Ref place = v->after->last, fewer = emit_binary(v->view, place, IR_SUB, IR_I64, rounds, ref_immediate(1));
    for (int i = 0; i < plan->induction.count; i++) {
        const Counter *counter = &plan->induction.counters[i];
        Ref value = induction_emit_after(v->view, place, counter, rounds);
        resume(v, rest, counter->phi, value);
        give_result(v, counter->next, value);
        give_result(v, counter->phi, induction_emit_after(v->view, place, counter, fewer));
    }
}

static void vectorize(VectorPlan *plan) {
    const LoopView *view = &plan->view;
    Vectorizer v = {plan, view, view->graph, .type = ir_vector_of_size(plan->vector_size)};
    int32_t lanes = (int32_t)plan->lane_count;
    Ref trips = induction_emit_trips(&plan->induction);
    for (int i = 0; i < plan->access_count; i++)
        plan->accesses[i].start = sum_emit_start(view, &plan->accesses[i].sum);
    Block *rest = emit_blocks(&v, trips);

    Ref rounds = emit_binary(view, v.before->last, IR_AND, IR_I64, trips, ref_immediate(-lanes));
    Ref end = plan->is_backward ? emit_binary(view, v.before->last, IR_SUB, IR_I64, ref_immediate(0), rounds) : rounds;
    bool runs_once = ref_equal(rounds, ref_immediate(lanes));
    Ref done = new_phi(&v, IR_I64, ref_immediate(0));
    v.done = runs_once ? ref_immediate(0) : done;
    emit_body(&v);
    hand_over(&v, rest, rounds);

    graph_node(v.graph, v.body->last)->loc = graph_node(v.graph, view->header->last)->loc;
    Ref next = emit_binary(view, v.body->last, IR_ADD, IR_I64, done, ref_immediate(plan->is_backward ? -lanes : lanes));
    graph_phi_inputs(v.graph, done)[1] = next;
    EACH_PHI(phi, v.graph, v.body) // after the last use of each old value, so that the two can share a register
        graph_move_before(v.graph, graph_phi_inputs(v.graph, phi)[1], v.body->last);
    branch_on(v.graph, v.body,
              runs_once ? ref_immediate(0) : emit_compare(view, v.body->last, COND_NE, IR_I64, next, end));
    branch_on(v.graph, v.after, emit_compare(view, v.after->last, COND_NE, IR_I64, rounds, trips));
}

// ---- The pass

typedef VEC(VectorPlan *) Plans;

// Has all that uses a loop's results take them from phis in its exit. One with other predecessors already does.
static void route_results(Graph *graph, const Plans *plans, const bool *is_result, Arena scratch) {
    uint32_t count = graph->nodes.count;
    Ref *routes = ARENA_ARRAY(&scratch, Ref, count);
    VEC_EACH(plan, plans) {
        const LoopView *view = &(*plan)->view;
        Block *exit = block_successor(view->header, view->exit.twin);
        EACH_NODE(ref, graph, view->header) {
            if (!is_result[ref_index(ref)] || exit->predecessors.count > 1)
                continue;
            routes[ref_index(ref)] = graph_new_phi(graph, exit, graph_node(graph, ref)->type);
            graph_phi_inputs(graph, routes[ref_index(ref)])[0] = ref;
        }
    }
    for (uint32_t index = 1; index < count; index++) {
        Node *node = &graph->nodes.items[index];
        const Block *block = graph->blocks.items[node->block];
        Ref *args = node->op == IR_PHI ? graph_phi_inputs(graph, ref_make(REF_INST, index)) : node->args;
        for (uint32_t i = !block ? 0 : node->op == IR_PHI ? block->predecessors.count : 3; i--;)
            if (ref_is_node(args[i]) && routes[ref_index(args[i])].bits &&
                graph_block_of(graph, args[i]) != (node->op == IR_PHI ? block_predecessor(block, i) : block))
                args[i] = routes[ref_index(args[i])];
    }
}

bool opt_vectorize(Graph *graph, const Program *program, Arena scratch) {
    unsigned size = vector_size_for(graph, program);
    if (!size)
        return false;
    graph_find_loops(graph, scratch);
    VectorSurvey survey = {.arena = &scratch};
    Plans plans = {0};
    VectorPlan *plan = NULL;
    EACH_LOOP(view, graph, program, OF_ONE_BLOCK) {
        if (!loop_measure(&view))
            continue;
        plan = plan ? plan : ARENA_ARRAY_UNSET(&scratch, VectorPlan, 1);
        plan->view = view, plan->vector_size = size;
        if (vector_plan(plan, &survey)) {
            VEC_PUSH(&scratch, &plans, plan);
            plan = NULL;
        }
    }
    if (!plans.count)
        return false;
    route_results(graph, &plans, survey.is_result, scratch);
    for (uint32_t i = 0; i < plans.count; i++) // again, since one may start from the results of another
        if (!vector_plan(plans.items[i], &survey))
            plans.items[i] = NULL;
    VEC_EACH(each, &plans)
        if (*each)
            vectorize(*each);
    return true;
}
