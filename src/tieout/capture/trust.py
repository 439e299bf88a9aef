"""Whether a table's audit columns can be trusted. Each finding describes the table as it is now."""

from tieout.archive.source_date import utc_now
from tieout.capture.changes import Changes, key_text
from tieout.capture.columns import MARKS
from tieout.capture.source import Source, moment
from tieout.declaration.feed import Column
from tieout.ledgers import Row

CLOCK_SLACK = "interval 5 minute"
"""The source's clock may run this far ahead of ours, and a row be written while it is read."""

_DETAILS = {
    "NO_TIMESTAMP": "have no readable {stamp}, such as {key}. They are delivered, and rejected.",
    "TIMESTAMP_IN_FUTURE": "have their {stamp} in the future, such as {key}. They do not count "
    "until a cut-off passes it. Check the source's clock, and the setting timezone.",
    "ALL_AFTER_CUTOFF": "all have their {stamp} after the cut-off, so none counts. It must be the "
    "time of the row's change, and not that of the query.",
    "UPDATED_BEFORE_CREATED": "were updated before they were created, such as {key}.",
    "CHANGED_WITHOUT_TIMESTAMP": "changed while their {stamp} did not, such as {key}. No window "
    "holds these changes.",
    "OUTSIDE_WINDOW": "appeared with their {stamp} before the look-back, such as {key}. No window "
    "holds them. If that recurs, raise look_back.",
    "OLDER_THAN_DELIVERED": "have an earlier {stamp} than was delivered for their key, such as "
    "{key}. The later record stays in force until the source moves {stamp} past it.",
}
_MENDED_BY_REBASE = ("CHANGED_WITHOUT_TIMESTAMP", "OUTSIDE_WINDOW")


def clock_findings(source: Source) -> list[Row]:
    """What the times say of themselves."""
    feed, columns = source.feed, source.columns
    if not feed.updated_at:
        return []
    created = feed.column(feed.created_at) if feed.created_at else None
    created = created or next(
        (c for c in feed.columns if c.name == "created_at"), Column("created_at", "timestamp")
    )
    # A date does not say when in its day the row was updated.
    has_dates = any(feed.column(name).type == "date" for name in feed.updated_at)
    latest = f"{columns.stamp} + interval {int(has_dates)} day"
    is_all_after = (
        "false" if source.manifest.deliveries else f"{columns.stamp} >= {moment(source.cutoff)}"
    )
    return _findings(source, f"""
        select {columns.key} as _tieout_key, case
            when {columns.stamp} is null then 'NO_TIMESTAMP'
            when {columns.stamp} > {moment(utc_now())} + {CLOCK_SLACK} then 'TIMESTAMP_IN_FUTURE'
            when {latest} < {columns.instant(created)} then 'UPDATED_BEFORE_CREATED'
            when {is_all_after} then 'ALL_AFTER_CUTOFF'
        end as _tieout_kind
        from ({source.rows})
    """)  # fmt: skip


def comparison_findings(changes: Changes) -> list[Row]:
    """What a comparison with the archive says of them. This reads every row of both."""
    source, lower = changes.source, changes.read_from
    if lower is None:
        return []
    if source.one(f"select count(*) from {source.relation}")[0] > source.context.compare_rows:
        return [{
            "stage": "landed",
            "kind": "NOT_COMPARED",
            "is_blocking": False,
            "detail": f"The table has more than {source.context.compare_rows:,} rows, so changes that "
            "no window holds were not looked for.",
            "next_command": f"tieout rebase {source.feed.name} --dry-run",
        }]  # fmt: skip
    return _findings(source, f"""
        with seen as materialized (select {MARKS} from ({source.columns.marked()})),
        known as materialized ({changes.delivered.versions()})

        select _tieout_key, if(
            _tieout_version in (select _tieout_version from known),
            'CHANGED_WITHOUT_TIMESTAMP',
            'OUTSIDE_WINDOW'
        ) as _tieout_kind
        from seen
        anti join known using (_tieout_version, _tieout_row)
        where _tieout_stamp < {moment(lower)}
        union all
        select _tieout_key, 'OLDER_THAN_DELIVERED'
        from (select _tieout_key, max(_tieout_stamp) as present from seen group by all)
        inner join (select _tieout_key, max(_tieout_stamp) as sent from known group by all)
            using (_tieout_key)
        where present < sent
    """)  # fmt: skip


def _findings(source: Source, query: str) -> list[Row]:
    feed = source.feed
    found = source.session.execute(
        f"select _tieout_kind, count(*), min(_tieout_key) from ({query}) "
        "where _tieout_kind is not null group by all"
    )
    return [
        {
            "stage": "landed",
            "kind": kind,
            "is_blocking": False,
            "records": count,
            "detail": f"Rows of {'.'.join(feed.table_names)} "
            + _DETAILS[kind].format(
                stamp=feed.updated_at[0], key=key_text(key) if key else "one without a key"
            ),
            "next_command": f"tieout rebase {feed.name}" if kind in _MENDED_BY_REBASE else None,
        }
        for kind, count, key in found.fetchall()
    ]
