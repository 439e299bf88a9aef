"""A whole table against all that it has delivered, by the marks of their rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tieout.capture.columns import MARKS, can_rank
from tieout.capture.delivered import Delivered


@dataclass(frozen=True)
class Comparison:
    """Each property is a query in brackets."""

    delivered: Delivered
    seen: str
    """The marks of the table's rows."""
    known: str
    """The marks of the delivered rows, with `_tieout_order`."""

    @classmethod
    def of(cls, delivered: Delivered) -> "Comparison":
        """Each query reads both sides again, and hashes only if it needs to."""
        return cls(
            delivered,
            f"(select {MARKS} from ({delivered.source.columns.marked()}))",
            f"(select {MARKS}, _tieout_order from ({delivered.columns.marked()}))",
        )

    @contextmanager
    def stored(self) -> Iterator["Comparison"]:
        """The same, with each side read once."""
        source = self.delivered.source
        with (
            source.table("seen", f"from {self.seen}") as seen,
            source.table("known", f"from {self.known}") as known,
        ):
            yield Comparison(self.delivered, seen, known)

    @property
    def changed(self) -> str:
        """The table's versions whose rows are not those of the last delivery that had them."""
        return f"""(
            with sides as (
                select _tieout_key, _tieout_version, _tieout_row, null as place from {self.seen}
                union all
                select _tieout_key, _tieout_version, _tieout_row, _tieout_order from {self.known}
            ),
            distinct_rows as (
                select _tieout_version, any_value(_tieout_key) as _tieout_key,
                    bool_or(place is null) as is_seen, max(place) as place
                from sides
                group by _tieout_version, _tieout_row
            )
            select _tieout_version, any_value(_tieout_key) as _tieout_key
            from distinct_rows
            group by _tieout_version
            having bool_or(is_seen) and (
                bool_or(place is null)
                or min(place) filter (is_seen) < max(place)
                or max(place) filter (not is_seen) = max(place)
            )
        )"""

    @property
    def lost(self) -> str:
        """The delivered keys that the table no longer has."""
        return f"(select distinct _tieout_key from {self._delivered_keys('anti')})"

    @property
    def kept(self) -> str:
        return f"(select distinct _tieout_key from {self._delivered_keys('semi')})"

    @property
    def older(self) -> str:
        """The keys of which every row in the table is outranked by one that was delivered."""
        ranks = f"where {can_rank(self.delivered.source.feed)}"
        top = "_tieout_key, max((_tieout_stamp, _tieout_sequence))"
        return f"""(
            select _tieout_key
            from (select {top} as present from {self.seen} {ranks} group by _tieout_key)
            inner join (select {top} as sent from {self.known} {ranks} group by _tieout_key)
                using (_tieout_key)
            where present < sent
        )"""

    def _delivered_keys(self, join: str) -> str:
        return (
            f"{self.known} {join} join {self.seen} using (_tieout_key) "
            "where _tieout_key is not null"
        )
