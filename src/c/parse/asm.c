// `asm` statements, and the variables that name a register.
#include <ctype.h>

#include "c/literal.h"
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "x64/constraint.h"

// ---- Register variables

static NamedRegister register_of(const Attribute *attributes) {
    const Attribute *name = attribute_find(attributes, ATTRIBUTE_ASM_NAME);
    return name ? x64_register_named(name->text) : (NamedRegister){BANK_NONE, 0};
}

static bool is_one_of(NamedRegister reg, RegisterSet set) {
    return reg.bank == BANK_INTEGER && set & REGISTER_BIT(reg.number);
}

// Any other local one is an ordinary variable, until it is an operand.
bool declare_register_variable(Parser *p, const Declarator *declarator) {
    const Attribute *asm_name = attribute_find(declarator->attributes, ATTRIBUTE_ASM_NAME);
    if (!asm_name || declarator->type->kind == TYPE_FUNCTION)
        return false;
    const char *name = spell(p, declarator->name);
    const Type *type = declarator->type;
    NamedRegister reg = register_of(asm_name);
    if (reg.bank == BANK_NONE)
        parse_fail(p, asm_name->loc, "'%s' asks for the register '%.*s', and there is none of that name", name,
                   STR_ARGS(asm_name->text));
    bool is_in_frame = is_one_of(reg, REGISTER_BIT(RSP) | REGISTER_BIT(RBP));
    if (p->function && !is_in_frame)
        return false;
    if (!is_in_frame && !is_one_of(reg, CALLEE_SAVED_REGISTERS))
        parse_fail(p, asm_name->loc, "a global register variable must be in rbx, r12 to r15, rsp or rbp");
    if (!type_is(type, IS_INTEGER | IS_POINTER) || type->size > sizeof(uint64_t))
        parse_fail(p, declarator->loc, "the register of '%s' cannot hold its type '%s'", name, describe(p, type));
    if (next_is(p, TOKEN_ASSIGN))
        parse_fail(p, here(p), "'%s' is the register '%.*s' itself, so it cannot have an initializer", name,
                   STR_ARGS(asm_name->text));

    Entity *variable = entity_new(scope_arena(p), ENTITY_STATIC_DATA, declarator->name, declarator->loc,
                                  type_unqualified(p->types, declarator->type));
    // Every function finds its variables through the frame pointer.
    if (reg.number == RBP)
        variable->type = type_qualified(p->types, variable->type, QUALIFIER_CONST);
    variable->is_register = true;
    variable->attributes = declarator->attributes;
    const Entity *earlier = binding_of(p, variable->name)->entity;
    if (!earlier || !earlier->is_register || p->function)
        bind_new_entity(p, variable);
    p->unit->global_registers |= is_in_frame ? 0 : REGISTER_BIT(reg.number);
    return true;
}

// ---- Operands

static Contents contents_of(const Type *type) {
    return type_is(type, IS_INTEGER | IS_POINTER) ? HOLDS_INTEGER
           : type_is(type, IS_VECTOR)             ? HOLDS_VECTOR
           : !type_is(type, IS_FLOAT)             ? HOLDS_AGGREGATE
           : type->value_ir == IR_F80             ? HOLDS_X87_FLOAT
                                                  : HOLDS_SSE_FLOAT;
}

// Old programs cast their outputs, and gcc looks through a cast that keeps the size.
static Expr *without_idle_casts(Expr *value) {
    while (value->kind == EXPR_CONVERT && value->type->size == value->left->type->size &&
           contents_of(value->type) == HOLDS_INTEGER && contents_of(value->left->type) == HOLDS_INTEGER)
        value = value->left;
    return value;
}

