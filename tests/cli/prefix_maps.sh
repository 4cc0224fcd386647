# The place of a build need not show in what it makes. The expected paths are gcc's.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

mkdir -p top/src
echo 'int puts(const char *); int main(void) { puts(__FILE__ " " __BASE_FILE__), puts(__builtin_FILE()); }' >top/src/a.c
paths() {
    "$CC" "$@" top/src/a.c && ./a.out | xargs
}
paths -fmacro-prefix-map=top=. # expect: ./src/a.c ./src/a.c ./src/a.c
paths -ffile-prefix-map=top/= # expect: src/a.c src/a.c src/a.c
paths -fdebug-prefix-map=top=. # expect: top/src/a.c top/src/a.c top/src/a.c
paths -ffile-prefix-map=top/src=first -ffile-prefix-map=to=last # expect: lastp/src/a.c lastp/src/a.c lastp/src/a.c
refused paths -ffile-prefix-map=top # expect: error: '-ffile-prefix-map=top' needs the form OLD=NEW

"$CC" -g -ffile-prefix-map="$PWD"=. -c "$PWD/top/src/a.c"
grep -c "$PWD" a.o || true # expect: 0
