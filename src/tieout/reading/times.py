"""SQL that reads a date or a timestamp by one of its column's formats."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from tieout.declaration.feed import Column, Feed
from tieout.sql import literal

_TOKEN = re.compile(r"%-?.|(?<![A-Za-z])(?:UTC|GMT)|Z(?![A-Za-z])|[+-]\d\d(?::?\d\d)?|.", re.DOTALL)
_WRITTEN_ZONE = re.compile(r"UTC|GMT|Z|[+-]\d.+")
_ZONE = r"(?:[A-Za-z_]+/[\w/+-]+|[A-Za-z]+|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?)"
_EPOCH_PLACES = {"epoch_s": 6, "epoch_ms": 3, "epoch_us": 0}
_DAY_ZERO = {"epoch_days": ("1970-01-01", -719162), "excel": ("1899-12-30", 61)}
"""And the first number that is read. Below 61, Excel counts a 29 February that 1900 did not have."""


def read_formatted(feed: Feed, column: Column, text: str, pattern: str) -> str:
    """Null if the text does not fit."""
    number = f"read_number({text}, 18, {literal(feed.mark)}, '', '')"
    if pattern in _EPOCH_PLACES:
        return _from_utc(feed, column, f"read_epoch({number}, {10 ** _EPOCH_PLACES[pattern]})")
    if pattern in _DAY_ZERO:
        zero, first = _DAY_ZERO[pattern]
        return _from_clock(feed, column, f"read_days({number}, timestamp '{zero}', {first})")

    pattern = re.sub("([.,])%n", r"\1%f", pattern)
    tokens = _TOKEN.findall(pattern)
    text = _mended(text, pattern)
    zones = [at for at, token in enumerate(tokens) if token in ("%z", "%Z")]
    if zones:
        return _from_utc(feed, column, _with_zone(feed, column, text, tokens, zones))
    clock = _clock(column, text, pattern)
    hour = next((at for at, token in enumerate(tokens) if re.fullmatch("%-?[HITXc]", token)), None)
    written = [t for t in tokens[hour:] if _WRITTEN_ZONE.fullmatch(t)] if hour is not None else []
    if written:
        return _from_utc(feed, column, f"in_calendar({clock} - read_offset('{written[-1]}'))")
    return _from_clock(feed, column, clock)


def in_utc(feed: Feed, function: str, clock: str) -> str:
    if feed.timezone == "UTC":
        return clock
    return f"in_calendar({function}({clock}, {literal(feed.timezone)}))"


def _from_clock(feed: Feed, column: Column, clock: str) -> str:
    return f"{clock}::date" if column.type == "date" else in_utc(feed, "to_utc", clock)


def _from_utc(feed: Feed, column: Column, utc: str) -> str:
    return f"local_day({utc}, {literal(feed.timezone)})" if column.type == "date" else utc


def _mended(text: str, pattern: str) -> str:
    """Without what strptime stumbles over."""
    if "%b" in pattern or "%h" in pattern:
        text = rf"regexp_replace({text}, '(?i)(sep)t([^e]|$)', '\1\2')"
    if re.search("[.,]%f", pattern):
        text = rf"regexp_replace({text}, '([.,]\d{{6}})\d+', '\1')"
    return text


def _clock(column: Column, text: str, pattern: str) -> str:
    parsed = f"try_strptime({text}, {literal(pattern)})"
    parsed = f"if_plausible(make_timestamp(epoch_us({parsed})), {text})"
    if re.search("%-?y", pattern):
        first, years = (column.years_from, 100) if column.years_from else (1969, 81)
        two_digits = "".join(
            r"\d\d" if token.endswith("y") and token[1:] else _loosely(token)
            for token in _TOKEN.findall(pattern)
        )
        parsed = f"if(regexp_full_match({text}, {literal(two_digits)}), {parsed}, null)"
        return f"in_century({parsed}, {first}, {years})"
    return parsed


def _with_zone(feed: Feed, column: Column, text: str, tokens: list[str], zones: list[int]) -> str:
    """The zone is cut out and read apart, since strptime takes BST for Bangladesh and +99 for an offset.

    Where a pattern has both an offset and a name, the offset counts.
    """
    chosen = max(zones, key=lambda at: tokens[at] == "%z")
    pieces = [f"){'(' if at == chosen else '(?:'}{_ZONE})(" if at in zones else _loosely(token)
              for at, token in enumerate(tokens)]  # fmt: skip
    names = [f"part_{at}" for at in range(len(zones) + 1)]
    rest = " || ".join(f"_cut.{name}" for name in names)
    names.insert(zones.index(chosen) + 1, "named")
    pattern = "".join(token for at, token in enumerate(tokens) if at not in zones)
    expression = literal(f"^({''.join(pieces)})$")
    instant = (
        f"at_zone({_clock(column, f'({rest})', pattern)}, _cut.named, {literal(feed.timezone)}, "
        f"{_offsets(feed.timezone)})"
    )
    cut = f"regexp_extract({text}, {expression}, {names})"
    return f"list_transform([{cut}], lambda _cut: {instant})[1]"


def _loosely(token: str) -> str:
    """Matches at least what strptime would take for it."""
    if re.fullmatch("%[aAbBh]", token):
        return "[A-Za-z]+"
    if token == "%p":
        return "[AaPp][Mm]"
    if token.startswith("%") and token != "%%":
        return r"\s*\d+" if token[-1] not in "cxXT" else r"[\d: -]+\d"
    return (
        r"\s+"
        if token.isspace()
        else "".join(rf"\x{{{ord(c):x}}}" for c in token.replace("%%", "%"))
    )


def _offsets(zone: str) -> str:
    known = (f"{{'short': {literal(n)}, 'shift': {shift}}}" for n, shift in _abbreviations(zone))
    return f"[{', '.join(known)}]"


def zone_names(zone: str) -> list[str]:
    return [name for name, _ in _abbreviations(zone)]


@cache
def _abbreviations(zone: str) -> list[tuple[str, int]]:
    """Those that the zone has used since 1970, with their offsets in seconds, the latest first."""
    moments = (datetime(y, m, 15, tzinfo=UTC) for y in range(2037, 1969, -1) for m in (1, 4, 7, 10))
    local = [moment.astimezone(ZoneInfo(zone)) for moment in moments]
    shifts = (int((moment.utcoffset() or timedelta()).total_seconds()) for moment in local)
    return list(
        dict.fromkeys(zip((f"{moment:%Z}".upper() for moment in local), shifts, strict=True))
    )
