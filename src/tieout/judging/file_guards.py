"""Guards on the files of a delivery: are they readable, dated sensibly and whole?"""

import re
from datetime import timedelta
from decimal import Decimal

from tieout.archive.delivery import File
from tieout.declaration.feed import Column, Feed
from tieout.declaration.measures import claimed_by, total_of
from tieout.declaration.name_dates import NO_DATES, NameDate
from tieout.intake.dates import doubt_about
from tieout.intake.plan import sidecar_of
from tieout.judging.case import NOT_EVALUATED, PASSED, Case, failed
from tieout.reading.amounts import read_amount
from tieout.reading.result import Reading

MAX_SIDECAR_BYTES = 1 << 20


def empty_file(case: Case) -> str:
    if any(reading.problem == "EMPTY_FILE" for reading in case.readings):
        return failed("has 0 bytes. Check the sender's credentials and disk first.")
    is_read = not any(reading.problem for reading in case.readings)
    if is_read and case.feed.is_snapshots and not case.delivery.figures.rows:
        return failed("is a snapshot with a header and no records.")
    return PASSED


def unreadable(case: Case) -> str:
    return _problem(case, "UNREADABLE")


def missing_column(case: Case) -> str:
    return _problem(case, "MISSING_COLUMN")


def _problem(case: Case, problem: str) -> str:
    for file, reading in zip(case.delivery.files, case.readings, strict=True):
        if reading.problem == problem:
            fault = "can be read in two ways" if problem == "AMBIGUOUS" else "cannot be read"
            return failed(f"{fault}. {_part(case, file)}{reading.detail}")
    # A file that is read in two ways can be read, and has its columns.
    is_unread = any(reading.problem not in (None, "AMBIGUOUS") for reading in case.readings)
    return NOT_EVALUATED if is_unread else PASSED


def ambiguous(case: Case) -> str:
    for file in case.delivery.files:
        if found := doubt_about(case.feed, file):
            return failed(f"cannot be dated. {_part(case, file)}{dating_advice(case.feed, found)}")
    doubt = doubt_of_meaning(case)
    return failed(doubt) if doubt else _problem(case, "AMBIGUOUS")


def doubt_of_meaning(case: Case) -> str | None:
    """Whether equal records are one payment or two, which a person can settle by a release."""
    feed, delivery = case.feed, case.delivery
    if any(r.problem for r in case.readings) or any(doubt_about(feed, f) for f in delivery.files):
        return None
    if (line := delivery.figures.first_duplicate_line) and set(feed.key) & set(feed.totals):
        return (
            f"has two equal lines, the second on line {line}, and a total is part of the key, so only "
            "one would count. If both are payments, take `key` out, and set `replaces` or "
            "`delivers: additions`. A release counts one."
        )
    is_additions = feed.delivers == "additions" and delivery.figures.rows
    twins = (
        d
        for d in case.ok
        if is_additions and d.sha256 == delivery.sha256 and d.start != delivery.start
    )
    if twin := next(twins, None):
        return (
            f"has the same bytes as {twin.name}, on another date. If its rows are new, release it. "
            "If it is that file again, discard it."
        )
    return None


def dating_advice(feed: Feed, found: NameDate) -> str:
    if feed.file_date:
        return f'{found.doubt} in its name does not fit file_date: "{feed.file_date}".'
    choices = " or ".join(f'"{pattern}"' for pattern in found.patterns)
    advice = f"Declare file_date: {choices}" if choices else "Have it renamed, or declare file_date"
    return (
        f"{found.doubt} in its name is no date that can be read in one way only. {advice}. "
        f"If it is no date at all, declare file_date: {NO_DATES}."
    )


def future_file(case: Case) -> str:
    delivery = case.delivery
    if delivery.start - delivery.arrived_at > timedelta(days=1):
        return failed(f"is dated {delivery.day}, but arrived on {delivery.arrived_at:%Y-%m-%d}.")
    return PASSED


def truncated(case: Case) -> str:
    before = [d for d in case.ok if d.order < case.delivery.order and d.files[0].role == "data"]
    for file, reading in zip(case.delivery.files, case.readings, strict=True):
        if reading.ends_with_line_end is not False or file.role != "data":
            continue
        sign = reading.looks_cut
        if not sign and before and before[-1].figures.ends_with_line_end:
            sign = f"the previous file, {before[-1].name}, had one"
        if sign and not _is_vouched_for(case, file, reading):
            return failed(
                f"may be cut short. {_part(case, file)}It has no final line end, and {sign.rstrip('.')}."
            )
    # A file that is cut at a line end shows no other sign. A declared trailer has its own guard.
    if (
        before
        and not case.feed.trailer
        and case.feed.summary_lines
        and case.delivery.files[0].role == "data"
    ):
        whole = sum(
            reading.summary_lines > 0
            or file.name.lower().removesuffix(".gz").endswith((".parquet", ".json"))
            or _is_vouched_for(case, file, reading)
            for file, reading in zip(case.delivery.files, case.readings, strict=True)
        )
        if whole < min(before[-1].figures.summary_lines, len(case.readings)):
            return failed(
                f"may be cut short. It has no summary line, and the previous file, {before[-1].name}, "
                "had one."
            )
    return PASSED


