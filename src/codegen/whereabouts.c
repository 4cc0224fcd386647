// Follows a plan's steps. The point of each says which value each variable has, and the allocator where that value is.
#include "codegen/whereabouts.h"

#include "codegen/planner.h"
#include "x64/abi.h"

// Where a value is alive, as it was before its range was merged with others.
struct Life {
    const Span *spans, *end;
    const Span *near;    // the last that was looked at
    Ref new_name;        // a phi that only renames it; or none
    RegisterSet arrival; // of a parameter that came in an integer register
};

// A variable, and what may hold its value.
typedef struct {
    uint32_t variable;
    bool is_stored_late; // by a transfer, after the step that computes it
    Life *life;          // NULL: it is valid wherever an earlier holder is not
    Stay stay;
} Holder;

typedef struct {
    Planner *p;
    Plan *plan;
    const Trail *trail;
    VEC(Stay) stays;
    VEC(StepLine) lines;
    VEC(CallTrace) calls;
    VEC(PassedValue) passed;
    uint32_t call_count;
    VariableTrace *variables;
    ScopeTrace *scopes;
    uint32_t *variable_tails, *scope_tails; // the last stay of each

    Point point;         // of the last step
    uint32_t scope_from; // where its scope began
    bool is_statement;   // its line is one to stop at
    Holder holders[3 * MOST_BINDINGS];
    uint32_t holder_count;
    // What the earlier steps of this gap have left alone.
    RegisterSet intact;
    bool is_memory_intact;
} Tracer;

// None for what is not passed in one integer register.
static RegisterSet place_next(AbiCursor *cursor, const Node *node) {
    if (node->op == IR_BLOCK_ARGUMENT || node->op == IR_BLOCK_PARAMETER || node->type == IR_VOID ||
        (node->op != IR_ARGUMENT && node->op != IR_PARAMETER))
        return 0;
    AbiPlace place = abi_place_scalar(cursor, node->type);
    return place.home == ABI_IN_INTEGER && node->type != IR_I128 ? REGISTER_BIT(abi_register(place)) : 0;
}

static void note_arrivals(const Planner *p) {
    const Graph *graph = p->graph;
    AbiCursor cursor = {0};
    for (Ref ref = graph->entry->first; node_is_parameter(graph_node(graph, ref)) && !graph->header.is_microsoft;
         ref = graph_node(graph, ref)->next) {
        Life *life = &p->lives[p->range_of[ref_index(ref)]];
        life->arrival = place_next(&cursor, graph_node(graph, ref));
        if (life->new_name.bits)
            p->lives[p->range_of[ref_index(life->new_name)]].arrival = life->arrival;
    }
}

void remember_lives(Planner *p) {
    const Graph *graph = p->graph;
    if (!graph->header.trail || !graph->header.trail->has_variables)
        return;
    p->life_count = p->ranges.count;
    p->lives = ARENA_ARRAY(&p->arena, Life, p->life_count);
    for (uint32_t index = 1; index < p->ranges.count; index++) {
        const Range *range = &p->ranges.items[index];
        if (range->is_unmapped || !range->spans.count)
            continue;
        Life *life = &p->lives[index];
        life->spans = life->near = arena_copy(&p->arena, range->spans.items, range->spans.count * sizeof(Span));
        life->end = life->spans + range->spans.count;
        if (graph_node(graph, range->value)->op != IR_PHI || graph_block_of(graph, range->value) != p->frame_body)
            continue;
        Ref old_name = graph_phi_inputs(graph, range->value)[0];
        p->lives[p->range_of[ref_index(old_name)]].new_name = range->value;
    }
    note_arrivals(p);
}

// NULL if it is dead there.
static ALWAYS_INLINE const Span *span_at(Life *life, uint32_t gap) {
    const Span *span = life->near;
    if (UNLIKELY(gap > span->last ? span + 1 < life->end && gap >= span[1].first
                                  : span > life->spans && gap <= span[-1].last)) {
        span = life->spans;
        for (size_t count = (size_t)(life->end - span); count > 1; count -= count / 2)
            span += span[count / 2].first <= gap ? count / 2 : 0;
        life->near = span;
    }
    return gap >= span->first && gap <= span->last ? span : NULL;
}

