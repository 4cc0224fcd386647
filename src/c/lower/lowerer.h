// c/lower/lowerer.h: what the parts of lowering share.
//
// A scalar, as which most vectors count, is computed into a Ref. Anything else lives in memory, and is known by its
// Address: that of an object, or of a temporary that lasts until the end of the statement.
#pragma once

#include "c/constant.h"
#include "c/lower/lower.h"
#include "x64/aggregate.h"

typedef enum {
    IN_TEXT,
    IN_DATA,
    IN_ZEROS,
    IN_CONSTANTS,
    IN_RELOCATED_CONSTANTS,
    IN_THREAD_DATA,
    IN_THREAD_ZEROS,
    USUAL_SECTION_COUNT
} UsualSection;

// What is gathered about a symbol for the optimizer.
typedef struct {
    SymbolTraits traits;
    bool is_defined, is_constant, is_literal, is_inline;
    bool is_pinned; // something beside the unit's code may name it
    bool is_shared; // with an alias
    bool may_be_replaced, may_be_absent, is_far;
    bool is_no_routine;
    uint8_t routine;
    uint32_t first_pointer, pointer_count;
} SymbolNote;

// Bytes of data that the linker fills in.
typedef struct {
    uint64_t offset;
    SymbolId target;
    uint8_t size;
    bool is_plain; // it is just the address of `target`
} DataPointer;

// What a caller on the quick path can see of an argument.
typedef struct {
    const Expr *constant;         // or NULL
    Ref object_size, member_size; // the bytes left where it points, as immediates; or none
} KnownArgument;

// A copy of an inline function for one call.
typedef struct {
    Entity *function;
    FunctionBody *body;
    SymbolId symbol;
    KnownArgument *known; // by parameter; or NULL
    Expr *rest;           // a SAVED for each variable argument
    uint32_t count, depth;
} Forwarding;

// An `alloca` that only works if its function is inlined everywhere.
typedef struct {
    SymbolId function;
    SrcLoc loc;
} InlineAlloca;

struct Lowerer {
    Func *func;
    uintptr_t stack_limit; // recursion below this address is refused
    VEC(const Expr *) spine;
    Unit *unit;
    Object *object;
    const COptions *options;
    FuncSink sink;
    Describer *describer;
    Arena scratch; // released after each definition

    // The function being written
    Entity *function;
    FunctionBody *body;
    FeatureSet features;
    Assumptions assumptions; // none on the quick path
    Label pad;               // for the calls that are being lowered; or none
    Ref exception;           // a slot for what is being thrown
    Ref result_address;      // where its caller wants a large result

    SectionId sections[USUAL_SECTION_COUNT];
    VEC(Entity *) named;  // all that have linkage and a symbol
    VEC(Entity *) wanted; // inline functions to lower at the end
    NameMap inline_copies, unprototyped;
    uint32_t static_count, visit_count, record_count;

    // Only with the optimizer
    bool optimizes;
    VEC(JumpTarget *) labelled; // in the function being written
    VEC(SymbolNote) notes;      // by symbol
    VEC(DataPointer) pointers;
    SymbolFacts *facts;
    VEC(Str) assembly_texts;
    VEC(Forwarding) forwardings;
    const Forwarding *forwarding; // the one being written; or NULL
    VEC(InlineAlloca) inline_allocas;
    uint32_t expected_depth;
};

// Either kind of value: a scalar is the `base`.
typedef Address Value;

static inline bool is_scalar(const Type *type) {
    return type_is(type, IS_IR_VALUE | IS_VECTOR_VALUE);
}

// Whether it is an argument or a result as it is. A wide vector may have to go in memory, like a structure.
static inline bool travels_as_scalar(const Type *type) {
    return type_is(type, IS_IR_VALUE) || (type_is(type, IS_VECTOR_VALUE) && type->size <= ABI_LARGEST_IN_REGISTERS);
}

// A vector of one floating lane.
static inline bool is_lone_float(const Type *type) {
    return type_is(type, IS_VECTOR) && type->length == 1 && type_is(type->base, IS_FLOAT);
}

static inline bool conversion_keeps_truth(const Expr *conversion) {
    const Type *to = conversion->type, *from = conversion->left->type;
    return to->kind == TYPE_BOOL ||
           (!((to->traits | from->traits) & (IS_FLOAT | IS_BIT_PRECISE)) && to->size >= from->size);
}

// Places a label that only forward jumps lead to, if any do.
static inline void place_if_used(Lowerer *l, Label label) {
    if (label.index && ir_label_is_used(l->func, label))
        ir_place_label(l->func, label);
}

// ---- symbols.c

SymbolId create_symbol(Lowerer *l, Entity *entity);

