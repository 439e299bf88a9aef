"""What dbt would publish of some loads, worked out from their records alone."""

from collections import defaultdict
from decimal import MAX_PREC, Decimal, localcontext
from itertools import chain
from pathlib import Path

from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, measure, places
from tieout.labelling.work import Work
from tieout.sql import Row, quoted
from tieout.text import exact
from tieout.warehouses.ledgers import Ledgers

NO_PUBLISH: Row = {"rows_after": 0, "totals": {}}
_FIGURES = ("opening", "inserted", "updated", "removed", "closing")


class Forecast:
    """It notes the loads that are in force when it is made."""

    def __init__(self, ledgers: Ledgers, feed: Feed) -> None:
        self._ledgers, self._feed = ledgers, feed
        self._work = Work(ledgers.engine.local, feed, "operate/sql")
        self._work.names["ops"] = ledgers.engine.ops
        self._before = self._work.keep("table", "in_force")

    def from_nothing(self) -> Row:
        """The publish that would give the table of those loads."""
        return self._publish(f"(from {self._before} limit 0)", self._before, NO_PUBLISH)

    def catching_up(self, step: int, last: Row) -> Row:
        """The same from the `last` one, which was at that step, if no load has been removed since."""
        return self._publish(
            f"(from {self._before} where added_step <= {step})", self._before, last
        )

    def publish(self, last: Row) -> Row:
        """As a row of `ops.publish_log`, which follows the `last` one, for the loads in force now."""
        publish = self._publish(self._before, self._work.keep("table", "in_force"), last)
        if last["rows_after"]:
            step = self._ledgers.progress()["landed"]["to_step"]
            repeats = self._ledgers.select("_repeats", f"step = {step}")
            publish["rows_unchanged"] += sum(row["keys"] for row in repeats)
        return publish

    def write_rows(self, path: Path, names: list[str]) -> None:
        """After `from_nothing`: that table as Parquet, with each row's `_key` and these `cells` as text."""
        work, feed = self._work, self._feed
        records = self._ledgers.engine.records(feed.name)
        evidence = work.query("evidence", loads=self._before, records=records)
        cells = {column.sql: column for column in work.names["columns"]}
        rows = work.query(
            feed.publish, evidence=evidence, columns=[cells[quoted(n)] for n in names]
        )
        work.rows("shown", table_rows=rows, path=path)

    def close(self) -> None:
        self._work.close()

    def _publish(self, before: str, after: str, last: Row) -> Row:
        work, feed = self._work, self._feed
        engine = self._ledgers.engine
        was, now = ({row["load_id"] for row in engine.rows(f"from {x}")} for x in (before, after))
        moved_loads = ", ".join(map(str, was ^ now or [0]))
        records = engine.records(feed.name, f"_load_id in ({moved_loads}) or _is_future")
        touched = work.keep("table", "touched", before=before, after=after, records=records)
        if was:
            records = engine.records(feed.name, among=("_key", f"select _key from {touched}"))
        old, new = (
            work.query(feed.publish, evidence=work.query("evidence", loads=loads, records=records))
            for loads in (before, after)
        )
        [moved] = work.rows("movements", old=old, new=new, before=before)
        sums = moved.pop("sums") or []
        totals = _figures(feed, last["totals"], sums) if feed.publish == "fact" else {}
        return {
            "feed": feed.name,
            "rows_before": last["rows_after"],
            **moved,
            "rows_after": last["rows_after"] + moved["rows_inserted"] - moved["rows_removed"],
            "totals": totals,
            "controls_checked": None,
        }


def moved_figures(*publishes: Row) -> dict[str, list[str]]:
    """The closing rows and totals of each. A dash stands for a total that one lacks."""
    sides = [
        {"rows": str(publish["rows_after"])}
        | {total: exact(moves["closing"]) for total, moves in publish["totals"].items()}
        for publish in publishes
    ]
    return {name: [side.get(name, "-") for side in sides] for name in chain(*sides)}


def _figures(feed: Feed, last: Row, money: list[Row]) -> dict[str, dict[str, str]]:
    """By measure. A row that changes currency is an update to both."""
    figures: dict[str, dict[str, Decimal]] = defaultdict(
        lambda: dict.fromkeys(_FIGURES, Decimal(0))
    )
    with localcontext(prec=MAX_PREC):
        for name, before in last.items():
            figures[name]["opening"] = figures[name]["closing"] = Decimal(before["closing"])
        for row in money:
            for at, total in enumerate(feed.totals, start=1):
                for side, change in (("old", -row[f"old_{at}"]), ("new", row[f"new_{at}"])):
                    own = figures[measure(feed, total, row[f"{side}_currency"])]
                    own[row["movement"]] += -change if row["movement"] == "removed" else change
                    own["closing"] += change
    moving = in_order(feed, (name for name, own in figures.items() if any(own.values())))
    return {
        name: {kind: exact(amount, places(feed, name)) for kind, amount in figures[name].items()}
        for name in (moving if feed.currency_column else feed.totals)
    }
