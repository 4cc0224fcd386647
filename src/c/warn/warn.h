// c/warn/warn.h: the checks that the parser calls. They report, and never change what a program means.
//
// None may speak where gcc with the same options is silent: in doubt, a check says nothing. The parser calls them
// only while `checking`, but for the few that say otherwise, which belong to default warnings.
#pragma once

#include "c/literal.h"
#include "c/parse/declaration.h"
#include "c/parse/expr.h"

static inline bool checking(const Parser *p) {
    return UNLIKELY(p->checks.is_on);
}

static inline bool warns_of(const Parser *p, Warning warning) {
    return p->checks.enabled & warning_bit(warning);
}

// After an error, names may have lost their uses, and statements their parts.
static inline bool has_only_warnings(const Diags *diags) {
    return diags->error_count == diags->promoted_count;
}

// What a builtin has become is not what the user wrote.
static inline Expr *as_rewritten(Expr *expr) {
    expr->flags |= EXPR_IS_REWRITTEN;
    return expr;
}

// ---- unit.c

// Due at the start, and when a pragma may have turned a warning on.
void checks_update(Parser *p);
void check_function_end(Parser *p, Entity *function, FunctionBody *body, Scope outer); // always
void check_unit_end(Parser *p);                                                        // always

// ---- declarations.c

// Before it is bound.
void check_new_name(Parser *p, const Entity *entity);
// `earlier` is what earlier declarations have made, or NULL.
void check_linked_declaration(Parser *p, const Entity *earlier, const Specifiers *specifiers,
                              const Declarator *declarator, bool defines);
// The parameters are in scope, with their types.
void check_function_start(Parser *p, const Entity *function, const ParameterList *list, const FunctionBody *body);
// `is_outermost` is whether this makes the declared name a function.
void check_missing_prototype(Parser *p, SrcLoc loc, bool is_outermost);
void check_local_declaration(Parser *p, const Stmt *stmt);
void check_variable_array(Parser *p, Name name, SrcLoc loc);
void check_inline_statics(Parser *p, const Entity *function);

// ---- unused.c

// Of an expression statement, or the left side of a comma.
void check_discarded(Parser *p, const Expr *value);
// The names that go out of scope with a block.
void check_block_names(Parser *p, Scope outer);
void check_unused_labels(Parser *p);
void check_unused_in_unit(Parser *p);

// ---- operators.c

// Any infix operator but `?:` and the comma. The operands are as written.
void check_infix(Parser *p, Token infix, const Expr *left, const Expr *right, Expr *result);
void check_choice(Parser *p, const Expr *left, const Expr *right, Expr *result);
void check_condition(Parser *p, const Expr *condition);
void check_subscript(Parser *p, const Expr *index, SrcLoc loc);
void check_pointer_step(Parser *p, const Type *pointer, SrcLoc loc);
void check_sizeof(Parser *p, Token keyword, const Expr *operand, const Type *type);
// Also when a pointer and an integer differ in size.
void check_cast(Parser *p, Expr *operand, const Type *type, SrcLoc loc);

// ---- constants.c

