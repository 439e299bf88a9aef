"""The words by which a line says that it is a total."""

import re

_WORDS = (
    "(?:sub|grand|sous)?tota(?:l|ls|le|les|li|lt|ux|al)|sum|summa|razem|итого|всего|"
    "(?:zwischen|gesamt|end)?summe|gesamt(?:betrag|ergebnis)?"
)
_IDEOGRAMS = "[合小総總总][計计]"
_BESIDE = r"(?:(?:grand|sub|sous|net|g[eé]n[eé]ral)[\W_]*)?"
_LETTER = "a-zà-öø-ÿа-я"

TOTAL_WORD = f"(?:^|[^{_LETTER}])(?:{_WORDS})(?:[^{_LETTER}]|$)|{_IDEOGRAMS}"
"""Whatever the case. Python and Arrow read it alike."""

_TOTAL_WORD = re.compile(TOTAL_WORD, re.IGNORECASE)
_PLAIN = re.compile(rf"[\W_]*{_BESIDE}(?:{_WORDS}|{_IDEOGRAMS})[\W_]*{_BESIDE}", re.I)


def has_total_word(text: str) -> bool:
    return _TOTAL_WORD.search(text) is not None


def is_plain_label(text: str) -> bool:
    return _PLAIN.fullmatch(text) is not None
