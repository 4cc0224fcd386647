# Below each stated limit the input is taken, and past it refused by name.
. "$HERE/inputs/prelude.sh"

repeated() {
    yes "$2" | head -n "$1" | tr -d '\n'
}

printf '#if __INCLUDE_LEVEL__ < DEPTH\n#include "deep.c"\n#else\n__INCLUDE_LEVEL__\n#endif\n' >deep.c
flat -DDEPTH=199 deep.c    # expect: 199
refused -DDEPTH=200 deep.c # expect: deep.c:2:10: error: #include is nested more than 200 deep

calls() {
    printf '#define I(x) x\n%s1%s\n' "$(repeated "$1" 'I(')" "$(repeated "$1" ')')" >calls.c
}
calls 4000 && flat calls.c    # expect: 1
calls 4001 && refused calls.c # expect: calls.c:2:8001: error: macro arguments are nested more than 4000 deep

condition() {
    printf '#if %s1%s\ntaken\n#endif\n' "$(repeated "$1" '(')" "$(repeated "$1" ')')" >if.c
}
condition 500 && flat if.c # expect: taken
condition 100000 && refused if.c | grep -o 'is nested .*' # expect: is nested more than 4000 deep

{ yes '#if 1' | head -n 100000 && echo inside && yes '#endif' | head -n 100000; } >groups.c
flat groups.c # expect: inside

{ echo '#define M0' && seq 40 | awk '{ print "#define M" $1, "M" $1 - 1, "M" $1 - 1 }' && echo M40; } >doubling.c
refused doubling.c | grep -o 'the limit is [0-9]* tokens' # expect: the limit is 67108864 tokens
