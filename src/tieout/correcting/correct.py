"""Record corrections in the archive, all or none. The next build acts on them."""

import re
from dataclasses import dataclass
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from tieout.archive.delivery import Correction, Delivery, File
from tieout.archive.manifest import Manifest
from tieout.archive.source_date import utc_now
from tieout.correcting.wishes import Wish
from tieout.declaration.faults import suggest
from tieout.declaration.feed import Column, Feed
from tieout.errors import TieoutError
from tieout.judging.trial import Trial
from tieout.operate.decisions import Found, decider, deliveries_named
from tieout.project.layout import Project
from tieout.reading.amounts import read_amount
from tieout.spreadsheet import OF_A_REJECT, name_as_sent
from tieout.text import printable

Cells = dict[str, str | None]


@dataclass(frozen=True)
class Corrected:
    feed: str
    file_name: str
    line: int
    before: Cells
    after: dict[str, str]
    """None at all if the correction is withdrawn."""
    outcome: str | None


def correct(project: Project, wishes: list[Wish], reason: str, by: str | None) -> list[Corrected]:
    who = decider(project, reason, by)
    done: list[Corrected] = []
    manifests: dict[str, Manifest] = {}
    for (manifest, delivery), own in _by_delivery(project, wishes).items():
        manifests[manifest.store.feed] = manifest
        with TemporaryDirectory(prefix="tieout-") as scratch:
            trial = Trial(manifest, delivery, Path(scratch))
            done += _correct(manifest, delivery, own, trial, (who, utc_now().isoformat(), reason))
    if not done:
        raise TieoutError("No cell differs from what is read now, so nothing was corrected.")
    for manifest in manifests.values():
        manifest.commit()
    return done


def _by_delivery(project: Project, wishes: list[Wish]) -> dict[Found, dict[File, dict[int, Wish]]]:
    manifests = list(map(project.manifest, project.feed_names()))
    known: dict[tuple[str, str | None], tuple[Found, File]] = {}
    found: dict[Found, dict[File, dict[int, Wish]]] = {}
    for wish in wishes:
        if (key := (wish.file, wish.delivery_id)) not in known:
            known[key] = _meant(project, manifests, wish)
        delivery, file = known[key]
        own = found.setdefault(delivery, {}).setdefault(file, {})
        if own.setdefault(wish.line, wish) != wish:
            raise TieoutError(f"{printable(wish.file)}:{wish.line} is listed twice. Keep one.")
    return found


def _meant(project: Project, manifests: list[Manifest], wish: Wish) -> tuple[Found, File]:
    named = deliveries_named(project, wish.file, manifests)
    # A spreadsheet may have taken an id for a number. Then the name must do.
    named = [(m, d) for m, d in named if d.id == wish.delivery_id] or named
    counting = [
        (m, d) for m, d in named
        if d.status in ("ok", None) or (d.status == "quarantined" and not m.is_overtaken(d))
    ]  # fmt: skip
    if len(counting) != 1:
        listed = "".join(f"\n  {d.id}  {m.store.feed}, {d.status}" for m, d in counting or named)
        fault = "several deliveries. Write ID:LINE" if counting else "no delivery that counts"
        raise TieoutError(f"{printable(wish.file)} names {fault}:{listed}")
    [(manifest, delivery)] = counting
    path = f"/{PurePath(wish.file).as_posix()}"
    files = [file for file in delivery.files if path.endswith(f"/{file.name}")] or delivery.files
    if files[1:]:
        raise TieoutError(f"{printable(delivery.name)} has parts. Name the one that has the line.")
    return (manifest, delivery), files[0]


