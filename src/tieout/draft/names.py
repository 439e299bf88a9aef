"""Names for the feed and its columns, and the glob of its files."""

import re
import unicodedata
from collections import Counter

from tieout.archive.source_date import utc_now
from tieout.declaration.meaning import HISTORY_COLUMNS
from tieout.declaration.name_dates import replace_dates
from tieout.text import normalise

_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{0,6})?(?:\.gz)?$", re.IGNORECASE)
_LONGEST = 50


def snake_case(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain)
    return "_".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def has_word(name: str, words: str) -> bool:
    """Whether a snake_case name holds one of the words, or its plural."""
    return any({word, f"{word}s"} & set(name.split("_")) for word in words.split())


def feed_name(file_name: str) -> str:
    stem = _without_dates(_EXTENSION.sub("", file_name, count=1), " ")
    return snake_case(stem).lstrip("0123456789_")[:_LONGEST].rstrip("_") or "feed"


def files_glob(file_name: str) -> str:
    """A glob for this file's siblings: any date, and any extension if the name says enough."""
    literal = re.sub(r"[\[\]{}*]", "?", file_name)
    stem = _without_dates(_EXTENSION.sub("", literal, count=1), "*")
    if not any(map(str.isalpha, stem)):
        return "inbox/" + _without_dates(literal, "*")
    return f"inbox/{stem.rstrip('*')}*"


def _without_dates(name: str, filler: str) -> str:
    """Four digits after a date are not read as its time, but are not in tomorrow's name either."""
    marked = replace_dates(name, utc_now().date(), "\0")
    return re.sub(r"\0(?:[T_ -]?\d\d[-:.]?\d\d(?!\d))?", lambda _: filler, marked)


def alias_of(header: str) -> str:
    """The header without braces, which dbt would render as Jinja and which matching ignores."""
    return " ".join(re.sub(r"[{}]", " ", header).split())


def name_columns(headers: list[str], feed: str) -> tuple[dict[str, str], list[str]]:
    """The header of each column name, and a note for each header that cannot be declared."""
    counts = Counter(map(normalise, headers))
    taken = set(counts)
    named, notes = {}, []
    for position, header in enumerate(headers, 1):
        own = normalise(header)
        if not own or normalise(alias_of(header)) != own:
            notes.append(f"Column {position} is left out: it has no name.")
        elif counts[own] > 1:
            notes.append(
                f"Column {position}, {alias_of(header)!r}, is left out: another has the same name "
                "once case and punctuation are ignored. Ask the sender to rename one."
            )
        else:
            name = _allowed(snake_case(header)[:_LONGEST].rstrip("_") or str(position), feed)
            while normalise(name) != own and normalise(name) in taken:
                name += f"_{position}"
            taken.add(normalise(name))
            named[name] = header
    return named, notes


def _allowed(name: str, feed: str) -> str:
    if name[0].isdigit():
        return f"column_{name}"
    is_reserved = name in (*HISTORY_COLUMNS, f"{feed}_key", "rows") or name.startswith("dbt_")
    return f"source_{name}" if is_reserved else name
