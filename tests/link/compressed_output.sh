# Debug sections expand to the bytes that a plain link writes, whichever method went in or comes out.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int main(void) {}' | compile main -g
assemble large <<'END'
.section .debug_large
.fill 400000, 7, 0x12345
.quad main
END
objcopy --compress-debug-sections=zstd main.o packed.o
link plain main.o large.o -Wl,--build-id=none
for method in zlib zstd; do
    "$CC" packed.o large.o -Wl,--build-id=none,--compress-debug-sections=$method -o $method
    readelf --section-details $method | grep -A4 debug_large | grep -o 'Z[A-Z]*'
    for section in .debug_info .debug_str .debug_large; do
        readelf --decompress -x $section $method >ours
        readelf -x $section plain | cmp - ours
    done
done
# expect: ZLIB
# expect: ZSTD
