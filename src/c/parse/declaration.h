// c/parse/declaration.h: the parts of a declaration, as they pass between the files that read them.
#pragma once

#include "c/parse/parser.h"

typedef enum { STORAGE_NONE, STORAGE_TYPEDEF, STORAGE_EXTERN, STORAGE_STATIC, STORAGE_AUTO, STORAGE_REGISTER } Storage;

typedef struct Specifiers {
    Type *type; // int if none is named
    const Attribute *attributes;
    Expr *sizes; // computes the sizes of the variable-length arrays in the type; or NULL
    SrcLoc loc;
    uint8_t storage; // a Storage
    bool is_thread_local, is_inline, is_constexpr;
    bool names_type, infers_type;
    bool declares_tag;
} Specifiers;

// What a function declarator declares between its parentheses.
typedef struct {
    VEC(Entity *) parameters;
    Entity **names; // everything that was bound there, for a body to see again
    Tag **tags;
    uint32_t name_count, tag_count;
    Expr *sizes;
    SrcLoc star_loc;         // of a `[*]`
    uint32_t function_count; // these two are the parser's, as they were at its start
    Entity *size_variables;
    bool is_variadic, has_prototype;
} ParameterList;

typedef struct {
    Name name;
    SrcLoc loc;
    Type *type;
    const Attribute *attributes; // with those of the specifiers
    Expr *sizes;
    const ParameterList *function; // if the declarator itself makes the name a function
    SrcLoc star_loc;
    uint8_t array_qualifiers; // `int a[const]`
} Declarator;

typedef enum { DECLARATOR_NAMED, DECLARATOR_ABSTRACT, DECLARATOR_PARAMETER } DeclaratorForm;

typedef struct {
    Stmt *last, **tail;
} StmtList;

// ---- specifiers.c

typedef enum { STARTS_TYPE = 1, STARTS_DECLARATION = 2 } TokenRole;
extern const uint8_t token_roles[TOKEN_KIND_COUNT];

static inline bool token_starts(Parser *p, Token token, TokenRole role) {
    if (token.kind != TOKEN_IDENTIFIER)
        return token_roles[token.kind] & role;
    const Entity *entity = look_up(p, token_name(token));
    return entity && entity->kind == ENTITY_TYPEDEF;
}

// The qualifier that the next token is, or 0.
unsigned next_qualifier(const Parser *p);
Type *apply_qualifiers(Parser *p, Type *type, unsigned qualifiers, SrcLoc loc);
void parse_specifiers(Parser *p, Specifiers *specifiers, bool allows_storage);
// For those that name no type.
COLD void report_implicit_int(Parser *p, const Declarator *declarator);

// ---- tags.c

Type *parse_record(Parser *p, Specifiers *specifiers);
Type *parse_enum(Parser *p, Specifiers *specifiers);

// ---- variable_size.c

// Adds to `sizes` what gives it `value`, unless that is NULL.
Entity *new_size_variable(Parser *p, Expr *value, SrcLoc loc, Expr **sizes);
// For a record that has been laid out, and is variably modified.
void lay_out_at_run_time(Parser *p, Tag *tag, Expr **sizes);

// ---- declarator.c

void parse_declarator(Parser *p, const Specifiers *specifiers, DeclaratorForm form, Declarator *declarator);
// Adds to `sizes` what must be evaluated for the type to be usable.
Type *parse_type_name(Parser *p, Expr **sizes);
Type *parse_rest_of_type_name(Parser *p, const Specifiers *specifiers, Expr **sizes);
// Checks a parameter's declaration, and gives the type that it has in the function.
Type *parameter_type(Parser *p, const Specifiers *specifiers, const Declarator *declarator);

// ---- attribute.c

static inline bool starts_standard_attributes(const Parser *p) {
    return UNLIKELY(next_is(p, TOKEN_LEFT_BRACKET) && p->at[1].kind == TOKEN_LEFT_BRACKET);
}

static inline bool starts_attributes(const Parser *p) {
    return next_is(p, KEYWORD_ATTRIBUTE) || starts_standard_attributes(p);
}

const Attribute *parse_attribute_list(Parser *p, const Attribute *list);

// Both give `list` with the new ones in front. The first allows none.
static inline const Attribute *parse_attributes(Parser *p, const Attribute *list) {
    return starts_attributes(p) ? parse_attribute_list(p, list) : list;
}

// Of the attribute or the pragma. Those that only tune have no effect.
typedef enum { PATH_UNSAID, PATH_QUICK, PATH_FULL } PathChoice;

