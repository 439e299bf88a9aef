"""What is timed, and the target that each figure is held against."""

import json
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench
from benchmarks.expected import check
from benchmarks.formats import time_formats
from benchmarks.prepare import declare
from benchmarks.process import BenchmarkError, Measure
from benchmarks.results import GB, Target, Timing
from benchmarks.tools.on_postgres import RUN_ON_POSTGRES, STOCK_ON_POSTGRES
from benchmarks.tools.tieout_tool import BUILD, RUN
from benchmarks.tools.tool import Tool
from benchmarks.workloads.accounts import tiny_snapshot
from benchmarks.workloads.workload import connect, scaled

STOCK = "stock dbt"
PEERS = (STOCK, "dlt", "SQLMesh")
ON_POSTGRES = (RUN_ON_POSTGRES, STOCK_ON_POSTGRES)

_THEN = "timestamp '2025-09-01'"
_AS_OF = {
    RUN: f"effective_from <= {_THEN} and {_THEN} < effective_to",
    STOCK: f"dbt_valid_from <= {_THEN} and ({_THEN} < dbt_valid_to or dbt_valid_to is null)",
}
QUERIES = {
    "current rows": {RUN: "is_current", STOCK: "dbt_valid_to is null"},
    "as of a date": _AS_OF,
    "one key as of a date": {
        label: f"account_id = 'ACC-100000500' and {condition}"
        for label, condition in _AS_OF.items()
    },
}

Findings = Iterator[Timing | Target]


@dataclass(frozen=True)
class Scenario:
    workloads: tuple[str, ...]
    labels: tuple[str, ...]
    run: Callable[[Bench, "Scenario"], Findings]
    speedup: float = 1
    """How many times as fast as the fastest peer `tieout run` should be."""
    is_long: bool = False
    """Whether each tool runs once."""


def race(bench: Bench, scenario: Scenario) -> Findings:
    """The day's load. Without peers there is no target."""
    for name in scenario.workloads:
        timings = bench.daily(name, *scenario.labels)
        yield from timings
        yield from _speedup(timings, scenario.labels[0], scenario.speedup)


def accounts(bench: Bench, scenario: Scenario) -> Findings:
    yield from race(bench, scenario)
    timings = bench.daily("accounts", *scenario.labels)
    yield from _speedup(timings, BUILD, 1.2)
    for timing in timings:
        if timing.tool == RUN:
            yield _memory(timing, 1.5)


def late(bench: Bench, scenario: Scenario) -> Findings:
    yield from against_the_last(bench, scenario, "the usual day")
    yield from (_memory(timing, 1.5) for timing in bench.daily("late", RUN))


def history(bench: Bench, scenario: Scenario) -> Findings:
    """The same file into a long history and into one a tenth as long."""
    timings = [timing for name in scenario.workloads for timing in bench.daily(name, RUN)]
    yield from timings
    if timings:
        long, short = timings
        ratio = long.median / short.median
        work = f"{long.work}, a history ten times as long"
        yield Target(work, "at most 1.3 times the time", f"{ratio:.2f} times", ratio, ratio <= 1.3)


def against_the_last(bench: Bench, scenario: Scenario, last: str = "a keyed load") -> Findings:
    """Such as a file that replaces its days, against the same file as plain changes."""
    timings = [timing for name in scenario.workloads for timing in bench.daily(name, RUN)]
    yield from timings
    for timing in timings[:-1]:
        ratio = timing.median / timings[-1].median
        wanted = f"at most 1.3 times {last}"
        yield Target(timing.work, wanted, f"{ratio:.2f} times", ratio, ratio <= 1.3)


def nothing_new(bench: Bench, scenario: Scenario) -> Findings:
    [name] = scenario.workloads
    entrants = bench.entrants(scenario.labels)
    timings = {label: Timing(f"{name}, nothing new", label) for label in entrants}
    folders = {label: bench.after_the_day(tool, name) for label, tool in entrants.items()}

    def logged() -> int:
        with connect(folders[RUN] / "warehouse.duckdb", read_only=True) as warehouse:
            return len(warehouse.execute("select 1 from ops.load_log").fetchall())

    logged_before = logged() if RUN in entrants else 0
    for _ in range(bench.repeats):
        for label, tool in entrants.items():
            os.sync()
            timings[label].add(tool.run(tool.command[label], folders[label]))
    for label, tool in entrants.items():
        check(tool, bench.workload(name), folders[label])
    if RUN in entrants and logged() < logged_before + bench.repeats:
        raise BenchmarkError("A run with nothing new is missing from ops.load_log.")
    yield from timings.values()
    yield from _speedup(list(timings.values()), RUN, scenario.speedup)


