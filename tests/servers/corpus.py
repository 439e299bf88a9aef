"""Seeded values of each type, as text that both engines can cast."""

import math
import random
import struct
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo


def doubles():
    chance = random.Random(1)
    made = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(3000)]
    made += [chance.random() * 10 ** chance.randint(-6, 21) for _ in range(3000)]
    made += [round(chance.random() * 10 ** chance.randint(0, 12), 2) for _ in range(1000)]
    made += [float(f"{digit}e{power}") for digit in (1, -2, 9.5) for power in range(-320, 308)]
    return sorted({repr(number) for number in made if math.isfinite(number)})


def moments():
    chance = random.Random(2)
    for _ in range(2000):
        year = chance.choice([1, 26, 999, 1968, 1969, 2000, 2024, 2026, 2026, 2068, 9999])
        fraction = chance.choice([0, 0, 500_000, chance.randrange(10**6)])
        seconds = chance.choice([0, 43_200, chance.randrange(86_400)])
        yield datetime(year, 1, 1) + timedelta(chance.randrange(365), seconds, fraction)


def around_clock_changes(zone):
    """Every quarter of an hour on both sides of each change in some years."""
    zone, cells = ZoneInfo(zone), set()
    for year in (2011, 2018, 2026):
        days = [datetime(year, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(366)]
        for day in days:
            if zone.utcoffset(day) != zone.utcoffset(day + timedelta(days=1)):
                steps = (day + timedelta(minutes=15 * n) for n in range(-96, 192))
                cells |= {f"{step:%Y-%m-%d %H:%M:%S}" for step in steps}
    return sorted(cells)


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
