# -r joins objects into one that we, and GNU ld, can link as we would have linked its parts.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    compile one -fcommon -ffunction-sections <<'END'
static int own = 1;
int shared[2];
__thread int per_thread = 3;
__attribute__((weak)) int choice(void) { return 0; }
__attribute__((weak)) int absent(void);
__attribute__((constructor(200))) static void second(void) { printf("second "); }
int from_archive(void), outside(void);
int one(void) { return own + choice() + !absent + from_archive() + outside(); }
END
    compile two -g -fcommon <<'END'
static int own = 10, zeros[99];
int shared[8];
extern __thread int per_thread;
__attribute__((visibility("hidden"))) int choice(void) { return own + zeros[per_thread]; }
__attribute__((constructor(101))) static void first(void) { printf("%s ", "first"); }
END
    echo 'int from_archive(void) { return 100; }' | compile member
    echo 'int unused;' | compile unused
    echo 'int one(void); int outside(void) { return 1000; } int main(void) { show(one()); }' | compile main
    ar rc libparts.a member.o unused.o
    "$LD" -r -o inner.o one.o -L. -lparts
    link joined.o -r inner.o two.o
    nm -S joined.o | grep -E ' (shared|absent|outside|unused)$' | awk '{ print $(NF - 1), $NF }' | xargs
    run_every_kind main.o joined.o -Wl,--gc-sections
    gcc main.o joined.o -o by-gnu && ./by-gnu
}
with_each_compiler body
# expect: w absent U outside C shared
# expect: first second 1112
# expect: first second 1112

# Groups, and unwind tables.
echo 'inline int count() { static int calls; return ++calls; }' >count.h
echo 'void fail() { throw count(); }' >fail.cc
echo 'void fail(); int main() { count(); try { fail(); } catch (int n) { std::cout << n << std::endl; } }' >main.cc
g++ -g -include iostream -include count.h -c fail.cc main.cc
link joined.o -r fail.o main.o
run joined.o -lstdc++ # expect: 2
g++ joined.o -o by-gnu && ./by-gnu # expect: 2

ar rc libparts.a
"$LD" -r -o empty.o libparts.a && nm empty.o 2>/dev/null | wc -l # expect: 0
refused "$LD" -r fail.o fail.o | sed -n 1p # expect: error: multiple definition of 'fail()'
