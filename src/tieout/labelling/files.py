"""The files to label, and how sql/landed.sql reads them."""

import glob
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.sql import literal


@dataclass(frozen=True)
class TextFile:
    """One file's records, as `read_file` writes them. The parts of a delivery come in order."""

    path: Path
    delivery_id: str
    name: str
    future_after: datetime
    is_neighbour: bool = False
    """It is there for comparison only, and is not counted."""
    slot: str = ""
    """For additions, what tells its rows from equal ones of other deliveries. A re-delivery shares it."""


def branches(feed: Feed, files: Sequence[TextFile], anchor_id: str | None) -> list[dict[str, str]]:
    """Files of one role are read in one scan, since a scan each takes long to plan."""
    hides_index = any(column.name.lower() == "file_index" for column in feed.columns)
    parts: Counter[str] = Counter()
    groups: dict[object, list[dict[str, object]]] = {}
    for file in files:
        parts[file.delivery_id] += 1
        is_anchor = file.delivery_id == anchor_id
        role = file if hides_index else (file.is_neighbour, is_anchor)
        facts = vars(file) | {"part": parts[file.delivery_id], "is_anchor": is_anchor}
        groups.setdefault(role, []).append(facts)
    return [
        {name: _by_file([file[name] for file in group]) for name in group[0]}
        | {"paths": ", ".join(literal(glob.escape(str(file["path"]))) for file in group)}
        for group in groups.values()
    ]


def _by_file(values: list[object]) -> str:
    if len(set(values)) == 1:
        return literal(values[0])
    return f"[{', '.join(map(literal, values))}][file_index::bigint + 1]"
