"""What needs no cluster: finding tables in statements, whatever the `ops` schema is called."""

from types import SimpleNamespace

import duckdb
import pytest

pytest.importorskip("trino")

from tieout.warehouses.trino.build import _WRITE

from tieout.warehouses.trino.engine import Trino
from tieout.warehouses.trino.mirror import Mirror


@pytest.mark.parametrize(
    "sql",
    [
        'insert into "lake"."dev ops"._progress values (1)',
        'delete from "lake"."ops"._progress where a.b',
        'merge into "a.b"."c"."_progress" using x on y when matched then update set z = 1',
        "create or replace table lake.ops._progress as select 1",
        'update "lake"."main"._progress\nset a = 1',
    ],
)
def test_writes_to_one_ledger_take_turns(sql):
    assert _WRITE.search(sql)[1] == "_progress"


def test_the_mirror_fetches_from_the_targets_own_schema():
    engine = Trino(duckdb.connect(), SimpleNamespace(client=SimpleNamespace(catalog="lake")), "Dev")
    engine.readable = lambda relation: f"(select '{relation}' as origin)"
    found = Mirror(engine).rows(
        "select origin, 'ops.text' as text from (from ops.load_log union all "
        'from "lake"."Dev".windows) order by origin'
    )
    assert found == [
        {"origin": f'"lake"."Dev".{name}', "text": "ops.text"} for name in ("load_log", "windows")
    ]
