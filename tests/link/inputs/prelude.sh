# What the linker's tests share.
set -e

LD=$LATHE-ld
COMPILER="gcc -O1"
export LD LD_LIBRARY_PATH=.

# compile NAME [OPTIONS]: makes NAME.o of the C on standard input.
compile() {
    name=$1
    shift
    printf '%s\n' 'int printf(const char *, ...), puts(const char *);' '#define show(n) printf("%d\n", n)' >"$name.c"
    cat >>"$name.c"
    $COMPILER -w -c "$name.c" "$@"
}

# assemble NAME: makes NAME.o of the assembly on standard input.
assemble() {
    as --noexecstack -o "$1.o"
}

# link OUTPUT ARGUMENTS: links, and checks the result.
link() {
    "$CC" -o "$@"
    check_elf "$1"
}

# Has two other readers of ELF check a file.
check_elf() {
    { eu-elflint --gnu-ld --quiet "$1" || true; } >complaints 2>&1
    readelf --all --wide "$1" >listing 2>>complaints
    # GNU ld's outputs draw these as well.
    ! grep -v -e '(__ehdr_start): st_value out of bounds' -e "owner name 'stapsdt'" \
        -e 'unique symbol not of object type' -e "'.debug_gdb_scripts' has wrong flags" complaints >&2
}

# rewrite_and_run PROGRAM FILE...: runs the program after objcopy and strip have been over it and the files.
rewrite_and_run() {
    for file; do
        objcopy "$file"
        check_elf "$file"
        strip "$file"
    done
    "./$1"
}

# backtrace PROGRAM BREAKPOINT PATTERN: the matches among gdb's frames there.
backtrace() {
    gdb -nx -batch -ex 'set breakpoint pending on' -ex "break $2" -ex run -ex bt "$1" 2>&1 | grep '^#' | grep -Eo "$3" | xargs
}

# run ARGUMENTS: links a program, and runs it.
run() {
    link program "$@"
    ./program
}

# agree COMMAND VARIANT...: gives the command each variant in turn. All must print the same, which is shown once.
agree() (
    command=$1
    shift
    results=$(mktemp -d -p "$PWD")
    for variant; do
        # shellcheck disable=SC2086 # a variant may be several words
        $command $variant >"$results/latest"
        [ -e "$results/first" ] || cp "$results/latest" "$results/first"
        diff "$results/first" "$results/latest" >&2 || { echo "$command differs with $variant" >&2 && exit 1; }
    done
    cat "$results/first"
)

run_dynamic() {
    agree "run $*" -pie -no-pie
}

run_every_kind() {
    agree "run $*" -pie -no-pie -static -static-pie
}

# Only for `agree`, whose subshell undoes the changes.
in_new_folder_with() {
    cd "$(mktemp -d -p "$PWD")"
    body=$1
    shift
    COMPILER=$*
    $body
}

# with_each_compiler FUNCTION: runs it on gcc's objects, and on ours.
with_each_compiler() {
    agree "in_new_folder_with $1" "$COMPILER" "$CC"
}

# Runs a link that must fail and leave no a.out, and prints its messages without the tool's name.
refused() {
    if "$@" 2>said || [ -e a.out ]; then
        echo "accepted: $*"
    fi
    sed 's/^lathe[-a-z]*: //; s/^ *//' said
}

needed() {
    readelf --dynamic "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | xargs
}

exported() {
    nm --dynamic --defined-only --format=just-symbols "$1" | xargs
}

# relocations FILE PATTERN: the types and symbols of its dynamic relocations, where they match.
relocations() {
    readelf --relocs --wide "$1" | awk '/R_X86_64/ { print substr($3, 10), $5 }' | grep -E "$2" | sort -u | xargs
}
