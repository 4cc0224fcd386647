#include "c/compile.h"

#include "c/lower/lower.h"
#include "c/parse/parse.h"
#include "codegen/codegen.h"
#include "ir/text.h"

const PpFeatures c_features = {
    .has_builtin = parse_has_builtin, .has_attribute = attribute_is_supported, .has_bracket_attributes = true};

typedef struct {
    Unit unit;
    CGoal goal;
    Pool *pool;
    TokenStream *tokens;
    Lowerer *lowerer;
    Object *object;
    Codegen *codegen;
    Describer *describer;
    Bytes text;
    OptUnit *optimizer; // NULL at -O0
    Func *func;
} Compilation;

static bool makes_code(CGoal goal) {
    return goal == C_TO_OBJECT || goal == C_TO_ASSEMBLY;
}

static void take_function(void *context, Func *func, Definition definition) {
    Compilation *c = context;
    if (c->goal == C_CHECK_ONLY || UNLIKELY(c->unit.diags->error_count && func->header.is_optimized))
        return;
    if (UNLIKELY(func->header.is_optimized)) {
        if (c->describer)
            debug_outline_function(c->describer, definition.entity, definition.body, func);
        opt_unit_add(c->optimizer, func);
        return;
    }
    if (UNLIKELY(c->optimizer))
        opt_unit_add_outsider(c->optimizer, func);
    if (c->goal == C_TO_IR_TEXT)
        ir_print(func, c->object, &c->unit.arena, &c->text);
    else
        codegen_function(c->codegen, func);
    if (UNLIKELY(c->describer))
        debug_describe_function(c->describer, definition.entity, definition.body, func);
}

// ---- The back end, as the optimizer sees it

static void *plan_function(void *context, Graph *graph, const OptOptions *options, Arena *arena, Arena scratch) {
    const Compilation *c = context;
    if (c->goal == C_TO_IR_TEXT)
        return graph_compact(arena, graph, scratch);
    PlanOptions plan = {.keeps_frame_pointer = options->keeps_frame_pointer,
                        .keeps_calls = options->keeps_calls,
                        .prefers_size = options->level == OPT_SIZE};
    return codegen_plan(graph, &plan, arena, scratch);
}

static void print_graph(Compilation *c, Graph *graph) {
    Pool pool = pool_new(c->pool->diags);
    graph->arena = &c->unit.arena;
    graph_write(graph, c->func, arena_new(&pool));
    pool_release(&pool);
    ir_print(c->func, c->object, &c->unit.arena, &c->text);
}

static void generate_function(void *context, void *plan) {
    Compilation *c = context;
    if (c->goal == C_TO_IR_TEXT)
        print_graph(c, plan);
    else
        codegen_planned_function(c->codegen, plan);
    if (c->describer && !c->unit.diags->error_count)
        debug_describe_planned(c->describer, plan);
}

static void report_call(void *context, SymbolId callee, SrcLoc loc) {
    lower_report_call(((Compilation *)context)->lowerer, callee, loc);
}

static void optimize(Compilation *c) {
    UnitFacts known = lower_facts(c->lowerer);
    opt_unit_run(c->optimizer, &known.program, known.facts, known.traits,
                 &(BackEnd){plan_function, generate_function, report_call, c}, c->unit.options->threads);
}

// ---- The unit

static void take_assembly(Compilation *c) {
    VEC_EACH(each, &c->unit.assembly) {
        codegen_assembly(c->codegen, each->text, each->loc);
        lower_note_assembly(c->lowerer, each->text);
    }
    c->unit.assembly.count = 0;
}

static void translate(void *context) {
    Compilation *c = context;
    Unit *unit = &c->unit;
    Pool *pool = c->pool;
    const COptions *options = unit->options;
    unit->arena = arena_new(pool);
    types_init(&unit->types, &unit->arena, options->dialect.unsigned_char);
    c->optimizer = options_use_optimizer(options) ? opt_unit_new(pool) : NULL;
    c->object = object_new(pool);
    const Preprocessor *pp = token_stream_source(c->tokens);
    Parser *parser = parser_new(unit, c->tokens); // the first tokens settle the name of the source
    DwarfSources *sources = NULL;
    if (options->debug_level && makes_code(c->goal))
        sources = dwarf_sources_new(pool, options->dwarf_version, &options->debug_prefixes, pp_working_folder(pp),
                                    pp_source_name(pp));
    AssemblerOptions assembler = options->assembler;
    assembler.pieces = &unit->assembly_pieces;
    c->codegen = codegen_new(pool, &(CodegenOptions){.code_model = options->code_model,
                                                     .unwind_tables = options->unwind_tables,
                                                     .sources = sources,
                                                     .assembler = assembler});
    if (c->goal == C_TO_ASSEMBLY)
        codegen_keep_instructions(c->codegen);
    c->describer = sources ? describer_new(unit, c->object, c->codegen, sources) : NULL;
    unit->describes_types = sources && options->debug_level >= 2;

    c->func = ir_func_new(pool);
    c->lowerer = lowerer_new(unit, c->object, c->func, (FuncSink){take_function, c}, c->describer);
    for (const Definitions *definitions; (definitions = parse_next(parser));) {
        take_assembly(c);
        VEC_EACH(definition, definitions)
            if (!unit->diags->error_count)
                lower_definition(c->lowerer, definition);
    }
    take_assembly(c);
    if (!unit->diags->error_count)
        lower_remaining(c->lowerer);
    if (c->optimizer && !unit->diags->error_count)
        optimize(c);
}

static Str write_assembly(Compilation *c, Str source_name) {
    codegen_finish_symbols(c->codegen, c->object);
    lower_finish_symbols(c->lowerer);
    if (c->describer)
        debug_finish(c->describer);
    ObjectPrinter *printer = object_printer_new(c->pool, c->object, source_name);
    codegen_print(c->codegen, printer);
    return object_print_rest(printer);
}

CResult c_compile(Pool *pool, const COptions *options, const char *path, CGoal goal) {
    Diags *diags = pool->diags;
    Compilation *c = pool_alloc(pool, sizeof *c);
    c->pool = pool;
    c->goal = goal;
    c->tokens = token_stream_open(pool, options, &c_features, path);
    const Preprocessor *pp = token_stream_source(c->tokens);
    c->unit = (Unit){.diags = diags, .names = pp_names(pp), .options = options};
    bool is_whole = diag_guard(diags, translate, c);
    token_stream_close(c->tokens);
    if (!is_whole)
        diag_abandon(diags);

    CResult result = {bytes_text(&c->text), pp_dependencies(pp)};
    if (goal == C_TO_ASSEMBLY && !diags->error_count)
        result.output = write_assembly(c, str_from(basename(pp_source_name(pp))));
    if (goal != C_TO_OBJECT || diags->error_count)
        return result;
    codegen_finish(c->codegen, c->object);
    lower_finish_symbols(c->lowerer);
    lower_declarations(c->lowerer);
    if (c->describer && !diags->error_count) { // a function that failed to assemble has no place
        debug_finish(c->describer);
        codegen_write_lines(c->codegen, c->object);
    }
    if (!diags->error_count)
        result.output = object_write_elf(c->object, str_from(basename(pp_source_name(pp))));
    return result;
}
