# Behind rustc: a panic unwinds through a destructor in a thread, and a library exports only its interface.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

cat >main.rs <<'END'
struct Guard;
impl Drop for Guard {
    fn drop(&mut self) { print!("dropped, "); }
}
fn fail() { let _guard = Guard; panic!("on purpose"); }
fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    println!("{}", std::thread::spawn(fail).join().unwrap_err().downcast_ref::<&str>().unwrap());
}
END
echo '#[no_mangle] pub extern "C" fn answer() -> i32 { 42 }' >library.rs
# Newer versions of rustc ask the driver for their own linker, and the last word wins.
printf '#!/bin/sh\nexec clang "$@" --ld-path="%s"\n' "$LD" >driver
chmod +x driver
rustc -g -C linker=./driver -C link-arg=-Wl,--why-extract=reasons main.rs -o program
rustc -C linker=./driver --crate-type=cdylib library.rs
grep -q 'libstd' reasons
check_elf program
check_elf liblibrary.so
./program # expect: dropped, on purpose
backtrace program main::fail 'main\.rs:[0-9]+' # expect: main.rs:5
rewrite_and_run program # expect: dropped, on purpose
exported liblibrary.so | grep -o answer # expect: answer
echo 'int answer(void); int main(void) { show(answer()); }' | compile user
run user.o -L. -llibrary # expect: 42
