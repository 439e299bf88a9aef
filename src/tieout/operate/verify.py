"""Rebuild the facts and dimensions from the archive, and compare them with the live ones."""

from dataclasses import dataclass

from tieout.archive.completeness import check_corrections, check_deliveries
from tieout.archive.manifest import Manifest
from tieout.closes.kept import check_closes
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.health.inspection import held_corrections
from tieout.operate.progress import progress
from tieout.project.layout import Project
from tieout.project.scratch import scratch_of
from tieout.sql import Row, literal, quoted
from tieout.text import counted, printable
from tieout.warehouses.reader import Warehouse, open_file, open_warehouse

ROWS_SHOWN = 10


@dataclass(frozen=True)
class Comparison:
    table: str
    rows: int
    """Of the rebuilt table."""
    only_live: int
    only_rebuilt: int
    examples: list[Row]
    """Differing rows, each with the `side` that has it."""


def verify_rebuild(project: Project) -> list[Comparison]:
    feeds = validate(read_declarations(project.root))
    with open_warehouse(project) as live:
        held = live.rows("from ops.deliveries order by feed, source_order")
        corrected = held_corrections(live)
    for feed in feeds:
        _check_archive(Manifest(project.archive, feed.name), held, corrected)
    with scratch_of(project) as scratch, progress("rebuilding from the archive"):
        if errors := scratch.build([feed.name for feed in feeds]):
            raise TieoutError("The rebuild failed.\n" + "\n".join(errors))
        names = [feed.published_table for feed in feeds]
        with open_file(scratch.warehouse) as rebuilt:
            places = [rebuilt.located(name).removeprefix(quoted(rebuilt.catalog)) for name in names]
        with open_warehouse(project) as live:
            live.execute(f"attach {literal(scratch.warehouse)} as _rebuilt (read_only)")
            live.execute(f"set temp_directory = {literal(scratch.folder / 'spill')}")
            return [
                _compare(live, feed, f"_rebuilt{place}")
                for feed, place in zip(feeds, places, strict=True)
            ]


def _check_archive(manifest: Manifest, held: list[Row], corrected: list[Row]) -> None:
    """A rebuild from a short archive would differ, and the live tables would not be to blame."""
    check_deliveries(manifest, (row for row in held if row["feed"] == manifest.store.feed))
    check_corrections(manifest, (row for row in corrected if row["feed"] == manifest.store.feed))
    for file in manifest.files.values():
        manifest.path(file)
    check_closes(manifest.store, [])


def _compare(warehouse: Warehouse, feed: Feed, rebuilt: str) -> Comparison:
    name = feed.published_table
    live = warehouse.relation(name)
    if warehouse.rows(f"describe {live}") != warehouse.rows(f"describe {rebuilt}"):
        raise TieoutError(f"{name} was built under another declaration. Run: tieout run")
    warehouse.execute(
        "create or replace temp table differences as "
        f"select 'live' as _side, * from (from {live} except all from {rebuilt}) union all "
        f"select 'rebuilt', * from (from {rebuilt} except all from {live})"
    )
    [counts] = warehouse.rows(
        f"select (select count(*) from {rebuilt}) as rows, count(*) filter (_side = 'live') as only_live, "
        "count(*) filter (_side = 'rebuilt') as only_rebuilt from differences"
    )
    order = ", ".join(map(quoted, feed.identity))
    examples = warehouse.rows(
        f"select columns(* exclude (_key))::varchar "
        f"from (from differences order by {order}, _side limit {ROWS_SHOWN})"
    )
    return Comparison(name, examples=examples, **counts)


def comparison_lines(comparisons: list[Comparison]) -> list[str]:
    lines = []
    for found in comparisons:
        if not found.examples:
            lines.append(f"{found.table}: {counted(found.rows, 'row')}, identical")
            continue
        lines.append(
            f"{found.table}: DIFFERS. {counted(found.only_live, 'row')} only in the live table, "
            f"{found.only_rebuilt:,} only in the rebuilt one"
        )
        for row in found.examples:
            values = ", ".join(f"{name}={value}" for name, value in row.items() if name != "_side")
            lines.append(f"  {row['_side']}: {printable(values)}")
    if any(found.examples for found in comparisons):
        lines.append("If no build is outstanding, mend the live tables with: tieout rebuild")
    return lines
