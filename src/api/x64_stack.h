// api/x64_stack.h: a call on another stack. swapcontext would add system calls, and end a debugger's backtrace.
#pragma once

// `top` is aligned to 16 bytes.
void x64_call_on_stack(void *context, void (*work)(void *context), void *top);
