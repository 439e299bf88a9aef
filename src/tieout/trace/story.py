"""A key's story as plain data, and as lines for a terminal."""

from dataclasses import dataclass, field

from tieout.archive.corrections import Shown
from tieout.text import counted, printable

Cells = dict[str, str | None]


@dataclass
class Event:
    """A record of the key, a delivery that lacked it, or a run of snapshots that repeated it."""

    delivery_id: str
    file_name: str
    sha256: str
    line: int | None
    outcome: str
    """A record's outcome; `absent`, `retired` or `corrected`; or the status of a delivery set aside."""
    why: str
    reason: str | None = None
    values: Cells | None = None
    """As they were sent, if the record was rejected or its delivery does not count."""
    archived_as: str | None = None
    """The file's name in the feed's folder of the archive."""
    is_published: bool = False
    repeated_in: list[dict[str, str]] = field(default_factory=list)
    """For a run: each of its deliveries."""
    corrections: list[Shown] = field(default_factory=list)
    """All that were made to the record, oldest first."""
    waiting_corrections: list[Shown] = field(default_factory=list)
    """Later ones, which the table lacks so far."""


@dataclass(frozen=True)
class Story:
    feed: str
    key: Cells
    relation: str
    records: list[Event]
    published: list[Cells]
    """The fact's row, or the key's versions."""


def story_lines(story: Story) -> list[str]:
    lines = [f"{story.feed}: {_cells(story.key)}", ""]
    if not story.records:
        lines.append("  No delivery has a record of this key.")
    shown: Cells = dict(story.key)
    for event in story.records:
        where = event.file_name + ("" if event.line is None else f" line {event.line}")
        if len(run := event.repeated_in) > 1:
            where += f" to {run[-1]['file_name']} ({counted(len(run), 'delivery', 'deliveries')})"
        else:
            where += f" (sha256 {event.sha256[:12]})"
        label = " ".join(filter(None, [event.outcome, event.reason]))
        lines += [f"  {where}", f"    {label}: {event.why}"]
        if event.values:
            # After the first record, only what differs from the one above.
            moved = {n: v for n, v in event.values.items() if n not in shown or shown[n] != v}
            lines += [f"    {_cells(moved)}"] if moved else []
            shown = event.values
        lines += [f"    correction: {one.words}" for one in event.corrections]
        lines += [
            f"    to be corrected by the next run: {c.words}" for c in event.waiting_corrections
        ]
    lines += ["", f"Published now in {story.relation}:" + ("" if story.published else " nothing")]
    for row in story.published:
        values = {name: value for name, value in row.items() if name[0] != "_"}
        lines += [f"  {_cells(values)}", f"    from {row['_file_name']} line {row['_line']}"]
    return [printable(line).replace("\n", "\\n") for line in lines]


def _cells(cells: Cells) -> str:
    return ", ".join(
        f"{name}={'(blank)' if value is None else value}" for name, value in cells.items()
    )
