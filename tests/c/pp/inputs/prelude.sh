# What the preprocessor's scripts share.
set -e

# Prints the text of the result on one line.
flat() {
    "$CC" -E -P "$@" >text
    tr -s ' \n' '  ' <text | sed 's/^ //; s/ $//'
    echo
}

# Runs a compile that must fail, and prints its first error.
refused() {
    if "$CC" -E "$@" -o text.i 2>said; then
        echo "accepted: $*"
    else
        sed -n '/error: /{s/^lathe[-a-z]*: //;p;q}' said
    fi
}
