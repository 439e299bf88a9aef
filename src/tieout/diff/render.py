"""Pairs for a terminal, and as a note to the sender."""

from tieout.diff.result import Cells, Change, FileFacts, Pair
from tieout.text import counted, money, printable, table

SHOWN = 10
_LONGEST_CELL = 60
_REQUESTS = {
    "restated": "Please confirm that these changes were intended, and tell us why they were made.",
    "early_export": "Please export each day only once it has closed.",
    "partial_file": "Please check the transfer, and send the short file again in full if you have not.",
    "undetermined": "Please tell us what explains this difference.",
}


def pair_lines(pair: Pair) -> list[str]:
    files = pair.earlier, pair.later
    rows = [
        ("delivery", *(_standing(file) for file in files)),
        ("arrived", *(_arrival(file) for file in files)),
        ("sha256", *(file.sha256[:16] for file in files)),
        *(
            (name, *(f"{getattr(file, name):,}" for file in files))
            for name in ("bytes", "lines", "rows")
        ),
        *(
            (name, *(money(file.totals.get(name)) for file in files))
            for name in pair.earlier.totals | pair.later.totals
        ),
    ]
    lines = [
        f"{pair.earlier.name} -> {pair.later.name}",
        *table([("", "earlier", "later"), *rows]),
        "",
        f"  Keys: {pair.added:,} added, {pair.removed:,} removed, {pair.changed:,} changed",
    ]
    for label, count, keys in (
        ("Added", pair.added, pair.added_keys),
        ("Removed", pair.removed, pair.removed_keys),
    ):
        if count:
            lines.append(f"  {label}: {'; '.join(map(_key, keys[:SHOWN]))}{_more(count)}")
    if pair.changed:
        moved = ", ".join(f"{name} in {count:,}" for name, count in pair.columns_moved.items())
        lines += [f"  Moved: {moved}", *_changes(pair.changes, pair.changed)]
    lines += ["", f"  Cause: {pair.cause}" + (f". Owner: {pair.owner}" if pair.owner else "")]
    lines += [f"    {sentence}" for sentence in pair.evidence]
    lines.append(f"  Warehouse {pair.warehouse}")
    return [_one_line(line) for line in lines]


def vendor_note(feed: str, pairs: list[Pair]) -> str | None:
    """None if the files show nothing that the sender should answer for."""
    raised = [pair for pair in pairs if pair.sender_cause != "none"]
    if not raised:
        return None
    lines = [f"Subject: A question about your {feed} files", "", "Hello,"]
    said: set[str] = set()
    for pair in raised:
        # A faulty file is in two pairs, as the later one and as the earlier.
        if all(pair.earlier.name in line and line in said for line in pair.sender_evidence):
            continue
        said.update(pair.sender_evidence)
        lines += ["", f"We compared {_received(pair.later)} with {_received(pair.earlier)}.", ""]
        lines += [f"- {sentence}" for sentence in pair.sender_evidence]
        if pair.sender_cause == "restated":
            lines += ["", f"{pair.later.name} restated {counted(pair.restated, 'row')}:"]
            lines += table(
                [(day, counted(n, "row")) for day, n in pair.restated_by_date.items()], "    "
            )
            lines += ["", *_changes(pair.changes[: pair.restated], pair.restated)]
        lines += ["", "The files, as we hold them:"]
        for label, file in (("Earlier", pair.earlier), ("Later", pair.later)):
            lines += [
                f"    {label}: {file.name}, {counted(file.bytes, 'byte')}, {counted(file.rows, 'row')}",
                f"    SHA-256 {file.sha256}",
            ]
    requests = dict.fromkeys(_REQUESTS[pair.sender_cause] for pair in raised)
    return "\n".join(map(_one_line, [*lines, "", *requests, "", "Thank you."]))


def _changes(changes: list[Change], count: int) -> list[str]:
    rows = [("key", "lines", "column", "before", "after")]
    for change in changes[:SHOWN]:
        label = _key(change.key), f"{change.before_line} -> {change.after_line}"
        for name in change.columns:
            rows.append((*label, name, _cell(change.before[name]), _cell(change.after[name])))
            label = "", ""
    return table(rows, "    ", left=5) + ([f"   {_more(count)}"] if count > SHOWN else [])


def _standing(file: FileFacts) -> str:
    reason = f" {file.reason}" if file.reason and file.status == "quarantined" else ""
    return f"{file.delivery_id} {file.status}{reason}" if file.delivery_id else "not archived"


def _arrival(file: FileFacts) -> str:
    return f"{file.arrived_at:%Y-%m-%d %H:%M:%S} UTC" if file.arrived_at else "-"


def _received(file: FileFacts) -> str:
    return f"{file.name} (received {_arrival(file)})" if file.arrived_at else file.name


def _key(key: Cells) -> str:
    return ", ".join(map(_cell, key.values()))


def _cell(value: str | None) -> str:
    if value is None:
        return "(blank)"
    return _one_line(value if len(value) <= _LONGEST_CELL else f"{value[:_LONGEST_CELL]}...")


def _one_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def _more(count: int) -> str:
    return f" and {count - SHOWN:,} more" if count > SHOWN else ""
