"""Find the columns of fixed-width text, where blanks run down between them."""

import re
from collections import Counter
from itertools import pairwise

from tieout.draft.shapes.rows import has_data, numbered
from tieout.draft.shapes.shape import Field, Shape
from tieout.reading.labels import has_total_word

_ROOM = 20
"""For longer values in the last column, since text outside every span is ignored."""
_FEWEST_FOR_ONE_BLANK = 10
_CLOCK = re.compile(r"\d\d:\d\d\S*")
_CHECK = "The spans follow the blanks between columns. Check them against the sender's layout."

Run = tuple[int, int]
"""Where the text of a column starts and ends, as in a slice."""


def fixed_shape(files: list[list[bytes]], header: bool | None) -> Shape | None:
    """From the first lines of each file. None unless the columns are evident."""
    texts = [[line.decode().rstrip("\r\n") for line in lines if line.strip()] for lines in files]
    length = Counter(len(line) for lines in texts for line in lines).most_common(1)[0][0]
    # A title, a summary line or a trailer need not keep to the columns.
    lines = [
        line
        for lines in texts
        for at, line in enumerate(lines, 1)
        if (at == 1 or not has_total_word(line))
        and (1 < at < len(lines) or "  " in line or 4 * len(line) > 3 * length)
    ]
    if len(lines) < 2 or any("\t" in line for line in lines):
        return None
    runs = _runs(lines)
    cells = [[line[start:end].strip() for start, end in runs] for line in lines]
    is_delimited = any(cell[:1] == "," or cell[-1:] == "," for row in cells for cell in row)
    if len(runs) < 2 or is_delimited or not any("  " in line.strip() for line in lines):
        return None
    if header is None:
        header = all(cells[0]) and not has_data(cells[0]) and any(map(has_data, cells[1:]))
    records = [line for line in lines if not header or line != lines[0]] or lines
    edges = [0, *(_edge(records, *pair) for pair in pairwise(runs)), runs[-1][1] + _ROOM]
    if len(set(map(len, records))) == 1:
        edges[-1] = max(len(records[0]), runs[-1][1])
    fields = [
        Field(name, is_left_out=any(len(line) <= start for line in records), span=(start + 1, end))
        for name, (start, end) in zip(
            cells[0] if header else numbered(len(runs)), pairwise(edges), strict=True
        )
    ]
    return Shape(fields, notes=[_CHECK])


def _runs(lines: list[str]) -> list[Run]:
    used = {at for line in lines for at, char in enumerate(line) if char != " "}
    picture = "".join("x" if at in used else " " for at in range(max(used) + 1))
    runs: list[Run] = []
    for found in re.finditer("x+", picture):
        if runs and found.start() - runs[-1][1] == 1 and _is_one(lines, runs[-1], found.span()):
            runs[-1] = runs[-1][0], found.end()
        else:
            runs.append(found.span())
    return runs


def _is_one(lines: list[str], left: Run, right: Run) -> bool:
    """Whether the single blank between them lies inside the values, as between words."""
    pairs = [(line[slice(*left)], line[slice(*right)]) for line in lines]
    both = [(before, after) for before, after in pairs if after.strip()]
    if any(before.endswith(" ") or after.startswith(" ") for before, after in both):
        return False
    if all(_CLOCK.fullmatch(after.strip()) or after.strip() in ("CR", "DR") for _, after in both):
        return True
    is_data = any(has_data([before.strip(), after.strip()]) for before, after in both)
    return not is_data and len(both) < max(len(lines) // 2, _FEWEST_FOR_ONE_BLANK)


def _edge(records: list[str], left: Run, right: Run) -> int:
    """The blanks between two columns go to the one whose longer values would fill them."""
    grows_left, grows_right = _is_flush_right(records, right), not _is_flush_right(records, left)
    if grows_left and grows_right:
        return (left[1] + right[0]) // 2
    return left[1] if grows_left else right[0]


def _is_flush_right(records: list[str], run: Run) -> bool:
    cells = [cell for line in records if (cell := line[slice(*run)].rstrip())]
    starts, ends = {len(cell) - len(cell.lstrip()) for cell in cells}, set(map(len, cells))
    is_amount = all(re.fullmatch(r" *-?\d[\d,.]*-?", cell) for cell in cells)
    return len(starts) > 1 or (len(ends) == 1 and is_amount)
