"""Run a command, and measure its time and the memory of all its processes. Linux only."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.05

SETTINGS = {
    "TZ": "UTC",
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "SQLMESH__DISABLE_ANONYMIZED_ANALYTICS": "true",
}


class BenchmarkError(Exception):
    """A tool failed, or its result is wrong."""


@dataclass(frozen=True)
class Measure:
    seconds: float
    peak_bytes: int | None = None


def measure(command: list[str], folder: Path, environment: Path, status: int = 0) -> Measure:
    """Run a program of a virtual environment, untouched by the caller's Python and tool settings."""
    foreign = ("PYTHON", "DBT_", "TIEOUT_", "DLT_", "SQLMESH")
    variables = {name: text for name, text in os.environ.items() if not name.startswith(foreign)}
    variables |= SETTINGS | {
        "PATH": f"{environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "DLT_DATA_DIR": str(folder / ".dlt"),
        "SQLMESH_HOME": str(folder / ".sqlmesh"),
    }
    log = folder.with_name(f"{folder.name}.log")
    samples, finished = [0], threading.Event()

    def sample() -> None:
        while not finished.wait(SAMPLE_SECONDS):
            samples.append(_resident_bytes(process.pid))

    with log.open("w") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            [environment / "bin" / command[0], *command[1:]],
            cwd=folder, env=variables, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
        )  # fmt: skip
        threading.Thread(target=sample, daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - started
        finished.set()
    if process.returncode != status:
        raise BenchmarkError(
            f"`{' '.join(command)}` exited {process.returncode}, not {status}. The end of {log}:\n"
            + log.read_text(errors="replace")[-2000:]
        )
    return Measure(seconds, max(samples))


def _resident_bytes(root: int) -> int:
    """Of a process and its descendants now, or one's own peak between samples if that is more."""
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, (entry.name for entry in os.scandir("/proc"))):
        with suppress(OSError, IndexError):
            parent = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()[1]
            children.setdefault(int(parent), []).append(int(name))
    tree, total, highest = [root], 0, 0
    for process in tree:
        tree += children.get(process, [])
        with suppress(OSError):
            for line in Path(f"/proc/{process}/status").read_bytes().splitlines():
                if line.startswith(b"VmRSS:"):
                    total += int(line.split()[1])
                elif line.startswith(b"VmHWM:"):
                    highest = max(highest, int(line.split()[1]))
    return max(total, highest) * 1024
