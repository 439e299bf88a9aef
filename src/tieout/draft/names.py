"""Names for the feed and its columns, and the glob of its files."""

import re
import unicodedata
from collections import Counter

from tieout.declaration.meaning import HISTORY_COLUMNS
from tieout.reading.header import normalise

_EXTENSION = re.compile(r"(?:\.[a-z][a-z0-9]{0,6})?(?:\.gz)?$", re.IGNORECASE)
# Wider than a source date: 13.03.2026 is not read as one, but is not in tomorrow's name either.
_DAY = r"\d{4}([-_.]?)\d\d\1\d\d|\d\d?([-_.])\d\d?\2(?:20)?\d\d|20\d\d[-_.][01]\d"
_DATE = re.compile(rf"(?<!\d)(?:{_DAY})(?:[T_ -]?\d\d[-:.]?\d\d(?:[-:.]?\d\d)?Z?)?(?!\d)")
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
    stem = _DATE.sub(" ", _EXTENSION.sub("", file_name, count=1))
    return snake_case(stem).lstrip("0123456789_")[:_LONGEST].rstrip("_") or "feed"


def files_glob(file_name: str) -> str:
    """A glob for this file's siblings: any date, and any extension if the name says enough."""
    literal = re.sub(r"[\[\]{}*]", "?", file_name)
    stem = _DATE.sub("*", _EXTENSION.sub("", literal, count=1))
    if not any(map(str.isalpha, stem)):
        return "inbox/" + _DATE.sub("*", literal)
    return f"inbox/{stem.rstrip('*')}*"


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
