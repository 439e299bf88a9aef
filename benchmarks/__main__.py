"""Time the same loads in tieout, stock dbt, dlt and SQLMesh, and check every result.

Environments, generated files and prepared states are kept in the work folder. A state is made
again when its tool has changed. The figures go to results.md and results.json there.

examples:
  python -m benchmarks --scale 0.01
  python -m benchmarks --tools dbt dlt sqlmesh --prepare-only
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
from benchmarks.scenarios import SCENARIOS, Scenario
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
    add("--repeats", type=int, default=3, help="runs of each tool (default: 3)")
    add("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS), metavar="NAME",
        help=f"of: {', '.join(SCENARIOS)} (default: all)")  # fmt: skip
    add("--tools", nargs="+", choices=TOOLS, default=list(TOOLS), help="(default: all)")
    add("--work", type=Path, default=WORK, help="the work folder (default: benchmarks/work)")
    add("--out", type=Path, help="another folder for the results")
    add("--prepare-only", action="store_true", help="install and prepare, and time nothing")
    add("--keep-state", action="store_true", help="reuse tieout's states though its code changed")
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
    bench = Bench(work, args.scale, args.repeats, tools, args.keep_state)
    results = Results(shlex.join(["python", "-m", "benchmarks", *sys.argv[1:]]), args.scale)
    for tool in tools:
        say(f"installing {tool.name}")
        tool.install()
        results.versions[tool.name] = _versions(tool)

    for name in args.scenarios:
        try:
            _prepare(bench, SCENARIOS[name])
            if not args.prepare_only:
                results.add(SCENARIOS[name].run(bench, SCENARIOS[name]))
        except (BenchmarkError, duckdb.Error) as error:
            say(f"{name} failed: {error}")
            results.failures[name] = str(error)
        if not args.prepare_only:
            # After each scenario, so that a run which is stopped keeps what it has measured.
            (out / "results.md").write_text(results.markdown())
            (out / "results.json").write_text(json.dumps(asdict(results), indent=2) + "\n")
    if not args.prepare_only:
        print(results.markdown(), end="")
    return int(bool(results.failures))


def _prepare(bench: Bench, scenario: Scenario) -> None:
    for tool in dict.fromkeys(bench.entrants(scenario.labels).values()):
        for workload in scenario.workloads:
            bench.prepare(tool, workload)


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
