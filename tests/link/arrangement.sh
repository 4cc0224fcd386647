# Sections are sorted, and set apart from their usual outputs, as the options ask.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main -O2 -fno-toplevel-reorder -ffunction-sections -fdata-sections <<'END'
void fn_c(void) {}
__attribute__((used, aligned(64))) static void fn_a(void) {}
__attribute__((aligned(32))) void fn_b(void) {}
__attribute__((cold)) void rare(void) {}
int apart = 7;
int main(void) { show(apart); }
END
order_with() {
    link program main.o "-Wl,$1"
    nm -n program | grep -o 'fn_.' | xargs
}
order_with --sort-section=name # expect: fn_a fn_b fn_c
order_with --sort-section=alignment # expect: fn_a fn_b fn_c
printf 'fn_b\r\nabsent\r\nfn_a' >order
order_with --symbol-ordering-file=order # expect: fn_b fn_a fn_c

run main.o '-Wl,-z,keep-text-section-prefix,-unique=*.apart' # expect: 7
objdump -t program | awk '/ (rare|apart|fn_b)$/ { print $4 }' | sort | xargs # expect: .data.apart .text .text.unlikely

"$CC" main.o -Wl,-z,nosectionheader
./a.out # expect: 7
readelf --sections a.out | xargs # expect: There are no sections in this file.
