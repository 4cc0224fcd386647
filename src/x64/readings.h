// x64/readings.h: the way back from an instruction's bytes to its form, and to the name that a disassembler shows.
//
// x64/generator makes these tables too. An opcode leads to a run of readings, and the first that matches the
// instruction's key is the right one. The last of a run matches anything, and is mostly `(bad)`.
#pragma once

#include "x64/instructions.h"

// What tells the readings of one opcode apart.
enum {
    KEY_RM = 7, // these two are as in the ModRM byte
    KEY_REG = 070,
    KEY_REX_B = 1 << 6,
    KEY_NO_MEMORY = 1 << 7,
    KEY_W = 1 << 8,
    KEY_66 = 1 << 9,
    KEY_F3 = 1 << 10, // only the later of these two
    KEY_F2 = 1 << 11,
    KEY_67 = 1 << 12,
    KEY_LENGTH_SHIFT = 13,
    KEY_LENGTH = 3 << KEY_LENGTH_SHIFT,
    KEY_RELATIVE = 1 << 15, // to %rip
};

enum {
    HABIT_BAD = 1 << 0,           // no instruction: it ends with its opcode
    HABIT_BARE = 1 << 1,          // likewise, and its prefixes are not shown
    HABIT_REPEATS = 1 << 2,       // f3 is `rep`
    HABIT_BOUNDS = 1 << 3,        // f2 is `bnd`
    HABIT_HINTED = 1 << 4,        // 2e and 3e say whether it is taken
    HABIT_INDIRECT = 1 << 5,      // its operand has a star
    HABIT_TRACKED = 1 << 6,       // 3e is `notrack`
    HABIT_EXCHANGES = 1 << 7,     // locks without being told to
    HABIT_STORES = 1 << 8,        // f3 is `xrelease`
    HABIT_UNWAITING = 1 << 9,     // loses the `n` of its name after an fwait
    HABIT_LENGTH_NAMED = 1 << 10, // ends in x, y or z, unless it broadcasts
    HABIT_HAS_VEX_TWIN = 1 << 11, // is marked {evex} unless its operands show that
    HABIT_IN_INTEL_ORDER = 1 << 12,
    HABIT_OWORD = 1 << 13, // its 16 bytes are no vector
    HABIT_HAS_VVVV = 1 << 14,
    HABIT_IGNORES_MOD = 1 << 15, // its rm field is always a register
};

// A register where memory must be, or the reverse. The instruction then ends after the first byte of its opcode.
enum { KIND_MISFIT = KIND_WRAPPING };

enum { IMPLIED_VALUES = 32, NAME_ROOM = 24 };

typedef struct {
    uint16_t mask, value;         // of the key
    uint16_t form;                // in x64_forms, of which only the operands, sizes and traits count
    uint16_t names[SYNTAX_COUNT]; // in x64_shown_names
    uint16_t habits;
    uint16_t taken;   // the bits of the key whose prefixes it gives a meaning to
    uint8_t rex_used; // and the bits of a REX prefix
    uint8_t implied;  // its row of x64_implied_names
} Reading;

// Each map of each encoding has 256 opcodes. XOP's are numbered from 8, and 3DNow! is legacy map 4.
enum { SPACE_LEGACY, SPACE_3DNOW = 4, SPACE_VEX = SPACE_3DNOW, SPACE_XOP = 0, SPACE_EVEX = 10, SPACE_COUNT = 17 };
enum { RUNS_BY_REG = 1 << 15 };

// Where each opcode's run starts. With RUNS_BY_REG, where in this same table the starts of its eight runs are.
extern const uint16_t x64_runs[];
extern const Reading x64_readings[];
// Each name follows its length, and NAME_ROOM bytes can be read from its start.
extern const char x64_shown_names[];
// For each value of a last immediate, the name that stands for it, or 0.
extern const uint16_t x64_implied_names[][IMPLIED_VALUES];
