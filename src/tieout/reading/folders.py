"""Columns that folders named `column=value` supply."""

from urllib.parse import unquote

from tieout.declaration.feed import Feed
from tieout.reading.header import claims_to

_NULL = "__HIVE_DEFAULT_PARTITION__"


def folder_values(name: str, feed: Feed) -> dict[str, str]:
    """By declared column. `name` starts below the fixed folders of `files`, which count too."""
    steps = (feed.files or "").split("/")[:-1]
    fixed = next((at for at, step in enumerate(steps) if set(step) & set("*?[")), len(steps))
    pairs = partitions_in("/".join([*steps[:fixed], name]))
    if not pairs:
        return {}
    claims = claims_to([column for column, _ in pairs], feed, has_order=False)
    return {owner: pairs[max(c.position for c in own)][1] for owner, own in claims.items()}


def partitions_in(path: str) -> list[tuple[str, str]]:
    """The column and the value of each such folder."""
    pairs = (step.split("=", 1) for step in path.split("/")[:-1] if is_partition(step))
    return [(unquote(column), "" if value == _NULL else unquote(value)) for column, value in pairs]


def is_partition(folder: str) -> bool:
    return "=" in folder