static ALWAYS_INLINE void add_stay(Tracer *t, uint32_t *head, uint32_t *tail, const Stay *stay) {
    Stay *last = &t->stays.items[*tail];
    if (last->to == stay->from && last->constant == stay->constant && last->kind == stay->kind) {
        last->to = stay->to;
    } else if (last->to <= stay->from) {
        *(*tail ? &last->next : head) = t->stays.count;
        *tail = t->stays.count;
        VEC_PUSH(&t->p->arena, &t->stays, *stay);
    }
}

// ---- Variables

// A blank for what has none.
static Life *life_of(const Planner *p, Ref value) {
    uint32_t range = graph_node(p->graph, value)->block ? p->range_of[ref_index(value)] : 0;
    return &p->lives[range < p->life_count ? range : 0];
}

// For the values that need no home to be known.
static bool find_lasting(const Tracer *t, Ref value, Stay *stay) {
    const Graph *graph = t->p->graph;
    if (graph_is_constant(graph, value)) {
        *stay = (Stay){.kind = STAY_CONSTANT, .constant = (int64_t)graph_constant_bits(graph, value)};
        return true;
    }
    if (ref_kind(value) == REF_SLOT) {
        const Slot *pointee = &graph->slots.items[ref_index(value)];
        *stay = (Stay){.home = t->plan->frame.slots[ref_index(value)]};
        return pointee->accesses && !x64_slot_is_overaligned(pointee);
    }
    RegisterSet arrival = life_of(t->p, value)->arrival;
    *stay = (Stay){.kind = STAY_ARRIVAL, .home = in_register(arrival ? first_register(arrival) : RAX)};
    return arrival;
}

static void add_holder(Tracer *t, uint32_t variable, Ref value, Life *life) {
    const Planner *p = t->p;
    // One that is computed in a piece is only stored if something needs that.
    Ref piece = first_name(p, value);
    bool is_stored_late = !ref_equal(piece, value) && p->unsplit_uses[ref_index(value)];
    Operand home = home_of(p, is_stored_late ? value : piece);
    if (!is_immediate(home))
        t->holders[t->holder_count++] = (Holder){variable, is_stored_late, life, {.home = home}};
}

static void find_holders(Tracer *t, uint32_t state) {
    const Planner *p = t->p;
    t->holder_count = 0;
    EACH_BINDING(binding, t->trail, state) {
        Ref value = graph_resolve(p->graph, binding->value);
        Life *life = life_of(p, value);
        if (life->spans)
            add_holder(t, binding->variable, value, life);
        Ref new_name = graph_resolve(p->graph, life->new_name);
        if (new_name.bits && life_of(p, new_name)->spans)
            add_holder(t, binding->variable, new_name, life_of(p, new_name));
        Holder *lasting = &t->holders[t->holder_count];
        lasting->variable = binding->variable;
        lasting->life = NULL;
        t->holder_count += find_lasting(t, value, &lasting->stay);
    }
}

static bool writes_memory_home(const Plan *plan, const Step *step) {
    for (uint32_t index = step->first; index <= step->last; index++)
        if (is_memory(plan->homes[index]))
            return true;
    return false;
}

