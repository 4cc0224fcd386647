// Constant overflows, in code that can run. gcc 12 gives most of these only when it optimizes.
// run: cc -fsyntax-only -Wall
#include <stdio.h>
#include <string.h>

struct packet {
    char tag[4];
    char tail[1];
};
extern char linker_mark[1];
void use(const void *);

void overflow(char *source, struct packet *packet, int n) {
    char small[4]; // note: 'small' is declared here
    int table[2][3], word;
    small[4] = 0;                 // warning: the index 4 is outside of this array of 4
    table[2][0] = 0;              // warning: [-Warray-bounds]
    packet->tag[-1] = 0;          // warning: the index -1
    strcpy(small, "four");        // warning: 'strcpy' writes 5 bytes, but there are only 4
    memset(small + 1, 0, 4);      // warning: writes 4 bytes, but there are only 3
    strncpy(small, source, 5);    // warning: [-Wstringop-overflow]
    memcpy(source, &word, 8);     // warning: 'memcpy' reads 8 bytes
    sprintf(small, "%d%s", n, "abc"); // warning: writes at least 5 bytes
    memset(packet, 0, sizeof packet); // warning: [-Wsizeof-pointer-memaccess]

    strcpy(small, "one");
    use(&small[4] + sizeof small[9]);
    packet->tail[9] = linker_mark[9];
    memset(packet, 0, sizeof *packet);
    if (sizeof word == 8)
        memcpy(&word, source, 8);
    switch (sizeof word) {
    case 8: memcpy(&word, source, 8); break;
    }
    use(table);
}

int *dangle(int n, int *outside) {
    static int kept;
    int local[2];
    if (n == 1)
        return &local[1]; // warning: returns the address of 'local'
    return n ? &kept : &outside[1];
}

int later();
int factorial(n) int n; { return n ? n * factorial(n - 1) : 1; }
int calls(void) {
    factorial('a');
    factorial(5, 10); // warning: too many arguments: 'factorial' takes 1, but gets 2
    factorial(5.0);   // warning: argument 1 of 'factorial' is 'double'
    later(1.0f);
    return later(1);  // warning: it is not converted to 'double'
}
int later(x) float x; { return x > 0; }

int guarded(void) {
    int items[4] = {0}, count = 4;
    return count > 4 ? items[4] : items[0];
}
