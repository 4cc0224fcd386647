# Behind g++ and clang++: exceptions, threads and thread-local objects across two shared libraries.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

cat >shared.h <<'END'
#include <cstdio>
#include <exception>
#include <thread>
struct Failure { int code; virtual ~Failure() {} };
struct Counter { int calls = 0; ~Counter() { std::printf("ended at %d, ", calls); } };
inline Counter &counter() { static thread_local Counter one; return one; }
void thrower(int code);
void in_thread(void (*work)());
END
echo 'void thrower(int code) { Failure failure; failure.code = code + counter().calls++; throw failure; }' >thrower.cc
cat >runner.cc <<'END'
void in_thread(void (*work)()) {
    std::exception_ptr caught;
    std::thread([&] { try { counter().calls++; work(); } catch (...) { caught = std::current_exception(); } }).join();
    std::rethrow_exception(caught);
}
END
cat >main.cc <<'END'
int main() {
    try { in_thread([] { counter().calls++; thrower(40); }); } catch (Failure &failure) { std::printf("%d\n", failure.code); }
}
END
behind() {
    "$@" -Wl,--version 2>&1 | grep -c 'compatible; Lathe'
    set -- "$@" -g -pthread -include shared.h
    "$@" -fPIC -shared thrower.cc -o libthrower.so
    "$@" -fPIC -shared runner.cc -o librunner.so -Wl,-z,now,--gc-sections
    "$@" main.cc -L. -lthrower -lrunner -o program
    for file in program libthrower.so librunner.so; do check_elf $file; done
    ./program
    backtrace program thrower.cc:1 '(thrower|main|runner)\.cc:[0-9]+' | cut -d' ' -f1,2
    rewrite_and_run program libthrower.so librunner.so
}
agree behind "g++ -B ${LATHE%/*/*}/lib/lathe/bin" "clang++ --ld-path=$LD"
# expect: 1
# expect: ended at 3, 42
# expect: thrower.cc:1 main.cc:2
# expect: ended at 3, 42
