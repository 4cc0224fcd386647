"""Truncates or damages a binary file, for the tests of what reads one."""

import random

EDGES = [0, 1, 2, 3, 4, 8, 0x7f, 0x80, 0xff, 0xfff1, 0xfff2, 0xffff, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]


def damage(original: bytes, chance: random.Random) -> bytes:
    if chance.random() < 0.1:
        return original[:chance.randrange(len(original))]
    damaged = bytearray(original)
    for _ in range(chance.choice([1, 1, 2, 8])):
        size = chance.choice([1, 1, 2, 4, 8])
        # The tables are at the two ends.
        distance = chance.randrange(min(len(original), chance.choice([2500, len(original)])) // size)
        place = size * chance.choice([distance, len(original) // size - 1 - distance])
        value = chance.choice([chance.choice(EDGES), chance.randrange(32), chance.getrandbits(64)])
        damaged[place:place + size] = value.to_bytes(8, "little")[:size]
    return bytes(damaged)
