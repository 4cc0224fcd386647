# A strong definition beats a weak or common one, the largest common one wins, and two strong ones are an error.
set -e
cp "$HERE"/inputs/strong_and_weak/* .
"$CC" -fcommon main.c other.c
./a.out # expect: 200 2 absent
nm -S -t d a.out | awk '$NF == "table" {print $2 + 0}' # expect: 64
"$CC" main.c other.c -o again 2>said || grep -q strong said
test ! -e again
