import pytest

from tieout.declaration.validate import validate
from tieout.errors import TieoutError

COLUMNS = {
    "id": "varchar",
    "changed": "timestamp",
    "day": "date",
    "seq": "bigint",
    "amount": "decimal(18,2)",
    "weight": "double",
    "order": "integer",
}


@pytest.fixture
def declare():
    """A sound declaration with changes. A column is a type or (type, settings); ... removes."""

    def build(name="orders", columns=(), **changes):
        settings = {"files": "inbox/o_*", "delivers": "changes", "publish": "fact", "key": "id"}
        typed = {
            column: spec if isinstance(spec, tuple) else (spec, {})
            for column, spec in {**COLUMNS, **dict(columns)}.items()
        }
        return {
            "name": name,
            "path": "models/feeds.yml",
            "settings": {k: v for k, v in {**settings, **changes}.items() if v is not ...},
            "columns": [{"name": n, "data_type": t, "settings": s} for n, (t, s) in typed.items()],
        }

    return build


@pytest.fixture
def faults():
    """The lines of the error that some declarations must raise."""

    def lines(*declared):
        with pytest.raises(TieoutError) as raised:
            validate(list(declared))
        return [line.strip() for line in str(raised.value).splitlines()[1:]]

    return lines
