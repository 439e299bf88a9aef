"""CSV in which a spreadsheet finds no formula, whatever a sender wrote.

An apostrophe goes before a cell that would be run. Text that looks as if it had been given one
gets another, so that `unguarded` can undo it.
"""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.sql import literal

if TYPE_CHECKING:
    from tieout.warehouses.reader import Warehouse

OF_A_REJECT = ("reject_reason", "reject_reasons", "raw_text", "hint", "is_resolved")
"""The columns that an export of rejects has beside the declared ones."""

_FORMULA = r"'*[-+=@\t\r]"
_NUMBER = r"[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_RUNS = re.compile(rf"(?!{_NUMBER}\Z){_FORMULA}")


def write_csv(warehouse: "Warehouse", query: str, path: Path) -> None:
    cell = "columns(*)::varchar"
    is_formula = (
        f"regexp_matches({cell}, {literal(f'^{_FORMULA}')}) "
        f"and not regexp_full_match({cell}, {literal(_NUMBER)})"
    )
    cells = f"select if({is_formula}, chr(39) || {cell}, {cell}) from ({query})"
    warehouse.execute(f"copy ({cells}) to {literal(path.resolve())} (format csv)")


def csv_line(cells: Iterable[object]) -> str:
    """For rows that are in hand. It ends in a line end."""
    texts = ("" if cell is None else str(cell) for cell in cells)
    line = io.StringIO()
    csv.writer(line).writerow(f"'{text}" if _RUNS.match(text) else text for text in texts)
    return line.getvalue()


def name_as_sent(column: str) -> str:
    """A declared column's name in an export of rejects."""
    is_taken = column.lower() in (*OF_A_REJECT, "delivery_id", "file_name", "line")
    return f"{column}_as_sent" if is_taken else column


def unguarded(cell: str) -> str:
    return re.sub(f"^'(?={_FORMULA})", "", cell)
