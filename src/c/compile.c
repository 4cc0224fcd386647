#include "c/compile.h"

#include "c/lower/lower.h"
#include "c/parse/parse.h"
#include "codegen/codegen.h"
#include "ir/text.h"

const PpFeatures c_features = {.has_builtin = parse_has_builtin, .has_attribute = attribute_is_supported};

typedef struct {
    Unit unit;
    CGoal goal;
    Object *object;
    Codegen *codegen;
    Bytes text;
} Compilation;

static Func *take_function(void *context, Func *func) {
    Compilation *c = context;
    if (c->goal == C_TO_IR_TEXT)
        ir_print(func, c->object, &c->unit.arena, &c->text);
    else if (c->goal == C_TO_OBJECT)
        codegen_function(c->codegen, func);
    return func;
}

CResult c_compile(Pool *pool, const COptions *options, const char *path, CGoal goal) {
    Preprocessor *pp = pp_new(pool, options, &c_features, path);
    Compilation *c = pool_alloc(pool, sizeof *c);
    Unit *unit = &c->unit;
    *unit = (Unit){.arena = arena_new(pool), .diags = pool->diags, .names = pp_names(pp), .options = options};
    types_init(&unit->types, &unit->arena, options->dialect.unsigned_char);
    c->goal = goal;
    c->object = object_new(pool);
    c->codegen = codegen_new(pool, &(CodegenOptions){options->code_model, options->unwind_tables});

    Parser *parser = parser_new(unit, token_stream_new(pool, pp));
    Lowerer *lowerer = lowerer_new(unit, c->object, ir_func_new(pool), (FuncSink){take_function, c});
    for (const Definitions *definitions; (definitions = parse_next(parser));)
        VEC_EACH(definition, definitions)
            if (!unit->diags->error_count)
                lower_definition(lowerer, definition);
    if (!unit->diags->error_count)
        lower_remaining(lowerer);

    CResult result = {bytes_text(&c->text), pp_dependencies(pp)};
    if (goal != C_TO_OBJECT || unit->diags->error_count)
        return result;
    codegen_finish(c->codegen, c->object);
    lower_finish_symbols(lowerer);
    if (!unit->diags->error_count)
        result.output = object_write_elf(c->object, str_from(path));
    return result;
}
