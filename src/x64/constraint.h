// x64/constraint.h: gcc's names for registers, and its constraints on the operands of inline assembly.
#pragma once

#include "ir/asm.h"
#include "x64/features.h"
#include "x64/operand.h"

// In the first bank, a register's number is its Register.
typedef enum { BANK_INTEGER, BANK_VECTOR, BANK_MASK, BANK_MMX, BANK_X87, BANK_NONE } Bank;
static_assert((int)BANK_NONE == ASM_BANK_COUNT, "the IR has room for each");

typedef struct {
    Bank bank;
    unsigned number;
} NamedRegister;

// As in a list of clobbers or the declaration of a variable. BANK_NONE if there is no such register.
NamedRegister x64_register_named(Str name);
// Whether a clobber of this name is valid, but never holds anything of ours.
bool x64_is_status_register(Str name);
// Without its `%`.
const char *x64_integer_register_name(Register reg, Width width);
// Where the high half is, if the low half of 16 bytes is in `low`.
Register x64_partner_register(Register low);

typedef enum { HOLDS_INTEGER, HOLDS_SSE_FLOAT, HOLDS_X87_FLOAT, HOLDS_VECTOR, HOLDS_AGGREGATE } Contents;
typedef enum { NOT_CONSTANT, CONSTANT_NUMBER, CONSTANT_NEAR_SYMBOL, CONSTANT_FAR_SYMBOL } Constancy;

// What the front end knows of an operand.
typedef struct {
    Str constraint;
    uint64_t size;
    Contents contents;
    Constancy constancy;
    int64_t number; // of a constant, sign-extended from its size
    bool is_output, is_addressable;
    NamedRegister home; // of a register variable
} AsmRequest;

typedef enum {
    CONSTRAINT_OK,
    CONSTRAINT_UNKNOWN,
    CONSTRAINT_LACKS_EQUALS,
    CONSTRAINT_ONLY_FOR_OUTPUTS,
    CONSTRAINT_BAD_TIE,
    CONSTRAINT_UNEVEN_ALTERNATIVES,
    CONSTRAINT_X87_GAP,
    // From here on, the constraint is well formed, and another alternative may do.
    CONSTRAINT_NEEDS_CONSTANT,
    CONSTRAINT_OUT_OF_RANGE,
    CONSTRAINT_NEEDS_FEATURE,
    CONSTRAINT_IMPOSSIBLE,
} ConstraintProblem;

typedef struct {
    ConstraintProblem problem;
    uint32_t operand;
} ConstraintFault;

// Such an operand is an object, so an array does not decay.
bool x64_constraint_is_only_memory(Str constraint);
// Chooses the cheapest alternative that all operands can meet, and gives each its rule. Outputs come first.
ConstraintFault x64_choose_constraints(const AsmRequest *requests, uint32_t count, FeatureSet features, AsmRule *rules);
