# An archive gives up whole members, and only those that are needed.
set -e
echo 'int used(void) { return 7; } int neighbour(void) { return 8; }' >used.c
echo 'int unused(void) { return 9; }' >unused.c
printf '%s\n' 'int printf(const char *, ...), used(void); int main(void) { printf("%d\n", used()); }' >main.c
"$CC" -c used.c unused.c
ar rcs libparts.a used.o unused.o
"$CC" main.c -L. -lparts
./a.out # expect: 7
nm a.out | awk '$NF ~ /^(used|neighbour|unused)$/ {print $NF}' | xargs # expect: neighbour used