static void trace_variables(Tracer *t, const Step *step, uint32_t from, uint32_t to) {
    RegisterSet outlasting = step->kind == STEP_ENTER   ? ~(RegisterSet)0
                             : step->kind == STEP_LEAVE ? CALLER_SAVED_REGISTERS
                                                        : step->live;
    bool is_transfer = step->kind == STEP_COPIES && !step->ends_block;
    bool writes_memory = !is_transfer && writes_memory_home(t->plan, step);
    IrOp last = t->plan->func.insts.items[step->last].op;
    bool may_be_empty = last == IR_ASM || last == IR_ASM_OUTPUT; // once it is assembled
    // The copies that end a block come after the last gap in which its values can be told from the phis.
    bool is_stride = step->kind == STEP_GROUP && !step->ends_block;
    for (Holder *holder = t->holders; holder < t->holders + t->holder_count; holder++) {
        Stay *stay = &holder->stay;
        stay->from = from;
        stay->to = to;
        if (holder->life) {
            const Span *span = span_at(holder->life, step->gap);
            RegisterSet reg = is_register(stay->home) ? REGISTER_BIT(operand_register(stay->home)) : 0;
            if (!span || !(reg ? reg & t->intact : t->is_memory_intact) ||
                (is_transfer && holder->is_stored_late && span->first == step->gap))
                continue;
            if (reg ? !(reg & outlasting) : writes_memory && !(is_stride && span->last > step->gap))
                stay->to = from + 1;
            if (stay->to != to && may_be_empty)
                continue;
        } else if ((stay->from = MAX(from, t->stays.items[t->variable_tails[holder->variable]].to)) == to) {
            continue;
        }
        add_stay(t, &t->variables[holder->variable].first_stay, &t->variable_tails[holder->variable], stay);
    }
    t->intact &= outlasting;
    t->is_memory_intact &= !writes_memory;
}

static void link_variables(const Tracer *t) {
    const Trail *trail = t->trail;
    for (uint32_t index = trail->variables.count; --index;) {
        TrailVariable variable = t->variables[index].variable = trail->variables.items[index];
        if (variable.whole && !variable.size)
            continue;
        uint32_t *link =
            variable.whole ? &t->variables[variable.whole].first_piece : &t->scopes[variable.scope].first_variable;
        while (*link && t->variables[*link].variable.offset < variable.offset)
            link = &t->variables[*link].next;
        t->variables[index].next = *link;
        *link = index;
    }
    for (uint32_t slot = 1; slot < trail->owners.count; slot++)
        if (t->p->graph->slots.items[slot].accesses)
            t->variables[trail->owners.items[slot]].slot = slot;
}

// ---- Calls

static bool find_passed(const Tracer *t, const Step *step, Ref value, bool is_tail, Stay *stay) {
    Operand home = graph_node(t->p->graph, value)->block ? home_of(t->p, value) : NO_HOME;
    if (is_tail || !(is_register(home) ? step->live & REGISTER_BIT(operand_register(home)) : is_memory(home)))
        return find_lasting(t, value, stay) && !(is_tail && stay->kind == STAY_HOME);
    *stay = (Stay){.home = home};
    return true;
}

static void trace_call(Tracer *t, const Step *step) {
    const Graph *graph = t->p->graph;
    Arena *arena = &t->p->arena;
    AbiCursor cursor = {0};
    uint32_t first = t->passed.count;
    const Node *node = graph_node(graph, t->p->strides.items[step->gap].first);
    bool is_tail =
        t->plan->func.insts.items[step->last].op == IR_CALL && t->plan->func.insts.items[step->last].detail & CALL_TAIL;
    for (; node->op != IR_CALL; node = graph_node(graph, node->next)) {
        RegisterSet reg = place_next(&cursor, node);
        Stay value;
        if (reg && find_passed(t, step, node->args[0], is_tail, &value))
            VEC_PUSH(arena, &t->passed, (PassedValue){first_register(reg), value});
    }
    bool is_direct = ref_kind(node->args[0]) == REF_SYMBOL;
    if (!is_direct || node->detail & CALL_MICROSOFT)
        t->passed.count = first;
    if (is_tail || is_direct)
        VEC_PUSH(arena, &t->calls,
                 (CallTrace){is_direct ? ref_symbol(node->args[0]) : (SymbolId){0}, t->call_count, first,
                             t->passed.count - first, is_tail});
    t->call_count++;
}

// ---- Scopes and lines

static void end_scope(Tracer *t, uint32_t to) {
    for (uint32_t scope = t->point.scope; scope > 1; scope = t->trail->scopes.items[scope].parent)
        add_stay(t, &t->scopes[scope].first_stay, &t->scope_tails[scope],
                 &(Stay){.from = t->scope_from, .to = to, .kind = STAY_CONSTANT});
    t->scope_from = to;
}

