from typing import Any


def model(dbt: Any, session: Any) -> Any:
    from tieout.steps import judge

    dbt.config(materialized="tieout_step")
    return judge(session, "work_orders")


def depends_on(dbt: Any) -> None:
    # dbt reads this for the graph. It is never called.
    dbt.ref("outcomes_work_orders")
