"""Make a tieout project that has loaded a workload's past, with the day's files in its inbox.

It uses the `tieout` on the PATH, so that the load can be profiled by hand.

example:
  python -m benchmarks.prepare accounts /tmp/accounts --scale 0.1
"""

import argparse
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import yaml

from benchmarks.workloads.catalog import WORKLOADS
from benchmarks.workloads.workload import File, Workload

WORK = Path(__file__).parent / "work"
PIECE_BYTES = 900_000_000

Run = Callable[[list[str], int], object]
"""Runs a command in the project, and insists on the given exit status."""


def declare(workload: Workload, folder: Path, run: Run) -> None:
    (folder / "models").mkdir(parents=True)
    sources = {"sources": [{"name": "feeds", "tables": workload.feeds}]}
    (folder / "models/feeds.yml").write_text(yaml.safe_dump(sources, sort_keys=False))
    run(["tieout", "init"], 0)


def load_past(workload: Workload, data: Path, folder: Path, run: Run) -> None:
    """Real loads. The inbox is emptied after each, as a sender's old files would be."""
    files = workload.past
    if workload.kind == "orders" and files[0].written(data).stat().st_size > PIECE_BYTES:
        _load_in_pieces(files[0].written(data), data, folder, run)
        files = files[1:]
    together = [file for file in files if not file.is_new_normal]
    if together:
        deliver(together, data, folder)
        run(["tieout", "run"], 0)
    for file in files:
        if file.is_new_normal:
            deliver([file], data, folder)
            run(["tieout", "land"], 1)
            reason = "the first snapshot carried the whole history"
            run(["tieout", "release", file.name, "--new-normal", "--reason", reason], 0)
            run(["tieout", "run"], 0)
    deliver([], data, folder)


def _load_in_pieces(path: Path, data: Path, folder: Path, run: Run) -> None:
    """A hundred million orders in one build would spill some 30 GB to disk."""
    with path.open("rb") as whole:
        header = whole.readline()
        for number, lines in enumerate(
            iter(lambda: whole.read(PIECE_BYTES) + whole.readline(), b"")
        ):
            deliver([], data, folder)
            piece = folder / "inbox" / f"{path.stem}_piece{number:02}.csv"
            piece.write_bytes(header + lines)
            os.utime(piece, (path.stat().st_mtime,) * 2)
            run(["tieout", "run"], 0)


def deliver(files: list[File], data: Path, folder: Path) -> None:
    """Leave just these files in the inbox."""
    shutil.rmtree(folder / "inbox", ignore_errors=True)
    (folder / "inbox").mkdir()
    for file in files:
        link_or_copy(file.written(data), folder / "inbox" / file.name)


def link_or_copy(source: Path, destination: Path) -> None:
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy2(source, destination)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workload", choices=WORKLOADS)
    parser.add_argument("folder", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--scale", type=float, default=1, help="1 is the full size")
    parser.add_argument("--work", type=Path, default=WORK, help="where generated files are kept")
    args = parser.parse_args()
    if args.folder.exists():
        parser.error(f"{args.folder} exists. Remove it, or name another folder.")

    def run(command: list[str], status: int) -> None:
        found = subprocess.run(command, cwd=args.folder, check=False).returncode
        if found != status:
            raise SystemExit(f"`{' '.join(command)}` exited {found}, not {status}.")

    workload, data = WORKLOADS[args.workload](args.scale), args.work / "data"
    declare(workload, args.folder, run)
    load_past(workload, data, args.folder, run)
    deliver(workload.day, data, args.folder)
    print(f"The day's files are in the inbox. Next: cd {args.folder} && tieout run")


if __name__ == "__main__":
    main()