static void note_constancy(const Parser *p, const Expr *value, AsmRequest *request) {
    LinkConstant constant;
    if (!type_is(value->type, IS_IR_VALUE) || effects_of(value) || !constant_evaluate(value, &constant) ||
        constant.minus)
        return;
    unsigned spare = value->type->size < sizeof(uint64_t) ? 64 - 8 * (unsigned)value->type->size : 0;
    request->number = (int64_t)((uint64_t)constant.bits << spare) >> spare;
    if (value->type->size > sizeof(uint64_t) && (Int128)constant.bits != request->number)
        return;
    const Expr *base = constant.base;
    bool may_be_far = base && base->kind == EXPR_GLOBAL && base->entity->linkage == LINKAGE_EXTERNAL &&
                      (p->unit->options->code_model == CODE_PIC || !base->entity->is_defined);
    request->constancy = !base ? CONSTANT_NUMBER : may_be_far ? CONSTANT_FAR_SYMBOL : CONSTANT_NEAR_SYMBOL;
}

static bool is_register_variable(const Expr *value) {
    return (value->kind == EXPR_LOCAL || value->kind == EXPR_GLOBAL) && value->entity->is_register;
}

static void check_output(Parser *p, const Expr *value, uint32_t index) {
    const Type *type = type_element(value->type);
    if (!(value->flags & EXPR_IS_LVALUE) || type->kind == TYPE_FUNCTION)
        parse_fail(p, value->loc, "operand %u is an output, so it must be an lvalue", index);
    if (type->qualifiers & QUALIFIER_CONST || (type_is(type, IS_RECORD) && type->tag->has_const_member))
        parse_fail(p, value->loc, "operand %u is an output, but it is read-only", index);
}

static AsmRequest prepare_operand(Parser *p, AsmOperand *operand, uint32_t index, bool is_output) {
    bool is_object = x64_constraint_is_only_memory(operand->constraint);
    Expr *value = operand->value, *bare = without_idle_casts(value);
    value = operand->value = is_output || is_object ? bare : expr_value(p, value);
    if (is_output)
        check_output(p, value, index);
    if (type_is(value->type, IS_INCOMPLETE) && !(is_object && value->kind == EXPR_DEREFERENCE) &&
        !(is_object && value->kind == EXPR_GLOBAL))
        parse_fail(p, value->loc, "operand %u has the incomplete type '%s'", index, describe(p, value->type));
    AsmRequest request = {operand->constraint,
                          value->type->size,
                          contents_of(value->type),
                          .is_output = is_output,
                          .is_addressable = !(value->flags & EXPR_IS_BIT_FIELD),
                          .home = register_of(is_register_variable(bare) ? bare->entity->attributes : NULL)};
    if (is_object && (!request.is_addressable || is_register_variable(value)))
        parse_fail(p, value->loc, "operand %u must be in memory, but a %s has no address", index,
                   request.is_addressable ? "register variable" : "bit-field");
    if (!is_output && !is_register_variable(bare))
        note_constancy(p, value, &request);
    return request;
}

// Programs guard an impossible constraint by `__builtin_constant_p`, or leave one in an inline function that is unused.
static COLD void note_fault(Parser *p, Asm *statement, ConstraintFault fault) {
    static const char *const problems[] = {
        [CONSTRAINT_UNKNOWN] = "is not one that is known",
        [CONSTRAINT_LACKS_EQUALS] = "lacks the '=' or '+' of an output",
        [CONSTRAINT_ONLY_FOR_OUTPUTS] = "can only be an output's",
        [CONSTRAINT_BAD_TIE] = "must be an input's, and the number of an output",
        [CONSTRAINT_UNEVEN_ALTERNATIVES] = "does not have as many alternatives as the first",
        [CONSTRAINT_X87_GAP] = "needs another output at the top of the x87 stack",
        [CONSTRAINT_NEEDS_CONSTANT] = "is impossible: it needs a constant",
        [CONSTRAINT_OUT_OF_RANGE] = "is impossible: it does not take this constant",
        [CONSTRAINT_NEEDS_FEATURE] = "is impossible: this function has no such register for the type",
        [CONSTRAINT_IMPOSSIBLE] = "is impossible for the type"};
    const AsmOperand *operand = &statement->operands[fault.operand];
    bool names_type = fault.problem >= CONSTRAINT_NEEDS_FEATURE;
    const char *text = arena_format(
        &p->trees, "the constraint \"%.*s\" of operand %u %s%s", STR_ARGS(operand->constraint), fault.operand,
        problems[fault.problem], names_type ? arena_format(&p->trees, " '%s'", describe(p, operand->value->type)) : "");
    if (fault.problem < CONSTRAINT_NEEDS_CONSTANT)
        parse_fail(p, operand->value->loc, "%s", text);
    statement->impossibility.text = text;
    statement->impossibility.loc = operand->value->loc;
    if (fault.problem == CONSTRAINT_NEEDS_FEATURE)
        statement->impossibility.help =
            "an option such as -mavx or -mavx512f, or the 'target' attribute, gives it more registers";
    if (fault.problem == CONSTRAINT_NEEDS_CONSTANT && p->function && p->function->entity->is_inline)
        statement->impossibility.help = "a parameter only becomes a constant in optimized code; use -O, or a macro";
}

