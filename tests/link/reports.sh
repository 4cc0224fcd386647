# The map, the traces and the rule for make tell what went into a link.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int part(void); int main(void) { return part(); }' | compile main
echo 'int part(void) { return 0; }' | compile part
ar rcs 'the parts.a' part.o
link program main.o 'the parts.a' -Wl,-Map=map,--why-extract=why,--dependency-file=rule,-y,part >trace 2>&1
cat trace
# expect: main.o: reference to part
# expect: the parts.a(part.o): definition of part
grep part why | tr '\t' '|' # expect: main.o|the parts.a(part.o)|part
grep -c "$(nm program | awk '$3 == "part" { sub(/^0*/, ""); print $1 }') .* part$" map # expect: 1

printf 'program:\n\t@echo stale\n' >>rule
touch -d tomorrow 'the parts.a'
make -f rule 2>warnings # expect: stale
