"""How things stood before an upgrade. It is kept among the caches until the last feed is through."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from tieout.archive.manifest import Manifest
from tieout.archive.places import Place
from tieout.caches import read_cache, write_cache
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.sql import literal, parquet
from tieout.warehouses.ledgers import loads_in_force
from tieout.warehouses.reader import Warehouse


@dataclass(frozen=True)
class Standing:
    """A delivery as its journal has it."""

    file_name: str
    is_ok: bool
    state: str
    """Its status and its date, in words."""
    figures: dict[str, str]


class Before:
    def __init__(self, state: Path) -> None:
        self._folder = state / "before-upgrade"

    def keep_deliveries(self, archive: Place, feeds: list[Feed]) -> None:
        """Each `keep` leaves alone what an earlier attempt has kept."""
        found = {f.name: {id: asdict(s) for id, s in standings(archive, f)} for f in feeds}
        kept = read_cache(path := self._made("deliveries.json"), {})
        write_cache(path, found | kept)

    def keep_relations(self, warehouse: Warehouse, feed: Feed) -> None:
        for query in (published_rows, stored_records):
            if not (path := self._made(f"{feed.name}.{query.__name__}")).exists():
                partial = self._made("partial")
                # It has no table yet, or someone has dropped that.
                with suppress(TieoutError, duckdb.CatalogException):
                    rows = query(warehouse, feed)
                    warehouse.execute(f"copy ({rows}) to {literal(partial)} (format parquet)")
                    partial.replace(path)

    def deliveries(self, feed: Feed) -> dict[str, Standing]:
        return {id: Standing(**kept) for id, kept in self._deliveries.get(feed.name, {}).items()}

    def published_rows(self, feed: Feed) -> str | None:
        return self._copy(f"{feed.name}.published_rows")

    def stored_records(self, feed: Feed) -> str | None:
        return self._copy(f"{feed.name}.stored_records")

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @cached_property
    def _deliveries(self) -> dict[str, dict[str, Any]]:
        return dict(read_cache(self._folder / "deliveries.json", {}))

    def _made(self, name: str) -> Path:
        """The copies hold records, so they are for this account alone."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._folder / name

    def _copy(self, name: str) -> str | None:
        return f"from {parquet(path)}" if (path := self._folder / name).exists() else None


def standings(archive: Place, feed: Feed) -> Iterator[tuple[str, Standing]]:
    """By id, in source order."""
    for delivery in Manifest(archive, feed.name, feed.zone).deliveries:
        first, figures, status = delivery.files[0], delivery.figures, delivery.status
        arrival = datetime.fromisoformat(first.arrived_at)
        dated = first.source_date or f"by its arrival on {arrival:%Y-%m-%d}"
        reason = f" as {delivery.verdict.reason}" if delivery.verdict else ""
        state = f"{status or 'not judged'}{reason * (status == 'quarantined')}, dated {dated}"
        counts = {"rows": figures.rows, "rejected rows": figures.outcomes.get("rejected", 0)}
        shown = {name: str(count) for name, count in counts.items()} | figures.totals
        yield delivery.id, Standing(delivery.name, status == "ok", state, shown)


def published_rows(warehouse: Warehouse, feed: Feed) -> str:
    table = warehouse.relation(feed.published_table)
    return f"select columns('^[^_]') from {table} where _key is not null"


def stored_records(warehouse: Warehouse, feed: Feed) -> str:
    """Those that stand for a line of a published delivery."""
    return (
        "select columns('^[^_]'), _delivery_id, _file_name, _line, _outcome = 'rejected' as _is_bad "
        f"from {warehouse.relation(f'records_{feed.name}')} where _line is not null "
        f"and _load_id in (select load_id from ({loads_in_force(feed)}))"
    )