// ---- Statements

static void read_clobbers(Parser *p, Asm *statement, SrcLoc loc) {
    for (uint32_t i = 0; i < statement->clobber_count; i++) {
        Str name = statement->clobbers[i];
        if (str_equal(name, STR("memory"))) {
            statement->clobbers_memory = true;
        } else if (!x64_is_status_register(name)) {
            NamedRegister reg = x64_register_named(name);
            if (reg.bank == BANK_NONE)
                parse_fail(p, loc, "the clobber '%.*s' is not the name of a register", STR_ARGS(name));
            // The stack pointer has to be restored all the same.
            statement->clobbered[reg.bank] |= is_one_of(reg, REGISTER_BIT(RSP)) ? 0 : 1U << reg.number;
        }
    }
}

static bool may_become_constant(const Expr *value) {
    return value->type->value_ir == IR_I32 || value->type->value_ir == IR_I64;
}

Expr *expr_asm(Parser *p, const Asm *parts, SrcLoc loc) {
    uint32_t count = parts->output_count + parts->input_count;
    if (count + parts->label_count > ASM_MOST_OPERANDS)
        parse_fail(p, loc, "this 'asm' has more than %d operands", ASM_MOST_OPERANDS);
    Asm *statement = arena_copy(&p->trees, parts, sizeof *parts);
    statement->operands = arena_copy(&p->trees, parts->operands, count * sizeof(AsmOperand));
    statement->is_volatile |= !parts->output_count || parts->label_count;
    read_clobbers(p, statement, loc);

    AsmRequest requests[ASM_MOST_OPERANDS];
    for (uint32_t i = 0; i < count; i++)
        requests[i] = prepare_operand(p, &statement->operands[i], i, i < parts->output_count);
    AsmRule *rules = ARENA_ARRAY(&p->trees, AsmRule, count);
    FeatureSet features = p->function ? p->function->body->features : p->unit->options->features;
    ConstraintFault fault = x64_choose_constraints(requests, count, features, rules);
    if (fault.problem)
        note_fault(p, statement, fault);
    // With the optimizer, each operand that needs a constant is taken for one, and checked after inlining.
    while (fault.problem == CONSTRAINT_NEEDS_CONSTANT && options_use_optimizer(p->unit->options) &&
           may_become_constant(statement->operands[fault.operand].value)) {
        statement->late_immediates |= 1U << fault.operand;
        requests[fault.operand].constancy = CONSTANT_NUMBER;
        fault = x64_choose_constraints(requests, count, features, rules);
    }
    if (fault.problem)
        statement->late_immediates = 0;
    statement->rules = rules;

    Expr *expr = expr_new(p, EXPR_ASM, basic(p, TYPE_VOID), loc, EXPR_HAS_EFFECTS);
    expr->assembly = statement;
    return expr;
}

// ---- Reading

typedef struct {
    Asm parts;
    VEC(AsmOperand) operands;
    VEC(Str) clobbers;
    VEC(JumpTarget *) labels;
    SrcLoc loc;
} Reading;

