"""What the warehouse holds now, and whether its tables still agree with their records.

A build is never kept waiting. The answer for a DuckDB file is kept until that file changes.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.archive.places import signature
from tieout.caches import read_cache, write_cache
from tieout.closes.kept import Mark, shown_closes
from tieout.declaration.feed import Feed
from tieout.errors import TieoutError
from tieout.health.failures import errors_outlasting
from tieout.health.state import State, copy_state, last_logged
from tieout.project.layout import Project
from tieout.sql import Row
from tieout.warehouses.engine import BusyError, MissingTableError, StatementError

if TYPE_CHECKING:
    from tieout.warehouses.reader import Warehouse

_WATCH_SECONDS = 0.05


@dataclass
class Inspection:
    obstacle: str | None = None
    """Why the warehouse was not read: it is `missing`, `partial`, `busy`, `unreadable` or `elsewhere`."""
    error: str = ""
    open_items: list[Row] = field(default_factory=list)
    deliveries: list[Row] = field(default_factory=list)
    published: dict[str, int] = field(default_factory=dict)
    """By id, the deliveries in the tables, with how many corrections each was read with."""
    corrections: list[Row] = field(default_factory=list)
    """The latest of each delivery that the warehouse knows of."""
    closes: dict[str, list[Mark]] = field(default_factory=dict)
    has_last_build: bool = True
    unfinished: list[str] = field(default_factory=list)
    """Feeds whose last build never ended."""
    landed: list[str] = field(default_factory=list)
    """Feeds that have landed well, and wait for dbt."""
    differences: dict[str, str] = field(default_factory=dict)
    """By feed, what is wrong with its table."""
    unchecked: list[str] = field(default_factory=list)
    reads_outside: bool = False
    """Whether a feed is reconciled with something that can change while the warehouse does not."""


def inspect(project: Project, is_quick: bool = False) -> Inspection:
    """`is_quick` leaves out the tables that a load has just gated, or that are too large for that."""
    run_id = State(project.state).run_id
    try:
        found_at = warehouse_signature(project)
    except TieoutError:
        return Inspection("elsewhere")
    kept = read_cache(project.state / "inspection.json", {})
    is_kept = (
        kept and kept["run_id"] == run_id and kept["found"].keys() == vars(Inspection()).keys()
    )
    last = Inspection(**kept["found"]) if is_kept else None
    is_current = last and found_at and kept["signature"] == found_at and not last.reads_outside
    if last and is_current and (is_quick or not last.unchecked):
        return last
    if not project.is_served and not found_at:
        is_a_file = ":" not in str(project.warehouse).removeprefix(str(project.root))
        return Inspection("missing" if is_a_file else "elsewhere")

    found = _attempt(project, None, run_id, is_quick, is_sound(project))
    if found.obstacle == "busy" and last:
        found.differences = last.differences
    if found_at and not found.obstacle:
        _keep(
            project, "inspection", {"signature": found_at, "run_id": run_id, "found": asdict(found)}
        )
        if not found.differences and not found.unchecked:
            _keep(project, "sound", found_at)
    return found


def inspect_open(project: Project, warehouse: "Warehouse") -> Inspection:
    """The same, in full, for a command that holds the warehouse."""
    return _attempt(project, warehouse, State(project.state).run_id, False, False)


def keep_sound(project: Project) -> None:
    """After a build of sound tables, since its gates check every key that it touches."""
    _keep(project, "sound", warehouse_signature(project))


@contextmanager
def only_logging(project: Project) -> Iterator[None]:
    """Around a write that changes nothing which an inspection looks at."""
    kept = read_cache(project.state / "inspection.json", {})
    is_current = kept.get("signature") == warehouse_signature(project)
    was_sound = is_sound(project)
    yield
    if was_sound:
        keep_sound(project)
    if is_current:
        _keep(project, "inspection", kept | {"signature": warehouse_signature(project)})


def warehouse_signature(project: Project) -> list[list[int | str]]:
    """Empty if there is no file."""
    if project.is_served or not project.warehouse.exists():
        return []
    logs = {Path(f"{path}.wal") for path in (project.warehouse, project.warehouse.resolve())}
    found = []
    for path in (project.warehouse, *sorted(logs)):
        with suppress(FileNotFoundError):
            found.append(signature(path))
    return found


def is_sound(project: Project) -> bool:
    """Whether nothing but builds has written the file since its tables were compared, or since it began."""
    now = warehouse_signature(project)
    return not project.is_served and now in ([], read_cache(project.state / "sound.json"))


def _keep(project: Project, name: str, content: object) -> None:
    # Whoever may only read the project still gets an answer.
    with suppress(OSError):
        write_cache(project.state / f"{name}.json", content)


def _attempt(
    project: Project,
    opened: "Warehouse | None",
    run_id: str | None,
    is_quick: bool,
    was_sound: bool,
) -> Inspection:
    import duckdb

    from tieout.warehouses.reader import WarehouseMissingError, watch_server

    try:
        watch = watch_server if project.is_served else _unlocked_file
        with nullcontext(opened) if opened else watch(project) as warehouse:
            found = _read(warehouse, run_id, is_quick, was_sound)
            if project.is_served:
                found.has_last_build = _catch_up(project, warehouse)
            return found
    except BusyError:
        return Inspection("busy")
    except MissingTableError:
        return Inspection("partial")
    except (WarehouseMissingError, duckdb.CatalogException):
        return Inspection("missing")
    except (TieoutError, duckdb.Error) as error:
        return Inspection("unreadable", str(error.__cause__ or error))


def _catch_up(project: Project, warehouse: "Warehouse") -> bool:
    """Plain dbt on a server leaves no state here. False if the warehouse is the one that is behind."""
    copied_at, logged_at = State(project.state).logged_at, last_logged(warehouse)
    if logged_at > copied_at:
        ended_at = last_logged(warehouse, "event in ('published', 'ended')")
        with suppress(OSError), errors_outlasting(project, ended_at):
            copy_state(project, warehouse)
    return logged_at >= copied_at


def _read(
    warehouse: "Warehouse", run_id: str | None, is_quick: bool, was_sound: bool
) -> Inspection:
    from tieout.health.reconciled import reads_outside, recounted
    from tieout.sql import among, literal
    from tieout.warehouses.ledgers import Ledgers

    rows, ops = warehouse.engine.rows, warehouse.engine.ops
    items = rows(
        f"select * from {ops}open_items order by is_blocking desc, kind, file_name, detail"
    )
    last_events = rows(f"""
        select feed, event
        from (
            select *, row_number() over (partition by feed order by happened_at desc) as recency
            from {ops}_events
            where event in ('begun', 'landed', 'ended', 'published', 'failed')
                and feed in (select feed from {ops}_feeds)
        ) as events
        where recency = 1
    """)
    declared = [
        Feed.of(json.loads(row["declaration"])) for row in rows(f"select * from {ops}_feeds")
    ]
    feeds, outside = [feed.name for feed in declared], reads_outside(declared)
    if outside or not was_sound:
        items = recounted(warehouse, declared, items)
    found = Inspection(
        reads_outside=outside,
        open_items=[
            row | {"amount": None if row["amount"] is None else str(row["amount"])} for row in items
        ],
        deliveries=[
            row | {"decided_at": row["decided_at"] and row["decided_at"].isoformat()}
            for row in rows(
                f"select feed, delivery_id, file_name, sha256, status, decided_at from {ops}deliveries"
            )
        ],
        published={
            id: count
            for feed in feeds
            for id, count in Ledgers(warehouse.engine, feed).published_corrections().items()
        },
        corrections=[
            row | {"corrected_at": row["corrected_at"].isoformat()}
            for row in held_corrections(warehouse)
        ],
        closes={feed: shown_closes(warehouse.engine, feed) for feed in feeds},
        has_last_build=run_id is None
        or bool(
            rows(f"select 1 as one from {ops}_events where run_id = {literal(run_id)} limit 1")
        ),
        unfinished=[row["feed"] for row in last_events if row["event"] == "begun"],
        landed=[row["feed"] for row in last_events if row["event"] == "landed"],
    )
    published = rows(f"""
        select
            feed,
            bool_or(controls_checked <> 'whole table') as is_large,
            bool_or(planned_on is not null or step > coalesce(to_step, 0)) as is_midway
        from {ops}_publishes as publishes
        left join (select * from {ops}_progress where stage = 'published') as progress using (feed)
        where feed in (select feed from {ops}_feeds)
        group by feed
    """)
    # Without transactions, a table can be ahead of the watermark that it is compared at.
    ahead = among([f"lookup:{row['feed']}" for row in published if row["is_midway"]])
    looking_ahead = rows(f"select feed from {ops}_progress where stage in {ahead}")
    for row in published:
        if row["is_midway"]:
            found.unfinished.append(row["feed"])
        elif {"feed": row["feed"]} in looking_ahead:
            found.unchecked.append(row["feed"])
        elif was_sound and is_quick:
            continue
        elif not row["is_large"] or not (was_sound or is_quick):
            _compare(warehouse, row["feed"], found)
        elif not was_sound:
            found.unchecked.append(row["feed"])
    return found


def held_corrections(warehouse: "Warehouse") -> list[Row]:
    """What `check_corrections` needs, for all feeds."""
    return warehouse.engine.rows(
        "select feed, delivery_id, max(file_name) as file_name, max(corrected_at) as corrected_at "
        f"from {warehouse.engine.ops}_corrections group by feed, delivery_id"
    )


def _compare(warehouse: "Warehouse", feed: str, found: Inspection) -> None:
    """Each publish makes the view, in macros/controls/feeds.sql."""
    import duckdb

    try:
        view = warehouse.located(f"_controls_{feed}")
    except TieoutError:
        found.unfinished.append(feed)
        return
    try:
        if failed := sorted(
            {row["control"] for row in warehouse.engine.rows(f"select * from {view}")}
        ):
            found.differences[feed] = " ".join(f"The control {name} failed." for name in failed)
    except (TieoutError, duckdb.Error) as error:
        if not isinstance(error, duckdb.ProgrammingError | duckdb.DataError | StatementError):
            raise
        found.differences[feed] = f"The controls cannot run. {str(error).splitlines()[0]}"


@contextmanager
def _unlocked_file(project: Project) -> Iterator["Warehouse"]:
    """Read without keeping a build out, and give up as soon as one writes."""
    from tieout.warehouses.reader import open_warehouse

    before, finished = warehouse_signature(project), threading.Event()

    def watch(warehouse: "Warehouse") -> None:
        while not finished.wait(_WATCH_SECONDS):
            if warehouse_signature(project) != before:
                warehouse.connection.interrupt()

    try:
        with open_warehouse(project) as opened:
            # A process loses its POSIX lock on a file when it closes any descriptor of that file.
            project.warehouse.open("rb").close()
            watcher = threading.Thread(target=watch, args=[opened])
            watcher.start()
            try:
                yield opened
            finally:
                finished.set()
                watcher.join()
    except TieoutError as error:
        if "Could not set lock on file" in str(error):
            raise BusyError from error
        raise
    finally:
        if warehouse_signature(project) != before:
            raise BusyError
