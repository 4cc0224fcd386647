// Weighs functions, and decides which calls are worth inlining. docs/optimizer.md has the rules.
#include "ir/flow.h"
#include "ir/trail.h"
#include "opt/inline.h"

enum {
    CALL_SIZE = 3,            // beside its arguments: the call, the result, and what is saved around it
    FUNCTION_SIZE = 6,        // an entry and an exit
    KNOWN_CALLEE_SAVING = 12, // a call through a parameter becomes direct
    MOST_FOLDED_FACTOR = 4,   // a callee may be so many times the limit, if constants will fold the rest
    MOST_MOVED = 1000,        // size times depth of a function that has one caller
    MOST_FORCED = 1 << 20,    // the same for always_inline, and by how much it may make a caller grow
    LARGE_GROWTH = 2500,      // beyond this, a caller may only double
    SMALL_FRAME = 256,        // a callee with more may only make a caller's frame
    FRAME_GROWTH = 10,        // so many times larger, since the caller may be recursive
    MOST_RECURSIVE = 50,      // size of a function that is inlined into itself
    MOST_RECURSIVE_GROWTH = 120,
    UNKNOWN = 1 << WEIGHED_PARAMETERS,
};

// Runs of a call for each run of its caller.
#define RARELY 0.04F
#define SELDOM 0.5F
#define OFTEN 3.0F

// By how much one call may grow.
static int growth_limit(const OptOptions *options, const SymbolTraits *callee) {
    static const uint8_t limits[OPT_MOST + 1][2] = {
        [OPT_BASIC] = {0, 15}, [OPT_SPEED] = {15, 70}, [OPT_MOST] = {30, 200}};
    bool is_wanted = callee->inlining >= INLINE_WANTED;
    return is_wanted || !options->inlines_only_declared ? limits[options->level][is_wanted] : 0;
}

// ---- Sizes

static uint32_t asm_size(const IrAsm *statement) {
    uint32_t size = 1;
    for (size_t i = 0; i < statement->text.length; i++)
        size += statement->text.data[i] == '\n' || statement->text.data[i] == ';';
    return size;
}

static ALWAYS_INLINE uint32_t node_size(const Graph *graph, const Node *node) {
    switch (node->op) {
    case IR_PHI:
    case IR_JUMP:
    case IR_RETURN:
    case IR_UNREACHABLE:
    case IR_PARAMETER:
    case IR_TRUNCATE:
    case IR_ZERO_EXTEND:
    case IR_IS_CONSTANT:
    case IR_OBJECT_SIZE:
    case IR_BOUND:
    case IR_ASM_INPUT:
    case IR_ASM_OUTPUT: return 0;
    case IR_CALL: return CALL_SIZE - 1;
    case IR_COPY:
    case IR_ZERO:
    case IR_BLOCK_ARGUMENT: return 4;
    case IR_SWITCH: return 2 + 2 * graph->blocks.items[node->block]->successors.count;
    case IR_ASM: return asm_size(&graph->asms.items[ref_index(node->args[0])]);
    default: return 1;
    }
}

// It stops counting once `most` is passed.
static uint32_t graph_size(const Graph *graph, uint32_t most) {
    uint32_t size = 0;
    for (const Node *node = graph->nodes.items, *end = node + graph->nodes.count; node < end && size <= most; node++)
        size += node->block ? node_size(graph, node) : 0;
    return size;
}

// ---- Slots

