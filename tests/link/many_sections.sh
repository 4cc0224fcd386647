# An object may have more sections than an ELF header can count.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

seq 66000 | sed 's/.*/.section .text.f&, "ax"; .globl f&; f&: mov $&, %eax; ret/' | assemble many
echo 'int f1(void), f66000(void); int main(void) { show(f1() + f66000()); }' | compile main
agree "run main.o many.o" -Wl,--gc-sections -s # expect: 66001
