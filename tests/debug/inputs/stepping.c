#include "stepping.h"

#define SWAP(a, b) do { int held = a; \
                        a = b;        \
                        b = held; } while (0)

static void nothing(int x)
{
    if (x)
        return;
    counter++;
}

static int one_line(int x) { return x + 1; }

static int choose(int x)
{
    switch (x) {
    case 0:
        x += 2;
        break;
    case 1:
    case 2:
        return 7;
    default:
        x--;
    }
    return x;
}

int main(void)
{
    int a = 1, b = 2;
    int i;
    for (i = 0; i < 3; i++) {
        if (i == 1)
            continue;
        a += choose(i);
    }
    while (a > 8) {
        a--;
        if (a == 9)
            break;
    }
    do {
        b++;
    } while (b < 4);
    SWAP(a, b);
    if (a > 100)
        b = 0;
    else if (b > 1 && a > 1)
        b = one_line(
            0);
    else
        b = 2;
again:
    nothing(b);
    if (b--)
        goto again;
    a = twice(a);
    b = one_line(a);
#line 500 "generated.y"
    a = b;
    return a - b;
}
