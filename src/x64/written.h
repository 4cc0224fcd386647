// x64/written.h: an instruction as assembly text states it, and the bytes that GNU as gives it.
//
// Nothing here knows symbols: a value that is not known yet gets a field of full size, for the caller to fill.
#pragma once

#include "base/arena.h"
#include "x64/instructions.h"

typedef uint64_t KindSet;
#define KIND_BIT(kind) ((KindSet)1 << (kind))
#define BRANCH_TARGET_KINDS (KIND_BIT(KIND_REL8) | KIND_BIT(KIND_REL16) | KIND_BIT(KIND_REL32))

typedef struct {
    KindSet kinds;       // all that it can serve as
    int64_t number;      // an immediate or a displacement
    MachineRegister reg; // itself, or the base of its address
    MachineRegister index;
    uint8_t scale_shift;
    uint8_t segment_prefix;
    uint8_t size;                     // in bytes, if Intel's syntax states it
    bool is_symbolic;                 // `number` means nothing
    uint8_t field_offset, field_size; // where x64_encode_written put `number`
} WrittenOperand;

// In the order of their bytes. An instruction has at most one of each.
typedef enum {
    PREFIX_SEGMENT,
    PREFIX_ADDRESS,
    PREFIX_OPERAND,
    PREFIX_REPEAT,
    PREFIX_LOCK,
    PREFIX_REX,
    PREFIX_GROUPS
} PrefixGroup;

typedef enum { ROUNDING_NONE, ROUNDING_NEAREST, ROUNDING_DOWN, ROUNDING_UP, ROUNDING_TO_ZERO, ROUNDING_SAE } Rounding;
typedef enum { WANTS_ANY_ENCODING, WANTS_VEX, WANTS_VEX3, WANTS_EVEX } WantedEncoding;

enum { BROADCAST_TO_FIT = UINT8_MAX };

// What few instructions have: all zero for the rest.
typedef struct {
    uint8_t mask;
    bool zeroing;
    uint8_t broadcast; // how many copies
    uint8_t rounding;
    uint8_t encoding;          // a WantedEncoding
    uint8_t destination_slot;  // SLOT_REG for {load}, and SLOT_RM for {store}
    uint8_t displacement_size; // {disp8} or {disp32}
    bool wants_rex;
} Decorations;

typedef struct {
    const Mnemonic *mnemonic;
    WrittenOperand *operands;
    Decorations decorations;
    uint8_t prefixes[PREFIX_GROUPS];
    uint8_t operand_count;
    uint8_t syntax;
    bool has_rex; // set by x64_encode_written
    const char *problem;
} Written;

// The names are in lower case, and padded with zeros. A mnemonic's seventeenth byte is `last`.
static inline const Mnemonic *x64_find_mnemonic(uint64_t low, uint64_t high, char last) {
    for (uint32_t slot = x64_name_slot(low, high, MNEMONIC_SLOT_BITS);; slot++) {
        unsigned index = x64_mnemonic_slots[slot % COUNT_OF(x64_mnemonic_slots)];
        const Mnemonic *mnemonic = &x64_mnemonics[index];
        uint64_t words[2];
        memcpy(words, mnemonic->name, sizeof words);
        if (!index || LIKELY(words[0] == low && words[1] == high && mnemonic->name[sizeof words] == last))
            return index ? mnemonic : NULL;
    }
}

// Its kind is KIND_NONE if there is none.
static inline MachineRegister x64_find_register(uint64_t name) {
    for (uint32_t slot = x64_name_slot(name, 0, REGISTER_SLOT_BITS);; slot++) {
        const RegisterName *entry = &x64_register_slots[slot % COUNT_OF(x64_register_slots)];
        uint64_t word;
        memcpy(&word, entry, sizeof word);
        if (LIKELY((word & (((uint64_t)1 << 8 * LONGEST_REGISTER_NAME) - 1)) == name) || !word)
            return entry->reg;
    }
}

PrefixGroup x64_prefix_group(uint8_t byte);
uint8_t x64_segment_prefix(MachineRegister segment);
// Its number in DWARF, or -1.
int x64_written_dwarf_register(MachineRegister reg);

// These two set `kinds` from the other fields. The second returns what is wrong with the address, or NULL.
void x64_classify_immediate(WrittenOperand *operand);
const char *x64_classify_memory(WrittenOperand *operand);

// NULL if no form fits.
const InstructionForm *x64_choose_form(const Written *written);
// Why x64_choose_form found none. `operand` gets the index of the one at fault, or -1.
const char *x64_explain_mismatch(Arena *arena, const Written *written, int *operand);

enum { ENCODING_ROOM = 48 };
// Writes at most ENCODING_ROOM bytes, and returns how many count. After it, `problem` is NULL or says what is wrong.
unsigned x64_encode_written(Written *written, const InstructionForm *form, uint8_t *out);

// The fewest and longest instructions that do nothing, each of at most `longest` bytes. Long padding is jumped over.
void x64_fill_with_nops(char *out, uint64_t size, unsigned longest);
enum { LONGEST_NOP = 11 };
