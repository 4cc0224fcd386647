// Optimized functions (DWARF 5 section 3.3.8). What the source says of one is written as soon as it is lowered, as an
// abstract instance, so its tree can go. Each piece of code that comes of it, inlined or not, only adds where things
// are.
#include "c/debug/describer.h"
#include "codegen/whereabouts.h"
#include "x64/abi.h"

// The abstract entry of a variable.
typedef struct {
    DwarfLabel label;
    uint8_t tag;
    bool is_behind_pointer;
    uint32_t offset, size; // the first: among the arguments on the stack
} OriginVariable;

// The abstract entry of a function or a block.
struct Origin {
    DwarfLabel label;
    bool is_function;
    uint32_t scope; // in the function's own trail
    Origin *parent, *first_child, *next_sibling;
    const ScopeTrace *seen_in; // the last parent in which it had code
};

// ---- The outline

static void put_at_points(Describer *d, uint32_t inst) {
    Outline *outline = &d->outline;
    for (SrcLoc last = NO_LOC, point = NO_LOC; outline->marked < inst; outline->marked++) {
        SrcLoc *loc = &outline->func->insts.items[outline->marked].loc;
        if (loc->offset && loc->offset != last.offset)
            point = trail_add_point(outline->trail, &d->arena, (Point){last = *loc, outline->origin->scope, 0});
        *loc = loc->offset ? point : NO_LOC;
    }
}

void outline_open_scope(Describer *d, uint32_t inst) {
    Outline *outline = &d->outline;
    Origin *parent = outline->origin, *origin = ARENA_NEW(&d->arena, Origin);
    *origin = (Origin){dwarf_new_label(d->dwarf), !parent, outline->trail->scopes.count, .parent = parent};
    if (parent) {
        origin->next_sibling = parent->first_child;
        parent->first_child = origin;
    }
    dwarf_place_label(d->dwarf, origin->label);
    put_at_points(d, inst);
    VEC_PUSH(&d->arena, &outline->trail->scopes, (TrailScope){origin, .parent = parent ? parent->scope : 0});
    outline->origin = origin;
}

void outline_close_scope(Describer *d, uint32_t inst) {
    put_at_points(d, inst);
    d->outline.origin = d->outline.origin->parent;
}

static uint32_t place_among_arguments(const Func *func, const Inst *parameter) {
    AbiCursor cursor = {0};
    for (const Inst *inst = &func->insts.items[1];; inst++) {
        AbiPlace place = inst->op == IR_PARAMETER ? abi_place_scalar(&cursor, inst->type)
                                                  : abi_place_block(&cursor, inst->args[1].bits, 1U << inst->detail);
        if (inst == parameter)
            return place.at;
    }
}

void outline_variable(Describer *d, DwarfTag tag, const Entity *variable) {
    const Func *func = d->outline.func;
    Ref address = variable->is_captured ? NO_REF : variable->address;
    OriginVariable *origin = ARENA_NEW(&d->arena, OriginVariable);
    *origin = (OriginVariable){dwarf_new_label(d->dwarf), (uint8_t)tag,
                               .is_behind_pointer = type_has_variable_size(variable->type)};
    dwarf_place_label(d->dwarf, origin->label);
    if (ref_kind(address) == REF_SLOT)
        origin->size = (uint32_t)MIN(variable->type->size, UINT32_MAX);
    const Inst *inst = &func->insts.items[ref_is_node(address) ? ref_index(address) : 0];
    bool is_among_arguments = inst->op == IR_BLOCK_PARAMETER && !func->header.is_microsoft;
    if (is_among_arguments)
        origin->offset = place_among_arguments(func, inst);
    trail_add_variable(
        d->outline.trail, &d->arena,
        (TrailVariable){origin, .scope = d->outline.origin->scope, .is_among_arguments = is_among_arguments},
        ref_kind(address) == REF_SLOT ? ref_index(address) : 0);
}

// ---- Places in code

