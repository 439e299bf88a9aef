"""Random tables, written in each format and landed, give back their values. Damaged ones never crash."""

import gzip
import os
import random
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial

import pytest
from harness import plain
from landed import loaded
from reading import writers

from tieout.declaration.feed import Column

TYPES = {"id": "varchar", "note": "varchar", "n": "bigint", "amt": "decimal(18,2)"}
TYPES |= {"day": "date", "at": "timestamp", "ok": "boolean"}
PIECES = [*"ab7é金#=,;|\t\"'\\~þ{}", "x y", "\n", "NULL", "id", "😀"]
SPANS = {name: {"span": [30 * at + 1, 30 * at + 30]} for at, name in enumerate(TYPES)}

FORMATS = {
    "csv": ("csv", writers.delimited, {}),
    "excel": ("csv", partial(writers.delimited, delimiter=";", end="\r\n", quotes_all=True), {}),
    "single": ("txt", partial(writers.delimited, delimiter="|", quote="'"), {"quote": "'"}),
    "thorn": (
        "dat",
        partial(writers.delimited, delimiter="¶", quote="þ", quotes_all=True),
        {"delimiter": "¶", "quote": "þ"},
    ),
    "escaped": ("csv", partial(writers.delimited, escape="\\", quotes_all=True), {"escape": "\\"}),
    "dump": (
        "tsv",
        lambda rows: writers.delimited(rows[1:], "\t", None, "\\"),
        {"escape": "\\", "quote": "none", "header": False},
    ),
    "long": ("txt", partial(writers.delimited, delimiter="~|~"), {"delimiter": "~|~"}),
    "fixed": ("txt", lambda rows: writers.fixed_width(rows[1:], 30), {}),
    "lines": ("jsonl", writers.json_lines, {}),
    "array": ("json", partial(writers.json_document, gap=""), {}),
    "document": ("json", partial(writers.json_document, around='{"a": [1], "b": {"c": %s}}'), {}),
    "parquet": ("parquet", writers.parquet, {}),
    "xlsx": ("xlsx", writers.xlsx, {}),
    "xls": ("xls", writers.xls, {}),
    "ods": ("ods", writers.ods, {}),
    "zip": ("zip", lambda rows: writers.zipped({"t.csv": writers.delimited(rows)}), {}),
    "gzip": ("json.gz", lambda rows: gzip.compress(writers.json_document(rows)), {}),
}


def random_rows(rng, name, count):
    pieces = [p for p in PIECES if p not in {"fixed": "\n", "ods": "\t"}.get(name, "")]
    rows = []
    for number in range(count):
        at = datetime(1950, 1, 1) + timedelta(seconds=rng.randrange(100 * 365 * 86400))
        values = [
            f"<{''.join(rng.choices(pieces, k=rng.randrange(6)))}>",
            rng.randrange(-(10**15), 10**15) // 10 ** rng.randrange(15),
            Decimal(rng.randrange(-(10**15), 10**15) // 10 ** rng.randrange(15)).scaleb(-2),
            date(1950, 1, 1) + timedelta(rng.randrange(40_000)),
            at,
            rng.random() < 0.5,
        ]
        rows.append([f"0{number}", *(None if rng.random() < 0.2 else value for value in values)])
    return rows


@pytest.mark.parametrize("seed", range(int(os.environ.get("TIEOUT_SEEDS", "1"))))
def test_random_tables_are_read_back(landing, chunk_bytes, seed):
    rng, tables, feeds, files = random.Random(seed), {}, {}, {}
    chunk_bytes(rng.choice([500, 3000]))
    for name, (extension, write, settings) in FORMATS.items():
        columns = {c: {"type": t} | (SPANS[c] if name == "fixed" else {}) for c, t in TYPES.items()}
        feeds[name] = {"delivers": "changes", "publish": "fact", "key": ["id"], "totals": ["amt"]}
        feeds[name] |= settings | {"columns": columns}
        tables[name] = random_rows(rng, name, 150)
        files[f"{name}_2026-03-01.{extension}"] = write([list(TYPES), *tables[name]])
    landing.declare(**feeds).load(files)
    listed = ", ".join(f'"{column}"' for column in TYPES)
    for name, rows in tables.items():
        found = landing.rows(f"select {listed} from {loaded(name)} order by _line")
        assert found == [tuple(map(plain, row)) for row in rows], name


@pytest.mark.parametrize("name", FORMATS)
def test_a_damaged_file_is_read_or_refused(read, chunk_bytes, name):
    extension, write, settings = FORMATS[name]
    spans = SPANS if name == "fixed" else {}
    columns = [
        Column(c, t, span=tuple(spans[c]["span"]) if spans else None) for c, t in TYPES.items()
    ]
    rng = random.Random(name)
    whole = write([list(TYPES), *random_rows(rng, name, 6), ["Total", *[None] * 2, 1, *[None] * 3]])
    assert read(whole, f"t.{extension}", columns=columns, **settings).reading.rows == 6
    for _ in range(int(os.environ.get("TIEOUT_DAMAGES", "15"))):
        chunk_bytes(rng.choice([50, 1 << 20]))
        data = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            at, source = rng.randrange(len(data)), rng.randrange(len(data))
            patch = rng.choice(
                [rng.randbytes(1), data[source : source + rng.randrange(40)], b'"', b"\r"]
            )
            data[at : at + rng.choice([0, 1, len(patch)])] = patch
        # The fixture checks that what was written has the rows that were counted.
        reading = read(bytes(data), f"t.{extension}", columns=columns, **settings).reading
        assert bool(reading.problem) == bool(reading.detail)
