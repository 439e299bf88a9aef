"""Read the files under a draft, with each question's first answer, and learn from how that goes."""

from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow.parquet as pq

from tieout.declaration.feed import Feed
from tieout.draft.result import Draft, Setting, likeliest
from tieout.draft.roles import can_be_total
from tieout.draft.sample import SampleFile
from tieout.reading.read import read_file
from tieout.reading.result import Reading
from tieout.text import counted

_MOST_TRIED = 10
_MOST_NOTED = 5


@dataclass(frozen=True)
class Trial:
    feed: Feed
    scratch: Path

    @classmethod
    def of(cls, draft: Draft, scratch: Path) -> "Trial":
        columns = [vars(c) | {"settings": likeliest(c.settings)} for c in draft.columns]
        declared = {"name": draft.name, "settings": likeliest(draft.settings), "columns": columns}
        return cls(Feed.of(declared), scratch)

    def summed_columns(self, files: list[SampleFile]) -> list[str]:
        """Those that are no total yet, though a summary line has their sum."""
        file = next((file for file in files if file.is_small and file.records.summaries), None)
        if file is None:
            return []
        lines = [row for row in file.records.rows if row["_line"] in file.records.summaries]
        names = [
            c.name
            for c in self.feed.columns
            if can_be_total(c) and c not in self.feed.amounts_sent and any(r.get(c.name) for r in lines)
        ]  # fmt: skip
        found = []
        for name in names[:_MOST_TRIED]:
            key = tuple(part for part in self.feed.key if part != name)
            reading, _ = self._read(file, replace(self.feed, totals=(name,), key=key))
            found += [name] * (reading.summary_lines > 0 and not reading.summary_mismatch)
        return found

    def keeps_balance(self, files: list[SampleFile]) -> bool:
        """In at least half of the files that have two records. One of the others may lack a line."""
        tried = [file for file in files if file.is_small and file.records.kept[1:]][:_MOST_TRIED]
        readings = [self._read(file, self.feed)[0] for file in tried]
        kept = sum(not (reading.problem or reading.balance_break) for reading in readings)
        return bool(tried) and 2 * kept >= len(tried)

    def settle_summaries(self, files: list[SampleFile]) -> bool:
        """Replace the guesses at summary lines with the reader's. Gives whether any differed."""
        differs = False
        for file in (file for file in files if file.is_small):
            reading, lines = self._read(file, self.feed)
            if not reading.problem:
                found = {row["_line"] for row in file.records.rows} - lines.keys()
                differs |= found != file.records.summaries
                file.records.summaries = found
        return differs

    def findings(self, files: list[SampleFile]) -> tuple[dict[str, Setting], list[str]]:
        """Further questions, and notes on what would not load."""
        settings, notes = {}, []
        for file in files:
            found = sorted(file.records.odd)
            if file.is_small:
                reading, lines = self._read(file, self.feed)
                found = [
                    n for n, is_whole in lines.items() if not is_whole or n in file.records.odd
                ]
                if reading.problem and self._reads_without_summaries(file):
                    question = f"{file.name}: {reading.detail}"
                    settings["summary_lines"] = Setting.ask(question, [False, True])
                elif detail := reading.detail or reading.summary_mismatch or reading.balance_break:
                    reason = reading.problem or "CONTROL_MISMATCH"
                    notes.append(f"{file.name} would be quarantined as {reason}. {detail}")
            if found:
                notes.append(
                    f"{file.name} has {counted(len(found), 'line')} unlike a record, the first on "
                    f"line {found[0]}. For a last line with control totals, set `trailer`."
                )
        more = len(notes) - _MOST_NOTED
        return settings, notes[:_MOST_NOTED] + [f"And {more:,} more such notes."] * (more > 0)

    def _reads_without_summaries(self, file: SampleFile) -> bool:
        return not self._read(file, replace(self.feed, summary_lines=False))[0].problem

    def _read(self, file: SampleFile, feed: Feed) -> tuple[Reading, dict[int, bool]]:
        """And for each record's line, whether it is well-formed."""
        out = self.scratch / "trial.parquet"
        reading = read_file(file.path, file.name, feed, out)
        if reading.problem:
            return reading, {}
        table = pq.read_table(out, columns=["_line", "_malformed"])
        are_whole = table["_malformed"].is_null().to_pylist()
        return reading, dict(zip(table["_line"].to_pylist(), are_whole, strict=True))
