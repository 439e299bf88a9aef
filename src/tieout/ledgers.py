"""One feed's rows in the ledgers of the `ops` schema. macros/ledger/tables.sql defines them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now

Row = dict[str, Any]


@dataclass(frozen=True)
class Ledgers:
    session: DuckDBPyConnection
    ops: str
    feed: str
    run_id: str

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.session.execute("begin")
        try:
            yield
        except BaseException:
            self.session.execute("rollback")
            raise
        self.session.execute("commit")

    def select(self, table: str, where: str = "true") -> list[Row]:
        found = self.session.execute(f"select * from {self._rows(table, where)}")
        names = [column[0] for column in found.description]
        return [dict(zip(names, row, strict=True)) for row in found.fetchall()]

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        """Rows travel as one JSON text, which is far quicker than binding each value."""
        if not rows:
            return
        described = self.session.execute(f"select * from {self.ops}{table} limit 0").description
        shape = json.dumps([{column[0]: str(column[1]) for column in described}])
        values = json.dumps([{"feed": self.feed} | row for row in rows], default=str)
        self.session.execute(
            f"insert into {self.ops}{table} "
            f"select unnest(entry) from (select unnest(from_json(?, {literal(shape)})) as entry)",
            [values],
        )

    def delete(self, table: str, where: str = "true") -> None:
        self.session.execute(f"delete from {self._rows(table, where)}")

    def replace(self, table: str, rows: Sequence[Row], where: str = "true") -> None:
        self.delete(table, where)
        self.insert(table, rows)

    def update(self, table: str, change: str, where: str) -> None:
        self.session.execute(
            f"update {self.ops}{table} set {change} where feed = {literal(self.feed)} and {where}"
        )

    def progress(self) -> dict[str, Row]:
        return {row["stage"]: row for row in self.select("_progress")}

    def advance(self, stage: str, rules: str, from_step: int, to_step: int) -> None:
        row = {"rules": rules, "from_step": from_step, "to_step": to_step, "rebuilt_step": 0}
        self.replace("_progress", [{"stage": stage} | row], f"stage = '{stage}'")

    def log(self, events: Sequence[Row]) -> None:
        stamp = {"run_id": self.run_id, "happened_at": utc_now()}
        self.insert("_events", [stamp | event for event in events])

    def copy_manifest(self, manifest: Manifest) -> None:
        rows = []
        for position, delivery in enumerate(manifest.deliveries, start=1):
            figures, verdict, decision = delivery.figures, delivery.verdict, delivery.decision
            rows.append({
                "delivery_id": delivery.id,
                "file_name": delivery.name,
                "source_date": delivery.day,
                "arrived_at": delivery.arrived_at,
                "sha256": delivery.sha256,
                "bytes": sum(file.size for file in delivery.files),
                "archived_as": " + ".join(file.stored for file in delivery.files),
                "status": delivery.status,
                "reason": verdict and verdict.reason,
                "detail": verdict and verdict.detail,
                "guards": verdict and verdict.guards,
                "source_order": position,
                "start_at": delivery.start,
                "end_at": delivery.end,
                "line_count": figures.lines,
                "row_count": figures.rows,
                "distinct_keys": figures.distinct_keys,
                "totals": figures.totals,
                "first_business_date": figures.first_business_date,
                "last_business_date": figures.last_business_date,
                "decision": decision and decision.action,
                "decided_by": decision and decision.by,
                "decided_at": decision and decision.at,
                "decision_reason": decision and decision.reason,
            })  # fmt: skip
        self.replace("_deliveries", rows)

    def _rows(self, table: str, where: str) -> str:
        return f"{self.ops}{table} where feed = {literal(self.feed)} and ({where})"


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def among(values: Sequence[str]) -> str:
    """A bracketed list for SQL's `in`, which matches nothing when there are no values."""
    return "(" + ", ".join(map(literal, values or [""])) + ")"
