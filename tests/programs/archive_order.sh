# Of two archives that define a name, the one after the reference wins, as with GNU ld.
set -e
for place in before after; do
    echo "const char *origin(void) { return \"$place\"; }" >$place.c
    "$CC" -c $place.c
    ar rcs lib$place.a $place.o
done
echo 'int puts(const char *); const char *origin(void); int main(void) { puts(origin()); }' >main.c
"$CC" libbefore.a main.c libafter.a
./a.out # expect: after
