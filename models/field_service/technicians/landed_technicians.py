def model(dbt, session):
    from tieout.steps import land

    dbt.config(materialized="tieout_step")
    return land(session, "technicians")


def depends_on(dbt):
    # dbt reads this for the graph. It is never called.
    dbt.ref("tieout", "tieout_feeds")
    dbt.ref("technicians_fixture")
