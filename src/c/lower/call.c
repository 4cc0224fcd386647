// Calls, with aggregates taken apart as the calling convention wants; and the primitives, which look like calls.
#include "c/lower/lowerer.h"

// ---- Aggregates

// Unions of unions can hold one type at one place in exponentially many ways.
static bool is_new_visit(Tag *tag, uint64_t offset, uint32_t visit) {
    uint64_t seen = tag->last_visit == visit ? tag->visited_offsets : 0;
    tag->last_visit = visit;
    tag->visited_offsets = seen | UINT64_C(1) << offset;
    return seen != tag->visited_offsets;
}

static void add_fields(AbiShape *shape, const Type *type, uint64_t offset, uint32_t visit) {
    if (!type->size)
        return;
    if (type_is(type, IS_IR_VALUE)) {
        abi_add_scalar(shape, offset, type->memory_ir);
    } else if (type_is(type, IS_VECTOR)) {
        abi_add_vector(shape, offset, type->size, is_lone_float(type));
    } else if (!type_is(type, IS_RECORD)) {
        for (uint64_t i = 0; i < type->length; i++)
            add_fields(shape, type->base, offset + i * type->base->size, visit);
    } else if (is_new_visit(type->tag, offset, visit)) {
        for (const Member *member = type->tag->members; member < type->tag->members + type->tag->member_count;
             member++) {
            if (!member->is_bit_field)
                add_fields(shape, member->type, offset + member->offset, visit);
            else if (member->bit_width)
                abi_add_bits(shape, offset + member->offset, bit_field_size(member));
        }
    }
}

// Whether each of its fields is a vector as large as the whole, or a smaller one that starts a union.
static bool holds_only_vector(const Type *type, uint64_t size, uint32_t visit) {
    if (!type_is(type, IS_RECORD))
        return type->kind == TYPE_ARRAY ? type->length == 1 && holds_only_vector(type->base, size, visit)
                                        : type_is(type, IS_VECTOR_VALUE | IS_FLOAT) && type->value_ir != IR_F80;
    if (!is_new_visit(type->tag, 0, visit))
        return true;
    bool is_filled = type->size < size;
    for (const Member *member = type->tag->members; member < type->tag->members + type->tag->member_count; member++) {
        if (member->type->size && (member->offset || !holds_only_vector(member->type, size, visit)))
            return false;
        is_filled |= member->type->size == size;
    }
    return is_filled;
}

AbiShape shape_of(Lowerer *l, const Type *type) {
    AbiShape shape = abi_shape(type->size, type->plain->alignment);
    shape.is_x87_pair = type_is(type, IS_COMPLEX) && type->base->value_ir == IR_F80;
    if (type->size <= ABI_LARGEST_IN_REGISTERS)
        add_fields(&shape, type, 0, ++l->visit_count);
    else if (type->size <= features_vector_size(l->features) && holds_only_vector(type, type->size, ++l->visit_count))
        shape.wide_vector = (uint8_t)ir_vector_of_size(type->size);
    return shape;
}

uint32_t block_size(Lowerer *l, const Type *type) {
    if (type->size > INT32_MAX / 2)
        diag_fatal(l->unit->diags, l->func->loc, "an argument of %lu bytes is too large", type->size);
    return (uint32_t)type->size;
}

void load_parts(Lowerer *l, const Type *type, Value value, const AbiParts *parts, Ref *refs) {
    if (is_scalar(type)) {
        refs[0] = value.base;
        return;
    }
    // The last part would reach past the value, perhaps onto a page that is not there.
    if (type->size % 4)
        value = snapshot(l, type, value);
    for (unsigned i = 0; i < parts->count; i++)
        refs[i] = ir_load(l->func, parts->types[i], ir_offset(l->func, value, parts->offsets[i]));
}

void store_parts(Lowerer *l, Address temporary, const AbiParts *parts, const Ref *refs) {
    for (unsigned i = 0; i < parts->count; i++)
        ir_store(l->func, parts->types[i], ir_offset(l->func, temporary, parts->offsets[i]), refs[i]);
}

// ---- Calls

// gcc would inline an always_inline callee, so a program may give it narrower registers than its caller has.
static AbiShape shape_in_call(Lowerer *l, const Expr *call, const Type *type, bool is_named) {
    AbiShape shape = shape_of(l, type);
    unsigned limit = call->left->kind == EXPR_GLOBAL ? call->left->entity->vector_limit : 0;
    if (!is_named || (limit && type->size > 8U << limit))
        shape.wide_vector = IR_VOID;
    return shape;
}

