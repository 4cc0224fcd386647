"""Compares two relocatable ELF files by what they mean: the order of sections and symbols does not count."""

import struct
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

SYMTAB, STRTAB, RELA, NOBITS, GROUP = 2, 3, 4, 8, 17
STT_SECTION, STT_FILE = 3, 4


@dataclass
class Section:
    facts: tuple[int, ...]
    contents: bytes
    relocations: list[tuple[int, int, str, int]] = field(default_factory=list)


@dataclass
class Object:
    sections: dict[str, Section]
    symbols: Counter[tuple[object, ...]]


def read(path: Path) -> Object:
    data = path.read_bytes()
    (start,), (count, names_index) = struct.unpack_from("Q", data, 40), struct.unpack_from("HH", data, 60)
    headers = [struct.unpack_from("IIQQQQIIQQ", data, start + 64 * index) for index in range(count)]
    bodies = [b"" if header[1] == NOBITS else data[header[4]:header[4] + header[5]] for header in headers]

    def text(table: int, offset: int) -> str:
        return bodies[table][offset:bodies[table].index(0, offset)].decode("latin-1")

    names = [text(names_index, header[0]) for header in headers]
    table = next((index for index, header in enumerate(headers) if header[1] == SYMTAB), 0)
    entries = list(struct.iter_unpack("IBBHQQ", bodies[table])) or [(0,) * 6]
    spellings = [text(headers[table][6], entry[0]) if table else "" for entry in entries]
    for index, header in enumerate(headers):
        if header[1] == GROUP:
            signature = spellings[header[7]] or names[entries[header[7]][3]]
            for member in (index, *struct.unpack(f"{header[5] // 4}I", bodies[index])[1:]):
                names[member] += f" in {signature}"
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        names[index] += "'" * seen[name]
        seen[name] += 1

    sections = {name: Section((header[1], header[2], header[5], header[8], header[9]),
                              body[:4] if header[1] == GROUP else body)
                for name, header, body in zip(names, headers, bodies) if header[1] not in (0, SYMTAB, STRTAB, RELA)}
    symbols: Counter[tuple[object, ...]] = Counter()
    for index, (_, info, other, place, value, size) in enumerate(entries):
        if info & 15 == STT_SECTION:
            spellings[index] = names[place]
        elif spellings[index]:
            symbols[spellings[index], info, other, names[place] if place < count else place, value, size] += 1
    for header, body in zip(headers, bodies):
        if header[1] == RELA:
            sections[names[header[7]]].relocations = sorted(
                (offset, kind, spellings[symbol], addend)
                for offset, kind, symbol, addend in struct.iter_unpack("QIIq", body))
    return Object(sections, symbols)


def differences(wanted: Object, got: Object) -> Iterator[str]:
    for name in sorted(wanted.sections.keys() | got.sections.keys()):
        if name not in wanted.sections or name not in got.sections:
            yield f"section {name} is {'missing' if name in wanted.sections else 'extra'}"
            continue
        a, b = wanted.sections[name], got.sections[name]
        if a.facts != b.facts:
            yield f"{name}: type, flags, size, alignment and entry size are {b.facts}, not {a.facts}"
        if a.contents != b.contents:
            at = next((i for i, (x, y) in enumerate(zip(a.contents, b.contents)) if x != y), 0)
            yield f"{name}+{at:#x}: {b.contents[at:at + 12].hex(' ')}, not {a.contents[at:at + 12].hex(' ')}"
        elif a.relocations != b.relocations:
            extra, missing = set(b.relocations) - set(a.relocations), set(a.relocations) - set(b.relocations)
            yield f"{name}: relocations {sorted(extra)[:3]}, not {sorted(missing)[:3]}"
    if wanted.symbols != got.symbols:
        yield f"symbols {list(got.symbols - wanted.symbols)[:5]}, not {list(wanted.symbols - got.symbols)[:5]}"


def compare(lathe: str, source: Path, scratch: Path, options: Sequence[str] = ()) -> list[str]:
    """How Lathe's object for `source` differs from that of GNU as."""
    objects: list[Object] = []
    for command in (["as"], [lathe, "as"]):
        output = scratch / f"{source.stem}-{len(objects)}.o"
        done = subprocess.run([*command, *options, str(source), "-o", str(output)],
                              capture_output=True, text=True, errors="replace")
        if done.returncode:
            return [f"{command[0]} failed: {done.stderr[:2000]}"]
        objects.append(read(output))
    return list(differences(*objects))
