// What needs no option. gcc 12 warns on the same lines.
// run: cc -fsyntax-only
#include <limits.h>
#include <stdlib.h>
#include <string.h>

unsigned char bytes[] = {1, 255, 256, 1, 256, // warning: cannot hold 256 // warning: becomes 0
                         -1};
struct { unsigned three : 3; } bits;
long use(long);

inline int counter(void) {
    static const int step = 1;
    static int count; // warning: 'count' is 'static', but the inline function 'counter' is not
    return count += step;
}

void constants(int x, void *p) {
    char either_sign = 0xff;
    short narrow = 100000;    // warning: 'short' cannot hold 100000, which becomes -31072
    x = 1e10;                 // warning: [-Woverflow]
    bits.three = 8;           // warning: a bit-field of width 3 cannot hold 8
    use(INT_MAX + 1);         // warning: overflows 'int', and gives -2147483648
    use(x << 32);             // warning: shifts by 32, but 'int' has only 32 bits
    use(x >> -1);             // warning: [-Wshift-count-negative]
    use(x % 0);               // warning: division by zero
    use((int)p);              // warning: [-Wpointer-to-int-cast]
    p = (void *)x;            // warning: [-Wint-to-pointer-cast]
    use(sizeof(long) == 4 ? x << 40 : UINT_MAX + 1);
    use((_Bool)p + (long)(void *)1);
}

void calls(void *p) {
    char small[4];
    strcpy(small, "too long"); // warning: [-Wstringop-overflow]
    realloc(p, 1);             // warning: [-Wunused-result]
    use((long)small);
}
