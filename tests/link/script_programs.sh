# Programs that are laid out by scripts run, and the reports show what the scripts did.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main <<'END'
__thread int local = 3;
int early;
__attribute__((constructor(200))) static void second(void) { early *= 2; }
__attribute__((constructor(101))) static void first(void) { early = 2; }
int main(void) { show(local + early); }
END
ld --verbose | sed '1,/^=====/d; /^=====/,$d' >default.ld
agree "run main.o -T default.ld -Wl,--gc-sections" -pie -no-pie -static # expect: 7
run_every_kind main.o -Wl,--orphan-handling=place,-Tdata=0x900000 # expect: 7
for option in -N -n; do
    "$CC" main.o -static -Wl,$option -o unpaged && ./unpaged
done | xargs # expect: 7 7

compile table <<'END'
extern int first[], last[];
__attribute__((section(".table.b"))) int b = 2;
__attribute__((section(".table.a"))) int a = 1;
int main(void) { show(first[0] * 100 + last[-1] * 10 + (int)(last - first)); }
END
printf 'first = .; KEEP(*(SORT(.table.*))) last = .;' >body.ld
printf '\357\273\277SECTIONS {\r\n .table : { INCLUDE body.ld }\r\n}\r\nINSERT AFTER .data' >insert.ld
run_every_kind table.o -T insert.ld -Wl,--gc-sections # expect: 122

printf '.globl _start\n_start: .skip 32\n.data\n.quad member\n' | assemble start
printf '.globl member\nmember: .skip 16\n' | assemble member
ar rc libone.a member.o
cat >rom.ld <<'END'
MEMORY { ROM (rx) : ORIGIN = 0x1000, LENGTH = 1K  RAM (w) : ORIGIN = 0x8000, LENGTH = 100 }
SECTIONS {
    .text : { *libone.a:member.o(.text) *(.text) } >ROM
    .data : { *(.data) data_end = .; } >RAM AT>ROM
    /DISCARD/ : { *(.note*) }
}
END
ld -T rom.ld start.o libone.a -o theirs --print-memory-usage >usage
"$LD" -T rom.ld start.o libone.a -o ours --print-memory-usage -Map map | diff usage -
nm ours | grep member               # expect: 0000000000001000 T member
grep '^\.data' map | xargs          # expect: .data 0x0000000000008000 0x8 load address 0x0000000000001030
grep -m 1 data_end map | xargs      # expect: 0x0000000000008008 data_end
