// opt/induction.h: a loop's counters, how many rounds it runs, and addresses as sums over the counters.
#pragma once

#include "opt/loop.h"

// How an I32 is taken as an I64. As a set, the ways in which a counter does not wrap around.
typedef enum { UNEXTENDED, AS_SIGNED, AS_UNSIGNED } Extension;

// A phi of the header to which each round adds the same.
typedef struct {
    Ref phi, next, start;
    int64_t step;
    Ref stride; // if there is one, it is what `step` counts
    uint8_t type;
    uint8_t fits, next_fits; // Extensions. In the last round, `next` may wrap though `phi` never did
} Counter;

// The loop goes on while the counter, or its next value, meets the condition with a bound that does not change.
typedef struct {
    const Counter *counter;
    Ref compare, bound;
    Condition condition;
    bool is_of_next;
    bool is_guarded; // the start meets the condition too
    bool ends;       // the counter cannot step over the bound
} LoopTest;

enum { MOST_COUNTERS = 16 };

typedef struct {
    const LoopView *view;
    Counter counters[MOST_COUNTERS];
    int count;
    LoopTest test; // at the end of the only latch; it has no counter if there is none
} Induction;

// False if the loop has no counter.
bool induction_find(const LoopView *view, Induction *induction);
// The counter whose `phi` or `next` this is; or NULL.
const Counter *induction_counter(const Induction *induction, Ref ref);

// ---- Trips: how often the header runs, unless another exit is taken first

// Whether the test tells. If it is not sure that it `ends`, the counter has 64 bits, and stepping over the bound would
// take it through all of them. That cannot happen in a loop with no call and no other exit that walks over memory.
bool induction_is_counted(const Induction *induction);
// 0 if it is not known.
uint64_t induction_constant_trips(const Induction *induction);
// An I64, in the preheader.
Ref induction_emit_trips(const Induction *induction);
// What a counter is after that many rounds.
Ref induction_emit_after(const LoopView *view, Ref place, const Counter *counter, Ref rounds);

// ---- Sums. They are of 64 bits, and equal the address wherever the program uses that

typedef struct {
    Ref value;
    Extension extension;
} Factor;

// `scale * first * second`. Only the first may be a counter's phi, and the second may be absent.
typedef struct {
    Factor first, second;
    int64_t scale;
    const Counter *counter;
} Term;

enum { MOST_TERMS = 6 };

// The pointer, if there is one, is the first term.
typedef struct {
    Term terms[MOST_TERMS];
    int count;
    int64_t constant;
} Sum;

// Of a LOAD or a STORE. False if it is no such sum.
bool induction_address(const Induction *induction, const Node *access, Sum *sum);
bool sums_differ_by_constant(const Sum *a, const Sum *b);
// False if it is not a constant.
bool sum_constant_step(const Sum *sum, int64_t *step);
// In the preheader: what it is in the first round, and what each round adds.
Ref sum_emit_start(const LoopView *view, const Sum *sum);
Ref sum_emit_step(const LoopView *view, const Sum *sum);

// ---- Making nodes, folded as far as they can be

Ref emit_binary(const LoopView *view, Ref place, IrOp op, IrType type, Ref a, Ref b);
Ref emit_compare(const LoopView *view, Ref place, Condition condition, IrType type, Ref a, Ref b);
Ref emit_extended(const LoopView *view, Ref place, Ref value, Extension extension);
Ref emit_truncated(const LoopView *view, Ref place, Ref value);
// `pointer + offset`, in the form that tells opt/alias.h which is which.
Ref emit_offset(const LoopView *view, Ref place, Ref pointer, Ref offset);
// A new counter of 64 bits. Its next value is made before `place`.
Counter emit_counter(const LoopView *view, Ref place, Ref start, Ref step);
