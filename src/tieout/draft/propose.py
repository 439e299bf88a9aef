"""Put a draft together from sample files."""

import codecs
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tieout.declaration.shape import name_faults
from tieout.declaration.values import is_text_codec
from tieout.draft.amounts import with_amount, with_balance, with_currency
from tieout.draft.files import feed_name, file_date, files_glob, inbox_names
from tieout.draft.places import column_settings, layout_settings, with_renames_joined
from tieout.draft.profile import profile_columns
from tieout.draft.result import Draft, Setting, likeliest
from tieout.draft.roles import propose_roles
from tieout.draft.sample import Sample, read_sample
from tieout.draft.shapes.shape import Options
from tieout.draft.slices import with_slice
from tieout.draft.trial import Trial
from tieout.errors import TieoutError

_LONGER = "Not all records were profiled. The later ones may not fit these types or this key."


def draft_feed(files: list[Path], name: str | None = None, options: Options | None = None) -> Draft:
    options = options or Options()
    names = dict(zip(files, inbox_names(files), strict=True))
    name = name or feed_name(list(names.values()))
    if faults := name_faults("feed_name", name):
        raise TieoutError(f"--name: {faults[0]}")
    if not is_text_codec(options.encoding):
        raise TieoutError(
            f"--encoding: {options.encoding!r} is not a text codec. Give one such as cp1252."
        )
    with TemporaryDirectory(prefix="tieout-") as folder:
        scratch, listed = Path(folder), list(names.values())
        sample = read_sample(names, name, options, scratch)
        draft = _propose(name, listed, sample, options, [], scratch)
        # Which lines are summaries depends on the totals, and the types depend on which are records.
        if summed := Trial.of(draft, scratch).summed_columns(sample.files):
            draft = _propose(name, listed, sample, options, summed, scratch)
        if Trial.of(draft, scratch).settle_summaries(sample.files):
            draft = _propose(name, listed, sample, options, summed, scratch)
        asked, notes = Trial.of(draft, scratch).findings(sample.files)
    return replace(draft, settings=draft.settings | asked, notes=notes + draft.notes)


def _propose(
    name: str, files: list[str], sample: Sample, options: Options, summed: list[str], scratch: Path
) -> Draft:
    columns = with_renames_joined(sample.columns())
    profile = profile_columns(columns)
    dating, notes = file_date(files)
    settings = {
        "files": Setting(files_glob(files)),
        **({"file_date": dating} if dating else {}),
        "delivers": Setting.ask(
            "Does a file hold new and changed rows, or the whole table?", ["changes", "snapshots"]
        ),
        "publish": Setting.ask(
            "Keep the latest row of each key, or every version?", ["fact", "history"]
        ),
        **propose_roles(name, columns, sample.origins, profile, summed),
        **layout_settings(sample.files),
        **profile.settings,
    }
    if codecs.lookup(options.encoding).name not in ("utf-8", "utf-8-sig"):
        settings["encoding"] = Setting(options.encoding)
    totals = likeliest(settings).get("totals", [])
    for column in columns:
        drafted = profile.columns[column.name]
        drafted.settings |= column_settings(column, len(sample.files), column.name in totals)
    is_longer = not all(file.records.is_whole for file in sample.files)
    draft = Draft(
        name=name,
        files=files,
        records=len(sample.origins),
        settings=settings,
        columns=list(profile.columns.values()),
        notes=[*[_LONGER] * is_longer, *sample.notes, *profile.notes, *notes],
    )
    by_name = {column.name: column for column in columns}
    draft = with_currency(with_amount(draft, by_name), by_name)
    draft = with_balance(draft, lambda one: Trial.of(one, scratch).keeps_balance(sample.files))
    return with_slice(draft, Trial.of(draft, scratch).feed, sample, by_name)
