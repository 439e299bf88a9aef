"""Names for columns."""

import re
import unicodedata

from tieout.declaration.meaning import HISTORY_COLUMNS
from tieout.text import normalise, symbols_in

IDS = "id key no nr num number ref reference uuid"
LONGEST = 50

_TAKEN = ("rows", "rowid", "file_row_number")


def snake_case(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.replace("ß", "ss"))
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain)
    return "_".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def has_word(name: str, words: str) -> bool:
    """Whether a snake_case name holds one of the words, or its plural."""
    return any({word, f"{word}s"} & set(name.split("_")) for word in words.split())


def alias_of(header: str) -> str:
    """The header without braces, which dbt would render as Jinja and which matching ignores."""
    return " ".join(re.sub(r"[{}]", " ", header).split())


def spelling_of(header: str) -> tuple[str, str]:
    """What tells one header from another."""
    return normalise(header), symbols_in(header)


def name_columns(headers: list[str], feed: str) -> list[str]:
    """A name for each, which is no other's header."""
    taken = set(map(spelling_of, headers))
    names: list[str] = []
    for position, header in enumerate(headers, 1):
        words = snake_case(header)[:LONGEST].rstrip("_") or str(position)
        is_share = "%" in header and sum(normalise(h) == normalise(header) for h in headers) > 1
        name = _allowed(words + "_pct" * is_share, feed)
        rivals = {*map(spelling_of, names), *(taken - {spelling_of(header)})}
        while spelling_of(name) in rivals:
            name += f"_{position}"
        names.append(name)
    return names


def _allowed(name: str, feed: str) -> str:
    if name[0].isdigit():
        return f"column_{name}"
    is_reserved = name in (*HISTORY_COLUMNS, f"{feed}_key", *_TAKEN) or name.startswith("dbt_")
    return f"source_{name}" if is_reserved else name
