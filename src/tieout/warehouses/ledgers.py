"""One feed's rows in the ledgers of the `ops` schema. landing/sql/ledgers.sql defines them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.declaration.feed import Feed
from tieout.declaration.measures import kept_apart
from tieout.sql import Row, literal
from tieout.warehouses.engine import Engine


@dataclass(frozen=True)
class Ledgers:
    """Conditions are in the SQL that the engines share."""

    engine: Engine
    feed: str
    run_id: str = ""

    def select(self, table: str, where: str = "true") -> list[Row]:
        return self.engine.rows(f"select * from {self.engine.ops}{table} where {self._own(where)}")

    def replace(self, table: str, rows: Sequence[Row], where: str = "true") -> None:
        self.engine.replace(table, [{"feed": self.feed} | row for row in rows], self._own(where))

    def delete(self, table: str, where: str) -> None:
        self.replace(table, [], where)

    def progress(self) -> dict[str, Row]:
        return {row["stage"]: row for row in self.select("_progress")}

    def mark_landed(self, watermark: Row) -> None:
        row = watermark | {"stage": "landed", "from_step": 0}
        self.replace("_progress", [row], "stage = 'landed'")

    def published(self) -> set[str]:
        """The ids of the deliveries that the feed's table holds."""
        return set(self.published_corrections())

    def published_corrections(self) -> dict[str, int]:
        """For each of those, how many corrections it was read with."""
        return {
            load["delivery_id"]: json.loads(load["read_with"] or "{}").get("corrections", 0)
            for load in self.select("_stage_loads", "stage = 'published' and is_in_force")
        }

    def log(self, events: Sequence[Row]) -> None:
        stamp = {"feed": self.feed, "run_id": self.run_id, "happened_at": utc_now()}
        self.engine.insert("_events", [stamp | event for event in events])

    def copy_manifest(self, manifest: Manifest) -> None:
        rows, feed = [], manifest.declared and manifest.feed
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
                "totals": kept_apart(feed, figures.totals) if feed else figures.totals,
                "first_business_date": figures.first_business_date,
                "last_business_date": figures.last_business_date,
                "decision": decision and decision.action,
                "decided_by": decision and decision.by,
                "decided_at": decision and decision.at,
                "decision_reason": decision and decision.reason,
            })  # fmt: skip
        self.replace("_deliveries", rows)
        if any(delivery.corrections for delivery in manifest.deliveries):
            self.replace("_corrections", list(_corrected_cells(manifest)))

    def _own(self, where: str) -> str:
        return f"feed = {literal(self.feed)} and ({where})"


def _corrected_cells(manifest: Manifest) -> Iterator[Row]:
    for delivery in manifest.deliveries:
        for file in delivery.files:
            for correction in delivery.corrections_to(file).values():
                for column, text in correction.after.items():
                    yield {
                        "delivery_id": delivery.id,
                        "file_name": file.name,
                        "line": correction.line,
                        "column_name": column,
                        "as_sent": correction.before.get(column),
                        "as_corrected": text,
                        "corrected_by": correction.by,
                        "corrected_at": correction.at,
                        "reason": correction.reason,
                    }


def loads_in_force(feed: Feed) -> str:
    """A query for the loads that the published table reflects."""
    return (
        "select * from ops._stage_loads "
        f"where feed = '{feed.name}' and stage = 'published' and is_in_force"
    )
