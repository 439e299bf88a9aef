"""Figures and tables for a terminal."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def exact(amount: Decimal | str, places: int = 2) -> str:
    """An amount in plain digits, with at least `places` decimals and none lost."""
    whole, _, fraction = format(Decimal(amount), "f").partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(places, '0')}".rstrip(".")


def money(amount: Decimal | str | None) -> str:
    """An amount with its thousands grouped, or a dash if it is unknown."""
    return "-" if amount is None else format(Decimal(amount), ",f")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def printable(text: object) -> str:
    """A sender's text must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(lambda found: f"\\x{ord(found[0]):02x}", str(text))


def table(rows: Sequence[Sequence[object]], indent: str = "  ", left: int = 1) -> list[str]:
    """Aligned lines. The first `left` columns are text, and the others figures."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        indent + "  ".join(
            cell.ljust(width) if position < left else cell.rjust(width)
            for position, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]  # fmt: skip


@lru_cache(maxsize=4096)
def normalise(name: str) -> str:
    """A name without its case, spaces and punctuation. One like `#` stays as it is."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    kept = "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
    return kept or folded.strip()


def symbols_in(name: str) -> str:
    """What tells `Discount %` from `Discount $`, which `normalise` makes one."""
    folded = unicodedata.normalize("NFKC", name)
    return "".join(char for char in folded if char in "%#" or unicodedata.category(char) == "Sc")
