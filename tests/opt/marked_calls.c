// The attributes `error` and `warning`, and operands that must be constants, count only where the code is left.
// run: cc -O2 -c
void too_large(void) __attribute__((error("the size is too large")));
void slow(void) __attribute__((warning("this is slow")));

static inline __attribute__((always_inline, artificial)) void check(int size) {
    if (__builtin_constant_p(size) && size > 8)
        too_large();
    else if (!__builtin_constant_p(size))
        slow();
}

static inline void interrupt(int number) {
    __asm__ volatile("int %0" : : "i"(number)); // error: must be a constant
}

void use(int size) {
    check(4);
    check(size); // warning: this is slow
    interrupt(3);
}

void misuse(void) {
    check(9); // error: the size is too large
}

void vary(int number) {
    interrupt(number);
}
