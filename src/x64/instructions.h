// x64/instructions.h: every form of every instruction of 64-bit mode, and the names of instructions and registers.
//
// The tables are made at build time by x64/generator. They hold no pointers, so they cost nothing until they are read.
// Operands are always in Intel's order, with the destination first.
#pragma once

#include "base/core.h"

enum { MAX_OPERANDS = 5, LONGEST_MNEMONIC = 17, LONGEST_REGISTER_NAME = 5 };

typedef enum { SYNTAX_ATT, SYNTAX_INTEL, SYNTAX_COUNT } Syntax;

typedef enum {
    KIND_NONE,
    KIND_GPR8,
    KIND_GPR16,
    KIND_GPR32,
    KIND_GPR64,
    KIND_SEGMENT,
    KIND_CONTROL,
    KIND_DEBUG,
    KIND_X87,
    KIND_MMX,
    KIND_XMM,
    KIND_YMM,
    KIND_ZMM,
    KIND_MASK,
    KIND_BOUND,
    KIND_TILE,
    KIND_RIP, // this and the next three are only parts of addresses
    KIND_EIP,
    KIND_RIZ, // an index that is always zero
    KIND_EIZ,
    KIND_PORT, // (%dx)

    KIND_MEMORY,
    KIND_XMM_INDEXED, // memory whose index is a vector
    KIND_YMM_INDEXED,
    KIND_ZMM_INDEXED,
    KIND_WRAPPING,      // memory whose displacement is right only in the low 32 bits of the address
    KIND_ABSOLUTE,      // a whole address, with no ModRM byte
    KIND_STRING_SOURCE, // memory that the instruction finds by itself; only its segment and address size count
    KIND_STRING_TARGET, // likewise, but always in %es

    KIND_ONE,   // the immediate 1, which takes no bytes
    KIND_THREE, // likewise
    KIND_NIBBLE,
    KIND_BYTE,        // a count or a selector, from -128 to 255
    KIND_BYTE_FOR_16, // signed, and extended to an operand of so many bits
    KIND_BYTE_FOR_32,
    KIND_BYTE_FOR_64,
    KIND_IMM8, // as wide as the operand
    KIND_IMM16,
    KIND_IMM32,
    KIND_IMM32_FOR_64,
    KIND_IMM64,

    KIND_REL8,
    KIND_REL16,
    KIND_REL32,
} WrittenKind;

static inline bool kind_is_register(unsigned kind) {
    return kind >= KIND_GPR8 && kind <= KIND_TILE;
}

static inline bool kind_is_memory(unsigned kind) {
    return kind >= KIND_MEMORY && kind <= KIND_STRING_TARGET;
}

// How many bytes follow the opcode and the address for an operand of this kind.
static inline unsigned kind_immediate_size(unsigned kind) {
    if (kind < KIND_BYTE)
        return 0;
    if (kind <= KIND_IMM8 || kind == KIND_REL8)
        return 1;
    return kind == KIND_IMM16 || kind == KIND_REL16 ? 2 : kind == KIND_IMM64 ? 8 : 4;
}

// Of the condition in the low four bits of an opcode, as gcc and objdump write it.
static inline const char *x64_condition_name(unsigned condition) {
    static const char names[][3] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                    "s", "ns", "p", "np", "l", "ge", "le", "g"};
    return names[condition];
}

// Where an operand goes in the instruction's bytes.
typedef enum {
    SLOT_NOWHERE,
    SLOT_REG,        // ModRM.reg
    SLOT_RM,         // ModRM.rm, with an address if it is memory
    SLOT_REG_AND_RM, // one register that is written once for both
    SLOT_OPCODE,     // its low three bits
    SLOT_VVVV,
    SLOT_HIGH_NIBBLE, // of a last byte
    SLOT_LOW_NIBBLE,
    SLOT_IMMEDIATE,
    SLOT_FIXED, // plus the number of the only register that will do
} OperandSlot;