#define EACH_OPERAND(operand, graph, index)                                                                \
    for (Ref *operand = operands_of(graph, index), *operand##_end = operand + operand_count(graph, index); \
         operand < operand##_end; operand++)

static Ref *operands_of(const Graph *graph, uint32_t index) {
    Node *node = &graph->nodes.items[index];
    return node->op == IR_PHI && node->block ? graph_phi_inputs(graph, ref_make(REF_INST, index)) : node->args;
}

static uint32_t operand_count(const Graph *graph, uint32_t index) {
    const Node *node = &graph->nodes.items[index];
    return !node->block ? 0 : node->op == IR_PHI ? graph->blocks.items[node->block]->predecessors.count : 3;
}

static bool *find_used_slots(const Graph *graph, Arena *arena) {
    bool *is_used = ARENA_ARRAY(arena, bool, graph->slots.count);
    for (uint32_t index = 1; index < graph->nodes.count && graph_may_use_slots(graph); index++)
        EACH_OPERAND(operand, graph, index) {
            if (ref_kind(*operand) == REF_SLOT)
                is_used[ref_index(*operand)] = true;
        }
    return is_used;
}

static uint64_t frame_size(const Graph *graph, const bool *is_used, Arena scratch) {
    uint64_t *ends = ARENA_ARRAY(&scratch, uint64_t, graph->slots.count), size = 0;
    for (uint32_t i = 1; i < graph->slots.count; i++) {
        ends[i] = ends[graph->slots.items[i].parent] + (is_used[i] ? MIN(graph->slots.items[i].size, UINT32_MAX) : 0);
        size = MAX(size, ends[i]);
    }
    return size;
}

// Or each copy would bring along all the slots that were promoted.
static void drop_unused_slots(Graph *graph, const bool *is_used, Arena scratch) {
    uint32_t *numbers = ARENA_ARRAY(&scratch, uint32_t, graph->slots.count), count = 1;
    for (uint32_t i = 1; i < graph->slots.count; i++) {
        Slot slot = graph->slots.items[i];
        numbers[i] = slot.parent = numbers[slot.parent];
        if (is_used[i])
            graph->slots.items[numbers[i] = count++] = slot;
    }
    graph->slots.count = count;
    graph->spent_slots = 0;
    trail_drop_slots(graph, is_used, numbers);
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        Node *node = &graph->nodes.items[index];
        if (node->op == IR_CALL && node->block)
            node->args[1] = ref_number(numbers[ref_index(node->args[1])]);
        if (count > 1)
            EACH_OPERAND(operand, graph, index) {
                if (ref_kind(*operand) == REF_SLOT)
                    *operand = ref_make(REF_SLOT, numbers[ref_index(*operand)]);
            }
    }
}

// ---- What constant arguments would save

typedef struct {
    const Graph *graph;
    Callee *callee;
    uint8_t *needs;         // by node: the parameters from which it is computed; or UNKNOWN
    uint32_t *sizes_before; // in the order of the dominator tree
    unsigned escaped;       // parameters that are more than the address of loads and stores
} Scales;

static unsigned needs_of(const Scales *s, Ref ref) {
    return ref_is_node(ref) ? s->needs[ref_index(ref)] : ref_kind(ref) == REF_SLOT ? UNKNOWN : 0;
}

static void add_saving(Callee *callee, unsigned parameters, uint32_t size) {
    if (!parameters || parameters & UNKNOWN)
        return;
    for (Saving *saving = callee->savings; saving < callee->savings + MOST_SAVINGS; saving++) {
        if (!saving->parameters || saving->parameters == parameters) {
            *saving = (Saving){(uint16_t)parameters, (uint16_t)MIN(saving->size + size, UINT16_MAX)};
            return;
        }
    }
}

// All of its arms go but an average one.
static uint32_t size_decided_by(const Scales *s, const Block *block) {
    uint32_t total = 0;
    VEC_EACH(edge, &block->successors)
        if (edge->block->predecessors.count == 1)
            total += s->sizes_before[edge->block->tree_first + edge->block->tree_size] -
                     s->sizes_before[edge->block->tree_first];
    return total - total / block->successors.count;
}

static void weigh_node(Scales *s, const Block *block, Ref ref) {
    const Node *node = graph_node(s->graph, ref);
    unsigned first = needs_of(s, node->args[0]), rest = needs_of(s, node->args[1]) | needs_of(s, node->args[2]);
    bool is_access = node->op == IR_LOAD || node->op == IR_STORE;
    bool is_computed = !(node_traits(node) & OP_EFFECT) && !is_access && node->op != IR_PHI &&
                       node->op != IR_ASM_OUTPUT && node->op != IR_ASM_INPUT;
    s->needs[ref_index(ref)] = (uint8_t)(is_computed && !((first | rest) & UNKNOWN) ? first | rest : UNKNOWN);
    if (is_access && is_power_of_two(first) && first != UNKNOWN)
        s->callee->access_counts[__builtin_ctz(first)]++;
    s->escaped |= rest | (is_access || node->op == IR_ADD || node->op == IR_COMPARE ? 0 : first);
    if (node->op == IR_BRANCH || node->op == IR_SWITCH)
        add_saving(s->callee, first, node_size(s->graph, node) + size_decided_by(s, block));
    else if (node->op == IR_CALL)
        add_saving(s->callee, first, KNOWN_CALLEE_SAVING);
    else
        add_saving(s->callee, s->needs[ref_index(ref)], node_size(s->graph, node));
}

