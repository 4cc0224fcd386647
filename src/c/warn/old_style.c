// Calls that disagree with an old-style definition in the same file (C17 6.5.2.2p6).
//
// gcc has no such warning, so it is kept to what goes wrong in practice: a wrong count, or a value of the wrong class.
#include "c/warn/warn.h"

// The types that a call passes, or that a definition takes.
typedef struct Signature Signature;
struct Signature {
    Signature *next;
    SrcLoc loc;
    uint32_t count;
    const Type *types[];
};

typedef struct {
    const Signature *definition;
    Signature *calls, **after_calls; // those that came before it
} OldStyleFunction;

static OldStyleFunction *record_of(Parser *p, const Entity *function) {
    void **slot = name_map_slot(&p->unit->arena, &p->checks.old_style_functions, function->name);
    if (!*slot) {
        OldStyleFunction *record = *slot = ARENA_NEW(&p->unit->arena, OldStyleFunction);
        record->after_calls = &record->calls;
    }
    return *slot;
}

static Signature *signature_new(Parser *p, SrcLoc loc, uint32_t count) {
    Signature *signature = arena_alloc(&p->unit->arena, sizeof *signature + count * sizeof(Type *));
    *signature = (Signature){.loc = loc, .count = count};
    return signature;
}

static bool can_stand_for(const Type *passed, const Type *taken) {
    if (type_is(passed, IS_FLOAT) || type_is(taken, IS_FLOAT))
        return passed->value_ir == taken->value_ir;
    return type_is(passed, IS_RECORD) == type_is(taken, IS_RECORD) || passed->kind == TYPE_UNION ||
           taken->kind == TYPE_UNION;
}

static void compare(Parser *p, const Entity *function, const Signature *call, const Signature *definition) {
    const char *name = spell(p, function->name);
    Diag *diag = NULL;
    if (call->count != definition->count)
        diag = diag_warning(p->diags, WARN_OLD_STYLE_CALL, call->loc, "too %s arguments: '%s' takes %u, but gets %u",
                            call->count < definition->count ? "few" : "many", name, definition->count, call->count);
    for (uint32_t i = 0; !diag && call->count == definition->count && i < call->count; i++)
        if (!can_stand_for(call->types[i], definition->types[i]))
            diag = diag_warning(p->diags, WARN_OLD_STYLE_CALL, call->loc,
                                "argument %u of '%s' is '%s', and with no prototype it is not converted to '%s'", i + 1,
                                name, describe(p, call->types[i]), describe(p, definition->types[i]));
    diag_note(diag, definition->loc, "its old-style definition is here");
}

void check_old_style_call(Parser *p, const Expr *call) {
    const Entity *function = call->left->entity;
    if (!function->linkage || !function->name.id)
        return;
    Signature *signature = signature_new(p, call->loc, call->argument_count);
    for (uint32_t i = 0; i < signature->count; i++)
        signature->types[i] = call->arguments[i]->type->plain;
    OldStyleFunction *record = record_of(p, function);
    if (record->definition) {
        compare(p, function, signature, record->definition);
    } else {
        *record->after_calls = signature;
        record->after_calls = &signature->next;
    }
}

void check_old_style_definition(Parser *p, const Entity *function, const FunctionBody *body) {
    if (!function->linkage || function->type->has_prototype)
        return;
    Signature *definition = signature_new(p, body->loc, body->parameter_count);
    for (uint32_t i = 0; i < definition->count; i++)
        definition->types[i] = body->passed_as[i];
    OldStyleFunction *record = record_of(p, function);
    record->definition = definition;
    for (const Signature *call = record->calls; call; call = call->next)
        compare(p, function, call, definition);
}
