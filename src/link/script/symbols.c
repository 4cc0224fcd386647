// The symbols that scripts and --defsym define. One that is an address hangs on a marker, which each walk moves.
#include "link/provided.h"
#include "link/resolve.h"
#include "link/script/steps.h"

typedef void Visit(Linker *linker, Statement *statement);

static void for_each_statement(Linker *linker, const Statements *statements, Visit *visit) {
    VEC_EACH(item, statements) {
        const OutputStatement *output = (*item)->output;
        if (output && output->condition == ONLY_NEVER)
            continue;
        visit(linker, *item);
        if (output && output->type != OUTPUT_DISCARDED)
            for_each_statement(linker, &output->body, visit);
    }
}

static void claim(Linker *linker, ScriptSymbol *symbol) {
    if (symbol->marker)
        return;
    symbol->original = *symbol->symbol;
    symbol->marker = ARENA_NEW(&linker->arena, InputSection);
    symbol->marker->kind = SECTION_MARKER;
    provided_set_definition(symbol->symbol, NULL, 0);
    symbol->symbol->type = STT_NOTYPE;
}

static void use(Linker *linker, const Expression *node) {
    if (!node)
        return;
    if (node->operation == OP_SYMBOL && !node->symbol->is_used) {
        node->symbol->is_used = node->symbol->symbol->is_referenced = true;
        VEC_PUSH(&linker->arena, &linker->roots, node->symbol->symbol);
        resolve_want(linker, node->symbol->id);
    }
    for (size_t i = 0; i < COUNT_OF(node->operands); i++)
        use(linker, node->operands[i]);
}

static void announce(Linker *linker, Statement *statement) {
    statement->is_idle = statement->is_provided;
    if (statement->is_provided)
        return;
    use(linker, statement->expression);
    if (statement->output) {
        use(linker, statement->output->address);
        use(linker, statement->output->load_address);
        use(linker, statement->output->alignment);
    }
    if (statement->symbol && !statement->symbol->is_inspected)
        claim(linker, statement->symbol);
}

void script_announce(Linker *linker, const Statements *statements) {
    for_each_statement(linker, statements, announce);
}

static void define(Linker *linker, Statement *statement) {
    ScriptSymbol *symbol = statement->symbol;
    if (!symbol || statement->is_idle)
        return;
    claim(linker, symbol);
    if (statement->is_hidden)
        symbol->symbol->visibility = STV_HIDDEN;
}

static void provide_if_needed(Linker *linker, Statement *statement) {
    const Symbol *symbol = statement->is_idle ? statement->symbol->symbol : NULL;
    if (!symbol || symbol_is_defined(symbol) || !(symbol->is_referenced || symbol->is_in_library || symbol->is_wanted))
        return;
    statement->is_idle = false;
    define(linker, statement);
    use(linker, statement->expression);
}

void script_define_symbols(Linker *linker) {
    Script *script = linker->script;
    VEC_EACH(region, &script->regions) {
        use(linker, (*region)->origin_expression);
        use(linker, (*region)->length_expression);
    }
    for_each_statement(linker, &script->statements, define);
    // What one PROVIDE uses, another may have to provide.
    for (uint32_t roots = UINT32_MAX; roots != linker->roots.count;) {
        roots = linker->roots.count;
        for_each_statement(linker, &script->statements, provide_if_needed);
    }
    VEC_EACH(item, &script->symbols)
        if ((*item)->is_used && (*item)->original.section)
            VEC_PUSH(&linker->arena, &linker->roots, &(*item)->original);
}

uint64_t script_assign_symbol(Walk *walk, const Statement *statement) {
    const Linker *linker = walk->linker;
    ScriptSymbol *target = statement->symbol;
    Value value = script_evaluate_address(walk, statement->expression);
    if (value.is_from_dot)
        value.output = walk->neighbour;
    // GNU ld makes `symbol + 4` absolute, which would be a wrong address wherever the image is moved to.
    bool is_address =
        value.kind == VALUE_RELATIVE || value.is_from_dot || (value.output && linker->is_position_independent);
    target->value = value;
    target->assigned_in = linker->script->walk_count;
    target->marker->output = is_address ? value.output : OUT_NONE;
    target->marker->address = value_address(value);
    Symbol *symbol = target->symbol;
    if (walk->is_early) { // the relocations are scanned by these two
        symbol->section = is_address ? target->marker : NULL;
        if (statement->expression->operation == OP_SYMBOL)
            symbol->type = statement->expression->symbol->symbol->type;
    }
    symbol->value = symbol->section ? 0 : value_address(value);
    return value_address(value);
}
