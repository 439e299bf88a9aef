"""What loading one file would do, found by loading it into scratch copies."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.operate.state import Row, State
from tieout.operate.summary import Summary, summary_lines, summary_of
from tieout.operate.trial import trial
from tieout.project.layout import Project
from tieout.text import table
from tieout.warehouse import open_warehouse


@dataclass(frozen=True)
class Check:
    file: str
    status: str
    """As `ops.load_log` would show it."""
    reason: str | None
    guards: dict[str, str]
    rejects: list[Row]
    """By reason: how many records, and the first one's line and text."""
    summary: Summary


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

    with trial(project) as scratch:
        if project.warehouse.exists():
            with open_warehouse(project.warehouse):
                for path in (project.warehouse, Path(f"{project.warehouse}.wal")):
                    if path.exists():
                        shutil.copyfile(path, scratch.folder / path.name)
        build = scratch.build([feed, *(feeds[history] for history in feed.lookups)], {name: files})
        summary = summary_of(State(scratch.state), build)
        summary = Summary(
            summary.succeeded, [s for s in summary.feeds if s.feed == name], [], summary.errors
        )
        attempts = [
            a for s in summary.feeds for a in s.attempts if paths[0].name in (a["file_name"] or "")
        ]
        if not attempts or summary.errors:
            return Check(
                paths[0].name, "failed" if summary.errors else "nothing_new", None, {}, [], summary
            )
        attempt = attempts[-1]
        with open_warehouse(scratch.warehouse) as warehouse:
            guards = warehouse.rows(
                "select guards from ops.deliveries where delivery_id = ?", attempt["delivery_id"]
            )
            rejects = warehouse.rows(
                "select split_part(_reasons, ',', 1) as reason, count(*) as records, "
                "min(_line) as first_line, arg_min(coalesce(_malformed, _cells), _line) as first_text, "
                "arg_min(_hint, _line) as hint "
                f"from {warehouse.relation(f'outcomes_{name}')} "
                "where _outcome = 'rejected' and _delivery_id = ? group by all order by records desc, reason",
                attempt["delivery_id"],
            )
    return Check(
        attempt["file_name"],
        attempt["status"],
        attempt["reason"],
        guards[0]["guards"] or {},
        rejects,
        summary,
    )


def check_lines(check: Check) -> list[str]:
    verdict = {
        "ok": "would be loaded",
        "nothing_new": "has been landed already, with these same bytes",
        "duplicate": "would be archived as a duplicate",
        "failed": "could not be checked",
    }.get(check.status, f"would be {check.status}: {check.reason}")
    lines = [f"{check.file} {verdict}. Nothing was written.", "", *summary_lines(check.summary)]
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
