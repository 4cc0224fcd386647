// ir/hints.h: what a front end may tell the optimizer about the instruction that it has just appended.
//
// 0 always means that nothing is known, and dropping a hint is always right.
#pragma once

// Of an ADD, SUB, MUL or SHL. It only lets a loop's counter, or an index into memory, be taken not to overflow.
#include "base/core.h"

enum { HINT_NO_SIGNED_WRAP = 1 };

// Of a BRANCH: what its value usually is.
enum { HINT_USUALLY_TRUE = 1, HINT_USUALLY_FALSE = 2 };

// Of a CALL.
enum {
    HINT_NEVER_RETURNS = 1,
    HINT_WRITES_NOTHING = 2, // and it has no other effect, so it may go if its result is unused
    HINT_READS_NOTHING = 4,  // and it writes nothing either
    HINT_COLD = 8,
    HINT_FRESH_RESULT = 16, // what it returns points at nothing that any other pointer does
    HINT_TAIL = 32,         // the optimizer's own: the caller's frame is no longer needed, and its results are returned
    HINT_IS_REPORTED = 64,  // the front end wants to hear of it, if it is left in the end
};

// That of a LOAD or a STORE is an alias class. It has three parts, each of which may be 0 for "any": the kind of
// scalar; which field of a record it is in; and which record that is, where fields of other records count too.
enum { CLASS_KINDS = 1 << 4, CLASS_FIELDS = 1 << 12, CLASS_RECORDS = 1 << 13 };

static inline uint32_t alias_class(uint32_t kind, uint32_t field, uint32_t record) {
    return kind + CLASS_KINDS * (field + CLASS_FIELDS * record);
}

// Two kinds never overlap. Nor do two fields, if both have a kind or they are of one record.
static inline bool classes_may_overlap(uint32_t a, uint32_t b) {
    enum { KIND = CLASS_KINDS - 1, FIELD = CLASS_KINDS * (CLASS_FIELDS - 1), RECORD = ~(KIND | FIELD) };
    bool fields_differ = (a ^ b) & FIELD && a & FIELD && b & FIELD;
    if (a & KIND && b & KIND)
        return !((a ^ b) & KIND) && !fields_differ;
    return !(fields_differ && a & RECORD && !((a ^ b) & RECORD));
}