typedef enum { ENCODING_LEGACY, ENCODING_3DNOW, ENCODING_XOP, ENCODING_VEX, ENCODING_EVEX } Encoding;
// Numbered as in a VEX prefix.
typedef enum { MANDATORY_NONE, MANDATORY_66, MANDATORY_F3, MANDATORY_F2 } MandatoryPrefix;

enum {
    TRAIT_W = 1 << 0,
    TRAIT_OPERAND_16 = 1 << 1, // has the operand-size prefix
    TRAIT_ADDRESS_32 = 1 << 2, // has the address-size prefix
    TRAIT_MODRM = 1 << 3,
    TRAIT_NEEDS_SIB = 1 << 4,
    TRAIT_MASKS = 1 << 5,
    TRAIT_ZEROES = 1 << 6,
    TRAIT_NEEDS_MASK = 1 << 7,
    TRAIT_ROUNDS = 1 << 8,
    TRAIT_SUPPRESSES = 1 << 9, // takes {sae}
    TRAIT_LOCKS = 1 << 10,
    TRAIT_WAITS = 1 << 11,     // comes after an fwait
    TRAIT_BRANCHES = 1 << 12,  // a jump or a call
    TRAIT_AMBIGUOUS = 1 << 13, // another form differs only in the size of its memory
    TRAIT_IMPLIED = 1 << 14,   // ends in the immediate that its mnemonic implies
    TRAIT_VARIANT = 1 << 15,   // another way to write some other form: not for a disassembler
};

typedef struct {
    uint8_t kinds[MAX_OPERANDS]; // KIND_NONE after the last
    uint8_t slots[MAX_OPERANDS];
    uint8_t operand_count;
    uint8_t encoding, map, mandatory_prefix, opcode;
    uint8_t modrm; // the bits that no operand gives
    uint8_t vector_length;
    uint8_t memory_size;        // in bytes; 0: any will do
    uint8_t displacement_scale; // of an 8-bit one, without broadcast
    uint8_t broadcast_count, broadcast_size;
    uint8_t operand_size; // in bytes
    uint16_t traits;
} InstructionForm;

// The forms of a mnemonic in one syntax, best first: `count` indices into x64_forms, from `first` in x64_choices.
typedef struct {
    uint16_t first;
    uint8_t count;
    bool states_size; // by a suffix
} FormChoices;

typedef enum { MNEMONIC_PLAIN, MNEMONIC_PREFIX, MNEMONIC_IN_INTEL_ORDER } MnemonicKind;

typedef struct {
    char name[LONGEST_MNEMONIC + 1]; // padded with zeros
    uint8_t kind;
    uint8_t byte; // of a prefix, or the immediate of TRAIT_IMPLIED
    FormChoices choices[SYNTAX_COUNT];
} Mnemonic;

enum { REGISTER_NEEDS_REX = 1, REGISTER_FORBIDS_REX = 2 };

typedef struct {
    uint8_t kind, number, rex;
} MachineRegister;

typedef struct {
    char name[LONGEST_REGISTER_NAME];
    MachineRegister reg;
} RegisterName;

typedef struct {
    char name[7];
    uint8_t length; // 0: there is no such register
} RegisterText;

enum { REGISTER_NUMBERS = 32, HIGH_BYTES = 16 }; // %ah to %bh are at their numbers plus HIGH_BYTES

// By kind and number.
extern const RegisterText x64_register_texts[KIND_PORT][REGISTER_NUMBERS];

enum { MNEMONIC_SLOT_BITS = 13, REGISTER_SLOT_BITS = 10 };

extern const InstructionForm x64_forms[];
extern const uint16_t x64_choices[];
extern const Mnemonic x64_mnemonics[];
// Hash tables with linear probing. An index of 0, or an empty name, ends the search.
extern const uint16_t x64_mnemonic_slots[1 << MNEMONIC_SLOT_BITS];
extern const RegisterName x64_register_slots[1 << REGISTER_SLOT_BITS];

// `low` and `high` are the first sixteen bytes of a name, padded with zeros.
static inline uint32_t x64_name_slot(uint64_t low, uint64_t high, unsigned bits) {
    return (uint32_t)((low + high * 0x2545f491) * 0x9e3779b97f4a7c15 >> (64 - bits));
}