// The number that a template knows a named operand or label by, or -1.
static int number_of_name(const Parser *p, const Reading *r, Str name) {
    int number = 0, read_outputs = 0;
    VEC_EACH(operand, &r->operands) {
        if (operand->name.id && str_equal(name_text(p->unit->names, operand->name), name))
            return number;
        number++;
        read_outputs += memchr(operand->constraint.data, '+', operand->constraint.length) != NULL;
    }
    VEC_EACH(label, &r->labels) {
        if (str_equal(name_text(p->unit->names, (*label)->name), name))
            return number + read_outputs;
        number++;
    }
    return -1;
}

// Replaces each `[name]` by its number. In a template, only one that follows a `%` and perhaps a letter counts.
static Str with_numbers(Parser *p, const Reading *r, Str text, bool is_template) {
    if (!text.length || !memchr(text.data, '[', text.length))
        return text;
    Arena *arena = &p->unit->arena;
    Bytes numbered = {0};
    VEC_RESERVE(arena, &numbered, text.length);
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        bool may_be_name = !is_template || *at == '%';
        if (is_template) {
            size_t length = *at == '%' && at + 1 < end && at[1] != '[' ? 2 : 1;
            may_be_name &= length == 1 || isalpha((unsigned char)at[1]);
            bytes_append(arena, &numbered, at, length);
            at += length;
        }
        if (may_be_name && at < end && *at == '[') {
            const char *close = memchr(at, ']', (size_t)(end - at));
            Str name = {at + 1, (size_t)((close ? close : end) - at - 1)};
            int number = close ? number_of_name(p, r, name) : -1;
            if (number < 0)
                parse_fail(p, r->loc, "this 'asm' has no operand that is named '%.*s'", STR_ARGS(name));
            const char *digits = arena_format(&p->trees, "%d", number);
            bytes_append(arena, &numbered, digits, strlen(digits));
            at = close + 1;
        } else if (!is_template) {
            bytes_append(arena, &numbered, at++, 1);
        }
    }
    return bytes_text(&numbered);
}

static void check_new_name(Parser *p, const Reading *r, Name name, SrcLoc loc) {
    if (number_of_name(p, r, name_text(p->unit->names, name)) >= 0)
        parse_fail(p, loc, "this 'asm' has two operands that are named '%s'", spell(p, name));
}

static void parse_operand(Parser *p, Reading *r) {
    AsmOperand operand = {0};
    if (take_if(p, TOKEN_LEFT_BRACKET)) {
        Token name = expect(p, TOKEN_IDENTIFIER);
        operand.name = token_name(name);
        check_new_name(p, r, operand.name, name.loc);
        expect(p, TOKEN_RIGHT_BRACKET);
    }
    operand.constraint = parse_string_text(p);
    expect(p, TOKEN_LEFT_PAREN);
    nest(p);
    operand.value = parse_expression(p);
    unnest(p);
    expect(p, TOKEN_RIGHT_PAREN);
    const Expr *bare = without_idle_casts(operand.value);
    if (!(bare->flags & EXPR_IS_LVALUE) && type_is(bare->type, IS_SCALAR) &&
        x64_constraint_is_only_memory(operand.constraint))
        parse_fail(p, bare->loc, "operand %u must be in memory, so it must be an lvalue", r->operands.count);
    VEC_PUSH(&p->trees, &r->operands, operand);
}

static void parse_clobber(Parser *p, Reading *r) {
    VEC_PUSH(&p->trees, &r->clobbers, parse_string_text(p));
}

static void parse_goto_label(Parser *p, Reading *r) {
    SrcLoc loc = here(p);
    JumpTarget *label = parse_label_use(p, false);
    check_new_name(p, r, label->name, loc);
    VEC_PUSH(&p->trees, &r->labels, label);
}

static void parse_section(Parser *p, Reading *r, void (*parse_item)(Parser *p, Reading *r)) {
    if (!take_if(p, TOKEN_COLON) || next_is(p, TOKEN_COLON) || next_is(p, TOKEN_RIGHT_PAREN))
        return;
    do {
        if (r->operands.count + r->labels.count > ASM_MOST_OPERANDS)
            parse_fail(p, r->loc, "this 'asm' has more than %d operands", ASM_MOST_OPERANDS);
        parse_item(p, r);
    } while (take_if(p, TOKEN_COMMA));
}

