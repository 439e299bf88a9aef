"""Most objects of a file differ in their values alone. Arrow cuts those up far faster than a decoder."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from tieout.reading.formats.json_values import DECODER, Pairs, record_in

_FEWEST = 200
_MOST_FORMS = 6
_MOST_VALUES = 500
# No string holds an escape or starts with a colon, so that `":` is the end of a key and nothing else.
_STRING = r'"(?:[^"\\\x00-\x1f:][^"\\\x00-\x1f]*)?"'
_VALUE = rf"(?:{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?|true|false|null)"
_PIECE = re.compile(rf"(\s*)({_VALUE})?([\s{{}},]*(?:{_STRING[:-1]})?)")
_NULL = pa.scalar(None, pa.string())


@dataclass(frozen=True)
class Form:
    """The text of an object without its values, as pieces that each follow a key."""

    around: list[tuple[str, bool, str]]
    """Of each piece, what stands before its value, whether it has one, and what after."""

    @classmethod
    def of(cls, text: str) -> "Form | None":
        """None if it has an array or an escape."""
        pieces = [_PIECE.fullmatch(piece) for piece in text.split('":')]
        if not all(pieces) or len(pieces) > _MOST_VALUES or not record_in(text):
            return None
        return cls([(p[1], p[2] is not None, p[3]) for p in filter(None, pieces)])

    @property
    def pattern(self) -> str:
        def plain(text: str) -> str:
            return "".join(c if c.isalnum() else rf"\x{{{ord(c):x}}}" for c in text)

        parts = (plain(before) + _VALUE * has + plain(after) for before, has, after in self.around)
        return "^" + '":'.join(parts) + "$"

    @property
    def object(self) -> Pairs:
        """With the number of its piece for each value."""
        parts = (
            f"{before}{n if has else ''}{after}"
            for n, (before, has, after) in enumerate(self.around)
        )
        return tuple(DECODER.decode('":'.join(parts)))

    def pieces(self, texts: pa.Array) -> pa.Array:
        return pc.split_pattern(texts.view(pa.binary()), '":')

    def values(self, pieces: pa.Array, number: int) -> tuple[pa.Array, pa.Array]:
        """One value of each object: the strings, and the numbers and booleans."""
        before, _, after = self.around[number]
        cut = pc.binary_slice(pc.list_element(pieces, number), len(before), -len(after.encode()))
        texts = cut.view(pa.string())
        is_string = pc.starts_with(texts, '"')
        if not is_string.false_count:
            return pc.ascii_trim(texts, '"'), pa.nulls(len(texts), pa.string())
        strings = pc.if_else(is_string, pc.ascii_trim(texts, '"'), _NULL)
        return strings, pc.if_else(pc.or_(is_string, pc.equal(texts, "null")), _NULL, texts)


@dataclass(frozen=True)
class Sorted:
    """Some texts, each known by its place among them."""

    regular: list[tuple[Form, pa.Array, pa.Array]]
    """A form, the texts that have it, and their places."""
    others: dict[int, Pairs]
    failures: list[int]
    """Those that are no record."""


def sorted_by_form(texts: pa.Array) -> Sorted:
    found, places = Sorted([], {}, []), pa.arange(0, len(texts))
    for attempt in range(_MOST_FORMS):
        if len(texts) < _FEWEST:
            break
        if form := Form.of(texts[attempt * len(texts) // _MOST_FORMS].as_py()):
            fits = pc.match_substring_regex(texts, form.pattern)
            found.regular.extend(
                [(form, texts.filter(fits), places.filter(fits))] * (fits.true_count > 0)
            )
            texts, places = texts.filter(pc.invert(fits)), places.filter(pc.invert(fits))
    for place, text in zip(places.to_pylist(), texts.to_pylist(), strict=True):
        if (record := record_in(text)) is None:
            found.failures.append(place)
        else:
            found.others[place] = record
    return found
