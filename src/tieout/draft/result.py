"""A drafted declaration, as plain data."""

from dataclasses import dataclass, field
from typing import Any

from tieout.declaration.faults import UNANSWERED

Value = str | int | float | list[str] | list[int] | dict[str, str]


@dataclass(frozen=True)
class Setting:
    value: Value
    comment: str | None = None
    """The question, or the evidence for the value."""
    choices: list[Value] = field(default_factory=list)
    """For a question: the answers that fit the sample."""
    is_unlikely: bool = False
    """For a question: whether the likeliest answer is to delete it."""

    @classmethod
    def ask(cls, question: str, choices: list[Value]) -> "Setting":
        return cls(UNANSWERED, question, choices)

    @property
    def likeliest(self) -> Value | None:
        if self.value != UNANSWERED:
            return self.value
        return None if self.is_unlikely else next(iter(self.choices), None)


@dataclass
class DraftColumn:
    name: str
    data_type: str = "varchar"
    settings: dict[str, Setting] = field(default_factory=dict)
    comment: str | None = None


@dataclass(frozen=True)
class Draft:
    name: str
    files: list[str]
    """Their names below the fixed folder of `files`."""
    records: int
    """How many were profiled."""
    settings: dict[str, Setting]
    columns: list[DraftColumn]
    notes: list[str]


def likeliest(settings: dict[str, Setting]) -> dict[str, Any]:
    """The settings as declared, with each question's first answer."""
    return {name: s.likeliest for name, s in settings.items() if s.likeliest is not None}