// The function in hand.
typedef struct {
    Describer *d;
    Selected selected;
    const Whereabouts *whereabouts;
    SymbolId start;
    SymbolId *symbols; // by offset, if the code may move
    Arena scratch;
    Stretches stretches;
    Stretches stale; // of the variable in hand
    uint32_t next_stale;
    Bytes expression;
} Instance;

static DwarfPlace place_of(const Instance *in, CodeSpot spot) {
    if (!in->selected.may_move)
        return (DwarfPlace){in->start, spot / 2};
    SymbolId *symbol = &in->symbols[spot / 2];
    if (!symbol->index) {
        *symbol = object_private_symbol(in->d->object, STR(""));
        codegen_name_offset(in->d->codegen, *symbol, spot / 2);
    }
    return (DwarfPlace){*symbol, spot % 2};
}

static DwarfExpression empty_expression(const Instance *in) {
    return (DwarfExpression){.is_before_version_5 = in->d->sources->version < 5};
}

static void put_ranges(const Instance *in) {
    Dwarf *dwarf = in->d->dwarf;
    if (in->stretches.count == 1) {
        dwarf_place_range(dwarf, place_of(in, in->stretches.items->start), place_of(in, in->stretches.items->end));
        return;
    }
    dwarf_begin_list(dwarf, DW_AT_ranges);
    VEC_EACH(stretch, &in->stretches)
        dwarf_add_to_list(dwarf, place_of(in, stretch->start), place_of(in, stretch->end), (Str){0});
    dwarf_end_list(dwarf);
}

// ---- Variables

// What is left of a piece's stretches.
typedef struct {
    uint32_t next, end;
    uint32_t offset, size;
} Piece;

// In an epilogue that other returns jump to, there is no telling which of them has come.
static void add_unless_shared(const Instance *in, CodeSpot start, CodeSpot end, Str expression) {
    Epilogue epilogue = x64_first_epilogue(in->selected.selector);
    CodeSpot pause = epilogue.is_shared ? MIN(end, 2 * epilogue.start) : end,
             rest = epilogue.is_shared ? MAX(start, 2 * epilogue.end) : end;
    if (start < pause)
        dwarf_add_to_list(in->d->dwarf, place_of(in, start), place_of(in, pause), expression);
    if (rest < end)
        dwarf_add_to_list(in->d->dwarf, place_of(in, rest), place_of(in, end), expression);
}

// Leaves out where the variable is stale. Calls come in the order of the code.
static void add_location(Instance *in, CodeSpot start, CodeSpot end, Str expression) {
    while (start < end) {
        while (in->next_stale < in->stale.count && in->stale.items[in->next_stale].end <= start)
            in->next_stale++;
        Stretch gap =
            in->next_stale < in->stale.count ? in->stale.items[in->next_stale] : (Stretch){.start = end, .end = end};
        if (start < gap.start)
            add_unless_shared(in, start, MIN(end, gap.start), expression);
        start = gap.end;
    }
}

// A constant is only the low 64 bits of what is wider.
static void find_homes(Instance *in, const VariableTrace *trace, uint32_t size) {
    uint32_t kept = in->stretches.count;
    find_stretches(&in->selected, trace->first_stay, &in->scratch, &in->stretches);
    if (size <= sizeof(uint64_t))
        return;
    for (uint32_t i = kept; i < in->stretches.count; i++)
        if (in->stretches.items[i].home.kind != HOME_CONSTANT)
            in->stretches.items[kept++] = in->stretches.items[i];
    in->stretches.count = kept;
}

static void append_piece(Instance *in, const DwarfHome *home, uint32_t size) {
    DwarfExpression expression = empty_expression(in);
    if (home)
        dwarf_push_home(&expression, *home);
    dwarf_push_with_operand(&expression, DW_OP_piece, size);
    bytes_append(&in->scratch, &in->expression, expression.bytes, expression.size);
}

