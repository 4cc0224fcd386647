# -z pack-relative-relocs turns the relative relocations of aligned words into bitmaps.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    compile main <<'END'
static int target = 1;
int *dense[200] = {[0 ... 69] = &target, [199] = &target};
struct __attribute__((packed)) { char pad; int *pointer; } odd = {0, &target};
int main(void) {
    int sum = *odd.pointer;
    for (int i = 0; i < 200; i++)
        sum += dense[i] ? *dense[i] : 0;
    printf("%d\n", sum);
}
END
    # Debian 12's eu-elflint does not know the section's type.
    for kind in -static-pie -pie; do
        "$CC" $kind main.o -Wl,-z,pack-relative-relocs
        ./a.out
    done
    # expect: 72
    # expect: 72
    readelf --relocs a.out | grep -c R_X86_64_RELATIVE # expect: 1
}
with_each_compiler body
