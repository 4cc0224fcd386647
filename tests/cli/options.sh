# Configure scripts learn what we support by what we refuse.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

check() {
    "$CC" -fsyntax-only hello.c "$@"
}
check -O3 -Os -g -ggdb3 -pipe -m64 -march=native -flto=auto -fno-tree-vrp -fwrapv -fno-strict-aliasing \
    --param max-inline-insns-single=9 -fno-stack-protector -fno-builtin-memcpy -mno-avx -fcf-protection=none \
    -Wall -W -Wformat=2 -Wshadow -Werror=vla -Wno-error=unused -Werror -Wno-such-warning 2>&1
refused check -Wfoo # expect: error: unrecognized command-line option '-Wfoo'
refused check -Werror=foo # expect: error: unrecognized command-line option '-Werror=foo'
refused check -ffoo # expect: error: unrecognized command-line option '-ffoo'
refused check -fno-foo # expect: error: unrecognized command-line option '-fno-foo'
refused check -mfoo # expect: error: unrecognized command-line option '-mfoo'
refused check -std=c42 # expect: error: unrecognized command-line option '-std=c42'
refused check -fvisibility=shy # expect: error: unrecognized argument in option '-fvisibility=shy'
refused check -I # expect: error: missing argument to '-I'
refused check -x cobol # expect: error: language 'cobol' not recognized
check -fno-rtti 2>&1 | grep -c 'warning: .* is valid for C++/ObjC++ but not for C' # expect: 1

# What would change the program's meaning is never dropped in silence.
refused check -m32 # expect: error: Lathe does not support '-m32' yet
refused check -fpack-struct # expect: error: Lathe does not support '-fpack-struct' yet
refused check -mno-sse # expect: error: Lathe does not support '-mno-sse' yet: its code needs the SSE2 and x87 registers
refused check -fsanitize=address # expect: error: Lathe does not support '-fsanitize=address' yet
refused check main.cpp # expect: error: 'main.cpp' is C++, and Lathe compiles only C