// Gives how many IR arguments it wrote.
static uint32_t pass_aggregate(Lowerer *l, AbiCursor *cursor, const Type *type, Value value, AbiShape shape,
                               CallArgument *arguments) {
    AbiParts parts = abi_argument_parts(cursor, &shape);
    if (parts.in_memory) {
        *arguments = (CallArgument){ir_address_value(l->func, spill(l, type, value)), IR_VOID, block_size(l, type),
                                    shape.alignment};
        return 1;
    }
    Ref refs[2];
    load_parts(l, type, value, &parts, refs);
    for (unsigned i = 0; i < parts.count; i++)
        arguments[i] = (CallArgument){.value = refs[i], .type = parts.types[i]};
    return parts.count;
}

// Right to left, as gcc does; but those with effects go first, so that the others need not be kept across a call.
static void evaluate_arguments(Lowerer *l, const Expr *call, Value *values) {
    Expr *const *arguments = call->arguments;
    uint32_t first_effect = 0;
    while (first_effect < call->argument_count && !(arguments[first_effect]->flags & EXPR_HAS_EFFECTS))
        first_effect++;
    for (uint32_t i = call->argument_count; i--;)
        if (i <= first_effect || arguments[i]->kind != EXPR_LOCAL || arguments[i]->flags & EXPR_HAS_EFFECTS)
            values[i] = lower_value(l, arguments[i]);
    for (uint32_t i = first_effect + 1; i < call->argument_count; i++)
        if (arguments[i]->kind == EXPR_LOCAL && !(arguments[i]->flags & EXPR_HAS_EFFECTS))
            values[i] = lower_value(l, arguments[i]);
}

static const Type *function_type_of(const Expr *callee) {
    return callee->type->kind == TYPE_FUNCTION ? callee->type : callee->type->base;
}

static Ref lower_function_address(Lowerer *l, const Expr *expr, Call *call) {
    const Expr *callee = expr->left;
    const Type *type = function_type_of(callee);
    call->is_variadic = type->is_variadic || !type->has_prototype;
    if (callee->kind == EXPR_GLOBAL && callee->entity->kind == ENTITY_FUNCTION) {
        call->returns_twice = callee->entity->returns_twice;
        if (UNLIKELY(callee->entity->is_nested)) {
            call->chain = callee->entity->body->outer->record;
            return ir_symbol(symbol_of(l, callee->entity), true);
        }
        Ref copy = UNLIKELY(l->optimizes) ? forwarding_copy_for(l, expr) : NO_REF;
        return copy.bits ? copy : lower_callee(l, callee->entity, callee->loc);
    }
    return callee->type == type ? ir_address_value(l->func, lower_place(l, callee)) : lower_scalar(l, callee);
}

static bool is_named_argument(const Expr *call, uint32_t position) {
    const Type *type = call->left->type->kind == TYPE_FUNCTION ? call->left->type : call->left->type->base;
    return !type->is_variadic || position < type->parameter_count;
}

Value lower_call(Lowerer *l, const Expr *expr) {
    Arena scratch = l->scratch;
    if (UNLIKELY(l->optimizes)) {
        if (expr->left->kind == EXPR_GLOBAL && expr->left->entity->kind == ENTITY_FUNCTION &&
            expr->left->entity->hints & HINT_IS_SQUARE_ROOT)
            return ir_at(lower_square_root(l, expr));
        expr = l->forwarding ? expand_argument_pack(l, expr) : expr;
    }
    Call call = {.on_unwind = l->pad};
    bool callee_goes_first = expr->left->flags & EXPR_HAS_EFFECTS;
    if (callee_goes_first)
        call.callee = lower_function_address(l, expr, &call);
    Value *values = ARENA_ARRAY_UNSET(&l->scratch, Value, expr->argument_count);
    evaluate_arguments(l, expr, values);
    const Type *function = function_type_of(expr->left);
    if (UNLIKELY(!function->has_prototype) && expr->left->kind == EXPR_GLOBAL && expr->left->type == function)
        note_unprototyped_call(l, expr);
    if (UNLIKELY(function->is_microsoft)) {
        if (!callee_goes_first)
            call.callee = lower_function_address(l, expr, &call);
        return lower_microsoft_call(l, expr, &call, values);
    }

    CallArgument *arguments = ARENA_ARRAY_UNSET(&l->scratch, CallArgument, 2 * (size_t)expr->argument_count + 1);
    uint32_t count = 0;
    AbiCursor cursor = {0};
    AbiParts parts = {.types = {expr->type->memory_ir}};
    Address result = {0};
    if (UNLIKELY(!travels_as_scalar(expr->type) && expr->type->kind != TYPE_VOID)) {
        AbiShape shape = shape_in_call(l, expr, expr->type, true);
        parts = abi_result_parts(&shape);
        result = new_temporary(l, expr->type);
        if (parts.in_memory) {
            abi_place_scalar(&cursor, IR_I64);
            arguments[count++] = (CallArgument){.value = result.base, .type = IR_I64};
        }
    }
    for (uint32_t i = 0; i < expr->argument_count; i++) {
        const Type *type = expr->arguments[i]->type;
        if (LIKELY(travels_as_scalar(type))) {
            abi_place_scalar(&cursor, type->value_ir);
            arguments[count++] = (CallArgument){.value = values[i].base, .type = type->value_ir};
        } else {
            AbiShape shape = shape_in_call(l, expr, type, is_named_argument(expr, i));
            count += pass_aggregate(l, &cursor, type, values[i], shape, arguments + count);
        }
    }
    if (!callee_goes_first)
        call.callee = lower_function_address(l, expr, &call);
    call.arguments = arguments;
    call.argument_count = count;
    call.results[0] = parts.types[0];
    call.results[1] = parts.types[1];
    SrcLoc outer = l->func->loc;
    l->func->loc = expr->loc;
    CallResults results = ir_call(l->func, &call);
    if (UNLIKELY(l->func->header.is_optimized)) {
        hint_call(l, expr, &call);
        if (l->unit->asks_for_sizes)
            results.values[0] = bound_allocation(l, expr, values, results.values[0]);
    }
    l->func->loc = outer;
    l->scratch = scratch;
    if (LIKELY(!result.base.bits))
        return ir_at(results.values[0]);
    store_parts(l, result, &parts, results.values);
    return emit_load(l, (Lvalue){result, expr->type->plain, NULL});
}

