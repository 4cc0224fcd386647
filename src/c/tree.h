// c/tree.h: typed trees, which the parser makes and lowering reads.
//
// What is implicit in the source is explicit here: decay, scaling, and each conversion that changes bits. An operand
// whose bits already are a value of the type that its user wants keeps its own type, so a user goes by its own.
// Constants are folded as the tree is built. Fields marked "lowering" are zero until lowering fills them in.
#pragma once

#include "c/attributes.h"
#include "c/type.h"
#include "ir/build.h"
#include "x64/features.h"

typedef struct Expr Expr;
typedef struct Stmt Stmt;
typedef struct Initializer Initializer;
typedef struct FunctionBody FunctionBody;
typedef struct Asm Asm;

// An integer, extended as its type says; or a float's bytes. The alignment keeps nodes small.
typedef Uint128 Bits __attribute__((aligned(8)));

// ---- What names stand for

typedef enum {
    ENTITY_LOCAL, // an automatic variable or a parameter
    ENTITY_STATIC_DATA,
    ENTITY_FUNCTION,
    ENTITY_REDECLARATION, // of something with linkage, in a block
    ENTITY_TYPEDEF,
    ENTITY_ENUMERATOR,
    ENTITY_BUILTIN,
    ENTITY_FAILED, // its declaration had an error, so uses of it get none
} EntityKind;

typedef enum { LINKAGE_NONE, LINKAGE_INTERNAL, LINKAGE_EXTERNAL } Linkage;

struct Entity {
    uint8_t kind, linkage : 2;
    bool is_register : 1, is_parameter : 1, is_thread_local : 1;
    bool is_defined : 1, is_tentative : 1; // the first: it has a body, an initializer or an alias
    bool is_implicit : 1; // a function that was called, or a parameter that was listed, and not yet declared
    bool is_inline : 1;   // some declaration says so
    bool has_external_definition : 1; // an inline function's body is also one (C17 6.7.4)
    bool is_listed : 1;               // in Unit.unfinished
    bool is_classified : 1;           // `builtin` and `returns_twice` have been looked up
    bool returns_twice : 1, is_constexpr : 1;
    bool is_nested : 1, needs_trampoline : 1;   // a function inside another; its address is taken
    bool is_captured : 1;                       // a local that a nested function uses
    bool has_checks : 1;                        // for warnings: even the default ones look at its calls
    bool is_unset : 1, is_natural_constant : 1; // for warnings: a local with no value yet; a const one, not negative
    bool has_known_value : 1;                   // a const local, which may then be an intrinsic's immediate
    uint8_t vector_limit : 2; // of an always_inline function: the size of its widest registers, as 8 << this
    Name name;
    SrcLoc loc;
    uint32_t scope_depth;
    uint32_t mentioned_in; // the parser's `function_count` when an expression last named it; 0: none has
    uint32_t use_count;    // for warnings: the expressions that name it, but not to assign to it
    Type *type;
    Entity *shadowed;
    const Attribute *attributes;
    union {
        Bits value;                // ENUMERATOR
        const struct Builtin *row; // BUILTIN
        Entity *original;          // REDECLARATION
        struct {                   // LOCAL
            Entity *next_local;    // in its block
            Ref address;           // lowering; of a variable-length array, a slot that holds it
            union {
                Ref saved_stack; // lowering; of a variable-length array, likewise
                int32_t known_value;
            };
        };
        struct { // STATIC_DATA, FUNCTION
            union {
                FunctionBody *body; // of a nested function; or of an inline one, until it is known to be needed
                const Initializer *contents; // of a small const variable, for other initializers to read
            };
            SymbolId symbol; // lowering
            uint8_t hints;   // for the calls of a library function
            uint8_t builtin; // what the parser does with a call of a library function; 0: nothing
            uint8_t math;    // for constant_math; 0: it is no such function
            uint8_t known;   // for warnings: its row in known_functions, from 1
        };
    };
};

// Beside those of ir/hints.h, in Entity.hints.
enum { HINT_IS_SQUARE_ROOT = 128 };

typedef struct EntityList EntityList;
struct EntityList {
    Entity *entity;
    EntityList *next;
};

typedef struct {
    Str bytes; // without the terminator
    Type *type;
    SymbolId symbol; // lowering
} StringLiteral;

// A variable whose scope needs code at its end: a variable-length array, or one with a `cleanup`.
// Other variably modified names have one too, since no jump may enter their scope.
typedef struct Guard Guard;
struct Guard {
    Guard *outer;
    uint32_t depth;
    Entity *variable;
    Expr *cleanup;
    Label pad, unwinding; // lowering: where unwinding enters its cleanup, and where an inner one goes on to
    bool keeps_stack;     // `alloca` is called in its scope
};

typedef struct JumpTarget JumpTarget;
struct JumpTarget {
    Guard *guard; // the innermost one around it
    Name name;    // of a label
    SrcLoc loc;
    bool is_defined, is_address_taken;
    bool may_be_unused, is_announced; // by an attribute: `unused`, or `fallthrough` before a case
    uint32_t jump_count;              // for warnings
    FunctionBody *owner;              // of one from `__label__`, which nested functions may jump to
    uint32_t enclosure;               // the statement expression that it is in, or 0
    JumpTarget *shadowed;
    Label label;     // lowering
    SymbolId symbol; // lowering
};

