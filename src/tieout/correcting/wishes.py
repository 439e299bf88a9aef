"""What a person asks to have corrected, on the command line or in a CSV."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from tieout.errors import TieoutError
from tieout.spreadsheet import unguarded
from tieout.text import printable

_ORIGIN = ("_file_name", "_line", "_delivery_id")


@dataclass(frozen=True)
class Wish:
    file: str
    """A file's name, or its delivery's id."""
    line: int
    cells: dict[str, str]
    """None at all asks for the correction to be withdrawn."""
    delivery_id: str | None = None
    is_whole_row: bool = False
    """Whether the cells are all of an exported row, of which only the edited ones are meant."""


def typed_wish(place: str, settings: list[str]) -> Wish:
    found = re.fullmatch(r"(.+):([0-9]{1,18})", place, re.DOTALL)
    if not found:
        raise TieoutError(f"{printable(place)}: write FILE:LINE, such as orders_2026-03-02.csv:17.")
    if wrong := [setting for setting in settings if "=" not in setting]:
        raise TieoutError(f"--set {printable(wrong[0])}: write COLUMN=VALUE.")
    cells = dict(setting.split("=", 1) for setting in settings)
    if len(cells) < len(settings):
        raise TieoutError("--set names a column twice.")
    return Wish(found[1], int(found[2]), cells)


def listed_wishes(path: Path) -> list[Wish]:
    """From a file as `tieout rows --rejected --csv` writes it, which a spreadsheet may have saved."""
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = re.search(r'_file_name"?([,;\t])|$', file.readline())
            file.seek(0)
            reader = csv.DictReader(
                file, delimiter=(delimiter and delimiter[1]) or ",", strict=True
            )
            rows = [(reader.line_num, row) for row in reader if any(row.values())]
    except (UnicodeError, csv.Error) as error:
        raise TieoutError(f"{path} is not CSV in UTF-8. Save it as that.") from error
    if not {"_file_name", "_line"} <= set(reader.fieldnames or ()):
        raise TieoutError(
            f"{path} lacks _file_name or _line. Start from: tieout rows FEED --rejected --csv FILE"
        )
    return [_wish_of(row, f"Line {line} of {path}") for line, row in rows]


def _wish_of(row: dict[str, str], where: str) -> Wish:
    if None in row or None in row.values() or not re.fullmatch("[0-9]{1,18}", row["_line"]):
        raise TieoutError(f"{where} does not have the header's cells, or its _line is no number.")
    cells = {name: unguarded(cell) for name, cell in row.items()}
    own = {name: cell for name, cell in cells.items() if name not in _ORIGIN}
    return Wish(cells["_file_name"], int(row["_line"]), own, row.get("_delivery_id"), True)
