"""Label the records of some deliveries, count them, and give the rows that are to be stored."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from duckdb import DuckDBPyConnection

from tieout.declaration.feed import Feed
from tieout.labelling.files import TextFile, branches
from tieout.labelling.hints import hint_for
from tieout.labelling.work import Work
from tieout.reading.cells import read_key
from tieout.reading.functions import define_functions
from tieout.sql import Row, among, literal

__all__ = ["Anchor", "Labelled", "Stored", "TextFile", "label"]


@dataclass(frozen=True)
class Anchor:
    """A stored snapshot among the files. What all others repeat of it is counted, but not typed."""

    delivery_id: str
    unloaded_keys: str
    """A relation with the `_key` of its stored records that are not loaded, absent or retired."""
    keys: int | None = None
    """How many it has, if each of its records has a key of its own. Then less needs looking for."""
    has_past: bool = False
    """Whether most of its records are older versions of a key, as in a first file with all history."""


@dataclass(frozen=True)
class Stored:
    query: str
    """The rows to append to records_<feed>."""
    repeats: int
    """How many keys the attempted snapshots held that needed no new row."""
    findings: list[Row]


class Labelled:
    outcomes: str
    """A relation of the records in play, typed, each with its `_outcome`."""
    counts: list[Row]
    profiles: dict[str, Row]

    def __init__(
        self, work: Work, feed: Feed, files: Sequence[TextFile], anchor: Anchor | None
    ) -> None:
        self._work, self._feed, self._files = work, feed, files
        self._ids = {file.delivery_id for file in files}
        self._anchor: Anchor | None = None
        self.counts, self.profiles = [], {}
        scans = branches(feed, files, anchor.delivery_id if anchor else None)
        work.keep("view", "landed", branches=scans)
        self.lines = work.query("lines")
        if files or feed.replaces:
            define_functions(work.session)
        if files:
            self._label(anchor)
        else:
            self.outcomes = work.names["outcomes"] = work.keep("table", "no_outcomes")

    def keys_lacking(self, earlier: list[str], later: list[str]) -> int:
        """How many keys of the earlier deliveries are in none of the later ones."""
        self._mind_empty_deliveries([*earlier, *later])
        found = self._work.rows("keys_lacking", earlier=among(earlier), later=among(later))
        return int(found[0]["key_count"])

    def records(self, loads: Sequence[Row]) -> Stored:
        """What these new rows of `ops._loads` store. Nothing is written once this has returned."""
        work, feed = self._work, self._feed
        self._mind_empty_deliveries([load["delivery_id"] for load in loads])
        work.keep("table", "loads", rows=json.dumps(list(loads), default=str))
        is_compared = any(load.get("repeats") or load.get("expected") for load in loads)
        if is_compared:
            work.keep("table", "differences")
        query = f"select * from {work.keep('view', 'records', is_compared=is_compared)}"
        if not is_compared:
            return Stored(query, 0, [])
        attempted = [self.profiles.get(row["delivery_id"]) for row in loads if row["is_attempt"]]
        quiet = max((profile["quiet_keys"] for profile in attempted if profile), default=0)
        findings = [] if feed.on_absent == "retire" else work.rows("absent_but_kept")
        findings += work.rows("went_backwards") if feed.updated_at else []
        return Stored(query, work.rows("repeats")[0]["key_count"] + quiet, findings)

    def _label(self, anchor: Anchor | None) -> None:
        work = self._work
        self._anchor = work.names["anchor"] = anchor
        if anchor:
            work.names["quiet_key"] = read_key(self._feed, is_strict=anchor.keys is None)
            others = ", ".join(map(literal, sorted(self._ids - {anchor.delivery_id})))
            work.keep("table", "keys_in_play", others=f"[{others}]", is_one=len(self._ids) == 2)
        work.keep("table", "typed")
        work.rows("ranking")
        self.outcomes = work.keep("view", "outcomes")
        if faults := work.rows("faults"):
            hints = [row | {"hint": hint_for(row["fault"], self._feed)} for row in faults]
            work.rows("hints", rows=json.dumps(hints))
        work.keep("table", "tally")
        counted = {file.delivery_id for file in self._files if not file.is_neighbour}
        self.counts = [row for row in work.rows("counts") if row["delivery_id"] in counted]
        self.profiles = {row["delivery_id"]: row for row in work.rows("profiles")}
        if anchor and anchor.keys is not None and not self._has_each_quiet_key_once(anchor):
            self._label(replace(anchor, keys=None))

    def _has_each_quiet_key_once(self, anchor: Anchor) -> bool:
        """A file that repeats a line of the anchor's has more quiet records than that has."""
        in_play = self.profiles.get(anchor.delivery_id, {}).get("distinct_keys", 0)
        others = self._ids - {anchor.delivery_id}
        quiet = {self.profiles.get(id, {}).get("quiet_keys") for id in others}
        return quiet <= {(anchor.keys or 0) - in_play}

    def _mind_empty_deliveries(self, ids: list[str]) -> None:
        """A snapshot without records has no file, and lacks every key. Then none is quiet."""
        if self._anchor and not self._ids.issuperset(ids):
            self._label(None)


@contextmanager
def label(
    session: DuckDBPyConnection, feed: Feed, files: Sequence[TextFile], anchor: Anchor | None = None
) -> Iterator[Labelled]:
    """The work is done in temporary tables of `session`, which are dropped on exit."""
    with closing(Work(session, feed)) as work:
        yield Labelled(work, feed, files, anchor)