PathChoice parse_optimize_options(Parser *p);
const Attribute *parse_alignas(Parser *p, const Attribute *list);
const Attribute *parse_asm_name(Parser *p, const Attribute *list);
Attribute *attribute_new(Parser *p, AttributeKind kind, SrcLoc loc, const Attribute *next);
const Attribute *attributes_joined(Parser *p, const Attribute *newer, const Attribute *older);
// The STV_ value that `name` stands for.
uint8_t visibility_named(Parser *p, Str name, SrcLoc loc);
// Applies `mode` and `vector_size`.
Type *apply_type_attributes(Parser *p, Type *type, const Attribute *list);
// Warns of `deprecated`, and refuses `unavailable`.
void check_use_of(Parser *p, Name name, const Attribute *list, SrcLoc loc);

// ---- declaration.c

// Its statements go to `list`, which is NULL at file scope. `leading` are attributes that have been read.
void parse_declaration(Parser *p, StmtList *list, const Attribute *leading);
void parse_static_assert(Parser *p);
void define(Parser *p, Definition definition);

// ---- linkage.c

// A function, or a variable that is `extern` or at file scope. `defines` is for a function with a body.
Entity *declare_linked(Parser *p, const Specifiers *specifiers, const Declarator *declarator, bool defines);
Entity *declare_implicitly(Parser *p, Token name);
// A function of the C library or of libgcc, under no name that a program can use.
Entity *declare_runtime_function(Parser *p, Str symbol, Type *type);
COLD void report_redefinition(Parser *p, const Entity *entity, SrcLoc loc);

// ---- initializer.c

// Completes `type` if it is an array of unknown length. A static object's values must be constant.
Initializer *parse_initializer(Parser *p, Type **type, bool is_static);
// The same, for an expression that has been read.
Initializer *initializer_of_value(Parser *p, Type *type, Expr *value, bool is_static);

// ---- function.c

void parse_function_definition(Parser *p, const Specifiers *specifiers, const Declarator *declarator);
// At the end of the input, it parses one body that was put off and is needed after all. False if there is none.
bool parse_deferred_body(Parser *p);

// ---- nested.c

// By `auto`, or by its definition.
Entity *declare_nested(Parser *p, const Specifiers *specifiers, const Declarator *declarator, bool defines);
static inline void push_entity(Parser *p, EntityList **list, Entity *entity) {
    *list = arena_copy(&p->trees, &(EntityList){entity, *list}, sizeof(EntityList));
}

// After the body of one, whose parameter list began at `function_count`.
void capture_variables(Parser *p, FunctionBody *nested, uint32_t function_count);
// After the body around them.
void finish_nested_functions(Parser *p, FunctionBody *body);

// ---- statement.c

static inline Stmt *stmt_new(Parser *p, StmtKind kind, SrcLoc loc) {
    Stmt *stmt = ARENA_ARRAY_UNSET(&p->trees, Stmt, 1);
    *stmt = (Stmt){.kind = kind, .loc = loc};
    return stmt;
}

static inline void stmt_append(StmtList *list, Stmt *stmt) {
    list->last = *list->tail = stmt;
    list->tail = &stmt->next;
}

// `value` may be NULL.
void append_evaluation(Parser *p, StmtList *list, Expr *value);
// From `{` to `}`, in the scope that the caller has opened.
Stmt *parse_block_in_scope(Parser *p);
// From `{` to `}`.
Expr *parse_statement_expression(Parser *p);

// ---- jumps.c

struct SwitchState {
    Stmt *stmt;
    VEC(Case) cases;
    const Guard *guard;
    uint32_t enclosure, entry_count;
};

// `name:`, `case ...:` or `default:`.
void parse_label(Parser *p, StmtList *list);
void parse_local_labels(Parser *p);
void forget_local_labels(Parser *p, uint32_t kept_count);
// `goto`, `break` or `continue`, without the semicolon.
Stmt *parse_jump(Parser *p);
JumpTarget *parse_label_use(Parser *p, bool only_takes_address);
Expr *parse_label_address(Parser *p);
void finish_switch(Parser *p, SwitchState *state);
void check_label_uses(Parser *p);

// ---- asm.c

// At file scope, it gives NULL.
Stmt *parse_asm(Parser *p);
// Checks a `register` variable with an `asm("name")`. True if it is the register itself at all times, and now declared.
bool declare_register_variable(Parser *p, const Declarator *declarator);

// ---- pragma.c

void parse_pragma(Parser *p);
// Gives what the pragmas in force say to an external name that is declared for the first time.
void apply_pragmas(Parser *p, Entity *entity);

// ---- Instruction sets (target.c)

// The arguments of a `target` attribute, joined by commas.
Str parse_target_strings(Parser *p);
// It also sets the function's `vector_limit`.
FeatureSet function_features(Parser *p, Entity *function);