static void parse_sections(Parser *p, Reading *r, bool is_goto) {
    Asm *parts = &r->parts;
    parse_section(p, r, parse_operand);
    parts->output_count = r->operands.count;
    parse_section(p, r, parse_operand);
    parts->input_count = r->operands.count - parts->output_count;
    parse_section(p, r, parse_clobber);
    if (is_goto) {
        parse_section(p, r, parse_goto_label);
        if (!r->labels.count)
            parse_fail_expecting(p, "the labels of this 'asm goto'");
    }
    parts->text = with_numbers(p, r, parts->text, true);
    VEC_EACH(operand, &r->operands)
        operand->constraint = with_numbers(p, r, operand->constraint, false);
    parts->operands = r->operands.items;
    parts->clobbers = r->clobbers.items;
    parts->clobber_count = r->clobbers.count;
    parts->labels = r->labels.items;
    parts->label_count = r->labels.count;
}

static void take_qualifier(Parser *p, bool *is_present) {
    Token token = take(p);
    if (*is_present)
        diag_error(p->diags, token.loc, "this 'asm' is '%s' twice", token_kind_text(token.kind));
    else if (!p->function)
        diag_error(p->diags, token.loc, "an 'asm' outside a function cannot be '%s'", token_kind_text(token.kind));
    *is_present = true;
}

// Notes where each of several literals is, so that the assembler's errors can point there.
static Str parse_template(Parser *p, SrcLoc statement) {
    if (!next_is(p, TOKEN_STRING) || p->at[1].kind != TOKEN_STRING)
        return parse_string_text(p);
    Arena scratch = p->trees;
    Bytes text = {0};
    for (uint32_t line = 0, done = 0; next_is(p, TOKEN_STRING);) {
        Token piece = take(p);
        Str spelling = name_text(p->unit->names, token_name(piece));
        if (literal_encoding(p->dialect, spelling) > ENCODING_UTF8)
            parse_fail(p, piece.loc, "a wide string cannot stand here");
        literal_append_string(p->diags, piece.loc, spelling, ENCODING_PLAIN, &scratch, &text);
        for (bool is_noted = false; done < text.count; done++) {
            line += text.items[done] == '\n';
            if (!is_noted && text.items[done] > ' ') {
                VEC_PUSH(&p->unit->arena, &p->unit->assembly_pieces, (TextPiece){statement, piece.loc, line});
                is_noted = true;
            }
        }
    }
    return str_from(arena_string(&p->unit->arena, bytes_text(&text)));
}

Stmt *parse_asm(Parser *p) {
    Reading r = {.loc = take(p).loc};
    bool is_goto = false, is_inline = false;
    while (next_is(p, KEYWORD_VOLATILE) || next_is(p, KEYWORD_INLINE) || next_is(p, KEYWORD_GOTO))
        take_qualifier(p, next_is(p, KEYWORD_VOLATILE) ? &r.parts.is_volatile
                          : next_is(p, KEYWORD_GOTO)   ? &is_goto
                                                       : &is_inline);
    expect(p, TOKEN_LEFT_PAREN);
    r.parts.text = parse_template(p, r.loc);
    r.parts.is_basic = r.parts.clobbers_memory = !is_goto && !next_is(p, TOKEN_COLON);
    if (!r.parts.is_basic && !p->function)
        parse_fail(p, here(p), "an 'asm' outside a function cannot have operands");
    if (!r.parts.is_basic)
        parse_sections(p, &r, is_goto);
    expect(p, TOKEN_RIGHT_PAREN);
    Stmt *stmt = NULL;
    if (p->function) {
        stmt = stmt_new(p, STMT_EXPRESSION, r.loc);
        stmt->value = expr_asm(p, &r.parts, r.loc);
    } else {
        VEC_PUSH(&p->unit->arena, &p->unit->assembly, (FileAsm){r.parts.text, r.loc});
    }
    expect(p, TOKEN_SEMICOLON);
    return stmt;
}