// ---- Expressions

typedef enum {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_LESS,
    OP_GREATER_EQUAL,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_UNORDERED,
    OP_LOGICAL_AND,
    OP_LOGICAL_OR,
    // Unary
    OP_NEGATE,
    OP_COMPLEMENT,
    OP_ABSOLUTE, // of a float
    OP_LEADING_ZEROS,
    OP_TRAILING_ZEROS,
    OP_POPULATION,
    OP_BYTE_SWAP,
    OP_COUNT,
} Operator;

// What has no operator in C. The operands are `arguments`.
typedef enum {
    PRIMITIVE_ALLOCA,   // size, alignment (a constant)
    PRIMITIVE_VA_START, // list
    PRIMITIVE_VA_ARG,   // list
    PRIMITIVE_MICROSOFT_VA_ARG,
    PRIMITIVE_TRAP,
    PRIMITIVE_UNREACHABLE,
    PRIMITIVE_PREFETCH, // address, locality (a constant)
    PRIMITIVE_FRAME_ADDRESS,
    PRIMITIVE_SET_JUMP,         // buffer
    PRIMITIVE_LONG_JUMP,        // buffer
    PRIMITIVE_FENCE,            // whether the processor must obey it too (a constant)
    PRIMITIVE_COMPARE_EXCHANGE, // the object, what is expected (both lvalues), the new value; as in C17 7.17.7.4
    PRIMITIVE_VA_ARG_PACK,      // these two only mean something when inlined
    PRIMITIVE_VA_ARG_COUNT,
    // The optimizer answers these, and they have no effects. The constants are SIZE_ flags.
    PRIMITIVE_IS_CONSTANT, // value
    PRIMITIVE_OBJECT_SIZE, // pointer, a constant
    PRIMITIVE_BOUND,       // pointer, a constant, the size of what it points at; it gives the pointer
} Primitive;

typedef enum {
    EXPR_CONSTANT,         // bits
    EXPR_LOCAL,            // entity
    EXPR_GLOBAL,           // entity, which is static data or a function; `initializer` if it is a compound literal
    EXPR_STRING,           // string
    EXPR_LABEL_ADDRESS,    // target
    EXPR_DEREFERENCE,      // left
    EXPR_MEMBER,           // left, offset, and `member` unless it is a part of a complex number
    EXPR_ADDRESS,          // left
    EXPR_INDEX,            // left + right * scale; `right` is a long
    EXPR_CONVERT,          // left; to void, or between scalars
    EXPR_REINTERPRET,      // left; the same bytes as another type
    EXPR_UNARY,            // op, left
    EXPR_BINARY,           // op, left, right; a shift's count is an int
    EXPR_COMPARE,          // op, left, right, operand_type
    EXPR_NOT,              // left
    EXPR_LOGICAL,          // op, left, right
    EXPR_CHOICE,           // condition ? left : right
    EXPR_COMMA,            // left, right
    EXPR_ASSIGN,           // left, right
    EXPR_MODIFY,           // left = right, where `right` reads the old value from `saved`
    EXPR_BIND,             // evaluates `left` for `saved`
    EXPR_SAVED,            // a value that an earlier BIND or MODIFY has computed
    EXPR_COMPLEX,          // left + right * i
    EXPR_CALL,             // left (the function, or a pointer to it), arguments
    EXPR_PRIMITIVE,        // op, arguments
    EXPR_COMPOUND_LITERAL, // entity, initializer
    EXPR_STATEMENTS,       // block, and `result` if the last statement gives one
    EXPR_ASM,              // assembly; it is void
} ExprKind;

typedef enum {
    EXPR_IS_LVALUE = 1 << 0,
    EXPR_HAS_EFFECTS = 1 << 1,  // a call or an assignment, at any depth
    EXPR_FITS_INT = 1 << 2,     // the value of a bit-field, which the integer promotions make an int
    EXPR_FITS_UINT = 1 << 3,    // likewise
    EXPR_GIVES_OLD = 1 << 4,    // a MODIFY that is a postfix operator
    EXPR_IS_BIT_FIELD = 1 << 5, // a MEMBER that is one
    EXPR_WAS_POINTER = 1 << 6,  // a CONSTANT that a cast made from a pointer, so it is no null pointer constant
    EXPR_USUALLY_TRUE = 1 << 7, // a CONVERT that stands for __builtin_expect
    EXPR_USUALLY_FALSE = 1 << 8,
    // For warnings
    EXPR_IS_REWRITTEN = 1 << 12, // it stands for a call of a builtin
    EXPR_FORM_SHIFT = 13,
    EXPR_FORM = 7 << EXPR_FORM_SHIFT, // which operator was written at its top, with no parentheses around
} ExprFlags;

