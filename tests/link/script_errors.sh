# What is wrong with a linker script is named with its line.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

printf '.globl _start\n_start: .skip 32\n.data\n.skip 40\n' | assemble start
wrong() {
    printf '%s\n' "$@" >s.ld
    refused "$LD" -T s.ld start.o
}

wrong 'SECTIONS {' '.text : { *(.text) . = 8; } }'
# expect: error: s.ld:2: this moves '.' backwards in section '.text', from 0x20 to 0x8
wrong 'SECTIONS { .text 0x1000 : { *(.text) }' '.data 0x1010 : { *(.data) } }'
# expect: error: s.ld:2: section '.data' loaded at [0x1010, 0x1037] overlaps section '.text' at [0x1000, 0x101f]
wrong 'MEMORY { M (rwx) : o = 0, l = 48 }' 'SECTIONS { .text : { *(.text) } >M' '.data : { *(.data) } >M }'
# expect: error: s.ld:3: section '.data' will not fit in region 'M', which overflowed by 24 bytes
wrong 'SECTIONS { .text : { *(.text) } >M }' # expect: error: s.ld:1: there is no memory region 'M'
wrong 'a = 1;' 'b = a + c;'                  # expect: error: s.ld:2: the expression uses 'c', which is not defined
wrong 'a = b;' 'b = a;'
# expect: error: s.ld:1: 'b' has no value, since its definition depends on itself or on what is undefined
wrong 'SECTIONS { .text : { *(.text) . += SIZEOF(.text); } }'
# expect: error: s.ld:1: the addresses never settle: '.' depends on its own result
wrong 'a = 1 / 0;'                  # expect: error: s.ld:1: division by zero
wrong 'a = 12q;'                    # expect: error: s.ld:1: '12q' is not a number
wrong 'a = 1' 'b = 2;'              # expect: error: s.ld:2: expected ';' before 'b'
wrong 'ASSERT(1 > 2, "too small")'  # expect: error: s.ld:1: too small
wrong 'SECTIONS {' '.text : { }'    # expect: error: s.ld:1: this '{' has no '}'
wrong 'INCLUDE s.ld'                # expect: error: s.ld:1: 's.ld' includes itself, or scripts nest too deeply
wrong 'NOCROSSREFS(.text .data)'    # expect: error: s.ld:1: the linker script command NOCROSSREFS is not supported
wrong "a = $(printf '%2000s' '' | tr ' ' '(')" # expect: error: s.ld:1: this expression is more than 1000 operations deep
refused "$LD" start.o --defsym 'a=1+' # expect: error: --defsym a=1+: expected an expression at the end

# A script that is cut short anywhere is refused or linked, and no worse.
script=$HERE/inputs/scripts/firmware.ld
for length in $(seq 1 7 "$(wc -c <"$script")"); do
    head -c "$length" "$script" >cut.ld
    "$LD" -T cut.ld start.o -o cut 2>said || { [ $? = 1 ] && grep -q '^lathe-ld: error: ' said; }
done
