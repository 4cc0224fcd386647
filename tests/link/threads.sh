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

# Members are parsed and indexes hashed ahead of their turn. One that is then not taken must have no effect.
echo 'int first(void) { return 1; } int second(void) { return 2; }' | compile both
echo 'int second(void) { return 3; }' | compile damaged
ar rc first.a both.o
ar rc unused.a damaged.o
ar rc parts.a part?.o
ar rc mixed.a both.o damaged.o
printf X | dd of=mixed.a bs=1 conv=notrunc status=none seek=$(($(wc -c <mixed.a) - $(wc -c <damaged.o) + 4))
echo 'int value, first(void), second(void); int main(void) { show(first() + second()); }' | compile user
for archive in first.a mixed.a; do
    agree "run user.o -Wl,--whole-archive parts.a -Wl,--no-whole-archive $archive unused.a" -Wl,--threads=1 -Wl,--threads=7
done
# expect: 3
# expect: 3
agree "refused $CC main.o part?.o -Wl,--whole-archive mixed.a -Wl,--no-whole-archive" -Wl,--threads=1 -Wl,--threads=7
# expect: error: 'mixed.a(damaged.o)' is corrupt: its class or its byte order is unknown
