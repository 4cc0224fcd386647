# A script that stands for a library, as libc.so does.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int two(void); int one(void) { return two() - 1; }' | compile one
echo 'int two(void) { return 2; }' | compile two -fPIC
echo 'int spare;' | compile spare -fPIC
echo 'int one(void); int main(void) { show(one()); }' | compile main
mkdir lib
ar rcs lib/one.a one.o
link libtwo.so -shared two.o
link libspare.so -shared spare.o
cat >lib/libboth.so <<'END'
/* A relative name is sought beside the script first. */
OUTPUT_FORMAT(elf64-x86-64)
SEARCH_DIR(".")
GROUP ( -ltwo one.a AS_NEEDED ( libspare.so ) )
END
run main.o -Wl,--no-as-needed -Llib -lboth # expect: 1
needed program # expect: libtwo.so libc.so.6

echo 'INPUT(loop.ld)' >loop.ld
refused "$CC" main.o loop.ld # expect: error: the script 'loop.ld' includes itself, or scripts nest too deeply
echo 'INPUT(absent.o)' >absent.ld
refused "$CC" main.o absent.ld # expect: error: cannot find 'absent.o', which the script 'absent.ld' names
