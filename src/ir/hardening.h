// ir/hardening.h: the defences that a function's code can have.
#pragma once

#include "base/core.h"

// Which frames get a canary.
typedef enum { PROTECT_NONE, PROTECT_BUFFERS, PROTECT_ADDRESSED, PROTECT_ALL } StackProtection;

typedef struct {
    uint8_t stack_protection; // a StackProtection
    bool probes_stack;        // it touches each page that the stack grows by, so it cannot step over the guard page
    bool marks_targets;       // of indirect calls and jumps, for the processor to check
    bool realigns_stack;      // its caller may have left the stack less aligned than the convention says
} Hardening;