def queries(bench: Bench, scenario: Scenario) -> Findings:
    """On an open connection, after a first run that is not timed. The answers must agree."""
    entrants = bench.entrants(scenario.labels)
    folders = {label: bench.after_the_day(tool, "accounts") for label, tool in entrants.items()}
    for name, conditions in QUERIES.items():
        timings, answers = [], []
        for label, folder in folders.items():
            sql = f"""
                select region, count(*), sum(balance) from dim_accounts
                where {conditions[label]} group by region order by region
            """
            timings.append(Timing(f"query: {name}", "tieout" if label == RUN else label))
            with connect(folder / "warehouse.duckdb", read_only=True) as warehouse:
                answers.append(warehouse.execute(sql).fetchall())
                for _ in range(3 * bench.repeats):
                    started = time.perf_counter()
                    warehouse.execute(sql).fetchall()
                    timings[-1].add(Measure(time.perf_counter() - started))
        if not all(answer and answer == answers[0] for answer in answers):
            raise BenchmarkError(f"The answers for {name} are empty or differ: {answers}")
        yield from timings
        yield from _speedup(timings, "tieout", scenario.speedup)


def status(bench: Bench, scenario: Scenario) -> Findings:
    [name] = scenario.workloads
    for tool in bench.entrants(scenario.labels).values():
        folder, timing = bench.after_the_day(tool, name), Timing(f"{name}, status", "tieout status")
        for _ in range(bench.repeats):
            timing.add(tool.run(["tieout", "status"], folder))
        yield timing


def commands(bench: Bench, scenario: Scenario) -> Findings:
    """Each exits with 0 only if what it compares agrees."""
    for tool in bench.entrants(scenario.labels).values():
        small = bench.workload("archive-40").day[0].written(tool.data)
        asked = {
            "orders-short": [["dbt", "parse"], ["tieout", "check", "orders", str(small)]],
            "accounts-short": [["tieout", "diff", "accounts", *_last_two(bench, "accounts-short")]],
        }
        asked["orders-short"] += [["tieout", "recount", "orders"], ["dbt", "test"]]
        medians = {}
        for name, listed in asked.items():
            folder = bench.after_the_day(tool, name)
            for command in listed:
                timing = Timing(name, " ".join(command[:2]))
                for _ in range(bench.repeats):
                    timing.add(tool.run(command, folder))
                medians[command[1]] = timing.median
                yield timing
        share = medians["check"] / medians["parse"]
        wanted = "at most 0.25 of dbt's start"
        yield Target("tieout check", wanted, f"{share:.2f}", share, share <= 0.25)


def _last_two(bench: Bench, name: str) -> list[str]:
    workload = bench.workload(name)
    return [workload.past[-1].name, workload.day[0].name]


def tiny_snapshots(bench: Bench, scenario: Scenario) -> Findings:
    """One backfill of many snapshots of 20 keys, of which one changes each day."""
    days = scaled(1500, bench.scale, 10)
    for tool in bench.entrants(scenario.labels).values():
        with TemporaryDirectory(dir=bench.work) as scratch:
            folder = Path(scratch, "tiny")
            declare(bench.workload("accounts"), folder, partial(_run_in, tool, folder))
            for day in range(days):
                path = folder / f"inbox/accounts_{date(2020, 1, 1) + timedelta(day)}.csv"
                path.write_text(tiny_snapshot(day))
                os.utime(path, (0, 0))
            timing = Timing(f"{days:,} tiny snapshots", RUN).add(
                tool.run(["tieout", "run"], folder)
            )
            with connect(folder / "warehouse.duckdb", read_only=True) as warehouse:
                [(versions,)] = warehouse.sql(
                    "select count(account_id) from dim_accounts"
                ).fetchall()
        if versions != 19 + days:
            raise BenchmarkError(f"{days} tiny snapshots left {versions} versions.")
        yield timing
        yield _memory(timing, 0.5)


