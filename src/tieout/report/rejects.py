"""The rejects that no clean record has made good, whenever they came."""

import json
from dataclasses import dataclass

from tieout.declaration.feed import Feed
from tieout.report.contents import Contents
from tieout.report.limits import MOST
from tieout.report.sheets import Sheet, sheet_of
from tieout.report.sums import Sum, added, grouped
from tieout.spreadsheet import name_as_sent
from tieout.sql import Row

_CELLS_SHOWN = 12


@dataclass(frozen=True)
class Reject:
    delivery_id: str
    file_name: str
    line: int
    cells: dict[str, str | None]
    """As sent. A malformed record has its whole text under a blank name."""
    hint: str | None
    sum: Sum


@dataclass(frozen=True)
class Reason:
    name: str
    rule: str | None
    sum: Sum
    last_delivery_id: str
    last_line: int
    rejects: list[Reject]
    """The newest."""


@dataclass(frozen=True)
class Rejects:
    sum: Sum
    reason_count: int
    reasons: list[Reason]
    """The commonest."""
    sheet: Sheet


def rejects_of(feed: Feed, contents: Contents) -> Rejects:
    deliveries = {load["load_id"]: load["delivery_id"] for load in contents.loads}
    listed, reasons = grouped(contents.rejects, "_reason"), []
    for name, rows in grouped(contents.reasons, "_reason").items():
        load, line = divmod(max(int(row["_last_place"]) for row in rows), MOST.lines_in_a_file)
        rejects = [_reject(feed, row) for row in listed.get(name, [])]
        rule = feed.reject.get(name)
        reasons.append(Reason(name, rule, Sum.of_rows(feed, rows), deliveries[load], line, rejects))
    reasons.sort(key=lambda reason: (-reason.sum.rows, reason.name))
    whole = added(reason.sum for reason in reasons)
    return Rejects(whole, len(reasons), reasons[: MOST.reasons], Sheet(**contents.rejects_sheet))


def _reject(feed: Feed, row: Row) -> Reject:
    place = row["_delivery_id"], row["_file_name"], row["_line"]
    return Reject(*place, row["_cells"], row["_hint"], Sum.of_rows(feed, [row]))


def listed_rejects(feed: Feed, rows: list[Row]) -> list[Row]:
    """The first rows of each reason, with the cells that tell most: the key, and those at fault."""
    listed = []
    for reason, own in grouped(rows, "_reason").items():
        cause = f"{feed.reject.get(reason, '')} {reason}".lower()
        names = [*feed.key, *(c.name for c in feed.columns if c.name.lower() in cause)]
        names += [feed.business_date] if feed.business_date else []
        for row in own[: MOST.listed]:
            sent = _as_sent(feed, row)
            cells = {name: sent[name] for name in names[:_CELLS_SHOWN] if name in sent}
            text = {"": row["_malformed"]} if row["_malformed"] else cells
            listed.append(row | {"_cells": text, "_malformed": None})
    return listed


def rejects_sheet(feed: Feed, rows: list[Row]) -> Sheet:
    """As `tieout rows --rejected --csv` writes it, so that `tieout correct --csv` reads it back."""
    names = [column.name for column in feed.columns]
    header = ["_file_name", "_line", "_delivery_id", "reject_reason", *map(name_as_sent, names)]
    lines = (
        [
            *(row[name] for name in ("_file_name", "_line", "_delivery_id", "_reason")),
            *map(_as_sent(feed, row).get, names),
            row["_malformed"],
            row["_hint"],
        ]
        for row in rows
        if not row["_is_long"]
    )
    return sheet_of([*header, "raw_text", "hint"], lines)


def _as_sent(feed: Feed, row: Row) -> dict[str, str | None]:
    cells = json.loads(row["_cells"] or "[]")
    return {column.name: cell for column, cell in zip(feed.columns, cells, strict=False)}