// Writes the expression for the code from `start` on, and gives where that stops being true. 0: nothing is left.
static CodeSpot join_pieces(Instance *in, Piece *pieces, uint32_t count, uint32_t size, CodeSpot start) {
    CodeSpot end = UINT32_MAX;
    uint32_t described = 0;
    in->expression.count = 0;
    for (Piece *piece = pieces; piece < pieces + count; piece++) {
        piece->next += piece->next < piece->end && in->stretches.items[piece->next].end <= start;
        if (piece->next == piece->end)
            continue;
        const Stretch *stretch = &in->stretches.items[piece->next];
        end = MIN(end, stretch->start > start ? stretch->start : stretch->end);
        if (stretch->start > start || piece->offset < described)
            continue;
        if (piece->offset > described)
            append_piece(in, NULL, piece->offset - described);
        append_piece(in, &stretch->home, piece->size);
        described = piece->offset + piece->size;
    }
    if (described && described < size)
        append_piece(in, NULL, size - described);
    return end == UINT32_MAX ? 0 : end;
}

static void put_pieces(Instance *in, const VariableTrace *whole, uint32_t size) {
    const VariableTrace *traces = in->whereabouts->variables;
    Piece pieces[MOST_BINDINGS];
    uint32_t count = 0;
    for (uint32_t index = whole->first_piece; index && count < MOST_BINDINGS; index = traces[index].next) {
        const TrailVariable *piece = &traces[index].variable;
        uint32_t first = in->stretches.count;
        find_homes(in, &traces[index], piece->size);
        pieces[count++] = (Piece){first, in->stretches.count, piece->offset, piece->size};
    }
    if (!in->stretches.count)
        return;
    dwarf_begin_list(in->d->dwarf, DW_AT_location);
    for (CodeSpot start = 0, end; (end = join_pieces(in, pieces, count, size, start)); start = end)
        if (in->expression.count)
            add_location(in, start, end, bytes_text(&in->expression));
    dwarf_end_list(in->d->dwarf);
}

static void put_homes(Instance *in, const VariableTrace *trace, const OriginVariable *origin) {
    Dwarf *dwarf = in->d->dwarf;
    find_homes(in, trace, origin->size);
    if (!in->stretches.count)
        return;
    dwarf_begin_list(dwarf, DW_AT_location);
    VEC_EACH(stretch, &in->stretches) {
        DwarfExpression expression = empty_expression(in);
        (origin->is_behind_pointer ? dwarf_push_contents : dwarf_push_home)(&expression, stretch->home);
        add_location(in, stretch->start, stretch->end, (Str){expression.bytes, expression.size});
    }
    dwarf_end_list(dwarf);
}

static void put_fixed_home(Instance *in, const OriginVariable *variable, DwarfHome home) {
    DwarfExpression location = {0};
    dwarf_push_home(&location, home);
    if (variable->is_behind_pointer)
        dwarf_push_operation(&location, DW_OP_deref);
    if (!in->stale.count) {
        dwarf_expression(in->d->dwarf, DW_AT_location, &location);
        return;
    }
    dwarf_begin_list(in->d->dwarf, DW_AT_location);
    add_location(in, 0, 2 * in->selected.size, (Str){location.bytes, location.size});
    dwarf_end_list(in->d->dwarf);
}

// What is left of a slot that was cut into pieces is not kept up to date.
static void put_location(Instance *in, const VariableTrace *trace, bool is_inlined) {
    const OriginVariable *origin = trace->variable.origin;
    if (trace->variable.is_lost)
        return;
    in->stretches.count = in->stale.count = in->next_stale = 0;
    if (trace->variable.staleness)
        find_stretches(&in->selected, in->whereabouts->variables[trace->variable.staleness].first_stay, &in->scratch,
                       &in->stale);
    if (trace->variable.is_among_arguments && !is_inlined)
        put_fixed_home(in, origin, (DwarfHome){HOME_FRAME, origin->offset});
    else if (trace->first_piece)
        put_pieces(in, trace, origin->size);
    else if (trace->first_stay)
        put_homes(in, trace, origin);
    else if (trace->slot)
        put_fixed_home(in, origin, x64_planned_slot(in->selected.selector, in->selected.plan, trace->slot));
}

