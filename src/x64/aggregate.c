#include "x64/aggregate.h"

// Where two fields share eight bytes, the later class here wins, but for x87's, which go with no float.
typedef enum { CLASS_NONE, CLASS_SSE_UPPER, CLASS_SSE, CLASS_X87, CLASS_X87_UPPER, CLASS_INTEGER, CLASS_MEMORY } Class;

AbiShape abi_shape(uint64_t size, uint32_t alignment) {
    return (AbiShape){size, alignment, .classes = {size > ABI_LARGEST_IN_REGISTERS ? CLASS_MEMORY : CLASS_NONE}};
}

static void merge(AbiShape *shape, uint64_t offset, Class class) {
    uint8_t *known = &shape->classes[offset / 8];
    Class winner = MAX(*known, class);
    bool is_x87 = winner == CLASS_X87 || winner == CLASS_X87_UPPER;
    *known = is_x87 && *known != CLASS_NONE && *known != class ? CLASS_MEMORY : winner;
}

static void add_aligned(AbiShape *shape, uint64_t offset, uint64_t size, Class first, Class second) {
    merge(shape, offset, offset % size ? CLASS_MEMORY : first);
    if (size > 8)
        merge(shape, 8, second);
}

void abi_add_scalar(AbiShape *shape, uint64_t offset, IrType type) {
    if (type == IR_F80)
        add_aligned(shape, offset, ir_type_size(type), CLASS_X87, CLASS_X87_UPPER);
    else if (ir_type_is_float_or_vector(type))
        add_aligned(shape, offset, ir_type_size(type), CLASS_SSE, CLASS_SSE_UPPER);
    else
        add_aligned(shape, offset, ir_type_size(type), CLASS_INTEGER, CLASS_INTEGER);
}

void abi_add_bits(AbiShape *shape, uint64_t offset, uint64_t size) {
    merge(shape, offset, CLASS_INTEGER);
    merge(shape, offset + size - 1, CLASS_INTEGER);
}

void abi_add_vector(AbiShape *shape, uint64_t offset, uint64_t size, bool is_lone_float) {
    add_aligned(shape, offset, size,
                is_lone_float ? CLASS_MEMORY
                : size < 8    ? CLASS_INTEGER
                              : CLASS_SSE,
                CLASS_SSE_UPPER);
}

AbiParts abi_result_parts(const AbiShape *shape) {
    Class low = shape->classes[0], high = shape->classes[1];
    if (shape->wide_vector)
        return (AbiParts){.count = 1, .types = {shape->wide_vector}};
    if (shape->is_x87_pair)
        return (AbiParts){.count = 2, .offsets = {0, 16}, .types = {IR_F80, IR_F80}};
    if (low == CLASS_MEMORY || high == CLASS_MEMORY || (low == CLASS_X87) != (high == CLASS_X87_UPPER))
        return (AbiParts){.in_memory = true};
    if (low == CLASS_X87 || (low == CLASS_SSE && high == CLASS_SSE_UPPER))
        return (AbiParts){.count = 1, .types = {low == CLASS_X87 ? IR_F80 : IR_V128}};

    AbiParts parts = {0};
    for (uint8_t offset = 0; offset < shape->size; offset += 8) {
        Class class = shape->classes[offset / 8];
        if (class == CLASS_NONE)
            continue;
        bool is_half = shape->size - offset <= 4;
        parts.offsets[parts.count] = offset;
        parts.types[parts.count++] = class == CLASS_INTEGER ? (is_half ? IR_I32 : IR_I64) : is_half ? IR_F32 : IR_F64;
    }
    return parts;
}

AbiParts abi_argument_parts(AbiCursor *cursor, const AbiShape *shape) {
    AbiParts parts = abi_result_parts(shape);
    AbiCursor after = *cursor;
    for (unsigned i = 0; i < parts.count; i++)
        parts.in_memory |= abi_place_scalar(&after, parts.types[i]).home == ABI_ON_STACK;
    if (!parts.in_memory) {
        *cursor = after;
        return parts;
    }
    abi_place_block(cursor, shape->size, shape->alignment);
    return (AbiParts){.in_memory = true};
}

// ---- va_arg (psABI 3.5.7)

static void require_registers(Func *func, Ref list, int32_t field, int end, int needed, Label otherwise) {
    if (needed)
        ir_branch(func, COND_ABOVE, IR_I32, ir_load(func, IR_I32, (Address){list, field}), ref_immediate(end - needed),
                  true, otherwise);
}

