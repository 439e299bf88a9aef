"""Compare each file with the next."""

from tieout.declaration.feed import Feed
from tieout.diff.bench import Bench, Sheet, open_bench
from tieout.diff.cause import PRECEDENCE, findings
from tieout.diff.compare import compare
from tieout.diff.loader import Loader
from tieout.diff.result import OWNERS, FileFacts, Pair
from tieout.diff.sides import Side
from tieout.project.layout import Project


def diff(project: Project, feed: Feed, sides: list[Side]) -> list[Pair]:
    if len(sides) < 2:
        return []
    pairs = []
    with open_bench(feed) as bench:
        loader = Loader(project, bench, [side.delivery.id for side in sides if side.delivery])
        earlier: Sheet | None = None
        faults: list[str] = []
        for side in sides:
            later = bench.read(side)
            earlier_faults, faults = faults, loader.disagreements(later)
            if earlier:
                pair = _pair(bench, earlier, later, [*earlier_faults, *faults])
                if loader.unavailable:
                    pair.warehouse = f"not checked: {loader.unavailable}"
                elif earlier.side.delivery or later.side.delivery:
                    pair.warehouse = "disagrees" if pair.cause == "loader" else "agrees"
                else:
                    pair.warehouse = "not checked: Neither file is in the archive."
                pairs.append(pair)
                bench.release(earlier)
            earlier = later
    return pairs


def _pair(bench: Bench, earlier: Sheet, later: Sheet, faults: list[str]) -> Pair:
    pair = Pair(FileFacts.of(earlier), FileFacts.of(later))
    if earlier.is_readable and later.is_readable:
        compare(bench, earlier, later, pair)
    found = sorted(findings(bench, earlier, later, pair), key=lambda f: PRECEDENCE.index(f[0]))
    pair.sender_cause = found[0][0]
    pair.cause = "loader" if faults else pair.sender_cause
    pair.owner = OWNERS[pair.cause]
    pair.evidence = list(dict.fromkeys(faults + [sentence for _, sentence in found]))
    pair.sender_evidence = [s for cause, s in found if cause != "none"]
    return pair
