// x64/abi.h: where the System V calling convention puts each value (psABI 3.2.3).
#pragma once

#include "ir/func.h"
#include "x64/operand.h"

enum { ABI_INTEGER_ARGUMENTS = 6, ABI_SSE_ARGUMENTS = 8 };

// What the arguments so far have used up. Starts zeroed.
typedef struct {
    uint8_t integers, sses;
    uint64_t stack_bytes;
} AbiCursor;

typedef enum { ABI_IN_INTEGER, ABI_IN_SSE, ABI_ON_STACK, ABI_IN_CHAIN } AbiHome;

typedef struct {
    AbiHome home;
    uint32_t at; // the number of the argument register (an I128 takes the next too), or an offset into the stack
} AbiPlace;

static inline AbiPlace abi_place_block(AbiCursor *cursor, uint64_t size, uint32_t alignment) {
    uint64_t offset = align_up(cursor->stack_bytes, MAX(alignment, 8));
    cursor->stack_bytes = offset + align_up(size, 8);
    return (AbiPlace){ABI_ON_STACK, (uint32_t)offset};
}

static inline AbiPlace abi_place_scalar(AbiCursor *cursor, IrType type) {
    if (!ir_type_is_float_or_vector(type)) {
        unsigned first = cursor->integers, needed = type == IR_I128 ? 2 : 1;
        if (first + needed <= ABI_INTEGER_ARGUMENTS) {
            cursor->integers = (uint8_t)(first + needed);
            return (AbiPlace){ABI_IN_INTEGER, first};
        }
    } else if (type != IR_F80 && cursor->sses < ABI_SSE_ARGUMENTS) {
        return (AbiPlace){ABI_IN_SSE, cursor->sses++};
    }
    return abi_place_block(cursor, ir_type_size(type), ir_type_size(type));
}

static inline Register integer_argument_register(unsigned number) {
    static const uint8_t registers[ABI_INTEGER_ARGUMENTS] = {RDI, RSI, RDX, RCX, R8, R9};
    return (Register)registers[number];
}

static inline Register abi_register(AbiPlace place) {
    return place.home == ABI_IN_SSE ? XMM0 + place.at : integer_argument_register(place.at);
}

// `position` counts the earlier results that are of the same class.
static inline Register abi_result_register(IrType type, bool position) {
    return ir_type_is_float_or_vector(type) ? XMM0 + position : position ? RDX : RAX;
}

// The fields of a va_list, and the block of saved argument registers that it points to (psABI 3.5.7).
enum { VA_INTEGER_OFFSET = 0, VA_SSE_OFFSET = 4, VA_STACK_AREA = 8, VA_SAVE_AREA = 16, VA_LIST_SIZE = 24 };
enum {
    VA_SAVED_INTEGERS_END = 8 * ABI_INTEGER_ARGUMENTS,
    VA_SAVE_AREA_SIZE = VA_SAVED_INTEGERS_END + 16 * ABI_SSE_ARGUMENTS
};
