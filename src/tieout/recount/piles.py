"""Group more entries than fit in memory, by dealing them into files."""

import marshal
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

CELLS_IN_MEMORY = 1_000_000

Entry = tuple[Any, ...]
Groups = dict[Any, list[Entry]]


class Piles:
    """Entries are tuples of plain values that begin with their key. Each comes from a named source."""

    def __init__(self, scratch: Path, entries: int, width: int) -> None:
        """`entries` is about how many there will be, and `width` how many values each holds."""
        self._folder = Path(tempfile.mkdtemp(dir=scratch))
        self._room = max(1, CELLS_IN_MEMORY // (width + 4))
        self._count = entries // self._room + 1
        self._waiting: dict[str, Groups] = defaultdict(lambda: defaultdict(list))
        """By source and pile."""
        self._size = 0

    def add(self, source: str, entries: Iterable[Entry]) -> None:
        waiting, count = self._waiting[source], self._count
        for entry in entries:
            waiting[hash(entry[0]) % count].append(entry)
            self._size += 1
            if self._size >= self._room:
                self._write()

    def groups(self, *sources: str) -> Iterator[list[Groups]]:
        """Pile by pile, each source's entries by key, in the order in which they were added."""
        self._write()
        for pile in range(self._count):
            yield [self._read(self._folder / f"{source}.{pile}") for source in sources]

    def _write(self) -> None:
        for source, piles in self._waiting.items():
            for pile, entries in piles.items():
                with (self._folder / f"{source}.{pile}").open("ab") as file:
                    data = marshal.dumps(entries, 2)
                    marshal.dump((pa.compress(data, "lz4", asbytes=True), len(data)), file)
            piles.clear()
        self._size = 0

    @staticmethod
    def _read(path: Path) -> Groups:
        groups: Groups = defaultdict(list)
        if path.exists():
            with path.open("rb") as file:
                while file.peek(1):
                    for entry in marshal.loads(pa.decompress(*marshal.load(file), "lz4")):
                        groups[entry[0]].append(entry)
            path.unlink()
        return groups
