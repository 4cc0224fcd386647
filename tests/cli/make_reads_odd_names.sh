# Whatever a header is called, make rebuilds when it changes and carries on when it is gone.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

printf 'main.o:\n\t@echo rebuilt\ninclude main.d\n' >Makefile
# shellcheck disable=SC2016 # the dollar is part of the name
for name in 'a b.h' 'a#b.h' '$(error no).h' 'a:b.h' 'a%b.h' 'a=b.h' 'a\ b.h' 'a|b.h' 'a*.h' 'a;b.h' '[x].h'; do
    printf '#include "%s"\n' "$name" >main.c
    touch -d '1 hour ago' "$name" main.c
    touch -d tomorrow ab.h # which a name taken for a pattern would match
    "$CC" -MMD -MP -c main.c
    before=$(make -s)
    touch -d tomorrow "$name"
    changed=$(make -s 2>/dev/null)
    rm "$name"
    [ "$before,$changed,$(make -s)" = ,rebuilt,rebuilt ] || cat main.d
done
cp hello.c 'two
lines.c'
refused "$CC" -MM two*.c # expect: error: a rule for make cannot name 'two<0a>lines.o', which holds a line break
