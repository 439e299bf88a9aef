"""A run's figures, and the same as Markdown."""

import os
import platform
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from benchmarks.process import Measure

GB = 10**9


@dataclass
class Timing:
    work: str
    tool: str
    seconds: list[float] = field(default_factory=list)
    median: float = 0
    peak_bytes: int | None = None
    """The highest of all the runs."""
    bytes_per_delivery: dict[str, int] | None = None

    def add(self, measure: Measure) -> "Timing":
        self.seconds.append(measure.seconds)
        self.median = median(self.seconds)
        self.peak_bytes = max(self.peak_bytes or 0, measure.peak_bytes or 0) or None
        return self


@dataclass(frozen=True)
class Target:
    work: str
    wanted: str
    reached: str
    value: float
    is_met: bool


def hardware() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / GB
    cores = len(os.sched_getaffinity(0))
    return (
        f"{cores} {platform.machine()} cores, {memory:.0f} GB, Python {platform.python_version()}"
    )


@dataclass
class Results:
    command: str
    scale: float
    hardware: str = field(default_factory=hardware)
    versions: dict[str, str] = field(default_factory=dict)
    timings: list[Timing] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def add(self, findings: Iterable[Timing | Target]) -> None:
        for finding in findings:
            if isinstance(finding, Target):
                self.targets.append(finding)
            elif finding not in self.timings:
                self.timings.append(finding)

    def markdown(self) -> str:
        lines = [
            f"`{self.command}`: synthetic data at scale {self.scale:g}, on {self.hardware}.",
            "",
        ]
        lines += [f"- {tool}: {versions}" for tool, versions in self.versions.items()]
        if self.scale != 1:
            lines += ["", "The targets are set for scale 1."]
        lines += _table(
            ["Work", "Target", "Reached", "Met"],
            [[t.work, t.wanted, t.reached, "yes" if t.is_met else "no"] for t in self.targets],
        )
        lines += _table(
            ["Work", "Tool", "Median, s", "Range, s", "Runs", "Times tieout's", "Peak memory, GB"],
            [self._timing_row(timing) for timing in self.timings],
        )
        parts = ["file", "archive", "warehouse", "cache"]
        sizes = {
            f"{t.work}: {t.tool}": t.bytes_per_delivery
            for t in self.timings
            if t.bytes_per_delivery
        }
        lines += _table(
            ["Net MB per delivery", *map(str.capitalize, parts)],
            [[work, *(f"{size[p] / 10**6:,.2f}" for p in parts)] for work, size in sizes.items()],
        )
        for scenario, error in self.failures.items():
            lines += ["", f"{scenario} failed:", "```", error, "```"]
        return "\n".join(lines) + "\n"

    def _timing_row(self, timing: Timing) -> list[str]:
        alike = (
            t for t in self.timings if ("PostgreSQL" in t.tool) == ("PostgreSQL" in timing.tool)
        )
        ours = next((t for t in alike if t.work == timing.work and "tieout" in t.tool), None)
        places = 2 if timing.median >= 1 else 3
        return [
            timing.work,
            timing.tool,
            f"{timing.median:.{places}f}",
            f"{min(timing.seconds):.{places}f} to {max(timing.seconds):.{places}f}",
            str(len(timing.seconds)),
            f"{timing.median / ours.median:.2f}" if ours else "",
            f"{timing.peak_bytes / GB:.2f}" if timing.peak_bytes else "",
        ]


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
    return ["", *lines] if rows else []