static void link_scopes(const Tracer *t) {
    for (uint32_t index = t->trail->scopes.count; --index;) {
        ScopeTrace *trace = &t->scopes[index];
        trace->scope = t->trail->scopes.items[index];
        if (!trace->first_stay)
            continue;
        trace->next_sibling = t->scopes[trace->scope.parent].first_child;
        t->scopes[trace->scope.parent].first_child = index;
    }
}

// The parameters arrive in the prologue, which is at no point.
static Point point_of(const Tracer *t, const Step *step) {
    const Inst *insts = t->plan->func.insts.items;
    uint32_t index = step->last;
    while (index > step->first && !insts[index].loc.offset)
        index--;
    IrOp op = insts[index].op;
    bool is_parameter = op == IR_PARAMETER || op == IR_BLOCK_PARAMETER || op == IR_CHAIN_PARAMETER;
    return trail_point(t->trail, is_parameter ? NO_LOC : insts[index].loc);
}

// What only leads from one block to the next is no place to stop, and counts as the line before if there is one.
static bool is_glue(const Plan *plan, const Step *step) {
    IrOp op = plan->func.insts.items[step->last].op;
    return step->kind != STEP_GROUP || op == IR_JUMP || op == IR_CONSTANT;
}

static void enter_point(Tracer *t, uint32_t number, bool starts_block) {
    const Step *step = &t->plan->steps[number];
    Point point = point_of(t, step);
    bool is_statement = !is_glue(t->plan, step);
    if (!starts_block && t->lines.count && !(point.scope && is_statement))
        return;
    if (point.state != t->point.state)
        find_holders(t, t->point.state = point.state);
    if (!point.scope)
        return;
    if (point.scope != t->point.scope)
        end_scope(t, 2 * number);
    if (point.source.offset != t->point.source.offset || is_statement > t->is_statement) {
        VEC_PUSH(&t->p->arena, &t->lines, (StepLine){number, is_statement, point.source});
        t->is_statement = is_statement;
    }
    t->point = point;
}

// A label counts as part of the step before it.
static void trace_steps(Tracer *t) {
    const Step *steps = t->plan->steps;
    uint32_t count = t->plan->step_count;
    for (uint32_t number = 1, next; number < count; number = next) {
        const Step *step = &steps[number];
        for (next = number + 1; next < count && steps[next].kind == STEP_LABEL;)
            next++;
        if (step->kind == STEP_LABEL)
            continue;
        bool starts_block = step[-1].kind == STEP_LABEL;
        if (starts_block || step[-1].gap != step->gap) {
            t->intact = ~(RegisterSet)0;
            t->is_memory_intact = true;
        }
        enter_point(t, number, starts_block);
        trace_variables(t, step, 2 * number, 2 * next);
        const Inst *last = &t->plan->func.insts.items[step->last];
        if ((last->op == IR_SECOND_RESULT ? last[-1].op : last->op) == IR_CALL && t->p->lives)
            trace_call(t, step);
    }
    end_scope(t, 2 * count);
}

void find_whereabouts(Planner *p, Plan *plan, Arena *arena) {
    const Trail *trail = p->graph->header.trail;
    if (!trail)
        return;
    Tracer t = {p,
                plan,
                trail,
                .variables = ARENA_ARRAY(arena, VariableTrace, trail->variables.count),
                .scopes = ARENA_ARRAY(arena, ScopeTrace, trail->scopes.count),
                .variable_tails = ARENA_ARRAY(&p->arena, uint32_t, trail->variables.count),
                .scope_tails = ARENA_ARRAY(&p->arena, uint32_t, trail->scopes.count)};
    VEC_RESERVE(&p->arena, &t.lines, plan->step_count);
    VEC_PUSH(&p->arena, &t.stays, (Stay){0});
    trace_steps(&t);
    link_variables(&t);
    link_scopes(&t);

    Whereabouts found = {KEEP(arena, &t.stays), t.variables,           t.scopes,
                         KEEP(arena, &t.lines), KEEP(arena, &t.calls), KEEP(arena, &t.passed),
                         t.lines.count,         t.calls.count};
    plan->whereabouts = arena_copy(arena, &found, sizeof found);
    VEC_EACH(inst, &plan->func.insts)
        inst->loc = trail_point(trail, inst->loc).source;
    plan->func.header.trail = NULL;
}
