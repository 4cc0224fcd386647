#include <stdio.h>
int strong = 10;
char table[4];
__attribute__((weak)) int hook(void) {
    return 1;
}
static int optional(void) __attribute__((weakref("absent")));
void overwrite(void);
int main(void) {
    overwrite();
    printf("%d %d %s\n", strong, hook(), optional ? "present" : "absent");
}
