"""Time the same loads in tieout, stock dbt, dlt and SQLMesh, and check every result.

Environments are kept in the work folder, and the figures go to results.md and results.json there.
Generated files and prepared states are deleted once no later scenario needs them.

examples:
  python -m benchmarks --scale 0.01
  python -m benchmarks --scenarios orders accounts --repeats 5
"""

import argparse
import json
import shlex
import sys
from dataclasses import asdict
from pathlib import Path

import duckdb

from benchmarks.bench import TOOLS, Bench, say
from benchmarks.prepare import WORK
from benchmarks.process import BenchmarkError
from benchmarks.results import Results
from benchmarks.scenarios import SCENARIOS
from benchmarks.tools.tool import Tool

REPORTED_PACKAGES = (
    "dbt_tieout",
    "dbt_core",
    "dbt_duckdb",
    "dbt_postgres",
    "dlt",
    "sqlmesh",
    "duckdb",
)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--scale", type=float, default=1, help="the share of the full size (default: 1)")
    add("--repeats", type=int, default=3, help="runs, but of a long scenario (default: 3)")
    add("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS), metavar="NAME",
        help=f"of: {', '.join(SCENARIOS)} (default: all)")  # fmt: skip
    add("--tools", nargs="+", choices=TOOLS, default=list(TOOLS), help="(default: all)")
    add("--work", type=Path, default=WORK, help="the work folder (default: benchmarks/work)")
    add("--out", type=Path, help="another folder for the results")
    add("--keep", action="store_true", help="keep files and states, for the next run to use")
    args = parser.parse_args()
    if args.scale <= 0 or args.repeats < 1:
        parser.error("--scale and --repeats must be above zero")
    return args


def main() -> int:
    args = arguments()
    work = args.work.resolve()
    out = args.out or work
    out.mkdir(parents=True, exist_ok=True)
    tools = [tool(work) for name, tool in TOOLS.items() if name in args.tools]
    bench = Bench(work, args.scale, args.repeats, tools)
    results = Results(shlex.join(["python", "-m", "benchmarks", *sys.argv[1:]]), args.scale)
    for tool in tools:
        say(f"installing {tool.name}")
        tool.install()
        results.versions[tool.name] = _versions(tool)

    scenarios = [SCENARIOS[name] for name in args.scenarios]
    for place, (name, scenario) in enumerate(zip(args.scenarios, scenarios, strict=True), 1):
        bench.repeats = 1 if scenario.is_long else args.repeats
        try:
            results.add(scenario.run(bench, scenario))
        except (BenchmarkError, duckdb.Error) as error:
            say(f"{name} failed: {error}")
            results.failures[name] = str(error)
        # After each scenario, so that a run which is stopped keeps what it has measured.
        (out / "results.md").write_text(results.markdown())
        (out / "results.json").write_text(json.dumps(asdict(results), indent=2) + "\n")
        if not args.keep:
            bench.keep_only([(s.workloads, s.labels) for s in scenarios[place:]])
    print(results.markdown(), end="")
    return int(bool(results.failures))


def _versions(tool: Tool) -> str:
    return ", ".join(
        path.stem.replace("-", " ").replace("_", "-")
        for name in REPORTED_PACKAGES
        for path in tool.environment.glob(f"lib/*/site-packages/{name}-*.dist-info")
    )


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchmarkError as error:
        sys.exit(str(error))
