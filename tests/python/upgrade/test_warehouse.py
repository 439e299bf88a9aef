"""A project and a warehouse of each released format go on loading.

warehouse_1.zip is a whole project as 0.1.0 left it after two builds and a close of March. `orders`
is a fact of changes, which looks up `sites`, a history of snapshots that retire. The orders are of
March 2, 4 and 6, and the sites of March 1, 3 and 7.
"""

import pytest
from upgrade.frozen import thawed

TABLES = {
    "fct_orders": "id, site, day, amt, sites_key, sites_match, _file_name, _line",
    "dim_sites": "site, region, sites_key, version_number, effective_from, effective_to, is_current",
    "rejected_orders": "file_name, line, reject_reason, is_resolved",
    "held_orders": "id, amt",
    "audit_orders": "file_name, line, outcome, reason",
    "audit_sites": "file_name, line, outcome, reason",
    "ops.load_totals": "delivery_id, outcome, amount",
    "ops.signed_orders": 'id, amt, "sites.region"',
}


def tables(project):
    return {
        name: project.rows(f"select {columns} from {name} order by all")
        for name, columns in TABLES.items()
    }


@pytest.mark.long
def test_format_1_takes_a_further_delivery_a_late_one_and_a_discard(project):
    thawed(project, "warehouse_1.zip")
    logged = project.rows("select run_id, delivery_id from ops.load_log")
    believed = project.rows("select dbt_scd_id, dbt_valid_from from snap_sites")
    whole = [f"from {name} order by all" for name in ("fct_orders", "dim_sites", "snap_sites")]
    before = tables(project), [project.rows(sql) for sql in whole]
    project.tieout("upgrade")
    assert (tables(project), [project.rows(sql) for sql in whole]) == before
    header = "id,site,day,amt,at\n"
    project.tieout("discard", "orders_2026-03-04.csv", "--reason", "a test export")
    project.load({
        "orders_2026-03-09.csv": header + "a,A,2026-03-02,11.00,2026-03-09\nc,B,2026-03-02,3.00,2026-03-09\n",
        "orders_2026-03-03.csv": header + "a,A,2026-03-02,99.00,2026-03-03\nh,C,2026-03-03,8.00,2026-03-03\n",
        "sites_2026-03-09.csv": "site,region\nA,East\nB,South\nC,West\n",
        "sites_2026-03-05.csv": "site,region\nA,Late\nC,West\n",
    })  # fmt: skip
    assert project.rows(
        "select id, amt, region from fct_orders join dim_sites using (sites_key) order by id"
    ) == [
        ("a", "11.00", "North"), ("b", "20.00", "South"), ("c", "3.00", "South"),
        ("d", "4.00", "East"), ("f", "6.00", "Late"), ("g", "7.00", None), ("h", "8.00", "West"),
    ]  # fmt: skip
    assert set(logged) < set(project.rows("select run_id, delivery_id from ops.load_log"))
    assert set(believed) < set(project.rows("select dbt_scd_id, dbt_valid_from from snap_sites"))

    continued = tables(project)
    project.forget_all_but_the_archive()
    project.build()
    assert continued == tables(project)
