// c/parse/parser.h: the parser's state, and what every part of it uses: tokens, errors and scopes.
//
// An error that leaves nothing sensible to build unwinds to the innermost block or external declaration,
// which skips to the end of the statement and goes on. So a parsing function never returns a failure.
#pragma once

#include "c/parse/parse.h"
#include "c/warn/state.h"

// Of brackets, blocks and prefix operators, all together. It keeps the parser within a third of an 8 MB stack.
enum { NESTING_LIMIT = 4000 };

// What a spelling stands for now. A number's entity is like an enumerator's, and saves reading it again.
typedef union {
    Entity *entity;
    StringLiteral *string;
} Binding;

typedef struct SwitchState SwitchState;

// Where `break` or `continue` goes. The target is made on first use.
typedef struct {
    JumpTarget **target;
    Guard *guard;
} Exit;

// What the current statement is inside of.
typedef struct {
    Stmt *block;
    Guard *guard;
    Exit breaks, continues;
    SwitchState *choice;
    uint32_t enclosure; // the statement expression, or 0
} Surroundings;

typedef struct {
    JumpTarget *target;
    const Guard *guard;
    SrcLoc loc;
    uint32_t enclosure;
    bool only_takes_address;
} LabelUse;

typedef struct FunctionState FunctionState;
struct FunctionState {
    FunctionState *outer;
    uint32_t first_entity; // where its own start in Parser.scoped_entities
    Entity *entity;
    FunctionBody *body;
    StringLiteral *name; // __func__, once it is used
    NameMap labels;
    VEC(JumpTarget *) local_labels; // from `__label__`
    VEC(LabelUse) label_uses;
    VEC(JumpTarget *) defined_labels; // for warnings
    VEC(uint32_t) outer_enclosures;   // of statement expression 1, 2...
    uint32_t entry_count;             // labels and cases so far, but for the cases of finished switches
};

// How deep the parser is in each of the things that unwinding has to reset.
typedef struct {
    uint32_t nesting;
    uint32_t unevaluated;       // operands that will not run, which earn no warnings about their values
    uint32_t extension;         // `__extension__`, which quiets -pedantic
    uint32_t open_braces;       // of initializers and member lists
    uint32_t header_semicolons; // those still to come in a `for`
} Depths;

struct Parser {
    const Token *at, *last; // at[-1] and at[1] are valid too
    Binding *bindings;      // by name
    uint32_t binding_count;
    uint32_t scope_depth;    // 0 at file scope
    uint32_t function_count; // from 1; it counts up at each parameter list, and at the end of each body
    Arena trees;
    Depths depths;
    Types *types;
    Diags *diags;
    Unit *unit;
    const CDialect *dialect;
    TokenStream *stream;
    jmp_buf *recovery;

    VEC(Entity *) scoped_entities; // those that are bound in a scope that will end
    VEC(Tag *) scoped_tags;
    NameMap tags;
    NameMap defined_tags;     // in C23, the newest of each name, even if its scope has ended
    NameMap hidden_externals; // declared only in blocks so far
    NameMap attribute_kinds;

    FunctionState *function; // NULL outside of one
    Surroundings around;
    Entity *size_variables;
    Definitions definitions;
    Arena trees_start, images, images_start;
    bool keeps_trees; // something that outlives this external declaration points into them
    Type *va_list_type;
    uint32_t suggestion_count; // of the searches for a near spelling that warnings have made
    size_t embedded_taken;     // of the TOKEN_EMBED that is being read
    VEC(struct DeferredBody) deferred_bodies;
    uint32_t deferred_cursor; // counts down from their count
    bool has_aliases;
    Checks checks;

    // Pragmas
    FeatureSet features;
    uint32_t max_alignment;
    VEC(struct PackEntry) pack_stack;
    VEC(const Attribute *) visibility_stack;
    bool is_unoptimized; // by #pragma GCC optimize
    VEC(bool) unoptimized_stack;
    NameMap pragma_attributes; // for names that are not declared yet
};

// ---- Errors (errors.c)

