# Objects that stand for an archive, archives with no index, members by pattern, and raw data.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int second(void) { return 2; }' | compile second
echo 'int second(void); int first(void) { return second(); }' | compile first
echo 'int spare;' | compile spare
echo 'int first(void); int main(void) { show(first()); }' | compile main
spares() {
    nm program | grep -c ' spare$' || true
}
run main.o -Wl,--start-lib second.o spare.o first.o -Wl,--end-lib # expect: 2
spares # expect: 0
ar rcS plain.a second.o main.c spare.o first.o
run main.o plain.a # expect: 2
spares # expect: 0
link program main.o plain.a '-Wl,--undefined-glob=sp*,--gc-sections'
spares # expect: 1

printf 'some text' >my-data.txt
compile reader <<'END'
extern char _binary_my_data_txt_start[], _binary_my_data_txt_end[];
int main(void) { printf("%.*s\n", (int)(_binary_my_data_txt_end - _binary_my_data_txt_start), _binary_my_data_txt_start); }
END
run reader.o -Wl,-b,binary,my-data.txt,-b,default # expect: some text
nm program | grep _size # expect: 0000000000000009 A _binary_my_data_txt_size
