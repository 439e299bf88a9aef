"""Seeded cells: well-formed ones, the edges of each type, and both with a few characters changed."""

import random
import struct
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

STRAYS = [
    *"0123456789" * 2,
    *"-+:.,/ TZtze()_'\\]\n\t",
    "\u0663",
    "\uff11",
    "\u00a0",
    "\u017f",
    "😀",
]
NUMBER_PARTS = ["1", "0", "12", "345", "000", "9999", *".,., -+()e$_", "E2", "e-1"]
NUMBER_PARTS += ["\u00a0", "\u202f", "\u2212", "\u0663", "\u2013", "'", "\u2019", "CR", " dr."]
NUMBER_EDGES = [
    *(str(sign * edge + step) for sign in (1, -1) for step in (-1, 0, 1)
      for edge in (2**31, 2**53, 2**63, 10**4, 10**28, 10**38)),
    "0" * 60 + "1", "1" + "0" * 120 + "e-120", "0." + "0" * 60, "1e-999", "0e999", "1e999",
    "1e308", "1.8e308", "-1.8e308", "1e-323", "5e-324", "2e23", "-0", "-0.00", "(0)", "1d", "1f",
    "Infinity", "0x1p3", "1,234.50", "1.234,50", "1 234,50", "19,65,764", ".5", "5.", "0.99", "-,99",
]  # fmt: skip
TIME_EDGES = [
    f"{day}{clock}{shift}"
    for day in ("0000-12-31", "0001-01-01", "1582-10-10", "1900-02-29", "9999-12-31", "20240229")
    for clock in ("", "T00:00:00.000", " 23:59:59.999999", "T24:00", " 24:00:00.0", "T24:00:01",
                  " 23:59:60", "T2400", "T120000,1234560")
    for shift in ("", "Z", "+23:59", "-00:30", " -14")
]  # fmt: skip


def spoiled(cells, chance):
    """The cells, and each again with a character added, dropped or replaced. Landing trims them."""
    found = set(cells)
    for cell in cells:
        at = chance.randint(0, len(cell))
        stray = chance.choice(["", chance.choice(STRAYS), chance.choice(STRAYS)])
        found.add(cell[:at] + stray + cell[at + chance.randint(0, 1) :])
    return sorted({cell.strip() for cell in found} - {""})


def numbers(symbol):
    chance = random.Random(symbol)
    parts = [*NUMBER_PARTS, symbol, symbol]
    made = ["".join(chance.choices(parts, k=chance.randint(1, 7))) for _ in range(5000)]
    return spoiled([*made, *NUMBER_EDGES], chance)


def doubles():
    chance = random.Random(1)
    made = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(3000)]
    made += [chance.random() * 10 ** chance.randint(-6, 21) for _ in range(3000)]
    made += [round(chance.random() * 10 ** chance.randint(0, 12), 2) for _ in range(1000)]
    made += [float(f"{digit}e{power}") for digit in (1, -2, 9.5) for power in range(-320, 308)]
    return sorted({repr(number) for number in made})


def moments(chance, count):
    for _ in range(count):
        year = chance.choice([1, 26, 999, 1968, 1969, 2000, 2024, 2026, 2026, 2068, 9999])
        fraction = chance.choice([0, 0, 500_000, chance.randrange(10**6)])
        seconds = chance.choice([0, 43_200, chance.randrange(86_400)])
        yield datetime(year, 1, 1) + timedelta(chance.randrange(365), seconds, fraction)


def iso_times():
    chance, made = random.Random(2), []
    for moment in moments(chance, 2000):
        text = moment.isoformat(chance.choice("TT t"))[: chance.choice([10, 16, 19, 21, 26])]
        if chance.random() < 0.2:
            text = text.replace("-", "").replace(":", "")
        made.append(
            text + chance.choice(["", "", "", "Z", " UTC", "+05:30", "-0330", "+02", "000"])
        )
    return spoiled([*made, *TIME_EDGES], chance)


def around_clock_changes(zone):
    """Every quarter of an hour on both sides of each change in some years."""
    zone, cells = ZoneInfo(zone), set()
    for year in (2011, 2018, 2026):
        days = [datetime(year, 1, 1, tzinfo=UTC) + timedelta(days=n) for n in range(366)]
        for day in days:
            if zone.utcoffset(day) != zone.utcoffset(day + timedelta(days=1)):
                steps = (day + timedelta(minutes=15 * n) for n in range(-96, 192))
                cells |= {f"{step:%Y-%m-%d %H:%M}" for step in steps}
    return sorted(cells)


def formatted(pattern):
    chance, made = random.Random(pattern), []
    for moment in moments(chance, 400):
        written = {
            "%Y": chance.choice([f"{moment.year:04}", str(moment.year)]),
            "%z": chance.choice(["+01", "-0330", "+05:45", "-00:30:15", "+99:99", "Z", "+013015"]),
            "%n": f"{moment:%f}{chance.randrange(1000)}",
            "%g": f"{moment:%f}"[: chance.randint(1, 3)],
            "%c": f"{moment:%Y-%m-%d %T}",
            "%x": f"{moment:%Y-%m-%d}",
        }
        spelled = pattern
        for directive, text in written.items():
            spelled = spelled.replace(directive, text)
        for directive in ("%d", "%m", "%H", "%I", "%j"):
            spelled = spelled.replace(directive, chance.choice([directive, f"%-{directive[1]}"]))
        made.append(chance.choice([str, str, str.upper, str.lower])(moment.strftime(spelled)))
    return spoiled(made, chance)


def texts():
    """Every letter of Unicode 13 that has a case, and what JSON escapes."""
    later = {*range(0x10570, 0x105BD), *range(0xA7C0, 0xA7F2), 0x2C2F, 0x2C5F}
    letters = [chr(n) for n in range(1, 0x1F000) if n not in later and not 0xD800 <= n < 0xE000]
    cased = [letter for letter in letters if letter.lower() != letter.upper()]
    odd = ["ΟΔΟΣ ΟΔΟΣ", "\\uD83D\\uDE00", "\\😀\\\\😀", '"/\u2028', "null", "-", "1:a"]
    return spoiled(
        [*cased, *(f"a{c}b" for c in letters[:160]), *odd, "YES", "f", "0", "on", "tRuE", "N"],
        random.Random(3),
    )
