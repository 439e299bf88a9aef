"""What the project's declarations move, against those of another checkout. Nothing is kept."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.declaration.feed import Declared
from tieout.declaration.files import read_declarations
from tieout.declaration.validate import validate
from tieout.errors import TieoutError
from tieout.landing.run import explained
from tieout.operate.forecast import Forecast, moved_figures
from tieout.operate.rehearsal import rehearsal
from tieout.project.layout import Project
from tieout.sql import Row, parquet, render, rows_of, scratch_duckdb
from tieout.text import counted, printable, table

KEYS_SHOWN = 20


@dataclass(frozen=True)
class Moves:
    feed: str
    obstacle: str | None = None
    """Why its tables were not compared."""
    figures: dict[str, list[str]] = field(default_factory=dict)
    """The table's rows and totals under the other declaration, and under this one."""
    columns: list[str] = field(default_factory=list)
    """Those that both declare, on which rows are compared."""
    keys: int = 0
    """How many show other rows."""
    rows: list[Row] = field(default_factory=list)
    """Those rows of the first few, each with the `side` that has it."""


def moves_against(project: Project, other: Path) -> list[Moves]:
    """For each feed whose declaration differs. Both are tried on this project's archive."""
    if not (other / "dbt_project.yml").is_file():
        raise TieoutError(f"There is no dbt project in {other}.")
    before, after = (
        {declared["name"]: declared for declared in project.rendered(read_declarations(root))}
        for root in (other, project.root)
    )
    validate(list(after.values()))
    found = []
    for name in after | before:
        if name not in before or name not in after:
            found.append(
                Moves(name, "It is new." if name in after else "It is declared no longer.")
            )
        elif any(before[name][part] != after[name][part] for part in ("settings", "columns")):
            try:
                validate(list(before.values()))
                with explained():
                    found.append(_moves(project, before[name], after[name]))
            except TieoutError as error:
                found.append(Moves(name, str(error)))
    return found


def _moves(project: Project, *sides: Declared) -> Moves:
    was, now = ([column["name"] for column in side["columns"]] for side in sides)
    if not (shared := [name for name in now if name in was]):
        raise TieoutError("The two declarations share no column.")
    with TemporaryDirectory(prefix="tieout-") as folder:
        paths, publishes = [Path(folder, f"{side}.parquet") for side in ("before", "after")], []
        for declared, path in zip(sides, paths, strict=True):
            with rehearsal(project, declared, None) as scratch:
                scratch.land()
                if not scratch.manifest.ok:
                    raise TieoutError(
                        "The archive has no ok delivery to try it on. Run: tieout land"
                    )
                with closing(Forecast(scratch.ledgers, scratch.feed)) as forecast:
                    publishes.append(forecast.from_nothing())
                    forecast.write_rows(path, shared)
        before, after = map(parquet, paths)
        query = render("operate/sql/against.sql", before=before, after=after, shown=KEYS_SHOWN)
        with scratch_duckdb(folder) as session:
            rows = rows_of(session.execute(query))
    keys = max([row.pop("moved_keys") for row in rows], default=0)
    return Moves(sides[1]["name"], None, moved_figures(*publishes), shared, keys, rows)


def moves_lines(found: list[Moves]) -> list[str]:
    lines = []
    for moves in found:
        if moves.obstacle:
            lines += [f"{moves.feed}: not compared. {printable(moves.obstacle)}", ""]
            continue
        lines.append(f"{moves.feed}: {counted(moves.keys, 'key')} would show other rows")
        lines += table([[name, old, "->", new] for name, (old, new) in moves.figures.items()])
        if moves.rows:
            first = f" of the first {KEYS_SHOWN} keys" if moves.keys > KEYS_SHOWN else ""
            lines.append(f"  Rows{first}, as ({', '.join(moves.columns)}):")
        signs = {"before": "-", "after": "+"}
        lines += [f"  {signs[row['side']]} {printable(row['cells'])}" for row in moves.rows]
        lines.append("")
    return lines or ["No declaration differs."]
