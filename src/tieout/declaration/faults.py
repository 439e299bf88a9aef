"""What is wrong with a declaration, as data, and the phrases that advise on it."""

import difflib
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass

UNANSWERED = "ANSWER_ME"
"""The value that `tieout draft` writes where a person must decide. It never validates."""

_MOST_LISTED = 30
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 80
_BRIEF.maxlevel = 2


@dataclass(frozen=True)
class Fault:
    """One thing to put right in one feed."""

    setting: str
    """Where, such as `reject.TOO_BIG` or `column status, fold`."""
    message: str
    """What is wrong, and the fix."""
    assumes: tuple[str, ...] = ()
    """Settings that this verdict relies on. It is withheld while one of them is itself faulty."""


def shown(value: object) -> str:
    """Any YAML value, short enough for a message."""
    if value is None:
        return "an empty value"
    return str(value).lower() if isinstance(value, bool) else _BRIEF.repr(value)


def nearest(word: object, choices: Iterable[str]) -> str | None:
    """The choice of which `word` is probably a misspelling."""
    folded = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(str(word).lower(), folded, n=1)
    return folded[close[0]] if close else None


def suggest(word: object, choices: Iterable[str], label: str) -> str:
    """A did-you-mean if there is one, and then the choices."""
    names = list(choices)
    listed = ", ".join(name if name.isidentifier() else repr(name) for name in names[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += f" and {len(names) - _MOST_LISTED} more"
    guess = nearest(word, names)
    return (f"Did you mean {guess}? " if guess else "") + f"{label}: {listed or 'none'}."


def not_a_column(name: str, columns: Iterable[str]) -> str:
    return f"{name!r} is not a declared column. {suggest(name, columns, 'Columns')}"