def _correct(
    manifest: Manifest,
    delivery: Delivery,
    wishes: dict[File, dict[int, Wish]],
    trial: Trial,
    signed: tuple[str, str, str],
) -> list[Corrected]:
    feed, made = manifest.feed, []
    for file, own in wishes.items():
        sent, standing = trial.as_sent(file, own), delivery.corrections_to(file)
        for line, wish in own.items():
            where = f"{printable(file.name)}:{line}"
            if line not in sent:
                raise TieoutError(
                    f"No record starts on {where}. See: tieout rows {feed.name} --rejected"
                )
            earlier = standing[line].after if line in standing else {}
            if not (wish.cells or wish.is_whole_row or earlier):
                raise TieoutError(f"{where} has no correction to withdraw.")
            changes = _changes(feed, wish, {**sent[line], **earlier}, where)
            if changes or not (wish.cells or wish.is_whole_row):
                after = earlier | changes if changes else {}
                before = {name: sent[line][name] for name in after or earlier}
                made.append((file, Correction(file.stored, line, before, after, *signed)))
    for _, correction in made:
        manifest.note(delivery, correction)
    if not made:
        return []
    outcomes = _tried(manifest, delivery, trial, [(f, c.line) for f, c in made if c.after])
    return [
        Corrected(feed.name, f.name, c.line, c.before, c.after, outcomes.get((f.name, c.line)))
        for f, c in made
    ]


def _changes(feed: Feed, wish: Wish, now: Cells, where: str) -> dict[str, str]:
    columns = {column.name: column for column in feed.columns}
    given = wish.cells
    if wish.is_whole_row:
        renamed = {name_as_sent(name): name for name in columns}
        derived = {column.name for column in feed.columns if column.derived}
        given = {renamed.get(n, n): cell for n, cell in given.items() if n not in OF_A_REJECT}
        given = {name: cell for name, cell in given.items() if name not in derived}
    for name in given:
        if name not in columns:
            advice = suggest(name, columns, "Columns")
            raise TieoutError(f"{printable(name)!r} is no column of {feed.name}. {advice}")
        if columns[name].derived:
            raise TieoutError(f"{name} is worked out by its `from`. Correct a column that it uses.")
    changes = {name: cell for name, cell in given.items() if cell.strip() != (now[name] or "")}
    if wish.is_whole_row:
        return {n: c for n, c in changes.items() if _is_edit(now[n], c, columns[n], feed, where)}
    return changes


def _is_edit(sent: str | None, cell: str, column: Column, feed: Feed, where: str) -> bool:
    """Whether a person changed it, and not the spreadsheet that saved the file."""
    if sent and column.is_exact and (amount := read_amount(sent, column, feed)) is not None:
        return amount != read_amount(cell.strip(), column, feed)
    is_number = sent and column.type == "varchar" and re.fullmatch(r"[0-9]+", sent)
    if is_number and (cell == (sent or "").lstrip("0") or re.fullmatch(r"[0-9.,]+E\+[0-9]+", cell)):
        raise TieoutError(
            f"For {where}, {column.name} has lost digits, as in a spreadsheet. Edit the file as text, "
            "or take that column out. If it is meant, use --set."
        )
    return True


def _tried(
    manifest: Manifest, delivery: Delivery, trial: Trial, places: list[tuple[File, int]]
) -> dict[tuple[str, int], str]:
    """The outcome of each corrected record. Refuses one that would not be put right."""
    feed, before = manifest.feed, delivery.figures
    in_force = {file: delivery.corrected_cells(file) for file in delivery.files}
    records, profile = trial.outcomes(in_force)
    faults = []
    for file, line in places:
        record = records[file.name, line]
        if record["_cells"] and record["_outcome"] != "excluded":
            reasons = f" as {record['_reasons']}" if record["_reasons"] else ""
            faults.append(
                f"{file.name}:{line} would still be rejected{reasons}. {record['_hint'] or ''}"
            )
    if places and profile["money_ties"] > before.money_ties:
        faults.append("Two records of one key would differ, with nothing to say which is newer.")
    is_in_key = set(feed.key) & set(feed.totals)
    if places and is_in_key and profile["first_duplicate_line"] != before.first_duplicate_line:
        faults.append("Two lines would be equal, and only one would count.")
    if faults:
        listed = "".join(f"\n  {printable(fault).strip()}" for fault in faults[:20])
        raise TieoutError(
            f"Nothing was corrected.{listed}{f' (and {len(faults) - 20:,} more)' * (len(faults) > 20)}"
        )
    return {place: record["_outcome"] for place, record in records.items()}
