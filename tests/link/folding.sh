# --icf keeps one copy of equal functions, also when they call each other, and of no others.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

cat >main.cc <<'END'
#include <cstdio>
#define PAIR(n, step)                                            \
    int odd##n(int);                                             \
    int even##n(int x) { return x ? odd##n(x - 1) : 1; }         \
    int odd##n(int x) { return x ? even##n(x - step) : 0; }      \
    void say##n() { std::puts(step == 1 ? "one" : "three"); }
PAIR(1, 1) PAIR(2, 1) PAIR(3, 3)
template <class T, int> int catches(void (*action)()) { try { action(); } catch (T) { return 1; } return 0; }
int taken1() { return 77; }
int taken2() { return 77; }
int (*volatile pointers[])() = {taken1, taken2};
int main() {
    say1(), say2(), say3();
    auto action = [] { throw 5; };
    int caught = catches<int, 1>(action) + catches<int, 2>(action);
    try { catches<long, 1>(action); } catch (int) { caught += 10; }
    std::printf("%d %d %d %d %d\n", even1(4), even2(5), even3(4), caught, pointers[0] == pointers[1]);
}
END
g++ -g -ffunction-sections -c main.cc
copies() { nm -C program | grep -E " $1" | cut -d' ' -f1 | sort -u | wc -l; }
for level in none safe all; do
    run main.o -lstdc++ -Wl,--icf=$level | xargs
    echo "$(copies even) $(copies odd) $(copies taken)"
done
# expect: one one three 1 0 1 12 0
# expect: 3 3 2
# expect: one one three 1 0 1 12 0
# expect: 2 2 2
# expect: one one three 1 0 1 12 1
# expect: 2 2 1
"$CC" main.o -lstdc++ -Wl,--icf=all,--print-icf-sections | grep taken
# expect: folding section '.text._Z6taken2v' in file 'main.o' into '.text._Z6taken1v' in file 'main.o'
