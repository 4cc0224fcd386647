// The value of an assignment is not the object that it came from (C17 6.5.16p3).
#include <stdio.h>

struct Box { int value; } source = {1}, middle, targets[1];
static int disturb(void) { return (source.value = 2) * 0; }

int main(void) {
    targets[disturb()] = middle = source;
    printf("%d\n", targets[0].value == middle.value); // expect: 1
}
