// x64/decode.h: the bytes of one instruction of 64-bit mode, taken apart and put into words as by GNU objdump.
//
// Any bytes decode, to at least one byte: what is no instruction is `(bad)`, or the names of its prefixes.
#pragma once

#include "x64/readings.h"

// Prefixes that an instruction gives a name of its own. No true prefix has these values.
enum { SHOWN_REP = 1, SHOWN_BND, SHOWN_NOTRACK, SHOWN_XACQUIRE, SHOWN_XRELEASE, SHOWN_FWAIT };

typedef struct {
    int64_t displacement;
    uint8_t base, index, scale_shift;
    uint8_t segment; // its prefix, or 0
    bool has_base, has_sib, has_displacement, is_relative;
    bool is_narrow; // of 32 bits
} DecodedAddress;

typedef struct {
    const Reading *reading; // NULL if there are only prefixes, or a stray byte
    const InstructionForm *form;
    uint64_t immediates[2];
    uint64_t target; // of a branch, or of an address relative to %rip
    DecodedAddress address;
    uint16_t implied_name; // stands for the last operand, if not 0
    uint8_t length;
    uint8_t first_byte;
    uint8_t numbers[SLOT_LOW_NIBBLE + 1]; // of the registers, by slot
    uint8_t prefix_count, prefixes[14];   // those to show by name, among zeros
    uint8_t hint;                         // CS_PREFIX or DS_PREFIX
    uint8_t mask, vector_length;          // from an EVEX prefix, like the next three
    bool zeroes, broadcasts, rounds;
    uint8_t broadcast_size; // of an element; 0 if it cannot broadcast
    bool is_bad_evex;       // shown with its mask and rounding all the same
    bool has_rex, has_target, waits, is_marked_evex;
} Decoded;

// `code` is not empty, and lies at `address`.
void x64_decode(Decoded *decoded, Str code, uint64_t address, Syntax syntax);

enum { DECODED_TEXT_ROOM = 320 };
// Writes at most DECODED_TEXT_ROOM bytes, and gives their end. The caller goes on with the target, if there is one.
char *x64_print_decoded(char *at, const Decoded *decoded, Syntax syntax);
