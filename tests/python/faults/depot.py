"""A small project for the fault tests: a history, and a fact that looks it up."""

FEEDS = {
    "staff": {
        "delivers": "snapshots",
        "publish": "history",
        "key": ["id"],
        "on_absent": "retire",
        "columns": {"id": "varchar", "region": "varchar"},
    },
    "jobs": {
        "delivers": "changes",
        "publish": "fact",
        "key": ["id"],
        "updated_at": "day",
        "business_date": "day",
        "totals": ["amount"],
        "reject": {"NO_CREW": "cast(crew as integer) = 0"},
        "lookups": {"staff": ["who"]},
        "columns": {
            "id": "varchar",
            "who": "varchar",
            "crew": "varchar",
            "day": "date",
            "amount": "decimal(18,2)",
        },
    },
}


def staff(*lines):
    return "\n".join(["id,region", *lines, ""])


def jobs(*lines):
    return "\n".join(["id,who,crew,day,amount", *lines, ""])


FIRST = {
    "staff_2026-03-01.csv": staff("ann,North", "bo,East"),
    "staff_2026-03-03.csv": staff("ann,North", "bo,East"),
    "jobs_2026-03-02.csv": jobs("1,ann,1,2026-03-02,10.00", "2,bo,1,2026-03-02,20.00"),
    "jobs_2026-03-03.csv": jobs("3,bo,1,2026-03-03,30.00"),
}
# A late snapshot, a retirement, a re-delivery, an update, a withdrawal and an insert.
SECOND = {
    "staff_2026-03-02.csv": staff("ann,South", "bo,East"),
    "staff_2026-03-04.csv": staff("ann,North", "cy,West"),
    "jobs_2026-03-03.csv": jobs("3,bo,1,2026-03-03,33.00"),
    "jobs_2026-03-04.csv": jobs("2,bo,0,2026-03-04,20.00", "4,cy,1,2026-03-04,40.00"),
}
PUBLISHED = ["dim_staff", "fct_jobs"]


def quick_copy(project, root):
    """Its builds leave out the generic tests, which are half their cost. The gates still run."""
    copy = project.copy(root)
    copy.env |= {"DBT_EXCLUDE_RESOURCE_TYPES": "test", "DBT_LOG_LEVEL_FILE": "none"}
    return copy


def tables(project):
    """Every column of what is published, and the ledgers' figures."""
    queries = {name: f"from {name}" for name in [*PUBLISHED, "audit_jobs", "audit_staff"]}
    queries |= {
        "deliveries": "select delivery_id, status from ops.deliveries",
        "log": "select delivery_id, rows_in, rows_loaded from ops.load_log where status = 'ok'",
        "totals": "from ops.load_totals",
    }
    return {name: project.rows(f"{query} order by all") for name, query in queries.items()}


def published(project):
    return {name: project.rows(f"from {name} order by all") for name in PUBLISHED}


def archive(project):
    files = (path for path in (project.root / "archive").rglob("*") if path.is_file())
    return {str(path.relative_to(project.root)): path.read_bytes() for path in files}


def assert_no_half_load(project, before, after):
    old, new = published(before), published(after)
    for name, rows in published(project).items():
        assert rows in (old[name], new[name]), name


def assert_finished(project, after):
    """Nothing is lost and nothing doubled, in the tables or in their logs."""
    assert tables(project) == tables(after)
    movements = (
        "select feed, sum(rows_inserted), sum(rows_updated), sum(rows_removed) "
        "from ops.publish_log group by all order by all"
    )
    assert project.rows(movements) == after.rows(movements)
    beliefs = "select id, region, dbt_valid_to is null from snap_staff order by all"
    assert project.rows(beliefs) == after.rows(beliefs)


def failures(project, feed):
    return project.values(
        f"select reason from ops.load_log where feed = '{feed}' and status = 'failed'"
    )
