# A file gives the same tokens however it was saved, or a message that names its encoding.
. "$HERE/inputs/prelude.sh"
printf '#define A 1 \\\n+ 2 // note\n#if 0\n#else\nA __LINE__ "s"\n#endif\n' >clean.c
flat clean.c # expect: 1 + 2 5 "s"

{ printf '\357\273\277' && cat clean.c; } >marked.c
sed 's/$/\r/' clean.c >crlf.c
tr '\n' '\r' <clean.c >cr.c
sed 's/note/caf\xe9/' clean.c >latin1.c
printf '%s' "$(cat clean.c)" >unended.c
want=$(flat clean.c)
for file in marked.c crlf.c cr.c latin1.c unended.c; do
    echo "#include \"$file\"" >includer.c
    [ "$(flat $file)" = "$want" ] && [ "$(flat includer.c)" = "$want" ] || echo "$file differs"
done

iconv -t UTF-16 clean.c >wide.c
refused wide.c # expect: error: 'wide.c' is encoded in UTF-16, but source must be UTF-8
iconv -t UTF-16BE clean.c >wide.c
refused wide.c # expect: error: 'wide.c' is encoded in UTF-16BE, but source must be UTF-8
iconv -t UTF-32 clean.c >wide.c
refused wide.c # expect: error: 'wide.c' is encoded in UTF-32, but source must be UTF-8

printf '#define caf\\u00e9 same\ncaf\303\251\n' >names.c
flat names.c # expect: same
printf '??=define T ??( ??/\n??)\nT\n' >trigraphs.c
flat -std=c17 trigraphs.c # expect: [ ]