// ---- Calls (section 3.4)

// Before version 5, they were an extension of gcc's.
#define BY_VERSION(d, standard, extension) ((d)->sources->version >= 5 ? (standard) : (extension))

static DwarfLabel label_of_function(Describer *d, SymbolId symbol) {
    while (d->function_labels.count <= symbol.index)
        VEC_PUSH(&d->arena, &d->function_labels, (DwarfLabel){0});
    DwarfLabel *label = &d->function_labels.items[symbol.index];
    if (symbol.index && !label->index)
        *label = dwarf_new_label(d->dwarf);
    return *label;
}

void declare_callees(Describer *d) {
    for (uint32_t index = 1; index < d->function_labels.count; index++) {
        DwarfLabel label = d->function_labels.items[index];
        if (!label.index || dwarf_is_placed(d->dwarf, label))
            continue;
        dwarf_place_label(d->dwarf, label);
        dwarf_begin_entry(d->dwarf, DW_TAG_subprogram);
        dwarf_string(d->dwarf, DW_AT_name, object_symbol(d->object, (SymbolId){index})->name);
        dwarf_flag(d->dwarf, DW_AT_declaration, true);
        dwarf_end_entry(d->dwarf);
    }
}

static void describe_passed(const Instance *in, const PassedValue *passed, CodeSpot end) {
    Describer *d = in->d;
    DwarfExpression location = {0}, value = empty_expression(in);
    dwarf_push_home(&location, x64_planned_home(in->selected.selector, in->selected.plan, in_register(passed->reg)));
    dwarf_push_contents(&value, home_before(&in->selected, &passed->value, end));
    dwarf_begin_entry(d->dwarf, BY_VERSION(d, DW_TAG_call_site_parameter, DW_TAG_GNU_call_site_parameter));
    dwarf_expression(d->dwarf, DW_AT_location, &location);
    dwarf_expression(d->dwarf, BY_VERSION(d, DW_AT_call_value, DW_AT_GNU_call_site_value), &value);
    dwarf_end_entry(d->dwarf);
}

static void describe_call(const Instance *in, const CallTrace *call) {
    Describer *d = in->d;
    CodeSpot end = 2 * x64_call_end(in->selected.selector, call->number);
    dwarf_begin_entry(d->dwarf, BY_VERSION(d, DW_TAG_call_site, DW_TAG_GNU_call_site));
    dwarf_place(d->dwarf, BY_VERSION(d, DW_AT_call_return_pc, DW_AT_low_pc), place_of(in, end));
    dwarf_reference(d->dwarf, BY_VERSION(d, DW_AT_call_origin, DW_AT_abstract_origin),
                    label_of_function(d, call->callee));
    dwarf_flag(d->dwarf, BY_VERSION(d, DW_AT_call_tail_call, DW_AT_GNU_tail_call), call->is_tail);
    (call->passed_count ? dwarf_begin_children : dwarf_end_entry)(d->dwarf);
    for (uint32_t i = 0; i < call->passed_count; i++)
        describe_passed(in, &in->whereabouts->passed[call->first_passed + i], end);
    if (call->passed_count)
        dwarf_end_children(d->dwarf);
}

// ---- Scopes

// Ends the scope's entry, and gives whether children follow.
static bool put_variables(Instance *in, const ScopeTrace *trace) {
    Dwarf *dwarf = in->d->dwarf;
    const Origin *origin = trace->scope.origin;
    bool has_children = trace->first_variable || origin->first_child || trace->first_child ||
                        (!trace->scope.parent && in->whereabouts->call_count);
    (has_children ? dwarf_begin_children : dwarf_end_entry)(dwarf);
    const VariableTrace *variables = in->whereabouts->variables;
    for (uint32_t index = trace->first_variable; index; index = variables[index].next) {
        const OriginVariable *variable = variables[index].variable.origin;
        dwarf_begin_entry(dwarf, variable->tag);
        dwarf_reference(dwarf, DW_AT_abstract_origin, variable->label);
        put_location(in, &variables[index], trace->scope.parent);
        dwarf_end_entry(dwarf);
    }
    return has_children;
}

