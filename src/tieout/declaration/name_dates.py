"""The date in a file's name. It is read when it can mean one thing, or as `file_date` says."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache

NO_DATES = "none"
"""The `file_date` of a feed whose names hold numbers that only look like dates."""

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may"
    r"|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
_YEAR, _FAR_YEAR = r"(?:19|20)\d\d", r"(?:19|2\d)\d\d"
_GAP = r"[^\dA-Za-z]"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_MARKED_TIME = (
    r"[T _-](?:at )?\d\d?(?:[-:._]?\d\d){0,2}[ _-]?(?P<half>[AaPp])[Mm](?![a-z])"
    r"|T\d\d[-:.]?\d\d(?:[-:.]?\d\d)?|[ _-]\d\d[-:.]\d\d[-:.]\d\d"
)
_BARE_TIME = r"[ _-](?!000)\d{6}|[T _-]\d\d_\d\d_\d\d"
_ZONE = r"Z|[+-](?:0\d|1[0-4]):?(?:00|30|45)"
_RANDOM = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![\da-z])(?=\d*[a-f])[\da-f]{20,}(?![\da-z])",
    re.IGNORECASE,
)
"""A UUID or a digest, whose digits fall like a date now and then."""

_YEAR_FIRST = (
    rf"(?P<y>{_FAR_YEAR})(?P<gap>-?)(?P<m>\d\d)(?P=gap)(?P<d>\d\d)",
    rf"(?P<y>{_FAR_YEAR})(?P<gap>{_GAP})(?P<m>\d\d?)(?P=gap)(?P<d>\d\d?)",
    r"(?P<y>20[1-9]\d)(?P<gap>)(?P<m>\d\d)(?P<d>\d\d)(?:[01]\d|2[0-3])",
)
"""Only in the first may a time's digits follow the day's. The last has an hour, or a number."""
_NAMED_DAYS = (
    rf"{_DAY}(?P<gap>{_GAP}?)(?P<m>{_MONTH})(?P=gap)(?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR})(?P<gap>{_GAP}?)(?P<m>{_MONTH})(?P=gap)(?P<d>\d\d?)",
    rf"(?P<m>{_MONTH})(?P<gap>{_GAP}?){_DAY}(?:{_GAP}{{1,2}}|(?<=\d\d))(?P<y>{_YEAR})",
)
_WHOLE_MONTHS = (
    rf"(?P<m>{_MONTH}){_GAP}{{0,2}}(?P<y>{_YEAR})",
    rf"(?P<y>{_YEAR}){_GAP}?(?P<m>{_MONTH})",
    rf"(?P<y>{_YEAR}){_GAP}(?P<m>0?[1-9]|1[0-2])",
    # From 2013 on, these six digits are no day in any order.
    r"(?P<y>20(?:1[3-9]|[2-9]\d))(?P<m>0[1-9]|1[0-2])",
)
_DOUBTS = (
    rf"\d\d?(?P<gap>{_GAP})\d\d?(?P=gap){_YEAR}",
    rf"\d{{4}}{_YEAR}(?P<clock>\d{{4}}|\d{{6}})?",
    rf"(?<![vV])\d\d?(?P<gap>{_GAP})\d\d?(?P=gap)\d\d(?!(?P=gap){_YEAR})",
    rf"\d\d?{_GAP}?{_MONTH}{_GAP}?(?:{_YEAR}|\d\d)",
    rf"{_MONTH}{_GAP}?(?:\d\d?{_GAP})?\d\d",
    rf"(?<![A-Za-z])\d\d{_GAP}{_YEAR}(?!{_GAP}\d)",
    rf"{_YEAR}(?P<gap>{_GAP})\d\d?(?P=gap)\d\d?",
    r"\d{6}",
)
"""What would be a date under some `file_date`."""
_ORDERS = ("dmY", "mdY", "Ydm", "dmy", "mdy", "ymd", "mY", "my")
_LIKELY_AGE = timedelta(days=5 * 366)
"""Six bare digits are more often a number than a date, unless that date is recent."""

DIRECTIVES = {
    "Y": _FAR_YEAR, "y": r"\d\d", "j": r"\d{3}", "f": r"\d{1,6}", "z": r"(?:Z|[+-]\d\d:?\d\d)",
    "b": "[A-Za-z]{3}", "B": _MONTH, "a": "[A-Za-z]{3}", "A": "[A-Za-z]+day", "p": "[AaPp][Mm]",
    "%": "%", **dict.fromkeys("mdHIMS", r"\d\d?"),
}  # fmt: skip


@dataclass(frozen=True)
class NameDate:
    date: str | None = None
    """ISO 8601, as exact as the name is: a year, a month, a day or a time."""
    doubt: str | None = None
    """The part of the name that cannot be read without `file_date`."""
    patterns: tuple[str, ...] = ()
    """Those that would read it."""


def read_name(
    name: str, arrived: date, file_date: str | None = None, numbered_parts: bool = False
) -> NameDate:
    """Of several dates, the latest. Bare digits after one are a time, unless they may number parts."""
    if file_date == NO_DATES:
        return NameDate()
    name = _masked(name)
    if file_date and (texts := _finder(file_date).findall(name)):
        dates = [read for text in texts if (read := _as_declared(text, file_date))]
        return NameDate(max(dates)) if dates else NameDate(doubt=texts[0])
    found = [one for one, _ in _scan(name, arrived, numbered_parts)]
    days = [one.date for one in found if one.date and len(one.date) > len("2026-03")]
    # Beside a whole date, a short doubtful one is a time or a number.
    doubts = [one for one in found if one.doubt and (not days or "%Y" in str(one.patterns))]
    if doubts:
        return doubts[0]
    return NameDate(max(days or [one.date for one in found if one.date], default=None))


def replace_dates(name: str, arrived: date, filler: str) -> str:
    """The name with `filler` in place of all that is a date, or may be one."""
    for _, place in reversed(list(_scan(_masked(name), arrived, False))):
        name = name[: place.start] + filler + name[place.stop :]
    return name


def _masked(name: str) -> str:
    return _RANDOM.sub(lambda found: "x" * len(found[0]), name)


def _scan(name: str, arrived: date, numbered_parts: bool) -> Iterator[tuple[NameDate, slice]]:
    """From the left, so that no digit serves two dates."""
    position = 0
    for start in re.finditer(rf"(?<!\d)\d|{_MONTH}", name):
        if start.start() >= position:
            found, position = _at(name, start.start(), arrived, numbered_parts)
            if found.date or found.doubt:
                yield found, slice(start.start(), position)


def _at(name: str, start: int, arrived: date, numbered_parts: bool) -> tuple[NameDate, int]:
    """What begins at a place, and where it ends. It leaves a whole date that begins inside it alone."""
    for form in (*_YEAR_FIRST, *_NAMED_DAYS):
        match = _timed(form, numbered_parts).match(name, start)
        inner = match and _date_inside(match)
        if not match or (inner and (form in _YEAR_FIRST or match["gap"] not in ("", inner["gap"]))):
            continue
        day = _day(match)
        if numbered_parts and re.fullmatch(rf"\d{{4}}{_GAP}\d\d{_GAP}\d(?:\.\D+)?", name[start:]):
            month = f"%Y{match['gap']}%m"
            return NameDate(
                doubt=match[0], patterns=(month, f"{month}{match['gap']}%d")
            ), match.end()
        if day and (match["time"] or not inner):
            return NameDate(day.isoformat() + _time_of(match)), match.end()
        if not match[0].isdigit():
            return NameDate(doubt=match[0], patterns=_patterns(match[0], arrived)), match.end()
    for form in _DOUBTS:
        match = _ending(form).match(name, start)
        inner = match and _date_inside(match)
        if not match or (inner and match.groupdict().get("gap") != inner["gap"]):
            continue
        clock = match.groupdict().get("clock") or ""
        if patterns := _patterns(match[0].removesuffix(clock), arrived):
            timed = tuple(pattern + "%H%M%S"[: len(clock)] for pattern in patterns)
            return NameDate(doubt=match[0], patterns=timed), match.end()
    for form in _WHOLE_MONTHS:
        match = _ending(form).match(name, start)
        if match and not _date_inside(match):
            return NameDate(f"{match['y']}-{_month(match['m']):02}"), match.end()
    return NameDate(), start


def _date_inside(outer: re.Match[str]) -> re.Match[str] | None:
    name = outer.string
    for start in range(outer.start() + 1, outer.end()):
        for form in _YEAR_FIRST if not name[start - 1].isdigit() else ():
            if (match := _timed(form, False).match(name, start)) and _day(match):
                return match
    return None


def _day(match: re.Match[str]) -> date | None:
    with suppress(ValueError):
        return date(int(match["y"]), _month(match["m"]), int(match["d"]))
    return None


@cache
def _timed(form: str, numbered_parts: bool) -> re.Pattern[str]:
    times = [_MARKED_TIME] if numbered_parts else [_MARKED_TIME, _BARE_TIME]
    if form == _YEAR_FIRST[0]:
        times += [r"\d{6}"] if numbered_parts else [r"\d{6}(?:\d{3})?|\d{4}"]
    return _ending(rf"{form}(?:(?P<time>{'|'.join(times)})(?:(?:\.\d+)?(?P<zone>{_ZONE}))?)?")


@cache
def _ending(form: str) -> re.Pattern[str]:
    return re.compile(rf"{form}(?!\d)", re.ASCII)


def _month(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3].lower()) + 1


def _time_of(match: re.Match[str]) -> str:
    digits = re.sub(r"\D", "", match["time"] or "")[:6]
    if match["half"]:
        digits = digits.zfill(len(digits) + len(digits) % 2)
        digits = f"{int(digits[:2]) % 12 + 12 * (match['half'] in 'Pp'):02}{digits[2:]}"
    try:
        return f"T{time.fromisoformat(digits)}{match['zone'] or ''}"
    except ValueError:
        return ""


def _patterns(text: str, arrived: date) -> tuple[str, ...]:
    """Each way to read a text as a date."""
    is_bare = text.isdigit()
    gaps = re.split(rf"\d+|{_MONTH}", text) if not is_bare else [""] * 4
    word = re.search(_MONTH, text)
    month = "m" if not word else "b" if len(word[0]) == len("Mar") else "B"
    patterns = []
    for order in (order for order in _ORDERS if len(order) == len(gaps) - 1):
        fields = order.replace("m", month)
        pattern = "".join(
            f"%{f}{gap.replace('%', '%%')}" for f, gap in zip(fields, gaps[1:], strict=True)
        )
        found = _finder(pattern).fullmatch(text) and _as_declared(text, pattern)
        earliest = arrived - _LIKELY_AGE if is_bare and "y" in order else date.min
        latest = arrived + timedelta(days=1) if is_bare and "y" in order else date.max
        if found and earliest.isoformat() <= found <= latest.isoformat():
            patterns.append(pattern)
    return tuple(patterns)


@cache
def _finder(file_date: str) -> re.Pattern[str]:
    """Finds what a pattern may fit, anywhere in a name. Numbers that touch have all their digits."""
    parts = re.split("%(.)", file_date)
    found = [DIRECTIVES[part] if at % 2 else re.escape(part) for at, part in enumerate(parts)]
    is_compact = re.search("%[YyjmdHIMS]%[YyjmdHIMS]", file_date)
    body = "".join(part.replace(r"\d\d?", r"\d\d") if is_compact else part for part in found)
    before, after = (
        "" if text else edge for text, edge in ((parts[0], r"(?<!\d)"), (parts[-1], r"(?!\d)"))
    )
    return re.compile(before + body + after, re.ASCII)


def _as_declared(text: str, file_date: str) -> str | None:
    try:
        moment = datetime.strptime(text, file_date)
    except ValueError:
        return None
    named = set(re.findall("%(.)", file_date))
    if moment.tzinfo:
        return f"{moment.astimezone(UTC).replace(tzinfo=None).isoformat()}Z"
    if named & set("HI"):
        return moment.isoformat() + "Z" * file_date.endswith("Z")
    shown = "%Y-%m-%d" if named & set("dj") else "%Y-%m" if named & set("mbB") else "%Y"
    return moment.strftime(shown)
