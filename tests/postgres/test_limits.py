"""What PostgreSQL cannot hold as DuckDB does: names, long keys, NUL, and tables that change shape."""

import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from payments import PAYMENTS
from twins import NO_TESTS

LONG = random.Random(1).randbytes(10_000).hex()
COLUMNS = {"Id": "varchar", "Order": "varchar", "netAmount": "decimal(18,2)", "Day": "date"}
FEEDS = {
    "sales": PAYMENTS
    | {"key": "Id", "totals": "netAmount", "business_date": "Day", "columns": COLUMNS}
    | {"lookups": {"staff": ["Order"]}},
    "staff": {
        "delivers": "snapshots",
        "publish": "history",
        "key": "User",
        "on_absent": "retire",
        "columns": {"User": "varchar", "fullName": "varchar"},
    },
}


def sales(*rows):
    return "".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows)


def people(**names):
    file = io.BytesIO()
    pq.write_table(pa.table({"User": list(names), "fullName": list(names.values())}), file)
    return file.getvalue()


@pytest.fixture(scope="module")
def twins(twins_of):
    first = {
        "staff_2026-03-01.parquet": people(ann="A\0nn", bo="Bo", **{LONG: "Long"}),
        "sales_2026-03-02.jsonl": sales(
            ("1\0a", "ann", "1.00", "2026-03-02"),
            (LONG, LONG, "2.00", "2026-03-02"),
            *((f"{n}", "b\0o", "0.00", "2026-03-02") for n in range(20)),
            ("x", "bo", "3\0.00", "2026-03-02"),
        ),
    }
    second = {
        "staff_2026-03-03.parquet": people(ann="A\0nn", bo="Bob", **{LONG: "Longer"}),
        "sales_2026-03-04.jsonl": sales((LONG, LONG, "2.50", "2026-03-04")),
    }
    return twins_of(**FEEDS).load(first, *NO_TESTS).load(second)


def test_mixed_case_columns_long_keys_and_nul_give_the_same_tables(twins):
    twins.assert_same()
    keys = 'select "Id" from fct_sales where "netAmount" > 0 order by "netAmount"'
    assert twins.served.values(keys) == ["1\N{REPLACEMENT CHARACTER}a", LONG]


def test_commands_find_those_tables(twins):
    project = twins.served
    assert "sales: ok" in project.tieout("status")
    project.tieout("recount")
    assert "2.50" in project.tieout("trace", "sales", LONG)
    assert "1 row" in project.tieout("rows", "sales", "--where", "Order=ann")
    project.tieout("close", "sales", "2026-03", "--by", "me")
    assert project.values('select sum("netAmount") from ops.signed_sales') == ["3.50"]


def test_a_full_refresh_changes_columns_and_the_type_of_the_key(twins_of):
    history = PAYMENTS | {"publish": "history"}
    twins = twins_of(t=PAYMENTS, h=history)
    twins.load(
        {f"{n}_2026-03-01.csv": "id,amt,note\n1,1.00,a\n02,2.00,b\n" for n in "th"}, *NO_TESTS
    )
    columns = {"id": "integer", "amt": "decimal(20,4)", "note": "varchar"}
    for project in twins:
        project.declare(t={"columns": columns}, h={"columns": columns})
    assert "--full-refresh --select landed_t+" in twins.served.tieout("land", exit=1)
    twins.load({}, "--full-refresh", *NO_TESTS)
    twins.load({f"{n}_2026-03-02.csv": "id,amt,note\n2,2.1234,c\n" for n in "th"})
    twins.assert_same([table for table in twins.tables() if table != "ops.load_log"])
    assert twins.served.rows("select id, amt, note from fct_t order by id") == [
        (1, "1.00", "a"),
        (2, "2.1234", "c"),
    ]


def test_a_name_that_would_be_cut_short_is_refused(served_of):
    project = served_of(t=PAYMENTS | {"columns": PAYMENTS["columns"] | {"n" * 64: "varchar"}})
    assert "at most 63 bytes" in project.tieout("land", exit=2)