def control_mismatch(case: Case) -> str | None:
    feed, delivery = case.feed, case.delivery
    if delivery.files[0].role != "data":
        return None
    if len(delivery.files) != feed.parts:
        return failed(f"is a part too many: the feed has parts: {feed.parts}.")
    is_asserted = feed.parts > 1
    for file, reading in zip(delivery.files, case.readings, strict=True):
        if feed.trailer and reading.trailer is None:
            return failed(
                f"lacks its trailer. {_part(case, file)}The last line does not match `trailer`."
            )
        if mismatch := reading.summary_mismatch:
            return failed(
                f"disagrees with a summary line. {_part(case, file)}{mismatch}{_as_sent(reading)}"
            )
        if reading.balance_break:
            return failed(f"breaks its running balance. {_part(case, file)}{reading.balance_break}")
        is_asserted |= reading.summary_lines > 0 or bool(feed.balance)
        claims = {"trailer": reading.trailer, "sidecar": _sidecar_claims(case, file)}
        if feed.sidecar and claims["sidecar"] is None:
            found = sidecar_of(case.manifest, feed, file)
            state = "does not match its `pattern`" if found else "has not arrived"
            return failed(
                f"lacks its controls: the sidecar {file.name}{feed.sidecar.suffix} {state}."
            )
        for source, claimed in claims.items():
            is_asserted |= claimed is not None
            if faults := differences(feed, file, reading, claimed or {}):
                said = f"{_part(case, file)}{' '.join(faults)}{_as_sent(reading)}"
                return failed(f"disagrees with its {source}. {said}")
    return PASSED if is_asserted else None


def _is_vouched_for(case: Case, file: File, reading: Reading) -> bool:
    """The end has arrived if a trailer or a summary line matches, or a sidecar's total or checksum."""
    sidecar = _sidecar_claims(case, file) or {}
    proofs = [reading.trailer, sidecar if sidecar.keys() - {"rows"} else None]
    return reading.ends_in_summary or any(
        p is not None and not differences(case.feed, file, reading, p) for p in proofs
    )


def _sidecar_claims(case: Case, file: File) -> dict[str, str] | None:
    sidecar = sidecar_of(case.manifest, case.feed, file)
    if sidecar is None or case.feed.sidecar is None or sidecar.size > MAX_SIDECAR_BYTES:
        return None
    text = case.manifest.path(sidecar).read_text(case.feed.encoding, errors="replace")
    found = re.search(case.feed.sidecar.pattern, text.lstrip("\ufeff"), re.MULTILINE)
    return {name: value for name, value in found.groupdict().items() if value} if found else None


def differences(feed: Feed, file: File, reading: Reading, claimed: dict[str, str]) -> list[str]:
    found = {"rows": str(reading.rows), "sha256": file.sha256, **reading.totals}
    faults: list[str | None] = []
    for group, text in claimed.items():
        stated = claimed_by(feed, group) or group
        name, *rivals = [n for n in found if stated in (n, total_of(n))] or [stated]
        if rivals:
            sums = ", ".join(f"{n} {found[n]}" for n in (name, *rivals))
            faults.append(
                f"It gives one {group}, and the file has {sums}. Currencies are never added. Name a "
                f"group for each, as in (?P<{group}_USD>...), or take that group out."
            )
        else:
            faults.append(_difference(feed, name, text.strip(), found.get(name, "0")))
    return [fault for fault in faults if fault]


def _difference(feed: Feed, name: str, claimed: str, found: str) -> str | None:
    difference = f"For {name} it says {claimed[:100]}, and the file has {found}."
    if name == "sha256":
        return None if claimed.lower() == found else difference
    # A sum may need more digits than one of its cells.
    amount = read_amount(claimed, Column(name, "decimal(38,10)"), feed)
    if amount is None:
        return f"{difference} The first is no number under decimal_mark and currency_symbol."
    return None if amount == Decimal(found) else difference


def _as_sent(reading: Reading) -> str:
    moves = [f"{amount} to {name}" for name, amount in reading.corrected.items() if Decimal(amount)]
    return f" That is the file as sent. Corrections add {', '.join(moves)}." if moves else ""


def _part(case: Case, file: File) -> str:
    return f"In {file.name}: " if len(case.delivery.files) > 1 else ""
