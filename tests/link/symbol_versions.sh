# A program keeps the version of a symbol that it was linked against.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int answer(void) { return 1; }' | compile old -fPIC
compile new -fPIC <<'END'
__attribute__((symver("answer@V1"))) int old_answer(void) { return 1; }
__attribute__((symver("answer@@V2"))) int new_answer(void) { return 2; }
END
echo 'int answer(void); int main(void) { show(answer()); }' | compile main
echo '__asm__(".symver answer, answer@V1");' | cat - main.c | compile pinned
echo 'V1 { global: answer; local: *; };' >old.map
echo 'V2 { answer; } V1;' | cat old.map - >new.map

link libanswer.so -shared old.o -Wl,--version-script=old.map
link earlier main.o libanswer.so
link libanswer.so -shared new.o -Wl,--version-script=new.map
./earlier # expect: 1
run_dynamic main.o libanswer.so # expect: 2
run_dynamic pinned.o libanswer.so # expect: 1
exported libanswer.so | grep -o 'answer.*' # expect: answer@V1 answer@@V2

refused "$CC" -shared new.o -Wl,--version-script=old.map
# expect: error: 'new.o' defines 'answer@@V2', but no version script has the version 'V2'
