"""Seeded spellings of every kind of cell are landed, and the recount must read each alike."""

import csv
import io
import random

import pytest
from labelling import corpus
from recount.compared import disagreements

BEFORE = [
    *[""] * 8,
    "-",
    "+",
    "(",
    "\u2013",
    "\u2212 ",
    "- ",
    "\u200e",
    "$",
    "-$",
    "$ -",
    "$(",
    "($",
    '="',
]
AFTER = [
    *[""] * 8,
    "-",
    "+",
    ")",
    " -",
    " CR",
    "dr",
    "$",
    "- $",
    " $-",
    "$)",
    ") $",
    "$ DR",
    "%",
    '"',
]
BODIES = [
    "0",
    "7",
    "007",
    "12.5",
    ".5",
    "5.",
    "1e2",
    "1.05E+1",
    "12.345",
    "9" * 17,
    "",
    "N/A",
    "NULL",
]
GROUPED = ["1_234.50", "19_65_764", "1_234_567", "12_34", "0_123", "1_234 567"]
ZONES = [
    "Z",
    "z",
    "UTC",
    "GMT",
    "BST",
    "bst",
    "PST",
    "Europe/London",
    "Europe/Paris",
    "+01",
    "-0330",
]
ZONES += ["+05:45", "+99:99", "+24:00", "GMT+1", "UTC+01:00", ""]
PATTERNS = ["%d.%m.%y %H:%M", "%-d %b %Y %I:%M %p", "%a, %d %B %Y %T", "%Y%m%d", "%Y-%j", "%y%m%d"]
PATTERNS += ["%Y-%m-%dT%H:%M:%S.%fZ", "%x %H:%M GMT", "%x %H:%M+05:30", "%c.%g", "%c.%n%z"]


def numbers(chance, mark, symbol):
    for _ in range(1500):
        body = chance.choice(BODIES + GROUPED).replace(".", mark)
        body = body.replace("_", chance.choice(",.' \u00a0\u202f\u2019"))
        yield (chance.choice(BEFORE) + body + chance.choice(AFTER)).replace("$", symbol)


def landed(landing, columns, **settings):
    """`columns` holds each one's declaration and cells. A line has one cell beside its key."""
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(["id", *(f"c{at}" for at in range(len(columns)))])
    cells = {}
    for at, (declared, texts) in enumerate(columns):
        for cell in sorted({text for text in texts if "\n" not in text}):
            writer.writerow([len(cells), *[""] * at, cell, *[""] * (len(columns) - at - 1)])
            cells[len(cells) + 2] = declared, cell
    declared = {f"c{at}": column for at, (column, _) in enumerate(columns)}
    feed = {"delivers": "changes", "publish": "fact", "key": ["id"], "max_rejected": 1}
    landing.declare(t=feed | settings | {"columns": {"id": "integer"} | declared})
    landing.load({"t_2026-03-02.csv": text.getvalue()})
    return [
        (*cells[line], *([side[0], *filter(None, side[2][1:])] for side in sides))
        for (_, line), sides in disagreements(landing).items()
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"decimal_mark": ".", "currency_symbol": "$"},
        {"decimal_mark": ",", "currency_symbol": "kr.", "negative": "CR"},
        {"currency_symbol": "R", "negative": "DR", "null_values": ["0", "N/A"]},
    ],
)
def test_numbers(landing, settings):
    chance = random.Random(1)
    mark, symbol = settings.get("decimal_mark", "."), settings["currency_symbol"]
    columns = [
        (kind, corpus.spoiled(list(numbers(chance, mark, symbol)), chance))
        for kind in ("decimal(18,2)", "integer", "double")
    ]
    assert landed(landing, columns, **settings) == []


def test_formatted_times(landing):
    columns = [({"type": "timestamp", "format": p}, corpus.formatted(p)) for p in PATTERNS]
    born = {"type": "date", "format": "%d %b %y", "years_from": 1927}
    columns.append((born, [*corpus.formatted("%d %b %y"), "1 Sept 61", "1 SEPT 26", "29 Feb 00"]))
    assert landed(landing, columns, timezone="Europe/London") == []


def test_zones_and_numbered_times(landing):
    chance = random.Random(2)
    clocks = ["2026-01-05 23:30", "2026-07-05 23:30", "2026-10-25 01:30", "2026-03-29 01:30"]
    zoned = [f"{clock} {zone}" for clock in clocks for zone in ZONES]
    counts = [str(chance.randrange(-(10**n) // 4, 10**n)) for n in range(1, 21) for _ in range(8)]
    counts += [
        "60",
        "61",
        "2958465",
        "2958466",
        "46082.5",
        "46082.333333333",
        "1772355600.25",
        "1e9",
    ]
    cells = dict.fromkeys(["%Y-%m-%d %H:%M %z", "%Y-%m-%d %H:%M %Z"], zoned)
    for unit in ("epoch_s", "epoch_ms", "epoch_us", "epoch_days", "excel"):
        cells[unit] = corpus.spoiled(counts, chance)
    columns = [
        ({"type": kind, "format": pattern}, texts)
        for kind in ("date", "timestamp")
        for pattern, texts in cells.items()
    ]
    assert landed(landing, columns, timezone="Europe/London") == []
