"""Check the settings that a library will interpret: zones, codecs, regexes and schedules."""

import io
import re
import zoneinfo
from collections.abc import Iterator
from datetime import datetime

from tieout.declaration.faults import Fault, nearest, suggest
from tieout.declaration.feed import Feed
from tieout.declaration.measures import claimed_by
from tieout.declaration.name_dates import DIRECTIVES, NO_DATES
from tieout.urls import is_url, url_fault


def value_faults(feed: Feed) -> Iterator[Fault]:
    if feed.files and is_url(feed.files) and (fault := _files_url_fault(feed.files)):
        yield Fault("files", fault)
    if feed.file_date not in (None, NO_DATES) and (fault := _file_date_fault(feed.file_date or "")):
        yield Fault("file_date", f'{fault} Write one such as "%d-%m-%Y", or {NO_DATES}.')
    if not _is_zone(feed.timezone):
        guess = _nearest_zone(feed.timezone)
        advice = f"Did you mean {guess}?" if guess else "Write one such as America/Chicago."
        yield Fault("timezone", f"{feed.timezone!r} is not an IANA time zone. {advice}")
    if not is_text_codec(feed.encoding):
        advice = "Write one such as utf-8, utf-16, cp1252 or latin-1."
        yield Fault("encoding", f"{feed.encoding!r} is not a Python text codec. {advice}")
    if feed.trailer:
        yield from _control_faults(feed, "trailer", feed.trailer, ["rows", *feed.totals])
    if feed.sidecar:
        groups = ["rows", "sha256", *feed.totals]
        yield from _control_faults(feed, "sidecar.pattern", feed.sidecar.pattern, groups)
    if feed.due and not _is_schedule(feed.due.cron):
        yield Fault(
            "due.cron",
            f"{feed.due.cron!r} is not a cron expression that ever comes due. Write minute, hour, "
            'day, month and weekday, such as "0 6 * * 1-5".',
        )


def _files_url_fault(url: str) -> str | None:
    if "{{" in url:  # It is checked once its Jinja has been worked out.
        return None
    names_files = url.count("/") > 2 and not url.endswith("/")
    advice = "its URL names a folder. Add a pattern for the files in it, such as /orders_*."
    return url_fault(url) or (None if names_files else advice)


def _file_date_fault(pattern: str) -> str | None:
    named = [letter for letter in re.findall("%(.?)", pattern) if letter != "%"]
    if unknown := [letter for letter in named if letter not in DIRECTIVES]:
        known = " ".join(f"%{letter}" for letter in DIRECTIVES)
        return f"%{unknown[0]} is not one of {known}."
    fields = {
        "year": "Yy",
        "month": "mbBj",
        "day": "dj",
        "hour": "HI",
        "minute": "M",
        "second": "S",
    }
    counts = [sum(letter in letters for letter in named) for letters in fields.values()]
    if max(counts) > 1 or len(set(named)) < len(named):
        return "it names a part of the date twice."
    if not counts[0] or counts != sorted(counts, reverse=True) or ("z" in named and not counts[3]):
        return f"it lacks the {list(fields)[counts.index(0)]}."
    return "%I needs %p." if "I" in named and "p" not in named else None


def _is_zone(name: str) -> bool:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return False
    # These files sit among the zones on some machines, and differ from one to the next.
    return name.partition("/")[0] not in ("localtime", "posixrules", "posix", "right", "Factory")


def _nearest_zone(name: str) -> str | None:
    zones = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    city = "/" + name.lower().replace(" ", "_")
    return next((zone for zone in zones if zone.lower().endswith(city)), nearest(name, zones))


def is_text_codec(name: str) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name).read()
    except (LookupError, ValueError):
        return False
    return name != "locale"


def _control_faults(feed: Feed, setting: str, pattern: str, allowed: list[str]) -> Iterator[Fault]:
    try:
        groups = re.compile(pattern).groupindex
    except (re.error, OverflowError, RecursionError) as error:
        advice = "Write it in single quotes, and name a group as (?P<rows>\\d+)."
        yield Fault(setting, f"it is not a Python regular expression: {error}. {advice}")
        return
    if not groups:
        advice = f"Add one such as (?P<rows>\\d+). Groups: {', '.join(allowed)}."
        yield Fault(setting, f"it has no named group, so it asserts nothing. {advice}")
    for group in (
        group for group in groups if group not in allowed and not claimed_by(feed, group)
    ):
        advice = suggest(group, allowed, "Groups")
        yield Fault(setting, f"there is no figure for the group {group!r}. {advice}", ("totals",))


def _is_schedule(cron: str) -> bool:
    from croniter import croniter

    try:
        croniter(cron, datetime(2000, 1, 1)).get_next()
    except (ValueError, KeyError):
        return False
    return True
