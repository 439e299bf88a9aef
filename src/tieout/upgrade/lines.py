"""An upgrade in words."""

import os

from tieout.health.items import item_lines, unframed
from tieout.text import counted, money, printable, table
from tieout.upgrade.archives import Claim
from tieout.upgrade.deliveries import Reread
from tieout.upgrade.figures import Move, Movement
from tieout.upgrade.files import Edits
from tieout.upgrade.run import Upgrade


def upgrade_lines(done: Upgrade) -> list[str]:
    lines = _file_lines(done.files) + (_claim_lines(done.claim, done.target) if done.claim else [])
    if done.run is None:
        return lines or [f"Nothing to upgrade for the target {done.target}."]
    if done.moved_logs:
        lines.append("The logs have moved from the schema {} to {}.".format(*done.moved_logs))
    for change in done.changes:
        name = printable(change.file_name)
        lines.append(f"{change.feed}: {name} was {change.before}, and is {change.after}")
    lines += [line for reread in done.reread for line in _reread_lines(reread)]
    lines += [line for moved in done.tables for line in _table_lines(moved)]
    lines += [f"{table}: not upgraded yet, and left as it was" for table in done.left]
    for feed in done.run.feeds:
        shown = [i for i in feed.open_items if i.is_blocking or i.kind in _CAUSED]
        shown = [i for i in shown if not (i.kind.endswith("_FAILED") and done.run.errors)]
        lines += [f"{feed.feed}:", *item_lines(shown)] if shown else []
    lines += [f"ERROR {printable(unframed(error))}" for error in done.run.errors]
    if done.run.errors:
        return [*lines, "The upgrade is not finished. Put that right, and run it again."]
    commit = " Commit the files that changed." if done.files.written or done.files.deleted else ""
    return [*lines, f"The target {done.target} is upgraded.{commit} Next: tieout run"]


_CAUSED = ("CLOSED_PERIOD_MOVED", "DATED_BY_ARRIVAL", "SENT_TWICE", "READS_ANOTHER_ARCHIVE")
"""The findings that an upgrade can raise."""


def _file_lines(edits: Edits) -> list[str]:
    lines = [f"wrote {printable(name)}" for name in edits.written]
    lines += [f"deleted {printable(name)}" for name in edits.deleted]
    for name, steps in edits.to_do.items():
        lines += ["", f"{printable(name)} is yours, and was left as it is. It needs this:"]
        for first, *more in map(str.splitlines, steps):
            lines += [f"  - {printable(first)}", *(f"      {line}".rstrip() for line in more)]
    if edits.to_do:
        lines += [
            "",
            "The archive and the warehouse are unchanged. Do that, and run: tieout upgrade",
        ]
    return lines


def _claim_lines(claim: Claim, target: str) -> list[str]:
    archive = printable(os.path.relpath(claim.archive) if claim.moved_from else claim.archive)
    where = f"has moved to {archive}, and" if claim.moved_from else archive
    lines = [f"The archive {where} belongs to the target {claim.owner}."]
    if claim.owner != target:
        lines.append(f"  To upgrade its tables, run: tieout upgrade --target {claim.owner}")
    for other in claim.others:
        if claim.moved_from:
            lines.append(
                f"  The target {other} now has an archive of its own, which is empty. Delete its "
                f"warehouse to start afresh. Or, to keep that and have it read {claim.owner}'s, set "
                f"the var tieout_archive: {{{other}: {claim.moved_from.name}/{claim.owner}}} and run: "
                f"tieout upgrade --target {other}"
            )
        else:
            lines.append(
                f"  The target {other} only reads it. Run: tieout upgrade --target {other}"
            )
    return lines


def _reread_lines(reread: Reread) -> list[str]:
    head = f"{reread.feed}: {printable(reread.file_name)} now reads differently"
    if reread.lines:
        first = "on" if reread.lines == 1 else f"on {reread.lines:,} lines, from"
        head += f" {first} line {reread.first_line}"
    return [head, *_move_lines(reread.moves)]


def _table_lines(moved: Movement) -> list[str]:
    if not (moved.rows_gone or moved.rows_come):
        return [f"{moved.table}: no row has changed"]
    head = f"{moved.table}: {counted(moved.rows_come, 'row')} in place of {moved.rows_gone:,}"
    return [head, *_move_lines(moved.moves)]


def _move_lines(moves: list[Move]) -> list[str]:
    rows = [[move.figure, money(move.before), "->", money(move.after)] for move in moves]
    return table(rows) if rows else ["  No count or total has moved."]
