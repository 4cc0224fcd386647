# What the driver's tests share.
set -e

echo 'int puts(const char *); int main(void) { puts("hello"); }' >hello.c

# Runs a command that must fail, and prints the first line of its message without the tool's name.
refused() {
    if "$@" 2>said; then
        echo "accepted: $*"
    else
        sed -n '1{s/^lathe[-a-z]*: //;p}' said
    fi
}

# Prints what the preprocessor makes of the first argument, given the others as options.
expand() {
    text=$1
    shift
    printf '%s\n' "$text" | "$CC" -E -P "$@" - | xargs
}