COLD _Noreturn void parse_unwind(Parser *p);
COLD _Noreturn void parse_fail(Parser *p, SrcLoc loc, const char *format, ...) PRINTF_LIKE(3);
// `what` is missing before the next token.
COLD _Noreturn void parse_fail_expecting(Parser *p, const char *what);
COLD _Noreturn void parse_fail_expecting_token(Parser *p, TokenKind kind);
COLD _Noreturn void parse_fail_nesting(Parser *p);
// Adds a near spelling among the visible names, or the header that declares `name`.
COLD void suggest_declared_name(Parser *p, Diag *diag, Name name, bool wants_type);
// Reports a name once, and then unwinds.
COLD _Noreturn void parse_fail_undeclared(Parser *p, Token name, bool wants_type);
// Calls `parse_item` until it gives false. When an item fails, the rest of it is skipped.
void parse_items(Parser *p, bool (*parse_item)(Parser *p, void *context), void *context);

// For messages.
COLD const char *spell(Parser *p, Name name);
COLD const char *describe(Parser *p, const Type *type);

static inline void nest(Parser *p) {
    if (UNLIKELY(++p->depths.nesting > NESTING_LIMIT))
        parse_fail_nesting(p);
}

static inline void unnest(Parser *p) {
    p->depths.nesting--;
}

// ---- Tokens

void parse_refill(Parser *p);

static inline bool next_is(const Parser *p, TokenKind kind) {
    return p->at->kind == kind;
}

static inline SrcLoc here(const Parser *p) {
    return p->at->loc;
}

static inline Token take(Parser *p) {
    Token token = *p->at;
    if (UNLIKELY(++p->at == p->last))
        parse_refill(p);
    return token;
}

static inline bool take_if(Parser *p, TokenKind kind) {
    if (!next_is(p, kind))
        return false;
    take(p);
    return true;
}

static inline Token expect(Parser *p, TokenKind kind) {
    if (UNLIKELY(!next_is(p, kind)))
        parse_fail_expecting_token(p, kind);
    return take(p);
}

// When a TOKEN_EMBED is next. After the taking, a comma is. (embed.c)
Str embedded_bytes_left(Parser *p);
void take_embedded_bytes(Parser *p, size_t count);
Expr *parse_embedded_byte(Parser *p);

// Braces that are not a block's.
static inline void open_brace(Parser *p) {
    expect(p, TOKEN_LEFT_BRACE);
    p->depths.open_braces++;
    nest(p);
}

static inline void close_brace(Parser *p) {
    expect(p, TOKEN_RIGHT_BRACE);
    p->depths.open_braces--;
    unnest(p);
}

// ---- Scopes (scope.c)

typedef struct {
    uint32_t depth, entities, tags;
} Scope;

static inline Type *basic(const Parser *p, TypeKind kind) {
    return &p->types->basic[kind];
}

void grow_bindings(Parser *p, Name name);

// Valid until the next call.
static inline Binding *binding_of(Parser *p, Name name) {
    if (UNLIKELY(name.id >= p->binding_count))
        grow_bindings(p, name);
    return &p->bindings[name.id];
}

// A type or builtin that the compiler itself declares, on first use; or NULL. (predefined.c)
Entity *declare_predefined(Parser *p, Name name);

static inline Entity *look_up(Parser *p, Name name) {
    Entity *entity = binding_of(p, name)->entity;
    return LIKELY(entity) ? entity : declare_predefined(p, name);
}

static inline Scope current_scope(const Parser *p) {
    return (Scope){p->scope_depth, p->scoped_entities.count, p->scoped_tags.count};
}

// Gives the scope to return to.
static inline Scope open_scope(Parser *p) {
    Scope outer = current_scope(p);
    p->scope_depth++;
    return outer;
}

void unbind_since(Parser *p, Scope outer);

static inline void close_scope(Parser *p, Scope outer) {
    p->scope_depth = outer.depth;
    if (p->scoped_entities.count != outer.entities || p->scoped_tags.count != outer.tags)
        unbind_since(p, outer);
}

static inline Entity *entity_new(Arena *arena, EntityKind kind, Name name, SrcLoc loc, Type *type) {
    Entity *entity = ARENA_ARRAY_UNSET(arena, Entity, 1);
    *entity = (Entity){.kind = kind, .name = name, .loc = loc, .type = type};
    return entity;
}

// For what is declared in the current scope.
static inline Arena *scope_arena(Parser *p) {
    return p->scope_depth ? &p->trees : &p->unit->arena;
}

// Makes it what its name means in the current scope.
void bind_entity(Parser *p, Entity *entity);
// The same, but an error if the scope already has that name.
void bind_new_entity(Parser *p, Entity *entity);
void bind_tag(Parser *p, Tag *tag);
COLD void report_redeclaration(Parser *p, const Entity *first, EntityKind kind, SrcLoc loc);
