"""Put a draft together from a sample file."""

import codecs
from pathlib import Path

from tieout.archive.source_date import utc_now
from tieout.declaration.name_dates import NO_DATES, read_name
from tieout.declaration.shape import name_faults
from tieout.declaration.values import is_text_codec
from tieout.draft.names import feed_name, files_glob
from tieout.draft.profile import profile_columns
from tieout.draft.result import Draft, Setting
from tieout.draft.roles import propose_roles
from tieout.draft.sample import read_sample
from tieout.errors import TieoutError

_UNDATED = (
    "The file's name has no date like 2026-03-02, so each file is dated by its arrival, and one "
    "that is sent again does not replace the first. To load old files, put their dates in their names."
)


def draft_feed(file: Path, name: str | None = None, encoding: str = "utf-8") -> Draft:
    name = name or feed_name(file.name)
    if faults := name_faults("feed_name", name):
        raise TieoutError(f"--name: {faults[0]}")
    if not is_text_codec(encoding):
        raise TieoutError(f"--encoding: {encoding!r} is not a text codec. Give one such as cp1252.")

    sample = read_sample(file, name, encoding)
    profile = profile_columns(sample.columns)
    settings = {
        "files": Setting(files_glob(file.name)),
        "delivers": Setting.ask(
            "Does a file hold new and changed rows, or the whole table?", ["changes", "snapshots"]
        ),
        "publish": Setting.ask(
            "Keep the latest row of each key, or every version?", ["fact", "history"]
        ),
        **propose_roles(name, sample.columns, profile),
        **profile.settings,
    }
    if codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig"):
        settings["encoding"] = Setting(encoding)
    dated = read_name(file.name, utc_now().date())
    if dated.doubt:
        question = f"How is {dated.doubt} in the file's name to be read?"
        settings["file_date"] = Setting.ask(question, [*dated.patterns, NO_DATES])
    is_undated = not (dated.date or dated.doubt)
    return Draft(
        name=name,
        file_name=file.name,
        records=len(sample.columns[0].cells),
        settings=settings,
        columns=list(profile.columns.values()),
        notes=[*sample.notes, *profile.notes, *[_UNDATED] * is_undated],
    )