static inline SymbolId symbol_of(Lowerer *l, Entity *entity) {
    return LIKELY(entity->symbol.index) ? entity->symbol : create_symbol(l, entity);
}

// The attribute that names what it is an alias of or a weak reference to; or NULL.
const Attribute *alias_target(const Entity *entity);
// The private copy of an inline function with no external definition, if a call has asked for one.
SymbolId inline_copy_of(const Lowerer *l, const Entity *function);
COLD _Noreturn void report_symbol_clash(Lowerer *l, const Entity *entity, SymbolId symbol);
SymbolId label_symbol(Lowerer *l, JumpTarget *label);
uint8_t visibility_of(const Lowerer *l, const Entity *entity);
// As ir_symbol means it.
bool binds_locally(const Lowerer *l, const Entity *entity);
Ref lower_global_address(Lowerer *l, Entity *entity);
// What a direct call goes to.
Ref lower_callee(Lowerer *l, Entity *function, SrcLoc loc);
// The `section` attribute's, or the usual one.
SectionId section_for(Lowerer *l, const Entity *entity, UsualSection usual);
void register_constructors(Lowerer *l, Entity *function);

// ---- facts.c, only with the optimizer

// `variable` is NULL for a literal. Its pointers are noted next.
void note_data(Lowerer *l, SymbolId symbol, const Entity *variable);
void note_pointer(Lowerer *l, SymbolId holder, DataPointer pointer);
void note_function(Lowerer *l, SymbolId symbol, Entity *function);

// ---- hints.c

// These two come right after the call. `values` are those of its arguments.
void hint_call(Lowerer *l, const Expr *expr, const Call *call);
Ref bound_allocation(Lowerer *l, const Expr *expr, const Value *values, Ref result);
Ref lower_square_root(Lowerer *l, const Expr *expr);
void lower_expected_branch(Lowerer *l, const Expr *condition, bool sense, Label target, bool is_usually_taken);
Ref bound_address(Lowerer *l, Ref address, int question, Ref size);
Ref lower_query(Lowerer *l, const Expr *expr);

// ---- forwarding.c

// The call with its last argument, if that is __builtin_va_arg_pack, replaced by what it stands for.
const Expr *expand_argument_pack(Lowerer *l, const Expr *call);
// What a direct call goes to, if it needs a copy of the function; or none.
Ref forwarding_copy_for(Lowerer *l, const Expr *call);
// What stands for a parameter in such a copy.
Ref lower_known_argument(Lowerer *l, const KnownArgument *known, Ref parameter);
void lower_forwarding_copy(Lowerer *l, Forwarding copy);

// ---- declarations.c

// What a function with no prototype takes, as its definition or its first call shows.
void note_unprototyped(Lowerer *l, const Entity *function, Type *const *parameters, uint32_t count);
void note_unprototyped_call(Lowerer *l, const Expr *call);

// ---- data.c

void lower_data(Lowerer *l, Entity *variable, const Initializer *initializer);
SymbolId string_symbol(Lowerer *l, StringLiteral *string);
// Read-only bytes, followed by `padding` zeros.
SymbolId constant_symbol(Lowerer *l, Str bytes, uint64_t padding, uint32_t alignment);
uint32_t variable_alignment(const Entity *variable);

// ---- function.c

void lower_function(Lowerer *l, Entity *function, FunctionBody *body, SymbolId symbol);
// `value` is ignored unless `has_value`.
void emit_return(Lowerer *l, bool has_value, Value value);

// ---- nested.c

// Finds the variables of the functions around this one, and makes a home for those of its own that are captured.
void link_frames(Lowerer *l);
// For a far jump to restore.
void note_stack_pointer(Lowerer *l);
void lower_far_jump(Lowerer *l, JumpTarget *target);
Ref lower_set_jump(Lowerer *l, Ref buffer);

// ---- microsoft.c

// `values` are those of the call's arguments.
Value lower_microsoft_call(Lowerer *l, const Expr *expr, Call *call, const Value *values);
// Takes the parameters, and gives the value of each.
Value *take_microsoft_parameters(Lowerer *l);
void emit_microsoft_return(Lowerer *l, bool has_value, Value value);
Value lower_microsoft_va_arg(Lowerer *l, Ref list, const Type *type);

// ---- statement.c

Label label_of(Lowerer *l, JumpTarget *target);
void lower_statement(Lowerer *l, const Stmt *stmt);
Value lower_statement_expression(Lowerer *l, const Expr *expr);
Ref emit_alloca(Lowerer *l, Ref size, uint32_t alignment);
void allocate_locals(Lowerer *l, Entity *first);

// ---- expression.c