// ---- Primitives

static Value lower_compare_exchange(Lowerer *l, Expr *const *arguments) {
    Value desired = lower_value(l, arguments[2]);
    Address expected = lower_place(l, arguments[1]);
    Lvalue object = {lower_place(l, arguments[0]), arguments[0]->type, NULL};
    return ir_at(atomic_compare_exchange(l, object, expected, desired));
}

Value lower_primitive(Lowerer *l, const Expr *expr) {
    Expr *const *arguments = expr->arguments;
    AbiShape shape;
    switch ((Primitive)expr->op) {
    case PRIMITIVE_ALLOCA:
        if (entity_has(l->function, ATTRIBUTE_ALWAYS_INLINE))
            VEC_PUSH(&l->unit->arena, &l->inline_allocas, (InlineAlloca){l->func->header.symbol, expr->loc});
        return ir_at(emit_alloca(l, lower_scalar(l, arguments[0]), (uint32_t)arguments[1]->bits));
    case PRIMITIVE_VA_ARG:
        shape = shape_of(l, expr->type);
        shape.wide_vector = IR_VOID;
        return emit_load(
            l, (Lvalue){ir_at(abi_next_argument(l->func, lower_scalar(l, arguments[0]), &shape)), expr->type, NULL});
    case PRIMITIVE_MICROSOFT_VA_ARG: return lower_microsoft_va_arg(l, lower_scalar(l, arguments[0]), expr->type);
    case PRIMITIVE_SET_JUMP: return ir_at(lower_set_jump(l, lower_scalar(l, arguments[0])));
    case PRIMITIVE_LONG_JUMP: ir_long_jump(l->func, lower_scalar(l, arguments[0])); break;
    case PRIMITIVE_FRAME_ADDRESS: return ir_at(ir_frame_address(l->func));
    case PRIMITIVE_COMPARE_EXCHANGE: return lower_compare_exchange(l, arguments);
    case PRIMITIVE_VA_START: ir_va_start(l->func, lower_scalar(l, arguments[0])); break;
    case PRIMITIVE_TRAP: ir_trap(l->func); break;
    case PRIMITIVE_UNREACHABLE: ir_unreachable(l->func); break;
    case PRIMITIVE_PREFETCH: ir_prefetch(l->func, lower_scalar(l, arguments[0]), (unsigned)arguments[1]->bits); break;
    case PRIMITIVE_FENCE: ir_fence(l->func, arguments[0]->bits); break;
    case PRIMITIVE_IS_CONSTANT:
    case PRIMITIVE_OBJECT_SIZE:
    case PRIMITIVE_BOUND: return ir_at(lower_query(l, expr));
    case PRIMITIVE_VA_ARG_COUNT:
        if (l->forwarding)
            return ir_at(ir_int(l->func, IR_I32, l->forwarding->count));
        FALLTHROUGH;
    case PRIMITIVE_VA_ARG_PACK:
        diag_fatal(l->unit->diags, expr->loc,
                   "'__builtin_va_arg_pack' is only supported as a call's last argument, in a function that is inlined "
                   "or is 'extern inline'");
    }
    return (Value){0};
}
