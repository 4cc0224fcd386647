#include <stdio.h>
#if 1
int pair[2];
#else
int pair[2] = {10, 20};
#endif
#define FIRST pair[0]
void swap(void);
int main(void) {
    if (scanf("%d, %d", pair, pair + 1) != 2)
        return 1;
    swap();
    printf("%d, %d\n", FIRST, pair[1]);
    return 0;
}
