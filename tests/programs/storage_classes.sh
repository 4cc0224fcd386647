# Each storage class has its section and binding; blocks, layout and variable-length arrays behave.
set -e
cp "$HERE"/inputs/storage_classes/* .
"$CC" -c data.c
nm data.o | awk '!/_GLOBAL_/ {sub(/\..*/, "", $NF); print $NF, $(NF-1)}' | sort
# expect: constant R
# expect: file_static d
# expect: global D
# expect: leak_addresses T
# expect: local_static d
# expect: zeroed B
"$CC" main.c
./a.out
# expect: 2 1
# expect: 0 3
# expect: 0 0
# expect: 32 24 24 4
# expect: 45
