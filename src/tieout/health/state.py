"""The state that the last build left beside the warehouse. It is a copy of the view `ops._state`."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from tieout.archive.delivery import OUTCOMES
from tieout.archive.manifest import Manifest
from tieout.caches import read_cache, write_cache
from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, measure, places
from tieout.project.layout import Project
from tieout.project.package import package_folder
from tieout.sql import Row
from tieout.text import exact

if TYPE_CHECKING:
    from tieout.warehouses.reader import Warehouse


@dataclass(frozen=True)
class Load:
    """The deliveries that one build published for a feed. Amounts are decimal text."""

    run_id: str
    finished_at: str
    files: list[str]
    delivery_ids: list[str]
    rows_in: int
    rows: dict[str, int]
    """By outcome."""
    amounts: dict[str, dict[str, str | None]]
    """By measure, then by outcome."""


class State:
    def __init__(self, folder: Path) -> None:
        self._data = read_cache(folder / "state.json", {})
        declarations = read_cache(folder / "target.json", {}).get("declarations", [])
        self.feeds = [Feed.of(declared) for declared in declarations]
        """As declared at the last build that got past validation."""
        self.run_id: str | None = self._data.get("run_id")
        self.logged_at: str = self._data.get("logged_at", "")
        """For a server, the time of the last event that this copy knows of."""
        loads = self._data.get("loads") or []
        self.published: dict[str, int] = dict.fromkeys(self._data.get("published") or [], 0)
        """By id, the deliveries in the tables, with how many corrections each was read with."""
        self.published |= {load["delivery_id"]: load["corrections"] or 0 for load in loads}
        self.stored_last = [load["delivery_id"] for load in loads if not load["was_in_force"]]
        """Those that each feed's last batch stored, or stored again."""

    def correct(self, open_items: list[Row], published: dict[str, int]) -> None:
        """Go by what the warehouse holds now."""
        self._data["open_items"], self.published = open_items, published

    def rows(self, kind: str, feed: str | None) -> list[Row]:
        """A feed's `attempts`, `amounts`, `publishes` or `open_items`."""
        return [row for row in self._data.get(kind) or [] if row["feed"] == feed]

    def unbuilt(self, manifest: Manifest) -> list[str]:
        """Deliveries that wait for a verdict, to be published, corrected or backed out."""
        return [
            delivery.name
            for delivery in manifest.deliveries
            if delivery.status is None
            or self.published.get(delivery.id)
            != (len(delivery.corrections) if delivery.status == "ok" else None)
        ]

    def last_load(self, feed: Feed) -> Load | None:
        attempts = [row for row in self.rows("attempts", feed.name) if row["status"] == "ok"]
        if not attempts:
            return None
        order = {id: place for place, id in enumerate(self._data.get("published") or [])}
        attempts.sort(key=lambda row: order.get(row["delivery_id"], 0))
        return Load(
            run_id=attempts[0]["run_id"],
            finished_at=max(row["finished_at"] for row in attempts)[:19],
            files=[row["file_name"] for row in attempts],
            delivery_ids=[row["delivery_id"] for row in attempts],
            rows_in=sum(row["rows_in"] for row in attempts),
            rows={name: sum(row[f"rows_{name}"] for row in attempts) for name in OUTCOMES},
            amounts=amounts_by_outcome(feed, self.rows("amounts", feed.name)),
        )


def amounts_by_outcome(feed: Feed, rows: list[Row]) -> dict[str, dict[str, str | None]]:
    """From rows like those of `ops.load_totals`, one for each total, currency and outcome."""
    is_split = bool(feed.currency_column)
    amounts: dict[str, dict[str, str | None]] = {total: {} for total in feed.totals if not is_split}
    for row in rows:
        total, amount, currency = row["total_name"], row["amount"], row.get("currency")
        if total in feed.totals and (amount is not None or not is_split):
            name = measure(feed, total, currency)
            text = None if amount is None else exact(amount, places(feed, total))
            amounts.setdefault(name, {})[row["outcome"]] = text
    return {name: amounts[name] for name in in_order(feed, amounts)}


def copy_state(project: Project, warehouse: "Warehouse") -> None:
    """A server has no such view and writes no file, so the model's SQL runs here, on copies."""
    import jinja2

    model = (package_folder() / "models/ops/tieout_state.sql").read_text(encoding="utf-8")
    macros = SimpleNamespace(
        ops=lambda name: f"ops.{name}", input=lambda name: f"ops.{name.removeprefix('tieout_')}"
    )
    query = jinja2.Template(re.sub(r"(?s){{ config\(.*?\) }}", "", model)).render(tieout=macros)
    mark = {"logged_at": last_logged(warehouse)}
    [row] = warehouse.rows(f"select to_json(state) as text from ({query}) as state")
    write_cache(project.state / "state.json", json.loads(row["text"]) | mark)


def last_logged(warehouse: "Warehouse", condition: str = "true") -> str:
    """The time of the last such event, or a blank."""
    engine = warehouse.engine
    query = f"select max(happened_at) as moment from {engine.ops}_events where {condition}"
    return str(engine.rows(query)[0]["moment"] or "")