static void find_savings(Graph *graph, Callee *callee, Arena scratch) {
    graph_find_dominators(graph, scratch);
    Scales s = {graph, callee, ARENA_ARRAY(&scratch, uint8_t, graph->nodes.count),
                ARENA_ARRAY(&scratch, uint32_t, graph->order.count + 1), 0};
    for (uint32_t i = 0; i < graph->tree_order.count; i++) {
        s.sizes_before[i + 1] = s.sizes_before[i];
        EACH_NODE(ref, graph, graph->tree_order.items[i])
            s.sizes_before[i + 1] += node_size(graph, graph_node(graph, ref));
    }
    unsigned position = 0;
    VEC_EACH(block, &graph->tree_order)
        EACH_NODE(ref, graph, *block) {
            if (!node_is_parameter(graph_node(graph, ref)))
                weigh_node(&s, *block, ref);
            else
                s.needs[ref_index(ref)] = (uint8_t)(position < WEIGHED_PARAMETERS ? 1 << position++ : UNKNOWN);
        }
    for (unsigned i = 0; i < WEIGHED_PARAMETERS; i++)
        if (s.escaped >> i & 1)
            callee->access_counts[i] = 0;
}

// ---- Callees

static bool can_be_copied(const Graph *graph, Callee *callee, bool may_recur) {
    bool is_forced = callee->traits->inlining == INLINE_ALWAYS;
    VEC_EACH(node, &graph->nodes) {
        if (!node->block)
            continue;
        if ((!may_recur && calls_itself(graph, node)) || node->op == IR_VA_START ||
            (!is_forced && (node->op == IR_ALLOCA || node->op == IR_FRAME_ADDRESS || node->op == IR_LONG_JUMP)))
            return false;
        if (node->op == IR_RETURN) {
            callee->returns = true;
            callee->results[0] = node->type;
            callee->results[1] = (uint8_t)node->detail;
        }
    }
    return !graph->label_symbols.count && !graph->header.calls_returning_twice;
}

static bool is_cheap_to_move(const Callee *callee) {
    return !callee->has_other_uses && (uint64_t)callee->size * (callee->depth + 1) <= MOST_MOVED;
}

void inline_weigh_callee(const Caller *caller, Arena *arena, Arena scratch) {
    Graph *graph = caller->graph;
    Callee *callee = caller->self;
    const OptOptions *options = &caller->program->options;
    const SymbolTraits *traits = callee->traits;
    if (!traits->inlining || (!callee->call_count && !traits->is_internal && !options->has_flattening))
        return;
    uint32_t most = (uint32_t)(MOST_FOLDED_FACTOR * growth_limit(options, traits)) + 2 * FUNCTION_SIZE;
    if (traits->inlining == INLINE_ALWAYS || options->has_flattening)
        most = MOST_FORCED / (callee->depth + 1);
    else if (callee->call_count == 1 && !callee->has_other_uses)
        most = MAX(most, MOST_MOVED / (callee->depth + 1));
    callee->size = graph_size(graph, most);
    if (callee->size > most || !can_be_copied(graph, callee, false))
        return;
    const bool *is_used = find_used_slots(graph, &scratch);
    callee->frame_size = frame_size(graph, is_used, scratch);
    drop_unused_slots(graph, is_used, scratch);
    if (callee->size > CALL_SIZE && traits->inlining != INLINE_ALWAYS)
        find_savings(graph, callee, scratch);
    callee->graph = graph_compact(arena, graph, scratch);
}

uint32_t inline_weigh_recursion(const Caller *caller, Callee *self, Arena *arena, Arena scratch) {
    Graph *graph = caller->graph;
    const OptOptions *options = &caller->program->options;
    if (options->level < OPT_SPEED || !self->traits->inlining || !growth_limit(options, self->traits))
        return 0;
    self->size = graph_size(graph, MOST_RECURSIVE);
    if (self->size > MOST_RECURSIVE || !can_be_copied(graph, self, true))
        return 0;
    bool recurs = false;
    VEC_EACH(node, &graph->nodes) {
        if (node->op != IR_CALL || !node->block)
            continue;
        if (!calls_itself(graph, node)) // then its own calls are not where the time goes
            return 0;
        recurs = true;
    }
    if (!recurs)
        return 0;
    const bool *is_used = find_used_slots(graph, &scratch);
    if (frame_size(graph, is_used, scratch))
        return 0;
    drop_unused_slots(graph, is_used, scratch);
    self->graph = graph_compact(arena, graph, scratch);
    return MOST_RECURSIVE_GROWTH / self->size;
}

