def model(dbt, session):
    from tieout.steps import judge

    dbt.config(materialized="tieout_step")
    return judge(session, "work_orders")


def depends_on(dbt):
    # dbt reads this for the graph. It is never called.
    dbt.ref("outcomes_work_orders")
