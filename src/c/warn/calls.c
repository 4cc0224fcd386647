// What attributes, and what is known of the C library, demand of a call's arguments.
#include "base/words.h"
#include "c/warn/flow.h"
#include "c/warn/warn.h"

// ---- Attributes

// From 1. It is 0 if no argument can have that position.
static uint16_t parse_position(Parser *p) {
    const Expr *value = expr_folded(p, parse_assignment(p));
    return expr_is_constant(value) && value->bits <= UINT16_MAX ? (uint16_t)value->bits : 0;
}

static FormatAttribute parse_format(Parser *p) {
    Str name = attribute_bare_name(name_text(p->unit->names, token_name(expect(p, TOKEN_IDENTIFIER))));
    FormatAttribute format = {.kind = word_is_among("printf gnu_printf ", name) ? FORMAT_PRINTF
                                      : word_is_among("scanf gnu_scanf ", name) ? FORMAT_SCANF
                                                                                : FORMAT_UNKNOWN};
    expect(p, TOKEN_COMMA);
    format.string = parse_position(p);
    expect(p, TOKEN_COMMA);
    format.first = parse_position(p);
    return format;
}

void parse_call_attribute(Parser *p, Attribute *attribute) {
    if (attribute->kind == ATTRIBUTE_FORMAT) {
        attribute->format = parse_format(p);
    } else if (attribute->kind == ATTRIBUTE_FORMAT_ARG) {
        attribute->number = parse_position(p);
    } else {
        do {
            unsigned position = parse_position(p);
            attribute->number |= 1ULL << (position < 64 ? position : 0);
        } while (take_if(p, TOKEN_COMMA));
    }
}

// ---- The library

NOINLINE void classify_checked_function(Parser *p, Entity *function) {
    if (!p->checks.enabled)
        return;
    function->has_checks =
        entity_has(function, ATTRIBUTE_WARN_UNUSED_RESULT) || entity_has(function, ATTRIBUTE_NODISCARD);
    bool is_spelt_builtin = !function->loc.offset;
    if (function->linkage != LINKAGE_EXTERNAL || (function->is_defined && !function_is_inline_only(function)) ||
        !function->type->has_prototype)
        return;
    Str name = is_spelt_builtin ? attribute_find(function->attributes, ATTRIBUTE_ASM_NAME)->text
                                : entity_name(p->unit, function);
    char padded[sizeof known_functions->name] = {0};
    if (name.length >= sizeof padded || !(is_spelt_builtin || options_allow_builtin(p->unit->options, name)))
        return;
    memcpy(padded, name.data, name.length);
    for (const KnownFunction *known = known_functions; known->name[0]; known++) {
        if (memcmp(known->name, padded, sizeof padded) == 0 &&
            known->parameter_count == function->type->parameter_count) {
            function->known = (uint8_t)(known - known_functions + 1);
            function->has_checks |= known->movement != MOVES_NOTHING;
        }
    }
}

// ---- Arguments

// `positions` has a bit for each, or none for all.
static void check_nonnull(Parser *p, const Expr *call, const Entity *callee, uint64_t positions, uint64_t *reported) {
    for (uint32_t position = 1; position <= MIN(call->argument_count, 63); position++) {
        const Expr *argument = call->arguments[position - 1];
        uint64_t bit = 1ULL << position;
        if ((!positions || positions & bit) && !(*reported & bit) && expr_is_constant(argument) && !argument->bits &&
            type_is(argument->type, IS_POINTER)) {
            *reported |= bit;
            diag_warning(p->diags, WARN_NONNULL, call->loc, "argument %u of '%s' must not be null", position,
                         spell(p, callee->name));
        }
    }
}

static const Expr *without_pointer_casts(const Expr *value) {
    while (value->kind == EXPR_CONVERT && type_is(value->left->type, IS_POINTER))
        value = value->left;
    return value;
}

static bool is_same_object(const Expr *a, const Expr *b) {
    for (; a->kind == b->kind && (a->kind == EXPR_DEREFERENCE || (a->kind == EXPR_MEMBER && a->member == b->member));
         b = b->left)
        a = a->left;
    return a->kind == b->kind && (a->kind == EXPR_LOCAL || a->kind == EXPR_GLOBAL) && a->entity == b->entity;
}

// `memset(p, 0, sizeof p)`
static void check_size_argument(Parser *p, const Expr *call, const KnownFunction *known) {
    const Expr *size = call->arguments[known->count - 1], *operand = p->checks.last_sizeof.operand;
    const Type *type = p->checks.last_sizeof.type;
    if (!expr_is_constant(size) || size->loc.offset != p->checks.last_sizeof.loc.offset || !type ||
        type->kind != TYPE_POINTER)
        return;
    const uint8_t positions[] = {known->target, known->source};
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        const Expr *pointer = positions[i] ? without_pointer_casts(call->arguments[positions[i] - 1]) : NULL;
        if (!pointer || pointer->type->plain != type->plain)
            continue;
        if ((operand && is_same_object(operand, pointer)) ||
            (known->movement == MOVES_COUNT && type->base->kind != TYPE_VOID)) {
            Diag *diag = diag_warning(p->diags, WARN_SIZEOF_POINTER_MEMACCESS, size->loc,
                                      "this is the size of the pointer '%s', not of what argument %u of '%s' points to",
                                      describe(p, type->plain), positions[i], known->name);
            diag_help(diag, type->base->size > 1 ? "dereference it with '*'" : "give the length of the buffer");
            return;
        }
    }
}

static void check_attributes(Parser *p, const Expr *call, const Entity *callee, FormatAttribute format) {
    uint64_t reported = 0;
    for (const Attribute *each = callee->attributes; each; each = each->next) {
        if (each->kind == ATTRIBUTE_FORMAT)
            format = each->format;
        else if (each->kind == ATTRIBUTE_NONNULL && !p->depths.unevaluated)
            check_nonnull(p, call, callee, each->number, &reported);
    }
    if (format.kind && warns_of(p, WARN_FORMAT))
        check_format(p, call, format);
}

NOINLINE void check_call(Parser *p, const Expr *call) {
    if (call->left->kind != EXPR_GLOBAL && call->left->kind != EXPR_LOCAL)
        return;
    const Entity *callee = call->left->entity;
    const KnownFunction *known = known_callee(call);
    if (!checking(p)) {
        p->checks.is_on = p->function && (!known || check_buffer_call(NULL, call));
        return;
    }
    if (known || callee->attributes)
        check_attributes(p, call, callee, known ? known->format : (FormatAttribute){0});
    if (known && known->count && warns_of(p, WARN_SIZEOF_POINTER_MEMACCESS))
        check_size_argument(p, call, known);
    if (callee->kind == ENTITY_FUNCTION && !call->left->type->has_prototype && warns_of(p, WARN_OLD_STYLE_CALL) &&
        !p->depths.unevaluated)
        check_old_style_call(p, call);
}