// ---- Calls

// By how much the caller grows, if `folds` then with what its arguments save.
static int growth_at(const Graph *graph, Ref call, const Callee *callee, bool folds) {
    unsigned position = 0, constants = 0;
    uint32_t saved = 0;
    for (Ref ref = graph_group_first(graph, call); !ref_equal(ref, call);
         ref = graph_node(graph, ref)->next, position++) {
        Ref value = graph_node(graph, ref)->args[0];
        if (!folds || position >= WEIGHED_PARAMETERS)
            continue;
        constants |= (unsigned)(graph_is_constant(graph, value) || ref_kind(value) == REF_SYMBOL) << position;
        saved += ref_kind(value) == REF_SLOT ? callee->access_counts[position] : 0;
    }
    for (const Saving *saving = callee->savings; constants && saving < callee->savings + MOST_SAVINGS; saving++)
        saved += saving->parameters & ~constants ? 0 : saving->size;
    // Nested branches count the same code twice.
    saved = MIN(saved, callee->size - callee->size / MOST_FOLDED_FACTOR);
    return (int)(callee->size - saved) - (int)(CALL_SIZE + position);
}

static bool take_room(InlineBudget *budget, const Callee *callee, uint32_t limit) {
    if (budget->added + callee->size > limit)
        return false;
    budget->added += callee->size;
    return true;
}

static bool frame_fits(const Graph *graph, const Callee *callee, Arena scratch) {
    if (callee->frame_size <= SMALL_FRAME)
        return true;
    const bool *is_used = find_used_slots(graph, &scratch);
    return callee->frame_size <= FRAME_GROWTH * frame_size(graph, is_used, scratch);
}

// A small function that several call is better inlined itself than made large by its slow path.
static bool is_shared_wrapper(InlineBudget *budget) {
    const Caller *caller = budget->caller;
    const SymbolTraits *traits = caller->self->traits;
    if (!traits->inlining || caller->self->call_count < 2)
        return false;
    uint32_t most = (uint32_t)growth_limit(&caller->program->options, traits) + 2 * CALL_SIZE;
    return traits->inlining == INLINE_ALWAYS || graph_size(caller->graph, most) <= most;
}

// By how much a call may grow, for how often it runs; negative if it is all but never run.
static int limit_at(const Caller *caller, Ref call, const Callee *callee, int usual, Arena scratch) {
    if (node_hint(graph_node(caller->graph, call)) & (HINT_COLD | HINT_NEVER_RETURNS))
        return -1;
    graph_find_frequencies(caller->graph, scratch);
    float frequency = graph_block_of(caller->graph, call)->frequency;
    if (frequency < RARELY)
        return -1;
    if (frequency >= OFTEN || callee->traits->is_hot || caller->self->traits->is_hot)
        return 2 * usual;
    return frequency < SELDOM ? usual / 3 : usual;
}

bool inline_is_worth_it(InlineBudget *budget, Ref call, const Callee *callee, Arena scratch) {
    const Caller *caller = budget->caller;
    Graph *graph = caller->graph;
    const OptOptions *options = &caller->program->options;
    if (callee->traits->inlining == INLINE_ALWAYS || caller->self->traits->flattens)
        return take_room(budget, callee, MOST_FORCED);
    if (options->level == OPT_DEBUGGING)
        return false;
    int plain_growth = growth_at(graph, call, callee, false);
    if (plain_growth <= 0 && callee->frame_size <= SMALL_FRAME)
        return true;
    int growth = growth_at(graph, call, callee, true), limit = growth_limit(options, callee->traits);
    // Later rounds see the calls that came in with a callee, which have been judged once.
    if (budget->round && growth == plain_growth && callee->call_count)
        return false;
    bool shrinks_unit = !budget->round && !options->keeps_called_once && is_cheap_to_move(callee) &&
                        (int64_t)callee->call_count * plain_growth <= callee->size + FUNCTION_SIZE &&
                        (growth <= limit || !is_shared_wrapper(budget));
    if (growth > 2 * limit && !shrinks_unit)
        return false;
    bool is_free = growth <= 0 || (shrinks_unit && (growth <= limit || callee->graph->header.has_queries));
    if (!is_free) {
        limit = limit_at(caller, call, callee, limit, scratch);
        if (limit < 0 || (growth > limit && !shrinks_unit))
            return false;
    }
    return frame_fits(graph, callee, scratch) && take_room(budget, callee, MAX(LARGE_GROWTH, graph->nodes.count));
}
