"""Runs the .sql files of a folder for one feed, and keeps what they give in temporary tables."""

from contextlib import suppress
from itertools import count

import duckdb

from tieout.declaration.feed import Feed
from tieout.labelling.names import names_of
from tieout.sql import Row, render, rows_of

_numbers = count(1)


class Work:
    def __init__(
        self, session: duckdb.DuckDBPyConnection, feed: Feed, folder: str = "labelling/sql"
    ) -> None:
        self.session, self.names, self._folder = session, names_of(feed), folder
        self._kept: dict[str, str] = {}

    def query(self, file: str, **names: object) -> str:
        return render(f"{self._folder}/{file}.sql", **self.names | names)

    def rows(self, file: str, **names: object) -> list[Row]:
        return rows_of(self.session.execute(self.query(file, **names)))

    def keep(self, kind: str, file: str, **names: object) -> str:
        """Make a `table` or a `view` of a file's query. Later files know it by that file's name."""
        relation = f"temp.main._tieout_{file}_{next(_numbers)}"
        self.session.execute(f"create temp {kind} {relation} as\n{self.query(file, **names)}")
        self._kept[relation], self.names[file] = kind, relation
        return relation

    def close(self) -> None:
        # In a failed transaction nothing can be dropped, and the caller's error is the one to tell.
        with suppress(duckdb.Error):
            for relation, kind in self._kept.items():
                self.session.execute(f"drop {kind} if exists {relation}")
