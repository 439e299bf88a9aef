"""Seeded, untidy files: whichever the reader takes, the recount must take the same records from."""

import json
import os
import random

import pyarrow.parquet as pq
import pytest
from landed import value_reader
from reading import writers

from tieout.declaration.feed import Column, Feed
from tieout.reading.read import read_file
from tieout.recount.files import read_rows
from tieout.recount.values import is_invalid

FILES = int(os.environ.get("TIEOUT_FILES", "25"))
COLUMNS = (
    Column("id", "varchar", aliases=("Ref. No", "after.id")),
    Column("amt", "decimal(18,2)"),
    Column("note", "varchar", optional=True),
    Column("qty", "integer", optional=True),
)
NAMES = {
    "id": ["id", "ID", " Id ", "\ufeffid", "ref_no", "i-d"],
    "amt": ["amt", "AMT", "Amt $", "amt (€)"],
    "note": ["note", "Note:", "note %"],
    "qty": ["qty", "Qty #"],
    "other": ["memo", "Amt %", "", "id2"],
}
TEXTS = [
    "x",
    "two words",
    "",
    "",
    " ",
    "a,b",
    "a;b",
    'say "hi"',
    "a\nb",
    "NULL",
    "\\N",
    "Zoe\u0308",
]
TEXTS += [
    "EUR",
    "ABC",
    "--",
    '="007"',
    "id",
    "Total Energies",
    "it's",
    "\\",
    "5",
    "\u00a0",
    "15%",
    "2026-03-01",
    "1.3.2026",
    "(1,234.50)",
    "9:30",
]
LABELS = ["Total", "TOTAL:", "Grand Total", "Sub-total", "Total for North", "Summe", "合計", ""]
LABELS += ["Sumatra", "NET TOTAL", "Total Energies", "Sous-total", "total_1", "Total net"]


def untidy_rows(chance, has_header=True):
    def header():
        extra = chance.sample(["note", "qty", "other"], chance.randint(0, 3))
        kinds = chance.sample(["id", "amt", *extra], 2 + len(extra))
        return kinds, [chance.choice(NAMES[kind]) for kind in kinds]

    kinds, names = header() if has_header else (list(NAMES)[:4], list(NAMES)[:4])
    rows = [*[["A report"], []][: chance.randint(0, 2)], names] if has_header else []
    for number in range(chance.randint(1, 8)):
        cells = {
            "id": f"k{number}",
            "amt": chance.randrange(1, 900),
            "qty": chance.choice([None, 3]),
        }
        cells |= {"note": chance.choice(TEXTS), "other": chance.choice(TEXTS)}
        turn = chance.randrange(20)
        if turn < 4:
            cells = {kind: cell for kind, cell in cells.items() if chance.random() < 0.2}
            cells |= {"amt": 7777, chance.choice([*kinds, "id"]): chance.choice(LABELS)}
        elif turn == 4:
            cells[chance.choice(kinds)] = chance.choice(TEXTS)
        row = [cells.get(kind) for kind in kinds]
        if turn == 0:
            row = chance.choice([row[:-1], [*row, None], [*row, 5]])
        if turn == 5 and has_header:
            kinds, names = header()
        odd = {5: names, 6: names, 7: row[:-1], 8: [*row, chance.choice(TEXTS)], 9: []}
        odd |= {10: ["Printed on Monday"], 11: [""] * len(row)}
        rows.append(odd.get(turn, row))
    return rows


def text(chance, has_header=True, **dialect):
    dialect = {"delimiter": chance.choice(",;\t|"), "quotes_all": chance.random() < 0.2} | dialect
    end = chance.choice(["\n", "\r\n", "\r"])
    data = writers.delimited(untidy_rows(chance, has_header), end=end, **dialect)
    if chance.random() < 0.3:
        at = chance.choice([at for at, byte in enumerate(data) if byte < 128])
        data = data[:at] + chance.choice('" \\,\n').encode() + data[at:]
    return data.removesuffix(end.encode()) if chance.random() < 0.2 else data


def items(chance):
    found = []
    for number in range(chance.randint(1, 5)):
        item = {
            chance.choice(NAMES["id"]): chance.choice([number, f"k{number}", None, "", "Total"])
        }
        item[chance.choice(NAMES["amt"])] = chance.choice([1.5, 20, "3.25", None, True, 1e3])
        for name, values in {
            "note": [*TEXTS, 1.0, False, [1, {"é": None}], {}, "\ud800"],
            chance.choice(["after", "After"]): [None, 5, {}, {"id": "p"}, {"ID": 7}, {"id": None}],
            chance.choice(["after.id", "Ref. No"]): ["flat", None],
        }.items():
            if chance.random() < 0.4:
                item[name] = chance.choice(values)
        found.append(chance.choice([item] * 12 + [[], 7, None]))
    return found