Ref lower_scalar(Lowerer *l, const Expr *expr);
// Of an lvalue, or of a value that is no scalar. Nothing is read from it.
Address lower_place(Lowerer *l, const Expr *expr);
Value lower_value(Lowerer *l, const Expr *expr);
// What a pointer points to.
Address lower_pointer(Lowerer *l, const Expr *pointer);
void lower_effects(Lowerer *l, const Expr *expr);
// Jumps if the truth of `condition` is `sense`.
void lower_branch(Lowerer *l, const Expr *condition, bool sense, Label target);

// ---- scalar.c

Ref emit_wide_constant(Lowerer *l, const Type *type, Uint128 bits);

static inline Ref emit_constant(Lowerer *l, const Type *type, Uint128 bits) {
    if (LIKELY(type->value_ir == IR_I32 || type->value_ir == IR_I64))
        return ir_int(l->func, type->value_ir, (int64_t)bits);
    return emit_wide_constant(l, type, bits);
}

Ref emit_conversion(Lowerer *l, const Type *to, const Type *from, Ref value);
Ref emit_operator(Lowerer *l, Operator op, const Type *type, Ref left, Ref right);
Condition condition_for(Operator op, const Type *operands);

// ---- memory.c

// Room for a value, rounded up to whole registers.
Address new_temporary(Lowerer *l, const Type *type);

// An object, or a bit-field in one.
typedef struct {
    Address address;
    const Type *type;
    const Member *bit_field;
} Lvalue;

Value load_unusual(Lowerer *l, Lvalue lvalue);
void store_unusual(Lowerer *l, Lvalue lvalue, Value value);

static inline bool is_plain_scalar(Lvalue lvalue) {
    return is_scalar(lvalue.type) && !(lvalue.type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)) &&
           !lvalue.bit_field;
}

static inline Value emit_load(Lowerer *l, Lvalue lvalue) {
    return LIKELY(is_plain_scalar(lvalue)) ? ir_at(ir_load(l->func, lvalue.type->memory_ir, lvalue.address))
                                           : load_unusual(l, lvalue);
}

static inline void emit_store(Lowerer *l, Lvalue lvalue, Value value) {
    if (LIKELY(is_plain_scalar(lvalue)))
        ir_store(l->func, lvalue.type->memory_ir, lvalue.address, value.base);
    else
        store_unusual(l, lvalue, value);
}

// Where a value is in memory; a scalar is put into a temporary.
Address spill(Lowerer *l, const Type *type, Value value);
// A value that no later store can change.
Value snapshot(Lowerer *l, const Type *type, Value value);
// Cuts `value` to `width` bits, and extends it again as `integer` says.
Ref wrap_to_width(Lowerer *l, const Type *integer, unsigned width, Ref value);
void lower_initializer(Lowerer *l, Address object, const Initializer *initializer);

// ---- alias_class.c

void hint_alias_class(Lowerer *l, const Expr *lvalue);

// Right after `lvalue` was loaded or stored.
static inline void describe_access(Lowerer *l, const Expr *lvalue) {
    if (UNLIKELY(l->assumptions.no_type_punning))
        hint_alias_class(l, lvalue);
}

// ---- asm.c

void lower_asm(Lowerer *l, const Expr *expr);
// A COMMA whose left operand is an ASM.
Value lower_asm_and_result(Lowerer *l, const Expr *comma);
void lower_naked_parameters(Lowerer *l, const FunctionBody *body);
// Of a global register variable.
Ref lower_register_address(Lowerer *l, const Entity *variable);

// ---- vector.c

Ref lower_vector_initializer(Lowerer *l, const Type *vector, const Initializer *initializer);

// ---- atomic.c

Value atomic_load_value(Lowerer *l, Lvalue object);
Value atomic_exchange_value(Lowerer *l, Lvalue object, Value value);
Value lower_atomic_modify(Lowerer *l, const Expr *expr, Lvalue object);
// Whether it stored `desired`; if not, `expected` gets what the object holds.
Ref atomic_compare_exchange(Lowerer *l, Lvalue object, Address expected, Value desired);

// ---- call.c

AbiShape shape_of(Lowerer *l, const Type *type);
// Of an aggregate that is passed on the stack.
uint32_t block_size(Lowerer *l, const Type *type);
// The parts of what travels in registers, but not as a scalar.
void load_parts(Lowerer *l, const Type *type, Value value, const AbiParts *parts, Ref *refs);
void store_parts(Lowerer *l, Address temporary, const AbiParts *parts, const Ref *refs);
Value lower_call(Lowerer *l, const Expr *call);
Value lower_primitive(Lowerer *l, const Expr *expr);
