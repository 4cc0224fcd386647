// Checks the data that object_test.c defines.
#include <assert.h>
#include <stdint.h>
#include <string.h>

extern const int first, last, last_alias;
extern const char *text_pointer;
extern int distance;
extern void *missing_pointer;
extern char common[64], zeros[1 << 20];

int main(void) {
    assert(first == 0 && last == 69999 && last_alias == last);
    assert(strcmp(text_pointer, "lent") == 0);
    assert(distance == sizeof text_pointer + 1);
    assert(!missing_pointer);
    assert((uintptr_t)common % 64 == 0 && !common[63]);
    assert((uintptr_t)zeros % 256 == 0 && !zeros[sizeof zeros - 1]);
}
