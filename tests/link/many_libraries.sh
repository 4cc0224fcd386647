# With many libraries a name is found through an index, which must choose as asking each in turn would.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

# define NAME VALUE
define() {
    echo ".globl $1; .type $1, @function; $1: mov \$$2, %eax; ret"
}

echo 'V1 { global: *; };' >versions
set --
for number in $(seq 50); do
    {
        define "own$number" "$number"
        [ "$number" -lt 35 ] || define common "$number"
    } | assemble part
    style=gnu
    [ $((number % 4)) != 0 ] || style=sysv
    "$LD" -shared part.o --hash-style=$style --version-script versions -o "lib$number.so"
    set -- "$@" "-l$number"
done
compile main <<'END'
int own3(void), own40(void), own49(void), versioned(void), common(void);
__asm__(".symver versioned, own45@V1");
int own50(void) { return 0; }
int main(void) { printf("%d %d %d %d %d\n", own3(), own40(), own49(), versioned(), common()); }
END
run main.o -L. -Wl,--as-needed "$@" # expect: 3 40 49 45 35
needed program # expect: lib3.so lib35.so lib40.so lib45.so lib49.so libc.so.6
run main.o -L. -Wl,--no-as-needed "$@" # expect: 3 40 49 45 35
exported program # expect: own50
