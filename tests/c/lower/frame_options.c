// Locals start as zero, and a function may be entered with the stack out of line.
// run: cc -ftrivial-auto-var-init=zero
#include <stdio.h>

static long leftovers(int n) {
    long scalar, fixed[40], variable[n], sum = scalar + fixed[n] + variable[n - 1];
    scalar = fixed[n] = variable[n - 1] = 7;
    return sum;
}

static long frame_offset(void) { return (long)__builtin_frame_address(0) % 16; }

__attribute__((force_align_arg_pointer, used)) static void entered(void) {
    _Alignas(16) char local[16];
    char *volatile address = local;
    printf("%ld %ld\n", (long)address % 16, frame_offset());
}
void misaligned(void);
__asm__(".pushsection .text.misaligned, \"ax\"\nmisaligned: call entered\nret\n.popsection");

int main(void) {
    printf("%ld\n", leftovers(5) + leftovers(5)); // expect: 0
    misaligned(); // expect: 0 0
}
