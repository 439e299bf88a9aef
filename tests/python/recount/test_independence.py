"""The recount shares no code with the pipeline, and reads cells and files as the pipeline does."""

import ast
import gzip
import io
import random
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from harness import REPOSITORY
from landed import value_reader
from recount.compared import disagreements

from tieout.declaration.feed import Column, Feed
from tieout.reading.amounts import read_amount
from tieout.recount import piles
from tieout.recount.values import folded, is_invalid

PIPELINE = (
    "tieout.reading",
    "tieout.labelling",
    "tieout.landing",
    "tieout.judging",
    "tieout.slicing",
)


def test_it_imports_nothing_from_the_pipeline():
    named = []
    for path in (REPOSITORY / "src/tieout/recount").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                named += [prefix + alias.name for alias in node.names]
    script = "import sys, tieout.recount.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "csv" in named and "tieout.recount.derive" in loaded
    assert [name for name in named + loaded if name.startswith(PIPELINE)] == []


@pytest.mark.parametrize(("mark", "symbol"), [(".", None), (".", "$"), (",", "kr.")])
@pytest.mark.parametrize("kind", ["decimal(8,2)", "decimal(2,2)", "integer"])
def test_random_numbers_are_read_as_the_pipeline_reads_them(mark, symbol, kind):
    column = Column("n", kind)
    feed = Feed("t", (column,), ("n",), decimal_mark=mark, currency_symbol=symbol)
    read, dice = value_reader(column, feed), random.Random(1)
    parts = ["1", "0", "25", "000", "50", "2147483648", *".,,-+() e\u2212\u00a0", symbol or "$"]
    valid = 0
    for _ in range(6000):
        text = "".join(dice.choices(parts, k=dice.randint(1, 5))).strip() or "0"
        value = read(text)
        assert (None if not value or is_invalid(value) else Decimal(value)) == read_amount(
            text, column, feed
        ), text
        valid += not is_invalid(value)
    assert valid > 100


def test_case_is_folded_as_sql_folds_it():
    text = "".join(map(chr, range(32, 0x3000))) + " ΟΔΟΣ"
    [expected] = duckdb.connect().execute("select lower($1), upper($1)", [text]).fetchall()
    assert (folded(text, "lower"), folded(text, "upper")) == expected


COLUMNS = {
    "id": {"type": "varchar", "aliases": "No."},
    "amt": "decimal(18,2)",
    "at": {"type": "timestamp", "optional": True},
    "day": {"type": "date", "optional": True, "format": "%d/%m/%Y"},
}
TYPED = {
    "id": pa.array([7, None, 9]),
    "amt": pa.array([0.1, 12.345, None], pa.float32()),
    "at": pa.array(
        [datetime(2026, 3, 2, 9, 0, 0, 500, UTC), None, None], pa.timestamp("ns", "UTC")
    ),
    "day": pa.array([date(2026, 3, 2), None, date(2026, 1, 13)]),
}
FILES = {
    "above.csv": ({}, 'Report "x\n\n No ;AMT;;\r\n1;"2.5";\r;;\n"a\nb";3\n4\n5;6;7\nTotal;5.5\n'),
    "hint.txt": ({}, "\ufeffsep=~\nid~amt~x\n 1 ~ 2 ~\n~~y\n"),
    "wide.csv.gz": ({"encoding": "utf-16"}, "amt\tid\n1\té\n"),
    "trailer.csv": ({"trailer": r"^T,(?P<rows>\d+)$"}, "id,amt\nT,5\n1,2\nT,2\n\n"),
    "a.jsonl": (
        {"decimal_mark": ","},
        '{"ID": 1.50, "amt": 1.50}\n\n[1]\n{"id": {"a": [1.0, true]}, "amt": null}\n{"id": "\\ud800"}\n',
    ),
    "a.parquet": ({"timezone": "Asia/Tokyo"}, TYPED),
    "a.parquet.gz": ({}, TYPED),
}


def test_files_give_the_records_that_the_pipeline_finds(landing):
    feed = {"delivers": "changes", "publish": "fact", "key": ["id"], "totals": ["amt"]}
    for number, (name, (settings, content)) in enumerate(FILES.items()):
        if isinstance(content, dict):
            pq.write_table(pa.table(content), buffer := io.BytesIO())
            data = buffer.getvalue()
        else:
            data = content.encode(settings.get("encoding", "utf-8"))
        landing.declare(**{f"t{number}": feed | settings | {"columns": COLUMNS}})
        landing.drop({f"t{number}_{name}": gzip.compress(data) if name.endswith(".gz") else data})
    landing.land()
    assert [disagreements(landing, name) for name in landing.feeds] == [{}] * len(FILES)


def test_piles_keep_each_key_together_and_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(piles, "CELLS_IN_MEMORY", 500)
    dealt = piles.Piles(tmp_path, 2000, 1)
    dealt.add("a", (((str(n % 500),), n) for n in range(2000)))
    groups = [found for (found,) in dealt.groups("a")]
    assert max(map(len, groups)) < 100
    assert sorted([n for _, n in entries] for found in groups for entries in found.values()) == [
        list(range(key, 2000, 500)) for key in range(500)
    ]
