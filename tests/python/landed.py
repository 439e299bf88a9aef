"""A project whose files are landed in this process, for what is settled before dbt starts.

It has no models, so tests read the ledgers and the stored records.
"""

import io
import os
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import yaml
from harness import PROFILE, Project

from tieout.cli import main
from tieout.recount.values import column_reader


class Landing(Project):
    @classmethod
    def new(cls, root):
        for folder in ("models", "inbox"):
            (root / folder).mkdir(parents=True)
        (root / "dbt_project.yml").write_text("name: project\nprofile: project\n")
        # No result may depend on the session's zone.
        output = PROFILE | {"settings": {"TimeZone": "Asia/Tokyo"}}
        profile = {"project": {"target": "dev", "outputs": {"dev": output}}}
        (root / "profiles.yml").write_text(yaml.safe_dump(profile))
        return cls(root)

    def copy(self, root):
        copied = Landing(root)
        copied.feeds = super().copy(root).feeds
        return copied

    def declare(self, **feeds):
        return super().declare(init=False, **feeds)

    def run(self, program, *words, exit=0):
        assert program == "tieout"
        with (
            patch.dict(os.environ, self.env),
            chdir(self.root),
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(out),
        ):
            status = main([str(word) for word in words])
        assert exit in (None, status), f"exit {status}:\n{out.getvalue()[-4000:]}"
        return out.getvalue()

    def land(self, *options, exit=0):
        return self.tieout("land", *options, exit=exit)

    def load(self, files, exit=0):
        return self.drop(files).land(exit=exit)


def records(feed="t"):
    """A relation of the stored records of the ok deliveries."""
    in_force = f"select load_id from ops._loads where feed = '{feed}' and removed_step is null"
    return f"(from ops.records_{feed} where _load_id in ({in_force}))"


def loaded(feed="t"):
    return f"(from {records(feed)} where _outcome = 'loaded')"


def live(feed="t"):
    """A relation of each key's top-ranked record since its last retirement, if that is clean."""
    return f"""(
        from (
            select *, count(*) filter (_outcome = 'retired')
                over (partition by _key order by source_order) as _spell
            from {records(feed)} join ops._deliveries on _delivery_id = delivery_id
            where _is_ranked and _outcome not in ('duplicate', 'superseded', 'absent') and (
                not _is_future
                or _updated_at <= (
                    select max(end_at) from ops._deliveries where feed = '{feed}' and status = 'ok'
                )
            )
        )
        qualify _outcome in ('loaded', 'held') and not _is_deleted and row_number() over (
            partition by _key
            order by _spell desc, _updated_at desc, coalesce(_sequence, 0) desc, source_order desc
        ) = 1
    )"""


def counts(feed="t"):
    """A relation of the ok deliveries' records and money by outcome."""
    return (
        "(select counts.*, file_name from ops._counts as counts "
        "join ops._loads as loads using (feed, delivery_id) "
        "join ops._deliveries using (feed, delivery_id) "
        f"where feed = '{feed}' and step = added_step and removed_step is null)"
    )


def verdicts(project, feed="t"):
    """By file name, its deliveries' statuses in order of arrival. A quarantine shows its reason."""
    found = project.rows(
        "select file_name, string_agg(if(status = 'quarantined', reason, status), ' ' "
        f"order by arrived_at) from ops._deliveries where feed = '{feed}' group by all"
    )
    return dict(found)


def findings(project, where="true"):
    """What `ops.open_items` is made of. A detail goes on from the file's name."""
    columns = ["kind", "is_blocking", "file_name", "records", "amount", "detail", "next_command"]
    rows = project.rows(
        f"select {', '.join(columns)} from ops._findings "
        "left join (select delivery_id, file_name from ops._deliveries) using (delivery_id) "
        f"where {where} order by all"
    )
    return [dict(zip(columns, row, strict=True)) for row in rows]


def blocking(project, feed="t"):
    return sorted(row["file_name"] for row in findings(project, f"is_blocking and feed = '{feed}'"))


def attempts(project, name):
    """How each attempt at a file's deliveries ended, as far as landing logs that."""
    return project.values(
        "select event from ops._events join ops._deliveries using (feed, delivery_id) "
        f"where file_name = '{name}' and event <> 'started' order by happened_at"
    )


def value_reader(column, feed):
    """How the recount reads one cell."""
    read = column_reader(column, feed, tuple)
    return lambda cell: read([cell])[0]