// False if it has no code, or no children.
static bool open_scope(Instance *in, const ScopeTrace *trace) {
    Describer *d = in->d;
    Origin *origin = trace->scope.origin;
    in->stretches.count = 0;
    find_stretches(&in->selected, trace->first_stay, &in->scratch, &in->stretches);
    if (!in->stretches.count)
        return false;
    origin->seen_in = &in->whereabouts->scopes[trace->scope.parent];
    dwarf_begin_entry(d->dwarf, origin->is_function ? DW_TAG_inlined_subroutine : DW_TAG_lexical_block);
    dwarf_reference(d->dwarf, DW_AT_abstract_origin, origin->label);
    put_ranges(in);
    if (trace->scope.call.offset) {
        LineRow call = dwarf_locate(d->sources, trace->scope.call);
        dwarf_unsigned(d->dwarf, DW_AT_call_file, call.file);
        dwarf_unsigned(d->dwarf, DW_AT_call_line, call.line);
        dwarf_unsigned(d->dwarf, DW_AT_call_column, call.column);
    }
    return put_variables(in, trace);
}

// gdb would give the variables of a block that is only abstract to the scope around it, where they could hide others.
static void close_scope(const Instance *in, const ScopeTrace *trace) {
    Dwarf *dwarf = in->d->dwarf;
    const Origin *origin = trace->scope.origin;
    for (const Origin *block = origin->first_child; block; block = block->next_sibling) {
        if (block->seen_in == trace)
            continue;
        dwarf_begin_entry(dwarf, DW_TAG_lexical_block);
        dwarf_reference(dwarf, DW_AT_abstract_origin, block->label);
        dwarf_place_range(dwarf, (DwarfPlace){0}, (DwarfPlace){0});
        dwarf_end_entry(dwarf);
    }
    dwarf_end_children(dwarf);
}

static void describe_inner_scopes(Instance *in) {
    const ScopeTrace *scopes = in->whereabouts->scopes;
    for (uint32_t parent = 1, next = scopes[1].first_child; parent;) {
        if (!next) {
            close_scope(in, &scopes[parent]);
            next = scopes[parent].next_sibling;
            parent = scopes[parent].scope.parent;
        } else if (open_scope(in, &scopes[next])) {
            next = scopes[parent = next].first_child;
        } else {
            next = scopes[next].next_sibling;
        }
    }
}

void debug_describe_planned(Describer *d, const PlannedFunc *plan) {
    Instance in = {d, codegen_selected(d->codegen, plan), plan->whereabouts, .scratch = d->scratch};
    const ScopeTrace *function = &in.whereabouts->scopes[1];
    if (in.selected.may_move)
        in.symbols = ARENA_ARRAY(&in.scratch, SymbolId, in.selected.size + 1);
    dwarf_place_label(d->dwarf, label_of_function(d, plan->func.header.symbol));
    dwarf_begin_entry(d->dwarf, DW_TAG_subprogram);
    dwarf_reference(d->dwarf, DW_AT_abstract_origin, ((const Origin *)function->scope.origin)->label);
    in.start = put_function_code(d);
    dwarf_flag(d->dwarf, BY_VERSION(d, DW_AT_call_all_tail_calls, DW_AT_GNU_all_tail_call_sites),
               d->unit->describes_types);
    if (!put_variables(&in, function))
        return;
    for (uint32_t i = 0; i < in.whereabouts->call_count; i++)
        describe_call(&in, &in.whereabouts->calls[i]);
    describe_inner_scopes(&in);
}
