"""SQL for a feed's declared columns over a relation that has the source's own names and types."""

import json
import re
from dataclasses import replace

from duckdb import DuckDBPyConnection

from tieout.declaration.feed import Column, Feed
from tieout.reading.cells import instant, read_cell
from tieout.reading.header import claims_to
from tieout.sql import joined, literal, quoted

MARKS = "_tieout_key, _tieout_stamp, _tieout_sequence, _tieout_row, _tieout_version"
"""What `Columns.marked` adds to a row."""


class Columns:
    def __init__(self, session: DuckDBPyConnection, feed: Feed, query: str) -> None:
        self.feed, self.query = feed, query
        described = session.execute(f"describe {query}").fetchall()
        self.types: dict[str, str] = {row[0]: row[1] for row in described}
        self._claims = claims_to(list(self.types), feed, has_order=False)

    def names(self, column: Column) -> list[str]:
        """The nearest first. Several only over archived files, if the source renamed the column."""
        names = list(self.types)
        return [names[claim.position] for claim in self._claims.get(column.name, [])]

    @property
    def declared(self) -> list[str]:
        """The names that are nearest to a declared column's spellings, in the relation's order."""
        wanted = {
            claim.position
            for claims in self._claims.values()
            for claim in claims
            if claim.distance == min(c.distance for c in claims if c.spelling == claim.spelling)
        }
        return [name for position, name in enumerate(self.types) if position in wanted]

    def value(self, column: Column) -> str:
        return _first([quoted(name) for name in self.names(column)], "varchar")

    def typed(self, column: Column) -> str:
        """As landing would read it. Null if it is blank or does not fit."""
        if column.type == "timestamp":
            return self.instant(column)
        return _first([self._typed(column, name) for name in self.names(column)], column.type)

    def instant(self, *columns: Column) -> str:
        """The first that is not blank, in UTC. Null too where the text is not a time."""
        found = [self._instant(column, name) for column in columns for name in self.names(column)]
        return _first(found, "timestamp")

    @property
    def stamp(self) -> str:
        return self.instant(*map(self.feed.column, self.feed.updated_at))

    @property
    def key(self) -> str:
        """As text, or null if a part that may not be blank is."""
        columns = [self.feed.column(name) for name in self.feed.key]
        parts = [self._key_part(column) for column in columns]
        needed = [f"{p} is not null" for c, p in zip(columns, parts, strict=True) if not c.nullable]
        return f"case when {' and '.join(needed) or 'true'} then {joined(parts)} end"

    def among(self, keys: str) -> str:
        """A condition that spares the rows of all other keys their hashing."""
        return f"{self.key} in (select _tieout_key from {keys})"

    def marked(self, where: str = "true") -> str:
        """Each row with the `MARKS`. Rows of one version rank equally, but for their delivery."""
        feed = self.feed
        cells = [self._text(column) for column in feed.columns]
        sequence = self.value(feed.column(feed.sequence)) if feed.sequence else "null"
        version = ["_tieout_key", "_tieout_stamp::varchar", "_tieout_sequence::varchar"]
        return f"""
            select
                *,
                {self.key} as _tieout_key,
                {self.stamp} as _tieout_stamp,
                try_cast({sequence} as decimal(38, 10)) as _tieout_sequence,
                md5_number({joined(cells)}) as _tieout_row,
                if(_tieout_key is null, _tieout_row, md5_number({joined(version)})) as _tieout_version
            from ({self.query})
            where {where}
        """

    def _key_part(self, column: Column) -> str:
        """Text is typed first, so that 007 and 7 are one integer."""
        text = _trimmed(self.value(column))
        is_text = "VARCHAR" in (self.types[name] for name in self.names(column))
        if column.type == "varchar":
            return read_cell(self.feed, column, text)
        return f"coalesce(({self.typed(column)})::varchar, {text})" if is_text else text

    def _typed(self, column: Column, name: str) -> str:
        """The feed's notation and the column's formats are for text, and not for a source's own types."""
        feed, kind = self.feed, self.types[name]
        if kind != "VARCHAR":
            feed = replace(feed, decimal_mark=".")
        if kind == "DATE" or kind.startswith("TIMESTAMP"):
            column = replace(column, formats=())
        if kind == "TIMESTAMP WITH TIME ZONE" and column.type == "date":
            return read_cell(
                feed, column, f"timezone({literal(feed.timezone)}, {quoted(name)})::varchar"
            )
        return read_cell(feed, column, _trimmed(quoted(name)))

    def _text(self, column: Column) -> str:
        """The same for one value under several types, since the table's may have been altered."""
        value, kinds = self.value(column), [self.types[name] for name in self.names(column)]
        if column.name == self.feed.hard_deletes:  # Windows from before that setting lack it.
            return f"coalesce({value}::varchar, 'false')"
        if kinds == ["DATE"]:
            return f"{value}::varchar || ' 00:00:00'"
        if len(kinds) == 1 and re.fullmatch(r"DECIMAL\(\d+, ?[1-9]\d*\)", kinds[0]):
            return f"rtrim(rtrim({value}::varchar, '0'), '.')"
        return f"{value}::varchar"

    def _instant(self, column: Column, name: str) -> str:
        value, kind, zone = quoted(name), self.types[name], literal(self.feed.timezone)

        def from_local(clock: str) -> str:
            # A bare column lets DuckDB hand the window's bounds to the source.
            is_utc = self.feed.timezone == "UTC"
            return clock if is_utc else f"first_instant({clock}, {zone})"

        if kind == "TIMESTAMP WITH TIME ZONE":
            return f"timezone('UTC', {value})"
        if kind == "DATE" or kind.startswith("TIMESTAMP"):
            return from_local(f"{value}::timestamp")
        return instant(self.feed, column, self._typed(column, name))


def key_text(key: str) -> str:
    return ", ".join(part or "" for part in json.loads(key))


def can_rank(feed: Feed) -> str:
    """A condition on the marks. A row that fails it is rejected, and outranks no other."""
    marks = {"key": feed.key, "stamp": feed.updated_at, "sequence": feed.sequence}
    return " and ".join(f"_tieout_{mark} is not null" for mark, is_set in marks.items() if is_set)


def top_ranked(feed: Feed, rows: str) -> str:
    """Of marked rows that have a `_tieout_order`, the one that decides each key."""
    return f"""
        from ({rows})
        where {can_rank(feed)}
        qualify row_number() over (
            partition by _tieout_key
            order by _tieout_stamp desc, _tieout_sequence desc, _tieout_order desc, _tieout_row
        ) = 1
    """


def _trimmed(value: str) -> str:
    return f"nullif(trim({value}::varchar), '')"


def _first(values: list[str], kind: str) -> str:
    return f"coalesce({', '.join(values)})" if values[1:] else (values or [f"null::{kind}"])[0]
