"""Seeded values of each type, as text that both engines can cast."""

import math
import random
import struct

from labelling import corpus as cells


def doubles():
    chance = random.Random(1)
    made = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(3000)]
    made += [chance.random() * 10 ** chance.randint(-6, 21) for _ in range(3000)]
    made += [round(chance.random() * 10 ** chance.randint(0, 12), 2) for _ in range(1000)]
    made += [float(f"{digit}e{power}") for digit in (1, -2, 9.5) for power in range(-320, 308)]
    return sorted({repr(number) for number in made if math.isfinite(number)})


def moments():
    return cells.moments(random.Random(2), 2000)


def around_clock_changes(zone):
    return [f"{minute}:00" for minute in cells.around_clock_changes(zone)]


def texts():
    """Every letter of Unicode 13, which is Java 17's, that has a case."""
    later = {*range(0x10570, 0x105BD), *range(0xA7C0, 0xA7F2), 0x2C2F, 0x2C5F}
    letters = [chr(n) for n in range(1, 0x1F000) if n not in later and not 0xD800 <= n < 0xE000]
    cased = [letter for letter in letters if letter.lower() != letter.upper()]
    odd = ["ΟΔΟΣ ΟΔΟΣ", "\\😀", "null", "-", "1:a", ""]
    return sorted({*cased, *(f"a{c}b" for c in letters[:160]), *odd})


VALUES = {
    "varchar": texts,
    "boolean": lambda: ["true", "false"],
    "integer": lambda: ["0", "-1", str(2**31 - 1)],
    "bigint": lambda: ["0", str(-(2**63)), str(2**53 + 1)],
    "decimal(2,2)": lambda: ["0", "0.5", "-0.01"],
    "decimal(9,0)": lambda: ["0", "100", "-7"],
    "decimal(38,10)": lambda: ["0", "-0.5", "100", "0.0000000001", "9" * 28],
    "double": doubles,
    "date": lambda: sorted({str(moment.date()) for moment in moments()}),
    "timestamp": lambda: sorted({str(moment) for moment in moments()}),
}
