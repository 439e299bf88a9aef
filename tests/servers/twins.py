"""One project twice over, on DuckDB and on a server, and where their tables differ."""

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


class OnServer(Project):
    """A project that has not been built, given a new database or catalog as its only target.

    An engine's class adds these:
    `engine`, the target's type and name, and `exact_types`, the types of its texts and times.
    `running()`, a context with the server. `new_target()`, whose sessions are in an odd time zone.
    `table(sql)`, a query's names and rows. `cells(name, texts)`, a table with those in `cell`.
    `statements()`, all that the project has sent.
    """

    def __init__(self, project, server):
        super().__init__(project.root)
        self.feeds, self.server, self.catalog = (
            project.feeds,
            server,
            f"test_{uuid.uuid4().hex[:12]}",
        )
        self.target = self.new_target() | {"threads": 4}
        self.write_profile(self.root, self.engine, self.target)

    @staticmethod
    def write_profile(root, name, target):
        profile = yaml.safe_load((root / "dbt_project.yml").read_text())["profile"]
        text = yaml.safe_dump({profile: {"target": name, "outputs": {name: target}}})
        (root / "profiles.yml").write_text(text)

    def build(self, *options, exit=0):
        return self.tieout("run", *options, exit=exit)

    def rows(self, sql):
        return [tuple(map(_plain, row)) for row in self.table(sql)[1]]

    def tamper(self, sql):
        self.table(sql)


class Twins:
    def __init__(self, project, on_server, server):
        self.duckdb = project
        self.served = on_server(project.copy(project.root.with_name("served")), server)

    def __iter__(self):
        return iter([self.duckdb, self.served])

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
        with duckdb.connect(self.duckdb.root / "warehouse.duckdb", read_only=True) as warehouse:
            for table in tables or self.tables():
                cursor = warehouse.execute(f"select * from {table}")
                expected = _counted(*table_of(cursor.fetchall(), cursor.description), but)
                found = _counted(*self.served.table(f"select * from {table}"), but)
                for side, own in (("DuckDB", expected - found), ("server", found - expected)):
                    differences += [f"{table}, only on {side}: {row}" for row in sorted(own)[:5]]
                rows += expected.total()
        assert not differences, "\n".join(differences)
        assert rows


def table_of(rows, description):
    return [column[0].lower() for column in description or []], list(map(tuple, rows))


def _plain(value):
    if hasattr(value, "_names"):
        value = dict(zip(value._names, value, strict=True))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in sorted(value.items())}
    return plain(value)


def _counted(names, rows, but):
    kept = [n for n, name in enumerate(names) if not (name in but or OF_THE_RUN.fullmatch(name))]
    return Counter(", ".join(f"{names[n]}={_plain(row[n])!r}" for n in kept) for row in rows)
