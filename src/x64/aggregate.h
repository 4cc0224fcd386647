// x64/aggregate.h: how the System V convention passes a structure, and finds a variadic argument (psABI 3.2.3).
//
// A front end describes the scalars in a value; the answer is the scalars that travel in its place.
#pragma once

#include "ir/build.h"
#include "x64/abi.h"

enum { ABI_LARGEST_IN_REGISTERS = 16, ABI_POINTER_RELOCATION = R_X86_64_64 };

typedef struct {
    uint64_t size;
    uint32_t alignment;
    uint8_t classes[2];  // of each eight bytes
    uint8_t wide_vector; // V256 or V512, if it is nothing but one of those and may travel in a register
    bool is_x87_pair;    // a complex long double, which is returned in a way of its own
} AbiShape;

// With no fields yet. Those of a value that is larger than ABI_LARGEST_IN_REGISTERS do not matter.
AbiShape abi_shape(uint64_t size, uint32_t alignment);
void abi_add_scalar(AbiShape *shape, uint64_t offset, IrType type);
void abi_add_bits(AbiShape *shape, uint64_t offset, uint64_t size);
// A vector of one floating lane has no mode in gcc, and so travels in memory.
void abi_add_vector(AbiShape *shape, uint64_t offset, uint64_t size, bool is_lone_float);

// A part may reach up to the next multiple of four bytes, or of eight, past the end of the value.
typedef struct {
    bool in_memory;
    uint8_t count;
    uint8_t offsets[2];
    IrType types[2]; // VOID past `count`
} AbiParts;

AbiParts abi_result_parts(const AbiShape *shape);
// Advances the cursor past the argument.
AbiParts abi_argument_parts(AbiCursor *cursor, const AbiShape *shape);

// Emits the code that takes the next argument from the va_list at `list`, and gives the argument's address.
Ref abi_next_argument(Func *func, Ref list, const AbiShape *shape);

// Emits what writes code at `place` that calls `function` with `chain`.
enum { ABI_TRAMPOLINE_SIZE = 32 };
void abi_write_trampoline(Func *func, Ref place, Ref function, Ref chain);

// The convention of Windows. A value is a `scalar`, or VOID and its size. Each gives the scalar that has its bytes,
// or VOID if its address travels in its place.
IrType abi_microsoft_argument(IrType scalar, uint64_t size);
IrType abi_microsoft_result(IrType scalar, uint64_t size, bool is_vector);

// An array of this size is aligned to as much, for vector instructions (psABI 3.1.2).
enum { ABI_LARGE_ARRAY = 16 };
