# @FILE holds words, quoted as for gcc, and may name other files.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

cat >outer <<'END'
-DA='1 + 1' "-DB=\"b c\""
-DC=x\ y @inner
END
printf '\357\273\277-DD=4\r\n-DE=5' >inner
echo 'A B C D E' | "$CC" -E -P @outer - | grep . # expect: 1 + 1 "b c" x y 4 5
echo @loop >loop
refused "$CC" @loop # expect: error: more than 2000 response files: does 'loop' name itself?
refused "$CC" @. # expect: error: cannot read the response file '.': Is a directory
printf '\377\376-\0c\0' >wide
refused "$CC" @wide # expect: error: the response file 'wide' holds NUL bytes; if it is UTF-16, save it as UTF-8
