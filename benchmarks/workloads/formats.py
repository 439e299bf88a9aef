"""The same synthetic orders in each format that tieout reads. All of them are valid."""

import os
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.workloads.orders import COLUMNS, orders
from benchmarks.workloads.workload import Workload, connect, fingerprint

Writer = Callable[[str, Path], None]
"""Writes the rows of a query to a file."""

WIDTHS = dict(zip(COLUMNS, [15, 10, 8, 11, 10, 3, 10, 10, 19], strict=True))


@dataclass(frozen=True)
class Format:
    extension: str
    write: Writer
    settings: dict[str, str] = field(default_factory=dict)
    rows: int = 1_000_000
    has_spans: bool = False

    def workload(self, scale: float) -> Workload:
        workload = orders(scale, fact_rows=self.rows)
        [table] = workload.feeds
        table["config"]["meta"]["tieout"] |= self.settings
        start = 1
        for column in table["columns"] if self.has_spans else []:
            end = start + WIDTHS[column["name"]]
            column["config"] = {"meta": {"tieout": {"span": [start, end - 1]}}}
            start = end
        return workload

    def written(self, name: str, scale: float, data: Path) -> Path:
        """The file, which is generated only once."""
        sql = records(self.workload(scale))
        path = data / fingerprint(sql, name, Path(__file__).read_bytes())
        path /= f"orders_2025-01-01{self.extension}"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"partial{self.extension}")
            self.write(sql, partial)
            os.utime(partial, (time.time() - 60,) * 2)
            partial.rename(path)
        return path


def records(workload: Workload) -> str:
    typed = ", ".join(f"{name}::{kind} as {name}" for name, kind in COLUMNS.items())
    return f"select {typed} from ({workload.first_table})"


def _copy(options: str, note: str = "") -> Writer:
    """A `note` follows the status of one order in twenty."""

    def write(sql: str, path: Path) -> None:
        status = f"if(hash(order_id) % 20 = 0, status || '{note}', status) as status"
        with connect() as database:
            query = f"select * replace ({status}) from ({sql})"
            database.execute(f"copy ({query}) to ? ({options})", [str(path)])

    return write


def _zipped(sql: str, path: Path) -> None:
    plain = path.with_suffix(".csv")
    _copy("format csv")(sql, plain)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(plain, "orders.csv")
    plain.unlink()


def _fixed_width(sql: str, path: Path) -> None:
    line = " || ".join(f"rpad({name}::varchar, {width}, ' ')" for name, width in WIDTHS.items())
    with connect() as database:
        database.sql(f"select {line} from ({sql})").write_csv(str(path), header=False)


def _workbook(sql: str, path: Path) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("orders")
    with connect() as database:
        for row in [list(COLUMNS), *database.execute(sql).fetchall()]:
            sheet.append(row)
    book.save(path)


PLAIN, PARQUET, WORKBOOK = "csv", "parquet", "xlsx"
FORMATS = {
    PLAIN: Format(".csv", _copy("format csv")),
    "line-breaks": Format(".csv", _copy("format csv", "\nleave at the door")),
    "quoted": Format(".csv", _copy("format csv, force_quote *")),
    "long-delimiter": Format(".txt", _copy("format csv, delimiter '~|~'"), {"delimiter": "~|~"}),
    "escapes": Format(
        ".csv", _copy("format csv, quote ''", "\\, gift"), {"escape": "\\", "quote": "none"}
    ),
    "fixed-width": Format(".txt", _fixed_width, has_spans=True),
    "zip": Format(".zip", _zipped),
    "jsonl": Format(".jsonl", _copy("format json")),
    "json-array": Format(".json", _copy("format json, array true")),
    PARQUET: Format(".parquet", _copy("format parquet")),
    WORKBOOK: Format(".xlsx", _workbook, rows=200_000),
}
