// As with gcc, a narrow variable that was never set holds some value of its type, whatever its register held before.
#include <stdio.h>

static int fits(int large) {
    int sum = 0;
    {
        int earlier = large;
        sum += earlier - large;
    }
    {
        unsigned char unset;
        return sum + (unset / large == 0);
    }
}

int main(void) {
    printf("%d\n", fits(100000)); // expect: 1
}