// For an operation in the integer `type` whose right operand is constant.
static inline bool may_go_wrong(Operator op, const Type *type, const Expr *left, const Expr *right) {
    if (op <= OP_REMAINDER)
        return expr_is_constant(left) || (op >= OP_DIVIDE && !right->bits);
    return (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && right->bits >= type->width;
}

// Whenever it may go wrong.
void check_constant_operand(Parser *p, Operator op, const Type *type, const Expr *left, const Expr *right, SrcLoc loc);

// ---- calls.c

// Always, at the first call. It fills in `known` and `has_checks`.
void classify_checked_function(Parser *p, Entity *function);
// Also when the callee `has_checks`.
void check_call(Parser *p, const Expr *call);
// The arguments of `format`, `format_arg` or `nonnull`.
void parse_call_attribute(Parser *p, Attribute *attribute);

// ---- format.c

void check_format(Parser *p, const Expr *call, FormatAttribute format);

// ---- old_style.c

void check_old_style_call(Parser *p, const Expr *call);
void check_old_style_definition(Parser *p, const Entity *function, const FunctionBody *body);

// ---- statements.c

// The next token starts the body of an `if`, an `else` or a `do`.
void check_body_start(Parser *p, TokenKind keyword);
// The label has been read.
void check_label(Parser *p, JumpTarget *label);
// The next tokens declare something, after a statement of their block.
void check_late_declaration(Parser *p);
// `value` is as written. The cases are in order.
void check_switch(Parser *p, const Stmt *stmt, const Expr *value);
void check_returned_pointer(Parser *p, const Expr *value, SrcLoc loc); // always

// ---- pedantic.c

// What ISO C lacks, and the first standard that has it.
#define EXTENSIONS(X)                                                                         \
    X(ALIGNOF_EXPRESSION, NO_STANDARD, "'_Alignof' of an expression")                         \
    X(ANONYMOUS_MEMBER, C11, "anonymous structures and unions")                               \
    X(ATTRIBUTE_BRACKETS, C23, "attributes in double brackets")                               \
    X(BARE_ASSERTION, C23, "static assertions with no message")                               \
    X(BINARY_CONSTANT, C23, "binary constants")                                               \
    X(CASE_RANGE, NO_STANDARD, "ranges of cases")                                             \
    X(CAST_TO_AGGREGATE, NO_STANDARD, "casts to structures and unions")                       \
    X(COMPLEX_INTEGER, NO_STANDARD, "complex integers")                                       \
    X(COMPOUND_LITERAL, C99, "compound literals")                                             \
    X(COMPUTED_GOTO, NO_STANDARD, "'goto *'")                                                 \
    X(DESIGNATOR, C99, "designators in initializers")                                         \
    X(DESIGNATOR_RANGE, NO_STANDARD, "ranges of elements in initializers")                    \
    X(EMPTY_INITIALIZER, C23, "empty initializers")                                           \
    X(EMPTY_RECORD, NO_STANDARD, "structures and unions with no named members")               \
    X(EMPTY_UNIT, NO_STANDARD, "empty translation units")                                     \
    X(ENUM_COMMA, C99, "a comma after the last enumerator")                                   \
    X(EXTRA_SEMICOLON, NO_STANDARD, "an extra ';' among declarations")                        \
    X(FLEXIBLE_ARRAY, C99, "flexible array members")                                          \
    X(FLEXIBLE_INITIALIZER, NO_STANDARD, "initializers for flexible array members")           \
    X(FORWARD_ENUM, NO_STANDARD, "references to an 'enum' before its definition")             \
    X(FUNCTION_AS_OBJECT, NO_STANDARD, "conversions between function and object pointers")    \
    X(HALF_VOID_CHOICE, NO_STANDARD, "'?:' with only one void side")                          \
    X(IMAGINARY_CONSTANT, NO_STANDARD, "imaginary constants")                                 \
    X(LABEL_ADDRESS, NO_STANDARD, "addresses of labels")                                      \
    X(LABEL_WITHOUT_STATEMENT, C23, "labels before declarations and at the ends of blocks")   \
    X(LOCAL_LABEL, NO_STANDARD, "'__label__'")                                                \
    X(NESTED_FUNCTION, NO_STANDARD, "nested functions")                                       \
    X(OLD_DESIGNATOR, NO_STANDARD, "designators with no '='")                                 \
    X(OMITTED_OPERAND, NO_STANDARD, "'?:' with no middle operand")                            \
    X(REPEATED_TYPEDEF, C11, "repeated typedefs")                                             \
    X(RETURNED_VOID, NO_STANDARD, "'return' with an expression in a void function")           \
    X(STATEMENT_EXPRESSION, NO_STANDARD, "statement expressions")                             \
    X(UNNAMED_PARAMETER, C23, "unnamed parameters in function definitions")                   \
    X(VARYING_INITIALIZER, C99, "values that are not constant in an aggregate's initializer") \
    X(WIDE_ENUMERATOR, C23, "enumerators that no 'int' can hold")                             \
    X(ZERO_SIZE_ARRAY, NO_STANDARD, "arrays of size zero")

#define AS_EXTENSION(id, ...) EXTENSION_##id,
typedef enum { EXTENSIONS(AS_EXTENSION) } Extension;
#undef AS_EXTENSION

COLD void report_extension(Parser *p, Extension extension, SrcLoc loc);

static inline bool is_pedantic(const Parser *p) {
    return UNLIKELY(p->checks.is_pedantic) && !p->depths.extension;
}

// Always.
static inline void uses_extension(Parser *p, Extension extension, SrcLoc loc) {
    if (is_pedantic(p))
        report_extension(p, extension, loc);
}

// Those that the next tokens show, where a specifier or a unary expression starts.
void check_leading_tokens(Parser *p);
void check_number(Parser *p, Token token, const NumberLiteral *number);
void check_long_long(Parser *p, SrcLoc loc);
