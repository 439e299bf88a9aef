"""What loading one file would do, found by loading it into scratch copies."""

import glob
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.health.state import Row, State
from tieout.operate.build import Build
from tieout.operate.summary import Summary, summary_lines, summary_of
from tieout.operate.trial import Trial, trial
from tieout.project.layout import Project
from tieout.text import exact, printable, table
from tieout.warehouses.reader import DuckFile, Warehouse, open_file


@dataclass(frozen=True)
class Check:
    file: str
    status: str
    """As `ops.deliveries` would show it."""
    reason: str | None
    is_landed: bool
    """Whether the archive holds this delivery already."""
    fits_pattern: bool
    """Whether the feed would take a file of this name from its folder."""
    guards: dict[str, str]
    rejects: list[Row]
    """By reason: how many records, and the first one's line and text."""
    summary: Summary
    rederived: dict[str, list[str]] | None = None
    """If the declaration has changed: the table's rows and totals as they are, and under it."""


def check_files(project: Project, name: str, paths: list[Path]) -> Check:
    """`paths` is one file, or the parts of one delivery. A sidecar is taken from beside each."""
    feeds = {feed.name: feed for feed in validate(read_declarations(project.root))}
    if name not in feeds:
        raise TieoutError(
            f"No feed is named {name}. The project declares: {', '.join(feeds) or 'none'}."
        )
    feed = feeds[name]
    if missing := [path for path in paths if not path.is_file()]:
        raise TieoutError(f"There is no file {missing[0]}.")
    if len(paths) != feed.parts:
        raise TieoutError(f"A delivery of {name} has parts: {feed.parts}. Name that many files.")
    sidecars = [Path(f"{path}{feed.sidecar.suffix}") for path in paths] if feed.sidecar else []
    files = {path.name: str(path.resolve()) for path in paths + sidecars if path.is_file()}
    fits = all(fnmatchcase(path.name, PurePath(feed.files or "").name) for path in paths)

    with trial(project) as scratch:
        built = [feed, *(feeds[history] for history in feed.lookups)]
        build, rederived = _try_out(scratch, built, files)
        summary = summary_of(State(scratch.state), build)
        summary = Summary(
            summary.succeeded, [s for s in summary.feeds if s.feed == name], [], summary.errors
        )
        if summary.errors or not summary.feeds:
            return Check(paths[0].name, "failed", None, False, fits, {}, [], summary)
        with open_file(scratch.warehouse, project) as warehouse:
            found = warehouse.rows(
                "select * from ops.deliveries where feed = ? "
                "and contains(' + ' || file_name || ' + ', ?) order by arrived_at desc",
                name,
                f" + {paths[0].name} + ",
            )
            if not found:
                raise TieoutError(f"{paths[0]} makes no delivery yet. {_why_not(summary)}")
            delivery = found[0]
            rejects = _rejects(warehouse, name, delivery["delivery_id"])
    return Check(
        file=delivery["file_name"],
        status=delivery["status"],
        reason=delivery["reason"],
        is_landed=delivery["delivery_id"] in Manifest(project.archive, name),
        fits_pattern=fits,
        guards=delivery["guards"] or {},
        rejects=rejects,
        summary=summary,
        rederived=rederived,
    )


def _try_out(
    scratch: Trial, feeds: list[Feed], files: dict[str, str]
) -> tuple[Build, dict[str, list[str]] | None]:
    """Load files into the first feed. Also gives what a changed declaration does to its table."""
    project, name = scratch.project, feeds[0].name

    def load() -> Build:
        _reopen(Manifest(scratch.folder / "archive", name), next(iter(files)))
        return scratch.build(feeds, {name: files})

    if not project.is_on_trino:
        if project.warehouse.exists():
            DuckFile.of(project).copy(scratch.warehouse)
        build = load()
        if not any("--full-refresh" in error for error in build.errors):
            return build, None
        for path in scratch.folder.glob(f"{glob.escape(scratch.warehouse.name)}*"):
            path.unlink()
    # The tables are derived from the archive first, so that the summary is about these files alone.
    build = scratch.build(feeds, {})
    old, new = (_closing(State(state), name) for state in (project.state, scratch.state))
    moved = {figure: [old.get(figure, "-"), new[figure]] for figure in new}
    is_changed = not project.is_on_trino or old != new
    return build if build.errors else load(), moved if is_changed else None


def _closing(state: State, feed: str) -> dict[str, str]:
    """The rows and totals that the feed's last publish left."""
    figures = {}
    for publish in state.rows("publishes", feed):
        figures["rows"] = str(publish["rows_after"])
        figures |= {total: exact(moves["closing"]) for total, moves in publish["totals"].items()}
    return figures


def _reopen(manifest: Manifest, name: str) -> None:
    """Have a file that is in quarantine judged again, so that its records can be shown."""
    for delivery in manifest.deliveries:
        is_it = manifest.latest.get(name) in delivery.files
        if is_it and delivery.status == "quarantined" and delivery.verdict:
            manifest.note(delivery, replace(delivery.verdict, grounds=""))
    manifest.commit()


def _why_not(summary: Summary) -> str:
    kinds = ("STILL_BEING_WRITTEN", "WAITING_FOR_PARTS")
    return " ".join(item.detail for item in summary.feeds[0].open_items if item.kind in kinds)


def _rejects(warehouse: Warehouse, feed: str, delivery_id: str) -> list[Row]:
    return warehouse.rows(
        "select split_part(_reasons, ',', 1) as reason, count(*) as records, "
        "min(_line) as first_line, arg_min(coalesce(_malformed, _cells), _line) as first_text, "
        "arg_min_null(_hint, _line) as hint "
        f"from {warehouse.relation(f'outcomes_{feed}')} "
        "where _outcome = 'rejected' and _delivery_id = ? group by all order by records desc, reason",
        delivery_id,
    )


def check_lines(check: Check) -> list[str]:
    verdict = {
        "ok": "would be loaded",
        "duplicate": "would be archived as a duplicate",
        "failed": "could not be checked",
    }.get(check.status, f"would be {check.status}" + (f": {check.reason}" if check.reason else ""))
    lines = [f"{printable(check.file)} {verdict}. Nothing was written."]
    if check.rederived is not None:
        lines.append("The declaration has changed. A full refresh, before this file, would give:")
        lines += [f"  {figure}: {old} -> {new}" for figure, (old, new) in check.rederived.items()]
    if check.is_landed:
        lines.append("The archive holds it already, with these same bytes.")
    if not check.fits_pattern:
        lines.append("Its name does not match the feed's `files`, so a build would not take it.")
    lines += ["", *summary_lines(check.summary)]
    if check.guards:
        lines += [
            "guards:",
            *table([[name, found] for name, found in check.guards.items()], left=2),
            "",
        ]
    for reject in check.rejects:
        lines.append(f"rejected for {reject['reason']}: {reject['records']:,}")
        lines += table([[f"line {reject['first_line']}:", reject["first_text"][:200]]], left=2)
        lines += table([[reject["hint"]]]) if reject["hint"] else []
    return lines
