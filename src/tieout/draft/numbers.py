"""Recognise columns of numbers, and how the sender writes them."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from tieout.declaration.feed import Column, Feed
from tieout.draft.names import IDS, has_word
from tieout.draft.sample import SampleColumn
from tieout.labelling.hints import is_currency
from tieout.reading.amounts import LOOKALIKES, read_amount

MARKS = (".", ",")

_MONEY = (
    "amount amt balance betrag charge cost credit debit discount fare fee gross importe montant "
    "net paid payment premium price revenue salary sale subtotal tax tip total vat"
)
_CODES = "account acct barcode code ean fax iban mobile phone postal postcode sku ssn tel upc zip"
_SUFFIX = re.compile(r"(?i)(?<![a-z])([CD]R)\.?$")
_AFFIX = re.compile(rf"[^\d\s+\-(){LOOKALIKES}'.,]+(?:\.(?!\d+$))?")
_FLOAT = re.compile(r"[+-]?\d+(\.\d+)?([eE][+-]?\d+)?")
_WIDEST = Column("widest", "decimal(38,18)")
_MOST_EXACT_PLACES = 6


@dataclass(frozen=True)
class Numbers:
    """A column's distinct values, as each decimal mark would read them."""

    column: SampleColumn
    readings: dict[str, dict[str, Decimal]]
    is_money: bool

    @property
    def read(self) -> set[str]:
        return {text for reading in self.readings.values() for text in reading}

    @property
    def needs(self) -> set[str]:
        """The marks that read some value which the other cannot."""
        point, comma = (self.readings[mark].keys() for mark in MARKS)
        return {mark for mark, own in ((".", point - comma), (",", comma - point)) if own}

    @property
    def ambiguous(self) -> str | None:
        """A value such as 1.234, which both marks read, to different effect."""
        point, comma = (self.readings[mark] for mark in MARKS)
        return next((text for text in point if comma.get(text, point[text]) != point[text]), None)

    def misfits(self, marks: tuple[str, ...]) -> list[str]:
        return [v for v in self.column.values if all(v not in self.readings[m] for m in marks)]

    def data_type(self, marks: tuple[str, ...]) -> str:
        """A type that holds the values under each of these marks, with room to grow."""
        stored = self.column.stored
        if stored and stored.startswith("decimal"):
            return stored
        read = [(m, text, value) for m in marks for text, value in self.readings[m].items()]
        places = max((_places(text, value, mark) for mark, text, value in read), default=0)
        whole = max((value.adjusted() + 1 for _, _, value in read if value), default=0)
        most_places = 2 if stored == "double" else _MOST_EXACT_PLACES
        is_too_long = not read or any(map(_FLOAT.fullmatch, self.misfits(marks) if stored else ()))
        if not self.is_money and (places > most_places or is_too_long):
            return "double"
        if not (places or self.is_money or stored == "double"):
            return "bigint" if whole <= 18 else "decimal(38,0)"
        places = min(max(places, 2), 18)
        return f"decimal({18 if whole + places <= 16 else 38},{places})"


def currency_symbol(columns: list[SampleColumn]) -> str | None:
    """The commonest currency symbol that stands beside a number."""
    counts: Counter[str] = Counter()
    for column in (column for column in columns if not has_word(column.name, f"{IDS} {_CODES}")):
        for value in set(column.values):
            affixes = _AFFIX.findall(_SUFFIX.sub("", value))
            if len(affixes) == 1 and is_currency(affixes[0]) and any(map(str.isdigit, value)):
                # R12 is a room more often than a sum in rand.
                is_amount = has_word(column.name, _MONEY) or re.search(r"\d[.,]\d\d", value)
                counts.update(affixes if is_amount or not affixes[0].isalpha() else [])
    return max(sorted(counts), key=counts.__getitem__, default=None)


def suffix_of(text: str) -> str:
    """`CR`, `DR` or nothing."""
    return found[1].upper() if (found := _SUFFIX.search(text)) else ""


def read_numbers(column: SampleColumn, symbol: str | None) -> Numbers | None:
    """None unless the column holds quantities. A code made of digits is not one."""
    values = column.values
    distinct = list(dict.fromkeys(values))
    has_symbol = bool(symbol and any(symbol in value for value in distinct))
    is_label = has_word(column.name, f"{IDS} count pct percent type year")
    is_money = has_symbol or (has_word(column.name, _MONEY) and not is_label)
    if column.stored:
        # The format wrote these digits, so the sender's mark has no say.
        return Numbers(column, dict.fromkeys(MARKS, _read(distinct, ".", None)), is_money)

    readings = {mark: _read(distinct, mark, symbol) for mark in MARKS}
    numbers = Numbers(column, readings, is_money)
    read = numbers.read
    is_whole = all(re.fullmatch(r"[+-]?\d+([eE]\d+)?", text) for text in read)
    misfits = numbers.misfits(MARKS)
    if is_whole and _is_code(column.name, read, is_money):
        return None
    if not is_money and not is_whole and all(map(_FLOAT.fullmatch, distinct)) and misfits:
        return Numbers(column, {mark: {} for mark in MARKS}, is_money)
    # A few stray cells among amounts are errors to reject. Among whole numbers they mean codes.
    tolerated = 0.5 if is_money and not is_whole else 0.1 if is_money or not is_whole else 0
    is_dotted_code = not is_money and has_word(column.name, f"{IDS} {_CODES} version")
    if len(misfits) > tolerated * len(values) or (is_dotted_code and not is_whole):
        return None
    return numbers


def _is_code(name: str, texts: set[str], is_money: bool) -> bool:
    if any(re.match(r"0\d|\d+[eE]|\d{19}", text) for text in texts):
        return True
    return not is_money and (has_word(name, _CODES) or any(text[0] == "+" for text in texts))


def _read(values: list[str], mark: str, symbol: str | None) -> dict[str, Decimal]:
    feed = Feed("sample", (), (), decimal_mark=mark, currency_symbol=symbol, negative="CR")
    return {v: amount for v in values if (amount := read_amount(v, _WIDEST, feed)) is not None}


def _places(text: str, value: Decimal, mark: str) -> int:
    written = re.search(rf"\{mark}(\d+)(?![\deE])", text)
    needed = f"{value:f}".partition(".")[2].rstrip("0")
    return max(len(needed), min(len(written[1]), _MOST_EXACT_PLACES) if written else 0)
