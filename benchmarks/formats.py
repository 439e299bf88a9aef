"""Time `tieout land` on the same orders in each format, and check what each landing stored.

Run alone, it uses the tieout that is installed beside this Python, and installs nothing. It leaves a
project for each format in WORK/formats, with the file in its inbox and nothing landed.

example:
  python -m benchmarks.formats --scale 0.2 --repeats 1 --only jsonl xlsx
"""

import argparse
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.bench import say
from benchmarks.prepare import WORK, declare, link_or_copy
from benchmarks.process import BenchmarkError, measure
from benchmarks.results import Results, Target, Timing
from benchmarks.workloads.formats import FORMATS, PARQUET, PLAIN, WORKBOOK, records
from benchmarks.workloads.workload import connect

LAND, READ, BARE = "tieout land", "its reading step", "python-calamine"
LIMIT = 2

_BARE_READ = """
import sys
from python_calamine import CalamineWorkbook
rows = CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0).to_python()
assert len(rows) - 1 == int(sys.argv[2]), len(rows)
"""
_READ = """
import sys
from pathlib import Path
from tieout.declaration.feed import Feed
from tieout.declaration.files import read_declarations
from tieout.reading.read import read_file
[declared], path = read_declarations(Path.cwd()), Path(sys.argv[1])
reading = read_file(path, path.name, Feed.of(declared), Path("read.parquet"))
assert reading.rows == int(sys.argv[2]), reading
"""


def time_formats(
    environment: Path, work: Path, scale: float, repeats: int, names: Iterable[str] = FORMATS
) -> Iterator[Timing | Target]:
    """The formats take turns. Each time is that of a whole process."""
    projects = {name: _project(environment, work, scale, name) for name in names}
    timings: dict[tuple[str, str], Timing] = {}
    live = work / "live" / "formats"
    for name, project in [*projects.items()] * repeats:
        shutil.rmtree(live, ignore_errors=True)
        shutil.copytree(project, live, symlinks=True)
        wanted = _figures(records(FORMATS[name].workload(scale)))
        commands = {LAND: ["tieout", "land"]}
        if name == WORKBOOK:
            arguments = [*map(str, (live / "inbox").iterdir()), str(wanted[0])]
            commands[READ] = ["python", "-c", _READ, *arguments]
            commands[BARE] = ["python", "-c", _BARE_READ, *arguments]
        for label, command in commands.items():
            timing = timings.setdefault((name, label), Timing(f"formats, {name}", label))
            timing.add(measure(command, live, environment))
            say(f"{timing.work}, {label}: {timing.seconds[-1]:.2f} s")
        loaded = "from ops.records_orders where _outcome = 'loaded'"
        if (found := _figures(loaded, live / "warehouse.duckdb")) != wanted:
            raise BenchmarkError(f"{name} landed {found} rows and revenue. The file has {wanted}.")
    yield from timings.values()
    for (name, label), timing in timings.items():
        if name == WORKBOOK and label != BARE:
            yield _ratio(timing, timings[name, BARE], BARE)
        elif name not in (PLAIN, WORKBOOK):
            yield _ratio(timing, timings[PLAIN, LAND], "plain CSV", has_target=name != PARQUET)


def _project(environment: Path, work: Path, scale: float, name: str) -> Path:
    say(f"preparing formats, {name}")
    file, folder = FORMATS[name].written(name, scale, work / "data"), work / "formats" / name
    shutil.rmtree(folder, ignore_errors=True)
    declare(
        FORMATS[name].workload(scale),
        folder,
        lambda command, status: measure(command, folder, environment, status),
    )
    (folder / "inbox").mkdir(exist_ok=True)
    link_or_copy(file, folder / "inbox" / file.name)
    return folder


def _figures(rows: str, database: Path | str = ":memory:") -> tuple[object, ...]:
    with connect(database) as connection:
        return connection.execute(f"select count(*), sum(revenue) from ({rows})").fetchall()[0]


def _ratio(ours: Timing, base: Timing, against: str, has_target: bool = True) -> Target:
    ratio = ours.median / base.median
    return Target(
        f"{ours.work}: {ours.tool}",
        f"at most {LIMIT} times {against}" if has_target else "none",
        f"{ratio:.2f} times {against}",
        ratio,
        ratio <= LIMIT or not has_target,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.formats",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--scale", type=float, default=1, help="1 is the full size")
    add("--repeats", type=int, default=3, help="runs of each format (default: 3)")
    add("--only", nargs="+", choices=FORMATS, default=list(FORMATS), metavar="FORMAT",
        help=f"beside plain CSV, of: {', '.join(FORMATS)}")  # fmt: skip
    add("--work", type=Path, default=WORK, help="where generated files and projects are kept")
    args = parser.parse_args()
    results = Results(shlex.join([*parser.prog.split(), *sys.argv[1:]]), args.scale)
    names = dict.fromkeys([PLAIN, *args.only])
    results.add(
        time_formats(Path(sys.prefix), args.work.resolve(), args.scale, args.repeats, names)
    )
    print(results.markdown(), end="")


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(str(error))
