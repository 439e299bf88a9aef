"""Which loads must be redone, and when a feed cannot go on without a full refresh."""

import json

from tieout.archive.completeness import lost_correction
from tieout.archive.delivery import Delivery, File
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import READING_RULES, Declared, Feed
from tieout.errors import TieoutError
from tieout.intake.cache import Cache
from tieout.intake.changes import placement, reading_settings, reads_the_same, reranked
from tieout.judging.case import PASSED
from tieout.judging.file_guards import differences
from tieout.landing.context import Context
from tieout.sql import Row
from tieout.warehouses.ledgers import Ledgers


class RefreshNeededError(TieoutError):
    """The feed cannot go on under its present declaration."""


def must_start_afresh(
    ledgers: Ledgers,
    context: Context,
    manifest: Manifest,
    feed: Feed,
    loads: dict[str, Row],
    landed: Row,
) -> bool:
    """Whether every ok delivery is read again. Refuses a changed declaration without a full refresh."""
    has_records = f"records_{feed.name.lower()}" in ledgers.engine.tables()
    if context.is_full_refresh or not landed["rules"] or not has_records:
        return True
    refusal = RefreshNeededError(
        f"The declaration of {feed.name} has changed in a way that could alter published rows, so "
        f"its tables were left as they are.{_changed(ledgers, context.declared(feed.name))} Undo "
        "that, or see what it moves with `tieout check`. To derive them again from the archive, run: "
        + context.refresh_command(feed.name)
    )
    then = _read_with(loads)
    if any(then[id]["span"] != placement(manifest[id])["span"] for id in loads):
        raise refusal
    if landed["rules"] != feed.rules:
        if loads or ledgers.published():
            raise refusal
        return True  # Nothing is published, so there is nothing to protect.
    settings = reading_settings(feed)
    reread = [id for id in loads if then[id] != then[id] | settings]
    if not all(reads_the_same(manifest, feed, manifest[id], then[id]) for id in reread):
        raise refusal
    if reread:
        renewed = [loads[id] | {"read_with": json.dumps(then[id] | settings)} for id in loads]
        ledgers.replace("_loads", renewed, "removed_step is null")
    return False


def _changed(ledgers: Ledgers, declared: Declared) -> str:
    """A sentence that names the settings and columns which are not as they last landed."""
    for row in ledgers.select("_feeds", "landed_as is not null"):
        then, now = (
            one["settings"] | {f"the column {column['name']}": column for column in one["columns"]}
            for one in (json.loads(row["landed_as"]), declared)
        )
        if names := [name for name in then | now if then.get(name) != now.get(name)]:
            return f" In {declared['path']}, that is: {', '.join(names[:10])}."
    return ""


def reloads(context: Context, manifest: Manifest, feed: Feed, loads: dict[str, Row]) -> set[str]:
    wanted = set(context.reload)
    then = _read_with(loads)
    return (
        newly_corrected(manifest, loads)
        | reranked(manifest, feed, then)
        | {d.id for d in manifest.ok if d.figures.is_borrowed or wanted & {d.id, d.name, feed.name}}
    )


def newly_corrected(manifest: Manifest, loads: dict[str, Row]) -> set[str]:
    """Refuses an archive that has fewer than a load was read with, which shows a lost withdrawal too."""
    then = {id: settings.get("corrections", 0) for id, settings in _read_with(loads).items()}
    for id in (id for id, count in then.items() if count > len(manifest[id].corrections)):
        raise lost_correction(manifest, manifest[id].name)
    return {id for id, count in then.items() if count < len(manifest[id].corrections)}


def insist_on_readable(context: Context, cache: Cache, deliveries: list[Delivery]) -> None:
    """Refuses to go on while a loaded delivery would now be refused, and names every such one."""
    target = f" --target {context.project.target}" if context.names_target else ""
    faults = [
        f"{file.name} was loaded, but {fault} "
        f"Or run: tieout discard {delivery.id} --reason '<why>'{target}"
        for delivery in deliveries
        if delivery.status == "ok"
        for file in delivery.files
        if (fault := _fault(cache, delivery, file))
    ]
    if faults:
        head = (
            f"The tables of {cache.feed.name} were left as they are, so that they lose no history."
        )
        raise TieoutError("\n".join([head, *faults]))


def _fault(cache: Cache, delivery: Delivery, file: File) -> str | None:
    reading, verdict = cache.reading(file), delivery.verdict
    if reading.problem not in (None, "EMPTY_FILE"):
        return f"under the present declaration it is {reading.problem}. {reading.detail}"
    # Its controls were checked under these rules, or it was released in spite of them.
    if not verdict or verdict.reading_rules == READING_RULES or file.role != "data":
        return None
    checked = verdict.guards.get("CONTROL_MISMATCH")
    if checked not in (None, PASSED):
        return None
    mismatch = reading.summary_mismatch
    if not mismatch and checked and reading.trailer:
        found = " ".join(differences(cache.feed, file, reading, reading.trailer))
        advice = " If it counts summary lines as records, set `summary_lines: false`."
        mismatch = found and f"Its trailer disagrees. {found}{advice * bool(reading.summary_lines)}"
    return f"it is now a CONTROL_MISMATCH. {mismatch}" if mismatch else None


def _read_with(loads: dict[str, Row]) -> dict[str, Row]:
    return {id: json.loads(load["read_with"]) for id, load in loads.items()}
