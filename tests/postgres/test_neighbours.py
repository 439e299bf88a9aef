"""tieout among a database's other users: its rights, its password, and those who read or write beside it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from capture.shop import ORDERS
from faults.depot import FEEDS, FIRST, jobs, staff
from twins import NO_TESTS

PASSWORD = "DBT_ENV_SECRET_PGPASSWORD"
FIGURES = """
    select (select (count(*), sum(amount))::text from fct_jobs) as jobs,
        (select (count(*), count(distinct region))::text from dim_staff where is_current and id <> '')
"""


@pytest.fixture(scope="module")
def project(served_of, server):
    """With the profile of `tieout init`, as a role that owns two schemas and may make no other."""
    project = served_of(**FEEDS)
    name, target = project.catalog, project.target
    server.sql(f"alter database {name} owner to admin")
    for schema in ("main", "ops"):
        server.sql(f"create schema {schema} authorization {name}", name)
    (project.root / "profiles.yml").unlink()
    project.env |= {"PGPORT": str(target["port"]), "PGDATABASE": name, "PGUSER": name}
    project.env |= {"PGHOST": target["host"], PASSWORD: target["password"]}
    project.env["DBT_PROFILES_DIR"] = str(project.root)
    project.tieout("init", "--warehouse", "postgres")
    project.output = project.drop(FIRST).build()
    return project


def holders_of(secret, project):
    paths = [path for path in project.root.parent.rglob("*") if path.is_file()]
    return [path for path in paths if secret.encode() in path.read_bytes()]


def test_it_needs_no_more_than_its_schemas(project):
    assert project.rows(
        "select rolsuper, has_database_privilege(current_database(), 'create') "
        "from pg_roles where rolname = current_user"
    ) == [(False, False)]
    assert project.values("select sum(amount) from fct_jobs") == ["60.00"]


def test_no_file_holds_the_password_whether_right_or_wrong(project):
    right, wrong = project.target["password"], "not-the-password"
    shown = project.output + project.tieout("status", "--json")
    project.env[PASSWORD] = wrong
    try:
        refusals = [project.build(exit=2), project.tieout("status", exit=1)]
        shown += project.dbt("run", exit=2)
        assert holders_of(wrong, project) == []
    finally:
        project.env[PASSWORD] = right
    assert all("password authentication failed" in refusal for refusal in refusals)
    assert right not in shown and wrong not in shown + "".join(refusals)
    assert holders_of(right, project) == []
    assert {"report.html", "logs", "archive", ".tieout"} < {p.name for p in project.root.iterdir()}
    assert not [sql for sql in project.statements() if right in sql]


def test_a_reader_keeps_its_grants_and_views_is_never_blocked_and_sees_whole_loads(project, server):
    analyst = server.database(f"{project.catalog}_analyst")
    project.tamper(f"""
        create view main.figures as {FIGURES};
        grant usage on schema main to {analyst["user"]};
        grant select on fct_jobs, dim_staff, figures to {analyst["user"]}
    """)
    login, has_ended = {name: analyst[name] for name in ("user", "password")}, threading.Event()

    def read():
        seen = set()
        with project.connect(**login) as connection:
            cursor = connection.cursor()
            cursor.execute("set lock_timeout = 1")
            while not has_ended.wait(0.01):
                for query in (FIGURES, "select * from figures"):
                    cursor.execute(query)
                    seen.update(enumerate(cursor.fetchone()))
        return seen

    def day(number):
        people = (f"p{n},R{n % number}" for n in range(500))
        sent = (f"n{n},p{n % 500},1,2026-03-0{number},{number}.00" for n in range(2000))
        return {
            f"staff_2026-03-0{number}.csv": staff("ann,R0", "bo,R0", *people),
            f"jobs_2026-03-0{number}.csv": jobs(*sent),
        }

    with ThreadPoolExecutor(1) as pool, project.connect(**login) as slow:
        # Nor does a reader hold up a load, however long its transaction.
        slow.cursor().execute(f"begin isolation level repeatable read; {FIGURES}")
        reader = pool.submit(read)
        try:
            project.drop(day(4)).tieout("land", exit=1)
            project.tieout("release", "staff_2026-03-04.csv", "--new-normal", "--reason", "hired")
            project.build(*NO_TESTS)
            project.drop(day(5)).build(*NO_TESTS, "--vars", "tieout_whole_check_rows: 0")
        finally:
            has_ended.set()
    assert reader.result() == {
        *((0, figures) for figures in ("(3,60.00)", "(2003,8060.00)", "(2003,10060.00)")),
        *((1, figures) for figures in ("(2,2)", "(502,4)", "(502,5)")),
    }


def test_a_role_without_the_schemas_is_told_what_it_lacks(served_of, server):
    project = served_of(staff=FEEDS["staff"])
    server.sql(f"alter database {project.catalog} owner to admin")
    advice = f'create schema "ops" authorization "{project.catalog}"'
    assert advice in project.tieout("land", exit=2)


def test_a_row_that_a_long_transaction_commits_late_is_not_lost(served_of):
    project = served_of(orders=ORDERS)
    source = {"name": "shop", "tables": [{"name": "orders"}]}
    (project.root / "models/shop.yml").write_text(yaml.safe_dump({"sources": [source]}))
    project.tamper("""
        create schema shop;
        create table shop.orders (id integer, amount numeric, updated_at timestamptz, secret text);
        insert into shop.orders values (1, 1.50, '2026-03-02 10:00Z'), (3, 4, '2026-03-03 00:00Z')
    """)
    with project.connect() as application:
        cursor = application.cursor()
        cursor.execute("begin; insert into shop.orders values (2, 2.25, '2026-02-01 09:00Z')")
        project.env["TIEOUT_CUTOFF"] = "2026-03-03"
        project.tieout("land")
        assert project.values("select id from ops.records_orders") == [1]
        cursor.execute("commit")
    project.env["TIEOUT_CUTOFF"] = "2026-03-04"
    project.build(*NO_TESTS)
    assert project.rows("select id, amount, updated_at from fct_orders order by id") == [
        (1, "1.50", "2026-03-02 10:00:00"),
        (2, "2.25", "2026-02-01 09:00:00"),
        (3, "4.00", "2026-03-03"),
    ]
    assert project.values("select rows_late from ops.windows order by window_end") == [0, 1]
