"""Prepare each tool's state once, and time loads from a fresh copy of it."""

import json
import os
import shutil
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.expected import check, expected
from benchmarks.prepare import deliver, link_or_copy
from benchmarks.process import Measure
from benchmarks.results import Timing
from benchmarks.tools.dlt_peer import Dlt
from benchmarks.tools.on_postgres import StockDbtOnPostgres, TieoutOnPostgres
from benchmarks.tools.sqlmesh_peer import SqlMesh
from benchmarks.tools.stock_dbt import StockDbt
from benchmarks.tools.tieout_tool import Tieout
from benchmarks.tools.tool import Tool
from benchmarks.workloads.catalog import WORKLOADS
from benchmarks.workloads.workload import Workload, fingerprint

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool
    for tool in (Tieout, StockDbt, Dlt, SqlMesh, TieoutOnPostgres, StockDbtOnPostgres)
}


@dataclass
class Bench:
    work: Path
    scale: float
    repeats: int
    tools: list[Tool]
    _timings: dict[tuple[str, str], Timing] = field(default_factory=dict)
    _loaded: dict[str, str] = field(default_factory=dict)
    """By tool, the workload whose day its live folder has just loaded."""

    def workload(self, name: str) -> Workload:
        return WORKLOADS[name](self.scale)

    def entrants(self, labels: tuple[str, ...]) -> dict[str, Tool]:
        """Those of the labelled commands whose tools take part in this run."""
        return {label: tool for tool in self.tools for label in tool.command if label in labels}

    def live(self, tool: Tool) -> Path:
        """Always the same path, because the tools' caches hold it."""
        return self.work / "live" / tool.name

    def prepare(self, tool: Tool, name: str) -> Path:
        """The saved state before a workload's day, made if it is missing or out of date."""
        workload, live = self.workload(name), self.live(tool)
        saved = self.work / "states" / workload.state_name / tool.name
        record = saved.with_suffix(".json")
        version = tool.version(workload)
        if not record.exists() or json.loads(record.read_text())["version"] != version:
            say(f"preparing {name} for {tool.name}")
            record.unlink(missing_ok=True)
            self._clear(tool)
            shutil.rmtree(saved, ignore_errors=True)
            live.mkdir(parents=True)
            loads = tool.prepare(workload, live)
            saved.parent.mkdir(parents=True, exist_ok=True)
            live.rename(saved)
            tool.save(workload.state_name)
            record.write_text(json.dumps({"version": version, "loads": list(map(asdict, loads))}))
        for table in workload.feeds:
            expected(workload, table["name"], tool.data, tool.keeps_every_version)
        return saved

    def keep_only(self, needs: list[tuple[tuple[str, ...], tuple[str, ...]]]) -> None:
        """Delete the states and files that none of these workloads needs, each with its labels."""
        wanted = [
            (self.workload(name), tool)
            for names, labels in needs
            for name in names
            for tool in self.entrants(labels).values()
        ]
        states = {(workload.state_name, tool.name) for workload, tool in wanted}
        for tool in self.tools:
            loaded = self._loaded.get(tool.name)
            if not loaded or (self.workload(loaded).state_name, tool.name) not in states:
                self._clear(tool)
            for saved in self.work.glob(f"states/*/{tool.name}"):
                if (saved.parent.name, tool.name) not in states:
                    saved.with_suffix(".json").unlink(missing_ok=True)
                    shutil.rmtree(saved)
                    tool.forget(saved.parent.name)
        files = {fingerprint(f.sql) for workload, _ in wanted for f in workload.past + workload.day}
        for folder in self.work.glob("data/*/"):
            if folder.name not in files:
                shutil.rmtree(folder)

    def daily(self, name: str, *labels: str) -> list[Timing]:
        """Time a workload's day, with the tools in turn. Within a run, nothing is timed twice."""
        entrants = self.entrants(labels)
        timings = {
            label: Timing(name, label) for label in entrants if (name, label) not in self._timings
        }
        for label in timings:
            self.prepare(entrants[label], name)
        for _ in range(self.repeats):
            for label, timing in timings.items():
                self._load(entrants[label], timing)
        self._timings |= {(name, label): timing for label, timing in timings.items()}
        return [self._timings[name, label] for label in entrants]

    def after_the_day(self, tool: Tool, name: str) -> Path:
        """A project that has just loaded a workload's day, whose file is still in the inbox."""
        if self._loaded.get(tool.name) != name:
            self._load(tool, Timing(name, next(iter(tool.command))))
        return self.live(tool)

    def _load(self, tool: Tool, timing: Timing) -> None:
        workload, live = self.workload(timing.work), self.live(tool)
        saved = self.prepare(tool, timing.work)
        self._clear(tool)
        shutil.copytree(saved, live, symlinks=True, copy_function=_restore)
        tool.restore(workload.state_name)
        before, measures = tool.disk_use(live) if isinstance(tool, Tieout) else {}, []
        at_once = len(workload.day if tool.loads_many_files else workload.feeds)
        for first in range(0, len(workload.day), at_once):
            deliver(workload.day[first : first + at_once], tool.data, live)
            os.sync()
            measures.append(tool.run(tool.command[timing.tool], live))
        check(tool, workload, live)
        self._loaded[tool.name] = timing.work
        timing.add(
            Measure(sum(m.seconds for m in measures), max(m.peak_bytes or 0 for m in measures))
        )
        say(f"{timing.work}, {timing.tool}: {timing.seconds[-1]:.2f} s")
        if isinstance(tool, Tieout):
            sizes = {part: size - before[part] for part, size in tool.disk_use(live).items()}
            sizes["file"] = sum(file.written(tool.data).stat().st_size for file in workload.day)
            timing.bytes_per_delivery = {
                part: size // len(workload.day) for part, size in sizes.items()
            }

    def _clear(self, tool: Tool) -> None:
        self._loaded.pop(tool.name, None)
        shutil.rmtree(self.live(tool), ignore_errors=True)


def _restore(source: str, destination: str) -> None:
    """Archived files and cached records are never written to, so a link serves as their copy."""
    path = Path(source)
    if path.suffix == ".parquet" or not path.stat().st_mode & 0o200:
        link_or_copy(path, Path(destination))
    else:
        shutil.copy2(source, destination)


def say(text: str) -> None:
    print(f"{time.strftime('%H:%M:%S')}  {text}", file=sys.stderr, flush=True)
