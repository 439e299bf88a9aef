"""A drafted declaration, as plain data."""

from dataclasses import dataclass, field

from tieout.declaration.faults import UNANSWERED

Value = str | bool | list[str]


@dataclass(frozen=True)
class Setting:
    value: Value
    comment: str | None = None
    """The question, or the evidence for the value."""
    choices: list[Value] = field(default_factory=list)
    """For a question: the answers that fit the sample."""

    @classmethod
    def ask(cls, question: str, choices: list[Value]) -> "Setting":
        return cls(UNANSWERED, question, choices)


@dataclass
class DraftColumn:
    name: str
    data_type: str = "varchar"
    settings: dict[str, Setting] = field(default_factory=dict)
    comment: str | None = None


@dataclass(frozen=True)
class Draft:
    name: str
    file_name: str
    records: int
    """How many were profiled."""
    settings: dict[str, Setting]
    columns: list[DraftColumn]
    notes: list[str]
