"""What a person reads in a pack: the summary, and the lists of deliveries, decisions and corrections."""

from collections.abc import Iterator

from tieout import __version__
from tieout.archive.corrections import made
from tieout.closes.record import Close
from tieout.closing.lines import close_lines
from tieout.health.items import Item, lines_of
from tieout.packs.behind import Behind
from tieout.packs.layout import source_name
from tieout.text import table

Rows = Iterator[list[object]]

_OF_A_FILE = ("feed", "delivery_id", "file_name")
_CONTENTS = [
    ("signed.csv", "The signed rows, each with the file and line that it came from"),
    ("signed.parquet", "The same, exactly as they were stored at signing"),
    ("breaks_*.csv", "Where a reconciliation did not tie, if any: the 1,000 largest breaks"),
    ("left_out.csv", "The period's rejected and excluded records, and those without a date"),
    ("sources/", "Every file that counted, as it arrived. They may hold other periods' rows too"),
    ("deliveries.csv", "Every delivery until the close, also those that did not count"),
    ("decisions.csv", "Who released or discarded a delivery, and why"),
    ("corrections.csv", "Who had a record read with other cells than the sender's, and why"),
    ("declarations/", "The rules under which the files were read"),
    ("close.json", "The close as the archive keeps it, with every group, finding and break"),
    ("deliveries.json", "The order and dates of the sources, for the recount"),
]


def summary_lines(close: Close) -> list[str]:
    lines = [*close_lines(close), "", "Findings that were open"]
    for fields in close.open_items:
        item = Item(**{name: value for name, value in fields.items() if name != "feed"})
        lines += lines_of(item)
    if not close.open_items:
        lines.append("  None." if close.first_day else "  The release that signed kept no list.")
    return [
        *lines,
        *("", "Contents", *table(_CONTENTS, left=2)),
        *("", "To check that no file has changed, unzip the pack and run: sha256sum -c SHA256SUMS"),
        "To derive the signed figure from the sources, run: tieout recount --pack FILE.zip",
        f"Packed by tieout {__version__}.",
    ]


def delivery_rows(feeds: dict[str, Behind]) -> Rows:
    yield [*_OF_A_FILE, "source_date", "arrived_at", "status", "reason", "sha256", "packed_as"]
    for name, one in feeds.items():
        counted = {delivery.id for delivery in one.deliveries}
        for delivery in one.manifest.deliveries:
            is_counted, reason = (
                delivery.id in counted,
                delivery.verdict and delivery.verdict.reason,
            )
            for file in delivery.files:
                yield [
                    *(name, delivery.id, file.name, delivery.day, file.arrived_at),
                    *("ok" if is_counted else delivery.status, reason, file.sha256),
                    source_name(name, file) if is_counted else None,
                ]


def decision_rows(feeds: dict[str, Behind]) -> Rows:
    fields = ("action", "by", "at", "reason", "add", "new_normal")
    yield [*_OF_A_FILE, *fields]
    for name, one in feeds.items():
        for event in (event for event in one.events if event["event"] == "decision"):
            yield [name, event["id"], one.manifest[event["id"]].name, *map(event.get, fields)]


def correction_rows(feeds: dict[str, Behind]) -> Rows:
    """Oldest first. One without a column withdraws those before it."""
    yield [*_OF_A_FILE, "line", "column", "as_sent", "as_corrected", "by", "at", "reason"]
    for name, one in feeds.items():
        counts = {delivery.id: len(delivery.corrections) for delivery in one.deliveries}
        for shown in made(one.manifest, counts):
            cells = [(column, shown.before.get(column), t) for column, t in shown.after.items()]
            for cell in cells or [("", None, "")]:
                yield [name, *shown.place, *cell, shown.by, shown.at, shown.reason]
