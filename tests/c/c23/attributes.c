// run: cc -std=c23
// run: cc -std=gnu17
int printf(const char *, ...);

struct [[gnu::packed]] Packed { char first; [[maybe_unused]] int second [[deprecated]]; };
struct Loose { char first; int second; } [[gnu::packed]];
_Static_assert(sizeof(struct Loose) == 8, "");
enum [[deprecated("no more")]] Old { VALUE [[maybe_unused]] = 2 };
[[nodiscard("why"), __gnu__::__noinline__]] static int twice([[maybe_unused]] int x, int *[[]] y) [[unsequenced]];
static int twice(int x, int *y) { return 2 * x; }
[[noreturn]] void exit(int);
[[]];
static void say(int *value) { printf("%d\n", *value); }

int main(void) {
    int aligned [[gnu::aligned(64)]] [2];
    printf("%zu %zu\n", sizeof(struct Packed), __alignof__(aligned)); // expect: 5 64
    for ([[gnu::cleanup(say)]] int i = 0; i < 3; i++) [[]] {
        switch (i) {
        case 0: i++; [[fallthrough]];
        [[maybe_unused]] unused:
        default: i = twice(i, 0);
        }
    } // expect: 3
    [[gnu::cleanup(say)]] int last = 9; // expect: 9
}
