"""What a feed's `files` says, wherever the files are."""

import glob
import re

from tieout.declaration.feed import Feed

IN_TRANSIT = re.compile(r"^~\$|\.(tmp|temp|part|partial|filepart|crdownload|download)$", re.I)
WILDCARD = re.compile(r"[*?[]")


def patterns_of(feed: Feed) -> list[str]:
    """Those of its files and of their sidecars."""
    suffixes = ["", glob.escape(feed.sidecar.suffix)] if feed.sidecar else [""]
    return [feed.files + suffix for suffix in suffixes] if feed.files else []


def rivals_of(feed: Feed, feeds: list[Feed]) -> list[Feed]:
    """Where two patterns match, as `orders_*` and `orders_lines_*` do, the longer fixed part wins."""
    own = len(_fixed_part(feed.files or ""))
    return [other for other in feeds if len(_fixed_part(other.files or "")) > own]


def fixed_folder(pattern: str) -> str:
    return _fixed_part(pattern).rpartition("/")[0]


def not_deliveries(feed: Feed) -> str:
    """A regular expression for the files that match a feed's pattern and are no delivery."""
    sidecars = f"|{re.escape(feed.sidecar.suffix)}$" if feed.sidecar else ""
    return f"(?i){IN_TRANSIT.pattern}{sidecars}"


def _fixed_part(pattern: str) -> str:
    return WILDCARD.split(pattern)[0]