def document(chance):
    records = items(chance)
    whole = chance.choice([records, records[0], {"meta": [{"page": 1}], "r": {"data": records}}])
    written = json.dumps(whole, indent=chance.choice([None, 0, 2]))
    return (
        chance.choice(["", "\n", "\ufeff"]) + written.replace("\n", chance.choice(["\n", "\r\n"]))
    ).encode()


def lines(chance):
    return "".join(
        json.dumps(item) + chance.choice(["\n", "\r\n", "\n\n"]) for item in items(chance)
    ).encode()


def fixed(chance):
    rows = writers.fixed_width(untidy_rows(chance, has_header=False), 16).decode().split("\n")
    return "\n".join(chance.choice([row, row.rstrip()]) for row in rows).encode()


def sheet(write):
    def make(chance):
        margin = [None] * chance.choice([0, 0, 2])
        odd = {"a;b": "#DIV/0!", "it's": "=1+1", "a,b": 4.40123e15, '="007"': 0.1 + 0.2}
        return write(
            [[*margin, *(odd.get(cell, cell) for cell in row)] for row in untidy_rows(chance)]
        )

    return make


SPANNED = tuple(
    Column(c.name, c.type, optional=c.optional, span=(16 * n + 1, 16 * n + 16))
    for n, c in enumerate(COLUMNS)
)
KINDS = {
    "found": ("csv", text, {}),
    "vouched": ("csv", text, {"quote": '"', "summary_lines": False}),
    "single": ("csv", lambda c: text(c, quote="'"), {"quote": "'", "null_values": ("x",)}),
    "unquoted": ("csv", lambda c: text(c, quote=None), {"quote": "none"}),
    "escaped": ("csv", lambda c: text(c, escape="\\"), {"escape": "\\"}),
    "long": ("txt", lambda c: text(c, delimiter="~|~"), {"delimiter": "~|~"}),
    "spaced": ("txt", lambda c: text(c, delimiter=" "), {"delimiter": " "}),
    "headless": ("csv", lambda c: text(c, has_header=False), {"header": False}),
    "trailer": ("csv", lambda c: text(c) + b"\nEND 1\n\n", {"trailer": r"^END (?P<rows>\d+)$"}),
    "amount in key": ("csv", text, {"key": ("id", "amt")}),
    "number as key": ("csv", text, {"key": ("qty",)}),
    "more required": ("csv", text, {"columns": (*COLUMNS[:3], Column("qty", "integer"))}),
    "fixed": ("txt", fixed, {"columns": SPANNED}),
    "lines": ("jsonl", lines, {}),
    "lines named json": ("json", lines, {}),
    "document": ("json", document, {}),
    "xlsx": ("xlsx", sheet(writers.xlsx), {}),
    "xls": ("xls", sheet(writers.xls), {}),
    "ods": ("ods", sheet(writers.ods), {}),
}


def readings(kind, seed, folder):
    """The file, and the lines and values that the reader and the recount find. None if it is refused."""
    extension, make, settings = KINDS[kind]
    chance = random.Random(seed)
    feed = Feed("t", **{"columns": COLUMNS, "key": ("id",), "totals": ("amt",)} | settings)
    name = chance.choice(["", "", "", "qty=4/"]) + f"t.{extension}"
    (path := folder / "file").write_bytes(data := make(chance))
    if read_file(path, name, feed, out := folder / f"{seed}.parquet").problem:
        return None
    readers = [value_reader(column, feed) for column in feed.columns]

    def values(cells):
        # The reader ends a workbook's error with a noncharacter.
        found = (read(cell or "") for read, cell in zip(readers, cells, strict=True))
        return ["!" if is_invalid(v) or (v or "").endswith("\ufdd0") else v for v in found]

    read = [
        (row["_line"], None if row["_malformed"] else values(row[c.name] for c in feed.columns))
        for row in pq.read_table(out).to_pylist()
    ]
    recounted = [(n, cells and values(cells)) for n, cells, *_ in read_rows(path, name, feed)]
    return data, read, recounted


@pytest.mark.parametrize("kind", KINDS)
def test_the_same_lines_are_records_with_the_same_values(kind, tmp_path):
    taken = {seed: found for seed in range(FILES) if (found := readings(kind, seed, tmp_path))}
    assert len(taken) > FILES / 4
    for seed, (data, read, recounted) in taken.items():
        assert recounted == read, (seed, data)
