from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from tieout.steps import land

    dbt.config(materialized="table")
    return land(session, "work_orders")


def depends_on(dbt: Any) -> None:
    # dbt reads this for the graph. It is never called.
    dbt.ref("tieout", "tieout_open_items")
    dbt.source("feeds", "work_orders")
    dbt.ref("work_orders_fixture")
