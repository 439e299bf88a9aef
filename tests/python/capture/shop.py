"""A second database, attached to the project, that the tests write to as its application would."""

import os
from pathlib import Path

import duckdb
import yaml

ORDERS = {
    "files": None,
    "table": "source('shop', 'orders')",
    "delivers": "changes",
    "publish": "fact",
    "key": ["id"],
    "updated_at": "updated_at",
    "totals": ["amount"],
    "look_back": "2h",
    "columns": {"id": "integer", "amount": "decimal(18,2)", "updated_at": "timestamp"},
}
ORDERS_TABLE = "create table orders (id integer, amount decimal(18, 2), updated_at timestamp);"
HARD_DELETES = {
    "hard_deletes": "is_gone",
    "deleted_when": "is_gone",
    "columns": ORDERS["columns"] | {"is_gone": {"type": "boolean", "optional": True}},
}


def open_shop(project, sql, **feeds):
    write(project, sql)
    path = project.root / "profiles.yml"
    profiles = yaml.safe_load(path.read_text())
    for profile in profiles.values():
        profile["outputs"]["dev"]["attach"] = [{"path": "shop.duckdb"}]
    path.write_text(yaml.safe_dump(profiles))
    tables = [{"name": name} for name in feeds]
    source = {"name": "shop", "database": "shop", "schema": "main", "tables": tables}
    (project.root / "models/shop.yml").write_text(yaml.safe_dump({"sources": [source]}))
    return project.declare(
        **{name: feed | {"table": f"source('shop', '{name}')"} for name, feed in feeds.items()}
    )


def write(project, sql):
    with duckdb.connect(project.root / "shop.duckdb") as shop:
        shop.execute(sql)


def build_at(project, cutoff, *options, exit=0, prepare=None):
    project.env["TIEOUT_CUTOFF"] = cutoff
    return project.run("dbt", "build", *options, exit=exit, prepare=prepare)


def land_at(project, cutoff, *options, exit=0):
    project.env["TIEOUT_CUTOFF"] = cutoff
    return project.tieout("land", *options, exit=exit)


def windows(project, feed="orders", columns="window_start, window_end, status, row_count"):
    joined = "ops._windows join ops._deliveries using (feed, delivery_id)"
    return project.rows(f"select {columns} from {joined} where feed = '{feed}' order by window_end")


def items(project):
    return dict(project.rows("select kind, records from ops.open_items"))


def after_each_batch(action):
    """In the build's process: call `action` with the source whenever a batch has been archived."""
    from tieout.capture.changes import Changes

    archive = Changes._archive

    def archive_and_act(self, window, rows):
        archive(self, window, rows)
        action(self.source)

    Changes._archive = archive_and_act


def write_during_the_run():
    """Once the first table is read, another connection commits an order with its line."""
    written = []

    def commit_an_order(source):
        if not written:
            written.append(True)
            source.session.cursor().execute("""
                begin;
                insert into shop.orders values (9, 9, timezone('UTC', now()));
                insert into shop.lines values (9, 9, timezone('UTC', now()));
                commit;
            """)

    after_each_batch(commit_an_order)


def die_after_two_batches():
    after_each_batch(lambda source: len(source.manifest.deliveries) == 2 and os._exit(9))


def extract_modes_noted():
    from tieout.capture.source import Source

    deliver = Source.deliver

    def note_and_deliver(self, path, *arguments):
        Path("mode").write_text(str(path.stat().st_mode))
        return deliver(self, path, *arguments)

    os.umask(0o022)
    Source.deliver = note_and_deliver
