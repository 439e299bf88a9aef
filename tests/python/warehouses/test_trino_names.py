"""What needs no cluster: finding tables in statements, whatever the `ops` schema is called."""

from types import SimpleNamespace

import duckdb
import pytest

pytest.importorskip("trino")

from tieout.warehouses.mirror import Mirror
from tieout.warehouses.trino.engine import Trino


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
