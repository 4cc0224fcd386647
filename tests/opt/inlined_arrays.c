// An inlined `return` frees its function's variable-length arrays.
// run: cc -O2
#include <stdio.h>

static inline __attribute__((always_inline)) unsigned long address_of_array(int size) {
    char array[size];
    unsigned long address;
    __asm__ volatile("" : "=r"(address) : "0"(array) : "memory");
    return address;
}

int main(int argc, char **argv) {
    (void)argv;
    unsigned long first = 0, last = 0;
    for (int round = 0; round < 100; round++) {
        last = address_of_array(argc * 100);
        first = round ? first : last;
    }
    printf("%lu\n", first - last); // expect: 0
}
