"""File names in the order in which people read them."""

import re
from functools import lru_cache

NameOrder = tuple[tuple[str | int, ...], str]

_EXTENSION = re.compile(r"(\.[A-Za-z][A-Za-z0-9]{0,7})?(\.gz)?$", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def name_order(name: str) -> NameOrder:
    """`x_9` comes before `x_10`, and `x.csv` before `x (1).csv`. Only equal names tie."""
    runs = re.split(r"([0-9]+)", _EXTENSION.sub("", name).casefold())
    return tuple(int(run) if at % 2 else run for at, run in enumerate(runs)), name
