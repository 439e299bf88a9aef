"""One project twice over, on DuckDB and on Trino, and where their tables differ."""

import re
import uuid
from collections import Counter

import duckdb
import yaml
from harness import Project, plain

OF_EACH_FEED = ["audit", "rejected", "held"]
LOGS = ["ops.deliveries", "ops.load_log", "ops.load_totals", "ops.publish_log", "ops.open_items"]
# What says when or in which run, and the commands that name an engine's way to build.
OF_THE_RUN = re.compile(
    r"(load_)?(run_id|published_at)|(arrived|decided|started|finished)_at|archived_as|next_command"
)
# The gates run all the same.
NO_TESTS = ("--exclude-resource-type", "test")


class OnTrino(Project):
    """A copy of a project that has not been built, with a catalog of its own as its only target."""

    def __init__(self, project, root, cluster):
        super().__init__(root)
        self.feeds = project.copy(root).feeds
        self.cluster, self.catalog = cluster, f"test_{uuid.uuid4().hex[:12]}"
        # Nothing may depend on the session's zone.
        target = cluster.catalog(self.catalog) | {"timezone": "Pacific/Chatham", "threads": 4}
        [name] = yaml.safe_load((root / "profiles.yml").read_text())
        profile = {name: {"target": "trino", "outputs": {"trino": target}}}
        (root / "profiles.yml").write_text(yaml.safe_dump(profile))

    def build(self, *options, exit=0):
        return self.tieout("run", *options, exit=exit)

    def build_plainly(self, *options, exit=0):
        self.tieout("land")
        return self.dbt("build", *options, exit=exit)

    def table(self, sql):
        with self.cluster.connect(catalog=self.catalog, schema="main") as connection:
            return _table(connection.cursor().execute(sql))

    def rows(self, sql):
        return self.table(sql)[1]

    tamper = rows

    def statements(self):
        """The state and text of all that this project has sent in the last quarter of an hour."""
        with self.cluster.connect(catalog=self.catalog) as connection:
            found = connection.cursor().execute("select state, query from system.runtime.queries")
            return [(state, text) for state, text in found.fetchall() if self.catalog in text]


class Twins:
    def __init__(self, project, cluster):
        self.duckdb = project
        self.trino = OnTrino(project, project.root.with_name("on_trino"), cluster)

    def __iter__(self):
        return iter([self.duckdb, self.trino])

    def load(self, files, *options):
        for project in self:
            project.drop(files).build(*options)
        return self

    def tables(self):
        for name, feed in self.duckdb.feeds.items():
            published = "fct" if feed["publish"] == "fact" else "dim"
            yield from (f"{prefix}_{name}" for prefix in [published, *OF_EACH_FEED])
        yield from LOGS

    def assert_same(self, tables=None, but=()):
        """Every column of every row, apart from those of the run and those in `but`."""
        differences, rows = [], 0
        for table in tables or self.tables():
            with duckdb.connect(self.duckdb.root / "warehouse.duckdb", read_only=True) as warehouse:
                expected = _counted(*_table(warehouse.execute(f"select * from {table}")), but)
            found = _counted(*self.trino.table(f"select * from {table}"), but)
            differences += [
                f"{table}, only on DuckDB: {row}" for row in sorted(expected - found)[:5]
            ]
            differences += [
                f"{table}, only on Trino:  {row}" for row in sorted(found - expected)[:5]
            ]
            rows += expected.total()
        assert not differences, "\n".join(differences)
        assert rows


def _table(cursor):
    rows = [tuple(map(_plain, row)) for row in cursor.fetchall()]
    return [column[0].lower() for column in cursor.description or []], rows


def _plain(value):
    if hasattr(value, "_names"):
        value = dict(zip(value._names, value, strict=True))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in sorted(value.items())}
    return plain(value)


def _counted(names, rows, but):
    kept = [n for n, name in enumerate(names) if not (name in but or OF_THE_RUN.fullmatch(name))]
    return Counter(", ".join(f"{names[n]}={row[n]!r}" for n in kept) for row in rows)