struct Expr {
    uint8_t kind, op;
    uint16_t flags;
    SrcLoc loc;
    Type *type;
    union {
        Bits bits;
        StringLiteral *string;
        JumpTarget *target;
        const Asm *assembly;
        Address bound; // lowering: a SAVED's value as `base`, or where it is in memory
        struct {
            Entity *entity;
            Initializer *initializer;
        };
        struct {
            Stmt *block;
            Expr *result;
        };
        struct {
            Expr *left;
            union {
                Expr *right;
                Expr **arguments;
                const Member *member;
            };
            union {
                Expr *condition, *saved;
                Type *operand_type;
                int64_t scale;
                uint64_t offset;
                uint32_t argument_count;
            };
        };
    };
};

static inline bool expr_is_constant(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT;
}

// ---- Inline assembly

typedef struct {
    Str constraint; // as GNU C spells it, with the `=` or `+` of an output
    Name name;      // for `%[name]`, or none
    Expr *value;    // an output's is an lvalue
} AsmOperand;

struct Asm {
    Str text;             // the template
    AsmOperand *operands; // the outputs, and then the inputs
    uint32_t output_count, input_count;
    const Str *clobbers;
    JumpTarget **labels;
    uint32_t clobber_count, label_count;
    bool is_volatile; // else it may be dropped or merged, if it has outputs
    bool is_basic;    // `%` and braces in the text mean nothing
    // expr_asm fills these in.
    const AsmRule *rules;
    uint32_t clobbered[ASM_BANK_COUNT];
    bool clobbers_memory;
    uint32_t late_immediates; // a bit for each operand that the optimizer must make a constant
    struct {
        const char *text, *help;
        SrcLoc loc;
    } impossibility; // if it has a text, it is an error for control to reach the statement, unless late immediates mend
                     // that
};

// ---- Initializers

// One store. With no `value`, it clears `type->size` bytes.
typedef struct {
    uint64_t offset;
    Type *type;
    const Member *bit_field;
    Expr *value; // for an array, a string that may be shorter
} InitItem;

// An object's first bytes are `image` and the rest are zero; then the items are applied in order.
struct Initializer {
    Bytes image;
    VEC(InitItem) items;
    uint64_t size;     // more than the type's, if it fills a flexible array member
    bool has_overlaps; // an item may overwrite an earlier one
};

// ---- Statements

typedef enum {
    STMT_EXPRESSION, // value
    STMT_BLOCK,
    STMT_DECLARE,
    STMT_IF,
    STMT_LOOP,
    STMT_SWITCH,
    STMT_LABEL,         // target
    STMT_JUMP,          // target, guard
    STMT_GUARD,         // guard, which starts here and has a cleanup for unwinding to run
    STMT_FAR_JUMP,      // target, in a function around this one
    STMT_COMPUTED_JUMP, // value
    STMT_RETURN,        // value or NULL, guard
} StmtKind;

typedef struct {
    Bits low, high;
    JumpTarget *target;
} Case;

struct Stmt {
    uint8_t kind;
    bool has_label; // control can enter it in the middle
    SrcLoc loc;
    Stmt *next;
    union {
        struct {
            Expr *value;
            JumpTarget *target;
            Guard *guard;
        };
        struct {
            Stmt *first;
            Entity *locals;
            EntityList *statics; // for debugging information
            Guard *guard_at_end, *guard_outside;
        } block;
        struct {
            Entity *variable;
            Expr *value;              // either this, which for a type of variable size is only run,
            Initializer *initializer; // or this, or neither
        } declare;
        struct {
            Expr *condition;
            Stmt *then, *otherwise; // either may be NULL
        } branch;
        struct {
            Expr *condition, *step; // either may be NULL
            Stmt *body;
            JumpTarget *exit, *next_trip;
            bool tests_last;
        } loop;
        struct {
            Expr *value; // exactly of its promoted type
            Stmt *body;
            JumpTarget *exit, *otherwise;
            Case *cases; // in ascending order
            uint32_t case_count;
        } choice;
    };
};

// ---- Definitions

typedef struct {
    Entity *entity;
    Initializer *initializer; // NULL for a function, and for a variable with none
    FunctionBody *body;
} Definition;

typedef VEC(Definition) Definitions;

struct FunctionBody {
    Entity **parameters;
    Type **passed_as; // differs from a parameter's own type in an old-style definition
    uint32_t parameter_count;
    bool forwards_arguments; // it uses __builtin_va_arg_pack
    Expr *parameter_sizes;   // computes the sizes in the parameters' types
    Entity *size_variables;  // of all its variable-length array types
    Stmt *block;
    Definitions statics;
    bool awaits_flow_checks; // for when it is known to be needed
    bool is_unoptimized;     // an attribute or a pragma says so
    bool assumes_nothing;    // likewise, though it may have to be inlined
    bool takes_label_address;
    bool is_lowered;   // as the inline function itself, and not as a copy for one call
    bool is_reentered; // by __builtin_longjmp, or by a nested function's `goto`

    FunctionBody *outer;
    VEC(Entity *) nested, captured;
    EntityList *visible_captures; // for debugging information: those of `outer` that are in scope, the nearest first
    Ref record, trampoline;       // lowering: what its nested functions are given; and its own address, if it is nested

    FeatureSet features; // the unit's, as its `target` attribute and the pragmas change them
    SrcLoc loc, end;
};
