from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from tieout.steps import land

    dbt.config(materialized="table")
    return land(session, "technicians")


def depends_on(dbt: Any) -> None:
    # dbt reads this for the graph. It is never called.
    dbt.ref("tieout", "tieout_open_items")
    dbt.source("feeds", "technicians")
    dbt.ref("technicians_fixture")
