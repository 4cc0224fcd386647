// Writing to a string literal faults, as it does with gcc.
#include <signal.h>
#include <unistd.h>

static void refused(int number) {
    _exit(number != SIGSEGV || write(1, "read-only\n", 10) != 10); // expect: read-only
}

int main(void) {
    volatile char *volatile text = (char *)"12345";
    signal(SIGSEGV, refused);
    text[0] = 'a';
    return 1;
}
