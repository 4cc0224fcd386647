# A tool is picked by the first word, or by the name of the link that was run.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

"$LATHE" cc hello.c && ./a.out # expect: hello
for name in cc gcc x86_64-linux-gnu-gcc-12; do
    ln -s "$LATHE" $name
    ./$name -dumpversion
done
# expect: 12
# expect: 12
# expect: 12
ln -s "$LATHE" ld.lathe
./ld.lathe --version | head -n 1 | cut -c 1-6 # expect: GNU ld
echo 'A B' | "$LATHE" cpp -P -DA=1 | xargs # expect: 1 B
echo A >any.txt
"$LATHE" cpp -P -DA=2 any.txt result && xargs <result # expect: 2
"$LATHE" --help | grep -c '^  \(cc\|cpp\|ld\|run\) ' # expect: 4
refused "$LATHE" frobnicate # expect: error: there is no tool called 'frobnicate'
refused "$CC" # expect: error: no input files
