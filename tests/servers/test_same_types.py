"""Every type, outcome and awkward name, through a whole build."""

import re

import pytest
from labelling import test_cells, test_outcomes
from payments import PAYMENTS
from twins import NO_TESTS

TYPED = {f"as_{kind}": {"type": kind, "nullable": True} for kind in test_cells.CELLS}
TYPED["as_formatted"] |= {"type": "timestamp", "format": test_cells.FORMATS}
TYPED["as_double"] = {"type": "double"}
FEEDS = {
    # Surrogate keys are hashes of the key's text, so every type that may be in a key is in this one.
    "cells": {
        "delivers": "changes",
        "publish": "history",
        "key": ["cell", *(name for name in TYPED if name != "as_double")],
        "timezone": "America/New_York",
        "max_rejected": 1,
        "columns": {"cell": {"type": "varchar", "fold": "upper"}} | TYPED,
    },
    "awkward": test_outcomes.FEED | test_outcomes.KINDS["sf"],
    "money": PAYMENTS | {"currency": "ccy", "columns": PAYMENTS["columns"] | {"ccy": "varchar"}},
}
LINES = [["cell", *TYPED]] + [
    [f"ß😀 {kind} {cell}", *(cell if name == f"as_{kind}" else "" for name in TYPED)]
    for kind, cells in test_cells.CELLS.items()
    for cell in cells
]
FILES = {
    "cells_2026-12-01.csv": "".join("|".join(line) + "\n" for line in LINES),
    "awkward_2026-03-01.csv": test_outcomes.FIRST,
    "awkward_2026-03-01T23-00-00.csv": test_outcomes.SECOND,
    "money_2026-03-01.csv": "id,amt,ccy\n1,1.50,USD\n2,200,JPY\n3,4.00,\n4,?,EUR\n8,8.00,O'K\n",
    "money_2026-03-02.csv": "id,amt,ccy\n1,1.50,CAD\n5,16.00,USD\n",
}


@pytest.fixture(scope="module")
def parsed(twins_of):
    return twins_of(**FEEDS).load(FILES, *NO_TESTS)


def test_no_statement_holds_the_text_of_a_record(parsed):
    sent = parsed.served.statements()
    assert any("insert into" in text for text in sent)
    assert [text for text in sent if re.search("drop table x|😀|h,short|yesterday", text)] == []


def test_every_table_is_the_same(parsed):
    parsed.assert_same()
    values = [value for cells in test_cells.CELLS.values() for value in cells.values()]
    assert parsed.served.values("select count(*) from rejected_cells") == [values.count(None)]
