# Under --emit-relocs each relocation, worked out from the output alone, gives the bytes that are there.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main -g -fPIC -ffunction-sections <<'END'
int global = 3;
static int hidden[4];
void dropped(void) { puts("never"); }
int *pointer = &hidden[2];
int main(void) { printf("%s %d\n", "text", global + *pointer); }
END
run main.o -no-pie -Wl,--emit-relocs,--gc-sections # expect: text 3
readelf --wide --sections program | grep -o '\.rela\.\(text\|data\|eh_frame\|debug_info\)' | sort | xargs
# expect: .rela.data .rela.debug_info .rela.eh_frame .rela.text
readelf --wide --relocs program | awk '/^Relocation/ { on = !/debug/ } on && /R_X86_64_(PC32|64) /' >listed
python3 - <<'END'
image = open("program", "rb").read()
word = lambda at, size: int.from_bytes(image[at:at + size], "little")
loads = [64 + 56 * i for i in range(word(56, 2)) if word(64 + 56 * i, 4) == 1]
rows = [line.split() for line in open("listed")]
for place, _, kind, value, _, sign, addend in rows:
    place, size = int(place, 16), 8 if kind.endswith("_64") else 4
    load = [at for at in loads if word(at + 16, 8) <= place][-1]
    wanted = int(value, 16) + int(sign + addend, 16) - (place if size == 4 else 0)
    assert word(place - word(load + 16, 8) + word(load + 8, 8), size) == wanted % 256 ** size, hex(place)
assert len(rows) > 8
END
refused "$CC" main.o -s -Wl,-q # expect: error: --emit-relocs needs the symbols that -s removes
