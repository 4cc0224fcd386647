# Each kind of output, with its start files and libraries.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

describe() {
    "$CC" hello.c "$@"
    echo "$(./a.out)" "$(readelf -h a.out | awk '/Type:/ {print $2}')" "$(readelf -l a.out | grep -c INTERP)"
}
describe # expect: hello DYN 1
describe -no-pie # expect: hello EXEC 1
describe -static # expect: hello EXEC 0
describe -static-pie # expect: hello DYN 0
describe -pthread -static-libgcc # expect: hello DYN 1
describe -nodefaultlibs -lc # expect: hello DYN 1
refused "$CC" hello.c -nolibc >/dev/null && grep -q puts said

"$CC" hello.c -rdynamic && nm -D a.out | grep -c ' main$' # expect: 1
"$CC" -shared -fPIC hello.c -Wl,-soname -Xlinker libx.so.1 -o libx.so
readelf -d libx.so | grep -o 'libx.so.1' # expect: libx.so.1
echo 'void _exit(int); void begin(void) { _exit(7); }' >bare.c
"$CC" -nostartfiles -e begin bare.c
./a.out || echo $? # expect: 7
"$CC" -nostdlib -e begin bare.c -lc
./a.out || echo $? # expect: 7
refused "$CC" hello.c -Wl,--frobnicate | grep -c frobnicate # expect: 1

# Only -fuse-ld starts another program, and the objects that it needs leave no trace.
mkdir temporary
export TMPDIR=temporary
describe -fuse-ld=bfd # expect: hello DYN 1
refused "$CC" hello.c --ld-path=./absent # expect: error: cannot run the linker './absent': No such file or directory
rmdir temporary
env PATH=/nowhere "$CC" hello.c && ./a.out # expect: hello
