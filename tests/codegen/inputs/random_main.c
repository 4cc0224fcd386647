#include <stdio.h>

extern void (*const entries[])(void);
extern unsigned char global[];
extern const unsigned long global_size;

int main(void) {
    for (int i = 0; entries[i]; i++) {
        entries[i]();
        fwrite(global, 1, global_size, stdout);
    }
}