static Ref take_saved_register(Func *func, Ref list, IrType type) {
    bool is_sse = ir_type_is_float_or_vector(type);
    Address field = {list, is_sse ? VA_SSE_OFFSET : VA_INTEGER_OFFSET};
    Ref offset = ir_load(func, IR_I32, field);
    ir_store(func, IR_I32, field, ir_binary(func, IR_ADD, IR_I32, offset, ref_immediate(is_sse ? 16 : 8)));
    Ref area = ir_load(func, IR_I64, (Address){list, VA_SAVE_AREA});
    return ir_binary(func, IR_ADD, IR_I64, area, ir_resize(func, IR_I64, IR_I32, false, offset));
}

static Ref take_from_registers(Func *func, Ref list, const AbiShape *shape, const AbiParts *parts) {
    if (parts->count == 1 && shape->size <= ir_type_size(parts->types[0]))
        return take_saved_register(func, list, parts->types[0]);
    Ref copy = ir_slot(func, ABI_LARGEST_IN_REGISTERS, MAX(shape->alignment, 8));
    for (unsigned i = 0; i < parts->count; i++) {
        IrType type = parts->types[i];
        ir_store(func, type, (Address){copy, parts->offsets[i]},
                 ir_load(func, type, ir_at(take_saved_register(func, list, type))));
    }
    return copy;
}

static Ref take_from_stack(Func *func, Ref list, const AbiShape *shape) {
    Address field = {list, VA_STACK_AREA};
    Ref address = ir_load(func, IR_I64, field);
    if (shape->alignment > 8) {
        address = ir_binary(func, IR_ADD, IR_I64, address, ir_int(func, IR_I64, shape->alignment - 1));
        address = ir_binary(func, IR_AND, IR_I64, address, ir_int(func, IR_I64, -(int64_t)shape->alignment));
    }
    ir_store(func, IR_I64, field,
             ir_binary(func, IR_ADD, IR_I64, address, ir_int(func, IR_I64, (int64_t)align_up(shape->size, 8))));
    return address;
}

Ref abi_next_argument(Func *func, Ref list, const AbiShape *shape) {
    AbiCursor needed = {0};
    AbiParts parts = abi_argument_parts(&needed, shape);
    if (parts.in_memory)
        return take_from_stack(func, list, shape);

    Address result = ir_at(ir_slot(func, sizeof(uint64_t), sizeof(uint64_t)));
    Label on_stack = ir_new_label(func), done = ir_new_label(func);
    require_registers(func, list, VA_INTEGER_OFFSET, VA_SAVED_INTEGERS_END, 8 * needed.integers, on_stack);
    require_registers(func, list, VA_SSE_OFFSET, VA_SAVE_AREA_SIZE, 16 * needed.sses, on_stack);
    ir_store(func, IR_I64, result, take_from_registers(func, list, shape, &parts));
    if (ir_label_is_used(func, on_stack)) {
        ir_jump(func, done);
        ir_place_label(func, on_stack);
        ir_store(func, IR_I64, result, take_from_stack(func, list, shape));
        ir_place_label(func, done);
    }
    return ir_load(func, IR_I64, result);
}

void abi_write_trampoline(Func *func, Ref place, Ref function, Ref chain) {
    ir_store(func, IR_I64, (Address){place, 0}, ir_int(func, IR_I64, 0xbb49fa1e0ff3)); // endbr64; movabs to %r11
    ir_store(func, IR_I64, (Address){place, 6}, function);
    ir_store(func, IR_U16, (Address){place, 14}, ref_immediate(0xba49)); // movabs to %r10
    ir_store(func, IR_I64, (Address){place, 16}, chain);
    ir_store(func, IR_I32, (Address){place, 24}, ref_immediate(0xe3ff41)); // jmp *%r11
}

// ---- Windows

IrType abi_microsoft_argument(IrType scalar, uint64_t size) {
    if (scalar != IR_VOID && size <= 8)
        return scalar;
    return size == 1 ? IR_U8 : size == 2 ? IR_U16 : size == 4 ? IR_I32 : size == 8 ? IR_I64 : IR_VOID;
}

IrType abi_microsoft_result(IrType scalar, uint64_t size, bool is_vector) {
    return size == 16 && (is_vector || scalar == IR_I128) ? IR_F128 : abi_microsoft_argument(scalar, size);
}
