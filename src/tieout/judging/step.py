"""Give each labelled delivery its verdict. Nothing here needs a warehouse."""

from collections import Counter
from dataclasses import fields
from decimal import MAX_PREC, Decimal, localcontext
from itertools import chain

from tieout.archive.delivery import OUTCOMES, Delivery, Figures
from tieout.declaration.feed import Feed
from tieout.declaration.measures import in_order, measure
from tieout.errors import TieoutError
from tieout.intake.cache import Cache
from tieout.intake.plan import Plan, needs_verdict
from tieout.judging.case import Case, Sliced
from tieout.judging.verdict import verdict_on
from tieout.labelling.label import Labelled, TextFile
from tieout.sql import Row


def text_files(cache: Cache, plan: Plan) -> list[TextFile]:
    """What to label for a plan."""
    hold_after, neighbours = cache.feed.hold_after, set(plan.neighbours)
    return [
        TextFile(
            cache.path(file),
            d.id,
            file.name,
            d.end + hold_after,
            d in neighbours,
            d.slot if cache.feed.delivers == "additions" else "",
        )
        for d in plan.window
        if cache.is_readable(d)
        for file in d.files
        if cache.reading(file).rows
    ]


def judge(cache: Cache, plan: Plan, labelled: Labelled, slices: Sliced | None) -> list[Delivery]:
    """Notes figures and verdicts in the manifest, for the caller to commit. Gives those judged."""
    manifest, feed = cache.manifest, cache.feed
    counts: dict[str, list[Row]] = {}
    for row in labelled.counts:
        counts.setdefault(row["delivery_id"], []).append(row)
    for delivery in sorted(plan.attempts + plan.affected, key=lambda delivery: delivery.order):
        own = counts.get(delivery.id, [])
        figures = _figures(cache, delivery, own, labelled.profiles.get(delivery.id, {}))
        if cache.is_readable(delivery):
            _check_accounted_for(feed, delivery, figures, own)
        if figures != delivery.figures:
            manifest.note(delivery, figures)

    def keys_lacking(earlier: list[Delivery], later: list[Delivery]) -> int:
        return labelled.keys_lacking([d.id for d in earlier], [d.id for d in later])

    waiting = [d for d in plan.attempts if needs_verdict(manifest, feed, d)]
    for delivery in waiting:
        case = Case(feed, manifest, delivery, cache.readings(delivery), keys_lacking, slices)
        manifest.note(delivery, verdict_on(case))
    return waiting


def _figures(cache: Cache, delivery: Delivery, counts: list[Row], profile: Row) -> Figures:
    """What the reader took from the files, and what labelling counted."""
    readings = cache.readings(delivery)
    corrected = [reading.corrected for reading in readings]
    names = {field.name for field in fields(Figures)}
    counted: Row = {
        name: str(value) if name.endswith("_date") and value else value
        for name, value in profile.items()
        if name in names
    }
    return Figures(
        lines=sum(reading.lines for reading in readings),
        rows=sum(reading.rows for reading in readings),
        totals=_summed([*(reading.totals for reading in readings), *corrected], cache.feed),
        corrected=_summed(corrected, cache.feed) if any(corrected) else {},
        extra_columns=sorted({name for reading in readings for name in reading.extra_columns}),
        ends_with_line_end=readings[-1].ends_with_line_end,
        summary_lines=sum(r.trailer is not None or r.summary_lines > 0 for r in readings),
        outcomes={row["outcome"]: row["records"] for row in counts if row["total_name"] is None},
        **counted,
    )


def _summed(parts: list[dict[str, str]], feed: Feed) -> dict[str, str]:
    names = in_order(feed, chain(*parts)) if feed.currency_column else feed.totals
    with localcontext(prec=MAX_PREC):
        return {n: format(sum(Decimal(part.get(n, 0)) for part in parts), "f") for n in names}


def _check_accounted_for(
    feed: Feed, delivery: Delivery, figures: Figures, counts: list[Row]
) -> None:
    """The reader sums each total with code of its own, and the six outcomes must add up to that."""
    found: Counter[str | None] = Counter()
    with localcontext(prec=MAX_PREC):
        for row in (row for row in counts if row["outcome"] in OUTCOMES):
            total = row["total_name"]
            name = total and measure(feed, total, row["currency"])
            found[name] += (row["amount"] or 0) if total else row["records"]
    stated: dict[str | None, str] = dict([(None, str(figures.rows)), *figures.totals.items()])
    for name in (*stated, *found):
        if found[name] != Decimal(figure := stated.get(name, "0")):
            raise TieoutError(
                f"The control records_accounted_for failed, so nothing was loaded. {delivery.name} "
                f"has {figure} in {name or 'rows'}, and its outcomes add up to {found[name]}."
            )
