# The output is the same bytes at any thread count, and so are the messages.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

# Threads start only once the objects come to several megabytes.
for number in 1 2 3 4 5 6; do
    assemble part$number <<END
.globl part$number
part$number: .rept 20000; call puts@PLT; lea .Ltext(%rip), %rax; mov value@GOTPCREL(%rip), %rax; .endr
.section .rodata.str1.1, "aMS", @progbits, 1; .string "part $number"; .Ltext: .string "shared"
.data; .rept 1000; .quad part$number; .endr
END
done
echo 'int value; int main(void) { puts("ran"); }' | compile main

digest() {
    link program main.o part?.o "$@"
    cksum program
}
for kind in -pie -static; do
    agree "digest $kind" -Wl,--threads=1 -Wl,--threads=2 -Wl,--threads=7 >checksum
    ./program
done
# expect: ran
# expect: ran
agree "refused $CC part?.o" -Wl,--threads=1 -Wl,--threads=7 | grep -c error: # expect: 2
