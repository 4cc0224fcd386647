# Objects from gcc -gz are read, and their debugging information comes out whole.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main -g3 -gz=zlib <<'END'
int main(void) { show(1); }
END
readelf --wide --sections main.o | grep -c 'debug_str .* MSC ' # expect: 1
run main.o -Wl,--compress-debug-sections=zlib # expect: 1
addr2line -s -e program "$(nm program | awk '$3 == "main" { print $1 }')" # expect: main.c:3
objcopy --compress-debug-sections=zstd main.o other.o
link program other.o
readelf --debug-dump=info program | grep -c "DW_AT_name.*main.c" # expect: 1
