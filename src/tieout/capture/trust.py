"""Whether a table's audit columns can be trusted. Each finding describes the table as it is now."""

from tieout.archive.source_date import utc_now
from tieout.capture.columns import key_text
from tieout.capture.source import Source, moment
from tieout.sql import Row

CLOCK_SLACK = "interval 5 minute"
"""The source's clock may run this far ahead of ours, and a row be written while it is read."""

_DETAILS = {
    "NO_TIMESTAMP": "have no readable {stamp}, such as {key}. They are rejected, and any earlier "
    "record of their key stays in force.",
    "TIMESTAMP_IN_FUTURE": "have their {stamp} in the future, such as {key}. They do not count "
    "until a cut-off passes it. Check the source's clock, and the setting timezone.",
    "ALL_AFTER_CUTOFF": "all have their {stamp} after the cut-off, so none counts. It must be the "
    "time of the row's change, and not that of the query.",
    "UPDATED_BEFORE_CREATED": "were updated before they were created, such as {key}.",
}


def clock_findings(source: Source) -> list[Row]:
    """What the times say of themselves."""
    feed, columns = source.feed, source.columns
    if not feed.updated_at or any(feed.column(name).derived for name in feed.updated_at):
        return []
    created = [c for c in feed.columns if c.name == (feed.created_at or "created_at")]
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
            when {latest} < {columns.instant(*created)} then 'UPDATED_BEFORE_CREATED'
            when {is_all_after} then 'ALL_AFTER_CUTOFF'
        end as _tieout_kind
        from ({source.rows})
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
        }
        for kind, count, key in found.fetchall()
    ]