def _run_in(tool: Tool, folder: Path, command: list[str], status: int) -> Measure:
    return tool.run(command, folder, status)


def archive(bench: Bench, scenario: Scenario) -> Findings:
    for name in scenario.workloads:
        yield from bench.daily(name, RUN)
        yield from status(bench, Scenario((name,), scenario.labels, status))


def first_load(bench: Bench, scenario: Scenario) -> Findings:
    """It and the day after are measured once, when the state of the accounts workload is prepared."""
    for tool in bench.entrants(scenario.labels).values():
        loads = json.loads(bench.prepare(tool, "accounts").with_suffix(".json").read_text())[
            "loads"
        ]
        first = Timing("accounts, first load", RUN).add(Measure(**loads[0]))
        yield from (first, _memory(first, 4))
        yield Timing("accounts, the day after it", RUN).add(Measure(**loads[-1]))


def formats(bench: Bench, scenario: Scenario) -> Findings:
    for tool in bench.entrants(scenario.labels).values():
        yield from time_formats(tool.environment, bench.work, bench.scale, bench.repeats)


def _speedup(timings: list[Timing], label: str, wanted: float) -> Iterator[Target]:
    peers = [timing for timing in timings if timing.tool in (*PEERS, STOCK_ON_POSTGRES)]
    for ours in (timing for timing in timings if peers and timing.tool == label):
        fastest = min(peers, key=lambda timing: timing.median)
        ratio = fastest.median / ours.median
        reached = f"{ratio:.2f}x {fastest.tool}"
        yield Target(
            f"{ours.work}: {label}", f"{wanted:g}x as fast", reached, ratio, ratio >= wanted
        )


def _memory(timing: Timing, limit: float) -> Target:
    peak = (timing.peak_bytes or 0) / GB
    work = f"{timing.work}: {timing.tool}"
    return Target(work, f"under {limit:g} GB", f"{peak:.2f} GB", peak, peak < limit)


SCENARIOS = {
    "orders": Scenario(("orders",), (RUN, BUILD, *PEERS), race),
    "nothing-new": Scenario(("orders",), (RUN, STOCK), nothing_new, speedup=4),
    "orders-history": Scenario(("orders", "orders-short"), (RUN,), history),
    "rolling": Scenario(
        ("rolling", "rolling-keyless", "rolling-as-changes"), (RUN,), against_the_last
    ),
    "rejects": Scenario(("rejects",), (RUN,), race),
    "first-load": Scenario(("accounts",), (RUN,), first_load),
    "accounts": Scenario(("accounts",), (RUN, BUILD, *PEERS), accounts, speedup=2),
    "queries": Scenario(("accounts",), (RUN, STOCK), queries),
    "status": Scenario(("accounts",), (RUN,), status),
    "accounts-history": Scenario(("accounts", "accounts-short"), (RUN,), history),
    "late": Scenario(("late", "accounts"), (RUN,), late),
    "renumbered": Scenario(("renumbered",), (RUN, *PEERS), race, 1.5, is_long=True),
    "wide": Scenario(("wide",), (RUN,), race),
    "feeds": Scenario(("feeds",), (RUN, STOCK), race, speedup=0.67),
    "commands": Scenario(("orders-short", "accounts-short"), (RUN,), commands),
    "tiny-snapshots": Scenario((), (RUN,), tiny_snapshots),
    "archive": Scenario(("archive-40", "archive-400"), (RUN,), archive),
    "formats": Scenario((), (RUN,), formats),
    "backfill": Scenario(("backfill",), (RUN, STOCK), race, 20, is_long=True),
    "postgres-accounts": Scenario(("accounts-12m",), ON_POSTGRES, race, 3, is_long=True),
    "postgres-orders": Scenario(("orders",), ON_POSTGRES, race, is_long=True),
    "orders-x10": Scenario(("orders-x10",), (RUN, *PEERS), race, 1.2, is_long=True),
}
