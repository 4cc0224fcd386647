# ar keeps what is there when it fails, follows links to an archive, and extracts nothing outside the folder.
member() {
    printf '%-16s%-12s%-6s%-6s%-8s%-10s`\n%s' "$1" 0 0 0 "${3:-644}" ${#2} "$2"
}

echo 'int one;' | $CC -xc -c - -o one.o
echo 'int two;' | $CC -xc -c - -o two.o
mkdir real
ln -s real/lib.a link.a
$LATHE ar rc link.a one.o
chmod 640 real/lib.a
$LATHE ar --plugin unused.so -csrD link.a two.o
$LATHE ranlib link.a
test -L link.a
stat -c %a real/lib.a # expect: 640
$LATHE ar t real/lib.a | xargs # expect: one.o two.o

cp real/lib.a before.a
head -c 100 one.o >cut.o
head -c 4000 /dev/zero >large
$LATHE ar r link.a cut.o 2>&1 || true
# expect: lathe-ar: error: 'link.a(cut.o)' is truncated: it ends before its section table
$LATHE ar r link.a large absent.o 2>&1 || true
# expect: lathe-ar: error: cannot read 'absent.o': No such file or directory
(trap '' XFSZ && ulimit -f 4 && $LATHE ar r link.a large 2>&1) || true
# expect: lathe-ar: error: cannot write 'real/lib.a': File too large
cmp before.a real/lib.a
ls -A real # expect: lib.a

# A read-only archive changes only for one who may write it, such as root.
cp before.a locked.a
chmod 444 locked.a
if test -w locked.a; then
    $LATHE ar d locked.a one.o
else
    $LATHE ar d locked.a one.o 2>&1 | grep -q "cannot write 'locked.a': Permission denied" || exit
    cmp before.a locked.a || exit
fi

# An index must not lack the symbols of bitcode.
printf 'BC\300\336....' >bare.bc
$LATHE ar rc bare.a bare.bc 2>&1 || true
# expect: lathe-ar: error: 'bare.a(bare.bc)' is LLVM bitcode without a table of symbols, which only LLVM's own tools can read
$LATHE ar rcS bare.a bare.bc

printf '\357\273\277create m.a\r\naddmod one.o +\r two.o\raddlib link.a (two.o)\nsave\ndirectory m.a\nundo' |
    $LATHE ar -M 2>&1 | xargs -d '\n'
# expect: two.o one.o two.o lathe-ar: error: line 7 of the script: 'undo' is not a command

mkdir inside outside
echo kept >outside/file
ln -s ../outside/file inside/link
ln -s ../outside inside/folder
{
    echo '!<arch>'
    member ../up/ 'up'
    member link/ 'link'
    member -/ 'dash' 4755
    member '#1/4' 'longbsd!'
    member folder/file/ 'no'
} >odd.a
cd inside || exit
$LATHE ar x ../odd.a 2>&1 || true
# expect: lathe-ar: warning: the member '../up' lies outside the folder, so it becomes 'up'
# expect: lathe-ar: error: cannot extract 'folder/file': a part of its path is a file or a symbolic link
cat up link ./- long ../outside/file # expect: uplinkdashbsd!kept
stat -c %a ./- # expect: 755
test ! -e ../up
$LATHE ar rc self.a up
$LATHE ar q self.a self.a
$LATHE ar x self.a 2>&1 || true
# expect: lathe-ar: error: the member 'self.a' would overwrite the archive; use --output
