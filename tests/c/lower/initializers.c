// Designators, elided braces and overrides (C17 6.7.9) give the same bytes in static and automatic objects.
#include <stdio.h>
#include <string.h>

struct Inner { int x[2]; union { char text[4]; int word; }; };
struct Outer { char tag; struct Inner inner[2]; const char *name; };
#define VALUE {1, 2, 3, "abc", .inner[1].x = {[1] = 9}, .inner[1].word = 7, .name = &"hello"[1], .inner[0].x[0] = 4}

static struct Outer lasting = VALUE;
static struct { int count; short items[]; } flexible = {3, {10, 20, 30}};
static int ranges[] = {[2 ... 4] = 5, 6, [3] = 1};
static int *literal = (int[]){7, 8, 9} + 1;

static void show(const struct Outer *o) {
    printf("%d %d %d %s %d %d %d %s\n", o->tag, o->inner[0].x[0], o->inner[0].x[1], o->inner[0].text, o->inner[1].x[0],
           o->inner[1].x[1], o->inner[1].word, o->name);
}

int main(int count, char **words) {
    struct Outer passing = VALUE;
    show(&lasting); // expect: 1 4 3 abc 0 9 7 ello
    show(&passing); // expect: 1 4 3 abc 0 9 7 ello
    printf("%d %d\n", flexible.items[2], *literal); // expect: 30 8
    printf("%zu %d %d %d %d\n", sizeof ranges / sizeof *ranges, ranges[1], ranges[3], ranges[4], ranges[5]); // expect: 6 0 1 5 6
    struct Outer mixed = {.inner = {lasting.inner[0], {{count}}}, .name = "n"};
    show(&mixed); // expect: 0 4 3 abc 1 0 0 n
    char exact[3] = "abc", padded[8] = "ab";
    printf("%.3s %d\n", exact, memcmp(padded, "ab\0\0\0\0\0", 8)); // expect: abc 0
    int calls = 0, once[3] = {[0 ... 2] = ++calls};
    printf("%d %d\n", calls, once[2]); // expect: 1 1
}
