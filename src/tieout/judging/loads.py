"""Bring the list of loads in line with the ok deliveries."""

from itertools import groupby

from tieout.archive.delivery import Delivery
from tieout.archive.manifest import Manifest
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.intake.changes import read_with
from tieout.intake.plan import by_start, suspends_retirement
from tieout.sql import among
from tieout.warehouses.ledgers import Ledgers, Row


def expected_from(feed: Feed, earlier: list[Delivery]) -> list[Delivery]:
    """The snapshots whose keys the next one should have: back to the last that could retire any."""
    expected: list[Delivery] = []
    for _, members in groupby(reversed(earlier), key=lambda delivery: delivery.start):
        group = list(members)[::-1]
        expected = group + expected
        if not suspends_retirement(feed, group):
            break
    return expected


def comparisons(feed: Feed, ok: list[Delivery]) -> dict[str, Row]:
    """By delivery, what its stored records are the difference from. See macros/stage/records.sql."""
    if not feed.is_snapshots:
        return {delivery.id: {} for delivery in ok}
    found: dict[str, Row] = {}
    earlier: list[Delivery] = []
    previous: list[Delivery] = []
    for group in by_start(ok).values():
        expected = expected_from(feed, earlier)
        for delivery in group:
            found[delivery.id] = {
                "repeats": previous[0].id if len(previous) == len(group) == 1 else None,
                # The last of a group speaks for all of it about what is absent.
                "expected": [d.id for d in expected] if delivery is group[-1] else [],
                "together": [d.id for d in group],
                "retires": feed.on_absent == "retire" and not suspends_retirement(feed, group),
                "previous_start": expected[0].start if expected else None,
            }
        earlier += group
        previous = group
    return found


def update_loads(
    ledgers: Ledgers, manifest: Manifest, feed: Feed, step: int, work: dict[str, Row]
) -> None:
    every = ledgers.select("_loads")
    wanted = comparisons(feed, manifest.ok)
    in_force = {row["delivery_id"]: row for row in every if row["removed_step"] is None}
    standing = {
        id for id, load in in_force.items()
        if id in wanted and wanted[id].items() <= load.items() and not work.get(id, {}).get("is_attempt")
    }  # fmt: skip
    needed = [id for id in wanted if id not in standing]
    for id in needed:
        compared = [id, *wanted[id].get("expected", []), *wanted[id].get("together", [])]
        if not work.keys() >= set(compared) or work[id]["is_neighbour"]:
            raise TieoutError(
                f"The archive changed while {manifest[id].name} was being loaded. Run the build again."
            )

    first_id = max((row["load_id"] for row in every), default=0) + 1
    added = [
        {
            "load_id": load_id,
            "delivery_id": id,
            "added_step": step,
            "is_attempt": work[id]["is_attempt"],
            "read_with": read_with(feed, manifest[id]),
            **wanted[id],
        }
        for load_id, id in enumerate(needed, start=first_id)
    ]
    leaving = [id for id in in_force if id not in standing]
    if added or leaving:
        removed = [in_force[id] | {"removed_step": step} for id in leaving]
        where = f"removed_step is null and delivery_id in {among(leaving)}"
        ledgers.replace("_loads", removed + added, where)
