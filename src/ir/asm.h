// ir/asm.h: what an inline assembly statement asks of the register allocator.
//
// The front end has chosen among the constraints' alternatives, so each operand has one kind. Registers are named by a
// bank and a number, both of which are the machine's to define.
#pragma once

#include "base/core.h"

enum { ASM_MOST_OPERANDS = 30, ASM_BANK_COUNT = 5 };

typedef enum {
    ASM_REGISTER,
    ASM_TIED,      // an input that is in the register of operand `number`
    ASM_MEMORY,    // at its input plus `number`
    ASM_IMMEDIATE, // `number`, plus its input if it has one, which is a symbol
    ASM_CONDITION, // an output that is 1 if the machine's condition `number` holds, and else 0
    ASM_KIND_COUNT,
} AsmKind;

// clang-format off
#define ASM_OPERAND_FLAGS(X)                                                              \
    X(READ, "read") X(WRITTEN, "written")                                                 \
    X(EARLY, "early")         /* it is written before all inputs have been read */        \
    X(OR_MEMORY, "or_memory") /* memory will do, if registers run out */                  \
    X(FLOAT, "float")         /* for the suffix of a mnemonic */

#define ASM_FLAGS(X)                                                                      \
    X(VOLATILE, "volatile")             /* else it is a pure function of its operands */  \
    X(CLOBBERS_MEMORY, "clobbers_memory")                                                 \
    X(VERBATIM, "verbatim")             /* nothing is substituted in its text */          \
    X(REPORTS_WAY, "reports_way")       /* its labels lead back: see below */
// clang-format on

#define AS_ASM_BIT(id, text) ASM_BIT_##id,
#define AS_ASM_FLAG(id, text) ASM_##id = 1 << ASM_BIT_##id,
enum { ASM_OPERAND_FLAGS(AS_ASM_BIT) ASM_OPERAND_FLAG_COUNT };
enum { ASM_FLAGS(AS_ASM_BIT) ASM_FLAG_COUNT };
enum { ASM_OPERAND_FLAGS(AS_ASM_FLAG) ASM_FLAGS(AS_ASM_FLAG) };
#undef AS_ASM_BIT
#undef AS_ASM_FLAG

// One operand's parsed constraint.
typedef struct {
    uint8_t kind, flags, bank;
    uint8_t size;       // in bytes, which chooses the spelling of a register; 0 if no register is so large
    uint32_t registers; // those of the bank that it may be in
    int64_t number;
} AsmRule;

// A graph has no edges out of an `asm`. With ASM_REPORTS_WAY, the text's labels all lead to its end, and there are as
// many as the last operand's `number`. That is an output, unseen by the text: the label that was taken, from 1; or 0.
typedef struct {
    Str text; // operands are known by their numbers; it outlasts the function
    uint32_t clobbers[ASM_BANK_COUNT];
    uint8_t flags, operand_count, label_count;
    uint32_t first_rule, first_label; // in Func.asm_rules and Func.asm_labels
} IrAsm;
