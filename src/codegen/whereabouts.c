// Follows a plan's steps. The point of each says which value each variable has, and the allocator where that value is.
#include "codegen/whereabouts.h"

#include "codegen/planner.h"

// Where a value is alive, as it was before its range was merged with others.
struct Life {
    const Span *spans, *end;
    const Span *near; // the last that was looked at
    Ref new_name;     // a phi that only renames it; or none
};

// A variable, and what may hold its value.
typedef struct {
    uint32_t variable;
    bool is_stored_late; // by a transfer, after the step that computes it
    Life *life;          // NULL: it is valid everywhere
    Stay stay;
} Holder;

typedef struct {
    Planner *p;
    Plan *plan;
    const Trail *trail;
    VEC(Stay) stays;
    VEC(StepLine) lines;
    VariableTrace *variables;
    ScopeTrace *scopes;
    uint32_t *variable_tails, *scope_tails; // the last stay of each

    Point point;         // of the last step
    uint32_t scope_from; // where its scope began
    bool is_statement;   // its line is one to stop at
    Holder holders[2 * MOST_BINDINGS];
    uint32_t holder_count;
    // What the earlier steps of this gap have left alone.
    RegisterSet intact;
    bool is_memory_intact;
} Tracer;

void remember_lives(Planner *p) {
    const Graph *graph = p->graph;
    if (!graph->header.trail || graph->header.trail->bindings.count == 1)
        return;
    p->lives = ARENA_ARRAY(&p->arena, Life, p->ranges.count);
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
        p->lives[ref_is_node(old_name) ? p->range_of[ref_index(old_name)] : 0].new_name = range->value;
    }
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
    if (last->to == stay->from && last->constant == stay->constant && last->is_constant == stay->is_constant) {
        last->to = stay->to;
    } else if (!*tail || last->to <= stay->from) {
        *(*tail ? &last->next : head) = t->stays.count;
        *tail = t->stays.count;
        VEC_PUSH(&t->p->arena, &t->stays, *stay);
    }
}

// ---- Variables

static Life *add_holder(Tracer *t, uint32_t variable, Ref value) {
    const Planner *p = t->p;
    Holder holder = {.variable = variable};
    if (graph_is_constant(p->graph, value)) {
        holder.stay = (Stay){.is_constant = true, .constant = (int64_t)graph_constant_bits(p->graph, value)};
    } else if (ref_kind(value) == REF_SLOT) {
        const Slot *pointee = &p->graph->slots.items[ref_index(value)];
        if (!pointee->accesses || x64_slot_is_overaligned(pointee))
            return NULL;
        holder.stay.home = t->plan->frame.slots[ref_index(value)];
    } else {
        holder.life = &p->lives[graph_node(p->graph, value)->block ? p->range_of[ref_index(value)] : 0];
        if (!holder.life->spans)
            return NULL;
        // One that is computed in a piece is only stored if something needs that.
        Ref piece = first_name(p, value);
        holder.is_stored_late = !ref_equal(piece, value) && p->unsplit_uses[ref_index(value)];
        holder.stay.home = home_of(p, holder.is_stored_late ? value : piece);
        if (is_immediate(holder.stay.home))
            return holder.life;
    }
    t->holders[t->holder_count++] = holder;
    return holder.life;
}

static void find_holders(Tracer *t, uint32_t state) {
    const Graph *graph = t->p->graph;
    t->holder_count = 0;
    EACH_BINDING(binding, t->trail, state) {
        const Life *life = add_holder(t, binding->variable, graph_resolve(graph, binding->value));
        if (life && life->new_name.bits)
            add_holder(t, binding->variable, graph_resolve(graph, life->new_name));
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

// ---- Scopes and lines

static void end_scope(Tracer *t, uint32_t to) {
    for (uint32_t scope = t->point.scope; scope > 1; scope = t->trail->scopes.items[scope].parent)
        add_stay(t, &t->scopes[scope].first_stay, &t->scope_tails[scope],
                 &(Stay){.from = t->scope_from, .to = to, .is_constant = true});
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
    if (!point.scope && !starts_block)
        return;
    if (point.state != t->point.state)
        find_holders(t, t->point.state = point.state);
    if (!point.scope || (!is_statement && !starts_block && t->lines.count))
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
    VEC_PUSH(&p->arena, &t.stays, (Stay){.to = UINT32_MAX});
    trace_steps(&t);
    link_variables(&t);
    link_scopes(&t);

    Whereabouts found = {arena_copy(arena, t.stays.items, t.stays.count * sizeof(Stay)), t.variables, t.scopes,
                         arena_copy(arena, t.lines.items, t.lines.count * sizeof(StepLine)), t.lines.count};
    plan->whereabouts = arena_copy(arena, &found, sizeof found);
    VEC_EACH(inst, &plan->func.insts)
        inst->loc = trail_point(trail, inst->loc).source;
    plan->func.header.trail = NULL;
}
