# Strong beats common, which beats weak. The first weak one wins, and the largest common one.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'extern int value[]; int main(void) { show(value[0]); }' | compile main
    echo '__attribute__((weak)) int value[1] = {1};' | compile weak1
    echo '__attribute__((weak)) int value[1] = {2};' | compile weak2
    echo 'int value[1] = {3};' | compile strong
    echo 'int value[1];' | compile small -fcommon
    echo 'int value[8];' | compile large -fcommon
    run main.o weak1.o weak2.o # expect: 1
    agree "run main.o" "weak1.o strong.o" "strong.o weak1.o" "small.o strong.o" "strong.o small.o" # expect: 3
    agree "run main.o" "weak1.o small.o" "small.o weak1.o" "small.o large.o small.o" # expect: 0
    nm --print-size --radix=d program | awk '$4 == "value" { print $2 + 0, $3 }' # expect: 32 B

    # A member that initializes a common symbol is taken for it.
    ar rcs strong.a strong.o
    run main.o small.o strong.a # expect: 3

    echo '__attribute__((weak)) void absent(void); int main(void) { puts(absent ? "set" : "null"); }' | compile null
    run_every_kind null.o # expect: null
}
with_each_compiler body
